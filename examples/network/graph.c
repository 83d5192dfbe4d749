#include "graph.h"

#include <stdlib.h>

uint64_t scramble(uint64_t number)
{
    number = (number + 1) * UINT64_C(0x9E3779B97F4A7C15);
    number = (number ^ number >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return number ^ number >> 32;
}

bool graph_add_edge(graph *map, uint32_t from, uint32_t to)
{
    if (map->edge_count == map->edge_capacity) {
        const uint64_t capacity = (uint64_t)map->edge_capacity * 3 / 2 + 1024;
        if (capacity > UINT32_MAX || capacity * sizeof(graph_edge) > PTRDIFF_MAX)
            return false;
        graph_edge *const edges = realloc(map->edges, (size_t)capacity * sizeof *edges);
        if (!edges)
            return false;
        map->edges = edges;
        map->edge_capacity = (uint32_t)capacity;
    }
    map->edges[map->edge_count++] = (graph_edge){from, to};
    return true;
}

bool graph_generate(graph *map, uint32_t side)
{
    *map = (graph){.node_count = side * side, .side = side};
    for (uint32_t node = 1; node <= map->node_count; node++) {
        const bool has_west = (node - 1) % side != 0;
        const bool has_north = node > side;
        /* A crossing loses at most one of its two streets, so each has a way back to the first. */
        const uint64_t roll = has_west && has_north ? scramble(node) % 5 : 2;
        if (has_west && roll != 0 && !graph_add_edge(map, node - 1, node))
            return false;
        if (has_north && roll != 1 && !graph_add_edge(map, node - side, node))
            return false;
    }
    return true;
}

void graph_free(graph *map)
{
    free(map->edges);
    *map = (graph){0};
}
