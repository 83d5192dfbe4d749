/** @file
 * Declaring systems, run conditions and initializers, at file scope. Each macro is followed by a
 * function body in braces, which receives the variables of its terms; terms.h has those. */
#ifndef CADRE_TYPED_SYSTEM_H
#define CADRE_TYPED_SYSTEM_H

#include "../query.h"
#include "exceptions.h"
#include "random.h"
#include "terms.h"

/** `CADRE_EACH(name, A, terms...) {...}` runs for each entity of `A` that its terms match, in slot
 * order unless `.shuffled`. The body also receives `ARef self`, unless a term's variable has that
 * name. `return` goes on to the next entity. Over a family it is one system, which goes member
 * after member. */
#define CADRE_EACH(name, ...) CADRE_IMPL_EACH(name, CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__)

/** `CADRE_SYSTEM(name, terms...) {...}` runs once a tick. It has no own row. */
#define CADRE_SYSTEM(...) CADRE_IMPL_ONCE(system, void, , CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__)

/** `CADRE_CONDITION(name, terms...) {...}` returns whether a system is to run; see CADRE_IF. It
 * writes nothing but its CADRE_LOCAL. */
#define CADRE_CONDITION(...)                                                                     \
    CADRE_IMPL_ONCE(condition, bool, *cadre_impl_chunk->verdict =, CADRE_IMPL_HEAD(__VA_ARGS__), \
        __VA_ARGS__)

/** `CADRE_INITIALIZER(name, A, CADRE_WRITE(c), terms...) {...}` computes the zeroed `*c` where no
 * value was given. The other terms are CADRE_READ of required components and CADRE_MAYBE_READ. */
#define CADRE_INITIALIZER(name, A, ...)                                                           \
    CADRE_IMPL_TRY_NAMES(int, name, A, ~, __VA_ARGS__)                                            \
    static CADRE_IMPL_SIGNATURE(void, CADRE_IMPL_PARAMETER_TYPE, int cadre_impl_none, name, A, ~, \
        __VA_ARGS__);                                                                             \
    static void CADRE_IMPL_OF(run, name)(CADRE_IMPL_UNUSED void *cadre_impl_context,              \
        void *const *cadre_impl_values)                                                           \
    {                                                                                             \
        CADRE_IMPL_SOUND_BEGIN(name)                                                              \
        CADRE_IMPL_OF(body, name)                                                                 \
        (0 CADRE_IMPL_WALK(CADRE_IMPL_INITIALIZER_ARGUMENT, (A), ~, __VA_ARGS__));                \
        CADRE_IMPL_SOUND_END                                                                      \
    }                                                                                             \
    CADRE_IMPL_TERMS(CADRE_IMPL_BLANK, name, A, ~, __VA_ARGS__)                                   \
    CADRE_IMPL_DATA cadre_initializer_desc CADRE_IMPL_OF(initializer, name) = {                   \
        CADRE_IMPL_QUOTE(name), CADRE_IMPL_QUOTE(A), CADRE_IMPL_OF(terms, name),                  \
        CADRE_IMPL_COUNT(~, __VA_ARGS__), CADRE_IMPL_OF(run, name), NULL};                        \
    static CADRE_IMPL_SIGNATURE(void, CADRE_IMPL_PARAMETER,                                       \
        CADRE_IMPL_FIRST_TYPE(name, int) cadre_impl_none, name, A, ~, __VA_ARGS__)

/** @cond */

/* CADRE_IMPL_TRY_NAMES(First, S, A, head, terms...) does what misspelt.h describes for a system,
 * whose body has a first parameter of type `First`. A filter has no variable, and so spoils
 * nothing. */
#ifdef CADRE_IMPL_SKIPS

/* `sound` is in error if any name is, and SOUND then skips the statements of a function. gcc leaves
 * the typedef at its first unknown type, and skips a body whose parameter has none. */
#define CADRE_IMPL_TRY_NAMES(First, S, A, ...)                                          \
    extern char CADRE_IMPL_OF(sound, S)[1 CADRE_IMPL_SUM_REFS(S, A)                     \
            CADRE_IMPL_WALK(CADRE_IMPL_MENTIONS, (CADRE_IMPL_SUM, S, A), __VA_ARGS__)]; \
    typedef First CADRE_IMPL_PROBE_REFS(S, A) CADRE_IMPL_WALK(CADRE_IMPL_MENTIONS,      \
        (CADRE_IMPL_PROBE, S, A), __VA_ARGS__) CADRE_IMPL_FIRST_TYPE(S, First);
#define CADRE_IMPL_FIRST_TYPE(S, First) CADRE_IMPL_OF(self, S)
// clang-format off
#define CADRE_IMPL_SOUND_BEGIN(S) _Generic(CADRE_IMPL_OF(sound, S), default: __extension__({
#define CADRE_IMPL_SOUND_END (void)0; }));
// clang-format on

#define CADRE_IMPL_SUM_REFS(S, A) +CADRE_IMPL_IF_REFS(A, 0)
#define CADRE_IMPL_SUM_TYPE(S, T) +CADRE_IMPL_IF_TYPE(T, 0)
#define CADRE_IMPL_SUM_COMPONENT(S, A, c) +CADRE_IMPL_IF_COMPONENT(A, c, 0)
#define CADRE_IMPL_SUM_FILTER(S, A, c)

#define CADRE_IMPL_PROBE_WITH(S, T) (*CADRE_IMPL_IN(probe, S, T))(T *),
#define CADRE_IMPL_PROBE_REFS(S, A) CADRE_IMPL_PROBE_WITH(S, CADRE_IMPL_OF(entities, A))
#define CADRE_IMPL_PROBE_TYPE(S, T) CADRE_IMPL_PROBE_WITH(S, T)
#define CADRE_IMPL_PROBE_COMPONENT(S, A, c) CADRE_IMPL_PROBE_WITH(S, CADRE_IMPL_IN(value, A, c))
#define CADRE_IMPL_PROBE_FILTER(S, A, c)

#else

#define CADRE_IMPL_TRY_NAMES(First, S, A, ...)                                   \
    CADRE_IMPL_NEEDS_BEGIN                                                       \
    CADRE_IMPL_NEED_REFS(S, A)                                                   \
    CADRE_IMPL_WALK(CADRE_IMPL_MENTIONS, (CADRE_IMPL_NEEDED, S, A), __VA_ARGS__) \
    CADRE_IMPL_WALK(CADRE_IMPL_NEED_VARIABLE, (S), __VA_ARGS__)                  \
    CADRE_IMPL_NEEDS_END
#define CADRE_IMPL_FIRST_TYPE(S, First) First
#define CADRE_IMPL_SOUND_BEGIN(S)
#define CADRE_IMPL_SOUND_END

#define CADRE_IMPL_NEEDED_REFS CADRE_IMPL_NEED_REFS
#define CADRE_IMPL_NEEDED_TYPE CADRE_IMPL_NEED_TYPE
#define CADRE_IMPL_NEEDED_COMPONENT CADRE_IMPL_NEED_COMPONENT
#define CADRE_IMPL_NEEDED_FILTER CADRE_IMPL_NEED_COMPONENT

#endif

#define CADRE_IMPL_INITIALIZER_ARGUMENT(A, i, shape, kind, c, key, keyed, access, var) \
    , (CADRE_IMPL_VALUE(A, c) *)cadre_impl_values[i]

/* A table of terms has one of two endings, whose TERM is there since C has no empty array. That of
 * a CADRE_EACH counts if it visits a family and has no own-row term: nothing else would then tell
 * the world for which members `self` was compiled. */
#define CADRE_IMPL_BLANK_TERM(A) CADRE_IMPL_EMPTY
#define CADRE_IMPL_BLANK_COUNTS(...) 0
#define CADRE_IMPL_VISITED_TERM(A)                        \
    {                                                     \
        .kind = CADRE_TERM_ENTITIES, CADRE_IMPL_ROSTER(A) \
    }
#define CADRE_IMPL_VISITED_COUNTS(A, ...)                                           \
    CADRE_IMPL_JOIN(CADRE_IMPL_VISITED_COUNTS_,                                     \
        CADRE_IMPL_IS_MARK(CADRE_IMPL_WALK(CADRE_IMPL_ON_ROW, (~), __VA_ARGS__) ~)) \
    (A)
#define CADRE_IMPL_VISITED_COUNTS_0(A) CADRE_IMPL_IF_REFS(A, (CADRE_IMPL_MEMBERS(A) != 0))
#define CADRE_IMPL_VISITED_COUNTS_1(A) 0

/* A mark for an own-row term, and else nothing. */
#define CADRE_IMPL_ON_ROW(none, i, shape, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_HOLDS_, CADRE_IMPL_IS_MARK(shape##_ON_ROW))
#define CADRE_IMPL_FILTER_ON_ROW CADRE_IMPL_MARK
#define CADRE_IMPL_OWN_ON_ROW CADRE_IMPL_MARK
#define CADRE_IMPL_MAYBE_ON_ROW CADRE_IMPL_MARK

#define CADRE_IMPL_TERMS(ending, S, A, ...)                  \
    CADRE_IMPL_DATA cadre_term CADRE_IMPL_OF(terms, S)[] = { \
        CADRE_IMPL_WALK(CADRE_IMPL_TERM, (S, A), __VA_ARGS__) ending##_TERM(A)};

#define CADRE_IMPL_DESCRIPTOR(ending, desc, S, A, archetype_name, ...)                            \
    CADRE_IMPL_TERMS(ending, S, A, __VA_ARGS__)                                                   \
    CADRE_IMPL_DATA char CADRE_IMPL_OF(origin, S)[] = CADRE_IMPL_SITE;                            \
    CADRE_IMPL_DATA cadre_system_desc desc = {CADRE_IMPL_QUOTE(S), archetype_name,                \
        CADRE_IMPL_OF(terms, S), CADRE_IMPL_COUNT(__VA_ARGS__) + ending##_COUNTS(A, __VA_ARGS__), \
        CADRE_IMPL_OF(run, S), CADRE_IMPL_TAKES_RUNS};

/* The body is declared first and defined last, so that the user's braces follow the macro. */
#define CADRE_IMPL_BODY(...) CADRE_IMPL_FAST CADRE_IMPL_SIGNATURE(__VA_ARGS__)
#define CADRE_IMPL_SIGNATURE(Result, parameter, first, S, A, ...) \
    Result CADRE_IMPL_OF(body,                                    \
        S)(CADRE_IMPL_UNUSED first CADRE_IMPL_WALK(parameter, (S, A), __VA_ARGS__))

/* A run is taken in wide steps, then narrow ones, then row by row. At -O2, gcc vectorises only a
 * loop that leaves no remainder. */
#define CADRE_IMPL_WIDE 16U
#define CADRE_IMPL_NARROW 4U

/* A run this long gains more from starting on a cache line than it loses on the rows before. */
#define CADRE_IMPL_LONG_RUN 256U

/* How far the dense loop has come through the runs of its chunk. */
typedef struct cadre_impl_walk {
    const cadre_run *run;
    size_t skipped; /* rows of that run */
    size_t left;    /* rows of the chunk */
} cadre_impl_walk;

/* Gives the length of the next stretch of rows, and its first row. */
CADRE_IMPL_FAST size_t cadre_impl_walk_on(cadre_impl_walk *walk, size_t *first)
{
    size_t count = walk->run->count;
    *first = walk->run->first;
    if (!CADRE_IMPL_LIKELY(count < CADRE_IMPL_LONG_RUN && count <= walk->left && !walk->skipped)) {
        *first += walk->skipped;
        count -= walk->skipped;
        count = count < walk->left ? count : walk->left;
        if (count >= CADRE_IMPL_LONG_RUN && *first % CADRE_IMPL_WIDE != 0) {
            count = CADRE_IMPL_WIDE - *first % CADRE_IMPL_WIDE;
            walk->skipped += count;
            walk->left -= count;
            return count;
        }
        walk->skipped = 0;
    }
    walk->run++;
    walk->left -= count;
    return count;
}

/* The same for a loop that goes row by row, and gains nothing from where it starts. */
CADRE_IMPL_FAST size_t cadre_impl_walk_plainly(cadre_impl_walk *walk, size_t *first)
{
    const size_t rest = walk->run->count - walk->skipped;
    const size_t count = rest < walk->left ? rest : walk->left;
    *first = walk->run->first + walk->skipped;
    walk->run++;
    walk->skipped = 0;
    walk->left -= count;
    return count;
}

CADRE_IMPL_FAST size_t cadre_impl_walk_at_most(cadre_impl_walk *walk, size_t *first, size_t most)
{
    if (walk->run->count - walk->skipped <= most || walk->left <= most)
        return cadre_impl_walk_plainly(walk, first);
    *first = walk->run->first + walk->skipped;
    walk->skipped += most;
    walk->left -= most;
    return most;
}

#define CADRE_IMPL_DENSE(access) access##_DENSE
#define CADRE_IMPL_LISTED(access) access##_LISTED

/* Only a system that can create holds provisional references, which lie beyond every column. */
#define CADRE_IMPL_CHECKS(S, least, ...)                                                         \
    enum {                                                                                       \
        CADRE_IMPL_OF(checks, S) =                                                               \
            (least) |                                                                            \
            (0 CADRE_IMPL_WALK(CADRE_IMPL_CREATES, (~), __VA_ARGS__)) * CADRE_IMPL_CHECKS_BOUNDS \
    };

#define CADRE_IMPL_SELF(Ref, ...) \
    Ref const CADRE_IMPL_HEAD(CADRE_IMPL_WALK(CADRE_IMPL_HIDING, (~), __VA_ARGS__) self)

#define CADRE_IMPL_EACH(S, A, ...)                                                                 \
    CADRE_IMPL_TRY_NAMES(CADRE_IMPL_TYPE_NAMED(A, Ref), S, A, __VA_ARGS__)                         \
    CADRE_IMPL_CHECKS(S, 0, __VA_ARGS__)                                                           \
    CADRE_IMPL_WALK(CADRE_IMPL_PRELUDE, (S, A), __VA_ARGS__)                                       \
    CADRE_IMPL_BODY(void, CADRE_IMPL_PARAMETER_TYPE,                                               \
        CADRE_IMPL_SELF(CADRE_IMPL_TYPE_NAMED(A, Ref), __VA_ARGS__), S, A, __VA_ARGS__);           \
    CADRE_IMPL_DENSE_LOOP(S, A, __VA_ARGS__)                                                       \
    CADRE_IMPL_LIST_LOOP(S, A, __VA_ARGS__)                                                        \
    CADRE_IMPL_RUN(S, A, __VA_ARGS__)                                                              \
    CADRE_IMPL_DESCRIPTOR(CADRE_IMPL_VISITED, CADRE_IMPL_OF(system, S), S, A, CADRE_IMPL_QUOTE(A), \
        __VA_ARGS__)                                                                               \
    CADRE_IMPL_BODY(void, CADRE_IMPL_PARAMETER,                                                    \
        CADRE_IMPL_SELF(CADRE_IMPL_FIRST_TYPE(S, CADRE_IMPL_JOIN(A, Ref)), __VA_ARGS__), S, A,     \
        __VA_ARGS__)

#define CADRE_IMPL_RUN(S, A, ...)                                                            \
    static void CADRE_IMPL_OF(run, S)(const cadre_chunk *cadre_impl_chunk)                   \
    {                                                                                        \
        CADRE_IMPL_SOUND_BEGIN(S)                                                            \
        (cadre_impl_chunk->rows                                                              \
                ? CADRE_IMPL_OF(listed, S)                                                   \
                : CADRE_IMPL_OF(dense,                                                       \
                      S))(cadre_impl_chunk CADRE_IMPL_WALK(CADRE_IMPL_LOOP_ARGUMENT, (S, A), \
            __VA_ARGS__));                                                                   \
        CADRE_IMPL_SOUND_END                                                                 \
    }

/* A chunk is of one member of a family, so each row changes only the slot of `self`. */
#define CADRE_IMPL_BINDINGS(S, A, ...)                                                           \
    CADRE_IMPL_JOIN(A, Ref)                                                                      \
    cadre_impl_self =                                                                            \
        CADRE_IMPL_REF_TO(A, CADRE_IMPL_LITERAL(cadre_family_ref, 1, cadre_impl_chunk->member)); \
    CADRE_IMPL_WALK(CADRE_IMPL_BINDING, (S, A), __VA_ARGS__)

/* Never inlined: gcc may forget `restrict` when it inlines. The masks tell it the multiples. Each
 * step is a copy of the body to compile. So a system that holds views or commands, whose scattered
 * accesses gain nothing from vectors, goes row by row. */
#define CADRE_IMPL_DENSE_LOOP(S, A, ...)                                                           \
    CADRE_IMPL_APART void CADRE_IMPL_OF(dense,                                                     \
        S)(const cadre_chunk *cadre_impl_chunk CADRE_IMPL_WALK(CADRE_IMPL_LOOP_PARAMETER,          \
        (S, A, CADRE_IMPL_DENSE), __VA_ARGS__))                                                    \
    {                                                                                              \
        CADRE_IMPL_SOUND_BEGIN(S)                                                                  \
        cadre_impl_walk cadre_impl_way = {                                                         \
            cadre_impl_chunk->impl_runs, cadre_impl_chunk->impl_skipped, cadre_impl_chunk->count}; \
        CADRE_IMPL_BINDINGS(S, A, __VA_ARGS__)                                                     \
        while (cadre_impl_way.left != 0) {                                                         \
            size_t cadre_impl_from;                                                                \
            CADRE_IMPL_JOIN(CADRE_IMPL_STEPS_,                                                     \
                CADRE_IMPL_IS_MARK(CADRE_IMPL_WALK(CADRE_IMPL_HOLDS, (~), __VA_ARGS__) ~))         \
            (S, A, __VA_ARGS__)                                                                    \
        }                                                                                          \
        CADRE_IMPL_SOUND_END                                                                       \
    }

#define CADRE_IMPL_STEPS_1(S, A, ...)                                              \
    CADRE_IMPL_JOIN(CADRE_IMPL_ONE_STEP_,                                          \
        CADRE_IMPL_IS_MARK(CADRE_IMPL_WALK(CADRE_IMPL_DEALS, (~), __VA_ARGS__) ~)) \
    (S, A, __VA_ARGS__)
#define CADRE_IMPL_ONE_STEP_0(...) \
    CADRE_IMPL_STEP(cadre_impl_walk_plainly(&cadre_impl_way, &cadre_impl_from), __VA_ARGS__)
/* With random streams, a step ends where their batch does; see random.h. */
#define CADRE_IMPL_ONE_STEP_1(S, A, ...)                                                         \
    size_t cadre_impl_most;                                                                      \
    CADRE_IMPL_WALK(CADRE_IMPL_DEAL_AHEAD, (~), __VA_ARGS__)                                     \
    CADRE_IMPL_STEP(cadre_impl_walk_at_most(&cadre_impl_way, &cadre_impl_from, cadre_impl_most), \
        S, A, __VA_ARGS__)
#define CADRE_IMPL_STEPS_0(...)                                                                   \
    const size_t cadre_impl_count = cadre_impl_walk_on(&cadre_impl_way, &cadre_impl_from);        \
    CADRE_IMPL_STEP(cadre_impl_count & ~(size_t)(CADRE_IMPL_WIDE - 1), __VA_ARGS__)               \
    CADRE_IMPL_NARROW_STEPS(cadre_impl_count &(CADRE_IMPL_WIDE - CADRE_IMPL_NARROW), __VA_ARGS__) \
    CADRE_IMPL_STEP(cadre_impl_count % CADRE_IMPL_NARROW, __VA_ARGS__)

/* clang makes vectors of a few rows only if their number is constant, and gcc only if it is not. */
#ifdef __clang__
#define CADRE_IMPL_NARROW_STEPS(rows, ...)                      \
    for (size_t cadre_impl_rest = (rows); cadre_impl_rest != 0; \
         cadre_impl_rest -= CADRE_IMPL_NARROW)                  \
    CADRE_IMPL_STEP(CADRE_IMPL_NARROW, __VA_ARGS__)
#else
#define CADRE_IMPL_NARROW_STEPS CADRE_IMPL_STEP
#endif

#define CADRE_IMPL_STEP(length, S, A, ...)                                                 \
    {                                                                                      \
        const size_t cadre_impl_length = (length);                                         \
        for (size_t cadre_impl_at = 0; cadre_impl_at < cadre_impl_length; cadre_impl_at++) \
            CADRE_IMPL_VISIT(0U, cadre_impl_from + cadre_impl_at, S, A, __VA_ARGS__)       \
        cadre_impl_from += cadre_impl_length;                                              \
    }

/* A mark for a term that lets the body write the log, and else nothing. */
#define CADRE_IMPL_LOGS(none, i, shape, ...) CADRE_IMPL_LOGS_AS(__VA_ARGS__, ~)
#define CADRE_IMPL_LOGS_AS(form, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_HOLDS_, CADRE_IMPL_IS_MARK(form##_LOGS))
#define CADRE_IMPL_COMMANDS_LOGS CADRE_IMPL_MARK
#define CADRE_IMPL_EMITS_LOGS CADRE_IMPL_MARK

/* What precedes the visit in the loop over a list. A system whose bodies the library must tell
 * apart is always given lists, so that the dense loop need not ask. It takes them a row at a time,
 * so that the inner loop need not either. */
// clang-format off
#define CADRE_IMPL_FOR_ROWS_0 \
    for (size_t cadre_impl_at = 0; cadre_impl_at < cadre_impl_count; cadre_impl_at++)
#define CADRE_IMPL_FOR_ROWS_1 \
    const cadre_chunk *cadre_impl_own = cadre_impl_own_chunk(cadre_impl_chunk); \
    for (size_t cadre_impl_at = 0; cadre_impl_at < cadre_impl_count;) \
        for (const size_t cadre_impl_stop = cadre_impl_begin_body(cadre_impl_own, \
                 cadre_impl_first + cadre_impl_rows[cadre_impl_at]) \
                     ? cadre_impl_at + 1 : cadre_impl_count; \
             cadre_impl_at != cadre_impl_stop; cadre_impl_at++)
// clang-format on

#define CADRE_IMPL_LIST_LOOP(S, A, ...)                                                       \
    CADRE_IMPL_APART void CADRE_IMPL_OF(listed,                                               \
        S)(const cadre_chunk *cadre_impl_chunk CADRE_IMPL_WALK(CADRE_IMPL_LOOP_PARAMETER,     \
        (S, A, CADRE_IMPL_LISTED), __VA_ARGS__))                                              \
    {                                                                                         \
        CADRE_IMPL_SOUND_BEGIN(S)                                                             \
        const uint32_t *const cadre_impl_rows = cadre_impl_chunk->rows;                       \
        const uint32_t cadre_impl_first = cadre_impl_chunk->first;                            \
        const size_t cadre_impl_count = cadre_impl_chunk->count;                              \
        CADRE_IMPL_BINDINGS(S, A, __VA_ARGS__)                                                \
        CADRE_IMPL_JOIN(CADRE_IMPL_FOR_ROWS_,                                                 \
            CADRE_IMPL_IS_MARK(CADRE_IMPL_WALK(CADRE_IMPL_LOGS, (~), __VA_ARGS__) ~))         \
        CADRE_IMPL_VISIT(cadre_impl_first, cadre_impl_rows[cadre_impl_at], S, A, __VA_ARGS__) \
        CADRE_IMPL_SOUND_END                                                                  \
    }

#define CADRE_IMPL_VISIT(first, row, S, A, ...)                                      \
    {                                                                                \
        const size_t cadre_impl_row = (row);                                         \
        cadre_impl_self.slot = (first) + (uint32_t)cadre_impl_row;                   \
        CADRE_IMPL_TRYING                                                            \
        CADRE_IMPL_OF(body, S)                                                       \
        (cadre_impl_self CADRE_IMPL_WALK(CADRE_IMPL_ARGUMENT, (S, A), __VA_ARGS__)); \
        CADRE_IMPL_CATCHING(cadre_impl_chunk)                                        \
    }

/* In place of an archetype: an own-row term then fails on a name that says why. */
#define CADRE_IMPL_NO_ROW only_CADRE_EACH_has_a_row
CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_REFS(CADRE_IMPL_NO_ROW))
typedef int CADRE_IMPL_OF(entities, CADRE_IMPL_NO_ROW);

/* A condition that fails is false, so it must fail alike in every build. */
#define CADRE_IMPL_ONCE_CHECKS_system 0
#define CADRE_IMPL_ONCE_CHECKS_condition CADRE_IMPL_CHECKS_ALL

#define CADRE_IMPL_ONCE(what, Result, store, S, ...)                                    \
    CADRE_IMPL_CHECKS(S, CADRE_IMPL_ONCE_CHECKS_##what, __VA_ARGS__)                    \
    CADRE_IMPL_ONCE_OVER(CADRE_IMPL_JOIN(cadre_impl_##what##_of_, S), Result, store, S, \
        CADRE_IMPL_NO_ROW, __VA_ARGS__)

#define CADRE_IMPL_ONCE_OVER(desc, Result, store, S, A, ...)                                       \
    CADRE_IMPL_TRY_NAMES(int, S, A, __VA_ARGS__)                                                   \
    CADRE_IMPL_WALK(CADRE_IMPL_PRELUDE, (S, A), __VA_ARGS__)                                       \
    CADRE_IMPL_BODY(Result, CADRE_IMPL_PARAMETER_TYPE, int cadre_impl_none, S, A, __VA_ARGS__);    \
    CADRE_IMPL_FUNCTION void CADRE_IMPL_OF(once,                                                   \
        S)(CADRE_IMPL_UNUSED const cadre_chunk *cadre_impl_chunk                                   \
            CADRE_IMPL_WALK(CADRE_IMPL_LOOP_PARAMETER, (S, A, CADRE_IMPL_LISTED), __VA_ARGS__))    \
    {                                                                                              \
        CADRE_IMPL_SOUND_BEGIN(S)                                                                  \
        CADRE_IMPL_WALK(CADRE_IMPL_BINDING, (S, A), __VA_ARGS__)                                   \
        store CADRE_IMPL_OF(body, S)(0 CADRE_IMPL_WALK(CADRE_IMPL_ARGUMENT, (S, A), __VA_ARGS__)); \
        CADRE_IMPL_SOUND_END                                                                       \
    }                                                                                              \
    static void CADRE_IMPL_OF(run, S)(const cadre_chunk *cadre_impl_chunk)                         \
    {                                                                                              \
        CADRE_IMPL_SOUND_BEGIN(S)                                                                  \
        CADRE_IMPL_TRYING                                                                          \
        CADRE_IMPL_OF(once, S)                                                                     \
        (cadre_impl_chunk CADRE_IMPL_WALK(CADRE_IMPL_LOOP_ARGUMENT, (S, A), __VA_ARGS__));         \
        CADRE_IMPL_CATCHING(cadre_impl_chunk)                                                      \
        CADRE_IMPL_SOUND_END                                                                       \
    }                                                                                              \
    CADRE_IMPL_DESCRIPTOR(CADRE_IMPL_BLANK, desc, S, A, NULL, __VA_ARGS__)                         \
    CADRE_IMPL_BODY(Result, CADRE_IMPL_PARAMETER, CADRE_IMPL_FIRST_TYPE(S, int) cadre_impl_none,   \
        S, A, __VA_ARGS__)

/** @endcond */

#endif
