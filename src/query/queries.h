/* The query cache, as systems and the world see it. */
#ifndef CDR_QUERIES_H
#define CDR_QUERIES_H

#include "store/store.h"

#include <cadre/query.h>

typedef struct cdr_queries cdr_queries;
typedef struct cdr_query cdr_query;

/* One term. Deleting entities match only where a WITH or an ANY names `deleting`. */
typedef struct cdr_filter {
    cadre_term_kind kind; /* WITH, WITHOUT or ANY */
    uint32_t component;   /* in the model; CDR_NONE for one that no entity has */
    uint32_t key;
} cdr_filter;

typedef cadre_run cdr_run;

/* A result in the form that loops like best: long runs, or else a list. The choice follows from
 * the matches alone. */
typedef struct cdr_matches {
    uint32_t count;
    uint32_t run_count;
    const cdr_run *runs;   /* NULL if they are scattered */
    const uint32_t *slots; /* NULL unless they are */
} cdr_matches;

cadre_status cdr_queries_create(cdr_store *store, cdr_queries **queries, cadre_error *error);
void cdr_queries_destroy(cdr_queries *queries);

/* The cached query for a set of terms, held until cdr_query_release or the cache's end. */
cadre_status cdr_query_acquire(cdr_queries *queries, uint32_t archetype, const cdr_filter *filters,
    uint32_t count, cdr_query **query, cadre_error *error);
void cdr_query_release(cdr_query *query);

/* Each is one run of the query. The result, and its address, stand until a later run finds the
 * matches changed. During a tick, callers hold the schedule's lock. */
cadre_status cdr_query_list(cdr_query *query, const cadre_slots **list, cadre_error *error);
cadre_status cdr_query_matches(cdr_query *query, const cdr_matches **matches, cadre_error *error);

/* The same, but they count no hit: timing decides whether a quiet system runs its query at all,
 * and which of two systems repairs one that they share. */
cadre_status cdr_query_list_for_system(cdr_query *query, const cadre_slots **list,
    cadre_error *error);
cadre_status cdr_query_matches_for_system(cdr_query *query, const cdr_matches **matches,
    cadre_error *error);

/* What the queries on one archetype have allocated. */
size_t cdr_queries_bytes(const cdr_queries *queries, uint32_t archetype);

/* Checks each cached result that claims to be current against its columns. */
cadre_status cdr_queries_validate(const cdr_queries *queries, cadre_error *error);

#endif
