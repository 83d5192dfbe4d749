if(CADRE_NATIVE AND NOT MSVC)
    set(reckless -O2 -ffast-math -ffp-contract=fast)
    if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND reckless -mfpmath=387)
    endif()
    set(base "${PROJECT_SOURCE_DIR}/src/base")
    add_executable(test_base_reckless_maths reckless_maths.c "${base}/maths.c" "${base}/random.c")
    target_include_directories(test_base_reckless_maths PRIVATE
        $<TARGET_PROPERTY:cadre_test_support,INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_options(test_base_reckless_maths PRIVATE ${CADRE_WARNINGS} ${reckless})
    # Linking with it also flushes subnormal numbers to zero.
    target_link_options(test_base_reckless_maths PRIVATE -ffast-math)
    cadre_add_run(test_base_reckless_maths test_base_reckless_maths)
endif()
