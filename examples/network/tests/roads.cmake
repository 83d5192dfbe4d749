# The answers on two real networks, against those of an independent breadth-first search. The
# environment variable CADRE_ROADS names a folder with NY.gr and FLA.gr: New York City and Florida,
# from the US Census Bureau's TIGER data by way of the 9th DIMACS Implementation Challenge.
include("${CMAKE_CURRENT_LIST_DIR}/run.cmake")

if("$ENV{CADRE_ROADS}" STREQUAL "")
    message("Skipped: CADRE_ROADS names no folder")
    return()
endif()

function(check_network name within_100 within_300 edges_left)
    set(graph --graph "$ENV{CADRE_ROADS}/${name}.gr")
    run(0 ${graph} --ticks 100)
    expect("reached ${within_100}\n")
    run(0 ${graph} --ticks 300 --threads 1)
    expect("reached ${within_300}\n")
    results(plain)
    run(0 ${graph} --ticks 300 --threads 2)
    expect("${plain}")
    run(0 ${graph} --ticks 300 --threads 2 --shuffle --arrange)
    expect("${plain}")
    run(0 ${graph} --ticks 1 --delete-every 10)
    expect("edges ${edges_left}\n")
endfunction()

check_network(NY 10639 82644 293810)
check_network(FLA 13160 55421 1081523)
