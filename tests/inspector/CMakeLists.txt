cadre_needs_addons(found test_inspector_server inspector)
if(NOT found OR NOT CADRE_TESTS)
    return()
endif()

# For programs that use the add-ons' private headers, and read replies.
add_library(inspector_client INTERFACE)
target_include_directories(inspector_client INTERFACE "${PROJECT_SOURCE_DIR}/addons")
target_link_libraries(inspector_client INTERFACE cadre::inspector PkgConfig::cadre_jansson)

cadre_add_program(inspected_world inspected_world.c LIBRARY inspector_client)
cadre_add_test(test_inspector_requests requests.c LIBRARY inspector_client)
cadre_add_test(test_inspector_time time.c LIBRARY inspector_client)

if(Python3_FOUND)
    set(script "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/test_server.py"
        $<TARGET_FILE:inspected_world>)
    cadre_add_run(test_inspector_server ${script} Guards)
    cadre_add_run(test_inspector_use ${script} Use)
    cadre_add_run(test_inspector_patience ${script} Patience)
    if(TARGET cadre_tool)
        cadre_add_run(test_inspector_view "${Python3_EXECUTABLE}"
            "${CMAKE_CURRENT_SOURCE_DIR}/test_view.py" $<TARGET_FILE:cadre_tool>
            $<TARGET_FILE:inspected_world>)
    else()
        cadre_skip(test_inspector_view "needs the cadre tool")
    endif()
else()
    cadre_skip(test_inspector_server "needs Python 3")
endif()

if(CADRE_FUZZ)
    cadre_add_fuzzer(fuzz_request ../fuzz/fuzz_request.c)
    target_include_directories(fuzz_request PRIVATE .)
    target_link_libraries(fuzz_request PRIVATE inspector_client)
    file(GLOB seeds "${PROJECT_SOURCE_DIR}/tests/fuzz/requests/*")
    list(JOIN seeds "," seeds)
    cadre_add_run(fuzz_request fuzz_request -seed=1 -runs=1200 -timeout=10 "-seed_inputs=${seeds}"
        "-dict=${PROJECT_SOURCE_DIR}/tests/fuzz/request.dict")
endif()
