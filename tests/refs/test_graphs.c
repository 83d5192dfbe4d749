/* Chains, cycles, holders and hierarchies, and what reaping them costs. */
#include "check.h"

CADRE_REFS(Node, Edge);
CADRE_OWNED_LIST(Nodes, NodeRef);
CADRE_STRUCT(Ends, CADRE_FIELD(NodeRef, from), CADRE_FIELD(NodeRef, to));

/* Counts the visits that reaping pays it. */
typedef struct Probe {
    NodeRef node;
} Probe;

static uint32_t probes_traced;

static void probe_trace(void *value, cadre_tracer *tracer)
{
    probes_traced++;
    CADRE_TRACE(tracer, Node, &((Probe *)value)->node, 1);
}

CADRE_OPAQUE(Probe, .target = "Node", .trace = probe_trace);

CADRE_ARCHETYPE(Node,
    CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CASCADE),
    CADRE_OPTIONAL(NodeRef, pin, .sparse = true),
    CADRE_FINALIZER(char, closing));
CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(Ends, ends, .on_delete = CADRE_CASCADE),
    CADRE_OPTIONAL(Nodes, via, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Probe, probe, .on_delete = CADRE_CLEAR));

static cadre_schema *graph_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_ARCHETYPE(schema, Edge);
    return schema;
}

static void add_nodes(cadre_world *world, uint32_t count)
{
    CHECK_OK(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Node), count, NULL, NULL));
}

static cadre_world *make_nodes(uint32_t count, test_heap *heap)
{
    cadre_world *const world = make_world(graph_schema(), 1, heap);
    add_nodes(world, count);
    return world;
}

static void adopt(cadre_world *world, uint32_t child, uint32_t parent)
{
    CHECK_OK(CADRE_SET(world, Node, parent, (NodeRef){child}, (NodeRef){parent}));
}

static cadre_archetype_info nodes_info(cadre_world *world)
{
    return cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Node));
}

static void check_list(NodeList list, const char *digits)
{
    CHECK(list.refs != NULL);
    CHECK_EQ(list.count, strlen(digits));
    for (uint32_t i = 0; i < list.count; i++)
        CHECK_EQ(list.refs[i].slot, digits[i] - '0');
}

/* Chains `count` nodes in random order from slot 1, and returns the last. */
static NodeRef make_chain(cadre_world *world, uint32_t count)
{
    uint32_t *const order = malloc(count * sizeof *order);
    CHECK(order != NULL);
    rng random = {7};
    order[0] = 1;
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t at = 1 + rng_below(&random, i);
        order[i] = i + 1;
        const uint32_t displaced = order[at];
        order[at] = i + 1;
        order[i] = displaced;
    }
    const cadre_component parent = CADRE_COMPONENT_OF(world, Node, parent);
    for (uint32_t i = 1; i < count; i++)
        CHECK_OK(cadre_set(world, parent, 0, order[i], &order[i - 1]));
    const NodeRef last = {order[count - 1]};
    free(order);
    return last;
}

static void last_link_keeps_a_long_chain(void)
{
    cadre_world *const world = make_nodes(50000, NULL);
    const NodeRef last = make_chain(world, 50000);
    const NodeList order = CADRE_PARENTS_FIRST(world, Node, parent);
    CHECK(order.count == 50000 && order.refs[49999].slot == last.slot);
    CHECK_OK(CADRE_ADD(world, Node, closing, last));
    CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){1}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(nodes_info(world).deleting, 50000);
    CHECK_OK(CADRE_REMOVE(world, Node, closing, last));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(nodes_info(world).deleting, 0);
    cadre_world_destroy(world);
}

static void cycles_go_together(void)
{
    cadre_world *const world = make_nodes(6, NULL);
    adopt(world, 1, 1);
    adopt(world, 2, 3);
    adopt(world, 3, 2);
    for (uint32_t slot = 4; slot <= 6; slot++)
        CHECK_OK(CADRE_SET(world, Node, pin, (NodeRef){slot}, (NodeRef){4 + slot % 3}));
    for (uint32_t slot = 1; slot <= 5; slot += slot == 2 ? 2U : 1U)
        CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){slot}));
    CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    CHECK_EQ(nodes_info(world).deleting, 2);
    CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){6}));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(nodes_info(world).count + nodes_info(world).deleting, 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

/* How many values reaping reads for a deletion and a write, once the index exists. */
static uint32_t visits_among(uint32_t count)
{
    cadre_world *const world = make_nodes(count, NULL);
    for (uint32_t slot = 1; slot <= count; slot++)
        CADRE_CREATE(world, Edge, .probe = CADRE_SOME({{slot}}));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Edge)).index_bytes, 0);
    CHECK_EQ(nodes_info(world).index_bytes, 0);
    for (uint32_t slot = 1; slot <= 3; slot++) {
        probes_traced = 0;
        CADRE_EDIT(world, Edge, probe, (EdgeRef){9})->node.slot = slot;
        CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){slot}));
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET(world, Edge, probe, (EdgeRef){9})->node.slot, 0);
    }
    const uint32_t visits = probes_traced;
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(probes_traced, visits);
    cadre_world_destroy(world);
    return visits;
}

static void reaping_costs_what_changed(void)
{
    CHECK_EQ(visits_among(30000), visits_among(2000));
}

static void holders_follow_changes(void)
{
    cadre_world *const world = make_nodes(9, NULL);
    const NodeRef root = {5};
    check_list(CADRE_GET_HOLDERS(world, Node, parent, root), "");
    adopt(world, 7, 5);
    adopt(world, 2, 5);
    adopt(world, 9, 5);
    check_list(CADRE_GET_HOLDERS(world, Node, parent, root), "279");
    adopt(world, 7, 1);
    check_list(CADRE_GET_HOLDERS(world, Node, parent, (NodeRef){1}), "7");
    adopt(world, 7, 5);
    adopt(world, 1, 5);
    CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){9}));
    check_list(CADRE_GET_HOLDERS(world, Node, parent, root), "127");
    const NodeRef nobody = {0};
    check_list(CADRE_GET_HOLDERS(world, Node, parent, nobody), "");

    Nodes via = {0};
    CHECK_OK(CADRE_PUSH(Nodes, &via, root));
    CHECK_OK(CADRE_PUSH(Nodes, &via, root));
    CADRE_CREATE(world, Edge, .ends = {root, {1}}, .via = CADRE_SOME(via));
    CHECK_EQ(CADRE_GET_HOLDERS(world, Edge, via, root).count, 1);
    CHECK_EQ(CADRE_GET_HOLDERS_BY(world, Edge, ends, from, Node, root).count, 1);
    CHECK_EQ(CADRE_GET_HOLDERS_BY(world, Edge, ends, to, Node, root).count, 0);
    CHECK_VALID(world);

    CHECK(!CADRE_GET_HOLDERS(world, Node, parent, (NodeRef){10}).refs);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Node 10");
    CHECK(!cadre_get_holders(world, CADRE_COMPONENT_OF(world, Edge, ends), NULL, 1).items);
    CHECK(!cadre_get_holders(world, CADRE_COMPONENT_OF(world, Edge, ends), "form", 1).items);
    CHECK_CONTAINS(cadre_last_error(world)->message, "from");
    CHECK(!cadre_get_holders(world, (cadre_component){0}, NULL, 1).items);
    CHECK(!cadre_get_holders(NULL, (cadre_component){0}, NULL, 1).items);
    cadre_world_destroy(world);
}

/* They join an index that exists already, out of order, and too many to sort by insertion. */
static void many_holders_come_in_slot_order(void)
{
    const uint32_t count = 200;
    cadre_world *const world = make_nodes(count + 1, NULL);
    const NodeRef root = {1};
    check_list(CADRE_GET_HOLDERS(world, Node, parent, root), "");
    for (uint32_t i = 0; i < count; i++) {
        adopt(world, 2 + i * 37 % count, root.slot);
        check_list(CADRE_GET_HOLDERS(world, Node, parent, (NodeRef){2}), "");
    }
    const NodeList children = CADRE_GET_HOLDERS(world, Node, parent, root);
    CHECK_EQ(children.count, count);
    for (uint32_t i = 0; i < count; i++)
        CHECK_EQ(children.refs[i].slot, i + 2);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_list_stands_while_it_is_walked(void)
{
    test_heap heap = {0};
    cadre_world *const world = make_nodes(41, &heap);
    for (uint32_t slot = 2; slot <= 41; slot++)
        adopt(world, slot, 1);
    const NodeList children = CADRE_GET_HOLDERS(world, Node, parent, (NodeRef){1});
    for (uint32_t i = 0; i < children.count; i++) {
        const NodeRef child = children.refs[i];
        CHECK_EQ(child.slot, i + 2);
        const uint32_t brood = i == 20 ? 3000 : 30;
        for (uint32_t made = 0; made < brood; made++)
            CADRE_CREATE(world, Node, .parent = CADRE_SOME({made == 0 ? 1 : child.slot}));
        CHECK_OK(CADRE_DELETE(world, Node, child));
        CHECK_EQ(CADRE_GET_HOLDERS(world, Node, parent, child).count, brood - 1);
    }
    CHECK_VALID(world);
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Node), 41);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

/* Each node moves to the next parent, after checking that its present one lists it. */
CADRE_EACH(rotate, Node, CADRE_WRITE(parent), CADRE_HOLDERS(Node, parent, children))
{
    const NodeList siblings = CADRE_HOLDERS_OF(children, *parent);
    CHECK_EQ(siblings.count, 200);
    CHECK_EQ(siblings.refs[(self.slot - 11) / 10].slot, self.slot);
    parent->slot = parent->slot % 10 + 1;
}

static void holders_in_systems(void)
{
    cadre_schema *const schema = graph_schema();
    CADRE_ADD_SYSTEM(schema, rotate, .grain = 128);
    CADRE_ADD_SYSTEM(schema, rotate);
    cadre_world *const world = make_world(schema, 2, NULL);
    add_nodes(world, 2010);
    for (uint32_t slot = 11; slot <= 2010; slot++)
        adopt(world, slot, slot % 10 + 1);
    for (int tick = 0; tick < 3; tick++)
        CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET(world, Node, parent, (NodeRef){20})->slot, 7);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void holders_as_data(void)
{
    cadre_schema *const schema = graph_schema();
    CADRE_ADD_GLOBAL(schema, Ends);
    cadre_world *const world = make_world(schema, 1, NULL);
    add_nodes(world, 3);
    NodeRef node = {1};
    adopt(world, 2, 1);
    adopt(world, 3, 1);
    CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){2}));
    CADRE_CREATE(world, Edge, .ends.to = node);
    CADRE_GET_GLOBAL(world, Ends)->from = node;
    CHECK_OK(CADRE_ROOT_ADD(world, NodeRef, &node, .name = "cursor"));

    cadre_holder holders[5] = {0};
    uint32_t count;
    CHECK_OK(CADRE_LIST_HOLDERS(world, Node, node, NULL, 0, &count));
    CHECK_EQ(count, 5);
    CHECK_OK(CADRE_LIST_HOLDERS(world, Node, node, holders, 5, &count));
    CHECK(holders[0].slot == 3 && !holders[0].deleting && holders[0].rule == CADRE_CASCADE);
    CHECK(holders[1].slot == 2 && holders[1].deleting);
    CHECK_EQ(holders[2].component.id, CADRE_COMPONENT_OF(world, Edge, ends).id);
    CHECK(strcmp(holders[2].name, "Edge") == 0 && strcmp(holders[2].field, "to") == 0);
    CHECK(holders[3].kind == CADRE_HOLDER_GLOBAL && holders[3].rule == CADRE_RESTRICT);
    CHECK(holders[4].kind == CADRE_HOLDER_ROOT && strcmp(holders[4].name, "cursor") == 0);
    CHECK_EQ(CADRE_LIST_HOLDERS(world, Node, (NodeRef){4}, holders, 5, &count),
        CADRE_ERROR_REFERENCE);
    CHECK_EQ(CADRE_LIST_HOLDERS(world, Node, node, NULL, 5, &count), CADRE_ERROR_ARGUMENT);
    cadre_world_destroy(world);
}

CADRE_SYSTEM(hear, CADRE_RECEIVES(Ends, ends))
{
    CHECK_EQ(ends.count, 2);
}

static void a_queued_event_is_a_holder(void)
{
    cadre_schema *const schema = graph_schema();
    CADRE_ADD_EVENT(schema, Ends);
    CADRE_ADD_SYSTEM(schema, hear);
    cadre_world *const world = make_world(schema, 1, NULL);
    add_nodes(world, 2);
    const NodeRef node = {1};
    CHECK_OK(CADRE_EMIT(world, Ends, (Ends){.from = {2}}));
    CHECK_OK(CADRE_EMIT(world, Ends, (Ends){.to = node}));

    cadre_holder holder;
    uint32_t count;
    CHECK_OK(CADRE_LIST_HOLDERS(world, Node, node, &holder, 1, &count));
    CHECK_EQ(count, 1);
    CHECK(holder.kind == CADRE_HOLDER_EVENT && holder.rule == CADRE_RESTRICT);
    CHECK(strcmp(holder.name, "Ends") == 0 && strcmp(holder.field, "to") == 0);
    CHECK(holder.index == 1 && holder.slot == 0);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_LIST_HOLDERS(world, Node, node, &holder, 1, &count));
    CHECK_EQ(count, 0);
    cadre_world_destroy(world);
}

static void parents_come_first(void)
{
    cadre_world *const world = make_nodes(7, NULL);
    adopt(world, 1, 6);
    adopt(world, 2, 4);
    adopt(world, 3, 1);
    adopt(world, 7, 6);
    check_list(CADRE_PARENTS_FIRST(world, Node, parent), "4256137");
    adopt(world, 5, 3);
    check_list(CADRE_PARENTS_FIRST(world, Node, parent), "4261357");
    CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){4}));
    check_list(CADRE_PARENTS_FIRST(world, Node, parent), "261357");

    adopt(world, 6, 3);
    CHECK(!CADRE_PARENTS_FIRST(world, Node, parent).refs);
    CHECK_ERROR(world, CADRE_ERROR_CYCLE, "1 -> 6 -> 3 -> 1");
    CHECK(!cadre_parents_first(world, CADRE_COMPONENT_OF(world, Edge, ends), "to").items);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Edge.ends.to");
    cadre_world_destroy(world);
}

/* Gives the hash of a world in which each step was repeated if it lacked memory. */
static uint64_t reap_with_failure(size_t call, bool *failed)
{
    test_heap heap = {0};
    cadre_world *const world = make_nodes(600, &heap);
    NodeRef last = make_chain(world, 40);
    CHECK_OK(CADRE_SET(world, Node, pin, (NodeRef){500}, (NodeRef){3}));
    for (uint32_t slot = 1; slot <= 400; slot++)
        CADRE_CREATE(world, Edge, .ends = {{slot}, {slot + 1}},
            .probe = CADRE_SOME({{1 + slot % 50}}));
    CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){1}));

    heap.fail_at = heap.calls + call;
    if (CADRE_ROOT_ADD(world, NodeRef, &last, .on_delete = CADRE_CLEAR) == CADRE_ERROR_MEMORY)
        CHECK_OK(CADRE_ROOT_ADD(world, NodeRef, &last, .on_delete = CADRE_CLEAR));
    if (!CADRE_PARENTS_FIRST(world, Node, parent).refs)
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "memory");
    if (!CADRE_GET_HOLDERS_BY(world, Edge, ends, to, Node, last).refs)
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "memory");
    const cadre_status status = cadre_flush(world);
    heap.fail_at = 0;
    CHECK_VALID(world);
    if (status != CADRE_ERROR_DANGLING) {
        CHECK_EQ(status, CADRE_ERROR_MEMORY);
        CHECK_EQ(nodes_info(world).count + nodes_info(world).deleting, 600);
        CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
    }
    const uint64_t hash = cadre_hash(world) + last.slot;
    *failed = heap.failures != 0;
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
    return hash;
}

static void failing_allocations_free_nothing(void)
{
    bool failed;
    const uint64_t wanted = reap_with_failure(1000000, &failed);
    size_t call = 0;
    do
        CHECK(reap_with_failure(++call, &failed) == wanted);
    while (failed);
    CHECK(call > 20);
}

int main(void)
{
    RUN(last_link_keeps_a_long_chain);
    RUN(cycles_go_together);
    RUN(reaping_costs_what_changed);
    RUN(holders_follow_changes);
    RUN(many_holders_come_in_slot_order);
    RUN(a_list_stands_while_it_is_walked);
    RUN(holders_in_systems);
    RUN(holders_as_data);
    RUN(a_queued_event_is_a_holder);
    RUN(parents_come_first);
    RUN(failing_allocations_free_nothing);
    return 0;
}
