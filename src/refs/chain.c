/* An entity *waits* for the target of its finalizer, and goes a round later; and for a holder that
 * restricts it, and goes in the same round at the earliest. So its round is the longest path
 * through these waits. A cycle of holders goes together, and a cycle through a finalizer never
 * goes. Tarjan's search completes each cycle after all that it waits for, which is the order
 * needed. */
#include "refs/chain.h"

#include "refs/waiting.h"

typedef struct chain_wait {
    uint32_t other;
    uint32_t next; /* one past the position of the entity's next; or 0 */
    bool later;    /* it is for a finalizer */
} chain_wait;

typedef struct chain_node {
    uint32_t waits, unsearched; /* each one past the position of the first; or 0 */
    uint32_t number, lowest;    /* in the order of the search, from 1 */
    uint32_t parent;            /* from which the search came */
    uint32_t below;             /* in the stack of those whose cycle is not complete */
    bool complete;
} chain_node;

typedef struct chain_graph {
    cdr_chains *chains;
    chain_node *nodes;
    CDR_ARRAY(chain_wait) waits;
    uint32_t numbered, top;
    uint32_t holder; /* whose values are being read */
    bool failed;
} chain_graph;

/* The place in the hash table that has the entity, or else the empty one where it belongs. */
static uint32_t *chain_place(const cdr_chains *chains, cdr_entity entity)
{
    const uint64_t hash =
        ((uint64_t)entity.archetype << 32 | entity.slot) * UINT64_C(0x9E3779B97F4A7C15);
    const uint32_t count = chains->places.count;
    for (uint32_t at = (uint32_t)((hash >> 32) * count >> 32);; at = at + 1 < count ? at + 1 : 0) {
        uint32_t *const place = &chains->places.items[at];
        if (*place == 0 || memcmp(&chains->entities.items[*place - 1], &entity, sizeof entity) == 0)
            return place;
    }
}

/* An entity's position, or CDR_NONE. */
static uint32_t chain_find(const cdr_chains *chains, uint32_t archetype, uint32_t slot)
{
    const uint32_t place = *chain_place(chains, (cdr_entity){archetype, slot});
    return place == 0 ? CDR_NONE : place - 1;
}

uint32_t cdr_chains_round(const cdr_chains *chains, uint32_t archetype, uint32_t slot)
{
    const uint32_t at = chain_find(chains, archetype, slot);
    return at == CDR_NONE ? CDR_NEVER : chains->rounds[at];
}

static bool chain_list_entities(cdr_chains *chains, const cdr_table_state *state)
{
    for (uint32_t i = 0; i < state->blocks.count; i++) {
        const uint32_t block = state->blocks.items[i];
        const uint64_t *const deleting = cdr_table_deleting_words(state->table, block);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = deleting[word]; bits; bits &= bits - 1) {
                const cdr_entity entity = {
                    state->table->model->index, cdr_block_slot(block, word, bits)};
                if (!cdr_is_kept(state, entity.slot) &&
                    !CDR_PUSH(&chains->refs->store->allocator, &chains->entities, entity))
                    return false;
            }
        }
    }
    return true;
}

static void chain_add_wait(chain_graph *graph, uint32_t waiter, uint32_t other, bool later)
{
    chain_node *const node = &graph->nodes[waiter];
    const chain_wait wait = {other, node->waits, later};
    if (CDR_PUSH(&graph->chains->refs->store->allocator, &graph->waits, wait))
        node->waits = node->unsearched = graph->waits.count;
    else
        graph->failed = true;
}

static void chain_note_held(void *context, const cdr_link *link, uint32_t *slot)
{
    chain_graph *const graph = context;
    const uint32_t held = chain_find(graph->chains, link->target, *slot);
    if (held != CDR_NONE)
        chain_add_wait(graph, held, graph->holder, false);
}

static void chain_read_entity(chain_graph *graph, uint32_t at)
{
    const cdr_entity entity = graph->chains->entities.items[at];
    const cdr_table_state *const state = &graph->chains->refs->tables[entity.archetype];
    for (uint32_t i = 0; i < state->finalizers.count; i++) {
        const cdr_component *const finalizer =
            &state->table->components[state->finalizers.items[i]];
        const void *const value = cdr_column_find(finalizer->column, entity.slot);
        if (!value)
            continue;
        CDR_ASSERT(cdr_finalizer_clears(finalizer->model));
        uint32_t slot;
        const cdr_link *const link = cdr_lead_resolve(finalizer->model->links.items, value, &slot);
        const uint32_t target = chain_find(graph->chains, link->target, slot);
        /* If the target stays, or there is none, the entity might as well wait for itself. */
        chain_add_wait(graph, at, target == CDR_NONE ? at : target, true);
    }
    graph->holder = at;
    cdr_waiting_each_held(graph->chains->refs, entity, chain_note_held, graph);
}

/* The stack down to `root` is one cycle, or just one entity. All else that it waits for is
 * complete. */
static void chain_complete(chain_graph *graph, uint32_t root)
{
    chain_node *const nodes = graph->nodes;
    uint32_t *const rounds = graph->chains->rounds;
    const uint32_t stop = nodes[root].below;
    uint32_t round = 0;
    for (uint32_t at = graph->top; at != stop; at = nodes[at].below) {
        for (uint32_t next = nodes[at].waits; next != 0;) {
            const chain_wait *const wait = &graph->waits.items[next - 1];
            const uint32_t other = rounds[wait->other];
            if (nodes[wait->other].complete)
                round = CDR_MAX(round, other + (wait->later && other != CDR_NEVER));
            else if (wait->later)
                round = CDR_NEVER;
            next = wait->next;
        }
    }
    for (; graph->top != stop; graph->top = nodes[graph->top].below) {
        nodes[graph->top].complete = true;
        rounds[graph->top] = round;
    }
}

static void chain_enter(chain_graph *graph, uint32_t at, uint32_t parent)
{
    chain_node *const node = &graph->nodes[at];
    node->number = node->lowest = ++graph->numbered;
    node->parent = parent;
    node->below = graph->top;
    graph->top = at;
}

/* It does not recurse, since a chain may be longer than the stack allows. */
static void chain_search(chain_graph *graph, uint32_t at)
{
    chain_enter(graph, at, CDR_NONE);
    while (at != CDR_NONE) {
        chain_node *const node = &graph->nodes[at];
        if (node->unsearched == 0) {
            if (node->lowest == node->number)
                chain_complete(graph, at);
            at = node->parent;
            continue;
        }
        /* A wait that leads the search on is met again when the search comes back. */
        const chain_wait *const wait = &graph->waits.items[node->unsearched - 1];
        const chain_node *const other = &graph->nodes[wait->other];
        if (other->number == 0) {
            chain_enter(graph, wait->other, at);
            at = wait->other;
            continue;
        }
        if (!other->complete)
            node->lowest = CDR_MIN(node->lowest, other->lowest);
        node->unsearched = wait->next;
    }
}

/* A counting sort. No round is empty, so there are at most as many as entities. */
static bool chain_sort(cdr_chains *chains)
{
    const cadre_allocator *const allocator = &chains->refs->store->allocator;
    const uint32_t count = chains->entities.count;
    uint32_t *const ends = CDR_NEW(allocator, uint32_t, (size_t)count + 1);
    if (!ends)
        return false;
    for (uint32_t i = 0; i < count; i++)
        ends[CDR_MIN(chains->rounds[i], count)]++;
    for (uint32_t round = 0; round < count; round++)
        ends[round + 1] += ends[round];
    for (uint32_t i = count; i-- > 0;)
        chains->order[--ends[CDR_MIN(chains->rounds[i], count)]] = i;
    CDR_DELETE(allocator, ends, (size_t)count + 1);
    return true;
}

bool cdr_chains_plan(cdr_chains *chains, const cdr_refs *refs)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    chains->refs = refs;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        if (!chain_list_entities(chains, &refs->tables[i]))
            return false;
    }
    const uint32_t count = chains->entities.count;
    if (count > UINT32_MAX / 2 || !CDR_EXTEND(allocator, &chains->places, 2 * count + 1))
        return false;
    for (uint32_t at = 0; at < count; at++)
        *chain_place(chains, chains->entities.items[at]) = at + 1;
    chains->rounds = CDR_NEW(allocator, uint32_t, count);
    chains->order = CDR_NEW(allocator, uint32_t, count);
    chain_graph graph = {
        .chains = chains, .nodes = CDR_NEW(allocator, chain_node, count), .top = CDR_NONE};
    graph.failed = !chains->rounds || !chains->order || !graph.nodes;
    for (uint32_t at = 0; !graph.failed && at < count; at++)
        chain_read_entity(&graph, at);
    for (uint32_t at = 0; !graph.failed && at < count; at++) {
        if (graph.nodes[at].number == 0)
            chain_search(&graph, at);
    }
    CDR_DELETE(allocator, graph.nodes, count);
    CDR_ARRAY_FREE(allocator, &graph.waits);
    return !graph.failed && chain_sort(chains);
}

void cdr_chains_free(cdr_chains *chains)
{
    if (!chains->refs)
        return;
    const cadre_allocator *const allocator = &chains->refs->store->allocator;
    CDR_DELETE(allocator, chains->rounds, chains->entities.count);
    CDR_DELETE(allocator, chains->order, chains->entities.count);
    CDR_ARRAY_FREE(allocator, &chains->entities);
    CDR_ARRAY_FREE(allocator, &chains->places);
}
