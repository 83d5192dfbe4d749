/** @file
 * What the host hears between ticks: events, and the changes of tracked components.
 *
 * Nothing here is state. The hash, snapshots, saves and every tick are those of a world without it,
 * whether or not the host asks. */
#ifndef CADRE_HOST_H
#define CADRE_HOST_H

#include "chunk.h"
#include "world.h"

/** Takes the events of `type`, which was added `for_host`, that were emitted since the last call,
 * in order. They are the world's, and good until the next call for that type, whatever is done to
 * the world meanwhile. A restore or a load discards those that wait, and a clone starts with none.
 *
 * CADRE_ERROR_LIMIT says that later ones were lost to cadre_event_options::max_waiting, and
 * `events` then has those that were kept. After any other failure it is empty, and nothing is lost.
 */
CADRE_API cadre_status cadre_take_events(cadre_world *world, const cadre_type *type,
    cadre_events *events, const char *site);

/** Takes how a component that was given to cadre_schema_add_changes differs from the last call, or
 * from an empty world. That holds across restores, loads and rearrangements. `key` is 0 unless it
 * is an isotope. After a failure `changes` is empty, and nothing is lost.
 *
 * The arrays are the world's, and good until the next call for that component and key. The
 * references in them last as any outside the world does. */
CADRE_API cadre_status cadre_take_changes(cadre_world *world, cadre_component component,
    uint32_t key, cadre_changes *changes);

/** The same for a component that a family shares. It is independent of any for one member. */
CADRE_API cadre_status cadre_take_family_changes(cadre_world *world, cadre_component component,
    uint32_t key, cadre_family_changes *changes);

#endif
