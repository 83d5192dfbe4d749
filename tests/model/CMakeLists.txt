cadre_add_test(test_model main.c
    columns.c compare.c history.c model.c plans.c reap.c schema.c steps.c systems.c targets.c typed.c)
