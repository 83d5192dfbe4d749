/* What a world offers by name: handles, globals and event queues. */
#include "schema/families.h"
#include "world/world.h"

/* A name that resolves during a tick gives its handle, so that the call that takes the handle is
 * the one refused, and can drop its values. */
static cadre_error *resolve_error(cadre_world *world)
{
    cdr_world_interrupt(world);
    return world->activity == CDR_IN_TICK ? NULL : &world->scratch;
}

static void resolve_failed(cadre_world *world, const char *call, const char *site)
{
    if (world && world->activity != CDR_IN_TICK)
        (void)cdr_world_report(world, site);
    else
        cdr_world_refuse(world, call, site);
}

cadre_archetype cadre_resolve_archetype(cadre_world *world, const char *name, const char *site)
{
    if (!world)
        return (cadre_archetype){0, site};
    const uint32_t family = cdr_model_find_family(world->store->model, name, NULL);
    if (family != CDR_NONE)
        return (cadre_archetype){world->store->model->families[family].id, site};
    const uint32_t index =
        cdr_model_find_archetype(world->store->model, name, resolve_error(world));
    if (index == CDR_NONE)
        resolve_failed(world, __func__, site);
    return cdr_archetype_handle(world->store->model, index, site);
}

cadre_component cadre_resolve_component(cadre_world *world, const char *archetype,
    const cadre_component_desc *declared, const char *site)
{
    uint32_t index;
    const cdr_model *const model = world ? world->store->model : NULL;
    const uint32_t family =
        model && declared ? cdr_model_find_family(model, archetype, NULL) : CDR_NONE;
    if (family != CDR_NONE) {
        if (cdr_model_resolve_shared(model, family, declared->name, declared, &index,
                resolve_error(world)) == CADRE_OK)
            return (cadre_component){model->shared[index].id, site};
    } else if (model && cdr_model_resolve_component(model, archetype, declared, &index,
                            resolve_error(world)) == CADRE_OK) {
        return cdr_component_handle(model, index, site);
    }
    resolve_failed(world, __func__, site);
    return (cadre_component){0, site};
}

cadre_status cdr_world_resolve_cell(cadre_world *world, cdr_cell_kind kind, const cadre_type *type,
    cdr_cell **cell)
{
    if (!type)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "the type of the %s is null",
            cdr_cell_kind_name(kind));
    const uint32_t index =
        cdr_model_find_cell(world->store->model, kind, type->name, &world->scratch);
    if (index == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    *cell = &world->store->cells[index];
    return cdr_type_check((*cell)->model->type, type, &world->scratch);
}

void *cadre_impl_lend_global(cadre_world *world, uint32_t id)
{
    cdr_cell *const cell = &world->store->cells[id - 1];
    cell->lent = true;
    return cell->values;
}

cadre_status cadre_impl_queue_event(cadre_world *world, uint32_t id, const void *event,
    const char *site)
{
    cdr_store *const store = world->store;
    if (!cdr_world_enter(world, "cadre_emit", site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world,
        cdr_cell_emit(store, &store->cells[id - 1], event, &world->scratch), site);
}

void *cadre_get_global(cadre_world *world, const cadre_type *type, const char *site)
{
    cdr_cell *cell;
    if (!cdr_world_readable(world, __func__, site))
        return NULL;
    if (cdr_world_resolve_cell(world, CDR_CELL_GLOBAL, type, &cell) == CADRE_OK)
        return cadre_impl_lend_global(world, (uint32_t)(cell - world->store->cells) + 1);
    (void)cdr_world_report(world, site);
    return NULL;
}

cadre_status cadre_emit(cadre_world *world, const cadre_type *type, const void *event,
    const char *site)
{
    if (!cdr_world_idle(world) && type && event)
        cadre_value_discard(type, event, 1);
    if (!cdr_world_enter(world, __func__, site))
        return cdr_world_refusal(world);
    cdr_cell *cell = NULL;
    cadre_status status = cdr_world_resolve_cell(world, CDR_CELL_EVENTS, type, &cell);
    if (status == CADRE_OK && !event)
        status = CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "the event is null");
    if (status == CADRE_OK)
        status = cdr_cell_emit(world->store, cell, event, &world->scratch);
    else if (type && event)
        cadre_value_discard(type, event, 1);
    return cdr_world_leave(world, status, site);
}
