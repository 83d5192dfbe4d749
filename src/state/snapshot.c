/* Taking a snapshot, restoring one and cloning a world are all one copy from store to store. It is
 * prepared, which makes room and stages the deep copies, and then committed, which cannot fail. The
 * two steps visit the columns, blocks and cells in one order, as the staging needs. */
#include "state/snapshot.h"

#include "state/staging.h"
#include "store/component.h"
#include "store/observers.h"
#include "store/owners.h"
#include "types/value.h"

static bool snapshot_same_type(const cdr_type *a, const cdr_type *b)
{
    return a && b ? cdr_type_check_declaration(a, &b->desc, NULL) == CADRE_OK : a == b;
}

/* A cell of each of two models. Transient ones do not count, so observers may differ. */
typedef struct snapshot_cells {
    uint32_t a, b;
} snapshot_cells;

static bool snapshot_is_params(const cdr_cell_model *cell)
{
    return cell->kind == CDR_CELL_PARAMS && !cell->transient;
}

/* Moves on to the next two that are state. False if either model has none left. Two models may
 * differ in their systems' parameters, which then go by name instead. */
static bool snapshot_next_cells(const cdr_model *a, const cdr_model *b, snapshot_cells *at)
{
    while (at->a < a->cell_count &&
           (a->cells[at->a].transient || (a != b && snapshot_is_params(&a->cells[at->a]))))
        at->a++;
    while (at->b < b->cell_count &&
           (b->cells[at->b].transient || (a != b && snapshot_is_params(&b->cells[at->b]))))
        at->b++;
    return at->a < a->cell_count && at->b < b->cell_count;
}

static const char *snapshot_component_mismatch(const cdr_component_model *a,
    const cdr_component_model *b, uint32_t count)
{
    for (; count > 0; count--, a++, b++) {
        if (strcmp(a->desc.name, b->desc.name) != 0 || a->desc.kind != b->desc.kind ||
            a->desc.sparse != b->desc.sparse || a->never_null != b->never_null ||
            a->desc.owns != b->desc.owns || !snapshot_same_type(a->type, b->type))
            return a->desc.name;
    }
    return NULL;
}

/* The name of the first thing that the models do not share, or NULL. */
static const char *snapshot_mismatch(const cdr_model *a, const cdr_model *b)
{
    /* An opened save has not been checked against any program's systems. */
    if (!a->save != !b->save)
        return "whether it is that of an opened save";
    if (a->archetype_count != b->archetype_count)
        return "what is declared";
    for (uint32_t i = 0; i < a->archetype_count; i++) {
        const cdr_archetype_model *const own = &a->archetypes[i];
        const cdr_archetype_model *const other = &b->archetypes[i];
        if (own->state_count != other->state_count)
            return "what is declared";
        if (own->fingerprint != other->fingerprint ||
            own->options.max_slots != other->options.max_slots)
            return own->name;
        const char *const component =
            snapshot_component_mismatch(&a->components[own->first_component],
                &b->components[other->first_component], own->state_count);
        if (component)
            return component;
    }
    snapshot_cells at = {0};
    for (; snapshot_next_cells(a, b, &at); at.a++, at.b++) {
        const cdr_cell_model *const own = &a->cells[at.a];
        const cdr_cell_model *const other = &b->cells[at.b];
        if (strcmp(own->name, other->name) != 0 || own->kind != other->kind ||
            !snapshot_same_type(own->type, other->type))
            return own->name;
    }
    return at.a == a->cell_count && at.b == b->cell_count ? NULL : "what is declared";
}

cadre_status cdr_snapshot_check(const cdr_model *a, const cdr_model *b, cadre_error *error)
{
    const char *const mismatch = a == b ? NULL : snapshot_mismatch(a, b);
    if (mismatch)
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "the snapshot's schema differs from the world's in %s; use a save instead", mismatch);
    return CADRE_OK;
}

/* The parameters in `other` of the same system and type, or NULL. */
static const cdr_cell *snapshot_same_params(const cdr_cell *params, const cdr_store *other)
{
    const uint32_t index =
        cdr_model_find_cell(other->model, CDR_CELL_PARAMS, params->model->name, NULL);
    const cdr_cell *const cell = index != CDR_NONE ? &other->cells[index] : NULL;
    return cell && snapshot_is_params(cell->model) &&
                   snapshot_same_type(cell->model->type, params->model->type)
               ? cell
               : NULL;
}

/* What a cell of parameters is copied from, in a store of another model. */
static const cdr_cell *snapshot_params_source(const cdr_cell *params, const cdr_store *from)
{
    static const cdr_cell unchanged = {0};
    const cdr_cell *const source = snapshot_same_params(params, from);
    return source ? source : &unchanged;
}

cadre_status cdr_snapshot_check_params(const cdr_store *to, const cdr_store *from,
    cadre_error *error)
{
    for (uint32_t i = 0; to->model != from->model && i < from->model->cell_count; i++) {
        const cdr_cell *const cell = &from->cells[i];
        if (snapshot_is_params(cell->model) && cell->count != 0 && !snapshot_same_params(cell, to))
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
                "the snapshot's schema differs from the world's in the parameters of system '%s', "
                "which were changed; use a save instead",
                cell->model->name);
    }
    return CADRE_OK;
}

/* One column of each store. */
typedef struct snapshot_columns {
    const cdr_type *type; /* NULL for presence alone */
    cdr_column *to;
    const cdr_column *from;      /* NULL for a key that the source lacks */
    const cdr_table *source;     /* the table of `from` */
    uint32_t blocks;             /* that either table uses */
    const cdr_stamps *stamps[2]; /* where they differ; the first is NULL for everywhere */
    uint64_t since;
} snapshot_columns;

/* Adjacent blocks. */
typedef struct snapshot_blocks {
    uint32_t first, end;
} snapshot_blocks;

static bool pair_differs(const snapshot_columns *pair, uint32_t block)
{
    return cdr_stamps_at(pair->stamps[0], block) > pair->since ||
           (pair->stamps[1] && cdr_stamps_at(pair->stamps[1], block) > pair->since);
}

/* Steps a zeroed run through all in which a pair may differ. */
static bool pair_next(const snapshot_columns *pair, snapshot_blocks *run)
{
    if (!pair->stamps[0]) {
        *run = (snapshot_blocks){run->end, pair->blocks};
        return run->first < run->end;
    }
    run->first = cdr_stamps_next(pair->stamps[0], pair->since, run->end);
    if (pair->stamps[1]) {
        const uint32_t other = cdr_stamps_next(pair->stamps[1], pair->since, run->end);
        run->first = CDR_MIN(run->first, other);
    }
    if (run->first >= pair->blocks)
        return false;
    run->end = run->first + 1;
    while (run->end < pair->blocks && pair_differs(pair, run->end))
        run->end++;
    return true;
}

static const uint64_t *pair_source_rows(const snapshot_columns *pair, uint32_t block,
    uint64_t scratch[CDR_BLOCK_WORDS])
{
    if (pair->from && block < cdr_table_blocks(pair->source))
        return cdr_column_block(pair->from, block, scratch);
    return memset(scratch, 0, CDR_BLOCK_WORDS * sizeof *scratch);
}

static bool pair_owns(const snapshot_columns *pair)
{
    return pair->type && pair->type->owned;
}

static cadre_status pair_stage_block(const snapshot_columns *pair, uint32_t block,
    cdr_staging *staging, cadre_error *error)
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const words = pair_source_rows(pair, block, scratch);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        for (uint64_t rows = words[i]; rows != 0; rows &= rows - 1) {
            const uint32_t slot = block * CDR_BLOCK_SLOTS + i * 64 + cdr_lowest_bit(rows);
            void *copy;
            CDR_TRY(cdr_staging_add(staging, pair->type, cdr_column_at(pair->from, slot), &copy,
                error));
        }
    }
    return CADRE_OK;
}

/* Makes the deep copies and reserves the sparse rows that pair_commit will take, in its order. */
static cadre_status pair_prepare(const snapshot_columns *pair, cdr_staging *staging,
    cadre_error *error)
{
    snapshot_blocks run = {0};
    if (!pair->from || !(pair->to->sparse || pair_owns(pair)) || !pair_next(pair, &run))
        return CADRE_OK;
    if (pair->to->sparse && !cdr_sparse_reserve_like(pair->to->sparse, pair->from->sparse))
        return CDR_NO_MEMORY(error, "copying sparse values");
    for (bool more = pair_owns(pair); more; more = pair_next(pair, &run)) {
        for (uint32_t block = run.first; block < run.end; block++)
            CDR_TRY(pair_stage_block(pair, block, staging, error));
    }
    return CADRE_OK;
}

/* Drops a block's old values, and gives back the sparse rows that the source lacks. */
static void pair_vacate_block(const snapshot_columns *pair, uint32_t block)
{
    uint64_t scratch[2][CDR_BLOCK_WORDS];
    const uint64_t *const old = cdr_column_block(pair->to, block, scratch[0]);
    const uint64_t *const wanted = pair_source_rows(pair, block, scratch[1]);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        for (uint64_t rows = pair_owns(pair) ? old[i] : old[i] & ~wanted[i]; rows != 0;
             rows &= rows - 1) {
            const uint32_t slot = block * CDR_BLOCK_SLOTS + i * 64 + cdr_lowest_bit(rows);
            if (pair_owns(pair)) {
                void *const value = cdr_column_at(pair->to, slot);
                cdr_value_drop(pair->type, value, 1);
                memset(value, 0, pair->to->shape.size); /* a later hook may look at it */
            }
            if (pair->to->sparse && !(wanted[i] & cdr_bit(slot)))
                cdr_column_erase(pair->to, slot);
        }
    }
}

static void pair_fill_rows(const snapshot_columns *pair, uint32_t block, const uint64_t *words,
    cdr_staging *staging)
{
    cdr_column *const to = pair->to;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        for (uint64_t rows = words[i]; rows != 0; rows &= rows - 1) {
            const uint32_t slot = block * CDR_BLOCK_SLOTS + i * 64 + cdr_lowest_bit(rows);
            void *place = cdr_column_at(to, slot);
            if (!place)
                place = cdr_column_insert(to, slot);
            if (pair_owns(pair))
                cdr_staging_take(staging, place);
            else
                cdr_move(place, cdr_column_at(pair->from, slot), to->shape.size);
        }
    }
}

static void pair_copy_bytes(const snapshot_columns *pair, uint32_t first_block, uint32_t end_block)
{
    const uint32_t first = first_block << CDR_BLOCK_SHIFT;
    const uint32_t end = CDR_MIN(end_block << CDR_BLOCK_SHIFT, pair->source->end);
    if (first < end && pair->to->shape.size > 0)
        memcpy(cdr_column_at(pair->to, first), cdr_column_at(pair->from, first),
            (size_t)(end - first) * pair->to->shape.size);
}

static void pair_fill_run(const snapshot_columns *pair, snapshot_blocks run, cdr_staging *staging)
{
    cdr_column *const to = pair->to;
    const bool by_row = to->sparse || pair_owns(pair);
    uint32_t pending = run.first; /* blocks with rows, whose bytes go in one copy */
    for (uint32_t block = run.first; (by_row || !to->shape.required) && block < run.end; block++) {
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const words = pair_source_rows(pair, block, scratch);
        uint64_t any = 0;
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
            any |= words[i];
        if (!to->sparse && !to->shape.required) {
            uint64_t *const own = to->head.present + (size_t)block * CDR_BLOCK_WORDS;
            if (memcmp(own, words, sizeof scratch) != 0) {
                memcpy(own, words, sizeof scratch);
                cdr_column_stamp_presence(to, block << CDR_BLOCK_SHIFT);
            }
        }
        if (by_row && any != 0)
            pair_fill_rows(pair, block, words, staging);
        if (by_row || any == 0) {
            pair_copy_bytes(pair, pending, block);
            pending = block + 1;
        }
    }
    pair_copy_bytes(pair, pending, run.end);
    cdr_stamps_mark_range(&to->writes, run.first, run.end, cdr_clock_now(to->shape.clock));
}

/* The target's live set must still be its old one. Every block is vacated before any is filled, so
 * that a sparse column never needs more rows than were reserved. */
static void pair_commit(const snapshot_columns *pair, cdr_staging *staging)
{
    const bool vacates = pair->to->sparse || pair_owns(pair);
    for (snapshot_blocks run = {0}; vacates && pair_next(pair, &run);) {
        for (uint32_t block = run.first; block < run.end; block++)
            pair_vacate_block(pair, block);
    }
    for (snapshot_blocks run = {0}; pair_next(pair, &run);)
        pair_fill_run(pair, run, staging);
}

typedef struct snapshot_job {
    cdr_store *to;
    const cdr_store *from;
    const cdr_snapshot_history *history;
    cdr_staging staging;
    cdr_claims claims;
    cdr_identities *spares; /* for each table, the arrays whose size must change; or NULL */
    cadre_error *error;
} snapshot_job;

#define SNAPSHOT_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "copying a world's state")

/* One table of each store. */
typedef struct snapshot_tables {
    cdr_table *to;
    const cdr_table *from;
    const cdr_table *world; /* one of the two; NULL if they can differ anywhere */
} snapshot_tables;

static snapshot_tables snapshot_tables_at(const snapshot_job *job, uint32_t index)
{
    const cdr_table *const world = &job->history->world->tables[index];
    const bool known = cdr_snapshot_knows(job->history, index);
    return (snapshot_tables){
        &job->to->tables[index], &job->from->tables[index], known ? world : NULL};
}

/* A required column borrows the live set, so its rows also differ wherever that set has changed. */
static snapshot_columns snapshot_pair(const snapshot_job *job, const snapshot_tables *tables,
    const cdr_type *type, cdr_column *to, const cdr_column *from)
{
    const cdr_column *const stamped = tables->world == tables->to ? to : from;
    snapshot_columns pair = {.type = type,
        .to = to,
        .from = from,
        .source = tables->from,
        .blocks = CDR_MAX(cdr_table_blocks(tables->to), cdr_table_blocks(tables->from)),
        .since = job->history->since};
    if (tables->world && stamped && stamped->blind_until <= pair.since) {
        pair.stamps[0] = &stamped->writes;
        pair.stamps[1] = to->shape.required ? &tables->world->live->presence : NULL;
    }
    return pair;
}

static snapshot_columns snapshot_component_pair(const snapshot_job *job,
    const snapshot_tables *tables, uint32_t position, cdr_column *to)
{
    return snapshot_pair(job, tables, tables->to->components[position].model->type, to,
        cdr_component_column(&tables->from->components[position], to->key));
}

static bool snapshot_prepare_identities(snapshot_job *job, const snapshot_tables *tables)
{
    const cadre_allocator *const allocator = &job->to->allocator;
    cdr_identities *const to = &tables->to->identities;
    const cdr_identities *const from = &tables->from->identities;
    if (!cdr_identities_cover(to, allocator, CDR_MIN(from->generation_count, tables->from->end)))
        return false;
    if (to->kept_count == from->kept_count && to->lookup_size == from->lookup_size)
        return true;
    if (!job->spares)
        job->spares = CDR_NEW(allocator, cdr_identities, job->to->model->archetype_count);
    if (!job->spares)
        return false;
    cdr_identities *const spare = &job->spares[tables->to->model->index];
    spare->kept_count = from->kept_count;
    spare->lookup_size = from->lookup_size;
    spare->kept = CDR_NEW(allocator, cadre_weak, spare->kept_count);
    spare->lookup = CDR_NEW(allocator, uint32_t, spare->lookup_size);
    return spare->kept && spare->lookup;
}

static cadre_status snapshot_prepare_table(snapshot_job *job, const snapshot_tables *tables)
{
    CDR_TRY(cdr_table_grow(tables->to, tables->from->end, job->error));
    if (!snapshot_prepare_identities(job, tables))
        return SNAPSHOT_NO_MEMORY(job);
    for (uint32_t i = 0; i < tables->to->model->state_count; i++) {
        const cdr_component *const source = &tables->from->components[i];
        for (uint32_t j = 0; j < source->columns.count; j++) {
            const cdr_column *const from = source->columns.items[j];
            cdr_column *column;
            if (source->model->isotope && !cdr_key_is_state(source, from))
                continue;
            CDR_TRY(cdr_claims_add(&job->claims, &tables->to->components[i], from->key, &column,
                job->error));
            const snapshot_columns pair = snapshot_component_pair(job, tables, i, column);
            const cadre_status status = pair_prepare(&pair, &job->staging, job->error);
            if (status != CADRE_OK) {
                cdr_error_prefix(job->error, "%s.%s: ", tables->to->model->name,
                    source->model->desc.name);
                return status;
            }
        }
    }
    return CADRE_OK;
}

/* Stamps what was written to a world's cell since a copy last looked at it. */
static void snapshot_settle_cell(const cdr_store *world, cdr_cell *cell)
{
    if (!cell->settled)
        cell->written_at = cdr_clock_now(&world->clock);
    cell->settled = true;
}

bool cdr_cell_written_since(const cdr_store *store, cdr_cell *cell, uint64_t since)
{
    if (!cdr_cell_is_stamped(cell->model))
        return true;
    snapshot_settle_cell(store, cell);
    return cell->lent || cell->written_at > since;
}

/* Whether the two stores may differ in the world's cell at `index`. */
static bool snapshot_cell_differs(const snapshot_job *job, uint32_t index)
{
    const cdr_snapshot_history *const history = job->history;
    return cdr_cell_written_since(history->world, &history->world->cells[index], history->since) ||
           !history->marks;
}

/* Whether a restore may replace values of this table that have hooks. */
static bool snapshot_table_runs_hooks(const snapshot_job *job, const snapshot_tables *tables)
{
    const uint64_t since = job->history->since;
    const bool anywhere = !tables->world || tables->to->live->presence.latest > since;
    for (uint32_t i = 0; i < tables->to->model->component_count; i++) {
        const cdr_component *const component = &tables->to->components[i];
        const cdr_type *const type = component->model->type;
        for (uint32_t j = 0; type && type->hooked && j < component->columns.count; j++) {
            if (anywhere || component->columns.items[j]->writes.latest > since)
                return true;
        }
    }
    return false;
}

/* A hook may be the first to ask for a global's address, and write what the restore must undo. */
static bool snapshot_restore_runs_hooks(const snapshot_job *job)
{
    const cdr_model *const model = job->to->model;
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const snapshot_tables tables = snapshot_tables_at(job, i);
        if (snapshot_table_runs_hooks(job, &tables))
            return true;
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        if (model->cells[i].type->hooked && job->to->cells[i].count != 0 &&
            snapshot_cell_differs(job, i))
            return true;
    }
    return false;
}

static cadre_status snapshot_prepare_cell(snapshot_job *job, cdr_cell *to, const cdr_cell *from)
{
    const cdr_type *const type = to->model->type;
    if (!cdr_cell_reserve(to, &job->to->allocator, from->count))
        return SNAPSHOT_NO_MEMORY(job);
    for (uint32_t i = 0; type->owned && i < from->count; i++) {
        void *copy;
        CDR_TRY(cdr_staging_add(&job->staging, type, cdr_cell_at(from, i), &copy, job->error));
    }
    return CADRE_OK;
}

static cadre_status snapshot_prepare(snapshot_job *job)
{
    CDR_TRY(cdr_snapshot_check_params(job->to, job->from, job->error));
    const cdr_model *const model = job->to->model;
    const bool restores = job->to == job->history->world;
    const bool hooks = restores && snapshot_restore_runs_hooks(job);
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const snapshot_tables tables = snapshot_tables_at(job, i);
        CDR_TRY(snapshot_prepare_table(job, &tables));
    }
    for (snapshot_cells at = {0}; snapshot_next_cells(model, job->from->model, &at);
         at.a++, at.b++) {
        const cdr_cell_model *const cell = &model->cells[at.a];
        const cdr_cell *const from = &job->from->cells[at.b];
        cdr_cell *const to = &job->to->cells[at.a];
        /* A deep copy may fail, so it cannot wait to see whether a hook asks for the global. */
        to->awaited = snapshot_cell_differs(job, restores ? at.a : at.b) ||
                      (hooks && cell->kind == CDR_CELL_GLOBAL && cell->type->owned);
        if (to->awaited)
            CDR_TRY(snapshot_prepare_cell(job, to, from));
    }
    for (uint32_t i = 0; model != job->from->model && i < model->cell_count; i++) {
        cdr_cell *const to = &job->to->cells[i];
        if (!snapshot_is_params(to->model))
            continue;
        to->awaited = true;
        CDR_TRY(snapshot_prepare_cell(job, to, snapshot_params_source(to, job->from)));
    }
    return CADRE_OK;
}

/* Identities change only when an entity leaves its slot, so they follow the stamps of the live set.
 */
static void snapshot_commit_slots(snapshot_job *job, const snapshot_tables *tables)
{
    cdr_table *const to = tables->to;
    const cdr_table *const from = tables->from;
    cdr_identities *const own = &to->identities;
    const cdr_identities *const other = &from->identities;
    if (!tables->world)
        to->epochs += cdr_identities_copy_epoch(own, other,
            job->spares ? &job->spares[to->model->index] : NULL);
    const snapshot_columns pair = snapshot_pair(job, tables, NULL, to->live, from->live);
    for (snapshot_blocks run = {0}; pair_next(&pair, &run);) {
        cdr_identities_copy(own, other, run.first << CDR_BLOCK_SHIFT, run.end << CDR_BLOCK_SHIFT);
        cdr_stamps_mark_range(&to->live->presence, run.first, run.end,
            cdr_clock_now(&to->store->clock));
    }
    pair_commit(&pair, &job->staging);
    own->top = other->top;
    to->end = from->end;
    to->live_count = from->live_count;
    to->deleting_count = from->deleting_count;
    to->first_hole = from->first_hole;
    to->quarantine.first_ripe = to->tail.highest = 0;
    memcpy(to->holes, from->holes,
        cdr_word_count((uint32_t)cdr_word_count(from->end)) * sizeof *to->holes);
}

static void snapshot_commit_table(snapshot_job *job, const snapshot_tables *tables)
{
    for (uint32_t i = 0; i < tables->to->model->state_count; i++) {
        cdr_component *const component = &tables->to->components[i];
        for (uint32_t j = 0; j < component->columns.count;) {
            cdr_column *const column = component->columns.items[j];
            const snapshot_columns pair = snapshot_component_pair(job, tables, i, column);
            const bool is_world = tables->to->store == job->history->world;
            /* A key that the source lacks goes if it can, and else is emptied or reset. */
            if (!pair.from && column->pins == 0 && (column->shape.required || !is_world)) {
                cdr_isotope_forget(component, column);
                continue;
            }
            if (!pair.from && column->shape.required) {
                cdr_column_drop_values(column, pair.type);
                cdr_component_fill(component, column, 0, tables->from->end);
                cdr_stamps_mark_range(&column->writes, 0, pair.blocks,
                    cdr_clock_now(column->shape.clock));
            } else {
                pair_commit(&pair, &job->staging);
            }
            j++;
        }
        if (component->columns.count > component->key_limit)
            cdr_isotope_shed(component);
    }
    snapshot_commit_slots(job, tables);
}

static void snapshot_commit_cell(snapshot_job *job, cdr_cell *to, const cdr_cell *from)
{
    const cdr_type *const type = to->model->type;
    /* A hook may have asked for a global's address since the copy was prepared. */
    if (!to->awaited && (type->owned || !(to->lent || from->lent)))
        return;
    if (to->count == 0 && from->count == 0)
        return;
    cdr_value_drop(type, to->values, to->count);
    to->count = from->count;
    for (uint32_t i = 0; type->owned && i < to->count; i++)
        cdr_staging_take(&job->staging, cdr_cell_at(to, i));
    if (!type->owned && to->count > 0)
        cdr_move(to->values, from->values, (size_t)to->count * type->desc.size);
    cdr_cell_accept(to);
    if (job->to == job->history->world && cdr_cell_is_stamped(to->model))
        snapshot_settle_cell(job->to, to);
}

/* Visits the world's owning rows in the blocks that the copy replaces, or has replaced. */
static void snapshot_each_owner(const snapshot_job *job, cdr_owning_step *step)
{
    const cdr_ownership *const ownership = job->to->ownership;
    for (uint32_t i = 0; ownership && i < ownership->components.count; i++) {
        const cdr_component *const component = ownership->components.items[i];
        const snapshot_tables tables = snapshot_tables_at(job, component->model->archetype);
        for (uint32_t key = 0; key < component->columns.count; key++) {
            const snapshot_columns pair = snapshot_component_pair(job, &tables,
                component->model->position, component->columns.items[key]);
            for (snapshot_blocks run = {0}; pair_next(&pair, &run);) {
                for (uint32_t block = run.first; block < run.end; block++)
                    cdr_owning_each_in_block(component, pair.to, block, NULL, step);
            }
        }
    }
}

static void snapshot_commit(snapshot_job *job)
{
    const cdr_model *const model = job->to->model;
    snapshot_each_owner(job, cdr_owners_release);
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const snapshot_tables tables = snapshot_tables_at(job, i);
        snapshot_commit_table(job, &tables);
    }
    snapshot_each_owner(job, cdr_owners_adopt);
    for (snapshot_cells at = {0}; snapshot_next_cells(model, job->from->model, &at); at.a++, at.b++)
        snapshot_commit_cell(job, &job->to->cells[at.a], &job->from->cells[at.b]);
    for (uint32_t i = 0; model != job->from->model && i < model->cell_count; i++) {
        cdr_cell *const to = &job->to->cells[i];
        if (snapshot_is_params(to->model))
            snapshot_commit_cell(job, to, snapshot_params_source(to, job->from));
    }
}

static cdr_replacement snapshot_replacement(const snapshot_job *job)
{
    cdr_replacement replacement = {
        .store = job->to, .next = job->from, .since = job->history->since};
    for (uint32_t i = 0; i < job->to->model->archetype_count; i++) {
        if (!snapshot_tables_at(job, i).world)
            replacement.since = 0;
    }
    return replacement;
}

cadre_status cdr_snapshot_copy(cdr_store *to, const cdr_store *from,
    const cdr_snapshot_history *history, cadre_error *error)
{
    const cdr_model *const model = to->model;
    snapshot_job job = {.to = to,
        .from = from,
        .history = history,
        .staging = {.arena = {.allocator = &to->allocator}},
        .claims = {.unlimited = true},
        .error = error};
    const bool observed = to == history->world && model->observed;
    const cdr_replacement replacement =
        observed ? snapshot_replacement(&job) : (cdr_replacement){0};
    cadre_status status = snapshot_prepare(&job);
    if (status == CADRE_OK && observed && !cdr_observers_prepare(&replacement))
        status = SNAPSHOT_NO_MEMORY(&job);
    cdr_claims_end(&job.claims, status != CADRE_OK);
    if (status == CADRE_OK) {
        if (observed)
            cdr_observers_let_go(&replacement);
        snapshot_commit(&job);
        if (observed)
            cdr_observers_skip_events(to);
    }
    for (uint32_t i = 0; job.spares && i < model->archetype_count; i++)
        cdr_identities_free(&job.spares[i], &to->allocator);
    CDR_DELETE(&to->allocator, job.spares, model->archetype_count);
    cdr_staging_free(&job.staging);
    return status;
}
