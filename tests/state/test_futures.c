/* What no entity shows, but a later call can: the hash and cadre_compare must see it. */
#include "check.h"

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, health));

static cadre_world *units(uint32_t count, bool append_only)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .append_only = append_only);
    cadre_world *world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, count, NULL));
    return world;
}

static void free_slot(cadre_world *world, uint32_t slot)
{
    CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){slot}));
    CHECK_OK(cadre_flush(world));
}

static void swap_first_two(cadre_world *world)
{
    const uint32_t slots[] = {2, 1};
    const cadre_order order = {.kind = CADRE_ORDER_LIST, .list = {slots, 2}};
    CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Unit), &order));
}

/* Destroys both. */
static void check_told_apart(cadre_world *a, cadre_world *b, uint32_t slot, const char *message)
{
    cadre_desync desync;
    CHECK(cadre_hash(a) != cadre_hash(b));
    CHECK_OK(cadre_compare(a, b, &desync));
    CHECK(desync.found && strcmp(desync.archetype, "Unit") == 0 && !desync.name);
    CHECK_EQ(desync.slot, slot);
    CHECK_CONTAINS(desync.message, message);

    const UnitRef in_a = CADRE_CREATE(a, Unit), in_b = CADRE_CREATE(b, Unit);
    CHECK(in_a.slot != in_b.slot ||
          CADRE_WEAK(a, Unit, in_a).generation != CADRE_WEAK(b, Unit, in_b).generation);
    cadre_world_destroy(a);
    cadre_world_destroy(b);
}

static void the_end_of_a_table(void)
{
    for (int append_only = 0; append_only < 2; append_only++) {
        cadre_world *const worn = units(2, append_only);
        free_slot(worn, 2);
        check_told_apart(units(1, append_only), worn, 2,
            "Unit 2 is free, but has been used only in the second world");
    }
}

static void the_generation_of_a_free_slot(void)
{
    cadre_world *const a = units(3, false), *const b = units(3, false);
    free_slot(a, 2);
    free_slot(b, 2);
    free_slot(b, CADRE_CREATE(b, Unit).slot);
    check_told_apart(a, b, 2, "slot 2 would have generation 1 in the first world and 2");
}

static void rearrangements_that_cancel_out(void)
{
    cadre_world *const sorted = units(2, false);
    swap_first_two(sorted);
    swap_first_two(sorted);
    check_told_apart(units(2, false), sorted, 0, "rearranged at different times");
}

/* Programs keep hashes in replays and tests. These are the ones that release 1.0 gave. */
static void a_world_that_hides_nothing_keeps_its_hash(void)
{
    cadre_world *const world = units(700, false);
    CHECK(cadre_hash(world) == UINT64_C(0xE7AE49FEFCF5A21A));
    free_slot(world, 5);
    free_slot(world, 700);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 2, NULL));
    CHECK(cadre_hash(world) == UINT64_C(0xBF3360A4F42239B9));
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(the_end_of_a_table);
    RUN(the_generation_of_a_free_slot);
    RUN(rearrangements_that_cancel_out);
    RUN(a_world_that_hides_nothing_keeps_its_hash);
    return 0;
}
