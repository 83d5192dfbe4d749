/* The roads, and the plots between them. */
#ifndef COLONY_MAP_H
#define COLONY_MAP_H

#include "model.h"

enum {
    ROADS = 3,
    ROAD_STEPS = 81, /* waypoints on each road */
    ROAD_RADIUS = 34,
    BLIGHT_WIDTH = 11 * PLOT_SIZE, /* nothing can be built this near the burrows */
    COLONY_X = 888,
    COLONY_Y = 336,
};

Vec2 road_point(uint32_t road, uint32_t step);

Vec2 plot_centre(uint32_t plot);

/* PLOT_COUNT for a point off the field. */
uint32_t plot_at(Vec2 point);

/* Creates the waypoints, which it stores in `roads`, and opens the plots. */
bool map_populate(cadre_world *world, WaypointRef roads[ROADS][ROAD_STEPS]);

#endif
