/* The elementary functions: their error, their edges, and that no mode changes them.
 * `test_base_maths N` measures the error over N arguments. */
#include "check.h"
#include "maths_checksum.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define STATED_ERROR 0.52

#define PI 0x1.921fb54442d18p+1

static bool same(double got, double wanted)
{
    return bits_of(got) == (isnan(wanted) ? UINT64_C(0x7FF8000000000000) : bits_of(wanted));
}

static bool same_float(float got, double wanted)
{
    return bits_of_float(got) == (isnan(wanted) ? 0x7FC00000 : bits_of_float((float)wanted));
}

/* Worked out with 2,000 bits. Among them is the double nearest to a multiple of pi / 2. */
static void hard_cases_round_correctly(void)
{
    CHECK(same(cadre_sin(0x1p+0), 0x1.aed548f090ceep-1));
    CHECK(same(cadre_sin(0x1.921fb54442d18p+1), 0x1.1a62633145c07p-53));
    CHECK(same(cadre_sin(0x1.0f0cf064dd592p+73), -0x1.b453ab76bf397p-1));
    CHECK(same(cadre_sin(0x1.fffffffffffffp+1023), 0x1.452fc98b34e97p-8));
    CHECK(same(cadre_sin(0x1.6ac5b262ca1ffp+850), -0x1.14ae72e6ba22fp-60));
    CHECK(same(cadre_sin(-0x0.0000000000001p-1022), -0x0.0000000000001p-1022));
    CHECK(same(cadre_cos(0x1p+0), 0x1.14a280fb5068cp-1));
    CHECK(same(cadre_cos(0x1.921fb54442d18p+0), 0x1.1a62633145c07p-54));
    CHECK(same(cadre_cos(0x1.0f0cf064dd592p+73), 0x1.0be2cef01c8f4p-1));
    CHECK(same(cadre_cos(0x1.fffffffffffffp+1023), -0x1.fffe62ecfab75p-1));
    CHECK(same(cadre_cos(0x1.6ac5b262ca1ffp+849), -0x1.14ae72e6ba22fp-61));
    CHECK(same(cadre_exp(0x1p+0), 0x1.5bf0a8b145769p+1));
    CHECK(same(cadre_exp(-0x1.b7cdfd9d7bdbbp-34), 0x1.ffffffff24190p-1));
    CHECK(same(cadre_exp(0x1.62e3d70a3d70ap+9), 0x1.fe9ce5c4c52b4p+1023));
    CHECK(same(cadre_exp(-0x1.6280000000000p+9), 0x0.8bfe55de02338p-1022));
    CHECK(same(cadre_exp(-0x1.7400000000000p+9), 0x0.0000000000002p-1022));
    CHECK(same(cadre_log(0x1p+1), 0x1.62e42fefa39efp-1));
    CHECK(same(cadre_log(0x1.0000000000001p+0), 0x1.fffffffffffffp-53));
    CHECK(same(cadre_log(0x1.fffffffffffffp-1), -0x1.0000000000000p-53));
    CHECK(same(cadre_log(0x1.fffffffffffffp+1023), 0x1.62e42fefa39efp+9));
    CHECK(same(cadre_log(0x0.0000000000001p-1022), -0x1.74385446d71c3p+9));
}

#define CHECK_BOTH(name, wanted, ...)                \
    (CHECK(same(cadre_##name(__VA_ARGS__), wanted)), \
        CHECK(same_float(cadre_##name##f(__VA_ARGS__), wanted)))

static void edges_follow_the_c_standard(void)
{
    const float signs[] = {1, -1};
    for (uint32_t i = 0; i < 2; i++) {
        const float one = signs[i], zero = one * 0.0F, infinite = one * INFINITY;
        const float nan = copysignf(NAN, one);
        CHECK_BOTH(sin, zero, zero);
        CHECK_BOTH(sin, NAN, infinite);
        CHECK_BOTH(sin, NAN, nan);
        CHECK_BOTH(cos, 1, zero);
        CHECK_BOTH(cos, NAN, infinite);
        CHECK_BOTH(exp, 1, zero);
        CHECK_BOTH(exp, one > 0 ? INFINITY : 0, infinite);
        CHECK_BOTH(exp, one > 0 ? INFINITY : 0, one * 746);
        CHECK_BOTH(exp, NAN, nan);
        CHECK_BOTH(log, -INFINITY, zero);
        CHECK_BOTH(log, one > 0 ? 0 : NAN, one);
        CHECK_BOTH(log, one > 0 ? INFINITY : NAN, infinite);
        CHECK_BOTH(log, NAN, nan);
        CHECK_BOTH(atan2, zero, zero, 0.0F);
        CHECK_BOTH(atan2, one * PI, zero, -0.0F);
        CHECK_BOTH(atan2, one * PI, zero, -1);
        CHECK_BOTH(atan2, one * PI / 2, one, -0.0F);
        CHECK_BOTH(atan2, one * PI / 4, one, 1);
        CHECK_BOTH(atan2, zero, one * FLT_MAX, INFINITY);
        CHECK_BOTH(atan2, one * PI, one * FLT_MAX, -INFINITY);
        CHECK_BOTH(atan2, one * PI / 2, infinite, -FLT_MAX);
        CHECK_BOTH(atan2, one * PI / 4, infinite, INFINITY);
        CHECK_BOTH(atan2, one * 0x1.2d97c7f3321d2p+1, infinite, -INFINITY);
        CHECK_BOTH(atan2, NAN, nan, 1);
        CHECK_BOTH(atan2, NAN, zero, nan);
    }
}

/* Not every C library is right for huge angles, and one platform speaks for all. */
#if defined(__GLIBC__) && LDBL_MANT_DIG >= 64

/* In units of the last place of a format with these limits from <float.h>. */
static double error_of(double got, long double wanted, int digits, int least, double greatest)
{
    if (isnan(wanted) || isnan(got))
        return isnan(wanted) && isnan(got) ? 0 : INFINITY;
    if (isinf(got))
        return wanted / copysign(greatest, got) > 1 ? 0 : INFINITY;
    int exponent = 0;
    if (frexpl(wanted, &exponent) == 0 || exponent < least)
        exponent = least;
    return (double)fabsl(ldexpl(got - wanted, digits - exponent));
}

static void errors_stay_within_the_stated_bound(unsigned long count)
{
    const char *const names[] = {"sin", "cos", "atan2", "exp", "log"};
    double worst[5] = {0}, worst_float[5] = {0};
    cadre_random dice = cadre_random_make(2);
    for (unsigned long i = 0; i < count; i++) {
        const double x = any_double(&dice), y = any_double(&dice);
        const double got[] = {
            cadre_sin(x), cadre_cos(x), cadre_atan2(y, x), cadre_exp(x), cadre_log(x)};
        const long double wanted[] = {sinl(x), cosl(x), atan2l(y, x), expl(x), logl(x)};
        const float a = any_float(&dice), b = any_float(&dice);
        const float got_float[] = {
            cadre_sinf(a), cadre_cosf(a), cadre_atan2f(b, a), cadre_expf(a), cadre_logf(a)};
        const double c = a, d = b;
        const double wanted_float[] = {sin(c), cos(c), atan2(d, c), exp(c), log(c)};
        for (uint32_t k = 0; k < 5; k++) {
            worst[k] =
                fmax(worst[k], error_of(got[k], wanted[k], DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX));
            worst_float[k] = fmax(worst_float[k],
                error_of(got_float[k], wanted_float[k], FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX));
        }
    }
    for (uint32_t k = 0; k < 5; k++) {
        printf("%-5s double %.4f, float %.4f\n", names[k], worst[k], worst_float[k]);
        CHECK(worst[k] <= STATED_ERROR && worst_float[k] <= STATED_ERROR);
    }
}

#else
#define errors_stay_within_the_stated_bound(count) (void)(count)
#endif

static void the_rounding_mode_changes_nothing(void)
{
#ifdef FE_UPWARD
    (void)fesetround(FE_UPWARD);
#endif
    const uint64_t checksum = maths_checksum();
    (void)fesetround(FE_TONEAREST);
    if (checksum != MATHS_CHECKSUM)
        check_failed(__FILE__, __LINE__, "the checksum is %016llX", (unsigned long long)checksum);
}

int main(int argc, char **argv)
{
    RUN(hard_cases_round_correctly);
    RUN(edges_follow_the_c_standard);
    errors_stay_within_the_stated_bound(argc > 1 ? strtoul(argv[1], NULL, 10) : 20000);
    RUN(the_rounding_mode_changes_nothing);
    return 0;
}
