/* The rules of upkeep. Whether one sorts follows from the state alone, so a clone or a loaded world
 * with the same rules sorts at the same ticks. */
#include "arrange/upkeep.h"

#include "arrange/permutation.h"
#include "arrange/scatter.h"
#include "store/shedding.h"

typedef struct upkeep_rule {
    cdr_order order;
    double threshold;
    bool active;
    /* The field whose targets' orders this one follows, or NULL. These never form a cycle. */
    const cdr_link *lead;
    uint32_t depth; /* of the longest chain of such leaders above it */
    /* When the rule last found nothing to do, or 0, and its tables' replacements then. While its
     * inputs stand it would find the same, so this saves time and decides nothing. */
    uint64_t idle_since;
    uint32_t replacements;
} upkeep_rule;

typedef struct upkeep_entry {
    upkeep_rule rule;
    cadre_move_listener *listener;
    void *context;
} upkeep_entry;

struct cdr_upkeep {
    cadre_allocator allocator;
    uint32_t count;
    upkeep_entry entries[]; /* by archetype */
};

/* The parts of a world that rearranging uses. */
typedef struct upkeep_parts {
    const cdr_upkeep *upkeep;
    cdr_store *store;
    cdr_refs *refs;
    cdr_workers *workers;
} upkeep_parts;

static size_t upkeep_size(uint32_t count)
{
    return sizeof(cdr_upkeep) + count * sizeof(upkeep_entry);
}

cdr_upkeep *cdr_upkeep_create(const cadre_allocator *allocator, uint32_t archetype_count)
{
    cdr_upkeep *const upkeep =
        cdr_allocate_zeroed(allocator, upkeep_size(archetype_count), CDR_ALIGNMENT);
    if (upkeep) {
        upkeep->allocator = *allocator;
        upkeep->count = archetype_count;
    }
    return upkeep;
}

cadre_status cdr_upkeep_copy(const cdr_upkeep *upkeep, const cadre_allocator *allocator,
    cdr_upkeep **copy, cadre_error *error)
{
    *copy = NULL;
    if (!upkeep)
        return CADRE_OK;
    *copy = cdr_upkeep_create(allocator, upkeep->count);
    if (!*copy)
        return CDR_NO_MEMORY(error, "copying the rules of upkeep");
    for (uint32_t i = 0; i < upkeep->count; i++) {
        (*copy)->entries[i].rule = upkeep->entries[i].rule;
        (*copy)->entries[i].rule.idle_since = 0;
    }
    return CADRE_OK;
}

void cdr_upkeep_destroy(cdr_upkeep *upkeep)
{
    if (!upkeep)
        return;
    const cadre_allocator allocator = upkeep->allocator;
    cdr_release(&allocator, upkeep, upkeep_size(upkeep->count), CDR_ALIGNMENT);
}

void cdr_upkeep_listen(cdr_upkeep *upkeep, uint32_t archetype, cadre_move_listener *listener,
    void *context)
{
    upkeep->entries[archetype].listener = listener;
    upkeep->entries[archetype].context = context;
}

bool cdr_upkeep_listens(const cdr_upkeep *upkeep, uint32_t archetype)
{
    return upkeep && upkeep->entries[archetype].listener;
}

void cdr_upkeep_tell(const cdr_upkeep *upkeep, uint32_t archetype, const uint32_t *new_slots,
    uint32_t count)
{
    if (cdr_upkeep_listens(upkeep, archetype))
        upkeep->entries[archetype].listener(upkeep->entries[archetype].context, new_slots, count);
}

/* The one among a rule's leaders that has the most above it. */
static uint32_t upkeep_leader(const cdr_upkeep *upkeep, const cdr_link *lead)
{
    uint32_t leader = lead->target;
    for (uint32_t i = 1; i < lead->members; i++) {
        if (upkeep->entries[lead[i].target].rule.depth > upkeep->entries[leader].rule.depth)
            leader = lead[i].target;
    }
    return leader;
}

/* Works out each rule's depth. False if there is a cycle, on which they would grow for ever. */
static bool upkeep_measure(cdr_upkeep *upkeep)
{
    for (uint32_t i = 0; i < upkeep->count; i++)
        upkeep->entries[i].rule.depth = 0;
    bool grew = true;
    for (uint32_t round = 0; grew && round <= upkeep->count; round++) {
        grew = false;
        for (uint32_t i = 0; i < upkeep->count; i++) {
            upkeep_rule *const rule = &upkeep->entries[i].rule;
            if (!rule->active || !rule->lead)
                continue;
            const uint32_t depth =
                upkeep->entries[upkeep_leader(upkeep, rule->lead)].rule.depth + 1;
            grew |= depth != rule->depth;
            rule->depth = depth;
        }
    }
    return !grew;
}

cadre_status cdr_upkeep_start(cdr_upkeep *upkeep, const cdr_model *model, const cdr_order *order,
    double threshold, cadre_error *error)
{
    const cadre_order_kind kind = order->desc.kind;
    if (!(threshold >= 0 && threshold <= 1))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the threshold is not from 0 to 1");
    if (kind == CADRE_ORDER_RANK || kind == CADRE_ORDER_COMPARISON || kind == CADRE_ORDER_LIST)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "a list or a callback is not part of the world; keep the key in a component");
    if (model->archetypes[order->archetype].group_count != 0 && kind != CADRE_ORDER_SLOT)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "group_by would undo that order; cadre_sort sorts within each group");
    upkeep_rule *const rule = &upkeep->entries[order->archetype].rule;
    const upkeep_rule former = *rule;
    const cdr_link *const lead = kind == CADRE_ORDER_REF ? cdr_order_link(order, model) : NULL;
    *rule = (upkeep_rule){.order = *order, .threshold = threshold, .active = true, .lead = lead};
    if (!upkeep_measure(upkeep) && lead) {
        const uint32_t leader = upkeep_leader(upkeep, lead);
        *rule = former;
        (void)upkeep_measure(upkeep);
        return CDR_FAIL(error, CADRE_ERROR_CYCLE,
            "its order would follow that of %s, which depends on its own, and never settle",
            model->archetypes[leader].name);
    }
    /* The rest of the description points to the caller's memory, and is resolved by now. */
    rule->order.desc = (cadre_order){.kind = kind, .descending = order->desc.descending};
    return CADRE_OK;
}

void cdr_upkeep_stop(cdr_upkeep *upkeep, uint32_t archetype)
{
    upkeep->entries[archetype].rule.active = false;
    (void)upkeep_measure(upkeep);
}

cadre_status cdr_upkeep_inherit(cdr_upkeep *upkeep, const cdr_upkeep *former,
    const cdr_succession *succession, uint32_t archetype, cadre_error *error)
{
    const upkeep_entry *const old = &former->entries[archetype];
    cdr_upkeep_listen(upkeep, succession->archetypes[archetype], old->listener, old->context);
    if (!old->rule.active)
        return CADRE_OK;
    cdr_order order;
    CDR_TRY(cdr_order_successor(&order, &old->rule.order, succession, error));
    return cdr_upkeep_start(upkeep, succession->model, &order, old->rule.threshold, error);
}

static cadre_status upkeep_apply(const upkeep_parts *parts, const cdr_order *order,
    const cdr_permutation *permutation, cadre_error *error)
{
    CDR_TRY(cdr_permutation_apply(permutation, order, parts->store, parts->refs, parts->workers,
        error));
    /* Not before: a failure must leave the host's pointers good. */
    cdr_table_shed(&parts->store->tables[order->archetype]);
    if (permutation->moves)
        cdr_upkeep_tell(parts->upkeep, order->archetype, permutation->new_slots,
            permutation->old_end);
    return CADRE_OK;
}

cadre_status cdr_arrange(const cdr_upkeep *upkeep, const cdr_order *order, cdr_store *store,
    cdr_refs *refs, cdr_workers *workers, cadre_error *error)
{
    const upkeep_parts parts = {upkeep, store, refs, workers};
    cdr_permutation permutation;
    CDR_TRY(cdr_permutation_find(&permutation, order, store, workers, error));
    const cadre_status status = upkeep_apply(&parts, order, &permutation, error);
    cdr_permutation_free(&permutation, &store->allocator);
    return status;
}

/* The orders whose measure reads every reference, and is worth skipping. */
static bool upkeep_reads_graph(const cdr_order *order)
{
    return order->desc.kind == CADRE_ORDER_NEIGHBOURS || cdr_order_is_hierarchy(order);
}

static uint32_t upkeep_replacements(const cdr_order *order, const cdr_store *store)
{
    return store->tables[order->archetype].replacements +
           cdr_order_component(order, store, 0)->table->replacements;
}

static void upkeep_note_idle(upkeep_rule *rule, cdr_store *store)
{
    if (!upkeep_reads_graph(&rule->order))
        return;
    for (uint32_t i = 0; i < rule->order.source_count; i++)
        cdr_order_component(&rule->order, store, i)->watched = true;
    rule->idle_since = cdr_clock_observe(&store->clock);
    rule->replacements = upkeep_replacements(&rule->order, store);
}

static bool upkeep_still_idle(const upkeep_rule *rule, const cdr_store *store)
{
    const cdr_order *const order = &rule->order;
    if (rule->idle_since == 0 || rule->replacements != upkeep_replacements(order, store))
        return false;
    uint64_t latest = CDR_MAX(store->tables[order->archetype].live->presence.latest,
        cdr_order_component(order, store, 0)->table->live->presence.latest);
    for (uint32_t i = 0; i < order->source_count; i++) {
        const cdr_column *const column = cdr_order_column(order, store, i);
        latest = CDR_MAX(latest, cdr_order_component(order, store, i)->lost_at);
        if (column)
            latest = CDR_MAX(latest, column->writes.latest);
    }
    return latest <= rule->idle_since;
}

static cadre_status upkeep_follow(const upkeep_parts *parts, upkeep_rule *rule, cadre_error *error)
{
    const cdr_order *const order = &rule->order;
    cdr_store *const store = parts->store;
    if (upkeep_still_idle(rule, store))
        return CADRE_OK;
    const bool hollow = cdr_scatter_holes(order, store) > rule->threshold;
    const double disorder = hollow ? 0 : cdr_scatter_disorder(order, store);
    if (!hollow && disorder <= rule->threshold) {
        upkeep_note_idle(rule, store);
        return CADRE_OK;
    }

    cdr_permutation permutation;
    CDR_TRY(cdr_permutation_find(&permutation, order, store, parts->workers, error));
    cadre_status status = CADRE_OK;
    /* Some graphs have long edges in any order. Each sort must gain enough, so sorting ends. */
    if (!hollow && order->desc.kind == CADRE_ORDER_NEIGHBOURS &&
        disorder - cdr_scatter_edges(order, store, permutation.new_slots) <= rule->threshold / 2)
        upkeep_note_idle(rule, store);
    else
        status = upkeep_apply(parts, order, &permutation, error);
    cdr_permutation_free(&permutation, &store->allocator);
    return status;
}

cadre_status cdr_upkeep_run(cdr_upkeep *upkeep, cdr_store *store, cdr_refs *refs,
    cdr_workers *workers, cadre_error *error)
{
    const upkeep_parts parts = {upkeep, store, refs, workers};
    cadre_status first = CADRE_OK;
    /* Leaders go first, so that edges follow their nodes within one tick. */
    for (uint32_t round = 0, deepest = 0; upkeep && round <= deepest; round++) {
        for (uint32_t i = 0; i < upkeep->count; i++) {
            const uint32_t depth = upkeep->entries[i].rule.depth;
            deepest = CDR_MAX(deepest, depth);
            if (!upkeep->entries[i].rule.active || depth != round)
                continue;
            cadre_error cause;
            if (upkeep_follow(&parts, &upkeep->entries[i].rule, &cause) != CADRE_OK &&
                first == CADRE_OK)
                first = CDR_FAIL(error, cause.status, "cannot keep %s arranged: %s",
                    store->model->archetypes[i].name, cause.message);
        }
    }
    return first;
}
