/* C++ classes as values. tests/compile/mistakes.c has those that are refused. */
#include "check.h"

#include <utility>

struct Stats {
    int32_t health = 100;
    float speed = 2;
};

struct Ticket {
    explicit Ticket(int32_t value) : number(value)
    {
    }
    int32_t number;
};

/* Too large for the stack, so it finds its zeroes another way. */
struct Chart {
    int32_t scale = 5;
    uint8_t cells[40000] = {};
};

using Range = std::pair<int32_t, int32_t>;

CADRE_DESCRIBE(Stats, CADRE_FIELD(int32_t, health), CADRE_FIELD(float, speed));
CADRE_DESCRIBE(Ticket, CADRE_FIELD(int32_t, number));
CADRE_DESCRIBE(Chart, CADRE_FIELD(int32_t, scale), CADRE_ARRAY(uint8_t, cells, 40000));
CADRE_DESCRIBE(Range, CADRE_FIELD(int32_t, first), CADRE_FIELD(int32_t, second));
CADRE_STRUCT(Squad, CADRE_ARRAY(Stats, members, 2));

CADRE_REFS(Unit, Map);
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(Stats, stats),
    CADRE_REQUIRED(Squad, squad),
    CADRE_REQUIRED(Ticket, ticket),
    CADRE_REQUIRED(Range, range),
    CADRE_OPTIONAL(Stats, bonus),
    CADRE_OPTIONAL(Ticket, spare));
CADRE_ARCHETYPE(Map, CADRE_REQUIRED(Chart, chart));

CADRE_SYSTEM(recruit, CADRE_COMMANDS(Unit, units), CADRE_LOCAL(Stats, local))
{
    CHECK_EQ(local->health, 0);
    CADRE_CREATE(units, Unit);
}

static cadre_world *make_units()
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Map);
    CADRE_ADD_GLOBAL(schema, Stats);
    CADRE_ADD_SYSTEM(schema, recruit);
    return make_world(schema, 1, nullptr);
}

static void what_is_not_given_is_zero()
{
    cadre_world *world = make_units();
    /* The first goes through the library, and the second is inlined. */
    CADRE_CREATE(world, Unit);
    CADRE_CREATE(world, Unit);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 1, nullptr));
    CHECK(cadre_create(world, CADRE_ARCHETYPE_OF(world, Unit), nullptr));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Unit), 5);
    for (UnitRef unit = {1}; unit.slot <= 5; unit.slot++) {
        CHECK_OK(CADRE_ADD(world, Unit, bonus, unit));
        CHECK_EQ(CADRE_GET(world, Unit, stats, unit)->health, 0);
        CHECK_EQ(CADRE_GET(world, Unit, stats, unit)->speed, 0);
        CHECK_EQ(CADRE_GET(world, Unit, squad, unit)->members[1].health, 0);
        CHECK_EQ(CADRE_GET(world, Unit, ticket, unit)->number, 0);
        CHECK_EQ(CADRE_GET(world, Unit, bonus, unit)->health, 0);
    }
    CHECK_EQ(CADRE_GET_GLOBAL(world, Stats)->health, 0);
    CHECK_EQ(CADRE_GET(world, Map, chart, CADRE_CREATE(world, Map))->scale, 0);
    cadre_world_destroy(world);
}

static void what_is_given_is_made_as_cxx_makes_it()
{
    cadre_world *world = make_units();
    for (int i = 0; i < 2; i++) {
        const UnitRef unit = CADRE_CREATE(world, Unit, .stats = {}, .ticket = Ticket(7),
            .range = {1, 2}, .bonus = CADRE_SOME({.speed = 3}), .spare = CADRE_SOME(Ticket(8)));
        CHECK_EQ(CADRE_GET(world, Unit, stats, unit)->health, 100);
        CHECK_EQ(CADRE_GET(world, Unit, bonus, unit)->health, 100);
        CHECK_EQ(CADRE_GET(world, Unit, bonus, unit)->speed, 3);
        CHECK_EQ(CADRE_GET(world, Unit, ticket, unit)->number, 7);
        CHECK_EQ(CADRE_GET(world, Unit, spare, unit)->number, 8);
        CHECK(*CADRE_GET(world, Unit, range, unit) == Range(1, 2));
        CHECK_OK(CADRE_SET(world, Unit, range, unit, Range(3, 4)));
        CHECK(*CADRE_GET(world, Unit, range, unit) == Range(3, 4));
    }
    CHECK_EQ(CADRE_GET(world, Map, chart, CADRE_CREATE(world, Map, .chart = {}))->scale, 5);
    cadre_world_destroy(world);
}

int main()
{
    RUN(what_is_not_given_is_zero);
    RUN(what_is_given_is_made_as_cxx_makes_it);
    return 0;
}
