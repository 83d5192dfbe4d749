set(models epidemic.c flocking.c model.c picture.c schelling.c wolf_sheep.c ../network/graph.c)
add_library(model_parts OBJECT ${models})
cadre_configure_program(model_parts cadre::cadre)

cadre_add_program(models main.c $<TARGET_OBJECTS:model_parts> ../network/graph_read.c
    ../network/lines.c ../network/options.c)
cadre_add_test(models_behaviour test_behaviour.c $<TARGET_OBJECTS:model_parts> LIBRARY cadre::cadre)

string(REPLACE ";" "|" emulator "${CMAKE_CROSSCOMPILING_EMULATOR}")
cadre_add_run(models_program "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:models>"
    "-DEMULATOR=${emulator}" -P "${CMAKE_CURRENT_SOURCE_DIR}/test_program.cmake")
