/* The control registers are used directly, because <fenv.h> would need libm. For each processor:
 * how to read and write them as one word, and which bits of that are the mode. */
#include "base/float_mode.h"

#if (defined(__GNUC__) || defined(__clang__)) && (defined(__x86_64__) || defined(__i386__))

/* MXCSR, and above it the x87 control word, which long double follows. */
#define FLOAT_MODE_BITS UINT64_C(0xFFFF0000FFC0)

static uint64_t float_mode_read(void)
{
    uint32_t sse = 0;
    uint16_t x87 = 0;
#ifdef __SSE__
    __asm__ volatile("stmxcsr %0" : "=m"(sse));
#endif
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)x87 << 32 | sse;
}

static void float_mode_write(uint64_t word)
{
#ifdef __SSE__
    const uint32_t sse = (uint32_t)word;
    __asm__ volatile("ldmxcsr %0" : : "m"(sse) : "memory");
#endif
    /* The x87 would trap for an old flag as soon as that is unmasked. */
    const uint16_t x87 = (uint16_t)(word >> 32);
    __asm__ volatile("fnclex\n\tfldcw %0" : : "m"(x87) : "memory");
}

#elif defined(_M_X64) || defined(_M_IX86)

#include <xmmintrin.h>

#define FLOAT_MODE_BITS UINT64_C(0xFFC0)

static uint64_t float_mode_read(void)
{
    return _mm_getcsr();
}

static void float_mode_write(uint64_t word)
{
    _mm_setcsr((unsigned)word);
}

#elif defined(__aarch64__)

#define FLOAT_MODE_BITS UINT64_MAX /* the flags have a register of their own */

static uint64_t float_mode_read(void)
{
    uint64_t word = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(word));
    return word;
}

static void float_mode_write(uint64_t word)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(word) : "memory");
}

#elif defined(_M_ARM64)

#include <intrin.h>

#define FLOAT_MODE_BITS UINT64_MAX
#define FLOAT_MODE_FPCR 0x5A20 /* ARM64_FPCR, without <windows.h> */

static uint64_t float_mode_read(void)
{
    return (uint64_t)_ReadStatusReg(FLOAT_MODE_FPCR);
}

static void float_mode_write(uint64_t word)
{
    _WriteStatusReg(FLOAT_MODE_FPCR, (__int64)word);
}

#elif defined(__arm__) && defined(__ARM_FP)

#define FLOAT_MODE_BITS UINT64_C(0x07C89F00)

static uint64_t float_mode_read(void)
{
    uint32_t word = 0;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(word));
    return word;
}

static void float_mode_write(uint64_t word)
{
    __asm__ volatile("vmsr fpscr, %0" : : "r"((uint32_t)word) : "memory");
}

#elif defined(__riscv_flen)

#define FLOAT_MODE_BITS UINT64_MAX /* rounding is all there is */

static uint64_t float_mode_read(void)
{
    uintptr_t word = 0;
    __asm__ volatile("frrm %0" : "=r"(word));
    return word;
}

static void float_mode_write(uint64_t word)
{
    __asm__ volatile("fsrm %0" : : "r"((uintptr_t)word) : "memory");
}

#else

/* WebAssembly has only one mode. */
#define FLOAT_MODE_BITS UINT64_C(0)

static uint64_t float_mode_read(void)
{
    return 0;
}

static void float_mode_write(uint64_t word)
{
    (void)word;
}

#endif

cdr_float_mode cdr_float_mode_get(void)
{
    return float_mode_read() & FLOAT_MODE_BITS;
}

cdr_float_mode cdr_float_mode_swap(cdr_float_mode mode)
{
    const uint64_t word = float_mode_read();
    const cdr_float_mode before = word & FLOAT_MODE_BITS;
    /* Writing can stall the processor, and the modes are nearly always the same. */
    if (before != mode)
        float_mode_write((word ^ before) | mode);
    return before;
}
