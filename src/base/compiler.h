/* Hints to the compiler, and the check of the library's own invariants. */
#ifndef CDR_COMPILER_H
#define CDR_COMPILER_H

#include <assert.h>
#include <cadre/base.h>

#if defined(__GNUC__) || defined(__clang__)
#define CDR_NOINLINE __attribute__((noinline))
#define CDR_COLD __attribute__((cold, noinline))
#define CDR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CDR_PREFETCH(address) __builtin_prefetch(address)
#else
#define CDR_NOINLINE __declspec(noinline)
#define CDR_COLD __declspec(noinline)
#define CDR_UNLIKELY(condition) (condition)
#define CDR_PREFETCH(address) ((void)(address))
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define CDR_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__) || defined(__clang__)
#define CDR_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define CDR_PRINTF(text, first)
#endif

/* Before a short loop of constant length, which gcc's -O2 would leave a loop. */
#if defined(__OPTIMIZE__) && defined(__GNUC__) && !defined(__clang__)
#define CDR_UNROLLED _Pragma("GCC unroll 16")
#else
#define CDR_UNROLLED
#endif

#define CDR_INLINE CADRE_IMPL_INLINE
#define CDR_LIKELY(condition) CADRE_IMPL_LIKELY(condition)

/* Only for what no user can cause. */
#define CDR_ASSERT(condition) assert(condition)

#define CDR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CDR_MAX(a, b) ((a) > (b) ? (a) : (b))

/* "No such index". */
#define CDR_NONE UINT32_MAX

#endif
