/** @file
 * Declaring systems, run conditions and initializers, at file scope. Each macro is followed by a
 * function body in braces, which receives the variables of its terms; terms.h has those. */
#ifndef CADRE_TYPED_SYSTEM_H
#define CADRE_TYPED_SYSTEM_H

#include "terms.h"

/** `CADRE_EACH(name, A, terms...) {...}` runs for each entity of `A` that its terms match, in slot
 * order. The body also receives `ARef self`, and `return` goes on to the next entity. */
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
#define CADRE_INITIALIZER(name, A, ...)                                                   \
    static void CADRE_IMPL_OF(body,                                                       \
        name)(CADRE_IMPL_UNUSED int cadre_impl_none CADRE_IMPL_WALK(CADRE_IMPL_PARAMETER, \
        (name, A), ~, __VA_ARGS__));                                                      \
    static void CADRE_IMPL_OF(run, name)(CADRE_IMPL_UNUSED void *cadre_impl_context,      \
        void *const *cadre_impl_values)                                                   \
    {                                                                                     \
        CADRE_IMPL_OF(body, name)                                                         \
        (0 CADRE_IMPL_WALK(CADRE_IMPL_INITIALIZER_ARGUMENT, (A), ~, __VA_ARGS__));        \
    }                                                                                     \
    CADRE_IMPL_TERMS(name, A, ~, __VA_ARGS__)                                             \
    CADRE_IMPL_DATA cadre_initializer_desc CADRE_IMPL_OF(initializer, name) = {           \
        CADRE_IMPL_QUOTE(name), CADRE_IMPL_QUOTE(A), CADRE_IMPL_OF(terms, name),          \
        CADRE_IMPL_TAIL_COUNT(~, __VA_ARGS__), CADRE_IMPL_OF(run, name), NULL};           \
    static void CADRE_IMPL_OF(body,                                                       \
        name)(CADRE_IMPL_UNUSED int cadre_impl_none CADRE_IMPL_WALK(CADRE_IMPL_PARAMETER, \
        (name, A), ~, __VA_ARGS__))

/** @cond */

#define CADRE_IMPL_INITIALIZER_ARGUMENT(A, i, shape, kind, c, key, keyed, access, var) \
    , (CADRE_IMPL_VALUE(A, c) *)cadre_impl_values[i]

#define CADRE_IMPL_TERMS(S, A, ...)                          \
    CADRE_IMPL_DATA cadre_term CADRE_IMPL_OF(terms, S)[] = { \
        CADRE_IMPL_WALK(CADRE_IMPL_TERM, (S, A), __VA_ARGS__) CADRE_IMPL_EMPTY};

#define CADRE_IMPL_DESCRIPTOR(desc, S, A, archetype_name, ...)                     \
    CADRE_IMPL_TERMS(S, A, __VA_ARGS__)                                            \
    CADRE_IMPL_DATA cadre_system_desc desc = {CADRE_IMPL_QUOTE(S), archetype_name, \
        CADRE_IMPL_OF(terms, S), CADRE_IMPL_TAIL_COUNT(__VA_ARGS__), CADRE_IMPL_OF(run, S), NULL};

/* The body is declared first and defined last, so that the user's braces follow the macro. */
#define CADRE_IMPL_BODY(Result, first, S, A, ...) \
    CADRE_IMPL_FAST Result CADRE_IMPL_OF(body,    \
        S)(CADRE_IMPL_UNUSED first CADRE_IMPL_WALK(CADRE_IMPL_PARAMETER, (S, A), __VA_ARGS__))

/* The dense loop takes a multiple of this many rows. At -O2, gcc vectorises only a loop that
 * leaves no remainder. The rest go through the list loop, with this list. */
#define CADRE_IMPL_LANES 16U
CADRE_IMPL_DATA uint32_t cadre_impl_counting[CADRE_IMPL_LANES] = {
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* A run this long gains more from starting on a cache line than it loses on the rows before. */
#define CADRE_IMPL_LONG_RUN 512U

/* Rows of a chunk for one loop: a list, or with NULL `rows` a dense run. */
typedef struct cadre_impl_span {
    const uint32_t *rows;
    uint32_t first, count;
} cadre_impl_span;

CADRE_IMPL_FAST cadre_impl_span cadre_impl_next_span(const cadre_chunk *chunk, uint32_t done)
{
    cadre_impl_span span = {chunk->rows, chunk->first + done, chunk->count - done};
    if (span.rows)
        return span;
    const uint32_t misaligned = span.first % CADRE_IMPL_LANES;
    if (span.count < CADRE_IMPL_LANES) {
        span.rows = cadre_impl_counting;
    } else if (span.count >= CADRE_IMPL_LONG_RUN && misaligned) {
        span.rows = cadre_impl_counting;
        span.count = CADRE_IMPL_LANES - misaligned;
    } else {
        span.count &= ~(CADRE_IMPL_LANES - 1);
    }
    return span;
}

#define CADRE_IMPL_DENSE(access) access##_DENSE
#define CADRE_IMPL_LISTED(access) access##_LISTED

#define CADRE_IMPL_EACH(S, A, ...)                                                          \
    CADRE_IMPL_WALK(CADRE_IMPL_PRELUDE, (S, A), __VA_ARGS__)                                \
    CADRE_IMPL_BODY(void, const CADRE_IMPL_JOIN(A, Ref) self, S, A, __VA_ARGS__);           \
    CADRE_IMPL_DENSE_LOOP(S, A, __VA_ARGS__)                                                \
    CADRE_IMPL_LIST_LOOP(S, A, __VA_ARGS__)                                                 \
    CADRE_IMPL_RUN(S, A, __VA_ARGS__)                                                       \
    CADRE_IMPL_DESCRIPTOR(CADRE_IMPL_OF(system, S), S, A, CADRE_IMPL_QUOTE(A), __VA_ARGS__) \
    CADRE_IMPL_BODY(void, const CADRE_IMPL_JOIN(A, Ref) self, S, A, __VA_ARGS__)

/* Each turn gives the next rows of the chunk to one of the two loops. */
#define CADRE_IMPL_RUN(S, A, ...)                                                                  \
    static void CADRE_IMPL_OF(run, S)(const cadre_chunk *cadre_impl_chunk)                         \
    {                                                                                              \
        uint32_t cadre_impl_done = 0;                                                              \
        while (cadre_impl_done < cadre_impl_chunk->count) {                                        \
            const cadre_impl_span cadre_impl_next =                                                \
                cadre_impl_next_span(cadre_impl_chunk, cadre_impl_done);                           \
            if (cadre_impl_next.rows)                                                              \
                CADRE_IMPL_OF(listed, S)                                                           \
            (cadre_impl_chunk, cadre_impl_next CADRE_IMPL_WALK(CADRE_IMPL_LOOP_ARGUMENT,           \
                                   (S, A, cadre_impl_done), __VA_ARGS__));                         \
            else CADRE_IMPL_OF(dense, S)(cadre_impl_chunk,                                         \
                cadre_impl_next CADRE_IMPL_WALK(CADRE_IMPL_LOOP_ARGUMENT, (S, A, cadre_impl_done), \
                    __VA_ARGS__));                                                                 \
            cadre_impl_done += cadre_impl_next.count;                                              \
        }                                                                                          \
    }

/* Never inlined: gcc may forget `restrict` when it inlines. The mask tells it the multiple. */
#define CADRE_IMPL_DENSE_LOOP(S, A, ...)                                                      \
    CADRE_IMPL_APART void CADRE_IMPL_OF(dense,                                                \
        S)(CADRE_IMPL_UNUSED const cadre_chunk *cadre_impl_chunk,                             \
        cadre_impl_span cadre_impl_part CADRE_IMPL_WALK(CADRE_IMPL_LOOP_PARAMETER,            \
            (S, A, CADRE_IMPL_DENSE), __VA_ARGS__))                                           \
    {                                                                                         \
        const size_t cadre_impl_length = cadre_impl_part.count & ~(CADRE_IMPL_LANES - 1);     \
        CADRE_IMPL_WALK(CADRE_IMPL_BINDING, (S, A), __VA_ARGS__)                              \
        for (size_t cadre_impl_row = 0; cadre_impl_row < cadre_impl_length; cadre_impl_row++) \
            CADRE_IMPL_VISIT(S, A, __VA_ARGS__)                                               \
    }

#define CADRE_IMPL_LIST_LOOP(S, A, ...)                                                          \
    CADRE_IMPL_FUNCTION void CADRE_IMPL_OF(listed,                                               \
        S)(CADRE_IMPL_UNUSED const cadre_chunk *cadre_impl_chunk,                                \
        cadre_impl_span cadre_impl_part CADRE_IMPL_WALK(CADRE_IMPL_LOOP_PARAMETER,               \
            (S, A, CADRE_IMPL_LISTED), __VA_ARGS__))                                             \
    {                                                                                            \
        CADRE_IMPL_WALK(CADRE_IMPL_BINDING, (S, A), __VA_ARGS__)                                 \
        for (size_t cadre_impl_at = 0; cadre_impl_at < cadre_impl_part.count; cadre_impl_at++) { \
            const size_t cadre_impl_row = cadre_impl_part.rows[cadre_impl_at];                   \
            CADRE_IMPL_VISIT(S, A, __VA_ARGS__)                                                  \
        }                                                                                        \
    }

#define CADRE_IMPL_VISIT(S, A, ...)                                                  \
    {                                                                                \
        const CADRE_IMPL_JOIN(A, Ref)                                                \
            cadre_impl_self = {cadre_impl_part.first + (uint32_t)cadre_impl_row};    \
        CADRE_IMPL_OF(body, S)                                                       \
        (cadre_impl_self CADRE_IMPL_WALK(CADRE_IMPL_ARGUMENT, (S, A), __VA_ARGS__)); \
    }

/* In place of an archetype: an own-row term then fails on a name that says why. */
#define CADRE_IMPL_NO_ROW only_CADRE_EACH_has_a_row

#define CADRE_IMPL_ONCE(what, Result, store, S, ...)                                    \
    CADRE_IMPL_ONCE_OVER(CADRE_IMPL_JOIN(cadre_impl_##what##_of_, S), Result, store, S, \
        CADRE_IMPL_NO_ROW, __VA_ARGS__)

#define CADRE_IMPL_ONCE_OVER(desc, Result, store, S, A, ...)                                       \
    CADRE_IMPL_WALK(CADRE_IMPL_PRELUDE, (S, A), __VA_ARGS__)                                       \
    CADRE_IMPL_BODY(Result, int cadre_impl_none, S, A, __VA_ARGS__);                               \
    CADRE_IMPL_FUNCTION void CADRE_IMPL_OF(once,                                                   \
        S)(CADRE_IMPL_UNUSED const cadre_chunk *cadre_impl_chunk                                   \
            CADRE_IMPL_WALK(CADRE_IMPL_LOOP_PARAMETER, (S, A, CADRE_IMPL_LISTED), __VA_ARGS__))    \
    {                                                                                              \
        CADRE_IMPL_WALK(CADRE_IMPL_BINDING, (S, A), __VA_ARGS__)                                   \
        store CADRE_IMPL_OF(body, S)(0 CADRE_IMPL_WALK(CADRE_IMPL_ARGUMENT, (S, A), __VA_ARGS__)); \
    }                                                                                              \
    static void CADRE_IMPL_OF(run, S)(const cadre_chunk *cadre_impl_chunk)                         \
    {                                                                                              \
        CADRE_IMPL_OF(once, S)                                                                     \
        (cadre_impl_chunk CADRE_IMPL_WALK(CADRE_IMPL_LOOP_ARGUMENT, (S, A, 0), __VA_ARGS__));      \
    }                                                                                              \
    CADRE_IMPL_DESCRIPTOR(desc, S, A, NULL, __VA_ARGS__)                                           \
    CADRE_IMPL_BODY(Result, int cadre_impl_none, S, A, __VA_ARGS__)

/** @endcond */

#endif
