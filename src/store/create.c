/* Creating and cloning one entity. */
#include "store/create.h"

#include "store/component.h"
#include "types/value.h"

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
        cdr_column_stamp_presence(column, slot);
        if (size > 0)
            cdr_move(place, value, size);
    }
}

static CDR_NOINLINE void create_place_named(cdr_table *table, const cadre_row *row, uint32_t slot)
{
    for (uint32_t i = 0; i < table->model->user_count; i++)
        create_place(table->components[i].column, slot, cdr_row_find(row, &table->components[i]));
}

uint32_t cdr_table_create(cdr_table *table, const cadre_row *row, cadre_error *error)
{
    const uint32_t slot =
        table->live_count + 1 == table->end ? table->end : cdr_table_next_free(table, 1);
    if (CDR_UNLIKELY(slot >= table->capacity))
        return create_growing(table, row, error);
    if (CDR_UNLIKELY(!table->simple || slot > table->model->options.max_slots))
        return create_generally(table, row, error);
    if (table->referring && cdr_row_check_values(table, row, 1, error) != CADRE_OK) {
        cdr_row_discard(table, row, 1);
        return 0;
    }
    if (CDR_LIKELY(!row->components && row->count == table->model->user_count)) {
        const void *const *value = row->values;
        const cdr_component *component = table->components;
        for (const cdr_component *const end = component + row->count; component != end; component++)
            create_place(component->column, slot, *value++);
    } else {
        create_place_named(table, row, slot);
    }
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
