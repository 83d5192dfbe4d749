/** @file
 * A world's state as a whole: its hash, snapshots for rollback, clones, and finding a desync.
 *
 * State is all that a later call can observe: slots, values, the weak identities of present and
 * future entities, globals, the local state of systems and whether they are enabled, their
 * changed parameters, pending events, and change tracking. Roots, prefabs, the names of keys,
 * transient values and observers are not state. */
#ifndef CADRE_SNAPSHOT_H
#define CADRE_SNAPSHOT_H

#include "world.h"

/** A hash of the state; 0 on an error. It is the same at any thread count, in any build, on any
 * platform and for any order of declaration, and is blind to padding. It is not cryptographic. */
CADRE_API uint64_t cadre_hash(cadre_world *world);

/** A hash that ignores slots: of the globals, and of the values of each entity that is alive; 0 on
 * an error. A reference, weak or not, counts as its target's id. If that has none, one that owns
 * counts as its target's values, and any other as set or null. It is as portable as cadre_hash, and
 * is the sum of a term for the globals and one for each entity. Hooks may not call it. */
CADRE_API uint64_t cadre_digest(cadre_world *world);

/** A copy of a world's state. It uses that world's allocator, and may outlive the world. */
typedef struct cadre_snapshot cadre_snapshot;

/** A new snapshot of the world, or NULL with an error. */
CADRE_API cadre_snapshot *cadre_snapshot_create(cadre_world *world);

/** Makes an existing snapshot hold the world's present state. It copies only the blocks that were
 * written since the two were last equal. On failure the snapshot keeps its old state. */
CADRE_API cadre_status cadre_snapshot_take(cadre_world *world, cadre_snapshot *snapshot);

/** Gives the world the snapshot's state, whole or not at all, copying as little as taking does.
 * The snapshot may come from any world with the same declarations in the same order, observers
 * aside. No initializer runs, and only observers hear of a change; owned values are copied and
 * dropped. */
CADRE_API cadre_status cadre_snapshot_restore(cadre_world *world, cadre_snapshot *snapshot);

/** Drops the snapshot's values and frees it. NULL is accepted. */
CADRE_API void cadre_snapshot_destroy(cadre_snapshot *snapshot);

/** A new, independent world with this one's schema, state, prefabs, key names, upkeep and query
 * handles; or NULL, with the error in `world`. With a NULL `desc` it runs as `world` does. */
CADRE_API cadre_world *cadre_world_clone(cadre_world *world, const cadre_world_desc *desc);

/** Where two worlds first differ. The names are good while both worlds live. */
typedef struct cadre_desync {
    bool found;
    const char *archetype; /**< NULL if the difference lies outside entities. */
    uint32_t slot;
    uint32_t key; /**< Of an isotope. */
    /** The component, or else the global, system or event; NULL if the entity itself differs. */
    const char *name;
    char field[256];    /**< Its path, as "route.stops[2]"; empty for a whole value. */
    char message[1024]; /**< All of this and both values, for people. */
} cadre_desync;

/** Finds the first difference: by archetype, slot and component, then outside entities, and last in
 * free slots. The worlds' archetypes are matched by name, and must have the same components. */
CADRE_API cadre_status cadre_compare(cadre_world *world, cadre_world *other, cadre_desync *desync);

#endif
