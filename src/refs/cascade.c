/* Cascades spread in waves, so that no chain is too long for the stack. */
#include "refs/reap.h"
#include "refs/sweep.h"
#include "store/table.h"

typedef struct cascade_run {
    cdr_refs *refs;
    cdr_table_state *holders; /* of the link being swept */
    cdr_table_state *queue;
    bool failed;
} cascade_run;

static void cascade_delete(void *context, cdr_column *column, uint32_t holder, uint32_t target)
{
    (void)column;
    (void)target;
    cascade_run *const run = context;
    cdr_table_state *const state = run->holders;
    const cdr_identities *const identities = &state->table->identities;
    if (holder < identities->generation_count) /* freeing it comes next */
        CDR_PREFETCH(&identities->generations[holder]);
    if (!cdr_table_delete(state->table, holder) || !state->cascades)
        return;
    run->failed |= !CDR_PUSH(&run->refs->store->allocator, &state->fallen, holder);
    if (!state->queued) {
        state->queued = true;
        state->next_queued = run->queue;
        run->queue = state;
    }
}

/* Deletes the holders of the entities in `wave` or, if that is NULL, of every deleting one. */
static cadre_status cascade_from(cascade_run *run, const cdr_table_state *state,
    const cadre_slots *wave, cadre_error *error)
{
    cdr_refs *const refs = run->refs;
    const cdr_archetype_model *const model = state->table->model;
    const cdr_sweep_visitor visitor = {cascade_delete, run};
    for (uint32_t i = 0; i < model->inbound_count; i++) {
        cdr_link_state *const link = cdr_refs_link(refs, model->inbound[i]);
        if (link->index.link->rule != CADRE_CASCADE)
            continue;
        run->holders = &refs->tables[link->index.component->model->archetype];
        if (wave) {
            CDR_TRY(cdr_sweep_prepare(refs, link, wave->count, wave->count, error));
            cdr_sweep_some(link, *wave, &visitor);
        } else {
            CDR_TRY(cdr_sweep_prepare_all(refs, link, error));
            cdr_sweep_all(refs, link, &visitor);
        }
    }
    return run->failed ? CDR_NO_MEMORY(error, "spreading deletions") : CADRE_OK;
}

cadre_status cdr_reap_cascade(cdr_refs *refs, cadre_error *error)
{
    cascade_run run = {.refs = refs};
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; i < refs->store->model->archetype_count && status == CADRE_OK; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        if (state->cascades && state->blocks.count != 0)
            status = cascade_from(&run, state, NULL, error);
    }
    while (run.queue) {
        cdr_table_state *const state = run.queue;
        run.queue = state->next_queued;
        state->queued = false;

        const cdr_slot_array wave = state->fallen;
        state->fallen = refs->batch;
        state->fallen.count = 0;
        refs->batch = wave;
        if (status == CADRE_OK)
            status = cascade_from(&run, state, &(cadre_slots){wave.items, wave.count}, error);
    }
    return status;
}
