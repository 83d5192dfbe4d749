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
#define CADRE_IMPL_USED __attribute__((used))
#else
#define CADRE_IMPL_APART static __declspec(noinline)
#define CADRE_IMPL_USED
#endif

/* Inlined wherever the optimiser can fold it; without one, a call keeps the program small. */
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(__clang__))
#define CADRE_IMPL_OPTIMISED 1
#define CADRE_IMPL_FAST CADRE_IMPL_INLINE
#else
#define CADRE_IMPL_OPTIMISED 0
#define CADRE_IMPL_FAST CADRE_IMPL_FUNCTION
#endif

/* No larger value is copied to the stack only for speed. */
#define CADRE_IMPL_STACK_BYTES 16384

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

/* The second test admits std::pair and its like, which only assign in their own way. It is no
 * template, since g++ warns where one drops the attributes of a type such as __m128. */
#define CADRE_IMPL_MOVABLE(T) \
    (__is_trivially_copyable(T) || __is_trivially_constructible(T, const T &))

/* The next three compile for any type, so that one which cannot move draws no second message. */

template <class T> CADRE_IMPL_FAST void cadre_impl_store(T *place, const T &value)
{
    if constexpr (__is_trivially_assignable(T &, const T &))
        *place = value;
    else
        memcpy(static_cast<void *>(place), static_cast<const void *>(&value), sizeof value);
}

template <class T> CADRE_IMPL_FAST decltype(auto) cadre_impl_keep(const T &value)
{
    if constexpr (__is_trivially_constructible(T, const T &) && sizeof(T) <= CADRE_IMPL_STACK_BYTES)
        return T(value);
    else
        return value;
}

/* The library starts a value from zero bytes, so this runs no constructor and no default member
 * initialiser. A large value is copied from static memory, as returning it may take stack. */
template <class T> T cadre_impl_no_value();
template <class T> CADRE_IMPL_FAST decltype(auto) cadre_impl_zero()
{
    if constexpr (!CADRE_IMPL_MOVABLE(T)) {
        return cadre_impl_no_value<T>();
    } else if constexpr (sizeof(T) > CADRE_IMPL_STACK_BYTES) {
        /* As constant data it would fill the file, and gcc makes it that unless it is `used`. */
        alignas(T) CADRE_IMPL_USED static unsigned char zeroes[sizeof(T)];
        return *static_cast<const T *>(static_cast<const void *>(zeroes));
    } else if constexpr (__is_trivially_constructible(T)) {
        return T();
    } else {
        const union {
            unsigned char zeroes[sizeof(T)];
            T value;
        } blank = {{0}};
        return T(blank.value);
    }
}
}

#define CADRE_IMPL_CHECK_MOVABLE(T)                                                               \
    static_assert(CADRE_IMPL_MOVABLE(T),                                                          \
        CADRE_IMPL_QUOTE(T) " is not trivially copyable, but cadre moves values by memcpy: keep " \
                            "a pointer to the object, in a type with hooks");
#define CADRE_IMPL_STORE(T, place, value) cadre_impl_store<T>(place, value)
#define CADRE_IMPL_COPY(T, copy, value)                  \
    const T &copy##_itself = cadre_impl_keep<T>(*value); \
    const T *const copy = cadre_impl_address<T>(copy##_itself)
#define CADRE_IMPL_OR_ZERO(T) = cadre_impl_zero<T>()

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
#ifdef __clang__
/* Where a call of a template fails, clang names the types only in a note. */
extern "C++" {
template <class T> struct cadre_impl_held {
    static constexpr const T *address(const T &value)
    {
        return &value;
    }
};
}
#define CADRE_IMPL_HOLD(T, ...) cadre_impl_held<T>::address(__VA_ARGS__)
#else
#define CADRE_IMPL_HOLD(T, ...) cadre_impl_address<T>(__VA_ARGS__)
#endif
#define CADRE_IMPL_EXACTLY(T, value) cadre_impl_convert<T>(value)
#define CADRE_IMPL_POINTER(T, pointer) cadre_impl_convert<T *>(pointer)
#define CADRE_IMPL_IS(T, pointer) (cadre_impl_same<T, decltype(pointer)>)

#else

#define CADRE_IMPL_CHECK_MOVABLE(T)
#define CADRE_IMPL_STORE(T, place, value) (*(place) = (value))
/* Declares a pointer to a local copy of `*value`, whose own address then need not escape. Without
 * an optimiser that would only take stack. */
#ifdef __OPTIMIZE__
#define CADRE_IMPL_COPY(T, copy, value) const T copy[1] = {*value}
#else
#define CADRE_IMPL_COPY(T, copy, value) const T *const copy = value
#endif
/* After a member of type T: it is zero if an initialiser leaves it out. */
#define CADRE_IMPL_OR_ZERO(T)

#define CADRE_IMPL_ASSERT(condition, message) _Static_assert(condition, message)
#define CADRE_IMPL_ALIGNMENT(T) _Alignof(T)
#define CADRE_IMPL_EMPTY \
    {                    \
        0                \
    }
#define CADRE_IMPL_LITERAL(T, ...) ((T){__VA_ARGS__})
/* The address of a T with these initialisers, good to the end of the full expression. */
#define CADRE_IMPL_TEMPORARY(T, ...) (&(const T){__VA_ARGS__})
#define CADRE_IMPL_EXACTLY(T, value) _Generic((value), T : (value))
/* A pointer to T, or NULL. */
#define CADRE_IMPL_POINTER(T, pointer) _Generic((pointer), T * : (pointer), void * : (pointer))
#define CADRE_IMPL_IS(T, pointer) _Generic((pointer), T : 1, default : 0)

/* CADRE_IMPL_REQUIRE is a static assertion as an expression. CADRE_IMPL_HOLD is a temporary copy of
 * a value, whose assignment keeps a scalar from filling a struct. */
#if defined(_MSC_VER) && !defined(__clang__)
/* MSVC warns of any type that is defined in an expression (C4116). */
#define CADRE_IMPL_REQUIRE(condition, message) (void)sizeof(char[(condition) ? 1 : -1])
#define CADRE_IMPL_HOLD(T, ...) ((const T[1]){(T){0} = (__VA_ARGS__)})
#else
#define CADRE_IMPL_REQUIRE(condition, message) \
    (void)sizeof(struct {                      \
        _Static_assert(condition, message);    \
        char holds;                            \
    })
/* gcc may ask for more braces around a `{0}` here. */
#define CADRE_IMPL_HOLD(T, ...) \
    ((const T[1]){(struct {     \
        char blank;             \
        T held;                 \
    }){.blank = 0}              \
                      .held = (__VA_ARGS__)})
#endif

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

/** @endcond */

#endif
