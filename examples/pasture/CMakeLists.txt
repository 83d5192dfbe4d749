# It must print one line on every platform, at any thread count, sorted or not.
cadre_add_program(pasture pasture.c)

if(CADRE_TESTS)
    foreach(run IN ITEMS 1 1_sorted 2 8_sorted)
        string(REPLACE "_" ";" arguments ${run})
        cadre_add_run(example_pasture_${run} pasture ${arguments})
        set_tests_properties(example_pasture_${run} PROPERTIES
            PASS_REGULAR_EXPRESSION "(^|\n)2603 eaten, digest 9c3515f1ba44d4ab\r?\n$"
            FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
    endforeach()
endif()
