/* Saving and loading under one schema: all state comes back, and a failure changes nothing. */
#define _XOPEN_SOURCE 700

#include "realm.h"

#ifdef __linux__
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#endif

static bool same_bytes(saved a, saved b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static void check_same_future(cadre_world *a, cadre_world *b, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        CHECK(cadre_hash(a) == cadre_hash(b));
        CHECK_OK(cadre_tick(a));
        CHECK_OK(cadre_tick(b));
    }
    CHECK(cadre_hash(a) == cadre_hash(b));
    CHECK_VALID(b);
}

static bool refuse_any(void *context, const cadre_difference *difference)
{
    (void)context;
    (void)difference;
    return false;
}

static void check_towns(cadre_world *world)
{
    const TownRef troy = {1}, ys = {2}, zurich = {3};
    CHECK_EQ(CADRE_COUNT(world, Town), 2);
    CHECK(CADRE_HAS(world, Town, deleting, troy));
    CHECK_EQ(*CADRE_GET(world, Town, ruins, troy), 7);
    CHECK(strcmp(CADRE_GET(world, Town, name, zurich)->text, "Z\303\274rich") == 0);
    CHECK(CADRE_GET(world, Town, position, ys)->y == -2.5f);
    CHECK(*CADRE_GET(world, Town, treasury, zurich) == INT64_MIN);
    CHECK(!CADRE_HAS(world, Town, treasury, ys));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Town, stock, GRAIN, ys), 13);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Town, stock, IRON, ys), -4);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Town, stock, IRON, zurich), 10);
    CHECK(*CADRE_GET_ISOTOPE(world, Town, price, SILK, zurich) == 1.5f);
    CHECK(!CADRE_HAS_ISOTOPE(world, Town, price, SILK, ys));
    CHECK(strcmp(cadre_key_name(world, CADRE_COMPONENT_OF(world, Town, stock), IRON), "iron") == 0);
    CHECK_EQ(CADRE_UPGRADE(world, Town, ((TownWeak){1, 0})).slot, zurich.slot);
}

static void check_hero(cadre_world *world)
{
    const UnitRef hero = {1};
    const Stats *const stats = CADRE_GET(world, Unit, stats, hero);
    CHECK(stats->luck == -7 && stats->level == 12 && stats->hp == 40 && stats->seed == UINT64_MAX);
    CHECK(stats->brave && stats->mood == AFRAID && stats->speed == 0.25);
    CHECK(strcmp(stats->code, "hero") == 0);
    CHECK_EQ(*CADRE_GET(world, Unit, power, hero), 36);
    CHECK_EQ(CADRE_GET(world, Unit, home, hero)->slot, 3);
    CHECK_EQ(CADRE_GET(world, Unit, rival, hero)->slot, 6);
    const Route *const route = CADRE_GET(world, Unit, route, hero);
    CHECK(route->count == 2 && route->items[0].slot == 2 && route->items[1].slot == 3);
    const Oath *const oath = CADRE_GET(world, Unit, oath, hero);
    CHECK(oath->terms->sworn_to.slot == 2 && oath->terms->days == 365);
    CHECK_EQ(CADRE_GET(world, Unit, banner, hero)->channels[2], 128);
    CHECK(CADRE_HAS(world, Unit, veteran, hero));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, skill, 9, hero), 200);

    /* The hero's idol died, and another unit has its slot. */
    CHECK(CADRE_ALIVE(world, Unit, (UnitRef){2}));
    CHECK_EQ(CADRE_UPGRADE(world, Unit, *CADRE_GET(world, Unit, idol, hero)).slot, 0);
    CHECK_EQ(CADRE_UPGRADE(world, Unit, *CADRE_GET(world, Unit, idol, (UnitRef){6})).slot, 1);
}

/* What realm_create made. It ends with a tick, which shows what was pending. */
static void check_realm(cadre_world *world)
{
    CHECK_VALID(world);
    check_towns(world);
    check_hero(world);
    const Calendar *const calendar = CADRE_GET_GLOBAL(world, Calendar);
    CHECK(calendar->day == 3 && calendar->capital.slot == 3 && calendar->notes.count == 3);
    CHECK(strcmp(calendar->notes.items[2].text, "not \377 UTF-8") == 0);

    const Ledger *const ledger = CADRE_GET_GLOBAL(world, Ledger);
    const Ledger before = *ledger;
    CHECK_OK(cadre_tick(world));
    CHECK(ledger->mourned > before.mourned);
    CHECK(ledger->removed_levels > before.removed_levels);
    CHECK_EQ(ledger->added - before.added, 1);
    CHECK_EQ(CADRE_GET(world, Unit, stats, (UnitRef){1})->hp, 40); /* no plague */
}

static void all_state_comes_back(void)
{
    cadre_world *const source = realm_create(1, NULL, 0);
    const saved save = save_of(source);
    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    CHECK_OK(cadre_load_memory(world, save.bytes, save.size,
        &(cadre_load_options){.report = refuse_any}));
    CHECK(cadre_hash(world) == cadre_hash(source));
    check_saves_as(world, save.bytes, save.size);
    check_realm(world);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
    free(save.bytes);
    CHECK_EQ(realm_oaths, 0);
}

static void version_1_loads(void)
{
    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    CHECK_OK(cadre_load_with(world, CADRE_SOURCE_DIR "/tests/fixtures/version1.cadre",
        &(cadre_load_options){.report = refuse_any}));
    check_realm(world);
    cadre_world *const rebuilt = realm_create(1, NULL, 0);
    CHECK_OK(cadre_tick(rebuilt));
    check_same_future(rebuilt, world, 10);
    cadre_world_destroy(rebuilt);
    cadre_world_destroy(world);
}

static void replay_at_other_thread_counts(void)
{
    cadre_world *const source = realm_create(1, NULL, 3000);
    for (uint32_t threads = 2; threads <= 4; threads++) {
        const saved save = save_of(source);
        /* A world with a past of its own, larger or smaller. */
        cadre_world *const world = realm_create(threads, NULL, threads % 2 ? 5000 : 10);
        CHECK_OK(cadre_load_memory(world, save.bytes, save.size, NULL));
        CHECK_VALID(world);
        check_same_future(source, world, 6);
        const saved later = save_of(source);
        check_saves_as(world, later.bytes, later.size);
        free(later.bytes);
        free(save.bytes);
        cadre_world_destroy(world);
    }
    cadre_world_destroy(source);
    CHECK_EQ(realm_oaths, 0);
}

/* Padding, spare capacity, absent rows and emptied keys are not state. */
static void bytes_follow_from_state(void)
{
    test_heap heap = {0};
    cadre_world *const plain = realm_create(1, NULL, 0);
    cadre_world *const world = realm_create(1, &heap, 0);
    CHECK_OK(CADRE_RESERVE(world, Unit, 5000));
    CHECK_OK(CADRE_SET(world, Town, treasury, (TownRef){2}, 99));
    CHECK_OK(CADRE_REMOVE(world, Town, treasury, (TownRef){2}));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, 5, (TownRef){2}, 1.0f));
    CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Town, price, 5, (TownRef){2}));
    ((unsigned char *)CADRE_EDIT(world, Unit, stats, (UnitRef){1}))[1] = 0x5A;
    CADRE_GET_GLOBAL(world, Camera)->zoom = 3;
    const saved save = save_of(plain);
    check_saves_as(world, save.bytes, save.size);
    free(save.bytes);
    cadre_world_destroy(plain);
    cadre_world_destroy(world);
}

static void holders_outside_keep_working(void)
{
    cadre_world *const source = realm_create(1, NULL, 0);
    const saved save = save_of(source);
    cadre_world *const world = realm_create(1, NULL, 2000);
    Calendar *const calendar = CADRE_GET_GLOBAL(world, Calendar);
    Camera *const camera = CADRE_GET_GLOBAL(world, Camera);
    calendar->day = 500;
    camera->zoom = 2;
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, 1, (TownRef){2}, 1.0f));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, 2, (TownRef){2}, 1.0f));
    const cadre_query priced = cadre_query_parse(world, "Town: price[1]", NULL);
    CHECK_EQ(cadre_query_count(world, priced), 1);
    CHECK(CADRE_QUERY(world, Unit, CADRE_WITHOUT(veteran)).count > 1000);

    CHECK_OK(cadre_load_memory(world, save.bytes, save.size, NULL));
    CHECK_VALID(world);
    CHECK(calendar == CADRE_GET_GLOBAL(world, Calendar) && calendar->day == 3);
    CHECK(camera->zoom == 2);
    CHECK_EQ(CADRE_QUERY(world, Unit, CADRE_WITHOUT(veteran)).count, CADRE_COUNT(source, Unit) - 1);
    CHECK_EQ(cadre_query_count(world, priced), 0);
    CHECK(!CADRE_HAS_ISOTOPE(world, Town, price, 2, (TownRef){2}));
    check_same_future(source, world, 3);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, 1, (TownRef){3}, 1.0f));
    CHECK_EQ(cadre_query_count(world, priced), 1);

    /* A town that was deleting when saved is still reaped. */
    CHECK_OK(CADRE_REMOVE(world, Town, ruins, (TownRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Town)).deleting, 0);
    free(save.bytes);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
}

static void bad_reference_is_not_saved(void)
{
    cadre_world *const world = realm_create(1, NULL, 0);
    const saved save = save_of(world);
    CADRE_EDIT(world, Unit, home, (UnitRef){1})->slot = 77;
    size_t size;
    CHECK_EQ(cadre_save_memory(world, NULL, 0, &size), CADRE_ERROR_REFERENCE);
    check_saves_as(world, save.bytes, save.size);
    free(save.bytes);
    cadre_world_destroy(world);
}

CADRE_REFS(Cell);
CADRE_STRUCT(Gappy, CADRE_FIELD(uint8_t, low), CADRE_FIELD(uint32_t, high),
    CADRE_FIELD(uint16_t, last));
CADRE_STRUCT(Nest, CADRE_ARRAY(Gappy, pair, 2), CADRE_ARRAY(uint8_t, bytes, 21));
CADRE_STRUCT(Heap, CADRE_ARRAY(Gappy, many, 9));
CADRE_ARCHETYPE(Cell,
    CADRE_OPTIONAL(Nest, nest),
    CADRE_OPTIONAL(Heap, heap),
    CADRE_REQUIRED(uint32_t, number),
    CADRE_OPTIONAL(uint32_t, often),
    CADRE_OPTIONAL(uint32_t, seldom),
    CADRE_OPTIONAL(uint32_t, thin, .sparse = true),
    CADRE_TAG(even));

static cadre_world *cell_world(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cell);
    return make_world(schema, 1, NULL);
}

/* Runs that start and stop at the edges of words, blocks and pages, in each form of set. */
static void sets_of_every_shape(void)
{
    static const uint32_t counts[] = {0, 1, 62, 63, 64, 511, 512, 16383, 33000};
    rng random = {8};
    cadre_world *const world = cell_world();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        cadre_world *const source = cell_world();
        for (uint32_t slot = 1; slot <= counts[i]; slot++) {
            const CellRef cell = CADRE_CREATE(source, Cell, .number = slot, .even = slot % 2 == 0);
            if (slot / 64 % 3 == 1 || rng_below(&random, 4) != 0)
                CHECK_OK(CADRE_SET(source, Cell, often, cell, slot * 3));
            const Gappy gappy = {(uint8_t)slot, rng_next(&random), (uint16_t)slot};
            if (slot < 1000 && slot % 70 != 0) {
                CHECK_OK(CADRE_SET(source, Cell, nest, cell,
                    (Nest){{{1, 2, 3}, gappy}, {[20] = 4}}));
                CHECK_OK(CADRE_SET(source, Cell, heap, cell, (Heap){{[8] = gappy}}));
            }
            if ((slot + 1) % 4096 <= 1)
                CHECK_OK(CADRE_SET(source, Cell, seldom, cell, slot * 5));
            if (slot == counts[i] || rng_below(&random, 50) == 0)
                CHECK_OK(CADRE_SET(source, Cell, thin, cell, slot * 7));
        }
        for (uint32_t slot = 600; slot < counts[i]; slot += 1 + rng_below(&random, 200))
            CHECK_OK(CADRE_DELETE(source, Cell, (CellRef){slot}));
        CHECK_OK(cadre_flush(source));
        const saved save = save_of(source);
        CHECK_OK(cadre_load_memory(world, save.bytes, save.size, NULL));
        CHECK_VALID(world);
        CHECK(cadre_hash(world) == cadre_hash(source));
        CHECK_EQ(CADRE_CREATE(world, Cell, .number = 1).slot,
            CADRE_CREATE(source, Cell, .number = 1).slot);
        free(save.bytes);
        cadre_world_destroy(source);
    }
    cadre_world_destroy(world);
}

CADRE_REFS(Chest);
CADRE_ARCHETYPE(Chest, CADRE_ISOTOPE(uint32_t, items, .sparse = true));

static cadre_world *chest_world(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Chest);
    return make_world(schema, 1, NULL);
}

/* The save grows with the values, and not with keys times slots. */
static void many_sparse_keys(void)
{
    enum {
        KEYS = 1000,
        CHESTS = 20000
    };
    cadre_world *const source = chest_world(), *const world = chest_world();
    CHECK_OK(cadre_create_many(source, CADRE_ARCHETYPE_OF(source, Chest), CHESTS, NULL, NULL));
    for (uint32_t key = 0; key < KEYS; key++) {
        char name[32];
        (void)snprintf(name, sizeof name, "item %u", key);
        CHECK_OK(cadre_key_set_name(source, CADRE_COMPONENT_OF(source, Chest, items), key, name));
        CHECK_OK(CADRE_SET_ISOTOPE(source, Chest, items, key, (ChestRef){key * 7919 % CHESTS + 1},
            key));
    }
    const saved save = save_of(source);
    CHECK(save.size < CHESTS / 8 + KEYS * (40 + CHESTS / 8192));
    for (int i = 0; i < 2; i++)
        CHECK_OK(cadre_load_memory(world, save.bytes, save.size, NULL));
    CHECK_VALID(world);
    check_saves_as(world, save.bytes, save.size);
    free(save.bytes);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
}

static void failing_allocations(void)
{
    cadre_world *const source = realm_create(1, NULL, 600);
    CHECK_OK(cadre_key_set_name(source, CADRE_COMPONENT_OF(source, Town, price), SILK, "silk"));
    CHECK_OK(CADRE_SET_ISOTOPE(source, Unit, skill, 4, (UnitRef){1}, 1));
    CHECK_OK(cadre_save(source, "state.cadre"));

    test_heap heap = {0};
    cadre_world *const world = realm_create(1, &heap, 0);
    const saved before = save_of(world);
    const int oaths = realm_oaths;
    for (int saving = 1; saving >= 0; saving--) {
        for (size_t step = 1;; step++) {
            const size_t bytes = heap.bytes;
            heap.fail_at = heap.calls + step;
            const cadre_status status =
                saving ? cadre_save(world, "other.cadre") : cadre_load(world, "state.cadre");
            heap.fail_at = 0;
            if (status == CADRE_OK) {
                CHECK(step > 3);
                break;
            }
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            CHECK(heap.bytes < bytes + 512); /* arrays may stay grown */
            CHECK_EQ(realm_oaths, oaths);
            check_saves_as(world, before.bytes, before.size);
            CHECK_VALID(world);
        }
    }
    check_same_future(source, world, 2);
    free(before.bytes);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
    CHECK_EQ(realm_oaths, 0);
    CHECK(remove("state.cadre") == 0 && remove("other.cadre") == 0);
}

typedef struct stream {
    unsigned char *bytes;
    size_t at, size;
    int refusals;
    cadre_world *meddled; /* a world that each call tries to change */
} stream;

static bool stream_write(void *context, const void *bytes, size_t size)
{
    stream *const to = context;
    if (to->meddled)
        CHECK_EQ(cadre_tick(to->meddled), CADRE_ERROR_BUSY);
    if (size > to->size - to->at) {
        to->refusals++;
        return false;
    }
    memcpy(to->bytes + to->at, bytes, size);
    to->at += size;
    return true;
}

static size_t stream_read(void *context, void *bytes, size_t size)
{
    stream *const from = context;
    if (from->meddled)
        CHECK_EQ(cadre_load(from->meddled, "any"), CADRE_ERROR_BUSY);
    const size_t given = size < from->size - from->at ? size : from->size - from->at;
    memcpy(bytes, from->bytes + from->at, given);
    from->at += given;
    return given;
}

static void writers_and_readers(void)
{
    cadre_world *const source = realm_create(1, NULL, 2000);
    const saved save = save_of(source);
    stream both = {.bytes = malloc(2 * save.size + 1), .size = 2 * save.size + 1, .at = 1};
    CHECK(both.bytes);
    both.meddled = source;
    CHECK_OK(cadre_save_to(source, &(cadre_writer){stream_write, &both}));
    CHECK_OK(cadre_save_to(source, &(cadre_writer){stream_write, &both}));
    CHECK(same_bytes(save, (saved){both.bytes + 1, save.size}));

    cadre_world *const world = make_world(realm_schema(), 1, NULL);
    both.meddled = world;
    both.at = 1;
    for (size_t i = 1; i <= 2; i++) {
        CHECK_OK(cadre_load_from(world, &(cadre_reader){stream_read, &both}, NULL));
        CHECK_EQ(both.at, 1 + i * save.size);
    }
    CHECK_OK(cadre_load_memory(world, both.bytes + 1, save.size, NULL)); /* misaligned */
    CHECK(cadre_hash(world) == cadre_hash(source));

    for (size_t room = 0; room < save.size; room += room + 4000 < save.size ? 3999 : 777) {
        stream full = {.bytes = both.bytes, .size = room};
        CHECK_EQ(cadre_save_to(source, &(cadre_writer){stream_write, &full}), CADRE_ERROR_IO);
        CHECK_ERROR(source, CADRE_ERROR_IO, "the writer failed");
        CHECK_EQ(full.refusals, 1);
    }

    size_t size = 0;
    both.bytes[0] = 42;
    CHECK_EQ(cadre_save_memory(source, both.bytes, save.size - 1, &size), CADRE_ERROR_LIMIT);
    CHECK(size == save.size && both.bytes[0] == 42);
    check_saves_as(source, save.bytes, save.size);
    free(both.bytes);
    free(save.bytes);
    cadre_world_destroy(source);
    cadre_world_destroy(world);
}

static void bad_arguments(void)
{
    cadre_world *const world = cell_world();
    CHECK_EQ(cadre_save(NULL, "x"), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_load(NULL, "x"), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_save(world, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_load(world, ""), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_save_to(world, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_save_memory(world, NULL, 0, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_load_from(world, &(cadre_reader){0}, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_load_memory(world, NULL, 5, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_load(world, "no such file"), CADRE_ERROR_IO);
    CHECK_ERROR(world, CADRE_ERROR_IO, "cannot read 'no such file'");
    CHECK_EQ(cadre_save(world, "no such folder/save"), CADRE_ERROR_IO);
    CHECK_ERROR(world, CADRE_ERROR_IO, "cannot write 'no such folder/save'");
    cadre_world_destroy(world);
}

/* Its save hook does what its value says. */
typedef struct Fickle {
    enum {
        STEADY,
        FAILS,
        FAILS_LATE,
        GROWS,
        SHRINKS
    } behaviour;
} Fickle;

static size_t fickle_calls;

static bool fickle_save(const void *value, const cadre_writer *writer)
{
    const Fickle fickle = *(const Fickle *)value;
    const bool late = fickle_calls++ != 0;
    if (fickle.behaviour == FAILS || (fickle.behaviour == FAILS_LATE && late))
        return false;
    const size_t size = fickle.behaviour == (late ? GROWS : SHRINKS) ? 30 : 1;
    return writer->write(writer->context, (char[30]){0}, size);
}

static bool fickle_load(void *value, const cadre_reader *reader)
{
    return reader->read(reader->context, value, 1) == 1;
}

CADRE_OPAQUE(Fickle, .save = fickle_save, .load = fickle_load);

static void failed_save_leaves_the_old_file(void)
{
    const char *const path = "sp\303\244ter \346\227\245.cadre";
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Fickle);
    cadre_world *const world = make_world(schema, 1, NULL);
    const saved old = save_of(world);
    CHECK_OK(cadre_save(world, path));
    for (int behaviour = FAILS; behaviour <= SHRINKS; behaviour++) {
        CADRE_GET_GLOBAL(world, Fickle)->behaviour = behaviour;
        fickle_calls = 0;
        CHECK_EQ(cadre_save(world, path), CADRE_ERROR_HOOK);
        if (behaviour == GROWS) {
            size_t size;
            unsigned char *const exact = malloc(old.size);
            fickle_calls = 0;
            CHECK_EQ(cadre_save_memory(world, exact, old.size, &size), CADRE_ERROR_HOOK);
            free(exact);
        }
        CHECK_OK(cadre_load(world, path));
        check_saves_as(world, old.bytes, old.size);
    }
    free(old.bytes);
    cadre_world_destroy(world);
}

#ifdef __linux__
/* A limit on the size of this process's files stands in for a full disk. */
static void full_disk_leaves_the_old_file(void)
{
    cadre_world *const small = realm_create(1, NULL, 0);
    cadre_world *const large = realm_create(1, NULL, 2000);
    (void)mkdir("full", 0700);
    CHECK_OK(cadre_save(small, "full/game"));

    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}) == 0);
    const cadre_status while_writing = cadre_save(large, "full/game");
    const cadre_status while_closing = cadre_save(small, "full/game");
    CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    CHECK(while_writing == CADRE_ERROR_IO && while_closing == CADRE_ERROR_IO);
    CHECK_ERROR(large, CADRE_ERROR_IO, "cannot write 'full/game'");

    CHECK_OK(cadre_load(large, "full/game"));
    CHECK(cadre_hash(large) == cadre_hash(small));
    CHECK(remove("full/game") == 0);
    CHECK(remove("full") == 0); /* so no temporary file was left */
    cadre_world_destroy(small);
    cadre_world_destroy(large);
}
#endif

typedef struct Handle {
    int number;
} Handle;

static void handle_drop(void *value)
{
    (void)value;
}

CADRE_OPAQUE(Handle, .drop = handle_drop);

static void type_without_hooks(void)
{
    for (int transient = 0; transient <= 1; transient++) {
        cadre_schema *const schema = cadre_schema_create();
        CADRE_ADD_GLOBAL(schema, Handle, .transient = transient);
        cadre_world *const world = make_world(schema, 1, NULL);
        size_t size;
        CHECK_EQ(cadre_save_memory(world, NULL, 0, &size), transient ? CADRE_OK : CADRE_ERROR_HOOK);
        if (!transient)
            CHECK_ERROR(world, CADRE_ERROR_HOOK, "cannot save global Handle");
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(all_state_comes_back);
    RUN(version_1_loads);
    RUN(replay_at_other_thread_counts);
    RUN(bytes_follow_from_state);
    RUN(holders_outside_keep_working);
    RUN(bad_reference_is_not_saved);
    RUN(sets_of_every_shape);
    RUN(many_sparse_keys);
    RUN(failing_allocations);
    RUN(writers_and_readers);
    RUN(bad_arguments);
    RUN(failed_save_leaves_the_old_file);
#ifdef __linux__
    RUN(full_disk_leaves_the_old_file);
#endif
    RUN(type_without_hooks);
    return 0;
}
