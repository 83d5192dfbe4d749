/* Checking references that were written in place. A bad one is reported (the first, with a count)
 * and goes back to its previous value or, lacking one, to null.
 *
 * This is also where provisional references end. A system cannot know the slot of an entity that it
 * creates, since slots are taken afterwards, in chunk order. It gets a number above
 * CADRE_MAX_SLOTS, and may write that into any row or cell that it can write. No such slot is live,
 * so the check stops at each one as it would at a bad reference, and rewrites it. They thus need no
 * pass of their own, and cost nothing where there are none. */
#ifndef CDR_CHECK_H
#define CDR_CHECK_H

#include "store/store.h"

/* What one system's provisional references became. Entry i is for CADRE_MAX_SLOTS + 1 + i. */
typedef struct cdr_births {
    const struct cdr_birth {
        uint32_t archetype, slot; /* slot 0: never issued, or its creation failed */
    } * items;
    uint32_t count;
} cdr_births;

/* The slot that a provisional reference into `archetype` became, or 0. `births` may be NULL. */
static inline uint32_t cdr_births_resolve(const cdr_births *births, uint32_t archetype,
    uint32_t provisional)
{
    const uint32_t index = provisional - CADRE_MAX_SLOTS - 1;
    if (!births || index >= births->count || births->items[index].archetype != archetype)
        return 0;
    return births->items[index].slot;
}

/* Rewrites provisional references in the column's open rows, checks them, and closes the rows;
 * but those that own are left for refs/ownership.h.
 * `system` names the writer in the error; NULL is the host. It allocates nothing, takes no lock and
 * does not observe the clock; it touches only this column and the live sets of its targets. */
cadre_status cdr_check_column(const cdr_component *component, cdr_column *column,
    const cdr_births *births, const char *system, cadre_error *error);

/* The same for a global or a local state. */
cadre_status cdr_check_cell(const cdr_store *store, cdr_cell *cell, const cdr_births *births,
    const char *system, cadre_error *error);

#endif
