/* The CPU quota of a Linux control group, which is how a container is limited. */
#ifndef CDR_CGROUP_H
#define CDR_CGROUP_H

#include "base/compiler.h"

#ifdef __linux__
/* The least quota of the groups in the file `membership` and of their ancestors, in cores and
 * rounded up; or UINT32_MAX. The groups, of version 1 or 2, lie in the folder `mount`. */
uint32_t cdr_cgroup_quota(const char *membership, const char *mount);
#endif

#endif
