#include "system/levels.h"

#include "base/bits.h"

/* What a splice may touch past the end of a list. */
#define LEVELS_PADDING (CDR_SPLICE_STRIDE + 1)

/* Splits the stretch of one depth by member, and turns its nodes into slots. */
static bool levels_add_parts(cdr_levels *levels, uint32_t depth, uint32_t start, uint32_t end)
{
    uint32_t *const nodes = levels->slots.items;
    while (start < end) {
        const uint32_t member = cdr_levels_member(levels, nodes[start]);
        const uint32_t base = levels->bases[member];
        const uint32_t count =
            cdr_sorted_seek(nodes + start, end - start, levels->bases[member + 1]);
        if (!CDR_PUSH(levels->allocator, &levels->parts,
                ((cdr_level_part){depth, member, start, count})))
            return false;
        for (uint32_t i = 0; base != 0 && i < count; i++)
            nodes[start + i] -= base;
        start += count;
    }
    return true;
}

/* A counting sort. */
bool cdr_levels_list(cdr_levels *levels, const cdr_forest *forest, const uint64_t *nodes,
    uint32_t count)
{
    const uint32_t depth_count = forest->deepest + 1, words = forest->count / 64;
    if (!CDR_RESERVE(levels->allocator, &levels->slots, (uint64_t)count + LEVELS_PADDING) ||
        !CDR_RESERVE(levels->allocator, &levels->spare_slots, depth_count))
        return false;
    const uint32_t *const depths = forest->depths;
    uint32_t *const places = levels->spare_slots.items, *const list = levels->slots.items;
    memset(places, 0, depth_count * sizeof *places);
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t bits = nodes[word]; bits != 0; bits &= bits - 1)
            places[depths[word * 64 + cdr_lowest_bit(bits)]]++;
    }
    for (uint32_t depth = 0, start = 0; depth < depth_count; depth++) {
        const uint32_t width = places[depth];
        places[depth] = start;
        start += width;
    }
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t bits = nodes[word]; bits != 0; bits &= bits - 1) {
            const uint32_t node = word * 64 + cdr_lowest_bit(bits);
            list[places[depths[node]]++] = node;
        }
    }
    levels->slots.count = count;
    levels->parts.count = 0;
    for (uint32_t depth = 0, start = 0; depth < depth_count; start = places[depth++]) {
        if (!levels_add_parts(levels, depth, start, places[depth]))
            return false;
    }
    return true;
}

/* A radix sort over the bytes in which keys differ. Returns which array has the result. */
static const uint64_t *levels_sort(uint64_t *keys, uint64_t *spare, uint32_t count)
{
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++)
        varying |= keys[i] ^ keys[0];
    for (uint32_t shift = 0; shift < 64; shift += 8) {
        if ((uint8_t)(varying >> shift) == 0)
            continue;
        uint32_t places[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            places[(uint8_t)(keys[i] >> shift) + 1]++;
        for (uint32_t digit = 1; digit < 256; digit++)
            places[digit] += places[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            spare[places[(uint8_t)(keys[i] >> shift)]++] = keys[i];
        uint64_t *const sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

/* Makes edits of the keys from number `next` on that belong in a part of the old list, and gives it
 * its new count. Returns the number of the first key that is left. */
static uint32_t levels_edit_part(cdr_levels *levels, cdr_level_part *part, const uint64_t *keys,
    uint32_t next)
{
    const uint32_t *const slots = levels->slots.items + part->start;
    const uint32_t count = part->count, base = levels->bases[part->member];
    const uint64_t end = cdr_level_key(part->depth, levels->bases[part->member + 1]);
    for (; next < levels->keys.count && keys[next] < end; next++) {
        const uint32_t slot = (uint32_t)keys[next] - base;
        const uint32_t at = cdr_sorted_seek(slots, count, slot);
        const uint32_t added = at == count || slots[at] != slot;
        levels->edits.items[next] = (cdr_list_edit){slot, added, part->start + at};
        part->count += 2 * added - 1;
    }
    return next;
}

/* The greatest key that belongs in a part. */
static inline uint64_t levels_last_key(const void *context, uint32_t index)
{
    const cdr_levels *const levels = context;
    const cdr_level_part *const part = &levels->parts.items[index];
    return cdr_level_key(part->depth, levels->bases[part->member + 1] - 1);
}

/* Appends the old parts from `first` up to `end`, which have no edits, `shift` places further on.
 */
static void levels_keep_parts(cdr_levels *levels, uint32_t first, uint32_t end, uint32_t shift)
{
    cdr_level_part *const kept = levels->spare_parts.items + levels->spare_parts.count;
    if (first != end)
        memcpy(kept, levels->parts.items + first, (end - first) * sizeof *kept);
    for (uint32_t i = 0; shift != 0 && i < end - first; i++)
        kept[i].start += shift;
    levels->spare_parts.count += end - first;
}

/* Fills `edits` and `spare_parts`, and returns the new length of the list. */
static uint32_t levels_merge(cdr_levels *levels, const uint64_t *keys)
{
    const cdr_level_part *const old = levels->parts.items;
    const uint32_t old_count = levels->parts.count;
    uint32_t done = 0, shift = 0; /* which wraps round where the list has lost entries */
    levels->spare_parts.count = 0;
    for (uint32_t next = 0; next < levels->keys.count;) {
        const uint32_t at = cdr_search(levels, old_count, keys[next], levels_last_key);
        levels_keep_parts(levels, done, at, shift);
        cdr_level_part part = {(uint32_t)(keys[next] >> 32),
            cdr_levels_member(levels, (uint32_t)keys[next]),
            at < old_count ? old[at].start : levels->slots.count, 0};
        const bool known =
            at < old_count && old[at].depth == part.depth && old[at].member == part.member;
        const uint32_t before = part.count = known ? old[at].count : 0;
        done = at + known;
        next = levels_edit_part(levels, &part, keys, next);
        part.start += shift;
        shift += part.count - before;
        if (part.count != 0)
            levels->spare_parts.items[levels->spare_parts.count++] = part;
    }
    levels_keep_parts(levels, done, old_count, shift);
    return levels->slots.count + shift;
}

bool cdr_levels_patch(cdr_levels *levels, const cdr_kernels *kernels)
{
    const cadre_allocator *const allocator = levels->allocator;
    const uint32_t count = levels->keys.count;
    const uint64_t padded = (uint64_t)levels->slots.count + LEVELS_PADDING;
    if (!CDR_RESERVE(allocator, &levels->slots, padded) ||
        !CDR_RESERVE(allocator, &levels->spare_slots, padded + count) ||
        !CDR_RESERVE(allocator, &levels->spare_parts, (uint64_t)levels->parts.count + count) ||
        !CDR_RESERVE(allocator, &levels->spare_keys, count) ||
        !CDR_RESERVE(allocator, &levels->edits, count))
        return false;
    levels->spare_slots.count =
        levels_merge(levels, levels_sort(levels->keys.items, levels->spare_keys.items, count));
    cdr_splice(kernels, levels->spare_slots.items, levels->slots.items, levels->slots.count,
        levels->edits.items, count);

    const cdr_slot_array slots = levels->slots;
    const cdr_level_parts parts = levels->parts;
    levels->slots = levels->spare_slots;
    levels->parts = levels->spare_parts;
    levels->spare_slots = slots;
    levels->spare_parts = parts;
    return true;
}

size_t cdr_levels_scratch_bytes(const cdr_levels *levels)
{
    return levels->spare_slots.capacity * sizeof(uint32_t) +
           levels->spare_parts.capacity * sizeof(cdr_level_part) +
           ((size_t)levels->keys.capacity + levels->spare_keys.capacity) * sizeof(uint64_t) +
           levels->edits.capacity * sizeof(cdr_list_edit);
}

void cdr_levels_free_scratch(cdr_levels *levels)
{
    CDR_ARRAY_FREE(levels->allocator, &levels->keys);
    CDR_ARRAY_FREE(levels->allocator, &levels->spare_slots);
    CDR_ARRAY_FREE(levels->allocator, &levels->spare_parts);
    CDR_ARRAY_FREE(levels->allocator, &levels->spare_keys);
    CDR_ARRAY_FREE(levels->allocator, &levels->edits);
}

void cdr_levels_free(cdr_levels *levels)
{
    cdr_levels_free_scratch(levels);
    CDR_ARRAY_FREE(levels->allocator, &levels->slots);
    CDR_ARRAY_FREE(levels->allocator, &levels->parts);
}

bool cdr_levels_are_sound(const cdr_levels *levels, const cdr_forest *forest, const uint64_t *nodes)
{
    uint32_t listed = 0, wanted = 0;
    uint64_t last = 0;
    for (uint32_t i = 0; i < levels->parts.count; i++) {
        const cdr_level_part part = levels->parts.items[i];
        if (part.start != listed)
            return false;
        for (; listed < part.start + part.count; listed++) {
            const uint32_t node = levels->bases[part.member] + levels->slots.items[listed];
            const uint64_t key = cdr_level_key(part.depth, node);
            if (key <= last || !cdr_bits_test(nodes, node) || forest->depths[node] != part.depth)
                return false;
            last = key;
        }
    }
    for (uint32_t word = 0; word < forest->count / 64; word++)
        wanted += cdr_count_bits(nodes[word]);
    return listed == wanted && listed == levels->slots.count;
}
