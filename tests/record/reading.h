/* What the tests of recordings ask of one. */
#ifndef READING_H
#define READING_H

#include "check.h"

#include <cadre/record.h>

static inline cadre_recorder *start_recorder(cadre_world *world, const char *path,
    cadre_recorder_options options)
{
    cadre_recorder *const recorder = cadre_recorder_start(world, path, &options);
    if (!recorder)
        check_failed(__FILE__, __LINE__, "%s", cadre_last_error(world)->message);
    return recorder;
}

static inline cadre_recording *open_recording(const char *path)
{
    cadre_error error;
    cadre_recording *const recording = cadre_recording_open(path, NULL, &error);
    if (!recording)
        check_failed(__FILE__, __LINE__, "%s", error.message);
    return recording;
}

static inline uint64_t hash_at(cadre_recording *recording, uint64_t tick)
{
    cadre_world *const world = cadre_recording_world(recording, tick);
    if (!world)
        check_failed(__FILE__, __LINE__, "%s", cadre_recording_error(recording)->message);
    return cadre_hash(world);
}

/* Every state that it holds has the hash at its tick's number. Gives the last tick. */
static inline uint64_t check_states(cadre_recording *recording, const uint64_t *hashes)
{
    const cadre_recording_info info = cadre_recording_describe(recording);
    for (uint64_t tick = info.first_tick; tick <= info.last_tick; tick++) {
        if (hash_at(recording, tick) != hashes[tick])
            check_failed(__FILE__, __LINE__, "tick %u has another state", (unsigned)tick);
    }
    return info.last_tick;
}

#endif
