/* Atomic operations on plain integers, which the rest of the time are used without them. */
#ifndef CDR_ATOMIC_H
#define CDR_ATOMIC_H

#include "base/compiler.h"

#if defined(__GNUC__) || defined(__clang__)

/* 32-bit x86 aligns a uint64_t to 4 bytes, which is too little for one access. So whoever holds
 * the value aligns it to 8, and this type tells the compiler, which would else call libatomic. */
typedef uint64_t cdr_aligned64 __attribute__((aligned(8)));

/* Relaxed. */
static inline uint64_t cdr_atomic_load64(const uint64_t *value)
{
    CDR_ASSERT((uintptr_t)value % sizeof *value == 0);
    return __atomic_load_n((const cdr_aligned64 *)value, __ATOMIC_RELAXED);
}

/* Relaxed. */
static inline void cdr_atomic_store64(uint64_t *value, uint64_t next) /* NOLINT(*non-const*) */
{
    __atomic_store_n((cdr_aligned64 *)value, next, __ATOMIC_RELAXED);
}

/* Acquires. */
static inline uint32_t cdr_atomic_load32(const uint32_t *value)
{
    return __atomic_load_n(value, __ATOMIC_ACQUIRE);
}

/* Acquires and releases. Returns the value before. */
static inline uint32_t cdr_atomic_add32(uint32_t *value, uint32_t step) /* NOLINT(*non-const*) */
{
    return __atomic_fetch_add(value, step, __ATOMIC_ACQ_REL);
}

#else

#include <intrin.h>

static inline uint64_t cdr_atomic_load64(const uint64_t *value)
{
    return (uint64_t)__iso_volatile_load64((const volatile __int64 *)value);
}

static inline void cdr_atomic_store64(uint64_t *value, uint64_t next)
{
    __iso_volatile_store64((volatile __int64 *)value, (__int64)next);
}

static inline uint32_t cdr_atomic_load32(const uint32_t *value)
{
    return (uint32_t)_InterlockedOr((volatile long *)value, 0);
}

static inline uint32_t cdr_atomic_add32(uint32_t *value, uint32_t step)
{
    return (uint32_t)_InterlockedExchangeAdd((volatile long *)value, (long)step);
}

#endif

#endif
