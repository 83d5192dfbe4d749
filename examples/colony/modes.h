/* The two ways to run the program. Each returns whether all went well. */
#ifndef COLONY_MODES_H
#define COLONY_MODES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Options {
    bool headless;
    bool inspect;
    bool paused;      /* by the inspector, from the start */
    uint32_t ticks;   /* 0 for the mode's default */
    uint32_t threads; /* 0 for one a core */
    uint32_t creeps;
    const char *scene; /* NULL for the usual one */
} Options;

bool run_headless(const Options *options);

/* Plays the headless script in real time, under the inspector. */
bool run_inspected(const Options *options);

/* Only in a build with SDL2. */
bool run_window(const Options *options);

#endif
