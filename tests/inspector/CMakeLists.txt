cadre_needs_addons(found test_inspector_server inspector)
if(NOT found OR NOT CADRE_TESTS)
    return()
endif()

cadre_add_program(inspected_world inspected_world.c LIBRARY cadre::inspector)
target_include_directories(inspected_world PRIVATE "${PROJECT_SOURCE_DIR}/addons")
