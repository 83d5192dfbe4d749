/* The public face of hot reload. */
#include "world/world.h"

static cadre_status rebind_world(cadre_world *world, const char *call, const cadre_schema *schema,
    const cadre_rebind_options *options)
{
    if (!cdr_world_enter(world, call, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world,
        cdr_model_rebind(world->store->model, schema, options, &world->scratch), NULL);
}

cadre_status cadre_rebind(cadre_world *world, const cadre_schema *schema)
{
    return rebind_world(world, __func__, schema, NULL);
}

cadre_status cadre_rebind_with(cadre_world *world, const cadre_schema *schema,
    const cadre_rebind_options *options)
{
    return rebind_world(world, __func__, schema, options);
}
