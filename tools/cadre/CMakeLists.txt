function(add_entry program)
    target_sources(${program} PRIVATE entry.c)
    if(MINGW)
        target_link_options(${program} PRIVATE -municode)
    endif()
endfunction()

# It needs no Jansson, so it also runs in a cross build.
if(CADRE_TESTS AND WIN32)
    cadre_add_test(test_tool_arguments "${PROJECT_SOURCE_DIR}/tests/tool/arguments.c"
        ARGS "ø 日🎲.cadre" plain)
    target_include_directories(test_tool_arguments PRIVATE .)
    add_entry(test_tool_arguments)
endif()

find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(CMAKE_CROSSCOMPILING)
    return()
elseif(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    cadre_skip(test_tool "the cadre tool needs Jansson")
    return()
endif()

cadre_add_program(cadre_tool diff.c entities.c files.c info.c json.c main.c print.c values.c)
target_sources(cadre_tool PRIVATE "${PROJECT_SOURCE_DIR}/addons/common/value_json.c")
add_entry(cadre_tool)
set_target_properties(cadre_tool PROPERTIES OUTPUT_NAME cadre)
target_include_directories(cadre_tool SYSTEM PRIVATE "${JANSSON_INCLUDE_DIR}")
target_link_libraries(cadre_tool PRIVATE "${JANSSON_LIBRARY}")

# The commands that stand on an add-on lie in a folder of its name.
foreach(name IN LISTS CADRE_ADDON_NAMES)
    if(TARGET cadre_${name})
        file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
        target_sources(cadre_tool PRIVATE ${sources})
        target_link_libraries(cadre_tool PRIVATE cadre_${name})
    else()
        get_property(lacks GLOBAL PROPERTY cadre_${name}_lacks)
        if(NOT lacks)
            set(lacks "the option CADRE_ADDONS")
        endif()
        list(JOIN lacks ", " lacks)
        string(TOUPPER ${name} upper)
        target_compile_definitions(cadre_tool PRIVATE CADRE_${upper}_LACKS="${lacks}")
    endif()
endforeach()
target_include_directories(cadre_tool PRIVATE . "${PROJECT_SOURCE_DIR}/addons")

if(CADRE_INSTALL)
    # A shared library is found from the tool's own place, so that the installed tree can be moved.
    if(BUILD_SHARED_LIBS AND UNIX AND NOT CMAKE_INSTALL_RPATH)
        file(RELATIVE_PATH library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
        set_target_properties(cadre_tool PROPERTIES
            INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${library}")
    endif()
    install(TARGETS cadre_tool)
endif()

if(CADRE_TESTS AND Python3_FOUND)
    cadre_add_program(write_saves "${PROJECT_SOURCE_DIR}/tests/tool/write_saves.c"
        LIBRARY cadre_test_support)
    target_link_libraries(write_saves PRIVATE cadre::cadre)
    cadre_add_run(test_tool "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tests/tool/test_tool.py"
        $<TARGET_FILE:cadre_tool> $<TARGET_FILE:write_saves>)
elseif(CADRE_TESTS)
    cadre_skip(test_tool "needs Python 3")
endif()

if(CADRE_TESTS AND Python3_FOUND)
    cadre_needs_addons(found test_tool_recordings record)
    if(found)
        cadre_add_program(write_recordings "${PROJECT_SOURCE_DIR}/tests/tool/write_recordings.c"
            LIBRARY cadre_test_support)
        target_link_libraries(write_recordings PRIVATE cadre::record)
        cadre_add_run(test_tool_recordings "${Python3_EXECUTABLE}"
            "${PROJECT_SOURCE_DIR}/tests/tool/test_recordings.py" $<TARGET_FILE:cadre_tool>
            $<TARGET_FILE:write_recordings>)
    endif()
endif()
