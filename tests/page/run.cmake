# Installs the page's test tools in FOLDER, and runs SCRIPT of addons/inspector/page/tests with them.
cmake_minimum_required(VERSION 3.21)
set(page "${CMAKE_CURRENT_LIST_DIR}/../../addons/inspector/page")
include("${page}/install.cmake")

cadre_install_page_packages(complaint "${NPM}" "${FOLDER}")
if(complaint AND REQUIRED)
    message(FATAL_ERROR "${complaint}")
elseif(complaint)
    message("Skipped: needs playwright-core from npm's registry. ${complaint}")
    return()
endif()

set(ENV{CADRE_CHROMIUM} "${CHROMIUM}")
set(ENV{CADRE_PROGRAMS} "${PROGRAMS}")
cmake_path(SET picture NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../docs/inspector.png")
set(ENV{CADRE_SCREENSHOT} "${picture}")
execute_process(COMMAND "${NODE}" "${page}/run.mjs" "${SCRIPT}"
    WORKING_DIRECTORY "${FOLDER}" COMMAND_ERROR_IS_FATAL ANY)
