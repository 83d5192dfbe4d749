/* Spaces: refusals, costs, threads, failed allocations, and changes under a search. */
#include "check.h"
#include "index/space.h"

#include <math.h>

CADRE_REFS(Mote, Rock, Pawn);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Tile, CADRE_FIELD(int8_t, x), CADRE_FIELD(int8_t, y));
CADRE_STRUCT(Far, CADRE_FIELD(int64_t, x), CADRE_FIELD(int64_t, y));
CADRE_STRUCT(Mixed, CADRE_FIELD(float, x), CADRE_FIELD(int32_t, y));
CADRE_STRUCT(Size, CADRE_FIELD(uint32_t, x), CADRE_FIELD(uint32_t, y));
CADRE_STRUCT(Quad, CADRE_FIELD(Vec2, low), CADRE_FIELD(Vec2, high));
CADRE_ARCHETYPE(Mote, CADRE_ID(id), CADRE_REQUIRED(Vec2, at), CADRE_REQUIRED(uint64_t, seen));
CADRE_ARCHETYPE(Rock,
    CADRE_REQUIRED(Vec2, at),
    CADRE_REQUIRED(Tile, tile),
    CADRE_REQUIRED(Far, afar),
    CADRE_REQUIRED(Mixed, mixed),
    CADRE_REQUIRED(Size, size),
    CADRE_REQUIRED(Quad, quad),
    CADRE_REQUIRED(float, mass),
    CADRE_ISOTOPE(Vec2, marks),
    CADRE_TAG(wet));
CADRE_STRUCT(Square, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));
CADRE_ARCHETYPE(Pawn, CADRE_REQUIRED(Square, on));

/* What it notes depends on the order of its hits. */
CADRE_EACH(drift, Mote, CADRE_WRITE(at), CADRE_WRITE(seen), CADRE_NEAR(Mote, at, motes))
{
    CADRE_FOR_NEAR(other, Mote, at, motes, *at, 1) {
        *seen = *seen * 31 + other.ref.slot;
    }
    at->x += (float)(*seen % 5) / 4 - 0.5F;
}

/* Runs beside any other reader of the same space. */
CADRE_EACH(feel, Rock, CADRE_READ(at), CADRE_WRITE(mass), CADRE_NEAR(Mote, at, motes))
{
    *mass += (float)CADRE_NEAREST(motes, *at, INFINITY, (MoteRef){0}).slot;
}

CADRE_EACH(settle, Rock, CADRE_READ(at), CADRE_WRITE(size), CADRE_NEAR(Mote, at, motes))
{
    size->x += CADRE_NEAREST(motes, *at, 2, (MoteRef){0}).slot;
}

static cadre_schema *bare_schema(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Mote);
    CADRE_ADD_ARCHETYPE(schema, Rock);
    return schema;
}

static cadre_schema *full_schema(void)
{
    cadre_schema *schema = bare_schema();
    CADRE_ADD_SPACE(schema, Mote, at, .cell = 1);
    CADRE_ADD_SPACE(schema, Mote, at, .cell = 1);
    CADRE_ADD_SPACE(schema, Rock, afar, .cell = 1);
    CADRE_ADD_SYSTEM(schema, drift);
    CADRE_ADD_SYSTEM(schema, feel);
    CADRE_ADD_SYSTEM(schema, settle);
    return schema;
}

static void scatter(cadre_world *world, uint32_t count, uint32_t side)
{
    rng random = {count};
    for (uint32_t i = 0; i < count; i++) {
        const float x = (float)rng_below(&random, side * 8) / 8;
        const float y = (float)rng_below(&random, side * 8) / 8;
        CADRE_CREATE(world, Mote, .id = (uint64_t)rng_next(&random) << 32 | (i + 1), .at = {x, y});
    }
}

static const cadre_space *motes_of(cadre_world *world)
{
    return cadre_get_space(world, CADRE_COMPONENT_OF(world, Mote, at));
}

static uint32_t count_near(const cadre_space *space, Vec2 centre, double radius)
{
    uint32_t count = 0;
    CADRE_FOR_NEAR(hit, Mote, at, space, centre, radius) {
        count++;
    }
    return count;
}

static void refused(const char *component, cadre_space_options options, const char *part)
{
    cadre_schema *schema = bare_schema();
    cadre_schema_add_space(schema, "Rock", component, &options);
    check_refused(schema, CADRE_ERROR_SCHEMA, part);
}

static void bad_spaces_are_refused_by_name(void)
{
    const cadre_space_options fine = {.cell = 1};
    refused("at", (cadre_space_options){0},
        "Rock.at: its '.cell' must be positive and finite, not 0");
    refused("at", (cadre_space_options){.cell = -2}, "not -2");
    refused("at", (cadre_space_options){.cell = NAN}, "'.cell'");
    refused("at", (cadre_space_options){.cell = INFINITY}, "'.cell'");
    refused("at", (cadre_space_options){1, {-1}}, "'.period' must be 0 or from");
    refused("at", (cadre_space_options){1, {1, NAN}}, "'.period' must be 0 or from");
    refused("at", (cadre_space_options){1, {1, 1, 1}}, "three axes");
    refused("tile", (cadre_space_options){1, {129}}, "from 1 to 128, not 129");
    refused("tile", (cadre_space_options){1, {2.5}}, "whole");
    refused("mixed", fine, "the space on Rock.mixed: Mixed is not coordinates");
    refused("size", fine, "Size is not coordinates");
    refused("quad", fine, "Quad is not coordinates");
    refused("mass", fine, "float is not coordinates");
    refused("wet", fine, "a tag is not coordinates");
    refused("marks", fine, "isotope");

    cadre_schema *schema = full_schema();
    CADRE_ADD_SPACE(schema, Mote, at, .cell = 2);
    check_refused(schema, CADRE_ERROR_LAYOUT, "Mote.at: it was added before, with other options");
    schema = bare_schema();
    cadre_schema_add_space(schema, "Rock", "tille", &fine);
    check_refused(schema, CADRE_ERROR_UNKNOWN, "'tile'");
    schema = bare_schema();
    CADRE_ADD_SYSTEM(schema, drift);
    check_refused(schema, CADRE_ERROR_UNKNOWN, "system 'drift': Mote.at has no space");
}

static void bad_searches_find_nothing(void)
{
    cadre_world *world = make_world(full_schema(), 1, NULL);
    const Vec2 origin = {0, 0};
    cadre_search search;
    CHECK_EQ(count_near(motes_of(world), origin, 1), 0);
    scatter(world, 10, 1);
    CADRE_FOR_NEAR(hit, Rock, at, world, origin, 1) {
        CHECK(false);
    }
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Rock.at has no space; add one with CADRE_ADD_SPACE");
    CHECK(!cadre_get_space(world, (cadre_component){0}) &&
          !cadre_get_space(NULL, (cadre_component){0}));
    CHECK_EQ(cadre_search_near(NULL, motes_of(world), &origin, 9), 0);
    CHECK_EQ(cadre_search_near(&search, motes_of(world), NULL, 9), 0);
    CHECK_EQ(cadre_search_box(&search, motes_of(world), &origin, NULL), 0);
    CHECK_EQ(cadre_search_next(&search) + cadre_search_next(NULL), 0);
    CHECK_EQ(cadre_search_nearest(&search, motes_of(world), &origin, 9, 20,
                 (cadre_family_ref){UINT32_MAX, 7}),
        10);
    cadre_world_destroy(world);
}

static void wide_integers_keep_every_bit(void)
{
    cadre_world *world = make_world(full_schema(), 1, NULL);
    const Far edge = {INT64_MAX - 1, INT64_MIN};
    const RockRef beside = CADRE_CREATE(world, Rock, .afar = {INT64_MAX, INT64_MIN});
    CADRE_CREATE(world, Rock, .afar = {INT64_MAX - 3, INT64_MIN});
    CADRE_CREATE(world, Rock, .afar = {INT64_MIN, INT64_MAX});
    uint32_t count = 0;
    CADRE_FOR_NEAR(hit, Rock, afar, world, edge, 1.9) {
        CHECK(hit.ref.slot == beside.slot && hit.offset.x == 1 && count++ == 0);
    }
    CADRE_FOR_NEAREST(hit, Rock, afar, world, edge, INFINITY, 9, beside) {
        CHECK(hit.offset.x == (count++ == 1 ? -2 : INT64_MIN));
    }
    CHECK_EQ(count, 3);
    cadre_world_destroy(world);
}

static void the_cost_follows_what_changed(void)
{
    cadre_world *world = make_world(full_schema(), 1, NULL);
    scatter(world, 5000, 40);
    const cadre_space *const space = motes_of(world);
    const uint32_t version = space->version;
    *CADRE_EDIT(world, Mote, seen, (MoteRef){1}) = 1;
    CHECK_EQ(motes_of(world)->version, version);
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t slot = 1; slot < 5000; slot += 250)
            CADRE_EDIT(world, Mote, at, (MoteRef){slot})->y += 3;
        CHECK_EQ(motes_of(world)->strays.count, 20);
    }
    CHECK_VALID(world);
    space->entries.numbers[7] = space->entries.numbers[9];
    CHECK_EQ(cadre_validate(world), CADRE_ERROR_INVALID);
    CHECK_ERROR(world, CADRE_ERROR_INVALID, "the space on Mote.at is out of date");
    cadre_world_destroy(world);
}

static void memory_follows_the_entities(void)
{
    static const uint32_t sides[] = {1, 60, 100000000};
    for (uint32_t i = 0; i < LENGTH(sides); i++) {
        test_heap heap = {0};
        cadre_world *world = make_world(full_schema(), 1, &heap);
        scatter(world, 10000, sides[i]);
        CADRE_SET(world, Mote, at, (MoteRef){1}, (Vec2){3e38F, -3e38F});
        CADRE_SET(world, Mote, at, (MoteRef){2}, (Vec2){NAN, 0});
        const size_t before = heap.peak = heap.bytes;
        CHECK_EQ(count_near(motes_of(world), (Vec2){0, 0}, INFINITY), 9999);
        CHECK(heap.peak - before < (size_t)10000 * 130);
        CHECK((motes_of(world)->starts != NULL) == (i < 2));
        CHECK_VALID(world);
        CADRE_DELETE_ALL(world, Mote);
        CHECK_OK(cadre_flush(world));
        CHECK_OK(CADRE_COMPACT(world, Mote));
        CHECK_EQ(count_near(motes_of(world), (Vec2){0, 0}, INFINITY), 0);
        CHECK(heap.bytes < before);
        cadre_world_destroy(world);
    }
}

static void a_search_goes_on_after_a_change(void)
{
    cadre_world *world = make_world(full_schema(), 1, NULL);
    scatter(world, 1000, 10);
    const Vec2 middle = {5, 5};
    uint32_t count = 0;
    CADRE_FOR_NEAR(hit, Mote, at, world, middle, 20) {
        CHECK_EQ((*CADRE_EDIT(world, Mote, seen, hit.ref))++, 0);
        if (count++ % 2)
            CADRE_DELETE(world, Mote, hit.ref);
        CHECK(CADRE_GET_NEAREST(world, Mote, at, middle, 20, hit.ref).slot != 0);
    }
    CHECK_EQ(count, 1000);
    cadre_world_destroy(world);
}

/* Deletes the next in line at each hit. The loop learns of that only where a batch ends. */
static uint64_t cull_ahead(uint32_t count, bool scalar, bool patched)
{
    cadre_world *world = make_world(full_schema(), 1, NULL);
    const Vec2 origin = {0, 0};
    for (uint32_t i = 1; i <= count; i++) {
        if (patched && i == count - 9)
            CHECK(motes_of(world));
        CADRE_CREATE(world, Mote, .id = i, .at = {i % 7 == 0 ? 0.9F : 0.1F, 0});
    }
    if (scalar)
        ((cadre_space *)motes_of(world))->scanner = cdr_space_scan;
    uint64_t seen = 0;
    CADRE_FOR_NEAR(hit, Mote, at, world, origin, 0.5) {
        const MoteRef next = {hit.ref.slot + 1};
        seen = seen * 1021 + hit.ref.slot;
        if (next.slot <= count)
            CHECK_OK(CADRE_DELETE(world, Mote, next));
        CHECK(motes_of(world));
    }
    cadre_world_destroy(world);
    return seen;
}

static void batches_end_alike_on_any_processor_and_after_any_history(void)
{
    for (uint32_t count = 70; count < 250; count += count < 90 ? 1 : 13) {
        const uint64_t seen = cull_ahead(count, true, false);
        CHECK(cull_ahead(count, false, false) == seen);
        CHECK(cull_ahead(count, false, true) == seen);
    }
}

static uint64_t run_motes(uint32_t threads, bool from_host)
{
    cadre_schema *schema = full_schema();
    const cadre_world_desc desc = {.threads = threads, .always_parallel = true};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    scatter(world, 20000, 120);
    CADRE_CREATE(world, Rock, .at = {-70, 30});
    CADRE_CREATE(world, Mote, .at = {1e9F, 0});
    for (int i = 0; i < 3; i++) {
        CHECK(!from_host || motes_of(world));
        CHECK_OK(cadre_tick(world));
    }
    CHECK_VALID(world);
    const uint64_t hash = cadre_hash(world);
    cadre_world *clone = cadre_world_clone(world, NULL);
    CHECK_EQ(count_near(motes_of(clone), (Vec2){9, 9}, 7),
        count_near(motes_of(world), (Vec2){9, 9}, 7));
    CHECK(cadre_hash(clone) == hash);
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
    return hash;
}

static void threads_share_a_rebuild_and_change_nothing(void)
{
    const uint64_t alone = run_motes(1, false);
    CHECK(run_motes(2, true) == alone && run_motes(8, false) == alone);
}

/* Builds, patches and rebuilds. False once the failing allocation comes after them all. */
static bool survive_failure(size_t failing, uint32_t side)
{
    test_heap heap = {0};
    cadre_world *world = make_world(full_schema(), 1, &heap);
    scatter(world, 300, side);
    heap.fail_at = heap.calls + failing;
    for (uint32_t step = 0; step < 3; step++) {
        for (uint32_t slot = 1; slot <= (step == 1 ? 5 : 40); slot++)
            CADRE_EDIT(world, Mote, at, (MoteRef){slot})->x -= 1e4F * (float)(slot < 8) + 1;
        if (!motes_of(world))
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "the space on Mote.at: out of memory");
        CHECK_EQ(count_near(motes_of(world), (Vec2){0, 0}, INFINITY), 300);
    }
    heap.fail_at = 0;
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
    return heap.failures != 0;
}

static void a_failed_allocation_loses_nothing(void)
{
    check_making_survives(full_schema(), 1);
    for (uint32_t side = 10; side <= 100000; side *= 10000) {
        size_t failing = 1;
        while (survive_failure(failing, side))
            failing++;
        CHECK(failing > 5);
    }
    test_heap heap = {0};
    cadre_world *world = make_world(full_schema(), 1, &heap);
    CHECK_OK(cadre_tick(world));
    scatter(world, 100, 10);
    const uint64_t hash = cadre_hash(world);
    heap.fail_at = heap.calls + 1;
    heap.stay_failed = true;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_MEMORY);
    heap.fail_at = 0;
    CHECK(cadre_hash(world) == hash);
    CHECK_OK(cadre_tick(world));
    cadre_world_destroy(world);
}

static void a_rebind_keeps_the_spaces(void)
{
    cadre_world *world = make_world(full_schema(), 1, NULL);
    cadre_schema *schema = full_schema();
    CHECK_OK(cadre_rebind(world, schema));
    CADRE_ADD_SPACE(schema, Rock, tile, .cell = 1);
    CHECK_EQ(cadre_rebind(world, schema), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "the space on Rock.tile: it is new");
    cadre_schema_destroy(schema);
    cadre_world_destroy(world);
}

/* The slots on a square, as the digits of a number. */
static uint32_t pawns_on(cadre_world *world, Square square)
{
    uint32_t digits = 0;
    CADRE_FOR_BOX(pawn, Pawn, on, world, square, (Square){0, 0}) {
        digits = digits * 10 + pawn.ref.slot;
    }
    return digits;
}

static void a_square_shows_who_came_and_who_left(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Pawn);
    CADRE_ADD_SPACE(schema, Pawn, on, .cell = 1);
    cadre_world *world = make_world(schema, 1, NULL);
    const Square few = {-1, 2}, many = {0, 2};
    for (uint32_t slot = 1; slot <= 8; slot++)
        CADRE_CREATE(world, Pawn, .on = slot <= 3 ? few : many);
    CHECK_EQ(pawns_on(world, few), 123);
    CHECK_EQ(pawns_on(world, many), 45678);
    CHECK_EQ(pawns_on(world, (Square){0, 1}), 0);
    CHECK_EQ(pawns_on(world, (Square){INT32_MIN, INT32_MAX}), 0);
    CHECK_OK(CADRE_DELETE(world, Pawn, (PawnRef){2}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(pawns_on(world, few), 13);
    CHECK_OK(CADRE_SET(world, Pawn, on, (PawnRef){5}, few));
    CHECK_EQ(pawns_on(world, few), 135);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(bad_spaces_are_refused_by_name);
    RUN(bad_searches_find_nothing);
    RUN(wide_integers_keep_every_bit);
    RUN(a_square_shows_who_came_and_who_left);
    RUN(the_cost_follows_what_changed);
    RUN(memory_follows_the_entities);
    RUN(a_search_goes_on_after_a_change);
    RUN(batches_end_alike_on_any_processor_and_after_any_history);
    RUN(threads_share_a_rebuild_and_change_nothing);
    RUN(a_failed_allocation_loses_nothing);
    RUN(a_rebind_keeps_the_spaces);
    return 0;
}
