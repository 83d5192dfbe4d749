/* The first version of a game saves, and the second loads that save although its types changed. */
#include <cadre/cadre.h>
#include <stdio.h>
#include <stdlib.h>

CADRE_REFS(Monster, Creature);

/* Version 1. */
CADRE_STRUCT(Stats, CADRE_FIELD(int16_t, hp), CADRE_FIELD(double, speed));
CADRE_ARCHETYPE(Monster, CADRE_REQUIRED(Stats, stats));

/* Version 2. */
CADRE_STRUCT(Traits, CADRE_FIELD(int32_t, armor), CADRE_FIELD(int32_t, health, .alias = "hp"),
    CADRE_FIELD(float, speed));
CADRE_ARCHETYPE(Creature, CADRE_REQUIRED(Traits, stats), CADRE_TAG(asleep));

static bool narrow(void *context, void *to, const void *from)
{
    (void)context;
    *(float *)to = (float)*(const double *)from;
    return true;
}

static bool print_difference(void *context, const cadre_difference *difference)
{
    (void)context;
    puts(difference->message);
    return difference->kind != CADRE_DIFFERENCE_REMOVED; /* false refuses the load */
}

static cadre_world *finish(cadre_schema *schema)
{
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        exit(1);
    return world;
}

static bool save_and_reload(cadre_world *world)
{
    if (cadre_save(world, "game.cadre") != CADRE_OK)
        return false; /* the old file, if any, is intact */
    CADRE_DELETE_ALL(world, Monster);
    if (cadre_load(world, "game.cadre") != CADRE_OK)
        return false; /* the world is as it was */
    return CADRE_COUNT(world, Monster) == 1;
}

static bool through_memory(cadre_world *world)
{
    size_t size;
    cadre_save_memory(world, NULL, 0, &size);
    void *bytes = malloc(size);
    bool done = bytes && cadre_save_memory(world, bytes, size, &size) == CADRE_OK &&
                cadre_load_memory(world, bytes, size, NULL) == CADRE_OK;
    free(bytes);
    return done;
}

static bool load_old_save(cadre_world *world)
{
    cadre_conversion conversion = {.from = CADRE_TYPE(double),
        .to = CADRE_TYPE(float),
        .convert = narrow,
        .only = "Traits.speed"};
    cadre_load_options options = {
        .conversions = &conversion, .conversion_count = 1, .report = print_difference};
    return cadre_load_with(world, "game.cadre", &options) == CADRE_OK;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Monster);
    cadre_world *first = finish(schema);
    MonsterRef troll = CADRE_CREATE(first, Monster, .stats = {.hp = 80, .speed = 1.5});
    bool right = save_and_reload(first) && through_memory(first);
    cadre_world_destroy(first);

    schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Creature, .alias = "Monster");
    cadre_world *second = finish(schema);
    right = right && load_old_save(second);
    const Traits *traits = CADRE_GET(second, Creature, stats, (CreatureRef){troll.slot});
    right = right && traits->health == 80 && traits->armor == 0 && traits->speed == 1.5f;
    cadre_world_destroy(second);
    remove("game.cadre");
    return right ? 0 : 1;
}
