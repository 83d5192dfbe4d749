#include "store/observers.h"

#include "store/table.h"

static const cdr_component *observer_shadow(const cdr_store *store, uint32_t tracker)
{
    const cdr_component *const shadow = &store->components[store->model->trackers[tracker].shadow];
    return shadow->model->position >= shadow->table->model->state_count ? shadow : NULL;
}

/* Where the entity in a live slot is in the next state, or 0. */
static uint32_t observer_next_slot(const cdr_replacement *replacement, uint32_t archetype,
    uint32_t slot)
{
    if (!replacement->next)
        return replacement->next_slot(replacement->context, archetype, slot);
    const cdr_table *const next = &replacement->next->tables[archetype];
    const uint32_t found = cdr_identity_find(&next->identities,
        cdr_identity_of(&replacement->store->tables[archetype].identities, slot));
    return cdr_table_live(next, found) ? found : 0;
}

/* The first row of a shadow at or after `slot` that cannot stay, or CDR_NONE. */
static uint32_t observer_next_leaving(const cdr_replacement *replacement,
    const cdr_component *shadow, uint32_t slot)
{
    const cdr_stamps *const turnover = &shadow->table->live->presence;
    while (slot < shadow->table->end) {
        const uint32_t block =
            cdr_stamps_next(turnover, replacement->since, slot >> CDR_BLOCK_SHIFT);
        if (block == CDR_NONE)
            break;
        slot = cdr_column_next(shadow->column, CDR_MAX(slot, block << CDR_BLOCK_SHIFT));
        if (slot == CDR_NONE || replacement->whole ||
            observer_next_slot(replacement, shadow->model->archetype, slot) != slot)
            return slot;
        slot++;
    }
    return CDR_NONE;
}

bool cdr_observers_prepare(const cdr_replacement *replacement)
{
    cdr_store *const store = replacement->store;
    for (uint32_t i = 0; i < store->model->tracker_count; i++) {
        const cdr_component *const shadow = observer_shadow(store, i);
        uint32_t count = 0;
        for (uint32_t slot = 0;
             shadow && (slot = observer_next_leaving(replacement, shadow, slot + 1)) != CDR_NONE;)
            count++;
        if (!cdr_shadow_reserve_removed(store, &store->model->trackers[i], count))
            return false;
    }
    return true;
}

typedef struct observer_remap {
    const cdr_replacement *replacement;
    bool changed, lost;
} observer_remap;

static void observer_remap_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    observer_remap *const remap = context;
    const uint32_t next = *slot ? observer_next_slot(remap->replacement, link->target, *slot) : 0;
    remap->changed |= next != *slot;
    remap->lost |= next == 0 && *slot != 0;
    *slot = next;
}

static bool observer_targets_stand(const cdr_replacement *replacement, const cdr_links *links)
{
    for (uint32_t i = 0; i < links->count; i++) {
        const cdr_table *const target = &replacement->store->tables[links->items[i].target];
        if (target->live->presence.latest > replacement->since)
            return false;
    }
    return true;
}

/* References follow their targets, or are cleared as by a deletion. */
static void observer_remap_values(const cdr_replacement *replacement, const cdr_component *shadow,
    const cdr_tracker_model *tracker)
{
    const cdr_links *const links = &shadow->model->links;
    if (observer_targets_stand(replacement, links))
        return;
    cdr_store *const store = replacement->store;
    for (uint32_t slot = 0; (slot = cdr_column_next(shadow->column, slot + 1)) != CDR_NONE;) {
        observer_remap remap = {replacement, false, false};
        (void)cdr_links_each(links, cdr_column_at(shadow->column, slot), observer_remap_slot,
            &remap);
        if (remap.changed)
            cdr_column_stamp_write(shadow->column, slot);
        if (remap.lost)
            (void)cdr_column_insert(store->components[tracker->stale].column, slot);
    }
    const cdr_cell *const removed = &store->cells[tracker->removed_values];
    observer_remap remap = {replacement, false, false};
    for (uint32_t i = 0; i < removed->count; i++)
        (void)cdr_links_each(links, cdr_cell_at(removed, i), observer_remap_slot, &remap);
}

void cdr_observers_let_go(const cdr_replacement *replacement)
{
    cdr_store *const store = replacement->store;
    for (uint32_t i = 0; i < store->model->tracker_count; i++) {
        const cdr_component *const shadow = observer_shadow(store, i);
        if (!shadow)
            continue;
        const cdr_tracker_model *const tracker = &store->model->trackers[i];
        cdr_column *const stale = store->components[tracker->stale].column;
        observer_remap_values(replacement, shadow, tracker);
        for (uint32_t slot = 0;
             (slot = observer_next_leaving(replacement, shadow, slot + 1)) != CDR_NONE;) {
            cdr_shadow_hand_over(shadow, slot);
            cdr_column_erase(shadow->column, slot);
            cdr_column_erase(stale, slot);
        }
    }
}

void cdr_observers_skip_events(cdr_store *store)
{
    const cdr_model *const model = store->model;
    for (uint32_t i = model->global_count; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        if (cell->transient && cell->kind == CDR_CELL_EVENTS)
            cdr_cell_erase(store, &store->cells[i], 0, store->cells[i].count);
        if (cell->transient && cell->kind == CDR_CELL_CURSOR)
            *(uint32_t *)store->cells[i].values = store->cells[cell->queue].count;
    }
}
