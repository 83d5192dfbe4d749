/* Opening a recording, and the states in it. */
#include "record/recordings.h"

#include "common/bytes.h"

#include <stdlib.h>

static void print_trouble(const char *path, const char *message)
{
    char *const text = printable(message);
    if (strstr(message, path))
        (void)fprintf(stderr, "cadre: %s\n", text);
    else
        (void)fprintf(stderr, "cadre: cannot read '%s': %s\n", path, text);
    free(text);
}

bool open_recorded(recorded *file, const char *path)
{
    cadre_error error;
    *file = (recorded){.path = path, .recording = cadre_recording_open(path, NULL, &error)};
    if (file->recording)
        file->info = cadre_recording_describe(file->recording);
    else
        print_trouble(path, error.message);
    return file->recording != NULL;
}

int report_damage(const recorded *file)
{
    print_trouble(file->path, cadre_recording_error(file->recording)->message);
    return EXIT_TROUBLE;
}

bool has_state(const recorded *file, uint64_t tick)
{
    /* A keyframe that follows a migration is the start of the next tick, and no tick's end. */
    return !file->info.inputs_only ||
           (cadre_unstable_recording_keyframe(file->recording, tick) == tick &&
               (cadre_recording_world(file->recording, tick) ||
                   cadre_recording_error(file->recording)->status != CADRE_ERROR_INCOMPATIBLE));
}

cadre_world *open_last_state(const recorded *file, uint64_t *tick)
{
    for (*tick = file->info.last_tick; *tick > file->info.first_tick && !has_state(file, *tick);)
        --*tick;
    cadre_world *const world = cadre_recording_world(file->recording, *tick);
    if (!world) {
        (void)report_damage(file);
        return NULL;
    }
    /* The recording's own world knows the sizes only of the keyframe that it began as. */
    byte_buffer save = {0};
    const cadre_writer writer = buffer_writer(&save);
    cadre_world *opened = NULL;
    if (cadre_save_to(world, &writer) == CADRE_OK)
        opened = cadre_world_open_memory(save.data, save.size, NULL, NULL);
    else
        print_trouble(file->path, cadre_last_error(world)->message);
    buffer_free(&save);
    return opened;
}

bool hash_at(const recorded *file, uint64_t tick, uint64_t *hash)
{
    if (file->info.inputs_only && tick != file->info.first_tick) {
        const cadre_recorded_tick *const found = cadre_recording_tick(file->recording, tick);
        *hash = found ? found->hash : 0;
        return found != NULL;
    }
    cadre_world *const world = cadre_recording_world(file->recording, tick);
    if (world && cadre_unstable_sums(world, NULL, hash) != CADRE_OK)
        run_out_of_memory();
    return world != NULL;
}

int run_recording_json(const char *path)
{
    recorded file;
    uint64_t tick;
    cadre_world *const world = open_recorded(&file, path) ? open_last_state(&file, &tick) : NULL;
    const int status = world ? run_json(world) : EXIT_TROUBLE;
    cadre_world_destroy(world);
    cadre_recording_close(file.recording);
    return status;
}
