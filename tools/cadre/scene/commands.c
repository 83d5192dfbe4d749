/* The commands about scenes. A save stands in for the program, as the source of the schema. */
#include "tool.h"

#include <cadre/scene.h>
#include <stdlib.h>

/* Messages quote the file, which may hold anything. */
static void print_error(void *context, const cadre_scene_error *error)
{
    /* Without a line, the file could not be read, which is no mistake in it. */
    *(bool *)context |= error->status == CADRE_ERROR_IO && error->line == 0;
    char *const message = printable(error->message);
    (void)fprintf(stderr, "%s\n", message);
    free(message);
}

/* The operands are scenes, and `--schema SAVE` anywhere among them. */
int check_command(int count, char **operands)
{
    const char *save = NULL;
    int scenes = 0;
    for (int i = 0; i < count; i++) {
        if (strcmp(operands[i], "--schema") == 0 && i + 1 < count && !save)
            save = operands[++i];
        else if (strncmp(operands[i], "--", 2) == 0)
            return WRONG_USAGE;
        else
            operands[scenes++] = operands[i];
    }
    if (!save || scenes == 0)
        return WRONG_USAGE;
    cadre_world *const world = open_save(save);
    bool trouble = !world, mistaken = false;
    for (int i = 0; world && i < scenes; i++) {
        const cadre_status status = cadre_scene_check(world, operands[i],
            &(cadre_scene_options){.report = print_error, .context = &trouble});
        trouble |= status == CADRE_ERROR_MEMORY;
        mistaken |= status != CADRE_OK;
    }
    cadre_world_destroy(world);
    return trouble ? EXIT_TROUBLE : mistaken ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

/* The tool checks its output once, at the end. */
static bool print_bytes(void *context, const void *bytes, size_t size)
{
    (void)context;
    (void)fwrite(bytes, 1, size, stdout);
    return true;
}

static const cadre_writer output = {print_bytes, NULL};

static int print_scene(cadre_world *world)
{
    return cadre_scene_write_to(world, &output, NULL) == CADRE_OK ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static int print_schema(cadre_world *world)
{
    return cadre_scene_write_schema_to(world, &output) == CADRE_OK ? EXIT_SUCCESS : EXIT_TROUBLE;
}

int scene_command(int count, char **operands)
{
    return count == 1 ? run_on_save(operands[0], print_scene) : WRONG_USAGE;
}

int schema_command(int count, char **operands)
{
    return count == 1 ? run_on_save(operands[0], print_schema) : WRONG_USAGE;
}
