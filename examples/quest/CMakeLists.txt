# It must print the line that its first comment states.
cadre_add_program(quest quest.c)
cadre_add_run(example_quest quest)

if(CADRE_TESTS)
    set_tests_properties(example_quest PROPERTIES
        PASS_REGULAR_EXPRESSION "(^|\n)10 bites, 1 hero, 0 crates, 2 wolves, 2 brains\r?\n$"
        FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endif()

cadre_needs_addons(found example_quest_scene scene)
if(found)
    cadre_add_program(quest_scene quest_scene.c LIBRARY cadre::scene)
    cadre_add_run(example_quest_scene quest_scene "${CMAKE_CURRENT_SOURCE_DIR}/quest.yaml")
endif()
if(found AND CADRE_TESTS)
    set_tests_properties(example_quest_scene PROPERTIES
        PASS_REGULAR_EXPRESSION "\n10 bites, 1 hero, 0 crates, 2 wolves, 2 brains.*  hero:.*health: 90"
        FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endif()
