/** @file
 * Ids and time. */
#ifndef CADRE_TYPED_SIMULATION_H
#define CADRE_TYPED_SIMULATION_H

#include "../simulation.h"
#include "create.h"
#include "terms.h"

/** `CADRE_ID(name, options...)` is a component: a cadre_id that every entity has, and that never
 * changes. It is given as `.name = id`. Left zero, it is made. */
#define CADRE_ID(...)                                                                             \
    (CADRE_IMPL_ID, CADRE_COMPONENT_ID, CADRE_IMPL_VALUED | CADRE_IMPL_ALWAYS | CADRE_IMPL_FIXED, \
        cadre_id, CADRE_IMPL_PAD(__VA_ARGS__))

/** A term that gives `const cadre_time *var`. */
#define CADRE_TIME(var) (CADRE_IMPL_COMMON, CADRE_IMPL_TIME, var, CADRE_IMPL_READS, cadre_time, ~)

/** Given an `ACommands`: the cadre_id of the entity that this body has created or spawned last,
 * through any commands. 0 if there is none, or its archetype has no id. */
#define CADRE_CREATED_ID(commands) cadre_defer_created_id((commands).chunk)

/** @cond */

CADRE_IMPL_SCALAR(cadre_id, "uint64_t", CADRE_TYPE_UINT);

/* An id has the shape of any required component, but for where the host appends an entity. */
#define CADRE_IMPL_ID_TYPE CADRE_IMPL_BARE_TYPE
#define CADRE_IMPL_ID_GIVEN CADRE_IMPL_BARE_GIVEN
#define CADRE_IMPL_ID_DEFAULT CADRE_IMPL_BARE_DEFAULT
#define CADRE_IMPL_ID_LOCAL CADRE_IMPL_BARE_LOCAL
#define CADRE_IMPL_ID_VALUE CADRE_IMPL_BARE_VALUE
#define CADRE_IMPL_ID_ELEMENT CADRE_IMPL_BARE_ELEMENT
#define CADRE_IMPL_ID_ROOM CADRE_IMPL_BARE_ROOM
#define CADRE_IMPL_ID_MEASURE CADRE_IMPL_BARE_MEASURE
#define CADRE_IMPL_ID_WRITE CADRE_IMPL_BARE_WRITE
#define CADRE_IMPL_ID_FITS CADRE_IMPL_BARE_FITS
#define CADRE_IMPL_ID_PLACE(i, V, member)                     \
    ((cadre_id *)cadre_impl_at[i]->values)[cadre_impl_slot] = \
        member ? member : CADRE_IMPL_MADE_ID | ++*cadre_impl_hit->tail->made_ids;

CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_TYPE(cadre_time))

#define CADRE_IMPL_TIME_PRELUDE(...)
#define CADRE_IMPL_TIME_TERM(...) .kind = CADRE_TERM_TIME

/** @endcond */

#endif
