/* A child that is forked between ticks has a working world, though none of its threads. */
#define _XOPEN_SOURCE 700

#include "base/workers.h"
#include "child.h"
#include "support.h"

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(uint32_t, seed));

CADRE_EACH(stir, Unit, CADRE_WRITE(seed))
{
    *seed = *seed * 1664525U + 1013904223U;
}

static cadre_world *units(uint32_t threads, cadre_jobs jobs, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_SYSTEM(schema, stir, .grain = 512);
    cadre_world *const world = world_with(schema, (cadre_world_desc){.threads = threads,
                                                      .always_parallel = true,
                                                      .allocator = test_allocator(heap),
                                                      .jobs = jobs});
    for (uint32_t i = 1; i <= 3000; i++)
        CHECK_EQ(CADRE_CREATE(world, Unit, .seed = i).slot, i);
    return world;
}

static uint64_t hash_after_a_tick(cadre_world *world)
{
    CHECK_OK(cadre_tick(world));
    return cadre_hash(world);
}

/* Forks right after each tick, while helpers still spin or hold their lock, and so do the
 * children. */
static void check_descendants(cadre_jobs jobs, uint32_t generations)
{
    test_heap heap = {0};
    cadre_world *const alone = units(1, (cadre_jobs){0}, &heap);
    cadre_world *const world = units(4, jobs, &heap);
    uint32_t generation = 0;
    for (uint32_t round = 0; round < 6; round++) {
        const uint64_t wanted = hash_after_a_tick(alone);
        CHECK_EQ(hash_after_a_tick(world), wanted);
        if (generation == generations)
            continue;
        const pid_t child = start_child();
        if (child == 0)
            generation++;
        else
            check_child(child);
    }
    CHECK_EQ(cadre_thread_count(world), 4);
    cadre_world_destroy(world);
    cadre_world_destroy(alone);
    CHECK_EQ(heap.blocks, 0);
    if (generation > 0)
        _exit(0);
}

static void children_reach_the_same_hashes(void)
{
    check_descendants((cadre_jobs){0}, 2);
}

static void so_do_those_with_a_job_system(void)
{
    host jobs;
    check_descendants(host_jobs(&jobs, HOST_LAZY), 1);
}

static void a_child_destroys_a_world_that_it_never_ticked(void)
{
    test_heap heap = {0};
    cadre_world *const world = units(4, (cadre_jobs){0}, &heap);
    const pid_t child = start_child();
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
    if (child == 0)
        _exit(0);
    check_child(child);
}

static void meet_all(void *context, uint32_t index)
{
    (void)index;
    meet(context, 4);
}

static void a_child_has_all_its_threads_again(void)
{
    cdr_workers *workers = NULL;
    CHECK_OK(cdr_workers_create(NULL, &(cadre_world_desc){.threads = 4}, &workers, NULL));
    const pid_t child = start_child();
    meeting place;
    meeting_open(&place);
    cdr_workers_for(workers, 4, meet_all, &place);
    CHECK_EQ(place.arrivals, 4);
    meeting_close(&place);
    cdr_workers_destroy(workers);
    if (child == 0)
        _exit(0);
    check_child(child);
}

int main(void)
{
    RUN(a_child_destroys_a_world_that_it_never_ticked);
    RUN(so_do_those_with_a_job_system);
    if (!FOREIGN_THREADS) {
        RUN(children_reach_the_same_hashes);
        RUN(a_child_has_all_its_threads_again);
    }
    return 0;
}
