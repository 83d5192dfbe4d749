#include "schedule/inbox.h"

#include "types/value.h"

void cdr_inbox_init(cdr_inbox *inbox, const cdr_cell *queue)
{
    *inbox = (cdr_inbox){queue, .waiting.model = queue->model, .taken.model = queue->model};
}

void cdr_inbox_free(cdr_inbox *inbox, const cadre_allocator *allocator)
{
    if (!inbox->queue)
        return;
    cdr_cell_empty(&inbox->waiting, allocator, true);
    cdr_cell_empty(&inbox->taken, allocator, true);
}

static cadre_status inbox_copy(cdr_inbox *inbox, const cadre_allocator *allocator,
    cadre_error *error)
{
    const cdr_cell *const queue = inbox->queue;
    const cdr_type *const type = queue->model->type;
    cdr_cell *const waiting = &inbox->waiting;
    const uint32_t count = queue->count - inbox->seen;
    if (count == 0)
        return CADRE_OK;
    if (!cdr_cell_reserve(waiting, allocator, (uint64_t)waiting->count + count))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY,
            "out of memory while keeping events %s for the host", queue->model->name);
    if (!type->owned) {
        memcpy(cdr_cell_at(waiting, waiting->count), cdr_cell_at(queue, inbox->seen),
            (size_t)count * type->desc.size);
        waiting->count += count;
        inbox->seen += count;
    }
    for (; inbox->seen < queue->count; inbox->seen++, waiting->count++)
        CDR_TRY(cdr_value_copy(type, cdr_cell_at(waiting, waiting->count),
            cdr_cell_at(queue, inbox->seen), allocator, error));
    return CADRE_OK;
}

/* A tick's events are kept or lost together, so a host that asks after each tick never loses one.
 * And what it gets has no gap, since nothing is kept after a loss. */
cadre_status cdr_inbox_collect(cdr_inbox *inbox, const cadre_allocator *allocator,
    cadre_error *error)
{
    if (inbox->waiting.count < inbox->queue->model->max_waiting)
        return inbox_copy(inbox, allocator, error);
    const uint32_t count = inbox->queue->count - inbox->seen;
    inbox->unreported |= inbox->lost == 0 && count != 0;
    inbox->lost += count;
    inbox->seen += count;
    return CADRE_OK;
}

cadre_status cdr_inbox_describe_loss(const cdr_inbox *inbox, cadre_error *error)
{
    const cdr_cell_model *const model = inbox->queue->model;
    return CDR_FAIL(error, CADRE_ERROR_LIMIT,
        "the host has lost %llu events %s, since it left %u or more waiting; take them more often, "
        "or raise '.max_waiting'",
        (unsigned long long)inbox->lost, model->name, model->max_waiting);
}

cadre_status cdr_inbox_take(cdr_inbox *inbox, const cadre_allocator *allocator,
    cadre_events *events, cadre_error *error)
{
    cdr_cell_empty(&inbox->taken, allocator, false);
    CDR_TRY(inbox->lost == 0 ? inbox_copy(inbox, allocator, error)
                             : cdr_inbox_collect(inbox, allocator, error));
    const cdr_cell full = inbox->waiting;
    inbox->waiting = inbox->taken;
    inbox->taken = full;
    *events = (cadre_events){full.count != 0 ? full.values : NULL, full.count};
    const cadre_status status = inbox->lost != 0 ? cdr_inbox_describe_loss(inbox, error) : CADRE_OK;
    inbox->lost = 0;
    return status;
}

void cdr_inbox_reset(cdr_inbox *inbox)
{
    if (!inbox->queue)
        return;
    cdr_value_drop(inbox->queue->model->type, inbox->waiting.values, inbox->waiting.count);
    inbox->waiting.count = 0;
    inbox->seen = inbox->queue->count;
    inbox->lost = 0;
}
