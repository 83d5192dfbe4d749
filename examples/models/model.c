#include "model.h"

#include <stdio.h>

cadre_world *model_start(const model *chosen, const model_settings *settings)
{
    cadre_schema *schema = cadre_schema_create();
    chosen->declare(schema, settings);
    const cadre_world_desc desc = {.threads = settings->threads};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return NULL;
    cadre_set_seed(world, settings->seed);
    cadre_random dice = cadre_random_make(settings->seed);
    if (chosen->populate(world, settings, &dice) && cadre_last_error(world)->status == CADRE_OK)
        return world;
    /* The world has logged any failure of its own. */
    if (cadre_last_error(world)->status == CADRE_OK)
        fprintf(stderr, "out of memory while setting up %s\n", chosen->name);
    cadre_world_destroy(world);
    return NULL;
}
