/* An undirected graph as plain arrays: read from a file, or generated. */
#ifndef GRAPH_H
#define GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Nodes are numbered from 1. */
typedef struct graph_edge {
    uint32_t from, to;
} graph_edge;

/* Zeroed, it is empty. */
typedef struct graph {
    uint32_t node_count, edge_count, edge_capacity;
    graph_edge *edges;
    uint32_t side; /* if not 0, the nodes lie row by row on a square of this side */
} graph;

/* False without memory. */
bool graph_add_edge(graph *map, uint32_t from, uint32_t to);

/* A town of side * side crossings, all connected, with some streets left out. False without
 * memory. */
bool graph_generate(graph *map, uint32_t side);

/* Reads a PACE .gr file; "-" is standard input. On failure it prints the cause. */
bool graph_read(graph *map, const char *path);

void graph_free(graph *map);

/* Scrambles a number: the program's only source of chance. */
uint64_t scramble(uint64_t number);

#endif
