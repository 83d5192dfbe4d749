/* Pieces of memory for many short arrays of slots that grow and shrink.
 *
 * A piece never moves, and one that is given back serves the next request of its size. So a steady
 * workload reaches a steady pool, which never has to be packed again. */
#ifndef CDR_POOL_H
#define CDR_POOL_H

#include "base/memory.h"

/* The log2 of the least and the greatest capacity. Larger pieces come from the allocator. */
#define CDR_POOL_LEAST_SHIFT 2U
#define CDR_POOL_MOST_SHIFT 8U
#define CDR_POOL_MOST (1U << CDR_POOL_MOST_SHIFT)

/* Zeroed but for its allocator, it is empty. */
typedef struct cdr_pool {
    const cadre_allocator *allocator;
    uint32_t *vacant[CDR_POOL_MOST_SHIFT + 1]; /* by shift; each begins with the next's address */
    cdr_slot_array base;                       /* what the last restart reserved */
    CDR_ARRAY(uint32_t *) pages;               /* for when that is used up */
    uint32_t *next;                            /* of the `left` slots that were never handed out */
    uint32_t left;
    size_t large; /* slots in the pieces that came from the allocator */
} cdr_pool;

/* The shift of the least capacity that holds `count` slots, which is at most CDR_POOL_MOST. */
static inline uint32_t cdr_pool_shift(uint32_t count)
{
    uint32_t shift = CDR_POOL_LEAST_SHIFT;
    while (count > 1U << shift)
        shift++;
    return shift;
}

/* A piece, or NULL. `capacity` is what a shift stands for, or anything above CDR_POOL_MOST. */
uint32_t *cdr_pool_take(cdr_pool *pool, uint32_t capacity);
void cdr_pool_give(cdr_pool *pool, uint32_t *piece, uint32_t capacity);

/* Both take back every piece but the large ones, which must have been given. The first leaves room
 * for `slots` in one allocation, and is false without memory. */
bool cdr_pool_restart(cdr_pool *pool, uint64_t slots);
void cdr_pool_free(cdr_pool *pool);

size_t cdr_pool_bytes(const cdr_pool *pool);

#endif
