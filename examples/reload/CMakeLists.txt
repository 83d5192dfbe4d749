if(NOT TARGET cadre_shared)
    cadre_skip(example_reload "there is no shared library here")
    return()
endif()

# Two builds of one library, as before and after an edit.
foreach(build 1 2)
    cadre_add_plugin(reload_game_${build} game.c)
    target_compile_definitions(reload_game_${build} PRIVATE BUILD=${build})
endforeach()
cadre_add_program(reload host.c LIBRARY cadre_shared)
target_link_libraries(reload PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(reload reload_game_1 reload_game_2)
cadre_add_run(example_reload reload $<TARGET_FILE:reload_game_1> $<TARGET_FILE:reload_game_2>)
