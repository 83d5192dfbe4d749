/** @file
 * Spaces; ../space.h has the rules. `A` may be a family. `centre` and `reach` are values of `c`'s
 * type. `from` is the variable of a CADRE_NEAR, a `cadre_world *`, or a `const cadre_space *`, such
 * as that variable's member `space`. Each argument is evaluated once. */
#ifndef CADRE_TYPED_SPACE_H
#define CADRE_TYPED_SPACE_H

#include "../space.h"
#include "schema.h"
#include "terms.h"

/** `CADRE_ADD_SPACE(schema, A, c, options...)`, with cadre_space_options. Returns a cadre_status.
 */
#define CADRE_ADD_SPACE(schema, A, ...)                           \
    CADRE_IMPL_ADD_SPACE(schema, A, CADRE_IMPL_HEAD(__VA_ARGS__), \
        CADRE_IMPL_OPTIONS(cadre_space_options, __VA_ARGS__))

/** A term: the space on `c` as of the system's start. The system may write `c`, and still splits.
 */
#define CADRE_NEAR(A, c, var) (CADRE_IMPL_HELD, CADRE_IMPL_NEAR, var, A, c, var)

/** A loop over the entities at most `radius` from `centre`, by cell and then by id. It declares
 * `hit`, with `ARef ref`, `offset` of `c`'s type, and `double distance_squared`. */
#define CADRE_FOR_NEAR(hit, A, c, from, centre, radius) \
    CADRE_IMPL_FOR_HITS(hit, A, c, cadre_search_near, from, centre, radius)

/** `CADRE_FOR_BOX(hit, A, c, from, centre, reach)` is that loop over the entities whose offset on
 * each axis is at most that of `reach`, either way. */
#define CADRE_FOR_BOX(hit, A, c, from, centre, ...)                \
    CADRE_IMPL_FOR_HITS(hit, A, c, cadre_search_box, from, centre, \
        CADRE_IMPL_HOLD(CADRE_IMPL_IN(value, A, c), __VA_ARGS__))

/** That loop over the `k` nearest within `radius`, other than the `ARef` `except`, which may be
 * null. They come by distance, and then by id. */
#define CADRE_FOR_NEAREST(hit, A, c, from, centre, radius, k, except)             \
    CADRE_IMPL_FOR_HITS(hit, A, c, cadre_search_nearest, from, centre, radius, k, \
        CADRE_IMPL_WHO(A, except))

/** Through the variable of a CADRE_NEAR, which may be evaluated more than once: the `ARef` of the
 * first that CADRE_FOR_NEAREST would give, or null. */
#define CADRE_NEAREST(var, centre, radius, except) \
    (var).nearest((var).space, centre, radius, except)

/** CADRE_NEAREST through any `from`, such as the world. */
#define CADRE_GET_NEAREST(from, A, c, centre, radius, except)                                 \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                           \
        CADRE_IMPL_REF_TO(A, cadre_impl_nearest(CADRE_IMPL_SPACE(A, c, from),                 \
                                 CADRE_IMPL_HOLD(CADRE_IMPL_IN(value, A, c), centre), radius, \
                                 CADRE_IMPL_WHO(A, except), CADRE_IMPL_MEMBERS(A) != 0)))

/** @cond */

#define CADRE_IMPL_ADD_SPACE(schema, A, c, options) \
    CADRE_IMPL_WITH_COMPONENT(A, c,                 \
        cadre_schema_add_space(schema, CADRE_IMPL_QUOTE(A), CADRE_IMPL_QUOTE(c), options))

/* The variable's member `of` is never read: its type says which component it is for. */
#define CADRE_IMPL_NEAR_MENTIONS(how, S, A, c, ...) how##_REFS(S, A) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_NEAR_PRELUDE(Id, A, c, var)                                                     \
    typedef struct Id {                                                                            \
        const cadre_space *space;                                                                  \
        CADRE_IMPL_TYPE_NAMED(A, Ref)                                                              \
        (*nearest)(const cadre_space *, CADRE_IMPL_PASSED(CADRE_IMPL_VALUE(A, c)), double,         \
            CADRE_IMPL_TYPE_NAMED(A, Ref));                                                        \
        CADRE_IMPL_VIEW_OF_HOST(A, c) * of;                                                        \
    } Id;                                                                                          \
    CADRE_IMPL_FUNCTION CADRE_IMPL_TYPE_NAMED(A, Ref)                                              \
        CADRE_IMPL_OF(nearest, Id)(const cadre_space *cadre_impl_in,                               \
            CADRE_IMPL_PASSED(CADRE_IMPL_VALUE(A, c)) cadre_impl_centre, double cadre_impl_radius, \
            CADRE_IMPL_TYPE_NAMED(A, Ref) cadre_impl_except)                                       \
    {                                                                                              \
        return CADRE_IMPL_IF_REFS(A,                                                               \
            CADRE_IMPL_REF_TO(A,                                                                   \
                cadre_impl_nearest(cadre_impl_in, &cadre_impl_centre, cadre_impl_radius,           \
                    CADRE_IMPL_WHO(A, cadre_impl_except), CADRE_IMPL_MEMBERS(A) != 0)));           \
    }
#define CADRE_IMPL_NEAR_TERM(Id, A, c, var) .kind = CADRE_TERM_NEAR, CADRE_IMPL_NAMES(A, c)
#define CADRE_IMPL_NEAR_VALUE(S, i, A, c, var)                                                    \
    {                                                                                             \
        CADRE_IMPL_GIVEN_AS(cadre_space, i), CADRE_IMPL_OF(nearest, CADRE_IMPL_IN(term, S, var)), \
            NULL                                                                                  \
    }

CADRE_IMPL_FAST cadre_family_ref cadre_impl_nearest(const cadre_space *space, const void *centre,
    double radius, cadre_family_ref except, bool family)
{
    cadre_search search;
    if (cadre_search_nearest(&search, space, centre, radius, 1, except) == 0)
        return cadre_impl_whom(0, 0);
    return cadre_impl_whom(search.items[0], family ? search.members[0] : 0);
}

CADRE_IMPL_FAST const cadre_space *cadre_impl_space_in(cadre_world *world, cadre_impl_named named,
    bool family)
{
    return cadre_get_space(world, cadre_impl_whole_component(world, named, family));
}

/* CADRE_IMPL_SPACE(A, c, from) is the `const cadre_space *`. A variable for another component does
 * not compile. */
#ifdef __cplusplus

extern "C++" {
template <class Facts, class From>
CADRE_IMPL_FAST const cadre_space *cadre_impl_space_from(const From &from, cadre_impl_named named,
    bool family)
{
    if constexpr (requires { from.of; }) {
        static_assert(cadre_impl_same<decltype(from.of), Facts *>,
            "this CADRE_NEAR is on another component");
        return from.space;
    } else if constexpr (requires { cadre_impl_convert<cadre_world *>(from); }) {
        return cadre_impl_space_in(from, named, family);
    } else {
        return from;
    }
}
}

#define CADRE_IMPL_SPACE(A, c, from)                                                      \
    cadre_impl_space_from<CADRE_IMPL_KNOWN_COMPONENT(A, c)>(from, CADRE_IMPL_NAMED(A, c), \
        CADRE_IMPL_MEMBERS(A) != 0)

#else

typedef struct cadre_impl_any_near {
    const cadre_space *space;
    void *of;
} cadre_impl_any_near;

/* Each arm of a _Generic must compile, so each takes `from` only if it is of the arm's type. */
// clang-format off
#define CADRE_IMPL_AS_NEAR(from)                                                                   \
    _Generic((from), cadre_world *: (cadre_impl_any_near){0, 0},                                   \
        const cadre_space *: (cadre_impl_any_near){0, 0}, default: (from))
#define CADRE_IMPL_SPACE(A, c, from)                                                               \
    ((void)sizeof CADRE_IMPL_POINTER(CADRE_IMPL_VIEW_OF_HOST(A, c), CADRE_IMPL_AS_NEAR(from).of),  \
        _Generic((from),                                                                           \
            cadre_world *: cadre_impl_space_in(                                                    \
                _Generic((from), cadre_world *: (from), default: (cadre_world *)0),                \
                CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A) != 0),                               \
            const cadre_space *: (from),                                                           \
            default: CADRE_IMPL_AS_NEAR(from).space))
// clang-format on

#endif

/* Takes the hit at `*at`, unless the batch is used up. */
CADRE_IMPL_FAST bool cadre_impl_take_hit(const cadre_search *search, size_t *at, void *ref,
    size_t ref_size, void *offset, size_t offset_size, double *distance_squared)
{
    if (*at >= search->count)
        return false;
    const size_t hit = (*at)++;
    const cadre_family_ref who = {
        search->items[hit], ref_size == sizeof(cadre_family_ref) ? search->members[hit] : 0U};
    memcpy(ref, &who, ref_size);
    memcpy(offset, search->offsets + hit * offset_size, offset_size);
    *distance_squared = search->distances_squared[hit];
    return true;
}

/* The search with its next batch; NULL if it is NULL, or has none. */
CADRE_IMPL_FAST cadre_search *cadre_impl_next_batch(cadre_search *search)
{
    return CADRE_IMPL_LIKELY(!search || !search->more) || cadre_search_next(search) == 0 ? NULL
                                                                                         : search;
}

/* In C++ it is `auto`, so that a misspelt name draws no error from each use. */
#define CADRE_IMPL_HIT_MEMBERS(Ref, T) \
    size_t cadre_impl_at;              \
    Ref ref;                           \
    T offset;                          \
    double distance_squared;
#ifdef __cplusplus
extern "C++" {
template <class Ref, class T> struct cadre_impl_hit {
    CADRE_IMPL_HIT_MEMBERS(Ref, T)
};
}
#define CADRE_IMPL_DECLARE_HIT(hit, A, c)      \
    auto hit = CADRE_IMPL_WITH_COMPONENT(A, c, \
        cadre_impl_zero<cadre_impl_hit<CADRE_IMPL_JOIN(A, Ref), CADRE_IMPL_IN(value, A, c)>>())
#else
#define CADRE_IMPL_DECLARE_HIT(hit, A, c)                                             \
    struct {                                                                          \
        CADRE_IMPL_HIT_MEMBERS(CADRE_IMPL_TYPE_NAMED(A, Ref), CADRE_IMPL_VALUE(A, c)) \
    } hit = CADRE_IMPL_EMPTY
#endif

/* The outer loop takes batches, so the inner one has no call, around which a body's floats would
 * stay in memory. The pointer is NULL while the body runs, so that a `break` ends both. The hit is
 * apart from the search, whose address escapes, so that it can stay in registers. */
#define CADRE_IMPL_FOR_HITS(hit, ...) \
    CADRE_IMPL_FOR_HITS_IN(hit, CADRE_IMPL_OF(search, hit), CADRE_IMPL_OF(going, hit), __VA_ARGS__)
#define CADRE_IMPL_FOR_HITS_IN(hit, search, going, A, c, start, from, centre, ...)               \
    for (cadre_search search,                                                                    \
         *going = (CADRE_IMPL_WITH_COMPONENT(A, c,                                               \
                       start(&search, CADRE_IMPL_SPACE(A, c, from),                              \
                           CADRE_IMPL_HOLD(CADRE_IMPL_IN(value, A, c), centre), __VA_ARGS__)),   \
             &search);                                                                           \
         going; going = cadre_impl_next_batch(going))                                            \
        for (CADRE_IMPL_DECLARE_HIT(hit, A, c);                                                  \
             (going = cadre_impl_take_hit(&search, &hit.cadre_impl_at, &hit.ref, sizeof hit.ref, \
                          &hit.offset, sizeof hit.offset, &hit.distance_squared)                 \
                          ? NULL                                                                 \
                          : &search) == NULL;)

/** @endcond */

#endif
