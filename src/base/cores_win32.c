/* Cores on Windows, which divides them into groups of at most 64. */
#include "base/cores.h"
#include "base/thread.h"

#ifdef CDR_THREADS_WIN32

#include "base/bits.h"

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

/* JOBOBJECT_CPU_RATE_CONTROL_INFORMATION and its constants, which not every SDK has in full. A rate
 * is in ten-thousandths of the whole machine. */
typedef struct cores_rate {
    DWORD flags, rate;
} cores_rate;

#define CORES_RATE_CLASS ((JOBOBJECTINFOCLASS)15)
#define CORES_RATE_CAPPED 0x05U  /* enabled, with a hard cap */
#define CORES_RATE_BOUNDED 0x11U /* enabled, with the greatest rate in the upper half */
#define CORES_RATE_WHOLE 10000U

cdr_cores cdr_cores_find(void)
{
    const uint32_t active = (uint32_t)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    DWORD_PTR allowed = 0;
    DWORD_PTR whole_group = 0;
    GROUP_AFFINITY own = {0};
    (void)GetProcessAffinityMask(GetCurrentProcess(), &allowed, &whole_group);
    (void)GetThreadGroupAffinity(GetCurrentThread(), &own);
    /* The masks describe one group, and are 0 if the process has threads in several. */
    const uint32_t inherited =
        allowed != 0 ? cdr_count_bits(allowed) : (uint32_t)GetActiveProcessorCount(own.Group);
    const uint32_t count = allowed != whole_group ? inherited : CDR_MAX(active, inherited);
    return (cdr_cores){CDR_MAX(count, 1), CDR_MAX(inherited, 1), own.Group};
}

/* Before Windows 11, a thread leaves the group of its maker only when told to. */
void cdr_cores_spread(const cdr_cores *cores, uint32_t lane)
{
    const uint32_t groups = GetActiveProcessorGroupCount();
    uint32_t place = lane % cores->count;
    for (uint32_t i = 0; i < groups; i++) {
        const WORD group = (WORD)((cores->group + i) % groups);
        const uint32_t size = (uint32_t)GetActiveProcessorCount(group);
        if (place < size) {
            const KAFFINITY all = ~(KAFFINITY)0;
            const GROUP_AFFINITY affinity = {
                .Mask = size < 8 * sizeof all ? ~(all << size) : all, .Group = group};
            (void)SetThreadGroupAffinity(GetCurrentThread(), &affinity, NULL);
            return;
        }
        place -= size;
    }
}

uint32_t cdr_cores_quota(void)
{
    cores_rate job = {0};
    if (!QueryInformationJobObject(NULL, CORES_RATE_CLASS, &job, sizeof job, NULL))
        return UINT32_MAX;
    uint64_t rate = 0;
    if ((job.flags & CORES_RATE_CAPPED) == CORES_RATE_CAPPED)
        rate = job.rate;
    else if ((job.flags & CORES_RATE_BOUNDED) == CORES_RATE_BOUNDED)
        rate = job.rate >> 16;
    const uint64_t share = rate * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return share != 0 ? (uint32_t)((share + CORES_RATE_WHOLE - 1) / CORES_RATE_WHOLE) : UINT32_MAX;
}

#endif
