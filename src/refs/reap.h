/* The steps of one round of reaping, in order. Each leaves a valid world if it fails. */
#ifndef CDR_REAP_H
#define CDR_REAP_H

#include "refs/state.h"

/* Deletes every entity that reaches a deleting one through CADRE_CASCADE. */
cadre_status cdr_reap_cascade(cdr_refs *refs, cadre_error *error);

/* The deleting entities that have no finalizer and that something alive restricts. */
typedef struct cdr_dangling {
    uint64_t count;
    cdr_entity first; /* by archetype, then by slot */
} cdr_dangling;

/* Fills each table's `kept` with the deleting entities that must stay. */
cadre_status cdr_reap_keep(cdr_refs *refs, cdr_dangling *dangling, cadre_error *error);

/* Makes the allocations that the next step needs. */
cadre_status cdr_reap_prepare_clear(cdr_refs *refs, cadre_error *error);

/* Clears the references to entities that are about to be freed. Returns whether that took a
 * finalizer from a deleting entity. */
bool cdr_reap_clear(cdr_refs *refs);

#endif
