/* The public functions of space.h that take a world. */
#include "index/spaces.h"
#include "schema/spaces.h"
#include "schema/subjects.h"
#include "world/world.h"

/* False for a handle that is not of this world. Else `*index` is as from cdr_model_find_space. */
static bool locating_find(const cdr_model *model, cadre_component handle, uint32_t *index,
    cadre_error *error)
{
    bool on_family;
    const uint32_t subject = cdr_subject_of_handle(model, handle, &on_family);
    *index =
        subject != CDR_NONE ? cdr_model_find_space(model, on_family, subject, error) : CDR_NONE;
    return subject != CDR_NONE;
}

const cadre_space_options *cadre_space_describe(const cadre_world *world, cadre_component component)
{
    uint32_t index;
    if (!world || !locating_find(world->store->model, component, &index, NULL) || index == CDR_NONE)
        return NULL;
    return &world->store->model->spaces[index].entry->options;
}

static void locating_share(void *workers, uint32_t count, cdr_crew_task *task, void *job)
{
    cdr_workers_for(workers, count, task, job);
}

const cadre_space *cadre_get_space(cadre_world *world, cadre_component component)
{
    uint32_t index;
    if (!cdr_world_at_rest(world, __func__, component.site))
        return NULL;
    if (!locating_find(world->store->model, component, &index, &world->scratch)) {
        cdr_world_refuse_handle(world, "component", component.id, component.site);
        return NULL;
    }
    if (index == CDR_NONE) {
        (void)cdr_world_report(world, component.site);
        return NULL;
    }
    cadre_space *const space = cdr_spaces_at(world->spaces, index);
    (void)cdr_world_enter_to_read(world, __func__, component.site);
    cdr_spaces_lend(world->spaces,
        (cdr_crew){locating_share, world->workers, cdr_workers_cores(world->workers)});
    const cadre_status status = cdr_space_refresh(space, &world->scratch);
    cdr_spaces_lend(world->spaces, (cdr_crew){0});
    return cdr_world_leave(world, status, component.site) == CADRE_OK ? space : NULL;
}
