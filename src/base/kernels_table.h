/* For each byte, the indexes of its set bits: one to a byte, lowest first. */
#ifndef CDR_KERNELS_TABLE_H
#define CDR_KERNELS_TABLE_H

#include <stdint.h>

/* Each step, from the highest bit down, lists the bytes without its bit and then those with it,
 * for which it shifts the indexes so far up and puts its own below them. */
#define CDR_INDEXES_0(above) (above), (above) << 8
#define CDR_INDEXES_1(above) CDR_INDEXES_0(above), CDR_INDEXES_0((above) << 8 | 1)
#define CDR_INDEXES_2(above) CDR_INDEXES_1(above), CDR_INDEXES_1((above) << 8 | 2)
#define CDR_INDEXES_3(above) CDR_INDEXES_2(above), CDR_INDEXES_2((above) << 8 | 3)
#define CDR_INDEXES_4(above) CDR_INDEXES_3(above), CDR_INDEXES_3((above) << 8 | 4)
#define CDR_INDEXES_5(above) CDR_INDEXES_4(above), CDR_INDEXES_4((above) << 8 | 5)
#define CDR_INDEXES_6(above) CDR_INDEXES_5(above), CDR_INDEXES_5((above) << 8 | 6)
#define CDR_INDEXES_7(above) CDR_INDEXES_6(above), CDR_INDEXES_6((above) << 8 | 7)

CADRE_IMPL_UNUSED static const uint64_t cdr_bit_indexes[256] = {CDR_INDEXES_7(UINT64_C(0))};

/* Below this many bits in a block, the table is slower than taking one bit at a time. */
#define CDR_TABLE_MIN_BITS 12

#endif
