/* Streams against published words, and distributions against their laws. All is seeded.
 * `test_base_random N` takes N draws for each law. */
#include "check.h"
#include "maths_checksum.h"

#include <float.h>
#include <math.h>

#define BINS 48

static unsigned long draws = 60000;

/* The known answers of Random123, by D. E. Shaw Research. */
static void philox_gives_the_published_words(void)
{
    const struct {
        uint64_t key, low, high;
        cadre_impl_words words;
    } known[] = {{0, 0, 0, {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}},
        {UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}},
        {0x299F31D0A4093822, 0x85A308D3243F6A88, 0x0370734413198A2E,
            {0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}}};
    for (uint32_t i = 0; i < LENGTH(known); i++) {
        const cadre_impl_words got = cadre_impl_philox(known[i].key, known[i].low, known[i].high);
        CHECK(memcmp(&got, &known[i].words, sizeof got) == 0);
    }
}

static void a_stream_is_its_counters_in_order(void)
{
    cadre_random dice = cadre_random_make(0x123456789);
    dice.stream = 0xABCDEF012;
    for (uint64_t block = 0; block < 5; block++) {
        const cadre_impl_words words = cadre_impl_philox(0x123456789, block, 0xABCDEF012);
        CHECK_EQ(cadre_random_u32(&dice), words.a);
        CHECK_EQ((cadre_random_u32)(&dice), words.b);
        cadre_random copy = dice, another = dice;
        CHECK((cadre_random_float)(&copy) == (float)(words.c >> 8) / 16777216);
        CHECK((cadre_random_double)(&another) == words.c * 0x1p-32 + (words.d >> 11) * 0x1p-53);
        CHECK_EQ((cadre_random_below)(&dice, 16), words.c >> 28);
        CHECK_EQ(cadre_random_u32(&dice), words.d);
    }
}

/* Pearson's test, with a bound that a true law passes but for one time in a million. A bin that
 * can hold nothing must be empty. */
static void check_fit(const char *law, const uint32_t *counts, const double *chances, uint32_t bins)
{
    double sum = 0, freedom = -1;
    for (uint32_t i = 0; i < bins; i++) {
        const double expected = chances[i] * (double)draws;
        CHECK(expected > 0 || counts[i] == 0);
        if (expected >= 5) {
            sum += (counts[i] - expected) * (counts[i] - expected) / expected;
            freedom++;
        } else {
            CHECK(counts[i] < 25);
        }
    }
    CHECK(freedom >= 1);
    const double spread = 2 / (9 * freedom);
    if (sum > freedom * pow(1 - spread + 4.75 * sqrt(spread), 3))
        check_failed(__FILE__, __LINE__, "%s: chi-square %g for %g degrees", law, sum, freedom);
}

static void check_even(const char *law, const uint32_t *counts, uint32_t bins)
{
    double chances[BINS];
    for (uint32_t i = 0; i < bins; i++)
        chances[i] = 1.0 / bins;
    check_fit(law, counts, chances, bins);
}

/* `bin` draws a number, which is to be uniform from 0 up to `bins`. */
#define CHECK_EVEN(bins, bin)                       \
    do {                                            \
        uint32_t counts[BINS] = {0};                \
        for (unsigned long i = 0; i < draws; i++) { \
            const double drawn = (double)(bin);     \
            CHECK(drawn >= 0 && drawn < (bins));    \
            counts[(uint32_t)drawn]++;              \
        }                                           \
        check_even(#bin, counts, bins);             \
    } while (0)

static void uniform_draws_are_even(void)
{
    cadre_random dice = cadre_random_make(3);
    CHECK_EVEN(37, cadre_random_below(&dice, 37));
    CHECK_EVEN(32, cadre_random_float(&dice) * 32);
    CHECK_EVEN(32, cadre_random_double(&dice) * 32);
    CHECK_EVEN(11, cadre_random_between(&dice, -5, 5) + 5);
    CHECK_EVEN(2, INT64_MAX - cadre_random_between(&dice, INT64_MAX - 1, INT64_MAX));
    CHECK_EVEN(16, cadre_random_between(&dice, 0, UINT32_MAX) >> 28);
    CHECK_EVEN(5, cadre_random_between(&dice, 0, (INT64_C(5) << 60) - 1) >> 60);
    CHECK_EVEN(16, (uint64_t)cadre_random_between(&dice, INT64_MIN, INT64_MAX) >> 60);
    CHECK_EVEN(20, cadre_random_uniform(&dice, -7, 13) + 7);
    CHECK_EVEN(20, cadre_random_uniformf(&dice, -7, 13) + 7.0);
    CHECK_EVEN(8, cadre_random_uniform(&dice, -DBL_MAX, DBL_MAX) / DBL_MAX * 4 + 4);
    /* Ranges that hold only four numbers. */
    CHECK_EVEN(4, cadre_random_uniform(&dice, 0x1p52, 0x1p52 + 4) - 0x1p52);
    CHECK_EVEN(4, cadre_random_uniformf(&dice, 0x1p23F, 0x1p23F + 4) - 0x1p23F);
}

/* Without rejection, multiples of three would come twice as often as the rest. */
static void a_large_bound_has_no_bias_and_takes_one_word(void)
{
    cadre_random dice = cadre_random_make(4);
    CHECK_EVEN(3, cadre_random_below(&dice, UINT32_C(3) << 30) % 3);
    CHECK_EVEN(3, cadre_random_below(&dice, UINT32_C(3) << 30) >> 30);
    CHECK_EQ(dice.position, 2 * draws);
}

static double normal_below(double x)
{
    return erfc(-x / sqrt(2)) / 2;
}

static uint32_t clamped_bin(double position)
{
    return (uint32_t)fmin(fmax(position, 0), BINS - 1);
}

/* In bins of a fifth of a deviation, so that the tails have their own. */
static void check_normal(const char *law, const uint32_t *counts)
{
    double chances[BINS];
    for (uint32_t i = 0; i < BINS; i++)
        chances[i] = normal_below((i + 1 - BINS / 2.0) / 5) - normal_below((i - BINS / 2.0) / 5);
    check_fit(law, counts, chances, BINS);
}

static void normal_and_exponential_draws_follow_their_laws(void)
{
    cadre_random dice = cadre_random_make(5);
    CHECK_EVEN(BINS, normal_below((cadre_random_normal(&dice, 3, 2) - 3) / 2) * BINS);
    CHECK_EVEN(BINS, exp(-cadre_random_exponential(&dice, 0.25) * 0.25) * BINS);
    uint32_t tails[BINS] = {0};
    for (unsigned long i = 0; i < draws; i++)
        tails[clamped_bin(cadre_random_normal(&dice, BINS / 2.0, 5))]++;
    check_normal("normal", tails);
}

static void poisson_draws_follow_their_law(void)
{
    cadre_random dice = cadre_random_make(6);
    const double means[] = {0.02, 0.9, 4.5, 9.99, 10, 15.5, 33.3, 1000.25, 1e6};
    for (uint32_t m = 0; m < LENGTH(means); m++) {
        const double mean = means[m], width = ceil(sqrt(mean) / 5);
        const double first = fmax(floor(mean - width * BINS / 2), 0);
        uint32_t counts[BINS] = {0};
        double chances[BINS] = {0};
        for (uint32_t k = (uint32_t)first; k < first + width * BINS; k++)
            chances[clamped_bin((k - first) / width)] +=
                exp(k * log(mean) - mean - lgamma(k + 1.0));
        for (uint32_t i = 0; i < BINS; i++)
            chances[i] += DBL_MIN;
        for (unsigned long i = 0; i < draws; i++)
            counts[clamped_bin(((double)cadre_random_poisson(&dice, mean) - first) / width)]++;
        check_fit("Poisson", counts, chances, BINS);
    }
}

static void huge_poisson_means_are_normal_and_reach_every_count(void)
{
    cadre_random dice = cadre_random_make(7);
    const double means[] = {1e12, 1e18, INFINITY};
    for (uint32_t m = 0; m < LENGTH(means); m++) {
        const double mean = fmin(means[m], 0x1p62);
        uint32_t counts[BINS] = {0}, endings[8] = {0};
        for (unsigned long i = 0; i < draws; i++) {
            const int64_t k = (int64_t)cadre_random_poisson(&dice, means[m]);
            counts[clamped_bin((double)(k - (int64_t)mean) / sqrt(mean) * 5 + BINS / 2.0)]++;
            endings[k % 8]++;
        }
        check_normal("Poisson", counts);
        check_even("Poisson's last bits", endings, 8);
    }
}

static void choices_follow_their_weights(void)
{
    const struct {
        double weights[6], chances[6];
    } cases[] = {{{1, 0, 2, 5, 2, 0}, {0.1, 0, 0.2, 0.5, 0.2, 0}},
        {{-1, 3, NAN, 1, -INFINITY, 0}, {0, 0.75, 0, 0.25, 0, 0}},
        {{DBL_MAX, DBL_MAX, 0, DBL_MAX / 2, 0, 0}, {0.4, 0.4, 0, 0.2, 0, 0}},
        {{0x1p-1074, 0, 0x3p-1074, 0, 0, 0}, {0.25, 0, 0.75, 0, 0, 0}},
        {{DBL_MAX, INFINITY, 1, NAN, 0, INFINITY}, {0, 0.5, 0, 0, 0, 0.5}}};
    cadre_random dice = cadre_random_make(8);
    for (uint32_t c = 0; c < LENGTH(cases); c++) {
        uint32_t counts[7] = {0};
        for (unsigned long i = 0; i < draws; i++)
            counts[cadre_random_choice(&dice, cases[c].weights, 6)]++;
        CHECK_EQ(counts[6], 0);
        check_fit("choice", counts, cases[c].chances, 6);
    }
}

/* Shuffles four items of 15 bytes, and gives the number of their order. */
static uint32_t shuffled_order(cadre_random *dice)
{
    unsigned char items[4][15];
    for (uint32_t i = 0; i < sizeof items; i++)
        items[i / 15][i % 15] = (unsigned char)i;
    cadre_random_shuffle(dice, items, 4, sizeof items[0]);
    uint32_t order = 0, seen = 0;
    for (uint32_t i = 0; i < 4; i++) {
        for (uint32_t at = 0; at < 15; at++)
            CHECK_EQ(items[i][at], items[i][0] + at);
        seen |= 1U << items[i][0] / 15;
        order *= 4 - i;
        for (uint32_t later = i + 1; later < 4; later++)
            order += items[later][0] < items[i][0];
    }
    CHECK_EQ(seen, 15);
    return order;
}

static void every_order_is_as_likely(void)
{
    cadre_random dice = cadre_random_make(9);
    CHECK_EVEN(24, shuffled_order(&dice));
    CHECK_EQ(dice.position, 3 * draws);
}

static void bad_parameters_have_their_stated_results(void)
{
    cadre_random dice = cadre_random_make(10);
    const uint64_t nan = UINT64_C(0x7FF8000000000000);
    CHECK_EQ(cadre_random_below(&dice, 0), 0);
    CHECK_EQ(cadre_random_below(&dice, 1), 0);
    CHECK_EQ(cadre_random_between(&dice, 4, 4), 4);
    CHECK_EQ(cadre_random_between(&dice, INT64_MAX, INT64_MIN), INT64_MAX);
    CHECK(cadre_random_uniform(&dice, 2, 2) == 2 && cadre_random_uniform(&dice, 3, 2) == 3);
    CHECK(cadre_random_uniformf(&dice, 2, 2) == 2 && cadre_random_uniformf(&dice, 3, 2) == 3);
    CHECK(bits_of(cadre_random_uniform(&dice, 0, INFINITY)) == nan);
    CHECK(bits_of(cadre_random_uniform(&dice, NAN, 1)) == nan);
    CHECK(isnan(cadre_random_uniformf(&dice, -INFINITY, 1)));
    CHECK(cadre_random_normal(&dice, 7, 0) == 7);
    CHECK(bits_of(cadre_random_normal(&dice, 0, -1)) == nan);
    CHECK(bits_of(cadre_random_normal(&dice, 0, NAN)) == nan);
    CHECK(bits_of(cadre_random_normal(&dice, INFINITY, 1)) == nan);
    CHECK(cadre_random_exponential(&dice, 0) == INFINITY);
    CHECK(cadre_random_exponential(&dice, -0.0) == INFINITY);
    CHECK(cadre_random_exponential(&dice, INFINITY) == 0);
    CHECK(bits_of(cadre_random_exponential(&dice, -1)) == nan);
    CHECK(bits_of(cadre_random_exponential(&dice, NAN)) == nan);
    CHECK_EQ(cadre_random_poisson(&dice, 0), 0);
    CHECK_EQ(cadre_random_poisson(&dice, -3), 0);
    CHECK_EQ(cadre_random_poisson(&dice, NAN), 0);
    const double hopeless[] = {0, -1, NAN};
    CHECK_EQ(cadre_random_choice(&dice, hopeless, 3), 3);
    CHECK_EQ(cadre_random_choice(&dice, NULL, 0), 0);
    const uint64_t position = dice.position;
    cadre_random_shuffle(&dice, NULL, 0, 4);
    CHECK_EQ(dice.position, position);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        draws = strtoul(argv[1], NULL, 10);
    RUN(philox_gives_the_published_words);
    RUN(a_stream_is_its_counters_in_order);
    RUN(uniform_draws_are_even);
    RUN(a_large_bound_has_no_bias_and_takes_one_word);
    RUN(normal_and_exponential_draws_follow_their_laws);
    RUN(poisson_draws_follow_their_law);
    RUN(huge_poisson_means_are_normal_and_reach_every_count);
    RUN(choices_follow_their_weights);
    RUN(every_order_is_as_likely);
    RUN(bad_parameters_have_their_stated_results);
    return 0;
}
