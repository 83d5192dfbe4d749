/* The public check for order-free models. */
#include "schema/hazards.h"
#include "world/world.h"

cadre_status cadre_check_order_free(cadre_world *world, cadre_hazard *hazards, uint32_t capacity,
    uint32_t *count)
{
    if (!cdr_world_readable(world, __func__, NULL))
        return cdr_world_refusal(world);
    if (!count || (!hazards && capacity != 0))
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT, "%s needs %s", __func__,
            count ? "an array for that capacity" : "a place for the count");
    *count = cdr_model_list_hazards(world->store->model, hazards, capacity);
    return CADRE_OK;
}
