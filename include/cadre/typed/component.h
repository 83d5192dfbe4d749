/** @file
 * The components of an archetype or an extension.
 *
 * Their options are `.on_delete`, `.tracked`, `.sparse` and `.alias`; C++ wants that order. */
#ifndef CADRE_TYPED_COMPONENT_H
#define CADRE_TYPED_COMPONENT_H

#include "scalars.h"

/** `CADRE_REQUIRED(type, name, options...)`: always present, and zero unless given. A reference
 * must be given, unless its rule is CADRE_CLEAR. */
#define CADRE_REQUIRED(type, ...)                                                            \
    (CADRE_IMPL_BARE, CADRE_COMPONENT_REQUIRED, CADRE_IMPL_VALUED | CADRE_IMPL_ALWAYS, type, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_GIVEN(type, name, options...)`: always present. It is given as `CADRE_SOME(v)`, and a
 * creation without it is refused. */
#define CADRE_GIVEN(type, ...)                                                               \
    (CADRE_IMPL_WRAPPED, CADRE_COMPONENT_GIVEN, CADRE_IMPL_VALUED | CADRE_IMPL_ALWAYS, type, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_COMPUTED(type, name, options...)`: always present. It is given as `CADRE_SOME(v)`, or
 * else comes from its CADRE_INITIALIZER. */
#define CADRE_COMPUTED(type, ...)                                                               \
    (CADRE_IMPL_WRAPPED, CADRE_COMPONENT_COMPUTED, CADRE_IMPL_VALUED | CADRE_IMPL_ALWAYS, type, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_OPTIONAL(type, name, options...)`: a value that an entity may have. */
#define CADRE_OPTIONAL(type, ...)                                                                  \
    (CADRE_IMPL_WRAPPED, CADRE_COMPONENT_OPTIONAL, CADRE_IMPL_VALUED | CADRE_IMPL_REMOVABLE, type, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_FINALIZER(type, name, options...)`: an optional that keeps a deleted entity from being
 * freed until it is removed. */
#define CADRE_FINALIZER(type, ...)                                         \
    (CADRE_IMPL_WRAPPED, CADRE_COMPONENT_FINALIZER,                        \
        CADRE_IMPL_VALUED | CADRE_IMPL_REMOVABLE | CADRE_IMPL_FINAL, type, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_TAG(name, options...)`: a presence bit. */
#define CADRE_TAG(...)                                                           \
    (CADRE_IMPL_FLAG, CADRE_COMPONENT_TAG, CADRE_IMPL_REMOVABLE, cadre_impl_tag, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_ISOTOPE(type, name, options...)`: an optional value under each uint32_t key. */
#define CADRE_ISOTOPE(type, ...)                                           \
    (CADRE_IMPL_PAIRS, CADRE_COMPONENT_ISOTOPE,                            \
        CADRE_IMPL_VALUED | CADRE_IMPL_REMOVABLE | CADRE_IMPL_KEYED, type, \
        CADRE_IMPL_PAD(__VA_ARGS__))

/** `CADRE_DEFAULT_ISOTOPE(type, name, options...)`: a value under every key, which is zero, or
 * comes from a CADRE_INITIALIZER, until it is written. */
#define CADRE_DEFAULT_ISOTOPE(type, ...)                                                      \
    (CADRE_IMPL_PAIRS, CADRE_COMPONENT_DEFAULT_ISOTOPE, CADRE_IMPL_VALUED | CADRE_IMPL_KEYED, \
        type, CADRE_IMPL_PAD(__VA_ARGS__))

/** The type of the variable that `CADRE_LOOKUP(A, c, var)` declares, for passing it on by value. */
#define CADRE_LOOKUP_TYPE(A, c) CADRE_IMPL_IN(lookup, A, c)

/** The type of the variable that `CADRE_UPDATE(A, c, var)` declares, for passing it on by value. */
#define CADRE_UPDATE_TYPE(A, c) CADRE_IMPL_IN(update, A, c)

/** @cond */

/* Traits: what the compiler knows of a component, or of a view of one. */
#define CADRE_IMPL_VALUED 1    /* not a tag */
#define CADRE_IMPL_ALWAYS 2    /* a dense column with a value for every entity */
#define CADRE_IMPL_REMOVABLE 4 /* programs add and remove it, unlike `deleting` */
#define CADRE_IMPL_KEYED 8
#define CADRE_IMPL_FINAL 16
#define CADRE_IMPL_GUARDED 32  /* its values may own memory or hold references */
#define CADRE_IMPL_WRITABLE 64 /* of a view */
#define CADRE_IMPL_SHARED 128  /* by a family, so a reference to it has a member */

#define CADRE_IMPL_TRAITS(A, c) ((unsigned)CADRE_IMPL_IN(traits, A, c))
#define CADRE_IMPL_HAS_TRAIT(A, c, trait) ((CADRE_IMPL_TRAITS(A, c) & (trait)) != 0)
#define CADRE_IMPL_VALUE(A, c) CADRE_IMPL_IN(value, A, c)
#define CADRE_IMPL_TITLE(A, c) CADRE_IMPL_QUOTE(A) "." CADRE_IMPL_QUOTE(c)

/* The untyped part of a view. No column moves while a system runs, so it keeps copies, which
 * the compiler may hold in registers. */
typedef struct cadre_impl_view {
    const cadre_chunk *chunk;
    const cadre_view *view;
    void *values;
    const uint64_t *present;
    uint32_t readable, writable;
    unsigned checks;
} cadre_impl_view;

/* What CADRE_AT checks even with NDEBUG. It is a constant in a system's loop, so that one without
 * checks is a bare index. */
#define CADRE_IMPL_CHECKS_BOUNDS 1
#define CADRE_IMPL_CHECKS_ALL 2

CADRE_IMPL_FAST cadre_impl_view cadre_impl_open(const cadre_chunk *chunk, const cadre_view *view,
    unsigned checks)
{
    const cadre_impl_column *column = view->column;
    const cadre_impl_view opened = {
        chunk, view, column->values, column->present, column->readable, column->writable, checks};
    return opened;
}

/* Views show their types to the macros of view.h through members: `ref` is never read, and the
 * length of `traits` is the traits plus one. */
#define CADRE_IMPL_VIEW_TYPE(View, A, T, qualifier, cast, view_traits)                     \
    typedef struct View {                                                                  \
        cadre_impl_view base;                                                              \
        qualifier T *values;                                                               \
        qualifier T *(*typed)(void *);                                                     \
        cadre_status (*put)(cadre_impl_place, T);                                          \
        CADRE_IMPL_JOIN(A, Ref) ref;                                                       \
        char (*traits)[(view_traits) + 1];                                                 \
    } View;                                                                                \
    CADRE_IMPL_FAST View CADRE_IMPL_OF(open, View)(cadre_impl_view cadre_impl_base)        \
    {                                                                                      \
        const View cadre_impl_typed = {cadre_impl_base, (T *)cadre_impl_base.values, cast, \
            CADRE_IMPL_OF(putting, T), CADRE_IMPL_EMPTY, NULL};                            \
        return cadre_impl_typed;                                                           \
    }

/* The phase that declares all that belongs to one component. */
#define CADRE_IMPL_COMPONENT(A, i, shape, component_kind, component_traits, T, c, ...)        \
    typedef T CADRE_IMPL_VALUE(A, c);                                                         \
    typedef CADRE_IMPL_OF(reference, T) CADRE_IMPL_IN(referent, A, c);                        \
    enum {                                                                                    \
        CADRE_IMPL_IN(traits, A, c) = (component_traits) |                                    \
                                      ((int)CADRE_IMPL_OF(guarded, T) * CADRE_IMPL_GUARDED) | \
                                      (CADRE_IMPL_MEMBERS(A) != 0 ? CADRE_IMPL_SHARED : 0)    \
    };                                                                                        \
    CADRE_IMPL_DATA cadre_component_desc CADRE_IMPL_IN(desc, A, c) = {                        \
        .name = #c, .type = shape##_TYPE(T), .kind = (component_kind), __VA_ARGS__};          \
    CADRE_IMPL_LABEL(CADRE_IMPL_IN(label, A, c), c)                                           \
    CADRE_IMPL_PRINT(CADRE_IMPL_IN(print, A, c),                                              \
        CADRE_IMPL_HASH_COMPONENT(CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(name, A)),                \
            CADRE_IMPL_PRINT_OF(CADRE_IMPL_IN(label, A, c)), component_kind,                  \
            CADRE_IMPL_LAYOUT(T)))                                                            \
    typedef struct CADRE_IMPL_IN(window, A, c) {                                              \
        const cadre_impl_column *column;                                                      \
    } CADRE_IMPL_IN(window, A, c);                                                            \
    CADRE_IMPL_VIEW_TYPE(CADRE_LOOKUP_TYPE(A, c), A, T, const, CADRE_IMPL_OF(reading, T),     \
        CADRE_IMPL_TRAITS(A, c))                                                              \
    CADRE_IMPL_VIEW_TYPE(CADRE_UPDATE_TYPE(A, c), A, T, , CADRE_IMPL_OF(writing, T),          \
        CADRE_IMPL_TRAITS(A, c) | CADRE_IMPL_WRITABLE)

#define CADRE_IMPL_BARE_TYPE CADRE_TYPE
#define CADRE_IMPL_WRAPPED_TYPE CADRE_TYPE
#define CADRE_IMPL_PAIRS_TYPE CADRE_TYPE
#define CADRE_IMPL_FLAG_TYPE(T) NULL

/** @endcond */

#endif
