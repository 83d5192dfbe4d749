/* The cores that a process may run on, and putting a world's threads there. */
#ifndef CDR_CORES_H
#define CDR_CORES_H

#include "base/compiler.h"

typedef struct cdr_cores {
    uint32_t count;     /* at least 1 */
    uint32_t inherited; /* how many of them a thread gets that the calling one starts */
#if defined(_WIN32)
    uint16_t group; /* the calling thread's processor group */
#elif defined(__linux__)
    uint64_t mask[16]; /* a cpu_set_t */
#endif
} cdr_cores;

/* Asks the system, which is slow. A core counts if any thread of the process may run on it. */
cdr_cores cdr_cores_find(void);

/* Lets the calling thread use more than the inherited cores. Lanes are dealt out over all. */
void cdr_cores_spread(const cdr_cores *cores, uint32_t lane);

/* How many cores' worth of time a container grants the process, rounded up; or UINT32_MAX. */
uint32_t cdr_cores_quota(void);

#endif
