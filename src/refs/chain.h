/* In which round of reaping each deleting entity would be freed.
 *
 * A finalizer that is just a CADRE_CLEAR reference goes when its target is freed, and its entity
 * may then go in the next round. Each round looks at all who wait, so a chain of them would cost
 * its square. This works out every round at once. */
#ifndef CDR_CHAIN_H
#define CDR_CHAIN_H

#include "refs/internal.h"

#define CDR_NEVER CDR_NONE

typedef struct cdr_chains {
    const cdr_refs *refs;
    CDR_ARRAY(cdr_entity) entities; /* deleting and not kept; by archetype, and then by slot */
    uint32_t *rounds;               /* of each, from 0; or CDR_NEVER */
    uint32_t *order;                /* their positions, by round and then as they are */
    cdr_slot_array places;          /* a hash table, half full, of one past each position; or 0 */
} cdr_chains;

/* Whether the component is such a finalizer. */
static inline bool cdr_finalizer_clears(const cdr_component_model *model)
{
    return model->desc.kind == CADRE_COMPONENT_FINALIZER && model->links.count != 0 &&
           cdr_kind_of(&model->type->desc)->strong && model->links.items[0].rule == CADRE_CLEAR;
}

/* Fills zeroed `chains`. Each table's `blocks` must be up to date, and its `kept` must have those
 * that stay for any reason but such a finalizer. cdr_waiting_prepare_held comes first. False
 * without memory. */
bool cdr_chains_plan(cdr_chains *chains, const cdr_refs *refs);
void cdr_chains_free(cdr_chains *chains);

/* Any entity may be asked about. */
uint32_t cdr_chains_round(const cdr_chains *chains, uint32_t archetype, uint32_t slot);

#endif
