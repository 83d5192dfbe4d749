# Looks for what only some tests and examples need. Each of those skips when it is missing.

include(CheckLanguage)
check_language(CXX)
set(CADRE_HAS_CXX OFF)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    if("cxx_std_20" IN_LIST CMAKE_CXX_COMPILE_FEATURES)
        set(CADRE_HAS_CXX ON)
        set(CMAKE_CXX_STANDARD 20)
        set(CMAKE_CXX_EXTENSIONS OFF)
        set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
    endif()
endif()

set(CADRE_NATIVE OFF)
if(NOT CMAKE_CROSSCOMPILING AND NOT CADRE_INSTRUMENTATION)
    set(CADRE_NATIVE ON)
endif()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
