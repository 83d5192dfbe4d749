/** @file
 * Copying sets of entities within a world or into another, as for streamed levels. */
#ifndef CADRE_COPY_H
#define CADRE_COPY_H

#include "base.h"

/** An entity of any archetype. */
typedef struct cadre_entity {
    cadre_archetype archetype;
    uint32_t slot;
} cadre_entity;

/** How to copy. The callbacks may read both worlds, but not change them. */
typedef struct cadre_copy_options {
    /** Copies only the entities given and what they own, without what cascades from them. */
    bool alone CADRE_IMPL_ZERO;
    /** Gives the slot in the destination, or 0, for a reference to an entity that is not copied.
     * Without it such a reference is kept within one world; into another, it is cleared under
     * CADRE_CLEAR and otherwise refused. */
    uint32_t (*outside)(void *context, cadre_entity target) CADRE_IMPL_ZERO;
    /** Hears of each copy, once all have been made. */
    void (*copied)(void *context, cadre_entity original, cadre_entity copy) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
    /** The copies have the ids of their originals, as when entities move to another world. Without
     * it they get new ones. It is refused within one world. */
    bool keep_ids CADRE_IMPL_ZERO;
} cadre_copy_options;

/** Copies entities of `source`, which may be `world` itself, into `world`: all or none. With them
 * go the entities that deleting them would delete, but never an owner. References and weak
 * references among the copies point to the copies, which take the lowest free slots in the order of
 * their originals.
 *
 * Archetypes, components and named isotope keys are matched by name. `created`, unless NULL,
 * receives the copy of each of `entities`. `options` may be NULL. Errors go to `world`. */
CADRE_API cadre_status cadre_copy_entities(cadre_world *world, cadre_world *source,
    const cadre_entity *entities, uint32_t count, uint32_t *created,
    const cadre_copy_options *options);

#endif
