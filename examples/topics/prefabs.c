/* Goblins with their swords come from a prefab, and drop loot from others when they die. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Goblin, Sword, Potion, Nest);
CADRE_FAMILY_REFS(Item, Sword, Potion);

CADRE_ARCHETYPE(Sword, CADRE_REQUIRED(float, x), CADRE_REQUIRED(int32_t, damage));
CADRE_ARCHETYPE(Potion, CADRE_REQUIRED(float, x));
CADRE_FAMILY(Item, CADRE_REQUIRED(float, x));

CADRE_ARCHETYPE(Goblin,
    CADRE_REQUIRED(float, x),
    CADRE_REQUIRED(int32_t, health),
    CADRE_OPTIONAL(SwordRef, sword, .owns = true),
    CADRE_OPTIONAL(cadre_prefab, loot));

CADRE_ARCHETYPE(Nest, CADRE_REQUIRED(float, x), CADRE_REQUIRED(cadre_prefab, breed));

CADRE_EACH(hatch, Nest, CADRE_READ(x), CADRE_READ(breed), CADRE_SPAWNS(Goblin, goblins))
{
    const GoblinRef goblin = CADRE_SPAWN(goblins, Goblin, *breed);
    CADRE_SET(goblins, Goblin, x, goblin, *x);
}

CADRE_EACH(die, Goblin, CADRE_READ(x), CADRE_READ(health), CADRE_READ(loot),
    CADRE_COMMANDS(Goblin, goblins), CADRE_SPAWNS(Item, items))
{
    if (*health > 0)
        return;
    CADRE_SET(items, Item, x, CADRE_SPAWN(items, Item, *loot), *x);
    CADRE_DELETE(goblins, Goblin, self);
}

static GoblinRef first_goblin(cadre_world *world)
{
    const SwordRef sword = CADRE_CREATE(world, Sword, .damage = 3);
    const GoblinRef model = CADRE_CREATE(world, Goblin, .health = 10, .sword = CADRE_SOME(sword),
        .loot = CADRE_SOME(cadre_prefab_named("tonic")));
    CADRE_MAKE_PREFAB(world, Goblin, model, "goblin");
    CADRE_DELETE(world, Goblin, model);

    const GoblinRef goblin = CADRE_SPAWN(world, Goblin, cadre_prefab_named("goblin"));
    return goblin;
}

static void list_prefabs(cadre_world *world)
{
    for (uint32_t i = 0;; i++) {
        const cadre_prefab prefab = cadre_prefab_at(world, i);
        const cadre_prefab_info info = cadre_prefab_describe(world, &prefab);
        if (info.count == 0)
            break;
        printf("%s: %u from a %s\n", prefab.name, info.count,
            cadre_archetype_describe(world, info.archetype).name);
    }
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Goblin);
    CADRE_ADD_ARCHETYPE(schema, Sword);
    CADRE_ADD_ARCHETYPE(schema, Potion);
    CADRE_ADD_ARCHETYPE(schema, Nest);
    CADRE_ADD_FAMILY(schema, Item);
    CADRE_ADD_SYSTEM(schema, hatch);
    CADRE_ADD_SYSTEM(schema, die);
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const PotionRef potion = CADRE_CREATE(world, Potion);
    CADRE_MAKE_PREFAB(world, Potion, potion, "tonic");
    CADRE_DELETE(world, Potion, potion);
    CADRE_SET(world, Goblin, health, first_goblin(world), 0);
    CADRE_CREATE(world, Nest, .x = 4, .breed = cadre_prefab_named("goblin"));
    CADRE_CREATE(world, Nest, .x = 9, .breed = cadre_prefab_named("goblin"));
    list_prefabs(world);

    const bool right = cadre_tick(world) == CADRE_OK && CADRE_COUNT(world, Goblin) == 2 &&
                       CADRE_COUNT(world, Sword) == 2 && CADRE_COUNT(world, Potion) == 1;
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
