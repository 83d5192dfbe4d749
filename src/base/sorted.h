/* Ascending arrays: the one binary search, and sets of numbers such as slots and keys. */
#ifndef CDR_SORTED_H
#define CDR_SORTED_H

#include "base/compiler.h"

/* How many of `count` items have a key less than `key`, which is also where an item with that key
 * is or belongs. `key_at` gives an item's key; it is inlined wherever it is a constant. The loop
 * has no branch on the keys, since a search for a random one would mispredict half of them. */
CDR_INLINE uint32_t cdr_search(const void *items, uint32_t count, uint64_t key,
    uint64_t (*key_at)(const void *items, uint32_t index))
{
    uint32_t low = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        low = key_at(items, low + half) < key ? low + half : low;
        count -= half;
    }
    return low + (count != 0 && key_at(items, low) < key);
}

static inline uint64_t cdr_sorted_at(const void *numbers, uint32_t index)
{
    return ((const uint32_t *)numbers)[index];
}

/* How many of the numbers are less than `number`. */
static inline uint32_t cdr_sorted_seek(const uint32_t *numbers, uint32_t count, uint32_t number)
{
    return cdr_search(numbers, count, number, cdr_sorted_at);
}

static inline bool cdr_sorted_contain(const uint32_t *numbers, uint32_t count, uint32_t number)
{
    const uint32_t at = cdr_sorted_seek(numbers, count, number);
    return at < count && numbers[at] == number;
}

/* Sorts ascending. Unlike qsort it never allocates, and so keeps to the world's allocator. */
void cdr_sort_numbers(uint32_t *numbers, uint32_t count);

/* Drops the repeats, and returns how many are left. */
static inline uint32_t cdr_sorted_unique(uint32_t *numbers, uint32_t count)
{
    uint32_t kept = count != 0;
    for (uint32_t i = 1; i < count; i++) {
        if (numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    }
    return kept;
}

#endif
