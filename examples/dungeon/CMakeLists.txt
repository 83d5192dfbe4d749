cadre_needs_addons(found example_dungeon scene)
if(NOT found)
    return()
endif()

cadre_add_program(dungeon main.c rules.c LIBRARY cadre::scene)
target_compile_definitions(dungeon PRIVATE "DUNGEON_LEVEL=\"${CMAKE_CURRENT_SOURCE_DIR}/level.yaml\"")
cadre_add_run(example_dungeon dungeon)

if(CADRE_TESTS)
    set_tests_properties(example_dungeon PROPERTIES
        PASS_REGULAR_EXPRESSION "Ada has 26 health, a weapon of 9, and 6 in the pack.*0 monsters and 9 items.*the same way"
        FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endif()
