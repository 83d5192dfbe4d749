/* Waiting without sleeping. */
#include "base/thread.h"

#include "base/atomic.h"
#include "base/clock.h"

#define SPIN_LOCK_TRIES 40     /* before sleeping on a mutex */
#define SPIN_PAUSES 8          /* between two looks at a word that another core writes */
#define SPIN_NANOSECONDS 50000 /* about what sleeping and being woken take */

static void spin_pause(void)
{
    for (int i = 0; i < SPIN_PAUSES; i++) {
#if (defined(__GNUC__) || defined(__clang__)) && (defined(__x86_64__) || defined(__i386__))
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ __volatile__("isb");
#elif defined(_M_X64) || defined(_M_IX86)
        _mm_pause();
#elif defined(_M_ARM64)
        __yield();
#endif
    }
}

void cdr_mutex_lock(cdr_mutex *mutex)
{
    for (int i = 0; i < SPIN_LOCK_TRIES; i++) {
        if (cdr_mutex_try(mutex))
            return;
        spin_pause();
    }
    cdr_mutex_wait(mutex);
}

bool cdr_spin_while(const uint32_t *counter, uint32_t seen)
{
    const uint64_t start = cdr_nanoseconds();
    while (cdr_atomic_load32(counter) == seen) {
        if (cdr_nanoseconds() - start > SPIN_NANOSECONDS)
            return false;
        spin_pause();
    }
    return true;
}
