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
 * rewritten, and may lie anywhere, even outside the world.
 *
 * Packing moves a few entities without a new epoch. One that leaves the slot that it was born in
 * takes its identity along in `kept`, and that slot's generation moves on as if it were freed. */
#ifndef CDR_IDENTITY_H
#define CDR_IDENTITY_H

#include "base/memory.h"

typedef struct cdr_identities {
    uint32_t id_base; /* below CADRE_MAX_SLOTS, so that adding a slot cannot overflow */
    uint32_t floor;   /* earlier epochs with this id_base gave only lower generations */
    uint32_t top;     /* no entry of `generations` is greater */
    uint32_t span;    /* earlier epochs with this id_base used no slot at or past this */
    /* NULL stands for zeroes. An entry changes only when an entity leaves its slot. */
    uint32_t *generations;
    uint32_t generation_count;
    /* The identity of the entity in each slot if it has moved or is from an earlier epoch; else
     * null. */
    cadre_weak *kept;
    uint32_t kept_count;
    /* Derived from `kept`: for each of its slots the next in a chain, or 0, and then a hash table
     * of the first slots of those chains. Chains let an entry go without leaving a mark, so moves
     * never add up to a rebuild. */
    uint32_t *lookup;
    size_t lookup_size;
} cdr_identities;

/* A slot's entry of `generations`. */
static inline uint32_t cdr_identity_age(const cdr_identities *identities, uint32_t slot)
{
    return slot < identities->generation_count ? identities->generations[slot] : 0;
}

static inline bool cdr_identity_is_kept(const cdr_identities *identities, uint32_t slot)
{
    return slot < identities->kept_count && identities->kept[slot].id != 0;
}

/* The identity of the entity in a live slot. */
static inline cadre_weak cdr_identity_of(const cdr_identities *identities, uint32_t slot)
{
    if (cdr_identity_is_kept(identities, slot))
        return identities->kept[slot];
    return (cadre_weak){
        identities->id_base + slot, identities->floor + cdr_identity_age(identities, slot)};
}

/* Whether no later entity can be born with an identity: it lies in the space that earlier epochs
 * used, or its slot's generation has moved on to `age`. */
static inline bool cdr_identity_is_past(const cdr_identities *identities, cadre_weak weak,
    uint32_t age)
{
    if (weak.id <= identities->id_base)
        return true;
    return weak.generation < identities->floor ? weak.id - identities->id_base < identities->span
                                               : weak.generation - identities->floor < age;
}

/* The only slot that can have this identity, or 0. The caller checks that it is live. */
uint32_t cdr_identity_find(const cdr_identities *identities, cadre_weak weak);

/* Fills `next` for a new epoch in which slot i, for i from 1 below `count`, has the entity that is
 * now in `old_slots[i]` (0 for none). `end` is the table's. `current` is untouched. */
cadre_status cdr_identities_advance(const cdr_identities *current, cdr_identities *next,
    const cadre_allocator *allocator, const uint32_t *old_slots, uint32_t count, uint32_t end,
    cadre_error *error);

/* Where the chain of an identity begins. Near ids stay near, which makes filling the table cheap.
 */
static inline uint32_t *cdr_identity_chain(const cdr_identities *identities, cadre_weak weak)
{
    const uint64_t mixed =
        ((uint64_t)weak.generation << 32 | weak.id >> 6) * UINT64_C(0x9E3779B97F4A7C15);
    const uint64_t hash = ((mixed ^ mixed >> 29) * UINT64_C(0xB7E151628AED2A6B) >> 32) + weak.id;
    const size_t mask = identities->lookup_size - identities->kept_count - 1;
    return &identities->lookup[identities->kept_count + ((size_t)hash & mask)];
}

/* Gives a slot below `kept_count`, which keeps none, an identity to keep. */
static inline void cdr_identity_keep(cdr_identities *identities, uint32_t slot, cadre_weak weak)
{
    uint32_t *const first = cdr_identity_chain(identities, weak);
    identities->kept[slot] = weak;
    identities->lookup[slot] = *first;
    *first = slot;
}

/* Takes away the identity that a slot keeps. */
static inline void cdr_identity_drop(cdr_identities *identities, uint32_t slot)
{
    uint32_t *place = cdr_identity_chain(identities, identities->kept[slot]);
    while (*place != slot)
        place = &identities->lookup[*place];
    *place = identities->lookup[slot];
    identities->kept[slot] = (cadre_weak){0, 0};
}

/* Lengthens `kept` to `count` slots. On failure nothing changes. */
bool cdr_identities_cover_kept(cdr_identities *identities, const cadre_allocator *allocator,
    uint32_t count);

/* Makes `generations` cover `count` slots. */
bool cdr_identities_cover(cdr_identities *identities, const cadre_allocator *allocator,
    uint32_t count);

/* Rebuilds `lookup` after `kept` was filled by other means. CADRE_ERROR_CORRUPT for a repeat. */
cadre_status cdr_identities_index(cdr_identities *identities, const cadre_allocator *allocator,
    cadre_error *error);

/* Copying for snapshots. Unless the two are known to be in one epoch, the first call comes once
 * before the second. Where sizes differ, `spare` has zeroed `kept` and `lookup` of `from`'s sizes,
 * and gets the former ones. It returns whether the epoch changed. */
bool cdr_identities_copy_epoch(cdr_identities *to, const cdr_identities *from,
    cdr_identities *spare);
void cdr_identities_copy(cdr_identities *to, const cdr_identities *from, uint32_t first,
    uint32_t end);

/* Whether identities, perhaps from a file, are consistent with a table's `end` and live set. */
bool cdr_identities_valid(const cdr_identities *identities, const uint64_t *live, uint32_t end);

/* The arrays are CDR_NEW blocks of their counts. */
void cdr_identities_free(cdr_identities *identities, const cadre_allocator *allocator);
size_t cdr_identities_bytes(const cdr_identities *identities);

#endif
