/** @file
 * Reaching, from a running system, the entity that the visited one refers to.
 *
 * A READ_VIA, WRITE_VIA or FROM_PARENT term names a reference of the visited entity in `component`
 * and, if that holds several, `field`. Its one nested term names what is reached: an `archetype` or
 * family and its `component`, with the kind WRITE under WRITE_VIA, and else READ. */
#ifndef CADRE_VIA_H
#define CADRE_VIA_H

#include "direct.h"

/** The argument of such a term. Its members are for the typed layer. */
typedef struct cadre_via {
    /** By the visited entity's slot: what it referred to when the system started, or 0. */
    const uint32_t *impl_slots;
    const uint32_t *impl_members; /**< Likewise, if the nested term names a family; else NULL. */
    const cadre_impl_column *const *impl_columns; /**< By member. */
    uint32_t impl_count;                          /**< Of the first two. */
} cadre_via;

/** The value of the entity to which the one in `slot` referred when the system started, or NULL if
 * there is none. Under READ_VIA and WRITE_VIA each visited entity has one. It may be written only
 * under WRITE_VIA, and only while `slot` is visited. */
CADRE_API CADRE_IMPL_PURE void *cadre_via_get(const cadre_via *via, uint32_t slot);

#endif
