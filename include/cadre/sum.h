/** @file
 * An exact sum of floats, which is the same in any order. */
#ifndef CADRE_SUM_H
#define CADRE_SUM_H

#include "base.h"

/** A sum that never rounds, and so has the same bytes whatever the order of its terms. Zeroed, it
 * is empty. It is plain data, made of integers: CADRE_SUM_GLOBAL and CADRE_SUM_INTO add it, alone
 * or as a field. It is exact for 2^45 terms. Any thread may use one that no other is changing. */
typedef struct cadre_sum {
    int64_t digits[120]; /**< Not for programs. */
} cadre_sum;

/** Adds a term, which may be infinite or NaN. */
CADRE_API void cadre_sum_add(cadre_sum *sum, double term);

/** Adds all the terms of `part`. */
CADRE_API void cadre_sum_merge(cadre_sum *sum, const cadre_sum *part);

/** The nearest double, with ties to even: infinite if it is too large, and +0 if the terms cancel.
 * An infinite term gives that infinity; a NaN, or both infinities, give NaN. */
CADRE_API CADRE_IMPL_PURE double cadre_sum_value(const cadre_sum *sum);

#endif
