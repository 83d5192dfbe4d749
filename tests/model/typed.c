/* Sparks go through the typed layer, whose inlined code writes to columns without a call. */
#include "trial.h"

CADRE_REFS(Spark);
CADRE_ARCHETYPE(Spark,
    CADRE_REQUIRED(uint32_t, heat),
    CADRE_OPTIONAL(uint32_t, fuel),
    CADRE_TAG(lit));

CADRE_EACH(burn, Spark, CADRE_WRITE(fuel), CADRE_READ(heat), CADRE_WITHOUT(lit))
{
    *fuel = (*fuel + *heat) % 8;
}

CADRE_EACH(stoke, Spark, CADRE_WITH(lit), CADRE_UPDATE(Spark, heat, heats))
{
    CADRE_AT(heats, self) ^= 1;
}

void add_typed_systems(cadre_schema *schema)
{
    if (setup.burns)
        CADRE_ADD_SYSTEM(schema, burn);
    if (setup.stokes)
        CADRE_ADD_SYSTEM(schema, stoke);
}

void model_typed_systems(model *m)
{
    for (uint32_t slot = 1; slot <= m->tables[SPARK].top; slot++) {
        cell *const row = m->tables[SPARK].at[slot].cells;
        if (!model_alive(m, SPARK, slot))
            continue;
        if (setup.burns && row[FUEL].present && !row[LIT].present)
            row[FUEL].words[0] = (row[FUEL].words[0] + row[HEAT].words[0]) % 8;
        if (setup.stokes && row[LIT].present)
            row[HEAT].words[0] ^= 1;
    }
}

uint32_t typed_create(cadre_world *world, const cell row[COLUMNS])
{
    const uint32_t heat = row[HEAT].words[0], fuel = row[FUEL].words[0];
    const bool lit = row[LIT].present;
    if (row[FUEL].present)
        return CADRE_CREATE(world, Spark, .heat = heat, .fuel = CADRE_SOME(fuel), .lit = lit).slot;
    return CADRE_CREATE(world, Spark, .heat = heat, .lit = lit).slot;
}

cadre_status typed_set(cadre_world *world, uint32_t c, uint32_t slot, cell value)
{
    const SparkRef spark = {slot};
    if (c == HEAT)
        return CADRE_SET(world, Spark, heat, spark, value.words[0]);
    if (c == LIT)
        return value.present ? CADRE_ADD(world, Spark, lit, spark)
                             : CADRE_REMOVE(world, Spark, lit, spark);
    return value.present ? CADRE_SET(world, Spark, fuel, spark, value.words[0])
                         : CADRE_REMOVE(world, Spark, fuel, spark);
}

void *typed_edit(cadre_world *world, uint32_t c, uint32_t slot)
{
    const SparkRef spark = {slot};
    return c == HEAT ? CADRE_EDIT(world, Spark, heat, spark)
                     : CADRE_EDIT(world, Spark, fuel, spark);
}

const void *typed_get(cadre_world *world, uint32_t c, uint32_t slot)
{
    const SparkRef spark = {slot};
    return c == HEAT ? CADRE_GET(world, Spark, heat, spark) : CADRE_GET(world, Spark, fuel, spark);
}
