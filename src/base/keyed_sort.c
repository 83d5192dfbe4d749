/* A radix sort from the top, which spreads its buckets over the keys that are there. So it spends
 * no pass on bits that they share, and an outlier costs one more pass. */
#include "base/keyed_sort.h"

/* The counts of so many fit the nearest cache, and a small stack. */
#define KEYED_BUCKETS 2048U

/* A bucket of up to this many is left to insertion. */
#define KEYED_FEW 24U

/* The bucket of a key is `(key - least) >> shift`. */
typedef struct keyed_spread {
    uint64_t least;
    uint32_t shift;
    bool crowded; /* a bucket has more than a few */
} keyed_spread;

static void keyed_insert(cdr_keyed *items, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (items[i - 1].key <= items[i].key)
            continue;
        const cdr_keyed item = items[i];
        uint32_t at = i;
        for (; at != 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Apart, so that the counts are off the stack before the recursion. */
CDR_NOINLINE static keyed_spread keyed_distribute(cdr_keyed *items, cdr_keyed *spare,
    uint32_t count)
{
    uint64_t least = UINT64_MAX, greatest = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = CDR_MIN(least, items[i].key);
        greatest = CDR_MAX(greatest, items[i].key);
    }
    /* Insertion mispredicts at each pair that shares a bucket, so there are more than items. */
    const uint64_t limit = CDR_MIN((uint64_t)count * 4, KEYED_BUCKETS);
    uint32_t shift = 0;
    for (uint32_t step = 32; step != 0; step /= 2)
        shift += (greatest - least) >> (shift + step - 1) >= limit ? step : 0;
    const uint32_t buckets = (uint32_t)((greatest - least) >> shift) + 1;
    uint32_t places[KEYED_BUCKETS];
    memset(places, 0, buckets * sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        places[(items[i].key - least) >> shift]++;
    uint32_t largest = 0;
    for (uint32_t i = 0, total = 0; i < buckets; i++) {
        const uint32_t size = places[i];
        largest = CDR_MAX(largest, size);
        places[i] = total;
        total += size;
    }
    for (uint32_t i = 0; i < count; i++)
        spare[places[(items[i].key - least) >> shift]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    return (keyed_spread){least, shift, largest > KEYED_FEW};
}

void cdr_sort_keyed(cdr_keyed *items, cdr_keyed *spare, uint32_t count)
{
    if (count > KEYED_FEW) {
        const keyed_spread spread = keyed_distribute(items, spare, count);
        if (spread.shift == 0)
            return;
        for (uint32_t first = 0, end = 0; spread.crowded && first < count; first = end) {
            const uint64_t bucket = (items[first].key - spread.least) >> spread.shift;
            while (end < count && (items[end].key - spread.least) >> spread.shift == bucket)
                end++;
            if (end - first > KEYED_FEW)
                cdr_sort_keyed(items + first, spare, end - first);
        }
    }
    keyed_insert(items, count);
}
