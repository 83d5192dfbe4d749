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

set(exported ${CMAKE_CURRENT_BINARY_DIR}/exported.csv)
file(WRITE ${exported} [[
"# name, price, input",,,
"iron ore","4","",""
,,,
"","",""
"2"" nails, #8", 12 , "iron ore" ,"# by weight, in boxes"
]])
economy_case(economy_reads_a_spreadsheet ${exported}
    "^iron ore: [0-9]+ in stock, worth [0-9]+\r?\n2\" nails, #8: [^\n]*\n2000000 units")

function(economy_refuses name text expected)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt "${text}")
    economy_case(economy_refuses_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt "${expected}")
endfunction()

economy_refuses(an_open_quote "ale, 2\n\"beer, 3\n" "line 2: a quote is not closed")
economy_refuses(a_stray_quote "\"2\" nails\", 3\n" "line 1: text follows a closing quote")
economy_refuses(a_fourth_field "ale, 2,,, malt\n" "line 1: expected 'name, price'")
economy_refuses(tabs "ale\t2\n" "line 1: separate the fields with commas")
