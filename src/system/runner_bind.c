/* Binding: each term becomes the pointers that a run needs, once, when the world is made. */
#include "system/runner_bind.h"

static void bind_logged_alignment(cdr_runner *runner, const cdr_type *type)
{
    if (type)
        runner->log_alignment = CDR_MAX(runner->log_alignment, type->desc.alignment);
}

static void bind_logged_type(cdr_runner *runner, const cdr_type *type)
{
    runner->logs = true;
    bind_logged_alignment(runner, type);
}

static cadre_status bind_commands(cdr_runner *runner, uint32_t archetype, cadre_error *error)
{
    const cdr_model *const model = runner->parts.store->model;
    if (!runner->commanded) {
        uint32_t longest = 0;
        for (uint32_t i = 0; i < model->archetype_count; i++)
            longest = CDR_MAX(longest, model->archetypes[i].user_count + 1);
        runner->commanded = CDR_ARENA_NEW(&runner->arena, bool, model->archetype_count);
        runner->row_values = CDR_ARENA_NEW(&runner->arena, const void *, longest);
        if (!runner->commanded || !runner->row_values)
            return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    }
    runner->commanded[archetype] = true;
    const cdr_table *const table = &runner->parts.store->tables[archetype];
    for (uint32_t i = 0; i <= table->model->user_count; i++)
        bind_logged_type(runner, table->components[i].model->type);
    return CADRE_OK;
}

static cadre_status bind_reduction(cdr_runner *runner, uint32_t position, cdr_cell *global,
    cadre_error *error)
{
    const cadre_type *const type = &global->model->type->desc;
    const size_t alignment = CDR_MAX(type->alignment, CDR_CACHE_LINE);
    const cdr_reduction reduction = {
        .term = &runner->model->terms[position],
        .position = position,
        .global = global,
        .stride = cdr_round_up(type->size, alignment),
        .parts = {.alignment = alignment},
    };
    runner->plain = false;
    CDR_BIND_PUSH(runner, reductions, reduction, error);
    return CADRE_OK;
}

/* For globals, reductions and local state. */
static cadre_status bind_cell(cdr_runner *runner, uint32_t position, cadre_error *error)
{
    const cdr_term_model *const term = &runner->model->terms[position];
    cdr_cell *const cell = &runner->parts.store->cells[term->cell];
    runner->args[position] = cell->values;
    if (term->kind == CADRE_TERM_WRITE_GLOBAL || term->kind == CADRE_TERM_LOCAL)
        runner->splits = false;
    if (term->kind != CADRE_TERM_READ_GLOBAL && cell->model->links.count != 0) {
        runner->plain = false;
        CDR_BIND_PUSH(runner, written_cells, cell, error);
    }
    return term->kind == CADRE_TERM_REDUCE ? bind_reduction(runner, position, cell, error)
                                           : CADRE_OK;
}

static cadre_status bind_reader(cdr_runner *runner, const cdr_term_model *term, void **arg,
    cadre_error *error)
{
    cdr_cell *const cells = runner->parts.store->cells;
    const cdr_event_reader reader = {&cells[term->cell], cells[term->cursor].values,
        CDR_ARENA_NEW(&runner->arena, cadre_events, 1)};
    if (!reader.events)
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    *arg = reader.events;
    runner->plain = false;
    CDR_BIND_PUSH(runner, readers, reader, error);
    return CADRE_OK;
}

static cadre_status bind_term(cdr_runner *runner, uint32_t position, cadre_error *error)
{
    const cdr_term_model *const term = &runner->model->terms[position];
    void **const arg = &runner->args[position];
    cdr_view *view;
    cdr_tracker *tracker;
    switch (term->kind) {
    case CADRE_TERM_READ:
    case CADRE_TERM_WRITE:
        return cdr_bind_own_row(runner, position, error);
    case CADRE_TERM_MAYBE_READ:
    case CADRE_TERM_MAYBE_WRITE:
    case CADRE_TERM_LOOKUP:
    case CADRE_TERM_UPDATE:
        CDR_TRY(cdr_bind_view(runner, term, &view, error));
        *arg = view;
        if (view->inserts && view->component->model->links.count != 0)
            bind_logged_alignment(runner, view->component->model->type);
        break;
    case CADRE_TERM_MATCH:
        *arg = CDR_ARENA_NEW(&runner->arena, cadre_slots, 1);
        return cdr_bind_match(runner, term, *arg, error);
    case CADRE_TERM_MATCH_ACROSS:
        return cdr_bind_match_across(runner, term, arg, error);
    case CADRE_TERM_ENTITIES:
    case CADRE_TERM_HOLDERS:
        return cdr_bind_entities(runner, term, arg, error);
    case CADRE_TERM_CHANGES:
        CDR_TRY(cdr_bind_tracker(runner, term, &tracker, error));
        *arg = &tracker->changes;
        break;
    case CADRE_TERM_COMMANDS:
        return bind_commands(runner, term->archetype, error);
    case CADRE_TERM_READ_GLOBAL:
    case CADRE_TERM_WRITE_GLOBAL:
    case CADRE_TERM_REDUCE:
    case CADRE_TERM_LOCAL:
        return bind_cell(runner, position, error);
    case CADRE_TERM_PARAMS:
        *arg = (void *)runner->model->options->params.data;
        break;
    case CADRE_TERM_EMITS:
        bind_logged_type(runner, runner->parts.store->cells[term->cell].model->type);
        break;
    case CADRE_TERM_RECEIVES:
        return bind_reader(runner, term, arg, error);
    case CADRE_TERM_WITH:
    case CADRE_TERM_WITHOUT:
    case CADRE_TERM_ANY:
    case CADRE_TERM_ADDED:
    case CADRE_TERM_CHANGED:
        break;
    }
    return CADRE_OK;
}

cadre_status cdr_runner_bind(cdr_runner *runner, cadre_error *error)
{
    runner->args = CDR_ARENA_NEW(&runner->arena, void *, runner->desc->term_count);
    if (!runner->args)
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    for (uint32_t i = 0; i < runner->desc->term_count; i++)
        CDR_TRY(bind_term(runner, i, error));
    return runner->table ? cdr_bind_rows(runner, error) : CADRE_OK;
}
