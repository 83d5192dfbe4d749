# Compiles mistakes.c as it stands, which must succeed without a warning, and then once for each
# mistake in it, which must fail without -Werror and for the reason given. One whose name begins
# with cxx_ is made only in C++, and must draw exactly one error.
# Arguments: COMPILER, LANGUAGE (c or c++), STANDARD, INCLUDE.

set(source "${CMAKE_CURRENT_LIST_DIR}/mistakes.c")
set(compile "${COMPILER}" -x ${LANGUAGE} -std=${STANDARD} -fsyntax-only "-I${INCLUDE}" "${source}")
set(ENV{LC_ALL} C)

execute_process(COMMAND ${compile} -Wall -Wextra -Wpedantic -Wconversion -Wshadow
    -Wcast-qual -Werror
    RESULT_VARIABLE status ERROR_VARIABLE output)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "The corrections do not compile:\n${output}")
endif()

file(STRINGS "${source}" mistakes REGEX "^#ifdef MISTAKE_")
if(NOT mistakes)
    message(FATAL_ERROR "No mistakes were found in ${source}")
endif()
foreach(line IN LISTS mistakes)
    if(NOT line MATCHES "^#ifdef (MISTAKE_[a-z_]+) +/\\* (.+) \\*/$")
        message(FATAL_ERROR "This line has no pattern: ${line}")
    endif()
    set(name "${CMAKE_MATCH_1}")
    set(pattern "${CMAKE_MATCH_2}")
    if(name MATCHES "^MISTAKE_cxx_" AND LANGUAGE STREQUAL c)
        continue()
    endif()
    execute_process(COMMAND ${compile} -D${name} RESULT_VARIABLE status ERROR_VARIABLE output)
    # Quoted source would match too, so only the compiler's own sentences count. From version 16
    # gcc gives a note that belongs to an error a bullet in place of "note:".
    string(REGEX MATCHALL "(error:|note:|•|\n +[*]) [^\n]*" sentences "${output}")
    string(REGEX MATCHALL "error: " errors "${output}")
    list(LENGTH errors error_count)
    if(status EQUAL 0)
        message(SEND_ERROR "${name} compiles:\n${output}")
    elseif(NOT sentences MATCHES "${pattern}")
        message(SEND_ERROR "${name} fails, but not with '${pattern}':\n${output}")
    elseif(name MATCHES "^MISTAKE_cxx_" AND NOT error_count EQUAL 1)
        message(SEND_ERROR "${name} fails with more than one error:\n${output}")
    else()
        message(STATUS "${name} is refused")
    endif()
endforeach()
