/* Rearranging, at the host's call or between ticks, and what the host has asked to go with it: a
 * listener and a rule for each archetype. */
#ifndef CDR_UPKEEP_H
#define CDR_UPKEEP_H

#include "arrange/orders.h"
#include "base/workers.h"
#include "refs/refs.h"

typedef struct cdr_upkeep cdr_upkeep;

/* With no listener and no rule, or NULL. */
cdr_upkeep *cdr_upkeep_create(const cadre_allocator *allocator, uint32_t archetype_count);

/* The same rules, and no listener, for a clone of the world. NULL gives NULL. */
cadre_status cdr_upkeep_copy(const cdr_upkeep *upkeep, const cadre_allocator *allocator,
    cdr_upkeep **copy, cadre_error *error);

/* NULL is accepted. */
void cdr_upkeep_destroy(cdr_upkeep *upkeep);

void cdr_upkeep_listen(cdr_upkeep *upkeep, uint32_t archetype, cadre_move_listener *listener,
    void *context);

/* Whether the archetype has a listener, and telling it. `upkeep` may be NULL. */
bool cdr_upkeep_listens(const cdr_upkeep *upkeep, uint32_t archetype);
void cdr_upkeep_tell(const cdr_upkeep *upkeep, uint32_t archetype, const uint32_t *new_slots,
    uint32_t count);

/* Replaces the rule of the order's archetype, unless it is refused. */
cadre_status cdr_upkeep_start(cdr_upkeep *upkeep, const cdr_model *model, const cdr_order *order,
    double threshold, cadre_error *error);
void cdr_upkeep_stop(cdr_upkeep *upkeep, uint32_t archetype);

/* In a migration: gives the successor of one of the former archetypes its listener and its rule.
 * It fails only if the rule makes no sense any more, and that is then left out. */
cadre_status cdr_upkeep_inherit(cdr_upkeep *upkeep, const cdr_upkeep *former,
    const cdr_succession *succession, uint32_t archetype, cadre_error *error);

/* Rearranges now, and tells the listener. `upkeep` may be NULL. References have been checked. */
cadre_status cdr_arrange(const cdr_upkeep *upkeep, const cdr_order *order, cdr_store *store,
    cdr_refs *refs, cdr_workers *workers, cadre_error *error);

/* The last step of a tick. A rule that fails does not stop the others. */
cadre_status cdr_upkeep_run(cdr_upkeep *upkeep, cdr_store *store, cdr_refs *refs,
    cdr_workers *workers, cadre_error *error);

#endif
