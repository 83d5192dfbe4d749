/* Plays one build of a game's library, and goes on in another whose struct has gained a field.
 *
 *     reload FIRST_BUILD SECOND_BUILD */
#include "game.h"

#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN_LIBRARY(path) LoadLibraryA(path)
#define CLOSE_LIBRARY(library) FreeLibrary(library)
#define FIND_SYMBOL(library, name) (uintptr_t) GetProcAddress(library, name)
#else
#include <dlfcn.h>
#define OPEN_LIBRARY(path) dlopen(path, RTLD_NOW | RTLD_LOCAL)
#define CLOSE_LIBRARY(library) dlclose(library)
#define FIND_SYMBOL(library, name) dlsym(library, name)
#endif

typedef struct build {
    void *library;
    const game_api *game; /* NULL if it could not be loaded */
} build;

static void close_build(build loaded)
{
    if (loaded.library)
        (void)CLOSE_LIBRARY(loaded.library);
}

static build open_build(const char *path)
{
    build loaded = {OPEN_LIBRARY(path), NULL};
    if (loaded.library)
        loaded.game = (const game_api *)FIND_SYMBOL(loaded.library, "game");
    if (!loaded.game) {
        (void)fprintf(stderr, "cannot load a game from %s\n", path);
        close_build(loaded);
    }
    return loaded;
}

static bool print_difference(void *context, const cadre_difference *difference)
{
    (void)context;
    puts(difference->message);
    return true;
}

/* If it fails, the game goes on in the build that is running. */
static bool reload(cadre_world *world, build *running, const char *path)
{
    const build fresh = open_build(path);
    if (!fresh.game)
        return false;
    cadre_schema *const schema = cadre_schema_create();
    fresh.game->declare(schema);
    const cadre_load_options options = {.report = print_difference};
    const cadre_status status = cadre_migrate(world, schema, &options);
    cadre_schema_destroy(schema);

    /* Both builds are loaded during the call, and only one is needed after it. */
    close_build(status == CADRE_OK ? *running : fresh);
    if (status == CADRE_OK)
        *running = fresh;
    return status == CADRE_OK;
}

/* Runs two ticks, and gives where the ship then is. */
static float play(cadre_world *world, const game_api *game, cadre_weak ship)
{
    for (int i = 0; i < 2; i++)
        cadre_tick(world);
    const float x = game->draw(world, ship);
    printf("the ship is at %g\n", (double)x);
    return x;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        (void)fputs("usage: reload FIRST_BUILD SECOND_BUILD\n", stderr);
        return 2;
    }
    build running = open_build(arguments[1]);
    if (!running.game)
        return 1;
    cadre_schema *const schema = cadre_schema_create();
    running.game->declare(schema);
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);

    int textures = 0;
    bool right = world != NULL;
    if (right) {
        const cadre_weak player = running.game->begin(world, &textures);
        right = play(world, running.game, player) == 4 && reload(world, &running, arguments[2]) &&
                textures == 1 && play(world, running.game, player) == 11 &&
                play(world, running.game, running.game->launch(world)) == 7;
    }
    cadre_world_destroy(world);
    close_build(running);
    return right && textures == 0 ? 0 : 1;
}
