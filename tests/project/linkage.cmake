# The library needs only libc and threads, has no writable variables, and keeps to its prefixes.
cmake_minimum_required(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

execute_process(COMMAND "${OBJDUMP}" --private-headers "${SHARED}"
    OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
find_names(needed "NEEDED +([^\n]+)" "${headers}")
if(NOT needed)
    message(FATAL_ERROR "Found no dependency, not even libc, in:\n${headers}")
endif()
list(FILTER needed EXCLUDE REGEX "^(libc\\.|libpthread\\.|ld-)")
refuse_any("The library needs more than libc and threads" ${needed})

execute_process(COMMAND "${NM}" --defined-only --format=sysv "${STATIC}"
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "|.data.rel.ro" "|.rodata" symbols "${symbols}")
find_names(variables "\n([^ |\n]+)[^\n]*\\|(\\.t?data|\\.t?bss|\\*COM\\*)" "${symbols}")
refuse_any("Process-wide or thread-local variables" ${variables})

find_names(external "\n([^ |\n]+) *\\|[0-9a-f]*\\| +[A-Z] " "${symbols}")
if(NOT external)
    message(FATAL_ERROR "Found no symbol in ${STATIC}")
endif()
list(FILTER external EXCLUDE REGEX "^(cadre_|cdr_|__)")
refuse_any("Names in the static library that could collide with a user's" ${external})
