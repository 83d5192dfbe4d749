/* The public face of rearranging: sorting, scatter, upkeep and listeners. */
#include "arrange/scatter.h"
#include "arrange/upkeep.h"
#include "world/world.h"

/* The table, once the world has been entered; else NULL, with an error reported. */
static cdr_table *arrange_enter(cadre_world *world, cadre_archetype archetype, const char *call)
{
    cdr_table *const table = cdr_world_table_to_write(world, call, archetype);
    return table && cdr_world_enter(world, call, archetype.site) ? table : NULL;
}

/* `action` completes "cannot ... Tank". */
static cadre_status arrange_leave(cadre_world *world, const cdr_table *table, const char *action,
    cadre_status status, const char *site)
{
    if (status != CADRE_OK)
        cdr_error_prefix(&world->scratch, "cannot %s %s: ", action, table->model->name);
    return cdr_world_leave(world, status, site);
}

static cadre_status arrange_resolve(cadre_world *world, const cdr_table *table,
    const cadre_order *desc, cdr_order *order)
{
    return cdr_order_resolve(order, world->store->model, table->model->index, desc,
        &world->scratch);
}

static cadre_status arrange_ensure_upkeep(cadre_world *world)
{
    if (!world->upkeep)
        world->upkeep =
            cdr_upkeep_create(&world->store->allocator, world->store->model->archetype_count);
    return world->upkeep ? CADRE_OK : CDR_NO_MEMORY(&world->scratch, "recording the request");
}

static cadre_status arrange_now(cadre_world *world, const cdr_table *table, const cadre_order *desc)
{
    cdr_order order;
    CDR_TRY(arrange_resolve(world, table, desc, &order));
    CDR_TRY(cdr_refs_preview_host(world->refs, &world->scratch));
    return cdr_arrange(world->upkeep, &order, world->store, world->refs, world->workers,
        &world->scratch);
}

cadre_status cadre_sort(cadre_world *world, cadre_archetype archetype, const cadre_order *order)
{
    const cdr_table *const table = arrange_enter(world, archetype, __func__);
    if (!table)
        return cdr_world_refusal(world);
    const cadre_status status = arrange_now(world, table, order);
    return arrange_leave(world, table, "rearrange", status, archetype.site);
}

cadre_status cadre_set_move_listener(cadre_world *world, cadre_archetype archetype,
    cadre_move_listener *listener, void *context)
{
    const cdr_table *const table = arrange_enter(world, archetype, __func__);
    if (!table)
        return cdr_world_refusal(world);
    const cadre_status status = listener ? arrange_ensure_upkeep(world) : CADRE_OK;
    if (world->upkeep)
        cdr_upkeep_listen(world->upkeep, table->model->index, listener, context);
    return arrange_leave(world, table, "listen to", status, archetype.site);
}

static cadre_status arrange_measure(cadre_world *world, const cdr_table *table,
    const cadre_order *desc, double *scatter)
{
    if (!scatter)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "`scatter` is NULL");
    cdr_order order;
    CDR_TRY(arrange_resolve(world, table, desc, &order));
    if (order.desc.kind == CADRE_ORDER_LIST)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "a list has no measure");
    CDR_TRY(cdr_refs_preview_host(world->refs, &world->scratch));
    const double holes = cdr_scatter_holes(&order, world->store);
    const double disorder = cdr_scatter_disorder(&order, world->store);
    *scatter = CDR_MAX(holes, disorder);
    return CADRE_OK;
}

cadre_status cadre_measure_scatter(cadre_world *world, cadre_archetype archetype,
    const cadre_order *order, double *scatter)
{
    const cdr_table *const table = cdr_world_table_at_rest(world, __func__, archetype);
    if (!table || !cdr_world_enter_to_read(world, __func__, archetype.site))
        return cdr_world_refusal(world);
    const cadre_status status = arrange_measure(world, table, order, scatter);
    return arrange_leave(world, table, "measure the scatter of", status, archetype.site);
}

double cadre_slots_scatter(cadre_slots list)
{
    if (!list.items || list.count < 2)
        return 0;
    uint32_t skips = 0;
    for (uint32_t i = 1; i < list.count; i++)
        skips += list.items[i] != list.items[i - 1] + 1;
    return (double)skips / (list.count - 1);
}

static cadre_status arrange_start(cadre_world *world, const cdr_table *table,
    const cadre_order *desc, double threshold)
{
    cdr_order order;
    CDR_TRY(arrange_resolve(world, table, desc, &order));
    CDR_TRY(arrange_ensure_upkeep(world));
    return cdr_upkeep_start(world->upkeep, world->store->model, &order, threshold, &world->scratch);
}

cadre_status cadre_upkeep_start(cadre_world *world, cadre_archetype archetype,
    const cadre_order *order, double threshold)
{
    const cdr_table *const table = arrange_enter(world, archetype, __func__);
    if (!table)
        return cdr_world_refusal(world);
    const cadre_status status = arrange_start(world, table, order, threshold);
    return arrange_leave(world, table, "start the upkeep of", status, archetype.site);
}

cadre_status cadre_upkeep_stop(cadre_world *world, cadre_archetype archetype)
{
    const cdr_table *const table = arrange_enter(world, archetype, __func__);
    if (!table)
        return cdr_world_refusal(world);
    if (world->upkeep)
        cdr_upkeep_stop(world->upkeep, table->model->index);
    return cdr_world_leave(world, CADRE_OK, archetype.site);
}
