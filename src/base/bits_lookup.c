#include "base/bits_lookup.h"

#include "base/kernels.h"

uint64_t cdr_bits_lookup_portable(const uint64_t *bits, const uint32_t *indexes, uint64_t rows)
{
    if (rows != UINT64_MAX)
        return cdr_bits_lookup_strided(bits, indexes, sizeof *indexes, rows);
    uint64_t hits = 0;
    for (uint32_t row = 64; row-- > 0;)
        hits = 2 * hits + cdr_bits_test(bits, indexes[row]);
    return hits;
}

#ifdef CDR_KERNELS_AVX2

#include <immintrin.h>

/* With fewer rows than this, eight gathers cost more than a loop. */
#define LOOKUP_MIN_ROWS 24

CDR_AVX2 static uint64_t lookup_avx2(const uint64_t *bits, const uint32_t *indexes, uint64_t rows)
{
    if (cdr_count_bits(rows) < LOOKUP_MIN_ROWS)
        return cdr_bits_lookup_strided(bits, indexes, sizeof *indexes, rows);
    const __m256i to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
    const __m256i low_five = _mm256_set1_epi32(31);
    uint64_t hits = 0;
    for (uint32_t row = 0; row < 64; row += 8) {
        const __m256i chosen =
            _mm256_srai_epi32(_mm256_sllv_epi32(_mm256_set1_epi32((int)((rows >> row) & 0xFF)),
                                  to_sign),
                31);
        const __m256i index =
            _mm256_and_si256(_mm256_loadu_si256((const __m256i *)(const void *)(indexes + row)),
                chosen);
        const __m256i words =
            _mm256_i32gather_epi32((const int *)(const void *)bits, _mm256_srli_epi32(index, 5), 4);
        const __m256i signs = _mm256_sllv_epi32(words, _mm256_andnot_si256(index, low_five));
        hits |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(signs)) << row;
    }
    return hits & rows;
}

#endif

cdr_bits_lookup *cdr_bits_lookup_best(void)
{
#ifdef CDR_KERNELS_AVX2
    if (cdr_kernels_have_avx2())
        return lookup_avx2;
#endif
    return cdr_bits_lookup_portable;
}
