/** @file
 * The components of an archetype or an extension.
 *
 * Their options are `.on_delete`, `.tracked`, `.sparse`, `.alias` and `.owns`; C++ wants that
 * order. */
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
#define CADRE_LOOKUP_TYPE(A, c) CADRE_IMPL_VIEW_OF(lookup, A, c)

/** The type of the variable that `CADRE_UPDATE(A, c, var)` declares, for passing it on by value. */
#define CADRE_UPDATE_TYPE(A, c) CADRE_IMPL_VIEW_OF(update, A, c)

/** @cond */

#ifdef __cplusplus
#define CADRE_IMPL_TRAITS(A, c) (CADRE_IMPL_KNOWN_COMPONENT(A, c)::cadre_impl_traits)
#define CADRE_IMPL_TRAITS_BY(id) cadre_impl_component_of_##id::cadre_impl_traits
#else
#define CADRE_IMPL_TRAITS(A, c) \
    ((unsigned)CADRE_IMPL_IF_COMPONENT(A, c, CADRE_IMPL_IN(traits, A, c)))
#define CADRE_IMPL_TRAITS_BY(id) cadre_impl_traits_of_##id
#endif
#define CADRE_IMPL_HAS_TRAIT(A, c, trait) ((CADRE_IMPL_TRAITS(A, c) & (trait)) != 0)
#define CADRE_IMPL_VALUE(A, c) CADRE_IMPL_TYPE_FOR(A, c, CADRE_IMPL_IN(value, A, c))
#define CADRE_IMPL_REFERENT(A, c) CADRE_IMPL_TYPE_FOR(A, c, CADRE_IMPL_IN(referent, A, c))
#define CADRE_IMPL_DESC(A, c) CADRE_IMPL_IF_COMPONENT(A, c, &CADRE_IMPL_IN(desc, A, c))
#define CADRE_IMPL_TYPE_FOR(A, c, T) \
    CADRE_IMPL_TYPE_IF(CADRE_IMPL_IF_REFS(A, CADRE_IMPL_KNOWN_COMPONENT(A, c)), T)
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

/* CADRE_IMPL_PUT_THROUGH(view, place, value) converts a value to a view's type, and stores it. It
 * takes a function in the view, unless C can name the type of an expression. That one is not given
 * the value itself in C++, as gcc remarks on each parameter that is aligned beyond 16 bytes. */
#if defined(__GNUC__) && !defined(__cplusplus)
#define CADRE_IMPL_IF_PUTTER(...)
#define CADRE_IMPL_PUT_THROUGH(view, place, ...) \
    cadre_impl_put(place, CADRE_IMPL_HOLD(__typeof__(*(view).values), __VA_ARGS__))
#else
#define CADRE_IMPL_IF_PUTTER(...) __VA_ARGS__
#define CADRE_IMPL_PUT_THROUGH(view, place, ...) (view).put(place, __VA_ARGS__)
#endif

#ifdef __cplusplus
#define CADRE_IMPL_PASSED(T) const T &
#else
#define CADRE_IMPL_PASSED(T) T
#endif

/* The cadre_family_ref of an ARef or an FRef of `size` bytes. */
CADRE_IMPL_FAST cadre_family_ref cadre_impl_who_at(const void *reference, size_t size)
{
    cadre_family_ref who = {0, 0};
    memcpy(&who, reference, size);
    return who;
}

/* CADRE_IMPL_VIEW_WHO gives that for a view's reference, evaluated once, and CADRE_IMPL_VIEW_CAST
 * makes a pointer one to the view's values. Only plain C needs functions in the view for them. */
#if defined(__cplusplus)
#define CADRE_IMPL_IF_UNNAMED(...)
#define CADRE_IMPL_VIEW_WHO(view, reference) \
    cadre_impl_who_at(cadre_impl_address(1 ? (reference) : (view).ref), sizeof(view).ref)
#define CADRE_IMPL_VIEW_CAST(view, pointer) static_cast<decltype((view).values)>(pointer)
#elif defined(__GNUC__)
#define CADRE_IMPL_IF_UNNAMED(...)
#define CADRE_IMPL_VIEW_WHO(view, reference) \
    cadre_impl_who_at((__typeof__((view).ref)[1]){reference}, sizeof(view).ref)
#define CADRE_IMPL_VIEW_CAST(view, pointer) (__typeof__((view).values))(pointer)
#else
#define CADRE_IMPL_IF_UNNAMED(...) __VA_ARGS__
#define CADRE_IMPL_VIEW_WHO(view, reference) (view).who(reference)
#define CADRE_IMPL_VIEW_CAST(view, pointer) (view).typed(pointer)
#endif

/* Views show their types to the macros of view.h through members: `ref` is never read, and the
 * length of `traits` is the traits plus one. */
#define CADRE_IMPL_VIEW_MEMBERS(Ref, T, qualifier, view_traits)                        \
    cadre_impl_view base;                                                              \
    qualifier T *values, *(*typed)(void *);                                            \
    CADRE_IMPL_IF_PUTTER(cadre_status (*put)(cadre_impl_place, CADRE_IMPL_PASSED(T));) \
    CADRE_IMPL_IF_UNNAMED(cadre_family_ref (*who)(Ref);)                               \
    Ref ref;                                                                           \
    char(*traits)[(view_traits) + 1];

/* Declares what opens a `View` of values of type T. A term does this, so that a component which no
 * system views costs no function. */
#define CADRE_IMPL_VIEW_OPENER(View, A, c, T, qualifier)                                \
    CADRE_IMPL_FUNCTION qualifier T *CADRE_IMPL_OF(typed, View)(void *cadre_impl_value) \
    {                                                                                   \
        return (T *)cadre_impl_value;                                                   \
    }                                                                                   \
    CADRE_IMPL_IF_PUTTER(CADRE_IMPL_PUTTER(CADRE_IMPL_OF(put, View), T))                \
    CADRE_IMPL_FAST View CADRE_IMPL_OF(open, View)(cadre_impl_view cadre_impl_base)     \
    {                                                                                   \
        return CADRE_IMPL_IF_COMPONENT(A, c,                                            \
            CADRE_IMPL_LITERAL(View, cadre_impl_base, (T *)cadre_impl_base.values,      \
                CADRE_IMPL_OF(typed, View),                                             \
                CADRE_IMPL_IF_PUTTER(CADRE_IMPL_OF(put, View), )                        \
                    CADRE_IMPL_IF_UNNAMED(CADRE_IMPL_OF(who, A), ) CADRE_IMPL_EMPTY,    \
                NULL));                                                                 \
    }
#define CADRE_IMPL_PUTTER(function, T)                                                  \
    CADRE_IMPL_FUNCTION cadre_status function(cadre_impl_place cadre_impl_at,           \
        CADRE_IMPL_PASSED(T) cadre_impl_value)                                          \
    {                                                                                   \
        return cadre_impl_put(cadre_impl_at, CADRE_IMPL_BYTES_OF(T, cadre_impl_value)); \
    }

/* CADRE_IMPL_FACTS declares a component's traits, its views and its setter. The struct is the
 * host's view. */
#ifdef __cplusplus

/* A class is dear, so these two are made only where they are used. */
extern "C++" {
template <class Facts> struct cadre_impl_lookup {
    CADRE_IMPL_VIEW_MEMBERS(typename Facts::cadre_impl_ref, typename Facts::cadre_impl_value, const,
        Facts::cadre_impl_traits)
};
template <class Facts> struct cadre_impl_update {
    CADRE_IMPL_VIEW_MEMBERS(typename Facts::cadre_impl_ref, typename Facts::cadre_impl_value, ,
        Facts::cadre_impl_traits | CADRE_IMPL_WRITABLE)
};
}

#define CADRE_IMPL_VIEW_OF(what, A, c) cadre_impl_##what<CADRE_IMPL_KNOWN_COMPONENT(A, c)>
#define CADRE_IMPL_VIEW_OF_HOST CADRE_IMPL_KNOWN_COMPONENT
#define CADRE_IMPL_SET_AS(A, c, to, named, ...)                                          \
    (CADRE_IMPL_STORER(set, CADRE_IMPL_VALUE(A, c)))(to, named, CADRE_IMPL_TRAITS(A, c), \
        __VA_ARGS__)
#define CADRE_IMPL_FACTS(id, Ref, T, component_traits)         \
    struct cadre_impl_component_of_##id {                      \
        const cadre_impl_column *column;                       \
        typedef Ref cadre_impl_ref;                            \
        typedef cadre_impl_value_of_##id cadre_impl_value;     \
        static constexpr unsigned cadre_impl_traits =          \
            component_traits | (int)cadre_impl_guarded_of_##T; \
    };

#else

#define CADRE_IMPL_VIEW_OF CADRE_IMPL_IN
#define CADRE_IMPL_VIEW_OF_HOST(A, c) struct CADRE_IMPL_KNOWN_COMPONENT(A, c)
#define CADRE_IMPL_SET_AS(A, c, ...) (CADRE_IMPL_IN(set, A, c))(__VA_ARGS__)

/* The name that misspelt.h tries is an enumerator for gcc, and a type for clang. The first holds a
 * step of the traits, which is 0 where the type has no description. */
#ifdef CADRE_IMPL_SKIPS
#define CADRE_IMPL_TRAITS_AS(id, T, component_traits)                                    \
    enum {                                                                               \
        cadre_impl_component_of_##id = CADRE_IMPL_IF_TYPE(T, cadre_impl_guarded_of_##T), \
        cadre_impl_traits_of_##id = component_traits | cadre_impl_component_of_##id      \
    };
#else
#define CADRE_IMPL_TRAITS_AS(id, T, component_traits)                            \
    typedef struct cadre_impl_component_of_##id cadre_impl_component_of_##id;    \
    enum {                                                                       \
        cadre_impl_traits_of_##id = component_traits | cadre_impl_guarded_of_##T \
    };
#endif

/* CADRE_SET knows the name of a component, but not that of its type. */
#define CADRE_IMPL_FACTS(id, Ref, T, component_traits)                                           \
    CADRE_IMPL_TRAITS_AS(id, T, component_traits)                                                \
    struct cadre_impl_component_of_##id {                                                        \
        const cadre_impl_column *column;                                                         \
    };                                                                                           \
    typedef struct {                                                                             \
        CADRE_IMPL_VIEW_MEMBERS(Ref, cadre_impl_value_of_##id, const, cadre_impl_traits_of_##id) \
    } cadre_impl_lookup_of_##id;                                                                 \
    typedef struct {                                                                             \
        CADRE_IMPL_VIEW_MEMBERS(Ref, cadre_impl_value_of_##id, ,                                 \
            cadre_impl_traits_of_##id | CADRE_IMPL_WRITABLE)                                     \
    } cadre_impl_update_of_##id;                                                                 \
    CADRE_IMPL_INLINE cadre_status cadre_impl_set_of_##id(cadre_impl_target cadre_impl_to,       \
        const cadre_impl_named *cadre_impl_name, uint32_t cadre_impl_key,                        \
        cadre_family_ref cadre_impl_who, const cadre_impl_value_of_##id *cadre_impl_value)       \
    {                                                                                            \
        return CADRE_IMPL_IF_TYPE(T, cadre_impl_set_of_##T)(cadre_impl_to, cadre_impl_name,      \
            cadre_impl_traits_of_##id, cadre_impl_key, cadre_impl_who, cadre_impl_value);        \
    }

#endif

/* What all of `A`'s components rest on, and the built-in tag. It cannot walk, as CADRE_REFS is in a
 * loop already. */
#define CADRE_IMPL_DELETING_OF(A)                                                         \
    typedef A##Ref cadre_impl_own_ref_of_##A;                                             \
    enum {                                                                                \
        cadre_impl_familial_of_##A = CADRE_IMPL_MEMBERS(A) != 0 ? CADRE_IMPL_FAMILIAL : 0 \
    };                                                                                    \
    CADRE_IMPL_COMPONENT_AS(A##_dot_deleting, A, "deleting", CADRE_IMPL_FLAG_TYPE,        \
        CADRE_COMPONENT_TAG, 0, cadre_impl_tag, )

/* The phase that declares all that belongs to one component. Every program pays for it with each
 * one, so whatever can be declared for a type, or where it is used, is not here. The names are
 * those of CADRE_IMPL_IN, pasted in one step. */
#define CADRE_IMPL_COMPONENT(A, i, shape, kind, traits, T, c, ...) \
    CADRE_IMPL_COMPONENT_AS(A##_dot_##c, A, #c, shape##_TYPE, kind, traits, T, __VA_ARGS__)
#define CADRE_IMPL_COMPONENT_AS(id, A, text, type_of, component_kind, component_traits, T, ...)   \
    typedef T cadre_impl_value_of_##id;                                                           \
    typedef CADRE_IMPL_TYPE_IF(cadre_impl_description_of_##T, cadre_impl_reference_of_##T)        \
        cadre_impl_referent_of_##id;                                                              \
    CADRE_IMPL_FACTS(id, cadre_impl_own_ref_of_##A, T,                                            \
        component_traits | (int)CADRE_IMPL_IF_REFS(A, cadre_impl_familial_of_##A))                \
    CADRE_IMPL_DATA cadre_component_desc cadre_impl_desc_of_##id = {                              \
        .name = text, .type = type_of(T), .kind = component_kind, __VA_ARGS__};                   \
    CADRE_IMPL_HEAD_PRINT_PLUS(cadre_impl_print_of_##id, text,                                    \
        CADRE_IMPL_HASH_PLACE(CADRE_IMPL_IF_REFS(A, CADRE_IMPL_PRINT_OF(cadre_impl_name_of_##A)), \
            component_kind, CADRE_IMPL_IF_TYPE(T, CADRE_IMPL_PRINT_OF(cadre_impl_layout_of_##T))))

#define CADRE_IMPL_BARE_TYPE CADRE_TYPE
#define CADRE_IMPL_WRAPPED_TYPE CADRE_TYPE
#define CADRE_IMPL_PAIRS_TYPE CADRE_TYPE
#define CADRE_IMPL_FLAG_TYPE(T) NULL

/** @endcond */

#endif
