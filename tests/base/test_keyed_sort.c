/* The sort by 64-bit keys, on each shape that ids take. */
#include "base/keyed_sort.h"
#include "check.h"

#define MOST 70000U

static uint64_t key_of(int shape, rng *random)
{
    const uint64_t high = rng_next(random), wide = high << 32 | rng_next(random);
    switch (shape) {
    case 0:
        return wide;
    case 1:
        return wide % 5;
    case 2:
        return UINT64_C(1) << 63 | wide % 100000;
    case 3:
        return high % 3 == 0 ? wide : high % 3 == 1 ? wide % 1000 : UINT64_MAX;
    default:
        return wide >> high % 64;
    }
}

int main(void)
{
    static cadre_id keys[MOST];
    static cdr_keyed items[MOST], spare[MOST];
    static const uint32_t counts[] = {0, 1, 2, 24, 25, 600, MOST};
    rng random = {1};
    for (int shape = 0; shape < 5; shape++) {
        for (uint32_t size = 0; size < LENGTH(counts); size++) {
            const uint32_t count = counts[size];
            for (uint32_t i = 0; i < count; i++)
                items[i] = (cdr_keyed){keys[i] = key_of(shape, &random), ~i, i};
            cdr_sort_keyed(items, spare, count);
            /* Strictly ascending pairs, each of which was given, are all that were given. */
            for (uint32_t i = 0; i < count; i++) {
                const cdr_keyed *const item = &items[i];
                CHECK(item->index < count && item->key == keys[item->index] &&
                      item->group == ~item->index);
                CHECK(i == 0 || item[-1].key < item->key ||
                      (item[-1].key == item->key && item[-1].index < item->index));
            }
        }
    }
    return 0;
}
