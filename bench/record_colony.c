#include "record_colony.h"

#include "../examples/colony/design.h"
#include "../examples/colony/game.h"
#include "../examples/colony/map.h"

enum {
    TOWERS = 18,
    PLENTY = 1000000000
};

/* On the first open plot below a point on a road. */
static bool build_tower(cadre_world *world, uint32_t number)
{
    const Map *map = CADRE_GET_GLOBAL(world, Map);
    const Plots *plots = CADRE_GET_GLOBAL(world, Plots);
    const Course *road = &map->roads[number % map->count];
    const uint32_t place = number / map->count;
    uint32_t plot = plot_at(road_point(road, road_steps(road) * (8 + place) / 20));
    while (plot < PLOT_COUNT && (!plots->open[plot] || plots->towers[plot].slot != 0))
        plot += PLOT_COLUMNS;
    return game_order(world, (Order){plot, (Weapon)(place % WEAPONS), false});
}

cadre_world *colony_create(uint32_t creeps, uint32_t threads)
{
    Design design;
    const cadre_world_desc desc = {.threads = threads};
    cadre_world *world =
        design_open(&design, NULL) ? game_create(&design.content, creeps, &desc, NULL) : NULL;
    design_close(&design);
    if (!world)
        return NULL;
    Colony *colony = CADRE_GET_GLOBAL(world, Colony);
    colony->credits = colony->walls = PLENTY;
    for (uint32_t i = 0; i < TOWERS; i++)
        (void)build_tower(world, i);
    if (CADRE_COUNT(world, Tower) == TOWERS)
        return world;
    cadre_world_destroy(world);
    return NULL;
}

bool colony_play(cadre_world *world, uint32_t ticks, bool upkeep)
{
    if (upkeep && CADRE_UPKEEP_START(world, Creep, CADRE_BY_SPACE(position), 0.25) != CADRE_OK)
        return false;
    for (uint32_t i = 0; i < ticks; i++) {
        if (upkeep ? cadre_tick_partition(world, "play") != CADRE_OK : !game_step(world))
            return false;
    }
    return !game_lost(world);
}
