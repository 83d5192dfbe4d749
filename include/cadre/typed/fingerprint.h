/** @file
 * Declaring the fingerprints of direct.h, so that a macro does not compute one when it runs. */
#ifndef CADRE_TYPED_FINGERPRINT_H
#define CADRE_TYPED_FINGERPRINT_H

#include "language.h"

/** @cond */

/* CADRE_IMPL_PRINT(function, value) declares a function that gives a fingerprint. In `value`,
 * CADRE_IMPL_PRINT_OF(function) stands for an earlier one, and CADRE_IMPL_NAME_PRINT(name) for that
 * of an identifier. The last is long, so it must not go where a formula would repeat it. */
#if CADRE_IMPL_FOLDS

#define CADRE_IMPL_PRINT(function, value)                             \
    CADRE_IMPL_DATA uint64_t CADRE_IMPL_PRINT_OF(function) = (value); \
    CADRE_IMPL_INLINE uint64_t function(void)                         \
    {                                                                 \
        return CADRE_IMPL_PRINT_OF(function);                         \
    }
#define CADRE_IMPL_PRINT_OF(function) CADRE_IMPL_JOIN(cadre_impl_constant_, function)

/* Compilers warn of an index past the end, even in an arm that is not taken. */
#define CADRE_IMPL_NAME_PRINT(name)                                                                \
    CADRE_IMPL_HASH_NAME(CADRE_IMPL_QUOTE(name) "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" \
                                                "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" \
                                                "\0\0\0\0\0\0\0\0\0\0\0\0\0\0",                    \
        sizeof(CADRE_IMPL_QUOTE(name)) - 1)

#else

#define CADRE_IMPL_PRINT(function, value)   \
    CADRE_IMPL_FAST uint64_t function(void) \
    {                                       \
        return value;                       \
    }
#define CADRE_IMPL_PRINT_OF(function) function()
#define CADRE_IMPL_NAME_PRINT(name)                               \
    cadre_impl_hash_name(CADRE_IMPL_QUOTE(name) "\0\0\0\0\0\0\0", \
        sizeof(CADRE_IMPL_QUOTE(name)) - 1)

#endif

/* Declares the fingerprint of a type's own name, and of one in it. */
#define CADRE_IMPL_LABEL(function, name) CADRE_IMPL_PRINT(function, CADRE_IMPL_NAME_PRINT(name))

#define CADRE_IMPL_LAYOUT(T) CADRE_IMPL_PRINT_OF(CADRE_IMPL_OF(layout, T))

/** @endcond */

#endif
