/* Reading the rows of a component that holds references. */
#ifndef CDR_ROWS_H
#define CDR_ROWS_H

#include "store/table.h"

/* How many references of the link in `value` are `target`. */
uint32_t cdr_link_count(const cdr_link *link, void *value, uint32_t target);

/* The slots of a block that are live and not deleting. */
static inline void cdr_rows_alive(const cdr_table *table, uint32_t block,
    uint64_t words[CDR_BLOCK_WORDS])
{
    const size_t first = (size_t)block * CDR_BLOCK_WORDS;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        words[i] = table->live->head.present[first + i] & ~table->deleting->head.present[first + i];
}

static inline bool cdr_rows_any(const uint64_t words[CDR_BLOCK_WORDS])
{
    uint64_t any = 0;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        any |= words[i];
    return any != 0;
}

/* The slot of the lowest bit of `bits`, which is word `word` of a block. */
static inline uint32_t cdr_rows_slot(uint32_t block, uint32_t word, uint64_t bits)
{
    return (block << CDR_BLOCK_SHIFT) + word * 64 + cdr_lowest_bit(bits);
}

/* The first block at or after `block` in which a value of the component, or the set of entities
 * that are alive, may have changed since then; or CDR_NONE. */
uint32_t cdr_rows_next_changed(const cdr_component *component, uint64_t since, uint32_t block);

/* Whether there is any such block. */
bool cdr_rows_changed(const cdr_component *component, uint64_t since);

/* How many of `count` ascending slots are less than `slot`. */
static inline uint32_t cdr_rows_seek(const uint32_t *slots, uint32_t count, uint32_t slot)
{
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (slots[middle] < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool cdr_rows_contain(const uint32_t *slots, uint32_t count, uint32_t slot)
{
    const uint32_t at = cdr_rows_seek(slots, count, slot);
    return at < count && slots[at] == slot;
}

/* Sorts ascending, without allocating. */
void cdr_rows_sort(uint32_t *slots, uint32_t count);

/* Drops the repeats from ascending slots, and returns how many are left. */
static inline uint32_t cdr_rows_unique(uint32_t *slots, uint32_t count)
{
    uint32_t kept = count != 0;
    for (uint32_t i = 1; i < count; i++) {
        if (slots[i] != slots[kept - 1])
            slots[kept++] = slots[i];
    }
    return kept;
}

#endif
