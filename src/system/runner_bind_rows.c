/* Binding the terms that choose entities: filters, matches and trackers. */
#include "query/across.h"
#include "system/runner_bind.h"

cadre_status cdr_bind_tracker(cdr_runner *runner, const cdr_term_model *term, cdr_tracker **tracker,
    cadre_error *error)
{
    cdr_store *const store = runner->parts.store;
    runner->plain = false;
    for (uint32_t i = 0; i < runner->trackers.count; i++) {
        *tracker = runner->trackers.items[i];
        if ((*tracker)->model == &store->model->trackers[term->tracker])
            return CADRE_OK;
    }
    cdr_column *column;
    CDR_TRY(cdr_bind_column(runner, cdr_bind_component(runner, term), term->key, &column, error));
    *tracker = CDR_ARENA_NEW(&runner->arena, cdr_tracker, 1);
    if (!*tracker)
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    cdr_tracker_init(*tracker, store, term->tracker, column);
    CDR_BIND_PUSH(runner, trackers, *tracker, error);
    return CADRE_OK;
}

/* What a term asks of a row's presence: WITH, WITHOUT, ANY, or 0 for nothing. */
static cadre_term_kind bind_filter_kind(const cdr_runner *runner, const cdr_term_model *term)
{
    switch (term->kind) {
    case CADRE_TERM_READ:
    case CADRE_TERM_WRITE:
    case CADRE_TERM_WITH:
        return cdr_bind_component(runner, term)->model->required ? (cadre_term_kind)0
                                                                 : CADRE_TERM_WITH;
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
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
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

cadre_status cdr_bind_match(cdr_runner *runner, const cdr_term_model *match, cadre_slots *list,
    cadre_error *error)
{
    runner->plain = false;
    if (!list ||
        !CDR_RESERVE(runner->allocator, &runner->match_terms, runner->match_terms.count + 1ULL))
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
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
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    table->archetype.id = match->archetype + 1;
    table->views = views;
    for (uint32_t i = 0; i < match->term_count; i++) {
        const cdr_term_model *const term = &match->terms[i];
        if (term->kind != CADRE_TERM_READ && term->kind != CADRE_TERM_WRITE)
            continue;
        cdr_view *view;
        CDR_TRY(cdr_bind_view(runner, term, &view, error));
        views[i] = &view->base;
    }
    return cdr_bind_match(runner, match, &table->matches, error);
}

/* A misspelt name would otherwise match nothing, or exclude nothing, without a word. */
static cadre_status bind_check_names(const cdr_runner *runner, const cadre_term *across,
    cadre_error *error)
{
    for (uint32_t i = 0; i < across->term_count; i++) {
        const cadre_term *const term = &across->terms[i];
        const cadre_named_filter filter = {CADRE_TERM_WITH, term->component, term->type, 0};
        const cadre_status status = cdr_across_check(runner->parts.store->model, &filter, error);
        if (status != CADRE_OK) {
            cdr_error_prefix(error, "system '%s': ", runner->model->name);
            return status;
        }
    }
    return CADRE_OK;
}

cadre_status cdr_bind_match_across(cdr_runner *runner, const cdr_term_model *term, void **arg,
    cadre_error *error)
{
    CDR_TRY(bind_check_names(runner, term->desc, error));
    cadre_tables *const all = CDR_ARENA_NEW(&runner->arena, cadre_tables, 1);
    cadre_table *const tables = CDR_ARENA_NEW(&runner->arena, cadre_table, term->term_count);
    if (!all || !tables)
        return CDR_NO_MEMORY(error, CDR_BIND_DOING);
    *all = (cadre_tables){tables, term->term_count};
    *arg = all;
    for (uint32_t i = 0; i < term->term_count; i++)
        CDR_TRY(bind_table(runner, &term->terms[i], &tables[i], error));
    return CADRE_OK;
}

static void bind_deciding_column(cdr_runner *runner, const cdr_column *column)
{
    if (runner->steady.stamp_count == CDR_STEADY_STAMPS)
        runner->plain = false;
    else
        runner->steady.stamps[runner->steady.stamp_count++] = &column->presence.latest;
}

cadre_status cdr_bind_rows(cdr_runner *runner, cadre_error *error)
{
    const cdr_term_model *const terms = runner->model->terms;
    const uint32_t count = runner->desc->term_count;
    for (uint32_t i = 0; i < count; i++) {
        if (terms[i].kind != CADRE_TERM_ADDED && terms[i].kind != CADRE_TERM_CHANGED)
            continue;
        cdr_tracker *tracker;
        CDR_TRY(cdr_bind_tracker(runner, &terms[i], &tracker, error));
        const cdr_row_test test = {terms[i].kind, NULL, tracker};
        CDR_BIND_PUSH(runner, tests, test, error);
    }

    for (uint32_t i = 0; i < count; i++) {
        const cadre_term_kind kind = bind_filter_kind(runner, &terms[i]);
        if (kind == 0)
            continue;
        cdr_column *column;
        CDR_TRY(cdr_bind_column(runner, cdr_bind_component(runner, &terms[i]), terms[i].key,
            &column, error));
        const cdr_row_test test = {kind, column, NULL};
        if (runner->tests.count != 0)
            CDR_BIND_PUSH(runner, tests, test, error);
        else if (!column->shape.required)
            bind_deciding_column(runner, column);
    }
    if (runner->tests.count != 0)
        return CADRE_OK;
    return bind_query(runner, runner->model->archetype, terms, count, &runner->query, error);
}
