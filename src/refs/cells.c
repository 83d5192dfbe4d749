#include "refs/cells.h"

#include "store/table.h"
#include "types/value.h"

void cdr_cell_visit(const cdr_cell *cell, const cdr_link *link,
    void (*visit)(void *context, uint32_t *slot), void *context)
{
    const uint32_t length = cdr_cell_length(cell);
    for (uint32_t i = 0; i < length; i++)
        cdr_link_visit(link, cdr_cell_at(cell, i), visit, context);
}

void cdr_cell_remember(cdr_cell *cell)
{
    const cdr_links *const links = &cell->model->links;
    for (uint32_t i = 0; cell->before && i < cdr_cell_length(cell); i++)
        cdr_links_gather(links, cdr_cell_at(cell, i), cell->before + (size_t)i * links->fixed);
}

static void cells_null_if_free(void *table, uint32_t *slot)
{
    if (*slot != 0 && !cdr_table_live(table, *slot))
        *slot = 0;
}

void cdr_cell_null_free(const cdr_store *store, cdr_cell *cell)
{
    const cdr_links *const links = &cell->model->links;
    for (uint32_t i = 0; i < links->count; i++)
        cdr_cell_visit(cell, &links->items[i], cells_null_if_free,
            &store->tables[links->items[i].target]);
    cdr_cell_remember(cell);
}

typedef struct cells_search {
    const cdr_table *table;
    bool found;
} cells_search;

static void cells_find_deleting(void *context, uint32_t *slot) /* NOLINT(*non-const*) */
{
    cells_search *const search = context;
    search->found |= cdr_is_deleting(search->table, *slot);
}

static bool cells_event_falls(const cdr_store *store, const cdr_cell *queue, uint32_t event)
{
    const cdr_links *const links = &queue->model->links;
    cells_search search = {NULL, false};
    for (uint32_t i = 0; i < links->count && !search.found; i++) {
        search.table = &store->tables[links->items[i].target];
        if (links->items[i].rule == CADRE_CASCADE && search.table->deleting_count != 0)
            cdr_link_visit(&links->items[i], cdr_cell_at(queue, event), cells_find_deleting,
                &search);
    }
    return search.found;
}

/* Moves each reader's cursor back by the events before it that are about to go. */
static void cells_rewind_cursors(cdr_store *store, const cdr_cell *queue, uint32_t first)
{
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell *const cell = &store->cells[i];
        if (cell->model->kind != CDR_CELL_CURSOR || &store->cells[cell->model->queue] != queue)
            continue;
        uint32_t *const cursor = cell->values;
        for (uint32_t event = *cursor; event-- > first;)
            *cursor -= cells_event_falls(store, queue, event);
    }
}

static void cells_drop_from_queue(cdr_store *store, cdr_cell *queue)
{
    uint32_t kept = 0;
    while (kept < queue->count && !cells_event_falls(store, queue, kept))
        kept++;
    if (kept == queue->count)
        return;
    cells_rewind_cursors(store, queue, kept);
    const cdr_type *const type = queue->model->type;
    for (uint32_t event = kept; event < queue->count; event++) {
        if (cells_event_falls(store, queue, event))
            cdr_value_drop(type, cdr_cell_at(queue, event), 1);
        else
            memmove(cdr_cell_at(queue, kept++), cdr_cell_at(queue, event), type->desc.size);
    }
    queue->count = kept;
}

void cdr_cells_drop_events(cdr_refs *refs)
{
    for (uint32_t i = 0; i < refs->store_cells; i++) {
        if (refs->cells.items[i]->model->kind == CDR_CELL_EVENTS)
            cells_drop_from_queue(refs->store, refs->cells.items[i]);
    }
}

typedef struct cells_clearing {
    const cdr_table_state *target;
    bool changed;
} cells_clearing;

static void cells_null_if_doomed(void *context, uint32_t *slot)
{
    cells_clearing *const clearing = context;
    if (cdr_is_deleting_checked(clearing->target->table, *slot) &&
        !cdr_is_kept(clearing->target, *slot)) {
        *slot = 0;
        clearing->changed = true;
    }
}

void cdr_cells_clear(cdr_refs *refs)
{
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        cdr_cell *const cell = refs->cells.items[i];
        const cdr_links *const links = &cell->model->links;
        cells_clearing clearing = {NULL, false};
        for (const cdr_link *link = links->items; link < links->items + links->count; link++) {
            clearing.target = &refs->tables[link->target];
            if (link->rule != CADRE_RESTRICT &&
                clearing.target->table->deleting_count > clearing.target->kept_count)
                cdr_cell_visit(cell, link, cells_null_if_doomed, &clearing);
        }
        if (clearing.changed)
            cdr_cell_remember(cell);
    }
}

static void cells_remap_slot(void *context, uint32_t *slot)
{
    const uint32_t *const *const new_slots = context;
    if (*slot != 0)
        *slot = (*new_slots)[*slot];
}

void cdr_cells_remap(cdr_refs *refs, uint32_t archetype, const uint32_t *new_slots)
{
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        cdr_cell *const cell = refs->cells.items[i];
        const cdr_links *const links = &cell->model->links;
        for (const cdr_link *link = links->items; link < links->items + links->count; link++) {
            if (link->target == archetype)
                cdr_cell_visit(cell, link, cells_remap_slot, (void *)&new_slots);
        }
        cdr_cell_remember(cell);
    }
}
