/* Working out where an order puts each entity. The sorts are stable and start from slot order, so
 * ties stay as they lie. */
#include "arrange/permutation.h"

#include "arrange/graph.h"
#include "arrange/groups.h"
#include "arrange/spatial.h"
#include "refs/hierarchy.h"

/* Slots on their way to being sorted. */
typedef struct permutation_job {
    cdr_ranking ranking;
    const cdr_store *store;
    cdr_sorter sorter;
    uint32_t *slots;
    uint32_t count;
} permutation_job;

static void permutation_list_live(const cdr_table *table, uint32_t *slots)
{
    if (table->live_count == table->end - 1) {
        const uint32_t count = table->live_count;
        for (uint32_t i = 0; i < count; i++)
            slots[i] = i + 1;
        return;
    }
    for (uint32_t word = 0; word < cdr_word_count(table->end); word++)
        for (uint64_t bits = table->live->head.present[word]; bits != 0; bits &= bits - 1)
            *slots++ = word * 64 + cdr_lowest_bit(bits);
}

/* Entities without a key go last, in slot order. */
static bool permutation_sort_by_key(permutation_job *job)
{
    uint32_t *const keyless = (uint32_t *)job->sorter.spare;
    uint32_t keyed = 0;
    for (uint32_t i = 0; i < job->count; i++) {
        if (cdr_ranking_key(&job->ranking, job->slots[i], &job->sorter.items[keyed]))
            job->slots[keyed++] = job->slots[i];
        else
            keyless[i - keyed] = job->slots[i];
    }
    memcpy(job->slots + keyed, keyless, (job->count - keyed) * sizeof *keyless);
    return cdr_sorter_run_wide(&job->sorter, job->slots, keyed);
}

/* Null goes last. The target's end serves as its key, since a small key takes fewer radix
 * passes. */
static void permutation_key_targets(const permutation_job *job, uint32_t first, uint32_t end)
{
    const cdr_ranking ranking = job->ranking;
    const uint32_t last = job->store->tables[ranking.link->target].end;
    for (uint32_t i = first; i < end; i++) {
        const uint32_t target = cdr_ranking_target(&ranking, job->slots[i]);
        job->sorter.items[i] = cdr_sort_item(target != 0 ? target : last, job->slots[i]);
    }
}

/* The keys count down a reflected Gray code whose first digit is the first component. Neighbouring
 * groups then differ in one component, which is what keeps each one's runs few. */
static void permutation_key_presence(const permutation_job *job, uint32_t first, uint32_t end)
{
    const cdr_order *const order = job->ranking.order;
    uint64_t *const items = job->sorter.items;
    for (uint32_t i = first; i < end; i++)
        items[i] = 0;
    for (uint32_t source = 0; source < order->source_count; source++) {
        const cdr_column *const column = cdr_order_column(order, job->store, source);
        const bool everywhere = cdr_order_component(order, job->store, source)->model->required;
        for (uint32_t i = first; i < end; i++) {
            const bool present = everywhere || (column && cdr_column_has(column, job->slots[i]));
            items[i] = items[i] << 1 | ((items[i] & 1) ^ present);
        }
    }
    for (uint32_t i = first; i < end; i++)
        items[i] = cdr_sort_item(~(uint32_t)items[i], job->slots[i]);
}

static void permutation_key_piece(void *context, uint32_t piece)
{
    const permutation_job *const job = context;
    const uint32_t first = piece * CDR_SORT_GRAIN;
    if (job->ranking.link)
        permutation_key_targets(job, first, cdr_grain_end(first, job->count));
    else
        permutation_key_presence(job, first, cdr_grain_end(first, job->count));
}

/* Sorting a depth-first order stably by depth makes it breadth first. `depths` is zero, with an
 * entry for each slot, and is left so. False without memory. */
static bool permutation_sort_by_depth(const cdr_order *order, const cdr_store *store,
    cdr_workers *workers, uint32_t *slots, uint32_t *depths)
{
    const cdr_table *const table = &store->tables[order->archetype];
    const cdr_ranking ranking = cdr_ranking_of(order, store);
    cdr_sorter sorter;
    if (!cdr_sorter_init(&sorter, &store->allocator, workers, table->live_count))
        return false;
    for (uint32_t i = 0; i < table->live_count; i++) {
        depths[slots[i]] = depths[cdr_ranking_target(&ranking, slots[i])] + 1;
        sorter.items[i] = cdr_sort_item(depths[slots[i]], slots[i]);
    }
    cdr_sorter_finish(&sorter, slots, table->live_count);
    cdr_sorter_free(&sorter);
    memset(depths, 0, table->end * sizeof *depths);
    return true;
}

/* For the orders that look at each entity by itself. False without memory. */
static bool permutation_sort(const cdr_order *order, const cdr_store *store, cdr_workers *workers,
    uint32_t *slots)
{
    const cdr_table *const table = &store->tables[order->archetype];
    permutation_job job = {.ranking = cdr_ranking_of(order, store),
        .store = store,
        .slots = slots,
        .count = table->live_count};
    if (!cdr_sorter_init(&job.sorter, &store->allocator, workers, job.count))
        return false;
    permutation_list_live(table, slots);

    bool enough = true;
    if (cdr_ranking_is_keyed(&job.ranking)) {
        enough = permutation_sort_by_key(&job);
    } else if (order->desc.kind == CADRE_ORDER_COMPARISON) {
        cdr_merge_sort(slots, (uint32_t *)job.sorter.spare, job.count, cdr_ranking_precedes,
            &job.ranking);
    } else if (order->desc.kind == CADRE_ORDER_SPACE) {
        cdr_spatial_sort(&job.ranking, &job.sorter, slots, job.count);
    } else {
        cdr_workers_for(workers, cdr_grain_count(job.count), permutation_key_piece, &job);
        cdr_sorter_finish(&job.sorter, slots, job.count);
    }
    cdr_sorter_free(&job.sorter);
    return enough;
}

/* Marks in `new_slots` the entities that the list has named. */
static cadre_status permutation_follow_list(cdr_permutation *permutation, const cdr_table *table,
    cadre_slots list, cadre_error *error)
{
    uint32_t next = 1;
    for (uint32_t i = 0; i < list.count; i++) {
        const uint32_t slot = list.items[i];
        if (!cdr_table_live(table, slot))
            return CDR_FAIL(error, CADRE_ERROR_REFERENCE,
                "entry %u of the list is slot %u, which has no entity", i, slot);
        if (permutation->new_slots[slot] != 0)
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
                "entries %u and %u of the list are both slot %u", permutation->new_slots[slot] - 1,
                i, slot);
        permutation->new_slots[slot] = next;
        permutation->old_slots[next++] = slot;
    }
    for (uint32_t slot = 1; slot < table->end; slot++)
        if (permutation->new_slots[slot] == 0 && cdr_table_live(table, slot))
            permutation->old_slots[next++] = slot;
    return CADRE_OK;
}

static cadre_status permutation_fill(cdr_permutation *permutation, const cdr_order *order,
    const cdr_store *store, cdr_workers *workers, cadre_error *error)
{
    if (!permutation->old_slots || !permutation->new_slots)
        return CDR_NO_MEMORY(error, "sorting");
    const cdr_table *const table = &store->tables[order->archetype];
    uint32_t *const slots = permutation->old_slots + 1;
    switch (order->desc.kind) {
    case CADRE_ORDER_SLOT:
        permutation_list_live(table, slots);
        return CADRE_OK;
    case CADRE_ORDER_LIST:
        return permutation_follow_list(permutation, table, order->desc.list, error);
    case CADRE_ORDER_PARENT:
    case CADRE_ORDER_DEPTH:
        CDR_TRY(cdr_hierarchy_order(cdr_order_component(order, store, 0), order->link, true, slots,
            error));
        if (order->desc.kind == CADRE_ORDER_DEPTH &&
            !permutation_sort_by_depth(order, store, workers, slots, permutation->new_slots))
            return CDR_NO_MEMORY(error, "sorting");
        return CADRE_OK;
    case CADRE_ORDER_NEIGHBOURS:
        return cdr_graph_sort(order, store, slots) ? CADRE_OK : CDR_NO_MEMORY(error, "sorting");
    default:
        return permutation_sort(order, store, workers, slots) ? CADRE_OK
                                                              : CDR_NO_MEMORY(error, "sorting");
    }
}

/* Splits the order into the groups of `group_by`, and keeps it within each. `new_slots`, which
 * serves meanwhile, is left zero. */
static void permutation_regroup(const cdr_permutation *permutation, const cdr_table *table)
{
    uint32_t next = 1;
    for (uint32_t group = 0; group < cdr_group_count(table); group++) {
        const cdr_group members = cdr_group_at(table, group);
        for (uint32_t i = 1; i < permutation->new_end; i++) {
            const uint32_t slot = permutation->old_slots[i];
            if (cdr_group_members(&members, slot / 64) & cdr_bit(slot))
                permutation->new_slots[next++] = slot;
        }
    }
    memcpy(permutation->old_slots + 1, permutation->new_slots + 1, (next - 1) * sizeof(uint32_t));
    memset(permutation->new_slots, 0, permutation->old_end * sizeof(uint32_t));
}

cadre_status cdr_permutation_find(cdr_permutation *permutation, const cdr_order *order,
    const cdr_store *store, cdr_workers *workers, cadre_error *error)
{
    const cdr_table *const table = &store->tables[order->archetype];
    const uint32_t new_end = table->live_count + 1;
    uint32_t *const old_slots = CDR_NEW(&store->allocator, uint32_t, new_end);
    uint32_t *const new_slots = CDR_NEW(&store->allocator, uint32_t, table->end);
    *permutation = (cdr_permutation){old_slots, new_slots, new_end, table->end, false};
    const cadre_status status = permutation_fill(permutation, order, store, workers, error);
    if (status != CADRE_OK) {
        cdr_permutation_free(permutation, &store->allocator);
        return status;
    }
    if (table->model->group_count != 0)
        permutation_regroup(permutation, table);
    uint32_t moved = 0;
    for (uint32_t slot = 1; slot < new_end; slot++) {
        new_slots[old_slots[slot]] = slot;
        moved |= old_slots[slot] ^ slot;
    }
    permutation->moves = moved != 0;
    return CADRE_OK;
}

void cdr_permutation_free(cdr_permutation *permutation, const cadre_allocator *allocator)
{
    CDR_DELETE(allocator, permutation->new_slots, permutation->old_end);
    CDR_DELETE(allocator, permutation->old_slots, permutation->new_end);
    *permutation = (cdr_permutation){0};
}
