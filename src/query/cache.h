/* The cache: a world's queries by their sets of filters, and the handles that users hold. */
#ifndef CDR_CACHE_H
#define CDR_CACHE_H

#include "query/query.h"
#include "schema/succession.h"

typedef struct cdr_query_handle {
    cdr_query *query; /* NULL if the handle is free */
    /* A hash of the cache, the query and a serial number: so a handle that was released, or is of
     * another world, does not match. */
    uint32_t generation;
    uint32_t next_free; /* an id, or 0 */
} cdr_query_handle;

/* A replaced table's stamps start over, so its revisions are held up from below. */
typedef struct cdr_revision_floor {
    uint64_t floor; /* 0 until a revision is asked for */
    uint32_t replacements;
} cdr_revision_floor;

struct cdr_queries {
    CDR_ARRAY(cdr_query_handle) handles; /* a handle's id is its index plus one */
    uint32_t free_handle, free_count;
    uint64_t issued;              /* handles so far, counted from a number that its address gives */
    uint32_t count, bucket_count; /* the second is a power of two */
    cdr_query **buckets;
    cdr_store *store;
    cdr_kernels kernels;
    cadre_query_stats released; /* the counts of queries that were freed */
    cdr_revision_floor *floors; /* by archetype */
};

cadre_status cdr_queries_create(cdr_store *store, cdr_queries **queries, cadre_error *error);
void cdr_queries_destroy(cdr_queries *queries);

/* The cached query for a set of filters, held until cdr_query_release or the cache's end. */
cadre_status cdr_query_acquire(cdr_queries *queries, uint32_t archetype, const cdr_filter *given,
    uint32_t count, cdr_query **query, cadre_error *error);
void cdr_query_release(cdr_query *query);

/* The same for filters that it finishes. NULL without memory. */
cdr_query *cdr_queries_hold(cdr_queries *queries, cdr_filters *filters);

/* A handle for these filters, which it finishes: the query's shared one, or else a new one. */
cadre_status cdr_queries_open(cdr_queries *queries, cdr_filters *filters, bool shared,
    cadre_query *handle, cadre_error *error);

/* Gives a cache that has no handles those of another, whose store has the same model. */
cadre_status cdr_queries_copy_handles(cdr_queries *queries, const cdr_queries *original,
    cadre_error *error);

/* The same in a migration. A handle ends if something that its query names was removed. */
cadre_status cdr_queries_inherit(cdr_queries *queries, const cdr_queries *former,
    const cdr_succession *succession, cadre_error *error);

/* Ends a handle that names a query. */
void cdr_queries_close(cdr_queries *queries, cadre_query handle);

/* What a handle names, or NULL. */
static inline cdr_query *cdr_queries_resolve(const cdr_queries *queries, cadre_query handle)
{
    if (CDR_UNLIKELY(handle.id - 1 >= queries->handles.count))
        return NULL;
    const cdr_query_handle *const entry = &queries->handles.items[handle.id - 1];
    return entry->generation == handle.generation ? entry->query : NULL;
}

/* Between ticks: returns the memory that a burst left in the queries whose `turn` of `turns` it is.
 */
void cdr_queries_relax(cdr_queries *queries, uint32_t turn, uint32_t turns);

/* The statistics of one query. One on a family has those of its members' queries. */
cadre_query_stats cdr_queries_describe(const cdr_query *query);

cadre_query_stats cdr_queries_stats(const cdr_queries *queries);

/* A revision for something in a table whose latest stamp is `latest`. Later writes exceed it. */
uint64_t cdr_queries_revision(cdr_queries *queries, const cdr_table *table, uint64_t latest);

/* The first query for NULL, then each of the others, in no useful order; NULL at the end. */
cdr_query *cdr_queries_next(const cdr_queries *queries, const cdr_query *query);

/* What the queries on one archetype or family have allocated. `id` is that of its handle. */
size_t cdr_queries_bytes(const cdr_queries *queries, uint32_t id);

/* Checks each cached result that claims to be current against its columns. */
cadre_status cdr_queries_validate(const cdr_queries *queries, cadre_error *error);

#endif
