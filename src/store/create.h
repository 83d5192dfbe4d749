/* Creating entities. Each function does all or nothing; when it fails it drops the values. */
#ifndef CDR_CREATE_H
#define CDR_CREATE_H

#include "store/table.h"

/* Checks that a user's row names each component at most once, and only the table's. It drops
 * nothing. The functions below take rows that pass; `row` is never NULL. */
cadre_status cdr_row_check(const cdr_table *table, const cadre_row *row, cadre_error *error);

/* The component that `row->values[index]` belongs to. */
static inline cdr_component *cdr_row_component(const cdr_table *table, const cadre_row *row,
    uint32_t index)
{
    if (!row->components)
        return &table->components[index];
    const cdr_store *const store = table->store;
    return &store->components[cdr_component_index(store->model, row->components[index].id)];
}

/* Drops the values of a row, or of the `count` entities of a row of arrays. */
void cdr_row_discard(const cdr_table *table, const cadre_row *row, uint32_t count);

/* The new slot, or 0 with an error. */
uint32_t cdr_table_create(cdr_table *table, const cadre_row *row, cadre_error *error);

cadre_status cdr_table_create_many(cdr_table *table, uint32_t count, const cadre_row *columns,
    uint32_t *slots, cadre_error *error);

/* The slot of a deep copy of a live entity, or 0 with an error. */
uint32_t cdr_table_clone(cdr_table *table, uint32_t slot, cadre_error *error);

#endif
