/* Writing a scene, and the JSON Schema of scenes. */
#include "check.h"

#include <cadre/scene.h>

CADRE_REFS(Tree);
CADRE_ARCHETYPE(Tree, CADRE_REQUIRED(int32_t, height));

static cadre_world *make_forest(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Tree);
    return make_world(schema, 1, NULL);
}

static bool count_bytes(void *context, const void *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)context += size;
    return true;
}

int main(void)
{
    cadre_world *world = make_forest(), *copy = make_forest();
    const cadre_entity tree = {
        CADRE_ARCHETYPE_OF(world, Tree), CADRE_CREATE(world, Tree, .height = 7).slot};
    CHECK_OK(cadre_scene_write(world, "forest.yaml", NULL));
    cadre_scene *scene = cadre_scene_load(copy, "forest.yaml");
    CHECK(scene && cadre_digest(copy) == cadre_digest(world));

    size_t size = 0;
    const cadre_writer writer = {count_bytes, &size};
    const cadre_scene_write_options selected = {.entities = &tree, .entity_count = 1};
    CHECK_OK(cadre_scene_write_to(world, &writer, &selected));
    CHECK(size > 0);

    const cadre_scene_write_options named = {.names = scene, .include = "forest.yaml"};
    CHECK_OK(CADRE_DELETE_ALL(copy, Tree));
    CHECK_OK(cadre_scene_write(copy, "glade.yaml", &named));
    cadre_scene_destroy(cadre_scene_load(copy, "glade.yaml"));
    CHECK_EQ(CADRE_COUNT(copy, Tree), 1);

    size = 0;
    CHECK_OK(cadre_scene_write_schema(world, "forest.json"));
    CHECK_OK(cadre_scene_write_schema_to(world, &writer));
    CHECK(size > 0);
    cadre_scene_destroy(scene);
    cadre_world_destroy(copy);
    cadre_world_destroy(world);
    return 0;
}
