cadre_needs_addons(found test_scene_tool scene)
if(NOT found)
    return()
elseif(NOT TARGET cadre_tool OR NOT TARGET dungeon OR NOT Python3_FOUND)
    cadre_skip(test_scene_tool "needs the cadre tool, the examples and Python 3")
    return()
endif()

cadre_add_found_test(test_scene_write "${CMAKE_CURRENT_SOURCE_DIR}/test_write.c")
set(script -B "${CMAKE_CURRENT_SOURCE_DIR}/test_tools.py" $<TARGET_FILE:cadre_tool>
    $<TARGET_FILE:test_scene_write> $<TARGET_FILE:dungeon>)
cadre_add_run(test_scene_tool "${Python3_EXECUTABLE}" ${script} Tool)

# The system's packages serve the system's Python, which need not be the first on the path.
foreach(python IN ITEMS "${Python3_EXECUTABLE}" /usr/bin/python3)
    execute_process(COMMAND "${python}" -c "import jsonschema, yaml" RESULT_VARIABLE failed
        ERROR_QUIET)
    if(NOT failed)
        cadre_add_run(test_scene_json_schema "${python}" ${script} Schema)
        return()
    endif()
endforeach()
cadre_skip(test_scene_json_schema "needs python3-jsonschema and python3-yaml")
