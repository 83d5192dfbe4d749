# cadre_build_page(SOURCE LACKING)
#     Has the page bundled into one generated C source, whose path SOURCE receives. It defines what
#     page/embedded.h declares. If that cannot be done here, appends what is missing to LACKING.

include("${CMAKE_CURRENT_LIST_DIR}/install.cmake")

function(cadre_build_page source lacking)
    set(page "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    set(folder "${PROJECT_BINARY_DIR}/page")
    find_program(CADRE_NODE NAMES node nodejs)
    find_program(CADRE_NPM NAMES npm.cmd npm)
    if(NOT CADRE_NODE OR NOT CADRE_NPM)
        set(${lacking} ${${lacking}} npm PARENT_SCOPE)
        return()
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}/package-lock.json")
    cadre_install_page_packages(complaint "${CADRE_NPM}" "${folder}" --omit=dev)
    if(complaint)
        message(STATUS "${complaint}")
        set(${lacking} ${${lacking}} "npm with access to its registry" PARENT_SCOPE)
        return()
    endif()
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${page}/src/*")
    add_custom_command(OUTPUT "${folder}/embedded.c"
        COMMAND "${CADRE_NODE}" "${page}/bundle.mjs"
        DEPENDS ${inputs} "${page}/bundle.mjs" "${page}/package-lock.json" "${page}/tsconfig.json"
            "${page}/embedded.h"
        WORKING_DIRECTORY "${folder}"
        COMMENT "Bundling the inspector's page"
        VERBATIM)
    set_source_files_properties("${folder}/embedded.c" PROPERTIES INCLUDE_DIRECTORIES "${page}")
    set(${source} "${folder}/embedded.c" PARENT_SCOPE)
endfunction()
