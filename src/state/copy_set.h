/* The entities that one copy takes, and the slot that each copy gets. */
#ifndef CDR_COPY_SET_H
#define CDR_COPY_SET_H

#include "refs/refs.h"

#include <cadre/copy.h>

typedef struct cdr_copied {
    uint32_t archetype, slot; /* in the source */
    uint32_t copy;
} cdr_copied;

/* Zeroed but for its allocator, it is empty. */
typedef struct cdr_copy_set {
    const cadre_allocator *allocator;
    CDR_ARRAY(cdr_copied) members;
    cdr_slot_array places; /* open-addressed: one more than a position in `members` */
} cdr_copy_set;

/* Gathers the entities, what they own and, unless `refs` is NULL, what cascades from them; never an
 * owner. Their references have been checked. The members end up in order of archetype and slot. */
cadre_status cdr_copy_set_gather(cdr_copy_set *set, const cdr_store *source, cdr_refs *refs,
    const cadre_entity *entities, uint32_t count, cadre_error *error);

/* The slot of an entity's copy, or 0 if it is no member. */
uint32_t cdr_copy_set_find(const cdr_copy_set *set, uint32_t archetype, uint32_t slot);

void cdr_copy_set_free(cdr_copy_set *set);

#endif
