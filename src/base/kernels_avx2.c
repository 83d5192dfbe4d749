/* The kernels for x86-64 with AVX2. Only the marked functions use it, so the file needs no flag. */
#include "base/kernels.h"

#ifdef CDR_KERNELS_AVX2

#include "base/avx2.h"
#include "base/kernels_table.h"

#include <string.h>

#if defined(__GNUC__) || defined(__clang__)
#include <cpuid.h>
#else
#include <intrin.h>
#endif

typedef struct avx2_registers {
    uint32_t a, b, c, d;
} avx2_registers;

static avx2_registers avx2_cpuid(uint32_t leaf)
{
#if defined(__GNUC__) || defined(__clang__)
    avx2_registers out;
    __cpuid_count(leaf, 0, out.a, out.b, out.c, out.d);
    return out;
#else
    int out[4];
    __cpuidex(out, (int)leaf, 0);
    return (avx2_registers){(uint32_t)out[0], (uint32_t)out[1], (uint32_t)out[2], (uint32_t)out[3]};
#endif
}

/* The kinds of register that the operating system keeps across a switch of threads. */
static uint32_t avx2_saved_state(void)
{
#if defined(__GNUC__) || defined(__clang__)
    uint32_t low = 0, high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#else
    return (uint32_t)_xgetbv(0);
#endif
}

bool cdr_kernels_have_avx2(void)
{
    const uint32_t popcnt_osxsave_avx = 1U << 23 | 1U << 27 | 1U << 28;
    const uint32_t xmm_ymm = 1U << 1 | 1U << 2;
    const uint32_t bmi_avx2 = 1U << 3 | 1U << 5;
    /* A processor with XSAVE has leaf 13, and so leaf 7. */
    return (avx2_cpuid(1).c & popcnt_osxsave_avx) == popcnt_osxsave_avx &&
           (avx2_saved_state() & xmm_ymm) == xmm_ymm && (avx2_cpuid(7).b & bmi_avx2) == bmi_avx2;
}

CDR_AVX2 static uint32_t avx2_newer(const uint64_t *stamps, uint64_t since)
{
    const __m256i limit = _mm256_set1_epi64x((long long)since);
    uint32_t newer = 0;
    for (uint32_t i = 0; i < CDR_KERNEL_GROUP; i += 8) {
        const __m256i low = _mm256_cmpgt_epi64(CDR_AVX2_LOAD(stamps + i), limit);
        const __m256i high = _mm256_cmpgt_epi64(CDR_AVX2_LOAD(stamps + i + 4), limit);
        const __m256i both = _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0xD8);
        newer |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(both)) << i;
    }
    return newer;
}

CDR_AVX2 CDR_INLINE uint32_t avx2_combine_as(cdr_combination how, uint64_t *to,
    const uint64_t *from, uint32_t blocks)
{
    uint32_t filled = 0;
    for (; blocks; blocks &= blocks - 1) {
        const size_t at = cdr_lowest_block_offset(blocks);
        __m256i low = CDR_AVX2_LOAD(from + at);
        __m256i high = CDR_AVX2_LOAD(from + at + 4);
        if (how == CDR_AND) {
            low = _mm256_and_si256(low, CDR_AVX2_LOAD(to + at));
            high = _mm256_and_si256(high, CDR_AVX2_LOAD(to + at + 4));
        } else if (how == CDR_AND_NOT) {
            low = _mm256_andnot_si256(low, CDR_AVX2_LOAD(to + at));
            high = _mm256_andnot_si256(high, CDR_AVX2_LOAD(to + at + 4));
        } else if (how == CDR_OR) {
            low = _mm256_or_si256(low, CDR_AVX2_LOAD(to + at));
            high = _mm256_or_si256(high, CDR_AVX2_LOAD(to + at + 4));
        }
        CDR_AVX2_STORE(to + at, low);
        CDR_AVX2_STORE(to + at + 4, high);
        const __m256i seen = _mm256_or_si256(low, high);
        filled |= (uint32_t)!_mm256_testz_si256(seen, seen) << cdr_lowest_bit(blocks);
    }
    return filled;
}

CDR_AVX2 static uint32_t avx2_combine(cdr_combination how, uint64_t *to, const uint64_t *from,
    uint32_t blocks)
{
    switch (how) {
    case CDR_COPY:
        return avx2_combine_as(CDR_COPY, to, from, blocks);
    case CDR_AND:
        return avx2_combine_as(CDR_AND, to, from, blocks);
    case CDR_AND_NOT:
        return avx2_combine_as(CDR_AND_NOT, to, from, blocks);
    default:
        return avx2_combine_as(CDR_OR, to, from, blocks);
    }
}

CDR_AVX2 static uint32_t avx2_compare(const uint64_t *group, const uint64_t *pool,
    const uint32_t *places, uint32_t blocks, uint8_t *words)
{
    uint32_t different = 0;
    for (; blocks; blocks &= blocks - 1) {
        const uint32_t block = cdr_lowest_bit(blocks);
        const uint64_t *const a = group + (size_t)block * CDR_KERNEL_WORDS;
        const uint64_t *const b = pool + (size_t)places[block] * CDR_KERNEL_WORDS;
        const __m256i low = _mm256_cmpeq_epi64(CDR_AVX2_LOAD(a), CDR_AVX2_LOAD(b));
        const __m256i high = _mm256_cmpeq_epi64(CDR_AVX2_LOAD(a + 4), CDR_AVX2_LOAD(b + 4));
        const int equal = _mm256_movemask_pd(_mm256_castsi256_pd(low)) |
                          _mm256_movemask_pd(_mm256_castsi256_pd(high)) << 4;
        words[block] = (uint8_t)~equal;
        different |= (uint32_t)(equal != 0xFF) << block;
    }
    return different;
}

/* Counting every word is cheaper than a loop whose end cannot be predicted. */
CDR_AVX2 static uint32_t avx2_rank(const uint64_t *block, uint32_t index)
{
    uint32_t below[CDR_KERNEL_WORDS] = {0};
    for (uint32_t i = 1; i < CDR_KERNEL_WORDS; i++)
        below[i] = below[i - 1] + (uint32_t)_mm_popcnt_u64(block[i - 1]);
    return below[index / 64] + (uint32_t)_mm_popcnt_u64(block[index / 64] & (cdr_bit(index) - 1));
}

CDR_AVX2 static cdr_census avx2_census(const uint64_t *block)
{
    uint32_t bits = 0, runs = 0;
    uint64_t carry = 0;
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i++) {
        bits += (uint32_t)_mm_popcnt_u64(block[i]);
        runs += (uint32_t)_mm_popcnt_u64(block[i] & ~(block[i] << 1 | carry));
        carry = block[i] >> 63;
    }
    return (cdr_census){(uint16_t)bits, (uint16_t)runs};
}

CDR_AVX2 static void avx2_expand(const uint64_t *block, uint32_t count, uint32_t base,
    uint32_t *indexes)
{
    if (count < CDR_TABLE_MIN_BITS) {
        cdr_expand_by_bit(block, base, indexes);
        return;
    }
    const unsigned char *const bytes = (const unsigned char *)block;
    const __m256i step = _mm256_set1_epi32(8);
    __m256i first = _mm256_set1_epi32((int)base);
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS * 8; i++) {
        const unsigned byte = bytes[i];
        const __m128i packed = _mm_cvtsi64_si128((long long)cdr_bit_indexes[byte]);
        CDR_AVX2_STORE(indexes, _mm256_add_epi32(first, _mm256_cvtepu8_epi32(packed)));
        indexes += _mm_popcnt_u32(byte);
        first = _mm256_add_epi32(first, step);
    }
}

/* With fewer rows than this, looking up all 64 costs more than a loop. */
#define AVX2_MIN_LOOKED_UP 24

/* The half words that hold the bits of two indexes, in the even and the odd lanes. */
CDR_AVX2 static inline __m256i avx2_fetch_pair(const uint64_t *bits, const uint32_t *indexes)
{
    uint64_t pair;
    int32_t even, odd;
    memcpy(&pair, indexes, sizeof pair);
    memcpy(&even, (const char *)bits + (size_t)((uint32_t)pair >> 5) * 4, 4);
    memcpy(&odd, (const char *)bits + (pair >> 37) * 4, 4);
    return _mm256_blend_epi32(_mm256_set1_epi32(even), _mm256_set1_epi32(odd), 0xAA);
}

/* It broadcasts and blends, which took half the time of the gather instruction on Zen 5. */
CDR_AVX2 static uint64_t avx2_lookup(const uint64_t *bits, const uint32_t *indexes, uint64_t rows)
{
    if (cdr_count_bits(rows) < AVX2_MIN_LOOKED_UP)
        return cdr_bits_lookup_strided(bits, indexes, sizeof *indexes, rows);
    uint32_t chosen[64]; /* the others as 0 */
    if (rows != UINT64_MAX) {
        const __m256i to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
        for (uint32_t row = 0; row < 64; row += 8) {
            const __m256i signs =
                _mm256_sllv_epi32(_mm256_set1_epi32((int)((rows >> row) & 0xFF)), to_sign);
            CDR_AVX2_STORE(chosen + row,
                _mm256_and_si256(CDR_AVX2_LOAD(indexes + row), _mm256_srai_epi32(signs, 31)));
        }
        indexes = chosen;
    }
    const __m256i low_five = _mm256_set1_epi32(31);
    uint64_t hits = 0;
    for (uint32_t row = 0; row < 64; row += 8) {
        const uint32_t *const eight = indexes + row;
        const __m256i low = _mm256_blend_epi32(avx2_fetch_pair(bits, eight),
            avx2_fetch_pair(bits, eight + 2), 0x0C);
        const __m256i high = _mm256_blend_epi32(avx2_fetch_pair(bits, eight + 4),
            avx2_fetch_pair(bits, eight + 6), 0xC0);
        const __m256i signs = _mm256_sllv_epi32(_mm256_blend_epi32(low, high, 0xF0),
            _mm256_andnot_si256(CDR_AVX2_LOAD(eight), low_five));
        hits |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(signs)) << row;
    }
    return hits & rows;
}

cdr_kernels cdr_kernels_avx2(void)
{
    return (cdr_kernels){"AVX2", avx2_newer, avx2_combine, avx2_compare, avx2_rank, avx2_census,
        avx2_expand, avx2_lookup, true};
}

#endif
