# The shared library exports the functions in exports.txt, which are those that the headers declare,
# and nothing else. With UPDATE, rewrites the list first.
cmake_minimum_required(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

execute_process(COMMAND "${NM}" --dynamic --defined-only --format=posix "${SHARED}"
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# Some linkers add these to every library.
string(REGEX REPLACE "\n(_init|_fini|_end|_edata|__bss_start) [^\n]*" "" symbols "\n${symbols}")
find_names(exported "\n([^ \n]+) T " "${symbols}")
find_names(data "\n([^ \n]+) [^T] " "${symbols}")

# The add-ons' hooks are not kept for good.
set(kept ${exported})
list(FILTER kept EXCLUDE REGEX "^cadre_unstable_")

set(list_file "${CMAKE_CURRENT_LIST_DIR}/exports.txt")
if(UPDATE)
    list(JOIN kept "\n" lines)
    file(WRITE "${list_file}" "${lines}\n")
endif()
file(STRINGS "${list_file}" listed)
read_public_names()

subtract(lost listed exported)
subtract(added kept listed)
subtract(undefined declared exported)
subtract(undeclared exported declared)
refuse_any("No longer exported, which breaks programs built before" ${lost})
refuse_any("Newly exported; if they are to be kept for good, run `make exports`" ${added})
refuse_any("Declared in a public header, but not exported" ${undefined})
refuse_any("Exported, but in no public header" ${undeclared})
refuse_any("Exported data" ${data})
