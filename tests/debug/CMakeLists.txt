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
endforeach()
