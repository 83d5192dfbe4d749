/* Epochs, and finding the slot of a weak identity. */
#include "store/identity.h"

#include "base/bits.h"
#include "base/error.h"

#define IDENTITY_NO_MEMORY(error) CDR_NO_MEMORY(error, "keeping weak references")

static bool identity_same(cadre_weak a, cadre_weak b)
{
    return a.id == b.id && a.generation == b.generation;
}

static void identity_swap_kept(cdr_identities *a, cdr_identities *b)
{
    const cdr_identities former = *a;
    a->kept = b->kept;
    a->kept_count = b->kept_count;
    a->lookup = b->lookup;
    a->lookup_size = b->lookup_size;
    b->kept = former.kept;
    b->kept_count = former.kept_count;
    b->lookup = former.lookup;
    b->lookup_size = former.lookup_size;
}

/* The slot that keeps an identity, or 0. */
static uint32_t identity_search(const cdr_identities *identities, cadre_weak weak)
{
    uint32_t slot = *cdr_identity_chain(identities, weak);
    while (slot != 0 && !identity_same(identities->kept[slot], weak))
        slot = identities->lookup[slot];
    return slot;
}

uint32_t cdr_identity_find(const cdr_identities *identities, cadre_weak weak)
{
    /* Only the current epoch gives identities in this corner of the space, and there the id tells
     * the slot of birth. */
    if (weak.id > identities->id_base && weak.generation >= identities->floor) {
        const uint32_t slot = weak.id - identities->id_base;
        if (identity_same(cdr_identity_of(identities, slot), weak))
            return slot;
    }
    return weak.id == 0 || identities->kept_count == 0 ? 0 : identity_search(identities, weak);
}

/* In a large table each step of a loop below is a cache miss, so those of this many slots overlap.
 */
#define IDENTITY_AHEAD 16U

/* Builds `lookup` from `kept`. Each chain then runs from later slots to earlier ones. */
static cadre_status identity_chain_all(cdr_identities *identities, const cadre_allocator *allocator,
    cadre_error *error)
{
    CDR_DELETE(allocator, identities->lookup, identities->lookup_size);
    identities->lookup = NULL;
    identities->lookup_size = 0;
    const uint32_t count = identities->kept_count;
    if (count == 0)
        return CADRE_OK;
    uint64_t chains = 1;
    /* Where the table fits in the cache, a mispredicted step along a chain is what a search costs.
     */
    while (chains < count || chains < CDR_MIN(4ULL * count, 32768))
        chains *= 2;
    const uint64_t size = count + chains;
    identities->lookup = size <= SIZE_MAX / 8 ? CDR_NEW(allocator, uint32_t, (size_t)size) : NULL;
    if (!identities->lookup)
        return IDENTITY_NO_MEMORY(error);
    identities->lookup_size = (size_t)size;
    for (uint32_t slot = 1; slot < count; slot++) {
        CDR_PREFETCH(cdr_identity_chain(identities,
            identities->kept[CDR_MIN(slot + IDENTITY_AHEAD, count - 1)]));
        if (identities->kept[slot].id != 0)
            cdr_identity_keep(identities, slot, identities->kept[slot]);
    }
    return CADRE_OK;
}

cadre_status cdr_identities_index(cdr_identities *identities, const cadre_allocator *allocator,
    cadre_error *error)
{
    CDR_TRY(identity_chain_all(identities, allocator, error));
    const cadre_weak *const kept = identities->kept;
    const uint32_t *const next = identities->lookup;
    const uint32_t last = identities->kept_count - 1;
    for (uint32_t slot = 1; slot < identities->kept_count; slot++) {
        const uint32_t first = next[CDR_MIN(slot + 2 * IDENTITY_AHEAD, last)];
        const uint32_t second = next[next[CDR_MIN(slot + IDENTITY_AHEAD, last)]];
        CDR_PREFETCH(&kept[first]);
        CDR_PREFETCH(&next[first]);
        CDR_PREFETCH(&kept[second]);
        CDR_PREFETCH(&next[second]);
        for (uint32_t twin = next[slot]; twin != 0; twin = next[twin]) {
            if (identity_same(kept[twin], kept[slot]))
                return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "slots %u and %u have one identity",
                    twin, slot);
        }
    }
    return CADRE_OK;
}

bool cdr_identities_cover_kept(cdr_identities *identities, const cadre_allocator *allocator,
    uint32_t count)
{
    cdr_identities longer = {.kept = CDR_NEW(allocator, cadre_weak, count), .kept_count = count};
    if (longer.kept && identities->kept_count != 0)
        memcpy(longer.kept, identities->kept, identities->kept_count * sizeof *longer.kept);
    const bool enough = longer.kept && identity_chain_all(&longer, allocator, NULL) == CADRE_OK;
    if (enough)
        identity_swap_kept(identities, &longer);
    cdr_identities_free(&longer, allocator);
    return enough;
}

cadre_status cdr_identities_advance(const cdr_identities *current, cdr_identities *next,
    const cadre_allocator *allocator, const uint32_t *old_slots, uint32_t count, uint32_t end,
    cadre_error *error)
{
    *next = (cdr_identities){.id_base = current->id_base, .span = CDR_MAX(current->span, end)};
    /* The new epoch must have room to free each slot once. */
    if (current->floor + current->top < UINT32_MAX - 1) {
        next->floor = current->floor + current->top + 1;
    } else if ((uint64_t)next->id_base + next->span < CADRE_MAX_SLOTS) {
        next->id_base += next->span;
        next->span = 0;
    } else {
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "an archetype has run out of weak identities");
    }
    if (count <= 1)
        return CADRE_OK;
    next->kept = cdr_allocate(allocator, cdr_bytes(count, sizeof(cadre_weak)), CDR_ALIGNMENT);
    if (!next->kept)
        return IDENTITY_NO_MEMORY(error);
    next->kept_count = count;
    next->kept[0] = (cadre_weak){0, 0};
    for (uint32_t i = 1; i < count; i++)
        next->kept[i] = old_slots[i] ? cdr_identity_of(current, old_slots[i]) : (cadre_weak){0, 0};
    const cadre_status status = identity_chain_all(next, allocator, error);
    if (status != CADRE_OK)
        cdr_identities_free(next, allocator);
    return status;
}

bool cdr_identities_cover(cdr_identities *identities, const cadre_allocator *allocator,
    uint32_t count)
{
    const size_t old = identities->generation_count;
    if (count <= old)
        return true;
    uint32_t *const generations = cdr_resize(allocator, identities->generations,
        old * sizeof(uint32_t), cdr_bytes(count, sizeof(uint32_t)), CDR_ALIGNMENT);
    if (!generations)
        return false;
    memset(generations + old, 0, (count - old) * sizeof(uint32_t));
    identities->generations = generations;
    identities->generation_count = count;
    return true;
}

bool cdr_identities_copy_epoch(cdr_identities *to, const cdr_identities *from,
    cdr_identities *spare)
{
    const bool resized = spare && spare->kept;
    const bool changed = resized || to->id_base != from->id_base || to->floor != from->floor ||
                         to->span != from->span;
    if (resized)
        identity_swap_kept(to, spare);
    if (from->kept_count != 0) {
        memcpy(to->kept, from->kept, from->kept_count * sizeof *to->kept);
        memcpy(to->lookup, from->lookup, from->lookup_size * sizeof *to->lookup);
    }
    to->id_base = from->id_base;
    to->floor = from->floor;
    to->span = from->span;
    return changed;
}

void cdr_identities_copy(cdr_identities *to, const cdr_identities *from, uint32_t first,
    uint32_t end)
{
    /* A generation past the end of an array is zero. */
    const uint32_t covered = CDR_MIN(end, to->generation_count);
    const uint32_t copied = CDR_MAX(first, CDR_MIN(covered, from->generation_count));
    if (first < copied)
        memcpy(to->generations + first, from->generations + first,
            (copied - first) * sizeof(uint32_t));
    if (copied < covered)
        memset(to->generations + copied, 0, (covered - copied) * sizeof(uint32_t));

    for (uint32_t slot = first; slot < CDR_MIN(end, to->kept_count); slot++) {
        if (identity_same(to->kept[slot], from->kept[slot]))
            continue;
        if (to->kept[slot].id != 0)
            cdr_identity_drop(to, slot);
        if (from->kept[slot].id != 0)
            cdr_identity_keep(to, slot, from->kept[slot]);
    }
}

bool cdr_identities_valid(const cdr_identities *identities, const uint64_t *live, uint32_t end)
{
    if (identities->id_base >= CADRE_MAX_SLOTS || identities->span > CADRE_MAX_SLOTS + 1 ||
        (uint64_t)identities->floor + identities->top > UINT32_MAX)
        return false;
    /* Without an early exit the loop is vectorised, and every load goes through it. */
    const uint32_t *const generations = identities->generations;
    const uint32_t used = CDR_MIN(identities->generation_count, end), top = identities->top;
    uint32_t excess = 0;
    for (size_t slot = 0; slot < used; slot++)
        excess |= generations[slot] > top;
    for (size_t slot = used; slot < identities->generation_count; slot++)
        excess |= generations[slot];
    if (excess != 0)
        return false;
    for (uint32_t slot = 0; slot < identities->kept_count; slot++) {
        const cadre_weak weak = identities->kept[slot];
        if (weak.id != 0 && (slot >= end || !cdr_bits_test(live, slot) ||
                                !cdr_identity_is_past(identities, weak,
                                    cdr_identity_age(identities, weak.id - identities->id_base))))
            return false;
    }
    return true;
}

void cdr_identities_free(cdr_identities *identities, const cadre_allocator *allocator)
{
    CDR_DELETE(allocator, identities->generations, identities->generation_count);
    CDR_DELETE(allocator, identities->kept, identities->kept_count);
    CDR_DELETE(allocator, identities->lookup, identities->lookup_size);
    *identities = (cdr_identities){0};
}

size_t cdr_identities_bytes(const cdr_identities *identities)
{
    return (identities->generation_count + identities->lookup_size) * sizeof(uint32_t) +
           identities->kept_count * sizeof(cadre_weak);
}
