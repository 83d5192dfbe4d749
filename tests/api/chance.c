/* Random streams, distributions, and the maths that agrees everywhere. */
#include "check.h"

static void streams_repeat(void)
{
    cadre_random dice = cadre_random_make(0);
    CHECK(dice.key == 0 && dice.stream == 0 && dice.position == 0 && dice.rest[0] == 0);
    CHECK_EQ(cadre_random_u32(&dice), 0x6627E8D5);
    CHECK_EQ(cadre_random_below(&dice, 100), 88);
    CHECK(cadre_random_float(&dice) == 0xBC57AC / 16777216.0F);
    cadre_random copy = dice;
    CHECK(cadre_random_double(&dice) == (cadre_random_double)(&copy));
}

static void distributions_stay_in_their_ranges(void)
{
    cadre_random dice = cadre_random_make(1);
    const int64_t roll = cadre_random_between(&dice, 1, 6);
    CHECK(roll >= 1 && roll <= 6);
    CHECK_EQ(cadre_random_uniform(&dice, 4, 5), 4);
    CHECK_EQ(cadre_random_uniformf(&dice, 4, 5), 4);
    CHECK_EQ(cadre_random_normal(&dice, 10.5, 0.01), 10);
    CHECK(cadre_random_exponential(&dice, 2) > 0);
    CHECK_EQ(cadre_random_poisson(&dice, 1500000) / 1000000, 1);
    const double weights[] = {0, 3, 0};
    CHECK_EQ(cadre_random_choice(&dice, weights, 3), 1);
    int32_t cards[] = {1, 2, 4};
    cadre_random_shuffle(&dice, cards, 3, sizeof cards[0]);
    CHECK_EQ(cards[0] | cards[1] | cards[2], 7);
}

static void maths_has_fixed_results(void)
{
    CHECK(cadre_sin(1) == 0.8414709848078965 && cadre_sinf(1) == 0.84147098F);
    CHECK(cadre_cos(1) == 0.5403023058681398 && cadre_cosf(1) == 0.5403023F);
    CHECK(cadre_atan2(0, -1) == 3.141592653589793 && cadre_atan2f(0, -1) == 3.14159265F);
    CHECK(cadre_exp(1) == 2.718281828459045 && cadre_expf(1) == 2.71828183F);
    CHECK(cadre_log(2) == 0.6931471805599453 && cadre_logf(2) == 0.69314718F);
}

int main(void)
{
    RUN(streams_repeat);
    RUN(distributions_stay_in_their_ranges);
    RUN(maths_has_fixed_results);
    return 0;
}
