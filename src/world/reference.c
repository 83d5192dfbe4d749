/* The public face of holders, hierarchies and roots. */
#include "refs/holders.h"
#include "refs/roots.h"
#include "world/world.h"

/* A failure is left in `world->scratch`. */
static cadre_status reference_find_link(cadre_world *world, const cdr_component *component,
    const char *field, cdr_link_place *place)
{
    place->component = component->model->index;
    place->link =
        cdr_model_find_link(world->store->model, place->component, field, &world->scratch);
    return place->link == CDR_NONE ? world->scratch.status : CADRE_OK;
}

static cadre_status reference_holders(cadre_world *world, const cdr_component *component,
    const char *field, uint32_t target, cadre_slots *list)
{
    cdr_link_place place;
    CDR_TRY(reference_find_link(world, component, field, &place));
    const cdr_link *const link = &component->model->links.items[place.link];
    if (link->members != 0)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "%s.%s refers to a family, so a slot alone does not name its target",
            component->table->model->name, component->model->desc.name);
    const cdr_table *const table = &world->store->tables[link->target];
    if (target != 0 && !cdr_table_live(table, target)) {
        cdr_table_refuse(table, target, "find the holders of", &world->scratch);
        return CADRE_ERROR_REFERENCE;
    }
    return cdr_holders_through(world->refs, place, target, list, &world->scratch);
}

cadre_slots cadre_get_holders(cadre_world *world, cadre_component component, const char *field,
    uint32_t target)
{
    cadre_slots list = {NULL, 0};
    if (!cdr_world_enter_to_read(world, "cadre_get_holders", component.site))
        return list;
    const cdr_component *const found = cdr_world_component(world, component);
    cdr_world_leave(world, found ? reference_holders(world, found, field, target, &list) : CADRE_OK,
        component.site);
    return list;
}

cadre_slots cadre_parents_first(cadre_world *world, cadre_component component, const char *field)
{
    cadre_slots list = {NULL, 0};
    if (!cdr_world_at_rest(world, "cadre_parents_first", component.site))
        return list;
    const cdr_component *const found = cdr_world_component(world, component);
    cdr_link_place place;
    if (found &&
        (reference_find_link(world, found, field, &place) != CADRE_OK ||
            cdr_holders_parents_first(world->refs, place, &list, &world->scratch) != CADRE_OK))
        cdr_world_report(world, component.site);
    return list;
}

static cadre_status reference_list(cadre_world *world, const cdr_table *table, uint32_t slot,
    cadre_holder *holders, uint32_t capacity, uint32_t *count)
{
    if (!count || (!holders && capacity != 0))
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "cadre_list_holders has nowhere to store them");
    if (!cdr_table_live(table, slot)) {
        cdr_table_refuse(table, slot, "list the holders of", &world->scratch);
        return CADRE_ERROR_REFERENCE;
    }
    return cdr_holders_list(world->refs, table->model->index, slot, holders, capacity, count,
        &world->scratch);
}

cadre_status cadre_list_holders(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    cadre_holder *holders, uint32_t capacity, uint32_t *count)
{
    if (count)
        *count = 0;
    const cdr_table *const table = cdr_world_table_at_rest(world, "cadre_list_holders", archetype);
    if (!table || !cdr_world_enter_to_read(world, "cadre_list_holders", archetype.site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, reference_list(world, table, slot, holders, capacity, count),
        archetype.site);
}

cadre_status cadre_root_add(cadre_world *world, const cadre_root_desc *desc, const char *site)
{
    if (!cdr_world_enter(world, "cadre_root_add", site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_root_add(world->refs, desc, &world->scratch), site);
}

cadre_status cadre_root_remove(cadre_world *world, const void *values, const char *site)
{
    if (!cdr_world_enter(world, "cadre_root_remove", site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_root_remove(world->refs, values, &world->scratch), site);
}
