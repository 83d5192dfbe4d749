/* The life of an entity: declared, created, read, changed and deleted. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Unit);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Weather, CADRE_FIELD(float, wind));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(int, level),
    CADRE_COMPUTED(int, health),
    CADRE_OPTIONAL(int, armor),
    CADRE_TAG(asleep));

CADRE_INITIALIZER(full_health, Unit, CADRE_WRITE(health), CADRE_READ(level))
{
    *health = 10 * *level;
}

static bool one_at_a_time(cadre_world *world)
{
    UnitRef scout = CADRE_CREATE(world, Unit, .position = {3, 4}, .level = 2);
    UnitRef guard = CADRE_CREATE(world, Unit, .level = 5, .armor = CADRE_SOME(3), .asleep = true);
    if (!scout.slot || !guard.slot)
        return false;

    CADRE_SET(world, Unit, armor, scout, 1);
    CADRE_EDIT(world, Unit, position, scout)->x += 1;
    CADRE_REMOVE(world, Unit, asleep, guard);
    const int *armor = CADRE_GET(world, Unit, armor, scout);
    if (armor)
        printf("armor %d\n", *armor);
    const bool changed = armor && *CADRE_GET(world, Unit, health, scout) == 20 &&
                         !CADRE_HAS(world, Unit, asleep, guard);

    UnitWeak remembered = CADRE_WEAK(world, Unit, scout);
    CADRE_DELETE(world, Unit, scout);
    cadre_status status = cadre_flush(world);
    bool forgotten = CADRE_UPGRADE(world, Unit, remembered).slot == 0;
    return changed && status == CADRE_OK && forgotten;
}

static bool in_bulk(cadre_world *world)
{
    const Vec2 places[] = {{0, 0}, {1, 0}, {2, 0}};
    const int levels[] = {1, 1, 3};
    UnitRef squad[3];
    if (CADRE_CREATE_MANY(world, Unit, 3, squad, .position = places, .level = levels) != CADRE_OK)
        return false;

    const CADRE_VIEW_TYPE(Unit, health) healths = CADRE_VIEW(world, Unit, health);
    const CADRE_VIEW_TYPE(Unit, armor) armors = CADRE_VIEW(world, Unit, armor);
    int strength = 0;
    for (int i = 0; i < 3; i++) {
        const int *armor = CADRE_VIEW_GET(armors, Unit, armor, squad[i]);
        strength += CADRE_VIEW_AT(healths, Unit, health, squad[i]) + (armor ? *armor : 0);
    }

    /* The scout's slot is the lowest free one. */
    return strength == 50 && squad[0].slot == 1 && CADRE_COUNT(world, Unit) == 4;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .max_slots = 1000);
    CADRE_ADD_INITIALIZER(schema, full_health);
    CADRE_ADD_GLOBAL(schema, Weather, .initial = CADRE_VALUE(Weather, .wind = 2));

    cadre_error error;
    cadre_world *world = cadre_world_create(schema, NULL, &error);
    cadre_schema_destroy(schema);
    if (!world) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    const bool right =
        one_at_a_time(world) && in_bulk(world) && CADRE_GET_GLOBAL(world, Weather)->wind == 2;
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
