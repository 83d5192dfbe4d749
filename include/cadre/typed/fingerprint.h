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
 * cheap to compile, and CADRE_IMPL_TAIL_PRINT(text) is the remainder: a constant 0 for nearly every
 * name. CADRE_IMPL_TAIL_IN_ROW is what that adds to a row's fingerprint. */
#if !CADRE_IMPL_FOLDS || defined(__cplusplus)

#define CADRE_IMPL_LABEL(print, name) \
    CADRE_IMPL_PRINT(print, cadre_impl_hash_name(CADRE_IMPL_PADDED(CADRE_IMPL_QUOTE(name))))
#define CADRE_IMPL_HEAD_PRINT_PLUS(print, text, rest) \
    CADRE_IMPL_PRINT(print, rest + cadre_impl_hash_name(CADRE_IMPL_PADDED(text)))
#define CADRE_IMPL_TAIL_PRINT(text) 0
#define CADRE_IMPL_TAILS_IN_ROW(phase, ...)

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

#define CADRE_IMPL_TAIL_PRINT(text) \
    (sizeof text > CADRE_IMPL_HEAD_LETTERS + 1 ? cadre_impl_hash_tail(CADRE_IMPL_PADDED(text)) : 0)
#define CADRE_IMPL_TAILS_IN_ROW CADRE_IMPL_PASS
#define CADRE_IMPL_TAIL_IN_ROW(i, print, text)                          \
    +(sizeof text > CADRE_IMPL_HEAD_LETTERS + 1                         \
            ? cadre_impl_tail_in_row(i, print, CADRE_IMPL_PADDED(text)) \
            : 0)

CADRE_IMPL_INLINE uint64_t cadre_impl_tail_in_row(uint32_t index, uint64_t head, const char *padded,
    size_t length)
{
    const uint64_t whole = head + cadre_impl_hash_tail(padded, length);
    return CADRE_IMPL_HASH_IN_ROW(index, whole) - CADRE_IMPL_HASH_IN_ROW(index, head);
}

#endif

#define CADRE_IMPL_LAYOUT(T) CADRE_IMPL_IF_TYPE(T, CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(layout, T)))

/** @endcond */

#endif
