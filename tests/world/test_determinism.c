/* One scene reaches one committed hash on every platform, in every build, at any thread count. */
#include "maths_checksum.h"
#include "town.h"

/* Of the hashes of all days. It changes only with the scene or with what ticks compute. */
#define COMMITTED_HASH UINT64_C(0x49AAC411666A68A1)

#define DAYS 30

static cadre_world *reloaded(cadre_world *world, uint32_t threads)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    cadre_world_destroy(world);
    world = town_create(threads);
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    free(bytes);
    return world;
}

/* With `then_threads`, it goes on from a save every seventh day. */
static void run_scene(uint32_t threads, uint32_t then_threads)
{
    cadre_world *world = town_create(threads);
    town_populate(world, 300, 1200);
    uint64_t chain = 0;
    for (uint32_t day = 0; day < DAYS; day++) {
        town_day(world, day);
        if (day == 10) {
            CHECK_OK(CADRE_SORT_SPATIAL(world, House, position));
            CHECK_OK(CADRE_SORT_BY_REF(world, Person, home));
        }
        if (then_threads && day % 7 == 6)
            world = reloaded(world, then_threads);
        chain = chain * 1000003 + cadre_hash(world);
    }
    CHECK_VALID(world);
    CHECK(CADRE_COUNT(world, Person) > 500 && CADRE_GET_GLOBAL(world, Calendar)->digest != 0);
    if (chain != COMMITTED_HASH)
        check_failed(__FILE__, __LINE__, "%u threads reach %016llX", (unsigned)threads,
            (unsigned long long)chain);
    cadre_world_destroy(world);
}

static void every_thread_count_reaches_the_committed_hash(void)
{
    run_scene(1, 0);
    run_scene(2, 0);
    run_scene(8, 0);
}

static void so_does_a_run_that_goes_on_from_saves(void)
{
    run_scene(1, 3);
}

static void the_maths_reaches_its_checksum(void)
{
    CHECK(maths_checksum() == MATHS_CHECKSUM);
}

static void the_distributions_reach_theirs(void)
{
    cadre_random dice = cadre_random_make(2026);
    double weights[] = {0.1, 2, 0.7, 5, 3.3};
    uint64_t chain = 0;
    for (uint32_t i = 1; i <= 5000; i++) {
        const double size = i / 7.0;
        chain = chained(chain, cadre_random_below(&dice, i * 800000));
        chain = chained(chain, bits_of_float(cadre_random_float(&dice)));
        chain = chained(chain, (uint64_t)cadre_random_between(&dice, -9, (int64_t)i << i % 50));
        chain = chained(chain, bits_of(cadre_random_uniform(&dice, -0.3, size)));
        chain = chained(chain, bits_of_float(cadre_random_uniformf(&dice, 0.1F, (float)size)));
        chain = chained(chain, bits_of(cadre_random_normal(&dice, 0.3, size)));
        chain = chained(chain, bits_of(cadre_random_exponential(&dice, size)));
        chain = chained(chain, cadre_random_poisson(&dice, size / 20));
        chain = chained(chain, cadre_random_poisson(&dice, cadre_exp(size / 16)));
        cadre_random_shuffle(&dice, weights, LENGTH(weights), sizeof weights[0]);
        chain = chained(chain, cadre_random_choice(&dice, weights, LENGTH(weights)));
    }
    if (chain != UINT64_C(0x9DF07314678D5099))
        check_failed(__FILE__, __LINE__, "they reach %016llX", (unsigned long long)chain);
}

int main(void)
{
    RUN(the_maths_reaches_its_checksum);
    RUN(the_distributions_reach_theirs);
    RUN(every_thread_count_reaches_the_committed_hash);
    RUN(so_does_a_run_that_goes_on_from_saves);
    return 0;
}
