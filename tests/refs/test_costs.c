/* What reaping, listing and moving cost, in lists walked, in the index's own count of its work, and
 * in bytes. */
#include "check.h"
#include "refs/internal.h"
#include "store/shedding.h"
#include "world/world.h"

/* More than one period after which idle memory is returned, and the rest of another. */
#define CALM_TICKS 300

#define BAG_ROOM 300

/* A list that counts how often it is walked. */
typedef struct Contents {
    uint32_t items[BAG_ROOM];
    uint32_t count;
} Contents;

static uint32_t walks;

static void contents_trace(void *value, cadre_tracer *tracer)
{
    Contents *const contents = value;
    walks++;
    cadre_trace(tracer, "Item", contents->items, contents->count);
}

CADRE_REFS(Item, Bag, Unit);
CADRE_OPAQUE(Contents, .target = "Item", .trace = contents_trace);
CADRE_OWNED_LIST(Items, ItemRef);
CADRE_ARCHETYPE(Item, CADRE_OPTIONAL(ItemRef, parent, .on_delete = CADRE_CASCADE));
CADRE_ARCHETYPE(Bag,
    CADRE_REQUIRED(Contents, contents, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Contents, pocket, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Items, list, .on_delete = CADRE_CLEAR),
    CADRE_FINALIZER(char, closing));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(UnitRef, enemy, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(ItemRef, claims, .sparse = true),
    CADRE_FINALIZER(char, closing));

static cadre_world *make_scene(uint32_t items, uint32_t units, bool packed, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Item, .packed = packed);
    CADRE_ADD_ARCHETYPE(schema, Bag, .packed = packed);
    CADRE_ADD_ARCHETYPE(schema, Unit);
    cadre_world *const world = make_world(schema, 1, heap);
    CHECK_OK(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Item), items, NULL, NULL));
    CHECK_OK(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Unit), units, NULL, NULL));
    return world;
}

static cdr_link_state *link_of(cadre_world *world, const char *name)
{
    cdr_link_state *link = world->refs->links;
    while (strcmp(link->index.component->model->desc.name, name) != 0)
        link++;
    return link;
}

/* The work of the last update, which it then forgets. */
static uint64_t take_work(cdr_index *index)
{
    const uint64_t work = index->work + index->changes;
    index->work = index->changes = 0;
    return work;
}

static void rest(cadre_world *world, uint32_t ticks)
{
    while (ticks-- != 0)
        CHECK_OK(cadre_tick(world));
}

static void kill_item(cadre_world *world, uint32_t slot)
{
    CHECK_OK(CADRE_DELETE(world, Item, (ItemRef){slot}));
    CHECK_OK(cadre_flush(world));
}

static void kill_loose_item(cadre_world *world)
{
    kill_item(world, cadre_create(world, CADRE_ARCHETYPE_OF(world, Item), NULL));
}

enum {
    BAGS = 100
};

/* Bag n holds the nth BAG_ROOM items. The indexes are built and up to date. */
static cadre_world *make_bags(bool packed)
{
    cadre_world *const world = make_scene(BAGS * BAG_ROOM, 0, packed, NULL);
    for (uint32_t bag = 0; bag < BAGS; bag++) {
        Contents contents = {.count = BAG_ROOM};
        for (uint32_t i = 0; i < BAG_ROOM; i++)
            contents.items[i] = 1 + bag * BAG_ROOM + i;
        CHECK(CADRE_CREATE(world, Bag, .contents = contents, .pocket = CADRE_SOME(contents)).slot);
    }
    for (uint32_t i = 0; i < 20; i++)
        kill_loose_item(world);
    walks = 0;
    return world;
}

static void a_death_walks_only_the_lists_that_hold_it(void)
{
    cadre_world *const world = make_bags(false);
    kill_loose_item(world);
    CHECK_EQ(walks, 0);

    /* Each of a bag's two lists is cleared once, and later read once. */
    for (uint32_t slot = 1; slot <= 20; slot++)
        CHECK_OK(CADRE_DELETE(world, Item, (ItemRef){slot}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(walks, 2);
    kill_loose_item(world);
    CHECK_EQ(walks, 4);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void lists_of_nulls_are_not_walked_either(void)
{
    cadre_world *const world = make_bags(false);
    CHECK_OK(CADRE_DELETE_ALL(world, Item));
    CHECK_OK(cadre_flush(world));
    for (uint32_t i = 0; i < 20; i++)
        kill_loose_item(world);
    walks = 0;
    for (uint32_t i = 0; i < 4; i++)
        kill_loose_item(world);
    CHECK_EQ(walks, 0);
    cadre_world_destroy(world);
}

static void a_write_walks_its_own_list_even_after_a_spell_of_many(void)
{
    cadre_world *const world = make_bags(false);
    for (uint32_t step = 0; step < 30; step++) {
        walks = 0;
        for (uint32_t bag = 1; bag <= (step < 5 ? BAGS : 1); bag++)
            CADRE_EDIT(world, Bag, contents, (BagRef){bag})->items[0] = 1 + step;
        kill_loose_item(world);
    }
    CHECK(walks <= 3);
    cadre_world_destroy(world);
}

/* When they are packed, the last bag takes the place of the one that goes. */
static void a_holder_comes_and_goes_without_its_neighbours(void)
{
    for (uint32_t packed = 0; packed < 2; packed++) {
        cadre_world *const world = make_bags(packed);
        const Contents contents = {.items = {7}, .count = 1};
        for (uint32_t slot = 1; slot <= 10; slot++) {
            CHECK_OK(CADRE_DELETE(world, Bag, (BagRef){slot}));
            kill_loose_item(world);
            CADRE_CREATE(world, Bag, .contents = contents, .pocket = CADRE_SOME(contents));
            CADRE_CREATE(world, Bag, .contents = contents);
            CHECK_OK(CADRE_REMOVE(world, Bag, pocket, (BagRef){20 + slot}));
            CHECK_OK(CADRE_SET(world, Bag, pocket, (BagRef){19 + slot}, contents));
            kill_loose_item(world);
        }
        /* Each list that is given is checked, and read by the index; so are those that move. */
        CHECK(walks <= 10 * 10);
        CHECK_EQ(cadre_get_holders(world, CADRE_COMPONENT_OF(world, Bag, contents), NULL, 7).count,
            20);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static uint32_t count_holders(cadre_world *world, uint32_t item)
{
    uint32_t count = 0;
    CHECK_OK(CADRE_LIST_HOLDERS(world, Item, (ItemRef){item}, NULL, 0, &count));
    return count;
}

static void listing_holders_walks_no_list(void)
{
    cadre_world *const world = make_bags(false);
    for (uint32_t item = 1; item <= 1000; item++)
        CHECK_EQ(count_holders(world, item), 2);
    CHECK_EQ(walks, 0);

    /* Nor, after the first few questions, those of deleting entities. */
    CHECK_OK(CADRE_DELETE_ALL(world, Bag));
    for (uint32_t item = 1; item <= 1000; item++)
        CHECK_EQ(count_holders(world, item), 2);
    CHECK(walks <= 10 * BAGS);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void moving_a_target_walks_only_the_lists_that_hold_it(void)
{
    cadre_world *const world = make_bags(true);
    for (uint32_t slot = 1; slot <= 10; slot++) {
        kill_item(world, slot);
        CHECK_EQ(CADRE_GET(world, Bag, contents, (BagRef){BAGS})->items[BAG_ROOM - slot], slot);
    }
    /* Two bags have two lists, each of which is written and then read. */
    CHECK(walks <= 10 * 8);
    cadre_world_destroy(world);
}

static void a_child_leaves_without_its_siblings(void)
{
    enum {
        CHILDREN = 50000
    };
    cadre_world *const world = make_scene(1, 0, false, NULL);
    for (uint32_t i = 0; i < CHILDREN; i++)
        CADRE_CREATE(world, Item, .parent = CADRE_SOME({1}));
    cdr_index *const index = &link_of(world, "parent")->index;
    CHECK_EQ(CADRE_GET_HOLDERS(world, Item, parent, (ItemRef){1}).count, CHILDREN);
    for (uint32_t gone = 1; gone <= 100; gone++) {
        kill_item(world, 2 + gone * 397);
        CHECK_EQ(CADRE_GET_HOLDERS(world, Item, parent, (ItemRef){1}).count, CHILDREN - gone);
        CHECK(take_work(index) <= CDR_BLOCK_SLOTS);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

enum {
    UNITS = 100000
};

static void take_enemies(cadre_world *world, rng *random, uint32_t first, uint32_t count)
{
    for (uint32_t i = first; i < first + count; i++)
        CHECK_OK(CADRE_SET(world, Unit, enemy, (UnitRef){1 + i % UNITS},
            (UnitRef){1 + rng_below(random, UNITS)}));
}

static void replace_units(cadre_world *world, rng *random, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){1 + rng_below(random, UNITS)}));
    CHECK_OK(cadre_tick(world));
    while (CADRE_COUNT(world, Unit) < UNITS)
        CADRE_CREATE(world, Unit, .enemy = {0});
}

/* Every reference is replaced twice over. */
static void a_steady_index_is_never_built_again(void)
{
    test_heap heap = {0};
    rng random = {1};
    cadre_world *const world = make_scene(0, UNITS, false, &heap);
    cdr_link_state *const link = link_of(world, "enemy");
    take_enemies(world, &random, 0, UNITS);
    replace_units(world, &random, 1);
    const uint64_t building = take_work(&link->index);
    for (uint32_t tick = 0; tick < 2 * UNITS / 256; tick++) {
        const size_t bytes = heap.peak = heap.bytes;
        take_enemies(world, &random, tick * 256, 256);
        replace_units(world, &random, 1);
        CHECK(link->indexed && take_work(&link->index) < building / 8);
        CHECK(heap.peak - bytes < UNITS / 4);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void an_index_that_fell_behind_catches_up_in_steps(void)
{
    rng random = {2};
    cadre_world *const world = make_scene(0, UNITS, false, NULL);
    cdr_link_state *const link = link_of(world, "enemy");
    replace_units(world, &random, 1);
    take_enemies(world, &random, 0, UNITS);
    replace_units(world, &random, UNITS / 50);
    (void)take_work(&link->index);
    uint32_t ticks = 0;
    for (; !link->indexed; ticks++) {
        replace_units(world, &random, 1);
        CHECK(ticks < 40);
        CHECK(take_work(&link->index) < UNITS / 5);
    }
    CHECK(ticks > 5);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void claim(cadre_world *world, uint32_t unit, uint32_t key, uint32_t item)
{
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Unit, claims), key, unit, &item));
}

static void an_isotope_costs_its_values(void)
{
    enum {
        KEYS = 2000,
        CLAIMANTS = 2 * KEYS
    };
    cadre_world *const world = make_scene(KEYS, CLAIMANTS, false, NULL);
    cdr_link_state *const link = link_of(world, "claims");
    for (uint32_t unit = 1; unit <= CLAIMANTS; unit++)
        claim(world, unit, unit % KEYS, 1 + unit % KEYS);
    CHECK_EQ(count_holders(world, 7), 2);
    CHECK(take_work(&link->index) < 20 * CLAIMANTS);

    /* So does finding what its deleting holders keep. */
    for (uint32_t unit = 1; unit <= KEYS / 2; unit++)
        CHECK_OK(CADRE_SET(world, Unit, closing, (UnitRef){unit}, 1));
    CHECK_OK(CADRE_DELETE_ALL(world, Unit));
    CHECK_OK(CADRE_DELETE_ALL(world, Item));
    CHECK_OK(cadre_flush(world));
    CHECK(link->waiting.indexed && take_work(&link->waiting.index) < 20 * CLAIMANTS);
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Item)).deleting, KEYS / 2);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void shedding_a_key_rereads_nothing(void)
{
    cadre_world *const world = make_scene(2, UNITS, false, NULL);
    cdr_link_state *const link = link_of(world, "claims");
    for (uint32_t unit = 1; unit <= UNITS; unit += 10)
        claim(world, unit, 0, 1);
    claim(world, 5, 9, 2);
    CHECK_EQ(count_holders(world, 2), 1);
    const uint64_t building = take_work(&link->index);
    CHECK_OK(cadre_remove(world, CADRE_COMPONENT_OF(world, Unit, claims), 9, 5));
    rest(world, 3 * CDR_SHED_TICKS);
    CHECK_EQ(link->index.component->columns.count, 1);
    CHECK_EQ(count_holders(world, 2), 0);
    CHECK(take_work(&link->index) < building / 4);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static size_t bytes_of_reaping(const cadre_world *world)
{
    const cdr_refs *const refs = world->refs;
    return ((size_t)refs->batch.capacity + refs->tables[0].fallen.capacity) * sizeof(uint32_t) +
           refs->stack.capacity * sizeof(cdr_entity) +
           refs->relocated.capacity * sizeof(cdr_value_place);
}

static void the_buffers_of_a_burst_are_returned(void)
{
    enum {
        BURST = 10000
    };
    cadre_world *const world = make_scene(3, 0, true, NULL);
    for (uint32_t i = 0; i < 2 * BURST; i++)
        CADRE_CREATE(world, Item, .parent = CADRE_SOME({i < BURST ? 1 : 3 + i}));
    for (uint32_t i = 0; i < BURST; i++)
        CHECK_OK(CADRE_SET(world, Item, parent, (ItemRef){4 + BURST + i},
            (ItemRef){3 + 2 * BURST}));
    kill_item(world, 1);
    CHECK(world->refs->relocated.capacity >= BURST && bytes_of_reaping(world) > 12 * BURST);
    for (uint32_t tick = 0; tick < CALM_TICKS; tick++) {
        kill_loose_item(world);
        CHECK_OK(cadre_flush(world));
    }
    CHECK(bytes_of_reaping(world) < 1000);
    cadre_world_destroy(world);
}

static size_t index_bytes_of_bags(cadre_world *world)
{
    return cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Bag)).index_bytes;
}

/* Whether or not anyone goes on asking. */
static void the_index_of_emptied_lists_is_returned(void)
{
    enum {
        ITEMS = 1000,
        LISTS = 200
    };
    for (uint32_t asks = 0; asks < 2; asks++) {
        cadre_world *const world = make_scene(ITEMS, 0, false, NULL);
        for (uint32_t bag = 0; bag < LISTS; bag++) {
            Items list = {0};
            for (uint32_t item = 1; item <= ITEMS; item++)
                CHECK_OK(CADRE_PUSH(Items, &list, (ItemRef){item}));
            CHECK(CADRE_CREATE(world, Bag, .list = CADRE_SOME(list)).slot);
        }
        CHECK_EQ(CADRE_GET_HOLDERS(world, Bag, list, (ItemRef){1}).count, LISTS);
        const size_t full = index_bytes_of_bags(world);
        rest(world, CALM_TICKS);
        CHECK_EQ(index_bytes_of_bags(world), full);

        for (uint32_t bag = 2; bag <= LISTS; bag++)
            CHECK_OK(CADRE_REMOVE(world, Bag, list, (BagRef){bag}));
        for (uint32_t tick = 0; tick < CALM_TICKS; tick++) {
            CHECK(!asks || CADRE_GET_HOLDERS(world, Bag, list, (ItemRef){1}).count == 1);
            CHECK_OK(cadre_tick(world));
        }
        CHECK(index_bytes_of_bags(world) < full / 10);
        CHECK_EQ(CADRE_GET_HOLDERS(world, Bag, list, (ItemRef){ITEMS}).count, 1);
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(a_death_walks_only_the_lists_that_hold_it);
    RUN(lists_of_nulls_are_not_walked_either);
    RUN(a_write_walks_its_own_list_even_after_a_spell_of_many);
    RUN(a_holder_comes_and_goes_without_its_neighbours);
    RUN(listing_holders_walks_no_list);
    RUN(moving_a_target_walks_only_the_lists_that_hold_it);
    RUN(a_child_leaves_without_its_siblings);
    RUN(a_steady_index_is_never_built_again);
    RUN(an_index_that_fell_behind_catches_up_in_steps);
    RUN(an_isotope_costs_its_values);
    RUN(shedding_a_key_rereads_nothing);
    RUN(the_buffers_of_a_burst_are_returned);
    RUN(the_index_of_emptied_lists_is_returned);
    return 0;
}
