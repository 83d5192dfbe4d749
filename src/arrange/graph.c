#include "arrange/graph.h"

#include "arrange/sort.h"

/* One entity's references: each makes an edge with the hub, which is the first. */
typedef struct graph_star {
    void (*visit)(void *context, uint32_t a, uint32_t b);
    void *context;
    uint32_t hub;
} graph_star;

/* The neighbours of slot s are those from `starts[s]` up to `starts[s + 1]`. */
typedef struct graph_adjacency {
    size_t *starts;
    uint32_t *neighbours;
    size_t size;
} graph_adjacency;

static void graph_add_end(void *context, uint32_t *slot) /* NOLINT(*non-const*) */
{
    graph_star *const star = context;
    if (star->hub == 0)
        star->hub = *slot;
    else if (*slot != 0 && *slot != star->hub)
        star->visit(star->context, star->hub, *slot);
}

static void graph_add_ends(
    graph_star *star, const cdr_links *links, uint32_t archetype, unsigned char *value)
{
    for (uint32_t i = 0; i < links->count; i++) {
        const cdr_link *const link = &links->items[i];
        if (link->target != archetype)
            continue;
        if (link->step_count == 0) {
            uint32_t slot;
            memcpy(&slot, value + link->offset, sizeof slot);
            graph_add_end(star, &slot);
        } else {
            (void)cdr_link_visit(link, value, graph_add_end, star);
        }
    }
}

void cdr_graph_visit(const cdr_order *order, const cdr_store *store,
    void (*visit)(void *context, uint32_t a, uint32_t b), void *context)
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
    for (uint32_t slot = 1; slot < holders->end; slot++) {
        graph_star star = {visit, context, holders->model->index == order->archetype ? slot : 0};
        for (uint32_t i = 0; i < count; i++) {
            unsigned char *const value = cdr_column_find(columns[i], slot);
            if (value)
                graph_add_ends(&star, links[i], order->archetype, value);
        }
    }
}

static void graph_count_edge(void *context, uint32_t a, uint32_t b)
{
    graph_adjacency *const adjacency = context;
    adjacency->starts[a]++;
    adjacency->starts[b]++;
    adjacency->size += 2;
}

static void graph_store_edge(void *context, uint32_t a, uint32_t b)
{
    graph_adjacency *const adjacency = context;
    adjacency->neighbours[--adjacency->starts[a]] = b;
    adjacency->neighbours[--adjacency->starts[b]] = a;
}

static bool graph_is_lower(const void *context, uint32_t a, uint32_t b)
{
    (void)context;
    return a < b;
}

/* `slots` is the search's queue as well as its result. */
static void graph_search(
    const cdr_table *table, graph_adjacency *adjacency, uint64_t *seen, uint32_t *slots)
{
    uint32_t count = 0;
    uint32_t next = 0;
    for (uint32_t root = 1; root < table->end; root++) {
        if (cdr_bits_test(seen, root) || !cdr_table_live(table, root))
            continue;
        cdr_bits_set(seen, root);
        slots[count++] = root;
        for (; next < count; next++) {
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
            cdr_merge_sort(
                slots + first, adjacency->neighbours + start, count - first, graph_is_lower, NULL);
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
        cdr_graph_visit(order, store, graph_count_edge, &adjacency);
        adjacency.neighbours = CDR_NEW(allocator, uint32_t, adjacency.size);
    }
    const bool enough = adjacency.neighbours != NULL;
    if (enough) {
        /* Each start begins at its list's end, and storing walks it back. */
        for (size_t i = 1; i < start_count; i++)
            adjacency.starts[i] += adjacency.starts[i - 1];
        cdr_graph_visit(order, store, graph_store_edge, &adjacency);
        graph_search(table, &adjacency, seen, slots);
    }
    CDR_DELETE(allocator, adjacency.neighbours, adjacency.size);
    CDR_DELETE(allocator, seen, cdr_word_count(table->end));
    CDR_DELETE(allocator, adjacency.starts, start_count);
    return enough;
}
