/* Queries on one archetype: handles, the ways to run one, statistics, and revisions. */
#include "query/cache.h"
#include "query/parse.h"
#include "store/component.h"
#include "world/world.h"

static const char *query_site(const cadre_query_desc *desc)
{
    return desc ? desc->archetype.site : NULL;
}

static bool query_read_filter(cadre_world *world, const cadre_filter *filter, const char *site,
    cdr_filters *filters)
{
    const cdr_component *const component = cdr_world_component(world, filter->component);
    if (!component)
        return false;
    const cdr_component_model *const model = component->model;
    cadre_status status;
    if (!cdr_is_filter_kind(filter->kind))
        status = CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "the filter on %s.%s has kind %d, but a query takes only WITH, WITHOUT and ANY",
            component->table->model->name, model->desc.name, (int)filter->kind);
    else if (model->archetype != filters->archetype)
        status =
            CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "a query on %s cannot filter on %s.%s",
                world->store->model->archetypes[filters->archetype].name,
                component->table->model->name, model->desc.name);
    else
        status = cdr_filters_add(filters, (cdr_filter){filter->kind, model->index, filter->key},
            &world->scratch);
    if (status != CADRE_OK)
        cdr_world_report(world, site);
    return status == CADRE_OK;
}

/* If it gives true, cdr_filters_free must follow; if false, it has reported why. */
static bool query_read_desc(cadre_world *world, const cadre_query_desc *desc, cdr_filters *filters)
{
    if (!desc || (desc->filter_count && !desc->filters)) {
        (void)CDR_WORLD_FAIL(world, query_site(desc), CADRE_ERROR_ARGUMENT, "a query's %s NULL",
            desc ? "filters are" : "description is");
        return false;
    }
    const cdr_table *const table = cdr_world_table(world, desc->archetype);
    if (!table)
        return false;
    cdr_filters_start(filters, world->store, table->model->index);
    for (uint32_t i = 0; i < desc->filter_count; i++) {
        if (!query_read_filter(world, &desc->filters[i], desc->archetype.site, filters)) {
            cdr_filters_free(filters);
            return false;
        }
    }
    return true;
}

static cadre_query query_open(cadre_world *world, const cadre_query_desc *desc, bool shared,
    const char *call)
{
    cadre_query handle = {0, 0, query_site(desc)};
    cdr_filters filters;
    if (!cdr_world_at_rest(world, call, handle.site) || !query_read_desc(world, desc, &filters))
        return handle;
    if (cdr_queries_open(world->queries, &filters, shared, &handle, &world->scratch) != CADRE_OK)
        cdr_world_report(world, handle.site);
    cdr_filters_free(&filters);
    return handle;
}

cadre_query cadre_query_lookup(cadre_world *world, const cadre_query_desc *desc)
{
    return query_open(world, desc, true, __func__);
}

cadre_query cadre_query_prepare(cadre_world *world, const cadre_query_desc *desc)
{
    return query_open(world, desc, false, __func__);
}

cadre_query cadre_query_parse(cadre_world *world, const char *text, size_t *position)
{
    cadre_query handle = {0};
    size_t unwanted;
    if (!position)
        position = &unwanted;
    *position = 0;
    if (!cdr_world_at_rest(world, __func__, NULL))
        return handle;
    if (!text) {
        (void)CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT, "a query's text is NULL");
        return handle;
    }
    cdr_filters filters;
    cdr_filters_start(&filters, world->store, 0);
    if (cdr_query_parse(text, &filters, position, &world->scratch) != CADRE_OK ||
        cdr_queries_open(world->queries, &filters, true, &handle, &world->scratch) != CADRE_OK)
        cdr_world_report(world, NULL);
    cdr_filters_free(&filters);
    return handle;
}

CDR_COLD static void query_refuse_handle(cadre_world *world, cadre_query handle)
{
    if (handle.id == 0)
        cdr_world_refuse_handle(world, "query", 0, handle.site);
    else
        (void)CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "the query handle was released, or belongs to another world");
}

/* What a handle names, or NULL with an error reported. */
CDR_INLINE cdr_query *query_named(cadre_world *world, cadre_query handle)
{
    cdr_query *const query = cdr_queries_resolve(world->queries, handle);
    if (CDR_UNLIKELY(!query))
        query_refuse_handle(world, handle);
    return query;
}

static const cdr_query *query_to_read(cadre_world *world, cadre_query handle, const char *call)
{
    return cdr_world_readable(world, call, handle.site) ? query_named(world, handle) : NULL;
}

/* A run observes the clock, which a hook must not do in the middle of another call's writes. */
CDR_INLINE cdr_query *query_to_run(cadre_world *world, cadre_query handle, const char *call)
{
    return cdr_world_at_rest(world, call, handle.site) ? query_named(world, handle) : NULL;
}

cadre_status cadre_query_release(cadre_world *world, cadre_query query)
{
    if (!cdr_world_at_rest(world, __func__, query.site))
        return cdr_world_refusal(world);
    if (query.id == 0)
        return CADRE_OK;
    if (!query_named(world, query))
        return cdr_world_refusal(world);
    cdr_queries_close(world->queries, query);
    return CADRE_OK;
}

cadre_archetype cadre_query_archetype(cadre_world *world, cadre_query query)
{
    const cdr_query *const cached = query_to_read(world, query, __func__);
    return (cadre_archetype){cached ? cached->matcher.table->model->id : 0, query.site};
}

CDR_NOINLINE static cadre_slots query_list_anew(cadre_world *world, cdr_query *query,
    const char *site)
{
    if (cdr_query_refresh(query, &world->scratch) == CADRE_OK &&
        cdr_query_update_list(query, &world->scratch) == CADRE_OK)
        return query->list.view;
    cdr_world_report(world, site);
    return (cadre_slots){0};
}

CDR_INLINE cadre_slots query_list(cadre_world *world, cdr_query *query, const char *site)
{
    if (!cdr_query_is_current(query) || query->list_revision != query->revision)
        return query_list_anew(world, query, site);
    query->hits++;
    return query->list.view;
}

cadre_slots cadre_query_list(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    return cached ? query_list(world, cached, query.site) : (cadre_slots){0};
}

cadre_slots cadre_query_list_in(cadre_world *world, cadre_archetype archetype, cadre_query query)
{
    if (archetype.site)
        query.site = archetype.site;
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached)
        return (cadre_slots){0};
    const cdr_archetype_model *const actual = cached->matcher.table->model;
    if (CDR_LIKELY(actual->id == archetype.id))
        return query_list(world, cached, query.site);
    const cdr_table *const wanted = cdr_world_table(world, archetype);
    if (wanted)
        (void)CDR_WORLD_FAIL(world, query.site, CADRE_ERROR_ARGUMENT,
            "the query is on %s, not on %s", actual->name, wanted->model->name);
    return (cadre_slots){0};
}

cadre_runs cadre_query_runs(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached)
        return (cadre_runs){0};
    if (cdr_query_run(cached, &world->scratch) != CADRE_OK ||
        cdr_query_update_runs(cached, &world->scratch) != CADRE_OK) {
        cdr_world_report(world, query.site);
        return (cadre_runs){0};
    }
    return (cadre_runs){cached->runs.items, cached->runs.count};
}

/* A count has no way to say that memory ran out, and the columns can answer without any. */
CDR_NOINLINE static uint32_t query_copy(cdr_query *query, uint32_t *slots, uint32_t capacity)
{
    if (cdr_query_run(query, NULL) != CADRE_OK)
        return cdr_matcher_scan(&query->matcher, slots, capacity);
    if (capacity)
        cdr_result_copy(&query->result, query->matcher.kernels, slots, capacity);
    return query->result.count;
}

uint32_t cadre_query_count(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached)
        return 0;
    if (!cdr_query_is_current(cached))
        return query_copy(cached, NULL, 0);
    cached->hits++;
    return cached->result.count;
}

static bool query_check_array(cadre_world *world, const uint32_t *slots, uint32_t capacity,
    const char *site)
{
    if (slots || !capacity)
        return true;
    (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT,
        "the array for a query's matches is NULL, but its capacity is not 0");
    return false;
}

uint32_t cadre_query_copy(cadre_world *world, cadre_query query, uint32_t *matches,
    uint32_t capacity)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached || !query_check_array(world, matches, capacity, query.site))
        return 0;
    return query_copy(cached, matches, capacity);
}

uint32_t cadre_query_scan(cadre_world *world, const cadre_query_desc *desc, uint32_t *matches,
    uint32_t capacity)
{
    const char *const site = query_site(desc);
    cdr_filters filters;
    if (!cdr_world_readable(world, __func__, site) ||
        !query_check_array(world, matches, capacity, site) ||
        !query_read_desc(world, desc, &filters))
        return 0;
    cdr_filters_finish(&filters);
    const cadre_allocator *const allocator = &world->store->allocator;
    const size_t source_count = (size_t)filters.count + CDR_IMPLIED_SOURCES;
    cdr_source local[CDR_FILTERS_LOCAL + CDR_IMPLIED_SOURCES];
    cdr_source *const sources =
        filters.count <= CDR_FILTERS_LOCAL ? local : CDR_NEW(allocator, cdr_source, source_count);
    uint32_t count = 0;
    if (sources) {
        const cdr_matcher matcher = cdr_matcher_make(&filters, &world->queries->kernels, sources);
        count = cdr_matcher_scan(&matcher, matches, capacity);
    } else {
        (void)CDR_NO_MEMORY(&world->scratch, "reading the filters of a query");
        cdr_world_report(world, site);
    }
    if (sources != local)
        CDR_DELETE(allocator, sources, source_count);
    cdr_filters_free(&filters);
    return count;
}

bool cadre_query_test(cadre_world *world, cadre_query query, uint32_t slot)
{
    const cdr_query *const cached = query_to_read(world, query, __func__);
    return cached && cdr_matcher_test(&cached->matcher, slot);
}

uint64_t cadre_query_revision(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached)
        return 0;
    if (cdr_query_run(cached, &world->scratch) != CADRE_OK) {
        cdr_world_report(world, query.site);
        return 0;
    }
    return cached->revision;
}

cadre_query_stats cadre_query_describe(cadre_world *world, cadre_query query)
{
    const cdr_query *const cached = query_to_read(world, query, __func__);
    return cached ? cdr_query_stats(cached) : (cadre_query_stats){0};
}

cadre_query_stats cadre_get_query_stats(cadre_world *world)
{
    if (!cdr_world_readable(world, __func__, NULL))
        return (cadre_query_stats){0};
    return cdr_queries_stats(world->queries);
}

/* Revisions of archetypes and components are the store's stamps, as users may read them. */
uint64_t cadre_archetype_revision(cadre_world *world, cadre_archetype archetype)
{
    const cdr_table *const table = cdr_world_table_at_rest(world, __func__, archetype);
    if (!table)
        return 0;
    return cdr_queries_revision(world->queries, table,
        CDR_MAX(table->live->presence.latest, table->deleting->presence.latest));
}

static uint64_t revision_of_component(cadre_world *world, cadre_component handle, uint32_t key,
    bool values, const char *call)
{
    cdr_component *const component =
        cdr_world_at_rest(world, call, handle.site) ? cdr_world_component(world, handle) : NULL;
    if (!component)
        return 0;
    const cdr_column *const column = cdr_component_column(component, key);
    const cdr_column *const presence = component->model->required ? component->table->live : column;
    uint64_t latest = presence ? presence->presence.latest : 0;
    if (values || !component->model->required)
        latest = CDR_MAX(latest, column ? column->blind_until : component->lost_at);
    if (values) {
        /* Systems stamp the values that they write only from now on. */
        component->watched = true;
        if (column)
            latest = CDR_MAX(latest, column->writes.latest);
    }
    return cdr_queries_revision(world->queries, component->table, latest);
}

uint64_t cadre_presence_revision(cadre_world *world, cadre_component component, uint32_t key)
{
    return revision_of_component(world, component, key, false, __func__);
}

uint64_t cadre_value_revision(cadre_world *world, cadre_component component, uint32_t key)
{
    return revision_of_component(world, component, key, true, __func__);
}
