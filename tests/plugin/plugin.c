/* Built once for each PLUGIN_VERSION. Version 2 has other code, and version 3 another layout. */
#include "plugin.h"

CADRE_REFS(Tower, Unit);

#if PLUGIN_VERSION == 3
CADRE_STRUCT(Health, CADRE_FIELD(float, armor), CADRE_FIELD(float, points));
#else
CADRE_STRUCT(Health, CADRE_FIELD(float, points));
#endif

/* Archetypes and components both come in another order than in the host. */
CADRE_ARCHETYPE(Tower, CADRE_REQUIRED(int32_t, range));
CADRE_ARCHETYPE(Unit, CADRE_TAG(elite), CADRE_REQUIRED(Health, health));

typedef struct Shield {
    float charge;
    int *dropped_by;
} Shield;

static void drop_shield(void *value)
{
    const Shield *shield = value;
    if (shield->dropped_by)
        *shield->dropped_by = PLUGIN_VERSION;
}

CADRE_OPAQUE(Shield, .drop = drop_shield);
CADRE_EXTENSION(Shields, Unit, CADRE_COMPUTED(Shield, shield));
CADRE_STRUCT(Rounds, CADRE_FIELD(int32_t, count));

CADRE_INITIALIZER(first_shield, Unit, CADRE_WRITE(shield), CADRE_READ(health))
{
    shield->charge = health->points * PLUGIN_VERSION;
}

CADRE_EACH(recharge, Unit, CADRE_WRITE(shield), CADRE_LOCAL(Rounds, rounds))
{
    if (self.slot == 1)
        shield->charge += (float)(++rounds->count * PLUGIN_VERSION);
}

static void declare(cadre_schema *schema)
{
    CADRE_ADD_EXTENSION(schema, Shields);
    CADRE_ADD_ARCHETYPE(schema, Tower);
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_INITIALIZER(schema, first_shield);
    CADRE_ADD_SYSTEM(schema, recharge);
}

static float strength(cadre_world *world, uint32_t slot)
{
    const Health *health = CADRE_GET(world, Unit, health, (UnitRef){slot});
    return health ? health->points + CADRE_GET(world, Unit, shield, (UnitRef){slot})->charge : -1;
}

static uint32_t spawn(cadre_world *world, float health)
{
    return CADRE_CREATE(world, Unit, .elite = true, .health = {.points = health}).slot;
}

PLUGIN_EXPORT extern const plugin plugin_table;
const plugin plugin_table = {declare, strength, spawn};
