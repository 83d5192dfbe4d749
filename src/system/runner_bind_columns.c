/* Binding the terms that reach columns: the own row, and views. */
#include "base/sorted.h"
#include "system/runner_bind.h"

/* Sends inlined code to the functions of chunk.h. */
static const cadre_impl_column bind_unreadable = {0};

cadre_status cdr_bind_column(cdr_runner *runner, cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error)
{
    *column = component->column;
    if (*column)
        return CADRE_OK;
    CDR_TRY(cdr_isotope_ensure(component, key, column, error));
    CDR_BIND_PUSH(runner, pins, *column, error);
    (*column)->pins++;
    return CADRE_OK;
}

static cadre_status bind_written(cdr_runner *runner, cdr_written written, cadre_error *error)
{
    CDR_BIND_PUSH(runner, written, written, error);
    if (written.component->model->links.count != 0 || runner->steady.flag_count == CDR_STEADY_FLAGS)
        runner->plain = false;
    else
        runner->steady.flags[runner->steady.flag_count++] = &written.component->watched;
    return CADRE_OK;
}

static cadre_status bind_new_view(cdr_runner *runner, uint32_t archetype, cdr_view **view,
    cadre_error *error)
{
    *view = CDR_ARENA_NEW(&runner->arena, cdr_view, 1);
    if (!*view)
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    (*view)->base.column = &bind_unreadable;
    (*view)->table = &runner->parts.store->tables[archetype];
    (*view)->link = CDR_NONE;
    CDR_BIND_PUSH(runner, views, *view, error);
    return CADRE_OK;
}

/* Gives a view of an isotope the system's keys. Without any it reaches them all. */
static cadre_status bind_view_keys(cdr_runner *runner, cdr_view *view, cadre_error *error)
{
    const cadre_system_options *const options = runner->model->options;
    cdr_written written = {.component = view->component};
    if (options->key_count == 0)
        return view->edits ? bind_written(runner, written, error) : CADRE_OK;

    uint32_t *const keys = CDR_ARENA_NEW(&runner->arena, uint32_t, options->key_count);
    cdr_column **const columns = CDR_ARENA_NEW(&runner->arena, cdr_column *, options->key_count);
    if (!keys || !columns)
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    memcpy(keys, options->keys, options->key_count * sizeof *keys);
    cdr_sort_numbers(keys, options->key_count);
    view->keys = keys;
    view->columns = columns;
    view->key_count = cdr_sorted_unique(keys, options->key_count);
    for (uint32_t i = 0; i < view->key_count; i++) {
        CDR_TRY(cdr_bind_column(runner, view->component, keys[i], &columns[i], error));
        written.column = columns[i];
        if (view->edits)
            CDR_TRY(bind_written(runner, written, error));
    }
    return CADRE_OK;
}

cadre_status cdr_bind_view(cdr_runner *runner, const cdr_term_model *term, cdr_view **result,
    cadre_error *error)
{
    cdr_component *const component = cdr_bind_component(runner, term);
    CDR_TRY(bind_new_view(runner, component->model->archetype, result, error));
    cdr_view *const view = *result;
    view->component = component;
    view->inserts = term->kind == CADRE_TERM_UPDATE;
    view->edits = view->inserts || term->kind == CADRE_TERM_WRITE;
    if (view->edits)
        runner->splits = false;
    if (component->model->isotope && (view->inserts || term->kind == CADRE_TERM_LOOKUP))
        return bind_view_keys(runner, view, error);

    CDR_TRY(cdr_bind_column(runner, component, term->key, &view->column, error));
    view->base.column = &view->column->head;
    view->keys = &view->column->key;
    view->columns = &view->column;
    view->key_count = 1;
    if (!view->edits && term->kind != CADRE_TERM_MAYBE_WRITE)
        return CADRE_OK;
    const cdr_written written = {
        component, view->column, .own_rows = !view->edits, .direct = view->edits};
    return bind_written(runner, written, error);
}

cadre_status cdr_bind_own_row(cdr_runner *runner, uint32_t position, cadre_error *error)
{
    const cdr_term_model *const term = &runner->model->terms[position];
    cdr_component *const component = cdr_bind_component(runner, term);
    cdr_own_row own = {.term = position};
    CDR_TRY(cdr_bind_column(runner, component, term->key, &own.column, error));
    own.size = own.column->shape.size;
    if (own.size == 0)
        return CADRE_OK;
    CDR_BIND_PUSH(runner, own_rows, own, error);
    if (term->kind == CADRE_TERM_WRITE)
        return bind_written(runner, (cdr_written){component, own.column, .own_rows = true}, error);
    return CADRE_OK;
}

cadre_status cdr_bind_entities(cdr_runner *runner, const cdr_term_model *term, void **arg,
    cadre_error *error)
{
    cdr_view *view;
    CDR_TRY(bind_new_view(runner, term->archetype, &view, error));
    *arg = view;
    if (term->kind == CADRE_TERM_ENTITIES) {
        view->column = view->table->live;
        view->base.column = &view->column->head;
        return CADRE_OK;
    }
    view->component = cdr_bind_component(runner, term);
    view->link = term->link;
    runner->plain = false;
    CDR_BIND_PUSH(runner, holders, view, error);
    return CADRE_OK;
}
