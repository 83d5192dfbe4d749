/* Slots, growth, limits and bad arguments. */
#include "check.h"

CADRE_REFS(Crate, Belt);

typedef struct Wide {
    _Alignas(128) int32_t value;
} Wide;
CADRE_DESCRIBE(Wide, CADRE_FIELD(int32_t, value));

CADRE_ARCHETYPE(Crate,
    CADRE_REQUIRED(int32_t, number),
    CADRE_OPTIONAL(int32_t, weight),
    CADRE_TAG(open));
CADRE_ARCHETYPE(Belt,
    CADRE_REQUIRED(CrateRef, load),
    CADRE_REQUIRED(Wide, wide),
    CADRE_OPTIONAL(Wide, spare, .sparse = true),
    CADRE_ISOTOPE(Wide, keyed));

static cadre_world *depot(cadre_archetype_options options, test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Crate, .max_slots = options.max_slots,
        .append_only = options.append_only);
    CADRE_ADD_ARCHETYPE(schema, Belt);
    CADRE_ADD_GLOBAL(schema, Wide);
    return make_world(schema, 1, heap);
}

#define SLOTS 9000

static void a_new_entity_takes_the_lowest_free_slot(void)
{
    static bool used[SLOTS];
    static CrateRef made[700];
    static int32_t numbers[700];
    cadre_world *world = depot((cadre_archetype_options){0}, NULL);
    rng random = {1};
    for (uint32_t round = 0; round < 24; round++) {
        const uint32_t count = rng_below(&random, 700);
        for (uint32_t i = 0; i < count; i++) {
            numbers[i] = (int32_t)(round * 1000 + i);
            if (round % 2)
                made[i] = CADRE_CREATE(world, Crate, .number = numbers[i]);
        }
        if (round % 2 == 0)
            CHECK_OK(CADRE_CREATE_MANY(world, Crate, count, made, .number = numbers,
                .weight = numbers));
        uint32_t slot = 1;
        for (uint32_t i = 0; i < count; i++) {
            while (used[slot])
                slot++;
            used[slot] = true;
            CHECK_EQ(made[i].slot, slot);
            CHECK_EQ(*CADRE_GET(world, Crate, number, made[i]), numbers[i]);
            CHECK_EQ(CADRE_HAS(world, Crate, weight, made[i]), round % 2 == 0);
        }
        for (uint32_t i = 0; i < 60; i++) {
            slot = 1 + rng_below(&random, SLOTS - 9);
            for (uint32_t end = slot + 1 + rng_below(&random, 7); slot < end && used[slot];
                 slot++) {
                CHECK_OK(CADRE_DELETE(world, Crate, (CrateRef){slot}));
                used[slot] = false;
            }
        }
        CHECK_OK(cadre_flush(world));
        CHECK_VALID(world);
    }
    cadre_world_destroy(world);
}

static void clearing_keeps_the_books(void)
{
    cadre_world *world = depot((cadre_archetype_options){0}, NULL);
    const int32_t weights[] = {5, 6, 7};
    CHECK_OK(CADRE_CREATE_MANY(world, Crate, 3, NULL, .number = weights, .weight = weights));
    CHECK_OK(CADRE_DELETE(world, Crate, (CrateRef){3}));
    CHECK_OK(CADRE_DELETE_ALL(world, Crate));
    CHECK_EQ(CADRE_COUNT(world, Crate), 0);
    CHECK_OK(cadre_flush(world));
    for (uint32_t slot = 1; slot <= 3; slot++) {
        const CrateRef crate = CADRE_CREATE(world, Crate);
        CHECK_EQ(crate.slot, slot);
        CHECK_OK(CADRE_ADD(world, Crate, weight, crate));
        CHECK(*CADRE_GET(world, Crate, weight, crate) == 0 &&
              *CADRE_GET(world, Crate, number, crate) == 0);
    }
    CHECK_EQ(CADRE_COUNT(world, Crate), 3);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void the_slot_limit_is_refused_clearly(void)
{
    for (int append_only = 0; append_only < 2; append_only++) {
        cadre_world *world =
            depot((cadre_archetype_options){.max_slots = 8, .append_only = append_only}, NULL);
        CHECK_EQ(CADRE_CREATE_MANY(world, Crate, 9, NULL), CADRE_ERROR_LIMIT);
        CHECK_EQ(CADRE_CREATE_MANY(world, Crate, UINT32_MAX, NULL), CADRE_ERROR_LIMIT);
        CHECK_OK(CADRE_CREATE_MANY(world, Crate, 8, NULL));
        CHECK_EQ(CADRE_CREATE(world, Crate).slot, 0);
        CHECK_ERROR(world, CADRE_ERROR_LIMIT, "Crate: it is limited to 8 slots");
        CHECK_EQ(CADRE_COUNT(world, Crate), 8);
        CHECK_OK(CADRE_DELETE(world, Crate, (CrateRef){2}));
        CHECK_OK(cadre_flush(world));
        CHECK_EQ(CADRE_CREATE(world, Crate).slot, append_only ? 0 : 2);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static void values_keep_their_alignment(void)
{
    test_heap heap = {0};
    for (int own = 0; own < 2; own++) {
        cadre_world *world = depot((cadre_archetype_options){0}, own ? &heap : NULL);
        const CrateRef crate = CADRE_CREATE(world, Crate);
        for (int32_t i = 1; i <= 10000; i++) {
            const BeltRef belt =
                CADRE_CREATE(world, Belt, .load = crate, .wide = {i}, .spare = CADRE_SOME({i}));
            CHECK_OK(CADRE_SET_ISOTOPE(world, Belt, keyed, 4, belt, (Wide){i}));
        }
        for (BeltRef belt = {1}; belt.slot <= 10000; belt.slot += 101) {
            const Wide *values[] = {CADRE_GET(world, Belt, wide, belt),
                CADRE_GET(world, Belt, spare, belt),
                CADRE_GET_ISOTOPE(world, Belt, keyed, 4, belt)};
            for (int i = 0; i < 3; i++)
                CHECK((uintptr_t)values[i] % 128 == 0 && values[i]->value == (int32_t)belt.slot);
        }
        CHECK_EQ((uintptr_t)CADRE_GET_GLOBAL(world, Wide) % 128, 0);
        cadre_world_destroy(world);
    }
    CHECK_EQ(heap.bytes, 0);
}

static void a_value_may_come_from_the_column_that_grows(void)
{
    test_heap heap = {0};
    cadre_world *world = depot((cadre_archetype_options){0}, &heap);
    const CrateRef first = CADRE_CREATE(world, Crate, .number = 42);
    for (int i = 0; i < 1100; i++) {
        const void *const values[] = {CADRE_GET(world, Crate, number, first)};
        const cadre_row row = {values, 1, NULL};
        const CrateRef crate = {cadre_create(world, CADRE_ARCHETYPE_OF(world, Crate), &row)};
        CHECK_EQ(*CADRE_GET(world, Crate, number, crate), 42);
    }
    CHECK_OK(CADRE_RESERVE(world, Crate, 5000));
    const size_t calls = heap.calls;
    while (CADRE_COUNT(world, Crate) < 5000)
        CHECK(CADRE_CREATE(world, Crate).slot);
    CHECK_EQ(heap.calls, calls);
    cadre_world_destroy(world);
}

static void bad_arguments_change_nothing(void)
{
    cadre_world *world = depot((cadre_archetype_options){0}, NULL);
    const cadre_archetype crates = CADRE_ARCHETYPE_OF(world, Crate);
    const cadre_component number = CADRE_COMPONENT_OF(world, Crate, number);
    const CrateRef crate = CADRE_CREATE(world, Crate);
    const CrateRef freed = CADRE_CREATE(world, Crate);
    CHECK_OK(CADRE_DELETE(world, Crate, freed));
    CHECK_OK(cadre_flush(world));
    const uint64_t hash = cadre_hash(world);

    CHECK_EQ(CADRE_SET(world, Crate, number, freed, 1), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "Crate 2: it has been freed (component 'number') (at ");
    CHECK_EQ(CADRE_DELETE(world, Crate, (CrateRef){UINT32_MAX}), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_ADD(world, Crate, open, (CrateRef){0}), CADRE_ERROR_REFERENCE);
    CHECK(!CADRE_GET(world, Crate, number, (CrateRef){70000}));
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Crate 70000: there is no such entity");
    CHECK_EQ(CADRE_CLONE(world, Crate, freed).slot, 0);
    CHECK_EQ(CADRE_CREATE(world, Belt, .load = freed).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Belt.load: cannot refer to Crate 2");
    CHECK_EQ(cadre_create(world, CADRE_ARCHETYPE_OF(world, Belt), NULL), 0);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Belt.load cannot be null");
    const CrateRef loads[] = {crate, crate, freed};
    CHECK_EQ(CADRE_CREATE_MANY(world, Belt, 3, NULL, .load = loads), CADRE_ERROR_REFERENCE);

    CHECK_EQ(cadre_remove(world, number, 0, crate.slot), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_set(world, number, 0, crate.slot, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_add(world, cadre_component_find(world, crates, "deleting"), 0, crate.slot),
        CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_delete(world, (cadre_archetype){99, NULL}, 1), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_add(world, (cadre_component){0, NULL}, 0, 1), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_delete(NULL, crates, 1), CADRE_ERROR_ARGUMENT);
    const int32_t one = 1;
    const void *const values[] = {&one, &one};
    const cadre_component twice[] = {number, number};
    const cadre_row row = {values, 2, twice};
    CHECK_EQ(cadre_create(world, crates, &row), 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "given 'number' twice");
    CHECK_EQ(cadre_create(world, CADRE_ARCHETYPE_OF(world, Belt), &row), 0);
    CHECK(cadre_hash(world) == hash);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void each_cause_is_logged_once(void)
{
    int logged = 0;
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Crate);
    const cadre_world_desc desc = {.threads = 1, .log = quiet_log, .log_context = &logged};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    for (uint32_t slot = 5; slot < 500; slot++)
        CHECK_EQ(CADRE_DELETE(world, Crate, (CrateRef){slot}), CADRE_ERROR_REFERENCE);
    CHECK_EQ(logged, 1);
    CHECK_CONTAINS(cadre_last_error(world)->message, "Crate 499");
    CHECK_EQ(CADRE_DELETE(world, Crate, (CrateRef){5}), CADRE_ERROR_REFERENCE);
    CHECK_EQ(logged, 2);
    CHECK_EQ(CADRE_COUNT(world, Belt), 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "no archetype 'Belt'");
    CHECK_EQ(logged, 3);
    cadre_world_destroy(world);
}

static void reflection_lists_and_prints(void)
{
    cadre_world *world = depot((cadre_archetype_options){0}, NULL);
    const CrateRef crate = CADRE_CREATE(world, Crate, .number = -3, .open = true);
    const BeltRef belt = CADRE_CREATE(world, Belt, .load = crate);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Belt, keyed, 4, belt, (Wide){8}));
    const cadre_archetype belts = cadre_archetype_at(world, 1);
    char text[96];
    cadre_print_entity(world, belts, belt.slot, text, sizeof text);
    CHECK(strcmp(text, "Belt 1 {load: Crate 1, wide: {value: 0}, keyed[4]: {value: 8}}") == 0);
    CHECK_EQ(cadre_print_entity(world, cadre_archetype_at(world, 0), 1, text, 12), 26);
    CHECK(strcmp(text, "Crate 1 {nu") == 0);

    const cadre_archetype_info info = cadre_archetype_describe(world, belts);
    CHECK(info.component_count == 4 && info.count == 1 && info.index_bytes == 0);
    CHECK_EQ(info.value_bytes, (info.capacity + 1) * (4 + 2 * sizeof(Wide)));
    const cadre_component spare = cadre_component_at(world, belts, 2);
    CHECK_CONTAINS(cadre_component_describe(world, spare)->type->fields[0].name, "value");
    CHECK_EQ(cadre_component_archetype(world, spare).id, belts.id);
    CHECK(cadre_component_at(world, belts, 4).id == 0 && cadre_archetype_at(world, 2).id == 0);
    CHECK(cadre_global_at(world, 0)->alignment == 128 && !cadre_global_at(world, 1));
    cadre_world_destroy(world);
}

static void freeing_most_of_a_block_retires_just_those_identities(void)
{
    static CrateWeak weak[2000];
    cadre_world *world = depot((cadre_archetype_options){0}, NULL);
    for (uint32_t round = 0; round < 3; round++) {
        CHECK_OK(CADRE_CREATE_MANY(world, Crate, 1999 - CADRE_COUNT(world, Crate), NULL));
        for (uint32_t slot = 1; slot < 2000; slot++) {
            const uint32_t survivor = round != 0 && slot % 7 == 0 ? slot : 0;
            CHECK_EQ(CADRE_UPGRADE(world, Crate, weak[slot]).slot, survivor);
            weak[slot] = CADRE_WEAK(world, Crate, (CrateRef){slot});
            if (slot % 7 != 0)
                CHECK_OK(CADRE_DELETE(world, Crate, (CrateRef){slot}));
        }
        CHECK_OK(cadre_flush(world));
        CHECK_OK(cadre_validate(world));
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_new_entity_takes_the_lowest_free_slot);
    RUN(freeing_most_of_a_block_retires_just_those_identities);
    RUN(clearing_keeps_the_books);
    RUN(the_slot_limit_is_refused_clearly);
    RUN(values_keep_their_alignment);
    RUN(a_value_may_come_from_the_column_that_grows);
    RUN(bad_arguments_change_nothing);
    RUN(each_cause_is_logged_once);
    RUN(reflection_lists_and_prints);
    return 0;
}
