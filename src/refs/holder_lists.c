#include "refs/holder_lists.h"

#include "base/sorted.h"

/* What cdr_holder_list::retired can hold. */
#define LISTS_MOST_RETIRED 0x7FFFFFFU

/* A hub that falls to this many holders becomes a piece again. */
#define LISTS_LEAST_HUB (CDR_POOL_MOST / 4)

static uint32_t lists_form_for(uint32_t count)
{
    if (count <= CDR_HOLDERS_FEW)
        return CDR_FORM_FEW;
    return count <= CDR_POOL_MOST ? cdr_pool_shift(count) : CDR_FORM_HUB;
}

/* These two are not for a hub. */
static uint32_t lists_capacity(const cdr_holder_list *list)
{
    return list->form == CDR_FORM_FEW ? CDR_HOLDERS_FEW : 1U << list->form;
}

static uint32_t *lists_items(cdr_holder_list *list)
{
    return list->form == CDR_FORM_FEW ? list->in.few : list->in.piece;
}

static void lists_destroy_hubs(cdr_holder_lists *lists)
{
    for (cdr_holder_list *list = lists->targets.items; lists->hubs != 0; list++) {
        if (list->form == CDR_FORM_HUB) {
            cdr_hub_destroy(list->in.hub, &lists->pool);
            lists->hubs--;
        }
    }
}

static void lists_free_retired(cdr_holder_lists *lists)
{
    for (uint32_t i = 0; i < lists->retired.count; i++) {
        const cdr_retired_list *const retired = &lists->retired.items[i];
        cdr_pool_give(&lists->pool, retired->piece, retired->capacity);
        lists->targets.items[retired->target].retired = 0;
    }
    CDR_ARRAY_FREE(lists->pool.allocator, &lists->retired);
}

/* All but `former`. */
static void lists_free_own(cdr_holder_lists *lists)
{
    lists_free_retired(lists);
    lists_destroy_hubs(lists);
    CDR_ARRAY_FREE(lists->pool.allocator, &lists->targets);
    cdr_pool_free(&lists->pool);
    lists->pairs = 0;
}

void cdr_holder_lists_recall(cdr_holder_lists *lists)
{
    lists_free_retired(lists);
    while (lists->former) {
        cdr_holder_lists *const former = lists->former;
        lists->former = former->former;
        lists_free_own(former);
        CDR_DELETE(lists->pool.allocator, former, 1);
    }
    lists->lent = false;
}

void cdr_holder_lists_free(cdr_holder_lists *lists)
{
    cdr_holder_lists_recall(lists);
    lists_free_own(lists);
}

size_t cdr_holder_lists_bytes(const cdr_holder_lists *lists)
{
    size_t bytes = 0;
    for (; lists; lists = lists->former) {
        bytes += lists->targets.capacity * sizeof(cdr_holder_list) + cdr_pool_bytes(&lists->pool) +
                 lists->retired.capacity * sizeof(cdr_retired_list) + lists->hubs * sizeof(cdr_hub);
    }
    return bytes;
}

bool cdr_holder_lists_restart(cdr_holder_lists *lists)
{
    if (lists->lent) {
        cdr_holder_lists *const former = CDR_NEW(lists->pool.allocator, cdr_holder_lists, 1);
        if (!former)
            return false;
        *former = *lists;
        *lists = (cdr_holder_lists){.pool.allocator = former->pool.allocator, .former = former};
    }
    lists_destroy_hubs(lists);
    lists->targets.count = 0;
    lists->pairs = 0;
    return cdr_pool_restart(&lists->pool, lists->pool.base.capacity);
}

bool cdr_holder_lists_lay_out(cdr_holder_lists *lists)
{
    cdr_holder_list *const all = lists->targets.items;
    uint64_t slots = 0;
    for (uint32_t target = 1; target < lists->targets.count; target++) {
        const uint32_t count = all[target].count;
        if (count > CDR_HOLDERS_FEW)
            slots += count <= CDR_POOL_MOST ? 1U << cdr_pool_shift(count) : count + count / 3;
    }
    if (!cdr_pool_restart(&lists->pool, slots))
        return false;
    for (uint32_t target = 1; target < lists->targets.count; target++) {
        cdr_holder_list *const list = &all[target];
        const uint32_t form = lists_form_for(list->count);
        if (form == CDR_FORM_HUB) {
            list->in.hub = cdr_hub_create(&lists->pool, list->count);
            if (!list->in.hub)
                return false;
            lists->hubs++;
        } else if (form != CDR_FORM_FEW) {
            list->in.piece = cdr_pool_take(&lists->pool, 1U << form);
            if (!list->in.piece)
                return false;
        }
        list->form = form & 15U;
        lists->pairs += list->count;
        list->count = 0;
    }
    return true;
}

void cdr_holder_lists_finish(cdr_holder_lists *lists)
{
    const cdr_holder_list *list = lists->targets.items;
    for (uint32_t left = lists->hubs; left != 0; list++) {
        if (list->form == CDR_FORM_HUB) {
            cdr_hub_distribute(list->in.hub);
            left--;
        }
    }
}

/* Gives up the list's array, or retires it if it is lent. There must be room for that. */
static void lists_let_go(cdr_holder_lists *lists, cdr_holder_list *list, uint32_t *piece,
    uint32_t capacity)
{
    const cdr_retired_list retired = {piece, capacity, (uint32_t)(list - lists->targets.items)};
    if (!list->lent) {
        cdr_pool_give(&lists->pool, piece, capacity);
    } else if (list->retired != 0) {
        /* The host has asked again since, so it has done with that one. */
        cdr_retired_list *const earlier = &lists->retired.items[list->retired - 1];
        cdr_pool_give(&lists->pool, earlier->piece, earlier->capacity);
        *earlier = retired;
    } else {
        lists->retired.items[lists->retired.count++] = retired;
        if (lists->retired.count <= LISTS_MOST_RETIRED)
            list->retired = lists->retired.count & LISTS_MOST_RETIRED;
    }
    list->lent = 0;
}

/* Moves the holders into a new place of this form. On failure they stay. */
static CDR_NOINLINE bool lists_reform(cdr_holder_lists *lists, cdr_holder_list *list, uint32_t form)
{
    cdr_holder_list made = {.count = list->count, .form = form & 15U};
    uint32_t *items = made.in.few;
    if (form == CDR_FORM_HUB) {
        made.in.hub = cdr_hub_create(&lists->pool, list->count);
        items = made.in.hub ? made.in.hub->flat : NULL;
    } else if (form != CDR_FORM_FEW) {
        items = made.in.piece = cdr_pool_take(&lists->pool, 1U << form);
    }
    if (!items)
        return false;
    if (list->form == CDR_FORM_HUB) {
        cdr_hub *const hub = list->in.hub;
        cdr_hub_copy(hub, items);
        lists_let_go(lists, list, hub->flat, hub->capacity);
        hub->flat = NULL;
        cdr_hub_destroy(hub, &lists->pool);
        lists->hubs--;
    } else {
        memcpy(items, lists_items(list), list->count * sizeof *items);
        if (list->form != CDR_FORM_FEW)
            lists_let_go(lists, list, list->in.piece, lists_capacity(list));
    }
    if (form == CDR_FORM_HUB) {
        cdr_hub_distribute(made.in.hub);
        lists->hubs++;
    }
    list->in = made.in;
    list->form = made.form;
    return true;
}

/* Readies a list that may be lent for a change. A hub's change leaves its array alone. */
static CDR_NOINLINE bool lists_spare_loan(cdr_holder_lists *lists, cdr_holder_list *list)
{
    if (!lists->lent) {
        list->lent = 0;
        return true;
    }
    return CDR_RESERVE(lists->pool.allocator, &lists->retired, lists->retired.count + 1) &&
           (list->form == CDR_FORM_HUB || lists_reform(lists, list, list->form));
}

static bool lists_rehouse_hub(cdr_holder_lists *lists, cdr_holder_list *list)
{
    cdr_hub *const hub = list->in.hub;
    const uint32_t capacity = cdr_hub_room(hub->count);
    uint32_t *const flat = cdr_pool_take(&lists->pool, capacity);
    if (!flat)
        return false;
    lists_let_go(lists, list, hub->flat, hub->capacity);
    cdr_hub_rehouse(hub, flat, capacity);
    return true;
}

static CDR_NOINLINE bool lists_add_to_hub(cdr_holder_lists *lists, cdr_holder_list *list,
    uint32_t holder)
{
    cdr_hub *const hub = list->in.hub;
    if ((hub->count == hub->capacity && !lists_rehouse_hub(lists, list)) ||
        !cdr_hub_add(hub, &lists->pool, holder))
        return false;
    lists->pairs += hub->count - list->count;
    list->count = hub->count;
    return true;
}

bool cdr_holder_lists_add(cdr_holder_lists *lists, uint32_t target, uint32_t holder)
{
    cdr_holder_list *const list = &lists->targets.items[target];
    if (CDR_UNLIKELY(list->lent) && !lists_spare_loan(lists, list))
        return false;
    if (list->form != CDR_FORM_HUB && list->count == lists_capacity(list) &&
        !lists_reform(lists, list, lists_form_for(list->count + 1)))
        return false;
    if (list->form == CDR_FORM_HUB)
        return lists_add_to_hub(lists, list, holder);
    uint32_t *const items = lists_items(list);
    const uint32_t at = cdr_sorted_seek(items, list->count, holder);
    if (at < list->count) {
        if (items[at] == holder)
            return true;
        memmove(items + at + 1, items + at, (list->count - at) * sizeof *items);
    }
    items[at] = holder;
    list->count++;
    lists->pairs++;
    return true;
}

static CDR_NOINLINE bool lists_remove_from_hub(cdr_holder_lists *lists, cdr_holder_list *list,
    uint32_t holder)
{
    cdr_hub *const hub = list->in.hub;
    cdr_hub_remove(hub, &lists->pool, holder);
    lists->pairs -= list->count - hub->count;
    list->count = hub->count;
    if (hub->count <= LISTS_LEAST_HUB)
        return lists_reform(lists, list, lists_form_for(hub->count));
    return hub->capacity / 4 <= cdr_hub_room(hub->count) || lists_rehouse_hub(lists, list);
}

bool cdr_holder_lists_remove(cdr_holder_lists *lists, uint32_t target, uint32_t holder)
{
    cdr_holder_list *const list = &lists->targets.items[target];
    if (CDR_UNLIKELY(list->lent) && !lists_spare_loan(lists, list))
        return false;
    if (list->form == CDR_FORM_HUB)
        return lists_remove_from_hub(lists, list, holder);
    uint32_t *const items = lists_items(list);
    const uint32_t at = cdr_sorted_seek(items, list->count, holder);
    if (at == list->count || items[at] != holder)
        return true;
    if (at < --list->count)
        memmove(items + at, items + at + 1, (list->count - at) * sizeof *items);
    lists->pairs--;
    return list->form == CDR_FORM_FEW || list->count > lists_capacity(list) / 4 ||
           lists_reform(lists, list, lists_form_for(list->count));
}

bool cdr_holder_list_has(const cdr_holder_list *list, uint32_t holder)
{
    if (list->form == CDR_FORM_HUB)
        return cdr_hub_has(list->in.hub, holder);
    return cdr_sorted_contain(list->form == CDR_FORM_FEW ? list->in.few : list->in.piece,
        list->count, holder);
}

bool cdr_holder_lists_lend(cdr_holder_lists *lists, uint32_t target, cadre_slots *holders)
{
    if (target < lists->targets.count && lists->targets.items[target].count != 0) {
        cdr_holder_list *const list = &lists->targets.items[target];
        /* The records move when there are more targets. */
        if (list->form == CDR_FORM_FEW && !lists_reform(lists, list, CDR_POOL_LEAST_SHIFT))
            return false;
        list->lent = 1;
        lists->lent = true;
    }
    *holders = cdr_holder_lists_read(lists, target);
    return true;
}
