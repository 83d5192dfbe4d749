/* Growing and searching a tree of stamps. */
#include "store/stamps.h"

#include "base/memory.h"

/* The lengths of the three levels, which share one allocation. */
typedef struct stamps_levels {
    size_t leaves, groups, regions;
} stamps_levels;

static stamps_levels stamps_levels_for(uint32_t blocks, uint32_t shift)
{
    stamps_levels levels;
    levels.leaves = cdr_round_up(((size_t)blocks + (1U << shift) - 1) >> shift, CDR_FAN);
    levels.groups = cdr_round_up(levels.leaves / CDR_FAN, CDR_FAN);
    levels.regions = cdr_round_up(levels.groups / CDR_FAN, CDR_FAN);
    return levels;
}

size_t cdr_stamps_bytes(const cdr_stamps *stamps)
{
    const stamps_levels levels = stamps_levels_for(stamps->blocks, stamps->shift);
    return (levels.leaves + levels.groups + levels.regions) * sizeof(uint64_t);
}

void cdr_stamps_free(cdr_stamps *stamps, const cadre_allocator *allocator)
{
    cdr_release(allocator, stamps->leaves, cdr_stamps_bytes(stamps), CDR_ALIGNMENT);
    *stamps = (cdr_stamps){.shift = stamps->shift};
}

bool cdr_stamps_grow(cdr_stamps *stamps, const cadre_allocator *allocator, uint32_t blocks)
{
    if (blocks <= stamps->blocks)
        return true;
    const stamps_levels old = stamps_levels_for(stamps->blocks, stamps->shift);
    const stamps_levels levels = stamps_levels_for(blocks, stamps->shift);
    if (levels.leaves > old.leaves) {
        cdr_stamps grown = *stamps;
        grown.leaves = CDR_NEW(allocator, uint64_t, levels.leaves + levels.groups + levels.regions);
        if (!grown.leaves)
            return false;
        grown.groups = grown.leaves + levels.leaves;
        grown.regions = grown.groups + levels.groups;
        if (stamps->leaves) {
            memcpy(grown.leaves, stamps->leaves, old.leaves * sizeof(uint64_t));
            memcpy(grown.groups, stamps->groups, old.groups * sizeof(uint64_t));
            memcpy(grown.regions, stamps->regions, old.regions * sizeof(uint64_t));
        }
        cdr_stamps_free(stamps, allocator);
        *stamps = grown;
    }
    stamps->blocks = blocks;
    return true;
}

void cdr_stamps_reset(cdr_stamps *stamps, uint64_t now)
{
    if (stamps->leaves)
        memset(stamps->leaves, 0, cdr_stamps_bytes(stamps));
    stamps->latest = stamps->coarse = now;
}

void cdr_stamps_mark_range(cdr_stamps *stamps, uint32_t first, uint32_t end, uint64_t now)
{
    if (first >= end)
        return;
    uint64_t *const levels[] = {stamps->leaves, stamps->groups, stamps->regions};
    for (uint32_t level = 0; level < 3; level++) {
        const uint32_t shift = stamps->shift + level * CDR_FAN_SHIFT;
        const size_t stop = (size_t)((end - 1) >> shift) + 1;
        for (size_t i = first >> shift; i < stop; i++)
            levels[level][i] = now;
    }
    stamps->latest = stamps->coarse = now;
}

uint32_t cdr_stamps_next(const cdr_stamps *stamps, uint64_t since, uint32_t block)
{
    if (stamps->latest <= since || block >= stamps->blocks)
        return CDR_NONE;
    const uint32_t last = (stamps->blocks - 1) >> stamps->shift;
    uint32_t leaf = block >> stamps->shift;
    /* The padding is never newer, so whole nodes can be read without a test for the end. */
    while (leaf <= last) {
        if (stamps->regions[leaf >> (2 * CDR_FAN_SHIFT)] <= since) {
            leaf = (leaf | (CDR_FAN * CDR_FAN - 1)) + 1;
            continue;
        }
        uint32_t group = leaf >> CDR_FAN_SHIFT;
        while (stamps->groups[group] <= since && (group + 1) % CDR_FAN != 0)
            group++;
        const uint32_t stop = (group + 1) << CDR_FAN_SHIFT;
        leaf = stamps->groups[group] > since ? CDR_MAX(leaf, group << CDR_FAN_SHIFT) : stop;
        for (; leaf < stop; leaf++) {
            if (stamps->leaves[leaf] > since)
                return CDR_MAX(block, leaf << stamps->shift);
        }
    }
    return CDR_NONE;
}
