/* The program of docs/tutorial.md: bees fly between hives and flowers. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Hive, Flower, Bee);

CADRE_ARCHETYPE(Hive, CADRE_REQUIRED(float, place), CADRE_REQUIRED(int32_t, honey));
CADRE_ARCHETYPE(Flower, CADRE_REQUIRED(float, place), CADRE_REQUIRED(int32_t, nectar));
CADRE_ARCHETYPE(Bee,
    CADRE_REQUIRED(HiveRef, home, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(float, place),
    CADRE_OPTIONAL(FlowerRef, goal, .on_delete = CADRE_CLEAR),
    CADRE_TAG(loaded));

CADRE_STRUCT(Weather, CADRE_FIELD(float, speed));

static float approach(float from, float to, float step)
{
    if (from < to - step)
        return from + step;
    return from > to + step ? from - step : to;
}

CADRE_EACH(fly_out, Bee, CADRE_WRITE(place), CADRE_READ(goal), CADRE_WITHOUT(loaded),
    CADRE_LOOKUP(Flower, place, flowers), CADRE_READ_GLOBAL(Weather, weather))
{
    *place = approach(*place, CADRE_AT(flowers, *goal), weather->speed);
}

CADRE_EACH(choose, Bee, CADRE_WITHOUT(goal), CADRE_MATCH(Flower, flowers),
    CADRE_COMMANDS(Bee, bees))
{
    if (flowers.count > 0)
        CADRE_SET(bees, Bee, goal, self, flowers.refs[self.slot % flowers.count]);
}

CADRE_EACH(sip, Bee, CADRE_READ(place), CADRE_READ(goal), CADRE_WITHOUT(loaded),
    CADRE_LOOKUP(Flower, place, places), CADRE_UPDATE(Flower, nectar, nectar),
    CADRE_COMMANDS(Bee, bees))
{
    if (*place != CADRE_AT(places, *goal) || CADRE_AT(nectar, *goal) == 0)
        return;
    CADRE_AT(nectar, *goal)--;
    CADRE_ADD(bees, Bee, loaded, self);
}

CADRE_EACH(fly_home, Bee, CADRE_WRITE(place), CADRE_READ(home), CADRE_WITH(loaded),
    CADRE_LOOKUP(Hive, place, places), CADRE_UPDATE(Hive, honey, honey),
    CADRE_READ_GLOBAL(Weather, weather), CADRE_COMMANDS(Bee, bees))
{
    *place = approach(*place, CADRE_AT(places, *home), weather->speed);
    if (*place != CADRE_AT(places, *home))
        return;
    CADRE_AT(honey, *home)++;
    CADRE_REMOVE(bees, Bee, loaded, self);
}

CADRE_EACH(wilt, Flower, CADRE_READ(nectar), CADRE_COMMANDS(Flower, flowers))
{
    if (*nectar == 0)
        CADRE_DELETE(flowers, Flower, self);
}

static cadre_world *make_world(uint32_t threads)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hive);
    CADRE_ADD_ARCHETYPE(schema, Flower);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_GLOBAL(schema, Weather, .initial = CADRE_VALUE(Weather, .speed = 2));
    CADRE_ADD_SYSTEM(schema, choose);
    CADRE_ADD_SYSTEM(schema, fly_out);
    CADRE_ADD_SYSTEM(schema, sip);
    CADRE_ADD_SYSTEM(schema, fly_home);
    CADRE_ADD_SYSTEM(schema, wilt);

    const cadre_world_desc desc = {.threads = threads};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    return world;
}

static bool play(cadre_world *world, cadre_world *copy)
{
    const HiveRef hive = CADRE_CREATE(world, Hive, .place = 0);
    for (int i = 1; i <= 10; i++) {
        CADRE_CREATE(world, Flower, .place = (float)i * 3, .nectar = 5);
        CADRE_CREATE(world, Bee, .home = hive);
    }
    for (int i = 0; i < 200; i++) {
        if (cadre_tick(world) != CADRE_OK)
            return false;
    }
    const int32_t honey = *CADRE_GET(world, Hive, honey, hive);
    const BeeList idle = CADRE_QUERY(world, Bee, CADRE_WITHOUT(goal));
    printf("%d honey, %u idle bees\n", honey, idle.count);

    const bool same = cadre_save(world, "meadow.cadre") == CADRE_OK &&
                      cadre_load(copy, "meadow.cadre") == CADRE_OK &&
                      cadre_hash(copy) == cadre_hash(world);
    (void)remove("meadow.cadre");

    CADRE_DELETE(world, Hive, hive);
    cadre_flush(world);
    printf("%u bees are left\n", CADRE_COUNT(world, Bee));
    return same && honey == 50 && CADRE_COUNT(world, Bee) == 0;
}

int main(void)
{
    cadre_world *world = make_world(1);
    cadre_world *copy = make_world(4);
    const bool right = world && copy && play(world, copy);
    cadre_world_destroy(world);
    cadre_world_destroy(copy);
    return right ? 0 : 1;
}
