/* Giving a world a new schema. A whole second world is made and filled, and only then do the two
 * exchange their parts. The threads, the errors and the taps stay with the first. */
#include "arrange/upkeep.h"
#include "base/text.h"
#include "load/transfer.h"
#include "query/cache.h"
#include "refs/roots.h"
#include "schedule/schedule.h"
#include "world/taps.h"
#include "world/world.h"

#include <cadre/unstable.h>

uint32_t cadre_unstable_migrations(const cadre_world *world)
{
    return world ? world->migrations : 0;
}

/* A global or a set of parameters keeps its address while it keeps its name and layout, since a
 * host may hold that. Such cells of two stores exchange their places: with their `contents`, or
 * only for as long as the new systems are being bound. */
static void migrate_exchange_places(const cdr_store *former, const cdr_store *store, bool contents)
{
    for (cdr_cell *cell = store->cells; cell != store->cells + store->model->cell_count; cell++) {
        const cdr_cell_model *const model = cell->model;
        const uint32_t index =
            model->kind == CDR_CELL_GLOBAL || model->kind == CDR_CELL_PARAMS
                ? cdr_model_find_cell(former->model, model->kind, model->name, NULL)
                : CDR_NONE;
        cdr_cell *const old = index != CDR_NONE ? &former->cells[index] : NULL;
        if (!old || cdr_type_check(model->type, &old->model->type->desc, NULL) != CADRE_OK)
            continue;
        if (contents)
            cdr_exchange(cell->values, old->values, model->type->desc.size);
        void *const place = old->values;
        old->values = cell->values;
        cell->values = place;
        cell->lent = old->lent;
    }
}

/* An empty world of the schema, which uses the threads of `world`. */
static cadre_status migrate_make_next(const cadre_world *world, const cadre_schema *schema,
    cadre_world **next, cadre_error *error)
{
    cdr_model *model;
    CDR_TRY(cdr_model_create(schema, &world->desc.allocator, &model, error));
    cadre_status status = cdr_world_create_unscheduled(model, &world->desc, next, error);
    cdr_model_release(model);
    CDR_TRY(status);
    /* Revisions are stamps, and must go on growing. */
    (*next)->store->clock = world->store->clock + 2;
    migrate_exchange_places(world->store, (*next)->store, false);
    status = cdr_world_schedule(*next, world->workers, error);
    migrate_exchange_places(world->store, (*next)->store, false);
    return status;
}

static cadre_status migrate_inboxes(cdr_transfer *transfer, const cdr_schedule *former,
    const cdr_schedule *schedule)
{
    for (uint32_t i = 0; i < schedule->inbox_count; i++) {
        cdr_inbox *const inbox = &schedule->inboxes[i];
        const uint32_t queue = transfer->to->model->global_count + i;
        const cdr_cell *const source = cdr_transfer_source(transfer, queue);
        cdr_inbox_reset(inbox);
        if (!inbox->queue || !source || source->model->max_waiting == 0)
            continue;
        const cdr_inbox *const old =
            cdr_schedule_inbox(former, (uint32_t)(source - transfer->from->cells));
        inbox->seen = old->seen;
        inbox->lost = old->lost;
        inbox->unreported = old->unreported;
        CDR_TRY(cdr_transfer_cell(transfer, transfer->loader.cells[queue].fit, &old->waiting,
            &inbox->waiting));
    }
    return CADRE_OK;
}

static cadre_status migrate_upkeep(cdr_transfer *transfer, const cdr_upkeep *former,
    cdr_upkeep **upkeep, cadre_error *error)
{
    const cdr_succession *const succession = &transfer->succession;
    *upkeep = cdr_upkeep_create(&transfer->to->allocator, succession->model->archetype_count);
    if (!*upkeep)
        return CDR_NO_MEMORY(error, "keeping the rules of upkeep");
    for (uint32_t i = 0; i < succession->former->archetype_count; i++) {
        const uint32_t next = succession->archetypes[i];
        if (next != CDR_NONE &&
            cdr_upkeep_inherit(*upkeep, former, succession, i, error) != CADRE_OK)
            CDR_TRY(cdr_transfer_report_loss(transfer, succession->model->archetypes[next].name,
                "loses its rule of upkeep"));
    }
    return CADRE_OK;
}

static cadre_status migrate_watchers(const cdr_schedule *former, cdr_schedule *schedule,
    cadre_error *error)
{
    cdr_timeline *timeline = NULL;
    if (former->timeline) {
        timeline = cdr_timeline_inherit(former->timeline, &former->plan, &schedule->plan,
            &schedule->parts.store->allocator);
        if (!timeline)
            return CDR_NO_MEMORY(error, "keeping the timeline");
    }
    schedule->inspected = former->inspected;
    cdr_schedule_watch(schedule, former->profiler, timeline);
    return CADRE_OK;
}

/* All that can fail. It changes nothing in `world`. */
static cadre_status migrate_fill(const cadre_world *world, cadre_world *next,
    cdr_transfer *transfer, const cadre_load_options *options, cadre_error *error)
{
    CDR_TRY(cdr_transfer_begin(transfer, world->store, next->store, true, options, error));
    CDR_TRY(cdr_transfer_transients(transfer));
    CDR_TRY(migrate_inboxes(transfer, world->schedule, next->schedule));
    CDR_TRY(cdr_transfer_prefabs(transfer));
    CDR_TRY(cdr_roots_inherit(next->refs, world->refs, &transfer->succession, error));
    CDR_TRY(cdr_queries_inherit(next->queries, world->queries, &transfer->succession, error));
    if (world->upkeep)
        CDR_TRY(migrate_upkeep(transfer, world->upkeep, &next->upkeep, error));
    return migrate_watchers(world->schedule, next->schedule, error);
}

/* The old schema's cell of a setting holds its latest value, which a load may have brought. */
static void migrate_setting(void *setting, const cdr_store *former, uint32_t from,
    const cdr_store *store, uint32_t to)
{
    if (from != CDR_NONE)
        memcpy(setting, former->cells[from].values, former->model->cells[from].type->desc.size);
    if (to != CDR_NONE)
        memcpy(store->cells[to].values, setting, store->model->cells[to].type->desc.size);
}

static void migrate_commit(cadre_world *world, cadre_world *next, cdr_transfer *transfer)
{
    cdr_taps_tell(world, CADRE_UNSTABLE_MIGRATING);
    cdr_roots_follow(next->refs, world->refs, &transfer->succession);
    const cdr_store *const former = world->store, *const store = next->store;
    migrate_setting(&world->settings.seed, former, former->model->seed, store, store->model->seed);
    migrate_setting(&world->settings.step, former, former->model->step, store, store->model->step);
    cdr_transfer_end(transfer, true);
    migrate_exchange_places(world->store, next->store, true);
    cdr_world_exchange_parts(world, next);
    cdr_refs_state_replaced(world->refs);
    world->migrations++;
}

static cadre_status migrate_world(cadre_world *world, const cadre_schema *schema,
    const cadre_load_options *options, cadre_error *error)
{
    CDR_TRY(cdr_refs_preview_host(world->refs, error));
    cadre_world *next = NULL;
    cadre_status status = migrate_make_next(world, schema, &next, error);
    if (status == CADRE_OK) {
        cdr_transfer transfer;
        status = migrate_fill(world, next, &transfer, options, error);
        if (status == CADRE_OK)
            migrate_commit(world, next, &transfer);
        else
            cdr_transfer_end(&transfer, false);
    }
    cadre_world_destroy(next);
    if (status == CADRE_OK)
        cdr_taps_tell(world, CADRE_UNSTABLE_MIGRATED);
    return status;
}

cadre_status cadre_migrate(cadre_world *world, const cadre_schema *schema,
    const cadre_load_options *options)
{
    if (!cdr_world_enter(world, __func__, NULL))
        return cdr_world_refusal(world);
    const cadre_status status = migrate_world(world, schema, options, &world->scratch);
    if (status != CADRE_OK) {
        cdr_error_prefix(&world->scratch, "cannot migrate: ");
        cdr_make_printable(world->scratch.message);
    }
    return cdr_world_leave(world, status, NULL);
}
