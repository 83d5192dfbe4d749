/* Drawing into memory. Colours are 0xRRGGBB, and everything is clipped. */
#ifndef COLONY_CANVAS_H
#define COLONY_CANVAS_H

#include "model.h"

enum {
    CANVAS_WIDTH = 1280,
    CANVAS_HEIGHT = 720,
    GLYPH_WIDTH = 6, /* with its gap, at a scale of 1 */
};

typedef struct Canvas {
    uint32_t pixels[CANVAS_HEIGHT][CANVAS_WIDTH];
} Canvas;

/* Adds the channels, each up to 255. */
static inline uint32_t add_light(uint32_t a, uint32_t b)
{
    const uint32_t low = (a & 0x7F7F7F) + (b & 0x7F7F7F);
    const uint32_t full = ((a & b) | (low & (a ^ b))) & 0x808080;
    return (low ^ ((a ^ b) & 0x808080)) | (full >> 7) * 0xFF;
}

/* `share` is held between 0 and 1. */
uint32_t dim(uint32_t colour, float share);

void fill_box(Canvas *canvas, int x, int y, int width, int height, uint32_t colour);
void outline_box(Canvas *canvas, int x, int y, int width, int height, uint32_t colour);
void darken_box(Canvas *canvas, int x, int y, int width, int height);

/* These draw on the field only, and skip a shape whose centre or ends are off it. */
void fill_disc(Canvas *canvas, Vec2 centre, float radius, uint32_t colour);
void light_glow(Canvas *canvas, Vec2 centre, float radius, uint32_t colour);
void light_ring(Canvas *canvas, Vec2 centre, float radius, float width, uint32_t colour);
void light_beam(Canvas *canvas, Vec2 from, Vec2 to, uint32_t colour);

/* In font.c. Writes in capitals, and returns the x at which the text ends. */
int draw_text(Canvas *canvas, int x, int y, int scale, uint32_t colour, const char *text);

#endif
