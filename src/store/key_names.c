/* The names of an isotope's keys. */
#include "base/hasher.h"
#include "base/sorted.h"
#include "store/component.h"

static uint64_t key_of_name(const void *names, uint32_t index)
{
    return ((const cdr_key_name *)names)[index].key;
}

static uint32_t key_seek(const cdr_component *component, uint32_t key)
{
    return cdr_search(component->names.items, component->names.count, key, key_of_name);
}

const char *cdr_key_name_of(const cdr_component *component, uint32_t key)
{
    const uint32_t at = key_seek(component, key);
    return at < component->names.count && component->names.items[at].key == key
               ? component->names.items[at].name
               : NULL;
}

static uint32_t key_home(const cdr_component *component, const char *name)
{
    cdr_hasher hasher = {0};
    cdr_hasher_add_text(&hasher, name);
    return (uint32_t)cdr_hasher_result(&hasher) & (component->by_name.count - 1);
}

/* The name's entry in an index that is not empty, or else the vacant one where it would go. */
static cdr_key_name *key_probe(const cdr_component *component, const char *name)
{
    cdr_key_name *const entries = component->by_name.items;
    uint32_t at = key_home(component, name);
    while (entries[at].name && strcmp(entries[at].name, name) != 0)
        at = (at + 1) & (component->by_name.count - 1);
    return &entries[at];
}

bool cdr_key_find(const cdr_component *component, const char *name, uint32_t *key)
{
    const cdr_key_name *const entry = component->names.count ? key_probe(component, name) : NULL;
    if (!entry || !entry->name)
        return false;
    *key = entry->key;
    return true;
}

/* Makes room for one more name. */
static bool key_reserve(cdr_component *component)
{
    const cadre_allocator *const allocator = &component->table->store->allocator;
    const uint32_t count = component->names.count;
    if (!CDR_RESERVE(allocator, &component->names, (uint64_t)count + 1))
        return false;
    if (count < component->by_name.count / 2)
        return true;
    const uint64_t size = CDR_MAX((uint64_t)component->by_name.count * 2, 8);
    if (!CDR_RESERVE(allocator, &component->by_name, size))
        return false;
    component->by_name.count = (uint32_t)size;
    memset(component->by_name.items, 0, (size_t)size * sizeof *component->by_name.items);
    for (uint32_t i = 0; i < count; i++)
        *key_probe(component, component->names.items[i].name) = component->names.items[i];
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
    if (component->names.count == CADRE_MAX_KEYS)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "the isotope %s.%s is limited to %d named keys",
            archetype, isotope, CADRE_MAX_KEYS);
    const size_t size = strlen(name) + 1;
    char *const copy =
        key_reserve(component) ? cdr_allocate(&component->table->store->allocator, size, 1) : NULL;
    if (!copy)
        return CDR_NO_MEMORY(error, "naming a key");
    const uint32_t at = key_seek(component, key);
    cdr_key_name *const entry = &component->names.items[at];
    memmove(entry + 1, entry, (component->names.count++ - at) * sizeof *entry);
    *entry = (cdr_key_name){key, memcpy(copy, name, size)};
    *key_probe(component, copy) = *entry;
    return CADRE_OK;
}

/* The entries after the name's may have probed past it, so they are placed again. */
static void key_unindex(cdr_component *component, const char *name)
{
    cdr_key_name *const entries = component->by_name.items;
    const uint32_t mask = component->by_name.count - 1;
    uint32_t at = (uint32_t)(key_probe(component, name) - entries);
    entries[at].name = NULL;
    for (at = (at + 1) & mask; entries[at].name; at = (at + 1) & mask) {
        const cdr_key_name moved = entries[at];
        entries[at].name = NULL;
        *key_probe(component, moved.name) = moved;
    }
}

void cdr_key_forget_name(cdr_component *component, uint32_t key)
{
    if (!cdr_key_name_of(component, key))
        return;
    const uint32_t at = key_seek(component, key);
    cdr_key_name *const entry = &component->names.items[at];
    key_unindex(component, entry->name);
    cdr_release(&component->table->store->allocator, entry->name, strlen(entry->name) + 1, 1);
    memmove(entry, entry + 1, (--component->names.count - at) * sizeof *entry);
}

void cdr_key_names_free(cdr_component *component)
{
    const cadre_allocator *const allocator = &component->table->store->allocator;
    for (uint32_t i = 0; i < component->names.count; i++) {
        char *const name = component->names.items[i].name;
        cdr_release(allocator, name, strlen(name) + 1, 1);
    }
    CDR_ARRAY_FREE(allocator, &component->names);
    CDR_ARRAY_FREE(allocator, &component->by_name);
}

bool cdr_key_has_values(const cdr_component *component, uint32_t key)
{
    const cdr_column *const column = cdr_isotope_find(component, key);
    return column && cdr_key_is_state(component, column);
}

/* How many lower keys have no name. It never falls, and stays the same along consecutive keys. */
static uint64_t key_unnamed_below(const void *names, uint32_t index)
{
    return key_of_name(names, index) - index;
}

/* The first key from `key` on that has no name. If `unnamed` such keys lie below `key`, it is the
 * next one: past those, and past each name that has no more than that many below it. */
static uint32_t key_skip_named(const cdr_component *component, uint32_t key)
{
    const uint32_t unnamed = key - key_seek(component, key);
    return unnamed + cdr_search(component->names.items, component->names.count,
                         (uint64_t)unnamed + 1, key_unnamed_below);
}

uint32_t cdr_key_unused(const cdr_component *component, uint32_t from)
{
    uint32_t key = key_skip_named(component, from);
    while (cdr_key_has_values(component, key))
        key = key_skip_named(component, key + 1);
    return key;
}
