/* Creating entities: checking a user's row, the general way for any number of entities, a short way
 * for one, and cloning.
 *
 * Values are placed in slots that are still free, and the slots go live last. So nothing sees half
 * an entity, and a failure has only rows to empty. */
#include "store/create.h"

#include "store/component.h"
#include "store/handover.h"
#include "store/ids.h"
#include "types/value.h"

cadre_status cdr_row_check(const cdr_table *table, const cadre_row *row, cadre_error *error)
{
    const cdr_archetype_model *const model = table->model;
    if (row->count > 0 && !row->values)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the values for a new %s are null",
            model->name);
    if (row->count > model->user_count)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s has %u components, but is given %u",
            model->name, model->user_count, row->count);
    if (!row->components)
        return CADRE_OK;
    uint64_t seen[CADRE_MAX_COMPONENTS / 64];
    memset(seen, 0, cdr_word_count(model->user_count) * sizeof *seen);
    for (uint32_t i = 0; i < row->count; i++) {
        const uint32_t position = cdr_component_index(table->store->model, row->components[i].id) -
                                  model->first_component;
        if (position >= model->user_count)
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
                "value %u for a new %s is for no component that it can be given", i, model->name);
        if (cdr_bits_test(seen, position))
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "a new %s is given '%s' twice",
                model->name, table->components[position].model->desc.name);
        cdr_bits_set(seen, position);
    }
    return CADRE_OK;
}

/* What the row gives for one of the table's components, or NULL. */
static const void *row_find(const cadre_row *row, const cdr_component *component)
{
    const cdr_component_model *const model = component->model;
    if (!row->components)
        return model->position < row->count ? row->values[model->position] : NULL;
    for (uint32_t i = 0; i < row->count; i++) {
        if (row->components[i].id == model->id)
            return row->values[i];
    }
    return NULL;
}

void cdr_row_discard(const cdr_table *table, const cadre_row *row, uint32_t count)
{
    for (uint32_t i = 0; i < row->count; i++) {
        const cdr_component_model *const model = cdr_row_component(table, row, i)->model;
        if (!row->values[i] || !model->type || !model->type->owned)
            continue;
        const cadre_isotope_values *const keyed = row->values[i];
        for (uint32_t entity = 0; model->isotope && entity < count; entity++)
            cdr_value_discard(model->type, keyed[entity].values, keyed[entity].count);
        if (!model->isotope)
            cdr_value_discard(model->type, row->values[i], count);
    }
}

static cadre_status row_check_array(const cdr_component *component, const void *values,
    uint32_t count, cadre_error *error)
{
    const cdr_component_model *const model = component->model;
    if (model->links.count == 0)
        return CADRE_OK;
    const size_t size = model->type->desc.size;
    uint32_t i = 0;
    /* A live reference passes whatever the rule, so only from the first other one on is there more
     * to ask. */
    if (cdr_links_are_bare(&model->links, size)) {
        const cdr_table *const target =
            &component->table->store->tables[model->links.items->target];
        while (i < count && cdr_table_live(target, ((const uint32_t *)values)[i]))
            i++;
    }
    for (; i < count; i++)
        CDR_TRY(cdr_component_check(component, (const unsigned char *)values + i * size, error));
    return CADRE_OK;
}

static cadre_status row_check_keyed(const cdr_component *component,
    const cadre_isotope_values *keyed, cadre_error *error)
{
    const char *const archetype = component->table->model->name;
    const char *const name = component->model->desc.name;
    if (keyed->count > 0 && (!keyed->keys || !keyed->values))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the keys or values for %s.%s are null",
            archetype, name);
    /* Keys usually ascend, and one that is the greatest so far cannot be a repeat. */
    uint32_t greatest = 0;
    for (uint32_t i = 0; i < keyed->count; i++) {
        for (uint32_t j = 0; keyed->keys[i] <= greatest && j < i; j++) {
            if (keyed->keys[j] == keyed->keys[i])
                return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s.%s is given key %u twice",
                    archetype, name, keyed->keys[i]);
        }
        greatest = CDR_MAX(greatest, keyed->keys[i]);
    }
    return row_check_array(component, keyed->values, keyed->count, error);
}

/* Whether the values for `count` entities are acceptable: references, keys and missing ones. */
static cadre_status row_check_values(const cdr_table *table, const cadre_row *row, uint32_t count,
    cadre_error *error)
{
    for (uint32_t i = 0; i < table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        const cdr_component_model *const model = component->model;
        const bool demanded = model->desc.kind == CADRE_COMPONENT_GIVEN;
        if (model->links.count == 0 && !model->isotope && !demanded)
            continue;
        const void *const values = row_find(row, component);
        if (!values) {
            if (demanded)
                return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "a new %s must be given '%s'",
                    table->model->name, model->desc.name);
            if (!model->initializer)
                CDR_TRY(cdr_component_check(component, NULL, error));
        } else if (!model->isotope) {
            CDR_TRY(row_check_array(component, values, count, error));
        } else {
            for (uint32_t entity = 0; entity < count; entity++)
                CDR_TRY(row_check_keyed(component, (const cadre_isotope_values *)values + entity,
                    error));
        }
    }
    return CADRE_OK;
}

/* Adjacent new slots, for the entities from `index` on. */
typedef struct batch_run {
    uint32_t first, end, index;
} batch_run;

typedef struct batch_state {
    cdr_table *table;
    const cadre_row *row;
    uint32_t count;
    uint32_t made_ids; /* which the world counts only once nothing can fail */
    cdr_claims claims;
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
        run->end = table->quarantine.rounds != 0
                       ? run->first + 1
                       : cdr_bits_find(table->live->head.present, run->first, run->end, true);
    return true;
}

#define BATCH_NO_MEMORY(batch)                                                                   \
    CDR_FAIL((batch)->error, CADRE_ERROR_MEMORY, "out of memory while creating an entity of %s", \
        (batch)->table->model->name)

static cadre_status batch_claim_key(batch_state *batch, cdr_component *component, uint32_t key,
    uint32_t slot)
{
    cdr_column *column;
    CDR_TRY(cdr_claims_add(&batch->claims, component, key, &column, batch->error));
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
        if (cdr_column_notes_all(column)) {
            cdr_column_note_rows(column, run->first, run->end);
            return;
        }
        for (uint32_t slot = run->first; slot < run->end; slot = (slot | (CDR_BLOCK_SLOTS - 1)) + 1)
            cdr_column_stamp_presence(column, slot);
    }
}

/* Before the initializers, which may read them. */
static void batch_make_ids(batch_state *batch, const batch_run *run)
{
    cadre_id *const ids = cdr_table_ids(batch->table);
    for (uint32_t slot = run->first; ids && slot < run->end; slot++) {
        if (ids[slot] == 0)
            ids[slot] = CADRE_IMPL_MADE_ID | (*batch->table->tail.made_ids + ++batch->made_ids);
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
            row_find(batch->row, component))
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

static cadre_status batch_own(const batch_state *batch)
{
    for (batch_run run = {0}; batch_next(batch, &run);) {
        for (uint32_t slot = run.first; slot < run.end; slot++)
            CDR_TRY(cdr_handover_to_new(batch->table, slot, batch->error));
    }
    return CADRE_OK;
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

/* Each pass finds the same slots, since none is taken until all have been filled. Once placed, the
 * values belong to the rows, and are dropped from there. */
static cadre_status batch_fill(batch_state *batch)
{
    cdr_table *const table = batch->table;
    cadre_status status = CADRE_OK;
    for (batch_run run = {0}; !table->simple && status == CADRE_OK && batch_next(batch, &run);)
        status = batch_claim(batch, &run);
    const bool placed = status == CADRE_OK;
    for (batch_run run = {0}; placed && batch_next(batch, &run);) {
        for (uint32_t i = 0; i < table->model->user_count; i++)
            batch_place(&table->components[i], row_find(batch->row, &table->components[i]), &run);
        batch_make_ids(batch, &run);
        const cadre_status initialized = batch_initialize(batch, &run, status == CADRE_OK);
        status = status == CADRE_OK ? initialized : status;
    }
    const bool owning = status == CADRE_OK && table->owning_count != 0;
    if (owning)
        status = batch_own(batch);
    if (status == CADRE_OK)
        return CADRE_OK;
    for (batch_run run = {0}; batch_next(batch, &run);) {
        for (uint32_t slot = run.first; owning && slot < run.end; slot++)
            cdr_owners_release_entity(table, slot);
        batch_undo(batch, &run, placed);
    }
    if (!placed)
        cdr_row_discard(table, batch->row, batch->count);
    return status;
}

cadre_status cdr_table_create_many(cdr_table *table, uint32_t count, const cadre_row *columns,
    uint32_t *slots, cadre_error *error)
{
    if (count == 0)
        return CADRE_OK;
    cadre_status status = row_check_values(table, columns, count, error);
    if (status == CADRE_OK)
        status = cdr_table_make_room(table, count, error);
    if (status != CADRE_OK) {
        cdr_row_discard(table, columns, count);
        return status;
    }
    batch_state batch = {.table = table, .row = columns, .count = count, .error = error};
    status = batch_fill(&batch);
    cdr_claims_end(&batch.claims, status != CADRE_OK);
    if (status == CADRE_OK && batch.made_ids != 0)
        *table->tail.made_ids += batch.made_ids;
    for (batch_run run = {0}; status == CADRE_OK && batch_next(&batch, &run);) {
        cdr_table_occupy_run(table, run.first, run.end);
        for (uint32_t i = 0; slots && i < run.end - run.first; i++)
            slots[run.index + i] = run.first + i;
    }
    return status;
}

static uint32_t create_generally(cdr_table *table, const cadre_row *row, cadre_error *error)
{
    uint32_t slot = 0;
    return cdr_table_create_many(table, 1, row, &slot, error) == CADRE_OK ? slot : 0;
}

static void *create_duplicate(cdr_arena *arena, const void *bytes, size_t size, size_t alignment)
{
    void *const copy = cdr_arena_allocate(arena, size, alignment);
    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

static const void *create_stage(cdr_arena *arena, const cdr_component_model *model,
    const void *given)
{
    if (!model->type)
        return create_duplicate(arena, given, sizeof(bool), 1);
    const cadre_type *const type = &model->type->desc;
    if (!model->isotope)
        return create_duplicate(arena, given, type->size, type->alignment);
    cadre_isotope_values *const keyed =
        create_duplicate(arena, given, sizeof *keyed, CDR_ALIGNMENT);
    if (!keyed || !keyed->keys || !keyed->values)
        return keyed;
    keyed->keys = create_duplicate(arena, keyed->keys, cdr_bytes(keyed->count, sizeof(uint32_t)),
        _Alignof(uint32_t));
    keyed->values = create_duplicate(arena, keyed->values, cdr_bytes(keyed->count, type->size),
        type->alignment);
    return keyed->keys && keyed->values ? keyed : NULL;
}

/* The values may lie in the columns that are about to move, so they are set aside first. */
static CDR_NOINLINE uint32_t create_growing(cdr_table *table, const cadre_row *row,
    cadre_error *error)
{
    cdr_arena arena = {.allocator = &table->store->allocator};
    const void **const values = row->count ? CDR_ARENA_NEW(&arena, const void *, row->count) : NULL;
    bool staged = values || row->count == 0;
    for (uint32_t i = 0; staged && i < row->count; i++) {
        if (!row->values[i])
            continue;
        values[i] = create_stage(&arena, cdr_row_component(table, row, i)->model, row->values[i]);
        staged = values[i] != NULL;
    }
    uint32_t slot = 0;
    if (staged) {
        const cadre_row aside = {values, row->count, row->components};
        slot = create_generally(table, &aside, error);
    } else {
        cdr_error_set(error, CADRE_ERROR_MEMORY, "out of memory while creating an entity of %s",
            table->model->name);
        cdr_row_discard(table, row, 1);
    }
    cdr_arena_free(&arena);
    return slot;
}

/* Gives a new entity of a simple table one component, unless that is optional and not given. */
CDR_INLINE void create_place(cdr_column *column, uint32_t slot, const void *value)
{
    const size_t size = column->shape.size;
    unsigned char *const place = (unsigned char *)column->head.values + slot * size;
    if (CDR_LIKELY(column->shape.required)) {
        if (CDR_LIKELY(value))
            cdr_move(place, value, size);
        else
            memset(place, 0, size);
    } else if (value && (size > 0 || *(const bool *)value)) {
        cdr_bits_set(column->head.present, slot);
        cdr_column_stamp_row_presence(column, slot);
        if (size > 0)
            cdr_move(place, value, size);
    }
}

static CDR_NOINLINE void create_place_named(cdr_table *table, const cadre_row *row, uint32_t slot)
{
    for (uint32_t i = 0; i < table->model->user_count; i++)
        create_place(table->components[i].column, slot, row_find(row, &table->components[i]));
}

CDR_INLINE void create_place_row(cdr_table *table, const cadre_row *row, uint32_t slot)
{
    if (CDR_LIKELY(!row->components && row->count == table->model->user_count)) {
        const void *const *value = row->values;
        const cdr_component *component = table->components;
        for (const cdr_component *const end = component + row->count; component != end; component++)
            create_place(component->column, slot, *value++);
    } else {
        create_place_named(table, row, slot);
    }
}

/* The end of the short way, for a table that owns or has ids. */
static CDR_NOINLINE uint32_t create_with_more(cdr_table *table, const cadre_row *row, uint32_t slot,
    cadre_error *error)
{
    create_place_row(table, row, slot);
    if (table->owning_count != 0 &&
        CDR_UNLIKELY(cdr_handover_to_new(table, slot, error) != CADRE_OK)) {
        cdr_owners_release_entity(table, slot);
        batch_undo(&(batch_state){.table = table}, &(batch_run){slot, slot + 1, 0}, true);
        return 0;
    }
    cadre_id *const ids = cdr_table_ids(table);
    if (ids && ids[slot] == 0)
        ids[slot] = cdr_next_id(table);
    cdr_table_occupy(table, slot);
    return slot;
}

/* The short way is for a simple table with room, where nothing can fail after the checks. */
uint32_t cdr_table_create(cdr_table *table, const cadre_row *row, cadre_error *error)
{
    const uint32_t slot = cdr_table_first_free(table);
    if (CDR_UNLIKELY(slot >= table->rows))
        return create_growing(table, row, error);
    if (CDR_UNLIKELY(!table->simple || slot > table->model->options.max_slots))
        return create_generally(table, row, error);
    if (table->checks_rows) {
        if (row_check_values(table, row, 1, error) != CADRE_OK) {
            cdr_row_discard(table, row, 1);
            return 0;
        }
        if (table->owning_count != 0 || table->ids)
            return create_with_more(table, row, slot, error);
    }
    create_place_row(table, row, slot);
    cdr_table_occupy(table, slot);
    return slot;
}

#define CREATE_NO_MEMORY(error) CDR_NO_MEMORY(error, "copying an entity")

/* `*given` is what a row takes. Whatever it holds when this fails is still to be discarded. */
static cadre_status create_copy_keyed(const cdr_component *component, uint32_t slot,
    cdr_arena *arena, const void **given, cadre_error *error)
{
    const cdr_type *const type = component->model->type;
    const uint32_t count = cdr_isotope_keys(component, slot, NULL, 0, NULL, 0);
    cadre_isotope_values *const keyed = CDR_ARENA_NEW(arena, cadre_isotope_values, 1);
    uint32_t *const keys = CDR_ARENA_NEW(arena, uint32_t, count);
    unsigned char *const values =
        cdr_arena_allocate(arena, cdr_bytes(count, type->desc.size), type->desc.alignment);
    if (!keyed || !keys || !values)
        return CREATE_NO_MEMORY(error);
    (void)cdr_isotope_keys(component, slot, NULL, 0, keys, count);
    *keyed = (cadre_isotope_values){keys, values, 0};
    *given = keyed;
    for (; keyed->count < count; keyed->count++)
        CDR_TRY(cdr_value_copy(type, values + (size_t)keyed->count * type->desc.size,
            cdr_component_get(component, keys[keyed->count], slot), arena->allocator, error));
    return CADRE_OK;
}

static cadre_status create_copy_out(const cdr_component *component, uint32_t slot, cdr_arena *arena,
    const void **given, cadre_error *error)
{
    static const bool present = true;
    const cdr_type *const type = component->model->type;
    if (!component->column)
        return create_copy_keyed(component, slot, arena, given, error);
    if (component->column == component->table->ids) /* the clone gets its own */
        return CADRE_OK;
    const void *const value = cdr_column_find(component->column, slot);
    if (!value || !type) {
        *given = value ? &present : NULL;
        return CADRE_OK;
    }
    void *const copy = cdr_arena_allocate(arena, type->desc.size, type->desc.alignment);
    if (!copy)
        return CREATE_NO_MEMORY(error);
    CDR_TRY(cdr_value_copy(type, copy, value, arena->allocator, error));
    *given = copy;
    return CADRE_OK;
}

uint32_t cdr_table_clone(cdr_table *table, uint32_t slot, cadre_error *error)
{
    if (!cdr_table_live(table, slot)) {
        cdr_table_refuse(table, slot, "clone", error);
        return 0;
    }
    cdr_arena arena = {.allocator = &table->store->allocator};
    const void **const values = CDR_ARENA_NEW(&arena, const void *, table->model->user_count);
    cadre_row row = {.values = values};
    cadre_status status = values ? CADRE_OK : CREATE_NO_MEMORY(error);
    for (; status == CADRE_OK && row.count < table->model->user_count; row.count++)
        status =
            create_copy_out(&table->components[row.count], slot, &arena, &values[row.count], error);
    const uint32_t copy = status == CADRE_OK ? cdr_table_create(table, &row, error) : 0;
    if (status != CADRE_OK)
        cdr_row_discard(table, &row, 1);
    cdr_arena_free(&arena);
    return copy;
}
