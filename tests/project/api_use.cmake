# Every public function and macro is used by a program in tests/api, so none can change unnoticed.
cmake_minimum_required(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

file(GLOB_RECURSE programs "${ROOT}/tests/api/*.c" "${ROOT}/tests/api/*.cpp" "${ROOT}/tests/api/*.h")
read_code(code ${programs})
find_names(used "([A-Za-z0-9_]+)" "${code}")

file(GLOB addon_headers "${ROOT}/addons/*/include/cadre/*.h")
read_public_names(${addon_headers})
set(public ${declared} ${header_only})
list(FILTER public EXCLUDE REGEX "^(cadre_impl|cadre_unstable|CADRE_UNSTABLE)_")
subtract(unused public used)
refuse_any("No program in tests/api uses" ${unused})
