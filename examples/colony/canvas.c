#include "canvas.h"

#include <math.h>

typedef struct Bounds {
    int left, top, right, bottom; /* the last two are one past the end */
} Bounds;

static int clamp(int value, int most)
{
    return value < 0 ? 0 : value > most ? most : value;
}

static float clamp_share(float share)
{
    return share > 1 ? 1 : share > 0 ? share : 0;
}

static Bounds box_bounds(int x, int y, int width, int height)
{
    return (Bounds){clamp(x, CANVAS_WIDTH), clamp(y, CANVAS_HEIGHT), clamp(x + width, CANVAS_WIDTH),
        clamp(y + height, CANVAS_HEIGHT)};
}

static Bounds disc_bounds(Vec2 centre, float radius)
{
    if (!on_field(centre) || !(radius > 0 && radius < FIELD_WIDTH))
        return (Bounds){0};
    const int x = (int)centre.x, y = (int)centre.y, reach = (int)radius + 2;
    return (Bounds){clamp(x - reach, FIELD_WIDTH), clamp(y - reach, FIELD_HEIGHT),
        clamp(x + reach, FIELD_WIDTH), clamp(y + reach, FIELD_HEIGHT)};
}

static float pixel_distance_squared(int x, int y, Vec2 point)
{
    return distance_squared((Vec2){(float)x + 0.5F, (float)y + 0.5F}, point);
}

uint32_t dim(uint32_t colour, float share)
{
    const uint32_t scale = (uint32_t)(clamp_share(share) * 256);
    return ((colour & 0xFF00FF) * scale >> 8 & 0xFF00FF) |
           ((colour & 0xFF00) * scale >> 8 & 0xFF00);
}

void fill_box(Canvas *canvas, int x, int y, int width, int height, uint32_t colour)
{
    const Bounds bounds = box_bounds(x, y, width, height);
    for (int row = bounds.top; row < bounds.bottom; row++) {
        for (int column = bounds.left; column < bounds.right; column++)
            canvas->pixels[row][column] = colour;
    }
}

void outline_box(Canvas *canvas, int x, int y, int width, int height, uint32_t colour)
{
    fill_box(canvas, x, y, width, 1, colour);
    fill_box(canvas, x, y + height - 1, width, 1, colour);
    fill_box(canvas, x, y, 1, height, colour);
    fill_box(canvas, x + width - 1, y, 1, height, colour);
}

void darken_box(Canvas *canvas, int x, int y, int width, int height)
{
    const Bounds bounds = box_bounds(x, y, width, height);
    for (int row = bounds.top; row < bounds.bottom; row++) {
        for (int column = bounds.left; column < bounds.right; column++)
            canvas->pixels[row][column] = dim(canvas->pixels[row][column], 0.2F);
    }
}

void fill_disc(Canvas *canvas, Vec2 centre, float radius, uint32_t colour)
{
    const Bounds bounds = disc_bounds(centre, radius);
    for (int y = bounds.top; y < bounds.bottom; y++) {
        for (int x = bounds.left; x < bounds.right; x++) {
            const float cover = radius + 0.5F - sqrtf(pixel_distance_squared(x, y, centre));
            uint32_t *pixel = &canvas->pixels[y][x];
            *pixel = add_light(dim(*pixel, 1 - cover), dim(colour, cover));
        }
    }
}

void light_glow(Canvas *canvas, Vec2 centre, float radius, uint32_t colour)
{
    const Bounds bounds = disc_bounds(centre, radius);
    for (int y = bounds.top; y < bounds.bottom; y++) {
        for (int x = bounds.left; x < bounds.right; x++) {
            const float near = 1 - pixel_distance_squared(x, y, centre) / (radius * radius);
            if (near > 0)
                canvas->pixels[y][x] =
                    add_light(canvas->pixels[y][x], dim(colour, near * near * near));
        }
    }
}

void light_ring(Canvas *canvas, Vec2 centre, float radius, float width, uint32_t colour)
{
    const float inner = radius > width ? radius - width : 0, outer = radius + width;
    const Bounds bounds = disc_bounds(centre, outer);
    for (int y = bounds.top; y < bounds.bottom; y++) {
        for (int x = bounds.left; x < bounds.right; x++) {
            const float squared = pixel_distance_squared(x, y, centre);
            if (squared < inner * inner || squared > outer * outer)
                continue;
            const float near = 1 - fabsf(sqrtf(squared) - radius) / width;
            canvas->pixels[y][x] = add_light(canvas->pixels[y][x], dim(colour, near));
        }
    }
}

void light_beam(Canvas *canvas, Vec2 from, Vec2 to, uint32_t colour)
{
    if (!on_field(from) || !on_field(to))
        return;
    const int steps = (int)sqrtf(distance_squared(from, to)) + 1;
    for (int i = 0; i < steps; i++) {
        const float t = (float)i / (float)steps;
        const Vec2 point = {from.x + (to.x - from.x) * t, from.y + (to.y - from.y) * t};
        light_glow(canvas, point, 2.4F, dim(colour, 0.6F));
    }
}
