/** @file
 * Rearranging an archetype, so that entities that are used together lie together.
 *
 * A rearrangement sorts an archetype stably, packs it into slots 1 to n (deleting entities too),
 * and rewrites every reference to it that the world can trace. Weak references keep working, and no
 * system sees a change. Under `group_by` it sorts each group. Other slots and pointers held outside
 * the world expire. */
#ifndef CADRE_ARRANGE_H
#define CADRE_ARRANGE_H

#include "base.h"

/** The most components that one order names. */
#define CADRE_MAX_ORDER_COMPONENTS 32

/** What decides an order. An entity that lacks what is asked for comes last. */
typedef enum cadre_order_kind {
    /** The present order: compaction. The only one that also returns spare capacity. */
    CADRE_ORDER_SLOT = 0,
    /** The number, bool or enum in `component`. NaN comes last. */
    CADRE_ORDER_VALUE = 1,
    /** What `rank` returns. */
    CADRE_ORDER_RANK = 2,
    /** What `compare` says. */
    CADRE_ORDER_COMPARISON = 3,
    /** That of `list`, which names no entity twice. Those that it leaves out follow. */
    CADRE_ORDER_LIST = 4,
    /** Quadtree or octree order of the 2 or 3 numbers in `component`. Points with a NaN or an
     * infinity come last. */
    CADRE_ORDER_SPACE = 5,
    /** The slot that `component` refers to; of several, the first that is not null. */
    CADRE_ORDER_REF = 6,
    /** Breadth first through a graph. `components` belong to one archetype and refer to the sorted
     * one. Each of their entities joins those that it refers to and, if it is sorted too, itself.
     */
    CADRE_ORDER_NEIGHBOURS = 7,
    /** Depth first, each entity after the parent that `component` refers to. */
    CADRE_ORDER_PARENT = 8,
    /** Grouped by which of `components` they have. The holders of the first become one run of
     * slots, as do those of the second; each later one has at most twice the runs of the last. */
    CADRE_ORDER_PRESENCE = 9,
    /** Breadth first: the roots, then their children, and so on, each in its parent's order.
     * `component` refers to the parent. A CADRE_TERM_FROM_PARENT then visits in slot order. */
    CADRE_ORDER_DEPTH = 10
} cadre_order_kind;

/** An order. Members that its kind does not use are ignored. Callbacks run on the calling thread,
 * and may read the world. They receive the value of `component`: NULL if absent or not named. */
typedef struct cadre_order {
    cadre_order_kind kind CADRE_IMPL_ZERO;
    cadre_component component CADRE_IMPL_ZERO;
    const cadre_component *components CADRE_IMPL_ZERO;
    uint32_t component_count CADRE_IMPL_ZERO;
    const uint32_t *keys CADRE_IMPL_ZERO; /**< An isotope key for each of `components`, or NULL. */
    cadre_slots list CADRE_IMPL_ZERO;
    /** Called once for each entity. */
    uint64_t (*rank)(void *context, uint32_t slot, const void *value) CADRE_IMPL_ZERO;
    /** Negative if `a` comes before `b`. Answers that contradict each other give some order. */
    int (*compare)(void *context, uint32_t a, const void *a_value, uint32_t b,
        const void *b_value) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
    const char *field CADRE_IMPL_ZERO; /**< The part of `component` to use, as "a.b". */
    uint32_t key CADRE_IMPL_ZERO;      /**< If `component` is an isotope. */
    bool descending CADRE_IMPL_ZERO;   /**< For VALUE and RANK. Ties still keep their order. */
} cadre_order;

/** Hears of a rearrangement that moved an entity. `new_slots[old]`, for each old slot below
 * `count`, is where its entity went, or 0 if it had none. The array is good during the call, which
 * may read the world. */
typedef void cadre_move_listener(void *context, const uint32_t *new_slots, uint32_t count);

/** Rearranges an archetype; a NULL `order` compacts it. If the call fails, nothing has moved. A
 * sort that moves nothing changes nothing. References written in place are checked first. */
CADRE_API cadre_status cadre_sort(cadre_world *world, cadre_archetype archetype,
    const cadre_order *order);

/** Sets the archetype's one listener, for data kept outside the world; NULL removes it. A clone of
 * the world has none. */
CADRE_API cadre_status cadre_set_move_listener(cadre_world *world, cadre_archetype archetype,
    cadre_move_listener *listener, void *context);

/** Stores how far the archetype is from an order (not a list): 0 if in order and packed, near 1 if
 * shuffled or mostly free slots. It follows from the world's state alone. */
CADRE_API cadre_status cadre_measure_scatter(cadre_world *world, cadre_archetype archetype,
    const cadre_order *order, double *scatter);

/** How scattered an ascending list, such as a query's result, is: the share of its steps that skip
 * a slot. */
CADRE_API double cadre_slots_scatter(cadre_slots list);

/** From now on, each tick ends by rearranging the archetype if its scatter is above `threshold`,
 * from 0 to 1, and the order would lower it. The order is copied, and is neither a list nor one
 * with a callback. An archetype has one such rule. Rules are not state: clones copy them,
 * snapshots and saves do not. */
CADRE_API cadre_status cadre_upkeep_start(cadre_world *world, cadre_archetype archetype,
    const cadre_order *order, double threshold);

/** Removes the archetype's rule, if it has one. */
CADRE_API cadre_status cadre_upkeep_stop(cadre_world *world, cadre_archetype archetype);

#endif
