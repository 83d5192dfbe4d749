/* The public face of the schedule: enabling and tuning systems, and describing and watching them.
 */
#include "schedule/schedule.h"
#include "base/file.h"
#include "world/world.h"

#define TIMELINE_DEFAULT_SPANS 65536U
#define TIMELINE_MOST_SPANS 0x80000000U

cadre_status cadre_enable_system(cadre_world *world, const char *name, bool enabled)
{
    if (!cdr_world_writable(world, "cadre_enable_system", NULL))
        return cdr_world_refusal(world);
    if (!name)
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT, "no system was named");
    const uint32_t position = cdr_plan_find(&world->schedule->plan, name, &world->scratch);
    if (position == CDR_NONE)
        return cdr_world_report(world, NULL);
    *world->schedule->turns[position].disabled = !enabled;
    return CADRE_OK;
}

cadre_status cadre_enable_partition(cadre_world *world, const char *partitions, bool enabled)
{
    if (!cdr_world_writable(world, "cadre_enable_partition", NULL))
        return cdr_world_refusal(world);
    cdr_schedule *const schedule = world->schedule;
    if (cdr_plan_choose(&schedule->plan, partitions, schedule->chosen, &world->scratch) != CADRE_OK)
        return cdr_world_report(world, NULL);
    for (uint32_t i = 0; i < schedule->plan.count; i++)
        if (schedule->chosen[i])
            *schedule->turns[i].disabled = !enabled;
    return CADRE_OK;
}

static cadre_status params_find(cadre_world *world, const char *name, const cadre_type *type,
    cdr_cell **cell)
{
    cadre_error *const error = &world->scratch;
    if (!name || !type)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT,
            "the system's name or the type of its parameters is null");
    const cdr_plan *const plan = &world->schedule->plan;
    const uint32_t position = cdr_plan_find(plan, name, error);
    if (position == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (plan->steps[position].system->params == CDR_NONE)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "system '%s' takes no parameters", name);
    *cell = &world->store->cells[plan->steps[position].system->params];
    const cadre_status status = cdr_type_check((*cell)->model->type, type, error);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "the parameters of system '%s': ", name);
    return status;
}

const void *cadre_get_params(cadre_world *world, const char *name, const cadre_type *type,
    const char *site)
{
    cdr_cell *cell;
    if (!cdr_world_readable(world, __func__, site))
        return NULL;
    if (params_find(world, name, type, &cell) == CADRE_OK)
        return cell->values;
    (void)cdr_world_report(world, site);
    return NULL;
}

static cadre_status params_set(cadre_world *world, const char *name, const cadre_type *type,
    const void *value)
{
    cdr_cell *cell;
    CDR_TRY(params_find(world, name, type, &cell));
    if (!value)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "the parameters are null");
    return cdr_cell_set_params(cell, &world->store->allocator, value, &world->scratch);
}

cadre_status cadre_set_params(cadre_world *world, const char *name, const cadre_type *type,
    const void *value, const char *site)
{
    if (!cdr_world_enter(world, __func__, site))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, params_set(world, name, type, value), site);
}

uint32_t cadre_thread_count(const cadre_world *world)
{
    return world ? cdr_workers_count(world->workers) : 0;
}

uint32_t cadre_system_count(const cadre_world *world)
{
    return world ? world->schedule->plan.count : 0;
}

bool cadre_system_find(const cadre_world *world, const char *name, uint32_t *position)
{
    const uint32_t found =
        world && name ? cdr_plan_find(&world->schedule->plan, name, NULL) : CDR_NONE;
    if (found != CDR_NONE && position)
        *position = found;
    return found != CDR_NONE;
}

/* A guard and then the system: NULL if either refuses. */
static const cdr_step *describe_step(cadre_world *world, const char *call, uint32_t position)
{
    if (!cdr_world_readable(world, call, NULL))
        return NULL;
    const cdr_plan *const plan = &world->schedule->plan;
    if (position < plan->count)
        return &plan->steps[position];
    (void)CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT,
        "there is no system at position %u of %u", (unsigned)position, (unsigned)plan->count);
    return NULL;
}

static cadre_archetype describe_owner(const cdr_model *model, uint32_t archetype, uint32_t family)
{
    return family != CDR_NONE ? (cadre_archetype){model->families[family].id, NULL}
                              : cdr_archetype_handle(model, archetype, NULL);
}

cadre_system_info cadre_system_describe(cadre_world *world, uint32_t position)
{
    const cdr_step *const step = describe_step(world, __func__, position);
    if (!step)
        return (cadre_system_info){0};
    const cdr_schedule *const schedule = world->schedule;
    const cdr_run_times *const timing = &schedule->timings[position];
    return (cadre_system_info){.name = step->system->name,
        .partition = step->system->options->partition,
        .enabled = !*schedule->turns[position].disabled,
        .pinned = step->pinned,
        .splits = cdr_runner_splits(schedule->turns[position].runner),
        .rows = timing->rows,
        .runs = timing->runs,
        .last_nanoseconds = timing->last,
        .longest_nanoseconds = timing->longest,
        .total_nanoseconds = timing->total,
        .archetype =
            describe_owner(world->store->model, step->system->archetype, step->system->family),
        .options = step->system->options};
}

static cadre_term_info describe_term(const cdr_model *model, const cdr_term_model *term)
{
    cadre_term_info info = {.kind = term->desc->kind,
        .kind_name = term->kind->name,
        .writes = term->kind->writes != 0,
        .archetype = describe_owner(model, term->archetype, term->family),
        .component = cdr_component_handle(model, term->component, NULL),
        .key = term->key,
        .cell = term->cell};
    if (term->component != CDR_NONE) {
        const cdr_component_model *const component = &model->components[term->component];
        info.keyed = component->isotope && !term->kind->all_keys;
        info.field = term->link != CDR_NONE ? component->links.items[term->link].path : NULL;
        info.type = component->desc.type;
    } else if (term->shared != CDR_NONE) {
        /* A member that has the component tells its key, its field and its type. */
        for (uint32_t i = 0; i < term->term_count; i++) {
            if (term->terms[i].component != CDR_NONE)
                info = describe_term(model, &term->terms[i]);
        }
        info.archetype = describe_owner(model, CDR_NONE, term->family);
        info.component = (cadre_component){model->shared[term->shared].id, NULL};
        info.type = model->shared[term->shared].desc.type;
    } else if (term->cell != CDR_NONE || term->kind->subject == CDR_ON_PARAMS) {
        info.type = term->desc->type;
    }
    return info;
}

typedef struct describe_listing {
    const cdr_model *model;
    cadre_term_info *items;
    uint32_t capacity, count;
    bool in_condition;
} describe_listing;

/* Whether it is on what one archetype of several lacks, or on a member that cannot match. */
static bool describe_is_vacant(const cdr_term_model *term)
{
    const cdr_subject subject = term->kind->subject;
    if (term->family != CDR_NONE)
        return false;
    if (subject == CDR_ON_OWN_ROW || subject == CDR_ON_COMPONENT)
        return term->component == CDR_NONE;
    return subject == CDR_ON_MATCHES && term->archetype == CDR_NONE;
}

static void describe_terms(describe_listing *listing, const cdr_term_model *terms, uint32_t count,
    uint32_t depth)
{
    for (uint32_t i = 0; i < count; i++) {
        if (describe_is_vacant(&terms[i]))
            continue;
        if (listing->count < listing->capacity) {
            cadre_term_info *const info = &listing->items[listing->count];
            *info = describe_term(listing->model, &terms[i]);
            info->depth = depth;
            info->in_condition = listing->in_condition;
        }
        listing->count++;
        describe_terms(listing, terms[i].terms, terms[i].term_count, depth + 1);
    }
}

uint32_t cadre_system_terms(cadre_world *world, uint32_t position, cadre_term_info *terms,
    uint32_t capacity)
{
    const cdr_step *const step = describe_step(world, __func__, position);
    if (!step)
        return 0;
    describe_listing listing = {world->store->model, terms, terms ? capacity : 0, 0, false};
    const cdr_system_model *system = step->system;
    describe_terms(&listing, system->terms, system->desc->term_count, 0);
    if (system->condition != CDR_NONE) {
        system = &listing.model->systems[system->condition];
        listing.in_condition = true;
        describe_terms(&listing, system->terms, system->desc->term_count, 0);
    }
    return listing.count;
}

cadre_status cadre_set_profiler(cadre_world *world, const cadre_profiler *profiler)
{
    if (!cdr_world_writable(world, "cadre_set_profiler", NULL))
        return cdr_world_refusal(world);
    cdr_schedule_watch(world->schedule, profiler ? *profiler : (cadre_profiler){0},
        world->schedule->timeline);
    return CADRE_OK;
}

cadre_status cadre_timeline_start(cadre_world *world, uint32_t max_spans)
{
    if (!cdr_world_writable(world, "cadre_timeline_start", NULL))
        return cdr_world_refusal(world);
    if (max_spans > TIMELINE_MOST_SPANS)
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_LIMIT,
            "a timeline holds at most %u spans, not %u", TIMELINE_MOST_SPANS, (unsigned)max_spans);
    cdr_timeline *const timeline = cdr_timeline_create(&world->store->allocator,
        max_spans ? max_spans : TIMELINE_DEFAULT_SPANS);
    if (!timeline)
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_MEMORY,
            "out of memory while starting a timeline");
    cdr_schedule_watch(world->schedule, world->schedule->profiler, timeline);
    return CADRE_OK;
}

cadre_status cadre_timeline_stop(cadre_world *world)
{
    if (!cdr_world_writable(world, "cadre_timeline_stop", NULL))
        return cdr_world_refusal(world);
    cdr_schedule_watch(world->schedule, world->schedule->profiler, NULL);
    return CADRE_OK;
}

/* Something that can be written out. It writes its failure to the world's scratch error. */
typedef cadre_status export_function(cadre_world *world, const cadre_writer *writer);

static cadre_status export_timeline(cadre_world *world, const cadre_writer *writer)
{
    const cdr_schedule *const schedule = world->schedule;
    if (!schedule->timeline)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "there is no timeline; cadre_timeline_start begins one");
    if (!cdr_timeline_export(schedule->timeline, &schedule->plan, cdr_workers_count(world->workers),
            writer))
        return CDR_FAIL(&world->scratch, CADRE_ERROR_IO, "the writer did not take the timeline");
    return CADRE_OK;
}

static cadre_status export_plan(cadre_world *world, const cadre_writer *writer)
{
    if (!cdr_plan_draw(&world->schedule->plan, writer))
        return CDR_FAIL(&world->scratch, CADRE_ERROR_IO, "the writer did not take the plan");
    return CADRE_OK;
}

static cadre_status export_to_writer(cadre_world *world, const char *call,
    export_function *function, const cadre_writer *writer)
{
    if (!cdr_world_enter_to_read(world, call, NULL))
        return cdr_world_refusal(world);
    if (!writer || !writer->write)
        return cdr_world_leave(world,
            CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "%s needs a writer", call), NULL);
    return cdr_world_leave(world, function(world, writer), NULL);
}

static cadre_status export_replace(cadre_world *world, export_function *function, const char *path)
{
    if (!path)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "the path is NULL");
    cdr_file *file = NULL;
    CDR_TRY(cdr_file_create(&world->store->allocator, path, &file, &world->scratch));
    const cadre_writer writer = cdr_file_writer(file);
    return cdr_file_finish(file, function(world, &writer), &world->scratch);
}

static cadre_status export_to_file(cadre_world *world, const char *call, export_function *function,
    const char *path)
{
    if (!cdr_world_enter_to_read(world, call, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, export_replace(world, function, path), NULL);
}

cadre_status cadre_timeline_save_to(cadre_world *world, const cadre_writer *writer)
{
    return export_to_writer(world, "cadre_timeline_save_to", export_timeline, writer);
}

cadre_status cadre_timeline_save(cadre_world *world, const char *path)
{
    return export_to_file(world, "cadre_timeline_save", export_timeline, path);
}

cadre_status cadre_plan_save_to(cadre_world *world, const cadre_writer *writer)
{
    return export_to_writer(world, "cadre_plan_save_to", export_plan, writer);
}

cadre_status cadre_plan_save(cadre_world *world, const char *path)
{
    return export_to_file(world, "cadre_plan_save", export_plan, path);
}
