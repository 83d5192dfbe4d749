#include "options.h"

#include <cadre/base.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SIDE 30000

void options_print_help(void)
{
    puts("usage: network [OPTION]...\n"
         "A flood spreads from node 1, one hop a tick, while water levels out along the edges.\n"
         "\n"
         "  --graph FILE      read a PACE .gr file; - is standard input\n"
         "  --side N          without a file, generate N by N nodes (default 1000)\n"
         "  --ticks N         ticks to run (default 300)\n"
         "  --threads N       threads to use (default 0: every core)\n"
         "  --shuffle         create the nodes and edges in random order\n"
         "  --arrange         sort them after a few ticks, and compare the tick times\n"
         "  --delete-every N  first delete the nodes whose number divides by N\n"
         "  --help            print this");
}

bool options_match(const char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && (word[length] == '\0' || word[length] == '=');
}

bool options_number(const char *name, const char *text, uint32_t least, uint32_t most,
    uint32_t *number)
{
    char *end;
    const unsigned long long value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end != '\0' || value < least || value > most) {
        fprintf(stderr, "%s takes a whole number from %u to %u, not \"%s\"\n", name, least, most,
            text);
        return false;
    }
    *number = (uint32_t)value;
    return true;
}

bool options_file(const char *name, const char *text, const char **path)
{
    if (*text == '\0')
        fprintf(stderr, "%s takes a file\n", name);
    *path = text;
    return *text != '\0';
}

const char *options_value(int count, char **words, int *at)
{
    const char *const equals = strchr(words[*at], '=');
    if (equals)
        return equals + 1;
    return *at + 1 < count ? words[++*at] : "";
}

/* `value` is empty if the command line has none. */
static bool parse_valued(options *chosen, const char *word, const char *value)
{
    if (options_match(word, "--side"))
        return options_number("--side", value, 1, MAX_SIDE, &chosen->side);
    if (options_match(word, "--ticks"))
        return options_number("--ticks", value, 0, INT32_MAX, &chosen->ticks);
    if (options_match(word, "--threads"))
        return options_number("--threads", value, 0, CADRE_MAX_THREADS, &chosen->threads);
    if (options_match(word, "--delete-every"))
        return options_number("--delete-every", value, 1, UINT32_MAX, &chosen->delete_every);
    if (options_match(word, "--graph"))
        return options_file("--graph", value, &chosen->graph_path);
    fprintf(stderr, "unknown option \"%s\"; --help lists them\n", word);
    return false;
}

bool options_parse(options *chosen, int count, char **words)
{
    *chosen = (options){.side = 1000, .ticks = 300};
    for (int i = 1; i < count; i++) {
        const char *const word = words[i];
        if (strcmp(word, "--shuffle") == 0) {
            chosen->shuffle = true;
        } else if (strcmp(word, "--arrange") == 0) {
            chosen->arrange = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            chosen->help = true;
        } else if (!parse_valued(chosen, word, options_value(count, words, &i))) {
            return false;
        }
    }
    return true;
}
