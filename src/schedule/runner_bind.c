/* Binding: each term becomes the pointers that a run needs, once, when the world is made. */
#include "schedule/runner_state.h"

#include <stdlib.h>

#define BIND_DOING "binding a system"

/* Adds to one of the runner's arrays, or returns from the calling function. */
#define BIND_PUSH(runner, array, value, error)                       \
    do {                                                             \
        if (!CDR_PUSH((runner)->allocator, &(runner)->array, value)) \
            return CDR_NO_MEMORY(error, BIND_DOING);                 \
    } while (0)

/* Sends inlined code to the functions of chunk.h. */
static const cadre_impl_column bind_unreadable = {0};

static cdr_component *bind_component(const cdr_runner *runner, const cdr_term_model *term)
{
    return &runner->parts.store->components[term->component];
}

/* The column of a component, or of one key of an isotope, which then lasts as the runner does. */
static cadre_status bind_column(cdr_runner *runner, cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error)
{
    *column = component->column;
    if (*column)
        return CADRE_OK;
    CDR_TRY(cdr_isotope_ensure(component, key, column, error));
    BIND_PUSH(runner, pins, *column, error);
    (*column)->pins++;
    return CADRE_OK;
}

static cadre_status bind_written(cdr_runner *runner, cdr_written written, cadre_error *error)
{
    BIND_PUSH(runner, written, written, error);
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
        return CDR_NO_MEMORY(error, BIND_DOING);
    (*view)->base.column = &bind_unreadable;
    (*view)->table = &runner->parts.store->tables[archetype];
    (*view)->link = CDR_NONE;
    BIND_PUSH(runner, views, *view, error);
    return CADRE_OK;
}

static int bind_compare_keys(const void *a, const void *b)
{
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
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
        return CDR_NO_MEMORY(error, BIND_DOING);
    memcpy(keys, options->keys, options->key_count * sizeof *keys);
    qsort(keys, options->key_count, sizeof *keys, bind_compare_keys);
    view->keys = keys;
    view->columns = columns;
    for (uint32_t i = 0; i < options->key_count; i++) {
        if (view->key_count != 0 && keys[view->key_count - 1] == keys[i])
            continue;
        const uint32_t at = view->key_count++;
        keys[at] = keys[i];
        CDR_TRY(bind_column(runner, view->component, keys[at], &columns[at], error));
        written.column = columns[at];
        if (view->edits)
            CDR_TRY(bind_written(runner, written, error));
    }
    return CADRE_OK;
}

/* For MAYBE_READ, MAYBE_WRITE, LOOKUP, UPDATE, and a READ or WRITE under MATCH_ACROSS. */
static cadre_status bind_view(cdr_runner *runner, const cdr_term_model *term, cdr_view **result,
    cadre_error *error)
{
    cdr_component *const component = bind_component(runner, term);
    CDR_TRY(bind_new_view(runner, component->model->archetype, result, error));
    cdr_view *const view = *result;
    view->component = component;
    view->inserts = term->kind == CADRE_TERM_UPDATE;
    view->edits = view->inserts || term->kind == CADRE_TERM_WRITE;
    if (view->edits)
        runner->splits = false;
    if (component->model->isotope && (view->inserts || term->kind == CADRE_TERM_LOOKUP))
        return bind_view_keys(runner, view, error);

    CDR_TRY(bind_column(runner, component, term->key, &view->column, error));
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

static cadre_status bind_own_row(cdr_runner *runner, uint32_t position, cadre_error *error)
{
    const cdr_term_model *const term = &runner->model->terms[position];
    cdr_component *const component = bind_component(runner, term);
    cdr_own_row own = {.term = position};
    CDR_TRY(bind_column(runner, component, term->key, &own.column, error));
    own.size = own.column->shape.size;
    if (own.size == 0)
        return CADRE_OK;
    BIND_PUSH(runner, own_rows, own, error);
    if (term->kind == CADRE_TERM_WRITE)
        return bind_written(runner, (cdr_written){component, own.column, .own_rows = true}, error);
    return CADRE_OK;
}

static cadre_status bind_tracker(cdr_runner *runner, const cdr_term_model *term,
    cdr_tracker **tracker, cadre_error *error)
{
    cdr_store *const store = runner->parts.store;
    runner->plain = false;
    for (uint32_t i = 0; i < runner->trackers.count; i++) {
        *tracker = runner->trackers.items[i];
        if ((*tracker)->model == &store->model->trackers[term->tracker])
            return CADRE_OK;
    }
    cdr_column *column;
    CDR_TRY(bind_column(runner, bind_component(runner, term), term->key, &column, error));
    *tracker = CDR_ARENA_NEW(&runner->arena, cdr_tracker, 1);
    if (!*tracker)
        return CDR_NO_MEMORY(error, BIND_DOING);
    cdr_tracker_init(*tracker, store, term->tracker, column);
    BIND_PUSH(runner, trackers, *tracker, error);
    return CADRE_OK;
}

/* What a term asks of a row's presence: WITH, WITHOUT, ANY, or 0 for nothing. */
static cadre_term_kind bind_filter_kind(const cdr_runner *runner, const cdr_term_model *term)
{
    switch (term->kind) {
    case CADRE_TERM_READ:
    case CADRE_TERM_WRITE:
    case CADRE_TERM_WITH:
        return bind_component(runner, term)->model->required ? (cadre_term_kind)0 : CADRE_TERM_WITH;
    case CADRE_TERM_WITHOUT:
    case CADRE_TERM_ANY:
        return term->kind;
    default:
        return (cadre_term_kind)0;
    }
}

static cadre_status bind_query(cdr_runner *runner, uint32_t archetype, const cdr_term_model *terms,
    uint32_t term_count, cdr_query **query, cadre_error *error)
{
    cdr_filter *const filters = CDR_NEW(runner->allocator, cdr_filter, term_count);
    if (!filters)
        return CDR_NO_MEMORY(error, BIND_DOING);
    uint32_t count = 0;
    for (uint32_t i = 0; i < term_count; i++) {
        const cadre_term_kind kind = bind_filter_kind(runner, &terms[i]);
        if (kind != 0)
            filters[count++] = (cdr_filter){kind, terms[i].component, terms[i].key};
    }
    const cadre_status status =
        cdr_query_acquire(runner->parts.queries, archetype, filters, count, query, error);
    CDR_DELETE(runner->allocator, filters, term_count);
    return status;
}

static cadre_status bind_match(cdr_runner *runner, const cdr_term_model *match, cadre_slots *list,
    cadre_error *error)
{
    runner->plain = false;
    if (!list ||
        !CDR_RESERVE(runner->allocator, &runner->match_terms, runner->match_terms.count + 1ULL))
        return CDR_NO_MEMORY(error, BIND_DOING);
    cdr_query *query;
    CDR_TRY(bind_query(runner, match->archetype, match->terms, match->term_count, &query, error));
    runner->match_terms.items[runner->match_terms.count++] = (cdr_match_term){query, list};
    return CADRE_OK;
}

static cadre_status bind_table(cdr_runner *runner, const cdr_term_model *match, cadre_table *table,
    cadre_error *error)
{
    const cadre_view **const views =
        CDR_ARENA_NEW(&runner->arena, const cadre_view *, match->term_count);
    if (!views)
        return CDR_NO_MEMORY(error, BIND_DOING);
    table->archetype.id = match->archetype + 1;
    table->views = views;
    for (uint32_t i = 0; i < match->term_count; i++) {
        const cdr_term_model *const term = &match->terms[i];
        if (term->kind != CADRE_TERM_READ && term->kind != CADRE_TERM_WRITE)
            continue;
        cdr_view *view;
        CDR_TRY(bind_view(runner, term, &view, error));
        views[i] = &view->base;
    }
    return bind_match(runner, match, &table->matches, error);
}

static cadre_status bind_match_across(cdr_runner *runner, const cdr_term_model *term, void **arg,
    cadre_error *error)
{
    cadre_tables *const all = CDR_ARENA_NEW(&runner->arena, cadre_tables, 1);
    cadre_table *const tables = CDR_ARENA_NEW(&runner->arena, cadre_table, term->term_count);
    if (!all || !tables)
        return CDR_NO_MEMORY(error, BIND_DOING);
    *all = (cadre_tables){tables, term->term_count};
    *arg = all;
    for (uint32_t i = 0; i < term->term_count; i++)
        CDR_TRY(bind_table(runner, &term->terms[i], &tables[i], error));
    return CADRE_OK;
}

/* For ENTITIES and HOLDERS. */
static cadre_status bind_entities(cdr_runner *runner, const cdr_term_model *term, void **arg,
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
    view->component = bind_component(runner, term);
    view->link = term->link;
    runner->plain = false;
    BIND_PUSH(runner, holders, view, error);
    return CADRE_OK;
}

static void bind_logged_type(cdr_runner *runner, const cdr_type *type)
{
    runner->logs = true;
    if (type)
        runner->log_alignment = CDR_MAX(runner->log_alignment, type->desc.alignment);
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
            return CDR_NO_MEMORY(error, BIND_DOING);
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
    BIND_PUSH(runner, reductions, reduction, error);
    return CADRE_OK;
}

/* For globals, reductions and local state. */
static cadre_status bind_cell(cdr_runner *runner, uint32_t position, cadre_error *error)
{
    const cdr_term_model *const term = &runner->model->terms[position];
    cdr_cell *const cell = &runner->parts.store->cells[term->cell];
    runner->args[position] = cell->values;
    if (cell->model->pinned || term->kind == CADRE_TERM_WRITE_GLOBAL ||
        term->kind == CADRE_TERM_LOCAL)
        runner->splits = false;
    if (term->kind != CADRE_TERM_READ_GLOBAL && cell->model->links.count != 0) {
        runner->plain = false;
        BIND_PUSH(runner, written_cells, cell, error);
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
        return CDR_NO_MEMORY(error, BIND_DOING);
    *arg = reader.events;
    runner->plain = false;
    BIND_PUSH(runner, readers, reader, error);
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
        return bind_own_row(runner, position, error);
    case CADRE_TERM_MAYBE_READ:
    case CADRE_TERM_MAYBE_WRITE:
    case CADRE_TERM_LOOKUP:
    case CADRE_TERM_UPDATE:
        CDR_TRY(bind_view(runner, term, &view, error));
        *arg = view;
        break;
    case CADRE_TERM_MATCH:
        *arg = CDR_ARENA_NEW(&runner->arena, cadre_slots, 1);
        return bind_match(runner, term, *arg, error);
    case CADRE_TERM_MATCH_ACROSS:
        return bind_match_across(runner, term, arg, error);
    case CADRE_TERM_ENTITIES:
    case CADRE_TERM_HOLDERS:
        return bind_entities(runner, term, arg, error);
    case CADRE_TERM_CHANGES:
        CDR_TRY(bind_tracker(runner, term, &tracker, error));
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

static void bind_deciding_column(cdr_runner *runner, const cdr_column *column)
{
    if (runner->steady.stamp_count == CDR_STEADY_STAMPS)
        runner->plain = false;
    else
        runner->steady.stamps[runner->steady.stamp_count++] = &column->presence.latest;
}

/* The rows come from a tracker if an ADDED or a CHANGED narrows them, else from a query. */
static cadre_status bind_rows(cdr_runner *runner, cadre_error *error)
{
    const cdr_term_model *const terms = runner->model->terms;
    const uint32_t count = runner->desc->term_count;
    for (uint32_t i = 0; i < count; i++) {
        if (terms[i].kind != CADRE_TERM_ADDED && terms[i].kind != CADRE_TERM_CHANGED)
            continue;
        cdr_tracker *tracker;
        CDR_TRY(bind_tracker(runner, &terms[i], &tracker, error));
        const cdr_row_test test = {terms[i].kind, NULL, tracker};
        BIND_PUSH(runner, tests, test, error);
    }

    for (uint32_t i = 0; i < count; i++) {
        const cadre_term_kind kind = bind_filter_kind(runner, &terms[i]);
        if (kind == 0)
            continue;
        cdr_column *column;
        CDR_TRY(bind_column(runner, bind_component(runner, &terms[i]), terms[i].key, &column,
            error));
        const cdr_row_test test = {kind, column, NULL};
        if (runner->tests.count != 0)
            BIND_PUSH(runner, tests, test, error);
        else if (!column->shape.required)
            bind_deciding_column(runner, column);
    }
    if (runner->tests.count != 0)
        return CADRE_OK;
    return bind_query(runner, runner->model->archetype, terms, count, &runner->query, error);
}

cadre_status cdr_runner_bind(cdr_runner *runner, cadre_error *error)
{
    runner->args = CDR_ARENA_NEW(&runner->arena, void *, runner->desc->term_count);
    if (!runner->args)
        return CDR_NO_MEMORY(error, BIND_DOING);
    for (uint32_t i = 0; i < runner->desc->term_count; i++)
        CDR_TRY(bind_term(runner, i, error));
    return runner->table ? bind_rows(runner, error) : CADRE_OK;
}
