/* The elementary functions. Each takes its argument apart, works on integers, and rounds once.
 *
 * Floating-point code would be at the mercy of whoever compiles this file, in fused operations, x87
 * registers and -ffast-math, and of the thread's mode. Here a float and a double differ only in
 * their format and in the length of their polynomials. */
#include "base/maths_constants.h"
#include "base/wide.h"

#include <cadre/maths.h>
#include <string.h>

#define MATHS_TOP (UINT64_C(1) << 63)

#define MATHS_DOUBLE ((cdr_float_format){52, 1023, MATHS_TOP, UINT64_C(0x7FF0000000000000)})
#define MATHS_FLOAT ((cdr_float_format){23, 127, UINT64_C(0x80000000), UINT64_C(0x7F800000)})

typedef struct maths_polynomial {
    const uint64_t *terms;
    size_t count;
} maths_polynomial;

#define MATHS_TERMS(table) ((maths_polynomial){table, sizeof table / sizeof table[0]})
#define MATHS_POLYNOMIAL(name, format)                                 \
    ((format).fraction_bits == 52 ? MATHS_TERMS(maths_##name##_double) \
                                  : MATHS_TERMS(maths_##name##_float))

CDR_INLINE uint64_t maths_nan(cdr_float_format format)
{
    return format.infinity | UINT64_C(1) << (format.fraction_bits - 1);
}

CDR_INLINE uint64_t maths_one(cdr_float_format format)
{
    return (uint64_t)format.bias << format.fraction_bits;
}

/* Without a branch, since signs and quadrants cannot be predicted. */
CDR_INLINE uint64_t maths_negate_if(bool negative, uint64_t word)
{
    return (word ^ (0 - (uint64_t)negative)) + negative;
}

/* `z` times the polynomial of `z`, all in units of 2^-64. Where signs alternate, each term
 * outweighs those after it, so no step goes below zero. */
CDR_INLINE uint64_t maths_evaluate(maths_polynomial polynomial, bool alternates, uint64_t z)
{
    uint64_t rest = 0;
    CDR_UNROLLED
    for (size_t i = polynomial.count; i-- > 0;)
        rest = cdr_multiply_high(z, polynomial.terms[i] + (alternates ? 0 - rest : rest));
    return rest;
}

/* factor * (1 - z * P(z)) if P alternates, and otherwise factor * (1 + z * P(z)), where z is the
 * square of `x`, which is below 1. */
CDR_INLINE cdr_wide maths_series(maths_polynomial polynomial, bool alternates, cdr_wide x,
    cdr_wide factor)
{
    const uint64_t z = cdr_shift_down(cdr_multiply_high(x.bits, x.bits), -2 * x.scale);
    const uint64_t change =
        cdr_multiply_high(factor.bits, maths_evaluate(polynomial, alternates, z));
    return alternates ? cdr_wide_normal(factor.bits - change, factor.scale)
                      : cdr_wide_normal((factor.bits >> 1) + (change >> 1), factor.scale + 1);
}

/* `count` times a constant in units of 2^-64, and `rest`, which is at most half that constant. */
CDR_INLINE cdr_wide maths_after_multiple(uint32_t count, uint64_t constant, bool subtracts,
    cdr_wide rest)
{
    if (count == 0)
        return rest;
    const cdr_wide whole = cdr_wide_multiply(cdr_wide_normal(count, 64), (cdr_wide){constant, 0});
    const uint64_t part = cdr_shift_down(rest.bits, whole.scale + 1 - rest.scale);
    return cdr_wide_normal((whole.bits >> 1) + maths_negate_if(subtracts, part), whole.scale + 1);
}

/* An angle as the nearest number of right angles, and what it has more or less than that. */
typedef struct maths_angle {
    uint32_t quarters;
    bool less;
    cdr_wide rest;
} maths_angle;

CDR_INLINE uint64_t maths_window(uint32_t offset)
{
    const uint64_t *words = &maths_two_over_pi[offset / 64];
    return words[0] << offset % 64 | words[1] >> 1 >> (63 - offset % 64);
}

/* Payne and Hanek's reduction: earlier bits of 2 / pi would add whole turns, and later ones too
 * little to matter. No double is within 2^-62 right angles of a multiple, so the 126 bits after the
 * point leave 64 that count. */
CDR_INLINE maths_angle maths_reduce(cdr_wide x)
{
    if (x.scale < 0)
        return (maths_angle){0, false, x};
    const uint64_t significand = x.bits >> 11;
    const uint32_t offset = (uint32_t)x.scale + 9;
    const uint64_t middle = maths_window(offset + 64);
    const uint64_t carried = cdr_multiply_high(significand, maths_window(offset + 128));
    const uint64_t low = significand * middle + carried;
    const uint64_t high = significand * maths_window(offset) +
                          cdr_multiply_high(significand, middle) + (low < carried);

    const uint64_t less = high >> 61 & 1;
    const uint64_t first = (high << 2 | low >> 62) ^ (0 - less), second = low << 2 ^ (0 - less);
    const int32_t zeros = cdr_leading_zeros(first);
    const cdr_wide part = {first << zeros | second >> 1 >> (63 - zeros), -zeros};
    return (maths_angle){(uint32_t)((high >> 62) + less), less != 0,
        cdr_wide_multiply(part, (cdr_wide){MATHS_QUARTER_PI, 1})};
}

CDR_INLINE uint64_t maths_sine(uint64_t x, bool cosine, cdr_float_format format)
{
    const uint64_t magnitude = x & ~format.sign;
    if (CDR_UNLIKELY(magnitude >= format.infinity))
        return maths_nan(format);
    const maths_angle angle = maths_reduce(cdr_wide_unpack(magnitude, format));
    const uint32_t quarters = angle.quarters + cosine;

    /* After an odd number of right angles, the sine is the cosine of the rest. */
    const bool odd = quarters & 1;
    const maths_polynomial polynomial = {
        odd ? MATHS_POLYNOMIAL(cosine, format).terms : MATHS_POLYNOMIAL(sine, format).terms,
        MATHS_POLYNOMIAL(sine, format).count};
    const uint64_t kept = (uint64_t)odd - 1;
    const cdr_wide factor = {angle.rest.bits | ~kept, odd ? 0 : angle.rest.scale};
    const bool negative = (quarters >> 1 & 1) ^ (angle.less & !odd) ^ (x != magnitude && !cosine);
    return cdr_wide_pack(maths_series(polynomial, true, angle.rest, factor), format) |
           negative * format.sign;
}

/* The angle is some eighths of a turn, and the arctangent of at most tan(pi / 8). */
CDR_INLINE uint64_t maths_arctangent(uint64_t y, uint64_t x, cdr_float_format format)
{
    const uint64_t up = y & ~format.sign, along = x & ~format.sign;
    const uint64_t lesser = CDR_MIN(up, along), greater = CDR_MAX(up, along);
    if (CDR_UNLIKELY(greater > format.infinity))
        return maths_nan(format);

    bool diagonal = false;
    cdr_wide rest = {0, 0};
    if (lesser != 0 && (greater != format.infinity || lesser == greater)) {
        cdr_wide a = cdr_wide_unpack(lesser, format), b = cdr_wide_unpack(greater, format);
        const uint64_t half_a = cdr_shift_down(a.bits, b.scale - a.scale + 1), half_b = b.bits >> 1;
        diagonal = half_a > cdr_multiply_high(half_b, MATHS_TAN_EIGHTH_PI);
        if (diagonal) {
            a = cdr_wide_normal(half_b - half_a, 0);
            b = cdr_wide_normal(half_b + half_a, 0);
        }
        const cdr_wide tangent = cdr_wide_divide(a, b);
        rest = maths_series(MATHS_POLYNOMIAL(arctangent, format), true, tangent, tangent);
    }
    const bool steep = up > along, behind = x != along;
    const uint32_t ahead = steep ? 2U - diagonal : diagonal;
    const cdr_wide angle = maths_after_multiple(behind ? 4 - ahead : ahead, MATHS_QUARTER_PI,
        diagonal ^ steep ^ behind, rest);
    return cdr_wide_pack(angle, format) | (y & format.sign);
}

/* 2 to the power of x / ln 2, whose whole part is the result's exponent. */
CDR_INLINE uint64_t maths_exponential(uint64_t x, cdr_float_format format)
{
    const uint64_t magnitude = x & ~format.sign;
    const bool negative = x != magnitude;
    const cdr_wide size = cdr_wide_unpack(magnitude, format);
    if (CDR_UNLIKELY(size.scale > 10))
        return magnitude > format.infinity ? maths_nan(format) : negative ? 0 : format.infinity;
    if (CDR_UNLIKELY(size.scale < -60))
        return maths_one(format);

    const uint64_t carried = cdr_multiply_high(size.bits, MATHS_LOG2_E_LOW);
    const uint64_t low = size.bits * MATHS_LOG2_E_HIGH + carried;
    const uint64_t high = cdr_multiply_high(size.bits, MATHS_LOG2_E_HIGH) + (low < carried);
    /* Sixteen bits before the point, of which the product fills at most eleven. */
    const int32_t shift = 15 - size.scale;
    const uint64_t first = cdr_shift_down(high, shift);
    const uint64_t second = shift < 64 ? high << (64 - shift) | low >> shift : high >> (shift - 64);
    const uint64_t fraction = (first << 16 | second >> 48) ^ (0 - (uint64_t)negative);
    const int32_t whole = (int32_t)(first >> 48) ^ -(int32_t)negative;

    const uint64_t half_excess = maths_evaluate(MATHS_POLYNOMIAL(power, format), false, fraction);
    return cdr_wide_pack(cdr_wide_normal((MATHS_TOP >> 1) + (half_excess >> 1), whole + 2), format);
}

/* With x = 2^k * m and m within a factor of root 2 of 1, it is
 * k ln 2 + 2 atanh((m - 1) / (m + 1)). */
CDR_INLINE uint64_t maths_logarithm(uint64_t x, cdr_float_format format)
{
    if (CDR_UNLIKELY(x == 0 || x >= format.infinity)) {
        if ((x & ~format.sign) == 0)
            return format.sign | format.infinity;
        return x == format.infinity ? x : maths_nan(format);
    }
    const cdr_wide value = cdr_wide_unpack(x, format);
    const bool below = value.bits >= MATHS_HALF_ROOT_2;
    const int32_t k = value.scale - !below;
    const uint64_t one = MATHS_TOP >> 1, m = value.bits >> (1 + below);
    const cdr_wide s = cdr_wide_divide(cdr_wide_normal(maths_negate_if(below, m - one), 0),
        cdr_wide_normal(m + one, 0));
    const cdr_wide rest = maths_series(MATHS_POLYNOMIAL(logarithm, format), false, s,
        (cdr_wide){s.bits, s.scale + 1});

    const bool negative = x < maths_one(format);
    const cdr_wide size =
        maths_after_multiple((uint32_t)(k < 0 ? -k : k), MATHS_LN_2, below != negative, rest);
    return cdr_wide_pack(size, format) | negative * format.sign;
}

CDR_INLINE uint64_t maths_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CDR_INLINE uint64_t maths_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CDR_INLINE double maths_to_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

CDR_INLINE float maths_to_float(uint64_t bits)
{
    const uint32_t narrow = (uint32_t)bits;
    float value;
    memcpy(&value, &narrow, sizeof value);
    return value;
}

double cadre_sin(double x)
{
    return maths_to_double(maths_sine(maths_of_double(x), false, MATHS_DOUBLE));
}

double cadre_cos(double x)
{
    return maths_to_double(maths_sine(maths_of_double(x), true, MATHS_DOUBLE));
}

double cadre_atan2(double y, double x)
{
    return maths_to_double(maths_arctangent(maths_of_double(y), maths_of_double(x), MATHS_DOUBLE));
}

double cadre_exp(double x)
{
    return maths_to_double(maths_exponential(maths_of_double(x), MATHS_DOUBLE));
}

double cadre_log(double x)
{
    return maths_to_double(maths_logarithm(maths_of_double(x), MATHS_DOUBLE));
}

float cadre_sinf(float x)
{
    return maths_to_float(maths_sine(maths_of_float(x), false, MATHS_FLOAT));
}

float cadre_cosf(float x)
{
    return maths_to_float(maths_sine(maths_of_float(x), true, MATHS_FLOAT));
}

float cadre_atan2f(float y, float x)
{
    return maths_to_float(maths_arctangent(maths_of_float(y), maths_of_float(x), MATHS_FLOAT));
}

float cadre_expf(float x)
{
    return maths_to_float(maths_exponential(maths_of_float(x), MATHS_FLOAT));
}

float cadre_logf(float x)
{
    return maths_to_float(maths_logarithm(maths_of_float(x), MATHS_FLOAT));
}
