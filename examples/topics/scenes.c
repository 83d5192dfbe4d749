/* A level comes from a file, and takes a designer's change while the game runs. */
#include <cadre/scene.h>
#include <stdio.h>

CADRE_REFS(Hero);
CADRE_ARCHETYPE(Hero, CADRE_GIVEN(int32_t, health), CADRE_REQUIRED(float, speed));

/* Stands in for the designer's editor. */
static bool save_level(const char *hero)
{
    FILE *const file = fopen("level.yaml", "w");
    if (file)
        (void)fprintf(file, "entities:\n  hero: {$is: Hero, %s}\n", hero);
    return file && fclose(file) == 0;
}

static void show_error(void *context, const cadre_scene_error *error)
{
    ++*(int *)context;
    puts(error->message); /* level.yaml:2:34: Hero has no component 'sped'; did you mean 'speed'? */
}

static void frame(cadre_world *world, cadre_scene *scene)
{
    if (cadre_scene_changed(scene))
        cadre_scene_reload(scene); /* a file with errors changes nothing */
    cadre_tick(world);
}

static bool play(cadre_world *world)
{
    cadre_scene *const scene = cadre_scene_load(world, "level.yaml");
    if (!scene)
        return false; /* each error has been logged */
    const HeroRef hero = CADRE_SCENE_FIND(scene, Hero, "hero");

    CADRE_SET(world, Hero, health, hero, 40);
    bool good = save_level("health: 100, speed: 3");
    for (int i = 0; i < 2; i++)
        frame(world, scene);
    good &=
        *CADRE_GET(world, Hero, speed, hero) == 3 && *CADRE_GET(world, Hero, health, hero) == 40;

    good &= cadre_scene_unload(scene) == CADRE_OK && CADRE_COUNT(world, Hero) == 0;
    cadre_scene_destroy(scene);
    return good;
}

static bool finds_the_slip(cadre_world *world)
{
    int errors = 0;
    const cadre_scene_options options = {.report = show_error, .context = &errors};
    return cadre_scene_check(world, "level.yaml", &options) != CADRE_OK && errors == 1;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    const bool good = world && save_level("health: 100, speed: 2") && play(world) &&
                      save_level("health: 100, sped: 3") && finds_the_slip(world);
    cadre_world_destroy(world);
    (void)remove("level.yaml");
    return good ? 0 : 1;
}
