/* Looking up many indexes in one bitset. Every kernel gives the same results. */
#ifndef CDR_BITS_LOOKUP_H
#define CDR_BITS_LOOKUP_H

#include "base/bits.h"

/* Of the `rows` of 64 indexes, those that name a set bit. Other indexes may be anything. */
typedef uint64_t cdr_bits_lookup(const uint64_t *bits, const uint32_t *indexes, uint64_t rows);

/* The same for indexes that lie `stride` bytes apart. */
CDR_INLINE uint64_t cdr_bits_lookup_strided(const uint64_t *bits, const void *indexes,
    size_t stride, uint64_t rows)
{
    uint64_t hits = 0;
    for (; rows; rows &= rows - 1) {
        const uint32_t row = cdr_lowest_bit(rows);
        const void *const index = (const unsigned char *)indexes + row * stride;
        hits |= (uint64_t)cdr_bits_test(bits, *(const uint32_t *)index) << row;
    }
    return hits;
}

uint64_t cdr_bits_lookup_portable(const uint64_t *bits, const uint32_t *indexes, uint64_t rows);

/* The fastest kernel that this processor runs. Asking it is slow, so keep the answer. */
cdr_bits_lookup *cdr_bits_lookup_best(void);

#endif
