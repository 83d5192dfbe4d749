/* An isotope's columns: one for each key. */
#include "base/sorted.h"
#include "store/component.h"

static uint64_t isotope_key_at(const void *columns, uint32_t index)
{
    return ((cdr_column *const *)columns)[index]->key;
}

uint32_t cdr_isotope_seek(const cdr_component *component, uint32_t key)
{
    return cdr_search(component->columns.items, component->columns.count, key, isotope_key_at);
}

CDR_INLINE cdr_column *isotope_column(const cdr_component *component, uint32_t key)
{
    cdr_column *const *const columns = component->columns.items;
    if (key < component->columns.count && columns[key]->key == key)
        return columns[key]; /* keys are often numbered from 0 */
    const uint32_t at = cdr_isotope_seek(component, key);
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
    const void *const fallback = component->model->fallback;
    if (!fallback || !component->model->initializer) {
        memset(rows, 0, (end - first) * size);
        return;
    }
    for (size_t i = 0; i < end - first; i++)
        cdr_move(rows + i * size, fallback, size);
}

void cdr_table_fill_defaults(const cdr_table *table, uint32_t slot)
{
    for (uint32_t i = 0; !table->simple && i < table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; component->model->fallback && j < component->columns.count; j++)
            cdr_component_fill(component, component->columns.items[j], slot, slot + 1);
    }
}

void cdr_isotope_destroy_column(cdr_component *component, cdr_column *column)
{
    CDR_ASSERT(column->pins == 0);
    component->lost_at = cdr_clock_now(column->shape.clock);
    component->lost_writes = CDR_MAX(component->lost_writes, column->writes.latest);
    cdr_column_destroy(column);
}

void cdr_isotope_forget(cdr_component *component, cdr_column *column)
{
    const uint32_t at = cdr_isotope_seek(component, column->key);
    cdr_column **const place = &component->columns.items[at];
    memmove(place, place + 1, (--component->columns.count - at) * sizeof *place);
    cdr_column_drop_values(column, component->model->type);
    cdr_isotope_destroy_column(component, column);
    component->lost_writes = component->lost_at; /* its rows went with no stamp */
}

/* Whether a key is refused must follow from the state, and emptied columns are no part of that. */
static cadre_status isotope_check_limit(cdr_component *component, cadre_error *error)
{
    if (component->columns.count >= component->key_limit)
        cdr_isotope_shed(component);
    if (component->columns.count >= component->key_limit)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "the isotope %s.%s is limited to %u keys",
            component->table->model->name, component->model->desc.name, component->key_limit);
    return CADRE_OK;
}

static cadre_status isotope_make(cdr_component *component, uint32_t key, cdr_column **column,
    cadre_error *error)
{
    const cdr_table *const table = component->table;
    const uint32_t count = component->columns.count;
    const cdr_column_shape shape = cdr_component_shape(component);
    cdr_column *const fresh = CDR_RESERVE(shape.allocator, &component->columns, count + 1)
                                  ? cdr_column_create(&shape, table->rows)
                                  : NULL;
    if (!fresh)
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while making key %u of %s.%s",
            key, table->model->name, component->model->desc.name);
    fresh->key = key;
    fresh->blind_until = component->lost_at;
    cdr_table_adopt(table, fresh);
    cdr_shedding_watch(component, fresh);
    if (shape.required) {
        cdr_component_fill(component, fresh, 0, table->end);
        /* Every entity has just gained a value. */
        cdr_stamps_mark_range(&fresh->writes, 0, cdr_table_blocks(table),
            cdr_clock_now(shape.clock));
    }
    cdr_column **const place = &component->columns.items[cdr_isotope_seek(component, key)];
    memmove(place + 1, place, (size_t)(component->columns.items + count - place) * sizeof *place);
    *column = *place = fresh;
    component->columns.count++;
    return CADRE_OK;
}

cadre_status cdr_isotope_ensure(cdr_component *component, uint32_t key, cdr_column **column,
    cadre_error *error)
{
    *column = component->column ? component->column : isotope_column(component, key);
    if (*column)
        return CADRE_OK;
    CDR_TRY(isotope_check_limit(component, error));
    return isotope_make(component, key, column, error);
}

cadre_status cdr_claims_add(cdr_claims *claims, cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error)
{
    *column = component->column ? component->column : isotope_column(component, key);
    if (component->column || (*column && (*column)->claimed_in))
        return CADRE_OK;
    const bool made = !*column;
    if (made && !claims->unlimited)
        CDR_TRY(isotope_check_limit(component, error));
    if (made)
        CDR_TRY(isotope_make(component, key, column, error));
    (*column)->claimed_in = component;
    (*column)->next_claimed = claims->first;
    (*column)->made_by_claim = made;
    claims->first = *column;
    return CADRE_OK;
}

void cdr_claims_end(cdr_claims *claims, bool undo)
{
    while (claims->first) {
        cdr_column *const column = claims->first;
        cdr_component *const component = column->claimed_in;
        claims->first = column->next_claimed;
        column->claimed_in = NULL;
        if (undo && column->made_by_claim)
            cdr_isotope_forget(component, column);
    }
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
