/* Prefabs of a family, and family references inside prefabs. */
#include "check.h"

CADRE_REFS(Weapon, Potion, Chest, Curse, Wall);
CADRE_FAMILY_REFS(Item, Weapon, Potion);

CADRE_OWNED_LIST(Items, ItemRef);
CADRE_ARCHETYPE(Weapon, CADRE_REQUIRED(int32_t, price));
CADRE_ARCHETYPE(Potion, CADRE_REQUIRED(float, dose), CADRE_REQUIRED(int32_t, price));
CADRE_ARCHETYPE(Curse, CADRE_REQUIRED(ItemRef, item, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Chest,
    CADRE_REQUIRED(cadre_prefab, drop),
    CADRE_REQUIRED(ItemRef, dropped, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(ItemRef, key, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(ItemRef, prize, .owns = true),
    CADRE_OPTIONAL(ItemWeak, best),
    CADRE_OPTIONAL(Items, items, .owns = true));
CADRE_ARCHETYPE(Wall, CADRE_REQUIRED(int32_t, height));
CADRE_FAMILY(Item, CADRE_REQUIRED(int32_t, price));

CADRE_EACH(open_chest, Chest, CADRE_READ(drop), CADRE_WRITE(dropped), CADRE_SPAWNS(Item, items))
{
    *dropped = CADRE_SPAWN(items, Item, *drop);
    if (dropped->slot == 0)
        return;
    CADRE_SET(items, Item, price, *dropped, (int32_t)self.slot);
    if (self.slot % 5 == 0)
        CADRE_DELETE(items, Item, *dropped);
}

/* Weapon 1, and potion 1 with a curse, are the prefabs "axe" and "tonic". */
static cadre_world *dungeon(uint32_t threads)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Wall);
    CADRE_ADD_ARCHETYPE(schema, Potion);
    CADRE_ADD_ARCHETYPE(schema, Weapon);
    CADRE_ADD_ARCHETYPE(schema, Chest);
    CADRE_ADD_ARCHETYPE(schema, Curse);
    CADRE_ADD_FAMILY(schema, Item);
    CADRE_ADD_SYSTEM(schema, open_chest, .grain = 4);
    cadre_world *const world = make_world(schema, threads, NULL);
    const ItemRef axe = CADRE_WIDEN(Item, Weapon, CADRE_CREATE(world, Weapon, .price = 30));
    const ItemRef tonic = CADRE_WIDEN(Item, Potion, CADRE_CREATE(world, Potion, .price = 5));
    CADRE_CREATE(world, Curse, .item = tonic);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Item, axe, "axe"));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Item, tonic, "tonic"));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Wall, CADRE_CREATE(world, Wall), "wall"));
    return world;
}

static ItemRef spawn_item(cadre_world *world, const char *name)
{
    return CADRE_SPAWN(world, Item, cadre_prefab_named(name));
}

static void a_family_spawns_any_member(void)
{
    cadre_world *const world = dungeon(1);
    const ItemRef axe = spawn_item(world, "axe"), tonic = spawn_item(world, "tonic");
    CHECK(CADRE_NARROW(Item, Weapon, axe).slot == 2 && CADRE_NARROW(Item, Potion, tonic).slot == 2);
    CHECK(CADRE_SAME(Item, *CADRE_GET(world, Curse, item, (CurseRef){2}), tonic));
    CHECK_EQ(CADRE_SPAWN(world, Potion, cadre_prefab_named("tonic")).slot, 3);

    const ItemRef wall = spawn_item(world, "wall");
    CHECK(wall.slot == 0 && wall.member == 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the prefab 'wall' is of Wall, not of Item");
    CHECK_EQ(spawn_item(world, "axes").slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "did you mean 'axe'?");
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Item, ((ItemRef){0, 0}), "none"), CADRE_ERROR_REFERENCE);
    CHECK(CADRE_MAKE_PREFAB(world, Item, ((ItemRef){1, 9}), "none") != CADRE_OK);
    CHECK(cadre_prefab_make(world, CADRE_ARCHETYPE_OF(world, Item), 1, "none") != CADRE_OK);
    CHECK(cadre_prefab_at(world, 3).name[0] == '\0');
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_system_spawns_from_a_loot_table(void)
{
    uint64_t serial = 0;
    for (uint32_t threads = 1; threads <= 3; threads++) {
        cadre_world *const world = dungeon(threads);
        for (uint32_t i = 1; i <= 60; i++)
            CADRE_CREATE(world, Chest, .drop = cadre_prefab_named(i % 3 ? "axe" : "tonic"));
        CHECK_OK(cadre_tick(world));
        for (uint32_t i = 1; i <= 60; i++) {
            const ItemRef item = *CADRE_GET(world, Chest, dropped, (ChestRef){i});
            CHECK_EQ(item.slot == 0, i % 5 == 0);
            CHECK(item.slot == 0 || (item.member == (i % 3 == 0) &&
                                        *CADRE_GET(world, Item, price, item) == (int32_t)i));
        }
        CHECK_EQ(CADRE_COUNT(world, Curse), 1 + 20 - 4);
        serial = threads == 1 ? cadre_hash(world) : serial;
        CHECK(cadre_hash(world) == serial);
        CADRE_CREATE(world, Chest, .drop = cadre_prefab_named("wall"));
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_ARGUMENT);
        CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the prefab 'wall' is of Wall, not of Item");
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

/* Without its list the chest is plain bytes, which a spawn treats in another way. */
static void family_references_point_to_the_copies(void)
{
    for (int listed = 0; listed < 2; listed++) {
        cadre_world *const world = dungeon(1);
        const ItemRef outside = {1, CADRE_MEMBER(Item, Potion)}, prize = spawn_item(world, "tonic");
        const ChestRef chest =
            CADRE_CREATE(world, Chest, .dropped = outside, .key = CADRE_SOME(outside),
                .prize = CADRE_SOME(prize), .best = CADRE_SOME(CADRE_WEAK(world, Item, prize)));
        Items items = {0};
        if (listed) {
            CHECK_OK(CADRE_PUSH(Items, &items, spawn_item(world, "axe")));
            CHECK_OK(CADRE_SET(world, Chest, items, chest, items));
        }
        CHECK_OK(CADRE_MAKE_PREFAB(world, Chest, chest, "chest"));
        const ChestRef copy = CADRE_SPAWN(world, Chest, cadre_prefab_named("chest"));
        const ItemRef copied = *CADRE_GET(world, Chest, prize, copy);
        CHECK_EQ(CADRE_NARROW(Item, Potion, copied).slot, 3);
        CHECK(CADRE_SAME(Item, *CADRE_GET(world, Curse, item, (CurseRef){3}), copied));
        CHECK(CADRE_SAME(Item, CADRE_UPGRADE(world, Item, *CADRE_GET(world, Chest, best, copy)),
            copied));
        const ItemRef cleared = *CADRE_GET(world, Chest, dropped, copy);
        CHECK(cleared.slot == 0 && cleared.member == 0 && !CADRE_HAS(world, Chest, key, copy));
        CHECK(!listed ||
              CADRE_NARROW(Item, Weapon, CADRE_GET(world, Chest, items, copy)->items[0]).slot == 3);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(a_family_spawns_any_member);
    RUN(a_system_spawns_from_a_loot_table);
    RUN(family_references_point_to_the_copies);
    return 0;
}
