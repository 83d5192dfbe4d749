/** @file
 * Keeping the errors few when a macro is given a name that nothing declared.
 *
 * A macro derives many identifiers from one name, and a compiler would report each. So the macro
 * tries one first, in a place where the compiler's recovery from the error passes over the rest.
 * Every compiler has other such places. None of this changes what a correct program means, and
 * tests/compile counts the errors.
 *
 * | Where | gcc, as C | g++ and clang |
 * |---|---|---|
 * | An expression | WITH skips it. | WITH skips it. |
 * | Declarations | IF skips each part, in silence after the first. | NEED ends the compilation. |
 */
#ifndef CADRE_TYPED_MISSPELT_H
#define CADRE_TYPED_MISSPELT_H

#include "language.h"

/** @cond */

#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 10 && !defined(__EDG__))
#if defined(__clang__) || defined(__cplusplus)
#define CADRE_IMPL_STOPS
#else
#define CADRE_IMPL_SKIPS
#endif
#endif

/* The names that are tried. An error shows them, so they say what is lacking. */
#define CADRE_IMPL_KNOWN_REFS(A) CADRE_IMPL_JOIN_NOW(cadre_impl_CADRE_REFS_of_, A)
#define CADRE_IMPL_KNOWN_ROW(A) CADRE_IMPL_OF(CADRE_ARCHETYPE, A)
#define CADRE_IMPL_KNOWN_EXTENSION(Name) CADRE_IMPL_OF(CADRE_EXTENSION, Name)
#define CADRE_IMPL_KNOWN_TYPE(T) CADRE_IMPL_JOIN_NOW(cadre_impl_description_of_, T)
#define CADRE_IMPL_KNOWN_COMPONENT(A, c) CADRE_IMPL_IN_NOW(cadre_impl_component_of_, A, c)

/* CADRE_IMPL_KNOW(name) declares such a name, and CADRE_IMPL_WITH(name, expression) tries it. */
#if defined(CADRE_IMPL_SKIPS)

#define CADRE_IMPL_KNOW(name) \
    enum {                    \
        name                  \
    };
#define CADRE_IMPL_WITH(name, ...) _Generic(name, default : __VA_ARGS__)

#elif defined(CADRE_IMPL_STOPS) && defined(__clang__)

/* clang would correct any other kind of name, go on, and correct each of the rest. */
#define CADRE_IMPL_KNOW(name)   \
    typedef struct name {       \
        char cadre_impl_traits; \
    } name;
#define CADRE_IMPL_WITH(name, ...) \
    (__extension__ _Generic(sizeof(struct name), default : __VA_ARGS__))

#elif defined(CADRE_IMPL_STOPS)

/* g++ leaves an argument at a brace that follows no type. */
extern "C++" {
template <class T> CADRE_IMPL_INLINE constexpr T cadre_impl_pass(T value)
{
    return value;
}

/* Brings the operator into reach, even where a program's own hides it. */
template <class T> struct cadre_impl_passed {
    T value;
};
template <class T> cadre_impl_passed(T) -> cadre_impl_passed<T>;

/* It binds rvalues, or it would lose to a program's own that forwards any operands. */
template <class Known, class T>
CADRE_IMPL_INLINE constexpr T operator->*(Known &&, cadre_impl_passed<T> &&passed)
{
    return passed.value;
}
}

#define CADRE_IMPL_KNOW(name)   \
    struct name {               \
        char cadre_impl_traits; \
    };
#define CADRE_IMPL_WITH(name, ...) cadre_impl_pass(name{}->*cadre_impl_passed{(__VA_ARGS__)})

#else

#define CADRE_IMPL_KNOW(name)
#define CADRE_IMPL_WITH(name, ...) (__VA_ARGS__)

#endif

#define CADRE_IMPL_WITH_REFS(A, ...) CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_REFS(A), __VA_ARGS__)
#define CADRE_IMPL_WITH_TYPE(T, ...) CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_TYPE(T), __VA_ARGS__)

/* gcc reports an identifier only once. IF gives the expression, or else an error that spreads in
 * silence; TYPE_IF gives the type, or else int. */
#ifdef CADRE_IMPL_SKIPS
#define CADRE_IMPL_WITH_COMPONENT CADRE_IMPL_IF_COMPONENT
#define CADRE_IMPL_IF_REFS(A, ...) _Generic(CADRE_IMPL_KNOWN_REFS(A), default : __VA_ARGS__)
#define CADRE_IMPL_IF_TYPE(T, ...) _Generic(CADRE_IMPL_KNOWN_TYPE(T), default : __VA_ARGS__)
#define CADRE_IMPL_IF_COMPONENT(A, c, ...)                                         \
    _Generic(CADRE_IMPL_KNOWN_REFS(A), default                                     \
             : _Generic(CADRE_IMPL_IN_NOW(cadre_impl_component_of_, A, c), default \
                        : __VA_ARGS__))
#define CADRE_IMPL_TYPE_IF(known, T) __typeof__(*_Generic(known, default : (T *)0))
#define CADRE_IMPL_ASSERT_IF(known, condition, message)                    \
    typedef __typeof__(_Generic(known, default                             \
                                : (CADRE_IMPL_REQUIRE(condition, message), \
                                    0))) cadre_impl_asserted
#else
#define CADRE_IMPL_WITH_COMPONENT(A, c, ...) \
    CADRE_IMPL_WITH(CADRE_IMPL_KNOWN_COMPONENT(A, c), __VA_ARGS__)
#define CADRE_IMPL_IF_REFS(A, ...) __VA_ARGS__
#define CADRE_IMPL_IF_TYPE(T, ...) __VA_ARGS__
#define CADRE_IMPL_IF_COMPONENT(A, c, ...) __VA_ARGS__
#define CADRE_IMPL_TYPE_IF(known, T) T
#define CADRE_IMPL_ASSERT_IF(known, condition, message) CADRE_IMPL_ASSERT(condition, message)
#endif

/* For declarations: one of an archetype's types, such as its `Ref`; the type T; and an assertion
 * about traits. */
#define CADRE_IMPL_TYPE_NAMED(A, suffix) \
    CADRE_IMPL_TYPE_IF(CADRE_IMPL_KNOWN_REFS(A), CADRE_IMPL_JOIN(A, suffix))
#define CADRE_IMPL_DESCRIBED(T) CADRE_IMPL_TYPE_IF(CADRE_IMPL_KNOWN_TYPE(T), T)
#define CADRE_IMPL_ASSERT_TRAITS(condition, message) \
    CADRE_IMPL_ASSERT_IF(condition, condition, message)

/* The NEED macros lie between NEEDS_BEGIN and NEEDS_END. NEED_NEW also refuses a second part with
 * the same `id`; `i` is its position. */
#ifdef CADRE_IMPL_STOPS

/* The parameter is a function if `name` is a type, and else an int of that name. */
#ifdef __cplusplus
#define CADRE_IMPL_IS_TYPE(name) !__is_same(void(int(name)), void(int))
#else
#define CADRE_IMPL_IS_TYPE(name) !__builtin_types_compatible_p(void(int(name)), void(int))
#endif

#ifdef __clang__
// clang-format off
__extension__ int cadre_impl_proceed(int fine) __attribute__((diagnose_if(!fine,
    "what follows would only repeat the error above", "warning")));
#define CADRE_IMPL_NEEDS_BEGIN \
    _Pragma("clang diagnostic push") \
    _Pragma("clang diagnostic fatal \"-Wuser-defined-warnings\"")
#define CADRE_IMPL_NEEDS_END _Pragma("clang diagnostic pop")
// clang-format on
#define CADRE_IMPL_PROCEED(fine) CADRE_IMPL_ASSERT(sizeof cadre_impl_proceed(fine) != 0, "");
#else
extern "C++" {
/* The one way to make g++ stop. It quotes the line, which therefore speaks to the user. */
// clang-format off
template <int n> struct cadre_impl_stop : /* On purpose: see the first error. */ cadre_impl_stop<n + 1> {};
template <> struct cadre_impl_stop<0> {};
// clang-format on
}
#define CADRE_IMPL_NEEDS_BEGIN
#define CADRE_IMPL_NEEDS_END
#define CADRE_IMPL_PROCEED(fine) static_assert(sizeof(cadre_impl_stop<!(fine)>));
#endif

#define CADRE_IMPL_NEED(name, message)                    \
    CADRE_IMPL_ASSERT(CADRE_IMPL_IS_TYPE(name), message); \
    CADRE_IMPL_PROCEED(CADRE_IMPL_IS_TYPE(name))

/* A second enumerator of a name is an error, and the first keeps its value. */
#define CADRE_IMPL_NEED_NEW(id, i, T)                                                   \
    enum {                                                                              \
        cadre_impl_only_one_##id =                                                      \
            CADRE_IMPL_IS_TYPE(cadre_impl_description_of_##T) ? __LINE__ * 128 + i : -1 \
    };                                                                                  \
    CADRE_IMPL_ASSERT((int)cadre_impl_only_one_##id >= 0, CADRE_IMPL_UNDESCRIBED(T));   \
    CADRE_IMPL_PROCEED((int)cadre_impl_only_one_##id == __LINE__ * 128 + i)

/* NEED_NEW for all of a counted list of parts, at a fraction of the cost. As in WITH, the first
 * type without a description ends the trial, and its enumerator is then 0. */
#define CADRE_IMPL_NEED_PARTS(name, n, ...)                                                        \
    enum {                                                                                         \
        CADRE_IMPL_OF(described, name) =                                                           \
            CADRE_IMPL_DESCRIBED_BEGIN CADRE_IMPL_PASS(CADRE_IMPL_TRY_PART, n,                     \
                __VA_ARGS__) 1 CADRE_IMPL_DESCRIBED_END(n, __VA_ARGS__),                           \
        CADRE_IMPL_OF(line, name) = __LINE__ CADRE_IMPL_PASS(CADRE_IMPL_ONLY_PART, n, __VA_ARGS__) \
    };                                                                                             \
    CADRE_IMPL_PROCEED((int)CADRE_IMPL_OF(described, name) == 1 &&                                 \
                       0LL CADRE_IMPL_PASS(CADRE_IMPL_PLUS_PART, n, __VA_ARGS__) ==                \
                           (long long)CADRE_IMPL_OF(line, name) * n + n * (n + 1) / 2)
#define CADRE_IMPL_ONLY_PART(shape, i, c, id, T, V) , cadre_impl_only_one_component_of_##id
#define CADRE_IMPL_PLUS_PART(shape, i, c, id, T, V) +(int)cadre_impl_only_one_component_of_##id

// clang-format off
#ifdef __clang__
#define CADRE_IMPL_DESCRIBED_BEGIN __extension__
#define CADRE_IMPL_TRY_PART(shape, i, c, id, T, V) _Generic(sizeof(struct cadre_impl_description_of_##T), default:
#define CADRE_IMPL_END_PART(...) )
#define CADRE_IMPL_DESCRIBED_END(...) CADRE_IMPL_PASS(CADRE_IMPL_END_PART, __VA_ARGS__)
#else
#define CADRE_IMPL_DESCRIBED_BEGIN cadre_impl_pass(
#define CADRE_IMPL_TRY_PART(shape, i, c, id, T, V) cadre_impl_description_of_##T{}.cadre_impl_traits +
#define CADRE_IMPL_DESCRIBED_END(...) )
#endif
// clang-format on

#else

#define CADRE_IMPL_NEEDS_BEGIN
#define CADRE_IMPL_NEEDS_END
#define CADRE_IMPL_NEED(name, message)
#define CADRE_IMPL_NEED_NEW(id, i, T)
#define CADRE_IMPL_NEED_PARTS(...)

#endif

#define CADRE_IMPL_UNDESCRIBED(T) \
#T " is no type that CADRE_STRUCT, CADRE_REFS or their like has described"

#define CADRE_IMPL_NEED_REFS(S, A)            \
    CADRE_IMPL_NEED(CADRE_IMPL_KNOWN_REFS(A), \
        CADRE_IMPL_QUOTE(A) " is in no CADRE_REFS or CADRE_FAMILY_REFS")
#define CADRE_IMPL_NEED_TYPE(S, T) \
    CADRE_IMPL_NEED(CADRE_IMPL_KNOWN_TYPE(T), CADRE_IMPL_UNDESCRIBED(T))
#define CADRE_IMPL_NEED_COMPONENT(S, A, c)            \
    CADRE_IMPL_NEED(CADRE_IMPL_KNOWN_COMPONENT(A, c), \
        CADRE_IMPL_QUOTE(A) " has no component " CADRE_IMPL_QUOTE(c))

/** @endcond */

#endif
