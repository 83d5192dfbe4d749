/* Queries across archetypes: a cached query on each one that has components of the given names. */
#include "query/across.h"
#include "query/cache.h"
#include "world/world.h"

/* Adds the filters that apply to the archetype of `terms`, and says whether it fits. */
static cadre_status across_select(const cadre_named_filter *filters, uint32_t count,
    cdr_terms *terms, bool *fits, cadre_error *error)
{
    bool wants_any = false, has_any = false;
    *fits = false;
    for (uint32_t i = 0; i < count; i++) {
        const cadre_named_filter *const filter = &filters[i];
        const uint32_t component = cdr_across_find(terms->store->model, terms->archetype, filter);
        if (component == CDR_NONE && filter->kind == CADRE_TERM_WITH)
            return CADRE_OK;
        wants_any |= filter->kind == CADRE_TERM_ANY;
        if (component == CDR_NONE)
            continue;
        has_any |= filter->kind == CADRE_TERM_ANY;
        CDR_TRY(cdr_terms_add(terms, (cdr_filter){filter->kind, component, filter->key}, error));
    }
    *fits = has_any || !wants_any;
    return CADRE_OK;
}

static cadre_status across_run(cdr_queries *queries, cdr_terms *terms, cadre_matches *matches,
    cadre_error *error)
{
    cadre_query handle = {0};
    const cadre_slots *list = NULL;
    CDR_TRY(cdr_queries_open(queries, terms, true, &handle, error));
    CDR_TRY(cdr_query_list(cdr_queries_resolve(queries, handle), &list, error));
    *matches = (cadre_matches){{terms->archetype + 1, NULL}, handle, *list};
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
        CDR_TRY(cdr_across_check(model, &filters[i], error));
    uint32_t found = 0;
    for (uint32_t archetype = 0; archetype < model->archetype_count; archetype++) {
        cdr_terms terms;
        bool fits = false;
        cdr_terms_start(&terms, queries->store, archetype);
        cadre_status status = across_select(filters, filter_count, &terms, &fits, error);
        if (fits && found < capacity)
            status = across_run(queries, &terms, &matches[found], error);
        cdr_terms_free(&terms);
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
    if (!cdr_world_writable(world, __func__, NULL))
        return cdr_world_refusal(world);
    if (across_query(world->queries, filters, filter_count, matches, capacity, count,
            &world->scratch) != CADRE_OK)
        return cdr_world_report(world, NULL);
    return CADRE_OK;
}
