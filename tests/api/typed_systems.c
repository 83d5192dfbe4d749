/* Every term that a system can declare, and what its body does with the variable. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Bee, Hive);

CADRE_STRUCT(Dance, CADRE_FIELD(BeeRef, partner));
CADRE_STRUCT(Tally, CADRE_FIELD(int32_t, visits), CADRE_FIELD(int32_t, sum));
CADRE_STRUCT(Least, CADRE_FIELD(int32_t, energy));
CADRE_STRUCT(Buzz, CADRE_FIELD(int32_t, volume));

CADRE_ARCHETYPE(Hive, CADRE_REQUIRED(int32_t, energy), CADRE_OPTIONAL(int32_t, wax));

CADRE_ARCHETYPE(Bee,
    CADRE_REQUIRED(int32_t, energy),
    CADRE_REQUIRED(HiveRef, home, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(Dance, dance, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(int32_t, load, .tracked = true),
    CADRE_TAG(queen),
    CADRE_TAG(guard),
    CADRE_ISOTOPE(int32_t, pollen, .tracked = true));

enum {
    CLOVER = 3,
    HEATHER = 8
};

static const uint32_t flowers[] = {CLOVER, HEATHER};
static const HiveRef hive = {1};
static const BeeRef mother = {1}, worker = {2}, drone = {3};

static cadre_schema *declare_bees(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hive);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_GLOBAL(schema, Least, .initial = CADRE_VALUE(Least, 99));
    CADRE_ADD_EVENT(schema, Buzz);
    return schema;
}

static cadre_world *fill_and_tick(cadre_schema *schema)
{
    cadre_world *world = make_world(schema, 1, NULL);
    const int32_t grains[] = {1, 2};
    CADRE_CREATE(world, Hive, .energy = 1000);
    CADRE_CREATE(world, Bee, .energy = 10, .home = hive, .queen = true);
    CADRE_CREATE(world, Bee, .energy = 20, .home = hive, .dance = {mother}, .load = CADRE_SOME(5),
        .guard = true, .pollen = {flowers, grains, 2});
    CADRE_CREATE(world, Bee, .energy = 30, .home = hive, .pollen = {flowers, grains, 1});
    CHECK_OK(cadre_tick(world));
    return world;
}

CADRE_EACH(eat, Bee, CADRE_WRITE(energy), CADRE_MAYBE_WRITE(load), CADRE_MAYBE_READ(guard),
    CADRE_ANY(queen), CADRE_ANY(guard), CADRE_PARAMS(int32_t, meal))
{
    *energy += guard ? 2 * *meal : *meal;
    if (load)
        *load = (int32_t)self.slot;
}

CADRE_EACH(blend, Bee, CADRE_READ_ISOTOPE(pollen, 0, clover),
    CADRE_WRITE_ISOTOPE(pollen, 1, heather))
{
    *heather += *clover;
}

CADRE_EACH(spill, Bee, CADRE_MAYBE_WRITE_ISOTOPE(pollen, 0, clover),
    CADRE_MAYBE_READ_ISOTOPE(pollen, 1, heather))
{
    if (clover)
        *clover = heather ? *heather : -1;
}

static void own_rows(void)
{
    cadre_schema *schema = declare_bees();
    CADRE_ADD_SYSTEM(schema, eat, .params = CADRE_VALUE(int32_t, 1));
    CADRE_ADD_SYSTEM(schema, blend, .keys = flowers, .key_count = 2);
    CADRE_ADD_SYSTEM(schema, spill, .keys = flowers, .key_count = 2);
    cadre_world *world = fill_and_tick(schema);
    CHECK_EQ(*CADRE_GET(world, Bee, energy, mother), 11);
    CHECK_EQ(*CADRE_GET(world, Bee, energy, worker), 22);
    CHECK_EQ(*CADRE_GET(world, Bee, energy, drone), 30);
    CHECK_EQ(*CADRE_GET(world, Bee, load, worker), 2);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Bee, pollen, CLOVER, worker), 3);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Bee, pollen, CLOVER, drone), -1);
    cadre_world_destroy(world);
}

static int32_t honey(CADRE_LOOKUP_TYPE(Hive, energy) stores, HiveRef ref)
{
    return CADRE_AT(stores, ref);
}

static void build(CADRE_UPDATE_TYPE(Hive, wax) waxes, HiveRef ref)
{
    CHECK(!CADRE_CONTAINS(waxes, ref));
    CHECK_OK(CADRE_PUT(waxes, ref, 7));
    *CADRE_TRY(waxes, ref) += 1;
}

CADRE_EACH(rule, Bee, CADRE_READ(home), CADRE_WITH(queen), CADRE_LOOKUP(Hive, energy, stores),
    CADRE_UPDATE(Hive, wax, waxes), CADRE_UPDATE(Bee, guard, guards),
    CADRE_UPDATE(Bee, pollen, pollens))
{
    uint32_t keys[2];
    build(waxes, *home);
    CHECK_OK(CADRE_MARK(guards, drone));
    CHECK_OK(CADRE_UNSET(guards, worker));
    CHECK_OK(CADRE_PUT_ISOTOPE(pollens, HEATHER, self, honey(stores, *home)));
    CHECK_OK(CADRE_UNSET_ISOTOPE(pollens, CLOVER, worker));
    CHECK(CADRE_KEYS_OF(pollens, worker, keys, 2) == 1 && keys[0] == HEATHER);
    CHECK(CADRE_TRY_ISOTOPE(pollens, CLOVER, self) == NULL);
}

CADRE_SYSTEM(census, CADRE_ENTITIES(Bee, bees), CADRE_HOLDERS(Bee, home, homes),
    CADRE_HOLDERS_BY(Bee, dance, partner, Bee, partners),
    CADRE_MATCH(Bee, common, CADRE_WITHOUT(queen)), CADRE_MATCH(Bee, all),
    CADRE_WRITE_GLOBAL(Tally, tally))
{
    CHECK(CADRE_COUNT(bees, Bee) == 3 && CADRE_ALIVE(bees, Bee, drone));
    CHECK_EQ(CADRE_UPGRADE(bees, Bee, CADRE_WEAK(bees, Bee, drone)).slot, drone.slot);
    CHECK_EQ(CADRE_HOLDERS_OF(homes, hive).count, 3);
    CHECK_EQ(CADRE_HOLDERS_OF(partners, mother).refs[0].slot, worker.slot);
    CHECK(all.count == 3 && common.count == 2 && common.refs[0].slot == worker.slot);
    tally->visits++;
}

static void hatch(BeeCommands bees)
{
    const BeeRef larva = CADRE_CREATE(bees, Bee, .energy = 1, .home = hive);
    CHECK_OK(CADRE_SET(bees, Bee, load, larva, 4));
    CHECK_OK(CADRE_ADD(bees, Bee, queen, larva));
    CHECK_OK(CADRE_SET_ISOTOPE(bees, Bee, pollen, CLOVER, larva, 6));
}

CADRE_SYSTEM(swarm, CADRE_COMMANDS(Bee, bees))
{
    hatch(bees);
    CHECK_OK(CADRE_REMOVE(bees, Bee, queen, mother));
    CHECK_OK(CADRE_DELETE(bees, Bee, worker));
}

CADRE_SYSTEM(warm,
    CADRE_MATCH_ACROSS(living, CADRE_WRITE_AS(int32_t, energy), CADRE_WITHOUT(queen)),
    CADRE_MATCH_ACROSS(waxed, CADRE_READ_AS(int32_t, wax)))
{
    for (uint32_t table = 0; table < living.count; table++)
        for (uint32_t i = 0; i < living.tables[table].matches.count; i++)
            CADRE_TABLE_AT(living, energy, table, i) += CADRE_TABLE_AT(waxed, wax, 0, 0);
}

static void other_entities(void)
{
    cadre_schema *schema = declare_bees();
    CADRE_ADD_SYSTEM(schema, rule);
    CADRE_ADD_SYSTEM(schema, census);
    CADRE_ADD_SYSTEM(schema, swarm);
    CADRE_ADD_SYSTEM(schema, warm);
    cadre_world *world = fill_and_tick(schema);
    const BeeRef larva = {4};
    CHECK_EQ(CADRE_GET_GLOBAL(world, Tally)->visits, 1);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Bee, pollen, HEATHER, mother), 1000);
    CHECK(CADRE_HAS(world, Bee, guard, drone) && !CADRE_ALIVE(world, Bee, worker));
    CHECK(*CADRE_GET(world, Bee, load, larva) == 4 && *CADRE_GET(world, Bee, energy, larva) == 1);
    CHECK_EQ(*CADRE_GET(world, Bee, energy, mother), 18);
    CHECK_EQ(*CADRE_GET(world, Hive, energy, hive), 1008);
    cadre_world_destroy(world);
}

static void add_tally(Tally *total, const Tally *part)
{
    total->visits += part->visits;
}

static void start_least(Least *part)
{
    part->energy = INT32_MAX;
}

static void keep_least(Least *total, const Least *part)
{
    if (part->energy < total->energy)
        total->energy = part->energy;
}

CADRE_EACH(survey, Bee, CADRE_READ(energy), CADRE_REDUCE(Tally, tally, add_tally),
    CADRE_REDUCE(Least, least, keep_least, start_least), CADRE_EMITS(Buzz, buzzes))
{
    const Least own = {*energy};
    const Buzz buzz = {*energy};
    tally->visits++;
    keep_least(least, &own);
    CHECK_OK(CADRE_EMIT(buzzes, Buzz, buzz));
}

CADRE_CONDITION(second_tick, CADRE_LOCAL(int32_t, ticks), CADRE_READ_GLOBAL(Least, least))
{
    return ++*ticks == 2 && least->energy == 10;
}

CADRE_SYSTEM(hear, CADRE_RECEIVES(Buzz, buzzes), CADRE_WRITE_GLOBAL(Tally, tally))
{
    for (uint32_t i = 0; i < buzzes.count; i++)
        tally->sum += buzzes.items[i].volume;
}

static void globals_and_events(void)
{
    cadre_schema *schema = declare_bees();
    CADRE_ADD_SYSTEM(schema, survey, .condition = NULL, .grain = 1);
    CADRE_ADD_SYSTEM(schema, survey, .name = "again", .condition = CADRE_IF(second_tick));
    CADRE_ADD_SYSTEM(schema, hear);
    cadre_world *world = fill_and_tick(schema);
    const Tally *tally = CADRE_GET_GLOBAL(world, Tally);
    const Buzz loud = {1000};
    CHECK(tally->visits == 3 && tally->sum == 60);
    CHECK_OK(CADRE_EMIT(world, Buzz, loud));
    CHECK_OK(cadre_tick(world));
    CHECK(tally->visits == 9 && tally->sum == 1180);
    cadre_world_destroy(world);
}

/* Each of these writes one decimal digit of the tally's sum: the slots that it visited. */
#define DIGIT(name, weight, ...)                                         \
    CADRE_EACH(name, Bee, CADRE_WRITE_GLOBAL(Tally, tally), __VA_ARGS__) \
    {                                                                    \
        tally->sum += (weight) * (int32_t)self.slot;                     \
    }

DIGIT(loaded, 1, CADRE_ADDED(load))
DIGIT(reloaded, 10, CADRE_CHANGED(load))
DIGIT(dusted, 100, CADRE_ADDED_ISOTOPE(pollen, 1))
DIGIT(redusted, 1000, CADRE_CHANGED_ISOTOPE(pollen, 0))
DIGIT(plain, 10000, CADRE_WITH_ISOTOPE(pollen, 0), CADRE_WITHOUT_ISOTOPE(pollen, 1))
DIGIT(either, 100000, CADRE_ANY_ISOTOPE(pollen, 1), CADRE_ANY(queen))

CADRE_SYSTEM(audit, CADRE_CHANGES(Bee, load, loads), CADRE_CHANGES_ISOTOPE(Bee, pollen, 1, heather),
    CADRE_ENTITIES(Bee, bees), CADRE_WRITE_GLOBAL(Tally, tally))
{
    if (!heather.removed.count)
        return;
    CHECK(loads.added.refs[0].slot == mother.slot && loads.changed.refs[0].slot == worker.slot);
    CHECK_EQ(CADRE_UPGRADE(bees, Bee, heather.removed_weak[0]).slot, worker.slot);
    tally->visits = heather.removed_values[0];
}

static void filters_and_changes(void)
{
    cadre_schema *schema = declare_bees();
    CADRE_ADD_SYSTEM(schema, loaded);
    CADRE_ADD_SYSTEM(schema, reloaded);
    CADRE_ADD_SYSTEM(schema, dusted, .keys = flowers, .key_count = 2);
    CADRE_ADD_SYSTEM(schema, redusted, .keys = flowers, .key_count = 2);
    CADRE_ADD_SYSTEM(schema, plain, .keys = flowers, .key_count = 2);
    CADRE_ADD_SYSTEM(schema, either, .keys = flowers, .key_count = 2);
    CADRE_ADD_SYSTEM(schema, audit, .keys = flowers, .key_count = 2);
    cadre_world *world = fill_and_tick(schema);
    Tally *tally = CADRE_GET_GLOBAL(world, Tally);
    CHECK_EQ(tally->sum, 335222);

    tally->sum = 0;
    CADRE_SET(world, Bee, load, mother, 1);
    CADRE_SET(world, Bee, load, worker, 6);
    CADRE_SET_ISOTOPE(world, Bee, pollen, CLOVER, drone, 9);
    CADRE_REMOVE_ISOTOPE(world, Bee, pollen, HEATHER, worker);
    CHECK_OK(cadre_tick(world));
    CHECK(tally->sum == 153031 && tally->visits == 2);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(own_rows);
    RUN(other_entities);
    RUN(globals_and_events);
    RUN(filters_and_changes);
    return 0;
}
