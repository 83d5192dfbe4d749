cadre_add_test(test_model main.c
    columns.c compare.c deltas.c detours.c history.c model.c observers.c plans.c reap.c schema.c steps.c
    systems.c targets.c typed.c)

# Unoptimised macros call the function API, and this file is here to test the inlined ways.
if(NOT MSVC)
    set_source_files_properties(typed.c PROPERTIES COMPILE_OPTIONS -O1)
endif()
