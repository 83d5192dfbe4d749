#include "system/footprint.h"

#include "system/descent.h"
#include "system/members.h"

#define FOOTPRINT_OF(array) ((size_t)(array).capacity * sizeof *(array).items)

static size_t footprint_of_targets(const cdr_targets *targets)
{
    const size_t slots = targets->capacity;
    return slots * sizeof *targets->slots * (targets->many ? 2 : 1) + slots / 8;
}

static size_t footprint_of_vias(const cdr_vias *vias)
{
    size_t bytes = FOOTPRINT_OF(vias->kept);
    for (uint32_t i = 0; i < vias->terms.count; i++) {
        const cdr_via *const via = vias->terms.items[i];
        uint32_t first = 0; /* of the terms that share its copy */
        while (vias->terms.items[first]->targets != via->targets)
            first++;
        if (via->narrows && first == i)
            bytes += footprint_of_targets(via->targets);
    }
    return bytes;
}

static size_t footprint_of_descent(const cdr_descent *descent, const cdr_table *table)
{
    const cdr_forest *const forest = &descent->forest;
    const cdr_levels *const levels = &descent->levels;
    for (uint32_t i = 0; forest->count != 0 && i < levels->member_count; i++) {
        const cdr_targets *const parents = &descent->members[i].parents;
        if (parents->table != table)
            continue;
        const size_t shared = forest->count * (sizeof *forest->nodes + sizeof *forest->depths) +
                              (size_t)forest->count / 8 * 2 + FOOTPRINT_OF(forest->moved) +
                              FOOTPRINT_OF(levels->slots) + FOOTPRINT_OF(levels->parts) +
                              cdr_levels_scratch_bytes(levels) + FOOTPRINT_OF(descent->calls) +
                              FOOTPRINT_OF(descent->chunks) + FOOTPRINT_OF(descent->changed);
        return footprint_of_targets(parents) +
               shared / (forest->count >> CDR_BLOCK_SHIFT) * (parents->capacity >> CDR_BLOCK_SHIFT);
    }
    return 0;
}

size_t cdr_chunks_footprint(const cdr_chunks *chunks, const cdr_table *table)
{
    size_t bytes = chunks->descent ? footprint_of_descent(chunks->descent, table) : 0;
    if (chunks->vias && chunks->table == table)
        bytes += footprint_of_vias(chunks->vias);
    for (uint32_t i = 0; chunks->members && i < chunks->members->count; i++)
        bytes += cdr_chunks_footprint(&chunks->members->items[i].chunks, table);
    return bytes;
}
