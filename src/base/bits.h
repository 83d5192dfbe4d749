/* Bitsets as arrays of 64-bit words, bit 0 first. */
#ifndef CDR_BITS_H
#define CDR_BITS_H

#include "base/compiler.h"

#if !defined(__GNUC__) && !defined(__clang__)
#include <intrin.h>
#endif

/* The position of the lowest set bit of a word that is not 0. */
static inline uint32_t cdr_lowest_bit(uint64_t word)
{
#if defined(__GNUC__) || defined(__clang__)
    return (uint32_t)__builtin_ctzll(word);
#else
    unsigned long position;
    if (_BitScanForward(&position, (unsigned long)word))
        return position;
    _BitScanForward(&position, (unsigned long)(word >> 32));
    return position + 32;
#endif
}

static inline uint32_t cdr_count_bits(uint64_t word)
{
#if defined(__POPCNT__) || defined(__aarch64__) || defined(__wasm__)
    return (uint32_t)__builtin_popcountll(word);
#else
    word -= (word >> 1) & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + ((word >> 2) & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (uint32_t)((word * UINT64_C(0x0101010101010101)) >> 56);
#endif
}

static inline uint64_t cdr_bit(uint32_t index)
{
    return UINT64_C(1) << (index & 63);
}

static inline bool cdr_bits_test(const uint64_t *words, uint32_t index)
{
    return (words[index >> 6] >> (index & 63)) & 1;
}

static inline void cdr_bits_set(uint64_t *words, uint32_t index)
{
    words[index >> 6] |= cdr_bit(index);
}

static inline void cdr_bits_clear(uint64_t *words, uint32_t index)
{
    words[index >> 6] &= ~cdr_bit(index);
}

/* How many words hold `bits` bits. */
static inline size_t cdr_word_count(uint32_t bits)
{
    return ((size_t)bits + 63) / 64;
}

/* The bits of one word that lie from `first` up to `end`, a range that touches the word. */
static inline uint64_t cdr_bits_range(uint32_t word, uint32_t first, uint32_t end)
{
    const uint64_t from = word == first >> 6 ? UINT64_MAX << (first & 63) : UINT64_MAX;
    return word == end >> 6 ? from & (cdr_bit(end) - 1) : from;
}

/* Stores `first` plus the position of each set bit, and returns how many there are. Their number
 * cannot be predicted, so it writes eight at a time: `indexes` has room for 64. */
CDR_INLINE uint32_t cdr_bits_list(uint64_t word, uint32_t first, uint32_t *indexes)
{
    const uint32_t count = cdr_count_bits(word);
    for (; word != 0; indexes += 8) {
        for (uint32_t i = 0; i < 8; i++, word &= word - 1)
            indexes[i] = first + cdr_lowest_bit(word | cdr_bit(63));
    }
    return count;
}

/* Sets the bits from `first` up to `end`. */
void cdr_bits_fill(uint64_t *words, uint32_t first, uint32_t end);

/* The first index from `from` up to `end` whose bit is `value`, or `end`. */
uint32_t cdr_bits_find(const uint64_t *words, uint32_t from, uint32_t end, bool value);

#endif
