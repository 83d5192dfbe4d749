/* A key that no entity holds any more returns its memory, unless it is about to be used again. */
#include "check.h"
#include "store/shedding.h"
#include "world/world.h"

CADRE_REFS(Unit);
CADRE_ARCHETYPE(Unit,
    CADRE_ISOTOPE(int32_t, progress),
    CADRE_ISOTOPE(int32_t, rare, .sparse = true),
    CADRE_ISOTOPE(UnitRef, ally, .on_delete = CADRE_CLEAR),
    CADRE_DEFAULT_ISOTOPE(int32_t, skill));

CADRE_EACH(advance, Unit, CADRE_WRITE_ISOTOPE(progress, 0, progress))
{
    ++*progress;
}

enum {
    UNITS = 2000,
    PINNED = 5000,
    LONG = 2 * CDR_SHED_TICKS
};

static const UnitRef hero = {1}, far = {1500};

static cadre_world *units(test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_SYSTEM(schema, advance, .keys = (const uint32_t[]){PINNED}, .key_count = 1);
    cadre_world *world = make_world(schema, 1, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, UNITS, NULL));
    return world;
}

static void pass(cadre_world *world, uint32_t ticks)
{
    while (ticks-- > 0)
        CHECK_OK(cadre_tick(world));
}

#define COLUMNS(world, c) \
    cdr_world_component(world, CADRE_COMPONENT_OF(world, Unit, c))->columns.count

static void keys_go_however_they_were_emptied(void)
{
    cadre_world *world = units(NULL);
    cadre_snapshot *empty = cadre_snapshot_create(world);
    for (int way = 0; way < 4; way++) {
        for (uint32_t key = 0; key < 9; key++) {
            CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, progress, key, key % 3 ? far : hero, 1));
            CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, rare, key, far, 1));
        }
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, ally, 0, hero, far));
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, skill, 0, far, 0));
        if (way == 3) {
            /* The keys that a load makes are looked after too. */
            size_t size;
            CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
            void *const bytes = malloc(size);
            CHECK_OK(cadre_save_memory(world, bytes, size, &size));
            CHECK_OK(cadre_snapshot_restore(world, empty));
            pass(world, LONG);
            CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
            free(bytes);
        }
        pass(world, LONG);
        CHECK_EQ(COLUMNS(world, progress), 10);
        CHECK(!cdr_world_component(world, CADRE_COMPONENT_OF(world, Unit, progress))->restless);

        for (uint32_t key = 0; way == 0 && key < 9; key++) {
            CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, progress, key, far));
            CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, rare, key, far));
            CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, ally, key, hero));
        }
        if (way != 0)
            CHECK_OK(way == 2 ? cadre_snapshot_restore(world, empty)
                              : CADRE_DELETE(world, Unit, far));
        CHECK_OK(cadre_flush(world));
        const uint64_t hash = cadre_hash(world);
        for (uint32_t i = 0; i < LONG; i++)
            CHECK_OK(way == 0 ? cadre_flush(world) : cadre_tick(world));
        CHECK_EQ(COLUMNS(world, progress), way == 2 ? 1 : 4);
        CHECK_EQ(COLUMNS(world, rare) + COLUMNS(world, ally), 0);
        CHECK_EQ(COLUMNS(world, skill), way != 2);
        CHECK(cadre_hash(world) == hash);
        CHECK_VALID(world);
        CHECK_OK(cadre_snapshot_restore(world, empty));
    }
    cadre_snapshot_destroy(empty);
    cadre_world_destroy(world);
}

static void a_key_that_keeps_coming_back_stays(void)
{
    test_heap heap = {0};
    cadre_world *world = units(&heap);
    size_t calls = 0;
    for (uint32_t round = 0; round < 40; round++) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, progress, 1, hero, 1));
        CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, progress, 1, hero));
        pass(world, 1 + round % CDR_SHED_TICKS);
        calls = round == 0 ? heap.calls : calls;
    }
    CHECK_EQ(heap.calls, calls);
    cadre_world_destroy(world);
}

static void passing_keys_leave_nothing_behind(void)
{
    test_heap heap = {0};
    cadre_world *world = units(&heap);
    CHECK_OK(CADRE_COMPACT(world, Unit));
    pass(world, 1);
    const size_t bytes = heap.bytes;
    for (uint32_t key = 0; key < 300; key++) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, progress, key, hero, 1));
        pass(world, 1);
        CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, progress, key, hero));
        CHECK(COLUMNS(world, progress) <= LONG + 2);
    }
    for (uint32_t key = 0; key < 1000; key++) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, rare, key, hero, 1));
        CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, rare, key, hero));
    }
    CHECK_OK(CADRE_COMPACT(world, Unit));
    CHECK_EQ(COLUMNS(world, progress) + COLUMNS(world, rare), 1);
    CHECK(heap.bytes < bytes + 2048);
    pass(world, LONG);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void readers_follow_a_key_that_went_and_came_back(void)
{
    cadre_world *world = units(NULL);
    const cadre_component ally = CADRE_COMPONENT_OF(world, Unit, ally);
    const cadre_query query = CADRE_QUERY_PREPARE(world, Unit, CADRE_WITH_ISOTOPE(ally, 0));
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    for (uint32_t round = 0; round < 4; round++) {
        const UnitRef holder = {1 + round * 600};
        CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, ally, 0, holder, far));
        CHECK_EQ(cadre_query_count(world, query), 1);
        CHECK_EQ(cadre_get_holders(world, ally, NULL, far.slot).count, 1);
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        const uint64_t hash = cadre_hash(world);
        for (uint32_t again = 0; again < 2; again++) {
            CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, ally, 0, holder));
            if (round % 2)
                CHECK_EQ(cadre_get_holders(world, ally, NULL, far.slot).count, 0);
            pass(world, LONG);
            CHECK_EQ(COLUMNS(world, ally), 0);
            if (again)
                break;
            CHECK_EQ(cadre_query_count(world, query), 0);
            CHECK_EQ(cadre_get_holders(world, ally, NULL, far.slot).count, 0);
            CHECK_OK(cadre_snapshot_restore(world, snapshot));
            CHECK(cadre_hash(world) == hash);
        }
        CHECK_VALID(world);
    }
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(keys_go_however_they_were_emptied);
    RUN(a_key_that_keeps_coming_back_stays);
    RUN(passing_keys_leave_nothing_behind);
    RUN(readers_follow_a_key_that_went_and_came_back);
    return 0;
}
