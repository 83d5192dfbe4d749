# It must print the line that its first comment states.
cadre_add_program(quest quest.c)
cadre_add_run(example_quest quest)

if(CADRE_TESTS)
    set_tests_properties(example_quest PROPERTIES
        PASS_REGULAR_EXPRESSION "(^|\n)10 bites, 1 hero, 0 crates, 2 wolves, 2 brains\r?\n$"
        FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endif()
