/* Reading a graph's edges from references, and ordering its nodes breadth first. */
#include "arrange/graph.h"

#include "arrange/sort.h"

/* Edges in one call of a visitor. A batch lies on the stack. */
#define GRAPH_BATCH 256U

typedef struct graph_walk {
    cdr_graph_visitor *visit;
    void *context;
    uint32_t hub; /* the first end that the present entity gave; each later one makes an edge */
    uint32_t count;
    cdr_graph_edge edges[GRAPH_BATCH];
} graph_walk;

/* The neighbours of slot s are those from `starts[s]` up to `starts[s + 1]`. */
typedef struct graph_adjacency {
    size_t *starts;
    uint32_t *neighbours;
    size_t size;
} graph_adjacency;

static inline void graph_add_end(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    graph_walk *const walk = context;
    if (walk->hub == 0)
        walk->hub = *slot;
    else if (*slot != 0 && *slot != walk->hub)
        walk->edges[walk->count++] = (cdr_graph_edge){walk->hub, *slot};
    if (walk->count == GRAPH_BATCH) {
        walk->visit(walk->context, walk->edges, walk->count);
        walk->count = 0;
    }
}

static void graph_add_ends(graph_walk *walk, const cdr_links *links, uint32_t archetype,
    unsigned char *value)
{
    for (uint32_t i = 0; i < links->count; i++) {
        if (links->items[i].target == archetype)
            (void)cdr_link_each(&links->items[i], value, graph_add_end, walk);
    }
}

void cdr_graph_visit(const cdr_order *order, const cdr_store *store, cdr_graph_visitor *visit,
    void *context)
{
    const cdr_table *const holders = cdr_order_component(order, store, 0)->table;
    const cdr_column *columns[CADRE_MAX_ORDER_COMPONENTS];
    const cdr_links *links[CADRE_MAX_ORDER_COMPONENTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < order->source_count; i++) {
        columns[count] = cdr_order_column(order, store, i);
        links[count] = &cdr_order_component(order, store, i)->model->links;
        count += columns[count] != NULL;
    }
    graph_walk walk = {.visit = visit, .context = context};
    for (uint32_t slot = 1; slot < holders->end; slot++) {
        walk.hub = holders->model->index == order->archetype ? slot : 0;
        for (uint32_t i = 0; i < count; i++) {
            unsigned char *const value = cdr_column_find(columns[i], slot);
            if (value)
                graph_add_ends(&walk, links[i], order->archetype, value);
        }
    }
    visit(context, walk.edges, walk.count);
}

static void graph_count_edges(void *context, const cdr_graph_edge *edges, uint32_t count)
{
    graph_adjacency *const adjacency = context;
    for (uint32_t i = 0; i < count; i++) {
        adjacency->starts[edges[i].a]++;
        adjacency->starts[edges[i].b]++;
    }
    adjacency->size += 2 * (size_t)count;
}

/* In two loops, since no load may pass a store whose address is still on its way. */
static void graph_store_edges(void *context, const cdr_graph_edge *edges, uint32_t count)
{
    const graph_adjacency adjacency = *(const graph_adjacency *)context;
    size_t places[GRAPH_BATCH][2];
    for (uint32_t i = 0; i < count; i++) {
        places[i][0] = --adjacency.starts[edges[i].a];
        places[i][1] = --adjacency.starts[edges[i].b];
    }
    for (uint32_t i = 0; i < count; i++) {
        adjacency.neighbours[places[i][0]] = edges[i].b;
        adjacency.neighbours[places[i][1]] = edges[i].a;
    }
}

static bool graph_is_lower(const void *context, uint32_t a, uint32_t b)
{
    (void)context;
    return a < b;
}

/* `slots` is the search's queue as well as its result. */
static void graph_search(const cdr_table *table, graph_adjacency *adjacency, uint64_t *seen,
    uint32_t *slots)
{
    uint32_t count = 0;
    uint32_t next = 0;
    for (uint32_t root = 1; root < table->end; root++) {
        if (cdr_bits_test(seen, root) || !cdr_table_live(table, root))
            continue;
        cdr_bits_set(seen, root);
        slots[count++] = root;
        for (; next < count; next++) {
            /* Two misses lie between a slot and its neighbours, so the first is started further
             * ahead. */
            if (count - next > 16) {
                CDR_PREFETCH(&adjacency->starts[slots[next + 16]]);
                CDR_PREFETCH(&adjacency->neighbours[adjacency->starts[slots[next + 8]]]);
            }
            const size_t start = adjacency->starts[slots[next]];
            const size_t end = adjacency->starts[slots[next] + 1];
            const uint32_t first = count;
            for (size_t i = start; i < end; i++) {
                const uint32_t neighbour = adjacency->neighbours[i];
                if (!cdr_bits_test(seen, neighbour)) {
                    cdr_bits_set(seen, neighbour);
                    slots[count++] = neighbour;
                }
            }
            /* The list that was just read is not needed again, and is long enough to be spare. */
            cdr_merge_sort(slots + first, adjacency->neighbours + start, count - first,
                graph_is_lower, NULL);
        }
    }
}

bool cdr_graph_sort(const cdr_order *order, const cdr_store *store, uint32_t *slots)
{
    const cadre_allocator *const allocator = &store->allocator;
    const cdr_table *const table = &store->tables[order->archetype];
    const size_t start_count = (size_t)table->end + 1;
    graph_adjacency adjacency = {.starts = CDR_NEW(allocator, size_t, start_count)};
    uint64_t *const seen = CDR_NEW(allocator, uint64_t, cdr_word_count(table->end));
    if (adjacency.starts && seen) {
        cdr_graph_visit(order, store, graph_count_edges, &adjacency);
        adjacency.neighbours = CDR_NEW(allocator, uint32_t, adjacency.size);
    }
    const bool enough = adjacency.neighbours != NULL;
    if (enough) {
        /* Each start begins at its list's end, and storing walks it back. */
        for (size_t i = 1; i < start_count; i++)
            adjacency.starts[i] += adjacency.starts[i - 1];
        cdr_graph_visit(order, store, graph_store_edges, &adjacency);
        graph_search(table, &adjacency, seen, slots);
    }
    CDR_DELETE(allocator, adjacency.neighbours, adjacency.size);
    CDR_DELETE(allocator, seen, cdr_word_count(table->end));
    CDR_DELETE(allocator, adjacency.starts, start_count);
    return enough;
}
