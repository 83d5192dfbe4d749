cadre_add_program(replica replica.c)
cadre_add_run(replica replica)
