/* A system whose matches stand skips the steps of a run, unless a profiler is watching. Whatever
 * the host does between ticks, both ways must give one world and one set of statistics. */
#include "check.h"

CADRE_REFS(Unit, Seed);
CADRE_STRUCT(Tally, CADRE_FIELD(uint32_t, sum));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(uint32_t, age),
    CADRE_REQUIRED(uint32_t, rank),
    CADRE_OPTIONAL(uint32_t, luck),
    CADRE_OPTIONAL(uint32_t, rare, .sparse = true),
    CADRE_TAG(asleep),
    CADRE_ISOTOPE(uint32_t, goods));
CADRE_ARCHETYPE(Seed, CADRE_REQUIRED(uint32_t, age));

CADRE_EACH(grow_old, Unit, CADRE_WRITE(age), CADRE_WITHOUT(asleep))
{
    *age += self.slot;
}

CADRE_EACH(gamble, Unit, CADRE_WRITE(luck), CADRE_READ(age), CADRE_PARAMS(uint32_t, stake))
{
    *luck = *luck * 3 + *age + *stake;
}

CADRE_EACH(promote, Unit, CADRE_WRITE(rank), CADRE_ANY(rare), CADRE_ANY(asleep),
    CADRE_MAYBE_READ(luck))
{
    *rank = *rank * 7 + (luck ? *luck : 1);
}

CADRE_EACH(trade, Unit, CADRE_WRITE_ISOTOPE(goods, 0, stock), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum += ++*stock;
}

CADRE_EACH(wake, Unit, CADRE_WITH(asleep), CADRE_READ(rank), CADRE_UPDATE(Unit, asleep, sleepers))
{
    if (*rank % 16 == 0)
        CADRE_UNSET(sleepers, self);
}

CADRE_SYSTEM(sow, CADRE_LOCAL(uint32_t, ticks), CADRE_COMMANDS(Seed, seeds),
    CADRE_UPDATE(Unit, goods, goods), CADRE_ENTITIES(Unit, units))
{
    if (++*ticks % 11 != 0)
        return;
    CADRE_CREATE(seeds, Seed, .age = *ticks);
    const UnitRef unit = {*ticks % 40};
    if (CADRE_ALIVE(units, Unit, unit))
        CADRE_PUT_ISOTOPE(goods, *ticks % 7, unit, 1);
}

CADRE_EACH(wither, Seed, CADRE_WRITE(age), CADRE_COMMANDS(Seed, seeds))
{
    if (++*age % 29 == 0)
        CADRE_DELETE(seeds, Seed, self);
}

typedef struct player {
    cadre_world *world;
    cadre_snapshot *snapshot;
    unsigned char saved[1 << 17];
    size_t saved_size;
    rng random;
} player;

static cadre_schema *declare(void)
{
    static const uint32_t keys[] = {3};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Seed);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, grow_old, .grain = 5000);
    CADRE_ADD_SYSTEM(schema, gamble, .params = CADRE_VALUE(uint32_t, 5));
    CADRE_ADD_SYSTEM(schema, promote);
    CADRE_ADD_SYSTEM(schema, trade, .keys = keys, .key_count = 1);
    CADRE_ADD_SYSTEM(schema, wake);
    CADRE_ADD_SYSTEM(schema, sow);
    CADRE_ADD_SYSTEM(schema, wither);
    return schema;
}

static void change_a_unit(player *own)
{
    cadre_world *const world = own->world;
    const UnitRef unit = {1 + rng_below(&own->random, 40)};
    const uint32_t choice = rng_below(&own->random, 7);
    const uint32_t key = 2 + rng_below(&own->random, 3);
    if (!CADRE_ALIVE(world, Unit, unit))
        CHECK(CADRE_CREATE(world, Unit, .age = choice).slot);
    else if (choice == 0)
        CHECK_OK(CADRE_DELETE(world, Unit, unit));
    else if (choice == 1)
        CHECK_OK(CADRE_ADD(world, Unit, asleep, unit));
    else if (choice == 2)
        CHECK_OK(CADRE_SET(world, Unit, rare, unit, 9));
    else if (choice == 3)
        CHECK_OK(CADRE_REMOVE(world, Unit, luck, unit));
    else if (choice == 4)
        CHECK_OK(CADRE_SET(world, Unit, luck, unit, 4));
    else
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, goods, key, unit, 2));
}

/* Moves the columns, and leaves the same entities. */
static void swell(cadre_world *world)
{
    UnitRef crowd[600];
    for (size_t i = 0; i < 600; i++)
        crowd[i] = CADRE_CREATE(world, Unit);
    for (size_t i = 0; i < 600; i++)
        CHECK_OK(CADRE_DELETE(world, Unit, crowd[i]));
}

static void disturb(player *own)
{
    cadre_world *const world = own->world;
    const uint32_t choice = rng_below(&own->random, 40);
    if (choice < 12) {
        change_a_unit(own);
    } else if (choice == 12) {
        swell(world);
    } else if (choice == 13) {
        CHECK_OK(CADRE_COMPACT(world, Unit));
    } else if (choice == 14) {
        CHECK_OK(cadre_save_memory(world, own->saved, sizeof own->saved, &own->saved_size));
    } else if (choice == 15 && own->saved_size) {
        CHECK_OK(cadre_load_memory(world, own->saved, own->saved_size, NULL));
    } else if (choice == 16) {
        cadre_schema *schema = declare();
        CHECK_OK(cadre_rebind(world, schema));
        cadre_schema_destroy(schema);
    } else if (choice == 17) {
        (void)CADRE_QUERY(world, Unit, CADRE_WITH(luck));
    } else if (choice == 18 && own->snapshot) {
        CHECK_OK(cadre_snapshot_restore(world, own->snapshot));
    } else if (choice == 19 && own->snapshot) {
        CHECK_OK(cadre_snapshot_take(world, own->snapshot));
    }
}

static void play(uint32_t seed)
{
    static player players[2];
    for (size_t i = 0; i < 2; i++) {
        player *const own = &players[i];
        memset(own, 0, sizeof *own);
        own->world = make_world(declare(), 1, NULL);
        own->random.state = seed;
        for (uint32_t change = 0; change < 120; change++)
            change_a_unit(own);
    }
    CHECK_OK(cadre_set_profiler(players[1].world, &(cadre_profiler){.timings = true}));
    for (uint32_t tick = 0; tick < 300; tick++) {
        for (size_t i = 0; i < 2; i++) {
            if (tick == 50 * seed)
                players[i].snapshot = cadre_snapshot_create(players[i].world);
            disturb(&players[i]);
            CHECK_OK(cadre_tick(players[i].world));
        }
        CHECK(cadre_hash(players[0].world) == cadre_hash(players[1].world));
        const cadre_query_stats quiet = cadre_get_query_stats(players[0].world);
        const cadre_query_stats watched = cadre_get_query_stats(players[1].world);
        CHECK_EQ(quiet.misses, watched.misses);
        CHECK_EQ(quiet.blocks, watched.blocks);
        CHECK_EQ(quiet.hits, watched.hits);
    }
    for (size_t i = 0; i < 2; i++) {
        CHECK_VALID(players[i].world);
        cadre_snapshot_destroy(players[i].snapshot);
        cadre_world_destroy(players[i].world);
    }
}

static void the_short_way_changes_nothing(void)
{
    for (uint32_t seed = 1; seed <= 6; seed++)
        play(seed);
}

CADRE_SYSTEM(count_awake, CADRE_MATCH(Unit, awake, CADRE_WITHOUT(asleep)),
    CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum = awake.count;
}

/* These two may overlap, so either may be the one that repairs their query. */
static void systems_that_share_a_query_count_no_hits(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, grow_old);
    CADRE_ADD_SYSTEM(schema, count_awake);
    cadre_world *world = make_world(schema, 2, NULL);
    for (uint32_t tick = 0; tick < 6; tick++) {
        CADRE_CREATE(world, Unit, .asleep = tick % 2 != 0);
        CHECK_OK(cadre_tick(world));
    }
    const cadre_query_stats stats = cadre_get_query_stats(world);
    CHECK(stats.queries == 1 && stats.hits == 0 && stats.rebuilds == 1 && stats.repairs == 2);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(the_short_way_changes_nothing);
    RUN(systems_that_share_a_query_count_no_hits);
    return 0;
}
