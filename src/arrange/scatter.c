/* The measures of scatter, one for each kind of order. Upkeep takes them at each tick, so the
 * orders that compare entities are only sampled. */
#include "arrange/scatter.h"

#include "arrange/graph.h"
#include "arrange/spatial.h"

/* Pairs compared, however large the table. */
#define SCATTER_SAMPLES 1024U
/* Entities are compared with those this many slots on: disorder on a smaller scale stays within the
 * cache, and costs little. */
#define SCATTER_LAG 1024U
/* An edge is long if it spans more than this part of the table, and this many slots. */
#define SCATTER_REACH 16U
#define SCATTER_NEAR 64U
#define SCATTER_STEPS 65536U

typedef struct scatter_tally {
    const uint32_t *new_slots;
    uint32_t reach;
    uint64_t edges, long_edges;
} scatter_tally;

/* Rounded up to a multiple of 1/65536, in integers, so that every platform decides alike. */
static double scatter_share(uint64_t part, uint64_t whole)
{
    if (part == 0 || whole == 0)
        return 0;
    const uint64_t steps = (CDR_MIN(part, whole) * SCATTER_STEPS + whole - 1) / whole;
    return (double)steps / SCATTER_STEPS;
}

/* 0 if there is none. */
static uint32_t scatter_last_slot(const cdr_table *table)
{
    uint32_t slot = table->end - 1;
    while (slot != 0 && !cdr_table_live(table, slot))
        slot -= slot >= 64 && table->live->head.present[slot / 64] == 0 ? slot % 64 + 1 : 1;
    return slot;
}

double cdr_scatter_holes(const cdr_order *order, const cdr_store *store)
{
    const cdr_table *const table = &store->tables[order->archetype];
    const uint32_t last =
        order->desc.kind == CADRE_ORDER_SLOT ? table->end - 1 : scatter_last_slot(table);
    return scatter_share(last - table->live_count, last);
}

/* Of shuffled pairs half are the wrong way round, so each counts twice. */
static double scatter_inversions(const cdr_order *order, const cdr_store *store)
{
    const cdr_table *const table = &store->tables[order->archetype];
    const cdr_ranking ranking = cdr_ranking_of(order, store);
    cdr_precedes *const precedes =
        order->desc.kind == CADRE_ORDER_SPACE ? cdr_spatial_precedes : cdr_ranking_precedes;
    /* Depth first, parents rise too if seen from afar. */
    const uint32_t lag = order->desc.kind == CADRE_ORDER_DEPTH
                             ? 1
                             : CDR_MIN(table->live_count / 16 + 1, SCATTER_LAG);
    const uint32_t span = table->end - 1;
    const uint32_t samples = CDR_MIN(span, SCATTER_SAMPLES);
    uint32_t pairs = 0;
    uint64_t inversions = 0;
    for (uint32_t i = 0; i < samples; i++) {
        /* One from each stretch, at an uneven place, so that no regular pattern hides. */
        const uint64_t jitter = cadre_impl_mix(0, i) % (span / samples);
        const uint32_t start = (uint32_t)(1 + (uint64_t)span * i / samples + jitter);
        const uint32_t a = cdr_column_next(table->live, start);
        const uint32_t b = a == CDR_NONE ? CDR_NONE : cdr_column_next(table->live, a + lag);
        if (b == CDR_NONE)
            break;
        pairs++;
        inversions += precedes(&ranking, b, a);
    }
    return scatter_share(2 * inversions, pairs);
}

static double scatter_ancestry(const cdr_order *order, const cdr_store *store)
{
    const cdr_ranking ranking = cdr_ranking_of(order, store);
    const uint32_t end = store->tables[order->archetype].end;
    uint32_t children = 0;
    uint64_t early = 0;
    for (uint32_t slot = 1; slot < end; slot++) {
        const uint32_t parent = cdr_ranking_target(&ranking, slot);
        children += parent != 0;
        early += parent > slot;
    }
    return scatter_share(2 * early, children);
}

/* The runs of a column's holders beyond `allowed`, as a share of the holders. */
static double scatter_runs(const cdr_column *column, uint64_t allowed)
{
    uint64_t holders = 0;
    uint64_t runs = 0;
    uint64_t carry = 0;
    for (uint32_t block = 0, slot;
         (slot = cdr_column_next(column, block << CDR_BLOCK_SHIFT)) != CDR_NONE; block++) {
        if (slot >> CDR_BLOCK_SHIFT != block)
            carry = 0;
        block = slot >> CDR_BLOCK_SHIFT;
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const words = cdr_column_block(column, block, scratch);
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
            holders += cdr_count_bits(words[i]);
            runs += cdr_count_bits(words[i] & ~(words[i] << 1 | carry));
            carry = words[i] >> 63;
        }
    }
    return scatter_share(runs > allowed ? runs - allowed : 0, holders);
}

static double scatter_presence(const cdr_order *order, const cdr_store *store)
{
    double worst = 0;
    for (uint32_t i = 0; i < order->source_count; i++) {
        const cdr_column *const column = cdr_order_column(order, store, i);
        if (!column || column->shape.required)
            continue;
        /* In Gray-code order the first component has one run, and component i at most 2^(i - 1). */
        const double share = scatter_runs(column, i == 0 ? 1 : UINT64_C(1) << (i - 1));
        worst = CDR_MAX(worst, share);
    }
    return worst;
}

static void scatter_tally_edges(void *context, const cdr_graph_edge *edges, uint32_t count)
{
    scatter_tally *const tally = context;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t a = tally->new_slots ? tally->new_slots[edges[i].a] : edges[i].a;
        const uint32_t b = tally->new_slots ? tally->new_slots[edges[i].b] : edges[i].b;
        tally->long_edges += CDR_MAX(a, b) - CDR_MIN(a, b) > tally->reach;
    }
    tally->edges += count;
}

double cdr_scatter_edges(const cdr_order *order, const cdr_store *store, const uint32_t *new_slots)
{
    const uint32_t reach = store->tables[order->archetype].live_count / SCATTER_REACH;
    scatter_tally tally = {.new_slots = new_slots, .reach = CDR_MAX(reach, SCATTER_NEAR)};
    cdr_graph_visit(order, store, scatter_tally_edges, &tally);
    return scatter_share(tally.long_edges, tally.edges);
}

double cdr_scatter_disorder(const cdr_order *order, const cdr_store *store)
{
    switch (order->desc.kind) {
    case CADRE_ORDER_SLOT:
        return 0;
    case CADRE_ORDER_NEIGHBOURS:
        return cdr_scatter_edges(order, store, NULL);
    case CADRE_ORDER_PARENT:
        return scatter_ancestry(order, store);
    case CADRE_ORDER_PRESENCE:
        return scatter_presence(order, store);
    default:
        return scatter_inversions(order, store);
    }
}
