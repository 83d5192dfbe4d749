#include "map.h"
#include "view.h"

static void draw_roads(Canvas *canvas, const Map *map, float radius, uint32_t colour)
{
    for (const Course *road = map->roads; road < map->roads + map->count; road++) {
        for (uint32_t step = 0; step + 1 < road_steps(road); step++) {
            const Vec2 a = road_point(road, step), b = road_point(road, step + 1);
            fill_disc(canvas, a, radius, colour);
            fill_disc(canvas, (Vec2){(a.x + b.x) / 2, (a.y + b.y) / 2}, radius, colour);
        }
    }
}

void terrain_draw(Canvas *canvas, const Content *content)
{
    const Map *map = &content->map;
    fill_box(canvas, 0, 0, FIELD_WIDTH, FIELD_HEIGHT, 0x0A0E18);
    for (uint32_t plot = 0; plot < PLOT_COUNT; plot++) {
        const Vec2 centre = plot_centre(plot);
        const uint32_t ground = centre.x < content->base.blight ? 0x1C1024 : 0x141E30;
        fill_box(canvas, (int)centre.x - PLOT_SIZE / 2, (int)centre.y - PLOT_SIZE / 2,
            PLOT_SIZE - 1, PLOT_SIZE - 1, dim(ground, 0.9F + 0.1F * jitter(plot, 0)));
    }
    draw_roads(canvas, map, ROAD_RADIUS + 2, 0x26344E);
    draw_roads(canvas, map, ROAD_RADIUS, 0x05070C);
    for (const Course *road = map->roads; road < map->roads + map->count; road++)
        light_glow(canvas, road_point(road, 0), 100, 0x50145A);
    light_glow(canvas, content->base.position, 130, 0x14467A);
}
