/* The game, as a shared library. In its second build Motion has gained a field, and there is a new
 * system that uses it. */
#include "game.h"

CADRE_REFS(Ship);

#if BUILD == 1
CADRE_STRUCT(Motion, CADRE_FIELD(float, x), CADRE_FIELD(float, speed));
#else
CADRE_STRUCT(Motion, CADRE_FIELD(float, boost), CADRE_FIELD(float, x), CADRE_FIELD(float, speed));
#endif

CADRE_ARCHETYPE(Ship, CADRE_REQUIRED(Motion, motion));

/* Stands for a handle of the graphics driver's: it can be neither saved nor copied. */
typedef struct Texture {
    int *loaded;
} Texture;

static void unload_texture(void *value)
{
    const Texture *const texture = value;
    if (texture->loaded)
        --*texture->loaded;
}

CADRE_OPAQUE(Texture, .drop = unload_texture);

CADRE_EACH(fly, Ship, CADRE_WRITE(motion))
{
    motion->x += motion->speed;
}

#if BUILD == 2
CADRE_EACH(accelerate, Ship, CADRE_WRITE(motion))
{
    motion->boost += 1;
    motion->x += motion->boost;
}
#endif

static void declare(cadre_schema *schema)
{
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_GLOBAL(schema, Texture, .transient = true);
    CADRE_ADD_SYSTEM(schema, fly);
#if BUILD == 2
    CADRE_ADD_SYSTEM(schema, accelerate);
#endif
}

static cadre_weak untyped(cadre_world *world, ShipRef ship)
{
    return cadre_make_weak(world, CADRE_ARCHETYPE_OF(world, Ship), ship.slot);
}

static cadre_weak begin(cadre_world *world, int *textures)
{
    ++*textures;
    CADRE_GET_GLOBAL(world, Texture)->loaded = textures;
    const ShipRef ship = CADRE_CREATE(world, Ship, .motion = {.speed = 2});
    CADRE_MAKE_PREFAB(world, Ship, ship, "scout");
    return untyped(world, ship);
}

static cadre_weak launch(cadre_world *world)
{
    return untyped(world, CADRE_SPAWN(world, Ship, cadre_prefab_named("scout")));
}

static float draw(cadre_world *world, cadre_weak ship)
{
    const ShipRef found = {cadre_upgrade(world, CADRE_ARCHETYPE_OF(world, Ship), ship)};
    const Motion *const motion = CADRE_GET(world, Ship, motion, found);
    return motion && CADRE_GET_GLOBAL(world, Texture)->loaded ? motion->x : -1;
}

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
    const game_api game = {declare, begin, launch, draw};
