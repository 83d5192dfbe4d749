#include "simulation.h"

#include <cadre/cadre.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_LITRES 1000000

CADRE_REFS(Node, Edge);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

/* An edge carries 1 / 2^narrowness of the difference in level between its ends each tick. */
CADRE_STRUCT(Pipes, CADRE_FIELD(uint32_t, narrowness));

/* Water is counted in whole litres, so it is conserved exactly, and sums have no order. */
CADRE_ARCHETYPE(Node, CADRE_REQUIRED(uint32_t, number), CADRE_REQUIRED(int32_t, level),
    CADRE_REQUIRED(uint32_t, soaked), /* 0 until the flood comes; then it counts the ticks */
    CADRE_OPTIONAL(Vec2, position));

CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(NodeRef, from, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(NodeRef, to, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(int32_t, flow),
    CADRE_REQUIRED(uint32_t, spills));

/* Touches only its own row: it is split across threads, and its loop is vectorised. */
CADRE_EACH(soak, Node, CADRE_WRITE(soaked))
{
    *soaked += *soaked != 0;
}

/* Reads other entities but writes only its own row, so it is split too. */
CADRE_EACH(measure, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(flow),
    CADRE_LOOKUP(Node, level, levels), CADRE_READ_GLOBAL(Pipes, pipes))
{
    const int32_t drop = CADRE_AT(levels, *from) - CADRE_AT(levels, *to);
    const int32_t amount = abs(drop) >> pipes->narrowness;
    *flow = drop < 0 ? -amount : amount;
}

CADRE_EACH(watch, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(spills),
    CADRE_LOOKUP(Node, soaked, soaked))
{
    *spills = (CADRE_AT(soaked, *from) == 0) != (CADRE_AT(soaked, *to) == 0);
}

/* These two change other entities, by sending to them, so even they are split. */
CADRE_EACH(pour, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_READ(flow),
    CADRE_SUM_INTO(Node, level, levels))
{
    CADRE_SEND(levels, *from, -*flow);
    CADRE_SEND(levels, *to, *flow);
}

CADRE_EACH(flood, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_READ(spills),
    CADRE_MAX_INTO(Node, soaked, soaked))
{
    if (!*spills)
        return;
    CADRE_SEND(soaked, *from, 1);
    CADRE_SEND(soaked, *to, 1);
}

static cadre_world *create_world(uint32_t threads)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_ARCHETYPE(schema, Edge);
    CADRE_ADD_GLOBAL(schema, Pipes);
    CADRE_ADD_SYSTEM(schema, soak);
    CADRE_ADD_SYSTEM(schema, measure);
    CADRE_ADD_SYSTEM(schema, watch);
    CADRE_ADD_SYSTEM(schema, pour);
    CADRE_ADD_SYSTEM(schema, flood);
    const cadre_world_desc desc = {.threads = threads};
    cadre_world *world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    return world;
}

/* Fills `order` with the numbers below `count`. */
static void deal(uint32_t *order, uint32_t count, bool shuffle)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = shuffle ? (uint32_t)(scramble((uint64_t)count + i) % (i + 1)) : i;
        order[i] = order[place];
        order[place] = i;
    }
}

/* Stores each node's reference under its number. */
static bool create_nodes(cadre_world *world, const graph *map, const uint32_t *order, NodeRef *refs)
{
    for (uint32_t i = 0; i < map->node_count; i++) {
        const uint32_t number = order[i] + 1;
        refs[number] = CADRE_CREATE(world, Node, .number = number,
            .level = (int32_t)(scramble(number) % MOST_LITRES), .soaked = number == 1);
        if (refs[number].slot == 0)
            return false;
        if (map->side == 0)
            continue;
        const uint32_t row = order[i] / map->side;
        const Vec2 position = {(float)(order[i] % map->side), (float)row};
        if (CADRE_SET(world, Node, position, refs[number], position) != CADRE_OK)
            return false;
    }
    return true;
}

static bool create_edges(cadre_world *world, const graph *map, const uint32_t *order,
    const NodeRef *refs)
{
    for (uint32_t i = 0; i < map->edge_count; i++) {
        const graph_edge edge = map->edges[order[i]];
        if (CADRE_CREATE(world, Edge, .from = refs[edge.from], .to = refs[edge.to]).slot == 0)
            return false;
    }
    return true;
}

/* Narrow enough that no node can give away more than it has. `degrees` is zeroed. */
static uint32_t choose_narrowness(const graph *map, uint32_t *degrees)
{
    uint32_t narrowness = 1;
    for (uint32_t i = 0; i < map->edge_count; i++) {
        const uint32_t from = ++degrees[map->edges[i].from - 1];
        const uint32_t to = ++degrees[map->edges[i].to - 1];
        if (narrowness < 31 && (from | to) >> narrowness != 0)
            narrowness++;
    }
    return narrowness;
}

static bool populate(cadre_world *world, const graph *map, bool shuffle)
{
    const size_t most = map->node_count > map->edge_count ? map->node_count : map->edge_count;
    uint32_t *const scratch = calloc(most + 1, sizeof *scratch);
    NodeRef *const refs = calloc((size_t)map->node_count + 1, sizeof *refs);
    if (!scratch || !refs)
        fputs("out of memory while building the network\n", stderr);
    bool built = scratch && refs && CADRE_RESERVE(world, Node, map->node_count) == CADRE_OK &&
                 CADRE_RESERVE(world, Edge, map->edge_count) == CADRE_OK;
    if (built) {
        CADRE_GET_GLOBAL(world, Pipes)->narrowness = choose_narrowness(map, scratch);
        deal(scratch, map->node_count, shuffle);
        built = create_nodes(world, map, scratch, refs);
        deal(scratch, map->edge_count, shuffle);
        built = built && create_edges(world, map, scratch, refs);
    }
    free(refs);
    free(scratch);
    return built;
}

cadre_world *simulation_create(const graph *map, uint32_t threads, bool shuffle)
{
    cadre_world *world = create_world(threads);
    if (world && populate(world, map, shuffle))
        return world;
    cadre_world_destroy(world);
    return NULL;
}

cadre_status simulation_delete_every(cadre_world *world, uint32_t step)
{
    const NodeList nodes = CADRE_QUERY(world, Node, CADRE_WITH(number));
    for (uint32_t i = 0; i < nodes.count; i++)
        if (*CADRE_GET(world, Node, number, nodes.refs[i]) % step == 0)
            CADRE_DELETE(world, Node, nodes.refs[i]);
    return cadre_flush(world);
}

cadre_status simulation_arrange(cadre_world *world)
{
    const bool placed = CADRE_QUERY(world, Node, CADRE_WITH(position)).count != 0;
    const cadre_status status = placed
                                    ? CADRE_SORT_SPATIAL(world, Node, position)
                                    : CADRE_SORT(world, Node, CADRE_BY_NEIGHBOURS(Edge, from, to));
    return status == CADRE_OK ? CADRE_SORT_BY_REF(world, Edge, from) : status;
}

census simulation_census(cadre_world *world)
{
    census counted = {.nodes = CADRE_COUNT(world, Node), .edges = CADRE_COUNT(world, Edge)};
    uint32_t longest = 0;
    uint32_t shortest = UINT32_MAX;
    const NodeList nodes = CADRE_QUERY(world, Node, CADRE_WITH(number));
    for (uint32_t i = 0; i < nodes.count; i++) {
        const uint32_t number = *CADRE_GET(world, Node, number, nodes.refs[i]);
        const uint32_t level = (uint32_t)*CADRE_GET(world, Node, level, nodes.refs[i]);
        const uint32_t soaked = *CADRE_GET(world, Node, soaked, nodes.refs[i]);
        counted.litres += level;
        counted.checksum += scramble(scramble((uint64_t)number << 32 | level) ^ soaked);
        if (soaked != 0) {
            counted.reached++;
            longest = soaked > longest ? soaked : longest;
            shortest = soaked < shortest ? soaked : shortest;
        }
    }
    counted.farthest = counted.reached != 0 ? longest - shortest : 0;
    return counted;
}
