/* Queries across archetypes: a cached query on each one that has components of the given names. */
#include "query/cache.h"
#include "schema/across.h"
#include "world/world.h"

static cadre_term across_term_of(const cadre_named_filter *filter)
{
    return (cadre_term){.kind = filter->kind, .component = filter->name, .type = filter->type};
}

static cadre_status across_check_filter(const cdr_model *model, const cadre_named_filter *filter,
    cadre_error *error)
{
    if (!filter->name || (filter->type && !filter->type->name))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "a filter of a query across archetypes, or its type, has no name");
    if (!cdr_is_filter_kind(filter->kind))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the filter on '%s' has kind %d, but a query takes only WITH, WITHOUT and ANY",
            filter->name, (int)filter->kind);
    const cadre_term term = across_term_of(filter);
    return cdr_across_check(model, &term, error);
}

/* Adds the filters that apply to the archetype of `selected`, and says whether it fits. */
static cadre_status across_select(const cadre_named_filter *filters, uint32_t count,
    cdr_filters *selected, bool *fits, cadre_error *error)
{
    cdr_across_tally tally = {0};
    for (uint32_t i = 0; i < count && !tally.lacks_needed; i++) {
        const cadre_term term = across_term_of(&filters[i]);
        const uint32_t found =
            cdr_across_match(selected->store->model, selected->archetype, &term, &tally);
        if (found != CDR_NONE)
            CDR_TRY(cdr_filters_add(selected, (cdr_filter){term.kind, found, filters[i].key},
                error));
    }
    *fits = cdr_across_fits(&tally);
    return CADRE_OK;
}

static cadre_status across_run(cdr_queries *queries, cdr_filters *selected, cadre_matches *matches,
    cadre_error *error)
{
    cadre_query handle = {0};
    const cadre_slots *list = NULL;
    CDR_TRY(cdr_queries_open(queries, selected, true, &handle, error));
    CDR_TRY(cdr_query_list(cdr_queries_resolve(queries, handle), &list, error));
    *matches = (cadre_matches){
        cdr_archetype_handle(queries->store->model, selected->archetype, NULL), handle, *list};
    return CADRE_OK;
}

static cadre_status across_query(cdr_queries *queries, const cadre_named_filter *filters,
    uint32_t filter_count, cadre_matches *matches, uint32_t capacity, uint32_t *count,
    cadre_error *error)
{
    const cdr_model *const model = queries->store->model;
    if (!count || (filter_count && !filters) || (capacity && !matches))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the filters, the matches or the count of a query across archetypes is NULL");
    for (uint32_t i = 0; i < filter_count; i++)
        CDR_TRY(across_check_filter(model, &filters[i], error));
    uint32_t found = 0;
    for (uint32_t archetype = 0; archetype < model->archetype_count; archetype++) {
        cdr_filters selected;
        bool fits = false;
        cdr_filters_start(&selected, queries->store, archetype);
        cadre_status status = across_select(filters, filter_count, &selected, &fits, error);
        if (fits && found < capacity)
            status = across_run(queries, &selected, &matches[found], error);
        cdr_filters_free(&selected);
        CDR_TRY(status);
        found += fits;
    }
    *count = found;
    return CADRE_OK;
}

cadre_status cadre_query_across(cadre_world *world, const cadre_named_filter *filters,
    uint32_t filter_count, cadre_matches *matches, uint32_t capacity, uint32_t *count)
{
    if (count)
        *count = 0;
    if (!cdr_world_at_rest(world, __func__, NULL))
        return cdr_world_refusal(world);
    if (across_query(world->queries, filters, filter_count, matches, capacity, count,
            &world->scratch) != CADRE_OK)
        return cdr_world_report(world, NULL);
    return CADRE_OK;
}
