/* A few writes to a large column cost those rows, and readers still see exactly what changed. */
#include "check.h"
#include "world/world.h"

CADRE_REFS(Unit);
CADRE_STRUCT(Bulk, CADRE_FIELD(int32_t, number), CADRE_ARRAY(int32_t, rest, 70));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, health, .tracked = true),
    CADRE_OPTIONAL(int64_t, shield, .tracked = true),
    CADRE_REQUIRED(cadre_string, name, .tracked = true),
    CADRE_REQUIRED(UnitRef, foe, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(Bulk, bulk),
    CADRE_TAG(chosen));

enum {
    UNITS = 9000,
    MOST = 40000
};

/* The slots that the writers of the next tick write, and what they write there. */
static struct {
    uint32_t slots[MOST], count;
    int32_t value;
} plan;

static void plan_spread(uint32_t count, uint32_t first, uint32_t step)
{
    plan.count = count;
    plan.value++;
    for (uint32_t i = 0; i < count; i++)
        plan.slots[i] = first + i * step;
}

static void set_name(cadre_string *name, int32_t value)
{
    char text[16];
    (void)snprintf(text, sizeof text, "%d", (int)value);
    CHECK_OK(cadre_string_set(name, text));
}

CADRE_SYSTEM(by_update, CADRE_UPDATE(Unit, health, healths), CADRE_UPDATE(Unit, shield, shields),
    CADRE_UPDATE(Unit, name, names), CADRE_UPDATE(Unit, foe, foes), CADRE_UPDATE(Unit, bulk, bulks))
{
    for (uint32_t i = 0; i < plan.count; i++) {
        const UnitRef unit = {plan.slots[i]};
        if (!CADRE_CONTAINS(healths, unit))
            continue;
        int64_t *const shield = CADRE_TRY(shields, unit);
        if (shield)
            *shield = plan.value;
        CADRE_AT(healths, unit) = CADRE_AT(bulks, unit).number = plan.value;
        CADRE_AT(foes, unit) = unit;
        set_name(&CADRE_AT(names, unit), plan.value);
    }
}

CADRE_EACH(by_row, Unit, CADRE_WRITE(health), CADRE_WITH(chosen))
{
    *health = plan.value;
}

CADRE_SYSTEM(by_table, CADRE_MATCH_ACROSS(all, CADRE_WRITE_AS(int32_t, health), CADRE_WITH(chosen)))
{
    for (uint32_t i = 0; i < all.tables[0].matches.count; i++)
        CADRE_TABLE_AT(all, health, 0, i) = plan.value;
}

/* What each of two readers has been told, and how many changes that took in its last run. */
static struct reader {
    int32_t health[MOST];
    int64_t shield[MOST];
    char name[MOST][16];
    uint32_t changed;
} readers[2];

static const char *text_of(const cadre_string *name)
{
    return name->text ? name->text : "";
}

CADRE_SYSTEM(read_all, CADRE_PARAMS(uint32_t, which), CADRE_MATCH(Unit, units),
    CADRE_CHANGES(Unit, health, healths), CADRE_LOOKUP(Unit, health, health),
    CADRE_CHANGES(Unit, shield, shields), CADRE_LOOKUP(Unit, shield, shield),
    CADRE_CHANGES(Unit, name, names), CADRE_LOOKUP(Unit, name, name))
{
    struct reader *const told = &readers[*which];
    told->changed = healths.changed.count;
    for (uint32_t i = 0; i < healths.changed.count; i++) {
        const UnitRef unit = healths.changed.refs[i];
        CHECK(i == 0 || unit.slot > healths.changed.refs[i - 1].slot);
        CHECK(told->health[unit.slot] != CADRE_AT(health, unit));
        told->health[unit.slot] = CADRE_AT(health, unit);
    }
    for (uint32_t i = 0; i < healths.added.count; i++)
        told->health[healths.added.refs[i].slot] = CADRE_AT(health, healths.added.refs[i]);
    for (int pass = 0; pass < 2; pass++) {
        const UnitList armed = pass ? shields.added : shields.changed;
        for (uint32_t i = 0; i < armed.count; i++)
            told->shield[armed.refs[i].slot] = *CADRE_TRY(shield, armed.refs[i]);
        const UnitList named = pass ? names.added : names.changed;
        for (uint32_t i = 0; i < named.count; i++)
            (void)snprintf(told->name[named.refs[i].slot], 16, "%s",
                text_of(&CADRE_AT(name, named.refs[i])));
    }
    for (uint32_t i = 0; i < units.count; i++) {
        const UnitRef unit = units.refs[i];
        const int64_t *const held = CADRE_TRY(shield, unit);
        CHECK_EQ(told->health[unit.slot], CADRE_AT(health, unit));
        CHECK(!held || told->shield[unit.slot] == *held);
        CHECK(strcmp(told->name[unit.slot], text_of(&CADRE_AT(name, unit))) == 0);
    }
}

static bool second_reads;

CADRE_CONDITION(if_second_reads)
{
    return second_reads;
}

static cadre_world *open_units(cadre_schema *schema, uint32_t count, test_heap *heap)
{
    cadre_world *const world = make_world(schema, 1, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, count, NULL));
    for (uint32_t slot = 2; slot <= count; slot += 2)
        CHECK_OK(CADRE_SET(world, Unit, shield, (UnitRef){slot}, 0));
    plan.count = 0;
    CHECK_OK(cadre_tick(world));
    return world;
}

static cadre_schema *unit_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    return schema;
}

/* How many of a column's blocks a tick stamps, and how many of those as a whole. */
typedef struct stamped {
    uint32_t blocks, whole;
} stamped;

static stamped tick_and_count(cadre_world *world, cadre_component component)
{
    const cdr_stamps *const writes = &cdr_world_component(world, component)->column->writes;
    const uint64_t since = cdr_clock_observe(&world->store->clock);
    CHECK_OK(cadre_tick(world));
    stamped count = {0};
    for (uint32_t block = 0; block < writes->blocks; block++) {
        count.blocks += cdr_stamps_at(writes, block) > since;
        count.whole += cdr_stamp_is_coarse(cdr_stamps_at(writes, block), since);
    }
    return count;
}

static void an_update_stamps_the_blocks_that_it_wrote(void)
{
    cadre_schema *const schema = unit_schema();
    CADRE_ADD_SYSTEM(schema, by_update);
    cadre_world *const world = open_units(schema, UNITS, NULL);
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    const cadre_component components[] = {CADRE_COMPONENT_OF(world, Unit, health),
        CADRE_COMPONENT_OF(world, Unit, shield), CADRE_COMPONENT_OF(world, Unit, name),
        CADRE_COMPONENT_OF(world, Unit, foe), CADRE_COMPONENT_OF(world, Unit, bulk)};
    for (uint32_t i = 0; i < LENGTH(components); i++) {
        const uint64_t hash = cadre_hash(world);
        plan_spread(0, 0, 0);
        CHECK_EQ(tick_and_count(world, components[i]).blocks, 0);
        plan_spread(3, 10, 2000);
        CHECK_EQ(tick_and_count(world, components[i]).blocks, 3);
        plan_spread(0, 0, 0);
        CHECK_OK(cadre_tick(world));
        plan_spread(1000, 1024, 1); /* more than the journal has room for */
        CHECK_EQ(tick_and_count(world, components[i]).blocks, 2);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        CHECK(cadre_hash(world) == hash);
    }

    /* References are opened and checked by the row. */
    const cdr_stamps *const opened =
        &cdr_world_component(world, components[3])->column->before->presence;
    const uint64_t since = cdr_clock_observe(&world->store->clock);
    plan_spread(1, 5000, 0);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cdr_stamps_next(opened, since, 0), 5000 / CDR_BLOCK_SLOTS);
    CHECK_EQ(cdr_stamps_next(opened, since, 5000 / CDR_BLOCK_SLOTS + 1), CDR_NONE);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

static void a_busy_update_does_without_a_journal_until_it_calms(void)
{
    cadre_schema *const schema = unit_schema();
    CADRE_ADD_SYSTEM(schema, by_update);
    cadre_world *const world = open_units(schema, UNITS, NULL);
    const cadre_component health = CADRE_COMPONENT_OF(world, Unit, health);
    uint64_t revision = cadre_value_revision(world, health, 0);
    for (uint32_t i = 0; i < 5; i++) {
        plan_spread(UNITS / 10, 1, 10);
        CHECK_OK(cadre_tick(world));
    }
    uint32_t coarse_ticks = 0;
    for (uint32_t i = 0; i < 10; i++) {
        plan_spread(1, 700, 0);
        coarse_ticks += tick_and_count(world, health).blocks != 1;
        CHECK(cadre_value_revision(world, health, 0) > revision);
        revision = cadre_value_revision(world, health, 0);
    }
    CHECK(coarse_ticks > 0 && coarse_ticks <= 5);
    cadre_world_destroy(world);
}

static void each_way_to_write_a_row_spares_a_tracker_its_block(void)
{
    for (int way = 0; way < 3; way++) {
        cadre_schema *const schema = unit_schema();
        CHECK_OK(way == 0   ? CADRE_ADD_SYSTEM(schema, by_update)
                 : way == 1 ? CADRE_ADD_SYSTEM(schema, by_row)
                            : CADRE_ADD_SYSTEM(schema, by_table));
        CADRE_ADD_SYSTEM(schema, read_all, .params = CADRE_VALUE(uint32_t, 0));
        cadre_world *const world = open_units(schema, UNITS, NULL);
        const cadre_component health = CADRE_COMPONENT_OF(world, Unit, health);
        plan_spread(4, 10, 2000);
        for (uint32_t i = 0; i < plan.count; i++)
            CHECK_OK(CADRE_ADD(world, Unit, chosen, (UnitRef){plan.slots[i]}));
        const stamped count = tick_and_count(world, health);
        CHECK(count.blocks == 4 && count.whole == 0);
        CHECK_EQ(readers[0].changed, 4);

        /* The host's writes are noted too, and each still moves the revision. */
        const cdr_stamps *const writes = &cdr_world_component(world, health)->column->writes;
        for (int32_t value = -1; value > -3; value--) {
            const uint64_t revision = cadre_value_revision(world, health, 0);
            CHECK_OK(CADRE_SET(world, Unit, health, (UnitRef){1000}, value));
            *CADRE_EDIT(world, Unit, health, (UnitRef){1001}) = value;
            CHECK(cadre_value_revision(world, health, 0) > revision);
            CHECK(!cdr_stamp_is_coarse(cdr_stamps_at(writes, 1), 0));
        }
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(readers[0].changed, 2);
        cadre_world_destroy(world);
    }
}

static void host_step(cadre_world *world, rng *random, uint32_t *end)
{
    const UnitRef unit = {1 + rng_below(random, *end)};
    const int32_t value = (int32_t)rng_below(random, 3);
    const uint32_t choice = rng_below(random, 100);
    if (choice == 0 && *end < MOST - 1000) {
        CHECK_OK(CADRE_CREATE_MANY(world, Unit, 300, NULL));
        *end += 300;
    } else if (!CADRE_ALIVE(world, Unit, unit)) {
        return;
    } else if (choice < 4) {
        CHECK_OK(CADRE_DELETE(world, Unit, unit));
    } else if (choice < 8) {
        CHECK_OK(CADRE_REMOVE(world, Unit, shield, unit));
    } else if (choice < 12) {
        CHECK_OK(CADRE_ADD(world, Unit, chosen, unit));
    } else if (choice < 30) {
        CHECK_OK(CADRE_SET(world, Unit, shield, unit, value));
    } else if (choice < 50) {
        set_name(CADRE_EDIT(world, Unit, name, unit), value);
    } else {
        CHECK_OK(CADRE_SET(world, Unit, health, unit, value));
    }
}

/* Noted rows, whole blocks, a reader that lags, growth, rollbacks and failures all mix. */
static void readers_miss_nothing(void)
{
    static struct reader kept[2];
    test_heap heap = {0};
    cadre_schema *const schema = unit_schema();
    CADRE_ADD_SYSTEM(schema, read_all, .params = CADRE_VALUE(uint32_t, 0));
    CADRE_ADD_SYSTEM(schema, by_update);
    CADRE_ADD_SYSTEM(schema, read_all, .params = CADRE_VALUE(uint32_t, 1), .name = "second",
        .condition = CADRE_IF(if_second_reads));
    CADRE_ADD_SYSTEM(schema, by_row);
    uint32_t end = 3500;
    cadre_world *const world = open_units(schema, end, &heap);
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    uint64_t hash = cadre_hash(world);
    memcpy(kept, readers, sizeof kept);
    rng random = {7};
    for (uint32_t tick = 0; tick < 400; tick++) {
        for (uint32_t steps = rng_below(&random, 8); steps > 0; steps--)
            host_step(world, &random, &end);
        const uint32_t count = rng_below(&random, rng_below(&random, 8) == 0 ? 400 : 6);
        plan_spread(count, 1 + rng_below(&random, end), rng_below(&random, 2) ? 1 : 23);
        plan.value = (int32_t)rng_below(&random, 3);
        second_reads = rng_below(&random, 3) == 0;
        heap.fail_at = rng_below(&random, 6) == 0 ? heap.calls + 1 + rng_below(&random, 3) : 0;
        const cadre_status status = cadre_tick(world);
        CHECK(status == CADRE_OK || (status == CADRE_ERROR_MEMORY && heap.fail_at != 0));
        heap.fail_at = 0;
        if (tick % 50 == 20) {
            CHECK_OK(cadre_snapshot_take(world, snapshot));
            hash = cadre_hash(world);
            memcpy(kept, readers, sizeof kept);
        } else if (tick % 50 == 30) {
            CHECK_OK(cadre_snapshot_restore(world, snapshot));
            CHECK(cadre_hash(world) == hash);
            memcpy(readers, kept, sizeof kept);
        }
    }
    CHECK_VALID(world);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

CADRE_SYSTEM(write_astray, CADRE_UPDATE(Unit, health, healths), CADRE_UPDATE(Unit, bulk, bulks))
{
    const UnitRef null = {0};
    CHECK(CADRE_AT(healths, null) == 0 && CADRE_AT(bulks, null).number == 0);
    CADRE_AT(healths, null) = CADRE_AT(bulks, null).number = 1;
}

static void the_spare_row_is_cleared_under_a_journal(void)
{
    cadre_schema *const schema = unit_schema();
    CADRE_ADD_SYSTEM(schema, write_astray);
    CADRE_ADD_SYSTEM(schema, read_all, .params = CADRE_VALUE(uint32_t, 0));
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 2000, NULL));
    cadre_snapshot_destroy(cadre_snapshot_create(world));
    for (uint32_t i = 0; i < 4; i++) {
        (void)cadre_tick(world); /* whether it fails depends on NDEBUG */
        CHECK_EQ(readers[0].changed, 0);
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(an_update_stamps_the_blocks_that_it_wrote);
    RUN(a_busy_update_does_without_a_journal_until_it_calms);
    RUN(each_way_to_write_a_row_spares_a_tracker_its_block);
    RUN(readers_miss_nothing);
    RUN(the_spare_row_is_cleared_under_a_journal);
    return 0;
}
