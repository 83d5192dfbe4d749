/* An exact sum is a fixed-point number that spans every double, in units of the least one. Each of
 * its digits has 64 bits but stands for only 18, and carries wait in the rest until it is read. So
 * adding two sums is adding their digits, and the digits do not depend on the order of the terms.
 */
#include "base/compiler.h"

#include <cadre/sum.h>
#include <string.h>

/* The fewest with which 53 bits, at any place, lie in four digits. */
#define SUM_DIGIT_BITS 18U
#define SUM_DIGIT_MASK ((UINT64_C(1) << SUM_DIGIT_BITS) - 1)
#define SUM_FRACTION_BITS 52U
#define SUM_TOP_EXPONENT 0x7FFU

enum {
    SUM_DIGITS = 117,
    /* These count the terms that are not finite. */
    SUM_ABOVE = SUM_DIGITS,
    SUM_BELOW,
    SUM_NANS,
    SUM_WORDS,
    SUM_CARRIED = SUM_DIGITS + 4 /* digits, with those that the last carry fills */
};

_Static_assert(sizeof(cadre_sum) == SUM_WORDS * sizeof(int64_t), "its length is in the header");

/* Digits wrap, so that no bytes from a save can overflow one. */
static uint64_t *sum_words(cadre_sum *sum)
{
    return (uint64_t *)sum->digits;
}

void cadre_sum_add(cadre_sum *sum, double term)
{
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const uint64_t minus = 0 - (bits >> 63), one = UINT64_C(1) << SUM_FRACTION_BITS;
    const uint32_t exponent = (uint32_t)(bits >> SUM_FRACTION_BITS) & SUM_TOP_EXPONENT;
    const uint64_t fraction = bits & (one - 1);
    if (CDR_UNLIKELY(exponent == SUM_TOP_EXPONENT)) {
        sum_words(sum)[fraction != 0 ? SUM_NANS : minus != 0 ? SUM_BELOW : SUM_ABOVE]++;
        return;
    }
    const uint64_t whole = exponent != 0 ? fraction | one : fraction;
    const uint32_t place = exponent - (exponent != 0), shift = place % SUM_DIGIT_BITS;
    const uint64_t upper = whole >> (SUM_DIGIT_BITS - shift);
    uint64_t *const digits = sum_words(sum) + place / SUM_DIGIT_BITS;
    digits[0] += ((whole << shift & SUM_DIGIT_MASK) ^ minus) - minus;
    digits[1] += ((upper & SUM_DIGIT_MASK) ^ minus) - minus;
    digits[2] += ((upper >> SUM_DIGIT_BITS & SUM_DIGIT_MASK) ^ minus) - minus;
    digits[3] += (upper >> 2 * SUM_DIGIT_BITS ^ minus) - minus;
}

void cadre_sum_merge(cadre_sum *sum, const cadre_sum *part)
{
    for (uint32_t i = 0; i < SUM_WORDS; i++)
        sum_words(sum)[i] += (uint64_t)part->digits[i];
}

/* Makes true digits of the sum or, with `minus` all ones, of its negation. False if that is below
 * zero. */
static bool sum_carry(const cadre_sum *sum, uint64_t minus, uint32_t digits[SUM_CARRIED])
{
    uint64_t carry = 0;
    for (uint32_t i = 0; i < SUM_CARRIED; i++) {
        carry += i < SUM_DIGITS ? ((uint64_t)sum->digits[i] ^ minus) - minus : 0;
        digits[i] = (uint32_t)(carry & SUM_DIGIT_MASK);
        carry = carry >> SUM_DIGIT_BITS | (0 - (carry >> 63)) << (64 - SUM_DIGIT_BITS);
    }
    return carry == 0;
}

static uint32_t sum_bit(const uint32_t *digits, uint32_t place)
{
    return digits[place / SUM_DIGIT_BITS] >> place % SUM_DIGIT_BITS & 1;
}

static bool sum_has_bits_below(const uint32_t *digits, uint32_t place)
{
    uint32_t any = digits[place / SUM_DIGIT_BITS] & ((1U << place % SUM_DIGIT_BITS) - 1);
    for (uint32_t i = 0; i < place / SUM_DIGIT_BITS; i++)
        any |= digits[i];
    return any != 0;
}

/* The bits of the nearest double. */
static uint64_t sum_round(const uint32_t digits[SUM_CARRIED])
{
    uint32_t top = SUM_CARRIED - 1;
    while (top != 0 && digits[top] == 0)
        top--;
    uint32_t length = top * SUM_DIGIT_BITS;
    for (uint32_t rest = digits[top]; rest != 0; rest >>= 1)
        length++;
    const uint32_t cut = length - CDR_MIN(length, SUM_FRACTION_BITS + 1);
    uint64_t whole = 0;
    for (uint32_t place = length; place > cut; place--)
        whole = whole << 1 | sum_bit(digits, place - 1);
    if (cut != 0 && sum_bit(digits, cut - 1))
        whole += (whole & 1) || sum_has_bits_below(digits, cut - 1);
    /* The leading bit, and any carry from rounding, go into the exponent. */
    const uint64_t infinity = (uint64_t)SUM_TOP_EXPONENT << SUM_FRACTION_BITS;
    return CDR_MIN(((uint64_t)cut << SUM_FRACTION_BITS) + whole, infinity);
}

double cadre_sum_value(const cadre_sum *sum)
{
    const uint64_t sign = UINT64_C(1) << 63;
    const bool above = sum->digits[SUM_ABOVE] != 0, below = sum->digits[SUM_BELOW] != 0;
    uint64_t bits = (uint64_t)SUM_TOP_EXPONENT << SUM_FRACTION_BITS;
    uint32_t digits[SUM_CARRIED];
    if (sum->digits[SUM_NANS] != 0 || (above && below)) {
        bits |= UINT64_C(1) << (SUM_FRACTION_BITS - 1);
    } else if (above || below) {
        bits |= below ? sign : 0;
    } else if (sum_carry(sum, 0, digits)) {
        bits = sum_round(digits);
    } else {
        (void)sum_carry(sum, UINT64_MAX, digits);
        bits = sum_round(digits) | sign;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
