/* Small work stays on the calling thread. This program's clock takes the place of the library's,
 * and only its systems move it, so the machine's speed decides nothing. */
#include "base/clock.h"
#include "support.h"

#define ENTITIES 100U

static uint64_t now, row_cost;
static uint32_t visits;

uint64_t cdr_nanoseconds(void)
{
    return now;
}

static void spend(const cadre_chunk *chunk)
{
    now += row_cost * chunk->count;
    visits += chunk->count;
}

/* Independent systems, one for each archetype. The lazy host runs every job on this thread. */
static cadre_world *busy_world(host *jobs, uint32_t systems, uint32_t grain)
{
    static const cadre_term term = {.kind = CADRE_TERM_WRITE, .component = "x"};
    cadre_schema *schema = sample_schema();
    for (uint32_t i = 0; i < systems; i++)
        cadre_schema_add_system(schema,
            &(cadre_system_desc){"spend", archetype_names[i], &term, 1, spend, NULL},
            &(cadre_system_options){.grain = grain});
    cadre_world *world =
        world_with(schema, (cadre_world_desc){.threads = 4, .jobs = host_jobs(jobs, HOST_LAZY)});
    for (uint32_t i = 0; i < systems; i++)
        CHECK_OK(cadre_create_many(world, archetype_of(world, archetype_names[i]), ENTITIES,
            &(cadre_row){0}, NULL));
    return world;
}

static uint32_t jobs_during(cadre_world *world, const host *jobs, uint32_t ticks,
    uint64_t nanoseconds_per_row)
{
    const uint32_t before = jobs->enqueued;
    row_cost = nanoseconds_per_row;
    visits = 0;
    for (uint32_t tick = 0; tick < ticks; tick++)
        CHECK_OK(cadre_tick(world));
    return jobs->enqueued - before;
}

static void test_one_small_system_never_gets_a_job(void)
{
    host jobs;
    cadre_world *world = busy_world(&jobs, 1, 0);
    CHECK_EQ(jobs_during(world, &jobs, 100, 20), 0);
    CHECK_EQ(visits, 100 * ENTITIES);
    cadre_world_destroy(world);
}

/* A system that has never run counts as large, so the first tick may ask for help. */
static void test_work_that_could_be_shared_is_shared_only_while_large(void)
{
    host jobs;
    cadre_world *world = busy_world(&jobs, 3, 10);
    (void)jobs_during(world, &jobs, 1, 20);
    CHECK_EQ(jobs_during(world, &jobs, 100, 20), 0);
    CHECK_EQ(visits, 100 * 3 * ENTITIES);
    CHECK_EQ(jobs_during(world, &jobs, 14, 100000) > 0, HAS_THREADS);
    (void)jobs_during(world, &jobs, 50, 20);
    CHECK_EQ(jobs_during(world, &jobs, 100, 20), 0);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_one_small_system_never_gets_a_job);
    RUN(test_work_that_could_be_shared_is_shared_only_while_large);
    return 0;
}
