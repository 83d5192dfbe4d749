/* The permutation that an order asks for: finding it (permutation.c), and carrying it out
 * (move.c). */
#ifndef CDR_PERMUTATION_H
#define CDR_PERMUTATION_H

#include "arrange/orders.h"
#include "base/workers.h"
#include "refs/refs.h"

/* The moves of one table, in both directions. Slot 0 maps to itself. */
typedef struct cdr_permutation {
    uint32_t *old_slots; /* by new slot */
    uint32_t *new_slots; /* by old slot; 0 for a free one */
    uint32_t new_end, old_end;
    bool moves; /* whether any entity changes its slot */
} cdr_permutation;

/* Only reads the store, whose references have been checked. On failure nothing needs freeing. */
cadre_status cdr_permutation_find(cdr_permutation *permutation, const cdr_order *order,
    const cdr_store *store, cdr_workers *workers, cadre_error *error);

/* Carries out the permutation that was found for `order`, and rewrites every reference to the
 * table. It allocates all that it needs first, so that a failure changes nothing. */
cadre_status cdr_permutation_apply(const cdr_permutation *permutation, const cdr_order *order,
    cdr_store *store, cdr_refs *refs, cdr_workers *workers, cadre_error *error);

void cdr_permutation_free(cdr_permutation *permutation, const cadre_allocator *allocator);

#endif
