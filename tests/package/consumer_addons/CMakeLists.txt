cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(cadre REQUIRED COMPONENTS scene inspector ${MORE_COMPONENTS})
# A second call, as from another folder, must do no harm.
find_package(cadre REQUIRED COMPONENTS record)

add_executable(consumer addons.c)
target_link_libraries(consumer PRIVATE cadre::scene cadre::record cadre::inspector)
