/* Epochs, and finding the slot of a weak identity. */
#include "store/identity.h"

#include "base/bits.h"
#include "base/error.h"

#define IDENTITY_NO_MEMORY(error) CDR_NO_MEMORY(error, "keeping weak references")

static bool identity_same(cadre_weak a, cadre_weak b)
{
    return a.id == b.id && a.generation == b.generation;
}

/* The first probe keeps near ids near, which makes filling the table cheap. */
static size_t identity_home(cadre_weak weak, size_t mask)
{
    return (size_t)(weak.id + weak.generation * UINT32_C(0x9E3779B1)) & mask;
}

/* Later probes scatter, since the first ones form long runs. */
static size_t identity_step(cadre_weak weak)
{
    const uint64_t mixed =
        ((uint64_t)weak.generation << 32 | weak.id) * UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)((mixed ^ mixed >> 29) * UINT64_C(0xB7E151628AED2A6B) >> 32) | 1;
}

/* Where `weak` is in the lookup table, or else the empty entry where it would go. */
CDR_INLINE size_t identity_probe(const cdr_identities *identities, cadre_weak weak)
{
    const size_t mask = identities->lookup_size - 1;
    size_t at = identity_home(weak, mask);
    while (identities->lookup[at] != 0 &&
           !identity_same(identities->kept[identities->lookup[at]], weak))
        at = (at + identity_step(weak)) & mask;
    return at;
}

uint32_t cdr_identity_find(const cdr_identities *identities, cadre_weak weak)
{
    /* Only the current epoch gives identities in this corner of the space, and there the id tells
     * the slot. */
    if (weak.id > identities->id_base && weak.generation >= identities->floor) {
        const uint32_t slot = weak.id - identities->id_base;
        return identity_same(cdr_identity_of(identities, slot), weak) ? slot : 0;
    }
    if (weak.id == 0 || identities->lookup_size == 0)
        return 0;
    return identities->lookup[identity_probe(identities, weak)];
}

cadre_status cdr_identities_index(cdr_identities *identities, const cadre_allocator *allocator,
    cadre_error *error)
{
    CDR_DELETE(allocator, identities->lookup, identities->lookup_size);
    identities->lookup = NULL;
    identities->lookup_size = 0;
    const uint32_t count = identities->kept_count;
    if (count == 0)
        return CADRE_OK;
    uint64_t size = 4;
    /* At most two thirds full, and a power of two, which an odd step goes all the way round. */
    while (size < (uint64_t)count + count / 2)
        size *= 2;
    identities->lookup = size <= SIZE_MAX / 8 ? CDR_NEW(allocator, uint32_t, (size_t)size) : NULL;
    if (!identities->lookup)
        return IDENTITY_NO_MEMORY(error);
    identities->lookup_size = (size_t)size;
    for (uint32_t slot = 1; slot < count; slot++) {
        /* In a large table each entry is a cache miss, so those of 16 slots overlap. */
        const cadre_weak ahead = identities->kept[CDR_MIN(slot + 16, count - 1)];
        CDR_PREFETCH(&identities->lookup[identity_home(ahead, (size_t)size - 1)]);
        if (identities->kept[slot].id == 0)
            continue;
        uint32_t *const entry =
            &identities->lookup[identity_probe(identities, identities->kept[slot])];
        if (*entry != 0)
            return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "slots %u and %u have one identity", *entry,
                slot);
        *entry = slot;
    }
    return CADRE_OK;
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
    const cadre_status status = cdr_identities_index(next, allocator, error);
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

/* Whether an identity lies in the space that earlier epochs used. */
static bool identity_is_past(const cdr_identities *identities, cadre_weak weak)
{
    return weak.id <= identities->id_base || (weak.generation < identities->floor &&
                                                 weak.id - identities->id_base < identities->span);
}

bool cdr_identities_valid(const cdr_identities *identities, const uint64_t *live, uint32_t end)
{
    if (identities->id_base >= CADRE_MAX_SLOTS || identities->span > CADRE_MAX_SLOTS + 1 ||
        (uint64_t)identities->floor + identities->top > UINT32_MAX)
        return false;
    for (uint32_t slot = 0; slot < identities->generation_count; slot++) {
        if (identities->generations[slot] > (slot < end ? identities->top : 0))
            return false;
    }
    for (uint32_t slot = 0; slot < identities->kept_count; slot++) {
        const cadre_weak weak = identities->kept[slot];
        if (weak.id != 0 &&
            (slot >= end || !cdr_bits_test(live, slot) || !identity_is_past(identities, weak)))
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
