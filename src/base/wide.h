/* Real numbers with a significand of 64 bits, in integer arithmetic alone. No compiler flag and no
 * mode of the processor can change a result. Operations truncate, and signs are the caller's. */
#ifndef CDR_WIDE_H
#define CDR_WIDE_H

#include "base/bits.h"

/* The number `bits` / 2^64 * 2^`scale`. It is normal if the top bit is set, or no bit is. */
typedef struct cdr_wide {
    uint64_t bits;
    int32_t scale;
} cdr_wide;

/* The high half of a product. */
CDR_INLINE uint64_t cdr_multiply_high(uint64_t a, uint64_t b)
{
#if defined(__SIZEOF_INT128__) && !defined(__wasm__)
    return (uint64_t)(__extension__((unsigned __int128)a * b) >> 64);
#else
    const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    const uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
#endif
}

/* 63 for zero, as for one. */
CDR_INLINE int32_t cdr_leading_zeros(uint64_t word)
{
#if defined(__GNUC__) || defined(__clang__)
    return __builtin_clzll(word | 1);
#else
    unsigned long position;
    if (_BitScanReverse(&position, (unsigned long)(word >> 32)))
        return 31 - (int32_t)position;
    _BitScanReverse(&position, (unsigned long)word | 1);
    return 63 - (int32_t)position;
#endif
}

/* `count` is not negative, but may pass the width. */
CDR_INLINE uint64_t cdr_shift_down(uint64_t word, int32_t count)
{
    return count < 64 ? word >> count : 0;
}

CDR_INLINE cdr_wide cdr_wide_normal(uint64_t bits, int32_t scale)
{
    const int32_t zeros = cdr_leading_zeros(bits);
    return (cdr_wide){bits << zeros, scale - zeros};
}

CDR_INLINE cdr_wide cdr_wide_multiply(cdr_wide a, cdr_wide b)
{
    return cdr_wide_normal(cdr_multiply_high(a.bits, b.bits), a.scale + b.scale);
}

/* Both are normal, and `b` is not zero. Not every compiler divides 128 bits, so this takes a
 * reciprocal that is short by a part `e` below 2^-30, and then multiplies by 1 + e + e^2. */
CDR_INLINE cdr_wide cdr_wide_divide(cdr_wide a, cdr_wide b)
{
    const uint64_t reciprocal = UINT64_MAX / ((b.bits >> 32) + 1) << 31;
    const uint64_t e = ~(cdr_multiply_high(b.bits, reciprocal) << 1);
    const uint64_t rough = cdr_multiply_high(a.bits >> 1, reciprocal);
    return cdr_wide_normal(rough + cdr_multiply_high(rough, e + cdr_multiply_high(e, e)),
        a.scale - b.scale + 2);
}

/* One of IEEE 754's binary formats. */
typedef struct cdr_float_format {
    int32_t fraction_bits, bias;
    uint64_t sign, infinity;
} cdr_float_format;

/* The value of an encoding without its sign. Infinity counts as the next power of two. */
CDR_INLINE cdr_wide cdr_wide_unpack(uint64_t magnitude, cdr_float_format format)
{
    const int32_t exponent = CDR_MAX((int32_t)(magnitude >> format.fraction_bits), 1);
    return cdr_wide_normal(magnitude - ((uint64_t)(exponent - 1) << format.fraction_bits),
        exponent - format.bias - format.fraction_bits + 64);
}

/* The encoding that is nearest to a normal number. */
CDR_INLINE uint64_t cdr_wide_pack(cdr_wide value, cdr_float_format format)
{
    const int32_t wanted = value.scale - 1 + format.bias;
    if (CDR_UNLIKELY(value.bits == 0 || wanted > 2 * format.bias))
        return value.bits == 0 ? 0 : format.infinity;
    const int32_t exponent = CDR_MAX(wanted, 1);
    const uint64_t halves =
        cdr_shift_down(value.bits, 62 - format.fraction_bits + exponent - wanted);
    /* The leading bit, and a carry from rounding, add themselves to the exponent. */
    return ((uint64_t)(exponent - 1) << format.fraction_bits) + ((halves + 1) >> 1);
}

#endif
