/* A topological sort. Its nodes are the systems, then a start and an end for each partition, so
 * that a constraint is one arc and also holds through a partition that is empty. */
#include "schedule/order.h"

#include "base/bits.h"
#include "schema/namesakes.h"

typedef struct order_arc {
    uint32_t from, to;
    uint32_t next; /* the next arc from the same node, or CDR_NONE */
} order_arc;

typedef struct order_node {
    uint32_t first_arc;
    uint32_t waits; /* arcs from nodes that have not been placed */
    uint32_t cause; /* in the search for a cycle: one of those nodes */
} order_node;

typedef struct order_graph {
    cdr_system_order *order;
    const cdr_model *model;
    cdr_arena scratch;
    order_node *nodes;
    uint32_t node_count;
    CDR_ARRAY(order_arc) arcs;
    bool observers; /* whether this pass heeds the constraints on them */
    cadre_error *error;
} order_graph;

uint32_t cdr_find_partition(const cdr_system_order *order, cdr_name name, cadre_error *error)
{
    const uint32_t found = cdr_name_index_find(&order->partition_index, 0, name);
    if (found == CDR_NONE && error) {
        cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
        for (uint32_t i = 0; i < order->partition_count; i++)
            cdr_nearest_offer(&nearest, order->partition_names[i]);
        cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no partition '%.*s'",
            (int)CDR_MIN(name.length, sizeof error->message), name.text);
        cdr_nearest_suggest(&nearest, error);
    }
    return found;
}

static cadre_status order_declare(cdr_system_order *order, cdr_arena *arena, const char *text,
    uint32_t *partition, cadre_error *error)
{
    const char *list = text;
    cdr_name name;
    if (!cdr_names_next(&list, &name) || name.length == 0 || name.length != strlen(text))
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
            "'%s' cannot name a partition: it is empty, or has a comma or a space at an end", text);
    const uint32_t *const found =
        cdr_name_index_add(&order->partition_index, arena, 0, name, order->partition_count);
    if (!found)
        return CDR_NO_MEMORY(error, "ordering systems");
    *partition = *found;
    if (*partition == order->partition_count)
        order->partition_names[order->partition_count++] = text;
    return CADRE_OK;
}

/* The partition's end is the node after this. */
static uint32_t order_start_of(const order_graph *graph, uint32_t partition)
{
    return graph->model->system_count + 2 * partition;
}

static cadre_status order_connect(order_graph *graph, uint32_t from, uint32_t to)
{
    const order_arc arc = {from, to, graph->nodes[from].first_arc};
    if (!CDR_PUSH(graph->scratch.allocator, &graph->arcs, arc))
        return CDR_NO_MEMORY(graph->error, "ordering systems");
    graph->nodes[from].first_arc = graph->arcs.count - 1;
    graph->nodes[to].waits++;
    return CADRE_OK;
}

static const char *order_node_kind(const order_graph *graph, uint32_t node)
{
    return node < graph->model->system_count ? "system" : "partition";
}

static const char *order_node_name(const order_graph *graph, uint32_t node)
{
    const uint32_t systems = graph->model->system_count;
    return node < systems ? graph->model->systems[node].name
                          : graph->order->partition_names[(node - systems) / 2];
}

/* The system that a name means to `node`, or CDR_NONE. Where modules share a name, each means its
 * own system by it, whatever that has come to be called. */
static uint32_t order_find_system(const order_graph *graph, uint32_t node, cdr_name name)
{
    const cdr_model *const model = graph->model;
    const cdr_system_entry *const entries = model->schema->systems.items;
    const uint32_t flag = cdr_name_index_find(&model->cell_names, CDR_CELL_DISABLED, name);
    const uint32_t found = flag != CDR_NONE ? model->cells[flag].system : CDR_NONE;
    if (node >= model->system_count || (found != CDR_NONE && !model->systems[found].namesake))
        return found;
    for (uint32_t i = 0; i < model->system_count; i++) {
        if (i != node && entries[i].stem && cdr_same_bundle(&entries[i], &entries[node]) &&
            cdr_name_is(name, entries[i].desc.name))
            return i;
    }
    return found;
}

static cadre_status order_refuse_name(const order_graph *graph, uint32_t node, cdr_name name,
    bool before)
{
    cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
    for (uint32_t i = 0; i < graph->order->partition_count; i++)
        cdr_nearest_offer(&nearest, graph->order->partition_names[i]);
    for (uint32_t i = 0; i < graph->model->system_count; i++) {
        if (i != node)
            cdr_nearest_offer(&nearest, graph->model->systems[i].name);
    }
    cdr_error_set(graph->error, CADRE_ERROR_UNKNOWN,
        "in '%s' of %s '%s': there is no partition or system '%.*s'", before ? "before" : "after",
        order_node_kind(graph, node), order_node_name(graph, node),
        (int)CDR_MIN(name.length, sizeof graph->error->message), name.text);
    cdr_nearest_suggest(&nearest, graph->error);
    return CADRE_ERROR_UNKNOWN;
}

/* Puts `node` before, or else after, each partition or system of the list. */
static cadre_status order_constrain(order_graph *graph, uint32_t node, const char *list,
    bool before)
{
    for (cdr_name name; cdr_names_next(&list, &name);) {
        const uint32_t partition = cdr_find_partition(graph->order, name, NULL);
        const uint32_t other = partition != CDR_NONE ? order_start_of(graph, partition) + !before
                                                     : order_find_system(graph, node, name);
        if (other == CDR_NONE)
            return order_refuse_name(graph, node, name, before);
        if (partition != CDR_NONE || graph->observers ||
            !graph->model->systems[other].options->observer)
            CDR_TRY(before ? order_connect(graph, node, other) : order_connect(graph, other, node));
    }
    return CADRE_OK;
}

/* Holds the systems that are no observers to the order that has been found. */
static cadre_status order_connect_in_line(order_graph *graph)
{
    uint32_t previous = CDR_NONE;
    for (uint32_t i = 0; i < graph->model->system_count; i++) {
        const uint32_t system = graph->order->systems[i];
        if (graph->model->systems[system].options->observer)
            continue;
        if (previous != CDR_NONE)
            CDR_TRY(order_connect(graph, previous, system));
        previous = system;
    }
    return CADRE_OK;
}

static cadre_status order_connect_all(order_graph *graph, bool observers)
{
    const cdr_model *const model = graph->model;
    graph->arcs.count = 0;
    graph->observers = observers;
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph->nodes[i].first_arc = CDR_NONE;
    if (observers)
        CDR_TRY(order_connect_in_line(graph));
    for (uint32_t i = 0; i < model->system_count; i++) {
        if (model->systems[i].options->observer && !observers)
            continue;
        const uint32_t partition = graph->order->partitions[i];
        if (partition != CDR_NONE) {
            CDR_TRY(order_connect(graph, order_start_of(graph, partition), i));
            CDR_TRY(order_connect(graph, i, order_start_of(graph, partition) + 1));
        }
        CDR_TRY(order_constrain(graph, i, model->systems[i].options->before, true));
        CDR_TRY(order_constrain(graph, i, model->systems[i].options->after, false));
    }
    for (uint32_t i = 0; i < model->partition_count; i++) {
        const cadre_partition_desc *const desc = &model->partitions[i];
        const cdr_name name = {desc->name, strlen(desc->name)};
        const uint32_t start = order_start_of(graph, cdr_find_partition(graph->order, name, NULL));
        CDR_TRY(order_constrain(graph, start + 1, desc->before, true));
        CDR_TRY(order_constrain(graph, start, desc->after, false));
    }
    for (uint32_t i = 0; i < graph->order->partition_count; i++)
        CDR_TRY(order_connect(graph, order_start_of(graph, i), order_start_of(graph, i) + 1));
    return CADRE_OK;
}

/* Every node left waits for another, so walking back from any of them ends in a cycle. `path` has
 * room for every node. */
static cadre_status order_refuse_cycle(order_graph *graph, uint32_t *path)
{
    uint32_t node = 0;
    for (uint32_t i = 0; i < graph->arcs.count; i++) {
        const order_arc *const arc = &graph->arcs.items[i];
        if (graph->nodes[arc->from].waits > 0) {
            graph->nodes[arc->to].cause = arc->from;
            node = arc->to;
        }
    }
    for (uint32_t i = 0; i < graph->node_count; i++)
        node = graph->nodes[node].cause;

    const uint32_t systems = graph->model->system_count;
    const uint32_t entry = node;
    uint32_t length = 0;
    uint32_t least = 0;
    do {
        const uint32_t cause = graph->nodes[node].cause;
        const bool end_after_start = node > systems && (node - systems) % 2 && cause == node - 1;
        if (!end_after_start) {
            path[length] = node;
            least = node < path[least] ? length : least;
            length++;
        }
        node = cause;
    } while (node != entry);

    cdr_error_set(graph->error, CADRE_ERROR_CYCLE, "the schedule has a cycle: ");
    for (uint32_t i = 0, at = least; i <= length; i++, at = (at > 0 ? at : length) - 1)
        cdr_error_append(graph->error, "%s%s '%s'", i > 0 ? " -> " : "",
            order_node_kind(graph, path[at]), order_node_name(graph, path[at]));
    return CADRE_ERROR_CYCLE;
}

/* The nodes that wait for nothing. The bounds of partitions go first, in any order, since they may
 * free an earlier system. */
typedef struct order_ready {
    uint32_t systems;
    uint64_t *bits;  /* of the systems */
    uint32_t lowest; /* none before it is ready */
    uint32_t *bounds;
    uint32_t bound_count;
} order_ready;

static void order_make_ready(order_ready *ready, uint32_t node)
{
    if (node >= ready->systems) {
        ready->bounds[ready->bound_count++] = node;
        return;
    }
    cdr_bits_set(ready->bits, node);
    ready->lowest = CDR_MIN(ready->lowest, node);
}

/* The next node, or CDR_NONE. */
static uint32_t order_take(order_ready *ready)
{
    if (ready->bound_count > 0)
        return ready->bounds[--ready->bound_count];
    ready->lowest = cdr_bits_find(ready->bits, ready->lowest, ready->systems, true);
    if (ready->lowest == ready->systems)
        return CDR_NONE;
    cdr_bits_clear(ready->bits, ready->lowest);
    return ready->lowest;
}

/* Without `observers` it ignores where those ask to be. With it, it only fits them in. */
static cadre_status order_sort(order_graph *graph, bool observers)
{
    const uint32_t systems = graph->model->system_count;
    const uint32_t count = graph->node_count;
    uint64_t *const bits = CDR_ARENA_NEW(&graph->scratch, uint64_t, cdr_word_count(systems));
    uint32_t *const path = CDR_ARENA_NEW(&graph->scratch, uint32_t, count);
    graph->nodes = CDR_ARENA_NEW(&graph->scratch, order_node, count);
    if (!bits || !path || !graph->nodes)
        return CDR_NO_MEMORY(graph->error, "ordering systems");
    CDR_TRY(order_connect_all(graph, observers));
    order_ready ready = {.systems = systems, .bits = bits, .bounds = path};
    for (uint32_t i = 0; i < count; i++)
        if (graph->nodes[i].waits == 0)
            order_make_ready(&ready, i);

    for (uint32_t placed = 0, position = 0; placed < count; placed++) {
        const uint32_t node = order_take(&ready);
        if (node == CDR_NONE)
            return order_refuse_cycle(graph, path);
        if (node < systems)
            graph->order->systems[position++] = node;
        for (uint32_t i = graph->nodes[node].first_arc; i < graph->arcs.count;) {
            const order_arc *const arc = &graph->arcs.items[i];
            if (--graph->nodes[arc->to].waits == 0)
                order_make_ready(&ready, arc->to);
            i = arc->next;
        }
    }
    return CADRE_OK;
}

cadre_status cdr_order_systems(cdr_system_order *order, const cdr_model *model, cdr_arena *arena,
    cadre_error *error)
{
    const uint32_t systems = model->system_count;
    *order = (cdr_system_order){0};
    order->systems = CDR_ARENA_NEW(arena, uint32_t, systems);
    order->partitions = CDR_ARENA_NEW(arena, uint32_t, systems);
    order->partition_names =
        CDR_ARENA_NEW(arena, const char *, (size_t)systems + model->partition_count);
    if (!order->systems || !order->partitions || !order->partition_names)
        return CDR_NO_MEMORY(error, "ordering systems");
    for (uint32_t i = 0, partition; i < model->partition_count; i++)
        CDR_TRY(order_declare(order, arena, model->partitions[i].name, &partition, error));
    for (uint32_t i = 0; i < systems; i++) {
        const char *const name = model->systems[i].options->partition;
        order->partitions[i] = CDR_NONE;
        if (name)
            CDR_TRY(order_declare(order, arena, name, &order->partitions[i], error));
    }

    order_graph graph = {.order = order,
        .model = model,
        .scratch = {.allocator = arena->allocator},
        .node_count = systems + 2 * order->partition_count,
        .error = error};
    cadre_status status = order_sort(&graph, false);
    if (status == CADRE_OK && model->observed) {
        status = order_sort(&graph, true);
        if (status == CADRE_ERROR_CYCLE)
            cdr_error_append(error, "; an observer cannot change the order of other systems");
    }
    CDR_ARRAY_FREE(arena->allocator, &graph.arcs);
    cdr_arena_free(&graph.scratch);
    return status;
}
