#include "refs/reap.h"

#include "refs/cells.h"
#include "refs/holders.h"
#include "refs/rows.h"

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
    if (!CDR_RESERVE(&table->store->allocator, found, CDR_MIN(blocks, table->deleting_count)))
        return CDR_NO_MEMORY(error, "looking for deleted entities");
    found->count = 0;
    uint32_t stamped = cdr_stamps_next(stamps, state->since, 0);
    for (uint32_t at = 0;;) {
        const uint32_t known = at < state->blocks.count ? state->blocks.items[at] : CDR_NONE;
        const uint32_t block = CDR_MIN(known, stamped);
        if (block >= blocks)
            break;
        if (cdr_rows_any(cdr_deleting_words(table, block)))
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

static cadre_status reap_find_all(cdr_refs *refs, cadre_error *error)
{
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++)
        CDR_TRY(cdr_refs_find_deleting(&refs->tables[i], error));
    return CADRE_OK;
}

/* Every step that can fail. */
static cadre_status reap_plan(cdr_refs *refs, cdr_dangling *dangling, cadre_error *error)
{
    CDR_TRY(reap_find_all(refs, error));
    CDR_TRY(cdr_reap_cascade(refs, error));
    CDR_TRY(reap_find_all(refs, error));
    cdr_cells_drop_events(refs);
    CDR_TRY(cdr_reap_keep(refs, dangling, error));
    CDR_TRY(cdr_reap_prepare_clear(refs, error));
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        const uint32_t doomed = state->table->deleting_count - state->kept_count;
        if (doomed != 0)
            CDR_TRY(cdr_table_prepare_free(state->table, doomed, error));
    }
    if (dangling->count != 0)
        CDR_TRY(cdr_holders_describe_dangling(refs, dangling->first.archetype, dangling->first.slot,
            dangling->count, error));
    return CADRE_OK;
}

static void reap_free(const cdr_table_state *state)
{
    cdr_table *const table = state->table;
    for (uint32_t i = 0; i < state->blocks.count && table->deleting_count > state->kept_count;
         i++) {
        const uint32_t block = state->blocks.items[i];
        uint64_t doomed[CDR_BLOCK_WORDS];
        memcpy(doomed, cdr_deleting_words(table, block), sizeof doomed);
        for (uint32_t word = 0; state->kept_count != 0 && word < CDR_BLOCK_WORDS; word++)
            doomed[word] &= ~state->kept.items[(size_t)block * CDR_BLOCK_WORDS + word];
        if (cdr_rows_any(doomed))
            cdr_table_free_block(table, block, doomed);
    }
}

/* Leaves `kept` all zero. */
static void reap_forget_kept(cdr_table_state *state)
{
    for (uint32_t i = 0; state->kept_count != 0 && i < state->blocks.count; i++)
        memset(state->kept.items + (size_t)state->blocks.items[i] * CDR_BLOCK_WORDS, 0,
            CDR_BLOCK_WORDS * sizeof *state->kept.items);
    state->waiting = state->kept_count;
    state->kept_count = 0;
}

/* Notes what the round has seen, so that the next one reads only what changed after it. */
static void reap_note_round(cdr_refs *refs)
{
    const uint64_t now = cdr_clock_observe(&refs->store->clock);
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        cdr_table_state *const state = &refs->tables[i];
        const cdr_archetype_model *const model = state->table->model;
        for (uint32_t at = 0; state->blocks.count != 0 && at < model->inbound_count; at++)
            cdr_refs_link(refs, model->inbound[at])->looked = now;
        if (state->table->deleting_count == 0) {
            state->blocks.count = 0;
            state->since = now;
        }
    }
}

static cadre_status reap_round(cdr_refs *refs, bool *again, cadre_error *error)
{
    const uint32_t table_count = refs->store->model->archetype_count;
    cdr_dangling dangling = {0};
    refs->round++;
    const cadre_status status = reap_plan(refs, &dangling, error);
    *again = status == CADRE_OK && cdr_reap_clear(refs);
    for (uint32_t i = 0; i < table_count; i++) {
        if (status == CADRE_OK)
            reap_free(&refs->tables[i]);
        reap_forget_kept(&refs->tables[i]);
    }
    CDR_TRY(status);

    /* Freeing handed trackers their last values, which may refer to others just freed. */
    for (uint32_t i = 0; i < refs->store_cells; i++) {
        if (refs->cells.items[i]->model->kind == CDR_CELL_REMOVED)
            cdr_cell_null_free(refs->store, refs->cells.items[i]);
    }
    reap_note_round(refs);
    return dangling.count != 0 ? CADRE_ERROR_DANGLING : CADRE_OK;
}

static CDR_NOINLINE cadre_status reap_until_settled(cdr_refs *refs, cadre_error *error)
{
    cadre_status status;
    bool again;
    do
        status = reap_round(refs, &again, error);
    while (again);
    return status;
}

cadre_status cdr_refs_reap(cdr_refs *refs, cadre_error *error)
{
    if (CDR_UNLIKELY(refs->lent)) {
        for (uint32_t i = 0; i < refs->link_count; i++)
            cdr_index_recall(&refs->links[i].index);
        refs->lent = false;
    }
    const cdr_store *const store = refs->store;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        if (store->tables[i].deleting_count != 0)
            return reap_until_settled(refs, error);
    }
    return CADRE_OK;
}
