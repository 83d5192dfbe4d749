# What a CMakeLists.txt under addons/ is written with.
#
# cadre_find_module(RESULT MODULE DEBIAN_PACKAGE)
#     Looks for a pkg-config module, as the target PkgConfig::cadre_MODULE. If it is missing, appends
#     the package to the list RESULT.
# cadre_skip_addon(NAME PACKAGE...)
#     Says what the add-on lacks, and keeps that for cadre_needs_addons.
# cadre_add_addon(NAME DESCRIPTION SOURCE... [MODULES module...] [ADDONS name...])
#     The library cadre::NAME, static or shared as cadre::cadre is, with the folder's include/.
# cadre_needs_addons(RESULT TEST NAME...)
#     For programs: RESULT is true if those add-ons are built. Otherwise TEST is skipped, with what
#     they lack. A cross build, or one without CADRE_ADDONS, leaves it out silently.

# Each comes after those that it links.
set(CADRE_ADDON_NAMES scene record inspector)

# A cross build would find the host's libraries.
if(CADRE_ADDONS AND (NOT CMAKE_CROSSCOMPILING OR DEFINED ENV{PKG_CONFIG_LIBDIR}))
    set(CADRE_WANTS_ADDONS ON)
    find_package(PkgConfig QUIET)
else()
    set(CADRE_WANTS_ADDONS OFF)
endif()

function(cadre_find_module result module package)
    if(NOT PKG_CONFIG_FOUND)
        set(${result} ${${result}} pkg-config ${package} PARENT_SCOPE)
        return()
    endif()
    pkg_check_modules(cadre_${module} QUIET IMPORTED_TARGET GLOBAL ${module})
    if(NOT cadre_${module}_FOUND)
        set(${result} ${${result}} ${package} PARENT_SCOPE)
    endif()
endfunction()

function(cadre_skip_addon name)
    list(REMOVE_DUPLICATES ARGN)
    list(JOIN ARGN ", " packages)
    message(STATUS "Skipping the add-on ${name}: it needs ${packages}")
    set_property(GLOBAL PROPERTY cadre_${name}_lacks ${ARGN})
endfunction()

function(cadre_add_addon name description)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "MODULES;ADDONS")
    set(target cadre_${name})
    set(sources "")
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        list(APPEND sources "${source}")
    endforeach()
    add_library(${target} ${sources})
    add_library(cadre::${name} ALIAS ${target})
    target_include_directories(${target}
        PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
        PRIVATE "${PROJECT_SOURCE_DIR}/addons")
    target_compile_options(${target}
        PRIVATE ${CADRE_WARNINGS} ${CADRE_LIBRARY_WARNINGS} ${CADRE_EXACT_FLOATS})
    list(TRANSFORM arg_MODULES PREPEND PkgConfig::cadre_ OUTPUT_VARIABLE modules)
    list(TRANSFORM arg_ADDONS PREPEND cadre_ OUTPUT_VARIABLE addons)
    target_link_libraries(${target} PUBLIC ${addons} cadre PRIVATE ${modules})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME cadre-${name}
        EXPORT_NAME ${name}
        C_VISIBILITY_PRESET hidden
        DEFINE_SYMBOL CADRE_BUILD_SHARED
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        CADRE_MODULES "${arg_MODULES}"
        CADRE_ADDONS "${arg_ADDONS}")
    if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE AND NOT EMSCRIPTEN)
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    if(CADRE_INSTALL)
        cadre_install_addon(${name} "${description}")
    endif()
endfunction()

function(cadre_needs_addons result test)
    set(${result} ON PARENT_SCOPE)
    set(lacking "")
    foreach(name IN LISTS ARGN)
        if(NOT TARGET cadre_${name})
            set(${result} OFF PARENT_SCOPE)
            get_property(packages GLOBAL PROPERTY cadre_${name}_lacks)
            list(APPEND lacking ${packages})
        endif()
    endforeach()
    if(lacking)
        list(REMOVE_DUPLICATES lacking)
        list(JOIN lacking ", " lacking)
        cadre_skip(${test} "needs ${lacking}")
    endif()
endfunction()

# cadre_needs_addons for those whose headers `source` includes, and any that are named after it.
# `targets` receives their targets.
function(cadre_find_included_addons result targets test source)
    list(JOIN CADRE_ADDON_NAMES "|" choice)
    file(STRINGS "${source}" names REGEX "^#include <cadre/(${choice})\\.h>")
    list(TRANSFORM names REPLACE "^.*/([a-z]+)\\.h>.*" "\\1")
    list(APPEND names ${ARGN})
    cadre_needs_addons(found ${test} ${names})
    list(TRANSFORM names PREPEND cadre_)
    set(${result} ${found} PARENT_SCOPE)
    set(${targets} ${names} PARENT_SCOPE)
endfunction()

if(CADRE_WANTS_ADDONS)
    foreach(name IN LISTS CADRE_ADDON_NAMES)
        add_subdirectory(addons/${name})
    endforeach()
endif()
