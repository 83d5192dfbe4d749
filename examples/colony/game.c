#include "game.h"

#include "orders.h"
#include "swarm.h"
#include "towers.h"

enum {
    SORT_TICKS = 4 * TICK_RATE
};

CADRE_SYSTEM(waves, CADRE_WRITE_GLOBAL(Clock, clock), CADRE_READ_GLOBAL(Waves, rules))
{
    if (++clock->tick % at_least_one(rules->ticks) == 0)
        clock->creep_health *= rules->growth;
}

static void declare(cadre_schema *schema, const Base *base, uint32_t creeps)
{
    CADRE_ADD_ARCHETYPE(schema, Waypoint);
    CADRE_ADD_ARCHETYPE(schema, Burrow);
    CADRE_ADD_ARCHETYPE(schema, Creep);
    CADRE_ADD_ARCHETYPE(schema, Tower);
    CADRE_ADD_ARCHETYPE(schema, Shell);
    CADRE_ADD_ARCHETYPE(schema, Spark);
    CADRE_ADD_EVENT(schema, Order);
    CADRE_ADD_EVENT(schema, Blast);
    CADRE_ADD_EVENT(schema, Casualty);
    CADRE_ADD_GLOBAL(schema, Base);
    CADRE_ADD_GLOBAL(schema, Arsenal);
    CADRE_ADD_GLOBAL(schema, Swarm);
    CADRE_ADD_GLOBAL(schema, Waves);
    CADRE_ADD_GLOBAL(schema, Map);
    CADRE_ADD_GLOBAL(schema, Clock, .initial = CADRE_VALUE(Clock, .population = creeps));
    CADRE_ADD_GLOBAL(schema, Colony,
        .initial = CADRE_VALUE(Colony, .walls = base->walls, .credits = base->credits));
    CADRE_ADD_GLOBAL(schema, Plots);
    CADRE_ADD_GLOBAL(schema, Hazards, .transient = true);

    orders_add_systems(schema);
    CADRE_ADD_SYSTEM(schema, waves, .partition = "play");
    towers_add_systems(schema);
    swarm_add_systems(schema);
}

static void take_content(cadre_world *world, const Content *content)
{
    *CADRE_GET_GLOBAL(world, Base) = content->base;
    *CADRE_GET_GLOBAL(world, Arsenal) = content->arsenal;
    *CADRE_GET_GLOBAL(world, Swarm) = content->swarm;
    *CADRE_GET_GLOBAL(world, Waves) = content->waves;
    *CADRE_GET_GLOBAL(world, Map) = content->map;
    map_open_plots(world);

    /* As if these had been the numbers from the start. */
    Clock *clock = CADRE_GET_GLOBAL(world, Clock);
    clock->creep_health = content->swarm.health;
    for (uint32_t past = clock->tick / content->waves.ticks; past > 0; past--)
        clock->creep_health *= content->waves.growth;
    Colony *colony = CADRE_GET_GLOBAL(world, Colony);
    if (colony->walls > content->base.walls)
        colony->walls = content->base.walls;
}

bool game_retune(cadre_world *world, const Content *content)
{
    const bool same_roads = map_same(CADRE_GET_GLOBAL(world, Map), &content->map);
    take_content(world, content);
    Layout layout;
    return same_roads || map_lay(world, &layout);
}

cadre_world *game_create(const Content *content, uint32_t creeps, const cadre_world_desc *desc,
    const cadre_bundle *view)
{
    cadre_schema *schema = cadre_schema_create();
    declare(schema, &content->base, creeps);
    if (view)
        cadre_schema_add_bundle(schema, view);
    cadre_world *world = cadre_world_create(schema, desc, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return NULL;

    take_content(world, content);
    Layout layout;
    if (map_lay(world, &layout) && swarm_populate(world, &layout))
        return world;
    cadre_world_destroy(world);
    return NULL;
}

bool game_step(cadre_world *world)
{
    if (game_lost(world))
        return true;
    /* Creeps are slow, so neighbours stay together in memory for seconds, and with them the cells
     * and pixels that they touch and the ailments that they catch. Targets follow their creeps. */
    if (game_tick(world) % SORT_TICKS == 0 &&
        CADRE_SORT_SPATIAL(world, Creep, position) != CADRE_OK)
        return false;
    return cadre_tick_partition(world, "play") == CADRE_OK;
}

bool game_order(cadre_world *world, Order order)
{
    return game_lost(world) || (CADRE_EMIT(world, Order, order) == CADRE_OK &&
                                   cadre_tick_partition(world, "orders") == CADRE_OK);
}

uint32_t game_tick(cadre_world *world)
{
    return CADRE_GET_GLOBAL(world, Clock)->tick;
}

uint32_t game_wave(cadre_world *world)
{
    return game_tick(world) / at_least_one(CADRE_GET_GLOBAL(world, Waves)->ticks) + 1;
}

bool game_lost(cadre_world *world)
{
    return CADRE_GET_GLOBAL(world, Colony)->walls == 0;
}

uint32_t game_entities(cadre_world *world)
{
    return CADRE_COUNT(world, Waypoint) + CADRE_COUNT(world, Burrow) + CADRE_COUNT(world, Creep) +
           CADRE_COUNT(world, Tower) + CADRE_COUNT(world, Shell) + CADRE_COUNT(world, Spark);
}
