/* What code for AVX2 is written with. Empty unless CDR_KERNELS_AVX2 is defined. */
#ifndef CDR_AVX2_H
#define CDR_AVX2_H

#include "base/kernels.h"

#ifdef CDR_KERNELS_AVX2

#include <immintrin.h>

/* Older versions of clang-cl leave out of <immintrin.h> what the whole file is not compiled for.
 * Each of these needs those before it. */
#if defined(__clang__) && defined(_MSC_VER)
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#endif

/* Marks a function that may be called only if cdr_kernels_have_avx2. */
#if defined(__GNUC__) || defined(__clang__)
#define CDR_AVX2 __attribute__((target("avx2,bmi,popcnt")))
#else
#define CDR_AVX2
#endif

/* Macros, because MinGW misaligns the stack for vectors that are passed by value. */
#define CDR_AVX2_LOAD(words) _mm256_loadu_si256((const __m256i *)(const void *)(words))
#define CDR_AVX2_STORE(words, value) _mm256_storeu_si256((__m256i *)(void *)(words), value)

#endif

#endif
