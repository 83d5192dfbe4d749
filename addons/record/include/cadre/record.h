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
#include <cadre/value.h>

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
 * `path` to a ring in memory. `options` may be NULL. The world must be one that can be saved,
 * and starting ends the life of the same pointers as taking a snapshot does.
 * Gives NULL, with the world's last error, on failure, and then an old file is as it was.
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
    /** In a recording of inputs only, the sum of the state after it, as the page on the format of
     * deltas defines that; else 0. Equal states have equal ones, but it is not cadre_hash. */
    uint64_t hash;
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

/* ---- Running again ---- */

/** How to run again. */
typedef struct cadre_rerun_options {
    uint64_t from CADRE_IMPL_ZERO; /**< Starts from the state at this tick; 0 is the first one. */
    uint64_t to CADRE_IMPL_ZERO;   /**< The last tick to run; 0 is the recording's. */
    const cadre_load_options *load CADRE_IMPL_ZERO; /**< For the state that it starts from. */
} cadre_rerun_options;

/** Where a program first departs from a recording. Texts that are too long end in "...". */
typedef struct cadre_divergence {
    bool found;
    uint64_t tick; /**< If none was found, the last that ran. */
    /** Whether the members before `message` are known. A recording of inputs only has just ticks.
     */
    bool located;
    cadre_step_kind by;
    char system[256];                   /**< It may be one that only the recording has. */
    char archetype[CADRE_MAX_NAME + 1]; /**< Empty if the difference lies outside entities. */
    cadre_weak entity;
    uint32_t slot, key;
    /** The component, or else the global, system or event; empty if the entity itself differs. */
    char name[256];
    char field[256];              /**< As in cadre_desync. */
    char recorded[256], now[256]; /**< As cadre_value_print gives them, or "present" or "absent". */
    char message[2048];           /**< All of this, for people. */
} cadre_divergence;

/** Gives `world` the recording's first state, and runs each tick and flush again with the recorded
 * changes of the host and partitions, until one ends differently. The world is left after that one.
 * A difference is no failure, and nor is a system's error. A failure is the last error of both.
 *
 * Systems may have been added, removed, renamed, split or moved: only what they do counts. What
 * just one side has, of globals, events and systems' own state, is not compared. The archetypes,
 * and the types of all that both have, must be as they were, or it fails with
 * CADRE_ERROR_INCOMPATIBLE. Prefabs and upkeep are not state, so give the world those first. Nor
 * are roots, and one that kept a deleted entity is a difference. `options` may be NULL. */
CADRE_API cadre_status cadre_recording_rerun(cadre_recording *recording, cadre_world *world,
    const cadre_rerun_options *options, cadre_divergence *divergence);

/* ---- A field's history ---- */

/** An entity, or a part of one or of a global. Set `archetype` and `entity`, or `global`. */
typedef struct cadre_place {
    const char *archetype CADRE_IMPL_ZERO;
    cadre_weak entity CADRE_IMPL_ZERO;
    const char *component CADRE_IMPL_ZERO; /**< NULL for only the entity's coming and going. */
    uint32_t key CADRE_IMPL_ZERO;          /**< Of an isotope. */
    const char *global CADRE_IMPL_ZERO;    /**< The name of its type. */
    const char *path CADRE_IMPL_ZERO;      /**< In the value, as for cadre_value_find. */
} cadre_place;

/** What an entry of a history tells. */
typedef enum cadre_history_kind {
    /** The value with which the history starts; nobody made it. It comes first, and again if a ring
     * has dropped the ticks that were next. */
    CADRE_HISTORY_START = 0,
    CADRE_HISTORY_CREATED = 1, /**< The entity was created, or a restore brought it back. */
    CADRE_HISTORY_CHANGED = 2, /**< The value changed, came or went. */
    CADRE_HISTORY_DELETED = 3, /**< The entity was deleted. Its values last until it is freed. */
    CADRE_HISTORY_FREED = 4
} cadre_history_kind;

/** One thing that happened. Later versions may add members at the end. */
typedef struct cadre_history_entry {
    cadre_history_kind kind;
    uint64_t tick;
    cadre_step_kind by;
    const char *system; /**< NULL unless a system did it. */
    /** The value as cadre_value_print gives it, "true" for a tag, or NULL where it is absent. A
     * reference is the slot that its target had when it was written. */
    const char *before, *after;
    cadre_part value;   /**< What `after` shows, to read; zero for a tag, or if it is absent. */
    cadre_world *world; /**< Read-only, as that step left it. */
} cadre_history_entry;

/** Goes through what happened to one place. It is used like its recording, and destroyed first. */
typedef struct cadre_history cadre_history;

/** A history that starts with the state at the tick `from`, or at the recording's first if that is
 * later. It copies `place`. Gives NULL, with the recording's last error, on failure; a recording of
 * inputs only has no histories. After cadre_recorder_rewind, make a new one. */
CADRE_API cadre_history *cadre_history_create(cadre_recording *recording, const cadre_place *place,
    uint64_t from);

/** Stores the next entry, which is good until the next call; or NULL if there is no more up to the
 * tick `until` and the recording's last. A later call may go further, so small advances of `until`
 * spread the work over frames, and follow a recorder. A failure is the recording's last error, and
 * the call may be tried again. It is CADRE_ERROR_UNKNOWN if the place's names are unknown at the
 * start; a place that a migration takes away is just absent.
 *
 * The entity is followed through sorting and packing, and a reference whose target only moved has
 * not changed. A step that writes the value that was there is no change. */
CADRE_API cadre_status cadre_history_next(cadre_history *history, uint64_t until,
    const cadre_history_entry **entry);

/** NULL is accepted. */
CADRE_API void cadre_history_destroy(cadre_history *history);

#endif
