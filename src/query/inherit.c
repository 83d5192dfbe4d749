/* The handles of queries in a migration. Each goes on with the successors of what it names, or ends
 * if one of those has none. */
#include "query/cache.h"
#include "query/family.h"
#include "schema/families.h"

/* What a filter's component has become among those of `filters`' archetype or family. */
static uint32_t inherit_component(const cdr_succession *succession, const cdr_filters *filters,
    uint32_t component)
{
    if (!filters->family)
        return succession->components[component];
    const cdr_shared_model *const shared = &succession->former->shared[component];
    const uint32_t sample = succession->components[shared->sample];
    return cdr_model_find_shared(succession->model, filters->family->index,
        sample != CDR_NONE ? succession->model->components[sample].desc.name : shared->desc.name,
        NULL);
}

/* Fills `filters`, which have been started. `*whole` says whether the query has a successor. */
static cadre_status inherit_filters(const cdr_succession *succession, const cdr_query *former,
    cdr_filters *filters, bool *whole, cadre_error *error)
{
    *whole = filters->archetype != CDR_NONE;
    if (former->family) {
        const uint32_t family =
            cdr_model_find_family(succession->model, former->family->model->name, NULL);
        *whole = family != CDR_NONE;
        cdr_filters_widen(filters, *whole ? &succession->model->families[family] : NULL);
    }
    for (uint32_t i = 0; *whole && i < former->filter_count; i++) {
        cdr_filter filter = cdr_filter_unpack(former->filters[i]);
        if (filter.component != CDR_NONE) {
            filter.component = inherit_component(succession, filters, filter.component);
            *whole = filter.component != CDR_NONE;
        }
        CDR_TRY(cdr_filters_add(filters, filter, error));
    }
    return CADRE_OK;
}

/* A revision that a host has seen must not come again. A family's is the sum of its members'. */
static void inherit_revision(cdr_query *query, const cdr_query *former)
{
    uint64_t seen = former->revision;
    for (uint32_t i = 0; former->family && i < former->family->model->member_count; i++)
        seen += former->family->members[i].query->revision;
    cdr_query *const counter = query->family ? query->family->members[0].query : query;
    counter->revision = counter->counted_revision = CDR_MAX(counter->revision, seen + 1);
}

static cadre_status inherit_query(cdr_queries *queries, const cdr_succession *succession,
    const cdr_query *former, cdr_query **query, cadre_error *error)
{
    cdr_filters filters;
    cdr_filters_start(&filters, queries->store,
        succession->archetypes[former->matcher.table->model->index]);
    bool whole;
    cadre_status status = inherit_filters(succession, former, &filters, &whole, error);
    if (status == CADRE_OK && whole) {
        *query = cdr_queries_hold(queries, &filters);
        if (*query)
            inherit_revision(*query, former);
        else
            status = CDR_NO_MEMORY(error, "keeping the handles of queries");
    }
    cdr_filters_free(&filters);
    return status;
}

cadre_status cdr_queries_inherit(cdr_queries *queries, const cdr_queries *former,
    const cdr_succession *succession, cadre_error *error)
{
    if (!CDR_EXTEND(&queries->store->allocator, &queries->handles, former->handles.count))
        return CDR_NO_MEMORY(error, "keeping the handles of queries");
    queries->issued = former->issued;
    for (uint32_t id = former->handles.count; id > 0; id--) {
        const cdr_query_handle *const old = &former->handles.items[id - 1];
        cdr_query_handle *const handle = &queries->handles.items[id - 1];
        handle->generation = old->generation;
        if (old->query)
            CDR_TRY(inherit_query(queries, succession, old->query, &handle->query, error));
        if (!handle->query) {
            handle->next_free = queries->free_handle;
            queries->free_handle = id;
            queries->free_count++;
        } else if (old->query && old->query->shared_handle == id) {
            handle->query->shared_handle = id;
        }
    }
    return CADRE_OK;
}
