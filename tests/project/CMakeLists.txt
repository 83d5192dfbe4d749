# Checks on the project as a whole: its docs, its public names and what the library links.

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(run_script "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}")

cadre_add_run(project_snippets ${run_script} -P "${here}/snippets.cmake")
cadre_add_run(project_api_use ${run_script} -P "${here}/api_use.cmake")
cadre_add_run(project_layers ${run_script} -P "${here}/layers.cmake")

if(NOT (CADRE_NATIVE AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_NM AND CMAKE_OBJDUMP))
    cadre_skip(project_exports "needs binutils and an uninstrumented build for this Linux machine")
    cadre_skip(project_linkage "needs binutils and an uninstrumented build for this Linux machine")
    return()
endif()

list(APPEND run_script "-DNM=${CMAKE_NM}" "-DOBJDUMP=${CMAKE_OBJDUMP}"
    "-DSHARED=$<TARGET_FILE:cadre_shared>" "-DSTATIC=$<TARGET_FILE:cadre_static>")
add_custom_target(both_libraries ALL)
add_dependencies(both_libraries cadre_shared cadre_static)

cadre_add_run(project_exports ${run_script} -P "${here}/exports.cmake")
cadre_add_run(project_linkage ${run_script} -P "${here}/linkage.cmake")
add_custom_target(update_exports
    COMMAND ${run_script} -DUPDATE=ON -P "${here}/exports.cmake" VERBATIM)
