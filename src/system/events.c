/* Events: a queue for each type, and for each reader a count of those at its front already seen. */
#include "system/commands.h"
#include "types/value.h"

/* The log's last record, if this event may join it. */
static cdr_command *events_open_batch(const cdr_lane *lane, uint32_t queue, const char *site)
{
    if (lane->open_batch == CDR_NO_BATCH)
        return NULL;
    cdr_command *const batch = (cdr_command *)(void *)(lane->log.bytes + lane->open_batch);
    const bool fits =
        batch->target == queue && batch->site == site && batch->count < CDR_COMMAND_MAX_COUNT;
    return fits ? batch : NULL;
}

static bool events_log(cdr_lane *lane, uint32_t queue, const cdr_type *type, const void *event,
    const char *site)
{
    const size_t start = lane->log.used;
    if (!events_open_batch(lane, queue, site)) {
        if (!cdr_log_command(lane, (cdr_command){site, queue, 0, 0, CDR_COMMAND_EMIT, 0}))
            return false;
        lane->open_batch = lane->log.used - sizeof(cdr_command);
    }
    if (!cdr_log_value(lane, type, event)) {
        lane->log.used = start;
        lane->open_batch = CDR_NO_BATCH;
        return false;
    }
    ((cdr_command *)(void *)(lane->log.bytes + lane->open_batch))->count++;
    return true;
}

cadre_status cadre_defer_emit(const cadre_chunk *chunk, uint32_t term, const void *event,
    const char *site)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    const cdr_runner *const runner = lane->runner;
    if (term >= runner->desc->term_count || runner->model->terms[term].kind != CADRE_TERM_EMITS)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "term %lu does not declare an event to emit", (unsigned long)term);
    const uint32_t queue = runner->model->terms[term].cell;
    const cdr_cell_model *const model = runner->parts.store->cells[queue].model;
    if (!event)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_ARGUMENT,
            "cannot emit %s without a value", model->name);
    if (CDR_LIKELY(events_log(lane, queue, model->type, event, site)))
        return CADRE_OK;
    cdr_value_discard(model->type, event, 1);
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_MEMORY,
        "out of memory while queueing event %s", model->name);
}

void cdr_runner_emit(cdr_runner *runner, cdr_cell *queue, unsigned char *events, uint32_t count,
    const char *site)
{
    const cdr_cell_model *const model = queue->model;
    const size_t size = model->type->desc.size;
    if (model->links.count == 0 &&
        cdr_cell_reserve(queue, runner->allocator, (uint64_t)queue->count + count)) {
        memcpy(cdr_cell_at(queue, queue->count), events, count * size);
        queue->count += count;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        void *const event = events + i * size;
        if (!cdr_runner_settle(runner, &model->links, event))
            (void)CDR_FAILURE(&runner->failure, site, CADRE_ERROR_REFERENCE,
                "event %s refers to an entity that was not created", model->name);
        cdr_failure_note(&runner->failure,
            cdr_cell_emit(runner->parts.store, queue, event, cdr_failure_sink(&runner->failure)),
            site);
    }
}

void cdr_runner_receive(cdr_runner *runner)
{
    for (uint32_t i = 0; i < runner->readers.count; i++) {
        const cdr_event_reader *const reader = &runner->readers.items[i];
        const uint32_t seen = *reader->cursor;
        const uint32_t unseen = reader->queue->count - seen;
        *reader->events = (cadre_events){unseen ? cdr_cell_at(reader->queue, seen) : NULL, unseen};
        *reader->cursor = reader->queue->count;
    }
}

void cdr_runner_skip_events(cdr_runner *runner)
{
    cdr_runner_receive(runner);
    if (runner->condition)
        cdr_runner_receive(runner->condition);
}

static void events_trim_queue(cdr_store *store, uint32_t queue)
{
    const cdr_model *const model = store->model;
    uint32_t seen = store->cells[queue].count;
    for (uint32_t i = model->global_count; i < model->cell_count; i++) {
        if (model->cells[i].kind == CDR_CELL_CURSOR && model->cells[i].queue == queue)
            seen = CDR_MIN(seen, *(const uint32_t *)store->cells[i].values);
    }
    if (seen != 0)
        cdr_cell_erase(store, &store->cells[queue], 0, seen);
}

void cdr_events_trim(cdr_store *store)
{
    const cdr_model *const model = store->model;
    for (uint32_t i = model->global_count;
         i < model->cell_count && model->cells[i].kind == CDR_CELL_EVENTS; i++) {
        if (store->cells[i].count != 0)
            events_trim_queue(store, i);
    }
}
