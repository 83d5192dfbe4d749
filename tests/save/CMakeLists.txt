# The linker can redirect only the calls of the static library.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    cadre_add_test(test_save_sync sync.c LIBRARY cadre_static)
    foreach(function fsync rename)
        target_link_options(test_save_sync PRIVATE "LINKER:--wrap=${function}")
    endforeach()
endif()
