/* Loading, reloading and unloading a scene. */
#include "check.h"

#include <cadre/scene.h>

CADRE_REFS(Lamp);
CADRE_ARCHETYPE(Lamp, CADRE_REQUIRED(int32_t, watts));

static const char *text = "entities: {porch: {$is: Lamp, watts: 40}}";

static bool read_text(void *context, const char *path, const cadre_writer *to)
{
    (void)context;
    return strcmp(path, "lamps.yaml") == 0 && to->write(to->context, text, strlen(text));
}

static void keep_line(void *context, const cadre_scene_error *error)
{
    CHECK(error->status == CADRE_ERROR_UNKNOWN && error->column == 12);
    CHECK_CONTAINS(error->message, error->file);
    *(uint32_t *)context = error->line;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Lamp);
    cadre_world *const world = make_world(schema, 1, NULL);
    uint32_t line = 0;
    const cadre_scene_options options = {.read = read_text, .report = keep_line, .context = &line};
    CHECK(!cadre_scene_load(world, "there is no such file"));
    CHECK_OK(cadre_scene_check(world, "lamps.yaml", &options));

    cadre_scene *const scene = cadre_scene_load_with(world, "lamps.yaml", &options);
    const LampRef porch = CADRE_SCENE_FIND(scene, Lamp, "porch");
    CHECK_EQ(cadre_scene_find(scene, "Lamp", "porch").slot, porch.slot);
    CHECK_CONTAINS(cadre_scene_file_at(scene, 0), "lamps.yaml");
    text = "entities: {porch: {$is: Lamp, watts: 60}}";
    CHECK(!cadre_scene_changed(scene) && cadre_scene_changed(scene));
    CHECK_OK(cadre_scene_adopt(scene));
    CHECK_OK(cadre_scene_reload(scene));
    CHECK_EQ(*CADRE_GET(world, Lamp, watts, porch), 60);
    CHECK_EQ(cadre_scene_reload_memory(scene, "entities: [Lump]", 16), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(line, 1);

    cadre_scene_destroy(cadre_scene_load_memory(world, "more", "entities: [Lamp]", 16, NULL));
    CHECK_OK(cadre_scene_unload(scene));
    CHECK_EQ(CADRE_COUNT(world, Lamp), 1);
    cadre_world_destroy(world);
    cadre_scene_destroy(scene);
    return 0;
}
