/* A user's program that calls into each add-on. */
#include <cadre/inspector.h>
#include <cadre/record.h>
#include <cadre/scene.h>

#include <stdio.h>

CADRE_REFS(Tank);
CADRE_ARCHETYPE(Tank, CADRE_REQUIRED(int32_t, litres));

int main(void)
{
    static const char text[] = "entities: {first: {$is: Tank, litres: 7}}";
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Tank);
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_scene *const scene = cadre_scene_load_memory(world, "tanks", text, sizeof text - 1, NULL);
    cadre_recorder *const recorder = cadre_recorder_start(world, NULL, NULL);
    const cadre_inspector_options options = {.quiet = true};
    cadre_inspector *const inspector = cadre_inspector_start(world, &options);
    const bool good = scene && recorder && inspector && cadre_inspector_poll(inspector) &&
                      cadre_tick(world) == CADRE_OK;
    if (good)
        printf("%d litres, %d tick\n",
            *CADRE_GET(world, Tank, litres, CADRE_SCENE_FIND(scene, Tank, "first")),
            (int)cadre_recording_describe(cadre_recorder_recording(recorder)).last_tick);
    cadre_inspector_stop(inspector);
    cadre_recorder_stop(recorder);
    cadre_scene_destroy(scene);
    cadre_world_destroy(world);
    cadre_schema_destroy(schema);
    return good ? 0 : 1;
}
