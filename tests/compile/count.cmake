# Makes each slip of slips.c alone, and compiles it with no flags but the standard. It must draw from
# one to three errors, of which the first names the word at fault, in a bounded number of lines.
# Arguments: COMPILER, COMPILER_ID, LANGUAGE (c or c++), STANDARD, INCLUDE, FOLDER (for the copies).

cmake_policy(VERSION 3.21)

set(most_errors 3)
set(most_lines 180)

set(compile "${COMPILER}" -x ${LANGUAGE} -std=${STANDARD} -fsyntax-only "-I${INCLUDE}")
set(ENV{LC_ALL} C)
file(READ "${CMAKE_CURRENT_LIST_DIR}/slips.c" source)

execute_process(COMMAND ${compile} -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
    "${CMAKE_CURRENT_LIST_DIR}/slips.c" RESULT_VARIABLE status ERROR_VARIABLE output)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "slips.c does not compile as it stands:\n${output}")
endif()

# Precompiling the header saves much of the time, and changes no error.
file(WRITE "${FOLDER}/prefix.h" "#include <cadre/cadre.h>\n")
if(COMPILER_ID STREQUAL "GNU")
    set(precompiled "${FOLDER}/prefix.h.gch")
    list(APPEND compile -include "${FOLDER}/prefix.h")
else()
    set(precompiled "${FOLDER}/prefix.pch")
    list(APPEND compile -include-pch "${precompiled}")
endif()
execute_process(COMMAND "${COMPILER}" -x ${LANGUAGE}-header -std=${STANDARD} "-I${INCLUDE}"
    -c "${FOLDER}/prefix.h" -o "${precompiled}" COMMAND_ERROR_IS_FATAL ANY)

function(count_matches count pattern text)
    string(REGEX MATCHALL "${pattern}" matches "${text}")
    list(LENGTH matches length)
    set(${count} ${length} PARENT_SCOPE)
endfunction()

# `before` and `after` are the source on either side of the comment.
function(try_slip before after right wrong pattern)
    string(FIND "${before}" "${right}" at REVERSE)
    if(at EQUAL -1)
        message(FATAL_ERROR "No '${right}' comes before its comment")
    endif()
    string(LENGTH "${right}" length)
    math(EXPR end "${at} + ${length}")
    string(SUBSTRING "${before}" 0 ${at} head)
    string(SUBSTRING "${before}" ${end} -1 tail)
    file(WRITE "${FOLDER}/slip.c" "${head}${wrong}${tail}${after}")
    # Neither half of the file uses the other, so leaving one out only saves time.
    set(half "")
    if(before MATCHES "WITHOUT_HOST")
        set(half -DWITHOUT_SYSTEMS)
    elseif(before MATCHES "WITHOUT_SYSTEMS")
        set(half -DWITHOUT_HOST)
    endif()
    execute_process(COMMAND ${compile} ${half} "${FOLDER}/slip.c" ERROR_VARIABLE output)

    count_matches(line "\n" "\n${before}")
    count_matches(errors "error: " "${output}")
    count_matches(lines "\n" "${output}")
    string(REGEX MATCH "error: [^\n]*" first "${output}")
    # Nothing makes gcc pass over a second definition in C.
    string(REPLACE ", except in C with gcc" "" word "${pattern}")
    set(bounded TRUE)
    if(NOT word STREQUAL pattern AND COMPILER_ID STREQUAL GNU AND LANGUAGE STREQUAL c)
        set(bounded FALSE)
    endif()
    # Each of these errors also traces the first definition.
    if(first MATCHES redefinition)
        math(EXPR most_lines "${most_lines} * 2")
    endif()

    set(slip "slips.c:${line}: ${wrong}: ${errors} errors in ${lines} lines")
    if(NOT first MATCHES "${word}")
        message(SEND_ERROR "${slip}, and the first does not match '${word}':\n${output}")
    elseif(bounded AND (errors GREATER most_errors OR lines GREATER most_lines))
        message(SEND_ERROR "${slip}, which is too many:\n${output}")
    else()
        message(STATUS "${slip}")
    endif()
endfunction()

set(before "")
set(tried 0)
while(source MATCHES "/\\* ([^\n]+) => ([^\n@]+)( @ ([^\n]+))? \\*/")
    set(comment "${CMAKE_MATCH_0}")
    set(right "${CMAKE_MATCH_1}")
    set(wrong "${CMAKE_MATCH_2}")
    set(pattern "${CMAKE_MATCH_4}")
    if(pattern STREQUAL "")
        set(pattern "${wrong}")
    endif()
    string(FIND "${source}" "${comment}" at)
    string(LENGTH "${comment}" length)
    math(EXPR end "${at} + ${length}")
    string(SUBSTRING "${source}" 0 ${at} passed)
    string(SUBSTRING "${source}" ${end} -1 source)
    string(APPEND before "${passed}")
    try_slip("${before}" "${source}" "${right}" "${wrong}" "${pattern}")
    math(EXPR tried "${tried} + 1")
endwhile()
if(tried EQUAL 0)
    message(FATAL_ERROR "No slips were found")
endif()
