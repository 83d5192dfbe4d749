/* The lists of a family's references that the host is given: holders, and parents-first orders. */
#ifndef CDR_FAMILY_LISTS_H
#define CDR_FAMILY_LISTS_H

#include "refs/refs.h"

/* As cadre_get_holder_refs, for a live or null target. `link` is among the links of each member's
 * component. */
cadre_status cdr_family_holders(cdr_refs *refs, uint32_t shared, uint32_t link, uint32_t target,
    cadre_family_refs *list, cadre_error *error);

/* As cadre_parents_first_refs. */
cadre_status cdr_family_parents_first(cdr_refs *refs, uint32_t shared, uint32_t lead,
    cadre_family_refs *list, cadre_error *error);

/* Frees the lists of holders, whose life has ended. */
void cdr_family_lists_recall(cdr_refs *refs);

/* Frees the orders that have long been too large. */
void cdr_family_lists_relax(cdr_refs *refs);

void cdr_family_lists_destroy(cdr_refs *refs);

#endif
