/* What goes with an entity into a copy or a prefab: what it owns, and what cascades from it. */
#ifndef CDR_DEPENDENTS_H
#define CDR_DEPENDENTS_H

#include "schema/model.h"

/* Whether the link's holder goes with its target. An owner that dies with what it owns does not. */
static inline bool cdr_link_makes_dependent(const cdr_link *link)
{
    return link->rule == CADRE_CASCADE && !link->owns;
}

/* Lists `root`, then each other archetype whose entities can go with its own, and gives the count.
 * The list has room for every archetype. */
uint32_t cdr_model_list_dependents(const cdr_model *model, uint32_t root, uint32_t *archetypes);

#endif
