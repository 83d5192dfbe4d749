# What a CMakeLists.txt under examples/, tests/ or tools/ is written with.
#
# cadre_add_program(NAME SOURCE... [LIBRARY target])
#     An executable in the top of the build folder, with warnings, exact floats and libm. It links
#     cadre::cadre unless LIBRARY names another target, such as cadre_shared.
# cadre_add_plugin(NAME SOURCE...)
#     The same for a module to load at run time. It links cadre_shared.
# cadre_add_run(NAME COMMAND [ARGUMENT...])
#     A test that runs a command or a program's target (through the emulator, if there is one) in a
#     folder of its own. Exit code 77 is a skip. Does nothing unless CADRE_TESTS is on.
# cadre_add_test(NAME SOURCE... [LIBRARY target] [ARGS argument...])
#     A program with tests/support, tests/fixtures and src/ in reach, and the test that runs it. The
#     macro CADRE_SOURCE_DIR is the checkout's path. C++ sources skip without a C++20 compiler.
# cadre_add_fuzzer(NAME SOURCE...)
#     With CADRE_FUZZ, a libFuzzer program that the target `fuzzers` builds. Otherwise nothing.
# cadre_skip(NAME REASON)
#     A test that reports itself skipped, for one that cannot be built or run here.
#
# CADRE_HAS_CXX    there is a C++20 compiler
# CADRE_NATIVE     neither cross-compiled nor instrumented, so the host's tools can load the library
# Python3_FOUND    and Python3_EXECUTABLE
# cadre_shared     the shared library's target, absent on WebAssembly: ask `if(TARGET cadre_shared)`

function(cadre_configure_program name library)
    target_link_libraries(${name} PRIVATE ${library})
    target_compile_options(${name} PRIVATE ${CADRE_WARNINGS} ${CADRE_EXACT_FLOATS})
    if(UNIX)
        target_link_libraries(${name} PRIVATE m)
    endif()
    if(EMSCRIPTEN)
        target_link_options(${name} PRIVATE
            -sNODERAWFS=1 -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -sTOTAL_STACK=8388608
            -sINITIAL_MEMORY=67108864)
    endif()
endfunction()

function(cadre_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" LIBRARY "")
    if(NOT arg_LIBRARY)
        set(arg_LIBRARY cadre::cadre)
    endif()
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    cadre_configure_program(${name} ${arg_LIBRARY})
endfunction()

function(cadre_add_plugin name)
    add_library(${name} MODULE ${ARGN})
    cadre_configure_program(${name} cadre_shared)
endfunction()

function(cadre_add_run name)
    if(NOT CADRE_TESTS)
        return()
    endif()
    set(folder "${PROJECT_BINARY_DIR}/scratch/${name}")
    file(MAKE_DIRECTORY "${folder}")
    add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${folder}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

function(cadre_skip name reason)
    if(CADRE_REQUIRE_TOOLS)
        message(SEND_ERROR "CADRE_REQUIRE_TOOLS is on, but ${name} would be skipped: ${reason}")
    endif()
    message(STATUS "Skipping ${name}: ${reason}")
    if(CADRE_TESTS)
        add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: ${reason}")
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
    endif()
endfunction()

# The shared library hides the internals, so a test links statically if it includes a header of
# src/, itself or through a fixture or a header beside it.
function(cadre_choose_test_library result)
    set(${result} cadre::cadre PARENT_SCOPE)
    set(pending ${ARGN})
    while(pending)
        list(POP_FRONT pending source)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH folder)
        file(STRINGS "${source}" headers REGEX "^#include \"")
        list(TRANSFORM headers REPLACE "^#include \"([^\"]+)\".*" "\\1")
        foreach(header IN LISTS headers)
            if(EXISTS "${PROJECT_SOURCE_DIR}/src/${header}")
                set(${result} cadre_static PARENT_SCOPE)
                return()
            endif()
            foreach(path "${folder}/${header}" "${PROJECT_SOURCE_DIR}/tests/fixtures/${header}")
                if(EXISTS "${path}" AND NOT path IN_LIST seen)
                    list(APPEND seen "${path}")
                    list(APPEND pending "${path}")
                endif()
            endforeach()
        endforeach()
    endwhile()
endfunction()

function(cadre_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" LIBRARY ARGS)
    if(NOT CADRE_TESTS)
        return()
    elseif(arg_UNPARSED_ARGUMENTS MATCHES "\\.cpp(;|$)" AND NOT CADRE_HAS_CXX)
        cadre_skip(${name} "needs a C++20 compiler")
        return()
    endif()
    if(NOT arg_LIBRARY)
        cadre_choose_test_library(arg_LIBRARY ${arg_UNPARSED_ARGUMENTS})
    endif()
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    cadre_configure_program(${name} "cadre_test_support;${arg_LIBRARY}")
    cadre_add_run(${name} ${name} ${arg_ARGS})
endfunction()

# A test that is linked to the add-on that its folder is named after, and to those that it includes.
function(cadre_add_found_test name source)
    string(REGEX REPLACE "^test_([a-z]+)_.*" "\\1" folder ${name})
    if(NOT folder IN_LIST CADRE_ADDON_NAMES)
        set(folder "")
    endif()
    cadre_find_included_addons(found addons ${name} "${source}" ${folder})
    if(found AND addons)
        cadre_add_test(${name} "${source}" LIBRARY cadre::cadre)
        if(TARGET ${name})
            target_link_libraries(${name} PRIVATE ${addons})
        endif()
    elseif(found)
        cadre_add_test(${name} "${source}")
    endif()
endfunction()

function(cadre_add_fuzzer name)
    if(NOT CADRE_FUZZ)
        return()
    endif()
    add_executable(${name} ${ARGN})
    cadre_configure_program(${name} "cadre_test_support;cadre_static")
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    if(NOT TARGET fuzzers)
        add_custom_target(fuzzers)
    endif()
    add_dependencies(fuzzers ${name})
endfunction()

# It does not link the library, so that each test can choose the static or the shared one.
function(cadre_add_test_support)
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/support/*.c")
    add_library(cadre_test_support STATIC ${sources})
    target_include_directories(cadre_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests/support"
        "${PROJECT_SOURCE_DIR}/tests/fixtures" "${PROJECT_SOURCE_DIR}/include"
        "${PROJECT_SOURCE_DIR}/src")
    target_compile_definitions(cadre_test_support PUBLIC
        "CADRE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" $<$<BOOL:${CADRE_NO_THREADS}>:CADRE_NO_THREADS>)
    target_compile_options(cadre_test_support PRIVATE ${CADRE_WARNINGS} ${CADRE_EXACT_FLOATS}
        $<TARGET_PROPERTY:cadre,INTERFACE_COMPILE_OPTIONS>)
    if(NOT CADRE_NO_THREADS)
        target_link_libraries(cadre_test_support PUBLIC Threads::Threads)
    endif()
endfunction()

# Adds `parent` if it has a CMakeLists.txt, and otherwise each folder in it that has one.
function(cadre_add_folders parent)
    file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${parent}/CMakeLists.txt")
    if(NOT lists)
        file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
    endif()
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory("${folder}")
    endforeach()
endfunction()
