# What the compiler makes of the typed layer.

# The typed layer's tests, as C++.
foreach(topic IN ITEMS family_host types entities append defer systems family_systems spelling)
    configure_file(../typed/test_${topic}.c typed/test_${topic}.cpp COPYONLY)
    cadre_add_test(test_typed_${topic}_cxx "${CMAKE_CURRENT_BINARY_DIR}/typed/test_${topic}.cpp")
endforeach()

# A test of the typed layer with these options for gcc or clang, whatever the build type.
function(cadre_add_variant name source)
    cadre_add_test(${name} "${source}")
    if(TARGET ${name} AND NOT MSVC)
        target_compile_options(${name} PRIVATE ${ARGN})
    endif()
endfunction()

configure_file(../typed/test_large.c typed/test_large.cpp COPYONLY)
set(large_cxx "${CMAKE_CURRENT_BINARY_DIR}/typed/test_large.cpp")
cadre_add_variant(test_typed_large ../typed/test_large.c -O0)
cadre_add_variant(test_typed_large_optimised ../typed/test_large.c -O2)
cadre_add_variant(test_typed_large_cxx "${large_cxx}" -O0)
cadre_add_variant(test_typed_large_cxx_optimised "${large_cxx}" -O2 -fno-exceptions)
cadre_add_variant(test_typed_defer_optimised ../typed/test_defer.c -O2)
cadre_add_variant(test_typed_bad_lookups_checked ../typed/test_bad_lookups.c -UNDEBUG)
cadre_add_variant(test_typed_bad_lookups ../typed/test_bad_lookups.c -O2 -DNDEBUG)
cadre_add_variant(test_typed_family_systems_unchecked ../typed/test_family_systems.c -O2 -DNDEBUG)
# The first is how MSVC and old compilers come by a fingerprint.
cadre_add_variant(test_typed_types_unfolded ../typed/test_types.c -DCADRE_IMPL_FOLDS=0)
cadre_add_variant(test_typed_family_host_optimised ../typed/test_family_host.c -O2)
cadre_add_variant(test_typed_family_host_unfolded ../typed/test_family_host.c -O0 -DCADRE_IMPL_FOLDS=0)
cadre_add_variant(test_typed_entities_optimised ../typed/test_entities.c -O2)
cadre_add_variant(test_typed_entities_unoptimised ../typed/test_entities.c -O0)

# The rest run only the compiler, so a sanitizer or an emulator would add nothing.
if(NOT CADRE_NATIVE)
    return()
endif()

# Runs a script that makes mistakes, once for C and once for C++.
function(cadre_add_mistakes name script)
    set(c C c c11)
    set(cxx CXX c++ c++20)
    foreach(suffix IN ITEMS c cxx)
        list(POP_FRONT ${suffix} cmake_language language standard)
        set(id "${CMAKE_${cmake_language}_COMPILER_ID}")
        if(suffix STREQUAL "cxx" AND NOT CADRE_HAS_CXX)
            cadre_skip(${name}_${suffix} "needs a C++20 compiler")
        elseif(MSVC OR NOT id MATCHES "GNU|Clang" OR
            (script STREQUAL "count.cmake" AND id STREQUAL "GNU" AND
             CMAKE_${cmake_language}_COMPILER_VERSION VERSION_LESS 10))
            cadre_skip(${name}_${suffix} "needs gcc or clang")
        else()
            cadre_add_run(${name}_${suffix} "${CMAKE_COMMAND}"
                "-DCOMPILER=${CMAKE_${cmake_language}_COMPILER}" -DCOMPILER_ID=${id}
                -DLANGUAGE=${language} -DSTANDARD=${standard}
                "-DINCLUDE=${PROJECT_SOURCE_DIR}/include"
                "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/${name}_${suffix}"
                -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
        endif()
    endforeach()
endfunction()

cadre_add_mistakes(compile_mistakes run.cmake)
cadre_add_mistakes(compile_slips count.cmake)

if(MSVC)
    cadre_skip(compile_foreign_macros "needs gcc or clang")
else()
    cadre_add_run(compile_foreign_macros "${CMAKE_C_COMPILER}" -std=c11 -fsyntax-only
        "-I${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/foreign_macros.c")
endif()

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(remarks -fopt-info-vec)
elseif(CMAKE_C_COMPILER_ID MATCHES Clang AND NOT MSVC)
    set(remarks -Rpass=loop-vectorize)
else()
    cadre_skip(compile_vectorised "needs gcc 12 or clang")
    return()
endif()
cadre_add_run(compile_vectorised "${CMAKE_C_COMPILER}" -std=c11 -O2 ${remarks}
    "-I${PROJECT_SOURCE_DIR}/include" -c "${CMAKE_CURRENT_SOURCE_DIR}/vectorised.c")
if(CADRE_TESTS)
    set_tests_properties(compile_vectorised PROPERTIES
        PASS_REGULAR_EXPRESSION "loop vectorized|vectorized loop" FAIL_REGULAR_EXPRESSION "error:")
endif()

function(add_bare_lookup name)
    cadre_add_run(${name} ${ARGN} -O2 -DNDEBUG "-I${PROJECT_SOURCE_DIR}/include" -S -o -
        "${CMAKE_CURRENT_SOURCE_DIR}/bare_lookup.c")
    if(CADRE_TESTS)
        set_tests_properties(${name} PROPERTIES
            PASS_REGULAR_EXPRESSION dense_of_measure FAIL_REGULAR_EXPRESSION cadre_view_report)
    endif()
endfunction()
add_bare_lookup(compile_bare_lookup "${CMAKE_C_COMPILER}" -std=c11)
if(CADRE_HAS_CXX)
    add_bare_lookup(compile_bare_lookup_cxx "${CMAKE_CXX_COMPILER}" -std=c++20 -x c++)
endif()
