/* A world's life. */
#include "world/world.h"

#include "arrange/pack.h"
#include "index/spaces.h"
#include "index/value_index.h"
#include "refs/ownership.h"
#include "schedule/schedule.h"
#include "schema/schema.h"
#include "store/prefab.h"

static void world_free(cadre_world *world)
{
    const cadre_allocator allocator = world->desc.allocator;
    world->activity = CDR_IN_CALL;
    world->directory.mask = 0;
    if (world->schedule)
        cdr_schedule_drop_values(world->schedule);
    if (world->store)
        cdr_store_drop_values(world->store); /* first, as hooks may still read the world */
    if (world->schedule)
        cdr_schedule_destroy(world->schedule);
    if (world->workers)
        cdr_workers_destroy(world->workers);
    cdr_upkeep_destroy(world->upkeep);
    cdr_packer_destroy(world->packer);
    cdr_spaces_destroy(world->spaces);
    cdr_value_indexes_destroy(world->indexes);
    if (world->refs)
        cdr_refs_destroy(world->refs);
    if (world->queries)
        cdr_queries_destroy(world->queries);
    cdr_store_destroy(world->store);
    cdr_mutex_destroy(&world->refusing);
    CDR_DELETE(&allocator, world, 1);
}

static cadre_status world_fill(cadre_world *world, cdr_model *model, cadre_error *error)
{
    const cadre_allocator *const allocator = &world->desc.allocator;
    CDR_TRY(cdr_mutex_create(&world->refusing, error));
    world->settings.step = 1;
    CDR_TRY(cdr_store_create(model, allocator, &world->store, error));
    CDR_TRY(cdr_owners_create(world->store, error));
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const cadre_archetype_options *const options = &model->archetypes[i].options;
        if (!options->append_only && !options->packed)
            world->store->tables[i].quarantine.rounds = world->desc.quarantine;
    }
    world->activity = world->resting = model->save ? CDR_READ_ONLY : CDR_IDLE;
    world->resting_mask = model->save ? 0 : world->store->directory.mask;
    world->directory = (cadre_impl_directory){world->store->directory.entries, world->resting_mask};
    CDR_TRY(cdr_queries_create(world->store, &world->queries, error));
    CDR_TRY(cdr_refs_create(world->store, &world->refs, error));
    if (model->space_count != 0)
        CDR_TRY(cdr_spaces_create(world->store, &world->spaces, error));
    if (model->index_count != 0)
        CDR_TRY(cdr_value_indexes_create(world->store, &world->indexes, error));
    if (model->packs)
        CDR_TRY(cdr_packer_create(world->store, world->refs, &world->packer, error));
    return CADRE_OK;
}

cadre_status cdr_world_create_unscheduled(cdr_model *model, const cadre_world_desc *desc,
    cadre_world **world, cadre_error *error)
{
    *world = NULL;
    cadre_world *const fresh = CDR_NEW(&desc->allocator, cadre_world, 1);
    if (!fresh)
        return CDR_NO_MEMORY(error, "making a world");
    fresh->desc = *desc;
    const cadre_status status = world_fill(fresh, model, error);
    if (status == CADRE_OK)
        *world = fresh;
    else
        world_free(fresh);
    return status;
}

cadre_status cdr_world_schedule(cadre_world *world, cdr_workers *workers, cadre_error *error)
{
    const cdr_parts parts = {
        world->store, world->queries, world->refs, world->spaces, world->indexes};
    return cdr_schedule_create(&parts, workers, world->desc.always_parallel, &world->schedule,
        error);
}

cadre_status cdr_world_create(cdr_model *model, const cadre_world_desc *desc, cadre_world **world,
    cadre_error *error)
{
    CDR_TRY(cdr_world_create_unscheduled(model, desc, world, error));
    cadre_world *const fresh = *world;
    cadre_status status =
        cdr_workers_create(&fresh->desc.allocator, &fresh->desc, &fresh->workers, error);
    if (status == CADRE_OK)
        status = cdr_world_schedule(fresh, fresh->workers, error);
    if (status != CADRE_OK) {
        world_free(fresh);
        *world = NULL;
    }
    return status;
}

static void world_take_parts(cadre_world *world, const cadre_world *from)
{
    world->directory.entries = from->directory.entries;
    world->resting_mask = from->resting_mask;
    world->store = from->store;
    world->queries = from->queries;
    world->refs = from->refs;
    world->schedule = from->schedule;
    world->upkeep = from->upkeep;
    world->spaces = from->spaces;
    world->indexes = from->indexes;
    world->packer = from->packer;
}

void cdr_world_exchange_parts(cadre_world *world, cadre_world *other)
{
    cadre_world held;
    world_take_parts(&held, world);
    world_take_parts(world, other);
    world_take_parts(other, &held);
}

static cadre_status world_populate(cadre_world *world, const cadre_schema *schema,
    cadre_error *error)
{
    for (uint32_t i = 0; i < schema->bundles.count; i++) {
        const cadre_bundle *const bundle = &schema->bundles.items[i];
        const cadre_status status =
            bundle->populate ? bundle->populate(bundle->context, world) : CADRE_OK;
        if (status != CADRE_OK)
            return CDR_FAIL(error, status, "bundle '%s' could not populate the world: %s",
                bundle->name,
                world->error.status == status ? world->error.message : cadre_status_text(status));
    }
    return CADRE_OK;
}

cadre_status cdr_world_check_desc(const cadre_world_desc *desc, cadre_error *error)
{
    if (!cdr_allocator_is_whole(&desc->allocator))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, CDR_HALF_ALLOCATOR);
    return CADRE_OK;
}

static cadre_status world_make(const cadre_schema *schema, const cadre_world_desc *desc,
    cadre_world **world, cadre_error *error)
{
    cdr_model *model;
    CDR_TRY(cdr_world_check_desc(desc, error));
    CDR_TRY(cdr_model_create(schema, &desc->allocator, &model, error));
    const cadre_status status = cdr_world_create(model, desc, world, error);
    cdr_model_release(model);
    CDR_TRY(status);
    return world_populate(*world, schema, error);
}

cadre_world *cdr_world_deliver(cadre_world *world, const cadre_world_desc *desc,
    cadre_status status, const cadre_error *cause, cadre_error *error)
{
    if (error)
        *error = status == CADRE_OK ? (cadre_error){0} : *cause;
    if (status == CADRE_OK)
        return world;
    if (world)
        world_free(world);
    if (!error)
        cdr_world_log(desc, cause);
    return NULL;
}

cadre_world *cadre_world_create(const cadre_schema *schema, const cadre_world_desc *desc,
    cadre_error *error)
{
    const cadre_world_desc settings = desc ? *desc : (cadre_world_desc){0};
    cadre_error cause = {0};
    cadre_world *world = NULL;
    const cadre_status status = world_make(schema, &settings, &world, &cause);
    return cdr_world_deliver(world, &settings, status, &cause, error);
}

void cadre_world_destroy(cadre_world *world)
{
    if (!world)
        return;
    if (cdr_world_was_left(world, CDR_FRAME()))
        (void)cadre_recover(world);
    if (world->taps.calling) {
        cdr_world_refuse(world, __func__, NULL);
    } else if (cdr_world_at_rest(world, __func__, NULL)) {
        cdr_taps_dismiss(world);
        if (world->lease.tenant)
            world->lease.tenant->evicted(world->lease.tenant);
        world_free(world);
    }
}

static cadre_status world_validate(const cadre_world *world, cadre_error *error)
{
    CDR_TRY(cdr_store_validate(world->store, error));
    CDR_TRY(cdr_validate_references(world->store, false, error));
    CDR_TRY(cdr_prefabs_validate(world->store, error));
    CDR_TRY(cdr_refs_validate(world->refs, error));
    CDR_TRY(cdr_ownership_validate(world->store, error));
    CDR_TRY(cdr_spaces_validate(world->spaces, error));
    CDR_TRY(cdr_value_indexes_validate(world->indexes, error));
    if (world->schedule)
        CDR_TRY(cdr_schedule_validate(world->schedule, error));
    return cdr_queries_validate(world->queries, error);
}

cadre_status cadre_validate(cadre_world *world)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, world_validate(world, &world->scratch), NULL);
}
