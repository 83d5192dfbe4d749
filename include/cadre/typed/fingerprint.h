/** @file
 * Declaring the fingerprints of direct.h, so that a macro does not compute one when it runs. */
#ifndef CADRE_TYPED_FINGERPRINT_H
#define CADRE_TYPED_FINGERPRINT_H

#include "language.h"

/** @cond */

/* CADRE_IMPL_PRINT(print, value) declares a fingerprint, and CADRE_IMPL_PRINT_OF(print) gives it.
 * CADRE_IMPL_SPELT_PRINT(print, text, rest) declares one that is `rest` plus the hash of a name. */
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

#if !CADRE_IMPL_FOLDS || defined(__cplusplus)

#define CADRE_IMPL_SPELT_PRINT(print, text, rest) \
    CADRE_IMPL_PRINT(print, (rest) + cadre_impl_hash_name(text "\0\0\0\0\0\0\0", sizeof(text) - 1))

#else

/* C has no function to call here. gcc reads the letters only from an array, and clang only through
 * a pointer. */
#ifdef __clang__
#define CADRE_IMPL_SPELLING(letters) char *const letters
#define CADRE_IMPL_LETTERS_OF(letters) (uint8_t) letters
#else
#define CADRE_IMPL_SPELLING(letters) unsigned char letters[]
#define CADRE_IMPL_LETTERS_OF(letters) letters
#endif
#define CADRE_IMPL_TO_THE_END(at)

#define CADRE_IMPL_SPELT_PRINT(print, text, rest) \
    CADRE_IMPL_SPELT_PRINT_IN(print, CADRE_IMPL_OF(letters, print), text, rest)
#define CADRE_IMPL_SPELT_PRINT_IN(print, letters, text, rest)                   \
    CADRE_IMPL_DATA CADRE_IMPL_SPELLING(letters) =                              \
        text "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" \
             "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";    \
    CADRE_IMPL_DATA uint64_t print =                                            \
        (rest) + CADRE_IMPL_HASH_NAME(CADRE_IMPL_LETTERS_OF(letters), CADRE_IMPL_TO_THE_END);

#endif

/* Declares the fingerprint of a type's own name, and of one in it. */
#define CADRE_IMPL_LABEL(print, name) CADRE_IMPL_SPELT_PRINT(print, CADRE_IMPL_QUOTE(name), 0)

#define CADRE_IMPL_LAYOUT(T) CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(layout, T))

/** @endcond */

#endif
