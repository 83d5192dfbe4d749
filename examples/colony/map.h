/* The roads, and the plots between them. */
#ifndef COLONY_MAP_H
#define COLONY_MAP_H

#include "model.h"

enum {
    STEPS_PER_BEND = 8,
    MAX_STEPS = (MAX_BENDS - 1) * STEPS_PER_BEND + 1,
    ROAD_RADIUS = 34,
};

/* What map_lay has made. */
typedef struct Layout {
    WaypointRef waypoints[MAX_ROADS][MAX_STEPS];
    uint8_t road_of[MAX_ROADS * UINT8_MAX]; /* by the number of a burrow */
    uint32_t burrows;
} Layout;

/* How many waypoints it has. */
uint32_t road_steps(const Course *road);

Vec2 road_point(const Course *road, uint32_t step);

Vec2 plot_centre(uint32_t plot);

/* PLOT_COUNT for a point off the field. */
uint32_t plot_at(Vec2 point);

bool map_same(const Map *a, const Map *b);

/* Decides where towers may be built, from the globals Map and Base. */
void map_open_plots(cadre_world *world);

/* Makes the waypoints and burrows of the global Map, in place of any others. Creeps go on towards
 * the new waypoint that is nearest to their goal. */
bool map_lay(cadre_world *world, Layout *layout);

#endif
