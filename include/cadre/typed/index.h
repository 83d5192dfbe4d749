/** @file
 * Value indexes; ../index.h has the rules. `A` may be a family. `from` is a `cadre_world *`, the
 * variable of a CADRE_FINDS, or a `const cadre_index *`, such as that variable's member `index`.
 * Each argument is evaluated once. */
#ifndef CADRE_TYPED_INDEX_H
#define CADRE_TYPED_INDEX_H

#include "../index.h"
#include "../owned.h"
#include "schema.h"
#include "terms.h"

/** `CADRE_ADD_INDEX(schema, A, c, options...)`, with cadre_index_options. Returns a cadre_status.
 */
#define CADRE_ADD_INDEX(schema, A, ...)                           \
    CADRE_IMPL_ADD_INDEX(schema, A, CADRE_IMPL_HEAD(__VA_ARGS__), \
        CADRE_IMPL_OPTIONS(cadre_index_options, __VA_ARGS__))

/** A term that gives the `from` of CADRE_FIND: the index on `c` as of the system's start. The
 * system may write `c`, and still splits. */
#define CADRE_FINDS(A, c, var) (CADRE_IMPL_HELD, CADRE_IMPL_FINDS, var, A, c)

/** `CADRE_FIND(from, A, c, value)` is the `AList` of the entities whose `c` equals `value`, which
 * stays the caller's. A list whose `refs` is NULL is a failure. */
#define CADRE_FIND(from, A, c, ...)                                                      \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                      \
        CADRE_IMPL_LIST(A, cadre_impl_find_in(CADRE_IMPL_FINDER(A, c, from),             \
                               CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A) != 0,       \
                               CADRE_IMPL_HOLD(CADRE_IMPL_IN(value, A, c), __VA_ARGS__), \
                               sizeof(CADRE_IMPL_IN(value, A, c)))))

/** CADRE_FIND on a cadre_string, for a `const char *`. NULL is empty. */
#define CADRE_FIND_TEXT(from, A, c, text) CADRE_FIND(from, A, c, cadre_impl_lend_text(text))

/** @cond */

#define CADRE_IMPL_ADD_INDEX(schema, A, c, options) \
    CADRE_IMPL_WITH_COMPONENT(A, c,                 \
        cadre_schema_add_index(schema, CADRE_IMPL_QUOTE(A), CADRE_IMPL_QUOTE(c), options))

/* The variable's member `of` is never read: its type says which component it is for. */
#define CADRE_IMPL_FINDS_MENTIONS(how, S, A, c) how##_REFS(S, A) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_FINDS_PRELUDE(Id, A, c)                             \
    typedef struct Id {                                                \
        const cadre_index *index;                                      \
        CADRE_IMPL_TYPE_FOR(A, c, CADRE_IMPL_VIEW_OF_HOST(A, c)) * of; \
    } Id;
#define CADRE_IMPL_FINDS_TERM(Id, A, c) .kind = CADRE_TERM_FIND, CADRE_IMPL_NAMES(A, c)
#define CADRE_IMPL_FINDS_VALUE(S, i, A, c)        \
    {                                             \
        CADRE_IMPL_GIVEN_AS(cadre_index, i), NULL \
    }

/* A string that owns nothing, and so may only be read. */
CADRE_IMPL_FAST cadre_string cadre_impl_lend_text(const char *text)
{
    cadre_string string = {NULL, text ? (uint32_t)strlen(text) : 0, 0};
    memcpy(&string.text, &text, sizeof text);
    return string;
}

typedef struct cadre_impl_finder {
    bool inside; /* a constant once inlined */
    cadre_world *world;
    const cadre_index *index;
} cadre_impl_finder;

/* Finds an integer that one entity has, or none. False leaves it to the library. */
CADRE_IMPL_FAST bool cadre_impl_find_alone(const cadre_impl_index *index, const void *value,
    size_t size, cadre_slots *found)
{
    if ((size != 4 && size != 8) || !CADRE_IMPL_LIKELY(index->word == size))
        return false;
    const cadre_family_ref *const who = &cadre_impl_bucket_of(index, value, size)->who;
    found->items = &who->slot;
    found->count = who->slot != 0;
    return CADRE_IMPL_LIKELY(who->slot != 0) || who->member == 0;
}

CADRE_IMPL_FAST cadre_slots cadre_impl_find_in(cadre_impl_finder from, cadre_impl_named named,
    bool family, const void *value, size_t size)
{
    cadre_slots found;
    if (from.inside && family)
        return cadre_impl_as_slots(cadre_index_find_refs(from.index, value));
    if (from.inside)
        return from.index &&
                       cadre_impl_find_alone((const cadre_impl_index *)(const void *)from.index,
                           value, size, &found)
                   ? found
                   : cadre_index_find(from.index, value);
    const cadre_impl_entry *entry =
        family ? NULL : cadre_impl_search_world(from.world, named.print);
    if (CADRE_IMPL_LIKELY(entry && entry->tail)) {
        const cadre_impl_index *const index = (const cadre_impl_index *)(const void *)entry->tail;
        return CADRE_IMPL_LIKELY(cadre_impl_index_stands(index)) &&
                       cadre_impl_find_alone(index, value, size, &found)
                   ? found
                   : cadre_impl_find_equal(from.world, index, value, named.site);
    }
    const cadre_component component = cadre_impl_whole_component(from.world, named, family);
    return family ? cadre_impl_as_slots(cadre_find_refs(from.world, component, value))
                  : cadre_find(from.world, component, value);
}

/* CADRE_IMPL_FINDER(A, c, from) is the cadre_impl_finder. A variable for another component does not
 * compile. */
#ifdef __cplusplus

extern "C++" {
template <class Facts, class From>
CADRE_IMPL_FAST cadre_impl_finder cadre_impl_finder_from(const From &from)
{
    if constexpr (requires { from.of; }) {
        static_assert(cadre_impl_same<decltype(from.of), Facts *>,
            "this CADRE_FINDS is on another component");
        return {true, nullptr, from.index};
    } else if constexpr (requires { cadre_impl_convert<cadre_world *>(from); }) {
        return {false, from, nullptr};
    } else {
        return {true, nullptr, from};
    }
}
}

#define CADRE_IMPL_FINDER(A, c, from) cadre_impl_finder_from<CADRE_IMPL_VIEW_OF_HOST(A, c)>(from)

#else

typedef struct cadre_impl_any_finds {
    const cadre_index *index;
    void *of;
} cadre_impl_any_finds;

/* Each arm of a _Generic must compile, so each takes `from` only if it is of the arm's type. */
// clang-format off
#define CADRE_IMPL_AS_FINDS(from)                                                                  \
    _Generic((from), cadre_world *: (cadre_impl_any_finds){0, 0},                                  \
        const cadre_index *: (cadre_impl_any_finds){0, 0}, default: (from))
#define CADRE_IMPL_FINDER(A, c, from)                                                              \
    ((void)sizeof CADRE_IMPL_POINTER(CADRE_IMPL_VIEW_OF_HOST(A, c), CADRE_IMPL_AS_FINDS(from).of), \
        (cadre_impl_finder){_Generic((from), cadre_world *: false, default: true),                 \
            _Generic((from), cadre_world *: (from), default: (cadre_world *)0),                    \
            _Generic((from), const cadre_index *: (from), default: CADRE_IMPL_AS_FINDS(from).index)})
// clang-format on

#endif

/** @endcond */

#endif
