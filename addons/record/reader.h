/* What cadre's own add-ons and tool read of a recording, beyond <cadre/record.h>. It is as unstable
 * as <cadre/unstable.h>. A step's `changes` are the bytes of that header's stream. */
#ifndef CADRE_RECORD_READER_H
#define CADRE_RECORD_READER_H

#include <cadre/record.h>
#include <cadre/unstable.h>

/* Makes this the recording's last error, and returns `status`. */
CADRE_API cadre_status cadre_unstable_recording_fail(cadre_recording *recording,
    cadre_status status, const char *format, ...) CADRE_IMPL_PRINTF(3, 4);

/* The read-only world after the first `steps` steps of `tick`, or NULL with an error. With 0 it is
 * what the tick starts from: the state at the tick before, unless it `restarts`. Going forwards
 * applies only the steps between, to the same world, unless it crosses into a tick that follows a
 * keyframe: then the world and its handles are new. What cadre_recording_tick gave for this tick
 * stays good. A recording of inputs only has just `steps` 0, for the ticks after its keyframes. */
CADRE_API cadre_world *cadre_unstable_recording_step(cadre_recording *recording, uint64_t tick,
    uint32_t steps);

/* Does one keyframe's or one tick's worth of the work of cadre_recording_world, and stores whether
 * none is left. */
CADRE_API cadre_status cadre_unstable_recording_approach(cadre_recording *recording, uint64_t tick,
    bool *arrived);

/* Another reader of the same bytes, with a place and a world of its own; or NULL with an error.
 * Close it before `recording`, or its recorder, ends. */
CADRE_API cadre_recording *cadre_unstable_recording_twin(cadre_recording *recording);

/* Counts the worlds that the recording has made, so it changes whenever handles may have. */
CADRE_API uint64_t cadre_unstable_recording_epoch(const cadre_recording *recording);

/* The tick of the latest keyframe at or before `tick`, which must be in range. */
CADRE_API uint64_t cadre_unstable_recording_keyframe(cadre_recording *recording, uint64_t tick);

/* Loads what `tick` starts from into the program's world. Like cadre_recording_seek to the tick
 * before, except where it `restarts`. */
CADRE_API cadre_status cadre_unstable_recording_seek_start(cadre_recording *recording,
    cadre_world *world, uint64_t tick, const cadre_load_options *options);

/* Keeps a failure during a tick out of the world's log. Leaves out the ticks whose partitions are
 * this text, which may be NULL and outlives the recorder; what they change counts as the host's. */
CADRE_API void cadre_unstable_recorder_hide(cadre_recorder *recorder, const char *partitions);

/* Who takes a step, in the words of a report of where two runs part. A system's name follows. */
static inline const char *step_author(cadre_step_kind kind)
{
    static const char *const authors[] = {
        "the host", "the deletion rules", "packing", "system ", "the expiry of events", "upkeep"};
    return authors[kind];
}

/* A tick in brief. */
typedef struct cadre_unstable_tick_summary {
    uint32_t microseconds;
    uint32_t bytes; /* in the recording */
} cadre_unstable_tick_summary;

/* Summarises `count` ticks from `first` on, without unpacking them. */
CADRE_API cadre_status cadre_unstable_recording_summarise(cadre_recording *recording,
    uint64_t first, size_t count, cadre_unstable_tick_summary *summaries);

/* ---- The schedule. A text that is missing is empty. ---- */

/* As cadre_term_info, by names. */
typedef struct cadre_unstable_recorded_term {
    const char *kind, *archetype, *component, *field, *cell;
    uint32_t depth, key;
    bool in_condition, writes, keyed;
} cadre_unstable_recorded_term;

typedef struct cadre_unstable_recorded_system {
    const char *name, *partition, *archetype, *condition;
    bool pinned, splits;
    const cadre_unstable_recorded_term *terms;
    uint32_t term_count;
} cadre_unstable_recorded_system;

/* `to` waits for `from`; both are positions. */
typedef struct cadre_unstable_recorded_edge {
    uint32_t from, to;
    const char *thing;             /* as "Creep.position" */
    const char *from_use, *to_use; /* what each does with it, as cadre_plan_save says */
} cadre_unstable_recorded_edge;

typedef struct cadre_unstable_recorded_schedule {
    const cadre_unstable_recorded_system *systems; /* by position */
    uint32_t system_count;
    const cadre_unstable_recorded_edge *edges;
    uint32_t edge_count;
} cadre_unstable_recorded_schedule;

/* The schedule that ran `tick`, or at the first tick the one that follows; NULL with an error. It
 * is good until the next call that reads another tick. */
CADRE_API const cadre_unstable_recorded_schedule *
cadre_unstable_recording_schedule(cadre_recording *recording, uint64_t tick);

#endif
