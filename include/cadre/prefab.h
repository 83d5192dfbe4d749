/** @file
 * Prefabs: copies of entities that a world keeps outside its tables, and spawns by name.
 *
 * They are content, like code, and not state: no hash, snapshot or save has them, and a restore or
 * a load leaves them alone. A clone begins with those of its original. */
#ifndef CADRE_PREFAB_H
#define CADRE_PREFAB_H

#include "chunk.h"

/** Names a prefab, which need not exist yet. It is a plain value, so a component may hold it and a
 * save keep it. Two are equal if their bytes are. Zero names none. */
typedef struct cadre_prefab {
    char name[CADRE_MAX_NAME + 1]; /**< Filled up with zeroes. */
} cadre_prefab;

/** The value for a name: any text of up to CADRE_MAX_NAME bytes. NULL and "" give zero. A longer
 * name gives a value with no terminator, which names no prefab and is refused as too long. */
CADRE_API cadre_prefab cadre_prefab_named(const char *name);

/** Keeps a copy of an entity, what it owns and what cascades from it, as the world's prefab `name`.
 * The originals stay as they are. It replaces a prefab of that name, in this world and in none of
 * its clones; on failure that one stands.
 *
 * References and weak references among those entities will point to the copies. A weak one that
 * leads elsewhere is cleared, and so is one under CADRE_CLEAR; any other is refused. */
CADRE_API cadre_status cadre_prefab_make(cadre_world *world, cadre_archetype archetype,
    uint32_t slot, const char *name);

/** Creates a prefab's entities, all or none, in the lowest free slots. No initializer runs. Gives
 * the root, or null with an error. `archetype` is the root's, or a family that has it; in the first
 * case the result's `member` is 0. */
CADRE_API cadre_family_ref cadre_spawn(cadre_world *world, cadre_archetype archetype,
    const cadre_prefab *prefab);

/** Does cadre_spawn when the system returns. Gives a provisional reference to the root, or null on
 * failure. The system needs commands on each archetype in the prefab, which a CADRE_TERM_SPAWNS on
 * `archetype` gives it. */
CADRE_API cadre_family_ref cadre_defer_spawn(const cadre_chunk *chunk, cadre_archetype archetype,
    const cadre_prefab *prefab);

/** What a prefab spawns. */
typedef struct cadre_prefab_info {
    cadre_archetype archetype; /**< Of its root. */
    uint32_t count;            /**< Its entities, the root included. */
} cadre_prefab_info;

/** The prefab at `index`, in the order in which their names were first made; zero past the end. */
CADRE_API cadre_prefab cadre_prefab_at(const cadre_world *world, uint32_t index);

/** Describes a prefab; all zero, with no error, if the world has none of that name. */
CADRE_API cadre_prefab_info cadre_prefab_describe(const cadre_world *world,
    const cadre_prefab *prefab);

/** @cond */

CADRE_IMPL_INLINE cadre_prefab cadre_impl_prefab_named(const char *name)
{
    cadre_prefab prefab = {{0}};
    const size_t length = name ? strlen(name) : 0;
    if (length != 0)
        memcpy(prefab.name, name, length < sizeof prefab.name ? length : sizeof prefab.name);
    return prefab;
}

/* So that a literal name costs nothing. The function is there for bindings, and for its address. */
#define cadre_prefab_named(name) cadre_impl_prefab_named(name)

/** @endcond */

#endif
