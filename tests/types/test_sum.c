/* The exact sum, against integer arithmetic and against one addition, which rounds correctly. */
#include "check.h"

#include <float.h>
#include <math.h>

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double sum_of(const double *terms, uint32_t count)
{
    cadre_sum sum = {{0}};
    for (uint32_t i = 0; i < count; i++)
        cadre_sum_add(&sum, terms[i]);
    return cadre_sum_value(&sum);
}

#define SUM(...) sum_of((const double[]){__VA_ARGS__}, LENGTH(((const double[]){__VA_ARGS__})))
#define CHECK_SAME(got, wanted) CHECK_EQ(bits_of(got), bits_of(wanted))

static double any_finite(rng *random, uint32_t exponent)
{
    const uint64_t high = rng_next(random), bits = high << 32 | rng_next(random);
    /* Few bits make ties likely. */
    const uint64_t kept = bits & ~UINT64_C(0) << rng_below(random, 53);
    return from_bits((kept & ~(UINT64_C(0x7FF) << 52)) | (uint64_t)(exponent % 0x7FF) << 52);
}

static void edges(void)
{
    CHECK_SAME(sum_of(NULL, 0), 0.0);
    CHECK_SAME(SUM(-0.0, -0.0), 0.0);
    CHECK_SAME(SUM(1e308, 1e308, 1, -1e308, -1e308), 1.0);
    CHECK_SAME(SUM(0x1p-1074, 0x1p-1074, -0x1p-1022), -0x0.ffffffffffffep-1022);
    CHECK_SAME(SUM(1, 0x1p-53), 1.0);
    CHECK_SAME(SUM(1, 0x1p-53, 0x1p-1074), 0x1.0000000000001p0);
    CHECK_SAME(SUM(-1, -0x1p-52, -0x1p-53), -0x1.0000000000002p0);
    CHECK_SAME(SUM(DBL_MAX, 0x1p970, -0x1p-1074), DBL_MAX);
    CHECK_SAME(SUM(DBL_MAX, 0x1p970), INFINITY);
    CHECK_SAME(SUM(-DBL_MAX, -DBL_MAX), -INFINITY);
    CHECK_SAME(SUM(INFINITY, -DBL_MAX, -DBL_MAX, INFINITY), INFINITY);
    CHECK_SAME(SUM(1, -INFINITY), -INFINITY);
    CHECK(isnan(SUM(INFINITY, -INFINITY)));
    CHECK_SAME(SUM(-NAN, INFINITY), SUM(1, NAN));
    CHECK(isnan(SUM(1, NAN)));
}

static void it_holds_its_most_terms(void)
{
    cadre_sum up = {{0}}, down = {{0}};
    cadre_sum_add(&up, 0x1.fffffffffffffp0);
    cadre_sum_add(&down, -DBL_MAX);
    for (uint32_t i = 0; i < 45; i++) {
        cadre_sum_merge(&up, &up);
        cadre_sum_merge(&down, &down);
    }
    CHECK_SAME(cadre_sum_value(&up), 0x1.fffffffffffffp45);
    CHECK_SAME(cadre_sum_value(&down), -INFINITY);
}

static void two_terms_round_as_an_addition_does(void)
{
    rng random = {1};
    for (uint32_t i = 0; i < 20000; i++) {
        const uint32_t exponent = i % 4 == 0 ? 0x7FF - 60 + i % 120 : rng_below(&random, 0x7FF);
        const double a = any_finite(&random, exponent);
        const double b = any_finite(&random, exponent + rng_below(&random, 60));
        const double noise = any_finite(&random, rng_next(&random));
        CHECK_SAME(SUM(noise, a, b, -noise), a + b + 0.0);
    }
}

static void any_order_and_grouping_give_the_same_bytes(void)
{
    rng random = {2};
    for (uint32_t round = 0; round < 300; round++) {
        const double scale = from_bits((uint64_t)(1 + rng_below(&random, 1950)) << 52);
        double terms[100];
        int64_t total = 0;
        cadre_sum forward = {{0}}, parts[3] = {{{0}}};
        for (uint32_t i = 0; i < LENGTH(terms); i++) {
            const int64_t whole =
                (int32_t)rng_next(&random) * (INT64_C(1) << rng_below(&random, 25));
            total += whole;
            terms[i] = (double)whole * scale;
            cadre_sum_add(&forward, terms[i]);
        }
        for (uint32_t i = LENGTH(terms); i > 0; i--)
            cadre_sum_add(&parts[rng_below(&random, 3)], terms[i - 1]);
        cadre_sum_merge(&parts[2], &parts[0]);
        cadre_sum_merge(&parts[1], &parts[2]);
        CHECK(memcmp(&forward, &parts[1], sizeof forward) == 0);
        CHECK_SAME(cadre_sum_value(&forward), (double)total * scale);
    }
}

int main(void)
{
    RUN(edges);
    RUN(it_holds_its_most_terms);
    RUN(two_terms_round_as_an_addition_does);
    RUN(any_order_and_grouping_give_the_same_bytes);
    return 0;
}
