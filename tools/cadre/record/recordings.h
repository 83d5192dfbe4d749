/* What the tool's commands on recordings share. */
#ifndef TOOL_RECORDINGS_H
#define TOOL_RECORDINGS_H

#include "record/reader.h"
#include "tool.h"

#include <inttypes.h>

typedef struct recorded {
    const char *path;
    cadre_recording *recording;
    cadre_recording_info info;
} recorded;

/* False once the cause has been printed. cadre_recording_close follows either way. */
bool open_recorded(recorded *file, const char *path);

/* Prints the recording's last error, and gives EXIT_TROUBLE. */
int report_damage(const recorded *file);

/* Whether the state at a tick in range can be had without the program. */
bool has_state(const recorded *file, uint64_t tick);

/* The last such state, as if it had been saved and opened, and its tick. The caller destroys it.
 * NULL once the cause has been printed. */
cadre_world *open_last_state(const recorded *file, uint64_t *tick);

/* The sum of the state at a tick in range. False with the recording's error. */
bool hash_at(const recorded *file, uint64_t tick, uint64_t *hash);

/* The commands, which give the exit status. For the last, `saves` has NULL for each recording. */
int run_recording_info(const char *path);
int run_recording_json(const char *path);
int run_recording_diff(char *const paths[2], cadre_world *const saves[2]);

#endif
