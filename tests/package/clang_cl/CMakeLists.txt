# Compiles the library with clang-cl, on a machine that has MinGW's headers but not Microsoft's.
cmake_minimum_required(VERSION 3.21)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(clang_cl C)

include_directories(SYSTEM /usr/x86_64-w64-mingw32/include)
add_compile_options("/FI${PROJECT_SOURCE_DIR}/prelude.h")
add_subdirectory(../../.. cadre)

# For a processor that can fuse, with the flags that should forbid it.
include(../../../cmake/flags.cmake)
add_library(multiply_add STATIC multiply_add.c)
target_compile_options(multiply_add PRIVATE /O2 /arch:AVX2 ${CADRE_EXACT_FLOATS})
