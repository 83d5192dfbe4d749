/* Owning references, case by case. test_owners_model.c mixes them at random. */
#include "check.h"
#include "refs/internal.h"
#include "schedule/schedule.h"
#include "store/owners.h"
#include "world/world.h"

CADRE_REFS(Wolf, Brain, Item, Node, Drop);
CADRE_OWNED_LIST(Items, ItemRef);
CADRE_STRUCT(Gear, CADRE_FIELD(ItemRef, hand, .owns = true), CADRE_FIELD(Items, bag, .owns = true));
CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(int32_t, rage), CADRE_FINALIZER(int32_t, fading));
CADRE_ARCHETYPE(Item, CADRE_REQUIRED(int32_t, worth));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(BrainRef, brain, .owns = true),
    CADRE_REQUIRED(Gear, gear, .tracked = true), CADRE_FINALIZER(int32_t, dying),
    CADRE_REQUIRED(ItemRef, wish, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(ItemRef, granted, .owns = true));
CADRE_ARCHETYPE(Drop, CADRE_OPTIONAL(ItemRef, item, .on_delete = CADRE_CASCADE, .owns = true));
CADRE_ARCHETYPE(Node, CADRE_OPTIONAL(NodeRef, child, .owns = true),
    CADRE_FINALIZER(NodeRef, first, .owns = true));

CADRE_INITIALIZER(grant, Wolf, CADRE_WRITE(granted), CADRE_READ(wish))
{
    *granted = *wish;
}

static cadre_schema *base_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_ARCHETYPE(schema, Brain);
    CADRE_ADD_ARCHETYPE(schema, Item);
    CADRE_ADD_ARCHETYPE(schema, Drop);
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_INITIALIZER(schema, grant);
    return schema;
}

/* With a brain, and `items` in its bag. */
static WolfRef make_wolf(cadre_world *world, int32_t items)
{
    Gear gear = {0};
    for (int32_t i = 1; i <= items; i++)
        CHECK_OK(CADRE_PUSH(Items, &gear.bag, CADRE_CREATE(world, Item, .worth = i)));
    const WolfRef wolf =
        CADRE_CREATE(world, Wolf, .brain = CADRE_CREATE(world, Brain), .gear = gear);
    CHECK(wolf.slot);
    return wolf;
}

static void close_world(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void test_host_is_refused_at_once(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const WolfRef a = make_wolf(world, 1), b = make_wolf(world, 0);
    const uint64_t hash = cadre_hash(world);
    CHECK_EQ(CADRE_SET(world, Wolf, brain, b, (BrainRef){1}), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "Wolf 2's brain cannot own Brain 1, since Wolf 1's brain does");
    CHECK(!CADRE_CREATE(world, Drop, .item = CADRE_SOME({1})).slot);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "a new Drop's item cannot own Item 1, since Wolf 1's gear.bag does");
    CHECK(cadre_hash(world) == hash);

    const ItemRef free_item = CADRE_CREATE(world, Item);
    CHECK_EQ(CADRE_CREATE_MANY(world, Drop, 2, NULL, .item = (ItemRef[]){free_item, free_item}),
        CADRE_ERROR_REFERENCE);
    CHECK_OK(CADRE_SET(world, Wolf, wish, a, free_item));
    CHECK_OK(CADRE_SET(world, Wolf, wish, b, free_item));
    CHECK_OK(CADRE_ADD(world, Wolf, granted, a));
    CHECK_EQ(CADRE_ADD(world, Wolf, granted, b), CADRE_ERROR_REFERENCE);
    CHECK(!CADRE_HAS(world, Wolf, granted, b));

    CHECK_OK(CADRE_DELETE(world, Wolf, a));
    CHECK_EQ(CADRE_ADD(world, Wolf, granted, b), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "a deleted owner must let go too");
    CHECK_OK(CADRE_REMOVE(world, Wolf, granted, a));
    CHECK_OK(CADRE_ADD(world, Wolf, granted, b));
    CHECK_OK(cadre_flush(world));
    CHECK(CADRE_COUNT(world, Item) == 1 && CADRE_ALIVE(world, Item, free_item));
    close_world(world);
}

static void test_circles(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const NodeRef leaf = CADRE_CREATE(world, Node);
    const NodeRef middle = CADRE_CREATE(world, Node, .child = CADRE_SOME(leaf));
    const NodeRef top = CADRE_CREATE(world, Node, .child = CADRE_SOME(middle));
    CHECK_EQ(CADRE_SET(world, Node, first, top, top), CADRE_ERROR_CYCLE);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE, "Node 3's first cannot own Node 3, which is itself");
    CHECK_EQ(CADRE_SET(world, Node, child, leaf, top), CADRE_ERROR_CYCLE);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE,
        "Node 1's child cannot own Node 3, since Node 3's child owns an owner of Node 1");
    /* A write in place has broken the way round, though nothing has checked it yet. */
    CADRE_EDIT(world, Node, child, top)->slot = 0;
    CHECK_OK(CADRE_SET(world, Node, child, leaf, top));
    CHECK_OK(cadre_flush(world));
    *CADRE_EDIT(world, Node, child, top) = middle;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_CYCLE);
    CHECK_EQ(CADRE_GET(world, Node, child, top)->slot, 0);
    close_world(world);
}

static void test_writes_in_place_go_back(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    for (int i = 0; i < 3; i++)
        (void)make_wolf(world, 0);
    const cadre_component brain = CADRE_COMPONENT_OF(world, Wolf, brain);
    const uint64_t hash = cadre_hash(world);
    /* The first takes what the second lets go of, only to be refused another's. */
    uint32_t *brains = cadre_column_edit(world, brain, 0);
    brains[1] = 2;
    brains[2] = 3;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "Wolf 2's brain cannot own Brain 3, since Wolf 3's brain does; it is back at Brain 2");
    CHECK(cadre_hash(world) == hash);

    brains = cadre_column_edit(world, brain, 0);
    memcpy(brains + 1, (uint32_t[]){2, 3, 1}, 3 * sizeof *brains);
    CHECK_OK(cadre_save_memory(world, NULL, 0, &(size_t){0}));
    brains[3] = 2;
    CHECK(!cadre_world_clone(world, NULL));
    CHECK_EQ(brains[3], 1);
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_GET_HOLDERS(world, Wolf, brain, (BrainRef){1}).refs[0].slot, 3);
    close_world(world);
}

static uint32_t gear_changes;

CADRE_SYSTEM(count_changes, CADRE_CHANGES(Wolf, gear, changes))
{
    gear_changes = changes.changed.count;
}

static void test_deleting_a_part(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_SYSTEM(schema, count_changes);
    cadre_world *const world = make_world(schema, 1, NULL);
    const WolfRef wolf = make_wolf(world, 4);
    CHECK_OK(CADRE_PUSH(Items, &CADRE_EDIT(world, Wolf, gear, wolf)->bag, (ItemRef){0}));
    const ItemRef coin = CADRE_CREATE(world, Item);
    CADRE_CREATE(world, Drop, .item = CADRE_SOME(coin));
    CHECK_OK(cadre_tick(world));

    CHECK_OK(CADRE_DELETE(world, Item, (ItemRef){1}));
    CHECK_OK(CADRE_DELETE(world, Item, (ItemRef){3}));
    CHECK_OK(CADRE_DELETE(world, Item, coin));
    const Items *bag = &CADRE_GET(world, Wolf, gear, CADRE_CLONE(world, Wolf, wolf))->bag;
    CHECK(bag->count == 3 && bag->items[0].slot == 6 && bag->items[1].slot == 7);
    CHECK_OK(cadre_tick(world));
    bag = &CADRE_GET(world, Wolf, gear, wolf)->bag;
    CHECK(bag->count == 3 && bag->items[0].slot == 2 && bag->items[1].slot == 4);
    CHECK(bag->items[2].slot == 0 && gear_changes == 1 && CADRE_COUNT(world, Drop) == 0);

    CHECK_OK(CADRE_DELETE_ALL(world, Brain));
    CHECK_OK(cadre_flush(world));
    CHECK(CADRE_COUNT(world, Wolf) == 0 && CADRE_COUNT(world, Item) == 0);
    close_world(world);
}

static void test_parts_that_go_with_owners_need_no_index(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    for (int i = 0; i < 20000; i++)
        (void)make_wolf(world, 1);
    for (uint32_t slot = 1; slot <= 20; slot++) {
        CHECK_OK(CADRE_DELETE(world, Wolf, (WolfRef){slot * 1000}));
        CHECK_OK(cadre_flush(world));
    }
    const cdr_refs *const refs = world->refs;
    for (uint32_t i = 0; i < refs->link_count; i++)
        CHECK(!refs->links[i].index.link->owns || !refs->links[i].index.built);
    CHECK(CADRE_COUNT(world, Item) == 19980 && CADRE_COUNT(world, Brain) == 19980);
    close_world(world);
}

static uint32_t waiting(cadre_world *world, const char *archetype)
{
    return cadre_archetype_describe(world, cadre_archetype_find(world, archetype)).deleting;
}

static void test_finalizers(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const WolfRef wolf = make_wolf(world, 2);
    const BrainRef brain = *CADRE_GET(world, Wolf, brain, wolf);
    CHECK_OK(CADRE_ADD(world, Wolf, dying, wolf));
    CHECK_OK(CADRE_ADD(world, Brain, fading, brain));
    CHECK_OK(CADRE_DELETE(world, Wolf, wolf));
    CHECK_OK(cadre_flush(world));
    CHECK(waiting(world, "Item") == 2 && CADRE_GET(world, Wolf, gear, wolf)->bag.count == 2);

    CHECK_OK(CADRE_REMOVE(world, Wolf, dying, wolf));
    CHECK_OK(cadre_flush(world));
    CHECK(waiting(world, "Wolf") == 0 && waiting(world, "Item") == 0);
    CHECK_EQ(waiting(world, "Brain"), 1);
    close_world(world);
}

/* Any of these would take minutes if it cost its square. */
static void test_long_chains(void)
{
    enum {
        LONG = 100000
    };
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const NodeRef head = CADRE_CREATE(world, Node);
    NodeRef tail = head;
    for (uint32_t i = 0; i < LONG / 2; i++) {
        const NodeRef last = CADRE_CREATE(world, Node);
        CHECK_OK(CADRE_SET(world, Node, child, tail,
            CADRE_CREATE(world, Node, .first = CADRE_SOME(last))));
        tail = last;
    }
    CHECK_EQ(CADRE_SET(world, Node, child, tail, head), CADRE_ERROR_CYCLE);
    CHECK(CADRE_CLONE(world, Node, head).slot);
    CHECK_EQ(CADRE_COUNT(world, Node), 2 * (LONG + 1));
    CHECK_OK(CADRE_DELETE(world, Node, head));
    CHECK_OK(cadre_flush(world));
    CHECK(CADRE_COUNT(world, Node) == LONG + 1 && waiting(world, "Node") == 0);
    CHECK_OK(CADRE_DELETE_ALL(world, Node));
    CHECK_OK(cadre_flush(world));

    /* Linked in place, from the top down, and then round. */
    CHECK_OK(CADRE_CREATE_MANY(world, Node, LONG, NULL));
    for (uint32_t slot = 1; slot <= LONG; slot++)
        CHECK_OK(CADRE_ADD(world, Node, child, (NodeRef){slot}));
    uint32_t *const children = cadre_column_edit(world, CADRE_COMPONENT_OF(world, Node, child), 0);
    for (uint32_t slot = 1; slot <= LONG; slot++)
        children[slot] = slot % LONG + 1;
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_CYCLE);
    CHECK_EQ(CADRE_GET(world, Node, child, (NodeRef){LONG})->slot, 0);
    close_world(world);
}

/* Each wolf takes the best of its bag in hand, drops what it held, and gets a new brain. */
CADRE_EACH(rummage, Wolf, CADRE_WRITE(gear), CADRE_WRITE(brain), CADRE_COMMANDS(Drop, drops),
    CADRE_COMMANDS(Brain, brains))
{
    if (gear->hand.slot)
        CADRE_CREATE(drops, Drop, .item = CADRE_SOME(gear->hand));
    gear->hand = gear->bag.count ? gear->bag.items[--gear->bag.count] : (ItemRef){0};
    CADRE_DELETE(brains, Brain, *brain);
    *brain = CADRE_CREATE(brains, Brain, .rage = 1);
}

CADRE_EACH(covet, Drop, CADRE_READ(item), CADRE_COMMANDS(Wolf, wolves))
{
    if (self.slot == 1500)
        CADRE_SET(wolves, Wolf, granted, (WolfRef){7}, *item);
}

static uint64_t rummage_on(uint32_t threads)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_SYSTEM(schema, rummage, .grain = 64);
    CADRE_ADD_SYSTEM(schema, covet);
    cadre_world *const world = make_world(schema, threads, NULL);
    for (int i = 0; i < 1000; i++)
        (void)make_wolf(world, 2);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "system covet: Wolf 7's granted cannot own Item 999, since Drop 1500's item does");
    CHECK(!CADRE_HAS(world, Wolf, granted, (WolfRef){7}));
    CHECK(CADRE_COUNT(world, Drop) == 2000 && CADRE_COUNT(world, Brain) == 1000);
    const uint64_t hash = cadre_hash(world);
    close_world(world);
    return hash;
}

static void test_systems_hand_over(void)
{
    CHECK(rummage_on(1) == rummage_on(4));
}

static void trace_satchel(void *value, cadre_tracer *tracer)
{
    cadre_trace(tracer, "Item", value, 1);
    cadre_trace(tracer, "Brain", (uint32_t *)value + 1, 1);
}

typedef struct Satchel {
    uint32_t item, brain;
} Satchel;

CADRE_OPAQUE(Satchel, .target = "Item, Brain", .trace = trace_satchel);
CADRE_EXTENSION(Memory, Brain, CADRE_REQUIRED(Satchel, satchel, .owns = true),
    CADRE_DEFAULT_ISOTOPE(ItemRef, keepsake, .owns = true));

CADRE_EACH(dream, Wolf, CADRE_READ(wish), CADRE_WRITE_VIA(brain, Brain, satchel))
{
    satchel->item = wish->slot;
}

static void test_parts_own_in_their_turn(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_EXTENSION(schema, Memory);
    CADRE_ADD_SYSTEM(schema, dream, .grain = 1);
    CADRE_ADD_CHANGES(schema, Wolf, gear);
    cadre_world *const world = make_world(schema, 2, NULL);
    cadre_snapshot *const empty = cadre_snapshot_create(world);
    const WolfRef a = make_wolf(world, 0), b = make_wolf(world, 0);
    const ItemRef wanted = CADRE_CREATE(world, Item), kept = CADRE_CREATE(world, Item);
    CHECK_OK(CADRE_SET(world, Wolf, wish, a, wanted));
    CHECK_OK(CADRE_SET(world, Wolf, wish, b, wanted));
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "system dream: Brain 2's satchel cannot own Item 1, since Brain 1's satchel does");
    CHECK_OK(CADRE_SET_ISOTOPE(world, Brain, keepsake, 4, (BrainRef){1}, kept));
    CHECK(CADRE_SET_ISOTOPE(world, Brain, keepsake, 5, (BrainRef){1}, kept) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "since Brain 1's keepsake[4] does");
    CHECK_VALID(world);

    cadre_snapshot *const full = cadre_snapshot_create(world);
    CHECK_OK(cadre_snapshot_restore(world, empty));
    CHECK_VALID(world);
    CHECK_OK(cadre_snapshot_restore(world, full));
    CHECK_VALID(world);
    CHECK_OK(CADRE_DELETE(world, Wolf, a));
    CHECK_OK(cadre_flush(world));
    CHECK(CADRE_COUNT(world, Item) == 0 && CADRE_COUNT(world, Brain) == 1);
    cadre_snapshot_destroy(empty);
    cadre_snapshot_destroy(full);
    close_world(world);
}

CADRE_EACH(prune, Node, CADRE_WRITE(child))
{
    child->slot = 0;
}

CADRE_EACH(fumble, Drop, CADRE_WRITE(item))
{
    item->slot = 0;
}

CADRE_EACH(unpack, Wolf, CADRE_WRITE(gear))
{
    gear->bag.count = 0;
}

/* Drops and wolves both own items, and nodes have nothing to do with either. */
static void test_who_may_overlap(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_SYSTEM(schema, prune);
    CADRE_ADD_SYSTEM(schema, fumble);
    CADRE_ADD_SYSTEM(schema, unpack);
    cadre_world *const world = make_world(schema, 2, NULL);
    const cdr_plan *const plan = &world->schedule->plan;
    CHECK(plan->steps[1].waits == 0 && plan->steps[2].waits == 1);
    close_world(world);
}

static void test_epochs_start_again(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const WolfRef wolf = make_wolf(world, 3);
    CADRE_EDIT(world, Wolf, gear, wolf)->bag.count--;
    for (uint32_t i = 0; i < 40000; i++) {
        CHECK(CADRE_EDIT(world, Wolf, gear, wolf));
        CHECK_OK(cadre_flush(world));
        CHECK(!cdr_owner_of((cdr_resident){&world->store->tables[2], 3}));
    }
    CHECK(!CADRE_CREATE(world, Drop, .item = CADRE_SOME({2})).slot);
    close_world(world);
}

static void edit_and_flush(cadre_world *world, WolfRef wolf)
{
    CHECK(CADRE_EDIT(world, Wolf, gear, wolf));
    CHECK_OK(cadre_flush(world));
}

static void test_a_lapsed_record_does_not_outlast_the_epochs(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const WolfRef wolf = make_wolf(world, 0);
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    for (uint32_t i = 0; i < 10; i++)
        edit_and_flush(world, wolf);
    CADRE_EDIT(world, Wolf, gear, make_wolf(world, 1))->bag.count = 0;
    CHECK_OK(cadre_flush(world));
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    cadre_snapshot_destroy(snapshot);
    const cdr_table *const items = &world->store->tables[2];
    while (items->estate->epoch != CDR_FIRST_EPOCH)
        edit_and_flush(world, wolf);
    const ItemRef item = CADRE_CREATE(world, Item);
    for (uint32_t i = 0; i < 20; i++) {
        edit_and_flush(world, wolf);
        CHECK(!cdr_owner_of((cdr_resident){items, item.slot}));
    }
    close_world(world);
}

CADRE_EACH(split_off, Wolf, CADRE_READ(brain), CADRE_COMMANDS(Wolf, wolves))
{
    (void)CADRE_CREATE(wolves, Wolf, .brain = *brain);
}

CADRE_EACH(enrage, Wolf, CADRE_WRITE_VIA(brain, Brain, rage))
{
    ++*rage;
}

static void test_a_required_part_that_was_refused(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_SYSTEM(schema, split_off);
    CADRE_ADD_SYSTEM(schema, enrage);
    cadre_world *const world = make_world(schema, 1, NULL);
    const BrainRef brain = *CADRE_GET(world, Wolf, brain, make_wolf(world, 0));
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    const WolfRef brainless = {2};
    CHECK_EQ(CADRE_GET(world, Wolf, brain, brainless)->slot, 0);
    CHECK_EQ(*CADRE_GET(world, Brain, rage, brain), 1);
    CHECK_VALID(world);

    CHECK(!CADRE_CLONE(world, Wolf, brainless).slot);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "cannot copy Wolf 2: Wolf.brain cannot be null");
    CHECK(CADRE_MAKE_PREFAB(world, Wolf, brainless, "wolf") != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "prefab 'wolf': brain of Wolf 2 is null");
    CHECK_OK(CADRE_SET(world, Wolf, brain, brainless, CADRE_CREATE(world, Brain)));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Wolf, brainless, "wolf"));
    close_world(world);
}

#define WIDE 2048U

/* Items, and archetypes with so many owning components in all. */
static cadre_schema *many_owning(uint32_t count)
{
    static char names[WIDE][8];
    static cadre_component_desc descs[WIDE];
    static const cadre_component_desc *components[WIDE];
    for (uint32_t i = 0; i < WIDE; i++) {
        (void)snprintf(names[i], sizeof names[i], "n%u", i);
        descs[i] = (cadre_component_desc){.name = names[i],
            .type = CADRE_TYPE(ItemRef),
            .kind = CADRE_COMPONENT_OPTIONAL,
            .owns = true};
        components[i] = &descs[i];
    }
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Item);
    for (uint32_t first = 0; first < count; first += WIDE)
        cadre_schema_add_archetype(schema,
            &(cadre_archetype_desc){names[first / WIDE], components, CDR_MIN(count - first, WIDE)},
            NULL);
    return schema;
}

static void test_the_limit_of_owning_components(void)
{
    check_refused(many_owning(16385), CADRE_ERROR_LIMIT,
        "16385 components have .owns; the limit is 16384");
    cadre_world *const world = make_world(many_owning(16384), 1, NULL);
    const cadre_archetype archetype = cadre_archetype_find(world, "n7");
    const cadre_component last = cadre_component_find(world, archetype, "n2047");
    const ItemRef item = CADRE_CREATE(world, Item);
    CHECK_OK(cadre_create_many(world, archetype, 2, NULL, NULL));
    CHECK_OK(cadre_set(world, last, 0, 1, &item));
    CHECK(cadre_set(world, last, 0, 2, &item) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "since n7 1's n2047 does");
    CHECK_OK(cadre_delete(world, archetype, 1));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Item), 0);
    close_world(world);
}

static void test_validate_finds_a_second_owner(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const WolfRef wolf = make_wolf(world, 2);
    ItemRef *const behind_its_back = CADRE_GET(world, Wolf, gear, wolf)->bag.items;
    CADRE_CREATE(world, Drop, .item = CADRE_SOME(CADRE_CREATE(world, Item)));
    behind_its_back[1].slot = 3;
    CHECK_EQ(cadre_validate(world), CADRE_ERROR_INVALID);
    CHECK_ERROR(world, CADRE_ERROR_INVALID, "Wolf 1's gear holds Item 3, but is not known as its");
    behind_its_back[1].slot = 0;
    CHECK_EQ(cadre_validate(world), CADRE_ERROR_INVALID);
    behind_its_back[1].slot = 2;
    close_world(world);
}

static cadre_schema *nodes_with(cadre_component_desc child)
{
    cadre_schema *const schema = cadre_schema_create();
    child.name = "child";
    child.kind = CADRE_COMPONENT_OPTIONAL;
    const cadre_component_desc *const components[] = {&child};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Node", components, 1}, NULL);
    return schema;
}

/* Three nodes with these children go from a world where nothing owns to one where they do. */
static void check_arrival(const uint32_t children[3], const char *refusal)
{
    cadre_component_desc child = {.type = CADRE_TYPE(NodeRef), .on_delete = CADRE_CLEAR};
    cadre_world *const old = make_world(nodes_with(child), 1, NULL);
    child.owns = true;
    cadre_world *const world = make_world(nodes_with(child), 1, NULL);
    const cadre_archetype node = cadre_archetype_at(old, 0);
    CHECK_OK(cadre_create_many(old, node, 3, NULL, NULL));
    CHECK_OK(cadre_column_set(old, cadre_component_at(old, node, 0), 0, (uint32_t[]){1, 2, 3},
        children, 3));
    unsigned char bytes[1024];
    size_t size;
    CHECK_OK(cadre_save_memory(old, bytes, sizeof bytes, &size));
    CHECK_EQ(cadre_load_memory(world, bytes, size, NULL) == CADRE_OK, !refusal);
    if (refusal)
        CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, refusal);
    const cadre_entity all[] = {{node, 1}, {node, 2}, {node, 3}};
    CHECK_EQ(cadre_copy_entities(world, old, all, 3, NULL, NULL) == CADRE_OK, !refusal);
    CHECK_EQ(cadre_count(world, cadre_archetype_at(world, 0)), refusal ? 0 : 6);

    cadre_snapshot *const snapshot = cadre_snapshot_create(old);
    CHECK_EQ(cadre_snapshot_restore(world, snapshot), CADRE_ERROR_INCOMPATIBLE);
    cadre_snapshot_destroy(snapshot);
    close_world(old);
    close_world(world);
}

static void test_state_from_elsewhere_is_checked(void)
{
    check_arrival((uint32_t[]){2, 3, 0}, NULL);
    check_arrival((uint32_t[]){3, 3, 0},
        "in the save, Node 2's child cannot own Node 3, since Node 1's child does");
    check_arrival((uint32_t[]){2, 3, 1}, "cannot own Node 1, since Node 1's child owns an owner");
    check_arrival((uint32_t[]){0, 2, 0}, "which is itself");
}

static void test_an_opened_save_says_what_owns(void)
{
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    const WolfRef wolf = make_wolf(world, 2);
    static unsigned char bytes[4096];
    size_t size;
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    cadre_world *const opened = cadre_world_open_memory(bytes, size, NULL, NULL);
    const cadre_archetype wolves = cadre_archetype_find(opened, "Wolf");
    CHECK(cadre_component_describe(opened, cadre_component_at(opened, wolves, 0))->owns);
    CHECK(cadre_component_describe(opened, cadre_component_at(opened, wolves, 1))
              ->type->fields->owns);
    check_saves_as(opened, bytes, size);
    CHECK_OK(cadre_copy_entities(world, opened, &(cadre_entity){wolves, wolf.slot}, 1, NULL, NULL));
    CHECK(CADRE_COUNT(world, Item) == 4 && CADRE_COUNT(world, Brain) == 2);
    close_world(opened);
    close_world(world);
}

CADRE_STRUCT(Faint, CADRE_FIELD(NodeWeak, node, .owns = true));
CADRE_STRUCT(Stubborn, CADRE_FIELD(NodeRef, node, .on_delete = CADRE_RESTRICT));

static void test_refusals(void)
{
    const struct {
        cadre_component_desc desc;
        const char *message;
    } cases[] = {
        {{.type = CADRE_TYPE(int32_t), .owns = true}, "'child' has .owns, but holds no ref"},
        {{.type = CADRE_TYPE(NodeWeak), .owns = true}, "holds only weak references"},
        {{.type = CADRE_TYPE(Faint)}, "Faint.node has .owns, but holds only weak references"},
        {{.type = CADRE_TYPE(NodeRef), .on_delete = CADRE_RESTRICT, .owns = true},
            "Node.child: .owns contradicts CADRE_RESTRICT"},
        {{.type = CADRE_TYPE(Stubborn), .owns = true}, "node: .owns contradicts CADRE_RESTRICT"}};
    for (uint32_t i = 0; i < LENGTH(cases); i++)
        check_refused(nodes_with(cases[i].desc), CADRE_ERROR_SCHEMA, cases[i].message);

    const char *const no_entity = "its field 'hand' has .owns, but only an entity can be an owner";
    cadre_schema *schema = base_schema();
    CADRE_ADD_GLOBAL(schema, Gear);
    check_refused(schema, CADRE_ERROR_SCHEMA, no_entity);
    schema = base_schema();
    CADRE_ADD_EVENT(schema, Gear);
    check_refused(schema, CADRE_ERROR_SCHEMA, no_entity);
    cadre_world *const world = make_world(base_schema(), 1, NULL);
    Gear gear = {0};
    CHECK(CADRE_ROOT_ADD(world, Gear, &gear) != CADRE_OK);
    CHECK_CONTAINS(cadre_last_error(world)->message, no_entity);
    close_world(world);
}

static void test_making_survives(void)
{
    cadre_schema *const schema = base_schema();
    CADRE_ADD_SYSTEM(schema, rummage);
    check_making_survives(schema, 1);
}

int main(void)
{
    RUN(test_host_is_refused_at_once);
    RUN(test_circles);
    RUN(test_writes_in_place_go_back);
    RUN(test_deleting_a_part);
    RUN(test_parts_that_go_with_owners_need_no_index);
    RUN(test_finalizers);
    RUN(test_long_chains);
    RUN(test_systems_hand_over);
    RUN(test_parts_own_in_their_turn);
    RUN(test_who_may_overlap);
    RUN(test_epochs_start_again);
    RUN(test_a_lapsed_record_does_not_outlast_the_epochs);
    RUN(test_a_required_part_that_was_refused);
    RUN(test_the_limit_of_owning_components);
    RUN(test_validate_finds_a_second_owner);
    RUN(test_state_from_elsewhere_is_checked);
    RUN(test_an_opened_save_says_what_owns);
    RUN(test_refusals);
    RUN(test_making_survives);
    return 0;
}
