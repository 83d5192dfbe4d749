/** @file
 * What a system declares. Each term that is not a filter gives the body one variable.
 *
 * In the `_ISOTOPE` terms of a system, `key` is a constant position in cadre_system_options::keys.
 * In its body, macros take the key itself. */
#ifndef CADRE_TYPED_TERMS_H
#define CADRE_TYPED_TERMS_H

#include "exceptions.h"
#include "phases.h"
#include "types.h"

/** @name The visited entity's own row
 * @{ */

/** Visits entities that have `c`, and gives `const T *c`. */
#define CADRE_READ(c) (CADRE_IMPL_OWN, CADRE_TERM_READ, c, 0, false, CADRE_IMPL_READS, c)

/** Visits entities that have `c`, and gives `T *c`. */
#define CADRE_WRITE(c) (CADRE_IMPL_OWN, CADRE_TERM_WRITE, c, 0, false, CADRE_IMPL_WRITES, c)

/** Gives `const T *c`, which is NULL where the entity lacks it. For a tag it tells only that. */
#define CADRE_MAYBE_READ(c) \
    (CADRE_IMPL_MAYBE, CADRE_TERM_MAYBE_READ, c, 0, false, CADRE_IMPL_READS, c)

/** Gives `T *c`, which is NULL where the entity lacks it. */
#define CADRE_MAYBE_WRITE(c) \
    (CADRE_IMPL_MAYBE, CADRE_TERM_MAYBE_WRITE, c, 0, false, CADRE_IMPL_WRITES, c)

/** CADRE_READ of one key of an isotope, as `var`. */
#define CADRE_READ_ISOTOPE(c, key, var) \
    (CADRE_IMPL_OWN, CADRE_TERM_READ, c, key, true, CADRE_IMPL_READS, var)

/** CADRE_WRITE of one key of an isotope, as `var`. */
#define CADRE_WRITE_ISOTOPE(c, key, var) \
    (CADRE_IMPL_OWN, CADRE_TERM_WRITE, c, key, true, CADRE_IMPL_WRITES, var)

/** CADRE_MAYBE_READ of one key of an isotope, as `var`. */
#define CADRE_MAYBE_READ_ISOTOPE(c, key, var) \
    (CADRE_IMPL_MAYBE, CADRE_TERM_MAYBE_READ, c, key, true, CADRE_IMPL_READS, var)

/** CADRE_MAYBE_WRITE of one key of an isotope, as `var`. */
#define CADRE_MAYBE_WRITE_ISOTOPE(c, key, var) \
    (CADRE_IMPL_MAYBE, CADRE_TERM_MAYBE_WRITE, c, key, true, CADRE_IMPL_WRITES, var)

/** @}
 * @name Filters
 * WITH, WITHOUT and ANY also serve CADRE_MATCH and queries, and may name `deleting`.
 * @{ */

/** The entity has `c`. */
#define CADRE_WITH(c) (CADRE_IMPL_FILTER, CADRE_TERM_WITH, c, 0, false)

/** The entity lacks `c`. */
#define CADRE_WITHOUT(c) (CADRE_IMPL_FILTER, CADRE_TERM_WITHOUT, c, 0, false)

/** The entity has at least one of the components that CADRE_ANY terms name. */
#define CADRE_ANY(c) (CADRE_IMPL_FILTER, CADRE_TERM_ANY, c, 0, false)

/** The entity gained the tracked component `c` since the system last ran. */
#define CADRE_ADDED(c) (CADRE_IMPL_FILTER, CADRE_TERM_ADDED, c, 0, false)

/** The entity gained the tracked component `c`, or its value differs, since the system last ran. */
#define CADRE_CHANGED(c) (CADRE_IMPL_FILTER, CADRE_TERM_CHANGED, c, 0, false)

/** CADRE_WITH for one key of an isotope. */
#define CADRE_WITH_ISOTOPE(c, key) (CADRE_IMPL_FILTER, CADRE_TERM_WITH, c, key, true)

/** CADRE_WITHOUT for one key of an isotope. */
#define CADRE_WITHOUT_ISOTOPE(c, key) (CADRE_IMPL_FILTER, CADRE_TERM_WITHOUT, c, key, true)

/** CADRE_ANY for one key of an isotope. */
#define CADRE_ANY_ISOTOPE(c, key) (CADRE_IMPL_FILTER, CADRE_TERM_ANY, c, key, true)

/** CADRE_ADDED for one key of an isotope. */
#define CADRE_ADDED_ISOTOPE(c, key) (CADRE_IMPL_FILTER, CADRE_TERM_ADDED, c, key, true)

/** CADRE_CHANGED for one key of an isotope. */
#define CADRE_CHANGED_ISOTOPE(c, key) (CADRE_IMPL_FILTER, CADRE_TERM_CHANGED, c, key, true)

/** @}
 * @name Other entities
 * @{ */

/** A view that reads any entity's `c`; view.h has its macros. */
#define CADRE_LOOKUP(A, c, var)                                                               \
    (CADRE_IMPL_HELD, CADRE_IMPL_VIEW, var, CADRE_TERM_LOOKUP, CADRE_LOOKUP_TYPE(A, c), A, c, \
        const, var)

/** A view that also writes, inserts and removes, at once. The system is not split. */
#define CADRE_UPDATE(A, c, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_VIEW, var, CADRE_TERM_UPDATE, CADRE_UPDATE_TYPE(A, c), A, c, , var)

/** `CADRE_MATCH(A, var, filters...)` gives an `AList` of the entities that matched when the system
 * started, ascending. */
#define CADRE_MATCH(A, ...)                                              \
    (CADRE_IMPL_HELD, CADRE_IMPL_MATCH, CADRE_IMPL_HEAD(__VA_ARGS__), A, \
        (CADRE_IMPL_WALK(CADRE_IMPL_NESTED_CHECK, (A), __VA_ARGS__)),    \
        (CADRE_IMPL_WALK(CADRE_IMPL_NESTED_TERM, (A), __VA_ARGS__)))

/** Gives an `ACommands`, the `to` of CADRE_CREATE, CADRE_DELETE, CADRE_SET and their like. */
#define CADRE_COMMANDS(A, var)                                                                     \
    (CADRE_IMPL_HELD, CADRE_IMPL_COMMANDS, var, CADRE_TERM_COMMANDS, CADRE_IMPL_JOIN(A, Commands), \
        A)

/** Gives the `from` of CADRE_ALIVE, CADRE_COUNT, CADRE_WEAK and CADRE_UPGRADE. */
#define CADRE_ENTITIES(A, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_TABLE, var, CADRE_TERM_ENTITIES, CADRE_IMPL_OF(entities, A), A)

/** For CADRE_HOLDERS_OF: which entities of `A` refer to a given one through `c`, which is a
 * reference or an owned list of references. */
#define CADRE_HOLDERS(A, c, var)                                                           \
    (CADRE_IMPL_HELD, CADRE_IMPL_HOLDERS, var, A, c, NULL, CADRE_IMPL_REFERENT(A, c),      \
        !CADRE_IMPL_IS(cadre_impl_no_reference *, (CADRE_IMPL_REFERENT(A, c) *)0), var, A, \
        CADRE_IMPL_ROSTER)

/** CADRE_HOLDERS through a member of `c`, such as `link.next`, that refers to `Target`. Where it
 * refers to a family, `Target` is that family or one of its members. */
#define CADRE_HOLDERS_BY(A, c, field, Target, var)                                                \
    (CADRE_IMPL_HELD, CADRE_IMPL_HOLDERS, var, A, c, #field, CADRE_IMPL_TYPE_NAMED(Target, Ref),  \
        CADRE_IMPL_MAY_REFER(CADRE_IMPL_JOIN(Target, Ref), ((CADRE_IMPL_VALUE(A, c) *)0)->field), \
        var, Target, CADRE_IMPL_ASKED_WITH)

/** How the tracked component `c` differs from when the system last ran: a struct like
 * cadre_changes, whose `added`, `changed` and `removed` are `AList`s, and whose `removed_weak` and
 * `removed_values` are typed. */
#define CADRE_CHANGES(A, c, var) (CADRE_IMPL_HELD, CADRE_IMPL_CHANGES, var, A, c, 0, false)

/** CADRE_CHANGES for one key of an isotope. */
#define CADRE_CHANGES_ISOTOPE(A, c, key, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_CHANGES, var, A, c, key, true)

/** @}
 * @name Globals, state and events
 * @{ */

/** Gives `const T *var`, the global of type `T`. */
#define CADRE_READ_GLOBAL(T, var) \
    (CADRE_IMPL_COMMON, CADRE_IMPL_STATE, var, CADRE_IMPL_READS, T, CADRE_TERM_READ_GLOBAL)

/** Gives `T *var`, the global of type `T`. The system is not split. */
#define CADRE_WRITE_GLOBAL(T, var) \
    (CADRE_IMPL_COMMON, CADRE_IMPL_STATE, var, CADRE_IMPL_WRITES, T, CADRE_TERM_WRITE_GLOBAL)

/** `CADRE_REDUCE(T, var, merge)` or `CADRE_REDUCE(T, var, merge, start)` gives `T *var`, one
 * chunk's part of the global `T`, so the system can be split. A part is zeroed and then passed to
 * `void start(T *part)`. `void merge(T *total, const T *part)` folds the parts in, in order.
 * A last argument may be CADRE_OPTIONS, with `.afresh` and `.order_free` as in cadre_term. */
#define CADRE_REDUCE(T, var, ...)                                                       \
    (CADRE_IMPL_COMMON, CADRE_IMPL_REDUCE, var, CADRE_IMPL_WRITES, T,                   \
        CADRE_IMPL_STARTS(CADRE_IMPL_UNLESS_OPTIONS(CADRE_IMPL_SECOND(__VA_ARGS__, ))), \
        __VA_ARGS__, ~, ~, ~)

/** Gives `T *var`, the system's own state, which lasts between ticks. The system is not split. */
#define CADRE_LOCAL(T, var) \
    (CADRE_IMPL_COMMON, CADRE_IMPL_STATE, var, CADRE_IMPL_WRITES, T, CADRE_TERM_LOCAL)

/** Gives `const T *var`, the system's `.params`, or what CADRE_SET_PARAMS has put in their place.
 */
#define CADRE_PARAMS(T, var) \
    (CADRE_IMPL_COMMON, CADRE_IMPL_STATE, var, CADRE_IMPL_READS, T, CADRE_TERM_PARAMS)

/** Gives the `to` of CADRE_EMIT for events of type `T`. */
#define CADRE_EMITS(T, var) (CADRE_IMPL_HELD, CADRE_IMPL_EMITS, var, T)

/** Gives `{const T *items; uint32_t count;}`, the events that the system has not seen. */
#define CADRE_RECEIVES(T, var) (CADRE_IMPL_HELD, CADRE_IMPL_RECEIVES, var, T)

/** @} */

/** @cond */

/* The forms of the COMMON and HELD terms above; see phases.h. `Id` is an identifier of the term's
 * own. PRELUDE declares what the term needs, and for a HELD term the type `Id` of its variable.
 * TERM gives the designators of its cadre_term. VALUE initialises that variable from term `i` of
 * the system `S`. A form that gives provisional references defines CREATES. A HELD one lists its
 * MENTIONS. What lies outside the system's functions names nothing but through misspelt.h. */

#define CADRE_IMPL_GIVEN_AS(T, i) ((const T *)CADRE_IMPL_GIVEN(i))
#define CADRE_IMPL_NAMES(A, c) CADRE_IMPL_NAMES_ALONE(A, c), CADRE_IMPL_ROSTER(A)
#define CADRE_IMPL_NAMES_ALONE(A, c)                                    \
    .archetype = CADRE_IMPL_QUOTE(A), .component = CADRE_IMPL_QUOTE(c), \
    .declared = CADRE_IMPL_DESC(A, c)

/* A family's lists and changes are laid out as an archetype's, but are of other types. */
CADRE_IMPL_FAST cadre_slots cadre_impl_list_at(const void *given)
{
    cadre_slots list;
    memcpy(&list, given, sizeof list);
    return list;
}

CADRE_IMPL_FAST cadre_changes cadre_impl_changes_at(const void *given)
{
    cadre_changes changes;
    memcpy(&changes, given, sizeof changes);
    return changes;
}

/* A term's own terms. The table ends in a blank, since C has no empty array. */
#define CADRE_IMPL_NESTED_TABLE(Id, entries)                   \
    CADRE_IMPL_DATA cadre_term CADRE_IMPL_OF(nested, Id)[] = { \
        CADRE_IMPL_UNPACK entries CADRE_IMPL_EMPTY};
#define CADRE_IMPL_NESTED_TERMS(Id)     \
    .terms = CADRE_IMPL_OF(nested, Id), \
    .term_count = sizeof CADRE_IMPL_OF(nested, Id) / sizeof(cadre_term) - 1

#define CADRE_IMPL_STATE_PRELUDE(...)
#define CADRE_IMPL_STATE_TERM(Id, T, term_kind) .kind = (term_kind), .type = CADRE_TYPE(T)

/* 0 for a blank, else 1. A blank is what is no tuple, but becomes one with parentheses after it. */
#define CADRE_IMPL_STARTS(start)                                         \
    CADRE_IMPL_JOIN(CADRE_IMPL_STARTS_,                                  \
        CADRE_IMPL_JOIN(CADRE_IMPL_IS_MARK(CADRE_IMPL_MARK_TUPLE start), \
            CADRE_IMPL_IS_MARK(CADRE_IMPL_MARK_TUPLE start())))
#define CADRE_IMPL_STARTS_00 1
#define CADRE_IMPL_STARTS_01 0
#define CADRE_IMPL_STARTS_11 1

/* An argument that is no CADRE_OPTIONS, and the options in one that is; else a blank. */
#define CADRE_IMPL_UNLESS_OPTIONS(item) \
    CADRE_IMPL_JOIN(CADRE_IMPL_IF_VARIABLE_, CADRE_IMPL_HAS_TAIL(CADRE_IMPL_UNPACK item))(item)
#define CADRE_IMPL_OPTIONS_IN(item) \
    CADRE_IMPL_JOIN(CADRE_IMPL_ENUM_OPTIONS_, CADRE_IMPL_HAS_TAIL(CADRE_IMPL_UNPACK item))(item)

#define CADRE_IMPL_REDUCE_PRELUDE(Id, T, starts, merger, ...)                                  \
    static void CADRE_IMPL_OF(merge, Id)(void *cadre_impl_total, const void *cadre_impl_part)  \
    {                                                                                          \
        CADRE_IMPL_TRYING                                                                      \
        CADRE_IMPL_IF_TYPE(T, CADRE_IMPL_EXACTLY(void (*)(T *, const T *),                     \
                                  merger)((T *)cadre_impl_total, (const T *)cadre_impl_part)); \
        CADRE_IMPL_CATCHING(cadre_impl_chunk_after(cadre_impl_part, sizeof(T)))                \
    }                                                                                          \
    CADRE_IMPL_REDUCE_STARTER_##starts(Id, T, __VA_ARGS__)
#define CADRE_IMPL_REDUCE_TERM(Id, T, starts, merger, second, third, ...)             \
    .kind = CADRE_TERM_REDUCE, .type = CADRE_TYPE(T),                                 \
    .start = CADRE_IMPL_REDUCE_START_##starts(Id), .merge = CADRE_IMPL_OF(merge, Id), \
    CADRE_IMPL_OPTIONS_IN(second) CADRE_IMPL_OPTIONS_IN(third)
#define CADRE_IMPL_REDUCE_STARTER_0(...)
#define CADRE_IMPL_REDUCE_STARTER_1(Id, T, starter, ...)                                         \
    static void CADRE_IMPL_OF(start, Id)(void *cadre_impl_part)                                  \
    {                                                                                            \
        CADRE_IMPL_TRYING                                                                        \
        CADRE_IMPL_IF_TYPE(T, CADRE_IMPL_EXACTLY(void (*)(T *), starter)((T *)cadre_impl_part)); \
        CADRE_IMPL_CATCHING(cadre_impl_chunk_after(cadre_impl_part, sizeof(T)))                  \
    }
#define CADRE_IMPL_REDUCE_START_0(Id) NULL
#define CADRE_IMPL_REDUCE_START_1(Id) CADRE_IMPL_OF(start, Id)

#define CADRE_IMPL_VIEW_MENTIONS(how, S, term_kind, View, A, c, ...) \
    how##_REFS(S, A) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_VIEW_PRELUDE(Id, term_kind, View, A, c, qualifier, var)                      \
    CADRE_IMPL_CHECK_WRITTEN(CADRE_IMPL_ASSERT_TRAITS, A, c, (term_kind) == CADRE_TERM_UPDATE); \
    typedef CADRE_IMPL_TYPE_FOR(A, c, View) Id;                                                 \
    CADRE_IMPL_VIEW_OPENER(Id, A, c, CADRE_IMPL_VALUE(A, c), qualifier)
#define CADRE_IMPL_VIEW_TERM(Id, term_kind, View, A, c, ...) \
    .kind = (term_kind), CADRE_IMPL_NAMES(A, c)
#define CADRE_IMPL_VIEW_VALUE(S, i, term_kind, View, A, c, qualifier, var) \
    CADRE_IMPL_OF(open, CADRE_IMPL_IN(term, S, var))                       \
    (cadre_impl_open(cadre_impl_chunk, CADRE_IMPL_GIVEN_AS(cadre_view, i), \
        CADRE_IMPL_OF(checks, S)))

#define CADRE_IMPL_TABLE_MENTIONS(how, S, term_kind, Handle, A) how##_REFS(S, A)
#define CADRE_IMPL_TABLE_PRELUDE(Id, term_kind, Handle, A) \
    typedef CADRE_IMPL_TYPE_IF(CADRE_IMPL_KNOWN_REFS(A), Handle) Id;
#define CADRE_IMPL_TABLE_TERM(Id, term_kind, Handle, A) \
    .kind = (term_kind), .archetype = #A, CADRE_IMPL_ROSTER(A)
#define CADRE_IMPL_TABLE_VALUE(S, i, ...) \
    {                                     \
        cadre_impl_chunk, i               \
    }

#define CADRE_IMPL_COMMANDS_MENTIONS CADRE_IMPL_TABLE_MENTIONS
#define CADRE_IMPL_COMMANDS_PRELUDE CADRE_IMPL_TABLE_PRELUDE
#define CADRE_IMPL_COMMANDS_TERM CADRE_IMPL_TABLE_TERM
#define CADRE_IMPL_COMMANDS_VALUE(S, i, ...)      \
    {                                             \
        cadre_impl_own_chunk(cadre_impl_chunk), i \
    }
#define CADRE_IMPL_COMMANDS_CREATES CADRE_IMPL_MARK

#define CADRE_IMPL_MATCH_MENTIONS(how, S, A, ...) how##_REFS(S, A)
#define CADRE_IMPL_MATCH_PRELUDE(Id, A, checks, nested)                  \
    CADRE_IMPL_NEEDS_BEGIN CADRE_IMPL_UNPACK checks CADRE_IMPL_NEEDS_END \
        CADRE_IMPL_NESTED_TABLE(Id, nested) typedef CADRE_IMPL_TYPE_NAMED(A, List) Id;
#define CADRE_IMPL_MATCH_TERM(Id, A, ...) \
    .kind = CADRE_TERM_MATCH, .archetype = #A, CADRE_IMPL_ROSTER(A), CADRE_IMPL_NESTED_TERMS(Id)
#define CADRE_IMPL_MATCH_VALUE(S, i, A, ...) \
    CADRE_IMPL_LIST(A, cadre_impl_list_at(CADRE_IMPL_GIVEN(i)))

/* A member no larger than one reference must be this one. Arrays and lists pass unchecked. */
#define CADRE_IMPL_MAY_REFER(Ref, member)                                  \
    (CADRE_IMPL_IS(Ref *, &member) || CADRE_IMPL_IS(Ref(*)[1], &member) || \
        sizeof(member) > sizeof(Ref))

#define CADRE_IMPL_HOLDERS_MENTIONS(how, S, A, c, path, Ref, fits, var, Target, ...) \
    how##_REFS(S, A) how##_COMPONENT(S, A, c) how##_REFS(S, Target)
#define CADRE_IMPL_HOLDERS_PRELUDE(Id, A, c, path, Ref, fits, var, Target, ...)               \
    CADRE_IMPL_ASSERT_IF(CADRE_IMPL_TRAITS(A, c) + CADRE_IMPL_MEMBERS(Target), fits,          \
        CADRE_IMPL_TITLE(A, c) " holds no such reference");                                   \
    typedef struct Id {                                                                       \
        const cadre_chunk *chunk;                                                             \
        const cadre_view *holders;                                                            \
        CADRE_IMPL_TYPE_NAMED(A, List) (*list)(const cadre_chunk *, const cadre_view *, Ref); \
    } Id;                                                                                     \
    CADRE_IMPL_FUNCTION CADRE_IMPL_TYPE_NAMED(A, List)                                        \
        CADRE_IMPL_OF(holders, Id)(const cadre_chunk *cadre_impl_chunk,                       \
            const cadre_view *cadre_impl_whose, Ref cadre_impl_to)                            \
    {                                                                                         \
        return CADRE_IMPL_IF_REFS(A,                                                          \
            CADRE_IMPL_LIST(A,                                                                \
                cadre_impl_view_holders(cadre_impl_chunk, cadre_impl_whose,                   \
                    CADRE_IMPL_MEMBERS(A) != 0, &cadre_impl_to, sizeof cadre_impl_to)));      \
    }
#define CADRE_IMPL_HOLDERS_TERM(Id, A, c, path, Ref, fits, var, Target, type_of) \
    .kind = CADRE_TERM_HOLDERS, CADRE_IMPL_NAMES_ALONE(A, c), type_of(Target), .field = (path)
#define CADRE_IMPL_ASKED_WITH(Target) \
    .type = CADRE_IMPL_IF_REFS(Target, CADRE_TYPE(CADRE_IMPL_JOIN(Target, Ref)))
#define CADRE_IMPL_HOLDERS_VALUE(S, i, A, c, path, Ref, fits, var, Target, ...) \
    {                                                                           \
        cadre_impl_chunk, CADRE_IMPL_GIVEN_AS(cadre_view, i),                   \
            CADRE_IMPL_OF(holders, CADRE_IMPL_IN(term, S, var))                 \
    }

#define CADRE_IMPL_CHANGES_MENTIONS(how, S, A, c, ...) how##_REFS(S, A) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_CHANGES_PRELUDE(Id, A, c, term_key, keyed)      \
    CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_ASSERT_TRAITS, A, c, keyed); \
    typedef struct Id {                                            \
        CADRE_IMPL_TYPE_NAMED(A, List) added, changed, removed;    \
        const CADRE_IMPL_TYPE_NAMED(A, Weak) * removed_weak;       \
        const CADRE_IMPL_VALUE(A, c) * removed_values;             \
    } Id;
#define CADRE_IMPL_CHANGES_TERM(Id, A, c, term_key, keyed) \
    .kind = CADRE_TERM_CHANGES, CADRE_IMPL_NAMES(A, c), .key = (term_key)
#define CADRE_IMPL_CHANGES_VALUE(S, i, A, c, ...) \
    CADRE_IMPL_TYPED_CHANGES(A, c, CADRE_IMPL_GIVEN(i))
#define CADRE_IMPL_TYPED_CHANGES(A, c, changes)                                                  \
    {                                                                                            \
        CADRE_IMPL_LIST(A, cadre_impl_changes_at(changes).added),                                \
            CADRE_IMPL_LIST(A, cadre_impl_changes_at(changes).changed),                          \
            CADRE_IMPL_LIST(A, cadre_impl_changes_at(changes).removed),                          \
            (const CADRE_IMPL_TYPE_NAMED(A, Weak) *)cadre_impl_changes_at(changes).removed_weak, \
            (const CADRE_IMPL_VALUE(A, c) *)cadre_impl_changes_at(changes).removed_values        \
    }

#define CADRE_IMPL_EMITS_MENTIONS(how, S, T) how##_TYPE(S, T)
#define CADRE_IMPL_EMITS_PRELUDE(Id, T) \
    typedef CADRE_IMPL_TYPE_IF(CADRE_IMPL_KNOWN_TYPE(T), CADRE_IMPL_OF(emitter, T)) Id;
#define CADRE_IMPL_EMITS_TERM(Id, T) .kind = CADRE_TERM_EMITS, .type = CADRE_TYPE(T)
#define CADRE_IMPL_EMITS_VALUE CADRE_IMPL_COMMANDS_VALUE

#define CADRE_IMPL_RECEIVES_MENTIONS(how, S, T) how##_TYPE(S, T)
#define CADRE_IMPL_RECEIVES_PRELUDE(Id, T)      \
    typedef struct Id {                         \
        const CADRE_IMPL_DESCRIBED(T) * items;  \
        uint32_t count;                         \
        CADRE_IMPL_RANGE(const T, items, const) \
    } Id;
#define CADRE_IMPL_RECEIVES_TERM(Id, T) .kind = CADRE_TERM_RECEIVES, .type = CADRE_TYPE(T)
#define CADRE_IMPL_RECEIVES_VALUE(S, i, T)                      \
    {                                                           \
        (const T *)CADRE_IMPL_GIVEN_AS(cadre_events, i)->items, \
            CADRE_IMPL_GIVEN_AS(cadre_events, i)->count         \
    }

/** @endcond */

#endif
