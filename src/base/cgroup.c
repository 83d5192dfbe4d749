/* Whatever is missing or cannot be read sets no limit. */
#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE /* NOLINT(*reserved*,cert-dcl*): for O_CLOEXEC and strtok_r */
#endif

#include "base/cgroup.h"

#ifdef __linux__

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CGROUP_TEXT_SIZE 4096

/* Gives the start of a file as a string, which is empty on failure. */
static void cgroup_read(const char *path, char *text, size_t size)
{
    text[0] = '\0';
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    const ssize_t length = read(descriptor, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    (void)close(descriptor);
}

/* The number at `index` among those that a group's file starts with, or 0. */
static int64_t cgroup_number(const char *mount, const char *group, const char *name, uint32_t index)
{
    char path[CGROUP_TEXT_SIZE];
    char text[64] = "";
    if ((size_t)snprintf(path, sizeof path, "%s%s/%s", mount, group, name) < sizeof path)
        cgroup_read(path, text, sizeof text);
    char *rest = text;
    int64_t number = 0;
    for (uint32_t i = 0; i <= index; i++)
        number = strtoll(rest, &rest, 10);
    return number;
}

/* A group without a quota has "max" in version 2, and -1 in version 1. */
static uint32_t cgroup_own_quota(const char *mount, const char *group, bool unified)
{
    const int64_t time = cgroup_number(mount, group, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (time <= 0)
        return UINT32_MAX;
    const int64_t period = unified ? cgroup_number(mount, group, "cpu.max", 1)
                                   : cgroup_number(mount, group, "cpu.cfs_period_us", 0);
    return period > 0 ? (uint32_t)CDR_MIN((time - 1) / period + 1, UINT32_MAX) : UINT32_MAX;
}

/* Cuts `group` down as it climbs. A container may be told its full path and yet have its own group
 * mounted as the root, so the climb passes over folders that do not exist. */
static uint32_t cgroup_least_quota(const char *mount, char *group, bool unified)
{
    uint32_t least = UINT32_MAX;
    for (;;) {
        const uint32_t own = cgroup_own_quota(mount, group, unified);
        least = CDR_MIN(least, own);
        char *const slash = strrchr(group, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

static bool cgroup_lists_cpu(char *controllers)
{
    char *rest = NULL;
    const char *name = strtok_r(controllers, ",", &rest);
    while (name && strcmp(name, "cpu") != 0)
        name = strtok_r(NULL, ",", &rest);
    return name != NULL;
}

uint32_t cdr_cgroup_quota(const char *membership, const char *mount)
{
    char lines[CGROUP_TEXT_SIZE];
    char cpu_mount[256];
    cgroup_read(membership, lines, sizeof lines);
    (void)snprintf(cpu_mount, sizeof cpu_mount, "%s/cpu", mount);
    uint32_t least = UINT32_MAX;
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        /* A line is "number:controllers:path". Version 2 names no controllers. */
        char *const first = strchr(line, ':');
        char *const second = first ? strchr(first + 1, ':') : NULL;
        if (!second)
            continue;
        *second = '\0';
        const bool unified = second == first + 1;
        if (!unified && !cgroup_lists_cpu(first + 1))
            continue;
        const uint32_t quota = cgroup_least_quota(unified ? mount : cpu_mount, second + 1, unified);
        least = CDR_MIN(least, quota);
    }
    return least;
}

#endif
