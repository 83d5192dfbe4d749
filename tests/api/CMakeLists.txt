# Programs that use all that is public, as C11 and as C++20. They stand for the programs of users,
# so they are never edited, only added to: a change that breaks one is the thing to fix.

function(add_as_cxx topic program library)
    set(as_cxx "${CMAKE_CURRENT_BINARY_DIR}/${topic}.cpp")
    file(CONFIGURE OUTPUT "${as_cxx}" CONTENT "#include \"@program@\"\n" @ONLY)
    cadre_add_test(api_${topic}_cxx "${as_cxx}" LIBRARY ${library})
endfunction()

file(GLOB programs CONFIGURE_DEPENDS "*.c")
foreach(program IN LISTS programs)
    cmake_path(GET program STEM topic)
    cadre_add_test(api_${topic} "${program}")
    add_as_cxx(${topic} "${program}" cadre::cadre)
endforeach()

# NAME.c or NAME_TOPIC.c in addons/ uses the add-on NAME.
file(GLOB programs CONFIGURE_DEPENDS "addons/*.c")
foreach(program IN LISTS programs)
    cmake_path(GET program STEM topic)
    string(REGEX REPLACE "_.*" "" addon ${topic})
    cadre_needs_addons(found api_${topic} ${addon})
    if(found)
        cadre_add_test(api_${topic} "${program}" LIBRARY cadre::${addon})
        add_as_cxx(${topic} "${program}" cadre::${addon})
    endif()
endforeach()

cadre_add_test(api_header header.cpp)
cadre_add_test(api_neighbours neighbours.cpp)
