# The library. `cadre` (or cadre::cadre) is static or shared as BUILD_SHARED_LIBS says.
# `cadre_static` and `cadre_shared` name each kind; the other kind is built only on demand.

if(NOT CADRE_NO_THREADS)
    set(THREADS_PREFER_PTHREAD_FLAG ON)
    find_package(Threads REQUIRED)
endif()

file(GLOB CADRE_SOURCES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*/*.c")

# Adds one build of the sources, without instrumentation. `kind` is STATIC or SHARED.
function(cadre_add_library name kind)
    add_library(${name} ${kind} ${ARGN} ${CADRE_SOURCES})
    target_include_directories(${name}
        PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
        PRIVATE "${PROJECT_SOURCE_DIR}/src")
    # CMake refuses a feature of C to a user whose project has not enabled C.
    target_compile_features(${name} PUBLIC $<$<BOOL:$<C_COMPILER_ID>>:c_std_11>)
    target_compile_options(${name}
        PRIVATE ${CADRE_WARNINGS} ${CADRE_LIBRARY_WARNINGS} ${CADRE_EXACT_FLOATS}
        # The typed layer needs a conforming preprocessor.
        PUBLIC $<$<OR:$<COMPILE_LANG_AND_ID:C,MSVC>,$<COMPILE_LANG_AND_ID:CXX,MSVC>>:/Zc:preprocessor>)
    set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
    # With one entry for each source, clang-tidy reads it once.
    if(NOT name STREQUAL "cadre")
        set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE AND NOT EMSCRIPTEN)
        set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    if(CADRE_NO_THREADS)
        target_compile_definitions(${name} PUBLIC CADRE_NO_THREADS)
    else()
        target_link_libraries(${name} PRIVATE Threads::Threads)
    endif()
    if(kind STREQUAL "SHARED")
        set_target_properties(${name} PROPERTIES
            OUTPUT_NAME cadre
            DEFINE_SYMBOL CADRE_BUILD_SHARED
            VERSION ${PROJECT_VERSION}
            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
        # Sanitizers leave their run time to the program.
        if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CADRE_INSTRUMENTATION)
            target_link_options(${name} PRIVATE LINKER:--no-undefined)
        endif()
    endif()
endfunction()

function(cadre_instrument name)
    target_compile_options(${name} PUBLIC ${CADRE_INSTRUMENTATION})
    if(NOT MSVC)
        target_link_options(${name} PUBLIC ${CADRE_INSTRUMENTATION})
    endif()
endfunction()

if(BUILD_SHARED_LIBS)
    cadre_add_library(cadre SHARED)
    add_library(cadre_shared ALIAS cadre)
    cadre_add_library(cadre_static STATIC EXCLUDE_FROM_ALL)
    cadre_instrument(cadre_static)
else()
    cadre_add_library(cadre STATIC)
    add_library(cadre_static ALIAS cadre)
    get_property(can_share GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
    if(can_share AND NOT EMSCRIPTEN)
        cadre_add_library(cadre_shared SHARED EXCLUDE_FROM_ALL)
        cadre_instrument(cadre_shared)
        # With MSVC the import library would take the static library's name.
        set_target_properties(cadre_shared PROPERTIES ARCHIVE_OUTPUT_NAME cadre_shared)
    endif()
endif()
cadre_instrument(cadre)
add_library(cadre::cadre ALIAS cadre)
