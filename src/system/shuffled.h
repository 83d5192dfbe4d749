/* The order of a system that is `.shuffled`: its matches are listed in an order that no
 * rearrangement changes, and that list is shuffled as Fisher and Yates do.
 *
 * Sorting by id in each run would cost several times the shuffle. So the sorted list, the *roll*,
 * is kept. A run strikes off who has left, and sorts only those who came. */
#ifndef CDR_SHUFFLED_H
#define CDR_SHUFFLED_H

#include "base/keyed_sort.h"
#include "system/chunks.h"
#include "system/timing.h"

/* The system's archetype, or a member of its family that can match. */
typedef struct cdr_shuffled_member {
    const cdr_chunks *chunks;
    CDR_ARRAY(uint64_t) enrolled, fresh; /* a bit for each slot: on the roll, and new to it */
    uint32_t replacements;
    /* The table's, for the present run: a walk of the roll would load them for each entry. */
    uint32_t end;
    const cadre_id *ids;
} cdr_shuffled_member;

typedef struct cdr_shuffled {
    const cdr_timing *timing;
    cdr_store *store;
    cdr_shuffled_member *members;
    uint32_t member_count;
    bool by_id;     /* a member has ids; else the list is by member and slot, and needs no roll */
    uint64_t since; /* when the roll was last right */
    cdr_keyed_array roll, newcomers; /* an id (0 without), a place among `members`, and a slot */
    cdr_slack slack;

    /* The prepared run. The second is only for several members. */
    cdr_slot_array slots, places;
} cdr_shuffled;

/* Orders the `count` matches, which have been found. */
cadre_status cdr_shuffled_update(cdr_shuffled *shuffled, uint32_t count, cadre_error *error);

/* Whether the roll agrees with the store, as far as the next run would trust it. */
bool cdr_shuffled_is_sound(const cdr_shuffled *shuffled);

/* Between ticks, now and then: frees what is far too large. */
void cdr_shuffled_relax(cdr_shuffled *shuffled);

/* It may be used again. */
void cdr_shuffled_free(cdr_shuffled *shuffled);

#endif
