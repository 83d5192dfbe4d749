#include "picture.h"

#include <math.h>
#include <stdio.h>

void picture_begin(picture *canvas, double side, uint32_t colour)
{
    canvas->scale = PICTURE_PIXELS / side;
    picture_square(canvas, side / 2, side / 2, 2 * side, colour);
}

/* The pixels from `*first` up to the result that a stretch covers. */
static int32_t cover(const picture *canvas, double centre, double length, int32_t *first)
{
    const double from = round((centre - length / 2) * canvas->scale);
    const double end = fmax(round((centre + length / 2) * canvas->scale), from + 1);
    *first = (int32_t)fmax(from, 0);
    return (int32_t)fmin(end, PICTURE_PIXELS);
}

void picture_square(picture *canvas, double x, double y, double side, uint32_t colour)
{
    int32_t left, top;
    const int32_t right = cover(canvas, x, side, &left), bottom = cover(canvas, y, side, &top);
    for (int32_t row = top; row < bottom; row++) {
        for (int32_t column = left; column < right; column++) {
            for (uint32_t channel = 0; channel < 3; channel++)
                canvas->pixels[row][column][channel] = (uint8_t)(colour >> (16 - 8 * channel));
        }
    }
}

void picture_line(picture *canvas, double x, double y, double to_x, double to_y, uint32_t colour)
{
    const int32_t steps = 1 + (int32_t)(fmax(fabs(to_x - x), fabs(to_y - y)) * canvas->scale);
    for (int32_t i = 0; i <= steps; i++)
        picture_square(canvas, x + (to_x - x) * i / steps, y + (to_y - y) * i / steps, 0, colour);
}

bool picture_write(const picture *canvas, const char *path)
{
    FILE *const file = fopen(path, "wb");
    bool written = file && fprintf(file, "P6\n%d %d\n255\n", PICTURE_PIXELS, PICTURE_PIXELS) > 0 &&
                   fwrite(canvas->pixels, sizeof canvas->pixels, 1, file) == 1;
    written = file && fclose(file) == 0 && written;
    if (!written)
        perror(path);
    return written;
}
