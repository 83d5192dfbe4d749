#include "map.h"
#include "view.h"

static void draw_roads(Canvas *canvas, float radius, uint32_t colour)
{
    for (uint32_t road = 0; road < ROADS; road++) {
        for (uint32_t step = 0; step + 1 < ROAD_STEPS; step++) {
            const Vec2 a = road_point(road, step), b = road_point(road, step + 1);
            fill_disc(canvas, a, radius, colour);
            fill_disc(canvas, (Vec2){(a.x + b.x) / 2, (a.y + b.y) / 2}, radius, colour);
        }
    }
}

void terrain_draw(Canvas *canvas)
{
    fill_box(canvas, 0, 0, FIELD_WIDTH, FIELD_HEIGHT, 0x0A0E18);
    for (uint32_t plot = 0; plot < PLOT_COUNT; plot++) {
        const Vec2 centre = plot_centre(plot);
        const uint32_t ground = centre.x < BLIGHT_WIDTH ? 0x1C1024 : 0x141E30;
        fill_box(canvas, (int)centre.x - PLOT_SIZE / 2, (int)centre.y - PLOT_SIZE / 2,
            PLOT_SIZE - 1, PLOT_SIZE - 1, dim(ground, 0.9F + 0.1F * jitter(plot, 0)));
    }
    draw_roads(canvas, ROAD_RADIUS + 2, 0x26344E);
    draw_roads(canvas, ROAD_RADIUS, 0x05070C);
    for (uint32_t road = 0; road < ROADS; road++)
        light_glow(canvas, road_point(road, 0), 100, 0x50145A);
    light_glow(canvas, (Vec2){COLONY_X, COLONY_Y}, 130, 0x14467A);
}
