/* Helpers, from the pool and from each kind of host. */
#include "base/clock.h"
#include "base/cores.h"
#include "base/workers.h"
#include "support.h"

static void count_index(void *context, uint32_t index)
{
    ((uint32_t *)context)[index]++;
}

static void test_loops_visit_each_index_once(void)
{
    for (host_kind kind = HOST_NONE; kind <= HOST_THREADS; kind++) {
        host jobs;
        const cadre_world_desc desc = {.threads = 5, .jobs = host_jobs(&jobs, kind)};
        cdr_workers *workers = NULL;
        CHECK_OK(cdr_workers_create(NULL, &desc, &workers, NULL));
        CHECK_EQ(cdr_workers_count(workers), HAS_THREADS ? 5 : 1);
        for (uint32_t count = 0; count < 40; count++) {
            uint32_t visits[40] = {0};
            cdr_workers_for(workers, count, count_index, visits);
            for (uint32_t i = 0; i < LENGTH(visits); i++)
                CHECK_EQ(visits[i], i < count);
            CHECK_EQ(jobs.finished, jobs.enqueued);
        }
        cdr_workers_destroy(workers);
    }
}

static void test_no_thread_count_means_every_core(void)
{
    const uint32_t cores = CDR_MIN(cdr_cores_find().count, cdr_cores_quota());
    CHECK(cores >= 1);
    cadre_world *world = world_with(sample_schema(), (cadre_world_desc){.threads = 0});
    CHECK_EQ(cadre_thread_count(world), CDR_MIN(cores, CADRE_MAX_THREADS));
    cadre_world_destroy(world);
}

static void meet_all(void *context, uint32_t index)
{
    (void)index;
    meet(context, 5);
}

static void test_loops_use_every_thread(void)
{
    meeting place;
    meeting_open(&place);
    cdr_workers *workers = NULL;
    CHECK_OK(cdr_workers_create(NULL, &(cadre_world_desc){.threads = 5}, &workers, NULL));
    for (int round = 0; round < 50; round++) {
        place.arrivals = 0;
        cdr_workers_for(workers, 5, meet_all, &place);
    }
    cdr_workers_destroy(workers);
    meeting_close(&place);
}

/* Takes at least a millisecond for each entity. A slow machine only makes it more worth sharing. */
static void toil(const cadre_chunk *chunk)
{
    const uint64_t end = cdr_nanoseconds() + UINT64_C(1000000) * chunk->count;
    while (cdr_nanoseconds() < end) {
    }
}

static void test_work_that_grows_finds_helpers(void)
{
    static const cadre_term term = {.kind = CADRE_TERM_WRITE, .component = "x"};
    host jobs;
    cadre_schema *schema = sample_schema();
    cadre_schema_add_system(schema, &(cadre_system_desc){"toil", "A", &term, 1, toil, NULL},
        &(cadre_system_options){.grain = 1});
    cadre_world *world =
        world_with(schema, (cadre_world_desc){.threads = 2, .jobs = host_jobs(&jobs, HOST_LAZY)});
    for (int tick = 0; tick < 100; tick++)
        CHECK_OK(cadre_tick(world));
    CHECK_EQ(jobs.enqueued, 0);
    CHECK_OK(cadre_create_many(world, archetype_of(world, "A"), 3, &(cadre_row){0}, NULL));
    for (int tick = 0; tick < 14 && jobs.enqueued == 0; tick++)
        CHECK_OK(cadre_tick(world));
    CHECK_EQ(jobs.enqueued, 1);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_loops_visit_each_index_once);
    RUN(test_no_thread_count_means_every_core);
    if (HAS_THREADS) {
        RUN(test_loops_use_every_thread);
        RUN(test_work_that_grows_finds_helpers);
    }
    return 0;
}
