/* What a save leaves out but a running world must keep: transient values, and what observers and
 * the host's watches have seen. Slots do not change in a migration, so a shadow keeps its rows. */
#include "base/names.h"
#include "load/transfer.h"

/* The old store's transient cell of that name, or of one of the former names; or NULL. */
static const cdr_cell *transient_find(const cdr_store *from, cdr_cell_kind kind, const char *name,
    const char *alias)
{
    uint32_t found = cdr_model_find_cell(from->model, kind, name, NULL);
    for (cdr_name former; found == CDR_NONE && cdr_names_next(&alias, &former);)
        found = cdr_name_index_find(&from->model->cell_names, (uint32_t)kind, former);
    return found != CDR_NONE && from->model->cells[found].transient ? &from->cells[found] : NULL;
}

/* What one of the new model's systems or conditions was in the old one, or CDR_NONE. */
static uint32_t transient_former_system(const cdr_transfer *transfer, uint32_t index)
{
    const cdr_model *const model = transfer->to->model;
    const cadre_system_options *const options = model->systems[index].options;
    const uint32_t flag = cdr_model_find_cell(model, CDR_CELL_DISABLED, options->name, NULL);
    const cdr_cell *const old =
        options->observer
            ? transient_find(transfer->from, CDR_CELL_DISABLED, options->name, options->alias)
            : cdr_transfer_source(transfer, flag);
    if (!old)
        return CDR_NONE;
    return index < model->system_count
               ? old->model->system
               : transfer->from->model->systems[old->model->system].condition;
}

/* The old cell of a transient one that the user declares, or that a system has; or NULL. */
static const cdr_cell *transient_source(const cdr_transfer *transfer, const cdr_cell_model *cell)
{
    const cdr_store *const from = transfer->from;
    if (cell->kind == CDR_CELL_GLOBAL) {
        const cdr_cell *const old =
            transient_find(from, cell->kind, cell->name, cell->type->desc.alias);
        /* A former name that is still in use is not this one's to take. */
        const bool taken = old && strcmp(old->model->name, cell->name) != 0 &&
                           cdr_model_find_cell(transfer->to->model, cell->kind, old->model->name,
                               NULL) != CDR_NONE;
        return taken ? NULL : old;
    }
    const uint32_t system = transient_former_system(transfer, cell->system);
    return system != CDR_NONE
               ? transient_find(from, cell->kind, from->model->systems[system].name, NULL)
               : NULL;
}

/* A load would not look at these at all, so one that does not fit is no reason to fail. */
static cadre_status transient_carry_value(cdr_transfer *transfer, const cdr_cell *old,
    cdr_cell *cell)
{
    cdr_mapper *const mapper = &transfer->loader.mapper;
    const cdr_cell_kind kind = cell->model->kind;
    const cdr_fit *fit;
    cdr_path_enter(mapper, cell->model->name);
    mapper->silent = true;
    mapper->unconverted =
        kind != CDR_CELL_GLOBAL && kind != CDR_CELL_LOCAL && kind != CDR_CELL_PARAMS;
    const cadre_status status = cdr_fit_create(mapper, old->model->type, cell->model->type, &fit);
    mapper->silent = mapper->unconverted = false;
    cdr_path_leave(mapper, 0);
    if (status == CADRE_ERROR_INCOMPATIBLE || status == CADRE_ERROR_HOOK)
        return cdr_transfer_report_loss(transfer, cell->model->name,
            "is transient, and starts anew");
    CDR_TRY(status);
    return cdr_transfer_cell(transfer, fit, old, cell);
}

/* An observer that is new to a queue counts its events as seen, as after a load. */
static void transient_carry_cursors(const cdr_transfer *transfer, const cdr_cell *old,
    const cdr_cell *queue)
{
    const cdr_store *const from = transfer->from, *const to = transfer->to;
    for (uint32_t i = queue->model->next_cursor; i != CDR_NONE;
         i = to->model->cells[i].next_cursor) {
        if (!to->model->cells[i].transient)
            continue;
        const uint32_t system = transient_former_system(transfer, to->model->cells[i].system);
        uint32_t known = old->model->next_cursor;
        while (known != CDR_NONE && from->model->cells[known].system != system)
            known = from->model->cells[known].next_cursor;
        *(uint32_t *)to->cells[i].values =
            known != CDR_NONE ? *(const uint32_t *)from->cells[known].values : queue->count;
    }
}

static cadre_status transient_carry_queue(cdr_transfer *transfer, uint32_t index)
{
    const cdr_cell *const old = cdr_transfer_source(transfer, index);
    const cdr_cell *const queue = &transfer->to->cells[index];
    if (!old || old->model->backlog == 0 || queue->model->backlog == 0)
        return CADRE_OK;
    const cdr_cell *const old_backlog = &transfer->from->cells[old->model->backlog];
    cdr_cell *const backlog = &transfer->to->cells[queue->model->backlog];
    CDR_TRY(cdr_transfer_cell(transfer, transfer->loader.cells[index].fit, old_backlog, backlog));
    transient_carry_cursors(transfer, old, queue);
    transient_carry_cursors(transfer, old_backlog, backlog);
    return CADRE_OK;
}

/* The family of the host's watch that a tracker serves; "" if it is on an archetype. */
static const char *transient_watched_family(const cdr_model *model, uint32_t tracker)
{
    const cdr_watch_model *watch = model->watches;
    while (tracker - watch->first_tracker >= watch->tracker_count)
        watch++;
    return watch->shared != CDR_NONE ? model->families[model->shared[watch->shared].family].name
                                     : "";
}

static const cdr_tracker_model *transient_former_tracker(const cdr_transfer *transfer,
    uint32_t index)
{
    const cdr_model *const former = transfer->from->model, *const model = transfer->to->model;
    const cdr_tracker_model *const tracker = &model->trackers[index];
    const bool hosts = tracker->system == CDR_NONE;
    const uint32_t system = hosts ? CDR_NONE : transient_former_system(transfer, tracker->system);
    for (uint32_t i = 0; (hosts || system != CDR_NONE) && i < former->tracker_count; i++) {
        const cdr_tracker_model *const old = &former->trackers[i];
        if (old->system == system && old->key == tracker->key &&
            transfer->succession.components[old->component] == tracker->component &&
            (!hosts || strcmp(transient_watched_family(former, i),
                           transient_watched_family(model, index)) == 0))
            return old;
    }
    return NULL;
}

static cadre_status transient_carry_tracker(cdr_transfer *transfer, uint32_t index)
{
    const cdr_store *const from = transfer->from, *const to = transfer->to;
    const cdr_tracker_model *const tracker = &to->model->trackers[index];
    const cdr_tracker_model *const old = to->model->cells[tracker->removed_weak].transient
                                             ? transient_former_tracker(transfer, index)
                                             : NULL;
    if (!old)
        return CADRE_OK;
    const cdr_fit *const fit = transfer->loader.components[tracker->component].fit;
    CDR_TRY(cdr_transfer_column(transfer, fit, &from->components[old->shadow],
        &to->components[tracker->shadow]));
    CDR_TRY(cdr_transfer_column(transfer, NULL, &from->components[old->stale],
        &to->components[tracker->stale]));
    CDR_TRY(transient_carry_value(transfer, &from->cells[old->removed_weak],
        &to->cells[tracker->removed_weak]));
    return fit ? cdr_transfer_cell(transfer, fit, &from->cells[old->removed_values],
                     &to->cells[tracker->removed_values])
               : CADRE_OK;
}

cadre_status cdr_transfer_transients(cdr_transfer *transfer)
{
    const cdr_model *const model = transfer->to->model;
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        if (cell->kind == CDR_CELL_EVENTS)
            CDR_TRY(transient_carry_queue(transfer, i));
        /* The world itself carries the seed and the time step. */
        if (!cell->transient || cdr_cell_is_queue(cell) || cell->kind == CDR_CELL_CURSOR ||
            cell->kind == CDR_CELL_SIMULATION)
            continue;
        const cdr_cell *const old = transient_source(transfer, cell);
        if (old && old->count != 0)
            CDR_TRY(transient_carry_value(transfer, old, &transfer->to->cells[i]));
    }
    for (uint32_t i = 0; i < model->tracker_count; i++)
        CDR_TRY(transient_carry_tracker(transfer, i));
    return CADRE_OK;
}
