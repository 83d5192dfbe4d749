/* Random histories of a town, against the hashes of a twin that nothing records. */
#include "reading.h"
#include "town.h"

enum {
    TICKS = 30,
    SEEDS = 6
};

/* A town and what its host keeps for going back. */
typedef struct game {
    cadre_world *world;
    cadre_snapshot *snapshot;
} game;

static game game_create(uint32_t threads, uint32_t size)
{
    game made = {town_create(threads), NULL};
    town_populate(made.world, size, 3 * size);
    made.snapshot = cadre_snapshot_create(made.world);
    CHECK(made.snapshot);
    return made;
}

static void game_destroy(game *ended)
{
    cadre_snapshot_destroy(ended->snapshot);
    cadre_world_destroy(ended->world);
}

static void play(game *played, uint32_t seed)
{
    cadre_world *const world = played->world;
    switch (town_roll(seed, 50, 12)) {
    case 0:
        CHECK_OK(cadre_snapshot_take(world, played->snapshot));
        break;
    case 1:
        CHECK_OK(cadre_snapshot_restore(world, played->snapshot));
        break;
    case 2:
        CHECK_OK(cadre_save(world, "town.cadre"));
        CHECK_OK(town_act(world, 16, seed));
        CHECK_OK(cadre_flush(world));
        CHECK_OK(cadre_load(world, "town.cadre"));
        break;
    case 3:
    case 4:
        CHECK_OK(town_act(world, 15 + seed % 2, seed));
        CHECK_OK(cadre_flush(world));
        break;
    case 5:
        CHECK_OK(cadre_enable_system(world, "trade", seed % 2 == 0));
        break;
    default:
        break;
    }
    town_day(world, seed);
}

/* Another world gets the state at a tick, and goes on as a clone of the twin did from there. */
static void check_seeks(cadre_recording *recording, rng *random, const uint64_t *hashes,
    const uint64_t *sequels)
{
    cadre_world *const world = town_create(1);
    for (int i = 0; i < 4; i++) {
        const uint32_t tick = rng_below(random, TICKS + 1);
        CHECK_OK(cadre_recording_seek(recording, world, tick, NULL));
        CHECK_VALID(world);
        CHECK(cadre_hash(world) == hashes[tick]);
        town_day(world, tick);
        CHECK(cadre_hash(world) == sequels[tick]);
    }
    cadre_world_destroy(world);
}

static uint64_t sequel_of(cadre_world *world, uint32_t tick)
{
    cadre_world *const clone = cadre_world_clone(world, NULL);
    CHECK(clone);
    town_day(clone, tick);
    const uint64_t hash = cadre_hash(clone);
    cadre_world_destroy(clone);
    return hash;
}

static void run_history(uint32_t seed)
{
    rng random = {seed};
    const uint32_t size = seed % 3 == 0 ? 200 : 12;
    game recorded = game_create(seed % 2 ? 3 : 1, size), twin = game_create(1, size);
    const uint32_t spacing = seed % 3 == 1 ? 0 : 1 + rng_below(&random, 12);
    cadre_recorder *const file = start_recorder(recorded.world, "town.recording",
        (cadre_recorder_options){.keyframe_ticks = spacing});
    cadre_recorder *const ring =
        start_recorder(recorded.world, NULL, (cadre_recorder_options){.keyframe_ticks = 9});
    cadre_recorder *const inputs = start_recorder(recorded.world, NULL,
        (cadre_recorder_options){.keyframe_ticks = spacing, .inputs_only = true});

    uint64_t hashes[TICKS + 1], sequels[TICKS + 1];
    for (uint32_t tick = 0; tick <= TICKS; tick++) {
        if (tick != 0) {
            play(&recorded, seed * 1000 + tick);
            play(&twin, seed * 1000 + tick);
        }
        hashes[tick] = cadre_hash(twin.world);
        sequels[tick] = sequel_of(twin.world, tick);
        CHECK(cadre_hash(recorded.world) == hashes[tick]);
        if (rng_below(&random, 5) == 0) {
            const uint32_t past = rng_below(&random, tick + 1);
            CHECK(hash_at(cadre_recorder_recording(ring), past) == hashes[past]);
        }
    }
    if (seed % 2 == 0)
        CHECK_OK(cadre_recorder_stop(file));
    game_destroy(&recorded);
    game_destroy(&twin);
    if (seed % 2 != 0)
        CHECK_OK(cadre_recorder_stop(file));

    cadre_recording *const recording = open_recording("town.recording");
    CHECK_EQ(check_states(recording, hashes), TICKS);
    CHECK_VALID(cadre_recording_world(recording, TICKS - 1));
    CHECK(cadre_recording_describe(recording).finished);
    check_seeks(recording, &random, hashes, sequels);
    check_seeks(cadre_recorder_recording(inputs), &random, hashes, sequels);
    CHECK_EQ(check_states(cadre_recorder_recording(ring), hashes), TICKS);
    cadre_recording_close(recording);
    CHECK_OK(cadre_recorder_stop(ring));
    CHECK_OK(cadre_recorder_stop(inputs));
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : SEEDS;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        printf("seed %u\n", (unsigned)seed);
        (void)fflush(stdout);
        run_history(seed);
    }
    return 0;
}
