/* The simulation: nodes and edges as entities, and the systems that run on them. */
#ifndef SIMULATION_H
#define SIMULATION_H

#include "graph.h"

#include <cadre/world.h>

/* None of it depends on the order of the entities, or on the threads. */
typedef struct census {
    uint32_t nodes, edges;
    uint32_t reached;  /* nodes that the flood has come to, node 1 included */
    uint32_t farthest; /* hops to the last of them */
    uint64_t litres;
    uint64_t checksum; /* of each node's number, level and time under water */
} census;

/* The functions that can fail leave it to the world's log to say why. */

/* A world with the graph in it, or NULL. */
cadre_world *simulation_create(const graph *map, uint32_t threads, bool shuffle);

/* Deletes the nodes whose number divides by `step`. Their edges go with them. */
cadre_status simulation_delete_every(cadre_world *world, uint32_t step);

/* Brings neighbouring nodes together, by position if they have one, and edges into their order. */
cadre_status simulation_arrange(cadre_world *world);

census simulation_census(cadre_world *world);

#endif
