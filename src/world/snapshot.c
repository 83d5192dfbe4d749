/* The public face of hashes, snapshots, clones and comparisons. */
#include "world/snapshot.h"
#include "arrange/upkeep.h"
#include "query/cache.h"
#include "state/compare.h"
#include "state/digest.h"
#include "state/hash.h"
#include "store/component.h"
#include "store/prefab.h"
#include "world/world.h"

/* Hooks may run, but nothing changes: so a hook may ask too, and may not change the world. */
static cdr_activity snapshot_hold(cadre_world *world)
{
    const cdr_activity activity = world->activity;
    world->activity = CDR_IN_CALL;
    world->directory.mask = 0;
    return activity;
}

static void snapshot_release(cadre_world *world, cdr_activity activity)
{
    if (cdr_activity_is_rest(activity))
        (void)cdr_world_leave(world, CADRE_OK, NULL);
}

uint64_t cadre_hash(cadre_world *world)
{
    if (!cdr_world_readable(world, __func__, NULL))
        return 0;
    const cdr_activity activity = snapshot_hold(world);
    const uint64_t hash = cdr_store_hash(world->store);
    snapshot_release(world, activity);
    return hash;
}

uint64_t cadre_digest(cadre_world *world)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return 0;
    uint64_t digest;
    const cadre_status status = cdr_store_digest(world->store, &digest, &world->scratch);
    return cdr_world_leave(world, status, NULL) == CADRE_OK ? digest : 0;
}

cadre_status cadre_compare(cadre_world *world, cadre_world *other, cadre_desync *desync)
{
    if (desync)
        *desync = (cadre_desync){0};
    if (!cdr_world_readable(world, __func__, NULL))
        return cdr_world_refusal(world);
    if (!other || !desync)
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT,
            "the other world or the place for the difference is null");
    if (!cdr_world_readable(other, __func__, NULL))
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_BUSY,
            "cannot compare with a world that is running systems");
    const cdr_activity activity = snapshot_hold(world);
    const cdr_activity other_activity = snapshot_hold(other);
    const cadre_status status = cdr_compare(world->store, other->store, desync, &world->scratch);
    snapshot_release(other, other_activity);
    snapshot_release(world, activity);
    return status == CADRE_OK ? CADRE_OK : cdr_world_report(world, NULL);
}

cadre_status cdr_world_recall(cadre_world *world, const cadre_snapshot *snapshot,
    cdr_snapshot_history *history)
{
    const cdr_store *const store = world->store;
    if (!snapshot)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "the snapshot is null");
    const bool known = store->model == snapshot->store->model && snapshot->serial == store->serial;
    *history = (cdr_snapshot_history){store, snapshot->since, known ? snapshot->marks : NULL};
    return cdr_snapshot_check(store->model, snapshot->store->model, &world->scratch);
}

cadre_status cdr_world_exchange(cadre_world *world, cadre_snapshot *snapshot,
    const cdr_snapshot_history *history, bool restore)
{
    cdr_store *const store = world->store;
    CDR_TRY(cdr_snapshot_copy(restore ? store : snapshot->store, restore ? snapshot->store : store,
        history, &world->scratch));
    if (restore) {
        cdr_world_state_replaced(world, snapshot->origin);
    } else {
        cdr_store_relax(snapshot->store);
        snapshot->origin = world->lease.origin;
        world->lease.copies++;
    }

    /* Systems stamp what they write only if it is watched, and the next copy goes by the stamps. */
    for (uint32_t i = 0; !history->marks && i < store->model->component_count; i++)
        store->components[i].watched = true;
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        snapshot->marks[i] =
            (cdr_snapshot_mark){store->tables[i].replacements, store->tables[i].epochs};
    snapshot->serial = store->model == snapshot->store->model ? store->serial : 0;
    snapshot->since = cdr_clock_observe(&store->clock);
    return CADRE_OK;
}

static cadre_status snapshot_exchange(cadre_world *world, cadre_snapshot *snapshot, bool restore)
{
    cdr_snapshot_history history;
    CDR_TRY(cdr_world_recall(world, snapshot, &history));
    const cadre_status checked = cdr_refs_check_host(world->refs, &world->scratch);
    if (checked != CADRE_OK && !restore)
        return checked;
    if (checked != CADRE_OK)
        (void)cdr_world_report(world, NULL); /* no reason to keep the state that has it */
    return cdr_world_exchange(world, snapshot, &history, restore);
}

static cadre_status snapshot_make(cadre_world *world, cadre_snapshot **snapshot)
{
    const cadre_allocator *const allocator = &world->store->allocator;
    cdr_model *const model = world->store->model;
    cadre_snapshot made = {0};
    CDR_TRY(cdr_store_create(model, allocator, &made.store, &world->scratch));
    made.marks = CDR_NEW(allocator, cdr_snapshot_mark, model->archetype_count);
    *snapshot = made.marks ? CDR_NEW(allocator, cadre_snapshot, 1) : NULL;
    if (!*snapshot) {
        CDR_DELETE(allocator, made.marks, model->archetype_count);
        cdr_store_destroy(made.store);
        return CDR_NO_MEMORY(&world->scratch, "making a snapshot");
    }
    **snapshot = made;
    return snapshot_exchange(world, *snapshot, false);
}

cadre_snapshot *cadre_snapshot_create(cadre_world *world)
{
    cadre_snapshot *snapshot = NULL;
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return NULL;
    const cadre_status status = snapshot_make(world, &snapshot);
    if (status != CADRE_OK)
        cadre_snapshot_destroy(snapshot);
    return cdr_world_leave(world, status, NULL) == CADRE_OK ? snapshot : NULL;
}

cadre_status cadre_snapshot_take(cadre_world *world, cadre_snapshot *snapshot)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, snapshot_exchange(world, snapshot, false), NULL);
}

cadre_status cadre_snapshot_restore(cadre_world *world, cadre_snapshot *snapshot)
{
    if (!cdr_world_enter(world, __func__, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, snapshot_exchange(world, snapshot, true), NULL);
}

void cadre_snapshot_destroy(cadre_snapshot *snapshot)
{
    if (!snapshot)
        return;
    const cadre_allocator allocator = snapshot->store->allocator;
    CDR_DELETE(&allocator, snapshot->marks, snapshot->store->model->archetype_count);
    cdr_store_destroy(snapshot->store);
    CDR_DELETE(&allocator, snapshot, 1);
}

static cadre_status snapshot_fill_clone(cadre_world *clone, const cadre_world *world,
    cadre_error *error)
{
    const cdr_snapshot_history history = {.world = clone->store};
    CDR_TRY(cdr_snapshot_copy(clone->store, world->store, &history, error));
    cdr_world_state_replaced(clone, world->lease.origin);
    for (uint32_t i = 0; i < world->store->model->component_count; i++) {
        const cdr_component *const component = &world->store->components[i];
        for (uint32_t j = 0; j < component->names.count; j++)
            CDR_TRY(cdr_key_set_name(&clone->store->components[i], component->names.items[j].key,
                component->names.items[j].name, error));
    }
    clone->settings = world->settings;
    CDR_TRY(cdr_prefabs_share(clone->store, world->store, error));
    CDR_TRY(cdr_queries_copy_handles(clone->queries, world->queries, error));
    return cdr_upkeep_copy(world->upkeep, &clone->store->allocator, &clone->upkeep, error);
}

static cadre_status snapshot_clone(cadre_world *world, const cadre_world_desc *desc,
    cadre_world **clone)
{
    CDR_TRY(cdr_world_check_desc(desc, &world->scratch));
    CDR_TRY(cdr_refs_preview_host(world->refs, &world->scratch));
    CDR_TRY(cdr_world_create(world->store->model, desc, clone, &world->scratch));
    world->lease.copies++;
    return snapshot_fill_clone(*clone, world, &world->scratch);
}

cadre_world *cadre_world_clone(cadre_world *world, const cadre_world_desc *desc)
{
    cadre_world *clone = NULL;
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return NULL;
    const cadre_status status = snapshot_clone(world, desc ? desc : &world->desc, &clone);
    if (status != CADRE_OK)
        cadre_world_destroy(clone);
    return cdr_world_leave(world, status, NULL) == CADRE_OK ? clone : NULL;
}
