#include "refs/family_lists.h"

#include "refs/hierarchy.h"
#include "refs/holders.h"
#include "refs/internal.h"

/* The holders of one target. Each target has room of its own, since the host may ask about others
 * while it walks a list. */
typedef struct family_loan {
    cadre_family_ref *items;
    uint32_t capacity;
} family_loan;

typedef struct family_order {
    uint32_t shared, lead;
    CDR_ARRAY(cadre_family_ref) list;
    uint64_t since;        /* 0 if there is no list */
    uint64_t replacements; /* of the members' tables, added up */
    cdr_slack slack;
} family_order;

struct cdr_family_lists {
    cdr_arena arena;        /* until the next reaping: `targets`, and the loans' items */
    cdr_name_index targets; /* in the space of a shared component, a link and a slot as bytes */
    CDR_ARRAY(family_loan) loans;
    CDR_ARRAY(family_order) orders;
};

static struct cdr_family_lists *family_lists_of(cdr_refs *refs)
{
    if (!refs->families)
        refs->families = CDR_NEW(&refs->store->allocator, struct cdr_family_lists, 1);
    if (refs->families)
        refs->families->arena.allocator = &refs->store->allocator;
    return refs->families;
}

/* NULL without memory. */
static family_loan *family_loan_for(struct cdr_family_lists *lists, uint32_t shared, uint32_t link,
    uint32_t target)
{
    const uint32_t key[2] = {link, target};
    const uint32_t known =
        cdr_name_index_find(&lists->targets, shared, (cdr_name){(const char *)key, sizeof key});
    if (known != CDR_NONE)
        return &lists->loans.items[known];
    void *const kept = cdr_arena_allocate(&lists->arena, sizeof key, sizeof *key);
    if (!kept ||
        !CDR_RESERVE(lists->arena.allocator, &lists->loans, (uint64_t)lists->loans.count + 1) ||
        !cdr_name_index_add(&lists->targets, &lists->arena, shared,
            (cdr_name){memcpy(kept, key, sizeof key), sizeof key}, lists->loans.count))
        return NULL;
    lists->loans.items[lists->loans.count] = (family_loan){NULL, 0};
    return &lists->loans.items[lists->loans.count++];
}

/* The target's room for `count` holders, or NULL without memory. */
static cadre_family_ref *family_lend(cdr_refs *refs, uint32_t shared, uint32_t link,
    uint32_t target, uint64_t count)
{
    struct cdr_family_lists *const lists = count <= UINT32_MAX ? family_lists_of(refs) : NULL;
    family_loan *const loan = lists ? family_loan_for(lists, shared, link, target) : NULL;
    if (!loan || count <= loan->capacity)
        return loan ? loan->items : NULL;
    /* Doubling bounds what the arena keeps of a list that grows between two flushes. */
    const uint32_t capacity =
        (uint32_t)CDR_MIN(CDR_MAX(count, loan->capacity * UINT64_C(2)), UINT32_MAX);
    cadre_family_ref *const items =
        cdr_arena_allocate(&lists->arena, cdr_bytes(capacity, sizeof *items), sizeof *items);
    if (items)
        *loan = (family_loan){items, capacity};
    return items;
}

cadre_status cdr_family_holders(cdr_refs *refs, uint32_t shared, uint32_t link, uint32_t target,
    cadre_family_refs *list, cadre_error *error)
{
    static const cadre_family_ref none = {0, 0};
    const cdr_model *const model = refs->store->model;
    const uint32_t *const components = model->shared[shared].components;
    const uint32_t member_count = model->families[model->shared[shared].family].member_count;
    cadre_slots parts[CADRE_MAX_MEMBERS];
    uint64_t count = 0;
    for (uint32_t i = 0; i < member_count; i++) {
        parts[i] = (cadre_slots){NULL, 0};
        if (components[i] != CDR_NONE)
            CDR_TRY(cdr_holders_through(refs, (cdr_link_place){components[i], link}, target,
                &parts[i], error));
        count += parts[i].count;
    }
    if (count == 0) {
        *list = (cadre_family_refs){&none, 0};
        return CADRE_OK;
    }
    cadre_family_ref *items = family_lend(refs, shared, link, target, count);
    if (!items)
        return CDR_NO_MEMORY(error, "listing holders");
    *list = (cadre_family_refs){items, (uint32_t)count};
    for (uint32_t i = 0; i < member_count; i++) {
        for (uint32_t j = 0; j < parts[i].count; j++)
            *items++ = (cadre_family_ref){parts[i].items[j], i};
    }
    return CADRE_OK;
}

/* NULL without memory. */
static family_order *family_order_for(cdr_refs *refs, uint32_t shared, uint32_t lead)
{
    struct cdr_family_lists *const lists = family_lists_of(refs);
    for (uint32_t i = 0; lists && i < lists->orders.count; i++) {
        if (lists->orders.items[i].shared == shared && lists->orders.items[i].lead == lead)
            return &lists->orders.items[i];
    }
    const family_order fresh = {.shared = shared, .lead = lead};
    if (!lists || !CDR_PUSH(&refs->store->allocator, &lists->orders, fresh))
        return NULL;
    return &lists->orders.items[lists->orders.count - 1];
}

cadre_status cdr_family_parents_first(cdr_refs *refs, uint32_t shared, uint32_t lead,
    cadre_family_refs *list, cadre_error *error)
{
    cdr_store *const store = refs->store;
    const cdr_shared_model *const parent = &store->model->shared[shared];
    const cdr_family_model *const family = &store->model->families[parent->family];
    family_order *const order = family_order_for(refs, shared, lead);
    if (!order)
        return CDR_NO_MEMORY(error, "ordering a hierarchy");
    uint64_t count = 0, replacements = 0;
    bool changed = order->since == 0;
    for (uint32_t i = 0; i < family->member_count; i++) {
        const cdr_table *const table = &store->tables[family->members[i]];
        count += table->live_count - table->deleting_count;
        replacements += table->replacements;
        changed |=
            CDR_MAX(table->live->presence.latest, table->deleting->presence.latest) > order->since;
        if (parent->components[i] == CDR_NONE)
            continue;
        cdr_component *const component = &store->components[parent->components[i]];
        changed |= cdr_holders_changed(component, order->since);
        component->watched = true;
    }
    if (changed || order->replacements != replacements) {
        order->since = 0;
        if (!CDR_RESERVE(&store->allocator, &order->list, CDR_MAX(count, 1)))
            return CDR_NO_MEMORY(error, "ordering a hierarchy");
        CDR_TRY(cdr_hierarchy_order_family(store, parent, lead, order->list.items, error));
        order->list.count = (uint32_t)count;
        order->since = cdr_clock_observe(&store->clock);
        order->replacements = replacements;
    }
    *list = (cadre_family_refs){order->list.items, order->list.count};
    return CADRE_OK;
}

void cdr_family_lists_recall(cdr_refs *refs)
{
    struct cdr_family_lists *const lists = refs->families;
    if (!lists)
        return;
    cdr_arena_free(&lists->arena);
    lists->arena = (cdr_arena){.allocator = &refs->store->allocator};
    lists->targets = (cdr_name_index){0};
    CDR_ARRAY_FREE(&refs->store->allocator, &lists->loans);
}

void cdr_family_lists_relax(cdr_refs *refs)
{
    const cdr_store *const store = refs->store;
    for (uint32_t i = 0; refs->families && i < refs->families->orders.count; i++) {
        family_order *const order = &refs->families->orders.items[i];
        const cdr_family_model *const family =
            &store->model->families[store->model->shared[order->shared].family];
        size_t count = 0;
        for (uint32_t member = 0; member < family->member_count; member++)
            count += store->tables[family->members[member]].live_count;
        cdr_slack_note(&order->slack, count * sizeof *order->list.items);
        if (cdr_slack_is_due(&order->slack, order->list.capacity * sizeof *order->list.items)) {
            CDR_ARRAY_FREE(&store->allocator, &order->list);
            order->since = 0;
        }
    }
}

void cdr_family_lists_destroy(cdr_refs *refs)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    struct cdr_family_lists *const lists = refs->families;
    if (!lists)
        return;
    cdr_family_lists_recall(refs);
    for (uint32_t i = 0; i < lists->orders.count; i++)
        CDR_ARRAY_FREE(allocator, &lists->orders.items[i].list);
    CDR_ARRAY_FREE(allocator, &lists->orders);
    CDR_DELETE(allocator, lists, 1);
}
