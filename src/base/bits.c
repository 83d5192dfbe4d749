/* Filling and searching ranges of bits. */
#include "base/bits.h"

void cdr_bits_fill(uint64_t *words, uint32_t first, uint32_t end)
{
    if (first >= end)
        return;
    for (uint32_t word = first >> 6; word <= (end - 1) >> 6; word++)
        words[word] |= cdr_bits_range(word, first, end);
}

uint32_t cdr_bits_find(const uint64_t *words, uint32_t from, uint32_t end, bool value)
{
    if (from >= end)
        return end;
    const uint64_t flip = value ? 0 : UINT64_MAX;
    const uint32_t last = (end - 1) >> 6;
    uint32_t word = from >> 6;
    uint64_t found = (words[word] ^ flip) & (UINT64_MAX << (from & 63));
    while (found == 0) {
        if (word == last)
            return end;
        found = words[++word] ^ flip;
    }
    const uint32_t index = word * 64 + cdr_lowest_bit(found);
    return CDR_MIN(index, end);
}
