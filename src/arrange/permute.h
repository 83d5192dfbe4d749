/* The one mechanism that moves entities: every order ends here. */
#ifndef CDR_PERMUTE_H
#define CDR_PERMUTE_H

#include "arrange/plan.h"
#include "refs/refs.h"

/* Carries out the plan that was made for `order`, and rewrites every reference to the table. It
 * allocates all that it needs first, so that a failure changes nothing. */
cadre_status cdr_permutation_apply(const cdr_permutation *permutation, const cdr_order *order,
    cdr_store *store, cdr_refs *refs, cdr_workers *workers, cadre_error *error);

#endif
