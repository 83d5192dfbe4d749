/* Stable sorting: by radix on the world's threads, and by comparison. */
#ifndef CDR_SORT_H
#define CDR_SORT_H

#include "base/memory.h"
#include "base/workers.h"

/* Work on fewer entries than this is not worth another thread. A multiple of a block's slots. */
#define CDR_SORT_GRAIN 32768U

/* How many pieces of CDR_SORT_GRAIN cover `count` entries. */
static inline uint32_t cdr_grain_count(uint32_t count)
{
    return count / CDR_SORT_GRAIN + (count % CDR_SORT_GRAIN != 0);
}

/* Where the piece that begins at `first` ends. */
static inline uint32_t cdr_grain_end(uint32_t first, uint32_t count)
{
    return first + CDR_MIN(count - first, CDR_SORT_GRAIN);
}

/* An item is a 32-bit key above a 32-bit payload. */
static inline uint64_t cdr_sort_item(uint32_t key, uint32_t payload)
{
    return (uint64_t)key << 32 | payload;
}

/* Room to sort up to `capacity` items. */
typedef struct cdr_sorter {
    const cadre_allocator *allocator;
    cdr_workers *workers;
    uint64_t *items;
    uint64_t *spare; /* as long as `items`; between sorts, anyone may use it */
    uint32_t *counts;
    uint32_t capacity, lanes;
} cdr_sorter;

/* False without memory; the sorter then needs no freeing. */
bool cdr_sorter_init(cdr_sorter *sorter, const cadre_allocator *allocator, cdr_workers *workers,
    uint32_t capacity);
void cdr_sorter_free(cdr_sorter *sorter);

/* Sorts the `count` items from `first` by key. */
void cdr_sorter_run(cdr_sorter *sorter, uint32_t first, uint32_t count);

/* Sorts the first `count` items, and stores their payloads. */
void cdr_sorter_finish(cdr_sorter *sorter, uint32_t *payloads, uint32_t count);

/* Sorts `slots`, given a 64-bit key for each in `items`. False without memory. */
bool cdr_sorter_run_wide(cdr_sorter *sorter, uint32_t *slots, uint32_t count);

/* Whether `a` must come before `b`. */
typedef bool cdr_precedes(const void *context, uint32_t a, uint32_t b);

/* `spare` has room for `count` slots, unless they are at most CDR_SHORT_SORT. Whatever `precedes`
 * answers, the result is a permutation. */
void cdr_merge_sort(uint32_t *slots, uint32_t *spare, uint32_t count, cdr_precedes *precedes,
    const void *context);

/* So many are sorted by insertion. */
#define CDR_SHORT_SORT 8U

#endif
