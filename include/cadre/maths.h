/** @file
 * Elementary functions whose results have the same bits on every platform, whatever the compiler,
 * its flags and the processor's rounding mode. Any thread may call them.
 *
 * A result is within 0.52 units in the last place of the true one, for every argument. Zeros,
 * infinities and subnormal numbers give what C's Annex F asks. A NaN result is always the positive
 * quiet one without a payload. Neither `errno` nor a floating-point flag is set. */
#ifndef CADRE_MATHS_H
#define CADRE_MATHS_H

#include "base.h"

/** The sine of an angle in radians. */
CADRE_API CADRE_IMPL_PURE double cadre_sin(double x);

/** The cosine of an angle in radians. */
CADRE_API CADRE_IMPL_PURE double cadre_cos(double x);

/** The angle of the point (x, y), from -pi to pi. */
CADRE_API CADRE_IMPL_PURE double cadre_atan2(double y, double x);

/** e to the power of `x`. */
CADRE_API CADRE_IMPL_PURE double cadre_exp(double x);

/** The natural logarithm: minus infinity for zero, and NaN below it. */
CADRE_API CADRE_IMPL_PURE double cadre_log(double x);

/** cadre_sin for a float. */
CADRE_API CADRE_IMPL_PURE float cadre_sinf(float x);

/** cadre_cos for a float. */
CADRE_API CADRE_IMPL_PURE float cadre_cosf(float x);

/** cadre_atan2 for floats. */
CADRE_API CADRE_IMPL_PURE float cadre_atan2f(float y, float x);

/** cadre_exp for a float. */
CADRE_API CADRE_IMPL_PURE float cadre_expf(float x);

/** cadre_log for a float. */
CADRE_API CADRE_IMPL_PURE float cadre_logf(float x);

#endif
