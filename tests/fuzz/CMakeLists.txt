if(NOT CADRE_FUZZ)
    return()
endif()

cadre_add_fuzzer(fuzz_load fuzz_load.c)
set(hunt "${PROJECT_BINARY_DIR}/hunt.cadre") # a seed that the fuzzer writes itself
target_compile_definitions(fuzz_load PRIVATE "HUNT_SEED=\"${hunt}\"")
cadre_add_fuzzer(fuzz_query fuzz_query.c)
cadre_add_fuzzer(fuzz_value fuzz_value.c)

cadre_needs_addons(found fuzz_recording record)
if(found)
    cadre_add_fuzzer(fuzz_recording fuzz_recording.c)
    target_link_libraries(fuzz_recording PRIVATE cadre::record PkgConfig::cadre_libzstd)
    target_include_directories(fuzz_recording PRIVATE "${PROJECT_SOURCE_DIR}/addons")
    set(stem "${PROJECT_BINARY_DIR}/recording_seed") # of three that the fuzzer writes itself
    target_compile_definitions(fuzz_recording PRIVATE "SEED_STEM=\"${stem}\"")
    cadre_add_run(fuzz_recording fuzz_recording -seed=1 -runs=500 -malloc_limit_mb=256 -timeout=20
        "-seed_inputs=${stem}1,${stem}2,${stem}3")
endif()

# Brief runs that repeat exactly. docs/saving.md has the commands for long ones.
file(GLOB seeds "${PROJECT_SOURCE_DIR}/tests/fixtures/*.cadre")
list(JOIN seeds "," seeds)
cadre_add_run(fuzz_load fuzz_load -seed=1 -runs=20000 -malloc_limit_mb=128 -timeout=10
    "-seed_inputs=${seeds},${hunt}")
file(GLOB seeds "${CMAKE_CURRENT_SOURCE_DIR}/queries/*")
list(JOIN seeds "," seeds)
cadre_add_run(fuzz_query fuzz_query -seed=1 -runs=50000 -timeout=10 "-seed_inputs=${seeds}"
    "-dict=${CMAKE_CURRENT_SOURCE_DIR}/query.dict")
file(GLOB seeds "${CMAKE_CURRENT_SOURCE_DIR}/values/*")
list(JOIN seeds "," seeds)
cadre_add_run(fuzz_value fuzz_value -seed=1 -runs=20000 -timeout=10 "-seed_inputs=${seeds}")

cadre_add_fuzzer(fuzz_delta fuzz_delta.c)
set(step "${PROJECT_BINARY_DIR}/step") # with a number, the seeds that the fuzzer writes itself
target_compile_definitions(fuzz_delta PRIVATE "SEEDS=\"${step}\"")
cadre_add_run(fuzz_delta fuzz_delta -seed=1 -runs=4000 -malloc_limit_mb=128 -timeout=10
    "-seed_inputs=${step}0,${step}1,${step}2,${step}3")

cadre_needs_addons(found fuzz_scene scene)
if(found)
    cadre_add_fuzzer(fuzz_scene fuzz_scene.c)
    target_link_libraries(fuzz_scene PRIVATE cadre::scene)
    file(GLOB seeds "${CMAKE_CURRENT_SOURCE_DIR}/scenes/*")
    list(JOIN seeds "," seeds)
    cadre_add_run(fuzz_scene fuzz_scene -seed=1 -runs=2000 -timeout=10 "-seed_inputs=${seeds}"
        "-dict=${CMAKE_CURRENT_SOURCE_DIR}/scene.dict")
endif()
