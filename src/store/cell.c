/* Cells: globals, the state of systems, and queues. */
#include "store/references.h"
#include "types/value.h"

/* Each queue is looked at once in this many ticks, so a burst that comes as often keeps its room.
 * They take turns, so that no one tick does it all. */
#define CELL_RELAX_TICKS 128U

/* No smaller queue is cut. */
#define CELL_KEPT_BYTES 4096U

static size_t cell_alignment(const cdr_cell *cell)
{
    return CDR_MAX(cell->model->type->desc.alignment, CDR_ALIGNMENT);
}

cadre_status cdr_cell_create(cdr_cell *cell, const cdr_cell_model *model,
    const cadre_allocator *allocator, cadre_error *error)
{
    cell->model = model;
    if (cdr_cell_is_queue(model))
        return CADRE_OK;
    cell->values = cdr_allocate_zeroed(allocator, model->type->desc.size, cell_alignment(cell));
    cell->capacity = 1;
    if (model->links.fixed > 0)
        cell->before = CDR_NEW(allocator, uint32_t, model->links.fixed);
    if (!cell->values || (model->links.fixed > 0 && !cell->before))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while making the %s '%s'",
            cdr_cell_kind_name(model->kind), model->name);
    if (model->kind == CDR_CELL_PARAMS) {
        cdr_cell_accept(cell);
        return CADRE_OK;
    }
    if (model->initial)
        CDR_TRY(cdr_value_copy(model->type, cell->values, model->initial, allocator, error));
    cell->count = 1;
    return CADRE_OK;
}

void cdr_cell_destroy(cdr_cell *cell, const cadre_allocator *allocator)
{
    if (!cell->model)
        return;
    cdr_release(allocator, cell->values, (size_t)cell->capacity * cell->model->type->desc.size,
        cell_alignment(cell));
    CDR_DELETE(allocator, cell->before, cell->model->links.fixed);
}

static bool cell_resize(cdr_cell *cell, const cadre_allocator *allocator, uint32_t capacity)
{
    const size_t size = cell->model->type->desc.size;
    void *const values = cdr_resize(allocator, cell->values, cell->capacity * size,
        cdr_bytes(capacity, size), cell_alignment(cell));
    if (!values)
        return false;
    cell->values = values;
    cell->capacity = capacity;
    return true;
}

bool cdr_cell_reserve(cdr_cell *cell, const cadre_allocator *allocator, uint64_t count)
{
    if (count > UINT32_MAX)
        return false;
    cell->peak = CDR_MAX(cell->peak, (uint32_t)count);
    if (count <= cell->capacity)
        return true;
    const uint64_t doubled = CDR_MIN((uint64_t)cell->capacity * 2, UINT32_MAX);
    return cell_resize(cell, allocator, (uint32_t)CDR_MAX(count, doubled));
}

/* Growth doubles, so only a queue that stayed under a quarter full is cut, and to half full. */
static void cell_relax(cdr_cell *cell, const cadre_allocator *allocator)
{
    const uint32_t needed = CDR_MAX(cell->peak, cell->count);
    cell->peak = 0;
    if (needed > cell->capacity / 4 ||
        (size_t)cell->capacity * cell->model->type->desc.size <= CELL_KEPT_BYTES)
        return;
    if (needed != 0) {
        (void)cell_resize(cell, allocator, needed * 2); /* else the old room serves as well */
        return;
    }
    cdr_cell_destroy(cell, allocator);
    *cell = (cdr_cell){.model = cell->model};
}

void cdr_cell_empty(cdr_cell *cell, const cadre_allocator *allocator, bool for_good)
{
    const uint32_t count = cell->count;
    cdr_value_drop(cell->model->type, cell->values, count);
    cell->count = 0;
    if (for_good || (count < cell->capacity / 8 &&
                        (size_t)cell->capacity * cell->model->type->desc.size > CELL_KEPT_BYTES)) {
        cdr_cell_destroy(cell, allocator);
        *cell = (cdr_cell){.model = cell->model};
    }
}

/* Parameters that equal the first ones are stored as no change, so that the hash follows from the
 * values alone. Those of a type that cannot be saved cannot be compared either. */
cadre_status cdr_cell_set_params(cdr_cell *cell, const cadre_allocator *allocator,
    const void *value, cadre_error *error)
{
    const cdr_type *const type = cell->model->type;
    const bool changed = !type->saveable || !cdr_value_equal(type, value, cell->model->initial);
    void *const copy = cdr_allocate(allocator, type->desc.size, cell_alignment(cell));
    if (!copy)
        return CDR_NO_MEMORY(error, "setting parameters");
    cadre_status status = CADRE_OK;
    if (changed)
        status = cdr_value_copy(type, copy, value, allocator, error);
    if (status == CADRE_OK) {
        cdr_value_drop(type, cell->values, cell->count);
        cell->count = changed;
        memcpy(cell->values, changed ? copy : cell->model->initial, type->desc.size);
    }
    cdr_release(allocator, copy, type->desc.size, cell_alignment(cell));
    return status;
}

void cdr_store_relax(cdr_store *store)
{
    const cdr_model *const model = store->model;
    for (uint32_t i = model->global_count + store->relaxing; i < model->cell_count;
         i += CELL_RELAX_TICKS) {
        if (cdr_cell_is_queue(&model->cells[i]))
            cell_relax(&store->cells[i], &store->allocator);
    }
    store->relaxing = (store->relaxing + 1) % CELL_RELAX_TICKS;
}

void cdr_cell_erase(cdr_store *store, cdr_cell *cell, uint32_t first, uint32_t count)
{
    if (count == 0)
        return;
    cdr_value_drop(cell->model->type, cdr_cell_at(cell, first), count);
    cdr_cell_vacate(store, cell, first, count);
}

void cdr_cell_vacate(cdr_store *store, cdr_cell *cell, uint32_t first, uint32_t count)
{
    const cdr_type *const type = cell->model->type;
    cell->peak = CDR_MAX(cell->peak, cell->count);
    cell->count -= count;
    memmove(cdr_cell_at(cell, first), cdr_cell_at(cell, first + count),
        (size_t)(cell->count - first) * type->desc.size);
    /* Only events have readers with cursors. */
    if (cell->model->kind != CDR_CELL_EVENTS)
        return;
    for (uint32_t i = cell->model->next_cursor; i != CDR_NONE;
         i = store->model->cells[i].next_cursor) {
        uint32_t *const seen = store->cells[i].values;
        if (*seen > first)
            *seen -= CDR_MIN(*seen - first, count);
    }
}

cadre_status cdr_cell_emit(cdr_store *store, cdr_cell *cell, const void *event, cadre_error *error)
{
    const cdr_cell_model *const model = cell->model;
    cadre_status status =
        cdr_check_references(store, &model->links, event, model->name, NULL, error);
    if (status == CADRE_OK && !cdr_cell_reserve(cell, &store->allocator, (uint64_t)cell->count + 1))
        status = CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while emitting an event %s",
            model->name);
    if (status == CADRE_OK)
        cdr_move(cdr_cell_at(cell, cell->count++), event, model->type->desc.size);
    else
        cdr_value_discard(model->type, event, 1);
    return status;
}

void cdr_cell_accept(cdr_cell *cell)
{
    const cdr_links *const links = &cell->model->links;
    cdr_cell_touch(cell);
    if (cell->count == 0 && cell->model->initial) /* parameters, as they were added */
        memcpy(cell->values, cell->model->initial, cell->model->type->desc.size);
    for (uint32_t i = 0; cell->before && i < cell->count; i++)
        cdr_links_gather(links, cdr_cell_at(cell, i), cell->before + (size_t)i * links->fixed);
}

void cdr_cell_each(const cdr_cell *cell, const cdr_link *link, cdr_link_visitor *visit,
    void *context)
{
    for (uint32_t i = 0; i < cell->count; i++)
        (void)cdr_link_each(link, cdr_cell_at(cell, i), visit, context);
}
