/** @file
 * Rearranging. `order` is one of the CADRE_BY macros, which name components of `A`. Their options
 * are designated initialisers of cadre_order: `.context`, `.field`, `.key` and `.descending`. */
#ifndef CADRE_TYPED_ARRANGE_H
#define CADRE_TYPED_ARRANGE_H

#include "../arrange.h"
#include "typed.h"

/** @name Actions
 * Each returns a cadre_status.
 * @{ */

/** Sorts the archetype stably, packs it, and rewrites every reference to it: cadre_sort. */
#define CADRE_SORT(world, A, order) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_sort(world, CADRE_IMPL_ORDER(A, order)))

/** `CADRE_SORT_SPATIAL(world, A, c, options...)` is CADRE_SORT with CADRE_BY_SPACE. */
#define CADRE_SORT_SPATIAL(world, A, ...) CADRE_SORT(world, A, CADRE_BY_SPACE(__VA_ARGS__))

/** `CADRE_SORT_BY_REF(world, A, c, options...)` is CADRE_SORT with CADRE_BY_REF. */
#define CADRE_SORT_BY_REF(world, A, ...) CADRE_SORT(world, A, CADRE_BY_REF(__VA_ARGS__))

/** Packs the archetype in its present order, and returns spare memory. */
#define CADRE_COMPACT(world, A) CADRE_SORT(world, A, CADRE_BY_SLOT())

/** Stores in the `double *` `scatter` how far the archetype is from `order`, from 0 to 1. */
#define CADRE_MEASURE_SCATTER(world, A, order, scatter) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_measure_scatter(world, CADRE_IMPL_ORDER(A, order), scatter))

/** Has each tick end with a sort if the scatter is above `threshold`: cadre_upkeep_start. */
#define CADRE_UPKEEP_START(world, A, order, threshold) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_start_upkeep(world, CADRE_IMPL_ORDER(A, order), threshold))

/** Ends what CADRE_UPKEEP_START began. */
#define CADRE_UPKEEP_STOP(world, A) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_stop_upkeep(world, CADRE_IMPL_ONLY_ARCHETYPE(A)))

/** @}
 * @name Orders
 * cadre_order_kind has their rules.
 * @{ */

/** The present order. */
#define CADRE_BY_SLOT() (CADRE_IMPL_BY_NOTHING, ~)

/** `CADRE_BY_VALUE(c, options...)`: by a number, a bool or an enum. */
#define CADRE_BY_VALUE(...) (CADRE_IMPL_BY_ONE, CADRE_ORDER_VALUE, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_BY_RANK(c, function, options...)`: by what a cadre_order::rank function returns. */
#define CADRE_BY_RANK(c, ...) (CADRE_IMPL_BY_ONE, CADRE_ORDER_RANK, c, .rank = __VA_ARGS__)

/** `CADRE_BY_COMPARISON(c, function, options...)`: by a cadre_order::compare function. */
#define CADRE_BY_COMPARISON(c, ...) \
    (CADRE_IMPL_BY_ONE, CADRE_ORDER_COMPARISON, c, .compare = __VA_ARGS__)

/** The entities of an `AList` in its order, and then the rest. */
#define CADRE_BY_LIST(...) (CADRE_IMPL_BY_LIST, __VA_ARGS__)

/** `CADRE_BY_SPACE(c, options...)`: quadtree or octree order of a point. */
#define CADRE_BY_SPACE(...) (CADRE_IMPL_BY_ONE, CADRE_ORDER_SPACE, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_BY_REF(c, options...)`: in the order of the entities that `c` refers to. */
#define CADRE_BY_REF(...) (CADRE_IMPL_BY_ONE, CADRE_ORDER_REF, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_BY_NEIGHBOURS(E, c...)`: breadth first through the graph whose edges are the entities of
 * `E`, with these components of `E` as their ends. */
#define CADRE_BY_NEIGHBOURS(E, ...) (CADRE_IMPL_BY_GRAPH, E, __VA_ARGS__)

/** `CADRE_BY_PARENT(c, options...)`: depth first, each entity after the one that `c` refers to. */
#define CADRE_BY_PARENT(...) (CADRE_IMPL_BY_ONE, CADRE_ORDER_PARENT, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_BY_DEPTH(c, options...)`: breadth first from the roots, where `c` refers to the parent.
 */
#define CADRE_BY_DEPTH(...) (CADRE_IMPL_BY_ONE, CADRE_ORDER_DEPTH, CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_BY_PRESENCE(c...)`: grouped by which of these components they have. */
#define CADRE_BY_PRESENCE(...) (CADRE_IMPL_BY_GROUPS, __VA_ARGS__)

/** @} */

/** `CADRE_LIST_SCATTER(A, list)` is cadre_slots_scatter of an `AList`, such as a query's. */
#define CADRE_LIST_SCATTER(A, ...) \
    CADRE_IMPL_WITH_REFS(A, cadre_slots_scatter(CADRE_IMPL_SLOTS_IN(A, __VA_ARGS__)))

/** @cond */

/* The components of an order, before a world has resolved them. */
typedef struct cadre_impl_order_names {
    uint32_t count CADRE_IMPL_ZERO;
    cadre_impl_named items[CADRE_MAX_ORDER_COMPONENTS] CADRE_IMPL_ZERO;
} cadre_impl_order_names;

/* An order with its handles. It points into itself. */
typedef struct cadre_impl_order {
    cadre_archetype archetype;
    cadre_order order;
    cadre_component components[CADRE_MAX_ORDER_COMPONENTS];
} cadre_impl_order;

/* Five arguments: three that name the archetype, a cadre_order, and its cadre_impl_order_names. */
#define CADRE_IMPL_ORDER(A, order) \
    CADRE_IMPL_ONLY_ARCHETYPE(A), CADRE_IMPL_ORDER_SPREAD(A, CADRE_IMPL_UNPACK order)
#define CADRE_IMPL_ORDER_SPREAD(A, ...) CADRE_IMPL_ORDER_SHAPED(A, __VA_ARGS__)
#define CADRE_IMPL_ORDER_SHAPED(A, shape, ...) shape##_ORDER(A, __VA_ARGS__)

#define CADRE_IMPL_BY_NOTHING_ORDER(A, unused) \
    CADRE_IMPL_TEMPORARY(cadre_order, .kind = CADRE_ORDER_SLOT), NULL

#define CADRE_IMPL_BY_LIST_ORDER(A, ...)                        \
    CADRE_IMPL_TEMPORARY(cadre_order, .kind = CADRE_ORDER_LIST, \
        .list = CADRE_IMPL_SLOTS_IN(A, __VA_ARGS__)),           \
        NULL

#define CADRE_IMPL_BY_ONE_ORDER(A, order_kind, c, ...)                  \
    CADRE_IMPL_TEMPORARY(cadre_order, .kind = order_kind, __VA_ARGS__), \
        CADRE_IMPL_TEMPORARY(cadre_impl_order_names, 1,                 \
            {CADRE_IMPL_WITH_COMPONENT(A, c, CADRE_IMPL_NAMED(A, c))})

#define CADRE_IMPL_BY_GRAPH_ORDER(A, E, ...) \
    CADRE_IMPL_ORDER_OF_MANY(CADRE_ORDER_NEIGHBOURS, E, __VA_ARGS__)

#define CADRE_IMPL_BY_GROUPS_ORDER(A, ...) \
    CADRE_IMPL_ORDER_OF_MANY(CADRE_ORDER_PRESENCE, A, __VA_ARGS__)

#define CADRE_IMPL_ORDER_OF_MANY(order_kind, A, ...)                                        \
    CADRE_IMPL_TEMPORARY(cadre_order, .kind = order_kind),                                  \
        (CADRE_IMPL_REQUIRE(CADRE_IMPL_COUNT(~, __VA_ARGS__) <= CADRE_MAX_ORDER_COMPONENTS, \
             "an order names at most 32 components"),                                       \
            CADRE_IMPL_TEMPORARY(cadre_impl_order_names, CADRE_IMPL_COUNT(~, __VA_ARGS__),  \
                {CADRE_IMPL_FOR(CADRE_IMPL_ORDER_NAME, A, ~, ~, __VA_ARGS__)}))

#define CADRE_IMPL_ORDER_NAME(A, unused, position, c)                            \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                              \
        (CADRE_IMPL_REQUIRE(!CADRE_IMPL_HAS_TRAIT(A, c, CADRE_IMPL_KEYED),       \
             CADRE_IMPL_TITLE(A, c) " is an isotope: cadre_sort takes its key"), \
            CADRE_IMPL_NAMED(A, c))),

#define CADRE_IMPL_SLOTS_IN(A, ...) \
    (CADRE_IMPL_NO_FAMILY(A),       \
        cadre_impl_slots_in(CADRE_IMPL_HOLD(CADRE_IMPL_JOIN(A, List), __VA_ARGS__)))

/* Every `AList` is laid out as cadre_slots is. */
CADRE_IMPL_FUNCTION cadre_slots cadre_impl_slots_in(const void *list)
{
    cadre_slots untyped;
    memcpy(&untyped, list, sizeof untyped);
    return untyped;
}

/* False if a name did not resolve. */
CADRE_IMPL_FUNCTION bool cadre_impl_resolve_order(cadre_impl_order *resolved, cadre_world *world,
    uint64_t print, const char *name, const char *site, const cadre_order *order,
    const cadre_impl_order_names *names)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    resolved->archetype = cadre_impl_archetype(target, print, name, site);
    resolved->order = *order;
    if (!resolved->archetype.id)
        return false;
    for (uint32_t i = 0; names && i < names->count; i++) {
        resolved->components[i] = cadre_impl_component(target, names->items[i]);
        if (!resolved->components[i].id)
            return false;
        resolved->order.component = resolved->components[0];
        resolved->order.components = resolved->components;
        resolved->order.component_count = i + 1;
    }
    return true;
}

CADRE_IMPL_FUNCTION cadre_status cadre_impl_sort(cadre_world *world, uint64_t print,
    const char *name, const char *site, const cadre_order *order,
    const cadre_impl_order_names *names)
{
    cadre_impl_order resolved;
    if (!cadre_impl_resolve_order(&resolved, world, print, name, site, order, names))
        return cadre_impl_unresolved(cadre_impl_outside(world));
    return cadre_sort(world, resolved.archetype, &resolved.order);
}

CADRE_IMPL_FUNCTION cadre_status cadre_impl_measure_scatter(cadre_world *world, uint64_t print,
    const char *name, const char *site, const cadre_order *order,
    const cadre_impl_order_names *names, double *scatter)
{
    cadre_impl_order resolved;
    if (!cadre_impl_resolve_order(&resolved, world, print, name, site, order, names))
        return cadre_impl_unresolved(cadre_impl_outside(world));
    return cadre_measure_scatter(world, resolved.archetype, &resolved.order, scatter);
}

CADRE_IMPL_FUNCTION cadre_status cadre_impl_start_upkeep(cadre_world *world, uint64_t print,
    const char *name, const char *site, const cadre_order *order,
    const cadre_impl_order_names *names, double threshold)
{
    cadre_impl_order resolved;
    if (!cadre_impl_resolve_order(&resolved, world, print, name, site, order, names))
        return cadre_impl_unresolved(cadre_impl_outside(world));
    return cadre_upkeep_start(world, resolved.archetype, &resolved.order, threshold);
}

CADRE_IMPL_FUNCTION cadre_status cadre_impl_stop_upkeep(cadre_world *world, uint64_t print,
    const char *name, const char *site)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_archetype(target, print, name, site);
    return archetype.id ? cadre_upkeep_stop(world, archetype) : cadre_impl_unresolved(target);
}

/** @endcond */

#endif
