/* An isotope's columns: one for each key. */
#include "base/sorted.h"
#include "store/component.h"

static uint64_t isotope_key_at(const void *columns, uint32_t index)
{
    return ((cdr_column *const *)columns)[index]->key;
}

/* The position of the first column whose key is at least `key`. */
static uint32_t isotope_seek(const cdr_component *component, uint32_t key)
{
    return cdr_search(component->columns.items, component->columns.count, key, isotope_key_at);
}

CDR_INLINE cdr_column *isotope_column(const cdr_component *component, uint32_t key)
{
    cdr_column *const *const columns = component->columns.items;
    if (key < component->columns.count && columns[key]->key == key)
        return columns[key]; /* keys are often numbered from 0 */
    const uint32_t at = isotope_seek(component, key);
    return at < component->columns.count && columns[at]->key == key ? columns[at] : NULL;
}

cdr_column *cdr_isotope_find(const cdr_component *component, uint32_t key)
{
    return isotope_column(component, key);
}

void cdr_component_fill(const cdr_component *component, cdr_column *column, uint32_t first,
    uint32_t end)
{
    const size_t size = column->shape.size;
    unsigned char *const rows = cdr_column_at(column, first);
    if (!component->fallback || !component->model->initializer) {
        memset(rows, 0, (end - first) * size);
        return;
    }
    for (size_t i = 0; i < end - first; i++)
        cdr_move(rows + i * size, component->fallback, size);
}

cadre_status cdr_isotope_ensure(cdr_component *component, uint32_t key, cdr_column **column,
    cadre_error *error)
{
    *column = component->column ? component->column : isotope_column(component, key);
    if (*column)
        return CADRE_OK;
    const cdr_table *const table = component->table;
    const uint32_t count = component->columns.count;
    if (count == CADRE_MAX_KEYS)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "the isotope %s.%s is limited to %d keys",
            table->model->name, component->model->desc.name, CADRE_MAX_KEYS);
    const cdr_column_shape shape = cdr_component_shape(component);
    cdr_column *const fresh = CDR_RESERVE(shape.allocator, &component->columns, count + 1)
                                  ? cdr_column_create(&shape, table->capacity)
                                  : NULL;
    if (!fresh)
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while making key %u of %s.%s",
            key, table->model->name, component->model->desc.name);
    fresh->key = key;
    cdr_table_adopt(table, fresh);
    if (shape.required) {
        cdr_component_fill(component, fresh, 0, table->end);
        /* Every entity has just gained a value. */
        cdr_stamps_mark_range(&fresh->writes, 0, cdr_table_blocks(table),
            cdr_clock_now(shape.clock));
    }
    cdr_column **const place = &component->columns.items[isotope_seek(component, key)];
    memmove(place + 1, place, (size_t)(component->columns.items + count - place) * sizeof *place);
    *column = *place = fresh;
    component->columns.count++;
    return CADRE_OK;
}

void cdr_isotope_forget(cdr_component *component, cdr_column *column)
{
    CDR_ASSERT(column->pins == 0);
    const uint32_t at = isotope_seek(component, column->key);
    cdr_column **const place = &component->columns.items[at];
    memmove(place, place + 1, (--component->columns.count - at) * sizeof *place);
    /* Queries may point to the column, and no stamp can tell them that it is gone. */
    component->table->replacements++;
    cdr_column_drop_values(column, component->model->type);
    cdr_column_destroy(column);
}

cadre_status cdr_new_keys_ensure(cdr_new_keys *keys, cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error)
{
    const bool listed = component->model->required && !cdr_component_column(component, key);
    if (listed && !CDR_RESERVE(&component->table->store->allocator, keys, keys->count + 1))
        return CDR_NO_MEMORY(error, "making a key");
    CDR_TRY(cdr_isotope_ensure(component, key, column, error));
    if (listed)
        keys->items[keys->count++] = (cdr_new_key){component, *column};
    return CADRE_OK;
}

void cdr_new_keys_finish(cdr_new_keys *keys, const cadre_allocator *allocator, bool undo)
{
    for (uint32_t i = 0; undo && i < keys->count; i++)
        cdr_isotope_forget(keys->items[i].component, keys->items[i].column);
    CDR_ARRAY_FREE(allocator, keys);
}

static bool isotope_allows(const uint32_t *allowed, uint32_t count, uint32_t key)
{
    for (uint32_t i = 0; i < count; i++) {
        if (allowed[i] == key)
            return true;
    }
    return false;
}

uint32_t cdr_isotope_keys(const cdr_component *component, uint32_t slot, const uint32_t *allowed,
    uint32_t allowed_count, uint32_t *keys, uint32_t capacity)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        const cdr_column *const column = component->columns.items[i];
        if (allowed && !isotope_allows(allowed, allowed_count, column->key))
            continue;
        const bool held =
            slot != 0 ? cdr_column_has(column, slot) : cdr_key_is_state(component, column);
        if (held && count < capacity)
            keys[count] = column->key;
        count += held;
    }
    return count;
}
