/* Plays the dungeon, saves it halfway, and then plays the second half again from that save. */
#include "model.h"

#include <cadre/scene.h>
#include <stdio.h>

#define HALF 40

static cadre_world *open_dungeon(uint32_t threads, const char *path)
{
    cadre_schema *schema = cadre_schema_create();
    add_rules(schema);
    cadre_world *world = cadre_world_create(schema,
        &(cadre_world_desc){.threads = threads, .always_parallel = true}, NULL);
    cadre_schema_destroy(schema);
    cadre_scene *scene = world ? cadre_scene_load(world, path) : NULL;
    const bool loaded = scene != NULL;
    cadre_scene_destroy(scene); /* what it added stays */
    if (loaded)
        return world;
    cadre_world_destroy(world);
    return NULL;
}

static const char *name_of(cadre_world *world, HeroRef hero)
{
    return hero.slot ? cadre_string_text(CADRE_GET(world, Hero, name, hero)) : "a fallen hero";
}

static void narrate(cadre_world *world, int32_t tick)
{
    uint32_t count;
    const Slain *slain = CADRE_TAKE_EVENTS(world, Slain, &count);
    for (uint32_t i = 0; i < count; i++)
        printf("%2d: a %s falls at %d, %d\n", tick, slain[i].hero ? "hero" : "monster",
            slain[i].position.x, slain[i].position.y);

    const Found *found = CADRE_TAKE_EVENTS(world, Found, &count);
    for (uint32_t i = 0; i < count; i++)
        printf("%2d: %s finds a %s\n", tick,
            name_of(world, CADRE_UPGRADE(world, Hero, found[i].finder)),
            found[i].item.member == CADRE_MEMBER(Item, Weapon) ? "weapon" : "potion");
}

static bool play_half(cadre_world *world, int32_t first, bool aloud)
{
    for (int32_t tick = first; tick < first + HALF; tick++) {
        if (cadre_tick(world) != CADRE_OK)
            return false;
        if (aloud)
            narrate(world, tick);
    }
    return true;
}

static void describe_party(cadre_world *world)
{
    const HeroList party = CADRE_QUERY(world, Hero, CADRE_WITH(weapon));
    for (uint32_t i = 0; i < party.count; i++) {
        const HeroRef hero = party.refs[i];
        const WeaponRef weapon = *CADRE_GET(world, Hero, weapon, hero);
        printf("%s has %d health, a weapon of %d, and %u in the pack\n", name_of(world, hero),
            *CADRE_GET(world, Hero, health, hero), *CADRE_GET(world, Weapon, damage, weapon),
            CADRE_GET(world, Hero, pack, hero)->count);
    }
    printf("%u monsters and %u items are left\n", CADRE_COUNT(world, Monster),
        CADRE_COUNT(world, Item));
}

/* The pause between monsters is changed before the save, which keeps it. */
static bool play(cadre_world *world, cadre_world *resumed, const char *path)
{
    if (!play_half(world, 1, true) || CADRE_SET_PARAMS(world, "breed", int32_t, 3) != CADRE_OK ||
        cadre_save(world, path) != CADRE_OK || !play_half(world, HALF + 1, true))
        return false;
    describe_party(world);

    if (cadre_load(resumed, path) != CADRE_OK || !play_half(resumed, HALF + 1, false))
        return false;
    const bool same = cadre_hash(resumed) == cadre_hash(world);
    printf("From the save, the game ends %s\n", same ? "the same way" : "differently");
    return same;
}

int main(int argc, char **argv)
{
    /* A save has no prefabs, so the world that will load one reads the level too. */
    const char *level = argc > 2 ? argv[2] : DUNGEON_LEVEL;
    cadre_world *world = open_dungeon(2, level), *resumed = world ? open_dungeon(1, level) : NULL;
    const bool played = resumed && play(world, resumed, argc > 1 ? argv[1] : "dungeon.cadre");
    cadre_world_destroy(world);
    cadre_world_destroy(resumed);
    return !played;
}
