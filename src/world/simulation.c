/* The host's side of simulation.h. */
#include "world/world.h"

#include <cadre/simulation.h>

#include <float.h>

cadre_status cadre_set_seed(cadre_world *world, uint64_t seed)
{
    if (!cdr_world_writable(world, __func__, NULL))
        return cdr_world_refusal(world);
    const cdr_store *const store = world->store;
    world->settings.seed = seed;
    if (store->model->seed != CDR_NONE)
        *(uint64_t *)store->cells[store->model->seed].values = seed;
    return CADRE_OK;
}

cadre_status cadre_set_time_step(cadre_world *world, double step)
{
    if (!cdr_world_writable(world, __func__, NULL))
        return cdr_world_refusal(world);
    if (!(step >= -DBL_MAX && step <= DBL_MAX))
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT, "the time step is not finite");
    const cdr_store *const store = world->store;
    world->settings.step = step;
    if (store->model->step != CDR_NONE)
        *(double *)store->cells[store->model->step].values = step;
    return CADRE_OK;
}
