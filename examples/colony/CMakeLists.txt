cadre_needs_addons(found colony_headless scene)
if(NOT found)
    get_property(lacks GLOBAL PROPERTY cadre_scene_lacks)
    if(NOT lacks)
        set(lacks "the option CADRE_ADDONS")
    endif()
    list(JOIN lacks ", " lacks)
    # For `make demo`.
    add_custom_target(colony
        COMMAND "${CMAKE_COMMAND}" -E echo "The colony reads a scene file, which needs ${lacks}."
        COMMAND "${CMAKE_COMMAND}" -E false VERBATIM)
    return()
endif()

# The game without its picture, which benchmarks link too.
add_library(colony_game STATIC design.c game.c history.c map.c orders.c swarm.c towers.c)
cadre_configure_program(colony_game cadre::cadre)
target_link_libraries(colony_game PUBLIC cadre::scene)
target_include_directories(colony_game INTERFACE .)
target_compile_definitions(colony_game PUBLIC
    "COLONY_SCENE=\"${CMAKE_CURRENT_SOURCE_DIR}/colony.yaml\"")

add_library(colony_inspect INTERFACE)
target_link_libraries(colony_inspect INTERFACE colony_game)
if(TARGET cadre_inspector)
    target_link_libraries(colony_inspect INTERFACE cadre::inspector)
    target_compile_definitions(colony_inspect INTERFACE COLONY_INSPECTOR)
    cadre_add_run(colony_inspected colony --headless --inspect --ticks 12 --creeps 500)
else()
    get_property(lacks GLOBAL PROPERTY cadre_inspector_lacks)
    if(NOT lacks)
        set(lacks threads)
    endif()
    list(JOIN lacks ", " lacks)
    target_compile_definitions(colony_inspect INTERFACE "COLONY_INSPECTOR_LACKS=\"${lacks}\"")
endif()

set(drawing canvas.c font.c panel.c scene.c terrain.c)
cadre_add_program(colony headless.c main.c LIBRARY colony_inspect)

cadre_add_run(colony_headless colony --headless --ticks 200 --threads 3 --creeps 1500)
if(CADRE_TESTS)
    # The hashes would agree in a game where nothing happened.
    set_tests_properties(colony_headless PROPERTIES FAIL_REGULAR_EXPRESSION " 0 (towers|sold|kills)")
endif()

# A cross build would find the host's SDL2. Without SDL2 the program has only its headless mode.
if(CMAKE_CROSSCOMPILING)
    return()
endif()
find_package(SDL2 CONFIG QUIET)
if(TARGET SDL2::SDL2)
    target_sources(colony PRIVATE ${drawing} window.c)
    target_compile_definitions(colony PRIVATE COLONY_WINDOW)
    target_link_libraries(colony PRIVATE SDL2::SDL2)
    cadre_add_run(colony_window "${CMAKE_COMMAND}" -E env SDL_VIDEODRIVER=dummy
        SDL_RENDER_DRIVER=software $<TARGET_FILE:colony> --ticks 5 --threads 2 --creeps 2000)
    if(CADRE_TESTS)
        cadre_add_test(colony_keys test_keys.c ${drawing} LIBRARY colony_inspect)
        target_link_libraries(colony_keys PRIVATE SDL2::SDL2)
        set_tests_properties(colony_keys PROPERTIES
            ENVIRONMENT "SDL_VIDEODRIVER=dummy;SDL_RENDER_DRIVER=software")
    endif()
else()
    cadre_skip(colony_window "needs SDL2 (libsdl2-dev)")
    cadre_skip(colony_keys "needs SDL2 (libsdl2-dev)")
endif()
