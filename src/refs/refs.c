/* The life of what reaping and the indexes keep, and what they do when tables are rearranged or
 * replaced. */
#include "refs/family_lists.h"
#include "refs/internal.h"
#include "refs/roots.h"
#include "refs/roster.h"
#include "refs/waiting.h"
#include "store/owners.h"
#include "store/references.h"

/* In reapings, of which a tick has two. A buffer goes once a whole period has had little use for
 * it. */
#define REFS_RELAX_PERIOD (16 * CDR_REFS_TEND_PERIOD)

static bool refs_describe_table(cdr_refs *refs, cdr_table_state *state, cdr_table *table)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    state->table = table;
    state->cascades |= table->model->owns;
    for (uint32_t position = 0; position < table->model->user_count; position++) {
        const cdr_component_model *const model = table->components[position].model;

        for (uint32_t i = 0; i < model->links.count; i++) {
            const cdr_link *const link = &model->links.items[i];
            if (cdr_link_keeps(model, link) && link->member == 0 &&
                !CDR_PUSH(allocator, &state->keepers,
                    refs->states.items[refs->first_link[model->index] + i]))
                return false;
            refs->tables[link->target].cascades |= link->rule == CADRE_CASCADE;
        }

        if (model->links.count != 0 && !CDR_PUSH(allocator, &refs->holding, model->index))
            return false;
        if (model->desc.kind == CADRE_COMPONENT_FINALIZER &&
            !CDR_PUSH(allocator, &state->finalizers, position))
            return false;
    }
    refs->finalizes |= state->finalizers.count != 0;
    return true;
}

static bool refs_describe_field(cdr_refs *refs, cdr_link_state *state, cdr_component *component,
    const cdr_link *lead)
{
    cdr_index_init(&state->index, component, lead, false);
    cdr_index_init(&state->waiting.index, component, lead, true);
    if (lead->members == 0)
        return true;
    state->roster = cdr_roster_of(refs, lead);
    return state->roster != NULL;
}

static bool refs_describe_links(cdr_refs *refs)
{
    cdr_store *const store = refs->store;
    const cdr_model *const model = store->model;
    refs->first_link = CDR_NEW(&store->allocator, uint32_t, model->component_count);
    if (!refs->first_link)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_links *const links = &model->components[i].links;
        refs->first_link[i] = refs->states.count;
        for (uint32_t link = 0; link < links->count; link++) {
            count += links->items[link].member == 0;
            if (!CDR_PUSH(&store->allocator, &refs->states, count - 1))
                return false;
        }
    }
    refs->links = CDR_NEW(&store->allocator, cdr_link_state, count);
    if (!refs->links)
        return false;
    bool whole = true;
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_links *const links = &model->components[i].links;
        for (uint32_t link = 0; link < links->count; link += cdr_link_span(&links->items[link]))
            whole &= refs_describe_field(refs, &refs->links[refs->link_count++],
                &store->components[i], &links->items[link]);
    }
    return whole;
}

static bool refs_describe(cdr_refs *refs)
{
    cdr_store *const store = refs->store;
    const cdr_model *const model = store->model;
    refs->tables = CDR_NEW(&store->allocator, cdr_table_state, model->archetype_count);
    const uint32_t owning = store->ownership ? store->ownership->components.count : 0;
    if (!refs->tables || !refs_describe_links(refs) ||
        !CDR_EXTEND(&store->allocator, &refs->bereft, owning))
        return false;
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        if (!refs_describe_table(refs, &refs->tables[i], &store->tables[i]))
            return false;
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        if (model->cells[i].links.count == 0)
            continue;
        if (!CDR_PUSH(&store->allocator, &refs->cells, &store->cells[i]))
            return false;
        refs->store_cells++;
    }
    return true;
}

cadre_status cdr_refs_create(cdr_store *store, cdr_refs **refs, cadre_error *error)
{
    *refs = CDR_NEW(&store->allocator, cdr_refs, 1);
    if (*refs) {
        (*refs)->store = store;
        (*refs)->root_arena.allocator = &store->allocator;
        if (refs_describe(*refs))
            return CADRE_OK;
    }
    cdr_refs_destroy(*refs);
    *refs = NULL;
    return CDR_NO_MEMORY(error, "creating a world");
}

static void refs_release_link(const cadre_allocator *allocator, cdr_link_state *link)
{
    cdr_index_release(&link->index);
    cdr_index_release(&link->waiting.index);
    CDR_ARRAY_FREE(allocator, &link->order);
    link->order_since = 0;
}

static void refs_release_table(const cadre_allocator *allocator, cdr_table_state *state)
{
    CDR_ARRAY_FREE(allocator, &state->blocks);
    CDR_ARRAY_FREE(allocator, &state->spare_blocks);
    CDR_ARRAY_FREE(allocator, &state->fallen);
    CDR_ARRAY_FREE(allocator, &state->kept);
    state->since = 0;
}

void cdr_refs_destroy(cdr_refs *refs)
{
    if (!refs)
        return;
    const cadre_allocator *const allocator = &refs->store->allocator;
    const cdr_model *const model = refs->store->model;
    cdr_roots_destroy(refs);
    cdr_family_lists_destroy(refs);
    cdr_rosters_free(refs);
    for (uint32_t i = 0; i < refs->link_count; i++)
        refs_release_link(allocator, &refs->links[i]);
    for (uint32_t i = 0; refs->tables && i < model->archetype_count; i++) {
        refs_release_table(allocator, &refs->tables[i]);
        CDR_ARRAY_FREE(allocator, &refs->tables[i].finalizers);
        CDR_ARRAY_FREE(allocator, &refs->tables[i].keepers);
    }
    CDR_DELETE(allocator, refs->tables, model->archetype_count);
    CDR_DELETE(allocator, refs->links, refs->link_count);
    CDR_DELETE(allocator, refs->first_link, model->component_count);
    CDR_ARRAY_FREE(allocator, &refs->states);
    CDR_ARRAY_FREE(allocator, &refs->holding);
    CDR_ARRAY_FREE(allocator, &refs->bereft);
    CDR_ARRAY_FREE(allocator, &refs->cells);
    CDR_ARRAY_FREE(allocator, &refs->batch);
    CDR_ARRAY_FREE(allocator, &refs->stack);
    CDR_ARRAY_FREE(allocator, &refs->relocated);
    CDR_DELETE(allocator, refs, 1);
}

static void refs_relax_link(const cadre_allocator *allocator, cdr_link_state *link)
{
    cdr_index_relax(&link->index);
    cdr_index_relax(&link->waiting.index);
    cdr_slack_note(&link->order_slack, link->index.component->table->live_count * sizeof(uint32_t));
    if (cdr_slack_is_due(&link->order_slack, link->order.capacity * sizeof(uint32_t))) {
        CDR_ARRAY_FREE(allocator, &link->order);
        link->order_since = 0;
    }
}

/* A table's `blocks` and `kept` are a small part of the table, and go when that shrinks. */
static void refs_relax(cdr_refs *refs)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    const uint32_t table_count = refs->store->model->archetype_count;
    for (uint32_t i = 0; i < refs->link_count; i++)
        refs_relax_link(allocator, &refs->links[i]);
    if (cdr_slack_is_due(&refs->relocated_slack,
            refs->relocated.capacity * sizeof(cdr_value_place)))
        CDR_ARRAY_FREE(allocator, &refs->relocated);

    /* A cascade's waves pass their arrays from table to table. */
    size_t slots = refs->batch.capacity;
    for (uint32_t i = 0; i < table_count; i++)
        slots += refs->tables[i].fallen.capacity;
    if (!cdr_slack_is_due(&refs->slack,
            slots * sizeof(uint32_t) + refs->stack.capacity * sizeof(cdr_entity)))
        return;
    for (uint32_t i = 0; i < table_count; i++)
        CDR_ARRAY_FREE(allocator, &refs->tables[i].fallen);
    CDR_ARRAY_FREE(allocator, &refs->batch);
    CDR_ARRAY_FREE(allocator, &refs->stack);
}

void cdr_refs_tend(cdr_refs *refs)
{
    for (cdr_link_state *link = refs->links; link < refs->links + refs->link_count; link++) {
        if (link->index.component->restless) {
            cdr_index_listen(&link->index);
            cdr_index_listen(&link->waiting.index);
        }
    }
    if (refs->calls % REFS_RELAX_PERIOD == 0) {
        refs_relax(refs);
        cdr_family_lists_relax(refs);
    }
}

cadre_status cdr_refs_find_deleting(cdr_table_state *state, cadre_error *error)
{
    cdr_table *const table = state->table;
    if (state->replacements != table->replacements) {
        state->replacements = table->replacements;
        state->since = 0;
    }
    if (state->since == 0 || table->deleting_count == 0)
        state->blocks.count = 0;
    const cdr_stamps *const stamps = &table->deleting->presence;
    if (table->deleting_count == 0 || stamps->latest <= state->since)
        return CADRE_OK;

    const uint32_t blocks = cdr_table_blocks(table);
    cdr_slot_array *const found = &state->spare_blocks;
    /* Each block that is listed has a deleting slot. */
    if (!CDR_RESERVE(&table->store->allocator, found, CDR_MIN(blocks, table->deleting_count)))
        return CDR_NO_MEMORY(error, "looking for deleted entities");
    found->count = 0;
    /* Merges the blocks known already, where entities may still wait, with those stamped since. */
    uint32_t stamped = cdr_stamps_next(stamps, state->since, 0);
    for (uint32_t at = 0;;) {
        const uint32_t known = at < state->blocks.count ? state->blocks.items[at] : CDR_NONE;
        const uint32_t block = CDR_MIN(known, stamped);
        if (block >= blocks)
            break;
        if (cdr_block_any(cdr_table_deleting_words(table, block)))
            found->items[found->count++] = block;
        at += known == block;
        if (stamped == block)
            stamped = cdr_stamps_next(stamps, state->since, block + 1);
    }
    const cdr_slot_array former = state->blocks;
    state->blocks = *found;
    *found = former;
    state->since = cdr_clock_observe(&table->store->clock);
    return CADRE_OK;
}

cadre_status cdr_refs_prepare_holders(cdr_refs *refs, uint32_t component, uint32_t link,
    const cdr_index **index, cadre_error *error)
{
    cdr_index *const found = &cdr_refs_link(refs, (cdr_link_place){component, link})->index;
    CDR_TRY(cdr_index_update(found, error));
    *index = found;
    return CADRE_OK;
}

static void refs_remap_slot(void *new_slots, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    *slot = ((const uint32_t *)new_slots)[*slot];
}

void cdr_refs_remap_outside(cdr_refs *refs, uint32_t archetype, const uint32_t *new_slots)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    const cdr_table *const table = &refs->store->tables[archetype];
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        cdr_cell *const cell = refs->cells.items[i];
        const cdr_links *const links = &cell->model->links;
        for (const cdr_link *link = links->items; link < links->items + links->count; link++) {
            if (link->target == archetype)
                cdr_cell_each(cell, link, refs_remap_slot, (void *)new_slots);
        }
        cdr_cell_accept(cell);
    }

    /* All of this is out of date, and the table may have shrunk. */
    for (uint32_t i = 0; i < refs->link_count; i++) {
        if (refs->links[i].index.component->table == table)
            refs_release_link(allocator, &refs->links[i]);
    }
    for (uint32_t i = 0; i < table->model->inbound_count; i++)
        refs_release_link(allocator, cdr_refs_link(refs, table->model->inbound[i]));
    refs_release_table(allocator, &refs->tables[archetype]);
    CDR_ARRAY_FREE(allocator, &refs->batch);
    CDR_ARRAY_FREE(allocator, &refs->stack);
}

void cdr_refs_state_replaced(cdr_refs *refs)
{
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        cdr_cell *const cell = refs->cells.items[i];
        /* Roots and transient cells were not replaced with the rest. */
        if (i >= refs->store_cells || cell->model->transient)
            cdr_cell_null_unsound(refs->store, cell);
    }
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++)
        refs->tables[i].since = 0;
}

size_t cdr_refs_bytes(const cdr_refs *refs, uint32_t archetype)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < refs->link_count; i++) {
        const cdr_link_state *const link = &refs->links[i];
        if (link->index.component->model->archetype == archetype)
            bytes += cdr_index_bytes(&link->index) + cdr_index_bytes(&link->waiting.index) +
                     link->order.capacity * sizeof(uint32_t);
    }
    return bytes;
}
