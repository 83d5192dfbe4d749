/* The cache is a chained hash table. A query lives while a system or a handle holds it, so nothing
 * is evicted, and equal sets of filters share one result. */
#include "query/cache.h"

#include "query/family.h"

#define CACHE_FIRST_BUCKETS 16U
#define CACHE_KEPT_ENTRIES 256U /* no smaller table of buckets or handles is shrunk */

static cdr_query **cache_bucket(const cdr_queries *queries, uint64_t hash)
{
    return &queries->buckets[hash & (queries->bucket_count - 1)];
}

cdr_query *cdr_queries_next(const cdr_queries *queries, const cdr_query *query)
{
    if (query && query->next)
        return query->next;
    const size_t first =
        query ? (size_t)(cache_bucket(queries, query->hash) - queries->buckets) + 1 : 0;
    for (size_t i = first; i < queries->bucket_count; i++) {
        if (queries->buckets[i])
            return queries->buckets[i];
    }
    return NULL;
}

cadre_status cdr_queries_create(cdr_store *store, cdr_queries **queries, cadre_error *error)
{
    cdr_queries *const made = CDR_NEW(&store->allocator, cdr_queries, 1);
    if (!made)
        return CDR_NO_MEMORY(error, "making the query cache");
    made->store = store;
    made->issued = cadre_impl_mix((uintptr_t)made, 0);
    made->kernels = cdr_kernels_best();
    made->buckets = CDR_NEW(&store->allocator, cdr_query *, CACHE_FIRST_BUCKETS);
    made->bucket_count = made->buckets ? CACHE_FIRST_BUCKETS : 0;
    made->floors = CDR_NEW(&store->allocator, cdr_revision_floor, store->model->archetype_count);
    if (!made->buckets || !made->floors) {
        cdr_queries_destroy(made);
        return CDR_NO_MEMORY(error, "making the query cache");
    }
    *queries = made;
    return CADRE_OK;
}

void cdr_queries_destroy(cdr_queries *queries)
{
    if (!queries)
        return;
    const cadre_allocator *const allocator = &queries->store->allocator;
    for (cdr_query *query = cdr_queries_next(queries, NULL); query;) {
        cdr_query *const next = cdr_queries_next(queries, query);
        if (query->family)
            cdr_family_query_destroy(query, false);
        cdr_query_destroy(query);
        query = next;
    }
    CDR_ARRAY_FREE(allocator, &queries->handles);
    CDR_DELETE(allocator, queries->buckets, queries->bucket_count);
    CDR_DELETE(allocator, queries->floors, queries->store->model->archetype_count);
    CDR_DELETE(allocator, queries, 1);
}

static void cache_link(const cdr_queries *queries, cdr_query *query)
{
    cdr_query **const bucket = cache_bucket(queries, query->hash);
    query->next = *bucket;
    *bucket = query;
}

static bool cache_resize(cdr_queries *queries, uint64_t count)
{
    const cadre_allocator *const allocator = &queries->store->allocator;
    cdr_query **const old = queries->buckets;
    const uint32_t old_count = queries->bucket_count;
    cdr_query **const buckets =
        count > UINT32_MAX ? NULL : CDR_NEW(allocator, cdr_query *, (size_t)count);
    if (!buckets)
        return false;
    queries->buckets = buckets;
    queries->bucket_count = (uint32_t)count;
    for (uint32_t i = 0; i < old_count; i++) {
        while (old[i]) {
            cdr_query *const query = old[i];
            old[i] = query->next;
            cache_link(queries, query);
        }
    }
    CDR_DELETE(allocator, old, old_count);
    return true;
}

static const cdr_family_model *cache_family_of(const cdr_query *query)
{
    return query->family ? query->family->model : NULL;
}

static bool cache_is_query_of(const cdr_query *query, const cdr_filters *filters)
{
    if (query->filter_count != filters->count || cache_family_of(query) != filters->family ||
        query->matcher.table != &filters->store->tables[filters->archetype])
        return false;
    for (uint32_t i = 0; i < filters->count; i++) {
        if (query->filters[i] != filters->items[i])
            return false;
    }
    return true;
}

cdr_query *cdr_queries_hold(cdr_queries *queries, cdr_filters *filters)
{
    const uint64_t hash = cdr_filters_finish(filters);
    cdr_query *query = *cache_bucket(queries, hash);
    while (query && (query->hash != hash || !cache_is_query_of(query, filters)))
        query = query->next;
    if (CDR_UNLIKELY(!query)) {
        if (queries->count >= queries->bucket_count / 2 &&
            !cache_resize(queries, queries->bucket_count * UINT64_C(2)))
            return NULL;
        query = cdr_query_create(filters, &queries->kernels);
        if (!query)
            return NULL;
        query->cache = queries;
        query->hash = hash;
        if (filters->family && !cdr_family_query_create(query, filters)) {
            cdr_query_destroy(query);
            return NULL;
        }
        cache_link(queries, query);
        queries->count++;
    }
    query->holders++;
    return query;
}

static cadre_status cache_no_memory(const cdr_filters *filters, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while making a query on %s",
        cdr_filters_subject(filters));
}

/* Holds the query if gathering its filters ended in CADRE_OK, and frees them. */
static cadre_status cache_hold_gathered(cdr_queries *queries, cdr_filters *filters,
    cadre_status status, cdr_query **query, cadre_error *error)
{
    *query = status == CADRE_OK ? cdr_queries_hold(queries, filters) : NULL;
    if (status == CADRE_OK && !*query)
        status = cache_no_memory(filters, error);
    cdr_filters_free(filters);
    return status;
}

cadre_status cdr_query_acquire(cdr_queries *queries, uint32_t archetype, const cdr_filter *given,
    uint32_t count, cdr_query **query, cadre_error *error)
{
    cdr_filters filters;
    cdr_filters_start(&filters, queries->store, archetype);
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; i < count && status == CADRE_OK; i++)
        status = cdr_filters_add(&filters, given[i], error);
    return cache_hold_gathered(queries, &filters, status, query, error);
}

static void cache_add_counts(cadre_query_stats *total, const cadre_query_stats *part)
{
    total->hits += part->hits;
    total->misses += part->misses;
    total->repairs += part->repairs;
    total->rebuilds += part->rebuilds;
    total->blocks += part->blocks;
}

void cdr_query_release(cdr_query *query)
{
    if (!query || --query->holders > 0)
        return;
    cdr_queries *const queries = query->cache;
    cdr_query **link = cache_bucket(queries, query->hash);
    while (*link != query)
        link = &(*link)->next;
    *link = query->next;
    queries->count--;
    const cadre_query_stats stats = cdr_query_stats(query);
    cache_add_counts(&queries->released, &stats);
    if (query->family)
        cdr_family_query_destroy(query, true);
    cdr_query_destroy(query);
}

/* The id of a new handle that takes over one hold, or 0 without memory. */
static uint32_t cache_add_handle(cdr_queries *queries, cdr_query *query)
{
    const uint64_t meaning = cadre_impl_mix(query->hash, query->matcher.table->model->id);
    const cdr_query_handle entry = {
        query, (uint32_t)(cadre_impl_mix(meaning, queries->issued++) >> 32), 0};
    const uint32_t id = queries->free_handle;
    if (!id)
        return CDR_PUSH(&queries->store->allocator, &queries->handles, entry)
                   ? queries->handles.count
                   : 0;
    queries->free_handle = queries->handles.items[id - 1].next_free;
    queries->free_count--;
    queries->handles.items[id - 1] = entry;
    return id;
}

cadre_status cdr_queries_open(cdr_queries *queries, cdr_filters *filters, bool shared,
    cadre_query *handle, cadre_error *error)
{
    cdr_query *const query = cdr_queries_hold(queries, filters);
    if (!query)
        return cache_no_memory(filters, error);
    uint32_t id = shared ? query->shared_handle : 0;
    if (id) {
        /* The shared handle holds it once, however often it is looked up. */
        query->holders--;
    } else {
        id = cache_add_handle(queries, query);
        if (!id) {
            cdr_query_release(query);
            return cache_no_memory(filters, error);
        }
        if (shared)
            query->shared_handle = id;
    }
    handle->id = id;
    handle->generation = queries->handles.items[id - 1].generation;
    return CADRE_OK;
}

void cdr_queries_close(cdr_queries *queries, cadre_query handle)
{
    cdr_query_handle *const entry = &queries->handles.items[handle.id - 1];
    if (entry->query->shared_handle == handle.id)
        entry->query->shared_handle = 0;
    cdr_query_release(entry->query);
    entry->query = NULL;
    entry->next_free = queries->free_handle;
    queries->free_handle = handle.id;
    queries->free_count++;
}

/* Handles keep their ids, so only the free ones at the end can go. The others are then given out
 * from the lowest, which in time frees more of the end. */
static void cache_trim_handles(cdr_queries *queries)
{
    while (queries->handles.count != 0 &&
           !queries->handles.items[queries->handles.count - 1].query) {
        queries->handles.count--;
        queries->free_count--;
    }
    queries->free_handle = 0;
    for (uint32_t id = queries->handles.count; id > 0; id--) {
        if (!queries->handles.items[id - 1].query) {
            queries->handles.items[id - 1].next_free = queries->free_handle;
            queries->free_handle = id;
        }
    }
    const uint32_t capacity = queries->handles.count + 1;
    cdr_query_handle *const items = cdr_resize(&queries->store->allocator, queries->handles.items,
        queries->handles.capacity * sizeof *items, capacity * sizeof *items, CDR_ALIGNMENT);
    if (items) {
        queries->handles.items = items;
        queries->handles.capacity = capacity;
    }
}

/* Without memory, the old room serves as well. */
static void cache_relax_tables(cdr_queries *queries)
{
    uint32_t buckets = queries->bucket_count;
    while (buckets > CACHE_KEPT_ENTRIES && queries->count < buckets / 16)
        buckets /= 2;
    if (buckets != queries->bucket_count)
        (void)cache_resize(queries, buckets);
    const uint32_t handles = queries->handles.count;
    if (handles > CACHE_KEPT_ENTRIES && handles - queries->free_count < handles / 4 &&
        !queries->handles.items[handles - 1].query)
        cache_trim_handles(queries);
}

void cdr_queries_relax(cdr_queries *queries, uint32_t turn, uint32_t turns)
{
    if (turn == 0)
        cache_relax_tables(queries);
    for (uint32_t i = turn; i < queries->bucket_count; i += turns) {
        /* A system that skips its preparation must not go on with a list that was freed. */
        for (cdr_query *query = queries->buckets[i]; query; query = query->next) {
            if (query->family)
                cdr_family_query_relax(query);
            else
                queries->store->tables[query->matcher.table->model->index].moves +=
                    cdr_query_relax(query);
        }
    }
}

static cadre_status cache_hold_like(cdr_queries *queries, const cdr_query *original,
    cdr_query **query, cadre_error *error)
{
    cdr_filters filters;
    cdr_filters_start(&filters, queries->store, original->matcher.table->model->index);
    cdr_filters_widen(&filters, cache_family_of(original));
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; i < original->filter_count && status == CADRE_OK; i++)
        status = cdr_filters_add(&filters, cdr_filter_unpack(original->filters[i]), error);
    return cache_hold_gathered(queries, &filters, status, query, error);
}

cadre_status cdr_queries_copy_handles(cdr_queries *queries, const cdr_queries *original,
    cadre_error *error)
{
    if (!CDR_EXTEND(&queries->store->allocator, &queries->handles, original->handles.count))
        return CDR_NO_MEMORY(error, "copying the handles of queries");
    for (uint32_t i = 0; i < original->handles.count; i++) {
        const cdr_query_handle *const from = &original->handles.items[i];
        cdr_query *query = NULL;
        if (from->query) {
            CDR_TRY(cache_hold_like(queries, from->query, &query, error));
            query->shared_handle = from->query->shared_handle;
        }
        queries->handles.items[i] = (cdr_query_handle){query, from->generation, from->next_free};
    }
    queries->free_handle = original->free_handle;
    queries->free_count = original->free_count;
    return CADRE_OK;
}

static size_t cache_own_bytes(const cdr_query *query)
{
    return cdr_query_stats(query).bytes + (query->family ? cdr_family_query_bytes(query) : 0);
}

cadre_query_stats cdr_queries_describe(const cdr_query *query)
{
    cadre_query_stats total = cdr_query_stats(query);
    total.bytes = cache_own_bytes(query);
    for (uint32_t i = 0; query->family && i < query->family->model->member_count; i++) {
        const cadre_query_stats part = cdr_query_stats(query->family->members[i].query);
        cache_add_counts(&total, &part);
        total.bytes += part.bytes;
        total.queries++;
    }
    return total;
}

cadre_query_stats cdr_queries_stats(const cdr_queries *queries)
{
    cadre_query_stats total = queries->released;
    for (const cdr_query *query = NULL; (query = cdr_queries_next(queries, query)) != NULL;) {
        const cadre_query_stats part = cdr_query_stats(query);
        cache_add_counts(&total, &part);
        total.bytes += cache_own_bytes(query);
    }
    total.queries = queries->count;
    return total;
}

size_t cdr_queries_bytes(const cdr_queries *queries, uint32_t id)
{
    size_t bytes = 0;
    for (const cdr_query *query = NULL; (query = cdr_queries_next(queries, query)) != NULL;) {
        if ((query->family ? query->family->model->id : query->matcher.table->model->id) == id)
            bytes += cache_own_bytes(query);
    }
    return bytes;
}

uint64_t cdr_queries_revision(cdr_queries *queries, const cdr_table *table, uint64_t latest)
{
    uint64_t *const clock = &queries->store->clock;
    cdr_revision_floor *const held = &queries->floors[table->model->index];
    /* Past the floor, the clock is advanced only if a later write could get the same stamp as
     * `latest`, since advancing it shuts the gates of inlined writes. */
    if (held->floor == 0 || held->replacements != table->replacements)
        *held = (cdr_revision_floor){cdr_clock_observe(clock), table->replacements};
    else if (latest == cdr_clock_now(clock))
        cdr_clock_observe(clock);
    return CDR_MAX(latest, held->floor);
}
