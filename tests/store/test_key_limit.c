/* The limit counts the keys in use, whatever was used before, and a key that goes costs nothing
 * elsewhere. The tests lower the limit, as a million columns take gigabytes. */
#include "check.h"
#include "world/world.h"

CADRE_REFS(Town);
CADRE_ARCHETYPE(Town,
    CADRE_REQUIRED(cadre_string, name),
    CADRE_ISOTOPE(int32_t, stock),
    CADRE_ISOTOPE(TownRef, road, .on_delete = CADRE_CLEAR),
    CADRE_DEFAULT_ISOTOPE(int32_t, price));

CADRE_SYSTEM(try_keys, CADRE_UPDATE(Town, stock, stock))
{
    for (uint32_t key = 100; key < 120; key++) {
        CADRE_PUT_ISOTOPE(stock, key, (TownRef){1}, 1);
        CADRE_UNSET_ISOTOPE(stock, key, (TownRef){1});
    }
}

enum {
    LIMIT = 4
};

static const TownRef first = {1}, far = {1500};

static cadre_world *towns(test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_SYSTEM(schema, try_keys);
    cadre_world *world = make_world(schema, 1, heap);
    cdr_world_component(world, CADRE_COMPONENT_OF(world, Town, stock))->key_limit = LIMIT;
    cdr_world_component(world, CADRE_COMPONENT_OF(world, Town, road))->key_limit = LIMIT;
    CHECK_OK(CADRE_CREATE_MANY(world, Town, 2000, NULL));
    return world;
}

static void stock_keys(cadre_world *world, uint32_t from, uint32_t end, bool keep)
{
    for (uint32_t key = from; key < end; key++) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Town, stock, key, first, 1));
        if (!keep)
            CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Town, stock, key, first));
    }
}

static void emptied_keys_do_not_count(void)
{
    cadre_world *world = towns(NULL);
    stock_keys(world, 0, 50, false);
    stock_keys(world, 50, 50 + LIMIT - 1, true);
    CHECK_OK(cadre_tick(world));
    stock_keys(world, 0, 1, true);
    CHECK_EQ(CADRE_SET_ISOTOPE(world, Town, stock, 49, first, 1), CADRE_ERROR_LIMIT);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "Town.stock is limited to 4 keys");
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_LIMIT);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* A copy makes all its columns before it fills any. */
static void a_key_that_is_about_to_be_filled_stays(void)
{
    cadre_world *source = towns(NULL), *world = towns(NULL);
    stock_keys(source, 2, 2 + LIMIT, true);
    stock_keys(world, 0, LIMIT, false);
    const cadre_entity town = {CADRE_ARCHETYPE_OF(source, Town), first.slot};
    TownRef copy = {0};
    CHECK_OK(cadre_copy_entities(world, source, &town, 1, &copy.slot, NULL));
    for (uint32_t key = 0; key < 2 + LIMIT; key++)
        CHECK_EQ(CADRE_GET_ISOTOPE(world, Town, stock, key, copy) != NULL, key >= 2);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    cadre_world_destroy(source);
}

static void a_restore_trades_one_full_set_of_keys_for_another(void)
{
    cadre_world *world = towns(NULL);
    stock_keys(world, 0, LIMIT, true);
    cadre_snapshot *before = cadre_snapshot_create(world);
    const uint64_t hash = cadre_hash(world);
    stock_keys(world, 0, LIMIT, false);
    stock_keys(world, 10, 10 + LIMIT, true);
    CHECK_OK(cadre_snapshot_restore(world, before));
    CHECK(cadre_hash(world) == hash);
    CHECK_EQ(CADRE_SET_ISOTOPE(world, Town, stock, 10, first, 1), CADRE_ERROR_LIMIT);
    cadre_snapshot_destroy(before);
    cadre_world_destroy(world);
}

/* Key 0 is emptied and shed, and perhaps made again elsewhere, while none of them looks. */
static void lose_a_watched_key(bool comes_back)
{
    cadre_world *world = towns(NULL);
    const cadre_component road = CADRE_COMPONENT_OF(world, Town, road);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, road, 0, far, first));
    const cadre_query query = CADRE_QUERY_PREPARE(world, Town, CADRE_WITH_ISOTOPE(road, 0));
    CHECK_EQ(cadre_query_count(world, query), 1);
    CHECK_EQ(cadre_get_holders(world, road, NULL, first.slot).count, 1);
    const uint64_t revision = cadre_presence_revision(world, road, 0), hash = cadre_hash(world);
    cadre_snapshot *restored = cadre_snapshot_create(world), *taken = cadre_snapshot_create(world);

    CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Town, road, 0, far));
    for (uint32_t key = 1; key <= LIMIT; key++) {
        CHECK_OK(CADRE_SET_ISOTOPE(world, Town, road, key, first, far));
        CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Town, road, key, first));
    }
    if (comes_back)
        CHECK_OK(CADRE_SET_ISOTOPE(world, Town, road, 0, first, far));
    CHECK_EQ(cadre_query_count(world, query), comes_back);
    CHECK_EQ(cadre_get_holders(world, road, NULL, first.slot).count, 0);
    CHECK(cadre_presence_revision(world, road, 0) > revision);
    CHECK_OK(cadre_snapshot_take(world, taken));
    const uint64_t later = cadre_hash(world);

    CHECK_OK(cadre_snapshot_restore(world, restored));
    CHECK(cadre_hash(world) == hash);
    CHECK_OK(cadre_snapshot_restore(world, taken));
    CHECK(cadre_hash(world) == later);
    CHECK_VALID(world);
    cadre_snapshot_destroy(restored);
    cadre_snapshot_destroy(taken);
    cadre_world_destroy(world);
}

static void queries_holders_and_snapshots_notice_a_key_that_went(void)
{
    lose_a_watched_key(false);
    lose_a_watched_key(true);
}

/* Each name that a snapshot copies takes an allocation. */
static void rolling_back_past_a_new_key_copies_nothing_else(void)
{
    test_heap heap = {0};
    cadre_world *world = towns(&heap);
    for (uint32_t slot = 1; slot <= 2000; slot++)
        CHECK_OK(cadre_string_set(CADRE_EDIT(world, Town, name, (TownRef){slot}), "Ely"));
    cadre_snapshot *ring[] = {cadre_snapshot_create(world), cadre_snapshot_create(world)};
    const uint64_t hash = cadre_hash(world);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Town, price, 7, first, 5));
    CHECK_OK(cadre_snapshot_restore(world, ring[0]));
    CHECK(cadre_hash(world) == hash);
    const size_t calls = heap.calls;
    CHECK_OK(cadre_snapshot_take(world, ring[1]));
    CHECK_EQ(heap.calls, calls);
    cadre_snapshot_destroy(ring[0]);
    cadre_snapshot_destroy(ring[1]);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(emptied_keys_do_not_count);
    RUN(a_key_that_is_about_to_be_filled_stays);
    RUN(a_restore_trades_one_full_set_of_keys_for_another);
    RUN(queries_holders_and_snapshots_notice_a_key_that_went);
    RUN(rolling_back_past_a_new_key_copies_nothing_else);
    return 0;
}
