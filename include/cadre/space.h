/** @file
 * Spaces: finding entities by where they are.
 *
 * A *point* is a value of the space's component: 2 or 3 floats, doubles or signed integers. A space
 * has each living entity whose point is present and finite. An *offset* leads from the centre of a
 * search to an entity: both are wrapped into [0, period), the centre is subtracted, and a period is
 * added or taken if the result is beyond half of one. That and the squares are computed in the
 * coordinates' type, and never fused; integers are squared as doubles.
 *
 * A search finds nothing if its space or centre is NULL, its centre is not finite, or its radius is
 * negative or NaN. It takes no memory and cannot fail. Any number may run at once, on any threads.
 */
#ifndef CADRE_SPACE_H
#define CADRE_SPACE_H

#include "base.h"

/** The grid of a space. */
typedef struct cadre_space_options {
    double cell CADRE_IMPL_ZERO;      /**< The side of a cell: best about the usual radius. */
    double period[3] CADRE_IMPL_ZERO; /**< Where each axis wraps; 0 if it is unbounded. */
} cadre_space_options;

/** An index of points. A system has one from CADRE_TERM_NEAR, as of its start. */
typedef struct cadre_space cadre_space;

/** The most hits in one batch. */
#define CADRE_SEARCH_BATCH 72

/** A search, and its present batch of hits. It needs no initialiser and no freeing. */
typedef struct cadre_search {
    uint32_t count;                      /**< Of hits in the batch. */
    bool more;                           /**< False if no batch follows. */
    uint32_t items[CADRE_SEARCH_BATCH];  /**< Their slots. */
    uint8_t members[CADRE_SEARCH_BATCH]; /**< Filled only on a family. */
    double distances_squared[CADRE_SEARCH_BATCH];
    /** An array of the component's type. An integer that does not fit is the nearest that does. */
    unsigned char offsets[CADRE_SEARCH_BATCH * 32];
    uint64_t impl_state[64];
} cadre_search;

/** Adds a space on a component of an archetype or a family. Repeating it is harmless. Its type and
 * options are checked when a world is made. */
CADRE_API cadre_status cadre_schema_add_space(cadre_schema *schema, const char *archetype,
    const char *component, const cadre_space_options *options);

/** The options of the component's space, which last as long as the world; NULL if it has none. */
CADRE_API const cadre_space_options *cadre_space_describe(const cadre_world *world,
    cadre_component component);

/** Brings the component's space up to date and gives it, or NULL with an error. The address lasts
 * as long as the world, but ask again after the world changes. A search that is under way then goes
 * on among the new points, from the end of its batch. */
CADRE_API const cadre_space *cadre_get_space(cadre_world *world, cadre_component component);

/** Starts a search for the entities at most `radius` from the point `centre`, and gives the count
 * of its first batch. Each comes once: by cell, with x varying fastest, and then by id. Those
 * without an id go first, by member and slot. */
CADRE_API uint32_t cadre_search_near(cadre_search *search, const cadre_space *space,
    const void *centre, double radius);

/** The same for those whose offset on each axis is at most that of the point `reach`, either way.
 */
CADRE_API uint32_t cadre_search_box(cadre_search *search, const cadre_space *space,
    const void *centre, const void *reach);

/** The same for the `k` nearest within `radius`, other than `except`, which may be null. They come
 * by distance, and then by id. */
CADRE_API uint32_t cadre_search_nearest(cadre_search *search, const cadre_space *space,
    const void *centre, double radius, uint32_t k, cadre_family_ref except);

/** Replaces the batch by the next, and gives its count: 0 only at the end. */
CADRE_API uint32_t cadre_search_next(cadre_search *search);

#endif
