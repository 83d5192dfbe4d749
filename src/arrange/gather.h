/* Copying a column into a new order. */
#ifndef CDR_GATHER_H
#define CDR_GATHER_H

#include "arrange/plan.h"

/* A new column of `capacity` slots with the bytes of each row of `column` in its new slot, or NULL.
 * The two then share what the values own, so only one of them may drop it. Stamps are left to
 * cdr_table_replaced. */
cdr_column *cdr_column_gather(const cdr_column *column, const cdr_permutation *permutation,
    uint32_t capacity, cdr_workers *workers);

#endif
