/** @file
 * Entities and their components, from outside systems.
 *
 * `key` is an isotope's key; other components ignore it. Values are moved into the world: the
 * caller gives up what they own, and a call that fails drops them (unless a handle is bad, which
 * leaves their type unknown). A pointer to a value is good until its archetype next gains an
 * entity, the value is removed, or the next tick, flush, load, restore or rearrangement. */
#ifndef CADRE_ENTITY_H
#define CADRE_ENTITY_H

#include "component.h"

/** Creates an entity in the lowest free slot and returns the slot, or 0. `row` may be NULL. */
CADRE_API uint32_t cadre_create(cadre_world *world, cadre_archetype archetype,
    const cadre_row *row);

/** Creates `count` entities, or none. Each of `columns->values` is an array with an element for
 * each entity: values, bools for a tag, cadre_isotope_values for an isotope. The arrays lie
 * outside the world. `columns` may be NULL. `created`, unless NULL, receives the new slots. */
CADRE_API cadre_status cadre_create_many(cadre_world *world, cadre_archetype archetype,
    uint32_t count, const cadre_row *columns, uint32_t *created);

/** Creates an entity with a copy of each of `slot`'s components. Returns its slot, or 0. If the
 * archetype has an owning reference, this is cadre_copy_entities with `alone`: what the entity owns
 * is copied too, and references among them all point to the copies. */
CADRE_API uint32_t cadre_clone(cadre_world *world, cadre_archetype archetype, uint32_t slot);

/** Sets the tag `deleting`; twice is harmless. The next tick or flush applies the rules. */
CADRE_API cadre_status cadre_delete(cadre_world *world, cadre_archetype archetype, uint32_t slot);

/** Deletes every entity of the archetype. */
CADRE_API cadre_status cadre_delete_all(cadre_world *world, cadre_archetype archetype);

/** Makes room for `count` entities in all, so that creating them moves no column. */
CADRE_API cadre_status cadre_reserve(cadre_world *world, cadre_archetype archetype, uint32_t count);

/** How many entities have not been deleted. */
CADRE_API uint32_t cadre_count(cadre_world *world, cadre_archetype archetype);

/** Whether `slot` is an entity that has not been deleted. Any slot may be asked about. */
CADRE_API bool cadre_alive(cadre_world *world, cadre_archetype archetype, uint32_t slot);

/** Whether the entity has the component. Slot 0 has none; a free slot is also an error. */
CADRE_API bool cadre_has(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot);

/** The entity's value, or NULL where cadre_has is false. */
CADRE_API const void *cadre_get(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot);

/** Like cadre_get, for writing in place. The pointer also expires when a snapshot, a revision,
 * changes or a list of holders is taken, or entities are copied from the world. References written
 * through it are checked at the next tick or flush. */
CADRE_API void *cadre_edit(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot);

/** Gives the entity this value, and drops the one that it had. A string or list that the two share
 * in the same field is kept. */
CADRE_API cadre_status cadre_set(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot, const void *value);

/** Adds a tag, or an optional value that is zero or comes from its initializer. One that is
 * already present stays as it is. */
CADRE_API cadre_status cadre_add(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot);

/** Removes a tag or drops an optional value. An absent one is no error. */
CADRE_API cadre_status cadre_remove(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot);

/** A weak reference to the entity; null if `slot` is 0 or deleted. Changes no state. */
CADRE_API cadre_weak cadre_make_weak(cadre_world *world, cadre_archetype archetype, uint32_t slot);

/** The slot of a weak reference's entity, or 0 once it has been deleted. */
CADRE_API uint32_t cadre_upgrade(cadre_world *world, cadre_archetype archetype, cadre_weak weak);

/** @cond */

/* Reports that the typed layer had no memory to call cadre_create. */
CADRE_API void cadre_impl_fail_create(cadre_world *world, const char *text, const char *site);

/** @endcond */

#endif
