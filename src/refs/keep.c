/* Which deleting entities must stay: those that a finalizer or a restricting holder keeps, and
 * those that they hold in turn. The rest hold only one another, so they go together. */
#include "refs/cells.h"
#include "refs/reap.h"
#include "refs/rows.h"
#include "refs/sweep.h"

typedef struct keep_run {
    cdr_refs *refs;
    cdr_table_state *target; /* of the references being visited */
    cdr_dangling *dangling;  /* NULL while the reason for keeping is no error */
    bool failed;
} keep_run;

static bool keep_cover(const cadre_allocator *allocator, cdr_table_state *state)
{
    const uint32_t words = state->table->capacity / 64;
    if (words <= state->kept.count)
        return true;
    if (!CDR_RESERVE(allocator, &state->kept, words))
        return false;
    memset(state->kept.items + state->kept.count, 0,
        (words - state->kept.count) * sizeof *state->kept.items);
    state->kept.count = words;
    return true;
}

static void keep_entity(keep_run *run, uint32_t slot)
{
    cdr_table_state *const state = run->target;
    if (cdr_is_kept(state, slot))
        return;
    const cadre_allocator *const allocator = &run->refs->store->allocator;
    const cdr_entity entity = {state->table->model->index, slot};
    if (!keep_cover(allocator, state) ||
        (state->keepers.count != 0 && !CDR_PUSH(allocator, &run->refs->stack, entity))) {
        run->failed = true;
        return;
    }
    cdr_bits_set(state->kept.items, slot);
    state->kept_count++;

    cdr_dangling *const dangling = run->dangling;
    if (dangling &&
        (dangling->count++ == 0 || entity.archetype < dangling->first.archetype ||
            (entity.archetype == dangling->first.archetype && slot < dangling->first.slot)))
        dangling->first = entity;
}

static void keep_target(void *run, cdr_column *column, uint32_t holder, uint32_t target)
{
    (void)column;
    (void)holder;
    keep_entity(run, target);
}

static void keep_slot(void *context, uint32_t *slot) /* NOLINT(*non-const*) */
{
    keep_run *const run = context;
    if (cdr_is_deleting_checked(run->target->table, *slot))
        keep_entity(run, *slot);
}

static void keep_finalizing(keep_run *run, const cdr_column *finalizer)
{
    const cdr_table_state *const state = run->target;
    for (uint32_t i = 0; i < state->blocks.count; i++) {
        const uint32_t block = state->blocks.items[i];
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const present = cdr_column_block(finalizer, block, scratch);
        const uint64_t *const deleting = cdr_deleting_words(state->table, block);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = present[word] & deleting[word]; bits; bits &= bits - 1)
                keep_entity(run, cdr_rows_slot(block, word, bits));
        }
    }
}

static cadre_status keep_restricted(keep_run *run, cadre_error *error)
{
    const cdr_table_state *const state = run->target;
    const cdr_archetype_model *const model = state->table->model;
    const cdr_sweep_visitor visitor = {keep_target, run};
    for (uint32_t i = 0; i < model->inbound_count; i++) {
        cdr_link_state *const link = cdr_refs_link(run->refs, model->inbound[i]);
        if (link->index.link->rule == CADRE_RESTRICT &&
            state->kept_count < state->table->deleting_count) {
            CDR_TRY(cdr_sweep_prepare_all(run->refs, link, error));
            cdr_sweep_all(run->refs, link, &visitor);
        }
    }
    return CADRE_OK;
}

static void keep_restricted_by_cells(keep_run *run, bool events)
{
    cdr_refs *const refs = run->refs;
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        const cdr_cell *const cell = refs->cells.items[i];
        if ((cell->model->kind == CDR_CELL_EVENTS) != events)
            continue;
        const cdr_links *const links = &cell->model->links;
        for (const cdr_link *link = links->items; link < links->items + links->count; link++) {
            run->target = &refs->tables[link->target];
            if (link->rule == CADRE_RESTRICT && run->target->table->deleting_count != 0)
                cdr_cell_visit(cell, link, keep_slot, run);
        }
    }
}

static void keep_held_by(keep_run *run, const cdr_component *component, uint32_t holder)
{
    const cdr_links *const links = &component->model->links;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        void *const value = cdr_column_find(component->columns.items[i], holder);
        for (uint32_t at = 0; value && at < links->count; at++) {
            const cdr_link *const link = &links->items[at];
            run->target = &run->refs->tables[link->target];
            if (link->rule != CADRE_CLEAR &&
                run->target->kept_count < run->target->table->deleting_count)
                cdr_link_visit(link, value, keep_slot, run);
        }
    }
}

cadre_status cdr_reap_keep(cdr_refs *refs, cdr_dangling *dangling, cadre_error *error)
{
    keep_run run = {.refs = refs};
    refs->stack.count = 0;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        cdr_table_state *const state = &refs->tables[i];
        if (state->blocks.count == 0)
            continue;
        /* Finalizers come first, since a holder is no error while its target has one. */
        run.target = state;
        run.dangling = NULL;
        for (uint32_t at = 0; at < state->finalizers.count; at++)
            keep_finalizing(&run, state->table->components[state->finalizers.items[at]].column);
        run.dangling = dangling;
        CDR_TRY(keep_restricted(&run, error));
    }
    run.dangling = dangling;
    keep_restricted_by_cells(&run, false);
    run.dangling = NULL;
    keep_restricted_by_cells(&run, true);

    while (refs->stack.count != 0) {
        const cdr_entity holder = refs->stack.items[--refs->stack.count];
        const cdr_table_state *const state = &refs->tables[holder.archetype];
        for (uint32_t i = 0; i < state->keepers.count; i++)
            keep_held_by(&run, &state->table->components[state->keepers.items[i]], holder.slot);
    }
    return run.failed ? CDR_NO_MEMORY(error, "freeing entities") : CADRE_OK;
}
