/** @file
 * Following references backwards, and keeping references outside the world.
 *
 * `field` is the path of a reference inside the component, as "route.stops", or NULL if the
 * component has only one. A call that gives a list fails with NULL `items`. */
#ifndef CADRE_REFERENCE_H
#define CADRE_REFERENCE_H

#include "type.h"

/** The entities that refer to `target` through a field, under any key: ascending, each once,
 * without deleting ones. Slot 0 has none; a free slot is an error.
 *
 * The world owns the list, and leaves it untouched until the holders of the same target are next
 * asked for, or a tick, flush, load, restore or rearrangement. So one may create, delete, set and
 * ask about other targets while walking it. */
CADRE_API cadre_slots cadre_get_holders(cadre_world *world, cadre_component component,
    const char *field, uint32_t target);

/** Every entity that has not been deleted, depth first: each is followed by its descendants, and
 * siblings are in slot order. `field` names the parent, in the same archetype; an entity whose
 * parent is null, absent or deleting is a root. A cycle is CADRE_ERROR_CYCLE.
 *
 * The world owns the list, and leaves it untouched until the same order is next asked for, or a
 * tick, flush, load, restore or rearrangement. */
CADRE_API cadre_slots cadre_parents_first(cadre_world *world, cadre_component component,
    const char *field);

/** Where a reference is kept. */
typedef enum cadre_holder_kind {
    CADRE_HOLDER_ENTITY = 0, /**< In a component. */
    CADRE_HOLDER_GLOBAL = 1,
    CADRE_HOLDER_LOCAL = 2, /**< In a system's local state. */
    CADRE_HOLDER_EVENT = 3, /**< In an event that is still queued. */
    CADRE_HOLDER_ROOT = 4
} cadre_holder_kind;

/** One field that refers to an entity. Texts are good for the world's life, or the root's. */
typedef struct cadre_holder {
    cadre_holder_kind kind;
    cadre_rule rule;           /**< Never CADRE_INHERIT. */
    const char *name;          /**< Of the archetype, global, system, event type or root. */
    const char *field;         /**< Its path; empty where the value itself is the reference. */
    cadre_component component; /**< This and the next four are zero except for an entity. */
    uint32_t slot;
    uint32_t key;
    bool deleting;
    bool owns;      /**< At most one holder of an entity does. */
    uint32_t index; /**< Of the event in its queue, or of the value in its root. */
} cadre_holder;

/** Lists everything that refers to an entity, which may be deleting: other entities first, field
 * by field. Stores at most `capacity` holders, and in `*count` how many there are. */
CADRE_API cadre_status cadre_list_holders(cadre_world *world, cadre_archetype archetype,
    uint32_t slot, cadre_holder *holders, uint32_t capacity, uint32_t *count);

/** Values of the host's own that hold references. */
typedef struct cadre_root_desc {
    const cadre_type *type CADRE_IMPL_ZERO; /**< A reference, or any type that holds some. */
    void *values CADRE_IMPL_ZERO;
    uint32_t count CADRE_IMPL_ZERO;       /**< The length of an array; 0 for one value. */
    cadre_rule on_delete CADRE_IMPL_ZERO; /**< CADRE_CASCADE acts as CADRE_CLEAR. */
    const char *name CADRE_IMPL_ZERO;     /**< For messages; by default the type's. Copied. */
} cadre_root_desc;

/** Has the world keep a root's references like its own: each tick and flush checks them and
 * applies their rules, a rearrangement rewrites them, and a load or restore nulls those that name
 * a free slot. The host still owns the values, may write them between ticks, and keeps them (and
 * the hooks of their type) in place until it removes the root or destroys the world. Roots are no
 * part of hashes, snapshots, clones or saves. */
CADRE_API cadre_status cadre_root_add(cadre_world *world, const cadre_root_desc *desc,
    const char *site);

/** Forgets the root that was added with these `values`, and leaves them as they are. */
CADRE_API cadre_status cadre_root_remove(cadre_world *world, const void *values, const char *site);

#endif
