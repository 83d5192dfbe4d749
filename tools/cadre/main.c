/* Looks inside saves and recordings, without the program that wrote them. */
#include "entry.h"
#include "inspector/view.h"
#include "tool.h"

#include <stdlib.h>

void run_out_of_memory(void)
{
    (void)fputs("cadre: out of memory\n", stderr);
    exit(EXIT_TROUBLE);
}

void *resize(void *block, size_t count, size_t size)
{
    const bool fits = size == 0 || count <= (SIZE_MAX - 1) / size;
    void *const resized = fits ? realloc(block, count * size + 1) : NULL;
    if (!resized)
        run_out_of_memory();
    return resized;
}

void *allocate(size_t count, size_t size)
{
    return resize(NULL, count, size);
}

static void *allocate_for_json(size_t size)
{
    return allocate(size, 1);
}

cadre_world *open_save(const char *path)
{
    /* The world's default log prints the cause of a failure. */
    return cadre_world_open(path, NULL, NULL);
}

/* ---- Commands ---- */

int run_on_save(const char *path, int (*run)(cadre_world *))
{
    cadre_world *const world = open_save(path);
    const int status = world ? run(world) : EXIT_TROUBLE;
    cadre_world_destroy(world);
    return status;
}

typedef struct command {
    const char *name, *operands, *summary;
    int (*run)(int count, char **operands); /* NULL if its add-on was not built */
    const char *lacks;                      /* what that add-on would need */
} command;

/* The last two members of a row whose function lies in an add-on's folder. CMake defines
 * CADRE_SCENE_LACKS and the like for those that are not built. */
#ifdef CADRE_SCENE_LACKS
#define WITH_SCENE(run) NULL, CADRE_SCENE_LACKS
#else
#define WITH_SCENE(run) run, NULL
#endif
#ifdef CADRE_INSPECTOR_LACKS
#define WITH_INSPECTOR(run) NULL, CADRE_INSPECTOR_LACKS
#else
#define WITH_INSPECTOR(run) run, NULL
#endif

static const command commands[] = {
    {"info", "FILE", "what a save or a recording holds, and how large it is", info_command, NULL},
    {"json", "FILE", "all of a save, or a recording's last state, as JSON", json_command, NULL},
    {"diff", "A B", "each difference between saves, or the first between recordings", diff_command,
        NULL},
    {"scene", "FILE", "a save's entities and globals, as a scene", WITH_SCENE(scene_command)},
    {"schema", "FILE", "the JSON Schema of scenes for a save's program",
        WITH_SCENE(schema_command)},
    {"check", "SCENE... --schema FILE", "the mistakes in scenes, by a save's schema",
        WITH_SCENE(check_command)},
    {"view", "FILE [--port N]", "a save or a recording in the browser",
        WITH_INSPECTOR(view_command)},
};

enum {
    COMMAND_COUNT = sizeof commands / sizeof commands[0]
};

static void print_usage(FILE *out)
{
    int width = 0;
    for (int i = 0; i < COMMAND_COUNT; i++) {
        const int length = (int)(strlen(commands[i].name) + strlen(commands[i].operands));
        width = length > width ? length : width;
    }
    for (int i = 0; i < COMMAND_COUNT; i++) {
        const command *const row = &commands[i];
        (void)fprintf(out, "%s cadre %s %-*s   %s%s\n", i == 0 ? "usage:" : "      ", row->name,
            width - (int)strlen(row->name), row->operands, row->summary,
            row->run ? "" : " (not in this build)");
    }
    (void)fputs("       cadre --version\n"
                "Exits with 0, with 1 if it finds a difference or a mistake, or with 2 on an "
                "error.\n",
        out);
}

int report_lack(const char *what, const char *lacks)
{
    (void)fprintf(stderr, "cadre: this build has no %s, which needs %s\n", what, lacks);
    return EXIT_TROUBLE;
}

static int run(int argc, char **argv)
{
    const char *const name = argc > 1 ? argv[1] : "";
    for (int i = 0; i < COMMAND_COUNT; i++) {
        const command *const row = &commands[i];
        if (strcmp(name, row->name) != 0)
            continue;
        const int status =
            row->run ? row->run(argc - 2, argv + 2) : report_lack(row->name, row->lacks);
        if (status != WRONG_USAGE)
            return status;
    }
    if (argc == 2 && strcmp(name, "--version") == 0) {
        printf("cadre %s, save format %d\n", cadre_version(), CADRE_SAVE_VERSION);
        return EXIT_SUCCESS;
    }
    const bool asked = argc == 2 && (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0);
    print_usage(asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_TROUBLE;
}

int tool_main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate_for_json, free);
    const int status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("cadre: cannot write the output");
    return EXIT_TROUBLE;
}
