/** @file
 * Own-row terms that give a component of the entity that the visited one refers to.
 *
 * `ref` and `parent` name a component of the visited entity: a reference, or a struct with one in
 * it. What counts is where it led when the system started. A deleting entity is reached too. */
#ifndef CADRE_TYPED_VIA_H
#define CADRE_TYPED_VIA_H

#include "../via.h"
#include "terms.h"

/** `CADRE_READ_VIA(ref, B, c)` visits entities whose `ref` names a `B` that has `c`, and gives
 * `const T *c`. `CADRE_READ_VIA(ref, B, c, var)` calls that `var` instead. */
#define CADRE_READ_VIA(ref, B, ...)                                                    \
    (CADRE_IMPL_VIA, CADRE_IMPL_SECOND(__VA_ARGS__, __VA_ARGS__, ~), CADRE_IMPL_READS, \
        CADRE_TERM_READ_VIA, CADRE_TERM_READ, ref, CADRE_IMPL_HEAD(__VA_ARGS__), B)

/** The same, but it gives `T *c`. `ref` must be declared with `.owns = true`. */
#define CADRE_WRITE_VIA(ref, B, ...)                                                    \
    (CADRE_IMPL_VIA, CADRE_IMPL_SECOND(__VA_ARGS__, __VA_ARGS__, ~), CADRE_IMPL_WRITES, \
        CADRE_TERM_WRITE_VIA, CADRE_TERM_WRITE, ref, CADRE_IMPL_HEAD(__VA_ARGS__), B)

/** Has the system visit by depth, and within a depth as usual. Gives `const T *var`: the parent's
 * `c` as the system has left it, or NULL for a root and where the parent lacks `c`. */
#define CADRE_FROM_PARENT(parent, c, var) \
    (CADRE_IMPL_PARENT, var, CADRE_IMPL_READS, CADRE_TERM_FROM_PARENT, CADRE_TERM_READ, parent, c)

/** @cond */

/* Copies of what a loop needs, which the compiler may hold in registers. */
typedef struct cadre_impl_via {
    const cadre_via *via;
    const uint32_t *targets, *members; /* by row: an index that cannot wrap lets a loop vectorise */
    uint32_t first;
    const cadre_impl_column *const *columns;
    cadre_impl_column only; /* of an archetype */
} cadre_impl_via;

CADRE_IMPL_FAST cadre_impl_via cadre_impl_via_open(const void *argument, uint32_t first)
{
    cadre_impl_via opened;
    opened.via = (const cadre_via *)argument;
    opened.targets = opened.via->impl_slots + first;
    opened.members = opened.via->impl_members ? opened.via->impl_members + first : NULL;
    opened.first = first;
    opened.columns = opened.via->impl_columns;
    opened.only = *opened.columns[0];
    return opened;
}

/* All but the first and the last argument are constants. `sure` says that there is a value. */
CADRE_IMPL_FAST void *cadre_impl_via_find(const cadre_impl_via *via, bool family, bool sure,
    unsigned traits, size_t size, size_t row)
{
    const uint32_t target = via->targets[row];
    if (!sure && target == 0)
        return NULL;
    const cadre_impl_column *column = family ? via->columns[via->members[row]] : &via->only;
    if (!(traits & CADRE_IMPL_ALWAYS)) {
        if (!CADRE_IMPL_LIKELY(target < column->readable))
            return cadre_via_get(via->via, via->first + (uint32_t)row);
        if (!sure && !cadre_impl_bit(column->present, target))
            return NULL;
    }
    return cadre_impl_element(column->values, target, size);
}

/* Two shapes of term; see phases.h. PARENT is VIA, with the visited archetype for `B`. */

#define CADRE_IMPL_IS_WIDE(Ref) (sizeof(Ref) == sizeof(cadre_family_ref))

/* Structs and families are left to the library. */
#define CADRE_IMPL_MAY_LEAD(Referent, Ref)                             \
    (CADRE_IMPL_IS(Ref *, (Referent *)0) || CADRE_IMPL_IS_WIDE(Ref) || \
        CADRE_IMPL_IS(cadre_impl_no_reference *, (Referent *)0) || CADRE_IMPL_IS_WIDE(Referent))

#define CADRE_IMPL_VIA_MENTIONS(how, S, A, var, access, term_kind, nested_kind, ref, c, B) \
    how##_COMPONENT(S, A, ref) how##_REFS(S, B) how##_COMPONENT(S, B, c)
#define CADRE_IMPL_VIA_PRELUDE(S, A, var, access, term_kind, nested_kind, ref, c, B)               \
    CADRE_IMPL_ASSERT_IF(CADRE_IMPL_TRAITS(A, ref) + CADRE_IMPL_MEMBERS(B),                        \
        (CADRE_IMPL_TRAITS(A, ref) & (CADRE_IMPL_GUARDED | CADRE_IMPL_KEYED)) ==                   \
                CADRE_IMPL_GUARDED &&                                                              \
            CADRE_IMPL_MAY_LEAD(CADRE_IMPL_REFERENT(A, ref), CADRE_IMPL_JOIN(B, Ref)),             \
        CADRE_IMPL_TITLE(A, ref) " is no reference to a " CADRE_IMPL_QUOTE(B));                    \
    CADRE_IMPL_ASSERT_TRAITS((CADRE_IMPL_TRAITS(B, c) & (CADRE_IMPL_VALUED | CADRE_IMPL_KEYED)) == \
                                 CADRE_IMPL_VALUED,                                                \
        CADRE_IMPL_TITLE(B, c) " is a tag or an isotope, which needs CADRE_LOOKUP");               \
    access##_CHECK(B, c) CADRE_IMPL_DATA cadre_term CADRE_IMPL_IN(reached, S, var) = {             \
        .kind = (nested_kind), CADRE_IMPL_NAMES(B, c)};
#define CADRE_IMPL_VIA_TERM(S, A, var, access, term_kind, nested_kind, ref, ...) \
    .kind = (term_kind), .component = #ref, .declared = CADRE_IMPL_DESC(A, ref), \
    .type = CADRE_IMPL_IF_COMPONENT(A, ref, CADRE_IMPL_ROSTER_TYPE(A)),          \
    .terms = &CADRE_IMPL_IN(reached, S, var), .term_count = 1
#define CADRE_IMPL_VIA_CREATES(...) 0
#define CADRE_IMPL_VIA_HOLDS CADRE_IMPL_MARK
#define CADRE_IMPL_VIA_ON_ROW CADRE_IMPL_MARK
#define CADRE_IMPL_VIA_VARIABLE(var, ...) var
#define CADRE_IMPL_VIA_PARAMETER(S, A, var, access, term_kind, nested_kind, ref, c, B) \
    , CADRE_IMPL_UNUSED access##_CONST CADRE_IMPL_VALUE(B, c) *
#define CADRE_IMPL_VIA_LOOP_PARAMETER(...)
#define CADRE_IMPL_VIA_LOOP_ARGUMENT(...)
#define CADRE_IMPL_VIA_BINDING(S, i, var, ...) \
    cadre_impl_via CADRE_IMPL_BOUND(var) =     \
        cadre_impl_via_open(CADRE_IMPL_GIVEN(i), cadre_impl_chunk->first);
#define CADRE_IMPL_VIA_ARGUMENT(A, var, access, term_kind, nested_kind, ref, c, B)            \
    , (CADRE_IMPL_VALUE(B, c) *)cadre_impl_via_find(&CADRE_IMPL_BOUND(var),                   \
          CADRE_IMPL_IS_WIDE(CADRE_IMPL_JOIN(B, Ref)), (term_kind) != CADRE_TERM_FROM_PARENT, \
          CADRE_IMPL_TRAITS(B, c), sizeof(CADRE_IMPL_VALUE(B, c)), cadre_impl_row)

#define CADRE_IMPL_PARENT_MENTIONS(how, S, A, var, access, term_kind, nested_kind, ref, c) \
    how##_COMPONENT(S, A, ref) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_PARENT_PRELUDE(S, A, ...) CADRE_IMPL_VIA_PRELUDE(S, A, __VA_ARGS__, A)
#define CADRE_IMPL_PARENT_TERM CADRE_IMPL_VIA_TERM
#define CADRE_IMPL_PARENT_CREATES(...) 0
#define CADRE_IMPL_PARENT_HOLDS CADRE_IMPL_MARK
#define CADRE_IMPL_PARENT_ON_ROW CADRE_IMPL_MARK
#define CADRE_IMPL_PARENT_VARIABLE CADRE_IMPL_VIA_VARIABLE
#define CADRE_IMPL_PARENT_PARAMETER(S, A, ...) CADRE_IMPL_VIA_PARAMETER(S, A, __VA_ARGS__, A)
#define CADRE_IMPL_PARENT_LOOP_PARAMETER(...)
#define CADRE_IMPL_PARENT_LOOP_ARGUMENT(...)
#define CADRE_IMPL_PARENT_BINDING CADRE_IMPL_VIA_BINDING
#define CADRE_IMPL_PARENT_ARGUMENT(A, ...) CADRE_IMPL_VIA_ARGUMENT(A, __VA_ARGS__, A)

/** @endcond */

#endif
