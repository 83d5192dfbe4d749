/* Platforms that are asked about neither affinity nor quotas. */
#include "base/cores.h"
#include "base/thread.h"

#if defined(CDR_THREADS_NONE) || (defined(CDR_THREADS_POSIX) && !defined(__linux__))

void cdr_cores_spread(const cdr_cores *cores, uint32_t lane)
{
    (void)cores;
    (void)lane;
}

uint32_t cdr_cores_quota(void)
{
    return UINT32_MAX;
}

#endif
