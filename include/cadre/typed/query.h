/** @file
 * Queries and presence masks, from outside systems.
 *
 * `filters...` are any number of CADRE_WITH, CADRE_WITHOUT and CADRE_ANY, and of their `_ISOTOPE`
 * forms, in which `key` is the key itself and need not be constant. Errors and the lives of lists
 * are those of the function API.
 *
 * `A` may be a family, except for runs and for building a mask. Its matches go member after member.
 */
#ifndef CADRE_TYPED_QUERY_H
#define CADRE_TYPED_QUERY_H

#include "../query.h"
#include "typed.h"

/** `CADRE_QUERY(world, A, filters...)` runs a cached query and gives its shared, ascending `AList`,
 * whose `refs` is NULL only on failure. */
#define CADRE_QUERY(world, ...)                                                       \
    CADRE_IMPL_WITH_REFS(CADRE_IMPL_HEAD(__VA_ARGS__),                                \
        CADRE_IMPL_LIST(CADRE_IMPL_HEAD(__VA_ARGS__),                                 \
            cadre_impl_query_list(CADRE_IMPL_ASK(world, CADRE_IMPL_HEAD(__VA_ARGS__), \
                __VA_ARGS__))))

/** `CADRE_QUERY_RUNS(world, A, filters...)` gives the same matches as cadre_runs. */
#define CADRE_QUERY_RUNS(world, ...)                                                  \
    CADRE_IMPL_WITH_REFS(CADRE_IMPL_HEAD(__VA_ARGS__),                                \
        (CADRE_IMPL_NO_FAMILY(CADRE_IMPL_HEAD(__VA_ARGS__)),                          \
            cadre_impl_query_runs(CADRE_IMPL_ASK(world, CADRE_IMPL_HEAD(__VA_ARGS__), \
                __VA_ARGS__))))

/** `CADRE_QUERY_COUNT(world, A, filters...)` counts them, without making a list. */
#define CADRE_QUERY_COUNT(world, ...)                                                           \
    CADRE_IMPL_WITH_REFS(CADRE_IMPL_HEAD(__VA_ARGS__),                                          \
        cadre_impl_query_copy(CADRE_IMPL_ASK(world, CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__), \
            NULL, 0))

/** `CADRE_QUERY_COPY(world, A, refs, capacity, filters...)` counts them, and stores the first
 * `capacity` in the caller's array of `ARef`. */
#define CADRE_QUERY_COPY(world, A, refs, ...)                        \
    CADRE_IMPL_WITH_REFS(A,                                          \
        cadre_impl_query_copy(CADRE_IMPL_ASK(world, A, __VA_ARGS__), \
            CADRE_IMPL_POINTER(CADRE_IMPL_JOIN(A, Ref), refs), CADRE_IMPL_HEAD(__VA_ARGS__)))

/** `CADRE_QUERY_SCAN(world, A, refs, capacity, filters...)` does that without the cache. */
#define CADRE_QUERY_SCAN(world, A, refs, ...)                        \
    CADRE_IMPL_WITH_REFS(A,                                          \
        cadre_impl_query_scan(CADRE_IMPL_ASK(world, A, __VA_ARGS__), \
            CADRE_IMPL_POINTER(CADRE_IMPL_JOIN(A, Ref), refs), CADRE_IMPL_HEAD(__VA_ARGS__)))

/** `CADRE_QUERY_TEST(world, A, ref, filters...)` tells whether one entity matches. */
#define CADRE_QUERY_TEST(world, A, ...)                                                  \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_query_test(CADRE_IMPL_ASK(world, A, __VA_ARGS__), \
                                CADRE_IMPL_WHO(A, CADRE_IMPL_HEAD(__VA_ARGS__))))

/** `CADRE_QUERY_LOOKUP(world, A, filters...)` is the shared cadre_query that the macros above use:
 * for its statistics, its revision or its release. */
#define CADRE_QUERY_LOOKUP(world, ...)                                                          \
    CADRE_IMPL_WITH_REFS(CADRE_IMPL_HEAD(__VA_ARGS__),                                          \
        cadre_impl_query_open(CADRE_IMPL_ASK(world, CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__), \
            true))

/** `CADRE_QUERY_PREPARE(world, A, filters...)` gives a cadre_query of the caller's own. */
#define CADRE_QUERY_PREPARE(world, ...)                                                         \
    CADRE_IMPL_WITH_REFS(CADRE_IMPL_HEAD(__VA_ARGS__),                                          \
        cadre_impl_query_open(CADRE_IMPL_ASK(world, CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__), \
            false))

/** CADRE_QUERY for a cadre_query on `A`, which spares the search for its filters. */
#define CADRE_QUERY_LIST(world, A, query) \
    CADRE_IMPL_WITH_REFS(A,               \
        CADRE_IMPL_LIST(A, cadre_impl_query_run(world, CADRE_IMPL_SUBJECT(A), query)))

/** cadre_query_across. Its terms are CADRE_READ_AS, which asks for a name and a type, and filters,
 * which go by name. Returns a cadre_status. */
#define CADRE_QUERY_ACROSS(world, matches, capacity, count, ...)           \
    cadre_query_across(world,                                              \
        CADRE_IMPL_ARRAY(cadre_named_filter,                               \
            CADRE_IMPL_WALK(CADRE_IMPL_ASK_BY_NAME, (~), ~, __VA_ARGS__)), \
        CADRE_IMPL_COUNT(~, __VA_ARGS__), matches, capacity, count)

/** `CADRE_MASK_BUILD(world, A, mask, names...)` makes the cadre_mask that `mask` points to the set
 * of those components. Returns a cadre_status. */
#define CADRE_MASK_BUILD(world, A, mask, ...)                                  \
    CADRE_IMPL_WITH_REFS(A,                                                    \
        cadre_impl_mask_build(world,                                           \
            CADRE_IMPL_ARRAY(cadre_impl_named,                                 \
                CADRE_IMPL_FOR(CADRE_IMPL_MASK_MEMBER, ~, A, ~, __VA_ARGS__)), \
            (CADRE_IMPL_NO_FAMILY(A), CADRE_IMPL_COUNT(~, __VA_ARGS__)), mask))

/** Stores the entity's components in `*mask`, which is of its own archetype even where `A` is a
 * family. Returns a cadre_status. */
#define CADRE_MASK_GET(world, A, ref, mask) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_mask_get(world, CADRE_IMPL_ENTITY(A, ref), mask))

/** Gives the entity the optional components of `*mask`, and no others. Returns a cadre_status. */
#define CADRE_MASK_SET(world, A, ref, mask) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_mask_set(world, CADRE_IMPL_ENTITY(A, ref), mask))

/** @cond */

/* A writable array of T with these elements, good to the end of the full expression. */
#ifdef __cplusplus
extern "C++" {
template <class T, size_t length> constexpr T *cadre_impl_array(T (&&items)[length])
{
    return items;
}

/* With a bare list as the argument, g++ would add errors to one in an element. */
template <class T> using cadre_impl_array_of = T[];
}
#define CADRE_IMPL_ARRAY(T, ...) cadre_impl_array(cadre_impl_array_of<T>{__VA_ARGS__})
#else
#define CADRE_IMPL_ARRAY(T, ...) ((T[]){__VA_ARGS__})
#endif

/* A query as a macro spells it. The filters' components are yet to be found, from `names`. */
typedef struct cadre_impl_question {
    cadre_world *world;
    uint64_t print;
    const char *archetype;
    const char *site;
    uint32_t members;
    const cadre_impl_named *names;
    cadre_filter *filters;
    uint32_t count;
} cadre_impl_question;

/* The first of the variable arguments is skipped. Each array ends with a spare element, because
 * none may be empty. */
#define CADRE_IMPL_ASK(world, A, ...)                                                   \
    CADRE_IMPL_LITERAL(cadre_impl_question, world, CADRE_IMPL_SUBJECT(A),               \
        CADRE_IMPL_ARRAY(cadre_impl_named,                                              \
            CADRE_IMPL_WALK(CADRE_IMPL_ASK_NAME, (A), __VA_ARGS__) CADRE_IMPL_EMPTY),   \
        CADRE_IMPL_ARRAY(cadre_filter,                                                  \
            CADRE_IMPL_WALK(CADRE_IMPL_ASK_FILTER, (A), __VA_ARGS__) CADRE_IMPL_EMPTY), \
        CADRE_IMPL_COUNT(__VA_ARGS__))

#define CADRE_IMPL_ASK_NAME(A, i, shape, kind, c, ...) \
    CADRE_IMPL_WITH_COMPONENT(A, c, CADRE_IMPL_NAMED(A, c)),
#define CADRE_IMPL_ASK_FILTER(A, i, shape, kind, c, key, ...)                             \
    {CADRE_IMPL_WITH_COMPONENT(A, c,                                                      \
         (CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_REQUIRE, A, c, CADRE_IMPL_HEAD(__VA_ARGS__)), \
             CADRE_IMPL_ASK_KIND(kind))),                                                 \
        {0, NULL}, (uint32_t)(key)},
#define CADRE_IMPL_ASK_KIND(kind)                                                    \
    (CADRE_IMPL_REQUIRE((kind) == CADRE_TERM_WITH || (kind) == CADRE_TERM_WITHOUT || \
                            (kind) == CADRE_TERM_ANY,                                \
         "a query takes only CADRE_WITH, CADRE_WITHOUT and CADRE_ANY"),              \
        kind)

#define CADRE_IMPL_ASK_BY_NAME(none, i, shape, ...) {shape##_BY_NAME(__VA_ARGS__)},
#define CADRE_IMPL_FILTER_BY_NAME(kind, c, key, keyed) \
    CADRE_IMPL_ASK_KIND(kind), #c, NULL, (uint32_t)(key)
#define CADRE_IMPL_AS_BY_NAME(kind, c, T, ...) CADRE_TERM_WITH, #c, CADRE_TYPE(T), 0

#define CADRE_IMPL_MASK_MEMBER(none, A, i, c) CADRE_IMPL_ASK_NAME(A, i, ~, ~, c, ~)

/* False, with an error reported, if a name does not resolve. */
CADRE_IMPL_FAST bool cadre_impl_query_describe(cadre_impl_question asked, cadre_query_desc *desc)
{
    const cadre_impl_target target = cadre_impl_outside(asked.world);
    desc->archetype =
        cadre_impl_subject(target, asked.print, asked.archetype, asked.site, asked.members);
    desc->filters = asked.filters;
    desc->filter_count = asked.count;
    if (!desc->archetype.id)
        return false;
    for (uint32_t i = 0; i < asked.count; i++) {
        asked.filters[i].component = cadre_impl_component(target, asked.names[i]);
        if (!asked.filters[i].component.id)
            return false;
    }
    return true;
}

CADRE_IMPL_FAST cadre_query cadre_impl_query_open(cadre_impl_question asked, bool shared)
{
    cadre_query_desc desc;
    if (!cadre_impl_query_describe(asked, &desc))
        return CADRE_IMPL_LITERAL(cadre_query, 0, 0, asked.site);
    return shared ? cadre_query_lookup(asked.world, &desc)
                  : cadre_query_prepare(asked.world, &desc);
}

CADRE_IMPL_FAST cadre_slots cadre_impl_query_run(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_query query)
{
    const cadre_archetype archetype =
        cadre_impl_subject(cadre_impl_outside(world), print, name, site, members);
    if (!archetype.id)
        return CADRE_IMPL_LITERAL(cadre_slots, NULL, 0);
    return members ? cadre_impl_as_slots(cadre_query_list_refs(world, archetype, query))
                   : cadre_query_list_in(world, archetype, query);
}

CADRE_IMPL_FAST cadre_slots cadre_impl_query_list(cadre_impl_question asked)
{
    const cadre_query query = cadre_impl_query_open(asked, true);
    if (!query.id)
        return CADRE_IMPL_LITERAL(cadre_slots, NULL, 0);
    return asked.members ? cadre_impl_query_run(asked.world, asked.print, asked.archetype,
                               asked.site, asked.members, query)
                         : cadre_query_list(asked.world, query);
}

CADRE_IMPL_FAST cadre_runs cadre_impl_query_runs(cadre_impl_question asked)
{
    const cadre_query query = cadre_impl_query_open(asked, true);
    return query.id ? cadre_query_runs(asked.world, query)
                    : CADRE_IMPL_LITERAL(cadre_runs, NULL, 0);
}

CADRE_IMPL_FAST uint32_t cadre_impl_query_copy(cadre_impl_question asked, void *refs,
    uint32_t capacity)
{
    const cadre_query query = cadre_impl_query_open(asked, true);
    if (!query.id)
        return 0;
    return asked.members
               ? cadre_query_copy_refs(asked.world, query, (cadre_family_ref *)refs, capacity)
               : cadre_query_copy(asked.world, query, (uint32_t *)refs, capacity);
}

CADRE_IMPL_FAST uint32_t cadre_impl_query_scan(cadre_impl_question asked, void *refs,
    uint32_t capacity)
{
    cadre_query_desc desc;
    if (!cadre_impl_query_describe(asked, &desc))
        return 0;
    return asked.members
               ? cadre_query_scan_refs(asked.world, &desc, (cadre_family_ref *)refs, capacity)
               : cadre_query_scan(asked.world, &desc, (uint32_t *)refs, capacity);
}

CADRE_IMPL_FAST bool cadre_impl_query_test(cadre_impl_question asked, cadre_family_ref who)
{
    const cadre_query query = cadre_impl_query_open(asked, true);
    return query.id && (asked.members ? cadre_query_test_ref(asked.world, query, who)
                                      : cadre_query_test(asked.world, query, who.slot));
}

CADRE_IMPL_FUNCTION cadre_status cadre_impl_mask_build(cadre_world *world,
    const cadre_impl_named *names, uint32_t count, cadre_mask *mask)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    cadre_component components[CADRE_IMPL_MAX_ITEMS];
    for (uint32_t i = 0; i < count; i++) {
        components[i] = cadre_impl_component(target, names[i]);
        if (!components[i].id)
            return cadre_impl_unresolved(target);
    }
    return cadre_mask_build(world, components, count, mask);
}

CADRE_IMPL_FAST cadre_status cadre_impl_mask_get(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who, cadre_mask *mask)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_home(target, print, name, site, members, who);
    return archetype.id ? cadre_mask_get(world, archetype, who.slot, mask)
                        : cadre_impl_unresolved(target);
}

CADRE_IMPL_FAST cadre_status cadre_impl_mask_set(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who,
    const cadre_mask *mask)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_home(target, print, name, site, members, who);
    return archetype.id ? cadre_mask_set(world, archetype, who.slot, mask)
                        : cadre_impl_unresolved(target);
}

/** @endcond */

#endif
