# Helpers for the scripts beside this one, which receive PROGRAM and EMULATOR.

string(REPLACE "|" ";" EMULATOR "${EMULATOR}")

# Runs the program, which must exit with `code`, and leaves all that it printed in `output`.
function(run code)
    execute_process(COMMAND ${EMULATOR} "${PROGRAM}" ${ARGN}
        RESULT_VARIABLE result OUTPUT_VARIABLE text ERROR_VARIABLE text)
    if(NOT result STREQUAL code)
        message(FATAL_ERROR "${PROGRAM} ${ARGN} gave ${result}, not ${code}:\n${text}")
    endif()
    string(REPLACE "\r" "" text "${text}")
    set(output "${text}" PARENT_SCOPE)
endfunction()

function(expect part)
    string(FIND "${output}" "${part}" place)
    if(place EQUAL -1)
        message(FATAL_ERROR "expected \"${part}\" in:\n${output}")
    endif()
endfunction()

# The lines of `output` that do not depend on time.
function(results name)
    expect("checksum ")
    string(REGEX MATCH "ticks [0-9]+\n.*checksum [0-9a-f]+\n" found "${output}")
    set(${name} "${found}" PARENT_SCOPE)
endfunction()
