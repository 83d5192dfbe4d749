/* The two ways to run the program. Each returns whether all went well. */
#ifndef COLONY_MODES_H
#define COLONY_MODES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Options {
    bool headless;
    uint32_t ticks;   /* 0 for the mode's default */
    uint32_t threads; /* 0 for one a core */
    uint32_t creeps;
    const char *scene; /* NULL for the usual one */
} Options;

bool run_headless(const Options *options);

/* Only in a build with SDL2. */
bool run_window(const Options *options);

#endif
