/** @file
 * Declaring the fingerprints of direct.h, so that a macro does not compute one when it runs. */
#ifndef CADRE_TYPED_FINGERPRINT_H
#define CADRE_TYPED_FINGERPRINT_H

#include "misspelt.h"

/** @cond */

/* CADRE_IMPL_PRINT(print, value) declares a fingerprint, and CADRE_IMPL_PRINT_OF(print) gives it.
 */
#if CADRE_IMPL_FOLDS
#define CADRE_IMPL_PRINT(print, value) CADRE_IMPL_DATA uint64_t print = (value);
#define CADRE_IMPL_PRINT_OF(print) print
#else
#define CADRE_IMPL_PRINT(print, value)   \
    CADRE_IMPL_FAST uint64_t print(void) \
    {                                    \
        return value;                    \
    }
#define CADRE_IMPL_PRINT_OF(print) print()
#endif

/* CADRE_IMPL_PRINT, but 0 if `known` is in error. gcc would else refuse each constant that follows
 * from it. */
#ifdef CADRE_IMPL_SKIPS
#define CADRE_IMPL_PRINT_IF(known, print, value)                   \
    enum {                                                         \
        CADRE_IMPL_OF(sound, print) = _Generic(known, default : 1) \
    };                                                             \
    CADRE_IMPL_PRINT(print, __builtin_choose_expr(CADRE_IMPL_OF(sound, print), value, 0))
#else
#define CADRE_IMPL_PRINT_IF(known, print, value) CADRE_IMPL_PRINT(print, value)
#endif

#define CADRE_IMPL_PADDED(text) text "\0\0\0\0\0\0\0", sizeof text - 1

/* CADRE_IMPL_LABEL(print, name) declares the hash of a name.
 *
 * CADRE_IMPL_HEAD_PRINT_PLUS(print, text, rest) declares `rest` plus as much of that hash as is
 * cheap to compile for every component. CADRE_IMPL_TAIL_PRINT(text) is the remainder, for the place
 * of use.
 *
 * CADRE_IMPL_ROW_PRINTER(function, archetype, parts...) declares a function that gives a row's
 * fingerprint, from the archetype's and from a counted list of parts, as archetype.h has them. */
#if !CADRE_IMPL_FOLDS || defined(__cplusplus)
#define CADRE_IMPL_LABEL(print, name) \
    CADRE_IMPL_PRINT(print, cadre_impl_hash_name(CADRE_IMPL_PADDED(CADRE_IMPL_QUOTE(name))))
#endif

#if !CADRE_IMPL_FOLDS

#define CADRE_IMPL_HEAD_PRINT_PLUS(print, text, rest) \
    CADRE_IMPL_PRINT(print, rest + cadre_impl_hash_name(CADRE_IMPL_PADDED(text)))
#define CADRE_IMPL_TAIL_PRINT(text) 0
#define CADRE_IMPL_ROW_PRINTER(function, archetype, ...) \
    CADRE_IMPL_PRINT(function, archetype CADRE_IMPL_PASS(CADRE_IMPL_PART_OF_ROW, __VA_ARGS__))

#elif defined(__cplusplus)

/* No name is hashed until it is used: `Later` keeps a row's sum from being evaluated before. */
extern "C++" {
template <uint64_t value> inline constexpr uint64_t cadre_impl_constant = value;

template <class Later>
constexpr uint64_t cadre_impl_row_part(uint32_t index, uint64_t place, const char *padded,
    size_t length)
{
    const uint64_t print = place + cadre_impl_hash_name(padded, length);
    return CADRE_IMPL_HASH_IN_ROW(index, print);
}
}

#define CADRE_IMPL_HEAD_PRINT_PLUS(print, text, rest) CADRE_IMPL_PRINT(print, rest)
#define CADRE_IMPL_TAIL_PRINT(text) \
    cadre_impl_constant<cadre_impl_hash_name(CADRE_IMPL_PADDED(text))>
#define CADRE_IMPL_ROW_PRINTER(function, archetype, ...)                           \
    extern "C++" {                                                                 \
    template <class cadre_impl_Later = void> CADRE_IMPL_INLINE uint64_t function() \
    {                                                                              \
        constexpr uint64_t cadre_impl_sum =                                        \
            archetype CADRE_IMPL_PASS(CADRE_IMPL_LATER_PART, __VA_ARGS__);         \
        return cadre_impl_sum;                                                     \
    }                                                                              \
    }
#define CADRE_IMPL_LATER_PART(shape, i, c, id, T, V) \
    +cadre_impl_row_part<cadre_impl_Later>(i, cadre_impl_print_of_##id, CADRE_IMPL_PADDED(#c))

#else

/* C has no function to call here. gcc reads the letters only from an array, and clang only through
 * a pointer. Names are ASCII, so their sign does not matter. */
#ifdef __clang__
#define CADRE_IMPL_SPELLING(letters) CADRE_IMPL_DATA char *const letters
#else
#define CADRE_IMPL_SPELLING(letters) CADRE_IMPL_DATA unsigned char letters[]
#endif
#define CADRE_IMPL_TO_THE_END(at)

#define CADRE_IMPL_LABEL(print, name) \
    CADRE_IMPL_LABEL_IN(print, CADRE_IMPL_OF(letters, print), CADRE_IMPL_QUOTE(name))
#define CADRE_IMPL_LABEL_IN(print, letters, text)                                           \
    CADRE_IMPL_SPELLING(letters) =                                                          \
        text "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"             \
             "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";                \
    CADRE_IMPL_DATA uint64_t print = CADRE_IMPL_HASH_HEAD(letters, CADRE_IMPL_TO_THE_END) + \
                                     CADRE_IMPL_HASH_TAIL(letters, CADRE_IMPL_TO_THE_END);

#define CADRE_IMPL_HEAD_PRINT_PLUS(print, text, rest)        \
    CADRE_IMPL_SPELLING(cadre_impl_letters_of_##print) =     \
        text "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"; \
    CADRE_IMPL_DATA uint64_t print =                         \
        rest + CADRE_IMPL_HASH_HEAD(cadre_impl_letters_of_##print, CADRE_IMPL_TO_THE_END);

/* A constant 0 for nearly every name. The rest is folded by an optimiser, or else computed. */
#define CADRE_IMPL_TAIL_PRINT(text) \
    (sizeof text > CADRE_IMPL_HEAD_LETTERS + 1 ? cadre_impl_hash_tail(CADRE_IMPL_PADDED(text)) : 0)
#define CADRE_IMPL_ROW_PRINTER(function, archetype, ...)                \
    CADRE_IMPL_DATA uint64_t CADRE_IMPL_OF(heads, function) =           \
        archetype CADRE_IMPL_PASS(CADRE_IMPL_PART_OF_ROW, __VA_ARGS__); \
    CADRE_IMPL_INLINE uint64_t function(void)                           \
    {                                                                   \
        return CADRE_IMPL_OF(heads, function)                           \
            CADRE_IMPL_PASS(CADRE_IMPL_TAIL_OF_PART, __VA_ARGS__);      \
    }
#define CADRE_IMPL_TAIL_OF_PART(shape, i, c, id, T, V)                                   \
    +(sizeof #c > CADRE_IMPL_HEAD_LETTERS + 1                                            \
            ? cadre_impl_tail_in_row(i, cadre_impl_print_of_##id, CADRE_IMPL_PADDED(#c)) \
            : 0)

CADRE_IMPL_INLINE uint64_t cadre_impl_tail_in_row(uint32_t index, uint64_t head, const char *padded,
    size_t length)
{
    const uint64_t whole = head + cadre_impl_hash_tail(padded, length);
    return CADRE_IMPL_HASH_IN_ROW(index, whole) - CADRE_IMPL_HASH_IN_ROW(index, head);
}

#endif

#define CADRE_IMPL_PART_OF_ROW(shape, i, c, id, T, V) \
    +CADRE_IMPL_HASH_IN_ROW(i, CADRE_IMPL_PRINT_OF(cadre_impl_print_of_##id))

#define CADRE_IMPL_LAYOUT(T) CADRE_IMPL_IF_TYPE(T, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(layout, T)))

/** @endcond */

#endif
