/* Making ids. A table's column of them is never plain, so every write meets the library, which
 * refuses it.
 *
 * The host's ids are a count, so they ascend in the order of creation. Systems run side by side and
 * cannot share a count, so theirs are hashes, which keep clear of the numbers that a count can
 * reach. A system gives each of its creations an id, and so never touches the count. */
#ifndef CDR_IDS_H
#define CDR_IDS_H

#include "store/table.h"

#define CDR_COUNTED_IDS (UINT64_C(1) << 48)

/* By slot; NULL for a table without ids. Not for an opened save, whose columns may be sparse. */
static inline cadre_id *cdr_table_ids(const cdr_table *table)
{
    return table->ids ? table->ids->head.values : NULL;
}

/* One to one, and each bit of the result depends on every bit of `bits`. These are the shifts and
 * factors of SplitMix64. Ids and shuffles follow from it, so it may never change. */
static inline uint64_t cdr_scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* Number `number` of the keys that follow from `key`. */
static inline uint64_t cdr_derive(uint64_t key, uint64_t number)
{
    return cdr_scramble(key + (number + 1) * UINT64_C(0x9E3779B97F4A7C15));
}

static inline cadre_id cdr_hashed_id(uint64_t key, uint64_t number)
{
    const uint64_t bits = cdr_derive(key, number) >> 1;
    return CADRE_IMPL_MADE_ID | (bits < CDR_COUNTED_IDS ? bits + CDR_COUNTED_IDS : bits);
}

/* The host's next id, for a table that has them. */
static inline cadre_id cdr_next_id(const cdr_table *table)
{
    return CADRE_IMPL_MADE_ID | ++*table->tail.made_ids;
}

/* Moves the count past an id that another count gave, so that the host will not make it again. */
static inline void cdr_pass_id(const cdr_table *table, cadre_id id)
{
    const uint64_t count = id ^ CADRE_IMPL_MADE_ID;
    if (count < CDR_COUNTED_IDS && count > *table->tail.made_ids)
        *table->tail.made_ids = count;
}

/* The first live slot whose id is 0, or CDR_NONE. */
static inline uint32_t cdr_table_lacks_id(const cdr_table *table)
{
    uint32_t slot = table->ids ? cdr_column_next(table->live, 1) : CDR_NONE;
    while (slot != CDR_NONE && *(const cadre_id *)cdr_column_at(table->ids, slot) != 0)
        slot = cdr_column_next(table->live, slot + 1);
    return slot;
}

#endif
