# Each TOPIC.cpp here, with any TOPIC_*.c, becomes bench_TOPIC; the target `benchmarks` builds all.
# One that includes an add-on's header is linked to it, or skipped without it.
# Whatever the build type, they and their own copy of the library are optimised and uninstrumented.

if(NOT CADRE_HAS_CXX)
    message(STATUS "Skipping the benchmarks: they need a C++20 compiler")
    add_custom_target(benchmarks
        COMMAND "${CMAKE_COMMAND}" -E echo "The benchmarks need a C++20 compiler."
        COMMAND "${CMAKE_COMMAND}" -E false)
    return()
endif()

set(flags "")
if(NOT MSVC)
    set(flags -O3)
endif()
if(NOT MSVC AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    include(CheckSourceRuns)
    set(CMAKE_REQUIRED_FLAGS -march=x86-64-v3)
    check_source_runs(C [[
        int main(void)
        {
            return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                     __builtin_cpu_supports("fma"));
        }]] CADRE_RUNS_X86_64_V3)
    if(CADRE_RUNS_X86_64_V3)
        list(APPEND flags -march=x86-64-v3)
    endif()
endif()
list(JOIN flags " " flags_text)

cadre_add_library(cadre_tuned STATIC)
target_compile_options(cadre_tuned PUBLIC ${flags})
target_compile_definitions(cadre_tuned PUBLIC NDEBUG INTERFACE "BENCH_FLAGS=\"${flags_text}\"")
target_include_directories(cadre_tuned INTERFACE "${PROJECT_SOURCE_DIR}/src")

find_package(EnTT 3.16 QUIET CONFIG)
if(EnTT_FOUND)
    target_link_libraries(cadre_tuned INTERFACE EnTT::EnTT)
    target_compile_definitions(cadre_tuned INTERFACE BENCH_ENTT=1)
else()
    message(STATUS "Skipping the benchmarks' EnTT rows: EnTT 3.16 is not in CMAKE_PREFIX_PATH")
endif()

# The add-ons' own sources, built on that copy as cadre_NAME_tuned.
foreach(name IN LISTS CADRE_ADDON_NAMES)
    if(NOT TARGET cadre_${name})
        continue()
    endif()
    get_target_property(sources cadre_${name} SOURCES)
    get_target_property(links cadre_${name} LINK_LIBRARIES)
    list(TRANSFORM links REPLACE "^cadre(_[a-z]+)?$" "\\0_tuned")
    add_library(cadre_${name}_tuned STATIC ${sources})
    add_dependencies(cadre_${name}_tuned cadre_${name}) # for what it generates
    target_link_libraries(cadre_${name}_tuned PUBLIC ${links})
    target_include_directories(cadre_${name}_tuned
        PUBLIC $<TARGET_PROPERTY:cadre_${name},INCLUDE_DIRECTORIES>)
    target_compile_options(cadre_${name}_tuned PRIVATE ${CADRE_WARNINGS} ${CADRE_EXACT_FLOATS})
    set_target_properties(cadre_${name}_tuned PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

add_custom_target(benchmarks)
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(program IN LISTS programs)
    cmake_path(GET program STEM topic)
    cadre_find_included_addons(found addons bench_${topic} "${program}")
    if(NOT found)
        continue()
    endif()
    list(TRANSFORM addons APPEND _tuned)
    file(GLOB parts CONFIGURE_DEPENDS ${topic}_*.c)
    # Such a part stands for a user's debug build, which links to an optimised library.
    set_source_files_properties(${topic}_unoptimised.c PROPERTIES
        COMPILE_OPTIONS $<IF:$<BOOL:${MSVC}>,/Od,-O0>)
    cadre_add_program(bench_${topic} "${program}" ${parts} LIBRARY cadre_tuned)
    target_link_libraries(bench_${topic} PRIVATE ${addons})
    add_dependencies(benchmarks bench_${topic})
    string(APPEND built "bench_${topic}\n")
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/benchmarks.txt" "${built}")

# It times the examples themselves.
set(models flocking.c model.c picture.c schelling.c wolf_sheep.c)
list(TRANSFORM models PREPEND "${PROJECT_SOURCE_DIR}/examples/models/")
target_sources(bench_models PRIVATE ${models})
if(TARGET bench_record)
    set(folder "${PROJECT_SOURCE_DIR}/examples/colony")
    set(colony design.c game.c map.c orders.c swarm.c towers.c)
    list(TRANSFORM colony PREPEND "${folder}/")
    target_sources(bench_record PRIVATE ${colony})
    target_compile_definitions(bench_record PRIVATE "COLONY_SCENE=\"${folder}/colony.yaml\"")
    if(TARGET bench_inspector)
        target_sources(bench_inspector PRIVATE ${colony} record_colony.c)
        target_compile_definitions(bench_inspector PRIVATE "COLONY_SCENE=\"${folder}/colony.yaml\"")
    endif()
endif()
