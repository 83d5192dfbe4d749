/* Looks inside saves, without the program that wrote them. */
#include "entry.h"
#include "tool.h"

#include <stdlib.h>

static const char usage[] =
    "usage: cadre info FILE   what a save holds, and how large each part is\n"
    "       cadre json FILE   all of it, as JSON\n"
    "       cadre diff A B    each difference between two saves\n"
    "       cadre --version\n"
    "Exits with 0, with 1 if the saves differ, or with 2 on an error.\n";

void *resize(void *block, size_t count, size_t size)
{
    const bool fits = size == 0 || count <= (SIZE_MAX - 1) / size;
    void *const resized = fits ? realloc(block, count * size + 1) : NULL;
    if (!resized) {
        (void)fputs("cadre: out of memory\n", stderr);
        exit(EXIT_TROUBLE);
    }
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

/* The world's default log prints the cause of a failure. */
static bool open_save(cadre_world **world, const char *path)
{
    *world = cadre_world_open(path, NULL, NULL);
    return *world != NULL;
}

static int run(int argc, char **argv, cadre_world **first, cadre_world **second)
{
    const char *const command = argc > 1 ? argv[1] : "";
    if (argc == 3 && strcmp(command, "info") == 0)
        return open_save(first, argv[2]) ? run_info(*first) : EXIT_TROUBLE;
    if (argc == 3 && strcmp(command, "json") == 0)
        return open_save(first, argv[2]) ? run_json(*first) : EXIT_TROUBLE;
    if (argc == 4 && strcmp(command, "diff") == 0) {
        const bool opened = open_save(first, argv[2]) && open_save(second, argv[3]);
        return opened ? run_diff(*first, *second) : EXIT_TROUBLE;
    }
    if (argc == 2 && strcmp(command, "--version") == 0) {
        printf("cadre %s, save format %d\n", cadre_version(), CADRE_SAVE_VERSION);
        return EXIT_SUCCESS;
    }
    const bool asked = argc == 2 && (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0);
    (void)fputs(usage, asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_TROUBLE;
}

int tool_main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate_for_json, free);
    cadre_world *first = NULL, *second = NULL;
    const int status = run(argc, argv, &first, &second);
    cadre_world_destroy(first);
    cadre_world_destroy(second);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("cadre: cannot write the output");
    return EXIT_TROUBLE;
}
