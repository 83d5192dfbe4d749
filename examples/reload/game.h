/* All that the host knows of the game. It has none of the game's types, so those may change. */
#ifndef RELOAD_GAME_H
#define RELOAD_GAME_H

#include <cadre/cadre.h>

typedef struct game_api {
    void (*declare)(cadre_schema *schema);
    /* Fills a new world, and gives the player's ship. `textures` counts those that are loaded. */
    cadre_weak (*begin)(cadre_world *world, int *textures);
    /* Spawns another ship from the prefab. */
    cadre_weak (*launch)(cadre_world *world);
    /* Where the ship is, or -1 if it or the texture to draw it with is gone. */
    float (*draw)(cadre_world *world, cadre_weak ship);
} game_api;

#endif
