/** @file
 * Reductions that need no merge function, and the exact sum. */
#ifndef CADRE_TYPED_REDUCTIONS_H
#define CADRE_TYPED_REDUCTIONS_H

#include "../sum.h"
#include "terms.h"
#include "types.h"

/** `CADRE_SUM_GLOBAL(T, var, options...)` is a CADRE_REDUCE that adds number by number, and so also
 * counts. `T` is a struct of numbers, and a part starts at zero. With the option `.afresh = true`
 * the global gets the result of this run alone. */
#define CADRE_SUM_GLOBAL(T, ...) \
    CADRE_IMPL_READY(CADRE_TERM_SUM_INTO, T, CADRE_IMPL_PAD(__VA_ARGS__))

/** The same for minima. Each number of a part starts at the greatest of its type, or infinity. */
#define CADRE_MIN_GLOBAL(T, ...) \
    CADRE_IMPL_READY(CADRE_TERM_MIN_INTO, T, CADRE_IMPL_PAD(__VA_ARGS__))

/** The same for maxima. Each number of a part starts at the least of its type, or -infinity. */
#define CADRE_MAX_GLOBAL(T, ...) \
    CADRE_IMPL_READY(CADRE_TERM_MAX_INTO, T, CADRE_IMPL_PAD(__VA_ARGS__))

/** @cond */

CADRE_DESCRIBE(cadre_sum, CADRE_ARRAY(int64_t, digits, sizeof(cadre_sum) / sizeof(int64_t)));

#define CADRE_IMPL_READY(...) CADRE_IMPL_READY_NOW(__VA_ARGS__)
#define CADRE_IMPL_READY_NOW(how, T, var, ...) \
    (CADRE_IMPL_COMMON, CADRE_IMPL_COMBINED, var, CADRE_IMPL_WRITES, T, how, __VA_ARGS__)
#define CADRE_IMPL_COMBINED_PRELUDE(...)
#define CADRE_IMPL_COMBINED_TERM(Id, T, how, ...) \
    .kind = CADRE_TERM_REDUCE, .type = CADRE_TYPE(T), .combine = (how), __VA_ARGS__

/** @endcond */

#endif
