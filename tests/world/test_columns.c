/* Whole columns: what each kind gives, who sees a write, and failures that change nothing. */
#include "realm.h"

static bool bit(const uint64_t *words, uint32_t slot)
{
    return words[slot / 64] >> slot % 64 & 1;
}

/* Both ways of reading a column agree with cadre_get on every slot. */
static void check_column(cadre_world *world, cadre_component component, uint32_t key, bool arrays)
{
    const cadre_type *const type = cadre_component_describe(world, component)->type;
    const size_t size = type ? type->size : 0;
    const cadre_column column = cadre_column_get(world, component, key);
    CHECK(!column.present == !arrays && !column.values == !(arrays && type));
    CHECK((uintptr_t)column.values % 64 == 0);
    uint32_t *const slots = calloc(column.end, sizeof *slots);
    unsigned char *const values = calloc(column.end, size + 1);
    CHECK(slots && values);
    const uint32_t count = cadre_column_copy(world, component, key, slots, values, column.end);
    uint32_t found = 0;
    for (uint32_t slot = 0; slot < (column.end + 63) / 64 * 64; slot++) {
        const void *const value = cadre_get(world, component, key, slot);
        CHECK(!arrays || bit(column.present, slot) == (value != NULL));
        if (!value)
            continue;
        CHECK(slot < column.end && bit(column.live, slot) && slots[found] == slot);
        CHECK(!column.values || (const unsigned char *)column.values + slot * size == value);
        CHECK(memcmp(values + found++ * size, value, size) == 0);
    }
    CHECK_EQ(count, found);
    free(slots);
    free(values);
}

static void every_kind_can_be_read(void)
{
    cadre_world *const world = realm_create(1, NULL, 700);
    const cadre_archetype town = CADRE_ARCHETYPE_OF(world, Town);
    check_column(world, CADRE_COMPONENT_OF(world, Unit, stats), 0, true);
    check_column(world, CADRE_COMPONENT_OF(world, Unit, route), 5, true);
    check_column(world, CADRE_COMPONENT_OF(world, Unit, veteran), 0, true);
    check_column(world, CADRE_COMPONENT_OF(world, Unit, banner), 0, false);
    check_column(world, CADRE_COMPONENT_OF(world, Unit, skill), 9, false);
    check_column(world, CADRE_COMPONENT_OF(world, Town, ruins), 0, true);
    check_column(world, cadre_component_find(world, town, "deleting"), 0, true);
    check_column(world, CADRE_COMPONENT_OF(world, Town, price), SILK, true);
    check_column(world, CADRE_COMPONENT_OF(world, Town, price), 3, false);
    check_column(world, CADRE_COMPONENT_OF(world, Town, stock), IRON, true);
    check_column(world, CADRE_COMPONENT_OF(world, Town, stock), 3, false);

    const cadre_component stats = CADRE_COMPONENT_OF(world, Unit, stats);
    uint32_t slots[3] = {0};
    CHECK_EQ(cadre_column_copy(world, stats, 0, slots, NULL, 2), CADRE_COUNT(world, Unit));
    CHECK(slots[0] == 1 && slots[1] > 1 && slots[2] == 0);
    CHECK_EQ(cadre_column_get(world, (cadre_component){9999, NULL}, 0).end, 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "not of this world's schema");
    CHECK_EQ(cadre_column_copy(NULL, stats, 0, NULL, NULL, 0), 0);
    cadre_world_destroy(world);
}

static void an_edit_is_seen_by_all_who_watch(void)
{
    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    TownRef towns[3];
    realm_found_towns(world, towns);
    realm_raise_units(world, towns, 700);
    CHECK_OK(cadre_enable_system(world, "plague", false));
    CHECK_OK(cadre_enable_system(world, "starve", false));
    for (int i = 0; i < 2; i++)
        CHECK_OK(cadre_tick(world));
    const cadre_component stats = CADRE_COMPONENT_OF(world, Unit, stats);
    const cadre_component home = CADRE_COMPONENT_OF(world, Unit, home);
    const uint64_t hash = cadre_hash(world), revision = cadre_value_revision(world, stats, 0);
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    CHECK_EQ(cadre_get_holders(world, home, NULL, towns[2].slot).count, 0);

    ((Stats *)cadre_column_edit(world, stats, 0))[600].luck = 3;
    ((TownRef *)cadre_column_edit(world, home, 0))[600] = towns[2];
    CHECK(cadre_value_revision(world, stats, 0) > revision);
    CHECK_EQ(cadre_get_holders(world, home, NULL, towns[2].slot).items[0], 600);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Ledger)->changed, 0);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Ledger)->changed, 1);
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK(cadre_hash(world) == hash);
    CHECK_VALID(world);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

static void edited_references_are_checked(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const uint64_t hash = cadre_hash(world);
    ((TownRef *)cadre_column_edit(world, CADRE_COMPONENT_OF(world, Unit, home), 0))[1].slot = 99;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Unit 1's home: Town 99 does not exist");
    CHECK(cadre_hash(world) == hash);
    cadre_world_destroy(world);
}

static void so_are_those_of_rows_added_under_the_pointer(void)
{
    const UnitRef unit = {6}, hero = {1};
    for (int way = 0; way < 4; way++) {
        cadre_world *const world = realm_create(1, NULL, 0);
        const cadre_component rival = CADRE_COMPONENT_OF(world, Unit, rival);
        CHECK_OK(way == 3 ? CADRE_SET(world, Unit, rival, unit, unit)
                          : CADRE_REMOVE(world, Unit, rival, unit));
        UnitRef *const rivals = cadre_column_edit(world, rival, 0);
        CHECK_OK(CADRE_REMOVE(world, Unit, rival, unit));
        CHECK_OK(way == 0   ? CADRE_SET(world, Unit, rival, unit, hero)
                 : way == 1 ? cadre_column_set(world, rival, 0, &unit.slot, &hero, 1)
                            : CADRE_ADD(world, Unit, rival, unit));
        rivals[unit.slot].slot = 99;
        CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Unit 6's rival: Unit 99 does not exist");
        CHECK_EQ(CADRE_GET(world, Unit, rival, unit)->slot, way < 2 ? hero.slot : 0);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static void a_new_key_can_be_edited(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const uint64_t hash = cadre_hash(world);
    CHECK(cadre_column_edit(world, CADRE_COMPONENT_OF(world, Town, price), 5));
    CHECK(cadre_hash(world) == hash);
    int32_t *const stock = cadre_column_edit(world, CADRE_COMPONENT_OF(world, Town, stock), 5);
    stock[2]++;
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Town, stock, 5, (TownRef){2}), 11);

    CHECK(!cadre_column_edit(world, CADRE_COMPONENT_OF(world, Unit, veteran), 0));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Unit.veteran is a tag");
    CHECK(!cadre_column_edit(world, CADRE_COMPONENT_OF(world, Unit, banner), 0));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Unit.banner is sparse");
    cadre_world_destroy(world);
}

static void a_refused_set_drops_its_values_and_changes_nothing(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const uint64_t hash = cadre_hash(world);
    const cadre_component oath = CADRE_COMPONENT_OF(world, Unit, oath);
    const TownRef town = {2}, nowhere = {99};
    const uint32_t good[] = {1, 6}, bad[] = {1, 500};
    CHECK_EQ(cadre_column_set(world, oath, 0, bad, (Oath[]){oath_make(town, 1), oath_make(town, 2)},
                 2),
        CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Unit 500");
    CHECK_EQ(cadre_column_set(world, oath, 0, good,
                 (Oath[]){oath_make(town, 1), oath_make(nowhere, 2)}, 2),
        CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "(the value for Unit 6)");
    CHECK_EQ(cadre_column_set(world, oath, 0, NULL, (Oath[]){oath_make(town, 1)}, 1),
        CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_column_set(world, oath, 0, good, NULL, 2), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_column_set(world, CADRE_COMPONENT_OF(world, Unit, home), 0, good,
                 (TownRef[]){town, {0}}, 2),
        CADRE_ERROR_REFERENCE);
    CHECK_EQ(cadre_column_set(world, CADRE_COMPONENT_OF(world, Town, stock), 5, bad,
                 (int32_t[]){1, 2}, 2),
        CADRE_ERROR_REFERENCE);
    const cadre_archetype unit = CADRE_ARCHETYPE_OF(world, Unit);
    CHECK_EQ(cadre_column_set(world, cadre_component_find(world, unit, "deleting"), 0, good, NULL,
                 2),
        CADRE_ERROR_ARGUMENT);
    CHECK_OK(cadre_column_set(world, CADRE_COMPONENT_OF(world, Town, stock), 5, NULL, NULL, 0));
    CHECK(cadre_hash(world) == hash && realm_oaths == 1);

    CHECK_OK(cadre_column_set(world, oath, 0, good,
        (Oath[]){oath_make(town, 1), oath_make(town, 2)}, 2));
    CHECK(realm_oaths == 2 && CADRE_GET(world, Unit, oath, (UnitRef){6})->terms->days == 2);
    CHECK_OK(cadre_column_set(world, CADRE_COMPONENT_OF(world, Unit, veteran), 0, good, NULL, 2));
    CHECK(CADRE_HAS(world, Unit, veteran, (UnitRef){6}));
    cadre_world_destroy(world);
}

static void a_sparse_set_is_whole_or_nothing(void)
{
    static uint32_t slots[800];
    static uint8_t values[800];
    for (size_t call = 1;; call++) {
        test_heap heap = {0};
        cadre_world *const world = realm_create(1, &heap, 700);
        const cadre_component skill = CADRE_COMPONENT_OF(world, Unit, skill);
        const uint32_t count =
            cadre_column_copy(world, CADRE_COMPONENT_OF(world, Unit, stats), 0, slots, NULL, 800);
        const uint64_t hash = cadre_hash(world);
        heap.fail_at = heap.calls + call;
        const cadre_status status = cadre_column_set(world, skill, 9, slots, values, count);
        heap.fail_at = 0;
        CHECK_EQ(status, heap.failures ? CADRE_ERROR_MEMORY : CADRE_OK);
        CHECK_EQ(cadre_column_copy(world, skill, 9, NULL, NULL, 0), heap.failures ? 1 : count);
        CHECK((cadre_hash(world) == hash) == (heap.failures != 0));
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
        if (heap.failures == 0) {
            CHECK(call > 3);
            break;
        }
    }
}

int main(void)
{
    RUN(every_kind_can_be_read);
    RUN(an_edit_is_seen_by_all_who_watch);
    RUN(edited_references_are_checked);
    RUN(so_are_those_of_rows_added_under_the_pointer);
    RUN(a_new_key_can_be_edited);
    RUN(a_refused_set_drops_its_values_and_changes_nothing);
    RUN(a_sparse_set_is_whole_or_nothing);
    return 0;
}
