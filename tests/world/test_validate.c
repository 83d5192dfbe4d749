/* That cadre_validate notices damage: every other test relies on its silence. */
#include "check.h"
#include "store/table.h"
#include "world/world.h"

CADRE_REFS(Unit);
CADRE_OWNED_LIST(Units, UnitRef);
CADRE_STRUCT(Order, CADRE_FIELD(UnitRef, target, .on_delete = CADRE_CLEAR));

CADRE_ARCHETYPE(Unit,
    CADRE_OPTIONAL(UnitRef, parent, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Order, order, .sparse = true),
    CADRE_OPTIONAL(Units, friends, .on_delete = CADRE_CLEAR),
    CADRE_TAG(elite));

static const UnitRef holder = {1}, held = {2}, freed = {3}, bystander = {4};

static cadre_world *sound_world(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 4, NULL));
    Units friends = {0};
    CADRE_PUSH(Units, &friends, held);
    CHECK_OK(CADRE_SET(world, Unit, friends, holder, friends));
    CHECK_OK(CADRE_SET(world, Unit, parent, holder, held));
    CHECK_OK(CADRE_SET(world, Unit, order, holder, (Order){held}));
    CHECK_OK(CADRE_ADD(world, Unit, elite, holder));
    CHECK_OK(CADRE_DELETE(world, Unit, freed));
    CHECK_OK(cadre_flush(world));
    CHECK_VALID(world);
    return world;
}

static void check_invalid(cadre_world *world, const char *part)
{
    CHECK_EQ(cadre_validate(world), CADRE_ERROR_INVALID);
    CHECK_ERROR(world, CADRE_ERROR_INVALID, part);
}

/* Writes behind the world's back, and then undoes it. */
static void check_damage(cadre_world *world, const uint32_t *place, uint32_t value,
    const char *part)
{
    const uint32_t sound = *place;
    *(uint32_t *)place = value;
    check_invalid(world, part);
    *(uint32_t *)place = sound;
    CHECK_VALID(world);
}

static void check_flipped(cadre_world *world, uint64_t *word, uint32_t bit, const char *part)
{
    *word ^= UINT64_C(1) << bit;
    check_invalid(world, part);
    *word ^= UINT64_C(1) << bit;
    CHECK_VALID(world);
}

static void dangling_references_are_found(void)
{
    cadre_world *const world = sound_world();
    const uint32_t *const parent = &CADRE_GET(world, Unit, parent, holder)->slot;
    check_damage(world, parent, freed.slot,
        "Unit 1's parent refers to Unit 3, which does not exist");
    check_damage(world, parent, 1000000, "Unit 1's parent refers to Unit 1000000");
    check_damage(world, &CADRE_GET(world, Unit, order, holder)->target.slot, freed.slot,
        "Unit 1's order.target refers to Unit 3");
    check_damage(world, &CADRE_GET(world, Unit, friends, holder)->items[0].slot, freed.slot,
        "Unit 1's friends");
    cadre_world_destroy(world);
}

static void a_stale_reverse_index_is_found(void)
{
    cadre_world *const world = sound_world();
    CHECK_EQ(CADRE_GET_HOLDERS(world, Unit, parent, held).count, 1);
    const uint32_t *const parent = &CADRE_GET(world, Unit, parent, holder)->slot;
    check_damage(world, parent, bystander.slot, "the reverse index of Unit.parent is wrong");
    check_damage(world, parent, 0, "the reverse index of Unit.parent is wrong");
    cadre_world_destroy(world);
}

static void a_damaged_table_is_found(void)
{
    cadre_world *const world = sound_world();
    cdr_table *const table = &world->store->tables[0];
    check_damage(world, &table->live_count, 4, "archetype Unit: its counts are wrong");
    check_damage(world, &table->deleting_count, 1, "archetype Unit: its counts are wrong");
    check_damage(world, &table->end, bystander.slot, "a slot in use is out of range");
    check_flipped(world, table->live->head.present, 0, "a slot in use is out of range");
    check_flipped(world, table->holes, 0, "a free slot is not listed");
    cadre_impl_column *const parents = &table->components[0].columns.items[0]->head;
    check_flipped(world, parents->present, freed.slot, "Unit.parent: a free slot has it");
    check_damage(world, &parents->readable, 1, "Unit.parent: its column does not follow the table");
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(dangling_references_are_found);
    RUN(a_stale_reverse_index_is_found);
    RUN(a_damaged_table_is_found);
    return 0;
}
