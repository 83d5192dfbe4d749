#include "map.h"

enum {
    BENDS = 11,
    STEPS_PER_BEND = (ROAD_STEPS - 1) / (BENDS - 1)
};

/* clang-format off */
static const Vec2 bends[ROADS][BENDS] = {
    {{44, 110}, {140, 50}, {240, 90}, {290, 200}, {400, 190}, {440, 70},
     {570, 50}, {650, 160}, {770, 70}, {900, 150}, {COLONY_X, COLONY_Y}},
    {{44, 336}, {120, 240}, {200, 320}, {270, 420}, {380, 370}, {480, 290},
     {580, 290}, {610, 410}, {720, 420}, {760, 300}, {COLONY_X, COLONY_Y}},
    {{44, 560}, {120, 460}, {190, 560}, {280, 640}, {390, 590}, {470, 480},
     {560, 580}, {670, 640}, {780, 570}, {900, 530}, {COLONY_X, COLONY_Y}},
};
/* clang-format on */

/* A quadratic B-spline through the first and last bends, and near the others. */
Vec2 road_point(uint32_t road, uint32_t step)
{
    const uint32_t bend = (step + STEPS_PER_BEND / 2) / STEPS_PER_BEND;
    const Vec2 b = bends[road][bend];
    Vec2 a = bends[road][bend > 0 ? bend - 1 : 1];
    Vec2 c = bends[road][bend < BENDS - 1 ? bend + 1 : bend - 1];
    if (bend == 0)
        a = (Vec2){2 * b.x - c.x, 2 * b.y - c.y};
    if (bend == BENDS - 1)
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

bool map_populate(cadre_world *world, WaypointRef roads[ROADS][ROAD_STEPS])
{
    Plots *plots = CADRE_GET_GLOBAL(world, Plots);
    for (uint32_t plot = 0; plot < PLOT_COUNT; plot++)
        plots->open[plot] = plot_centre(plot).x > BLIGHT_WIDTH;
    close_plots(plots, (Vec2){COLONY_X, COLONY_Y}, 64);

    for (uint32_t road = 0; road < ROADS; road++) {
        WaypointRef next = {0};
        for (uint32_t step = ROAD_STEPS; step-- > 0;) {
            const Vec2 point = road_point(road, step);
            next = CADRE_CREATE(world, Waypoint, .position = point, .next = next);
            if (next.slot == 0)
                return false;
            roads[road][step] = next;
            close_plots(plots, point, ROAD_RADIUS + 10);
        }
    }
    return true;
}
