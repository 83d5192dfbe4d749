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

/* The parts of that, which the models share. */

/* Whether `word` is the option, alone or as `name=value`. */
bool options_match(const char *word, const char *name);

/* The value of the option `words[*at]`, which may be the next word; empty if it has none. */
const char *options_value(int count, char **words, int *at);

/* These two store an option's value, or print what is wrong with it. */
bool options_number(const char *name, const char *text, uint32_t least, uint32_t most,
    uint32_t *number);
bool options_file(const char *name, const char *text, const char **path);

#endif
