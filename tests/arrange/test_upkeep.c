/* The measure of scatter, and re-sorting between ticks. */
#include "check.h"

#include <math.h>

CADRE_REFS(Node, Edge);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_ARCHETYPE(Node,
    CADRE_REQUIRED(Vec2, place),
    CADRE_REQUIRED(uint32_t, seed),
    CADRE_REQUIRED(NodeRef, parent, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(EdgeRef, road, .on_delete = CADRE_CLEAR),
    CADRE_TAG(roaming));

CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(NodeRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(NodeRef, to, .on_delete = CADRE_CASCADE),
    CADRE_OPTIONAL(NodeRef, detour));

CADRE_EACH(roam, Node, CADRE_WRITE(place), CADRE_WRITE(seed), CADRE_WITH(roaming))
{
    *seed = *seed * 1664525U + 1013904223U;
    place->x += (float)(*seed >> 30) / 2 - 0.75F;
    place->y += (float)(*seed >> 28 & 3) / 2 - 0.75F;
}

CADRE_EACH(reroute, Edge, CADRE_WRITE(to), CADRE_READ(detour))
{
    *to = *detour;
}

#define SIDE 40
#define NODES (SIDE * SIDE)

typedef struct scene {
    cadre_world *world;
    int node_sorts, edge_sorts;
} scene;

static void count_sort(void *context, const uint32_t *new_slots, uint32_t count)
{
    (void)new_slots, (void)count;
    ++*(int *)context;
}

/* A grid whose nodes are in random order, with an edge from each node to the next in its row. */
static void make_scene(scene *made, uint32_t threads, test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Edge);
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_SYSTEM(schema, roam);
    CADRE_ADD_SYSTEM(schema, reroute);
    cadre_world *world = make_world(schema, threads, heap);
    rng random = {5};
    NodeRef last = {0};
    for (uint32_t i = 0; i < NODES; i++) {
        const uint32_t row = i / SIDE;
        const Vec2 place = {(float)(i % SIDE), (float)row};
        const uint32_t seed = rng_next(&random);
        const NodeRef node =
            CADRE_CREATE(world, Node, .place = place, .seed = seed, .parent = last);
        if (i % SIDE != 0)
            CADRE_CREATE(world, Edge, .from = last, .to = node);
        last = node;
    }
    CHECK_OK(CADRE_SORT(world, Node, CADRE_BY_VALUE(seed)));
    *made = (scene){.world = world};
    CHECK_OK(cadre_set_move_listener(world, CADRE_ARCHETYPE_OF(world, Node), count_sort,
        &made->node_sorts));
    CHECK_OK(cadre_set_move_listener(world, CADRE_ARCHETYPE_OF(world, Edge), count_sort,
        &made->edge_sorts));
}

static void tick_times(cadre_world *world, int count)
{
    for (int i = 0; i < count; i++)
        CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
}

static double scatter_of(cadre_world *world, const cadre_order *order)
{
    double scatter = -1;
    CHECK_OK(cadre_measure_scatter(world, CADRE_ARCHETYPE_OF(world, Node), order, &scatter));
    return scatter;
}

static void sorting_takes_scatter_to_zero(void)
{
    for (int i = 0; i < 5; i++) {
        scene made;
        make_scene(&made, 1, NULL);
        cadre_world *world = made.world;
        const cadre_component place = CADRE_COMPONENT_OF(world, Node, place);
        const cadre_component ends[] = {
            CADRE_COMPONENT_OF(world, Edge, from), CADRE_COMPONENT_OF(world, Edge, to)};
        const cadre_order orders[] = {{.kind = CADRE_ORDER_SPACE, .component = place},
            {.kind = CADRE_ORDER_VALUE, .component = place, .field = "y"},
            {.kind = CADRE_ORDER_PARENT, .component = CADRE_COMPONENT_OF(world, Node, parent)},
            {.kind = CADRE_ORDER_DEPTH, .component = CADRE_COMPONENT_OF(world, Node, parent)},
            {.kind = CADRE_ORDER_NEIGHBOURS, .components = ends, .component_count = 2}};
        const uint64_t hash = cadre_hash(world);
        CHECK(scatter_of(world, &orders[i]) > 0.8 && scatter_of(world, &orders[i]) <= 1);
        CHECK(cadre_hash(world) == hash);
        CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Node), &orders[i]));
        CHECK(scatter_of(world, &orders[i]) == 0);
        cadre_world_destroy(world);
    }
}

static void free_slots_are_scatter(void)
{
    scene made;
    make_scene(&made, 1, NULL);
    cadre_world *world = made.world;
    CHECK_OK(CADRE_UPKEEP_START(world, Node, CADRE_BY_SLOT(), 0.3));
    for (uint32_t slot = 1; slot <= NODES; slot += 4)
        CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){slot}));
    tick_times(world, 1);
    CHECK(scatter_of(world, NULL) == 0.25);
    CHECK_EQ(made.node_sorts, 0);
    for (uint32_t slot = 2; slot <= NODES; slot += 4)
        CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){slot}));
    tick_times(world, 3);
    CHECK(scatter_of(world, NULL) == 0);
    CHECK_EQ(made.node_sorts, 1);
    cadre_world_destroy(world);
}

static void start_following(cadre_world *world)
{
    CHECK_OK(CADRE_UPKEEP_START(world, Edge, CADRE_BY_REF(from), 0.2));
    CHECK_OK(CADRE_UPKEEP_START(world, Node, CADRE_BY_SPACE(place), 0.3));
}

static void edges_follow_nodes_in_the_same_tick(void)
{
    scene made;
    make_scene(&made, 1, NULL);
    cadre_world *world = made.world;
    CHECK_OK(CADRE_SORT_BY_REF(world, Edge, from));
    start_following(world);
    for (int round = 0; round < 2; round++) {
        tick_times(world, 1 + 5 * round);
        CHECK_EQ(made.node_sorts, 1);
        CHECK_EQ(made.edge_sorts, 2);
    }
    CHECK_OK(CADRE_UPKEEP_STOP(world, Node));
    CHECK_OK(CADRE_SORT(world, Node, CADRE_BY_VALUE(seed)));
    tick_times(world, 2);
    CHECK_EQ(made.node_sorts, 2);
    CHECK_EQ(made.edge_sorts, 3);
    cadre_world_destroy(world);
}

static void start_roaming(cadre_world *world)
{
    for (uint32_t slot = 1; slot <= NODES; slot++)
        CHECK_OK(CADRE_ADD(world, Node, roaming, (NodeRef){slot}));
    start_following(world);
}

#define TICKS 24

static void check_replay(cadre_world *world, const uint64_t hashes[TICKS])
{
    for (int i = 0; i < TICKS; i++) {
        CHECK_OK(cadre_tick(world));
        CHECK(cadre_hash(world) == hashes[i]);
    }
    CHECK_VALID(world);
}

static void upkeep_replays_exactly(void)
{
    scene made;
    make_scene(&made, 1, NULL);
    cadre_world *world = made.world;
    start_roaming(world);
    tick_times(world, 3);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    cadre_world *clone = cadre_world_clone(world, NULL);
    CHECK(snapshot && clone);
    CHECK_OK(cadre_save(world, "upkeep.save"));

    uint64_t hashes[TICKS];
    made.node_sorts = 0;
    for (int i = 0; i < TICKS; i++) {
        CHECK_OK(cadre_tick(world));
        hashes[i] = cadre_hash(world);
    }
    const int sorts = made.node_sorts;
    CHECK(sorts >= 2 && sorts <= TICKS / 2);

    check_replay(clone, hashes);
    CHECK_EQ(made.node_sorts, sorts);
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    check_replay(world, hashes);

    scene other;
    make_scene(&other, 3, NULL);
    start_following(other.world);
    CHECK_OK(cadre_load(other.world, "upkeep.save"));
    check_replay(other.world, hashes);

    CHECK_EQ(remove("upkeep.save"), 0);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(other.world);
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
}

static void a_tangle_is_left_alone(void)
{
    test_heap heap = {0};
    scene made;
    make_scene(&made, 1, &heap);
    cadre_world *world = made.world;
    rng random = {6};
    for (int i = 0; i < 10 * NODES; i++) {
        const NodeRef from = {1 + rng_below(&random, NODES)};
        const NodeRef to = {1 + rng_below(&random, NODES)};
        CADRE_CREATE(world, Edge, .from = from, .to = to);
    }
    CHECK_OK(CADRE_UPKEEP_START(world, Node, CADRE_BY_NEIGHBOURS(Edge, from, to), 0.3));
    tick_times(world, 3);
    const size_t calls = heap.calls;
    for (int i = 0; i < 3; i++)
        CHECK_OK(cadre_tick(world));
    CHECK_EQ(heap.calls, calls); /* not even planned again */
    CHECK_EQ(made.node_sorts, 0);

    for (uint32_t slot = NODES; slot <= CADRE_COUNT(world, Edge); slot++)
        CHECK_OK(CADRE_SET(world, Edge, to, (EdgeRef){slot},
            *CADRE_GET(world, Edge, from, (EdgeRef){slot})));
    tick_times(world, 3);
    CHECK_EQ(made.node_sorts, 1);
    cadre_world_destroy(world);
}

static void references_written_by_systems_are_noticed(void)
{
    scene made;
    make_scene(&made, 1, NULL);
    cadre_world *world = made.world;
    CHECK_OK(CADRE_UPKEEP_START(world, Node, CADRE_BY_NEIGHBOURS(Edge, from, to), 0.3));
    tick_times(world, 3);
    CHECK_EQ(made.node_sorts, 1);
    for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Edge); slot++) {
        const uint32_t from = CADRE_GET(world, Edge, from, (EdgeRef){slot})->slot;
        const NodeRef opposite = {1 + (from - 1 + NODES / 2) % NODES};
        CHECK_OK(CADRE_SET(world, Edge, detour, (EdgeRef){slot}, opposite));
    }
    tick_times(world, 1);
    CHECK_EQ(made.node_sorts, 2);
    cadre_world_destroy(world);
}

static void a_failed_upkeep_is_tried_again(void)
{
    test_heap heap = {.stay_failed = true};
    scene made;
    make_scene(&made, 1, &heap);
    cadre_world *world = made.world;
    tick_times(world, 2);
    CHECK_OK(CADRE_UPKEEP_START(world, Node, CADRE_BY_PARENT(parent), 0));
    const uint64_t hash = cadre_hash(world);
    heap.fail_at = heap.calls + 1;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_MEMORY);
    CHECK_ERROR(world, CADRE_ERROR_MEMORY, "cannot keep Node arranged");
    heap.fail_at = 0;
    heap.stay_failed = false;
    CHECK(cadre_hash(world) == hash);
    tick_times(world, 3);
    CHECK_EQ(made.node_sorts, 1);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

static uint64_t rank_by_slot(void *context, uint32_t slot, const void *value)
{
    (void)context, (void)value;
    return slot;
}

static void bad_rules_are_refused(void)
{
    scene made;
    make_scene(&made, 1, NULL);
    cadre_world *world = made.world;
    const double thresholds[] = {-0.1, 1.5, NAN};
    for (int i = 0; i < 3; i++) {
        CHECK(CADRE_UPKEEP_START(world, Node, CADRE_BY_SPACE(place), thresholds[i]) != CADRE_OK);
        CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "threshold");
    }
    CHECK(CADRE_UPKEEP_START(world, Node, CADRE_BY_RANK(seed, rank_by_slot), 0.5) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "keep the key in a component");
    CHECK_EQ(CADRE_UPKEEP_START(world, Node, CADRE_BY_REF(parent), 0.5), CADRE_ERROR_CYCLE);
    CHECK_OK(CADRE_UPKEEP_START(world, Edge, CADRE_BY_REF(from), 1));
    CHECK(CADRE_UPKEEP_START(world, Node, CADRE_BY_REF(road), 0.5) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE, "never settle");
    CHECK_EQ(CADRE_MEASURE_SCATTER(world, Node, CADRE_BY_SLOT(), NULL), CADRE_ERROR_ARGUMENT);
    tick_times(world, 2);
    CHECK_EQ(made.node_sorts + made.edge_sorts, 0);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(sorting_takes_scatter_to_zero);
    RUN(free_slots_are_scatter);
    RUN(edges_follow_nodes_in_the_same_tick);
    RUN(upkeep_replays_exactly);
    RUN(a_tangle_is_left_alone);
    RUN(references_written_by_systems_are_noticed);
    RUN(a_failed_upkeep_is_tried_again);
    RUN(bad_rules_are_refused);
    return 0;
}
