/* CADRE_CREATE's inlined way against the library's. Also built as C++20. */
#include "check.h"

CADRE_REFS(Mote, Herd, Blank);
CADRE_STRUCT(Spot, CADRE_FIELD(int32_t, x), CADRE_FIELD(uint8_t, layer));

CADRE_ARCHETYPE(Mote,
    CADRE_REQUIRED(Spot, spot),
    CADRE_OPTIONAL(int32_t, heat),
    CADRE_OPTIONAL(MoteRef, leader, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(int32_t, rare, .sparse = true),
    CADRE_TAG(lit),
    CADRE_ISOTOPE(int32_t, cargo));
CADRE_ARCHETYPE(Herd, CADRE_REQUIRED(int32_t, size));
CADRE_ARCHETYPE(Blank);
CADRE_EXTENSION(Aged, Herd, CADRE_REQUIRED(int32_t, age));
CADRE_EXTENSION(Skilled, Herd, CADRE_DEFAULT_ISOTOPE(int32_t, skill));

static cadre_world *make_motes(uint32_t max_slots)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Mote, .max_slots = max_slots);
    CADRE_ADD_ARCHETYPE(schema, Blank);
    return make_world(schema, 1, NULL);
}

/* The same random entity in both worlds: through the macro in one, the function in the other. */
static void create_twins(cadre_world *world, cadre_world *twin, rng *random)
{
    const Spot spot = {(int32_t)rng_below(random, 1000), (uint8_t)rng_below(random, 9)};
    const int32_t number = (int32_t)rng_below(random, 1000);
    const MoteRef leader = {1 + rng_below(random, 50)};
    const uint32_t key = rng_below(random, 3);
    const bool hot = rng_below(random, 3) == 0, lit = rng_below(random, 2) == 0;
    const bool led = rng_below(random, 20) == 0 && CADRE_ALIVE(world, Mote, leader);
    const bool rare = rng_below(random, 20) == 0, laden = rng_below(random, 20) == 0;
    const MoteRef made = CADRE_CREATE(world, Mote, .spot = spot, .heat = CADRE_SOME_IF(hot, number),
        .leader = CADRE_SOME_IF(led, leader), .rare = CADRE_SOME_IF(rare, number), .lit = lit,
        .cargo = {&key, &number, laden});
    const cadre_isotope_values cargo = {&key, &number, laden};
    const void *const values[] = {
        &spot, hot ? &number : NULL, led ? &leader : NULL, rare ? &number : NULL, &lit, &cargo};
    const cadre_row row = {values, 6, NULL};
    CHECK(made.slot != 0);
    CHECK_EQ(made.slot, cadre_create(twin, CADRE_ARCHETYPE_OF(twin, Mote), &row));
}

/* Cached queries see only what was stamped. */
static void check_queries(cadre_world *world)
{
    CHECK_EQ(CADRE_QUERY(world, Mote).count, CADRE_QUERY_SCAN(world, Mote, NULL, 0));
    CHECK_EQ(CADRE_QUERY(world, Mote, CADRE_WITH(heat)).count,
        CADRE_QUERY_SCAN(world, Mote, NULL, 0, CADRE_WITH(heat)));
    CHECK_EQ(CADRE_QUERY(world, Mote, CADRE_WITHOUT(lit)).count,
        CADRE_QUERY_SCAN(world, Mote, NULL, 0, CADRE_WITHOUT(lit)));
}

static void disturb(cadre_world *world, cadre_snapshot *snapshot, uint32_t how, uint32_t slot)
{
    if (how == 0) {
        for (MoteRef victim = {slot}; victim.slot < slot + 9; victim.slot++) {
            if (CADRE_ALIVE(world, Mote, victim))
                CHECK_OK(CADRE_DELETE(world, Mote, victim));
        }
        CHECK_OK(cadre_flush(world));
    } else if (how == 1) {
        CHECK_OK(CADRE_COMPACT(world, Mote));
    } else if (how == 2) {
        CHECK_OK(cadre_snapshot_take(world, snapshot));
    } else if (how == 3) {
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
    } else if (how == 4) {
        CHECK_OK(CADRE_RESERVE(world, Mote, 8000));
    } else if (how == 5) {
        /* The newest go, which leaves free slots but no gap. */
        const MoteList all = CADRE_QUERY(world, Mote);
        const uint32_t last = all.count ? all.refs[all.count - 1].slot : 0;
        for (MoteRef victim = {last}; victim.slot > 0 && victim.slot + 12 > last; victim.slot--) {
            if (CADRE_ALIVE(world, Mote, victim))
                CHECK_OK(CADRE_DELETE(world, Mote, victim));
        }
        CHECK_OK(cadre_flush(world));
    } else if (how < 8) {
        check_queries(world);
    }
}

static void both_ways_make_one_world(void)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        rng random = {seed};
        cadre_world *world = make_motes(0), *twin = make_motes(0);
        cadre_snapshot *snapshot = cadre_snapshot_create(world);
        cadre_snapshot *twin_snapshot = cadre_snapshot_create(twin);
        for (uint32_t step = 0; step < 150; step++) {
            for (uint32_t left = rng_below(&random, 40); left > 0; left--)
                create_twins(world, twin, &random);
            const uint32_t how = rng_below(&random, 9), slot = 1 + rng_below(&random, 600);
            disturb(world, snapshot, how, slot);
            disturb(twin, twin_snapshot, how, slot);
            CHECK(cadre_hash(world) == cadre_hash(twin));
        }
        CHECK(CADRE_COUNT(world, Mote) > 600);
        check_queries(world);
        CHECK_VALID(world);
        cadre_snapshot_destroy(snapshot);
        cadre_snapshot_destroy(twin_snapshot);
        cadre_world_destroy(world);
        cadre_world_destroy(twin);
    }
}

static void every_new_block_is_stamped(void)
{
    cadre_world *world = make_motes(0);
    CHECK_OK(CADRE_RESERVE(world, Mote, 2000));
    check_queries(world);
    for (uint32_t i = 1; i <= 2000; i++)
        CHECK_EQ(CADRE_CREATE(world, Mote).slot, i);
    check_queries(world);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void limits_and_references_are_checked(void)
{
    cadre_world *world = make_motes(5);
    const MoteRef nobody = {9};
    for (uint32_t i = 1; i <= 4; i++) {
        CHECK_EQ(CADRE_CREATE(world, Blank).slot, i);
        const MoteRef first = {1};
        CHECK_EQ(CADRE_CREATE(world, Mote, .leader = CADRE_SOME_IF(i > 1, first)).slot, i);
    }
    CHECK_EQ(CADRE_CREATE(world, Mote, .leader = CADRE_SOME(nobody)).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "leader");
    CHECK_EQ(CADRE_CREATE(world, Mote).slot, 5);
    CHECK_EQ(CADRE_CREATE(world, Mote).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "5 slots");
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* The macro does not know of them, and the test heap fills new memory with junk. */
static void extensions_get_their_first_values(void)
{
    for (int aged = 0; aged < 2; aged++) {
        test_heap heap;
        memset(&heap, 0, sizeof heap);
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Herd);
        CHECK_OK(aged ? CADRE_ADD_EXTENSION(schema, Aged) : CADRE_ADD_EXTENSION(schema, Skilled));
        cadre_world *world = make_world(schema, 1, &heap);
        const HerdRef first = CADRE_CREATE(world, Herd);
        if (!aged)
            CHECK_OK(CADRE_SET_ISOTOPE(world, Herd, skill, 7, first, 1));
        for (int32_t i = 0; i < 600; i++) {
            const HerdRef herd = CADRE_CREATE(world, Herd, .size = i);
            CHECK_EQ(aged ? *CADRE_GET(world, Herd, age, herd)
                          : *CADRE_GET_ISOTOPE(world, Herd, skill, 7, herd),
                0);
        }
        cadre_world_destroy(world);
    }
}

/* A module may declare an archetype without the components that the world gives it. */
static void an_empty_declaration_leaves_no_value_unset(void)
{
    test_heap heap;
    memset(&heap, 0, sizeof heap);
    const cadre_component_desc size = {.name = "size", .type = CADRE_TYPE(int32_t)};
    const cadre_component_desc *const components[] = {&size};
    const cadre_archetype_desc full = {"Blank", components, 1};
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &full, NULL));
    cadre_world *world = make_world(schema, 1, &heap);
    const cadre_component sizes =
        cadre_component_find(world, CADRE_ARCHETYPE_OF(world, Blank), "size");
    for (int i = 0; i < 5; i++)
        CHECK_EQ(*(const int32_t *)cadre_get(world, sizes, 0, CADRE_CREATE(world, Blank).slot), 0);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(both_ways_make_one_world);
    RUN(every_new_block_is_stamped);
    RUN(limits_and_references_are_checked);
    RUN(extensions_get_their_first_values);
    RUN(an_empty_declaration_leaves_no_value_unset);
    return 0;
}
