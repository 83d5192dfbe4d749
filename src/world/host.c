/* The public functions of host.h. */
#include "schedule/schedule.h"
#include "world/world.h"

#include <cadre/host.h>
#include <cadre/reflect.h>

static cadre_status hearing_events(cadre_world *world, const cadre_type *type, cadre_events *events)
{
    cadre_error *const error = &world->scratch;
    if (!events)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "there is nowhere to put the events' count");
    cdr_cell *queue;
    CDR_TRY(cdr_world_resolve_cell(world, CDR_CELL_EVENTS, type, &queue));
    if (queue->model->max_waiting == 0)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the host cannot take events %s, which were added without '.for_host = true'",
            type->name);
    return cdr_inbox_take(cdr_schedule_inbox(world->schedule,
                              (uint32_t)(queue - world->store->cells)),
        &world->store->allocator, events, error);
}

cadre_status cadre_take_events(cadre_world *world, const cadre_type *type, cadre_events *events,
    const char *site)
{
    if (events)
        *events = (cadre_events){0};
    if (!cdr_world_enter_to_read(world, __func__, site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, hearing_events(world, type, events), site);
}

/* The id of the handle of what a watch is on. */
static uint32_t hearing_subject(const cdr_model *model, const cdr_watch_model *watch)
{
    return watch->shared != CDR_NONE
               ? model->shared[watch->shared].id
               : model->components[model->trackers[watch->first_tracker].component].id;
}

static cadre_status hearing_refuse(cadre_world *world, cadre_component handle, uint32_t key,
    bool family)
{
    const cdr_model *const model = world->store->model;
    const cadre_component_desc *const desc = cadre_component_describe(world, handle);
    if (!desc) {
        cdr_world_refuse_handle(world, "component", handle.id, handle.site);
        return world->error.status;
    }
    const cdr_component_model *const own = cdr_world_component_model(world, handle);
    const char *const owner =
        own ? model->archetypes[own->archetype].name
            : model->families[model->shared[cdr_shared_index(model, handle.id)].family].name;
    if (family == (own != NULL))
        return CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "the changes of %s.%s are taken with %s", owner, desc->name,
            own ? "cadre_take_changes" : "cadre_take_family_changes");
    cdr_error_set(&world->scratch, CADRE_ERROR_UNKNOWN, "the host cannot take the changes of %s.%s",
        owner, desc->name);
    if (key != 0)
        cdr_error_append(&world->scratch, " under key %u", key);
    cdr_error_append(&world->scratch, "; ask for them in the schema, with CADRE_ADD_CHANGES");
    return cdr_world_report(world, handle.site);
}

static cadre_status hearing_changes(cadre_world *world, const char *call, cadre_component handle,
    uint32_t key, bool family, void *changes)
{
    if (!cdr_world_at_rest(world, call, handle.site))
        return cdr_world_refusal(world);
    if (!changes)
        return CDR_WORLD_FAIL(world, handle.site, CADRE_ERROR_ARGUMENT,
            "there is nowhere to put the changes");
    const cdr_model *const model = world->store->model;
    for (uint32_t i = 0; i < model->watch_count; i++) {
        const cdr_watch_model *const watch = &model->watches[i];
        if (watch->key != key || (watch->shared != CDR_NONE) != family ||
            hearing_subject(model, watch) != handle.id)
            continue;
        (void)cdr_world_enter_to_read(world, call, handle.site);
        return cdr_world_leave(world,
            cdr_watch_take(world->schedule->watches[i], world->refs, changes, &world->scratch),
            handle.site);
    }
    return hearing_refuse(world, handle, key, family);
}

cadre_status cadre_take_changes(cadre_world *world, cadre_component component, uint32_t key,
    cadre_changes *changes)
{
    if (changes)
        *changes = (cadre_changes){0};
    return hearing_changes(world, __func__, component, key, false, changes);
}

cadre_status cadre_take_family_changes(cadre_world *world, cadre_component component, uint32_t key,
    cadre_family_changes *changes)
{
    if (changes)
        *changes = (cadre_family_changes){0};
    return hearing_changes(world, __func__, component, key, true, changes);
}

void cdr_world_state_replaced(cadre_world *world, uint64_t origin)
{
    world->taps.replaced = true;
    cdr_refs_state_replaced(world->refs);
    for (uint32_t i = 0; i < world->schedule->inbox_count; i++)
        cdr_inbox_reset(&world->schedule->inboxes[i]);
    world->lease.origin = origin;
    if (world->lease.tenant)
        world->lease.tenant->replaced(world->lease.tenant);
}
