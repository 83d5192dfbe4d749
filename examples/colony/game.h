/* A game is a world. Every function reports its failures through the world's log. */
#ifndef COLONY_GAME_H
#define COLONY_GAME_H

#include "model.h"

/* A new game, or NULL. `view` may add systems that draw, in a partition of their own. */
cadre_world *game_create(const Content *content, uint32_t creeps, const cadre_world_desc *desc,
    const cadre_bundle *view);

/* Gives a game this content. A rewind or a load brings back that of its time, so call it after
 * those too; with the same content it changes nothing. */
bool game_retune(cadre_world *world, const Content *content);

/* Runs one tick, unless the game is lost. */
bool game_step(cadre_world *world);

/* Carries out an order at once, so that the player can build during a pause. */
bool game_order(cadre_world *world, Order order);

uint32_t game_tick(cadre_world *world);

uint32_t game_wave(cadre_world *world);

bool game_lost(cadre_world *world);

uint32_t game_entities(cadre_world *world);

#endif
