# Programs that use all that is public, as C11 and as C++20. They stand for the programs of users,
# so they are never edited, only added to: a change that breaks one is the thing to fix.

file(GLOB programs CONFIGURE_DEPENDS "*.c")
foreach(program IN LISTS programs)
    cmake_path(GET program STEM topic)
    cadre_add_test(api_${topic} "${program}")

    set(as_cxx "${CMAKE_CURRENT_BINARY_DIR}/${topic}.cpp")
    file(CONFIGURE OUTPUT "${as_cxx}" CONTENT "#include \"@program@\"\n" @ONLY)
    cadre_add_test(api_${topic}_cxx "${as_cxx}" LIBRARY cadre::cadre)
endforeach()

cadre_add_test(api_header header.cpp)
cadre_add_test(api_neighbours neighbours.cpp)
