/* Weak identities: a 64-bit name for each entity, never used twice.
 *
 * An entity born in the current epoch is {id_base + slot, floor + generations[slot]}. That is
 * computed, so creation stores nothing, and a table costs nothing until a slot is first freed.
 *
 * The formula fails when entities change slots, when the table's end falls and the generations past
 * it are lost, and when a generation would overflow. Each of these starts a new epoch, with all
 * generations at 0 in identity space that no earlier epoch used. Usually that is above them:
 * `floor` rises past `floor + top`, the greatest generation given so far. When no generations are
 * left it is beside them: `id_base` rises by `span`, past every id given so far, and `floor` is 0
 * again.
 *
 * Entities that live through the change keep their identity in `kept`. So a weak reference is never
 * rewritten, and may lie anywhere, even outside the world. */
#ifndef CDR_IDENTITY_H
#define CDR_IDENTITY_H

#include "base/memory.h"

typedef struct cdr_identities {
    uint32_t id_base; /* below CADRE_MAX_SLOTS, so that adding a slot cannot overflow */
    uint32_t floor;   /* earlier epochs with this id_base gave only lower generations */
    uint32_t top;     /* no entry of `generations` is greater */
    uint32_t span;    /* earlier epochs with this id_base used no slot at or past this */
    /* NULL stands for zeroes. An entry changes only when its slot is freed. */
    uint32_t *generations;
    uint32_t generation_count;
    /* The identity of the entity in each slot if from an earlier epoch; else null. */
    cadre_weak *kept;
    uint32_t kept_count;
    /* Derived from `kept`: open-addressed slots. Entries of freed slots linger harmlessly. */
    uint32_t *lookup;
    size_t lookup_size;
} cdr_identities;

/* The identity of the entity in a live slot. */
static inline cadre_weak cdr_identity_of(const cdr_identities *identities, uint32_t slot)
{
    if (slot < identities->kept_count && identities->kept[slot].id != 0)
        return identities->kept[slot];
    const uint32_t age = slot < identities->generation_count ? identities->generations[slot] : 0;
    return (cadre_weak){identities->id_base + slot, identities->floor + age};
}

/* The only slot that can have this identity, or 0. The caller checks that it is live. */
uint32_t cdr_identity_find(const cdr_identities *identities, cadre_weak weak);

/* Fills `next` for a new epoch in which slot i, for i from 1 below `count`, has the entity that is
 * now in `old_slots[i]` (0 for none). `end` is the table's. `current` is untouched. */
cadre_status cdr_identities_advance(const cdr_identities *current, cdr_identities *next,
    const cadre_allocator *allocator, const uint32_t *old_slots, uint32_t count, uint32_t end,
    cadre_error *error);

/* Makes `generations` cover `count` slots. */
bool cdr_identities_cover(cdr_identities *identities, const cadre_allocator *allocator,
    uint32_t count);

/* Rebuilds `lookup` after `kept` was filled by other means. CADRE_ERROR_CORRUPT for a repeat. */
cadre_status cdr_identities_index(cdr_identities *identities, const cadre_allocator *allocator,
    cadre_error *error);

/* Whether identities, perhaps from a file, are consistent with a table's `end` and live set. */
bool cdr_identities_valid(const cdr_identities *identities, const uint64_t *live, uint32_t end);

/* The arrays are CDR_NEW blocks of their counts. */
void cdr_identities_free(cdr_identities *identities, const cadre_allocator *allocator);
size_t cdr_identities_bytes(const cdr_identities *identities);

#endif
