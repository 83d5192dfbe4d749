/* The public functions on an isotope's keys. */
#include "store/component.h"
#include "world/world.h"

#include <cadre/isotope.h>
#include <cadre/reflect.h>

/* The isotope, or NULL with an error. `given` is whether the call's pointers are not null. */
static cdr_component *keys_isotope(cadre_world *world, const char *call, cadre_component handle,
    bool writes, bool given)
{
    if (!(writes ? cdr_world_writable(world, call, handle.site)
                 : cdr_world_readable(world, call, handle.site)))
        return NULL;
    cdr_component *const component = cdr_world_component(world, handle);
    if (!component || (component->model->isotope && given))
        return component;
    if (!given)
        (void)CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "%s needs a name or a place to store", call);
    else
        (void)CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "%s.%s is no isotope, so it has no keys", component->table->model->name,
            component->model->desc.name);
    return NULL;
}

uint32_t cadre_keys(cadre_world *world, cadre_component component, uint32_t slot, uint32_t *keys,
    uint32_t capacity)
{
    const cdr_component *const isotope =
        keys_isotope(world, __func__, component, false, keys || capacity == 0);
    if (!isotope)
        return 0;
    if (slot == 0 || cdr_table_live(isotope->table, slot))
        return cdr_isotope_keys(isotope, slot, NULL, 0, keys, capacity);
    cdr_table_refuse(isotope->table, slot, "list the keys of", &world->scratch);
    (void)cdr_world_report(world, component.site);
    return 0;
}

uint32_t cadre_named_keys(cadre_world *world, cadre_component component, uint32_t *keys,
    uint32_t capacity)
{
    const cdr_component *const isotope =
        keys_isotope(world, __func__, component, false, keys || capacity == 0);
    if (!isotope)
        return 0;
    for (uint32_t i = 0; keys && i < CDR_MIN(capacity, isotope->names.count); i++)
        keys[i] = isotope->names.items[i].key;
    return isotope->names.count;
}

cadre_status cadre_key_set_name(cadre_world *world, cadre_component component, uint32_t key,
    const char *name)
{
    cdr_component *const isotope = keys_isotope(world, __func__, component, true, name && name[0]);
    if (!isotope)
        return cdr_world_refusal(world);
    if (cdr_key_set_name(isotope, key, name, &world->scratch) != CADRE_OK)
        return cdr_world_report(world, component.site);
    return CADRE_OK;
}

cadre_status cadre_key_intern(cadre_world *world, cadre_component component, const char *name,
    uint32_t *key)
{
    cdr_component *const isotope =
        keys_isotope(world, __func__, component, true, name && name[0] && key);
    if (!isotope)
        return cdr_world_refusal(world);
    if (cdr_key_find(isotope, name, key))
        return CADRE_OK;
    const uint32_t unused = cdr_key_unused(isotope, 0);
    if (cdr_key_set_name(isotope, unused, name, &world->scratch) != CADRE_OK)
        return cdr_world_report(world, component.site);
    *key = unused;
    return CADRE_OK;
}

bool cadre_key_find(cadre_world *world, cadre_component component, const char *name, uint32_t *key)
{
    const cdr_component *const isotope =
        keys_isotope(world, __func__, component, false, name && key);
    return isotope && cdr_key_find(isotope, name, key);
}

const char *cadre_key_name(cadre_world *world, cadre_component component, uint32_t key)
{
    const cdr_component *const isotope = keys_isotope(world, __func__, component, false, true);
    return isotope ? cdr_key_name_of(isotope, key) : NULL;
}
