/* The creeps: how they hatch, walk, suffer and die. */
#ifndef COLONY_SWARM_H
#define COLONY_SWARM_H

#include "map.h"

void swarm_add_systems(cadre_schema *schema);

/* Spreads the first creeps over the first half of each road. */
bool swarm_populate(cadre_world *world, const Layout *layout);

#endif
