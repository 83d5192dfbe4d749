/* Snapshots copy only the globals and local state that may have changed, and queues return the room
 * of a burst. */
#include "check.h"

static uint32_t copies;

typedef struct Counted {
    int32_t value;
} Counted;

static bool copy_counted(void *to, const void *from)
{
    copies++;
    *(Counted *)to = *(const Counted *)from;
    return true;
}

static void drop_counted(void *value)
{
    (void)value;
}

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, age));
CADRE_DESCRIBE(Counted, CADRE_FIELD(int32_t, value),
    CADRE_OPTIONS(.drop = drop_counted, .copy = copy_counted));
CADRE_STRUCT(Map, CADRE_ARRAY(int32_t, tiles, 1000));
CADRE_STRUCT(Sum, CADRE_ARRAY(int32_t, bins, 100));
CADRE_OWNED_LIST(Units, UnitRef);
CADRE_STRUCT(Party, CADRE_FIELD(Units, members, .on_delete = CADRE_CLEAR));

CADRE_SYSTEM(count, CADRE_WRITE_GLOBAL(Counted, shared), CADRE_LOCAL(Counted, own))
{
    shared->value = ++own->value;
}

CADRE_SYSTEM(look, CADRE_READ_GLOBAL(Counted, shared))
{
}

CADRE_CONDITION(sometimes, CADRE_LOCAL(Map, notes))
{
    return ++notes->tiles[999] % 3 != 0;
}

CADRE_SYSTEM(survey, CADRE_WRITE_GLOBAL(Map, map))
{
    map->tiles[map->tiles[0]++ % 999 + 1]++;
}

CADRE_SYSTEM(doodle, CADRE_LOCAL(Map, notes))
{
    notes->tiles[500]++;
}

static void add_sums(Sum *into, const Sum *part)
{
    into->bins[99] += part->bins[99];
}

CADRE_EACH(census, Unit, CADRE_REDUCE(Sum, sum, add_sums))
{
    sum->bins[99]++;
}

CADRE_EACH(recruit, Unit, CADRE_WRITE_GLOBAL(Party, party))
{
    if (party->members.count < 8)
        CHECK_OK(CADRE_PUSH(Units, &party->members, self));
}

/* How many values a take, and then a restore, copies. */
static void check_copies(cadre_world *world, cadre_snapshot *snapshot, uint32_t taken,
    uint32_t restored)
{
    copies = 0;
    CHECK_OK(cadre_snapshot_take(world, snapshot));
    CHECK_EQ(copies, taken);
    copies = 0;
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK_EQ(copies, restored);
}

static void only_what_may_have_changed_is_copied(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Counted);
    CADRE_ADD_SYSTEM(schema, count);
    CADRE_ADD_SYSTEM(schema, look);
    cadre_world *world = make_world(schema, 1, NULL);
    cadre_snapshot *first = cadre_snapshot_create(world), *second = cadre_snapshot_create(world);
    check_copies(world, first, 0, 0);
    for (uint32_t i = 0; i < 3; i++) {
        CHECK_OK(cadre_tick(world));
        CHECK_OK(cadre_tick(world));
        check_copies(world, first, 2, 0);
    }
    CHECK_OK(cadre_enable_system(world, "count", false));
    CHECK_OK(cadre_tick(world));
    check_copies(world, first, 0, 0);
    check_copies(world, second, 2, 0);

    /* The host may keep the address, and write at any time. */
    Counted *const shared = CADRE_GET_GLOBAL(world, Counted);
    for (int32_t i = 0; i < 3; i++) {
        shared->value = 100 + i;
        check_copies(world, first, 1, 1);
        shared->value = -1;
        CHECK_OK(cadre_snapshot_restore(world, first));
        CHECK_EQ(shared->value, 100 + i);
    }
    cadre_snapshot_destroy(first);
    cadre_snapshot_destroy(second);
    cadre_world_destroy(world);
}

static cadre_world *make_realm(uint32_t threads)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, Map);
    CADRE_ADD_GLOBAL(schema, Sum);
    CADRE_ADD_GLOBAL(schema, Party);
    CADRE_ADD_SYSTEM(schema, survey, .condition = CADRE_IF(sometimes));
    CADRE_ADD_SYSTEM(schema, doodle);
    CADRE_ADD_SYSTEM(schema, census);
    CADRE_ADD_SYSTEM(schema, recruit);
    return make_world(schema, threads, NULL);
}

/* Every way in which a cell changes without the host having its address. */
static void a_restore_undoes_every_writer(void)
{
    static const char *const systems[] = {"survey", "doodle", "census", "recruit"};
    static unsigned char save[1 << 16];
    for (uint32_t threads = 1; threads <= 2; threads++) {
        cadre_world *world = make_realm(threads);
        cadre_snapshot *ring[3];
        uint64_t hashes[3];
        for (uint32_t i = 0; i < 3; i++) {
            ring[i] = cadre_snapshot_create(world);
            hashes[i] = cadre_hash(world);
        }
        size_t size;
        CHECK_OK(cadre_save_memory(world, save, sizeof save, &size));
        rng random = {threads};
        for (uint32_t step = 0; step < 2000; step++) {
            const uint32_t action = rng_below(&random, 16), chosen = rng_below(&random, 3);
            const UnitRef unit = {rng_below(&random, 8)};
            if (action < 3) {
                CHECK_OK(cadre_tick(world));
            } else if (action < 5) {
                CHECK_OK(cadre_enable_system(world, systems[rng_below(&random, 4)], chosen == 0));
            } else if (action < 7) {
                CADRE_CREATE(world, Unit, .age = 1);
            } else if (action == 7 && CADRE_ALIVE(world, Unit, unit)) {
                CHECK_OK(CADRE_DELETE(world, Unit, unit));
                CHECK_OK(cadre_flush(world));
            } else if (action == 8) {
                CHECK_OK(CADRE_COMPACT(world, Unit));
            } else if (action == 9) {
                CHECK_OK(chosen ? cadre_save_memory(world, save, sizeof save, &size)
                                : cadre_load_memory(world, save, size, NULL));
            } else if (action < 14) {
                CHECK_OK(cadre_snapshot_take(world, ring[chosen]));
                hashes[chosen] = cadre_hash(world);
            } else {
                CHECK_OK(cadre_snapshot_restore(world, ring[chosen]));
                CHECK(cadre_hash(world) == hashes[chosen]);
            }
        }
        CHECK_VALID(world);
        for (uint32_t i = 0; i < 3; i++)
            cadre_snapshot_destroy(ring[i]);
        cadre_world_destroy(world);
    }
}

typedef struct Handle {
    int32_t id;
} Handle;

static cadre_world *audited;

/* Nothing else asks for these two addresses. */
static void drop_handle(void *value)
{
    if (!audited || ((Handle *)value)->id == 0)
        return;
    CADRE_GET_GLOBAL(audited, Map)->tiles[0]++;
    CHECK_OK(CADRE_PUSH(Units, &CADRE_GET_GLOBAL(audited, Party)->members, (UnitRef){0}));
}

static bool copy_handle(void *to, const void *from)
{
    *(Handle *)to = *(const Handle *)from;
    return true;
}

CADRE_DESCRIBE(Handle, CADRE_FIELD(int32_t, id),
    CADRE_OPTIONS(.drop = drop_handle, .copy = copy_handle));
CADRE_REFS(Sprite);
CADRE_ARCHETYPE(Sprite, CADRE_REQUIRED(Handle, handle));

CADRE_SYSTEM(open_handle, CADRE_WRITE_GLOBAL(Handle, handle))
{
    handle->id = 1;
}

static void a_restore_undoes_what_its_own_drop_hooks_write(void)
{
    for (uint32_t in_global = 0; in_global < 2; in_global++) {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Unit);
        CADRE_ADD_ARCHETYPE(schema, Sprite);
        CADRE_ADD_GLOBAL(schema, Handle);
        CADRE_ADD_GLOBAL(schema, Map);
        CADRE_ADD_GLOBAL(schema, Party);
        CADRE_ADD_SYSTEM(schema, open_handle);
        cadre_world *world = make_world(schema, 1, NULL);
        cadre_snapshot *snapshot = cadre_snapshot_create(world);
        const uint64_t hash = cadre_hash(world);
        if (in_global)
            CHECK_OK(cadre_tick(world));
        else
            CADRE_CREATE(world, Sprite, .handle = {1});
        audited = world;
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        audited = NULL;
        CHECK_EQ(CADRE_GET_GLOBAL(world, Map)->tiles[0], 0);
        CHECK_EQ(CADRE_GET_GLOBAL(world, Party)->members.count, 0);
        CHECK(cadre_hash(world) == hash);
        cadre_snapshot_destroy(snapshot);
        cadre_world_destroy(world);
    }
}

static int32_t next_wanted;

CADRE_SYSTEM(listen, CADRE_RECEIVES(int32_t, events))
{
    for (uint32_t i = 0; i < events.count; i++)
        CHECK_EQ(events.items[i], next_wanted++);
}

/* Each tick has `events`, and a snapshot is taken while they are queued. */
static void emit_and_tick(cadre_world *world, cadre_snapshot *snapshot, int32_t events,
    uint32_t ticks)
{
    while (ticks-- > 0) {
        next_wanted = 0;
        for (int32_t i = 0; i < events; i++)
            CHECK_OK(CADRE_EMIT(world, int32_t, i));
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(next_wanted, events);
    }
}

static void a_queue_returns_a_burst_and_keeps_what_it_needs(void)
{
    for (int32_t calm = 0; calm <= 20; calm += 20) {
        test_heap heap = {0};
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_EVENT(schema, int32_t);
        CADRE_ADD_SYSTEM(schema, listen);
        cadre_world *world = make_world(schema, 1, &heap);
        cadre_snapshot *snapshot = cadre_snapshot_create(world);
        emit_and_tick(world, snapshot, calm, 2);
        const size_t before = heap.bytes;
        emit_and_tick(world, snapshot, 50000, 1);

        /* Cutting may fail like any allocation, and is tried again. */
        heap.fail_at = heap.calls + 1;
        heap.stay_failed = true;
        emit_and_tick(world, snapshot, calm, 300);
        heap.fail_at = 0;
        emit_and_tick(world, snapshot, calm, 300);
        CHECK(heap.bytes <= before + 1024);

        size_t calls = 0;
        for (uint32_t round = 0; round < 8; round++) {
            emit_and_tick(world, snapshot, 3000, 1);
            emit_and_tick(world, snapshot, calm, 59);
            CHECK(round == 0 || heap.calls == calls);
            calls = heap.calls;
        }
        cadre_snapshot_destroy(snapshot);
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(only_what_may_have_changed_is_copied);
    RUN(a_restore_undoes_every_writer);
    RUN(a_restore_undoes_what_its_own_drop_hooks_write);
    RUN(a_queue_returns_a_burst_and_keeps_what_it_needs);
    return 0;
}
