#include "system/inputs.h"

cadre_status cdr_inputs_collect(const cdr_inputs *inputs, cadre_error *error)
{
    for (uint32_t i = 0; i < inputs->trackers.count; i++)
        CDR_TRY(cdr_tracker_collect(inputs->trackers.items[i], error));
    return CADRE_OK;
}

cadre_status cdr_inputs_refresh(const cdr_inputs *inputs, cadre_error *error)
{
    for (uint32_t i = 0; i < inputs->matches.count; i++) {
        const cadre_slots *list;
        CDR_TRY(cdr_query_list_for_system(inputs->matches.items[i].query, &list, error));
        *inputs->matches.items[i].list = *list;
    }
    for (uint32_t i = 0; i < inputs->holders.count; i++) {
        cdr_view *const view = inputs->holders.items[i];
        CDR_TRY(cdr_refs_prepare_holders(inputs->refs, view->component->model->index, view->link,
            &view->index, error));
    }
    return CADRE_OK;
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
    cdr_inputs_receive(inputs);
}

void cdr_inputs_receive(const cdr_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->readers.count; i++) {
        const cdr_event_reader *const reader = &inputs->readers.items[i];
        const uint32_t seen = *reader->cursor;
        const uint32_t unseen = reader->queue->count - seen;
        *reader->events = (cadre_events){unseen ? cdr_cell_at(reader->queue, seen) : NULL, unseen};
        *reader->cursor = reader->queue->count;
    }
}

void cdr_inputs_release(const cdr_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->trackers.count; i++)
        cdr_tracker_release(inputs->trackers.items[i]);
}
