/* Some nodes of a forest, listed by depth and then by number. The nodes are the slots of one or
 * more members, one member after another, and the list holds slots so that a loop can take it. */
#ifndef CDR_LEVELS_H
#define CDR_LEVELS_H

#include "base/sorted.h"
#include "query/splice.h"
#include "system/forest.h"

/* The stretch of the list that has one depth and one member. None is empty. */
typedef struct cdr_level_part {
    uint32_t depth, member, start, count;
} cdr_level_part;

typedef CDR_ARRAY(cdr_level_part) cdr_level_parts;
typedef CDR_ARRAY(uint64_t) cdr_level_keys;

/* Zeroed but for the first three members, it is empty. */
typedef struct cdr_levels {
    const cadre_allocator *allocator;
    uint32_t *bases; /* the node of each member's slot 0, and then the count of nodes */
    uint32_t member_count;
    cdr_slot_array slots;
    cdr_level_parts parts;
    cdr_level_keys keys; /* for the next patch */

    /* Scratch. */
    cdr_slot_array spare_slots;
    cdr_level_parts spare_parts;
    cdr_level_keys spare_keys;
    CDR_ARRAY(cdr_list_edit) edits;
} cdr_levels;

static inline uint64_t cdr_level_key(uint32_t depth, uint32_t node)
{
    return (uint64_t)depth << 32 | node;
}

static inline uint32_t cdr_levels_member(const cdr_levels *levels, uint32_t node)
{
    return cdr_sorted_seek(levels->bases, levels->member_count, node + 1) - 1;
}

/* After these two fail for lack of memory, the list can only be freed. */

/* Lists anew the `count` nodes whose bits are set. None is circled. */
bool cdr_levels_list(cdr_levels *levels, const cdr_forest *forest, const uint64_t *nodes,
    uint32_t count);

/* Takes out those of `keys` that are listed, and puts in the others. No key is there twice. */
bool cdr_levels_patch(cdr_levels *levels, const cdr_kernels *kernels);

size_t cdr_levels_scratch_bytes(const cdr_levels *levels);
void cdr_levels_free_scratch(cdr_levels *levels);

/* Leaves it empty. */
void cdr_levels_free(cdr_levels *levels);

/* Whether it is what cdr_levels_list would make. */
bool cdr_levels_are_sound(const cdr_levels *levels, const cdr_forest *forest,
    const uint64_t *nodes);

#endif
