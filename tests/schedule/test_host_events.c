/* Events that the host takes: each once and in order, and without a trace in the state. */
#include "check.h"

CADRE_REFS(Bell);
CADRE_FAMILY_REFS(Thing, Bell);
CADRE_STRUCT(Chime, CADRE_FIELD(uint32_t, number), CADRE_FIELD(BellWeak, bell),
    CADRE_FIELD(ThingWeak, thing));
CADRE_STRUCT(Word, CADRE_FIELD(cadre_string, text));
CADRE_STRUCT(Tally, CADRE_FIELD(uint32_t, sum));
CADRE_ARCHETYPE(Bell, CADRE_REQUIRED(uint32_t, next));

enum {
    BELLS = 40
};

/* The bells' numbers run on from tick to tick. */
CADRE_EACH(ring, Bell, CADRE_WRITE(next), CADRE_EMITS(Chime, chimes))
{
    CADRE_EMIT(chimes, Chime, (Chime){.number = *next});
    *next += BELLS;
}

CADRE_SYSTEM(tally, CADRE_RECEIVES(Chime, chimes), CADRE_RECEIVES(Word, words),
    CADRE_WRITE_GLOBAL(Tally, total))
{
    for (uint32_t i = 0; i < chimes.count; i++)
        total->sum = total->sum * 31 + chimes.items[i].number;
    total->sum += words.count;
}

CADRE_SYSTEM(overhear, CADRE_RECEIVES(Chime, chimes), CADRE_LOCAL(uint32_t, heard))
{
    *heard += chimes.count;
}

static cadre_schema *tower_schema(bool for_host, uint32_t max_waiting)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Bell);
    CADRE_ADD_GLOBAL(schema, Tally);
    CADRE_ADD_EVENT(schema, Chime, .for_host = for_host, .max_waiting = max_waiting);
    CADRE_ADD_EVENT(schema, Chime);
    CADRE_ADD_EVENT(schema, Word, .for_host = for_host);
    CADRE_ADD_SYSTEM(schema, tally);
    CADRE_ADD_SYSTEM(schema, overhear, .observer = true);
    CADRE_ADD_SYSTEM(schema, ring, .grain = 4);
    return schema;
}

static cadre_world *hang_bells(cadre_world *world)
{
    for (uint32_t i = 0; i < BELLS; i++)
        CHECK(CADRE_CREATE(world, Bell, .next = i).slot);
    return world;
}

static void say(cadre_world *world, const char *text)
{
    Word word = {{0}};
    CHECK_OK(cadre_string_set(&word.text, text));
    CHECK_OK(CADRE_EMIT(world, Word, word));
}

/* What the host should get next. */
typedef struct expectation {
    uint32_t numbers[200 * BELLS], count, words;
} expectation;

static void check_taken(cadre_world *world, expectation *expected)
{
    uint32_t count = 99;
    const Chime *const chimes = CADRE_TAKE_EVENTS(world, Chime, &count);
    CHECK_EQ(count, expected->count);
    CHECK((chimes != NULL) == (count != 0));
    for (uint32_t i = 0; i < count; i++)
        CHECK_EQ(chimes[i].number, expected->numbers[i]);
    const Word *const words = CADRE_TAKE_EVENTS(world, Word, &count);
    CHECK_EQ(count, expected->words);
    for (uint32_t i = 0; i < count; i++)
        CHECK(strcmp(words[i].text.text, "dong") == 0);
    expected->count = expected->words = 0;
}

static size_t save_into(cadre_world *world, unsigned char *bytes, size_t capacity)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, bytes, capacity, &size));
    return size;
}

/* The second world has nothing for the host, and must not be told from the first. */
static void random_history(uint32_t seed)
{
    static expectation expected;
    static unsigned char bytes[1 << 18];
    rng random = {seed};
    test_heap heap = {0};
    cadre_world *const worlds[2] = {
        hang_bells(make_world(tower_schema(true, 0), 1 + seed % 3, &heap)),
        hang_bells(make_world(tower_schema(false, 0), 1, NULL))};
    cadre_snapshot *const snapshot = cadre_snapshot_create(worlds[0]);
    expected.count = expected.words = 0;
    for (uint32_t step = 0; step < 150; step++) {
        const uint32_t choice = rng_below(&random, 16), number = rng_next(&random);
        const uint32_t next = *CADRE_GET(worlds[0], Bell, next, (BellRef){1});
        const size_t size = save_into(worlds[0], bytes, sizeof bytes);
        check_saves_as(worlds[1], bytes, size);
        for (uint32_t i = 0; i < 2; i++) {
            if (choice < 5)
                CHECK_OK(cadre_tick(worlds[i]));
            else if (choice == 5)
                CHECK_OK(CADRE_EMIT(worlds[i], Chime, (Chime){.number = number}));
            else if (choice == 6)
                say(worlds[i], "dong");
            else if (choice < 9)
                CHECK_OK(cadre_enable_system(worlds[i], choice == 7 ? "tally" : "overhear",
                    number % 2));
            else if (choice == 9)
                CHECK_OK(cadre_snapshot_restore(worlds[i], snapshot));
            else if (choice == 10)
                CHECK_OK(cadre_load_memory(worlds[i], bytes, size, NULL));
        }
        for (uint32_t i = 0; choice < 5 && i < BELLS; i++)
            expected.numbers[expected.count++] = next + i;
        if (choice == 5)
            expected.numbers[expected.count++] = number;
        expected.words += choice == 6;
        if (choice == 9 || choice == 10)
            expected.count = expected.words = 0;
        if (choice == 11)
            CHECK_OK(cadre_snapshot_take(worlds[number % 2], snapshot));
        if (choice > 11)
            check_taken(worlds[0], &expected);
        CHECK(cadre_hash(worlds[0]) == cadre_hash(worlds[1]));
    }
    cadre_world *const clone = cadre_world_clone(worlds[0], NULL);
    check_taken(worlds[0], &expected);
    check_taken(clone, &expected);
    CHECK_VALID(worlds[0]);
    say(worlds[0], "left behind");
    CHECK_OK(cadre_tick(worlds[0]));
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(clone);
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
    CHECK_EQ(heap.blocks, 0);
}

static void each_event_comes_once_and_leaves_no_trace(void)
{
    for (uint32_t seed = 1; seed <= 12; seed++)
        random_history(seed);
}

static void what_was_taken_outlasts_all_but_the_next_taking(void)
{
    test_heap heap = {0};
    cadre_world *const world = hang_bells(make_world(tower_schema(true, 0), 1, &heap));
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    say(world, "first");
    uint32_t count;
    const Word *const words = CADRE_TAKE_EVENTS(world, Word, &count);
    for (uint32_t i = 0; i < 300; i++) {
        say(world, "later");
        CHECK_OK(i % 100 ? cadre_tick(world) : cadre_snapshot_restore(world, snapshot));
    }
    CHECK(count == 1 && strcmp(words[0].text.text, "first") == 0);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

static void a_host_that_never_asks_meets_the_limit(void)
{
    int logged = 0;
    test_heap heap = {0};
    cadre_schema *const schema = tower_schema(true, BELLS + 1);
    cadre_world *const world = hang_bells(cadre_world_create(schema,
        &(cadre_world_desc){
            1, .allocator = test_allocator(&heap), .log = quiet_log, .log_context = &logged},
        NULL));
    cadre_schema_destroy(schema);
    size_t bytes = 0;
    for (uint32_t tick = 1; tick <= 100; tick++) {
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(logged, tick > 2);
        bytes = tick == 10 ? heap.bytes : bytes;
    }
    CHECK(heap.bytes <= bytes);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "lost 40 events Chime, since it left 41 or more waiting");

    cadre_events events;
    CHECK_OK(CADRE_EMIT(world, Chime, (Chime){.number = 7}));
    CHECK_EQ(cadre_take_events(world, CADRE_TYPE(Chime), &events, NULL), CADRE_ERROR_LIMIT);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "lost 3921 events");
    CHECK_EQ(events.count, 2 * BELLS);
    CHECK_EQ(((const Chime *)events.items)[2 * BELLS - 1].number, 2 * BELLS - 1);

    /* One tick's events are never lost, however many. */
    for (uint32_t i = 0; i < 500; i++)
        CHECK_OK(CADRE_EMIT(world, Chime, (Chime){.number = i}));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_take_events(world, CADRE_TYPE(Chime), &events, NULL));
    CHECK_EQ(events.count, 500 + BELLS);
    cadre_world_destroy(world);
}

/* The events are copied by a tick, or else when they are taken. */
static void fail_each_allocation(bool ticks)
{
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_world *const world = make_world(tower_schema(true, 0), 1, &heap);
        for (uint32_t i = 0; i < 4; i++)
            say(world, i == 2 ? "last" : "dong");
        heap.fail_at = heap.calls + call;
        const cadre_status ticked = ticks ? cadre_tick(world) : CADRE_OK;
        CHECK(ticked == CADRE_OK || ticked == CADRE_ERROR_MEMORY);
        cadre_events events;
        if (cadre_take_events(world, CADRE_TYPE(Word), &events, NULL) != CADRE_OK) {
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
            CHECK_EQ(events.count, 0);
            CHECK_OK(cadre_take_events(world, CADRE_TYPE(Word), &events, NULL));
        }
        CHECK_EQ(events.count, 4);
        CHECK(strcmp(((const Word *)events.items)[2].text.text, "last") == 0);
        failures = heap.failures;
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
}

static void each_failed_allocation_loses_nothing(void)
{
    check_making_survives(tower_schema(true, 0), 1);
    fail_each_allocation(true);
    fail_each_allocation(false);
}

CADRE_STRUCT(Crack, CADRE_FIELD(BellWeak, safe), CADRE_FIELD(BellRef, bell));
CADRE_STRUCT(Fall, CADRE_FIELD(ThingRef, thing));

typedef struct Handle {
    void *pointer;
} Handle;

static void handle_drop(void *value)
{
    free(((Handle *)value)->pointer);
}

CADRE_OPAQUE(Handle, .drop = handle_drop);

static void mistakes_are_refused_by_name(void)
{
    cadre_schema *schema = tower_schema(false, 0);
    CADRE_ADD_EVENT(schema, Crack, .for_host = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "Crack.bell is a reference");
    schema = tower_schema(false, 0);
    CADRE_ADD_EVENT(schema, Fall, .for_host = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "Fall.thing is a reference");
    schema = tower_schema(false, 0);
    CADRE_ADD_EVENT(schema, Handle, .for_host = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "'Handle' is for the host, so its type needs a copy");
    check_refused(tower_schema(false, 5), CADRE_ERROR_SCHEMA, "needs '.for_host = true'");

    cadre_world *const world = make_world(tower_schema(false, 0), 1, NULL);
    uint32_t count = 1;
    CHECK(!CADRE_TAKE_EVENTS(world, Chime, &count) && count == 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "events Chime, which were added without '.for_host");
    CHECK(!CADRE_TAKE_EVENTS(world, Crack, &count));
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "there is no event 'Crack'");
    CHECK(!CADRE_TAKE_EVENTS(world, Chime, NULL));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "nowhere to put");
    CHECK(!CADRE_TAKE_EVENTS(NULL, Chime, &count));
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(each_event_comes_once_and_leaves_no_trace);
    RUN(what_was_taken_outlasts_all_but_the_next_taking);
    RUN(a_host_that_never_asks_meets_the_limit);
    RUN(each_failed_allocation_loses_nothing);
    RUN(mistakes_are_refused_by_name);
    return 0;
}
