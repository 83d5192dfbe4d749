/* A query on a family: an ordinary query on each member, and one list of all their matches.
 *
 * It is cached and held as a cdr_query, whose own matcher is empty and which is never current. So
 * the quick ways of an ordinary query need no test for it, and nothing in query.h may run it. */
#ifndef CDR_QUERY_FAMILY_H
#define CDR_QUERY_FAMILY_H

#include "query/query.h"

typedef struct cdr_member_query {
    cdr_query *query;
    /* The revision of that query which the list has, and where; 0 if it has none. */
    uint64_t listed;
    uint32_t first;
} cdr_member_query;

typedef struct cdr_family_query {
    const cdr_family_model *model;
    CDR_ARRAY(cadre_family_ref) list;
    cdr_slack slack;
    cdr_member_query members[];
} cdr_family_query;

/* Gives a new query of finished filters on a family its `family`, which holds a query on each
 * member. Without memory it returns false, and holds none. */
bool cdr_family_query_create(cdr_query *query, const cdr_filters *filters);

/* Frees that part. It releases the members' queries unless they go with the whole cache. */
void cdr_family_query_destroy(cdr_query *query, bool releases);

/* Starts `own` as what a set on a family comes to in one member. cdr_filters_free must follow. */
cadre_status cdr_filters_narrow(const cdr_filters *filters, uint32_t member, cdr_filters *own,
    cadre_error *error);

/* Each of these three is one run of each member's query. Only the first touches the list. */
cadre_status cdr_family_query_list(cdr_query *query, cadre_family_refs *list, cadre_error *error);
cadre_status cdr_family_query_revision(const cdr_query *query, uint64_t *revision,
    cadre_error *error);
uint32_t cdr_family_query_copy(const cdr_query *query, cadre_family_ref *refs, uint32_t capacity);

/* Turns the `count` slots that lie at the start of `refs` into references to one member. */
void cdr_widen_in_place(cadre_family_ref *refs, uint32_t count, uint32_t member);

/* As cdr_query_relax. */
void cdr_family_query_relax(cdr_query *query);

/* What the family's part has allocated, without the members' queries. */
size_t cdr_family_query_bytes(const cdr_query *query);

/* Whether the list has the members' results wherever it claims to. */
bool cdr_family_query_is_sound(const cdr_query *query);

#endif
