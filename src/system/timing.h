/* Which run of a system this is: what its time, its random streams, its shuffle and the ids that it
 * makes follow from. Only a system with one of those counts its runs. */
#ifndef CDR_TIMING_H
#define CDR_TIMING_H

#include "store/ids.h"

#include <cadre/simulation.h>

typedef struct cdr_timing {
    uint64_t *runs; /* its cell; NULL if it counts none */
    /* Those of the prepared run. */
    cadre_time time;
    uint64_t seed;
    uint64_t random_key;
    uint64_t name; /* cdr_system_model::name_hash */
} cdr_timing;

static inline cdr_timing cdr_timing_of(const cdr_store *store, const cdr_system_model *system)
{
    return (cdr_timing){system->runs != CDR_NONE ? store->cells[system->runs].values : NULL,
        .name = system->name_hash};
}

/* What the keys of one run are for. */
enum {
    CDR_KEY_OF_IDS,
    CDR_KEY_OF_SHUFFLE,
    CDR_KEY_OF_RANDOM
};

static inline uint64_t cdr_timing_key(const cdr_timing *timing, uint64_t use)
{
    return cdr_derive(cdr_derive(cdr_derive(cdr_derive(0, timing->seed), timing->name),
                          timing->time.run),
        use);
}

/* First in prepare, for a system that counts. The run is counted once prepare has succeeded. */
static inline void cdr_timing_begin(cdr_timing *timing, const cdr_store *store)
{
    const cdr_model *const model = store->model;
    timing->time.run = *timing->runs;
    if (model->step != CDR_NONE)
        timing->time.step = *(const double *)store->cells[model->step].values;
    if (model->seed != CDR_NONE)
        timing->seed = *(const uint64_t *)store->cells[model->seed].values;
    timing->random_key = cdr_timing_key(timing, CDR_KEY_OF_RANDOM);
}

#endif
