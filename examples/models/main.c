/* Runs one model, and prints its figures for each tick as CSV. */
#include "../network/options.h"
#include "model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_AGENTS 100000000

static const char usage[] =
    "usage: models flocking|schelling|wolf-sheep|epidemic [OPTION]...\n"
    "Prints the model's figures for each tick, and then the world's digest.\n"
    "\n"
    "  --size N        birds, households, sheep or people; the ground grows with them\n"
    "  --seed N        (default 1)\n"
    "  --threads N     threads to use (default 0: every core)\n"
    "  --ticks N       ticks to run\n"
    "  --picture FILE  draw the last state as a PPM file\n"
    "  --graph FILE    the epidemic's roads, as a PACE .gr file; - is standard input\n"
    "  --help          print this\n";

typedef struct request {
    const model *chosen;
    model_settings settings;
    uint32_t ticks;
    const char *picture_path, *graph_path;
} request;

static bool parse_option(request *asked, const char *word, const char *value)
{
    if (options_match(word, "--size"))
        return options_number("--size", value, 1, MOST_AGENTS, &asked->settings.size);
    if (options_match(word, "--seed"))
        return options_number("--seed", value, 0, UINT32_MAX, &asked->settings.seed);
    if (options_match(word, "--threads"))
        return options_number("--threads", value, 0, CADRE_MAX_THREADS, &asked->settings.threads);
    if (options_match(word, "--ticks"))
        return options_number("--ticks", value, 0, INT32_MAX, &asked->ticks);
    if (options_match(word, "--picture"))
        return options_file("--picture", value, &asked->picture_path);
    if (options_match(word, "--graph") && asked->chosen == &epidemic)
        return options_file("--graph", value, &asked->graph_path);
    fprintf(stderr, "%s has no option \"%s\"; --help lists them\n", asked->chosen->name, word);
    return false;
}

static bool parse(request *asked, int count, char **words)
{
    const model *const models[] = {&flocking, &schelling, &wolf_sheep, &epidemic};
    const model *chosen = NULL;
    for (size_t i = 0; count > 1 && i < sizeof models / sizeof models[0]; i++)
        chosen = strcmp(words[1], models[i]->name) == 0 ? models[i] : chosen;
    if (!chosen) {
        fputs(usage, stderr);
        return false;
    }
    *asked =
        (request){chosen, {.size = chosen->usual_size, .seed = 1}, .ticks = chosen->usual_ticks};
    for (int i = 2; i < count; i++) {
        const char *const word = words[i];
        if (!parse_option(asked, word, options_value(count, words, &i)))
            return false;
    }
    return true;
}

static bool run(cadre_world *world, const request *asked)
{
    const char *const *const names = asked->chosen->figures;
    fputs("tick", stdout);
    for (uint32_t i = 0; i < MODEL_FIGURES && names[i]; i++)
        printf(",%s", names[i]);
    for (uint32_t tick = 0; tick <= asked->ticks; tick++) {
        if (tick != 0 && cadre_tick(world) != CADRE_OK)
            return false;
        double figures[MODEL_FIGURES];
        asked->chosen->measure(world, figures);
        printf("\n%" PRIu32, tick);
        for (uint32_t i = 0; i < MODEL_FIGURES && names[i]; i++)
            printf(",%.9g", figures[i]);
    }
    printf("\n# digest %016" PRIx64 "\n", cadre_digest(world));
    return true;
}

static bool draw(cadre_world *world, const request *asked)
{
    static picture canvas;
    asked->chosen->draw(world, &canvas);
    return picture_write(&canvas, asked->picture_path);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return fputs(usage, stdout) < 0;
    }
    request asked;
    if (!parse(&asked, argc, argv))
        return 2;
    graph roads = {0};
    asked.settings.roads = asked.graph_path ? &roads : NULL;
    const bool ready = !asked.graph_path || graph_read(&roads, asked.graph_path);
    cadre_world *world = ready ? model_start(asked.chosen, &asked.settings) : NULL;
    graph_free(&roads);
    const bool good = world && run(world, &asked) && (!asked.picture_path || draw(world, &asked));
    cadre_world_destroy(world);
    return good ? 0 : 1;
}
