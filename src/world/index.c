/* The public functions of index.h that take a world. */
#include "index/value_index.h"
#include "schema/subjects.h"
#include "world/world.h"

/* False for a handle that is not of this world. Else `*position` is as from cdr_model_find_index.
 */
static bool finding_resolve(const cdr_model *model, cadre_component handle, uint32_t *position,
    cadre_error *error)
{
    bool on_family;
    const uint32_t subject = cdr_subject_of_handle(model, handle, &on_family);
    *position =
        subject != CDR_NONE ? cdr_model_find_index(model, on_family, subject, error) : CDR_NONE;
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

static cadre_slots finding_by_handle(cadre_world *world, const char *call, cadre_component handle,
    bool on_family, const void *value)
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

cadre_slots cadre_impl_find_equal(cadre_world *world, const cadre_impl_index *index,
    const void *value, const char *site)
{
    cadre_index *const whole = (cadre_index *)(void *)index;
    if (cadre_impl_index_stands(index)) {
        const cdr_bucket *const bucket = cdr_bucket_of_value(&whole->table, value);
        const cdr_value_group *const group = cdr_bucket_group(&whole->table, bucket);
        if (!group || !group->peers.backlog)
            return cdr_bucket_list(&whole->table, bucket);
    }
    return finding_in(world, whole, value, site);
}
