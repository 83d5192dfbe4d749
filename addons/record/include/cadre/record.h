/** @file
 * The add-on cadre::record: a world's ticks, kept in a file or in memory, and read back.
 *
 * Ticks are numbered from 1. The state *at* a tick is that after it, and at 0 that with which the
 * recording began. What the host does between two ticks belongs to the later one. Recording changes
 * no result, and what is not state, such as a transient value, is not recorded. */
#ifndef CADRE_RECORD_H
#define CADRE_RECORD_H

#include <cadre/chunk.h>
#include <cadre/save.h>

/** The format version that this library writes. It reads this one and all earlier ones. */
#define CADRE_RECORDING_VERSION 1

/* ---- Recording ---- */

/** Records one world. It is used like that world: by one thread at a time, between ticks. */
typedef struct cadre_recorder cadre_recorder;

/** How to record. */
typedef struct cadre_recorder_options {
    /** Without a path: the bytes that the ring may hold; 0 is 64 MiB. The oldest ticks make room,
     * but the latest keyframe and the ticks since are always kept. With a path it must be 0. */
    size_t ring_bytes CADRE_IMPL_ZERO;
    /** Ticks from one keyframe to the next. 0 spaces them by the work of seeking. */
    uint32_t keyframe_ticks CADRE_IMPL_ZERO;
    /** Keeps only keyframes, the host's changes and each tick's hash. That is far smaller and lets
     * systems overlap, but only the program can reach the ticks between two keyframes. */
    bool inputs_only CADRE_IMPL_ZERO;
    /** Compresses and writes each tick before it returns, so that a crash loses none. Otherwise a
     * world with more than one thread leaves that to another, which is up to 8 ticks behind. */
    bool synchronous CADRE_IMPL_ZERO;
} cadre_recorder_options;

/** Records every later tick to the file at the UTF-8 `path`, which it replaces, or with a NULL
 * `path` to a ring in memory. `options` may be NULL. The world must be one that can be saved.
 * Gives NULL, with the world's last error, on failure.
 *
 * A later failure, such as a full disk, ends the recording after its last whole tick. It is logged,
 * and fails no tick. A world may have several recorders, and may be destroyed before them. */
CADRE_API cadre_recorder *cadre_recorder_start(cadre_world *world, const char *path,
    const cadre_recorder_options *options);

/** Writes what remains, and frees the recorder. Returns the failure that ended the recording, if
 * any, which is then the world's last error. NULL is accepted. In a tick it is refused. */
CADRE_API cadre_status cadre_recorder_stop(cadre_recorder *recorder);

/** Waits until every tick so far is written, and gives the failure that ended the recording, with
 * CADRE_OK if it goes on. Never NULL; good until the recorder is stopped. */
CADRE_API const cadre_error *cadre_recorder_error(cadre_recorder *recorder);

/** Writes what the recorder holds to the file at the UTF-8 `path`, and goes on recording. A failure
 * is the world's last error, if that still lives. */
CADRE_API cadre_status cadre_recorder_save(cadre_recorder *recorder, const char *path);

/** Takes the world back to `tick` as cadre_recording_seek does, and forgets all later ticks, so
 * that the next one is `tick + 1`. If the seek fails, the recording is as it was. */
CADRE_API cadre_status cadre_recorder_rewind(cadre_recorder *recorder, uint64_t tick);

/* ---- Reading ---- */

/** Reads a recording, which may be unfinished or still growing. One thread uses it at a time. */
typedef struct cadre_recording cadre_recording;

/** How to read. */
typedef struct cadre_recording_options {
    cadre_allocator allocator CADRE_IMPL_ZERO;
    /** For files that you do not trust: refuses, with CADRE_ERROR_LIMIT, a keyframe or a tick that
     * unpacks to more than this. 0 is no limit. */
    size_t max_bytes CADRE_IMPL_ZERO;
} cadre_recording_options;

/** Opens the file at the UTF-8 `path`, up to its last whole tick. `options` and `error` may be
 * NULL. Gives NULL on failure: CADRE_ERROR_CORRUPT if it is no recording or ends within its first
 * keyframe, and CADRE_ERROR_VERSION for a newer format. Other damage shows when it is read,
 * unless it hides where the next tick lies: then the recording ends there, unfinished. */
CADRE_API cadre_recording *cadre_recording_open(const char *path,
    const cadre_recording_options *options, cadre_error *error);

/** The same for `size` bytes, which must outlive the recording. */
CADRE_API cadre_recording *cadre_recording_open_memory(const void *bytes, size_t size,
    const cadre_recording_options *options, cadre_error *error);

/** What the recorder holds, always up to its latest tick. It is the recorder's: do not close it. */
CADRE_API cadre_recording *cadre_recorder_recording(cadre_recorder *recorder);

/** Frees the recording and its world. NULL is accepted. */
CADRE_API void cadre_recording_close(cadre_recording *recording);

/** The latest failure of a call on the recording, never NULL. Success does not reset it. */
CADRE_API const cadre_error *cadre_recording_error(const cadre_recording *recording);

/** A recording's extent. */
typedef struct cadre_recording_info {
    uint32_t version;
    /** It has the states at these ticks and all between, and the steps of those after the first. */
    uint64_t first_tick, last_tick;
    uint64_t keyframes;
    uint64_t bytes;
    bool inputs_only;
    bool finished; /**< Its recorder was stopped without a failure, or it is a saved copy. */
} cadre_recording_info;

/** Describes the recording. For a file, it first takes in what has been written since the last
 * such call. */
CADRE_API cadre_recording_info cadre_recording_describe(cadre_recording *recording);

/** Gives `world` the state at `tick`, as a load does: by name, and whole or not at all. With an
 * unchanged schema it then goes on as the recorded one did. `options` may be NULL. A failure is the
 * last error of both.
 *
 * For a recording of inputs only, `world` runs the ticks since the last keyframe again, unseen by
 * its recorders. If it then has another hash, the seek fails with CADRE_ERROR_INCOMPATIBLE. */
CADRE_API cadre_status cadre_recording_seek(cadre_recording *recording, cadre_world *world,
    uint64_t tick, const cadre_load_options *options);

/** The state at `tick` without the program, as cadre_world_open gives it; or NULL with an error.
 * The world is the recording's, and good until the next call that gives one, reads events or seeks;
 * cadre_world_clone keeps it. Going forwards costs only the ticks between. A recording of inputs
 * only has just the ticks of its keyframes. */
CADRE_API cadre_world *cadre_recording_world(cadre_recording *recording, uint64_t tick);

/** Who takes a step. The numbers are those of the format. */
typedef enum cadre_step_kind {
    CADRE_STEP_HOST = 0,     /**< The host. Each tick and each flush begins with one. */
    CADRE_STEP_DELETION = 1, /**< The deletion rules, and the freeing of slots. */
    CADRE_STEP_PACKING = 2,  /**< The moves that keep an archetype packed. */
    CADRE_STEP_SYSTEM = 3,   /**< A system's turn, with its commands and events. */
    CADRE_STEP_EXPIRY = 4,   /**< The dropping of events that no reader waits for. */
    CADRE_STEP_UPKEEP = 5    /**< The sorting that upkeep does. */
} cadre_step_kind;

/** A part of a tick, or of a flush that came before it. */
typedef struct cadre_recorded_step {
    cadre_step_kind kind;
    bool flush;         /**< It belongs to a cadre_flush. */
    bool replaced;      /**< The host has restored or loaded a state since the last step. */
    const char *system; /**< NULL unless it is a system's turn; then the next five are set. */
    uint32_t position;  /**< In the schedule. */
    bool ran;           /**< False if its condition said no. */
    bool failed;
    uint32_t rows;
    uint64_t nanoseconds; /**< Summed over threads. */
    /** What it changed, as the format's page describes. `size` is 0 if nothing. */
    const void *changes;
    size_t size;
} cadre_recorded_step;

/** A tick. Later versions may add members at the end. */
typedef struct cadre_recorded_tick {
    uint64_t number;
    const char *partitions; /**< Those that it ran, comma-separated; NULL for every system. */
    uint64_t nanoseconds;   /**< Without the recorder's own work. */
    uint64_t hash;          /**< cadre_hash after it, in a recording of inputs only; else 0. */
    /** In order. A recording of inputs only has just those of the host. */
    const cadre_recorded_step *steps;
    uint32_t step_count;
    /** It does not go on from the tick before, but from a keyframe, as after a migration. */
    bool restarts;
} cadre_recorded_tick;

/** A recorded tick, or NULL with an error. It is good until the next call that reads another. */
CADRE_API const cadre_recorded_tick *cadre_recording_tick(cadre_recording *recording,
    uint64_t tick);

/** Calls `hear` for the events that were emitted in `tick`, in order, with the step that emitted
 * them. That includes those which were consumed at once, and those for the host. What it receives
 * is good during the call, in which it may not use the recording. */
CADRE_API cadre_status cadre_recording_events(cadre_recording *recording, uint64_t tick,
    void (*hear)(void *context, const cadre_recorded_step *step, const cadre_type *type,
        cadre_events events),
    void *context);

#endif
