/* How many threads a world takes on Linux, and where they run. The linker sends the library's
 * question about the quota to the __wrap_ function. */
#define _GNU_SOURCE

#include "base/workers.h"
#include "support.h"

#include <sched.h>

static uint32_t quota = UINT32_MAX;
static cpu_set_t all, one;

/* NOLINTBEGIN(*reserved*,cert-dcl*,readability-identifier-naming) */
uint32_t __wrap_cdr_cgroup_quota(const char *membership, const char *mount);

uint32_t __wrap_cdr_cgroup_quota(const char *membership, const char *mount)
{
    (void)membership;
    (void)mount;
    return quota;
}
/* NOLINTEND(*reserved*,cert-dcl*,readability-identifier-naming) */

static uint32_t threads_for(uint32_t asked)
{
    cadre_world *const world = make_world(sample_schema(), asked, NULL);
    const uint32_t count = cadre_thread_count(world);
    cadre_world_destroy(world);
    return count;
}

static void a_quota_limits_only_the_default(void)
{
    CHECK_EQ(threads_for(0), CDR_MIN(CPU_COUNT(&all), CADRE_MAX_THREADS));
    quota = 1;
    CHECK_EQ(threads_for(0), 1);
    CHECK_EQ(threads_for(3), 3);
    quota = UINT32_MAX;
}

static pthread_t maker;
static const cpu_set_t *helper_mask;

static void check_mask(void *place, uint32_t index)
{
    (void)index;
    cpu_set_t mask;
    CHECK(sched_getaffinity(0, sizeof mask, &mask) == 0);
    CHECK(CPU_EQUAL(&mask, pthread_equal(pthread_self(), maker) ? &one : helper_mask));
    meet(place, 2);
}

/* Pins the calling thread. `wanted` is what the world should use all the same. */
static void make_while_pinned(void *wanted)
{
    maker = pthread_self();
    helper_mask = wanted;
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK_EQ(threads_for(0), CDR_MIN(CPU_COUNT(helper_mask), CADRE_MAX_THREADS));
    cdr_workers *workers = NULL;
    CHECK_OK(cdr_workers_create(NULL, &(cadre_world_desc){.threads = 2}, &workers, NULL));
    meeting place;
    meeting_open(&place);
    cdr_workers_for(workers, 2, check_mask, &place);
    meeting_close(&place);
    cdr_workers_destroy(workers);
}

static void a_pinned_thread_makes_a_world_for_the_whole_process(void)
{
    cdr_thread thread = {.run = make_while_pinned, .argument = &all};
    CHECK_EQ(cdr_thread_start(&thread), 0);
    cdr_thread_join(&thread);
}

/* As under taskset. It comes before any other thread has existed. */
static void a_confined_process_stays_confined(void)
{
    make_while_pinned(&one);
    CHECK(sched_setaffinity(0, sizeof all, &all) == 0);
}

int main(void)
{
    if (sched_getaffinity(0, sizeof all, &all) != 0 || CPU_COUNT(&all) < 2)
        return 77;
    for (size_t core = 0; CPU_COUNT(&one) == 0; core++) {
        if (CPU_ISSET(core, &all))
            CPU_SET(core, &one);
    }
    if (!FOREIGN_THREADS)
        RUN(a_confined_process_stays_confined);
    RUN(a_quota_limits_only_the_default);
    RUN(a_pinned_thread_makes_a_world_for_the_whole_process);
    return 0;
}
