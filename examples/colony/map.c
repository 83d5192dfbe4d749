#include "map.h"

#include <float.h>

uint32_t road_steps(const Course *road)
{
    return (road->count - 1) * STEPS_PER_BEND + 1;
}

/* A quadratic B-spline through the first and last bends, and near the others. */
Vec2 road_point(const Course *road, uint32_t step)
{
    const uint32_t bend = (step + STEPS_PER_BEND / 2) / STEPS_PER_BEND;
    const Vec2 b = road->bends[bend];
    Vec2 a = road->bends[bend > 0 ? bend - 1 : 1];
    Vec2 c = road->bends[bend < road->count - 1 ? bend + 1 : bend - 1];
    if (bend == 0)
        a = (Vec2){2 * b.x - c.x, 2 * b.y - c.y};
    if (bend == road->count - 1)
        c = (Vec2){2 * b.x - a.x, 2 * b.y - a.y};

    const float t = (float)((step + STEPS_PER_BEND / 2) % STEPS_PER_BEND) / STEPS_PER_BEND;
    const float before = (1 - t) * (1 - t) / 2, after = t * t / 2, middle = 1 - before - after;
    return (Vec2){
        a.x * before + b.x * middle + c.x * after, a.y * before + b.y * middle + c.y * after};
}

Vec2 plot_centre(uint32_t plot)
{
    const uint32_t column = plot % PLOT_COLUMNS, row = plot / PLOT_COLUMNS;
    return (Vec2){((float)column + 0.5F) * PLOT_SIZE, ((float)row + 0.5F) * PLOT_SIZE};
}

uint32_t plot_at(Vec2 point)
{
    if (!on_field(point))
        return PLOT_COUNT;
    return (uint32_t)point.y / PLOT_SIZE * PLOT_COLUMNS + (uint32_t)point.x / PLOT_SIZE;
}

static void close_plots(Plots *plots, Vec2 centre, float radius)
{
    for (uint32_t plot = 0; plot < PLOT_COUNT; plot++) {
        if (plots->open[plot] && distance_squared(plot_centre(plot), centre) < radius * radius)
            plots->open[plot] = false;
    }
}

bool map_same(const Map *a, const Map *b)
{
    bool same = a->count == b->count;
    for (uint32_t i = 0; i < MAX_ROADS; i++) {
        const Course *left = &a->roads[i], *right = &b->roads[i];
        same &= left->burrows == right->burrows && left->count == right->count;
        for (uint32_t j = 0; j < MAX_BENDS; j++)
            same &= distance_squared(left->bends[j], right->bends[j]) == 0;
    }
    return same;
}

void map_open_plots(cadre_world *world)
{
    const Base *base = CADRE_GET_GLOBAL(world, Base);
    const Map *map = CADRE_GET_GLOBAL(world, Map);
    Plots *plots = CADRE_GET_GLOBAL(world, Plots);
    for (uint32_t plot = 0; plot < PLOT_COUNT; plot++)
        plots->open[plot] = plot_centre(plot).x > base->blight;
    close_plots(plots, base->position, 64);
    for (const Course *road = map->roads; road < map->roads + map->count; road++) {
        for (uint32_t step = 0; step < road_steps(road); step++)
            close_plots(plots, road_point(road, step), ROAD_RADIUS + 10);
    }
}

static bool make_waypoints(cadre_world *world, const Map *map, Layout *layout)
{
    for (uint32_t road = 0; road < map->count; road++) {
        WaypointRef next = {0};
        for (uint32_t step = road_steps(&map->roads[road]); step-- > 0;) {
            next = CADRE_CREATE(world, Waypoint, .position = road_point(&map->roads[road], step),
                .next = next);
            if (next.slot == 0)
                return false;
            layout->waypoints[road][step] = next;
        }
    }
    return true;
}

/* The roads take turns, so that neighbouring numbers lie on different ones. */
static bool dig_burrows(cadre_world *world, const Map *map, Layout *layout)
{
    layout->burrows = 0;
    for (uint32_t turn = 0; turn < UINT8_MAX; turn++) {
        for (uint32_t road = 0; road < map->count; road++) {
            if (turn >= map->roads[road].burrows)
                continue;
            if (CADRE_CREATE(world, Burrow, .road = layout->waypoints[road][0],
                    .number = layout->burrows)
                    .slot == 0)
                return false;
            layout->road_of[layout->burrows++] = (uint8_t)road;
        }
    }
    return true;
}

static WaypointRef nearest_waypoint(const Map *map, const Layout *layout, Vec2 place)
{
    WaypointRef nearest = layout->waypoints[0][0];
    float least = FLT_MAX;
    for (uint32_t road = 0; road < map->count; road++) {
        for (uint32_t step = 0; step < road_steps(&map->roads[road]); step++) {
            const float away = distance_squared(place, road_point(&map->roads[road], step));
            if (away < least) {
                least = away;
                nearest = layout->waypoints[road][step];
            }
        }
    }
    return nearest;
}

/* A deleted waypoint lasts until the flush. Meanwhile its `next` names the one that replaces it. */
static bool redirect_creeps(cadre_world *world, const Map *map, const Layout *layout)
{
    const WaypointList old = CADRE_QUERY(world, Waypoint, CADRE_WITH(deleting));
    for (uint32_t i = 0; i < old.count; i++) {
        const Vec2 place = *CADRE_GET(world, Waypoint, position, old.refs[i]);
        if (CADRE_SET(world, Waypoint, next, old.refs[i], nearest_waypoint(map, layout, place)) !=
            CADRE_OK)
            return false;
    }
    const CreepList creeps = CADRE_QUERY(world, Creep, CADRE_WITH(goal));
    for (uint32_t i = 0; i < creeps.count; i++) {
        const WaypointRef goal = *CADRE_GET(world, Creep, goal, creeps.refs[i]);
        if (goal.slot != 0 && CADRE_SET(world, Creep, goal, creeps.refs[i],
                                  *CADRE_GET(world, Waypoint, next, goal)) != CADRE_OK)
            return false;
    }
    return true;
}

bool map_lay(cadre_world *world, Layout *layout)
{
    const Map *map = CADRE_GET_GLOBAL(world, Map);
    return CADRE_DELETE_ALL(world, Burrow) == CADRE_OK &&
           CADRE_DELETE_ALL(world, Waypoint) == CADRE_OK && make_waypoints(world, map, layout) &&
           dig_burrows(world, map, layout) && redirect_creeps(world, map, layout) &&
           cadre_flush(world) == CADRE_OK;
}
