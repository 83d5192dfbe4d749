# A user's project. It fetches cadre from CADRE_URL if that is set, and else finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C)
set(CMAKE_C_STANDARD 99) # cadre::cadre must raise it
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-pedantic-errors)

if(CADRE_URL)
    include(FetchContent)
    FetchContent_Declare(cadre GIT_REPOSITORY "${CADRE_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(cadre)
else()
    find_package(cadre 1.0 REQUIRED)
endif()

add_executable(consumer pipes.c)
target_link_libraries(consumer PRIVATE cadre::cadre)
