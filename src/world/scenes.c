/* The hooks that the add-on for scenes stands on. */
#include "refs/refs.h"
#include "state/batch.h"
#include "store/component.h"
#include "types/value.h"
#include "world/world.h"

cadre_status cadre_unstable_admit(cadre_world *world, const char *call, bool writes)
{
    const bool admitted =
        writes ? cdr_world_writable(world, call, NULL) : cdr_world_readable(world, call, NULL);
    return admitted ? CADRE_OK : cdr_world_refusal(world);
}

void cadre_unstable_log(cadre_world *world, const cadre_error *error)
{
    const bool entered =
        cdr_activity_is_rest(world->activity) && cdr_world_enter_to_read(world, __func__, NULL);
    cdr_world_log(&world->desc, error);
    if (entered)
        (void)cdr_world_leave(world, CADRE_OK, NULL);
}

void cadre_unstable_set_error(cadre_world *world, const cadre_error *error)
{
    world->error = *error;
}

size_t cadre_unstable_distance(const char *wanted, const char *candidate)
{
    cdr_nearest nearest = cdr_nearest_to(wanted, strlen(wanted));
    cdr_nearest_offer(&nearest, candidate);
    return nearest.distance;
}

bool cadre_unstable_equal(const cadre_type *type, const void *a, const void *b)
{
    return cdr_value_equal(cdr_type_of(type), a, b);
}

typedef struct scenes_tracing {
    void (*visit)(void *context, const char *archetype, uint32_t *slot);
    void *context;
} scenes_tracing;

static void scenes_traced(void *context, const cdr_link *link, uint32_t *slot)
{
    const scenes_tracing *const tracing = context;
    if (*slot != 0)
        tracing->visit(tracing->context, link->target_name, slot);
}

void cadre_unstable_trace(const cadre_type *type, void *value,
    void (*visit)(void *context, const char *archetype, uint32_t *slot), void *context)
{
    const cdr_link_step step = {CDR_STEP_TRACE, 0, 0, cdr_type_of(type)};
    const char *targets = type->trace ? type->target : NULL;
    for (cdr_name name; cdr_names_next(&targets, &name);) {
        char target[CADRE_MAX_NAME + 1] = {0};
        memcpy(target, name.text, CDR_MIN(name.length, CADRE_MAX_NAME));
        const cdr_link link = {.target_name = target, .steps = &step, .step_count = 1};
        (void)cdr_link_follow(&link, value, scenes_traced, &(scenes_tracing){visit, context});
    }
}

const char *cadre_unstable_alias(const cadre_world *world, uint32_t index)
{
    return world->store->model->archetypes[index].options.alias;
}

const void *cadre_unstable_initial(const cadre_world *world, uint32_t index)
{
    return world->store->model->cells[index].initial;
}

static cdr_component *scenes_isotope(const cadre_world *world, cadre_component handle)
{
    return &world->store->components[cdr_component_index(world->store->model, handle.id)];
}

uint32_t cadre_unstable_unused_key(const cadre_world *world, cadre_component isotope, uint32_t from)
{
    return cdr_key_unused(scenes_isotope(world, isotope), from);
}

void cadre_unstable_forget_key(cadre_world *world, cadre_component isotope, uint32_t key)
{
    cdr_key_forget_name(scenes_isotope(world, isotope), key);
}

static void scenes_log_nothing(void *context, const cadre_error *error)
{
    (void)context;
    (void)error;
}

cadre_world *cadre_unstable_blank(const cadre_world *world, cadre_error *error)
{
    const cadre_world_desc desc = {
        .threads = 1, .allocator = world->desc.allocator, .log = scenes_log_nothing};
    cadre_world *blank;
    return cdr_world_create(world->store->model, &desc, &blank, error) == CADRE_OK ? blank : NULL;
}

cadre_unstable_lease *cadre_unstable_tenancy(cadre_world *world)
{
    return &world->lease;
}

static cadre_status scenes_refusal(const cadre_world *world, cadre_error *error)
{
    *error = *cadre_last_error(world);
    return cdr_world_refusal(world);
}

cadre_status cadre_unstable_place(cadre_world *world, cadre_unstable_batch *batch,
    cadre_error *error)
{
    if (!cdr_world_enter(world, __func__, NULL))
        return scenes_refusal(world, error);
    cadre_status status = cdr_refs_check_host(world->refs, error);
    if (status == CADRE_OK)
        status = cdr_batch_place(world->store, batch, error);
    (void)cdr_world_leave(world, CADRE_OK, NULL);
    return status;
}

cadre_status cadre_unstable_commit(cadre_world *world, cadre_unstable_batch *batch,
    cadre_error *error)
{
    if (!cdr_world_enter(world, __func__, NULL))
        return scenes_refusal(world, error);
    const cadre_status status =
        cdr_batch_commit(world->store, batch, batch->prefabs ? batch->prefabs->store : NULL, error);
    (void)cdr_world_leave(world, CADRE_OK, NULL);
    return status;
}
