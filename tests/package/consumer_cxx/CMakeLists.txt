# A user's project that has not enabled C. It adds the folder CADRE_FOLDER, or fetches CADRE_URL, or
# else finds cadre installed.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(CADRE_FOLDER)
    add_subdirectory("${CADRE_FOLDER}" cadre)
elseif(CADRE_URL)
    include(FetchContent)
    FetchContent_Declare(cadre GIT_REPOSITORY "${CADRE_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(cadre)
else()
    find_package(cadre 1.0 REQUIRED)
endif()
if(DEFINED BUILD_SHARED_LIBS)
    message(FATAL_ERROR "cadre has set BUILD_SHARED_LIBS for the project that uses it")
endif()

add_executable(consumer pipes.cpp)
target_compile_features(consumer PRIVATE cxx_std_20)
target_link_libraries(consumer PRIVATE cadre::cadre)
