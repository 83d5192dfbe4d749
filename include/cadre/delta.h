/** @file
 * Deltas: the portable bytes that take one state to another.
 *
 * Their cost follows what was written, and their size what differs. They pass between worlds that
 * declare the same things, in any order and on any platform. State is as in snapshot.h. */
#ifndef CADRE_DELTA_H
#define CADRE_DELTA_H

#include "snapshot.h"

/** The format version that this library writes and applies. */
#define CADRE_DELTA_VERSION 1

/** Writes the delta that takes the state of `base` to the world's, and stores its size. `base` is
 * any snapshot that the world could restore. It keeps its state, but gains checksums, so no other
 * thread may use it meanwhile.
 *
 * With a NULL buffer it only stores the size. If the delta exceeds `capacity`, it stores the size,
 * leaves anything in the buffer and fails with CADRE_ERROR_LIMIT. A type that cannot be saved fails
 * with CADRE_ERROR_HOOK. */
CADRE_API cadre_status cadre_delta_write(cadre_world *world, cadre_snapshot *base, void *buffer,
    size_t capacity, size_t *size);

/** Gives a world that is in a delta's base state the state of its writer, whole or not at all, and
 * is seen as cadre_snapshot_restore is. The `size` bytes need no alignment.
 *
 * Fails with CADRE_ERROR_CORRUPT for damaged bytes or a state that cannot be, CADRE_ERROR_VERSION
 * for a newer format, and CADRE_ERROR_INCOMPATIBLE if the world has another schema or is not in the
 * base's state. */
CADRE_API cadre_status cadre_delta_apply(cadre_world *world, const void *bytes, size_t size);

#endif
