/** @file
 * What makes a simulation repeatable: its seed, its time, and ids that do not depend on slots.
 *
 * The seed and the time step are state, so they are hashed, saved and rolled back, but only in a
 * world whose systems use them. In any other, setting one does nothing. cadre_cell_describe reads
 * them back. */
#ifndef CADRE_SIMULATION_H
#define CADRE_SIMULATION_H

#include "system.h"

/** What a CADRE_TERM_TIME gives. */
typedef struct cadre_time {
    /** How often this system has run before, whether or not it had entities to visit. A tick in
     * which it is disabled, or its condition says no, does not count. */
    uint64_t run;
    double step; /**< What cadre_set_time_step last set; 1 at first. */
} cadre_time;

/** Sets the seed, which is 0 at first. Random streams, shuffles and the ids that systems make
 * follow from it. */
CADRE_API cadre_status cadre_set_seed(cadre_world *world, uint64_t seed);

/** Sets the time step that systems see from now on. It must be finite. */
CADRE_API cadre_status cadre_set_time_step(cadre_world *world, double step);

/** In a system: the id of the entity that the visited one, or a system that runs once, has created
 * or spawned last in this run. 0 if there is none, or its archetype has no id. */
CADRE_API cadre_id cadre_defer_created_id(const cadre_chunk *chunk);

/** In a system with `names_visits`: the commands and events that follow come from the entity of row
 * number `position` of this call, which is 0 at first and may not fall. They are applied in the
 * order of those entities' ids, and the ids of what they create follow from them. */
CADRE_API cadre_status cadre_chunk_visit(const cadre_chunk *chunk, uint32_t position);

#endif
