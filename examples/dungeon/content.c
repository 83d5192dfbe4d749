/* The prefabs, and the level that a new game starts in. */
#include "model.h"

static WeaponRef make_weapon(cadre_world *world, int32_t damage)
{
    return CADRE_CREATE(world, Weapon, .offset = {1, 0}, .damage = CADRE_SOME(damage));
}

static void arm(cadre_world *world, ActorRef actor, NodeRef node, int32_t damage)
{
    const WeaponRef weapon = make_weapon(world, damage);
    CADRE_SET(world, Actor, weapon, actor, weapon);
    CADRE_SET(world, Weapon, parent, weapon, node);
}

/* The monster owns its weapon, so the prefab has both, and each spawn's weapon hangs from it. */
static void make_breed(cadre_world *world, const char *name, int32_t health, int32_t damage,
    const char *loot)
{
    const MonsterRef monster = CADRE_CREATE(world, Monster, .health = CADRE_SOME(health),
        .loot = CADRE_SOME(cadre_prefab_named(loot)));
    arm(world, CADRE_WIDEN(Actor, Monster, monster), CADRE_WIDEN(Node, Monster, monster), damage);
    CADRE_MAKE_PREFAB(world, Monster, monster, name);
}

bool make_prefabs(cadre_world *world)
{
    make_breed(world, "goblin", 8, 2, "tonic");
    make_breed(world, "ogre", 30, 5, "great axe");
    CADRE_MAKE_PREFAB(world, Weapon, make_weapon(world, 9), "great axe");
    CADRE_MAKE_PREFAB(world, Potion, CADRE_CREATE(world, Potion, .strength = CADRE_SOME(12)),
        "tonic");
    CADRE_DELETE_ALL(world, Node);
    return cadre_flush(world) == CADRE_OK && cadre_last_error(world)->status == CADRE_OK;
}

static void make_hero(cadre_world *world, RoomRef room, const char *name, int32_t row)
{
    const HeroRef hero = CADRE_CREATE(world, Hero, .offset = {0, row},
        .parent = CADRE_SOME(CADRE_WIDEN(Node, Room, room)), .health = CADRE_SOME(30));
    cadre_string_set(CADRE_EDIT(world, Hero, name, hero), name);
    arm(world, CADRE_WIDEN(Actor, Hero, hero), CADRE_WIDEN(Node, Hero, hero), 3);
}

bool make_level(cadre_world *world)
{
    const RoomRef gate = CADRE_CREATE(world, Room);
    CADRE_CREATE(world, Room, .offset = {12, 4},
        .lair = CADRE_SOME({.breed = cadre_prefab_named("goblin"), .left = 8}));
    CADRE_CREATE(world, Room, .offset = {30, -10},
        .lair = CADRE_SOME({.breed = cadre_prefab_named("ogre"), .left = 2, .delay = 15}));
    make_hero(world, gate, "Ada", -2);
    make_hero(world, gate, "Bram", 0);
    make_hero(world, gate, "Cleo", 2);
    return cadre_last_error(world)->status == CADRE_OK;
}
