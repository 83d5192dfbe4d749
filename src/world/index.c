/* The public functions of index.h that take a world. */
#include "index/value_index.h"
#include "world/world.h"

/* False for a handle that is not of this world. Else `*position` is as from cdr_model_find_index.
 */
static bool finding_resolve(const cdr_model *model, cadre_component handle, uint32_t *position,
    cadre_error *error)
{
    const uint32_t own = cdr_visible_component_index(model, handle.id);
    const uint32_t subject = own != CDR_NONE ? own : cdr_shared_index(model, handle.id);
    *position = subject != CDR_NONE ? cdr_model_find_index(model, own == CDR_NONE, subject, error)
                                    : CDR_NONE;
    return subject != CDR_NONE;
}

const cadre_index_options *cadre_index_describe(const cadre_world *world, cadre_component component)
{
    uint32_t position = CDR_NONE;
    if (world)
        (void)finding_resolve(world->store->model, component, &position, NULL);
    return position != CDR_NONE ? &world->store->model->indexes[position].options : NULL;
}

static cadre_slots finding_in(cadre_world *world, cadre_index *index, const void *value,
    const char *site)
{
    cadre_slots found = {NULL, 0};
    if (cdr_value_index_find(index, value, &found, &world->scratch) != CADRE_OK)
        (void)cdr_world_report(world, site);
    return found;
}

static CDR_NOINLINE cadre_slots finding_by_handle(cadre_world *world, const char *call,
    cadre_component handle, bool on_family, const void *value)
{
    uint32_t position;
    if (!cdr_world_at_rest(world, call, handle.site))
        return (cadre_slots){NULL, 0};
    if (!finding_resolve(world->store->model, handle, &position, &world->scratch))
        cdr_world_refuse_handle(world, "component", handle.id, handle.site);
    else if (position == CDR_NONE)
        (void)cdr_world_report(world, handle.site);
    else if (!value)
        (void)CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT, "%s needs a value", call);
    else if (world->store->model->indexes[position].on_family != on_family)
        (void)CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT, "%s is %s; use %s",
            world->store->model->indexes[position].entry->archetype,
            on_family ? "no family" : "a family", on_family ? "cadre_find" : "cadre_find_refs");
    else
        return finding_in(world, &world->indexes->items[position], value, handle.site);
    return (cadre_slots){NULL, 0};
}

cadre_slots cadre_find(cadre_world *world, cadre_component component, const void *value)
{
    return finding_by_handle(world, __func__, component, false, value);
}

cadre_family_refs cadre_find_refs(cadre_world *world, cadre_component component, const void *value)
{
    const cadre_slots found = finding_by_handle(world, __func__, component, true, value);
    return (cadre_family_refs){(const cadre_family_ref *)(const void *)found.items, found.count};
}

static CDR_NOINLINE cadre_slots finding_slowly(cadre_world *world, uint32_t component,
    const void *value, const char *site)
{
    if (world->indexes && world->indexes->by_component[component])
        return finding_in(world, world->indexes->by_component[component], value, site);
    return cadre_find(world, cdr_component_handle(world->store->model, component, site), value);
}

/* The second half of a find, apart so that the way for integers needs no stack. */
static CDR_NOINLINE cadre_slots finding_other(cadre_world *world, cadre_index *index,
    const void *value, const char *site)
{
    const cdr_bucket *const bucket = cdr_value_table_seek(&index->table, value);
    const cdr_value_group *const group = cdr_bucket_group(&index->table, bucket);
    return group && group->peers.backlog ? finding_in(world, index, value, site)
                                         : cdr_bucket_list(&index->table, bucket);
}

cadre_slots cadre_impl_find_equal(cadre_world *world, uint32_t component, const void *value,
    const char *site)
{
    cadre_index *const index = world->indexes ? world->indexes->by_component[component] : NULL;
    if (CDR_UNLIKELY(!index || !cdr_value_index_stands(index)))
        return finding_slowly(world, component, value, site);
    if (index->table.keys.form > CDR_KEY_64)
        return finding_other(world, index, value, site);
    const cdr_bucket *const bucket = cdr_bucket_of_value(&index->table, value);
    const cdr_value_group *const group = cdr_bucket_group(&index->table, bucket);
    if (CDR_UNLIKELY(group && group->peers.backlog))
        return finding_slowly(world, component, value, site);
    return cdr_bucket_list(&index->table, bucket);
}
