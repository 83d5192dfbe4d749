cadre_add_program(economy economy.c goods.c)

function(economy_case name path expected)
    cadre_add_run(${name} economy ${path})
    if(TEST ${name})
        set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
            FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
    endif()
endfunction()

# Crafting and carrying conserve units: 2,501 towns gather 8 a day.
economy_case(economy ${CMAKE_CURRENT_SOURCE_DIR}/goods.txt "2000800 units after 100 days")

set(typed ${CMAKE_CURRENT_BINARY_DIR}/typed.txt)
string(ASCII 239 187 191 byte_order_mark)
file(WRITE ${typed} "${byte_order_mark}ale\t, 2 # cheap\r\n\r\nbeer, 3, malt\r\n")
economy_case(economy_names_a_bad_line ${typed} "line 3: its input is not among the goods")
