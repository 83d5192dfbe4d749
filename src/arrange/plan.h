/* Working out where an order puts each entity. */
#ifndef CDR_ARRANGE_PLAN_H
#define CDR_ARRANGE_PLAN_H

#include "arrange/order.h"
#include "base/workers.h"

/* The moves of one table, in both directions. Slot 0 maps to itself. */
typedef struct cdr_permutation {
    uint32_t *old_slots; /* by new slot */
    uint32_t *new_slots; /* by old slot; 0 for a free one */
    uint32_t new_end, old_end;
    bool moves; /* whether any entity changes its slot */
} cdr_permutation;

/* Only reads the store, whose references have been checked. On failure nothing needs freeing. */
cadre_status cdr_permutation_plan(cdr_permutation *permutation, const cdr_order *order,
    const cdr_store *store, cdr_workers *workers, cadre_error *error);

void cdr_permutation_free(cdr_permutation *permutation, const cadre_allocator *allocator);

#endif
