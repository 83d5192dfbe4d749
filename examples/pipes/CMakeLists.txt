# One source, built as C11 and as C++20. Each must print the line that its first comment states.
cadre_add_program(pipes pipes.c)
set(programs pipes)

if(CADRE_HAS_CXX)
    configure_file(pipes.c pipes.cpp COPYONLY)
    cadre_add_program(pipes_cxx "${CMAKE_CURRENT_BINARY_DIR}/pipes.cpp")
    list(APPEND programs pipes_cxx)
else()
    cadre_skip(example_pipes_cxx "needs a C++20 compiler")
endif()

if(CADRE_TESTS)
    foreach(program IN LISTS programs)
        cadre_add_run(example_${program} ${program})
        set_tests_properties(example_${program} PROPERTIES
            PASS_REGULAR_EXPRESSION "(^|\n)7 pipes, 100\\.0 litres\r?\n$"
            FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
    endforeach()
endif()
