/** @file
 * A component's values in all entities at once, for bulk work from outside systems.
 *
 * A column is one component or, for an isotope, one key of it; other components ignore `key`. Its
 * rows are slots, and include those of deleting entities. */
#ifndef CADRE_COLUMN_H
#define CADRE_COLUMN_H

#include "base.h"

/** A column as it lies in the world. Slot s is bit s % 64 of word s / 64 in a set of bits, which
 * has (end + 63) / 64 words; the bits of slot 0, and from `end` on, are zero.
 *
 * A sparse column has no arrays, and nor may a key that no entity holds: `present` is then
 * NULL, and cadre_column_copy gives the rows. */
typedef struct cadre_column {
    /** `end` values, at a multiple of 64 bytes; NULL for a tag. Those of absent rows may be read,
     * but are any bytes, so never follow a pointer or a reference in them. */
    const void *values;
    const uint64_t *present; /**< The rows that have the component. */
    const uint64_t *live;    /**< The archetype's slots that are in use. */
    uint32_t end;            /**< One past the highest slot that may be in use; at least 1. */
} cadre_column;

/** Gives a column without copying it; all zero, with an error, for a bad handle. The arrays show
 * later changes. They are good until the next call that creates entities of the archetype or
 * reserves room in it, even one that fails, or the next tick, flush, load, restore or
 * rearrangement. Those of a key that no entity holds also go when a new key needs their place
 * under CADRE_MAX_KEYS. */
CADRE_API cadre_column cadre_column_get(cadre_world *world, cadre_component component,
    uint32_t key);

/** The `values` of cadre_column_get, for writing in place: cadre_edit on every row that is present
 * or is added meanwhile, with its rules on references and on how long the pointer lasts. Absent
 * rows other than row 0 may be overwritten too, to no effect. NULL, with an error, for a tag or a
 * sparse column. */
CADRE_API void *cadre_column_edit(cadre_world *world, cadre_component component, uint32_t key);

/** Stores in `rows` and `values` the slots and the values of the first `capacity` present rows of
 * any column, ascending, and returns how many there are. Either array may be NULL. The values are
 * bitwise copies: the world still owns what they point to. A sparse column costs what it holds. */
CADRE_API uint32_t cadre_column_copy(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t *rows, void *values, uint32_t capacity);

/** Does cadre_set for each of `count` slots in `rows` and its value, in order; or fails, drops them
 * all as it does, and changes nothing. For a tag the values are bools, or NULL to add it to all.
 * The arrays lie outside the world. Rows may exchange what they own. */
CADRE_API cadre_status cadre_column_set(cadre_world *world, cadre_component component, uint32_t key,
    const uint32_t *rows, const void *values, uint32_t count);

#endif
