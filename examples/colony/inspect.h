/* The inspector, in a build that has it. Without it these do nothing. */
#ifndef COLONY_INSPECT_H
#define COLONY_INSPECT_H

#include "modes.h"

#ifdef COLONY_INSPECTOR

#include <cadre/inspector.h>
#include <stdio.h>

/* Stores NULL unless the options ask for one. */
static inline bool inspect_start(cadre_inspector **inspector, cadre_world *world,
    const Options *options)
{
    const cadre_inspector_options how = {.allow_changes = true,
        .no_wait = !options->headless,
        .paused = options->paused,
        .quiet = true,
        .unseen_partitions = "draw"};
    *inspector = options->inspect ? cadre_inspector_start(world, &how) : NULL;
    if (*inspector) {
        puts(cadre_inspector_address(*inspector));
        fflush(stdout);
    }
    return *inspector || !options->inspect;
}

#define inspect_poll cadre_inspector_poll
#define inspect_stop cadre_inspector_stop

#else

#include <cadre/world.h>
#include <stdio.h>

typedef struct cadre_inspector cadre_inspector;

static inline bool inspect_start(cadre_inspector **inspector, cadre_world *world,
    const Options *options)
{
    (void)world;
    *inspector = NULL;
    if (options->inspect)
        fputs("colony: this build has no inspector, which needs " COLONY_INSPECTOR_LACKS "\n",
            stderr);
    return !options->inspect;
}

static inline bool inspect_poll(cadre_inspector *inspector)
{
    return inspector == NULL;
}

static inline void inspect_stop(cadre_inspector *inspector)
{
    (void)inspector;
}

#endif

#endif
