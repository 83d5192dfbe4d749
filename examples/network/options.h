/* The command line. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct options {
    const char *graph_path; /* NULL to generate a map */
    uint32_t side, ticks, threads;
    uint32_t delete_every; /* 0 for none */
    bool shuffle, arrange, help;
} options;

/* On failure it prints the cause. */
bool options_parse(options *chosen, int count, char **words);

void options_print_help(void);

#endif
