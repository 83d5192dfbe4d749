#include "schedule/events.h"

/* How many events at a queue's front all of its observers, or all of its other readers, have seen.
 */
static uint32_t trim_seen_by(const cdr_store *store, uint32_t queue, bool observers)
{
    const cdr_model *const model = store->model;
    uint32_t seen = store->cells[queue].count;
    for (uint32_t i = model->cells[queue].next_cursor; i != CDR_NONE;
         i = model->cells[i].next_cursor) {
        if (model->cells[i].transient == observers)
            seen = CDR_MIN(seen, *(const uint32_t *)store->cells[i].values);
    }
    return seen;
}

/* Moves the first `count` events to the backlog. An observer that has seen any of them has seen all
 * that was there before. */
static bool trim_move_to_backlog(cdr_store *store, uint32_t queue, uint32_t count)
{
    const cdr_model *const model = store->model;
    cdr_cell *const from = &store->cells[queue];
    cdr_cell *const backlog = &store->cells[from->model->backlog];
    if (!cdr_cell_reserve(backlog, &store->allocator, (uint64_t)backlog->count + count))
        return false;
    memcpy(cdr_cell_at(backlog, backlog->count), from->values,
        (size_t)count * from->model->type->desc.size);
    backlog->count += count;
    for (uint32_t i = model->cells[queue].next_cursor; i != CDR_NONE;
         i = model->cells[i].next_cursor) {
        if (model->cells[i].transient)
            *(uint32_t *)store->cells[model->cells[i].backlog].values +=
                CDR_MIN(*(const uint32_t *)store->cells[i].values, count);
    }
    cdr_cell_vacate(store, from, 0, count);
    return true;
}

cadre_status cdr_events_trim(cdr_store *store, uint32_t queue, cadre_error *error)
{
    cdr_cell *const cell = &store->cells[queue];
    const uint32_t backlog = cell->model->backlog;
    const uint32_t seen = trim_seen_by(store, queue, false);
    if (CDR_LIKELY(backlog == 0)) {
        cdr_cell_erase(store, cell, 0, seen);
        return CADRE_OK;
    }
    cdr_cell_erase(store, &store->cells[backlog], 0, trim_seen_by(store, backlog, true));
    const uint32_t observed = trim_seen_by(store, queue, true);
    const uint32_t done = CDR_MIN(seen, observed);
    cdr_cell_erase(store, cell, 0, done);
    if (done < seen && !trim_move_to_backlog(store, queue, seen - done))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY,
            "out of memory while keeping events %s for observers", cell->model->name);
    return CADRE_OK;
}
