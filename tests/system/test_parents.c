/* Systems that visit parents first: their order, circles, extreme shapes, and failures. */
#include "check.h"

CADRE_REFS(Node);
CADRE_STRUCT(Trail, CADRE_FIELD(uint64_t, digits));

CADRE_ARCHETYPE(Node,
    CADRE_REQUIRED(uint32_t, depth),
    CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(NodeRef, twin, .owns = true),
    CADRE_OPTIONAL(uint32_t, glow),
    CADRE_OPTIONAL(uint32_t, rare, .sparse = true),
    CADRE_TAG(hidden, .tracked = true));

CADRE_EACH(measure, Node, CADRE_WRITE(depth), CADRE_FROM_PARENT(parent, depth, above),
    CADRE_WITHOUT(hidden))
{
    *depth = above ? *above + 1 : 1;
}

CADRE_EACH(trace, Node, CADRE_FROM_PARENT(parent, depth, above), CADRE_WRITE_GLOBAL(Trail, trail),
    CADRE_WITHOUT(hidden))
{
    trail->digits = trail->digits * 10 + self.slot;
}

CADRE_EACH(trace_hidden, Node, CADRE_FROM_PARENT(parent, depth, above), CADRE_ADDED(hidden),
    CADRE_WRITE_GLOBAL(Trail, trail))
{
    trail->digits = trail->digits * 10 + self.slot;
}

CADRE_EACH(shine, Node, CADRE_MAYBE_WRITE(glow), CADRE_WRITE(rare),
    CADRE_FROM_PARENT(parent, glow, lit), CADRE_FROM_PARENT(parent, rare, inherited))
{
    if (glow)
        *glow = lit ? *lit + 1 : 100;
    *rare = inherited ? *inherited + 1 : 200;
}

/* Each climbs to its grandparent. */
CADRE_EACH(climb, Node, CADRE_WRITE(parent), CADRE_FROM_PARENT(parent, parent, grandparent))
{
    if (grandparent)
        *parent = *grandparent;
}

CADRE_EACH(prune, Node, CADRE_READ(glow), CADRE_COMMANDS(Node, nodes))
{
    CADRE_DELETE(nodes, Node, self);
}

CADRE_EACH(nose, Node, CADRE_WRITE(depth), CADRE_FROM_PARENT(parent, depth, above),
    CADRE_LOOKUP(Node, depth, depths))
{
}

CADRE_EACH(mirror, Node, CADRE_WRITE_VIA(twin, Node, depth),
    CADRE_FROM_PARENT(parent, depth, above))
{
}

CADRE_EACH(torn, Node, CADRE_FROM_PARENT(parent, depth, one), CADRE_FROM_PARENT(twin, depth, other))
{
}

static cadre_schema *begin(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_GLOBAL(schema, Trail);
    return schema;
}

static NodeRef node(uint32_t slot)
{
    return (NodeRef){slot};
}

static void adopt(cadre_world *world, uint32_t child, uint32_t parent)
{
    CHECK_OK(CADRE_SET(world, Node, parent, node(child), node(parent)));
}

/* Digit i of `parents` is the parent of slot i + 1. */
static cadre_world *make_tree(cadre_schema *schema, const char *parents)
{
    cadre_world *world = make_world(schema, 2, NULL);
    for (uint32_t i = 0; parents[i]; i++)
        CADRE_CREATE(world, Node, .depth = 50);
    for (uint32_t i = 0; parents[i]; i++) {
        if (parents[i] != '0')
            adopt(world, i + 1, (uint32_t)(parents[i] - '0'));
    }
    return world;
}

static uint64_t trail_of_tick(cadre_world *world)
{
    CADRE_GET_GLOBAL(world, Trail)->digits = 0;
    CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    return CADRE_GET_GLOBAL(world, Trail)->digits;
}

static uint32_t depth_of(cadre_world *world, uint32_t slot)
{
    return *CADRE_GET(world, Node, depth, node(slot));
}

static void the_order_is_by_depth_and_then_by_slot(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, trace);
    cadre_world *world = make_tree(schema, "46063023");
    CHECK_EQ(trail_of_tick(world), 36245817);
    adopt(world, 6, 5);
    CHECK_EQ(trail_of_tick(world), 35862417);
    CHECK_OK(CADRE_ADD(world, Node, hidden, node(6)));
    CHECK_EQ(trail_of_tick(world), 3582417);
    adopt(world, 4, 0);
    CHECK_OK(CADRE_REMOVE(world, Node, parent, node(7)));
    CHECK_EQ(trail_of_tick(world), 3471582);
    cadre_world_destroy(world);
}

static void changes_are_visited_in_that_order_too(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, trace_hidden);
    cadre_world *world = make_tree(schema, "2340");
    CHECK_OK(CADRE_ADD(world, Node, hidden, node(1)));
    CHECK_OK(CADRE_ADD(world, Node, hidden, node(3)));
    adopt(world, 4, 1);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_CYCLE);
    adopt(world, 4, 0);
    CHECK_EQ(trail_of_tick(world), 31);
    CHECK_EQ(trail_of_tick(world), 0);
    CHECK_OK(CADRE_ADD(world, Node, hidden, node(2)));
    CHECK_EQ(trail_of_tick(world), 2);
    cadre_world_destroy(world);
}

static void a_parent_that_is_not_visited_is_read_as_it_is(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, prune);
    CADRE_ADD_SYSTEM(schema, measure);
    cadre_world *world = make_tree(schema, "01204");
    CHECK_OK(CADRE_ADD(world, Node, hidden, node(2)));
    CHECK_OK(CADRE_SET(world, Node, glow, node(4), 1));
    CHECK_OK(cadre_tick(world));
    CHECK(depth_of(world, 1) == 1 && depth_of(world, 2) == 50 && depth_of(world, 3) == 51);
    CHECK_EQ(depth_of(world, 5), 51); /* its parent was deleting */
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(depth_of(world, 5), 1);
    cadre_world_destroy(world);
}

static void a_parent_without_the_value_gives_null(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, shine);
    cadre_world *world = make_tree(schema, "23450");
    for (uint32_t i = 1; i <= 4; i++) {
        CHECK_OK(CADRE_SET(world, Node, rare, node(i), 0));
        if (i != 3)
            CHECK_OK(CADRE_SET(world, Node, glow, node(i), 0));
    }
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Node, rare, node(1)), 203);
    CHECK_EQ(*CADRE_GET(world, Node, glow, node(1)), 101);
    CHECK_EQ(*CADRE_GET(world, Node, glow, node(4)), 100);
    cadre_world_destroy(world);
}

static void a_body_may_change_its_parent(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, climb);
    CADRE_ADD_SYSTEM(schema, trace);
    cadre_world *world = make_tree(schema, "23450");
    CHECK_EQ(trail_of_tick(world), 51234);
    CHECK_EQ(trail_of_tick(world), 51234);
    cadre_world_destroy(world);
}

static void a_circle_is_named_and_nothing_is_visited(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, measure);
    cadre_world *world = make_tree(schema, "45230");
    CHECK_OK(cadre_tick(world));
    adopt(world, 2, 4);
    for (int again = 0; again < 2; again++) {
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_CYCLE);
        CHECK_ERROR(world, CADRE_ERROR_CYCLE,
            "system measure: it cannot visit parents first, for 'parent' makes the circle "
            "Node 2 -> Node 4 -> Node 3 -> Node 2");
        CHECK_EQ(depth_of(world, 1), 5);
        CHECK_VALID(world);
    }
    /* One that no visited entity lies on, or below, does not matter. */
    for (uint32_t i = 1; i <= 4; i++)
        CHECK_OK(CADRE_ADD(world, Node, hidden, node(i)));
    CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    adopt(world, 3, 5);
    CHECK_OK(CADRE_REMOVE(world, Node, hidden, node(2)));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(depth_of(world, 2), 5);
    adopt(world, 5, 5);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_CYCLE);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE, "circle Node 5 -> Node 5");
    cadre_world_destroy(world);
}

static void a_long_chain_takes_no_stack(void)
{
    const uint32_t length = 100000;
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, measure);
    cadre_world *world = make_world(schema, 2, NULL);
    for (uint32_t i = 0; i < length; i++)
        CADRE_CREATE(world, Node, .parent = CADRE_SOME(node(i)));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(depth_of(world, length), length);
    adopt(world, 1, length);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_CYCLE);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE, "Node 99994 -> (99992 more) -> Node 1");
    for (uint32_t i = 1; i <= length; i++)
        adopt(world, i, i < length ? i + 1 : 0);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(depth_of(world, 1), length);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void it_splits_unless_the_column_is_reached_another_way(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, measure);
    CADRE_ADD_SYSTEM(schema, shine);
    CADRE_ADD_SYSTEM(schema, climb);
    CADRE_ADD_SYSTEM(schema, nose);
    CADRE_ADD_SYSTEM(schema, mirror);
    cadre_world *world = make_tree(schema, "");
    for (uint32_t i = 0; i < 5; i++)
        CHECK_EQ(cadre_system_describe(world, i).splits, i < 3);
    CHECK_OK(cadre_tick(world));
    cadre_world_destroy(world);

    schema = begin();
    CADRE_ADD_SYSTEM(schema, torn);
    check_refused(schema, CADRE_ERROR_SCHEMA, "by both 'parent' and 'twin'");
}

static cadre_schema *measuring(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, measure, .grain = 16);
    return schema;
}

/* A binary heap. */
static cadre_world *make_heap(uint32_t count, test_heap *heap)
{
    cadre_world *world = make_world(measuring(), 1, heap);
    for (uint32_t slot = 1; slot <= count; slot++)
        CADRE_CREATE(world, Node, .parent = CADRE_SOME(node(slot / 2)));
    return world;
}

static void each_failed_allocation_is_survived(void)
{
    check_making_survives(measuring(), 2);
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_world *world = make_heap(300, &heap);
        heap.fail_at = heap.calls + call;
        for (uint32_t round = 0; round < 2; round++) {
            const size_t before = heap.failures;
            if (cadre_tick(world) != CADRE_OK) {
                CHECK(heap.failures != before && depth_of(world, 300) == round * 9);
                CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
                CHECK_OK(cadre_tick(world));
            }
            CHECK_EQ(depth_of(world, 300), round == 0 ? 9 : 3);
            CHECK_VALID(world);
            adopt(world, 150, 1);
        }
        failures = heap.failures;
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
    }
}

static void keeping_the_order_allocates_nothing_and_returns_a_burst(void)
{
    test_heap heap = {0};
    cadre_world *world = make_heap(4000, &heap);
    CHECK_OK(cadre_tick(world));
    const size_t built = heap.bytes;
    for (uint32_t tick = 0; tick < 300; tick++)
        CHECK_OK(cadre_tick(world));
    CHECK(heap.bytes + 4000 * 8 < built);
    size_t calls = 0;
    for (uint32_t tick = 0; tick < 20; tick++) {
        calls = tick == 4 ? heap.calls : calls;
        adopt(world, 1000, 1 + tick % 2);
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(depth_of(world, 4000), 4 + tick % 2);
    }
    CHECK_EQ(heap.calls, calls);
    cadre_world_destroy(world);
}

static void the_order_counts_as_an_index(void)
{
    test_heap heap = {0};
    cadre_world *world = make_heap(4000, &heap);
    const cadre_archetype nodes = CADRE_ARCHETYPE_OF(world, Node);
    CHECK_OK(cadre_flush(world));
    const size_t held = heap.bytes;
    const cadre_archetype_info before = cadre_archetype_describe(world, nodes);
    CHECK_OK(cadre_tick(world));
    const cadre_archetype_info after = cadre_archetype_describe(world, nodes);
    CHECK(after.index_bytes - before.index_bytes > 4000 * 24);
    const size_t told =
        after.index_bytes + after.query_bytes - before.index_bytes - before.query_bytes;
    CHECK(told <= heap.bytes - held && heap.bytes - held < told + 64);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(the_order_is_by_depth_and_then_by_slot);
    RUN(changes_are_visited_in_that_order_too);
    RUN(a_parent_that_is_not_visited_is_read_as_it_is);
    RUN(a_parent_without_the_value_gives_null);
    RUN(a_body_may_change_its_parent);
    RUN(a_circle_is_named_and_nothing_is_visited);
    RUN(a_long_chain_takes_no_stack);
    RUN(it_splits_unless_the_column_is_reached_another_way);
    RUN(each_failed_allocation_is_survived);
    RUN(the_order_counts_as_an_index);
    RUN(keeping_the_order_allocates_nothing_and_returns_a_burst);
    return 0;
}
