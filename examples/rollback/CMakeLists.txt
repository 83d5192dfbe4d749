cadre_add_program(rollback rollback.c)
cadre_add_run(rollback rollback)
