/* A system's copy of one reference of each entity, as it was when the run began.
 *
 * A loop indexes with these and never with the column. So it tests no presence, does not care
 * whether the column is sparse or the reference lies in a struct, and is safe from a body that
 * writes the reference. The copy follows the column's stamps, and costs the blocks that changed. */
#ifndef CDR_TARGETS_H
#define CDR_TARGETS_H

#include "store/store.h"

typedef struct cdr_targets {
    const cdr_table *table;
    const cdr_component *holder; /* NULL in a member of a family that lacks it: all are null */
    const cdr_link *link;        /* a single reference; of a family's, the lead */
    /* For each archetype that the reference may name: its position among those that the system
     * reaches, or CDR_NONE, which makes the reference count as null. */
    const uint32_t *places;
    bool many;     /* the system reaches a family */
    bool in_place; /* it is a family's reference, and each member keeps its position */

    uint32_t *slots, *members; /* by the holder's slot; the second only if `many` */
    uint64_t *named;           /* a bit for each of `slots` that is not 0 */
    uint32_t capacity;         /* 0 until the first refresh */
    uint32_t replacements;     /* summed over the tables at both ends */
    uint64_t since;
    uint64_t revision; /* counts the refreshes that found a difference */
} cdr_targets;

/* Whether the next refresh will start over, from all null. */
bool cdr_targets_are_void(const cdr_targets *targets);

/* Brings the copy up to date, and appends the holders that differ to `changed`, unless that is
 * NULL. It observes the clock. Without memory it returns false, and is then void. */
bool cdr_targets_refresh(cdr_targets *targets, cdr_slot_array *changed);

/* Leaves it void. */
void cdr_targets_free(cdr_targets *targets);

/* Whether the copy agrees with the column wherever the stamps say so. */
bool cdr_targets_are_sound(const cdr_targets *targets);

static inline uint32_t cdr_targets_member(const cdr_targets *targets, uint32_t slot)
{
    return targets->many ? targets->members[slot] : 0;
}

#endif
