/* Ships whose parts ride on one another, and whose guns have gunners and targets. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Hull, Gun, Gunner);
CADRE_FAMILY_REFS(Part, Hull, Gun);

CADRE_ARCHETYPE(Hull,
    CADRE_OPTIONAL(PartRef, parent, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(float, offset),
    CADRE_REQUIRED(float, position));

CADRE_ARCHETYPE(Gun,
    CADRE_OPTIONAL(PartRef, parent, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(float, offset),
    CADRE_REQUIRED(float, position),
    CADRE_REQUIRED(float, range),
    CADRE_OPTIONAL(GunnerRef, gunner, .owns = true),
    CADRE_OPTIONAL(HullRef, target, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Gunner, CADRE_REQUIRED(int32_t, skill));

CADRE_FAMILY(Part, CADRE_OPTIONAL(PartRef, parent), CADRE_REQUIRED(float, offset),
    CADRE_REQUIRED(float, position));

CADRE_EACH(place, Part, CADRE_READ(offset), CADRE_WRITE(position),
    CADRE_FROM_PARENT(parent, position, base))
{
    *position = base ? *base + *offset : *offset;
}

CADRE_EACH(drill, Gun, CADRE_WITH(target), CADRE_WRITE_VIA(gunner, Gunner, skill))
{
    ++*skill;
}

CADRE_EACH(aim, Gun, CADRE_WRITE(range), CADRE_READ(position),
    CADRE_READ_VIA(target, Hull, position, mark))
{
    *range = *mark - *position;
}

static bool sail(cadre_world *world)
{
    const HullRef enemy = CADRE_CREATE(world, Hull, .offset = 500);
    const GunnerRef gunner = CADRE_CREATE(world, Gunner, .skill = 1);
    const GunRef gun = CADRE_CREATE(world, Gun, .offset = 2, .gunner = CADRE_SOME(gunner),
        .target = CADRE_SOME(enemy));
    const HullRef deck = CADRE_CREATE(world, Hull, .offset = 10);
    const HullRef ship = CADRE_CREATE(world, Hull, .offset = 100);
    CADRE_SET(world, Gun, parent, gun, CADRE_WIDEN(Part, Hull, deck));
    CADRE_SET(world, Hull, parent, deck, CADRE_WIDEN(Part, Hull, ship));

    CADRE_UPKEEP_START(world, Hull, CADRE_BY_DEPTH(parent), 0.25);
    if (cadre_tick(world) != CADRE_OK)
        return false;

    const float position = *CADRE_GET(world, Gun, position, gun);
    const float range = *CADRE_GET(world, Gun, range, gun);
    printf("the gun is at %g, and %g from its target\n", (double)position, (double)range);
    return position == 112 && range == 388 && *CADRE_GET(world, Gunner, skill, gunner) == 2;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hull);
    CADRE_ADD_ARCHETYPE(schema, Gun);
    CADRE_ADD_ARCHETYPE(schema, Gunner);
    CADRE_ADD_FAMILY(schema, Part);
    CADRE_ADD_SYSTEM(schema, place);
    CADRE_ADD_SYSTEM(schema, drill);
    CADRE_ADD_SYSTEM(schema, aim);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    const bool good = world && sail(world);
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
