/** @file
 * The code that each shape of term contributes to a system `S` over the archetype `A`.
 *
 * | Shape | Terms | The body receives |
 * |---|---|---|
 * | FILTER | with, without, any, added, changed | nothing |
 * | OWN | read, write | a pointer into a column |
 * | MAYBE | maybe-read, maybe-write | a pointer or NULL |
 * | VIA, PARENT | those of via.h | a pointer into the row of another entity |
 * | COMMON | globals, reductions, local state, parameters | one pointer for all rows |
 * | HELD | views, lists and handles | one small struct for all rows |
 * | DICE | random | a stream that starts afresh for each row; see random.h |
 *
 * COMMON and HELD terms each have a form, whose macros are in terms.h. */
#ifndef CADRE_TYPED_PHASES_H
#define CADRE_TYPED_PHASES_H

#include "entity.h"
#include "view.h"

/** @cond */

/* The names that the term's variable rests on, each given to a macro that begins with `how`. */
#define CADRE_IMPL_MENTIONS(how, S, A, i, shape, ...) shape##_MENTIONS(how, S, A, __VA_ARGS__)
/* Refuses a variable that an earlier term has. */
#define CADRE_IMPL_NEED_VARIABLE(S, i, shape, ...) \
    CADRE_IMPL_IF_VARIABLE(shape)(CADRE_IMPL_NEED_NEW_VARIABLE(S, i, shape##_VARIABLE(__VA_ARGS__)))
#define CADRE_IMPL_NEED_NEW_VARIABLE(S, i, var) CADRE_IMPL_NEED_NEW_IN(S, i, var)
#define CADRE_IMPL_NEED_NEW_IN(S, i, var) CADRE_IMPL_NEED_NEW(variable_of_##S##_dot_##var, i, int)
/* Checks, types and tables that precede the system. */
#define CADRE_IMPL_PRELUDE(S, A, i, shape, ...) shape##_PRELUDE(S, A, __VA_ARGS__)
/* Whether the term gives provisional references, as an operand of `|`. */
#define CADRE_IMPL_CREATES(none, i, shape, ...) | shape##_CREATES(__VA_ARGS__)
/* A mark if it is HELD, and else nothing. */
#define CADRE_IMPL_HOLDS(none, i, shape, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_HOLDS_, CADRE_IMPL_IS_MARK(shape##_HOLDS))
#define CADRE_IMPL_HOLDS_0
#define CADRE_IMPL_HOLDS_1 CADRE_IMPL_MARK
#define CADRE_IMPL_HELD_HOLDS CADRE_IMPL_MARK
/* A comma, after a name for the visited entity that the body cannot use, if the term's variable
 * takes the name `self`. */
#define CADRE_IMPL_HIDING(none, i, shape, ...) CADRE_IMPL_HIDING_BY(shape##_VARIABLE(__VA_ARGS__))
#define CADRE_IMPL_HIDING_BY(var) \
    CADRE_IMPL_JOIN(CADRE_IMPL_HIDING_, CADRE_IMPL_IS_MARK(CADRE_IMPL_JOIN(CADRE_IMPL_HIDES_, var)))
#define CADRE_IMPL_HIDING_0
#define CADRE_IMPL_HIDING_1 cadre_impl_hidden,
#define CADRE_IMPL_HIDES_self CADRE_IMPL_MARK
/* The term's cadre_term. */
#define CADRE_IMPL_TERM(S, A, i, shape, ...) {shape##_TERM(S, A, __VA_ARGS__)},
/* The body's parameter, without and with its name. */
#define CADRE_IMPL_PARAMETER_TYPE(S, A, i, shape, ...) shape##_PARAMETER(S, A, __VA_ARGS__)
#define CADRE_IMPL_PARAMETER(S, A, i, shape, ...) \
    shape##_PARAMETER(S, A, __VA_ARGS__)          \
        CADRE_IMPL_IF_VARIABLE(shape)(shape##_VARIABLE(__VA_ARGS__))
/* A loop function's parameter, which is where `restrict` has effect, and its argument. */
#define CADRE_IMPL_LOOP_PARAMETER(S, A, loop, i, shape, ...) \
    shape##_LOOP_PARAMETER(A, loop, __VA_ARGS__)
#define CADRE_IMPL_LOOP_ARGUMENT(S, A, i, shape, ...) shape##_LOOP_ARGUMENT(A, i, __VA_ARGS__)
/* What a loop function reads from the chunk before it loops. It is not `const`, or g++ 12 would
 * keep it in memory, and test at each access what it knows when it compiles. */
#define CADRE_IMPL_BINDING(S, A, i, shape, ...) shape##_BINDING(S, i, __VA_ARGS__)
/* The body's argument. */
#define CADRE_IMPL_ARGUMENT(S, A, i, shape, ...) shape##_ARGUMENT(A, __VA_ARGS__)

/* A macro that gives its arguments, unless the shape has no variable. */
#define CADRE_IMPL_IF_VARIABLE(shape) \
    CADRE_IMPL_JOIN(CADRE_IMPL_IF_VARIABLE_, CADRE_IMPL_IS_MARK(shape##_IS_FILTER))
#define CADRE_IMPL_IF_VARIABLE_0(...) __VA_ARGS__
#define CADRE_IMPL_IF_VARIABLE_1(...)
#define CADRE_IMPL_FILTER_IS_FILTER CADRE_IMPL_MARK

#define CADRE_IMPL_BOUND(var) CADRE_IMPL_OF(bound, var)
#define CADRE_IMPL_GIVEN(i) cadre_impl_chunk->args[i]

/* Has a world refuse a term that was compiled for other members than its family has. */
#define CADRE_IMPL_ROSTER(A) .type = CADRE_IMPL_IF_REFS(A, CADRE_IMPL_ROSTER_TYPE(A))
#define CADRE_IMPL_ROSTER_TYPE(A) \
    CADRE_IMPL_MEMBERS(A) != 0 ? CADRE_TYPE(CADRE_IMPL_JOIN(A, Ref)) : NULL

#define CADRE_IMPL_READS_CONST const
#define CADRE_IMPL_WRITES_CONST
#define CADRE_IMPL_READS_CHECK(A, c)
#define CADRE_IMPL_WRITES_CHECK(A, c) \
    CADRE_IMPL_CHECK_WRITTEN(CADRE_IMPL_ASSERT_TRAITS, A, c, true);

/* In a dense run nothing else reaches a written row. A row that is read may change through a view,
 * and so may any row in a list. */
#define CADRE_IMPL_READS_DENSE
#define CADRE_IMPL_WRITES_DENSE __restrict
#define CADRE_IMPL_READS_LISTED
#define CADRE_IMPL_WRITES_LISTED

#define CADRE_IMPL_FILTER_MENTIONS(how, S, A, kind, c, ...) how##_FILTER(S, A, c)
#define CADRE_IMPL_FILTER_PRELUDE(S, A, term_kind, c, term_key, keyed) \
    CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_ASSERT_TRAITS, A, c, keyed);
#define CADRE_IMPL_FILTER_TERM(S, A, term_kind, c, term_key, ...)            \
    .kind = (term_kind), .component = #c, .declared = CADRE_IMPL_DESC(A, c), \
    .type = CADRE_IMPL_IF_COMPONENT(A, c, CADRE_IMPL_ROSTER_TYPE(A)), .key = (term_key)
#define CADRE_IMPL_FILTER_CREATES(...) 0
#define CADRE_IMPL_FILTER_VARIABLE(...) none
#define CADRE_IMPL_FILTER_PARAMETER(...)
#define CADRE_IMPL_FILTER_LOOP_PARAMETER(...)
#define CADRE_IMPL_FILTER_LOOP_ARGUMENT(...)
#define CADRE_IMPL_FILTER_BINDING(...)
#define CADRE_IMPL_FILTER_ARGUMENT(...)

#define CADRE_IMPL_OWN_MENTIONS(how, S, A, kind, c, ...) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_OWN_PRELUDE(S, A, kind, c, key, keyed, access, var) \
    CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_ASSERT_TRAITS, A, c, keyed);     \
    CADRE_IMPL_CHECK_VALUED(CADRE_IMPL_ASSERT_TRAITS, A, c);           \
    access##_CHECK(A, c)
#define CADRE_IMPL_OWN_TERM CADRE_IMPL_FILTER_TERM
#define CADRE_IMPL_OWN_CREATES(...) 0
#define CADRE_IMPL_OWN_VARIABLE(kind, c, key, keyed, access, var) var
#define CADRE_IMPL_OWN_PARAMETER(S, A, kind, c, key, keyed, access, var) \
    , CADRE_IMPL_UNUSED access##_CONST CADRE_IMPL_VALUE(A, c) *
#define CADRE_IMPL_OWN_LOOP_PARAMETER(A, loop, kind, c, key, keyed, access, var) \
    , access##_CONST CADRE_IMPL_VALUE(A, c) * loop(access) CADRE_IMPL_BOUND(var)
#define CADRE_IMPL_OWN_LOOP_ARGUMENT(A, i, kind, c, ...) \
    , (CADRE_IMPL_VALUE(A, c) *)CADRE_IMPL_GIVEN(i)
#define CADRE_IMPL_OWN_BINDING(...)
#define CADRE_IMPL_OWN_ARGUMENT(A, kind, c, key, keyed, access, var) \
    , CADRE_IMPL_BOUND(var) + cadre_impl_row

#define CADRE_IMPL_MAYBE_MENTIONS CADRE_IMPL_OWN_MENTIONS
#define CADRE_IMPL_MAYBE_PRELUDE(S, A, kind, c, key, keyed, access, var) \
    CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_ASSERT_TRAITS, A, c, keyed);       \
    access##_CHECK(A, c)
#define CADRE_IMPL_MAYBE_TERM CADRE_IMPL_FILTER_TERM
#define CADRE_IMPL_MAYBE_CREATES(...) 0
#define CADRE_IMPL_MAYBE_VARIABLE CADRE_IMPL_OWN_VARIABLE
#define CADRE_IMPL_MAYBE_PARAMETER CADRE_IMPL_OWN_PARAMETER
#define CADRE_IMPL_MAYBE_LOOP_PARAMETER(...)
#define CADRE_IMPL_MAYBE_LOOP_ARGUMENT(...)
#define CADRE_IMPL_MAYBE_BINDING(S, i, kind, c, key, keyed, access, var) \
    cadre_impl_view CADRE_IMPL_BOUND(var) =                              \
        cadre_impl_open(cadre_impl_chunk, (const cadre_view *)CADRE_IMPL_GIVEN(i), 0);
#define CADRE_IMPL_MAYBE_ARGUMENT(A, kind, c, key, keyed, access, var)       \
    , (CADRE_IMPL_VALUE(A, c) *)cadre_impl_view_find(&CADRE_IMPL_BOUND(var), \
          CADRE_IMPL_TRAITS(A, c), sizeof(CADRE_IMPL_VALUE(A, c)), 0, cadre_impl_self.slot)

#define CADRE_IMPL_COMMON_MENTIONS(how, S, A, form, var, access, T, ...) how##_TYPE(S, T)
#define CADRE_IMPL_COMMON_PRELUDE(S, A, form, var, access, ...) \
    form##_PRELUDE(CADRE_IMPL_IN(term, S, var), __VA_ARGS__)
#define CADRE_IMPL_COMMON_TERM(S, A, form, var, access, ...) \
    form##_TERM(CADRE_IMPL_IN(term, S, var), __VA_ARGS__)
#define CADRE_IMPL_COMMON_CREATES(...) 0
#define CADRE_IMPL_COMMON_VARIABLE(form, var, ...) var
#define CADRE_IMPL_COMMON_PARAMETER(S, A, form, var, access, T, ...) \
    , CADRE_IMPL_UNUSED access##_CONST CADRE_IMPL_DESCRIBED(T) *
#define CADRE_IMPL_COMMON_LOOP_PARAMETER(A, loop, form, var, access, T, ...) \
    , access##_CONST CADRE_IMPL_DESCRIBED(T) *__restrict CADRE_IMPL_BOUND(var)
#define CADRE_IMPL_COMMON_LOOP_ARGUMENT(A, i, form, var, access, T, ...) , (T *)CADRE_IMPL_GIVEN(i)
#define CADRE_IMPL_COMMON_BINDING(...)
#define CADRE_IMPL_COMMON_ARGUMENT(A, form, var, ...) , CADRE_IMPL_BOUND(var)

#define CADRE_IMPL_HELD_MENTIONS(how, S, A, form, var, ...) form##_MENTIONS(how, S, __VA_ARGS__)
#define CADRE_IMPL_HELD_PRELUDE(S, A, form, var, ...) \
    form##_PRELUDE(CADRE_IMPL_IN(term, S, var), __VA_ARGS__)
#define CADRE_IMPL_HELD_TERM(S, A, form, var, ...) \
    form##_TERM(CADRE_IMPL_IN(term, S, var), __VA_ARGS__)
#define CADRE_IMPL_HELD_CREATES(form, ...) CADRE_IMPL_IS_MARK(form##_CREATES)
#define CADRE_IMPL_HELD_VARIABLE CADRE_IMPL_COMMON_VARIABLE
#define CADRE_IMPL_HELD_PARAMETER(S, A, form, var, ...) \
    , CADRE_IMPL_UNUSED const CADRE_IMPL_IN(term, S, var)
#define CADRE_IMPL_HELD_LOOP_PARAMETER(...)
#define CADRE_IMPL_HELD_LOOP_ARGUMENT(...)
#define CADRE_IMPL_HELD_BINDING(S, i, form, var, ...) \
    CADRE_IMPL_IN(term, S, var) CADRE_IMPL_BOUND(var) = form##_VALUE(S, i, __VA_ARGS__);
#define CADRE_IMPL_HELD_ARGUMENT(A, form, var, ...) , CADRE_IMPL_BOUND(var)

/* The phases over the filters of a CADRE_MATCH. They run while its tuple is being made. */
#define CADRE_IMPL_NESTED_CHECK(A, i, shape, term_kind, c, term_key, keyed) \
    CADRE_IMPL_NEED_COMPONENT(~, A, c)                                      \
    CADRE_IMPL_CHECK_KEYED(CADRE_IMPL_ASSERT_TRAITS, A, c, keyed);
#define CADRE_IMPL_NESTED_TERM(A, i, shape, ...) {shape##_TERM(~, A, __VA_ARGS__)},

/** @endcond */

#endif
