/* Listing the holders of an entity, and the parents-first order that the host is given. */
#include "refs/holders.h"

#include "refs/hierarchy.h"
#include "refs/waiting.h"

/* The most holders that a message names. */
#define HOLDERS_SHOWN 8

cadre_status cdr_holders_through(cdr_refs *refs, cdr_link_place place, uint32_t target,
    cadre_slots *list, cadre_error *error)
{
    cdr_index *const index = &cdr_refs_link(refs, place)->index;
    CDR_TRY(cdr_index_update(index, error));
    refs->lent = true;
    const uint32_t number = cdr_index_number(index, cdr_refs_member(refs, place), target);
    if (!cdr_holder_lists_lend(&index->lists, number, list))
        return CDR_NO_MEMORY(error, "listing holders");
    return CADRE_OK;
}

cadre_status cdr_holders_parents_first(cdr_refs *refs, cdr_link_place place, cadre_slots *list,
    cadre_error *error)
{
    cdr_link_state *const link = cdr_refs_link(refs, place);
    cdr_component *const component = link->index.component;
    const cdr_table *const table = component->table;
    if (link->order_since == 0 || link->order_replacements != table->replacements ||
        cdr_holders_changed(component, link->order_since)) {
        const uint32_t count = table->live_count - table->deleting_count;
        link->order_since = 0;
        if (!CDR_RESERVE(&refs->store->allocator, &link->order, CDR_MAX(count, 1)))
            return CDR_NO_MEMORY(error, "ordering a hierarchy");
        CDR_TRY(cdr_hierarchy_order(component, place.link, false, link->order.items, error));
        component->watched = true;
        link->order.count = count;
        link->order_since = cdr_clock_observe(&refs->store->clock);
        link->order_replacements = table->replacements;
    }
    *list = (cadre_slots){link->order.items, link->order.count};
    return CADRE_OK;
}

typedef struct holders_listing {
    cdr_refs *refs;
    uint32_t archetype, slot;
    bool culprits; /* only those that make a deleting entity dangle */
    cadre_holder *holders;
    uint32_t capacity, count;
    const cdr_link *link; /* the inbound one that is being read */
} holders_listing;

static void holders_add(holders_listing *listing, const cdr_link *link, cadre_holder holder)
{
    holder.field = link->path;
    holder.rule = link->rule;
    holder.owns = link->owns;
    if (listing->count < listing->capacity)
        listing->holders[listing->count] = holder;
    listing->count += listing->count != UINT32_MAX;
}

static void holders_add_entity(holders_listing *listing, const cdr_index *index, uint32_t slot,
    uint32_t key)
{
    const cdr_component *const component = index->component;
    holders_add(listing, index->link,
        (cadre_holder){.kind = CADRE_HOLDER_ENTITY,
            .name = component->table->model->name,
            .component = {component->model->id, NULL},
            .slot = slot,
            .key = key,
            .deleting = cdr_is_deleting(component->table, slot)});
}

/* Adds a holder once for each key under which the copy of an isotope has the entity. */
static void holders_add_keys(holders_listing *listing, const cdr_index *index, uint32_t slot)
{
    const cadre_slots row = cdr_index_copied(index, slot);
    const uint32_t number = cdr_index_number(index, listing->link, listing->slot);
    const uint32_t *added = NULL;
    for (const uint32_t *pair = row.items; pair < row.items + row.count; pair += 2) {
        if (pair[0] == number && (!added || added[1] != pair[1])) {
            holders_add_entity(listing, index, slot, pair[1]);
            added = pair;
        }
    }
}

static cadre_status holders_from_index(holders_listing *listing, cdr_index *index,
    cadre_error *error)
{
    CDR_TRY(cdr_index_update(index, error));
    const cadre_slots holders = cdr_index_holders(index, listing->link->member, listing->slot);
    if (index->component->model->isotope) {
        for (uint32_t i = 0; i < holders.count; i++)
            holders_add_keys(listing, index, holders.items[i]);
        return CADRE_OK;
    }
    /* Those that find no room are only counted. */
    uint32_t left = holders.count;
    for (; left != 0 && listing->count < listing->capacity; left--)
        holders_add_entity(listing, index, holders.items[holders.count - left], 0);
    listing->count += CDR_MIN(left, UINT32_MAX - listing->count);
    return CADRE_OK;
}

typedef struct holders_reading {
    uint32_t target;
    uint64_t *work;
    bool found;
} holders_reading;

static void holders_read_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    holders_reading *const reading = context;
    reading->found |= *slot == reading->target;
    ++*reading->work;
}

static void holders_read_entity(holders_listing *listing, cdr_link_state *link, uint32_t slot)
{
    const cdr_component *const component = link->index.component;

    for (uint32_t i = 0; i < component->columns.count; i++) {
        const cdr_column *const column = component->columns.items[i];
        void *const value = cdr_column_find(column, slot);
        holders_reading reading = {listing->slot, &link->waiting.work, false};
        if (value)
            (void)cdr_link_each(listing->link, value, holders_read_slot, &reading);
        if (reading.found)
            holders_add_entity(listing, &link->index, slot, column->key);
    }
}

static cadre_status holders_among_deleting(holders_listing *listing, cdr_link_state *link,
    cadre_error *error)
{
    cdr_table_state *const state = &listing->refs->tables[link->index.component->model->archetype];
    if (state->table->deleting_count == 0)
        return CADRE_OK;
    CDR_TRY(cdr_waiting_prepare(listing->refs, link, error));
    if (link->waiting.indexed)
        return holders_from_index(listing, &link->waiting.index, error);
    CDR_TRY(cdr_refs_find_deleting(state, error));
    for (uint32_t i = 0; i < state->blocks.count; i++) {
        const uint32_t block = state->blocks.items[i];
        const uint64_t *const deleting = cdr_table_deleting_words(state->table, block);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = deleting[word]; bits; bits &= bits - 1)
                holders_read_entity(listing, link, cdr_block_slot(block, word, bits));
        }
    }
    return CADRE_OK;
}

static bool holders_wants(const holders_listing *listing, const cdr_link *link)
{
    return link->target == listing->archetype &&
           (!listing->culprits || link->rule == CADRE_RESTRICT);
}

static void holders_in_cell(holders_listing *listing, const cdr_cell *cell, cadre_holder_kind kind)
{
    const cdr_links *const links = &cell->model->links;
    for (const cdr_link *link = links->items; link < links->items + links->count; link++) {
        for (uint32_t i = 0; holders_wants(listing, link) && i < cell->count; i++) {
            if (cdr_link_count(link, cdr_cell_at(cell, i), listing->slot) != 0)
                holders_add(listing, link,
                    (cadre_holder){.kind = kind, .name = cell->model->name, .index = i});
        }
    }
}

static cadre_status holders_collect(holders_listing *listing, cadre_error *error)
{
    cdr_refs *const refs = listing->refs;
    const cdr_archetype_model *const model = &refs->store->model->archetypes[listing->archetype];
    for (uint32_t i = 0; i < model->inbound_count; i++) {
        cdr_link_state *const link = cdr_refs_link(refs, model->inbound[i]);
        listing->link = cdr_refs_member(refs, model->inbound[i]);
        if (link->index.component->model->role != CDR_ROLE_USER ||
            !holders_wants(listing, listing->link))
            continue;
        CDR_TRY(holders_from_index(listing, &link->index, error));
        if (!listing->culprits)
            CDR_TRY(holders_among_deleting(listing, link, error));
    }
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        const cdr_cell *const cell = refs->cells.items[i];
        if (i >= refs->store_cells)
            holders_in_cell(listing, cell, CADRE_HOLDER_ROOT);
        else if (cell->model->kind == CDR_CELL_GLOBAL)
            holders_in_cell(listing, cell, CADRE_HOLDER_GLOBAL);
        else if (cell->model->kind == CDR_CELL_LOCAL)
            holders_in_cell(listing, cell, CADRE_HOLDER_LOCAL);
        else if (cell->model->kind == CDR_CELL_EVENTS && !listing->culprits)
            holders_in_cell(listing, cell, CADRE_HOLDER_EVENT);
    }
    return CADRE_OK;
}

cadre_status cdr_holders_list(cdr_refs *refs, uint32_t archetype, uint32_t slot,
    cadre_holder *holders, uint32_t capacity, uint32_t *count, cadre_error *error)
{
    holders_listing listing = {refs, archetype, slot, false, holders, capacity, 0, NULL};
    CDR_TRY(holders_collect(&listing, error));
    *count = listing.count;
    return CADRE_OK;
}

static void holders_name(const cdr_model *model, const cadre_holder *holder, cadre_error *error)
{
    if (holder->kind == CADRE_HOLDER_ENTITY) {
        const cdr_component_model *const component =
            &model->components[cdr_component_index(model, holder->component.id)];
        cdr_error_append(error, "%s %u's %s", holder->name, holder->slot, component->desc.name);
        if (component->isotope)
            cdr_error_append(error, "[%u]", holder->key);
    } else if (holder->kind == CADRE_HOLDER_ROOT) {
        cdr_error_append(error, "root %s", holder->name);
        if (holder->index != 0)
            cdr_error_append(error, "[%u]", holder->index);
    } else {
        const bool local = holder->kind == CADRE_HOLDER_LOCAL;
        cdr_error_append(error, "%s %s",
            cdr_cell_kind_name(local ? CDR_CELL_LOCAL : CDR_CELL_GLOBAL), holder->name);
    }
    if (holder->field[0] != '\0')
        cdr_error_append(error, ".%s", holder->field);
}

cadre_status cdr_holders_describe_dangling(cdr_refs *refs, uint32_t archetype, uint32_t slot,
    uint64_t count, cadre_error *error)
{
    const cdr_model *const model = refs->store->model;
    cadre_holder holders[HOLDERS_SHOWN];
    holders_listing listing = {refs, archetype, slot, true, holders, HOLDERS_SHOWN, 0, NULL};
    CDR_TRY(holders_collect(&listing, error));

    cdr_error_set(error, CADRE_ERROR_DANGLING, "%s %u is deleted but still held by ",
        model->archetypes[archetype].name, slot);
    uint32_t shown = 0;
    /* Long names must leave room for the counts. */
    for (; shown < CDR_MIN(listing.count, HOLDERS_SHOWN) && error &&
           strlen(error->message) < sizeof error->message / 2;
         shown++) {
        if (shown != 0)
            cdr_error_append(error, ", ");
        holders_name(model, &holders[shown], error);
    }
    if (shown < listing.count)
        cdr_error_append(error, " and %u more", listing.count - shown);
    if (count > 1)
        cdr_error_append(error, "; %llu more deleted %s held too", (unsigned long long)(count - 1),
            count == 2 ? "entity is" : "entities are");
    return CADRE_OK;
}
