/* The commands that take a save or a recording, and telling the two apart. */
#include "common/recording.h"
#include "tool.h"

#include <stdlib.h>

#ifndef CADRE_RECORD_LACKS
#include "record/recordings.h"
#endif

/* A save is tried first, since it may come through a pipe, which can be read only once. */
bool open_either(const char *path, cadre_world **save)
{
    cadre_error error;
    *save = cadre_world_open(path, NULL, &error);
    if (error.status == CADRE_ERROR_CORRUPT && is_recording(path)) {
#ifdef CADRE_RECORD_LACKS
        (void)report_lack("reader of recordings", CADRE_RECORD_LACKS);
        return false;
#else
        return true;
#endif
    }
    if (!*save)
        (void)fprintf(stderr, "cadre: %s\n", error.message);
    return *save != NULL;
}

#ifdef CADRE_RECORD_LACKS
#define ON_RECORDINGS(call) EXIT_TROUBLE
#else
#define ON_RECORDINGS(call) (call)
#endif

static int run_on_file(int count, char **operands, bool json)
{
    cadre_world *save;
    if (count != 1)
        return WRONG_USAGE;
    if (!open_either(operands[0], &save))
        return EXIT_TROUBLE;
    if (!save)
        return ON_RECORDINGS((json ? run_recording_json : run_recording_info)(operands[0]));
    const int status = json ? run_json(save) : run_info(save);
    cadre_world_destroy(save);
    return status;
}

int info_command(int count, char **operands)
{
    return run_on_file(count, operands, false);
}

int json_command(int count, char **operands)
{
    return run_on_file(count, operands, true);
}

int diff_command(int count, char **operands)
{
    if (count != 2)
        return WRONG_USAGE;
    cadre_world *saves[2] = {NULL, NULL};
    int status = EXIT_TROUBLE;
    if (open_either(operands[0], &saves[0]) && open_either(operands[1], &saves[1]))
        status = saves[0] && saves[1] ? run_diff(saves[0], saves[1])
                                      : ON_RECORDINGS(run_recording_diff(operands, saves));
    cadre_world_destroy(saves[0]);
    cadre_world_destroy(saves[1]);
    return status;
}
