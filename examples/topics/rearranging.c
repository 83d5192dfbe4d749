/* Towns and roads that were created in no useful order, sorted, grouped, compacted and kept so. */
#include <cadre/cadre.h>
#include <stdio.h>

#define TOWNS 100

CADRE_REFS(Town, Road);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_ARCHETYPE(Town,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(uint32_t, people),
    CADRE_OPTIONAL(float, fire));

CADRE_ARCHETYPE(Road,
    CADRE_REQUIRED(TownRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(TownRef, to, .on_delete = CADRE_CASCADE));

/* What a renderer might keep outside the world, by slot. */
typedef struct Sprites {
    uint32_t of_town[TOWNS + 1];
} Sprites;

static void move_sprites(void *context, const uint32_t *new_slots, uint32_t count)
{
    Sprites *sprites = context;
    const Sprites old = *sprites;
    for (uint32_t slot = 1; slot < count; slot++)
        if (new_slots[slot] != 0)
            sprites->of_town[new_slots[slot]] = old.of_town[slot];
}

static int failures;

static void expect(bool condition, const char *what)
{
    printf("%s: %s\n", what, condition ? "yes" : "NO");
    failures += !condition;
}

/* Each town has one more inhabitant than the one that its road comes from. */
static void found_towns(cadre_world *world, Sprites *sprites)
{
    TownRef last = {0};
    for (uint32_t i = 0; i < TOWNS; i++) {
        const Vec2 position = {(float)(i * 37 % 101), (float)(i * 59 % 103)};
        const TownRef town = CADRE_CREATE(world, Town, .position = position, .people = i);
        sprites->of_town[town.slot] = i;
        if (i % 10 == 0)
            CADRE_SET(world, Town, fire, town, 1.0F);
        if (last.slot != 0)
            CADRE_CREATE(world, Road, .from = last, .to = town);
        last = town;
    }
}

static bool roads_are_intact(cadre_world *world)
{
    const RoadList roads = CADRE_QUERY(world, Road, CADRE_WITH(from));
    for (uint32_t i = 0; i < roads.count; i++) {
        const TownRef from = *CADRE_GET(world, Road, from, roads.refs[i]);
        const TownRef to = *CADRE_GET(world, Road, to, roads.refs[i]);
        if (*CADRE_GET(world, Town, people, from) + 1 != *CADRE_GET(world, Town, people, to))
            return false;
    }
    return roads.count == TOWNS - 1;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Road, .append_only = true);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;
    Sprites sprites = {{0}};
    found_towns(world, &sprites);
    const TownWeak capital = CADRE_WEAK(world, Town, (TownRef){43});
    cadre_set_move_listener(world, CADRE_ARCHETYPE_OF(world, Town), move_sprites, &sprites);

    /* Towns that are near on the map become near in memory, and roads follow their towns. */
    CADRE_SORT_SPATIAL(world, Town, position);
    CADRE_SORT_BY_REF(world, Road, from);

    const TownRef moved = CADRE_UPGRADE(world, Town, capital);
    expect(moved.slot != 43 && *CADRE_GET(world, Town, people, moved) == 42, "the capital moved");
    expect(sprites.of_town[moved.slot] == 42, "its sprite went along");
    expect(roads_are_intact(world), "the roads join the same towns");

    /* Sorts are stable, so the last one decides and earlier ones break its ties. */
    CADRE_SORT(world, Town, CADRE_BY_VALUE(people, .descending = true));
    CADRE_SORT(world, Town, CADRE_BY_PRESENCE(fire));

    const TownList burning = CADRE_QUERY(world, Town, CADRE_WITH(fire));
    expect(CADRE_LIST_SCATTER(Town, burning) == 0, "the burning towns are one run");
    expect(*CADRE_GET(world, Town, people, burning.refs[0]) == 90, "the largest is first");

    CADRE_UPKEEP_START(world, Town, CADRE_BY_SPACE(position), 0.25);
    CADRE_UPKEEP_START(world, Road, CADRE_BY_REF(from), 0.25);
    cadre_tick(world);

    double scatter = 1;
    CADRE_MEASURE_SCATTER(world, Town, CADRE_BY_SPACE(position), &scatter);
    expect(scatter == 0 && roads_are_intact(world), "the tick put the map in order again");

    CADRE_DELETE(world, Road, (RoadRef){1});
    cadre_flush(world);
    CADRE_COMPACT(world, Road);
    expect(CADRE_ALIVE(world, Road, (RoadRef){1}), "compaction closed the gap");

    expect(cadre_last_error(world)->status == CADRE_OK, "no call failed");
    cadre_world_destroy(world);
    return failures != 0;
}
