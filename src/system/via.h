/* The terms that give a value of the entity that the visited one refers to.
 *
 * Entities that have no such value are taken out of the matches beforehand, so a loop tests
 * nothing. Each target of a writing term has one owner, which lets chunks write it unshared. */
#ifndef CDR_VIA_H
#define CDR_VIA_H

#include "query/query.h"
#include "system/targets.h"

#include <cadre/via.h>

/* One term, for one visited archetype. */
typedef struct cdr_via {
    cadre_via base;
    cdr_targets *targets;
    /* By the member that is reached; NULL where it lacks the component. */
    cdr_component **components;
    cdr_column **columns;
    uint32_t member_count;
    bool narrows; /* else it is on the parent, and the descent refreshes `targets` */
    bool writes;
} cdr_via;

/* Those of one visited archetype. */
typedef struct cdr_vias {
    cdr_store *store;
    CDR_ARRAY(cdr_via *) terms;
    bool fragile; /* a view may remove one of their values while the system runs */

    uint64_t revision; /* changes whenever the narrowed matches may have */
    /* They stand while the sum of the query's and the targets' revisions is `inputs`, which is 0
     * for none, and no column's presence is stamped after `since`. */
    uint64_t inputs, since;
    bool drops; /* some matches are left out, and `kept` has the rest */
    cdr_slot_array kept;
} cdr_vias;

/* The copy that an earlier term has of the same reference, for the same archetypes; or `targets`.
 */
cdr_targets *cdr_vias_share(const cdr_vias *vias, cdr_targets *targets);

/* Leaves in `matches` the entities for which every term has a value. They are the result of
 * `query` or, if that is NULL, new in each run. */
cadre_status cdr_vias_narrow(cdr_vias *vias, const cdr_query *query, cdr_matches *matches,
    cadre_error *error);

/* Whether every term that narrows has a value for the entity now. */
bool cdr_vias_reach(const cdr_vias *vias, uint32_t slot);

/* As cdr_writes_open and cdr_writes_stamp, for the rows that the visited ones refer to. The first
 * also points the terms' arguments at the copies. */
cadre_status cdr_vias_open(const cdr_vias *vias, const cdr_matches *visited, cadre_error *error);
void cdr_vias_stamp(const cdr_vias *vias, const cdr_matches *visited);

bool cdr_vias_are_sound(const cdr_vias *vias);
void cdr_vias_free(cdr_vias *vias);

#endif
