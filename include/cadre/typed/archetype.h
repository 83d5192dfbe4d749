/** @file
 * Declaring archetypes, their references and their extensions, at file scope. */
#ifndef CADRE_TYPED_ARCHETYPE_H
#define CADRE_TYPED_ARCHETYPE_H

#include "component.h"
#include "extend.h"

/** `CADRE_REFS(A, ...)` declares these for each archetype, ahead of anything that names it:
 * - `ARef {slot}`, a reference; zero is null;
 * - `AWeak {id, generation}`, a weak reference; zero is null;
 * - `AList {refs, count}`, references that somebody else owns;
 * - `ACommands`, what CADRE_COMMANDS gives a system; it is passed on by value. */
#define CADRE_REFS(...) \
    CADRE_IMPL_OPERATORS CADRE_IMPL_FOR(CADRE_IMPL_REFS, ~, ~, ~, __VA_ARGS__) CADRE_IMPL_END

/** `CADRE_ARCHETYPE(A, components...)` declares an archetype. component.h has the components. */
#define CADRE_ARCHETYPE(...) CADRE_IMPL_ARCHETYPE(CADRE_IMPL_HEAD(__VA_ARGS__), __VA_ARGS__)

/** `CADRE_EXTENSION(Name, A, components...)` declares more components for `A`, of which it needs
 * only CADRE_REFS. Macros then take them as `A`'s, and creation takes them in a CADRE_EXTEND. */
#define CADRE_EXTENSION(Name, A, ...) \
    CADRE_IMPL_EXTENSION_OVER(Name, A, (~, __VA_ARGS__), CADRE_IMPL_PARTS(A, ~, __VA_ARGS__))

/** @cond */

/* What cadre.hpp knows references by, and where it puts its operators in their namespace. */
#ifdef __cplusplus
#define CADRE_IMPL_REFERS_TO(names)                                    \
    CADRE_IMPL_UNUSED static constexpr const char *cadre_impl_target() \
    {                                                                  \
        return names;                                                  \
    }
#else
#define CADRE_IMPL_REFERS_TO(names)
#endif
#define CADRE_IMPL_OPERATORS

#define CADRE_IMPL_ARCHETYPE(A, ...) \
    CADRE_IMPL_ARCHETYPE_OVER(A, (__VA_ARGS__), CADRE_IMPL_PARTS(A, __VA_ARGS__))
#define CADRE_IMPL_ARCHETYPE_OVER(A, tuples, ...)                                        \
    CADRE_IMPL_COMPONENTS_OVER(CADRE_IMPL_OF(archetype, A), A, tuples, __VA_ARGS__)      \
    CADRE_IMPL_ROW_PRINTER(CADRE_IMPL_OF(row_print, A),                                  \
        CADRE_IMPL_IF_REFS(A, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, A))), __VA_ARGS__) \
    CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_ROW(A)) CADRE_IMPL_CREATORS(A, __VA_ARGS__) CADRE_IMPL_END

#define CADRE_IMPL_EXTENSION_OVER(Name, A, tuples, ...)                                \
    CADRE_IMPL_COMPONENTS_OVER(CADRE_IMPL_OF(extension, Name), A, tuples, __VA_ARGS__) \
    CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_EXTENSION(Name))                                  \
    CADRE_IMPL_EXTENDERS(Name, A, __VA_ARGS__) CADRE_IMPL_END

#define CADRE_IMPL_COMPONENTS(desc, A, ...) \
    CADRE_IMPL_COMPONENTS_OVER(desc, A, (__VA_ARGS__), CADRE_IMPL_PARTS(A, __VA_ARGS__))

/* Components also travel as a counted list of parts, `(shape, i, c, id, T, V)`,
 * which need no context. `id` is what ends their generated names, and V their own name for T. */
#define CADRE_IMPL_PARTS(A, ...) \
    CADRE_IMPL_COUNTED(~CADRE_IMPL_WALK(CADRE_IMPL_PART, (A), __VA_ARGS__))
#define CADRE_IMPL_PART(A, i, shape, kind, traits, T, c, ...) \
    , (shape, i, c, A##_dot_##c, T, cadre_impl_value_of_##A##_dot_##c)

/* Declares the components, and their table `desc`. `tuples` are in parentheses, behind a head. */
#define CADRE_IMPL_COMPONENTS_OVER(desc, A, tuples, ...)                              \
    CADRE_IMPL_NEEDS_BEGIN                                                            \
    CADRE_IMPL_NEED_REFS(~, A)                                                        \
    CADRE_IMPL_NEED_PARTS(desc, __VA_ARGS__)                                          \
    CADRE_IMPL_NEEDS_END                                                              \
    typedef CADRE_IMPL_TYPE_NAMED(A, Ref) CADRE_IMPL_OF(own_ref, A);                  \
    CADRE_IMPL_WALK(CADRE_IMPL_COMPONENT, (A), CADRE_IMPL_UNPACK tuples)              \
    CADRE_IMPL_DATA cadre_component_desc *const CADRE_IMPL_OF(components, desc)[] = { \
        CADRE_IMPL_PASS(CADRE_IMPL_COMPONENT_ENTRY, __VA_ARGS__) NULL};               \
    CADRE_IMPL_DATA cadre_archetype_desc desc = {                                     \
        CADRE_IMPL_QUOTE(A), CADRE_IMPL_OF(components, desc), CADRE_IMPL_LENGTH(__VA_ARGS__)};

#define CADRE_IMPL_COMPONENT_ENTRY(shape, i, c, id, T, V) &cadre_impl_desc_of_##id,

#define CADRE_IMPL_REFS(m, c, i, A)                                                    \
    typedef struct A##Ref {                                                            \
        uint32_t slot;                                                                 \
        CADRE_IMPL_REFERS_TO(#A)                                                       \
    } A##Ref;                                                                          \
    typedef struct A##Weak {                                                           \
        uint32_t id;                                                                   \
        uint32_t generation;                                                           \
        CADRE_IMPL_REFERS_TO(#A)                                                       \
    } A##Weak;                                                                         \
    typedef struct A##List {                                                           \
        const A##Ref *refs;                                                            \
        uint32_t count;                                                                \
        CADRE_IMPL_RANGE(const A##Ref, refs, const)                                    \
    } A##List;                                                                         \
    enum {                                                                             \
        CADRE_IMPL_OF(members, A)                                                      \
    };                                                                                 \
    struct CADRE_IMPL_OF(an_extension, A);                                             \
    struct CADRE_IMPL_OF(an_extensions_arrays, A);                                     \
    CADRE_IMPL_HANDLE(A##Commands)                                                     \
    CADRE_IMPL_HANDLE(CADRE_IMPL_OF(entities, A))                                      \
    CADRE_IMPL_LABEL(CADRE_IMPL_OF(name, A), A)                                        \
    CADRE_IMPL_REFERENCE_TYPE(A, A##Ref, CADRE_TYPE_REFERENCE, 1, A##Ref)              \
    CADRE_IMPL_REFERENCE_TYPE(A, A##Weak, CADRE_TYPE_WEAK, 0, cadre_impl_no_reference) \
    CADRE_IMPL_CONVERSIONS(A, A##Ref, A##Weak, A##List)                                \
    CADRE_IMPL_KNOW(CADRE_IMPL_KNOWN_REFS(A)) CADRE_IMPL_DELETING_OF(A)

#define CADRE_IMPL_REFERENCE_TYPE(A, T, type_kind, is_guarded, Reference)            \
    CADRE_IMPL_DATA cadre_type CADRE_IMPL_OF(type, T) = {                            \
        CADRE_IMPL_TYPE_HEAD(T, #T, type_kind), .target = #A};                       \
    CADRE_IMPL_LEAF_PRINT(T, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, A)), type_kind) \
    CADRE_IMPL_TYPE_HELPERS(T, is_guarded, Reference)

/* Between the typed forms and those of the function API. The last is also called through a
 * pointer, which gcc -Og refuses for a function that must be inlined. */
#define CADRE_IMPL_CONVERSIONS(A, Ref, Weak, List)                                       \
    CADRE_IMPL_FAST uint32_t CADRE_IMPL_OF(slot, A)(Ref cadre_impl_from)                 \
    {                                                                                    \
        return cadre_impl_from.slot;                                                     \
    }                                                                                    \
    CADRE_IMPL_FAST Ref CADRE_IMPL_OF(ref, A)(uint32_t cadre_impl_from)                  \
    {                                                                                    \
        return CADRE_IMPL_LITERAL(Ref, cadre_impl_from);                                 \
    }                                                                                    \
    CADRE_IMPL_FAST cadre_family_ref CADRE_IMPL_OF(who, A)(Ref cadre_impl_from)          \
    {                                                                                    \
        return CADRE_IMPL_LITERAL(cadre_family_ref, cadre_impl_from.slot, 0);            \
    }                                                                                    \
    CADRE_IMPL_FAST Ref CADRE_IMPL_OF(ref_to, A)(cadre_family_ref cadre_impl_from)       \
    {                                                                                    \
        return CADRE_IMPL_LITERAL(Ref, cadre_impl_from.slot);                            \
    }                                                                                    \
    CADRE_IMPL_FAST cadre_family_weak CADRE_IMPL_OF(identity, A)(Weak cadre_impl_from)   \
    {                                                                                    \
        return CADRE_IMPL_LITERAL(cadre_family_weak, cadre_impl_from.id,                 \
            cadre_impl_from.generation, 0);                                              \
    }                                                                                    \
    CADRE_IMPL_FAST Weak CADRE_IMPL_OF(weak, A)(cadre_family_weak cadre_impl_from)       \
    {                                                                                    \
        return CADRE_IMPL_LITERAL(Weak, cadre_impl_from.id, cadre_impl_from.generation); \
    }                                                                                    \
    CADRE_IMPL_FUNCTION List CADRE_IMPL_OF(list, A)(cadre_slots cadre_impl_from)         \
    {                                                                                    \
        return CADRE_IMPL_LITERAL(List, (const Ref *)cadre_impl_from.items,              \
            cadre_impl_from.count);                                                      \
    }

/* An `ARef` from a slot, and an `AList` from cadre_slots. */
#define CADRE_IMPL_REF(A, slot) (CADRE_IMPL_IF_REFS(A, CADRE_IMPL_OF(ref, A)))(slot)
#define CADRE_IMPL_LIST(A, from) (CADRE_IMPL_OF(list, A))(from)

/** @endcond */

#endif
