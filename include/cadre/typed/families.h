/** @file
 * The families of SHARED and HELD terms; see phases.h. `Id` is an identifier of the term's own.
 *
 * PRELUDE declares what the term needs, and for a HELD term the type `Id` of its variable. TERM
 * gives the designators of its cadre_term. VALUE initialises that variable from term `i`. */
#ifndef CADRE_TYPED_FAMILIES_H
#define CADRE_TYPED_FAMILIES_H

#include "phases.h"

/** @cond */

#define CADRE_IMPL_GIVEN_AS(T, i) ((const T *)CADRE_IMPL_GIVEN(i))
#define CADRE_IMPL_NAMES(A, c)                                          \
    .archetype = CADRE_IMPL_QUOTE(A), .component = CADRE_IMPL_QUOTE(c), \
    .declared = &CADRE_IMPL_IN(desc, A, c)

/* A term's own terms. The table ends in a blank, since C has no empty array. */
#define CADRE_IMPL_NESTED_TABLE(Id, entries)                   \
    CADRE_IMPL_DATA cadre_term CADRE_IMPL_OF(nested, Id)[] = { \
        CADRE_IMPL_UNPACK entries CADRE_IMPL_EMPTY};
#define CADRE_IMPL_NESTED_TERMS(Id)     \
    .terms = CADRE_IMPL_OF(nested, Id), \
    .term_count = sizeof CADRE_IMPL_OF(nested, Id) / sizeof(cadre_term) - 1

#define CADRE_IMPL_STATE_PRELUDE(...)
#define CADRE_IMPL_STATE_TERM(Id, T, term_kind) .kind = (term_kind), .type = CADRE_TYPE(T)

#define CADRE_IMPL_REDUCE_PRELUDE(Id, T, starts, merger, ...)                                 \
    static void CADRE_IMPL_OF(merge, Id)(void *cadre_impl_total, const void *cadre_impl_part) \
    {                                                                                         \
        CADRE_IMPL_EXACTLY(void (*)(T *, const T *), merger)                                  \
        ((T *)cadre_impl_total, (const T *)cadre_impl_part);                                  \
    }                                                                                         \
    CADRE_IMPL_REDUCE_STARTER_##starts(Id, T, __VA_ARGS__)
#define CADRE_IMPL_REDUCE_TERM(Id, T, starts, ...)    \
    .kind = CADRE_TERM_REDUCE, .type = CADRE_TYPE(T), \
    .start = CADRE_IMPL_REDUCE_START_##starts(Id), .merge = CADRE_IMPL_OF(merge, Id)
#define CADRE_IMPL_REDUCE_STARTER_0(...)
#define CADRE_IMPL_REDUCE_STARTER_1(Id, T, starter, ...)                  \
    static void CADRE_IMPL_OF(start, Id)(void *cadre_impl_part)           \
    {                                                                     \
        CADRE_IMPL_EXACTLY(void (*)(T *), starter)((T *)cadre_impl_part); \
    }
#define CADRE_IMPL_REDUCE_START_0(Id) NULL
#define CADRE_IMPL_REDUCE_START_1(Id) CADRE_IMPL_OF(start, Id)

#define CADRE_IMPL_VIEW_PRELUDE(Id, term_kind, View, A, c) typedef View Id;
#define CADRE_IMPL_VIEW_TERM(Id, term_kind, View, A, c) .kind = (term_kind), CADRE_IMPL_NAMES(A, c)
#define CADRE_IMPL_VIEW_VALUE(i, term_kind, View, A, c) \
    CADRE_IMPL_OF(open, View)(cadre_impl_open(cadre_impl_chunk, CADRE_IMPL_GIVEN_AS(cadre_view, i)))

#define CADRE_IMPL_TABLE_PRELUDE(Id, term_kind, Handle, A) typedef Handle Id;
#define CADRE_IMPL_TABLE_TERM(Id, term_kind, Handle, A) .kind = (term_kind), .archetype = #A
#define CADRE_IMPL_TABLE_VALUE(i, ...) \
    {                                  \
        cadre_impl_chunk, i            \
    }

#define CADRE_IMPL_MATCH_PRELUDE(Id, A, checks, nested) \
    CADRE_IMPL_UNPACK checks CADRE_IMPL_NESTED_TABLE(Id, nested) typedef A##List Id;
#define CADRE_IMPL_MATCH_TERM(Id, A, ...) \
    .kind = CADRE_TERM_MATCH, .archetype = #A, CADRE_IMPL_NESTED_TERMS(Id)
#define CADRE_IMPL_MATCH_VALUE(i, A, ...) CADRE_IMPL_LIST(A, *CADRE_IMPL_GIVEN_AS(cadre_slots, i))

/* A member as large as one reference must be this one. Arrays and lists pass unchecked. */
#define CADRE_IMPL_MAY_REFER(Ref, member)                                  \
    (CADRE_IMPL_IS(Ref *, &member) || CADRE_IMPL_IS(Ref(*)[1], &member) || \
        sizeof(member) != sizeof(Ref))

#define CADRE_IMPL_HOLDERS_PRELUDE(Id, A, c, path, Ref, fits)                   \
    CADRE_IMPL_ASSERT(fits, CADRE_IMPL_TITLE(A, c) " holds no such reference"); \
    typedef struct Id {                                                         \
        const cadre_view *holders;                                              \
        A##List (*typed)(cadre_slots);                                          \
        Ref ref;                                                                \
    } Id;
#define CADRE_IMPL_HOLDERS_TERM(Id, A, c, path, ...) \
    .kind = CADRE_TERM_HOLDERS, CADRE_IMPL_NAMES(A, c), .field = (path)
#define CADRE_IMPL_HOLDERS_VALUE(i, A, ...)                         \
    {                                                               \
        CADRE_IMPL_GIVEN_AS(cadre_view, i), CADRE_IMPL_OF(list, A), \
        {                                                           \
            0                                                       \
        }                                                           \
    }

#define CADRE_IMPL_CHANGES_PRELUDE(Id, A, c, term_key, keyed) \
    CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_ASSERT, A, c, keyed);   \
    typedef struct Id {                                       \
        A##List added, changed, removed;                      \
        const A##Weak *removed_weak;                          \
        const CADRE_IMPL_VALUE(A, c) * removed_values;        \
    } Id;
#define CADRE_IMPL_CHANGES_TERM(Id, A, c, term_key, keyed) \
    .kind = CADRE_TERM_CHANGES, CADRE_IMPL_NAMES(A, c), .key = (term_key)
#define CADRE_IMPL_CHANGES_VALUE(i, A, c, ...) \
    CADRE_IMPL_TYPED_CHANGES(A, c, CADRE_IMPL_GIVEN_AS(cadre_changes, i))
#define CADRE_IMPL_TYPED_CHANGES(A, c, changes)                                               \
    {                                                                                         \
        CADRE_IMPL_LIST(A, (changes)->added), CADRE_IMPL_LIST(A, (changes)->changed),         \
            CADRE_IMPL_LIST(A, (changes)->removed), (const A##Weak *)(changes)->removed_weak, \
            (const CADRE_IMPL_VALUE(A, c) *)(changes)->removed_values                         \
    }

#define CADRE_IMPL_EMITS_PRELUDE(Id, T) typedef CADRE_IMPL_OF(emitter, T) Id;
#define CADRE_IMPL_EMITS_TERM(Id, T) .kind = CADRE_TERM_EMITS, .type = CADRE_TYPE(T)
#define CADRE_IMPL_EMITS_VALUE CADRE_IMPL_TABLE_VALUE

#define CADRE_IMPL_RECEIVES_PRELUDE(Id, T) \
    typedef struct Id {                    \
        const T *items;                    \
        uint32_t count;                    \
    } Id;
#define CADRE_IMPL_RECEIVES_TERM(Id, T) .kind = CADRE_TERM_RECEIVES, .type = CADRE_TYPE(T)
#define CADRE_IMPL_RECEIVES_VALUE(i, T)                         \
    {                                                           \
        (const T *)CADRE_IMPL_GIVEN_AS(cadre_events, i)->items, \
            CADRE_IMPL_GIVEN_AS(cadre_events, i)->count         \
    }

/** @endcond */

#endif
