/* The checking mode in which a freed slot waits before it is reused, so that a stale reference
 * meets a free slot and not another entity.
 *
 * One reaping gives all that it frees the generation `top` + 1. So `top` minus a free slot's
 * generation is how many reapings it has waited, and the mode needs no state of its own: hashes,
 * snapshots and saves cover it as they are. */
#ifndef CDR_QUARANTINE_H
#define CDR_QUARANTINE_H

#include <stdint.h>

typedef struct cdr_table cdr_table;

typedef struct cdr_quarantine {
    uint32_t rounds;     /* reapings that a slot should wait; 0 if the mode is off */
    uint32_t wait;       /* for the creation under way: fewer, if `max_slots` leaves no choice */
    uint32_t first_ripe; /* no free slot below has waited `rounds`; a free or a copy zeroes it */
    uint32_t generation; /* of the slots that this reaping frees; it begins by zeroing this */
} cdr_quarantine;

/* Chooses `wait` for creating `count` entities, which must be at least 1, and returns the highest
 * slot that they will take. */
uint64_t cdr_quarantine_plan(cdr_table *table, uint32_t count);

/* What cdr_table_next_free gives in this mode. */
uint32_t cdr_quarantine_next(cdr_table *table, uint32_t from);

#endif
