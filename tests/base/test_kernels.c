/* Every set of kernels that this processor runs, against bit-by-bit definitions and each other. */
#include "base/kernels.h"
#include "check.h"

enum {
    BLOCK_BITS = CDR_KERNEL_WORDS * 64,
    GROUP_WORDS = CDR_KERNEL_GROUP * CDR_KERNEL_WORDS
};

static cdr_kernels sets[2];

/* Empty, full, a few bits, a few gaps, long runs, or noise of any density. */
static void random_block(rng *random, uint64_t *block)
{
    const uint32_t kind = rng_below(random, 8), density = rng_below(random, 256);
    memset(block, kind == 1 || kind == 3 ? 0xFF : 0, CDR_KERNEL_WORDS * sizeof *block);
    for (uint32_t left = kind == 2 || kind == 3 ? rng_below(random, 16) : 0; left > 0; left--) {
        const uint32_t bit = rng_below(random, BLOCK_BITS);
        block[bit / 64] ^= cdr_bit(bit);
    }
    bool on = false;
    for (uint32_t bit = 0; kind >= 4 && bit < BLOCK_BITS; bit++) {
        on = kind == 4 ? on != (rng_below(random, 40) == 0) : rng_below(random, 256) < density;
        if (on)
            cdr_bits_set(block, bit);
    }
}

static void random_group(rng *random, uint64_t *group)
{
    for (size_t i = 0; i < CDR_KERNEL_GROUP; i++)
        random_block(random, group + i * CDR_KERNEL_WORDS);
}

static void newer_compares_all_64_bits(void)
{
    rng random = {1};
    for (int round = 0; round < 500; round++) {
        const uint64_t since = (uint64_t)(rng_next(&random) >> 2) << rng_below(&random, 33);
        uint64_t stamps[CDR_KERNEL_GROUP];
        uint32_t wanted = 0;
        for (uint32_t i = 0; i < CDR_KERNEL_GROUP; i++) {
            const uint64_t choices[] = {
                0, since, since + 1, since ^ cdr_bit(rng_below(&random, 63))};
            stamps[i] = choices[rng_below(&random, 4)];
            wanted |= (uint32_t)(stamps[i] > since) << i;
        }
        for (int set = 0; set < 2; set++)
            CHECK_EQ(sets[set].newer(stamps, since), wanted);
    }
}

static void combine_touches_only_the_chosen_blocks(void)
{
    rng random = {2};
    for (uint32_t round = 0; round < 120; round++) {
        uint64_t to[GROUP_WORDS], from[GROUP_WORDS], wanted[GROUP_WORDS], got[GROUP_WORDS];
        random_group(&random, to);
        random_group(&random, from);
        const cdr_combination how = (cdr_combination)(round % 4);
        const uint32_t blocks = round < 4 ? 0 : round < 8 ? UINT32_MAX : rng_next(&random);
        uint32_t filled = 0;
        for (uint32_t i = 0; i < GROUP_WORDS; i++) {
            const uint64_t results[] = {[CDR_COPY] = from[i],
                [CDR_AND] = to[i] & from[i],
                [CDR_AND_NOT] = to[i] & ~from[i],
                [CDR_OR] = to[i] | from[i]};
            const uint32_t bit = blocks & UINT32_C(1) << i / CDR_KERNEL_WORDS;
            wanted[i] = bit ? results[how] : to[i];
            filled |= wanted[i] ? bit : 0;
        }
        for (int set = 0; set < 2; set++) {
            memcpy(got, to, sizeof got);
            CHECK_EQ(sets[set].combine(how, got, from, blocks), filled);
            CHECK(memcmp(got, wanted, sizeof got) == 0);
        }
    }
}

static void compare_sees_any_one_bit(void)
{
    rng random = {3};
    uint64_t group[GROUP_WORDS], pool[GROUP_WORDS];
    uint32_t places[CDR_KERNEL_GROUP];
    random_group(&random, group);
    for (size_t i = 0; i < CDR_KERNEL_GROUP; i++) {
        places[i] = (uint32_t)(i * 7 + 3) % CDR_KERNEL_GROUP;
        memcpy(pool + places[i] * CDR_KERNEL_WORDS, group + i * CDR_KERNEL_WORDS, BLOCK_BITS / 8);
    }
    for (uint32_t bit = 0; bit < GROUP_WORDS * 64; bit += 3) {
        const uint32_t block = UINT32_C(1) << bit / BLOCK_BITS;
        group[bit / 64] ^= cdr_bit(bit);
        for (int set = 0; set < 2; set++) {
            uint8_t words[CDR_KERNEL_GROUP] = {0}, wanted[CDR_KERNEL_GROUP] = {0};
            CHECK_EQ(sets[set].compare(group, pool, places, ~block, words), 0);
            CHECK(memcmp(words, wanted, sizeof words) == 0);
            wanted[bit / BLOCK_BITS] = (uint8_t)(1U << bit / 64 % CDR_KERNEL_WORDS);
            CHECK_EQ(sets[set].compare(group, pool, places, UINT32_MAX, words), block);
            CHECK(memcmp(words, wanted, sizeof words) == 0);
        }
        group[bit / 64] ^= cdr_bit(bit);
    }
}

static void check_block(const uint64_t *block, uint32_t base)
{
    uint32_t wanted[BLOCK_BITS], count = 0, runs = 0;
    for (uint32_t bit = 0; bit < BLOCK_BITS; bit++) {
        CHECK(sets[0].rank(block, bit) == count && sets[1].rank(block, bit) == count);
        if (cdr_bits_test(block, bit)) {
            runs += bit == 0 || !cdr_bits_test(block, bit - 1);
            wanted[count++] = base + bit;
        }
    }
    for (int set = 0; set < 2; set++) {
        CHECK_EQ(sets[set].census(block).bits, count);
        CHECK_EQ(sets[set].census(block).runs, runs);
        uint32_t got[BLOCK_BITS + 2 * CDR_EXPAND_SLACK];
        memset(got, 0xFF, sizeof got);
        sets[set].expand(block, count, base, got);
        CHECK(memcmp(got, wanted, count * sizeof *got) == 0);
        for (uint32_t i = CDR_EXPAND_SLACK; i < 2 * CDR_EXPAND_SLACK; i++)
            CHECK_EQ(got[count + i], UINT32_MAX);
    }
}

static void counts_and_expansions_agree_with_the_bits(void)
{
    rng random = {4};
    uint64_t block[CDR_KERNEL_WORDS];
    for (int byte = 0; byte < 256; byte++) {
        memset(block, byte, sizeof block);
        check_block(block, CADRE_MAX_SLOTS - (byte % 2 ? BLOCK_BITS : 0));
    }
    for (int round = 0; round < 1000; round++) {
        random_block(&random, block);
        check_block(block, rng_below(&random, 1 << 22) * BLOCK_BITS);
    }
}

/* Otherwise the other tests could compare the portable set with itself. */
static void the_best_set_is_the_processors(void)
{
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
    CHECK_CONTAINS(sets[1].name, avx2 ? "AVX2" : sets[0].name);
    CHECK_EQ(sets[1].combine != sets[0].combine, avx2);
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
    CHECK_CONTAINS(sets[1].name, "NEON");
    CHECK(sets[1].combine != sets[0].combine);
#endif
}

int main(void)
{
    sets[0] = cdr_kernels_portable();
    sets[1] = cdr_kernels_best();
    printf("kernels: %s and %s\n", sets[0].name, sets[1].name);
    RUN(the_best_set_is_the_processors);
    RUN(newer_compares_all_64_bits);
    RUN(combine_touches_only_the_chosen_blocks);
    RUN(compare_sees_any_one_bit);
    RUN(counts_and_expansions_agree_with_the_bits);
    return 0;
}
