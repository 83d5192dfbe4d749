/* References outside columns: in globals, local state, queues and roots. A root is a cell that
 * points to the host's memory, and may have several values. */
#ifndef CDR_CELLS_H
#define CDR_CELLS_H

#include "refs/state.h"

/* How many values a cell has. */
static inline uint32_t cdr_cell_length(const cdr_cell *cell)
{
    return cdr_cell_is_queue(cell->model) ? cell->count : CDR_MAX(cell->count, 1);
}

/* What precedes the name of `refs->cells.items[index]` in a message. */
static inline const char *cdr_cell_label(const cdr_refs *refs, uint32_t index)
{
    return index < refs->store_cells ? cdr_cell_kind_name(refs->cells.items[index]->model->kind)
                                     : "root";
}

/* Calls `visit` for each reference of the link in each of the cell's values. */
void cdr_cell_visit(const cdr_cell *cell, const cdr_link *link,
    void (*visit)(void *context, uint32_t *slot), void *context);

/* Takes the references of each of the cell's values as checked. */
void cdr_cell_remember(cdr_cell *cell);

/* Nulls each reference that names a free slot. */
void cdr_cell_null_free(const cdr_store *store, cdr_cell *cell);

/* Drops the events that refer to a deleting entity under CADRE_CASCADE. */
void cdr_cells_drop_events(cdr_refs *refs);

/* Nulls each reference to a deleting entity that is not kept. */
void cdr_cells_clear(cdr_refs *refs);

void cdr_cells_remap(cdr_refs *refs, uint32_t archetype, const uint32_t *new_slots);

#endif
