/* Queries from outside systems: lists, runs, handles, text, masks and revisions. */
#include <cadre/cadre.h>
#include <stdio.h>
#include <stdlib.h>

CADRE_REFS(Unit, Crate);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(Vec2, position),
    CADRE_OPTIONAL(float, health),
    CADRE_TAG(stunned),
    CADRE_TAG(sword),
    CADRE_TAG(bow));

CADRE_ARCHETYPE(Crate, CADRE_REQUIRED(Vec2, position));

static void expect(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "wrong: %s\n", what);
        abort();
    }
}

static void stun_the_weak(cadre_world *world)
{
    UnitList active = CADRE_QUERY(world, Unit, CADRE_WITH(health), CADRE_WITHOUT(stunned));
    for (uint32_t i = 0; i < active.count; i++) {
        if (*CADRE_GET(world, Unit, health, active.refs[i]) < 30)
            CADRE_ADD(world, Unit, stunned, active.refs[i]);
    }

    expect(active.count == 10, "the list stands while it is walked");
    expect(CADRE_QUERY_COUNT(world, Unit, CADRE_WITH(stunned)) == 2, "two are stunned");
}

static void keep_a_handle(cadre_world *world)
{
    cadre_query armed = CADRE_QUERY_PREPARE(world, Unit, CADRE_ANY(sword), CADRE_ANY(bow));
    uint32_t fighters = 0;
    for (int frame = 0; frame < 100; frame++)
        fighters = CADRE_QUERY_LIST(world, Unit, armed).count;
    cadre_query_stats stats = cadre_query_describe(world, armed); /* 1 rebuild, 99 hits */
    cadre_query_release(world, armed);

    expect(fighters == 5 && stats.rebuilds == 1 && stats.hits == 99, "one rebuild, then hits");
}

static void ask_in_text(cadre_world *world)
{
    cadre_query query = cadre_query_parse(world, "Unit: health, !stunned, sword | bow", NULL);
    cadre_runs runs = cadre_query_runs(world, query);
    for (uint32_t i = 0; i < runs.count; i++)
        printf("%u from slot %u\n", runs.runs[i].count, runs.runs[i].first);

    expect(runs.count == 1 && runs.runs[0].first == 3 && runs.runs[0].count == 3, "units 3 to 5");
}

static void ask_every_archetype(cadre_world *world)
{
    cadre_matches found[8];
    uint32_t count;
    float sum = 0;
    CADRE_QUERY_ACROSS(world, found, 8, &count, CADRE_READ_AS(Vec2, position),
        CADRE_WITHOUT(stunned));
    for (uint32_t i = 0; i < count && i < 8; i++) {
        cadre_component position = cadre_component_find(world, found[i].archetype, "position");
        for (uint32_t j = 0; j < found[i].list.count; j++)
            sum += ((const Vec2 *)cadre_get(world, position, 0, found[i].list.items[j]))->x;
    }

    expect(count == 2 && sum == 8 + 100, "eight units and a crate");
}

static void swap_weapons(cadre_world *world, UnitRef unit)
{
    uint64_t seen = cadre_presence_revision(world, CADRE_COMPONENT_OF(world, Unit, bow), 0);

    cadre_mask archer, has;
    CADRE_MASK_BUILD(world, Unit, &archer, health, bow);
    CADRE_MASK_GET(world, Unit, unit, &has);
    if (!cadre_mask_matches(&has, &archer, NULL))
        CADRE_MASK_SET(world, Unit, unit, &archer); /* gains the bow, loses the sword */

    expect(CADRE_QUERY_TEST(world, Unit, unit, CADRE_WITH(bow), CADRE_WITHOUT(sword)), "an archer");
    expect(cadre_presence_revision(world, CADRE_COMPONENT_OF(world, Unit, bow), 0) > seen,
        "the revision grew");
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Crate);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    expect(world != NULL, "a world");

    for (int i = 1; i <= 10; i++)
        CADRE_CREATE(world, Unit, .position = {1, 0}, .health = CADRE_SOME(10.0f * (float)i),
            .sword = i <= 4, .bow = i == 5);
    CADRE_CREATE(world, Crate, .position = {100, 0});

    stun_the_weak(world);
    keep_a_handle(world);
    ask_in_text(world);
    ask_every_archetype(world);
    UnitList swordsmen = CADRE_QUERY(world, Unit, CADRE_WITH(sword));
    expect(swordsmen.count == 4, "four swords");
    swap_weapons(world, swordsmen.refs[0]);
    cadre_world_destroy(world);
    return 0;
}
