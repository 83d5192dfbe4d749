/* Creating entities. Each function does all or nothing; when it fails it drops the values. */
#ifndef CDR_CREATE_H
#define CDR_CREATE_H

#include "store/store.h"

/* Checks that a user's row names each component at most once, and only the table's. It drops
 * nothing. The functions below take rows that pass; `row` is never NULL. */
cadre_status cdr_row_check(const cdr_table *table, const cadre_row *row, cadre_error *error);

/* The component that `row->values[index]` belongs to. */
static inline cdr_component *cdr_row_component(const cdr_table *table, const cadre_row *row,
    uint32_t index)
{
    return row->components ? &table->store->components[row->components[index].id - 1]
                           : &table->components[index];
}

/* Drops the values of a row, or of the `count` entities of a row of arrays. */
void cdr_row_discard(const cdr_table *table, const cadre_row *row, uint32_t count);

/* Whether the values for `count` entities are acceptable: references, keys and null ones. */
cadre_status cdr_row_check_values(const cdr_table *table, const cadre_row *row, uint32_t count,
    cadre_error *error);

/* What the row gives for one of the table's components, or NULL. */
const void *cdr_row_find(const cadre_row *row, const cdr_component *component);

/* The new slot, or 0 with an error. */
uint32_t cdr_table_create(cdr_table *table, const cadre_row *row, cadre_error *error);

cadre_status cdr_table_create_many(cdr_table *table, uint32_t count, const cadre_row *columns,
    uint32_t *slots, cadre_error *error);

/* The slot of a deep copy of a live entity, or 0 with an error. */
uint32_t cdr_table_clone(cdr_table *table, uint32_t slot, cadre_error *error);

/* Makes sure that `count` more entities fit. */
cadre_status cdr_table_make_room(cdr_table *table, uint32_t count, cadre_error *error);

/* Stamps the blocks of new entities, in the live set and in each required column. */
void cdr_table_stamp_births(cdr_table *table, uint32_t first, uint32_t end);

/* Makes the free slots from `first` up to `end` live, like cdr_table_occupy. */
void cdr_table_occupy_run(cdr_table *table, uint32_t first, uint32_t end);

/* Makes the next free slot live. Its required values must have been written. */
static inline void cdr_table_occupy(cdr_table *table, uint32_t slot)
{
    cdr_bits_set(table->live->head.present, slot);
    table->live_count++;
    table->end = CDR_MAX(table->end, slot + 1);
    if (table->tail.born_block != slot >> CDR_BLOCK_SHIFT ||
        table->tail.born_at != cdr_clock_now(&table->store->clock))
        cdr_table_stamp_births(table, slot, slot + 1);
}

#endif
