/* The colony of examples/colony, as a game that is never lost. */
#ifndef BENCH_RECORD_COLONY_H
#define BENCH_RECORD_COLONY_H

#include <cadre/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* With 18 towers along the roads; or NULL. */
cadre_world *colony_create(uint32_t creeps, uint32_t threads);

/* The game sorts its creeps between ticks. With `upkeep`, a rule of upkeep does that instead. */
bool colony_play(cadre_world *world, uint32_t ticks, bool upkeep);

#ifdef __cplusplus
}
#endif

#endif
