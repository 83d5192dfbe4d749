/* Reading the list of goods from a text file, or from the CSV that a spreadsheet makes of one. A
 * comment starts at a '#' outside quotes, or at one that begins a quoted field. */
#ifndef GOODS_H
#define GOODS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GOODS_MAX = 256,
    GOOD_NAME_SIZE = 64
};

typedef struct Good {
    char name[GOOD_NAME_SIZE];
    char input[GOOD_NAME_SIZE]; /* empty for a raw good */
    int32_t price;
    uint32_t line;
} Good;

typedef struct Goods {
    Good items[GOODS_MAX];
    uint32_t count;
} Goods;

/* On false it has printed the cause, with the number of the line. */
bool goods_read(const char *path, Goods *goods);

#endif
