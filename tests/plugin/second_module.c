/* The other module of two_modules.c. */
#include "two_modules.h"

CADRE_SYSTEM(update, CADRE_LOCAL(uint32_t, ticks), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum += *ticks += 100;
}

CADRE_SYSTEM(step, CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum += 1000;
}

void second_adds_age(cadre_schema *schema)
{
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, age);
}

void second_adds_update(cadre_schema *schema)
{
    CADRE_ADD_SYSTEM(schema, update);
}

void second_adds_step(cadre_schema *schema)
{
    CADRE_ADD_SYSTEM(schema, step);
}
