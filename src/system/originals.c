#include "system/originals.h"

#include "store/table.h"
#include "types/value.h"

static cadre_status original_no_memory(const cdr_component *component, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while copying %s.%s",
        component->table->model->name, component->model->desc.name);
}

/* Rearranging a table rewrites the references into it, and stamps none of them. */
static uint32_t original_replacements(const cdr_component *component)
{
    const cdr_links *const links = &component->model->links;
    uint32_t sum = component->table->replacements;
    for (uint32_t i = 0; i < links->count; i++)
        sum += component->table->store->tables[links->items[i].target].replacements;
    return sum;
}

static cdr_column *original_new_copy(const cdr_component *component)
{
    cdr_column_shape shape = component->column->shape;
    shape.required = shape.plain = shape.deep = false;
    return cdr_column_create(&shape, component->table->rows);
}

cadre_status cdr_original_init(cdr_original *original, cdr_component *component, cadre_error *error)
{
    const cdr_type *const type = component->model->type;
    if (type && !type->copyable)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
            "it writes %s.%s and reads it as of its start, but %s has a drop hook and no copy hook",
            component->table->model->name, component->model->desc.name, type->desc.name);
    *original = (cdr_original){
        component, original_new_copy(component), .replacements = original_replacements(component)};
    component->watched = true;
    return original->copy ? CADRE_OK : original_no_memory(component, error);
}

void cdr_original_free(cdr_original *original)
{
    if (!original->copy)
        return;
    cdr_column_drop_values(original->copy, original->component->model->type);
    cdr_column_destroy(original->copy);
    original->copy = NULL;
}

/* Empties the copy, and gives it the table's size, which may have shrunk. */
static bool original_restart(cdr_original *original)
{
    cdr_original old = {original->component, .copy = original_new_copy(original->component)};
    if (!old.copy)
        return false;
    cdr_column_swap(original->copy, old.copy);
    cdr_original_free(&old);
    original->since = 0;
    original->replacements = original_replacements(original->component);
    return true;
}

/* The first block from `block` on that may differ, or CDR_NONE. Freeing a slot does not stamp a
 * required column. */
static uint32_t original_next_block(const cdr_original *original, uint32_t block)
{
    const cdr_column *const column = original->component->column;
    const cdr_table *const table = original->component->table;
    uint32_t next = cdr_stamps_next(&column->writes, original->since, block);
    if (column->shape.required) {
        const uint32_t freed = cdr_stamps_next(&table->live->presence, original->since, block);
        next = CDR_MIN(next, freed);
    }
    return next < original->copy->capacity >> CDR_BLOCK_SHIFT ? next : CDR_NONE;
}

/* For a dense column whose values own nothing. */
static void original_copy_bytes(cdr_column *copy, const cdr_column *column, uint32_t block)
{
    const size_t word = (size_t)block * CDR_BLOCK_WORDS;
    const uint32_t first = CDR_MAX(block << CDR_BLOCK_SHIFT, 1U); /* row 0 stays zero */
    const uint32_t end = CDR_MIN((block + 1) << CDR_BLOCK_SHIFT, copy->rows);
    memcpy(copy->head.present + word, column->head.present + word,
        CDR_BLOCK_WORDS * sizeof(uint64_t));
    if (cdr_block_any(copy->head.present + word))
        memcpy(cdr_column_at(copy, first), cdr_column_at(column, first),
            (size_t)(end - first) * copy->shape.size);
}

/* A comparison cannot see all of a type with hooks. */
static bool original_row_stands(const cdr_type *type, const void *kept, const void *value)
{
    return !type || (!type->hooked && cdr_value_equal(type, kept, value));
}

static cadre_status original_copy_row(const cdr_original *original, uint32_t slot,
    cadre_error *error)
{
    const cdr_component *const component = original->component;
    const cdr_type *const type = component->model->type;
    cdr_column *const copy = original->copy;
    const void *const value = cdr_column_find(component->column, slot);
    void *kept = cdr_column_find(copy, slot);
    if (kept && value && original_row_stands(type, kept, value))
        return CADRE_OK;
    if (kept && type && type->owned)
        cdr_value_drop(type, kept, 1);
    if (!value) {
        cdr_column_erase(copy, slot);
        return CADRE_OK;
    }
    kept = kept ? kept : cdr_column_insert(copy, slot);
    if (!kept)
        return original_no_memory(component, error);
    return type ? cdr_value_copy(type, kept, value, copy->shape.allocator, error) : CADRE_OK;
}

/* Lists the slots of a block that the column or the copy has. */
static uint32_t original_list(const cdr_original *original, uint32_t block,
    uint32_t slots[CDR_BLOCK_SLOTS + 1])
{
    uint64_t scratch[2][CDR_BLOCK_WORDS], either[CDR_BLOCK_WORDS];
    const uint64_t *const now = cdr_column_block(original->component->column, block, scratch[0]);
    const uint64_t *const then = cdr_column_block(original->copy, block, scratch[1]);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        either[i] = now[i] | then[i];
    return cdr_block_list(either, block, slots);
}

static bool original_is_void(const cdr_original *original)
{
    return original->replacements != original_replacements(original->component) ||
           original->copy->rows > original->component->table->rows;
}

cadre_status cdr_original_refresh(cdr_original *original, cadre_error *error)
{
    const cdr_component *const component = original->component;
    const cdr_type *const type = component->model->type;
    cdr_column *const copy = original->copy;
    if ((original_is_void(original) && !original_restart(original)) ||
        (copy->rows < component->table->rows && !cdr_column_grow(copy, component->table->rows)))
        return original_no_memory(component, error);
    const uint64_t now = cdr_clock_observe(&component->table->store->clock);
    for (uint32_t block = original_next_block(original, 0); block != CDR_NONE;
         block = original_next_block(original, block + 1)) {
        if (!copy->sparse && !(type && type->owned)) {
            original_copy_bytes(copy, component->column, block);
            continue;
        }
        uint32_t slots[CDR_BLOCK_SLOTS + 1];
        const uint32_t count = original_list(original, block, slots);
        for (uint32_t i = 0; i < count; i++)
            CDR_TRY(original_copy_row(original, slots[i], error));
    }
    original->since = now;
    return CADRE_OK;
}

bool cdr_original_is_sound(const cdr_original *original)
{
    const cdr_type *const type = original->component->model->type;
    const uint32_t blocks =
        original_is_void(original) ? 0 : original->copy->capacity >> CDR_BLOCK_SHIFT;
    for (uint32_t block = 0; block < blocks; block++) {
        uint32_t slots[CDR_BLOCK_SLOTS + 1];
        const uint32_t count = original_next_block(original, block) != block
                                   ? original_list(original, block, slots)
                                   : 0;
        for (uint32_t i = 0; i < count; i++) {
            const void *const value = cdr_column_find(original->component->column, slots[i]);
            const void *const kept = cdr_column_find(original->copy, slots[i]);
            if (!value || !kept || (type && !type->hooked && !cdr_value_equal(type, kept, value)))
                return false;
        }
    }
    return true;
}
