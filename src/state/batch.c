/* New entities are filled while their slots are still free, with values that stay the caller's. So
 * a failure has only rows to empty. Entities that are kept change once nothing more can fail. */
#include "state/batch.h"

#include "store/component.h"
#include "store/handover.h"
#include "store/ids.h"
#include "store/prefab.h"
#include "types/value.h"

typedef struct batching_job {
    cdr_store *store;
    cadre_unstable_batch *batch;
    cdr_claims claims;
    /* What the rows ask for. A pass over them is dear, so those with nothing to do are left out. */
    bool computes, owns, lets_go;
    uint32_t first_global; /* no row before this one is a global's */
    bool computed;         /* the initializers have run */
    cadre_error *error;
} batching_job;

/* A row of an entity, with what it names. */
typedef struct batching_row {
    cadre_unstable_row *row;
    cdr_component *component;
    uint32_t slot, next;
    bool created;
} batching_row;

#define BATCHING_NO_MEMORY(error) CDR_NO_MEMORY(error, "adding entities")

static cadre_status batching_place(cdr_store *store, const cadre_unstable_batch *batch,
    uint32_t *numbers, cadre_error *error)
{
    cadre_unstable_entity *const entities = batch->entities;
    for (uint32_t i = 0; i < batch->entity_count; i++) {
        if (entities[i].fate == CADRE_UNSTABLE_CREATED)
            numbers[entities[i].archetype]++;
    }
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        if (numbers[i] != 0)
            CDR_TRY(cdr_table_make_room(&store->tables[i], numbers[i], error));
        numbers[i] = 0; /* from here on, the last slot given */
    }
    for (uint32_t i = 0; i < batch->entity_count; i++) {
        cadre_unstable_entity *const entity = &entities[i];
        if (entity->fate != CADRE_UNSTABLE_CREATED)
            continue;
        cdr_table *const table = &store->tables[entity->archetype];
        entity->slot = cdr_table_next_free(table, numbers[entity->archetype] + 1);
        entity->weak = cdr_identity_of(&table->identities, entity->slot);
        numbers[entity->archetype] = entity->slot;
    }
    return CADRE_OK;
}

cadre_status cdr_batch_place(cdr_store *store, cadre_unstable_batch *batch, cadre_error *error)
{
    const size_t count = (size_t)store->model->archetype_count + 1;
    uint32_t *const numbers = CDR_NEW(&store->allocator, uint32_t, count);
    if (!numbers)
        return BATCHING_NO_MEMORY(error);
    const cadre_status status = batching_place(store, batch, numbers, error);
    CDR_DELETE(&store->allocator, numbers, count);
    return status;
}

/* Steps a zeroed one through the rows that do something to an entity. */
static inline bool batching_next(const batching_job *job, batching_row *at)
{
    while (at->next < job->batch->row_count) {
        cadre_unstable_row *const row = &job->batch->rows[at->next++];
        if (row->action == CADRE_UNSTABLE_SKIP || row->entity == CADRE_UNSTABLE_GLOBAL)
            continue;
        const cadre_unstable_entity *const entity = &job->batch->entities[row->entity];
        at->created = entity->fate == CADRE_UNSTABLE_CREATED;
        if (!at->created && entity->fate != CADRE_UNSTABLE_KEPT)
            continue;
        at->row = row;
        at->component = &job->store->tables[entity->archetype].components[row->component];
        at->slot = entity->slot;
        return true;
    }
    return false;
}

static cdr_column *batching_column(const batching_row *at)
{
    return cdr_component_column(at->component, at->row->key);
}

/* The table of the entity at `index` if that has this fate; else NULL. */
static cdr_table *batching_table(const batching_job *job, uint32_t index, cadre_unstable_fate fate)
{
    const cadre_unstable_entity *const entity = &job->batch->entities[index];
    return entity->fate == fate ? &job->store->tables[entity->archetype] : NULL;
}

static bool batching_sets_global(const cadre_unstable_row *row)
{
    return row->entity == CADRE_UNSTABLE_GLOBAL && row->action == CADRE_UNSTABLE_SET;
}

static cadre_status batching_blame(const batching_job *job, const cadre_unstable_row *row,
    cadre_status status)
{
    if (status != CADRE_OK && !job->batch->culprit)
        job->batch->culprit = row;
    return status;
}

/* Also makes the columns of new keys. */
static cadre_status batching_survey(batching_job *job)
{
    uint32_t next = 0;
    job->first_global = job->batch->row_count;
    for (batching_row at = {0}; batching_next(job, &at); next = at.next) {
        cdr_column *column;
        if (at.next != next + 1) /* rows were passed over */
            job->first_global = CDR_MIN(job->first_global, next);
        job->computes |= at.row->action == CADRE_UNSTABLE_COMPUTE;
        job->owns |= at.component->model->links.owns;
        job->lets_go |= at.component->model->links.owns && !at.created;
        if (!at.component->column && at.row->action == CADRE_UNSTABLE_SET)
            CDR_TRY(batching_blame(job, at.row,
                cdr_claims_add(&job->claims, at.component, at.row->key, &column, job->error)));
    }
    job->first_global = CDR_MIN(job->first_global, next);
    return CADRE_OK;
}

/* Gives the new entities zeroes and defaults. Their slots mostly follow each other, so this goes by
 * runs. */
static void batching_fill_required(const batching_job *job)
{
    const cadre_unstable_entity *const entities = job->batch->entities;
    for (uint32_t first = 0, count; first < job->batch->entity_count; first += count) {
        const cdr_table *const table = batching_table(job, first, CADRE_UNSTABLE_CREATED);
        const uint32_t slot = entities[first].slot;
        count = 1;
        while (table && first + count < job->batch->entity_count &&
               batching_table(job, first + count, CADRE_UNSTABLE_CREATED) == table &&
               entities[first + count].slot == slot + count)
            count++;
        for (uint32_t j = 0; table && j < table->model->user_count; j++) {
            const cdr_component *const component = &table->components[j];
            for (uint32_t k = 0; component->model->required && k < component->columns.count; k++)
                cdr_component_fill(component, component->columns.items[k], slot, slot + count);
        }
    }
}

/* Fills the new entities. One that is kept gets the sparse rows that it lacks, with zeroes. */
static cadre_status batching_fill(const batching_job *job)
{
    for (batching_row at = {0}; batching_next(job, &at);) {
        if (at.row->action != CADRE_UNSTABLE_SET)
            continue;
        if (at.component->model->links.count != 0)
            CDR_TRY(batching_blame(job, at.row,
                cdr_component_check(at.component, at.row->value, job->error)));
        cdr_column *const column = batching_column(&at);
        if (!at.created && (!column->sparse || cdr_column_has(column, at.slot)))
            continue;
        at.row->placed = !column->shape.required;
        void *const place =
            at.row->placed ? cdr_column_insert(column, at.slot) : cdr_column_at(column, at.slot);
        if (!place) {
            at.row->placed = false;
            return BATCHING_NO_MEMORY(job->error);
        }
        if (!at.created)
            memset(place, 0, column->shape.size);
        else if (column->shape.size != 0)
            cdr_move(place, at.row->value, column->shape.size);
    }
    return CADRE_OK;
}

/* The count passes the ids that were given before it makes any. */
static void batching_make_ids(const batching_job *job)
{
    for (int making = 0; making < 2; making++) {
        for (uint32_t i = 0; i < job->batch->entity_count; i++) {
            const cdr_table *const table = batching_table(job, i, CADRE_UNSTABLE_CREATED);
            if (!table || !table->ids)
                continue;
            cadre_id *const id = &cdr_table_ids(table)[job->batch->entities[i].slot];
            if (!making)
                cdr_pass_id(table, *id);
            else if (*id == 0)
                *id = cdr_next_id(table);
        }
    }
}

/* An entity's initializers run in the model's order, when the first row that asks for one is met.
 */
static void batching_compute(batching_job *job)
{
    uint32_t done = CADRE_UNSTABLE_GLOBAL;
    for (batching_row at = {0}; batching_next(job, &at);) {
        if (at.row->action != CADRE_UNSTABLE_COMPUTE || at.row->entity == done)
            continue;
        done = at.row->entity;
        const cadre_unstable_row *const end = job->batch->rows + job->batch->row_count;
        const cdr_table *const table = at.component->table;
        for (uint32_t i = 0; i < table->model->initialized_count; i++) {
            const uint32_t position = table->model->initialized[i];
            const cdr_component *const component = &table->components[position];
            for (const cadre_unstable_row *row = at.row; row != end && row->entity == done; row++) {
                if (row->action == CADRE_UNSTABLE_COMPUTE && row->component == position)
                    cdr_component_initialize(component, at.slot,
                        cdr_column_at(component->column, at.slot));
            }
        }
    }
    job->computed = true;
}

/* NULL if the row is to have none. */
static const void *batching_new_value(const batching_row *at)
{
    if (at->row->action == CADRE_UNSTABLE_COMPUTE)
        return cdr_column_at(at->component->column, at->slot);
    return at->row->action == CADRE_UNSTABLE_SET ? at->row->value : NULL;
}

static void batching_show_new(const batching_job *job, bool shown)
{
    for (uint32_t i = 0; i < job->batch->entity_count; i++) {
        const cdr_table *const table = batching_table(job, i, CADRE_UNSTABLE_CREATED);
        if (table && shown)
            cdr_bits_set(table->live->head.present, job->batch->entities[i].slot);
        else if (table)
            cdr_bits_clear(table->live->head.present, job->batch->entities[i].slot);
    }
}

/* Fills the new entities and checks all references. They count as live while this runs. */
static cadre_status batching_build(batching_job *job)
{
    CDR_TRY(batching_fill(job));
    if (job->store->model->made_ids != CDR_NONE)
        batching_make_ids(job);
    if (job->computes) {
        /* An initializer may read the world, and must not meet half an entity. */
        batching_show_new(job, false);
        batching_compute(job);
        batching_show_new(job, true);
    }
    for (batching_row at = {0}; job->computes && batching_next(job, &at);) {
        if (at.row->action == CADRE_UNSTABLE_COMPUTE)
            CDR_TRY(batching_blame(job, at.row,
                cdr_component_check(at.component, batching_new_value(&at), job->error)));
    }
    for (uint32_t i = job->first_global; i < job->batch->row_count; i++) {
        const cadre_unstable_row *const row = &job->batch->rows[i];
        if (!batching_sets_global(row))
            continue;
        const cdr_cell_model *const cell = job->store->cells[row->component].model;
        CDR_TRY(batching_blame(job, row,
            cdr_check_references(job->store, &cell->links, row->value, cell->name, NULL,
                job->error)));
    }
    return CADRE_OK;
}

/* This is the last step that can fail. */
static cadre_status batching_hand_over(const batching_job *job)
{
    cdr_handover handover = cdr_handover_begin(job->store, true, job->error);
    for (batching_row at = {0}; job->lets_go && batching_next(job, &at);) {
        if (!at.created && at.component->model->links.owns)
            cdr_handover_let_go(&handover, at.component, batching_column(&at), at.slot);
    }
    for (batching_row at = {0}; handover.status == CADRE_OK && batching_next(job, &at);) {
        if (!at.component->model->links.owns || !batching_new_value(&at))
            continue;
        cdr_handover_claim(&handover, at.component, at.row->key, at.slot, batching_new_value(&at));
        (void)batching_blame(job, at.row, handover.status);
    }
    const cadre_status status = cdr_handover_verdict(&handover);
    cdr_handover_end(&handover, status == CADRE_OK);
    return status;
}

static cadre_status batching_prepare(batching_job *job, const cdr_store *prefabs)
{
    if (prefabs && prefabs->prefabs)
        CDR_TRY(cdr_prefabs_reserve(job->store, prefabs->prefabs->all.count, job->error));
    CDR_TRY(batching_survey(job));
    batching_fill_required(job);
    batching_show_new(job, true);
    const cadre_status status = batching_build(job);
    batching_show_new(job, false);
    return status == CADRE_OK && job->owns ? batching_hand_over(job) : status;
}

static void batching_undo(const batching_job *job)
{
    for (batching_row at = {0}; batching_next(job, &at);) {
        if (at.row->action == CADRE_UNSTABLE_COMPUTE && job->computed)
            cdr_value_drop(at.component->model->type, cdr_column_at(at.component->column, at.slot),
                1);
        if (at.row->placed)
            cdr_column_erase(batching_column(&at), at.slot);
        at.row->placed = false;
    }
}

static void batching_swap(unsigned char *a, unsigned char *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

static void batching_change(const batching_row *at)
{
    cadre_unstable_row *const row = at->row;
    if (row->action == CADRE_UNSTABLE_REMOVE) {
        (void)cdr_component_remove(at->component, row->key, at->slot, NULL);
        return;
    }
    cdr_column *const column = batching_column(at);
    void *place = cdr_column_find(column, at->slot);
    const bool replaces = place && !row->placed;
    if (place)
        cdr_column_stamp_row(column, at->slot);
    else
        place = cdr_column_insert(column, at->slot);
    batching_swap(place, row->value, column->shape.size);
    if (!replaces)
        row->value = NULL;
}

static void batching_finish(const batching_job *job)
{
    const cadre_unstable_batch *const batch = job->batch;
    for (uint32_t i = 0; i < batch->entity_count; i++) {
        cdr_table *const table = batching_table(job, i, CADRE_UNSTABLE_CREATED);
        if (table)
            cdr_table_occupy(table, batch->entities[i].slot);
    }
    for (batching_row at = {0}; batching_next(job, &at);) {
        if (at.created)
            at.row->value = NULL;
        else
            batching_change(&at);
    }
    for (uint32_t i = job->first_global; i < batch->row_count; i++) {
        if (!batching_sets_global(&batch->rows[i]))
            continue;
        cdr_cell *const cell = &job->store->cells[batch->rows[i].component];
        batching_swap(cell->values, batch->rows[i].value, cell->model->type->desc.size);
        cdr_cell_accept(cell);
    }
    for (uint32_t i = 0; i < batch->entity_count; i++) {
        cdr_table *const table = batching_table(job, i, CADRE_UNSTABLE_DELETED);
        if (table)
            (void)cdr_table_delete(table, batch->entities[i].slot);
    }
}

cadre_status cdr_batch_commit(cdr_store *store, cadre_unstable_batch *batch,
    const cdr_store *prefabs, cadre_error *error)
{
    batching_job job = {.store = store, .batch = batch, .error = error};
    const uint32_t counter = store->model->made_ids;
    uint64_t *const made_ids = counter != CDR_NONE ? store->cells[counter].values : NULL;
    const uint64_t made_before = made_ids ? *made_ids : 0;
    batch->culprit = NULL;
    const cadre_status status = batching_prepare(&job, prefabs);
    if (status == CADRE_OK) {
        batching_finish(&job);
        if (prefabs)
            (void)cdr_prefabs_share(store, prefabs, NULL); /* it has room, and the same allocator */
        cdr_prefabs_remove(store, batch->removed, batch->removed_count);
    } else {
        batching_undo(&job);
        if (made_ids)
            *made_ids = made_before;
    }
    cdr_claims_end(&job.claims, status != CADRE_OK);
    return status;
}
