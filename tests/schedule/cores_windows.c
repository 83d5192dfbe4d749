/* How many threads a world takes on a Windows machine with groups of 64, 40 and 8 cores. The test
 * makes that machine up, by defining the pointers through which the library calls the system. */
#include "support.h"

#include <windows.h>

static const DWORD group_sizes[] = {64, 40, 8};
#define OWN_GROUP 1
#define OWN_MASK ((UINT64_C(1) << 40) - 1)

static DWORD_PTR process_mask, system_mask;
static DWORD job_rate[2];
static LONG placed[LENGTH(group_sizes)];

static DWORD WINAPI count_cores(WORD group)
{
    return group == ALL_PROCESSOR_GROUPS ? 112 : group_sizes[group];
}

static WORD WINAPI count_groups(void)
{
    return LENGTH(group_sizes);
}

static BOOL WINAPI get_masks(HANDLE process, DWORD_PTR *allowed, DWORD_PTR *whole_group)
{
    (void)process;
    *allowed = process_mask;
    *whole_group = system_mask;
    return TRUE;
}

static BOOL WINAPI get_group(HANDLE thread, GROUP_AFFINITY *affinity)
{
    (void)thread;
    *affinity = (GROUP_AFFINITY){.Mask = 1, .Group = OWN_GROUP};
    return TRUE;
}

static BOOL WINAPI set_group(HANDLE thread, const GROUP_AFFINITY *affinity, GROUP_AFFINITY *before)
{
    (void)thread;
    (void)before;
    CHECK(affinity->Mask == UINT64_MAX >> (64 - group_sizes[affinity->Group]));
    InterlockedIncrement(&placed[affinity->Group]);
    return TRUE;
}

static BOOL WINAPI ask_job(HANDLE job, JOBOBJECTINFOCLASS kind, void *answer, DWORD size,
    DWORD *got)
{
    (void)got;
    CHECK(job == NULL && kind == JobObjectCpuRateControlInformation && size == sizeof job_rate);
    memcpy(answer, job_rate, size);
    return TRUE;
}

#define STAND_IN(function, by) __typeof__(function) *const __imp_##function = by
STAND_IN(GetActiveProcessorCount, count_cores);
STAND_IN(GetActiveProcessorGroupCount, count_groups);
STAND_IN(GetProcessAffinityMask, get_masks);
STAND_IN(GetThreadGroupAffinity, get_group);
STAND_IN(SetThreadGroupAffinity, set_group);
STAND_IN(QueryInformationJobObject, ask_job);

static uint32_t threads_for(uint32_t asked)
{
    memset(placed, 0, sizeof placed);
    cadre_world *const world = make_world(sample_schema(), asked, NULL);
    const uint32_t count = cadre_thread_count(world);
    cadre_world_destroy(world);
    return count;
}

static void every_group_is_used(void)
{
    /* The second is how Windows describes a process that already has threads in several. */
    const DWORD_PTR masks[] = {OWN_MASK, 0};
    for (uint32_t i = 0; i < LENGTH(masks); i++) {
        process_mask = system_mask = masks[i];
        CHECK_EQ(threads_for(0), 112);
        CHECK(placed[0] == 64 && placed[OWN_GROUP] == 39 && placed[2] == 8);
    }
}

static void threads_that_fit_their_group_are_left_alone(void)
{
    process_mask = system_mask = OWN_MASK;
    CHECK_EQ(threads_for(40), 40);
    CHECK_EQ(placed[0] + placed[1] + placed[2], 0);
}

static void a_confined_process_stays_confined(void)
{
    process_mask = 0x1C;
    system_mask = OWN_MASK;
    CHECK_EQ(threads_for(0), 3);
    CHECK_EQ(threads_for(8), 8);
    CHECK_EQ(placed[0] + placed[1] + placed[2], 0);
}

static void a_jobs_cap_counts_but_not_its_weight(void)
{
    process_mask = 0xFF;
    system_mask = OWN_MASK;
    const DWORD cases[][3] = {{0x05, 200, 3}, {0x11, 400 << 16 | 100, 5}, {0x03, 5, 8}};
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        memcpy(job_rate, cases[i], sizeof job_rate);
        CHECK_EQ(threads_for(0), cases[i][2]);
    }
}

int main(void)
{
    RUN(every_group_is_used);
    RUN(threads_that_fit_their_group_are_left_alone);
    RUN(a_confined_process_stays_confined);
    RUN(a_jobs_cap_counts_but_not_its_weight);
    return 0;
}
