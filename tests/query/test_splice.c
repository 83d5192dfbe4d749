/* Splicing with each set of kernels, against making the list anew. */
#include "check.h"
#include "query/splice.h"

#define SLOTS 1500U

/* The block is no larger than the contract asks, so that a sanitizer sees any step outside. */
static void check_splice(const cdr_kernels *kernels, rng *random)
{
    static uint32_t before[SLOTS], after[SLOTS];
    static cdr_list_edit edits[SLOTS];
    const uint32_t slots = rng_below(random, SLOTS), density = rng_below(random, 17);
    const uint32_t rarity = 1U << rng_below(random, 11);
    uint32_t before_count = 0, after_count = 0, edit_count = 0, additions = 0;
    for (uint32_t slot = 1; slot <= slots; slot++) {
        const bool had = rng_below(random, 16) < density, flips = rng_below(random, rarity) == 0;
        if (flips)
            edits[edit_count++] = (cdr_list_edit){slot, !had, before_count};
        additions += flips && !had;
        if (had)
            before[before_count++] = slot;
        if (had != flips)
            after[after_count++] = slot;
    }
    const uint32_t drop = additions + CDR_SPLICE_STRIDE + 1;
    uint32_t *const block = calloc(drop + before_count + CDR_SPLICE_STRIDE, sizeof *block);
    CHECK(block != NULL);
    memcpy(block + drop, before, before_count * sizeof *block);
    cdr_splice(kernels, block, block + drop, before_count, edits, edit_count);
    CHECK(memcmp(block, after, after_count * sizeof *block) == 0);
    free(block);
}

int main(void)
{
    const cdr_kernels sets[] = {cdr_kernels_portable(), cdr_kernels_best()};
    rng random = {1};
    for (uint32_t i = 0; i < 2000; i++)
        check_splice(&sets[i % 2], &random);
    return 0;
}
