/* Snapshots, clones, the hash and finding a desync. */
#include "town.h"

static void check_same(cadre_world *a, cadre_world *b)
{
    cadre_desync desync;
    CHECK_OK(cadre_compare(a, b, &desync));
    if (desync.found)
        check_failed(__FILE__, __LINE__, "%s", desync.message);
    CHECK(cadre_hash(a) == cadre_hash(b));
}

#define DAYS 24
#define RING 4

/* Detours of any kind, from any snapshot of a ring, leave no trace. */
static void replay_equals_an_uninterrupted_run(void)
{
    uint64_t hashes[DAYS + 1];
    cadre_world *plain = town_create(1);
    town_populate(plain, 530, 1050);
    for (uint32_t day = 0; day <= DAYS; day++) {
        hashes[day] = cadre_hash(plain);
        CHECK(day == 0 || hashes[day] != hashes[day - 1]);
        if (day < DAYS)
            town_day(plain, day);
    }

    cadre_world *world = town_create(2);
    town_populate(world, 530, 1050);
    cadre_snapshot *ring[RING];
    uint32_t days[RING] = {0};
    for (uint32_t i = 0; i < RING; i++)
        CHECK((ring[i] = cadre_snapshot_create(world)) != NULL);
    rng random = {3};
    for (uint32_t day = 0; day < DAYS;) {
        days[day % RING] = day;
        CHECK_OK(cadre_snapshot_take(world, ring[day % RING]));
        if (rng_below(&random, 4) == 0) {
            for (uint32_t i = rng_below(&random, 3); i > 0; i--)
                town_day(world, 1000 + rng_below(&random, 1000));
            const uint32_t seed = rng_below(&random, 100) * 2;
            CHECK_OK(town_act(world, rng_below(&random, TOWN_ACTIONS), seed));
            const uint32_t chosen = rng_below(&random, RING);
            CHECK_OK(cadre_snapshot_restore(world, ring[chosen]));
            CHECK_VALID(world);
            day = days[chosen];
            CHECK(cadre_hash(world) == hashes[day]);
        }
        town_day(world, day++);
        CHECK(cadre_hash(world) == hashes[day]);
    }
    check_same(plain, world);
    cadre_world_destroy(world); /* its snapshots outlive it */
    for (uint32_t i = 0; i < RING; i++) {
        CHECK_OK(cadre_snapshot_restore(plain, ring[i]));
        CHECK(cadre_hash(plain) == hashes[days[i]]);
        cadre_snapshot_destroy(ring[i]);
    }
    CHECK_VALID(plain);
    cadre_world_destroy(plain);
}

/* With no tick between, only the stamps of that one call say what to copy. */
static void each_call_is_taken_and_undone(void)
{
    cadre_world *world = town_create(1);
    town_populate(world, 40, 90);
    cadre_snapshot *before = cadre_snapshot_create(world);
    cadre_snapshot *after = cadre_snapshot_create(world);
    for (uint32_t step = 0; step < 4 * TOWN_ACTIONS; step++) {
        CHECK_OK(cadre_snapshot_take(world, before));
        const uint64_t old = cadre_hash(world);
        CHECK_OK(town_act(world, step % TOWN_ACTIONS, step * 4));
        CHECK_OK(step % 2 ? cadre_flush(world) : CADRE_OK);
        const uint64_t changed = cadre_hash(world);
        CHECK_OK(cadre_snapshot_take(world, after));
        CHECK_OK(cadre_snapshot_restore(world, before));
        CHECK(cadre_hash(world) == old);
        CHECK_VALID(world);
        CHECK_OK(cadre_snapshot_restore(world, after));
        CHECK(cadre_hash(world) == changed);
        CHECK_VALID(world);
    }
    cadre_snapshot_destroy(before);
    cadre_snapshot_destroy(after);
    cadre_world_destroy(world);
}

CADRE_REFS(Dot);
CADRE_STRUCT(Padded, CADRE_FIELD(uint8_t, small), CADRE_FIELD(uint64_t, large));
CADRE_ARCHETYPE(Dot,
    CADRE_COMPUTED(int32_t, number),
    CADRE_REQUIRED(Padded, padded),
    CADRE_OPTIONAL(int32_t, rare, .sparse = true));
CADRE_STRUCT(Window, CADRE_FIELD(int32_t, width));

static int initialized;

CADRE_INITIALIZER(count_dots, Dot, CADRE_WRITE(number))
{
    *number = 7;
    initialized++;
}

CADRE_EACH(draw, Dot, CADRE_READ(number), CADRE_WRITE_GLOBAL(Window, window))
{
    window->width += *number;
}

static cadre_world *dots(test_heap *heap, bool drawn)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dot);
    CADRE_ADD_INITIALIZER(schema, count_dots);
    if (drawn) {
        CADRE_ADD_GLOBAL(schema, Window, .transient = true);
        CADRE_ADD_SYSTEM(schema, draw);
    }
    return make_world(schema, 1, heap);
}

static void restoring_brings_back_slots_and_weak_identities(void)
{
    cadre_world *world = dots(NULL, true);
    CHECK_OK(CADRE_CREATE_MANY(world, Dot, 5, NULL));
    const DotWeak second = CADRE_WEAK(world, Dot, (DotRef){2});
    CHECK_OK(CADRE_DELETE(world, Dot, (DotRef){4}));
    CHECK_OK(cadre_flush(world));
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(CADRE_CREATE(world, Dot).slot, 4);
        CHECK_EQ(CADRE_CREATE(world, Dot).slot, 6);
        CHECK_EQ(CADRE_CREATE(world, Dot).slot, 7);
        CHECK_OK(CADRE_DELETE(world, Dot, (DotRef){2}));
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_UPGRADE(world, Dot, second).slot, 0);
        initialized = 0;
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        CHECK_EQ(initialized, 0);
        CHECK_EQ(CADRE_UPGRADE(world, Dot, second).slot, 2);
        CHECK_EQ(CADRE_QUERY(world, Dot).count, 4);
    }
    CHECK_EQ(CADRE_GET_GLOBAL(world, Window)->width, 2 * 6 * 7); /* transient */
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

static void reuse_allocates_nothing_for_plain_data(void)
{
    test_heap heap = {0};
    cadre_world *world = dots(&heap, false);
    CHECK_OK(CADRE_CREATE_MANY(world, Dot, 3000, NULL));
    CHECK_OK(CADRE_SET(world, Dot, rare, (DotRef){9}, 1));
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    const size_t calls = heap.calls;
    for (int32_t i = 1; i < 5; i++) {
        CHECK_OK(CADRE_SET(world, Dot, number, (DotRef){2000}, i));
        CHECK_OK(CADRE_SET(world, Dot, rare, (DotRef){9}, i));
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        CHECK_OK(CADRE_SET(world, Dot, number, (DotRef){2000}, -1));
        CHECK_OK(CADRE_REMOVE(world, Dot, rare, (DotRef){9}));
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        CHECK_EQ(*CADRE_GET(world, Dot, number, (DotRef){2000}), i);
        CHECK_EQ(*CADRE_GET(world, Dot, rare, (DotRef){9}), i);
    }
    CHECK_EQ(heap.calls, calls);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

/* Leaves no stamp, so the value changes again only if its block is copied for another reason. */
static void set_unseen(cadre_world *world, DotRef dot, int32_t number)
{
    const int32_t *place = CADRE_GET(world, Dot, number, dot);
    *(int32_t *)place = number;
}

static void reuse_copies_only_changed_blocks(void)
{
    const DotRef changed = {1}, beside = {2}, distant = {1900};
    cadre_world *world = dots(NULL, false);
    CHECK_OK(CADRE_CREATE_MANY(world, Dot, 2000, NULL));
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    CHECK_OK(CADRE_SET(world, Dot, number, changed, 5));
    set_unseen(world, beside, 55);
    set_unseen(world, distant, 55);
    CHECK_OK(cadre_snapshot_take(world, snapshot));

    CHECK_OK(CADRE_SET(world, Dot, number, changed, 6));
    set_unseen(world, beside, 66);
    set_unseen(world, distant, 66);
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK_EQ(*CADRE_GET(world, Dot, number, changed), 5);
    CHECK_EQ(*CADRE_GET(world, Dot, number, beside), 55);
    CHECK_EQ(*CADRE_GET(world, Dot, number, distant), 66); /* restoring passed it by */

    CHECK_OK(CADRE_SET(world, Dot, number, distant, 1));
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK_EQ(*CADRE_GET(world, Dot, number, distant), 7); /* and so did taking */
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

/* Counts the values that exist of each number. */
typedef struct Token {
    uint32_t number;
} Token;

static int tokens[6];

static Token new_token(uint32_t number)
{
    tokens[number]++;
    return (Token){number};
}

static bool token_copy(void *to, const void *from)
{
    *(Token *)to = new_token(((const Token *)from)->number);
    return true;
}

static void token_drop(void *value)
{
    CHECK(tokens[((Token *)value)->number]-- > 0);
}

/* `wanted` has the counts as digits, from number 1. */
static void check_tokens(const char *wanted)
{
    for (uint32_t number = 1; number < 6; number++)
        CHECK_EQ(tokens[number], wanted[number - 1] - '0');
}

CADRE_REFS(Purse);
CADRE_OPAQUE(Token, .drop = token_drop, .copy = token_copy);
CADRE_ARCHETYPE(Purse, CADRE_REQUIRED(Token, token), CADRE_OPTIONAL(Token, spare, .sparse = true));

static void restoring_balances_the_hooks(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Purse);
    cadre_world *world = make_world(schema, 1, NULL);
    const PurseRef kept = CADRE_CREATE(world, Purse, .token = new_token(1));
    const PurseRef lost = CADRE_CREATE(world, Purse, .token = new_token(2));
    CHECK_OK(CADRE_SET(world, Purse, spare, lost, new_token(3)));
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    check_tokens("22200");
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(CADRE_CREATE(world, Purse, .token = new_token(4)).slot, 3);
        CHECK_OK(CADRE_SET(world, Purse, spare, kept, new_token(5)));
        CHECK_OK(CADRE_DELETE(world, Purse, lost));
        CHECK_OK(cadre_flush(world));
        check_tokens("21111");
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        check_tokens("22200");
        CHECK_EQ(CADRE_GET(world, Purse, spare, lost)->number, 3);
    }
    cadre_snapshot_destroy(snapshot);
    check_tokens("11100");
    cadre_world_destroy(world);
    check_tokens("00000");
}

CADRE_REFS(Stall);
CADRE_ARCHETYPE(Stall, CADRE_DEFAULT_ISOTOPE(int32_t, toll));

CADRE_INITIALIZER(set_toll, Stall, CADRE_WRITE(toll))
{
    *toll = 10;
}

CADRE_EACH(raise_toll, Stall, CADRE_WRITE_ISOTOPE(toll, 0, toll))
{
    ++*toll;
}

static cadre_world *stalls(uint32_t key, uint32_t count)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Stall);
    CADRE_ADD_INITIALIZER(schema, set_toll);
    CADRE_ADD_SYSTEM(schema, raise_toll, .keys = &key, .key_count = 1);
    cadre_world *world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Stall), count, NULL, NULL));
    CHECK_OK(cadre_tick(world));
    return world;
}

static void check_tolls(cadre_world *world, uint32_t key, int32_t wanted)
{
    for (StallRef stall = {1}; stall.slot <= CADRE_COUNT(world, Stall); stall.slot++)
        CHECK_EQ(*CADRE_GET_ISOTOPE(world, Stall, toll, key, stall), wanted);
}

/* The system points to its key's column, which must stay although the snapshot has none. */
static void a_key_that_only_a_system_knows_is_reset(void)
{
    cadre_world *source = stalls(1, 600);
    cadre_snapshot *snapshot = cadre_snapshot_create(source);
    for (uint32_t count = 3; count < 2000; count += 1100) {
        cadre_world *world = stalls(2, count);
        for (int round = 0; round < 2; round++) {
            check_tolls(world, 2, 11);
            CHECK_OK(cadre_snapshot_restore(world, snapshot));
            CHECK_VALID(world);
            CHECK_EQ(CADRE_COUNT(world, Stall), 600);
            check_tolls(world, 1, 11);
            check_tolls(world, 2, 10);
            CHECK_OK(cadre_tick(world));
        }
        check_tolls(world, 2, 11);
        cadre_world_destroy(world);
    }
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(source);
}

static void the_hash_sees_state_alone(void)
{
    cadre_world *worlds[2] = {dots(NULL, false), dots(NULL, true)};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(CADRE_RESERVE(worlds[i], Dot, i ? 5000 : 1));
        Padded *padded = CADRE_EDIT(worlds[i], Dot, padded, CADRE_CREATE(worlds[i], Dot));
        memset(padded, i, sizeof *padded);
        padded->small = 1;
        padded->large = 2;
        CHECK_OK(cadre_tick(worlds[i]));
    }
    CHECK_OK(CADRE_SET(worlds[0], Dot, rare, (DotRef){1}, 0));
    CHECK(cadre_hash(worlds[0]) != cadre_hash(worlds[1]));
    CHECK_OK(CADRE_REMOVE(worlds[0], Dot, rare, (DotRef){1}));
    check_same(worlds[0], worlds[1]);

    cadre_snapshot *snapshot = cadre_snapshot_create(worlds[0]);
    CHECK_EQ(cadre_snapshot_restore(worlds[1], snapshot), CADRE_ERROR_INCOMPATIBLE);
    CHECK_EQ(cadre_snapshot_restore(worlds[1], NULL), CADRE_ERROR_ARGUMENT);
    cadre_snapshot_destroy(snapshot);

    /* The same values in a reused slot are another entity. */
    CHECK_OK(CADRE_DELETE_ALL(worlds[0], Dot));
    CHECK_OK(cadre_flush(worlds[0]));
    CHECK_EQ(CADRE_CREATE(worlds[0], Dot, .padded = {1, 2}).slot, 1);
    cadre_desync desync;
    CHECK_OK(cadre_compare(worlds[0], worlds[1], &desync));
    CHECK_CONTAINS(desync.message, "Dot 1 has the weak identity 1:1 in the first world");
    CHECK(cadre_hash(worlds[0]) != cadre_hash(worlds[1]));
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
}

static void a_clone_runs_on_alone(void)
{
    cadre_world *world = town_create(1);
    const cadre_component stock = CADRE_COMPONENT_OF(world, House, stock);
    CHECK_OK(cadre_key_set_name(world, stock, 2, "wood"));
    town_populate(world, 30, 80);
    for (uint32_t day = 0; day < 7; day++)
        town_day(world, day);
    const cadre_world_desc desc = {.threads = 3, .always_parallel = true};
    cadre_world *clone = cadre_world_clone(world, &desc);
    CHECK(clone);
    CHECK_CONTAINS(cadre_key_name(clone, stock, 2), "wood");
    for (uint32_t day = 7; day < 20; day++) {
        check_same(world, clone);
        town_day(world, day);
        town_day(clone, day);
    }
    const uint64_t hash = cadre_hash(world);
    cadre_world_destroy(world);
    CHECK(cadre_hash(clone) == hash);
    CHECK_VALID(clone);
    cadre_world_destroy(clone);
}

static cadre_desync differ(cadre_world *a, cadre_world *b, const char *message)
{
    cadre_desync desync;
    CHECK_OK(cadre_compare(a, b, &desync));
    CHECK(desync.found && cadre_hash(a) != cadre_hash(b));
    CHECK_CONTAINS(desync.message, message);
    return desync;
}

/* Each change lies earlier than the one before. */
static void comparing_names_the_first_difference(void)
{
    cadre_world *a = town_create(1);
    town_populate(a, 9, 9);
    cadre_world *b = cadre_world_clone(a, NULL);
    CHECK_OK(CADRE_EMIT(b, Visit, (Visit){{1}, 3}));
    differ(a, b, "event Visit[0] is absent in the first world and {house: House 1, gift: 3}");
    CHECK_OK(cadre_string_set(&CADRE_GET_GLOBAL(a, Calendar)->motto, "a\"b"));
    CHECK(!differ(a, b, "global Calendar.motto is \"a\\\"b\" in the first world and \"\"")
               .archetype);
    CHECK(CADRE_CREATE(b, Person, .home = {1}).slot);
    differ(a, b, "Person 10 exists only in the second world");
    CHECK_OK(CADRE_SET_ISOTOPE(b, Person, notes, 77, (PersonRef){8}, town_text(1)));
    CHECK_EQ(differ(a, b, "Person 8: notes[77] is absent in the first world").key, 77);
    CHECK_OK(CADRE_ADD(a, Person, asleep, (PersonRef){7}));
    differ(a, b, "Person 7: asleep is present in the first world and absent in the second");
    CADRE_EDIT(b, House, ledger, (HouseRef){5})->totals[2] = -4;
    const cadre_desync desync =
        differ(a, b, "House 5: ledger.totals[2] is 3 in the first world and -4");
    CHECK(strcmp(desync.archetype, "House") == 0 && desync.slot == 5);
    CHECK(strcmp(desync.name, "ledger") == 0 && strcmp(desync.field, "totals[2]") == 0);

    cadre_world *other = dots(NULL, false);
    cadre_desync none;
    CHECK_EQ(cadre_compare(a, other, &none), CADRE_ERROR_INCOMPATIBLE);
    cadre_world_destroy(other);
    cadre_world_destroy(a);
    cadre_world_destroy(b);
}

static void comparing_looks_inside_a_list(void)
{
    cadre_world *a = town_create(1);
    town_populate(a, 3, 3);
    const PersonRef person = {2};
    Route route = {0};
    for (HouseRef house = {1}; house.slot <= 3; house.slot++)
        CHECK_OK(CADRE_PUSH(Route, &route, house));
    CHECK_OK(CADRE_SET(a, Person, route, person, route));
    cadre_world *b = cadre_world_clone(a, NULL);
    check_same(a, b);

    CADRE_EDIT(b, Person, route, person)->items[2].slot = 1;
    differ(a, b, "Person 2: route[2] is House 3 in the first world and House 1 in the second");
    CADRE_EDIT(b, Person, route, person)->items[1].slot = 3;
    const cadre_desync desync = differ(a, b, "Person 2: route[1] is House 2 in the first world");
    CHECK(strcmp(desync.name, "route") == 0 && strcmp(desync.field, "[1]") == 0);

    /* Lists of two lengths differ as wholes. */
    CHECK_OK(CADRE_PUSH(Route, CADRE_EDIT(b, Person, route, person), (HouseRef){1}));
    CHECK_EQ(strlen(differ(a, b, "Person 2: route is [House 1, House 2, House 3] in").field), 0);
    cadre_world_destroy(a);
    cadre_world_destroy(b);
}

static void a_pointer_from_edit_outlives_a_clone(void)
{
    cadre_world *world = town_create(1);
    town_populate(world, 2, 2);
    PersonRef *keeper = &CADRE_EDIT(world, House, ledger, (HouseRef){2})->keeper;
    cadre_world *clone = cadre_world_clone(world, NULL);
    CHECK(clone && cadre_hash(clone) == cadre_hash(world));
    keeper->slot = 99;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
    CHECK_VALID(world);
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(replay_equals_an_uninterrupted_run);
    RUN(each_call_is_taken_and_undone);
    RUN(restoring_brings_back_slots_and_weak_identities);
    RUN(reuse_allocates_nothing_for_plain_data);
    RUN(reuse_copies_only_changed_blocks);
    RUN(restoring_balances_the_hooks);
    RUN(a_key_that_only_a_system_knows_is_reset);
    RUN(the_hash_sees_state_alone);
    RUN(a_clone_runs_on_alone);
    RUN(a_pointer_from_edit_outlives_a_clone);
    RUN(comparing_names_the_first_difference);
    RUN(comparing_looks_inside_a_list);
    return 0;
}
