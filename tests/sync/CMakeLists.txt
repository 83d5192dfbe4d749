# The linker can redirect only the calls of the static library.
if(CADRE_TESTS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    cadre_add_test(test_sync test_sync.c LIBRARY cadre_static)
    foreach(function fsync rename)
        target_link_options(test_sync PRIVATE "LINKER:--wrap=${function}")
    endforeach()
endif()
