/* What goes with an entity into a copy or a prefab: what it owns, and what cascades from it. */
#ifndef CDR_DEPENDENTS_H
#define CDR_DEPENDENTS_H

#include "schema/model.h"

/* Whether the link's holder goes with its target. An owner that dies with what it owns does not. */
static inline bool cdr_link_makes_dependent(const cdr_link *link)
{
    return link->rule == CADRE_CASCADE && !link->owns;
}

/* Adds to a list of `count` distinct archetypes all whose entities can go with theirs, and gives
 * the new count. The list has room for every archetype. */
uint32_t cdr_model_add_dependents(const cdr_model *model, uint32_t *archetypes, uint32_t count);

#endif
