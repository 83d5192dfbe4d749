/* CADRE_AT through a reference that names no entity. Built with and without NDEBUG: the worlds must
 * come out the same. */
#include "check.h"

#include <setjmp.h>

#ifdef NDEBUG
#define DEBUG_ERROR CADRE_OK
#else
#define DEBUG_ERROR CADRE_ERROR_REFERENCE
#endif

CADRE_REFS(Unit);
CADRE_STRUCT(Ledger, CADRE_ARRAY(int32_t, lines, 100));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, health),
    CADRE_REQUIRED(int32_t, seen),
    CADRE_REQUIRED(Ledger, ledger),
    CADRE_REQUIRED(cadre_string, name));

static const UnitRef nobody = {0};

static cadre_world *populate(cadre_schema *schema, uint32_t threads, uint32_t units)
{
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, int32_t);
    cadre_world *world = make_world(schema, threads, NULL);
    for (uint32_t i = 0; i < units; i++)
        CHECK(CADRE_CREATE(world, Unit, .health = 10, .seen = -1).slot);
    return world;
}

static void check_units(cadre_world *world, uint32_t first, uint32_t last, int32_t health,
    int32_t seen)
{
    for (UnitRef unit = {first}; unit.slot <= last; unit.slot++) {
        CHECK_EQ(*CADRE_GET(world, Unit, health, unit), health);
        CHECK_EQ(*CADRE_GET(world, Unit, seen, unit), seen);
    }
    CHECK_VALID(world);
}

/* As a helper that is compiled apart from its system sees a view. */
static int32_t peek(CADRE_LOOKUP_TYPE(Unit, health) healths, UnitRef unit)
{
    return CADRE_AT(healths, unit);
}

static int32_t (*volatile peek_apart)(CADRE_LOOKUP_TYPE(Unit, health), UnitRef) = peek;

CADRE_EACH(read_newborn, Unit, CADRE_LOOKUP(Unit, health, healths), CADRE_WRITE(seen),
    CADRE_COMMANDS(Unit, units))
{
    const UnitRef born = CADRE_CREATE(units, Unit, .health = 1);
    *seen = CADRE_AT(healths, born) + peek_apart(healths, born) + peek_apart(healths, self);
}

static void a_provisional_reference_reads_zero_and_fails_the_tick(void)
{
    for (uint32_t threads = 1; threads <= 3; threads++) {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_SYSTEM(schema, read_newborn, .grain = 100);
        cadre_world *world = populate(schema, threads, 3000);
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "cannot look up a provisional Unit");
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "test_bad_lookups.c");
        check_units(world, 1, 3000, 10, 10);
        check_units(world, 3001, 6000, 1, 0);
        cadre_world_destroy(world);
    }
}

static UnitRef kept;

CADRE_SYSTEM(write_newborn, CADRE_COMMANDS(Unit, units), CADRE_UPDATE(Unit, health, healths))
{
    kept = CADRE_CREATE(units, Unit, .health = 1);
    CADRE_AT(healths, kept) = 5;
}

CADRE_SYSTEM(write_kept, CADRE_UPDATE(Unit, seen, seens))
{
    CADRE_AT(seens, kept) = 5;
}

static void a_provisional_reference_writes_to_no_entity(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_SYSTEM(schema, write_newborn);
    CADRE_ADD_SYSTEM(schema, write_kept, .disabled = true);
    cadre_world *world = populate(schema, 1, 1);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_OK(cadre_enable_system(world, "write_newborn", false));
    CHECK_OK(cadre_enable_system(world, "write_kept", true));
    CHECK_EQ(cadre_tick(world), DEBUG_ERROR);
    check_units(world, 1, 1, 10, -1);
    check_units(world, 2, 2, 1, 0);
    cadre_world_destroy(world);
}

CADRE_CONDITION(nobody_is_hurt, CADRE_LOOKUP(Unit, health, healths))
{
    return CADRE_AT(healths, nobody) == 0;
}

CADRE_EACH(read_null, Unit, CADRE_WRITE(seen), CADRE_LOOKUP(Unit, health, healths),
    CADRE_LOOKUP(Unit, ledger, ledgers), CADRE_LOOKUP(Unit, name, names))
{
    *seen = CADRE_AT(healths, nobody) + CADRE_AT(ledgers, nobody).lines[99] +
            (int32_t)CADRE_AT(names, nobody).length;
}

static void null_reads_zero(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_SYSTEM(schema, read_null);
    cadre_world *world = populate(schema, 1, 40);
    CHECK_EQ(cadre_tick(world), DEBUG_ERROR);
    check_units(world, 1, 40, 10, 0);
    cadre_world_destroy(world);
}

static void null_fails_a_condition_in_every_build(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_SYSTEM(schema, read_null, .condition = CADRE_IF(nobody_is_hurt));
    cadre_world *world = populate(schema, 1, 1);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    check_units(world, 1, 1, 10, -1);
    cadre_world_destroy(world);
}

/* With nothing but a small row to write, its runs after the first take the short way. */
CADRE_EACH(write_small, Unit, CADRE_UPDATE(Unit, health, healths),
    CADRE_WRITE_GLOBAL(int32_t, last))
{
    *last = CADRE_AT(healths, nobody) += 1;
}

CADRE_EACH(write_large, Unit, CADRE_UPDATE(Unit, ledger, ledgers))
{
    CADRE_AT(ledgers, nobody).lines[99] += 1;
}

CADRE_EACH(write_owned, Unit, CADRE_UPDATE(Unit, name, names))
{
    CHECK_OK(cadre_string_append(&CADRE_AT(names, nobody), "x"));
}

static void a_write_through_null_ends_with_its_system(void)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        /* One chunk, and several. */
        for (uint32_t units = 40; units <= 4000; units *= 100) {
            cadre_schema *schema = cadre_schema_create();
            CADRE_ADD_SYSTEM(schema, write_small);
            CADRE_ADD_SYSTEM(schema, write_large);
            CADRE_ADD_SYSTEM(schema, write_owned);
            CADRE_ADD_SYSTEM(schema, read_null);
            cadre_world *world = populate(schema, threads, units);
            for (int tick = 0; tick < 4; tick++) {
                CHECK_EQ(cadre_tick(world), DEBUG_ERROR);
                CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), units);
                check_units(world, 1, units, 10, 0);
            }
            cadre_world_destroy(world);
        }
    }
}

static jmp_buf way_out;

CADRE_SYSTEM(write_and_leave, CADRE_UPDATE(Unit, health, healths),
    CADRE_WRITE_GLOBAL(int32_t, runs))
{
    CHECK_EQ(CADRE_AT(healths, nobody)++, 0);
    if (++*runs == 3)
        longjmp(way_out, 1);
}

static void it_also_ends_with_a_system_that_is_left(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_SYSTEM(schema, write_and_leave);
    cadre_world *world = populate(schema, 1, 1);
    if (!setjmp(way_out)) {
        for (;;)
            CHECK_EQ(cadre_tick(world), DEBUG_ERROR);
    }
    CHECK_EQ(cadre_recover(world), DEBUG_ERROR);
    CHECK_EQ(cadre_tick(world), DEBUG_ERROR);
    CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), 4);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_provisional_reference_reads_zero_and_fails_the_tick);
    RUN(a_provisional_reference_writes_to_no_entity);
    RUN(null_reads_zero);
    RUN(a_write_through_null_ends_with_its_system);
    RUN(it_also_ends_with_a_system_that_is_left);
    RUN(null_fails_a_condition_in_every_build);
    return 0;
}
