/* The quest, with its opening from the scene file that is the argument. It prints what quest.c
 * does, and then the world as it ends, as a scene. */
#define main quest_in_c
#include "quest.c" /* NOLINT(bugprone-suspicious-include): for its archetypes and systems */
#undef main

#include <cadre/scene.h>

static cadre_world *make_world(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_ARCHETYPE(schema, Crate);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_ARCHETYPE(schema, Brain);
    CADRE_ADD_FAMILY(schema, Target);
    CADRE_ADD_EVENT(schema, Bitten, .for_host = true);
    CADRE_ADD_SYSTEM(schema, seethe);
    CADRE_ADD_SYSTEM(schema, bite);
    CADRE_ADD_SYSTEM(schema, bury);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    return world;
}

static bool print(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size;
}

static bool play(cadre_world *world, const cadre_scene *scene)
{
    printf("The digest is %016llx\n", (unsigned long long)cadre_digest(world));
    for (int i = 0; i < 5; i++)
        if (cadre_tick(world) != CADRE_OK)
            return false;

    uint32_t bites;
    (void)CADRE_TAKE_EVENTS(world, Bitten, &bites);
    printf("%u bites, %u hero, %u crates, %u wolves, %u brains\n", bites, CADRE_COUNT(world, Hero),
        CADRE_COUNT(world, Crate), CADRE_COUNT(world, Wolf), CADRE_COUNT(world, Brain));

    const cadre_writer output = {print, stdout};
    const cadre_scene_write_options options = {.names = scene};
    return cadre_scene_write_to(world, &output, &options) == CADRE_OK;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: quest_scene FILE\n", stderr);
        return 2;
    }
    cadre_world *world = make_world();
    cadre_scene *scene = world ? cadre_scene_load(world, argv[1]) : NULL;
    const bool played = scene && play(world, scene);
    cadre_scene_destroy(scene);
    cadre_world_destroy(world);
    return !played;
}
