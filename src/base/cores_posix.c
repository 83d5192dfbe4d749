/* Cores on POSIX systems. Only Linux is asked about affinity and quotas. */
#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE /* NOLINT(*reserved*,cert-dcl*): for the affinity mask */
#endif

#include "base/cores.h"
#include "base/thread.h"

#ifdef CDR_THREADS_POSIX

#include <unistd.h>

static cdr_cores cores_online(void)
{
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    const uint32_t count = online > 0 ? (uint32_t)online : 1;
    return (cdr_cores){.count = count, .inherited = count};
}

#ifdef __linux__

#include "base/cgroup.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* What getdents64 gives for each name. */
typedef struct cores_entry {
    uint64_t inode, offset;
    uint16_t size;
    uint8_t type;
    char name[];
} cores_entry;

/* Linux keeps a mask for each thread, and none for the process. Not with opendir, which would take
 * memory from outside the world's allocator. */
static void cores_add_other_threads(cpu_set_t *all)
{
    const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    _Alignas(uint64_t) char entries[2048];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        uint16_t step = 0;
        for (const char *entry = entries; entry < entries + size; entry += step) {
            memcpy(&step, entry + offsetof(cores_entry, size), sizeof step);
            const pid_t thread = (pid_t)strtol(entry + offsetof(cores_entry, name), NULL, 10);
            cpu_set_t allowed;
            if (thread > 0 && sched_getaffinity(thread, sizeof allowed, &allowed) == 0)
                CPU_OR(all, all, &allowed);
        }
    }
    (void)close(folder);
}

cdr_cores cdr_cores_find(void)
{
    cdr_cores cores = cores_online();
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return cores;
    cores.inherited = (uint32_t)CPU_COUNT(&allowed);
    if (cores.inherited < cores.count)
        cores_add_other_threads(&allowed);
    cores.count = (uint32_t)CPU_COUNT(&allowed);
    memcpy(cores.mask, &allowed, CDR_MIN(sizeof allowed, sizeof cores.mask));
    return cores;
}

void cdr_cores_spread(const cdr_cores *cores, uint32_t lane)
{
    (void)lane;
    (void)sched_setaffinity(0, sizeof cores->mask, (const cpu_set_t *)(const void *)cores->mask);
}

uint32_t cdr_cores_quota(void)
{
    return cdr_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

#else

cdr_cores cdr_cores_find(void)
{
    return cores_online();
}

#endif
#endif
