cadre_add_program(scene scene.c)
cadre_add_run(scene scene)
