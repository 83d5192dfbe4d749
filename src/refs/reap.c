/* Reaping: applying the rules to the holders of deleting entities, and freeing those that may go.
 *
 * A round has five steps, and each needs the one before it to be complete:
 *
 * 1. Cascade, to holders and to parts. It settles who is deleting, and so restricts nobody.
 * 2. Drop the events that fall under CADRE_CASCADE, so that they restrict nobody either.
 * 3. Keep those that a finalizer or a restricting holder keeps, and those that they hold in turn.
 *    The rest are *doomed*. Only one another restrict them, so a cycle of them goes at once.
 * 4. Clear the references to the doomed. It finds them by the tag `deleting`, which freeing takes
 *    away, and it spares references to the kept, which are still sound.
 * 5. Free the doomed.
 *
 * All that can fail comes before step 4, and the first three leave a valid world wherever they
 * stop. So a round without memory frees nothing, and the next one starts it again.
 *
 * Clearing may take a finalizer away, and another round follows. If that goes on, one round does
 * the work of all that are left, with the result that they would have had (chain.h). */
#include "refs/bereft.h"
#include "refs/chain.h"
#include "refs/family_lists.h"
#include "refs/holders.h"
#include "refs/sweep.h"
#include "refs/waiting.h"
#include "store/owners.h"
#include "store/references.h"
#include "types/value.h"

/* So many rounds cost less than working out the rest in advance. */
#define REAP_PLAIN_ROUNDS 3U

/* In blocks: how far ahead of freeing the generations of slots are fetched. */
#define REAP_PREFETCH_DISTANCE 4U

/* Any slot may be asked about: a callback may have written a global or a root since its check. */
static bool reap_is_deleting(const cdr_table *table, uint32_t slot)
{
    return slot < table->capacity && cdr_is_deleting(table, slot);
}

/* The state of a table's inbound link if it has this rule, and the present step has yet to take it;
 * else NULL. */
static cdr_link_state *reap_take(const cdr_refs *refs, const cdr_table_state *state, uint32_t at,
    cadre_rule rule)
{
    cdr_link_state *const link = cdr_refs_link(refs, state->table->model->inbound[at]);
    return cdr_refs_take(refs, link) && link->index.link->rule == rule &&
                   cdr_bereft_needs_sweep(refs, link)
               ? link
               : NULL;
}

/* Cascades spread in waves, so that no chain is too long for the stack, and so that one scan of a
 * link serves a whole wave. */
typedef struct cascade_run {
    cdr_refs *refs;
    cdr_table_state *holders; /* of the link being swept */
    cdr_table_state *queue;
    bool failed;
} cascade_run;

CDR_INLINE void cascade_fell(cascade_run *run, cdr_table_state *state, uint32_t slot)
{
    const cdr_identities *const identities = &state->table->identities;
    if (slot < identities->generation_count) /* freeing it comes next */
        CDR_PREFETCH(&identities->generations[slot]);
    if (!cdr_table_delete(state->table, slot) || !state->cascades)
        return;
    run->failed |= !CDR_PUSH(&run->refs->store->allocator, &state->fallen, slot);
    if (!state->queued) {
        state->queued = true;
        state->next_queued = run->queue;
        run->queue = state;
    }
}

static void cascade_delete(void *context, cdr_column *column, uint32_t holder, const cdr_link *link,
    uint32_t target)
{
    (void)column, (void)link, (void)target;
    cascade_run *const run = context;
    cascade_fell(run, run->holders, holder);
}

static inline void cascade_delete_part(void *context, const cdr_link *link, uint32_t *slot)
{
    cascade_run *const run = context;
    if (*slot != 0)
        cascade_fell(run, &run->refs->tables[link->target], *slot);
}

static CDR_NOINLINE void cascade_to_parts(cascade_run *run, const cdr_table *table,
    cadre_slots owners)
{
    for (uint32_t i = 0; i < owners.count; i++)
        cdr_owning_each_of((cdr_resident){table, owners.items[i]}, cascade_delete_part, run);
}

static CDR_NOINLINE void cascade_to_all_parts(cascade_run *run, const cdr_table_state *state)
{
    for (uint32_t i = 0; i < state->blocks.count; i++) {
        const uint32_t block = state->blocks.items[i];
        uint32_t slots[CDR_BLOCK_SLOTS + 1];
        const uint32_t count =
            cdr_block_list(cdr_table_deleting_words(state->table, block), block, slots);
        cascade_to_parts(run, state->table, (cadre_slots){slots, count});
    }
}

/* Deletes the holders and the parts of the entities in `wave` or, if that is NULL, of every
 * deleting one. */
static cadre_status cascade_from(cascade_run *run, const cdr_table_state *state,
    const cadre_slots *wave, cadre_error *error)
{
    cdr_refs *const refs = run->refs;
    const cdr_archetype_model *const model = state->table->model;
    if (model->ownable && wave)
        cdr_bereft_survey_wave(refs, state, *wave);
    if (model->owns && wave)
        cascade_to_parts(run, state->table, *wave);
    else if (model->owns)
        cascade_to_all_parts(run, state);
    for (uint32_t i = 0; i < model->inbound_count; i++) {
        cdr_link_state *const link = cdr_refs_link(refs, model->inbound[i]);
        const cdr_link *const lead = link->index.link;
        if (lead->rule != CADRE_CASCADE || !cdr_bereft_needs_sweep(refs, link) ||
            (!wave && !cdr_refs_take(refs, link)))
            continue;
        run->holders = &refs->tables[link->index.component->model->archetype];
        if (wave) {
            const cdr_sweep_visitor visitor = {state->table->deleting->head.present,
                lead->members != 0 ? cdr_refs_member(refs, model->inbound[i]) : lead,
                cascade_delete, run};
            CDR_TRY(cdr_sweep_prepare(refs, link, wave->count, wave->count, error));
            cdr_sweep_some(link, *wave, &visitor);
        } else {
            const cdr_sweep_visitor visitor = cdr_sweep_deleting(refs, link, cascade_delete, run);
            CDR_TRY(cdr_sweep_prepare_all(refs, link, error));
            cdr_sweep_all(refs, link, &visitor);
        }
    }
    return run->failed ? CDR_NO_MEMORY(error, "spreading deletions") : CADRE_OK;
}

static cadre_status reap_cascade(cdr_refs *refs, cadre_error *error)
{
    cascade_run run = {.refs = refs};
    cadre_status status = CADRE_OK;
    refs->step++;
    cdr_bereft_survey(refs, CDR_SURVIVORS_ALIVE);
    for (uint32_t i = 0; i < refs->store->model->archetype_count && status == CADRE_OK; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        if (state->cascades && state->blocks.count != 0)
            status = cascade_from(&run, state, NULL, error);
    }
    /* The queue is emptied even after a failure, so that no table stays marked as in it. */
    while (run.queue) {
        cdr_table_state *const state = run.queue;
        run.queue = state->next_queued;
        state->queued = false;

        /* The wave is set aside, since its holders may be of the same table. */
        const cdr_slot_array wave = state->fallen;
        state->fallen = refs->batch;
        state->fallen.count = 0;
        refs->batch = wave;
        if (status == CADRE_OK)
            status = cascade_from(&run, state, &(cadre_slots){wave.items, wave.count}, error);
    }
    return status;
}

typedef struct events_search {
    const cdr_store *store;
    bool found;
} events_search;

static void events_find_deleting(void *context, const cdr_link *link, uint32_t *slot)
{
    events_search *const search = context;
    search->found |= cdr_is_deleting(&search->store->tables[link->target], *slot);
}

/* Whether the event refers to a deleting entity under CADRE_CASCADE. */
static bool events_falls(const cdr_store *store, const cdr_cell *queue, uint32_t event)
{
    const cdr_links *const links = &queue->model->links;
    events_search search = {store, false};
    for (uint32_t i = 0; i < links->count && !search.found; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const link = &links->items[i];
        if (link->rule == CADRE_CASCADE &&
            (link->members != 0 || store->tables[link->target].deleting_count != 0))
            (void)cdr_lead_each(link, cdr_cell_at(queue, event), events_find_deleting, &search);
    }
    return search.found;
}

/* Moves each reader's cursor back by the events before it that are about to go. */
static void events_rewind_cursors(cdr_store *store, const cdr_cell *queue, uint32_t first)
{
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell *const cell = &store->cells[i];
        if (cell->model->kind != CDR_CELL_CURSOR || &store->cells[cell->model->queue] != queue)
            continue;
        uint32_t *const cursor = cell->values;
        for (uint32_t event = *cursor; event-- > first;)
            *cursor -= events_falls(store, queue, event);
    }
}

static void events_drop_from_queue(cdr_store *store, cdr_cell *queue)
{
    uint32_t kept = 0;
    while (kept < queue->count && !events_falls(store, queue, kept))
        kept++;
    if (kept == queue->count)
        return;
    events_rewind_cursors(store, queue, kept);
    const cdr_type *const type = queue->model->type;
    for (uint32_t event = kept; event < queue->count; event++) {
        if (events_falls(store, queue, event))
            cdr_value_drop(type, cdr_cell_at(queue, event), 1);
        else
            memmove(cdr_cell_at(queue, kept++), cdr_cell_at(queue, event), type->desc.size);
    }
    queue->count = kept;
}

static void reap_drop_events(cdr_refs *refs)
{
    for (uint32_t i = 0; i < refs->store_cells; i++) {
        if (refs->cells.items[i]->model->kind == CDR_CELL_EVENTS)
            events_drop_from_queue(refs->store, refs->cells.items[i]);
    }
}

/* The deleting entities that have no finalizer and that something alive restricts. */
typedef struct reap_dangling {
    uint64_t count;
    cdr_entity first; /* by archetype, then by slot */
} reap_dangling;

typedef struct keep_run {
    cdr_refs *refs;
    cdr_table_state *target; /* of the references being visited */
    reap_dangling *dangling; /* NULL while the reason for keeping is no error */
    bool failed;
} keep_run;

/* Keeps an entity of `run->target`, and stacks it if it can hold others. */
static void keep_entity(keep_run *run, uint32_t slot)
{
    cdr_table_state *const state = run->target;
    if (cdr_is_kept(state, slot))
        return;
    const cadre_allocator *const allocator = &run->refs->store->allocator;
    const cdr_entity entity = {state->table->model->index, slot};
    if (!CDR_EXTEND(allocator, &state->kept, state->table->capacity / 64) ||
        (state->keepers.count != 0 && !CDR_PUSH(allocator, &run->refs->stack, entity))) {
        run->failed = true;
        return;
    }
    cdr_bits_set(state->kept.items, slot);
    state->kept_count++;

    reap_dangling *const dangling = run->dangling;
    if (dangling &&
        (dangling->count++ == 0 || entity.archetype < dangling->first.archetype ||
            (entity.archetype == dangling->first.archetype && slot < dangling->first.slot)))
        dangling->first = entity;
}

static void keep_target(void *context, cdr_column *column, uint32_t holder, const cdr_link *link,
    uint32_t target)
{
    (void)column, (void)holder;
    keep_run *const run = context;
    run->target = &run->refs->tables[link->target];
    keep_entity(run, target);
}

static void keep_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    keep_run *const run = context;
    run->target = &run->refs->tables[link->target];
    if (reap_is_deleting(run->target->table, *slot))
        keep_entity(run, *slot);
}

static void keep_finalizing(keep_run *run, const cdr_column *finalizer)
{
    const cdr_table_state *const state = run->target;
    for (uint32_t i = 0; i < state->blocks.count; i++) {
        const uint32_t block = state->blocks.items[i];
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const present = cdr_column_block(finalizer, block, scratch);
        const uint64_t *const deleting = cdr_table_deleting_words(state->table, block);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = present[word] & deleting[word]; bits; bits &= bits - 1)
                keep_entity(run, cdr_block_slot(block, word, bits));
        }
    }
}

static cadre_status keep_restricted(keep_run *run, const cdr_table_state *state, cadre_error *error)
{
    for (uint32_t i = 0; i < state->table->model->inbound_count && cdr_doomed_count(state) != 0;
         i++) {
        cdr_link_state *const link = reap_take(run->refs, state, i, CADRE_RESTRICT);
        if (!link)
            continue;
        const cdr_sweep_visitor visitor = cdr_sweep_deleting(run->refs, link, keep_target, run);
        CDR_TRY(cdr_sweep_prepare_all(run->refs, link, error));
        cdr_sweep_all(run->refs, link, &visitor);
    }
    return CADRE_OK;
}

/* Visits one field in each of a cell's values, if the round may yet free some target of it. */
static void reap_visit_cell(const cdr_refs *refs, const cdr_cell *cell, const cdr_link *lead,
    cdr_link_visitor *visit, void *context)
{
    bool doomed = false;
    for (uint32_t i = 0; !doomed && i < cdr_link_span(lead); i++)
        doomed = cdr_doomed_count(&refs->tables[lead[i].target]) != 0;
    for (uint32_t i = 0; doomed && i < cell->count; i++)
        (void)cdr_lead_each(lead, cdr_cell_at(cell, i), visit, context);
}

static void keep_restricted_by_cells(keep_run *run, bool events)
{
    cdr_refs *const refs = run->refs;
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        const cdr_cell *const cell = refs->cells.items[i];
        if ((cell->model->kind == CDR_CELL_EVENTS) != events)
            continue;
        const cdr_links *const links = &cell->model->links;
        for (const cdr_link *lead = links->items; lead < links->items + links->count;
             lead += cdr_link_span(lead)) {
            if (lead->rule == CADRE_RESTRICT)
                reap_visit_cell(refs, cell, lead, keep_slot, run);
        }
    }
}

/* Fills each table's `kept`. An entity dangles if the first reason found for keeping it is a holder
 * that is alive, or a cell other than a queue of events. So what excuses that is looked for before,
 * and what is no error but no excuse either, after.
 *
 * With `chained`, a finalizer that clearing may take away keeps nobody. */
static cadre_status reap_keep(cdr_refs *refs, bool chained, reap_dangling *dangling,
    cadre_error *error)
{
    keep_run run = {.refs = refs};
    refs->stack.count = 0;
    /* Finalizers come first, since a holder is no error while its target has one. */
    for (uint32_t i = 0; refs->finalizes && i < refs->store->model->archetype_count; i++) {
        cdr_table_state *const state = run.target = &refs->tables[i];
        for (uint32_t at = 0; state->blocks.count != 0 && at < state->finalizers.count; at++) {
            const cdr_component *const finalizer =
                &state->table->components[state->finalizers.items[at]];
            if (!chained || !cdr_finalizer_clears(finalizer->model))
                keep_finalizing(&run, finalizer->column);
        }
    }
    run.dangling = dangling;
    refs->step++;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        if (refs->tables[i].blocks.count != 0)
            CDR_TRY(keep_restricted(&run, &refs->tables[i], error));
    }
    keep_restricted_by_cells(&run, false);
    run.dangling = NULL;
    /* An event goes by itself once it has been read, so waiting for one is no error. */
    keep_restricted_by_cells(&run, true);

    /* A holder that stays must not dangle. It is deleting already, so under CADRE_CASCADE too the
     * target can only wait for it. */
    if (refs->stack.count != 0 || chained)
        CDR_TRY(cdr_waiting_prepare_held(refs, error));
    while (refs->stack.count != 0)
        cdr_waiting_each_held(refs, refs->stack.items[--refs->stack.count], keep_slot, &run);
    return run.failed ? CDR_NO_MEMORY(error, "freeing entities") : CADRE_OK;
}

/* Works out the rounds, and keeps those who go in none. */
static cadre_status reap_keep_chained(cdr_refs *refs, cdr_chains *chains, cadre_error *error)
{
    keep_run run = {.refs = refs, .failed = !cdr_chains_plan(chains, refs)};
    for (uint32_t i = 0; !run.failed && i < chains->entities.count; i++) {
        run.target = &refs->tables[chains->entities.items[i].archetype];
        if (chains->rounds[i] == CDR_NEVER)
            keep_entity(&run, chains->entities.items[i].slot);
    }
    return run.failed ? CDR_NO_MEMORY(error, "freeing entities") : CADRE_OK;
}

typedef struct clear_run {
    const cdr_table_state *tables;
    const cdr_component *component;
    const cdr_link_state *field;
    cdr_sweep_visitor keys;   /* for the holders that an isotope's index gives */
    cdr_index *index;         /* that is to be told of each row that changes; or NULL */
    const cdr_chains *chains; /* while the holders are deleting, and may go in some round */
    uint32_t round;           /* the holder's */
    cdr_column *stale;        /* for a tracker's shadow */
    bool removes;             /* the component is optional, and just this reference */
    bool changed;             /* the value being visited */
    bool released;            /* a deleting entity lost a finalizer */
} clear_run;

/* Whether a deleting target goes before the holder does. */
static bool clear_outlives(const clear_run *run, const cdr_link *link, uint32_t target)
{
    if (CDR_UNLIKELY(run->chains))
        return cdr_chains_round(run->chains, link->target, target) < run->round;
    return !cdr_is_kept(&run->tables[link->target], target);
}

static void clear_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    clear_run *const run = context;
    if (reap_is_deleting(run->tables[link->target].table, *slot) &&
        clear_outlives(run, link, *slot)) {
        *slot = cdr_link_gone(link);
        run->changed = true;
    }
}

CDR_INLINE void clear_row(clear_run *run, cdr_column *column, uint32_t holder)
{
    unsigned char *const value = cdr_column_find(column, holder);
    if (!value)
        return;
    run->changed = false;
    (void)cdr_lead_each(run->field->index.link, value, clear_slot, run);
    if (!run->changed)
        return;
    if (run->field->index.link->owns)
        cdr_link_close_gaps(run->field->index.link, value);
    if (run->removes) {
        cdr_column_erase(column, holder);
        run->released |= run->component->model->desc.kind == CADRE_COMPONENT_FINALIZER &&
                         cdr_is_deleting(run->component->table, holder);
    } else {
        cdr_column_stamp_write(column, holder);
    }
    /* The tracker would otherwise find its shadow equal to the cleared value, and miss the change.
     * The tag is dense, so inserting cannot fail. */
    if (run->stale)
        (void)cdr_column_insert(run->stale, holder);
}

static void clear_key(void *run, cdr_column *column, uint32_t holder, const cdr_link *link,
    uint32_t target)
{
    (void)link, (void)target;
    clear_row(run, column, holder);
}

static void clear_holder(void *context, cdr_column *column, uint32_t holder, const cdr_link *link,
    uint32_t target)
{
    clear_run *const run = context;
    if (CDR_UNLIKELY(run->chains))
        run->round = cdr_chains_round(run->chains, run->component->model->archetype, holder);
    if (!clear_outlives(run, link, target))
        return;
    /* An index names a holder for each of its targets, but one walk clears them all. */
    if (run->index && !cdr_index_queue_row(run->index, holder))
        return;
    if (column)
        clear_row(run, column, holder);
    else
        cdr_sweep_keys(run->field, holder, &run->keys);
}

/* A sweep leaves deleting holders out, but those that are kept outlive the target too; and so, in
 * a chain, do those of a later round. */
static void clear_waiting(const clear_run *run, const cdr_sweep_visitor *visitor)
{
    const cdr_table_state *const holders = &run->tables[run->component->model->archetype];
    for (uint32_t i = 0; (run->chains || holders->kept_count != 0) && i < holders->blocks.count;
         i++) {
        const uint32_t block = holders->blocks.items[i];
        cdr_sweep_block(run->field, block,
            run->chains ? cdr_table_deleting_words(holders->table, block)
                        : holders->kept.items + (size_t)block * CDR_BLOCK_WORDS,
            visitor);
    }
}

static bool clear_link(const cdr_refs *refs, cdr_link_state *link, const cdr_chains *chains)
{
    const cdr_store *const store = refs->store;
    const cdr_component_model *const model = link->index.component->model;
    clear_run run = {.tables = refs->tables,
        .component = link->index.component,
        .field = link,
        .index = cdr_sweep_begin_writes(refs, link)};
    if (model->role == CDR_ROLE_SHADOW)
        run.stale = store->components[store->model->trackers[model->tracker].stale].column;
    else
        run.removes = !model->required && cdr_kind_of(&model->type->desc)->strong;

    const cdr_sweep_visitor visitor = cdr_sweep_deleting(refs, link, clear_holder, &run);
    run.keys = (cdr_sweep_visitor){visitor.targets, visitor.link, clear_key, &run};
    cdr_sweep_all(refs, link, &visitor);
    run.index = NULL;
    run.chains = chains;
    clear_waiting(&run, &visitor);
    cdr_sweep_end_writes(refs, link);
    return run.released;
}

/* How many of a table's inbound links may have something to clear. */
static uint32_t clear_inbound_count(const cdr_table_state *state)
{
    return cdr_doomed_count(state) != 0 ? state->table->model->inbound_count : 0;
}

/* Brings up to date the indexes that clearing will use, since it may not fail. */
static cadre_status reap_prepare_clear(cdr_refs *refs, cadre_error *error)
{
    refs->step++;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        for (uint32_t at = 0; at < clear_inbound_count(state); at++) {
            cdr_link_state *const link = reap_take(refs, state, at, CADRE_CLEAR);
            if (link)
                CDR_TRY(cdr_sweep_prepare_all(refs, link, error));
        }
    }
    return CADRE_OK;
}

/* A cell cannot be deleted, so CADRE_CASCADE clears there too. Under CADRE_RESTRICT its targets
 * were kept. */
static void clear_cell(const cdr_refs *refs, cdr_cell *cell)
{
    const cdr_links *const links = &cell->model->links;
    clear_run run = {.tables = refs->tables};
    for (const cdr_link *lead = links->items; lead < links->items + links->count;
         lead += cdr_link_span(lead)) {
        if (lead->rule != CADRE_RESTRICT)
            reap_visit_cell(refs, cell, lead, clear_slot, &run);
    }
    if (run.changed)
        cdr_cell_accept(cell);
}

/* Returns whether it took a finalizer from a deleting entity. */
static bool reap_clear(cdr_refs *refs, const cdr_chains *chains)
{
    bool released = false;
    refs->step++;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        for (uint32_t at = 0; at < clear_inbound_count(state); at++) {
            cdr_link_state *const link = reap_take(refs, state, at, CADRE_CLEAR);
            if (link)
                released |= clear_link(refs, link, chains);
        }
    }
    for (uint32_t i = 0; i < refs->cells.count; i++)
        clear_cell(refs, refs->cells.items[i]);
    return released;
}

static cadre_status reap_find_all(cdr_refs *refs, cadre_error *error)
{
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++)
        CDR_TRY(cdr_refs_find_deleting(&refs->tables[i], error));
    return CADRE_OK;
}

/* Steps 1 to 3, and every allocation that the last two need. */
static cadre_status reap_plan(cdr_refs *refs, cdr_chains *chains, reap_dangling *dangling,
    cadre_error *error)
{
    CDR_TRY(reap_find_all(refs, error));
    CDR_TRY(reap_cascade(refs, error));
    CDR_TRY(reap_find_all(refs, error)); /* cascades have reached other blocks */
    reap_drop_events(refs);
    /* Who dangles is left to the round that follows a chain. */
    CDR_TRY(reap_keep(refs, chains != NULL, chains ? NULL : dangling, error));
    if (chains)
        CDR_TRY(reap_keep_chained(refs, chains, error));
    cdr_bereft_survey(refs, chains ? CDR_SURVIVORS_ANY : CDR_SURVIVORS_KEPT);
    CDR_TRY(reap_prepare_clear(refs, error));
    size_t deleting = 0;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++) {
        const cdr_table_state *const state = &refs->tables[i];
        const uint32_t doomed = cdr_doomed_count(state);
        deleting += state->table->deleting_count;
        if (doomed != 0)
            CDR_TRY(cdr_table_prepare_free(state->table, doomed, error));
    }
    cdr_slack_note(&refs->slack, deleting * sizeof(cdr_entity));
    if (dangling->count != 0)
        CDR_TRY(cdr_holders_describe_dangling(refs, dangling->first.archetype, dangling->first.slot,
            dangling->count, error));
    return CADRE_OK;
}

/* Each scattered death is a cache miss, and a block's branches keep those of the next from
 * starting. Where a word has more than two, the processor sees the stream by itself. It must be
 * inlined, or gcc finds that it has no effect and drops the call. */
CDR_INLINE void reap_prefetch_generations(const cdr_table *table, uint32_t block)
{
    const uint64_t *const deleting = cdr_table_deleting_words(table, block);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        uint64_t bits = deleting[word];
        for (uint32_t i = 0; i < 2; i++, bits &= bits - 1) {
            const uint32_t slot = cdr_block_slot(block, word, bits | cdr_bit(63));
            CDR_PREFETCH(&table->identities.generations[slot & (0U - (bits != 0))]);
        }
    }
}

static void reap_free(const cdr_table_state *state)
{
    cdr_table *const table = state->table;
    for (uint32_t i = 0; i < state->blocks.count && cdr_doomed_count(state) != 0; i++) {
        const uint32_t block = state->blocks.items[i];
        if (i + REAP_PREFETCH_DISTANCE < state->blocks.count)
            reap_prefetch_generations(table, state->blocks.items[i + REAP_PREFETCH_DISTANCE]);
        uint64_t doomed[CDR_BLOCK_WORDS];
        memcpy(doomed, cdr_table_deleting_words(table, block), sizeof doomed);
        for (uint32_t word = 0; state->kept_count != 0 && word < CDR_BLOCK_WORDS; word++)
            doomed[word] &= ~state->kept.items[(size_t)block * CDR_BLOCK_WORDS + word];
        if (cdr_block_any(doomed))
            cdr_table_free_block(table, block, doomed);
    }
}

/* Round by round, and in each as reap_free would. Drop hooks and trackers see that order. */
static void reap_free_chained(const cdr_refs *refs, const cdr_chains *chains)
{
    const cdr_entity *const entities = chains->entities.items;
    const uint32_t *next = chains->order;
    for (const uint32_t *const end = next + chains->entities.count;
         next < end && chains->rounds[*next] != CDR_NEVER;) {
        const uint32_t round = chains->rounds[*next], archetype = entities[*next].archetype;
        const uint32_t block = entities[*next].slot >> CDR_BLOCK_SHIFT;
        uint64_t doomed[CDR_BLOCK_WORDS] = {0};
        for (; next < end && chains->rounds[*next] == round &&
               entities[*next].archetype == archetype &&
               entities[*next].slot >> CDR_BLOCK_SHIFT == block;
             next++)
            cdr_bits_set(doomed, entities[*next].slot % CDR_BLOCK_SLOTS);
        cdr_table_free_block(refs->tables[archetype].table, block, doomed);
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

/* `chains` is NULL for a plain round. */
static cadre_status reap_round(cdr_refs *refs, cdr_chains *chains, bool *again, cadre_error *error)
{
    const uint32_t table_count = refs->store->model->archetype_count;
    reap_dangling dangling = {0};
    refs->round++;
    const cadre_status status = reap_plan(refs, chains, &dangling, error);
    *again = status == CADRE_OK && (reap_clear(refs, chains) || chains);
    if (status == CADRE_OK && chains)
        reap_free_chained(refs, chains);
    for (uint32_t i = 0; i < table_count; i++) {
        if (status == CADRE_OK && !chains)
            reap_free(&refs->tables[i]);
        reap_forget_kept(&refs->tables[i]);
    }
    CDR_TRY(status);

    /* Freeing handed trackers their last values, which may refer to others just freed. */
    for (uint32_t i = 0; i < refs->store_cells; i++) {
        if (refs->cells.items[i]->model->kind == CDR_CELL_REMOVED)
            cdr_cell_null_unsound(refs->store, refs->cells.items[i]);
    }
    reap_note_round(refs);
    return dangling.count != 0 ? CADRE_ERROR_DANGLING : CADRE_OK;
}

/* A table that runs out of generations starts an epoch between two rounds, which a chain would not.
 */
static bool reap_may_chain(const cdr_store *store)
{
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_identities *const identities = &store->tables[i].identities;
        if (store->tables[i].deleting_count != 0 &&
            identities->floor + identities->top >= UINT32_MAX - 1)
            return false;
    }
    return true;
}

static CDR_NOINLINE cadre_status reap_chained_round(cdr_refs *refs, bool *again, cadre_error *error)
{
    cdr_chains chains = {0};
    const cadre_status status = reap_round(refs, &chains, again, error);
    cdr_chains_free(&chains);
    return status;
}

/* Clearing can remove a finalizer that is just a reference, after its entity was kept for it.
 * Another round then frees that entity. Each repeat has used up a finalizer, so this ends. It is
 * not inlined, so that a flush with nothing deleted stays cheap. */
static CDR_NOINLINE cadre_status reap_until_settled(cdr_refs *refs, cadre_error *error)
{
    cadre_status status = CADRE_OK;
    bool again = true;
    for (uint32_t i = 0; i < refs->store->model->archetype_count; i++)
        refs->store->tables[i].quarantine.generation = 0;
    for (uint32_t round = 0; again; round++) {
        /* A plain round follows a chain, and is the last. */
        status = round >= REAP_PLAIN_ROUNDS && round % 2 != 0 && reap_may_chain(refs->store)
                     ? reap_chained_round(refs, &again, error)
                     : reap_round(refs, NULL, &again, error);
    }
    return status;
}

cadre_status cdr_refs_reap(cdr_refs *refs, cadre_error *error)
{
    /* The host's lists of holders are good only until the next flush or tick. */
    if (CDR_UNLIKELY(refs->lent)) {
        for (uint32_t i = 0; i < refs->link_count; i++)
            cdr_holder_lists_recall(&refs->links[i].index.lists);
        cdr_family_lists_recall(refs);
        refs->lent = false;
    }
    if (CDR_UNLIKELY(++refs->calls % CDR_REFS_TEND_PERIOD == 0))
        cdr_refs_tend(refs);
    const cdr_store *const store = refs->store;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        if (store->tables[i].deleting_count != 0)
            return reap_until_settled(refs, error);
    }
    return CADRE_OK;
}
