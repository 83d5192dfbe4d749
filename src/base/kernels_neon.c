/* The kernels for 64-bit Arm, where NEON is always there. */
#include "base/kernels.h"

#ifdef CDR_KERNELS_NEON

#include "base/kernels_table.h"

#include <arm_neon.h>

static uint32_t neon_any_bit(uint64x2_t words)
{
    return vmaxvq_u32(vreinterpretq_u32_u64(words)) != 0;
}

static uint32_t neon_newer(const uint64_t *stamps, uint64_t since)
{
    const uint64x2_t limit = vdupq_n_u64(since);
    uint64x2_t weights = vcombine_u64(vcreate_u64(1), vcreate_u64(2));
    uint64x2_t newer = vdupq_n_u64(0);
    for (uint32_t i = 0; i < CDR_KERNEL_GROUP; i += 2) {
        newer = vorrq_u64(newer, vandq_u64(vcgtq_u64(vld1q_u64(stamps + i), limit), weights));
        weights = vshlq_n_u64(weights, 2);
    }
    return (uint32_t)vaddvq_u64(newer);
}

CDR_INLINE uint32_t neon_combine_as(cdr_combination how, uint64_t *to, const uint64_t *from,
    uint32_t blocks)
{
    uint32_t filled = 0;
    for (; blocks; blocks &= blocks - 1) {
        const size_t at = cdr_lowest_block_offset(blocks);
        uint64x2_t seen = vdupq_n_u64(0);
        for (size_t i = 0; i < CDR_KERNEL_WORDS; i += 2) {
            uint64x2_t words = vld1q_u64(from + at + i);
            if (how == CDR_AND)
                words = vandq_u64(vld1q_u64(to + at + i), words);
            else if (how == CDR_AND_NOT)
                words = vbicq_u64(vld1q_u64(to + at + i), words);
            else if (how == CDR_OR)
                words = vorrq_u64(vld1q_u64(to + at + i), words);
            vst1q_u64(to + at + i, words);
            seen = vorrq_u64(seen, words);
        }
        filled |= neon_any_bit(seen) << cdr_lowest_bit(blocks);
    }
    return filled;
}

static uint32_t neon_combine(cdr_combination how, uint64_t *to, const uint64_t *from,
    uint32_t blocks)
{
    switch (how) {
    case CDR_COPY:
        return neon_combine_as(CDR_COPY, to, from, blocks);
    case CDR_AND:
        return neon_combine_as(CDR_AND, to, from, blocks);
    case CDR_AND_NOT:
        return neon_combine_as(CDR_AND_NOT, to, from, blocks);
    default:
        return neon_combine_as(CDR_OR, to, from, blocks);
    }
}

static uint32_t neon_compare(const uint64_t *group, const uint64_t *pool, const uint32_t *places,
    uint32_t blocks, uint8_t *words)
{
    uint32_t different = 0;
    for (; blocks; blocks &= blocks - 1) {
        const uint32_t block = cdr_lowest_bit(blocks);
        const uint64_t *const a = group + (size_t)block * CDR_KERNEL_WORDS;
        const uint64_t *const b = pool + (size_t)places[block] * CDR_KERNEL_WORDS;
        uint64x2_t weights = vcombine_u64(vcreate_u64(1), vcreate_u64(2));
        uint64x2_t seen = vdupq_n_u64(0);
        for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i += 2) {
            const uint64x2_t equal = vceqq_u64(vld1q_u64(a + i), vld1q_u64(b + i));
            seen = vorrq_u64(seen, vbicq_u64(weights, equal));
            weights = vshlq_n_u64(weights, 2);
        }
        words[block] = (uint8_t)vaddvq_u64(seen);
        different |= (uint32_t)(words[block] != 0) << block;
    }
    return different;
}

static uint32_t neon_rank(const uint64_t *block, uint32_t index)
{
    const uint64x2_t whole = vdupq_n_u64(index / 64);
    uint64x2_t positions = vcombine_u64(vcreate_u64(0), vcreate_u64(1));
    uint8x16_t bits = vdupq_n_u8(0);
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i += 2) {
        const uint64x2_t below = vandq_u64(vld1q_u64(block + i), vcltq_u64(positions, whole));
        bits = vaddq_u8(bits, vcntq_u8(vreinterpretq_u8_u64(below)));
        positions = vaddq_u64(positions, vdupq_n_u64(2));
    }
    return vaddlvq_u8(bits) + cdr_count_bits(block[index / 64] & (cdr_bit(index) - 1));
}

static cdr_census neon_census(const uint64_t *block)
{
    uint8x16_t bits = vdupq_n_u8(0), runs = vdupq_n_u8(0);
    uint64x2_t previous = vdupq_n_u64(0);
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i += 2) {
        const uint64x2_t words = vld1q_u64(block + i);
        const uint64x2_t carries = vshrq_n_u64(vextq_u64(previous, words, 1), 63);
        const uint64x2_t starts = vbicq_u64(words, vorrq_u64(vshlq_n_u64(words, 1), carries));
        bits = vaddq_u8(bits, vcntq_u8(vreinterpretq_u8_u64(words)));
        runs = vaddq_u8(runs, vcntq_u8(vreinterpretq_u8_u64(starts)));
        previous = words;
    }
    return (cdr_census){vaddlvq_u8(bits), vaddlvq_u8(runs)};
}

static void neon_expand(const uint64_t *block, uint32_t count, uint32_t base, uint32_t *indexes)
{
    if (count < CDR_TABLE_MIN_BITS) {
        cdr_expand_by_bit(block, base, indexes);
        return;
    }
    uint32x4_t first = vdupq_n_u32(base);
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i++) {
        uint64_t word = block[i];
        uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(word))), 0);
        for (uint32_t byte = 0; byte < 8; byte++, word >>= 8, counts >>= 8) {
            const uint16x8_t offsets = vmovl_u8(vcreate_u8(cdr_bit_indexes[word & 0xFF]));
            vst1q_u32(indexes, vaddw_u16(first, vget_low_u16(offsets)));
            vst1q_u32(indexes + 4, vaddw_high_u16(first, offsets));
            indexes += counts & 0xFF;
            first = vaddq_u32(first, vdupq_n_u32(8));
        }
    }
}

cdr_kernels cdr_kernels_neon(void)
{
    return (cdr_kernels){"NEON", neon_newer, neon_combine, neon_compare, neon_rank, neon_census,
        neon_expand, cdr_bits_lookup_portable, false};
}

#endif
