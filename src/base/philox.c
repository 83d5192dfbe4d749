#include "base/philox.h"

#include "base/avx2.h"

#ifdef CDR_KERNELS_AVX2

/* Four vectors of eight streams hide the latency of a round. */
#define PHILOX_GROUP 32U
#define PHILOX_FOR_VECTORS(step) step(0) step(1) step(2) step(3)

/* The low (0x88) or high (0xDD) halves of the 64-bit lanes of two vectors. */
#define PHILOX_HALVES(x, y, which) \
    _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(x), _mm256_castsi256_ps(y), which))

/* Exchanges the middle two of each four streams. Taking the high halves of products does that too,
 * and twice undoes it. So `a` and `c` are left to alternate between the two orders, while `b` and
 * `d`, which skip a round, are always in the other one. */
#define PHILOX_EXCHANGE(x) _mm256_shuffle_epi32(x, 0xD8)
#define PHILOX_HIGH(x, factor)                 \
    PHILOX_HALVES(_mm256_mul_epu32(x, factor), \
        _mm256_mul_epu32(_mm256_shuffle_epi32(x, 0xF5), factor), 0xDD)

#define PHILOX_LOAD(i, which)                                                              \
    _mm256_permute4x64_epi64(PHILOX_HALVES(CDR_AVX2_LOAD(batch->streams + at + 8 * (i)),   \
                                 CDR_AVX2_LOAD(batch->streams + at + 8 * (i) + 4), which), \
        0xD8)

/* The first round, in which the low half of the counter is zero. */
#define PHILOX_BEGIN(i)                                                               \
    const __m256i low##i = PHILOX_LOAD(i, 0x88);                                      \
    __m256i a##i = _mm256_xor_si256(PHILOX_HIGH(low##i, second_factor), key_low);     \
    __m256i b##i = _mm256_mullo_epi32(low##i, second_factor);                         \
    __m256i c##i = _mm256_xor_si256(PHILOX_EXCHANGE(PHILOX_LOAD(i, 0xDD)), key_high); \
    __m256i d##i = _mm256_setzero_si256();

#define PHILOX_ROUND(i)                                                                          \
    {                                                                                            \
        const __m256i a = a##i, c = c##i;                                                        \
        a##i = _mm256_xor_si256(PHILOX_HIGH(c, second_factor), _mm256_xor_si256(b##i, key_low)); \
        c##i = _mm256_xor_si256(PHILOX_HIGH(a, first_factor), _mm256_xor_si256(d##i, key_high)); \
        b##i = _mm256_mullo_epi32(c, second_factor);                                             \
        d##i = _mm256_mullo_epi32(a, first_factor);                                              \
    }

#define PHILOX_STORE(i)                                                    \
    CDR_AVX2_STORE(batch->words[0] + at + 8 * (i), a##i);                  \
    CDR_AVX2_STORE(batch->words[1] + at + 8 * (i), PHILOX_EXCHANGE(b##i)); \
    CDR_AVX2_STORE(batch->words[2] + at + 8 * (i), c##i);                  \
    CDR_AVX2_STORE(batch->words[3] + at + 8 * (i), PHILOX_EXCHANGE(d##i));

CDR_AVX2 static void philox_batch_avx2(cadre_impl_batch *batch, uint32_t count, uint64_t key)
{
    const __m256i first_factor = _mm256_set1_epi32((int32_t)CADRE_IMPL_PHILOX_FIRST);
    const __m256i second_factor = _mm256_set1_epi32((int32_t)CADRE_IMPL_PHILOX_SECOND);
    int32_t keys[10][2];
    for (uint32_t round = 0; round < 10; round++) {
        /* A round on zeroes gives its key. */
        const cadre_impl_words words = cadre_impl_philox_round((cadre_impl_words){0}, key, round);
        keys[round][0] = (int32_t)words.a;
        keys[round][1] = (int32_t)words.c;
    }
    for (uint32_t i = count; i % PHILOX_GROUP != 0; i++)
        batch->streams[i] = 0;
    for (size_t at = 0; at < count; at += PHILOX_GROUP) {
        __m256i key_low = _mm256_set1_epi32(keys[0][0]), key_high = _mm256_set1_epi32(keys[0][1]);
        PHILOX_FOR_VECTORS(PHILOX_BEGIN)
        CDR_UNROLLED
        for (uint32_t round = 1; round < 10; round++) {
            key_low = _mm256_set1_epi32(keys[round][0]);
            key_high = _mm256_set1_epi32(keys[round][1]);
            PHILOX_FOR_VECTORS(PHILOX_ROUND)
        }
        PHILOX_FOR_VECTORS(PHILOX_STORE)
    }
}

#endif

void cdr_philox_batch(cadre_impl_batch *batch, uint32_t count, uint64_t key, bool avx2)
{
#ifdef CDR_KERNELS_AVX2
    if (avx2 && count >= PHILOX_GROUP / 8) {
        philox_batch_avx2(batch, count, key);
        return;
    }
#endif
    (void)avx2;
    for (uint32_t i = 0; i < count; i++) {
        const cadre_impl_words words = cadre_impl_philox(key, 0, batch->streams[i]);
        batch->words[0][i] = words.a;
        batch->words[1][i] = words.b;
        batch->words[2][i] = words.c;
        batch->words[3][i] = words.d;
    }
}
