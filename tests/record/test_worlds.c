/* Random games with owners, families, ids, prefabs, packing and quarantine, whose host flushes,
 * runs partitions and rolls back. Each tick is reached in every way that a recording has.
 *
 *     test_record_worlds [SEEDS] */
#include "camp.h"
#include "reading.h"

enum {
    TICKS = 16
};

CADRE_REFS(Scout);
CADRE_STRUCT(Spot, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_ARCHETYPE(Scout,
    CADRE_ID(id),
    CADRE_REQUIRED(Spot, spot),
    CADRE_OPTIONAL(LootRef, quarry, .on_delete = CADRE_CLEAR));

CADRE_EACH(brawl, Orc, CADRE_WRITE(health), CADRE_COMMANDS(Orc, orcs),
    CADRE_COMMANDS(Scout, scouts))
{
    *health -= 1 + (int32_t)(self.slot % 4);
    if (*health > 0)
        return;
    CADRE_DELETE(orcs, Orc, self);
    CADRE_CREATE(scouts, Scout, .spot = {(float)self.slot, 1});
}

CADRE_EACH(breed, Den, CADRE_READ(breed), CADRE_SPAWNS(Orc, orcs))
{
    CADRE_SPAWN(orcs, Orc, *breed);
}

CADRE_EACH(roam, Scout, CADRE_READ(id), CADRE_WRITE(spot))
{
    spot->x += (float)(*id % 5) - 2;
}

static cadre_world *create_camp(uint32_t seed, uint32_t threads)
{
    cadre_schema *const schema = camp_schema(&(cadre_archetype_options){.packed = seed % 2});
    CADRE_ADD_ARCHETYPE(schema, Scout);
    CADRE_ADD_SPACE(schema, Scout, spot, .cell = 4);
    CADRE_ADD_SYSTEM(schema, brawl, .partition = "war");
    CADRE_ADD_SYSTEM(schema, breed, .partition = "peace");
    CADRE_ADD_SYSTEM(schema, roam, .partition = "peace");
    const cadre_world_desc desc = {.threads = threads, .quarantine = seed % 3 * 4};
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(world);
    camp_furnish(world);
    CHECK(CADRE_CREATE(world, Den, .breed = cadre_prefab_named("grunt")).slot);
    return world;
}

static void meddle(cadre_world *world, cadre_snapshot *past, rng *random)
{
    const OrcRef orc = camp_spawn(world, rng_below(random, 3) ? "grunt" : "warlord");
    switch (rng_below(random, 8)) {
    case 0:
        CHECK_OK(cadre_snapshot_take(world, past));
        break;
    case 1:
        CHECK_OK(cadre_snapshot_restore(world, past));
        break;
    case 2:
        CHECK_OK(CADRE_DELETE(world, Orc, CADRE_QUERY(world, Orc).refs[0]));
        break;
    case 3:
        CHECK_OK(cadre_flush(world));
        break;
    case 4:
        CHECK_OK(CADRE_SORT_SPATIAL(world, Scout, spot));
        break;
    case 5:
        camp_transfer(world, world);
        break;
    default:
        CHECK(CADRE_CREATE(world, Scout, .quarry = CADRE_SOME(CADRE_WIDEN(Loot, Orc, orc))).slot);
    }
}

static void check_recording(cadre_recording *recording, uint32_t seed, const uint64_t *hashes)
{
    if (!cadre_recording_describe(recording).inputs_only)
        CHECK_EQ(check_states(recording, hashes), TICKS);
    cadre_world *const world = create_camp(seed, 1);
    for (uint32_t tick = TICKS; tick > 0; tick--) {
        CHECK_OK(cadre_recording_seek(recording, world, tick, NULL));
        CHECK(cadre_hash(world) == hashes[tick]);
    }
    cadre_divergence divergence;
    CHECK_OK(cadre_recording_rerun(recording, world, NULL, &divergence));
    if (divergence.found)
        check_failed(__FILE__, __LINE__, "seed %u: %s", seed, divergence.message);
    CHECK(cadre_hash(world) == hashes[TICKS]);
    cadre_world_destroy(world);
}

/* Stores each tick's hash. With `options` it is recorded, and the recording checked. */
static void play(uint32_t seed, const cadre_recorder_options *options, uint64_t *hashes)
{
    static const char *const partitions[] = {"war", "peace", "war,peace"};
    rng random = {seed};
    cadre_world *const world = create_camp(seed, options ? 2 : 1);
    cadre_snapshot *const past = cadre_snapshot_create(world);
    cadre_recorder *const recorder = options ? start_recorder(world, NULL, *options) : NULL;
    hashes[0] = cadre_hash(world);
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        for (uint32_t left = rng_below(&random, 5); left > 0; left--)
            meddle(world, past, &random);
        CHECK_OK(cadre_tick_partition(world, partitions[rng_below(&random, 3)]));
        hashes[tick] = cadre_hash(world);
    }
    if (recorder)
        check_recording(cadre_recorder_recording(recorder), seed, hashes);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_snapshot_destroy(past);
    cadre_world_destroy(world);
    CHECK_EQ(camp_charms, 0);
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 3;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        uint64_t plain[TICKS + 1], recorded[TICKS + 1];
        play(seed, NULL, plain);
        for (int inputs_only = 0; inputs_only < 2; inputs_only++) {
            const cadre_recorder_options options = {
                .keyframe_ticks = 6, .inputs_only = inputs_only};
            play(seed, &options, recorded);
            CHECK(memcmp(plain, recorded, sizeof plain) == 0);
        }
    }
    return 0;
}
