/** @file
 * What the typed layer spells differently in C and in C++.
 *
 * C only warns of a wrong pointer, so checks here rest on what it refuses: a struct of another
 * type, a _Generic without a match, an undeclared name and a failed static assertion. */
#ifndef CADRE_TYPED_LANGUAGE_H
#define CADRE_TYPED_LANGUAGE_H

#include "../direct.h"
#include "preprocessor.h"

/** @cond */

#define CADRE_IMPL_DATA CADRE_IMPL_UNUSED static const
#define CADRE_IMPL_FUNCTION CADRE_IMPL_UNUSED static inline

#if defined(__GNUC__) || defined(__clang__)
#define CADRE_IMPL_APART static __attribute__((noinline, unused))
#else
#define CADRE_IMPL_APART static __declspec(noinline)
#endif

/* Inlined wherever the optimiser can fold it; without one, a call keeps the program small. */
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(__clang__))
#define CADRE_IMPL_FAST CADRE_IMPL_INLINE
#else
#define CADRE_IMPL_FAST CADRE_IMPL_FUNCTION
#endif

#ifdef __cplusplus

extern "C++" {
template <class T> constexpr const T *cadre_impl_address(const T &value)
{
    return &value;
}

template <class T> constexpr T cadre_impl_convert(T value)
{
    return value;
}

template <class A, class B> inline constexpr bool cadre_impl_same = false;
template <class A> inline constexpr bool cadre_impl_same<A, A> = true;
}

#define CADRE_IMPL_ASSERT(condition, message) static_assert(condition, message)
#define CADRE_IMPL_REQUIRE(condition, message) \
    (void)[]                                   \
    {                                          \
        static_assert(condition, message);     \
    }
#define CADRE_IMPL_ALIGNMENT(T) alignof(T)
#define CADRE_IMPL_EMPTY \
    {                    \
    }
#define CADRE_IMPL_LITERAL(T, ...) (T{__VA_ARGS__})
#define CADRE_IMPL_TEMPORARY(T, ...) cadre_impl_address(T{__VA_ARGS__})
#define CADRE_IMPL_HOLD(T, ...) cadre_impl_address<T>(__VA_ARGS__)
#define CADRE_IMPL_EXACTLY(T, value) cadre_impl_convert<T>(value)
#define CADRE_IMPL_POINTER(T, pointer) cadre_impl_convert<T *>(pointer)
#define CADRE_IMPL_IS(T, pointer) (cadre_impl_same<T, decltype(pointer)>)

#else

#define CADRE_IMPL_ASSERT(condition, message) _Static_assert(condition, message)
/* A static assertion as an expression. */
#define CADRE_IMPL_REQUIRE(condition, message) \
    (void)sizeof(struct {                      \
        _Static_assert(condition, message);    \
        char holds;                            \
    })
#define CADRE_IMPL_ALIGNMENT(T) _Alignof(T)
#define CADRE_IMPL_EMPTY \
    {                    \
        0                \
    }
#define CADRE_IMPL_LITERAL(T, ...) ((T){__VA_ARGS__})
/* The address of a T with these initialisers, good to the end of the full expression. */
#define CADRE_IMPL_TEMPORARY(T, ...) (&(const T){__VA_ARGS__})
/* The same for a copy of a value. The assignment keeps a scalar from filling a struct. */
#define CADRE_IMPL_HOLD(T, ...) \
    ((const T[1]){(struct {     \
        char blank;             \
        T held;                 \
    }){.blank = 0}              \
                      .held = (__VA_ARGS__)})
#define CADRE_IMPL_EXACTLY(T, value) _Generic((value), T : (value))
/* A pointer to T, or NULL. */
#define CADRE_IMPL_POINTER(T, pointer) _Generic((pointer), T * : (pointer), void * : (pointer))
#define CADRE_IMPL_IS(T, pointer) _Generic((pointer), T : 1, default : 0)

#endif

/* CADRE_IMPL_TEMPORARY, whose pointer members refuse an integer or a wrong pointer. C forbids both,
 * but before gcc 14 and clang 15 they only draw a warning. The setting ends with the initialisers,
 * and a struct's body is the one place in an expression where gcc takes a pragma. */
#if !defined(__cplusplus) && (defined(__GNUC__) || defined(__clang__))
// clang-format off
#define CADRE_IMPL_STRICT(T, ...)                                          \
    (((void)sizeof(struct {                                                \
        _Pragma("GCC diagnostic push")                                     \
        _Pragma("GCC diagnostic error \"-Wint-conversion\"")               \
        _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"")   \
        char from;                                                         \
    }), CADRE_IMPL_TEMPORARY(T, __VA_ARGS__)) +                            \
    (sizeof(struct { _Pragma("GCC diagnostic pop") char to; }) * 0))
// clang-format on
#else
#define CADRE_IMPL_STRICT CADRE_IMPL_TEMPORARY
#endif

CADRE_IMPL_FAST uint64_t cadre_impl_fold_name(const char *padded, size_t length)
{
    return cadre_impl_hash_name(padded, length);
}

/* The fingerprint of an identifier. */
#define CADRE_IMPL_NAME_PRINT(name)                               \
    cadre_impl_fold_name(CADRE_IMPL_QUOTE(name) "\0\0\0\0\0\0\0", \
        sizeof(CADRE_IMPL_QUOTE(name)) - 1)

/** @endcond */

#endif
