/* Quotas, from made-up control groups. */
#define _XOPEN_SOURCE 700

#include "base/cgroup.h"
#include "check.h"

#ifndef __linux__

int main(void)
{
    return 77;
}

#else

#include <sys/stat.h>

/* Makes the folders too. */
static void write_file(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        char folder[100];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        (void)mkdir(folder, 0700);
    }
    FILE *const file = fopen(path, "w");
    CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static uint32_t quota_of(const char *membership, const char *mount)
{
    write_file("membership", membership);
    return cdr_cgroup_quota("membership", mount);
}

static void a_quota_is_rounded_up_to_whole_cores(void)
{
    const struct {
        const char *text;
        uint32_t cores;
    } cases[] = {{"200000 100000\n", 2}, {"200001 100000\n", 3}, {"1000 100000\n", 1},
        {"150000 50000\n", 3}, {"max 100000\n", UINT32_MAX}, {"5 0\n", UINT32_MAX},
        {"9223372036854775807 1\n", UINT32_MAX}, {"", UINT32_MAX}};
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        write_file("own/cpu.max", cases[i].text);
        CHECK_EQ(quota_of("0::/\n", "own"), cases[i].cores);
    }
}

static void the_least_of_a_group_and_its_ancestors_counts(void)
{
    write_file("tree/pod/cpu.max", "300000 100000\n");
    write_file("tree/pod/free/cpu.max", "max 100000\n");
    write_file("tree/pod/large/cpu.max", "800000 100000\n");
    write_file("tree/pod/a:small/cpu.max", "200000 100000\n");
    CHECK_EQ(quota_of("0::/pod/free\n", "tree"), 3);
    CHECK_EQ(quota_of("0::/pod/large\n", "tree"), 3);
    CHECK_EQ(quota_of("0::/pod/a:small\n", "tree"), 2);
    CHECK_EQ(quota_of("0::/other\n", "tree"), UINT32_MAX);
}

static void version_1_goes_by_the_cpu_controller(void)
{
    write_file("old/cpu/cpu.cfs_quota_us", "-1\n");
    write_file("old/cpu/cpu.cfs_period_us", "100000\n");
    write_file("old/cpu/job/cpu.cfs_quota_us", "200000\n");
    write_file("old/cpu/job/cpu.cfs_period_us", "50000\n");
    CHECK_EQ(quota_of("3:cpuset:/\n2:cpuacct,cpu:/job\n0::/\n", "old"), 4);
    CHECK_EQ(quota_of("3:cpuset:/job\n2:cpuacct:/job\n1:cpu:/\n", "old"), UINT32_MAX);
}

static void a_container_may_have_its_group_as_the_root(void)
{
    write_file("inside/cpu/cpu.cfs_quota_us", "150000\n");
    write_file("inside/cpu/cpu.cfs_period_us", "100000\n");
    CHECK_EQ(quota_of("4:cpu,cpuacct:/docker/0123abcd\n", "inside"), 2);
}

static void what_cannot_be_read_sets_no_limit(void)
{
    CHECK_EQ(cdr_cgroup_quota("missing", "tree"), UINT32_MAX);
    CHECK_EQ(quota_of("nonsense\n\n0:\n", "tree"), UINT32_MAX);
}

int main(void)
{
    RUN(a_quota_is_rounded_up_to_whole_cores);
    RUN(the_least_of_a_group_and_its_ancestors_counts);
    RUN(version_1_goes_by_the_cpu_controller);
    RUN(a_container_may_have_its_group_as_the_root);
    RUN(what_cannot_be_read_sets_no_limit);
    return 0;
}

#endif
