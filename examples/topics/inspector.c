/* A program with the inspector in it. It ends at once, unless it is given any argument: then it
 * waits, paused, for you to open the address that it prints and to step or run. */
#include <cadre/cadre.h>
#include <cadre/inspector.h>

CADRE_REFS(Ball);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_ARCHETYPE(Ball, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(Vec2, velocity));

CADRE_EACH(fly, Ball, CADRE_WRITE(position), CADRE_WRITE(velocity))
{
    velocity->y -= 0.01F;
    position->x += velocity->x;
    position->y += velocity->y;
}

CADRE_EACH(bounce, Ball, CADRE_READ(position), CADRE_WRITE(velocity))
{
    if (position->y < 0 && velocity->y < 0)
        velocity->y *= -0.9F;
}

static bool play(cadre_world *world, bool wait)
{
    const cadre_inspector_options options = {.allow_changes = true, .paused = wait};
    cadre_inspector *inspector = cadre_inspector_start(world, &options);
    for (int tick = 0; tick < 600; tick++) {
        cadre_inspector_poll(inspector);
        cadre_tick(world);
    }
    cadre_inspector_stop(inspector);
    return cadre_last_error(world)->status == CADRE_OK;
}

int main(int argc, char **argv)
{
    (void)argv;
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ball);
    CADRE_ADD_SYSTEM(schema, fly);
    CADRE_ADD_SYSTEM(schema, bounce);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    for (int i = 0; world && i < 100; i++)
        CADRE_CREATE(world, Ball, .position = {0, (float)i}, .velocity = {0.002F * (float)i, 0});
    const bool good = world && play(world, argc > 1);
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
