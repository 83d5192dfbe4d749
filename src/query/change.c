#include "query/change.h"

#ifdef CDR_KERNELS_AVX2
#include "base/avx2.h"

/* The usual repair, in one pass that keeps a block in registers. */
CDR_AVX2 static void change_find_avx2(cdr_group_change *change, const cdr_intersection *sets,
    const uint64_t *pool, const uint32_t *places, uint32_t blocks)
{
    const cdr_intersection own = *sets;
    __m256i flips[CDR_INTERSECTED];
    for (uint32_t i = 1; i < CDR_INTERSECTED; i++)
        flips[i] = _mm256_set1_epi64x((long long)own.flips[i]);
    uint32_t different = 0;
    for (; blocks; blocks &= blocks - 1) {
        const size_t block = cdr_lowest_bit(blocks), at = block * CDR_BLOCK_WORDS;
        const uint64_t *const old = pool + (size_t)places[block] * CDR_BLOCK_WORDS;
        __m256i low = CDR_AVX2_LOAD(own.words[0] + at), high = CDR_AVX2_LOAD(own.words[0] + at + 4);
        for (uint32_t i = 1; i < CDR_INTERSECTED; i++) {
            low =
                _mm256_and_si256(low, _mm256_xor_si256(flips[i], CDR_AVX2_LOAD(own.words[i] + at)));
            high = _mm256_and_si256(high,
                _mm256_xor_si256(flips[i], CDR_AVX2_LOAD(own.words[i] + at + 4)));
        }
        CDR_AVX2_STORE(change->words + at, low);
        CDR_AVX2_STORE(change->words + at + 4, high);
        low = _mm256_cmpeq_epi64(low, CDR_AVX2_LOAD(old));
        high = _mm256_cmpeq_epi64(high, CDR_AVX2_LOAD(old + 4));
        const int equal = _mm256_movemask_pd(_mm256_castsi256_pd(low)) |
                          _mm256_movemask_pd(_mm256_castsi256_pd(high)) << 4;
        change->changed[block] = (uint8_t)~equal;
        different |= (uint32_t)(equal != 0xFF) << block;
    }
    change->blocks = different;
}
#endif

void cdr_change_find(cdr_group_change *change, const cdr_matcher *matcher, const cdr_result *result,
    uint32_t group, uint32_t blocks)
{
    static const uint64_t no_words[CDR_BLOCK_WORDS] = {0};
    static const cdr_result_group no_group = {0};
    const cdr_result_group *const found = cdr_result_find(result, group);
    const cdr_result_group *const old = found ? found : &no_group;
    const uint64_t *const pool = found ? result->pool : no_words;
    memset(change->changed, 0, sizeof change->changed);
#ifdef CDR_KERNELS_AVX2
    /* Where nothing matched, matching by source is likely to stop early. */
    cdr_intersection sets;
    if (matcher->kernels->avx2 && old->filled && cdr_matcher_intersection(matcher, group, &sets)) {
        change_find_avx2(change, &sets, pool, old->places, blocks);
        return;
    }
#endif
    const uint32_t filled = cdr_matcher_match(matcher, group, blocks, change->words);
    /* The matcher leaves the words of a block without matches undefined. */
    const uint32_t emptied = old->filled & blocks & ~filled;
    for (uint32_t left = emptied; left; left &= left - 1)
        memset(change->words + cdr_lowest_block_offset(left), 0, CDR_RESULT_BLOCK_BYTES);
    change->blocks = matcher->kernels->compare(change->words, pool, old->places, filled | emptied,
        change->changed);
}
