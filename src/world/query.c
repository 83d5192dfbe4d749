/* Queries on one archetype or family: handles, the ways to run one, statistics, and revisions. */
#include "query/cache.h"
#include "query/family.h"
#include "query/parse.h"
#include "store/component.h"
#include "world/family.h"

#include <cadre/family.h>

static const char *query_site(const cadre_query_desc *desc)
{
    return desc ? desc->archetype.site : NULL;
}

/* Says why the component of a filter is not one of the query's archetype or family. */
CDR_COLD static void query_refuse_component(cadre_world *world, cadre_component handle,
    const char *site, const cdr_filters *filters)
{
    const cdr_shared_model *const shared = cdr_world_shared_model(world, handle);
    const cdr_component *const component = shared ? NULL : cdr_world_component(world, handle);
    if (shared || component)
        (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT,
            "a query on %s cannot filter on %s.%s", cdr_filters_subject(filters),
            shared ? world->store->model->families[shared->family].name
                   : component->table->model->name,
            shared ? shared->desc.name : component->model->desc.name);
}

/* The index that a filter has for the component, or CDR_NONE. */
static uint32_t query_find_component(const cdr_filters *filters, cadre_component handle)
{
    const cdr_model *const model = filters->store->model;
    if (filters->family) {
        const uint32_t shared = cdr_shared_index(model, handle.id);
        return shared != CDR_NONE && model->shared[shared].family == filters->family->index
                   ? shared
                   : CDR_NONE;
    }
    const uint32_t own = cdr_visible_component_index(model, handle.id);
    return own != CDR_NONE && model->components[own].archetype == filters->archetype ? own
                                                                                     : CDR_NONE;
}

static bool query_read_filter(cadre_world *world, const cadre_filter *filter, const char *site,
    cdr_filters *filters)
{
    const uint32_t component = query_find_component(filters, filter->component);
    if (component == CDR_NONE) {
        query_refuse_component(world, filter->component, site, filters);
        return false;
    }
    cadre_status status;
    if (!cdr_is_filter_kind(filter->kind))
        status = CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "the filter on %s.%s has kind %d, but a query takes only WITH, WITHOUT and ANY",
            cdr_filters_subject(filters), cdr_filters_describe(filters, component)->name,
            (int)filter->kind);
    else
        status = cdr_filters_add(filters, (cdr_filter){filter->kind, component, filter->key},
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
    cdr_filters_start(filters, world->store,
        cdr_archetype_index(world->store->model, desc->archetype.id));
    if (CDR_UNLIKELY(filters->archetype == CDR_NONE)) {
        cdr_filters_widen(filters, cdr_world_family(world, desc->archetype));
        if (!filters->family)
            return false;
    }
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

static const char *query_subject(const cdr_query *query)
{
    return query->family ? query->family->model->name : query->matcher.table->model->name;
}

CDR_COLD static void query_refuse_form(cadre_world *world, const char *subject, bool wants_family,
    const char *site)
{
    (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT,
        "the query is on the %s %s, so its matches are %s", wants_family ? "archetype" : "family",
        subject, wants_family ? "slots, and no references" : "references, and no slots");
}

/* Whether there is a query, and it is on a family just if that is wanted. */
CDR_INLINE bool query_has_form(cadre_world *world, const cdr_query *query, bool family,
    const char *site)
{
    if (CDR_LIKELY(query && (query->family != NULL) == family))
        return true;
    if (query)
        query_refuse_form(world, query_subject(query), family, site);
    return false;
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
    if (cached && cached->family)
        return (cadre_archetype){cached->family->model->id, query.site};
    return (cadre_archetype){cached ? cached->matcher.table->model->id : 0, query.site};
}

CDR_NOINLINE static cadre_slots query_list_anew(cadre_world *world, cdr_query *query,
    const char *site)
{
    if (!query_has_form(world, query, false, site))
        return (cadre_slots){0};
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
    if (CDR_LIKELY(cached->matcher.table->model->id == archetype.id))
        return query_list(world, cached, query.site);
    const cdr_table *const wanted = cdr_world_table(world, archetype);
    if (wanted)
        (void)CDR_WORLD_FAIL(world, query.site, CADRE_ERROR_ARGUMENT,
            "the query is on %s, not on %s", query_subject(cached), wanted->model->name);
    return (cadre_slots){0};
}

cadre_family_refs cadre_query_list_refs(cadre_world *world, cadre_archetype family,
    cadre_query query)
{
    cadre_family_refs list = {NULL, 0};
    if (family.site)
        query.site = family.site;
    cdr_query *const cached = query_to_run(world, query, __func__);
    const cdr_family_model *const wanted = cached ? cdr_world_family(world, family) : NULL;
    if (!wanted)
        return list;
    if (!cached->family || cached->family->model != wanted)
        (void)CDR_WORLD_FAIL(world, query.site, CADRE_ERROR_ARGUMENT,
            "the query is on %s, not on %s", query_subject(cached), wanted->name);
    else if (cdr_family_query_list(cached, &list, &world->scratch) != CADRE_OK)
        cdr_world_report(world, query.site);
    return list;
}

cadre_runs cadre_query_runs(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!query_has_form(world, cached, false, query.site))
        return (cadre_runs){0};
    if (cdr_query_run(cached, &world->scratch) != CADRE_OK ||
        cdr_query_update_runs(cached, &world->scratch) != CADRE_OK) {
        cdr_world_report(world, query.site);
        return (cadre_runs){0};
    }
    return (cadre_runs){cached->runs.items, cached->runs.count};
}

uint32_t cadre_query_count(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached)
        return 0;
    if (!cdr_query_is_current(cached))
        return cached->family ? cdr_family_query_copy(cached, NULL, 0)
                              : cdr_query_copy(cached, NULL, 0);
    cached->hits++;
    return cached->result.count;
}

static bool query_check_array(cadre_world *world, const void *matches, uint32_t capacity,
    const char *site)
{
    if (matches || !capacity)
        return true;
    (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT,
        "the array for a query's matches is NULL, but its capacity is not 0");
    return false;
}

uint32_t cadre_query_copy(cadre_world *world, cadre_query query, uint32_t *matches,
    uint32_t capacity)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!query_has_form(world, cached, false, query.site) ||
        !query_check_array(world, matches, capacity, query.site))
        return 0;
    return cdr_query_copy(cached, matches, capacity);
}

uint32_t cadre_query_copy_refs(cadre_world *world, cadre_query query, cadre_family_ref *matches,
    uint32_t capacity)
{
    const cdr_query *const cached = query_to_run(world, query, __func__);
    if (!query_has_form(world, cached, true, query.site) ||
        !query_check_array(world, matches, capacity, query.site))
        return 0;
    return cdr_family_query_copy(cached, matches, capacity);
}

static cadre_status query_scan_table(cadre_world *world, cdr_filters *filters, uint32_t *matches,
    uint32_t capacity, uint32_t *count)
{
    cdr_filters_finish(filters);
    const cadre_allocator *const allocator = &world->store->allocator;
    const size_t source_count = (size_t)filters->count + CDR_IMPLIED_SOURCES;
    cdr_source local[CDR_FILTERS_LOCAL + CDR_IMPLIED_SOURCES];
    cdr_source *const sources =
        filters->count <= CDR_FILTERS_LOCAL ? local : CDR_NEW(allocator, cdr_source, source_count);
    if (!sources)
        return CDR_NO_MEMORY(&world->scratch, "reading the filters of a query");
    const cdr_matcher matcher = cdr_matcher_make(filters, &world->queries->kernels, sources);
    *count = cdr_matcher_scan(&matcher, matches, capacity);
    if (sources != local)
        CDR_DELETE(allocator, sources, source_count);
    return CADRE_OK;
}

static cadre_status query_scan_family(cadre_world *world, const cdr_filters *filters,
    cadre_family_ref *matches, uint32_t capacity, uint32_t *total)
{
    for (uint32_t i = 0; i < filters->family->member_count; i++) {
        const uint32_t room = capacity - CDR_MIN(*total, capacity);
        cadre_family_ref *const rest = room ? matches + *total : NULL;
        uint32_t count = 0;
        cdr_filters own;
        cadre_status status = cdr_filters_narrow(filters, i, &own, &world->scratch);
        if (status == CADRE_OK)
            status = query_scan_table(world, &own, (uint32_t *)rest, room, &count);
        cdr_filters_free(&own);
        CDR_TRY(status);
        cdr_widen_in_place(rest, CDR_MIN(count, room), i);
        *total += CDR_MIN(count, UINT32_MAX - *total);
    }
    return CADRE_OK;
}

/* `matches` are references for a `family`, and else slots. */
static uint32_t query_scan(cadre_world *world, const cadre_query_desc *desc, bool family,
    void *matches, uint32_t capacity, const char *call)
{
    const char *const site = query_site(desc);
    cdr_filters filters;
    if (!cdr_world_readable(world, call, site) ||
        !query_check_array(world, matches, capacity, site) ||
        !query_read_desc(world, desc, &filters))
        return 0;
    uint32_t count = 0;
    if (family != (filters.family != NULL)) {
        query_refuse_form(world, cdr_filters_subject(&filters), family, site);
    } else if ((family ? query_scan_family(world, &filters, matches, capacity, &count)
                       : query_scan_table(world, &filters, matches, capacity, &count)) !=
               CADRE_OK) {
        cdr_world_report(world, site);
        count = 0;
    }
    cdr_filters_free(&filters);
    return count;
}

uint32_t cadre_query_scan(cadre_world *world, const cadre_query_desc *desc, uint32_t *matches,
    uint32_t capacity)
{
    return query_scan(world, desc, false, matches, capacity, __func__);
}

uint32_t cadre_query_scan_refs(cadre_world *world, const cadre_query_desc *desc,
    cadre_family_ref *matches, uint32_t capacity)
{
    return query_scan(world, desc, true, matches, capacity, __func__);
}

bool cadre_query_test(cadre_world *world, cadre_query query, uint32_t slot)
{
    const cdr_query *const cached = query_to_read(world, query, __func__);
    return query_has_form(world, cached, false, query.site) &&
           cdr_matcher_test(&cached->matcher, slot);
}

bool cadre_query_test_ref(cadre_world *world, cadre_query query, cadre_family_ref ref)
{
    const cdr_query *const cached = query_to_read(world, query, __func__);
    return query_has_form(world, cached, true, query.site) &&
           ref.member < cached->family->model->member_count &&
           cdr_matcher_test(&cached->family->members[ref.member].query->matcher, ref.slot);
}

uint64_t cadre_query_revision(cadre_world *world, cadre_query query)
{
    cdr_query *const cached = query_to_run(world, query, __func__);
    if (!cached)
        return 0;
    uint64_t revision = 0;
    if ((cached->family ? cdr_family_query_revision(cached, &revision, &world->scratch)
                        : cdr_query_run(cached, &world->scratch)) != CADRE_OK) {
        cdr_world_report(world, query.site);
        return 0;
    }
    return cached->family ? revision : cached->revision;
}

cadre_query_stats cadre_query_describe(cadre_world *world, cadre_query query)
{
    const cdr_query *const cached = query_to_read(world, query, __func__);
    return cached ? cdr_queries_describe(cached) : (cadre_query_stats){0};
}

cadre_query_stats cadre_get_query_stats(cadre_world *world)
{
    if (!cdr_world_readable(world, __func__, NULL))
        return (cadre_query_stats){0};
    return cdr_queries_stats(world->queries);
}

/* Revisions of archetypes and components are the store's stamps, as users may read them. None ever
 * shrinks, so a family's is the sum of its members'. */
uint64_t cadre_archetype_revision(cadre_world *world, cadre_archetype archetype)
{
    if (!cdr_world_at_rest(world, __func__, archetype.site))
        return 0;
    const cadre_slots all = cdr_world_archetypes(world, archetype);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const cdr_table *const table = &world->store->tables[all.items[i]];
        sum += cdr_queries_revision(world->queries, table,
            CDR_MAX(table->live->presence.latest, table->deleting->presence.latest));
    }
    return sum;
}

static uint64_t revision_of_column(cadre_world *world, cdr_component *component, uint32_t key,
    bool values)
{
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

static uint64_t revision_of_component(cadre_world *world, cadre_component handle, uint32_t key,
    bool values, const char *call)
{
    if (!cdr_world_at_rest(world, call, handle.site))
        return 0;
    const cadre_slots all = cdr_world_components(world, handle);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        if (all.items[i] != CDR_NONE)
            sum += revision_of_column(world, &world->store->components[all.items[i]], key, values);
    }
    return sum;
}

uint64_t cadre_presence_revision(cadre_world *world, cadre_component component, uint32_t key)
{
    return revision_of_component(world, component, key, false, __func__);
}

uint64_t cadre_value_revision(cadre_world *world, cadre_component component, uint32_t key)
{
    return revision_of_component(world, component, key, true, __func__);
}
