/* The public face of copying entities. */
#include "state/copy.h"

#include "world/world.h"

static void copying_announce(const cadre_world *world, const cadre_world *source,
    const cdr_copy_set *set, const cadre_copy_options *options)
{
    for (uint32_t i = 0; options->copied && i < set->members.count; i++) {
        const cdr_copied *const member = &set->members.items[i];
        const uint32_t archetype = cdr_model_find_archetype(world->store->model,
            source->store->model->archetypes[member->archetype].name, NULL);
        options->copied(options->context,
            (cadre_entity){
                cdr_archetype_handle(source->store->model, member->archetype, NULL), member->slot},
            (cadre_entity){
                cdr_archetype_handle(world->store->model, archetype, NULL), member->copy});
    }
}

static cadre_status copying_run(cadre_world *world, cadre_world *source,
    const cadre_entity *entities, uint32_t count, uint32_t *slots,
    const cadre_copy_options *options)
{
    cadre_error *const error = &world->scratch;
    CDR_TRY(cdr_refs_check_host(source->refs, error));
    cdr_copy_set set = {.allocator = &world->store->allocator};
    cadre_status status = cdr_copy_set_gather(&set, source->store,
        options->alone ? NULL : source->refs, entities, count, error);
    if (status == CADRE_OK)
        status = cdr_copy_entities(world->store, source->store, &set, options, error);
    for (uint32_t i = 0; status == CADRE_OK && slots && i < count; i++)
        slots[i] = cdr_copy_set_find(&set,
            cdr_archetype_index(source->store->model, entities[i].archetype.id), entities[i].slot);
    if (status == CADRE_OK)
        copying_announce(world, source, &set, options);
    cdr_copy_set_free(&set);
    return status;
}

cadre_status cadre_copy_entities(cadre_world *world, cadre_world *source,
    const cadre_entity *entities, uint32_t count, uint32_t *created,
    const cadre_copy_options *options)
{
    static const cadre_copy_options defaults = {0};
    if (!cdr_world_enter(world, __func__, NULL))
        return cdr_world_refusal(world);
    cadre_status status;
    if (!source || (count > 0 && !entities)) {
        status = CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "the source or the entities to copy are null");
    } else if (source == world && options && options->keep_ids) {
        status = CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "copies within one world cannot keep their ids");
    } else if (source != world && !cdr_world_enter_to_read(source, __func__, NULL)) {
        status = CDR_FAIL(&world->scratch, CADRE_ERROR_BUSY,
            "cannot copy from a world that is running a system or a hook");
    } else {
        status =
            copying_run(world, source, entities, count, created, options ? options : &defaults);
        if (source != world)
            (void)cdr_world_leave(source, CADRE_OK, NULL);
    }
    return cdr_world_leave(world, status, NULL);
}
