/* A square picture, drawn in a model's own units. Colours are 0xRRGGBB. */
#ifndef PICTURE_H
#define PICTURE_H

#include <stdbool.h>
#include <stdint.h>

#define PICTURE_PIXELS 800

typedef struct picture {
    double scale; /* pixels to a unit */
    uint8_t pixels[PICTURE_PIXELS][PICTURE_PIXELS][3];
} picture;

/* Clears it, to show from 0 to `side` on each axis. What falls outside is left out. */
void picture_begin(picture *canvas, double side, uint32_t colour);

/* A square about a centre, of at least one pixel. */
void picture_square(picture *canvas, double x, double y, double side, uint32_t colour);

void picture_line(picture *canvas, double x, double y, double to_x, double to_y, uint32_t colour);

/* Writes a binary PPM file. On failure it prints the cause. */
bool picture_write(const picture *canvas, const char *path);

#endif
