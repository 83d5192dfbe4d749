/* Colony: a tower defence against 100,000 creeps. README.md has the rules and a guide to the files.
 */
#include "model.h"
#include "modes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: colony [--headless] [--ticks N] [--threads N] [--creeps N] [--scene FILE]\n"
    "              [--inspect [--paused]]\n"
    "  --headless   play a scripted game without a window, and check that it repeats\n"
    "  --ticks N    stop after N ticks (headless: 1200)\n"
    "  --threads N  threads that share a tick (one for each core)\n"
    "  --creeps N   the size of the swarm (100000)\n"
    "  --scene FILE the map and the numbers (examples/colony/colony.yaml)\n"
    "  --inspect    serve the inspector and print its address; headless, play in real time\n"
    "  --paused     wait for the inspector to start the game\n";

static bool read_number(const char *option, const char *text, unsigned long most, uint32_t *number)
{
    char *end = NULL;
    const unsigned long value = text && *text >= '0' && *text <= '9' ? strtoul(text, &end, 10) : 0;
    if (value < 1 || value > most || *end != '\0') {
        fprintf(stderr, "colony: %s takes a number from 1 to %lu\n", option, most);
        return false;
    }
    *number = (uint32_t)value;
    return true;
}

static bool read_options(char **words, Options *options)
{
    for (bool good = true; *words; words++) {
        const char *word = *words;
        if (strcmp(word, "--headless") == 0) {
            options->headless = true;
        } else if (strcmp(word, "--inspect") == 0) {
            options->inspect = true;
        } else if (strcmp(word, "--paused") == 0) {
            options->inspect = options->paused = true;
        } else if (strcmp(word, "--ticks") == 0) {
            good = read_number(word, *++words, 100000000, &options->ticks);
        } else if (strcmp(word, "--threads") == 0) {
            good = read_number(word, *++words, 256, &options->threads);
        } else if (strcmp(word, "--creeps") == 0) {
            good = read_number(word, *++words, 10000000, &options->creeps);
        } else if (strcmp(word, "--scene") == 0) {
            options->scene = *++words;
            good = options->scene != NULL;
            if (!good)
                fputs("colony: --scene takes a file\n", stderr);
        } else {
            fprintf(stderr, "colony: unknown option '%s'\n%s", word, usage);
            good = false;
        }
        if (!good)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        fputs(usage, stdout);
        return 0;
    }
    Options options = {.creeps = FULL_SWARM};
    if (argc > 1 && !read_options(argv + 1, &options))
        return 2;
#ifndef COLONY_WINDOW
    options.headless |= options.inspect;
#endif
    if (options.headless)
        return (options.inspect ? run_inspected : run_headless)(&options) ? 0 : 1;
#ifdef COLONY_WINDOW
    return run_window(&options) ? 0 : 1;
#else
    fputs("colony: the window needs SDL2, which was not found when this was built.\n"
          "Install it (on Debian, libsdl2-dev) and build again, or run with --headless.\n",
        stderr);
    return 1;
#endif
}
