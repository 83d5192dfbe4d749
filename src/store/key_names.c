/* The names of an isotope's keys. */
#include "store/component.h"

static uint32_t key_seek(const cdr_component *component, uint32_t key)
{
    uint32_t low = 0;
    uint32_t high = component->names.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (component->names.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *cdr_key_name_of(const cdr_component *component, uint32_t key)
{
    const uint32_t at = key_seek(component, key);
    return at < component->names.count && component->names.items[at].key == key
               ? component->names.items[at].name
               : NULL;
}

static int key_compare_name(const cdr_component *component, uint32_t position, const char *name)
{
    const uint32_t at = key_seek(component, component->name_order.items[position]);
    return strcmp(component->names.items[at].name, name);
}

static uint32_t key_seek_name(const cdr_component *component, const char *name)
{
    uint32_t low = 0;
    uint32_t high = component->name_order.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (key_compare_name(component, middle, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool cdr_key_find(const cdr_component *component, const char *name, uint32_t *key)
{
    const uint32_t at = key_seek_name(component, name);
    if (at == component->name_order.count || key_compare_name(component, at, name) != 0)
        return false;
    *key = component->name_order.items[at];
    return true;
}

cadre_status cdr_key_set_name(cdr_component *component, uint32_t key, const char *name,
    cadre_error *error)
{
    const char *const archetype = component->table->model->name;
    const char *const isotope = component->model->desc.name;
    const char *const present = cdr_key_name_of(component, key);
    uint32_t owner;
    if (present && strcmp(present, name) == 0)
        return CADRE_OK;
    if (present)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "key %u of %s.%s is already named '%s'", key,
            archetype, isotope, present);
    if (cdr_key_find(component, name, &owner))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "'%s' already names key %u of %s.%s", name,
            owner, archetype, isotope);
    const cadre_allocator *const allocator = &component->table->store->allocator;
    const uint32_t count = component->names.count;
    const size_t size = strlen(name) + 1;
    char *const copy = CDR_RESERVE(allocator, &component->names, (uint64_t)count + 1) &&
                               CDR_RESERVE(allocator, &component->name_order, (uint64_t)count + 1)
                           ? cdr_allocate(allocator, size, 1)
                           : NULL;
    if (!copy)
        return CDR_NO_MEMORY(error, "naming a key");
    const uint32_t by_name = key_seek_name(component, name);
    const uint32_t by_key = key_seek(component, key);
    uint32_t *const order = &component->name_order.items[by_name];
    cdr_key_name *const entry = &component->names.items[by_key];
    memmove(order + 1, order, (count - by_name) * sizeof *order);
    memmove(entry + 1, entry, (count - by_key) * sizeof *entry);
    *order = key;
    *entry = (cdr_key_name){key, memcpy(copy, name, size)};
    component->names.count = component->name_order.count = count + 1;
    return CADRE_OK;
}

void cdr_key_forget_name(cdr_component *component, uint32_t key)
{
    if (!cdr_key_name_of(component, key))
        return;
    const uint32_t by_key = key_seek(component, key);
    cdr_key_name *const entry = &component->names.items[by_key];
    const uint32_t by_name = key_seek_name(component, entry->name);
    uint32_t *const order = &component->name_order.items[by_name];
    const uint32_t count = component->names.count - 1;
    cdr_release(&component->table->store->allocator, entry->name, strlen(entry->name) + 1, 1);
    memmove(order, order + 1, (count - by_name) * sizeof *order);
    memmove(entry, entry + 1, (count - by_key) * sizeof *entry);
    component->names.count = component->name_order.count = count;
}

void cdr_key_names_free(cdr_component *component)
{
    const cadre_allocator *const allocator = &component->table->store->allocator;
    for (uint32_t i = 0; i < component->names.count; i++) {
        char *const name = component->names.items[i].name;
        cdr_release(allocator, name, strlen(name) + 1, 1);
    }
    CDR_ARRAY_FREE(allocator, &component->names);
    CDR_ARRAY_FREE(allocator, &component->name_order);
}

/* An empty column is no use: whether one exists depends on history, and is not state. */
static bool key_is_used(const cdr_component *component, uint32_t key)
{
    const cdr_column *const column = cdr_isotope_find(component, key);
    return cdr_key_name_of(component, key) ||
           (column && (column->shape.required || cdr_column_next(column, 0) != CDR_NONE));
}

uint32_t cdr_key_unused(const cdr_component *component)
{
    uint32_t key = 0; /* skips the keys that are named without a gap */
    uint32_t high = component->names.count;
    while (key < high) {
        const uint32_t middle = key + (high - key) / 2;
        if (component->names.items[middle].key == middle)
            key = middle + 1;
        else
            high = middle;
    }
    while (key_is_used(component, key))
        key++;
    return key;
}
