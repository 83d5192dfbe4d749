/* Commands and events as inlined code logs them, against the same changes made at once by the host.
 * Also built as C++20, and optimised. */
#include "check.h"

CADRE_REFS(Driver, Unit, Item, Crate);
CADRE_STRUCT(Trio, CADRE_ARRAY(uint32_t, parts, 3));
CADRE_STRUCT(Quartet, CADRE_ARRAY(uint32_t, parts, 4));
CADRE_STRUCT(Odd, CADRE_ARRAY(uint8_t, bytes, 21));
CADRE_STRUCT(Call, CADRE_FIELD(UnitRef, caller, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(uint32_t, number));
CADRE_STRUCT(Digest, CADRE_FIELD(uint64_t, value));

CADRE_ARCHETYPE(Driver, CADRE_REQUIRED(uint32_t, seed));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(uint8_t, small),
    CADRE_REQUIRED(uint32_t, number, .tracked = true),
    CADRE_REQUIRED(Trio, trio),
    CADRE_OPTIONAL(uint64_t, wide, .tracked = true),
    CADRE_TAG(marked),
    CADRE_OPTIONAL(Odd, odd),
    CADRE_OPTIONAL(Quartet, quartet),
    CADRE_OPTIONAL(UnitRef, pal, .on_delete = CADRE_CLEAR));
CADRE_EXTENSION(Aged, Unit, CADRE_REQUIRED(uint32_t, age));
CADRE_ARCHETYPE(Item, CADRE_REQUIRED(UnitRef, owner, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Crate,
    CADRE_REQUIRED(uint32_t, weight),
    CADRE_OPTIONAL(uint32_t, rare, .sparse = true),
    CADRE_ISOTOPE(uint32_t, cargo));

enum {
    DRIVERS = 12,
    MOST_UNITS = 8000
};

/* What the drivers act on in this round. There is no round while the count is 0. */
static UnitRef elders[MOST_UNITS];
static uint32_t elder_count, round_number;

/* A few bursts, each of one kind of change. `unit` is an elder, or now and then the newest. */
#define ACT(seed, units, items, crates, calls, bytes)                                              \
    rng random = {(seed) + 1000U * round_number};                                                  \
    UnitRef newest = elders[0];                                                                    \
    for (uint32_t burst = 0; burst < 8; burst++) {                                                 \
        const uint32_t kind = rng_below(&random, 13);                                              \
        const uint32_t length = rng_below(&random, 8) == 0 ? 70 : 1 + rng_below(&random, 3);       \
        const bool fresh = rng_below(&random, 4) == 0, alike = rng_below(&random, 2) == 0;         \
        for (uint32_t i = 0; i < length; i++) {                                                    \
            const uint32_t n = rng_next(&random), shape = alike ? burst : n;                       \
            const UnitRef unit = fresh ? newest : elders[rng_below(&random, elder_count)];         \
            const Trio trio = {{n, n + 1, n + 2}};                                                 \
            const Quartet quartet = {{n, 3, 4, ~n}};                                               \
            Odd odd;                                                                               \
            memset(&odd, (int)(n & 127), sizeof odd);                                              \
            const Call call = {unit, n};                                                           \
            const uint32_t key = n % 3;                                                            \
            if (kind < 2)                                                                          \
                newest = CADRE_CREATE(units, Unit, .small = (uint8_t)n, .number = n, .trio = trio, \
                    .wide = CADRE_SOME_IF(shape & 1, (uint64_t)n << 20),                           \
                    .marked = (shape & 2) != 0, .odd = CADRE_SOME_IF(shape & 4, odd),              \
                    .quartet = CADRE_SOME_IF(shape & 1, quartet),                                  \
                    .pal = CADRE_SOME_IF(shape & 2, unit));                                        \
            else if (kind == 2)                                                                    \
                CHECK_OK(CADRE_DELETE(units, Unit, unit));                                         \
            else if (kind == 3)                                                                    \
                CHECK(CADRE_CREATE(items, Item, .owner = unit).slot);                              \
            else if (kind == 4)                                                                    \
                CHECK(CADRE_CREATE(crates, Crate, .weight = n,                                     \
                    .rare = CADRE_SOME_IF(shape & 1, n), .cargo = {&key, &n, shape & 1})           \
                          .slot);                                                                  \
            else if (kind == 5)                                                                    \
                CHECK_OK(CADRE_SET(units, Unit, number, unit, n));                                 \
            else if (kind == 6)                                                                    \
                CHECK_OK(shape & 1 ? CADRE_SET(units, Unit, wide, unit, n)                         \
                                   : CADRE_SET(units, Unit, odd, unit, odd));                      \
            else if (kind == 7)                                                                    \
                CHECK_OK(shape & 1 ? CADRE_ADD(units, Unit, marked, unit)                          \
                                   : CADRE_ADD(units, Unit, wide, unit));                          \
            else if (kind == 8)                                                                    \
                CHECK_OK(shape & 1 ? CADRE_REMOVE(units, Unit, marked, unit)                       \
                                   : CADRE_REMOVE(units, Unit, wide, unit));                       \
            else if (kind == 9)                                                                    \
                CHECK_OK(shape & 1 ? CADRE_SET(units, Unit, pal, unit, newest)                     \
                                   : CADRE_REMOVE(units, Unit, pal, unit));                        \
            else if (kind == 10)                                                                   \
                CHECK_OK(CADRE_SET(units, Unit, age, unit, n));                                    \
            else if (kind == 11 || (shape & 1))                                                    \
                CHECK_OK(CADRE_EMIT(calls, Call, call));                                           \
            else                                                                                   \
                CHECK_OK(CADRE_EMIT(bytes, Odd, odd));                                             \
        }                                                                                          \
    }

CADRE_EACH(drive, Driver, CADRE_READ(seed), CADRE_COMMANDS(Unit, units),
    CADRE_COMMANDS(Item, items), CADRE_COMMANDS(Crate, crates), CADRE_EMITS(Call, calls),
    CADRE_EMITS(Odd, bytes))
{
    if (elder_count == 0)
        return;
    ACT(*seed, units, items, crates, calls, bytes)
}

static void drive_at_once(cadre_world *world, uint32_t seed)
{
    ACT(seed, world, world, world, world, world)
}

/* The readers see only what was stamped, and each thing in its order. */
static void digest_add(Digest *digest, uint64_t value)
{
    digest->value = digest->value * 1000003U + value;
}

CADRE_EACH(see_numbers, Unit, CADRE_CHANGED(number), CADRE_WRITE_GLOBAL(Digest, digest))
{
    digest_add(digest, self.slot);
}

CADRE_EACH(see_wides, Unit, CADRE_CHANGED(wide), CADRE_WRITE_GLOBAL(Digest, digest))
{
    digest_add(digest, self.slot);
}

CADRE_EACH(see_marks, Unit, CADRE_WITH(marked), CADRE_WITHOUT(odd),
    CADRE_WRITE_GLOBAL(Digest, digest))
{
    digest_add(digest, self.slot);
}

CADRE_SYSTEM(hear, CADRE_RECEIVES(Call, calls), CADRE_RECEIVES(Odd, bytes),
    CADRE_WRITE_GLOBAL(Digest, digest))
{
    for (uint32_t i = 0; i < calls.count; i++)
        digest_add(digest, (uint64_t)calls.items[i].caller.slot + calls.items[i].number);
    for (uint32_t i = 0; i < bytes.count; i++)
        digest_add(digest, bytes.items[i].bytes[20]);
}

typedef enum reuse {
    LOWEST_SLOT,
    APPEND_ONLY,
    QUARANTINED,
    PACKED
} reuse;

static cadre_world *make_units(reuse how, uint32_t threads)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Driver);
    CADRE_ADD_ARCHETYPE(schema, Unit, .append_only = how == APPEND_ONLY, .packed = how == PACKED);
    CADRE_ADD_ARCHETYPE(schema, Item);
    CADRE_ADD_ARCHETYPE(schema, Crate);
    CADRE_ADD_EXTENSION(schema, Aged);
    CADRE_ADD_GLOBAL(schema, Digest);
    CADRE_ADD_EVENT(schema, Call);
    CADRE_ADD_EVENT(schema, Odd);
    CADRE_ADD_SYSTEM(schema, drive, .partition = "drive", .grain = 2);
    CADRE_ADD_SYSTEM(schema, see_numbers, .partition = "read");
    CADRE_ADD_SYSTEM(schema, see_wides, .partition = "read");
    CADRE_ADD_SYSTEM(schema, see_marks, .partition = "read");
    CADRE_ADD_SYSTEM(schema, hear, .partition = "read");
    const cadre_world_desc desc = {.threads = threads, .quarantine = how == QUARANTINED ? 2U : 0U};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(world);
    for (uint32_t i = 0; i < DRIVERS; i++)
        CHECK(CADRE_CREATE(world, Driver, .seed = i).slot);
    for (uint32_t i = 0; i < 300; i++)
        CHECK(CADRE_CREATE(world, Unit, .number = i).slot);
    return world;
}

static void play_twins(reuse how, uint32_t threads)
{
    cadre_world *world = make_units(how, threads), *twin = make_units(how, 1);
    for (round_number = 0; round_number < 40; round_number++) {
        const UnitList all = CADRE_QUERY(world, Unit);
        CHECK(all.count > 0 && all.count <= MOST_UNITS);
        memcpy(elders, all.refs, all.count * sizeof *elders);
        elder_count = all.count;
        CHECK_OK(cadre_tick_partition(world, "drive"));
        for (uint32_t seed = 0; seed < DRIVERS; seed++)
            drive_at_once(twin, seed);
        elder_count = 0;
        CHECK_OK(cadre_tick_partition(twin, "drive"));
        CHECK_OK(cadre_tick_partition(world, "read"));
        CHECK_OK(cadre_tick_partition(twin, "read"));
        cadre_desync desync;
        CHECK_OK(cadre_compare(world, twin, &desync));
        if (desync.found)
            puts(desync.message);
        CHECK(!desync.found);
        CHECK_VALID(world);
    }
    CHECK(CADRE_COUNT(world, Unit) > 1024);
    cadre_world_destroy(world);
    cadre_world_destroy(twin);
}

static void commands_do_what_the_host_would(void)
{
    for (int how = LOWEST_SLOT; how <= PACKED; how++) {
        play_twins((reuse)how, 1);
        play_twins((reuse)how, 3);
    }
}

/* The first run gives the log its room, so that the second stays in inlined code where it may. */
static UnitRef suspect;
static cadre_status answers[4];

CADRE_SYSTEM(meddle, CADRE_COMMANDS(Unit, units))
{
    answers[0] = CADRE_SET(units, Unit, number, suspect, 5);
    answers[1] = CADRE_ADD(units, Unit, marked, suspect);
    answers[2] = CADRE_REMOVE(units, Unit, wide, suspect);
    answers[3] = CADRE_DELETE(units, Unit, suspect);
}

static void a_command_about_nobody_is_refused_at_once(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_SYSTEM(schema, meddle);
    cadre_world *world = make_world(schema, 1, NULL);
    suspect = CADRE_CREATE(world, Unit);
    CHECK_OK(cadre_tick(world));
    const uint32_t nobodies[] = {suspect.slot, 0, 7, 100000, CADRE_MAX_SLOTS};
    for (uint32_t i = 0; i < LENGTH(nobodies); i++) {
        suspect.slot = nobodies[i];
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "test_defer.c");
        for (uint32_t j = 0; j < LENGTH(answers); j++)
            CHECK_EQ(answers[j], CADRE_ERROR_REFERENCE);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_SYSTEM(hand_out, CADRE_COMMANDS(Item, items))
{
    const UnitRef first = {1};
    for (uint32_t i = 0; i < 20; i++)
        CADRE_CREATE(items, Item, .owner = i == 10 ? suspect : first);
}

static void a_bad_row_fails_alone(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Item, .max_slots = 65);
    CADRE_ADD_SYSTEM(schema, hand_out);
    cadre_world *world = make_world(schema, 1, NULL);
    suspect = CADRE_CREATE(world, Unit);
    CHECK_OK(cadre_tick(world));
    suspect.slot = 0;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_COUNT(world, Item), 39);
    suspect.slot = 2;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Unit 2");
    CHECK_EQ(CADRE_COUNT(world, Item), 58);
    suspect.slot = 1;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_LIMIT);
    CHECK_EQ(CADRE_COUNT(world, Item), 65);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

CADRE_EACH(replace, Driver, CADRE_COMMANDS(Driver, drivers))
{
    CADRE_CREATE(drivers, Driver);
    CADRE_DELETE(drivers, Driver, self);
}

/* The fifth creation fails, after four deletions. */
static void a_refusal_knows_nothing_of_later_commands(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Driver, .max_slots = 24);
    CADRE_ADD_SYSTEM(schema, replace);
    cadre_world *world = make_world(schema, 1, NULL);
    for (uint32_t tick = 0; tick < 2; tick++) {
        while (CADRE_COUNT(world, Driver) < 20)
            CHECK(CADRE_CREATE(world, Driver).slot);
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_LIMIT);
        CHECK_ERROR(world, CADRE_ERROR_LIMIT, "and 4 wait for a flush");
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(commands_do_what_the_host_would);
    RUN(a_command_about_nobody_is_refused_at_once);
    RUN(a_bad_row_fails_alone);
    RUN(a_refusal_knows_nothing_of_later_commands);
    return 0;
}
