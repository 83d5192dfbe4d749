/* `cadre info` on a recording. It unpacks only the last span, so a long one takes no longer. */
#include "record/recordings.h"

#include <stdlib.h>

enum {
    SUMMARIES = 65536 /* read at once */
};

static bool print_ticks(const recorded *file)
{
    const uint64_t count = file->info.last_tick - file->info.first_tick;
    cadre_unstable_tick_summary *const summaries = allocate(SUMMARIES, sizeof *summaries);
    uint64_t microseconds = 0, bytes = 0, slowest = 0, longest = 0;
    bool whole = true;
    for (uint64_t done = 0; whole && done < count; done += SUMMARIES) {
        const size_t part = (size_t)(count - done < SUMMARIES ? count - done : SUMMARIES);
        const uint64_t first = file->info.first_tick + 1 + done;
        whole =
            cadre_unstable_recording_summarise(file->recording, first, part, summaries) == CADRE_OK;
        for (size_t i = 0; whole && i < part; i++) {
            microseconds += summaries[i].microseconds;
            bytes += summaries[i].bytes;
            if (summaries[i].microseconds > longest || slowest == 0) {
                longest = summaries[i].microseconds;
                slowest = first + i;
            }
        }
    }
    free(summaries);
    if (whole && count != 0)
        printf("a tick takes %" PRIu64 " bytes and %.3f ms on average; the slowest is tick %" PRIu64
               ", with %.3f ms\n",
            bytes / count, (double)microseconds / (double)count / 1000, slowest,
            (double)longest / 1000);
    return whole;
}

static bool print_schedule(const recorded *file)
{
    const cadre_unstable_recorded_schedule *const schedule =
        cadre_unstable_recording_schedule(file->recording, file->info.last_tick);
    if (schedule && schedule->system_count != 0)
        printf("\nsystems\n  %-24s %-22s %s\n", "name", "partition", "visits");
    for (uint32_t i = 0; schedule && i < schedule->system_count; i++) {
        const cadre_unstable_recorded_system *const system = &schedule->systems[i];
        print_name("  ", system->name, 24);
        print_name(" ", *system->partition ? system->partition : "-", 22);
        print_name(" ", *system->archetype ? system->archetype : "-", 0);
        printf("\n");
    }
    return schedule != NULL;
}

static int print_recording(const recorded *file)
{
    const cadre_recording_info *const info = &file->info;
    printf("recording, format version %" PRIu32 ", %" PRIu64 " bytes%s%s\n", info->version,
        info->bytes, info->inputs_only ? ", inputs only" : "",
        info->finished ? "" : ", unfinished: it is being written, or was cut short");
    printf("ticks: %" PRIu64 ", from the state at tick %" PRIu64 " to that at %" PRIu64
           "; keyframes: %" PRIu64 "\n",
        info->last_tick - info->first_tick, info->first_tick, info->last_tick, info->keyframes);
    if (!print_ticks(file) || !print_schedule(file))
        return report_damage(file);
    uint64_t tick;
    cadre_world *const world = open_last_state(file, &tick);
    if (!world)
        return EXIT_TROUBLE;
    printf("\nthe state at tick %" PRIu64 ", as a save of ", tick);
    const int status = run_info(world);
    cadre_world_destroy(world);
    return status;
}

int run_recording_info(const char *path)
{
    recorded file;
    const int status = open_recorded(&file, path) ? print_recording(&file) : EXIT_TROUBLE;
    cadre_recording_close(file.recording);
    return status;
}
