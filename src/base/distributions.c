/* Distributions over a stream. They use the four exact operations and <cadre/maths.h> alone, and
 * are never inlined in a header, where the caller's flags could fuse them. */
#include "base/wide.h"

#include <cadre/maths.h>
#include <cadre/random.h>
#include <float.h>
#include <string.h>

/* 0.0 / 0.0 has a sign that depends on the processor. */
static double chance_nan(void)
{
    return cadre_log(-1);
}

static bool chance_is_finite(double x)
{
    return x >= -DBL_MAX && x <= DBL_MAX;
}

static uint64_t chance_u64(cadre_random *random)
{
    const uint64_t high = cadre_random_u32(random);
    return high << 32 | cadre_random_u32(random);
}

/* An odd multiple of 2^-53, so neither 0 nor 1, and symmetric about a half. */
static double chance_inside(cadre_random *random)
{
    return (double)(int64_t)(chance_u64(random) >> 11 | 1) * 0x1p-53;
}

int64_t cadre_random_between(cadre_random *random, int64_t low, int64_t high)
{
    const uint64_t span = low < high ? (uint64_t)high - (uint64_t)low : 0;
    if (span < UINT32_MAX)
        return low + cadre_random_below(random, (uint32_t)span + 1);
    uint64_t offset;
    do
        offset = chance_u64(random) >> cdr_leading_zeros(span);
    while (offset > span);
    /* The sum is in range, but the offset alone may not be. */
    return low + (int64_t)(offset / 2) + (int64_t)(offset / 2) + (int64_t)(offset % 2);
}

/* `part` of the way from `low` to `high`, which rounding may reach. */
static double chance_interpolate(double low, double high, double part)
{
    if (!chance_is_finite(low) || !chance_is_finite(high))
        return chance_nan();
    if (low >= high)
        return low;
    const double width = high - low;
    return width <= DBL_MAX ? low + width * part : low * (1 - part) + high * part;
}

/* What rounds up to `high` wraps round to `low`, which rounding leaves short by about as much. */
double cadre_random_uniform(cadre_random *random, double low, double high)
{
    const double value = chance_interpolate(low, high, cadre_random_double(random));
    return value >= high ? low : value;
}

float cadre_random_uniformf(cadre_random *random, float low, float high)
{
    const float value = (float)chance_interpolate(low, high, cadre_random_u32(random) * 0x1p-32);
    return value >= high ? low : value;
}

/* Kinderman and Monahan's ratio of uniforms: v / u is normal where its square is at most -4 ln u.
 * Two tangents to the logarithm decide most points without it. It is quicker than Box and Muller's
 * method, which needs a logarithm, a root and a cosine for each draw. */
static double chance_standard_normal(cadre_random *random)
{
    const double width = 1.7155277699214136; /* root(8 / e) */
    const double inner = 5.1361016667509659; /* 4 e^0.25 */
    const double outer = 1.0369610425835659; /* 4 e^-1.35 */
    for (;;) {
        const double u = chance_inside(random);
        const double x = width * (chance_inside(random) - 0.5) / u;
        if (x * x <= 5 - inner * u || (x * x < outer / u + 1.4 && x * x <= -4 * cadre_log(u)))
            return x;
    }
}

double cadre_random_normal(cadre_random *random, double mean, double deviation)
{
    const double x = chance_standard_normal(random);
    if (!chance_is_finite(mean) || !chance_is_finite(deviation) || deviation < 0)
        return chance_nan();
    return mean + deviation * x;
}

double cadre_random_exponential(cadre_random *random, double rate)
{
    const double x = -cadre_log(chance_inside(random));
    if (rate > 0)
        return x / rate;
    return rate == 0 ? cadre_exp(DBL_MAX) : chance_nan();
}

/* Walks up the distribution until it has passed a uniform draw. */
static uint64_t chance_small_poisson(cadre_random *random, double mean)
{
    double left = cadre_random_double(random);
    /* e^-mean is at least this, so a rare event seldom needs it. */
    if (left < 1 - mean)
        return 0;
    const double first = cadre_exp(-mean);
    for (;;) {
        double chance = first;
        for (uint32_t k = 0; chance > 0x1p-64; k++) {
            if (left < chance)
                return k;
            left -= chance;
            chance *= mean / (k + 1);
        }
        /* Rounding has left the sum short of the draw. */
        left = cadre_random_double(random);
    }
}

/* k ln(k / mean) - excess, where k = mean + excess. Near the mean its terms would cancel, so there
 * it is a series. */
static double chance_deviance(double mean, double excess)
{
    const double k = mean + excess, v = excess / (k + mean);
    if (v * v > 0.01)
        return k * cadre_log(k / mean) - excess;
    double series = 0;
    for (int32_t odd = 17; odd >= 3; odd -= 2)
        series = (series + 1.0 / odd) * (v * v);
    return excess * v + 2 * k * v * series;
}

/* The chance of the count `k`, which is `excess` above the mean, but to more places. */
static double chance_of_count(double mean, double k, double excess)
{
    if (k < 16) {
        double chance = cadre_exp(-mean);
        for (int32_t i = 1; i <= (int32_t)k; i++)
            chance *= mean / i;
        return chance;
    }
    /* Stirling's series for what ln k! has above k ln k - k. */
    const double r = 1 / (k * k);
    const double series = 1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680)));
    const double stirling = 0.5 * cadre_log(6.283185307179586 * k) + series / k;
    return cadre_exp(-chance_deviance(mean, excess) - stirling);
}

/* Hoermann's transformed rejection with a squeeze (PTRS, 1993), for a mean of 10 or more. Counts
 * are taken from the mean's whole part, so that none is lost where a double has gaps. */
static uint64_t chance_large_poisson(cadre_random *random, double mean)
{
    const int64_t whole = (int64_t)mean;
    const double fraction = mean - (double)whole;
    const double b = 0.931 + 2.53 * cadre_exp(0.5 * cadre_log(mean));
    const double a = 0.02483 * b - 0.059;
    for (;;) {
        const double u = chance_inside(random) - 0.5, v = chance_inside(random);
        const double edge = u < 0 ? 0.5 + u : 0.5 - u;
        const double reach = (2 * a / edge + b) * u + fraction + 0.43;
        if (reach < -(double)whole || reach >= 0x1p61)
            continue;
        const int64_t step = (int64_t)reach - (reach < (double)(int64_t)reach);
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
            return (uint64_t)(whole + step);
        const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (height <= chance_of_count(mean, (double)(whole + step), (double)step - fraction))
            return (uint64_t)(whole + step);
    }
}

uint64_t cadre_random_poisson(cadre_random *random, double mean)
{
    if (mean >= 10)
        return chance_large_poisson(random, CDR_MIN(mean, 0x1p62));
    return chance_small_poisson(random, mean > 0 ? mean : 0);
}

/* A weight as it counts: itself, or its ratio to `unit` if there is one. */
static double chance_share(double weight, double unit)
{
    if (!(weight > 0))
        return 0;
    return unit == 0 ? weight : weight == unit ? 1 : weight / unit;
}

static double chance_total(const double *weights, uint32_t count, double unit)
{
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += chance_share(weights[i], unit);
    return total;
}

uint32_t cadre_random_choice(cadre_random *random, const double *weights, uint32_t count)
{
    const double part = cadre_random_double(random);
    double unit = 0, total = chance_total(weights, count, unit);
    if (total > DBL_MAX || total < 0x1p-900) {
        for (uint32_t i = 0; i < count; i++)
            unit = weights[i] > unit ? weights[i] : unit;
        total = chance_total(weights, count, unit);
    }
    /* This rounds to less than a positive total, which the same additions reach again. */
    const double mark = part * total;
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += chance_share(weights[i], unit);
        if (mark < sum)
            return i;
    }
    return count;
}

CDR_INLINE void chance_swap(unsigned char *a, unsigned char *b, size_t size)
{
    uint64_t first, second;
    memcpy(&first, a, size);
    memcpy(&second, b, size);
    memcpy(a, &second, size);
    memcpy(b, &first, size);
}

void cadre_random_shuffle(cadre_random *random, void *items, uint32_t count, size_t size)
{
    /* A copy stays in registers, where the items' bytes might be the stream's own. */
    cadre_random stream = *random;
    for (; count > 1; count--) {
        unsigned char *last = (unsigned char *)items + (count - 1) * size;
        unsigned char *other = (unsigned char *)items + cadre_random_below(&stream, count) * size;
        size_t at = 0;
        for (; size - at >= 8; at += 8)
            chance_swap(last + at, other + at, 8);
        for (; size - at >= 4; at += 4)
            chance_swap(last + at, other + at, 4);
        for (; at < size; at++)
            chance_swap(last + at, other + at, 1);
    }
    *random = stream;
}
