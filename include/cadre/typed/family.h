/** @file
 * Families: closed lists of archetypes, with references to an entity of any of them.
 *
 * A family `F` stands for `A` in every macro and term but those that create or sort. */
#ifndef CADRE_TYPED_FAMILY_H
#define CADRE_TYPED_FAMILY_H

#include "../schema.h"
#include "archetype.h"

/** `CADRE_FAMILY_REFS(F, A, ...)` lists the members of `F`, after their CADRE_REFS and ahead of
 * anything that names it. It declares:
 * - `FRef {slot, member}`, a reference; `member` is a position in the list, and slot 0 is null;
 * - `FWeak {id, generation, member}`, a weak reference; zero is null;
 * - `FList {refs, count}` and `FCommands`, as CADRE_REFS does. */
#define CADRE_FAMILY_REFS(F, ...) CADRE_IMPL_FAMILY_REFS(F, __VA_ARGS__) CADRE_IMPL_END

/** `CADRE_FAMILY(F, components...)` declares what the members of `F` share, which may be nothing.
 * cadre_family_desc has the rules. */
#define CADRE_FAMILY(...) CADRE_IMPL_FAMILY_OF(CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__)

/** Adds a CADRE_FAMILY to a schema. Returns a cadre_status. */
#define CADRE_ADD_FAMILY(schema, F) cadre_schema_add_family(schema, &CADRE_IMPL_OF(family, F))

/** The position of the archetype `A` among the members of `F`. It is a constant, so it may be a
 * `case` of `switch (ref.member)`. */
#define CADRE_MEMBER(F, A) ((uint32_t)CADRE_IMPL_IN(position, F, A))

/** The `FRef` of an `ARef`. `A` must be a member. */
#define CADRE_WIDEN(F, A, ref)  \
    CADRE_IMPL_WITH_REFS(F,     \
        CADRE_IMPL_WITH_REFS(A, \
            CADRE_IMPL_REF_TO(F, cadre_impl_whom(CADRE_SLOT_OF(A, ref), CADRE_MEMBER(F, A)))))

/** The `ARef` of an `FRef`; null if it is null, or names an entity of another member. */
#define CADRE_NARROW(F, A, ref) \
    CADRE_IMPL_WITH_REFS(F,     \
        CADRE_IMPL_WITH_REFS(A, \
            CADRE_IMPL_REF(A, cadre_impl_narrow(CADRE_IMPL_WHO(F, ref), CADRE_MEMBER(F, A)))))

/** Whether two references of an archetype or a family name one entity, or are both null. */
#define CADRE_SAME(A, a, b) \
    CADRE_IMPL_WITH_REFS(A, cadre_impl_same_entity(CADRE_IMPL_WHO(A, a), CADRE_IMPL_WHO(A, b)))

/** @cond */

CADRE_IMPL_FAST uint32_t cadre_impl_narrow(cadre_family_ref who, uint32_t member)
{
    return who.member == member ? who.slot : 0;
}

CADRE_IMPL_FAST bool cadre_impl_same_entity(cadre_family_ref a, cadre_family_ref b)
{
    return a.slot == b.slot && (a.member == b.member || a.slot == 0);
}

#define CADRE_IMPL_FAMILY_OF(F, ...)                                                   \
    CADRE_IMPL_COMPONENTS(CADRE_IMPL_OF(shared, F), F, __VA_ARGS__)                    \
    CADRE_IMPL_DATA cadre_family_desc CADRE_IMPL_OF(family, F) = {CADRE_IMPL_QUOTE(F), \
        CADRE_IMPL_OF(roster, F), CADRE_IMPL_OF(components, CADRE_IMPL_OF(shared, F)), \
        CADRE_IMPL_COUNT(__VA_ARGS__)};                                                \
    CADRE_IMPL_END

#define CADRE_IMPL_MEMBER_LIST(...)                \
    CADRE_IMPL_QUOTE(CADRE_IMPL_HEAD(__VA_ARGS__)) \
    CADRE_IMPL_FOR(CADRE_IMPL_MEMBER_NAME, ~, ~, __VA_ARGS__)

#define CADRE_IMPL_FAMILY_REFS(F, ...)                                                             \
    CADRE_IMPL_OPERATORS                                                                           \
    typedef struct F##Ref {                                                                        \
        uint32_t slot;                                                                             \
        uint32_t member;                                                                           \
        CADRE_IMPL_REFERS_TO(CADRE_IMPL_MEMBER_LIST(__VA_ARGS__))                                  \
    } F##Ref;                                                                                      \
    typedef struct F##Weak {                                                                       \
        uint32_t id;                                                                               \
        uint32_t generation;                                                                       \
        uint32_t member;                                                                           \
        CADRE_IMPL_REFERS_TO(#F)                                                                   \
    } F##Weak;                                                                                     \
    typedef struct F##List {                                                                       \
        const F##Ref *refs;                                                                        \
        uint32_t count;                                                                            \
        CADRE_IMPL_RANGE(const F##Ref, refs, const)                                                \
    } F##List;                                                                                     \
    enum {                                                                                         \
        CADRE_IMPL_FOR(CADRE_IMPL_MEMBER_POSITION, ~, F, ~, __VA_ARGS__) CADRE_IMPL_OF(members, F) \
    };                                                                                             \
    CADRE_IMPL_DATA char CADRE_IMPL_OF(roster, F)[] = CADRE_IMPL_MEMBER_LIST(__VA_ARGS__);         \
    CADRE_IMPL_HANDLE(F##Commands)                                                                 \
    CADRE_IMPL_HANDLE(CADRE_IMPL_OF(entities, F))                                                  \
    CADRE_IMPL_LABEL(CADRE_IMPL_OF(surname, F), F)                                                 \
    CADRE_IMPL_NEEDS_BEGIN CADRE_IMPL_FOR(CADRE_IMPL_MEMBER_NEED, ~, ~, ~, __VA_ARGS__)            \
    CADRE_IMPL_NEEDS_END CADRE_IMPL_PRINT_IF(0 CADRE_IMPL_FOR(CADRE_IMPL_MEMBER_KNOWN, ~, ~, ~,    \
                                                 __VA_ARGS__),                                     \
        CADRE_IMPL_OF(kin, F), 0 CADRE_IMPL_FOR(CADRE_IMPL_MEMBER_PRINT, ~, ~, ~, __VA_ARGS__))    \
        CADRE_IMPL_PRINT(CADRE_IMPL_OF(name, F), CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(surname, F)) +  \
                                                     CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(kin, F)))   \
            CADRE_IMPL_FAMILY_TYPE(F, F##Ref, CADRE_TYPE_FAMILY_REFERENCE, 1, F##Ref)              \
                CADRE_IMPL_FAMILY_TYPE(F, F##Weak, CADRE_TYPE_FAMILY_WEAK, 0,                      \
                    cadre_impl_no_reference)                                                       \
                    CADRE_IMPL_FAMILY_CONVERSIONS(F, F##Ref, F##Weak, F##List)                     \
                        CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_REFS(F)) CADRE_IMPL_DELETING_OF(F)

/* The phases over the members. */
#define CADRE_IMPL_MEMBER_POSITION(m, F, i, A) CADRE_IMPL_IN(position, F, A),
#define CADRE_IMPL_MEMBER_NEED(m, c, i, A) CADRE_IMPL_NEED_REFS(~, A)
#define CADRE_IMPL_MEMBER_KNOWN(m, c, i, A) +CADRE_IMPL_KNOWN_REFS(A)
#define CADRE_IMPL_MEMBER_NAME(m, c, i, A) "," #A
#define CADRE_IMPL_MEMBER_PRINT(m, c, i, A) \
    +CADRE_IMPL_HASH_MEMBER(i, CADRE_IMPL_IF_REFS(A, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, A))))

#define CADRE_IMPL_FAMILY_TYPE(F, T, type_kind, is_guarded, Reference)               \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_OF(type, T) = {                            \
        CADRE_IMPL_TYPE_HEAD(T, #T, type_kind), .target = CADRE_IMPL_OF(roster, F)}; \
    CADRE_IMPL_LEAF_PRINT(T, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(kin, F)), type_kind)  \
    CADRE_IMPL_TYPE_HELPERS(T, is_guarded, Reference)

/* As CADRE_IMPL_CONVERSIONS, but a slot alone makes no reference. The cadre_slots of a list holds
 * the items of a cadre_family_refs. */
#define CADRE_IMPL_FAMILY_CONVERSIONS(F, Ref, Weak, List)                                          \
    CADRE_IMPL_FAST uint32_t CADRE_IMPL_OF(slot, F)(Ref cadre_impl_from)                           \
    {                                                                                              \
        return cadre_impl_from.slot;                                                               \
    }                                                                                              \
    CADRE_IMPL_FAST cadre_family_ref CADRE_IMPL_OF(who, F)(Ref cadre_impl_from)                    \
    {                                                                                              \
        return CADRE_IMPL_LITERAL(cadre_family_ref, cadre_impl_from.slot, cadre_impl_from.member); \
    }                                                                                              \
    CADRE_IMPL_FAST Ref CADRE_IMPL_OF(ref_to, F)(cadre_family_ref cadre_impl_from)                 \
    {                                                                                              \
        return CADRE_IMPL_LITERAL(Ref, cadre_impl_from.slot, cadre_impl_from.member);              \
    }                                                                                              \
    CADRE_IMPL_FAST cadre_family_weak CADRE_IMPL_OF(identity, F)(Weak cadre_impl_from)             \
    {                                                                                              \
        return CADRE_IMPL_LITERAL(cadre_family_weak, cadre_impl_from.id,                           \
            cadre_impl_from.generation, cadre_impl_from.member);                                   \
    }                                                                                              \
    CADRE_IMPL_FAST Weak CADRE_IMPL_OF(weak, F)(cadre_family_weak cadre_impl_from)                 \
    {                                                                                              \
        return CADRE_IMPL_LITERAL(Weak, cadre_impl_from.id, cadre_impl_from.generation,            \
            cadre_impl_from.member);                                                               \
    }                                                                                              \
    CADRE_IMPL_FUNCTION List CADRE_IMPL_OF(list, F)(cadre_slots cadre_impl_from)                   \
    {                                                                                              \
        return CADRE_IMPL_LITERAL(List, (const Ref *)(const void *)cadre_impl_from.items,          \
            cadre_impl_from.count);                                                                \
    }

/** @endcond */

#endif
