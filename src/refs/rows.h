/* Reading the rows of a component that holds references. */
#ifndef CDR_ROWS_H
#define CDR_ROWS_H

#include "base/sorted.h"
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

#endif
