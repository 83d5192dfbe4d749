/* The macros know a header's system, compiled twice, from two systems of one name. */
#include "two_modules.h"
#include "check.h"

CADRE_SYSTEM(update, CADRE_LOCAL(uint32_t, ticks), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum += *ticks += 10;
}

CADRE_SYSTEM(step, CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum += 10;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_SYSTEM(schema, age);
    CADRE_ADD_SYSTEM(schema, step);
    second_adds_age(schema);
    second_adds_step(schema);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_tick(world));

    schema = cadre_schema_create();
    second_adds_age(schema);
    second_adds_step(schema);
    CHECK_OK(cadre_rebind(world, schema));
    CHECK_OK(cadre_tick(world));
    const Tally *const tally = cadre_get_global(world, CADRE_TYPE(Tally), NULL);
    CHECK_EQ(tally->sum, 2 * (1 + 2) + 2 * (10 + 1000));
    cadre_world_destroy(world);

    CADRE_ADD_SYSTEM(schema, update);
    second_adds_update(schema);
    check_refused(schema, CADRE_ERROR_SCHEMA, "two_modules.c:5) and 'update#2' (from ");
    return 0;
}
