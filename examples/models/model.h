/* What a model gives the program that runs it. */
#ifndef MODEL_H
#define MODEL_H

#include "../network/graph.h"
#include "picture.h"

#include <cadre/cadre.h>

#define MODEL_FIGURES 4

typedef struct model_settings {
    uint32_t size; /* agents, at least 1; the ground grows with them */
    uint32_t seed, threads;
    const graph *roads; /* for the epidemic; NULL to generate some */
} model_settings;

typedef struct model {
    const char *name;
    uint32_t usual_size, usual_ticks;
    const char *figures[MODEL_FIGURES]; /* the names of what it measures */
    void (*declare)(cadre_schema *schema, const model_settings *settings);
    /* False on failure, which it may also leave to the world's last error. */
    bool (*populate)(cadre_world *world, const model_settings *settings, cadre_random *dice);
    void (*measure)(cadre_world *world, double figures[MODEL_FIGURES]);
    void (*draw)(cadre_world *world, picture *canvas);
} model;

extern const model flocking, schelling, wolf_sheep, epidemic;

/* A world that is ready to tick, or NULL after the cause has been printed. */
cadre_world *model_start(const model *chosen, const model_settings *settings);

#endif
