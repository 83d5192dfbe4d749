/* The portable kernels, and the choice of a set. */
#include "base/kernels.h"

static uint32_t portable_newer(const uint64_t *stamps, uint64_t since)
{
    uint32_t newer = 0;
    for (uint32_t i = 0; i < CDR_KERNEL_GROUP; i++)
        newer |= (uint32_t)(stamps[i] > since) << i;
    return newer;
}

CDR_INLINE uint32_t portable_combine_as(cdr_combination how, uint64_t *restrict to,
    const uint64_t *restrict from, uint32_t blocks)
{
    uint32_t filled = 0;
    for (; blocks; blocks &= blocks - 1) {
        const size_t at = cdr_lowest_block_offset(blocks);
        uint64_t seen = 0;
        for (size_t i = at; i < at + CDR_KERNEL_WORDS; i++) {
            if (how == CDR_COPY)
                to[i] = from[i];
            else if (how == CDR_OR)
                to[i] |= from[i];
            else
                to[i] &= how == CDR_AND ? from[i] : ~from[i];
            seen |= to[i];
        }
        filled |= (uint32_t)(seen != 0) << cdr_lowest_bit(blocks);
    }
    return filled;
}

static uint32_t portable_combine(cdr_combination how, uint64_t *to, const uint64_t *from,
    uint32_t blocks)
{
    switch (how) {
    case CDR_COPY:
        return portable_combine_as(CDR_COPY, to, from, blocks);
    case CDR_AND:
        return portable_combine_as(CDR_AND, to, from, blocks);
    case CDR_AND_NOT:
        return portable_combine_as(CDR_AND_NOT, to, from, blocks);
    default:
        return portable_combine_as(CDR_OR, to, from, blocks);
    }
}

static uint32_t portable_compare(const uint64_t *group, const uint64_t *pool,
    const uint32_t *places, uint32_t blocks, uint8_t *words)
{
    uint32_t different = 0;
    for (; blocks; blocks &= blocks - 1) {
        const uint32_t block = cdr_lowest_bit(blocks);
        const uint64_t *const a = group + (size_t)block * CDR_KERNEL_WORDS;
        const uint64_t *const b = pool + (size_t)places[block] * CDR_KERNEL_WORDS;
        uint32_t seen = 0;
        for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i++)
            seen |= (uint32_t)(a[i] != b[i]) << i;
        words[block] = (uint8_t)seen;
        different |= (uint32_t)(seen != 0) << block;
    }
    return different;
}

static uint32_t portable_rank(const uint64_t *block, uint32_t index)
{
    uint32_t rank = cdr_count_bits(block[index / 64] & (cdr_bit(index) - 1));
    for (uint32_t i = 0; i < index / 64; i++)
        rank += cdr_count_bits(block[i]);
    return rank;
}

static cdr_census portable_census(const uint64_t *block)
{
    uint32_t bits = 0, runs = 0;
    uint64_t carry = 0;
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i++) {
        bits += cdr_count_bits(block[i]);
        runs += cdr_count_bits(block[i] & ~(block[i] << 1 | carry));
        carry = block[i] >> 63;
    }
    return (cdr_census){(uint16_t)bits, (uint16_t)runs};
}

static void portable_expand(const uint64_t *block, uint32_t count, uint32_t base, uint32_t *indexes)
{
    if (count < CDR_KERNEL_WORDS * 64) {
        cdr_expand_by_bit(block, base, indexes);
        return;
    }
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS * 64; i++)
        indexes[i] = base + i;
}

uint64_t cdr_bits_lookup_portable(const uint64_t *bits, const uint32_t *indexes, uint64_t rows)
{
    if (rows != UINT64_MAX)
        return cdr_bits_lookup_strided(bits, indexes, sizeof *indexes, rows);
    uint64_t hits = 0;
    for (uint32_t row = 64; row-- > 0;)
        hits = 2 * hits + cdr_bits_test(bits, indexes[row]);
    return hits;
}

cdr_kernels cdr_kernels_portable(void)
{
    return (cdr_kernels){"portable", portable_newer, portable_combine, portable_compare,
        portable_rank, portable_census, portable_expand, cdr_bits_lookup_portable, false};
}

cdr_kernels cdr_kernels_best(void)
{
#if defined(CDR_KERNELS_AVX2)
    return cdr_kernels_have_avx2() ? cdr_kernels_avx2() : cdr_kernels_portable();
#elif defined(CDR_KERNELS_NEON)
    return cdr_kernels_neon();
#else
    return cdr_kernels_portable();
#endif
}
