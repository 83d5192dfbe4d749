/* One cached query: its result, how that is kept up to date, and the forms derived from it. */
#ifndef CDR_QUERY_H
#define CDR_QUERY_H

#include "base/slack.h"
#include "query/list.h"

typedef struct cdr_queries cdr_queries;
typedef struct cdr_query cdr_query;

/* A result in the form that loops like best: long runs, or else a list. The choice follows from
 * the matches alone. */
typedef struct cdr_matches {
    uint32_t count;
    uint32_t run_count;
    const cdr_run *runs;   /* NULL if they are scattered */
    const uint32_t *slots; /* NULL unless they are */
} cdr_matches;

/* How many stamps a hit compares without a loop: enough for three WITH and `deleting`. A query
 * with fewer sources is padded. */
#define CDR_MIN_WATCHED 4U

/* In place of the table's count of replacements, while there is no whole result. */
#define CDR_UNBUILT UINT64_MAX

struct cdr_query {
    cdr_matcher matcher;
    uint64_t replacements; /* the table's, when the result was built */
    uint64_t since;        /* the result reflects every stamp up to here */
    uint64_t hits;
    uint64_t revision; /* of the result; each form has the one that it reflects */
    uint64_t list_revision, runs_revision, matches_revision;
    cdr_match_list list;
    cdr_result result;
    cdr_run_array runs;
    uint32_t runs_good; /* they are right below this block */
    cdr_matches matches;
    uint64_t repairs, rebuilds, blocks;
    uint64_t counted_revision; /* the one that the last whole run left */
    uint32_t built_capacity;   /* the table's, at the last run that read it */
    uint32_t watch_count;

    cdr_slack result_slack, list_slack, runs_slack;
    uint64_t relaxed_since; /* `since`, when its memory was last looked at */

    struct cdr_family_query *family; /* NULL unless it is on one: see family.h */
    cdr_queries *cache;
    cdr_query *next; /* in its bucket */
    uint64_t hash;
    cdr_packed_filter *filters;
    uint32_t filter_count;
    uint32_t holders;       /* systems and handles */
    uint32_t shared_handle; /* an id, or 0 */

    /* Each source's latest stamp. Before those comes the `lost_at` of each source's isotope, so
     * that a test in order never reaches the stamp of a column that is gone. */
    const uint64_t *watch[];
};

/* A query of finished filters that has not run, or NULL.
 *
 * It does not pin the columns of isotopes, since a pin steers the numbering of keys in a load and
 * a query must change no state. So nothing here follows a pointer to one before it has compared the
 * table's `replacements` and the isotope's `lost_at`. */
cdr_query *cdr_query_create(const cdr_filters *filters, const cdr_kernels *kernels);
void cdr_query_destroy(cdr_query *query);

/* Whether nothing that decides the result was stamped since the last run. */
CDR_INLINE bool cdr_query_is_current(const cdr_query *query)
{
    const uint64_t *const *const watch = query->watch;
    const uint64_t since = query->since;
    if (query->replacements != query->matcher.table->replacements || *watch[0] > since ||
        *watch[1] > since || *watch[2] > since || *watch[3] > since)
        return false;
    for (uint32_t i = CDR_MIN_WATCHED; CDR_UNLIKELY(i < query->watch_count); i++) {
        if (*watch[i] > since)
            return false;
    }
    return true;
}

/* A run of a query that may be out of date. After a failure, the next run does what is left. */
cadre_status cdr_query_refresh(cdr_query *query, cadre_error *error);

/* One run, which brings `result` up to date and touches no derived form. */
CDR_INLINE cadre_status cdr_query_run(cdr_query *query, cadre_error *error)
{
    if (!cdr_query_is_current(query))
        return cdr_query_refresh(query, error);
    query->hits++;
    return CADRE_OK;
}

/* One run that counts the matches and stores the first `capacity`. A count has no way to say that
 * memory ran out, so the columns then answer. */
uint32_t cdr_query_copy(cdr_query *query, uint32_t *slots, uint32_t capacity);

/* After a run, these bring `list` and `runs` up to date. */
cadre_status cdr_query_update_list(cdr_query *query, cadre_error *error);
cadre_status cdr_query_update_runs(cdr_query *query, cadre_error *error);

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

/* The same for a loop that goes row by row, which likes a list unless runs are long. */
cadre_status cdr_query_matches_for_scalar_loop(cdr_query *query, cdr_matches *matches,
    cadre_error *error);

/* Between ticks, now and then: returns the memory that it has long not needed. True if that was
 * its list or its runs, so that what it gave before no longer stands. */
bool cdr_query_relax(cdr_query *query);

cadre_query_stats cdr_query_stats(const cdr_query *query);

#endif
