/* Vector kernels over blocks of 512 bits and groups of 32 blocks, and one over references. Every
 * set gives the same results. A uint32_t named `blocks` has a bit for each block of a group; other
 * blocks are not touched. */
#ifndef CDR_KERNELS_H
#define CDR_KERNELS_H

#include "base/bits.h"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define CDR_KERNELS_AVX2
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define CDR_KERNELS_NEON
#endif

#define CDR_KERNEL_WORDS 8U  /* in a block */
#define CDR_KERNEL_GROUP 32U /* blocks in a group */
#define CDR_EXPAND_SLACK 8U  /* entries that `expand` may overwrite past its last */

typedef enum cdr_combination {
    CDR_COPY,
    CDR_AND,
    CDR_AND_NOT,
    CDR_OR
} cdr_combination;

typedef struct cdr_census {
    uint16_t bits;
    uint16_t runs; /* of adjacent set bits, within the block */
} cdr_census;

/* Of the `rows` of 64 indexes, those that name a set bit. Other indexes may be anything. */
typedef uint64_t cdr_bits_lookup(const uint64_t *bits, const uint32_t *indexes, uint64_t rows);

typedef struct cdr_kernels {
    const char *name;
    /* A bit for each of 32 stamps that is greater than `since`. All are below 2^63. */
    uint32_t (*newer)(const uint64_t *stamps, uint64_t since);
    /* Combines blocks of `from` into those of `to`. Returns the ones that then have a bit set. */
    uint32_t (*combine)(cdr_combination how, uint64_t *to, const uint64_t *from, uint32_t blocks);
    /* Returns each block i of `group` that differs from block `places[i]` of `pool`, and stores in
     * `words[i]` a bit for each word of it that does. */
    uint32_t (*compare)(const uint64_t *group, const uint64_t *pool, const uint32_t *places,
        uint32_t blocks, uint8_t *words);
    /* How many bits of a block are set below bit `index`. */
    uint32_t (*rank)(const uint64_t *block, uint32_t index);
    cdr_census (*census)(const uint64_t *block);
    /* Stores `base` plus the index of each of the block's `count` set bits, ascending. */
    void (*expand)(const uint64_t *block, uint32_t count, uint32_t base, uint32_t *indexes);
    cdr_bits_lookup *lookup;
    bool avx2; /* for vector code that belongs to other layers */
} cdr_kernels;

cdr_kernels cdr_kernels_portable(void);

/* The fastest set that this processor runs. Asking it is slow, so keep the answer. */
cdr_kernels cdr_kernels_best(void);

#ifdef CDR_KERNELS_AVX2
bool cdr_kernels_have_avx2(void);
cdr_kernels cdr_kernels_avx2(void);
#endif

#ifdef CDR_KERNELS_NEON
cdr_kernels cdr_kernels_neon(void);
#endif

/* Where the lowest of `blocks` begins, in words from the start of its group. */
static inline size_t cdr_lowest_block_offset(uint32_t blocks)
{
    return (size_t)cdr_lowest_bit(blocks) * CDR_KERNEL_WORDS;
}

/* `lookup` for indexes that lie `stride` bytes apart. */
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

/* `expand` one bit at a time, which is the fastest way for a block with few. */
CDR_INLINE void cdr_expand_by_bit(const uint64_t *block, uint32_t base, uint32_t *indexes)
{
    for (uint32_t i = 0; i < CDR_KERNEL_WORDS; i++) {
        for (uint64_t word = block[i]; word; word &= word - 1)
            *indexes++ = base + i * 64 + cdr_lowest_bit(word);
    }
}

#endif
