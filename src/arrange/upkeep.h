/* Opt-in re-sorting between ticks. */
#ifndef CDR_UPKEEP_H
#define CDR_UPKEEP_H

#include "base/workers.h"
#include "refs/refs.h"

typedef struct cdr_upkeep cdr_upkeep;

/* The last step of a tick. */
cadre_status cdr_upkeep_run(
    cdr_upkeep *upkeep, cdr_store *store, cdr_refs *refs, cdr_workers *workers, cadre_error *error);

/* The same rules for a clone of the world. */
cadre_status cdr_upkeep_copy(const cdr_upkeep *upkeep, const cadre_allocator *allocator,
    cdr_upkeep **copy, cadre_error *error);

/* NULL is accepted. */
void cdr_upkeep_destroy(cdr_upkeep *upkeep);

#endif
