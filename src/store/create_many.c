/* Creating any number of entities of any table. What can fail comes before the slots go live. */
#include "store/component.h"
#include "store/create.h"
#include "types/value.h"

/* Adjacent new slots, for the entities from `index` on. */
typedef struct batch_run {
    uint32_t first, end, index;
} batch_run;

typedef struct batch_state {
    cdr_table *table;
    const cadre_row *row;
    uint32_t count;
    cdr_new_keys new_keys;
    cadre_error *error;
} batch_state;

/* Steps a zeroed run through the slots of the batch. */
static bool batch_next(const batch_state *batch, batch_run *run)
{
    cdr_table *const table = batch->table;
    run->index += run->end - run->first;
    if (run->index == batch->count)
        return false;
    run->first = cdr_table_next_free(table, CDR_MAX(run->end, 1));
    run->end = run->first + (batch->count - run->index);
    if (run->first < table->end)
        run->end = cdr_bits_find(table->live->head.present, run->first, run->end, true);
    return true;
}

#define BATCH_NO_MEMORY(batch)                                                                   \
    CDR_FAIL((batch)->error, CADRE_ERROR_MEMORY, "out of memory while creating an entity of %s", \
        (batch)->table->model->name)

static cadre_status batch_claim_key(batch_state *batch, cdr_component *component, uint32_t key,
    uint32_t slot)
{
    cdr_column *column;
    CDR_TRY(cdr_new_keys_ensure(&batch->new_keys, component, key, &column, batch->error));
    return cdr_column_insert(column, slot) ? CADRE_OK : BATCH_NO_MEMORY(batch);
}

/* Makes the isotope columns and sparse rows that a run needs. */
static cadre_status batch_claim(batch_state *batch, const batch_run *run)
{
    for (uint32_t i = 0; i < batch->row->count; i++) {
        cdr_component *const component = cdr_row_component(batch->table, batch->row, i);
        const cadre_isotope_values *const keyed = batch->row->values[i];
        if (!keyed || (component->column && !component->column->sparse))
            continue;
        for (uint32_t slot = run->first, index = run->index; slot < run->end; slot++, index++) {
            if (component->column && !cdr_column_insert(component->column, slot))
                return BATCH_NO_MEMORY(batch);
            for (uint32_t k = 0; !component->column && k < keyed[index].count; k++)
                CDR_TRY(batch_claim_key(batch, component, keyed[index].keys[k], slot));
        }
    }
    return CADRE_OK;
}

static void batch_place_keyed(const cdr_component *component, const cadre_isotope_values *keyed,
    const batch_run *run)
{
    const size_t size = component->model->type->desc.size;
    for (uint32_t i = 0; component->model->required && i < component->columns.count; i++)
        cdr_component_fill(component, component->columns.items[i], run->first, run->end);
    for (uint32_t slot = run->first; keyed && slot < run->end; slot++) {
        const cadre_isotope_values *const own = &keyed[run->index + (slot - run->first)];
        for (uint32_t k = 0; k < own->count; k++)
            cdr_move(cdr_column_at(cdr_isotope_find(component, own->keys[k]), slot),
                (const unsigned char *)own->values + k * size, size);
    }
}

static void batch_place(const cdr_component *component, const void *given, const batch_run *run)
{
    cdr_column *const column = component->column;
    if (!column) {
        batch_place_keyed(component, given, run);
        return;
    }
    const size_t size = column->shape.size;
    const uint32_t count = run->end - run->first;
    const unsigned char *const values = given;
    if (!given) {
        if (column->shape.required)
            cdr_component_fill(component, column, run->first, run->end);
    } else if (size == 0) {
        for (uint32_t i = 0; i < count; i++) {
            if (values[run->index + i])
                (void)cdr_column_insert(column, run->first + i);
        }
    } else if (column->sparse) {
        for (uint32_t i = 0; i < count; i++)
            memcpy(cdr_column_at(column, run->first + i), values + (run->index + i) * size, size);
    } else {
        memcpy(cdr_column_at(column, run->first), values + run->index * size, count * size);
        if (column->shape.required)
            return;
        cdr_bits_fill(column->head.present, run->first, run->end);
        for (uint32_t slot = run->first; slot < run->end; slot = (slot | (CDR_BLOCK_SLOTS - 1)) + 1)
            cdr_column_stamp_presence(column, slot);
    }
}

/* Runs every initializer, even after a bad result, so that each value has been made. */
static cadre_status batch_initialize(const batch_state *batch, const batch_run *run, bool check)
{
    const cdr_archetype_model *const model = batch->table->model;
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; i < model->initialized_count; i++) {
        const cdr_component *const component = &batch->table->components[model->initialized[i]];
        if (component->model->desc.kind != CADRE_COMPONENT_COMPUTED ||
            cdr_row_find(batch->row, component))
            continue;
        for (uint32_t slot = run->first; slot < run->end; slot++) {
            void *const value = cdr_column_at(component->column, slot);
            cdr_component_initialize(component, slot, value);
            if (check && status == CADRE_OK)
                status = cdr_component_check(component, value, batch->error);
        }
    }
    return status;
}

/* Empties the run's rows; with `placed`, they hold values to drop. */
static void batch_undo(const batch_state *batch, const batch_run *run, bool placed)
{
    for (uint32_t i = 0; i < batch->table->model->user_count; i++) {
        const cdr_component *const component = &batch->table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++) {
            cdr_column *const column = component->columns.items[j];
            for (uint32_t slot = run->first; slot < run->end; slot++) {
                if (!column->shape.required && !cdr_column_has(column, slot))
                    continue;
                if (placed)
                    cdr_value_drop(component->model->type, cdr_column_at(column, slot), 1);
                if (!column->shape.required)
                    cdr_column_erase(column, slot);
            }
        }
    }
}

static cadre_status batch_fill(batch_state *batch)
{
    cdr_table *const table = batch->table;
    cadre_status status = CADRE_OK;
    for (batch_run run = {0}; !table->simple && status == CADRE_OK && batch_next(batch, &run);)
        status = batch_claim(batch, &run);
    const bool placed = status == CADRE_OK;
    for (batch_run run = {0}; placed && batch_next(batch, &run);) {
        for (uint32_t i = 0; i < table->model->user_count; i++)
            batch_place(&table->components[i], cdr_row_find(batch->row, &table->components[i]),
                &run);
        const cadre_status initialized = batch_initialize(batch, &run, status == CADRE_OK);
        status = status == CADRE_OK ? initialized : status;
    }
    if (status == CADRE_OK)
        return CADRE_OK;
    for (batch_run run = {0}; batch_next(batch, &run);)
        batch_undo(batch, &run, placed);
    if (!placed)
        cdr_row_discard(table, batch->row, batch->count);
    return status;
}

cadre_status cdr_table_create_many(cdr_table *table, uint32_t count, const cadre_row *columns,
    uint32_t *slots, cadre_error *error)
{
    if (count == 0)
        return CADRE_OK;
    cadre_status status = cdr_row_check_values(table, columns, count, error);
    if (status == CADRE_OK)
        status = cdr_table_make_room(table, count, error);
    if (status != CADRE_OK) {
        cdr_row_discard(table, columns, count);
        return status;
    }
    batch_state batch = {.table = table, .row = columns, .count = count, .error = error};
    status = batch_fill(&batch);
    cdr_new_keys_finish(&batch.new_keys, &table->store->allocator, status != CADRE_OK);
    for (batch_run run = {0}; status == CADRE_OK && batch_next(&batch, &run);) {
        cdr_table_occupy_run(table, run.first, run.end);
        for (uint32_t i = 0; slots && i < run.end - run.first; i++)
            slots[run.index + i] = run.first + i;
    }
    return status;
}
