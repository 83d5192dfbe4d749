#include "system/inputs.h"
#include "index/value_index.h"

static cadre_events inputs_unseen(cdr_event_source source)
{
    const uint32_t count = source.queue ? source.queue->count - *source.cursor : 0;
    return (cadre_events){count ? cdr_cell_at(source.queue, *source.cursor) : NULL, count};
}

/* Lists a reader's unseen events as one array. */
static bool inputs_list_events(cdr_event_reader *reader, const cadre_allocator *allocator)
{
    const cadre_events older = inputs_unseen(reader->backlog), newer = inputs_unseen(reader->main);
    *reader->events = older.count != 0 ? older : newer;
    if (CDR_LIKELY(older.count == 0 || newer.count == 0))
        return true;
    const size_t size = reader->main.queue->model->type->desc.size;
    const uint32_t count = older.count + newer.count;
    reader->joined.used = 0;
    unsigned char *const bytes =
        count > older.count ? cdr_buffer_take(&reader->joined, allocator, cdr_bytes(count, size), 1)
                            : NULL;
    if (!bytes)
        return false;
    memcpy(bytes, older.items, older.count * size);
    memcpy(bytes + older.count * size, newer.items, newer.count * size);
    *reader->events = (cadre_events){bytes, count};
    return true;
}

cadre_status cdr_inputs_collect(const cdr_inputs *inputs, cadre_error *error)
{
    for (uint32_t i = 0; i < inputs->readers.count; i++) {
        if (!inputs_list_events(&inputs->readers.items[i], inputs->allocator))
            return CDR_NO_MEMORY(error, "listing events");
    }
    for (uint32_t i = 0; i < inputs->trackers.count; i++)
        CDR_TRY(cdr_tracker_collect(inputs->trackers.items[i], error));
    return CADRE_OK;
}

/* Tells inlined code where a table's arrays are, and whether its matches have no gap. */
static void inputs_show_arrays(const cdr_match_term *term, cadre_slots list)
{
    const bool one_run =
        list.count != 0 && list.items[list.count - 1] - list.items[0] == list.count - 1;
    for (uint32_t i = 0; i < term->array_count; i++) {
        cdr_view *const view = term->arrays[i];
        view->journal.values = view->column->head.values;
        view->journal.first = one_run ? cdr_column_at(view->column, list.items[0]) : NULL;
    }
}

cadre_status cdr_inputs_refresh(const cdr_inputs *inputs, cadre_error *error)
{
    for (uint32_t i = 0; i < inputs->matches.count; i++) {
        const cadre_slots *list;
        CDR_TRY(cdr_query_list_for_system(inputs->matches.items[i].query, &list, error));
        *inputs->matches.items[i].list = *list;
        inputs_show_arrays(&inputs->matches.items[i], *list);
    }
    for (uint32_t i = 0; i < inputs->spaces.count; i++)
        CDR_TRY(cdr_space_refresh(inputs->spaces.items[i], error));
    for (uint32_t i = 0; i < inputs->indexes.count; i++)
        CDR_TRY(cdr_value_index_prepare(inputs->indexes.items[i], error));
    for (uint32_t i = 0; i < inputs->holders.count; i++) {
        cdr_view *const view = inputs->holders.items[i];
        CDR_TRY(cdr_refs_prepare_holders(inputs->refs, view->component->model->index, view->link,
            &view->index, error));
    }
    return inputs->families ? cdr_family_inputs_refresh(inputs->families, error) : CADRE_OK;
}

void cdr_inputs_cancel(const cdr_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->trackers.count; i++)
        cdr_tracker_cancel(inputs->trackers.items[i]);
}

void cdr_inputs_commit(const cdr_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->trackers.count; i++)
        cdr_tracker_commit(inputs->trackers.items[i]);
    cdr_inputs_skip_events(inputs);
}

void cdr_inputs_skip_events(const cdr_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->readers.count; i++) {
        const cdr_event_reader *const reader = &inputs->readers.items[i];
        *reader->main.cursor = reader->main.queue->count;
        if (reader->backlog.queue)
            *reader->backlog.cursor = reader->backlog.queue->count;
    }
}

void cdr_inputs_release(const cdr_inputs *inputs, const cdr_lanes *lanes)
{
    for (uint32_t i = 0; inputs->families && i < lanes->count; i++)
        cdr_gathered_forget(lanes->items[i]->gathered);
    for (uint32_t i = 0; i < inputs->trackers.count; i++)
        cdr_tracker_release(inputs->trackers.items[i]);
}
