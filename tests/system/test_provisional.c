/* Provisional and unchecked references where an add meets writes in place. */
#include "check.h"

CADRE_REFS(Unit, Home);
CADRE_STRUCT(Bond, CADRE_FIELD(HomeRef, home, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Home, CADRE_REQUIRED(uint32_t, number));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(HomeRef, home, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(uint32_t, address),
    CADRE_OPTIONAL(Bond, birthplace),
    CADRE_OPTIONAL(Bond, bond),
    CADRE_OPTIONAL(Bond, rare_bond, .sparse = true));

CADRE_INITIALIZER(note_address, Unit, CADRE_WRITE(address), CADRE_READ(home))
{
    *address = home->slot;
}

CADRE_INITIALIZER(note_birthplace, Unit, CADRE_WRITE(birthplace), CADRE_READ(home))
{
    birthplace->home = *home;
}

static cadre_schema *begin(uint32_t max_homes)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Home, .max_slots = max_homes);
    CADRE_ADD_INITIALIZER(schema, note_address);
    CADRE_ADD_INITIALIZER(schema, note_birthplace);
    return schema;
}

static cadre_world *populate(cadre_schema *schema, uint32_t threads, uint32_t units)
{
    cadre_world *world = make_world(schema, threads, NULL);
    for (uint32_t i = 0; i < units; i++)
        CHECK(CADRE_CREATE(world, Unit).slot);
    return world;
}

/* One add comes before the creation that it is to see, and one after. The other commands are there
 * to be applied once each, whatever their size. */
CADRE_EACH(settle, Unit, CADRE_WRITE(home), CADRE_COMMANDS(Unit, units),
    CADRE_COMMANDS(Home, homes), CADRE_EMITS(Bond, bonds))
{
    CADRE_ADD(units, Unit, address, self);
    *home = CADRE_CREATE(homes, Home, .number = self.slot);
    CADRE_EMIT(bonds, Bond, (Bond){*home});
    CADRE_ADD(units, Unit, birthplace, self);
    CADRE_SET(units, Unit, bond, self, (Bond){*home});
    CADRE_CREATE(units, Unit, .home = *home, .bond = CADRE_SOME((Bond){*home}));
}

static cadre_world *settling_world(uint32_t threads, uint32_t units, uint32_t max_homes)
{
    cadre_schema *schema = begin(max_homes);
    CADRE_ADD_EVENT(schema, Bond);
    CADRE_ADD_SYSTEM(schema, settle, .grain = 7);
    return populate(schema, threads, units);
}

static void an_initializer_sees_what_was_created(uint32_t threads)
{
    cadre_world *world = settling_world(threads, 500, 0);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Home), 500);
    CHECK_EQ(CADRE_COUNT(world, Unit), 1000);
    for (UnitRef unit = {1}; unit.slot <= 500; unit.slot++) {
        CHECK_EQ(*CADRE_GET(world, Home, number, *CADRE_GET(world, Unit, home, unit)), unit.slot);
        CHECK_EQ(*CADRE_GET(world, Unit, address, unit), unit.slot);
        CHECK_EQ(CADRE_GET(world, Unit, birthplace, unit)->home.slot, unit.slot);
        CHECK_EQ(CADRE_GET(world, Unit, bond, unit)->home.slot, unit.slot);
        CHECK_EQ(CADRE_GET(world, Unit, bond, (UnitRef){unit.slot + 500})->home.slot, unit.slot);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void an_initializer_sees_no_failed_creation(uint32_t threads)
{
    cadre_world *world = settling_world(threads, 100, 60);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_LIMIT);
    for (UnitRef unit = {1}; unit.slot <= 100; unit.slot++) {
        const uint32_t wanted = unit.slot <= 60 ? unit.slot : 0;
        CHECK_EQ(CADRE_GET(world, Unit, home, unit)->slot, wanted);
        CHECK_EQ(*CADRE_GET(world, Unit, address, unit), wanted);
        CHECK_EQ(CADRE_GET(world, Unit, birthplace, unit)->home.slot, wanted);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_EACH(mark_birthplace, Unit, CADRE_WRITE(home), CADRE_UPDATE(Unit, birthplace, birthplaces),
    CADRE_COMMANDS(Home, homes))
{
    *home = CADRE_CREATE(homes, Home);
    CADRE_MARK(birthplaces, self);
}

static void a_mark_may_copy_a_provisional_reference(void)
{
    cadre_schema *schema = begin(0);
    CADRE_ADD_SYSTEM(schema, mark_birthplace);
    cadre_world *world = populate(schema, 1, 3);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET(world, Unit, birthplace, (UnitRef){3})->home.slot, 3);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* Each unit gives the next one both components, which that one then writes as its own. */
CADRE_EACH(pass_on, Unit, CADRE_MAYBE_WRITE(bond), CADRE_MAYBE_WRITE(rare_bond),
    CADRE_UPDATE(Unit, bond, bonds), CADRE_UPDATE(Unit, rare_bond, rare_bonds),
    CADRE_COMMANDS(Home, homes))
{
    if (self.slot < 3) {
        CADRE_MARK(bonds, (UnitRef){self.slot + 1});
        CADRE_MARK(rare_bonds, (UnitRef){self.slot + 1});
    }
    if (bond && rare_bond)
        bond->home = rare_bond->home = self.slot == 2 ? CADRE_CREATE(homes, Home) : (HomeRef){77};
}

static void a_marked_row_is_checked_when_its_writer_returns(void)
{
    cadre_schema *schema = begin(0);
    CADRE_ADD_SYSTEM(schema, pass_on);
    cadre_world *world = populate(schema, 1, 3);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Home 77 does not exist");
    for (UnitRef unit = {2}; unit.slot <= 3; unit.slot++) {
        CHECK_EQ(CADRE_GET(world, Unit, bond, unit)->home.slot, unit.slot == 2);
        CHECK_EQ(CADRE_GET(world, Unit, rare_bond, unit)->home.slot, unit.slot == 2);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* A tick reports its first error, so the bad reference of `pass_on` hides later failures. */
static void fail_each_allocation(bool passing_on)
{
    uint32_t out_of_memory = 0;
    for (size_t failing = 1;; failing++) {
        cadre_schema *schema = begin(0);
        CADRE_ADD_EVENT(schema, Bond);
        CADRE_ADD_SYSTEM(schema, mark_birthplace);
        if (passing_on)
            CADRE_ADD_SYSTEM(schema, pass_on);
        CADRE_ADD_SYSTEM(schema, settle);
        test_heap heap = {0};
        cadre_world *world = make_world(schema, 1, &heap);
        for (uint32_t i = 0; i < 3; i++)
            CHECK(CADRE_CREATE(world, Unit).slot);
        heap.fail_at = heap.calls + failing;
        const cadre_status status = cadre_tick(world);
        heap.fail_at = 0;
        if (passing_on && (heap.failures == 0 || status == CADRE_ERROR_REFERENCE)) {
            CHECK_EQ(status, CADRE_ERROR_REFERENCE);
            CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Home 77 does not exist");
        } else if (heap.failures != 0) {
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
        } else {
            CHECK_OK(status);
        }
        out_of_memory += status == CADRE_ERROR_MEMORY;
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
        if (heap.failures == 0)
            break;
    }
    CHECK(out_of_memory > 0);
}

static void no_failed_allocation_leaves_a_bad_reference(void)
{
    fail_each_allocation(true);
    fail_each_allocation(false);
}

static void initializers_see_one_result_on_any_threads(void)
{
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        an_initializer_sees_what_was_created(threads);
        an_initializer_sees_no_failed_creation(threads);
    }
}

int main(void)
{
    RUN(initializers_see_one_result_on_any_threads);
    RUN(a_mark_may_copy_a_provisional_reference);
    RUN(a_marked_row_is_checked_when_its_writer_returns);
    RUN(no_failed_allocation_leaves_a_bad_reference);
    return 0;
}
