cadre_add_program(network
    graph.c graph_read.c lines.c main.c options.c platform.c simulation.c)

string(REPLACE ";" "|" emulator "${CMAKE_CROSSCOMPILING_EMULATOR}")
foreach(part results files roads)
    cadre_add_run(network_${part} "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:network>"
        "-DEMULATOR=${emulator}" -P "${CMAKE_CURRENT_SOURCE_DIR}/tests/${part}.cmake")
endforeach()
if(CADRE_TESTS)
    set_tests_properties(network_roads PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
endif()
