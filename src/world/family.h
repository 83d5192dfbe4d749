/* Handles that may name a family or one of its components, as the public functions take them. */
#ifndef CDR_WORLD_FAMILY_H
#define CDR_WORLD_FAMILY_H

#include "world/world.h"

/* What a handle names, or NULL. They report nothing and need no guard, and `world` may be NULL. */
const cdr_family_model *cdr_world_family_model(const cadre_world *world, cadre_archetype family);
const cdr_shared_model *cdr_world_shared_model(const cadre_world *world, cadre_component shared);

/* The same, with an error reported for NULL. Use them after a guard. */
const cdr_family_model *cdr_world_family(cadre_world *world, cadre_archetype family);
const cdr_shared_model *cdr_world_shared(cadre_world *world, cadre_component shared);

/* The archetypes that a handle stands for: one, or the members of a family. For a bad handle they
 * are none, with an error reported. */
static inline cadre_slots cdr_world_archetypes(cadre_world *world, cadre_archetype handle)
{
    const cdr_archetype_model *const archetype = cdr_world_archetype_model(world, handle);
    if (CDR_LIKELY(archetype))
        return (cadre_slots){&archetype->index, 1};
    const cdr_family_model *const family = cdr_world_family(world, handle);
    return family ? (cadre_slots){family->members, family->member_count} : (cadre_slots){NULL, 0};
}

/* Likewise for components, with CDR_NONE for a member that lacks it. */
cadre_slots cdr_world_components(cadre_world *world, cadre_component handle);

#endif
