/* The mode in which freed slots wait. The model test checks its slot numbers at length. */
#include "check.h"

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(UnitRef, friend), CADRE_FINALIZER(UnitRef, after, .on_delete = CADRE_CLEAR));

static cadre_world *units(uint32_t quarantine, uint32_t max_slots)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .max_slots = max_slots);
    const cadre_world_desc desc = {.threads = 1, .log = quiet_log, .quarantine = quarantine};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(world);
    return world;
}

static void free_unit(cadre_world *world, UnitRef unit)
{
    CHECK_OK(CADRE_DELETE(world, Unit, unit));
    CHECK_OK(cadre_flush(world));
}

static void a_stale_reference_is_an_error_that_names_it(void)
{
    cadre_world *world = units(100, 0);
    const UnitRef other = CADRE_CREATE(world, Unit), stale = CADRE_CREATE(world, Unit);
    free_unit(world, stale);
    for (int round = 0; round < 100; round++) {
        const UnitRef fresh = CADRE_CREATE(world, Unit);
        CHECK_EQ(fresh.slot, 3 + round);
        CHECK(!CADRE_GET(world, Unit, health, stale));
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Unit 2: it has been freed");
        CHECK_EQ(CADRE_SET(world, Unit, health, stale, 1), CADRE_ERROR_REFERENCE);
        CHECK_EQ(CADRE_SET(world, Unit, friend, other, stale), CADRE_ERROR_REFERENCE);
        CHECK_EQ(CADRE_DELETE(world, Unit, stale), CADRE_ERROR_REFERENCE);
        free_unit(world, fresh);
    }
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, stale.slot);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* Each unit is freed only once the one before it has been. */
static void a_chain_of_finalizers_counts_as_one_flush(void)
{
    cadre_world *world = units(5, 0);
    UnitRef last = CADRE_CREATE(world, Unit);
    for (int i = 0; i < 20; i++)
        last = CADRE_CREATE(world, Unit, .after = CADRE_SOME(last));
    CHECK_OK(cadre_delete_all(world, CADRE_ARCHETYPE_OF(world, Unit)));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Unit)).deleting, 0);
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, last.slot + 1);
    cadre_world_destroy(world);
}

static void churn_takes_bounded_room(void)
{
    cadre_world *world = units(8, 0);
    UnitRef made[100];
    for (int round = 0; round < 100; round++) {
        CHECK_OK(CADRE_CREATE_MANY(world, Unit, LENGTH(made), made));
        CHECK_EQ(made[0].slot, 1 + round % 9 * 100);
        CHECK_OK(cadre_delete_all(world, CADRE_ARCHETYPE_OF(world, Unit)));
        CHECK_OK(cadre_flush(world));
    }
    cadre_world_destroy(world);
}

static void the_limit_of_slots_shortens_the_wait(void)
{
    cadre_world *world = units(1000, 8);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 8, NULL));
    for (uint32_t slot = 8; slot >= 2; slot--)
        free_unit(world, (UnitRef){slot});
    CHECK(CADRE_CREATE(world, Unit).slot >= 5);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 6, NULL));
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "limited to 8 slots");
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void reserving_allows_for_slots_that_wait(void)
{
    cadre_world *world = units(5, 0);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 500, NULL));
    for (uint32_t slot = 2; slot <= 500; slot++)
        CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){slot}));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_RESERVE(world, Unit, 400));
    const int32_t *const health = CADRE_GET(world, Unit, health, (UnitRef){1});
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 399, NULL));
    CHECK(CADRE_GET(world, Unit, health, (UnitRef){1}) == health);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_stale_reference_is_an_error_that_names_it);
    RUN(a_chain_of_finalizers_counts_as_one_flush);
    RUN(churn_takes_bounded_room);
    RUN(the_limit_of_slots_shortens_the_wait);
    RUN(reserving_allows_for_slots_that_wait);
    return 0;
}
