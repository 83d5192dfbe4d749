# The printers read the library's own structs, so they need a copy of it with debug information.
if(NOT CADRE_NATIVE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

foreach(debugger gdb lldb)
    find_program(CADRE_${debugger} ${debugger})
    if(NOT CADRE_${debugger} OR NOT Python3_FOUND)
        cadre_skip(debug_${debugger} "needs ${debugger} and Python 3")
        continue()
    endif()
    if(NOT TARGET debugged)
        cadre_add_library(cadre_debugged STATIC)
        target_compile_options(cadre_debugged PUBLIC -O0 -g)
        cadre_add_program(debugged debugged.c LIBRARY cadre_debugged)
    endif()
    cadre_add_run(debug_${debugger} "${Python3_EXECUTABLE}" -B
        "${CMAKE_CURRENT_SOURCE_DIR}/test_printers.py" ${debugger} "${CADRE_${debugger}}"
        $<TARGET_FILE:debugged>)
    if(debugger STREQUAL "gdb" AND CADRE_HAS_CXX)
        cadre_add_program(debugged_cxx debugged.cpp LIBRARY cadre_debugged)
        cadre_add_run(debug_gdb_cxx "${Python3_EXECUTABLE}" -B
            "${CMAKE_CURRENT_SOURCE_DIR}/test_printers.py" gdb "${CADRE_gdb}"
            $<TARGET_FILE:debugged_cxx> c++)
    endif()
endforeach()
