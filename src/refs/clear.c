/* CADRE_CLEAR, in the holders that outlive their targets. */
#include "refs/cells.h"
#include "refs/reap.h"
#include "refs/rows.h"
#include "refs/sweep.h"

typedef struct clear_run {
    const cdr_table_state *target;
    const cdr_component *component;
    const cdr_link *link;
    cdr_column *stale; /* for a tracker's shadow */
    bool removes;      /* the component is optional, and just this reference */
    bool changed;      /* the value being visited */
    bool released;     /* a deleting entity lost a finalizer */
} clear_run;

static void clear_slot(void *context, uint32_t *slot)
{
    clear_run *const run = context;
    if (cdr_is_deleting(run->target->table, *slot) && !cdr_is_kept(run->target, *slot)) {
        *slot = 0;
        run->changed = true;
    }
}

static void clear_row(clear_run *run, cdr_column *column, uint32_t holder)
{
    unsigned char *const value = cdr_column_find(column, holder);
    if (!value)
        return;
    run->changed = false;
    if (run->link->step_count == 0)
        clear_slot(run, (void *)(value + run->link->offset));
    else
        cdr_link_visit(run->link, value, clear_slot, run);
    if (!run->changed)
        return;
    if (run->removes) {
        cdr_column_erase(column, holder);
        run->released |= run->component->model->desc.kind == CADRE_COMPONENT_FINALIZER &&
                         cdr_is_deleting(run->component->table, holder);
    } else {
        cdr_column_stamp_write(column, holder);
    }
    if (run->stale)
        (void)cdr_column_insert(run->stale, holder);
}

static void clear_holder(void *context, cdr_column *column, uint32_t holder, uint32_t target)
{
    clear_run *const run = context;
    if (cdr_is_kept(run->target, target))
        return;
    if (column)
        clear_row(run, column, holder);
    for (uint32_t i = 0; !column && i < run->component->columns.count; i++)
        clear_row(run, run->component->columns.items[i], holder);
}

static bool clear_link(const cdr_refs *refs, cdr_link_state *link)
{
    const cdr_store *const store = refs->store;
    const cdr_component_model *const model = link->index.component->model;
    clear_run run = {.target = &refs->tables[link->index.link->target],
        .component = link->index.component,
        .link = link->index.link};
    if (model->role == CDR_ROLE_SHADOW)
        run.stale = store->components[store->model->trackers[model->tracker].stale].column;
    else
        run.removes = !model->required && model->type->desc.kind == CADRE_TYPE_REFERENCE;

    const cdr_sweep_visitor visitor = {clear_holder, &run};
    cdr_sweep_all(refs, link, &visitor);
    const cdr_table_state *const holders = &refs->tables[model->archetype];
    for (uint32_t i = 0; holders->kept_count != 0 && i < holders->blocks.count; i++) {
        const uint32_t block = holders->blocks.items[i];
        cdr_sweep_block(link, block, holders->kept.items + (size_t)block * CDR_BLOCK_WORDS,
            &visitor);
    }
    return run.released;
}

/* How many of a table's inbound links may have something to clear. */
static uint32_t clear_inbound_count(const cdr_table_state *state)
{
    return state->table->deleting_count > state->kept_count ? state->table->model->inbound_count
                                                            : 0;
}

cadre_status cdr_reap_prepare_clear(cdr_refs *refs, cadre_error *error)
{
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        for (uint32_t at = 0; at < clear_inbound_count(state); at++) {
            cdr_link_state *const link = cdr_refs_link(refs, state->table->model->inbound[at]);
            if (link->index.link->rule == CADRE_CLEAR)
                CDR_TRY(cdr_sweep_prepare_all(refs, link, error));
        }
    }
    return CADRE_OK;
}

bool cdr_reap_clear(cdr_refs *refs)
{
    bool released = false;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        for (uint32_t at = 0; at < clear_inbound_count(state); at++) {
            cdr_link_state *const link = cdr_refs_link(refs, state->table->model->inbound[at]);
            if (link->index.link->rule == CADRE_CLEAR)
                released |= clear_link(refs, link);
        }
    }
    cdr_cells_clear(refs);
    return released;
}
