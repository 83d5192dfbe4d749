/* A query's matches as bits. Only blocks that hold a match take memory. */
#ifndef CDR_RESULT_H
#define CDR_RESULT_H

#include "query/matcher.h"

typedef struct cdr_result_group {
    uint32_t count;
    uint32_t filled;          /* a bit for each block that holds a match */
    uint32_t places[CDR_FAN]; /* in the pool; 0 for an empty block */
    cdr_census census[CDR_FAN];
} cdr_result_group;

#define CDR_RESULT_BLOCK_BYTES (CDR_BLOCK_WORDS * sizeof(uint64_t))

/* Zeroed, it is empty. */
typedef struct cdr_result {
    uint32_t count;
    uint32_t pieces;                      /* its runs, if they were cut at the ends of blocks */
    CDR_ARRAY(cdr_result_group *) groups; /* NULL for one that never held a match */
    /* Blocks of bits. Block 0 is all zero; a spare one holds the place of the next in word 0. */
    uint64_t *pool;
    uint32_t pool_used, pool_capacity, spare, filled_blocks;
} cdr_result;

typedef cadre_run cdr_run;
typedef CDR_ARRAY(cdr_run) cdr_run_array;

/* One block that holds a match. Zeroed, it stands before the first. */
typedef struct cdr_result_cursor {
    uint32_t block;
    uint32_t count;
    const uint64_t *words;
    uint32_t next_group, blocks_left;
} cdr_result_cursor;

static inline cdr_result_group *cdr_result_find(const cdr_result *result, uint32_t group)
{
    return group < result->groups.count ? result->groups.items[group] : NULL;
}

static inline const uint64_t *cdr_result_words(const cdr_result *result, uint32_t place)
{
    return result->pool + (size_t)place * CDR_BLOCK_WORDS;
}

/* Makes a group, with room for `blocks` more blocks in the pool. NULL without memory. */
cdr_result_group *cdr_result_make_room(cdr_result *result, const cadre_allocator *allocator,
    uint32_t group, uint32_t blocks);

/* Replaces block `index` of a group. If it was empty, room has been made. */
void cdr_result_put(cdr_result *result, cdr_result_group *group, uint32_t index,
    const uint64_t *words, cdr_census census);

/* Moves to the next block that holds a match. False at the end. */
static inline bool cdr_result_next(const cdr_result *result, cdr_result_cursor *cursor)
{
    while (!cursor->blocks_left) {
        if (cursor->next_group == result->groups.count)
            return false;
        const cdr_result_group *const next = result->groups.items[cursor->next_group++];
        cursor->blocks_left = next ? next->filled : 0;
    }
    const cdr_result_group *const group = result->groups.items[cursor->next_group - 1];
    const uint32_t index = cdr_lowest_bit(cursor->blocks_left);
    cursor->blocks_left &= cursor->blocks_left - 1;
    cursor->block = (cursor->next_group - 1) * CDR_FAN + index;
    cursor->count = group->census[index].bits;
    cursor->words = cdr_result_words(result, group->places[index]);
    return true;
}

/* Stores the first `capacity` matches. */
void cdr_result_copy(const cdr_result *result, const cdr_kernels *kernels, uint32_t *slots,
    uint32_t capacity);

/* Stores the matches as runs of consecutive slots; `items` is then not NULL. The runs are right
 * already below block `first`, and from there a full block costs one step. Without memory it
 * returns false, and they are untouched. */
bool cdr_result_runs(const cdr_result *result, const cadre_allocator *allocator,
    cdr_run_array *runs, uint32_t first);

/* Keeps only the memory that the present matches need. Without memory it may keep more. */
void cdr_result_shrink(cdr_result *result, const cadre_allocator *allocator);

/* Both leave it empty; the first keeps its memory. */
void cdr_result_clear(cdr_result *result);
void cdr_result_free(cdr_result *result, const cadre_allocator *allocator);

size_t cdr_result_bytes(const cdr_result *result);

#endif
