/** @file
 * Steering the schedule, and seeing what it does.
 *
 * `partitions` is always one name, or several that are comma-separated. */
#ifndef CADRE_SCHEDULE_H
#define CADRE_SCHEDULE_H

#include "system.h"

/** Lets the system of that name run, or not. This is state: it is hashed, saved and rolled back. */
CADRE_API cadre_status cadre_enable_system(cadre_world *world, const char *name, bool enabled);

/** Does cadre_enable_system for each system of the partitions. */
CADRE_API cadre_status cadre_enable_partition(cadre_world *world, const char *partitions,
    bool enabled);

/** The parameters of the system of that name, which must be of `type`; or NULL with an error. The
 * pointer is good for the world's life, and always shows the present ones. */
CADRE_API const void *cadre_get_params(cadre_world *world, const char *name, const cadre_type *type,
    const char *site);

/** Gives the system of that name, and its condition, a copy of `value` as parameters. While they
 * differ from those that it was added with they are state, unless it is an observer: hashed, saved,
 * cloned and rolled back. No other world is affected. */
CADRE_API cadre_status cadre_set_params(cadre_world *world, const char *name,
    const cadre_type *type, const void *value, const char *site);

/** A tick in which only the enabled systems of the partitions run, in schedule order. */
CADRE_API cadre_status cadre_tick_partition(cadre_world *world, const char *partitions);

/** Turns frames of any length into ticks of one length. Set the first three members. */
typedef struct cadre_stepper {
    double rate CADRE_IMPL_ZERO; /**< Ticks a second. */
    /** The most ticks of one call; time for more is dropped. 0 is a second's worth. */
    uint32_t max_ticks CADRE_IMPL_ZERO;
    const char *partitions CADRE_IMPL_ZERO; /**< What a tick runs; NULL for every system. */
    uint32_t ticks CADRE_IMPL_ZERO;         /**< How many the latest call ran. */
    /** Time not yet simulated, in ticks: below 1, and at most a thousandth below 0. Use it to
     * interpolate between the last two states. */
    double fraction CADRE_IMPL_ZERO;
} cadre_stepper;

/** Lets `seconds` pass, and runs the ticks that fall due. All of them run even if one fails; the
 * first failure is returned. */
CADRE_API cadre_status cadre_advance(cadre_world *world, cadre_stepper *stepper, double seconds);

/** A system. Its timings cover the ticks since cadre_profiler::timings was last turned on, and are
 * summed over threads. */
typedef struct cadre_system_info {
    const char *name;      /**< Good for the world's life, as is the next. */
    const char *partition; /**< NULL if it has none. */
    bool enabled;
    bool pinned;   /**< By its options, or by a global that it names. */
    bool splits;   /**< Several threads may share its entities. */
    uint32_t rows; /**< Entities that its latest run visited; 1 if it has no archetype. */
    uint64_t runs; /**< Ticks in which it was enabled and its condition held. */
    uint64_t last_nanoseconds, longest_nanoseconds, total_nanoseconds;
    cadre_archetype archetype; /**< Or family, that it visits; null if it runs once. */
    /** As it was added: its keys, parameters and condition. Good for the world's life. */
    const cadre_system_options *options;
} cadre_system_info;

/** How many systems there are. */
CADRE_API uint32_t cadre_system_count(const cadre_world *world);

/** Stores the position in the schedule of the system of that name and returns true, if there is
 * one. */
CADRE_API bool cadre_system_find(const cadre_world *world, const char *name, uint32_t *position);

/** The system at `position` in the schedule; all zero, with an error, past the end. */
CADRE_API cadre_system_info cadre_system_describe(cadre_world *world, uint32_t position);

/** A term, with its names resolved. Texts and types are good for the world's life. */
typedef struct cadre_term_info {
    cadre_term_kind kind;
    const char *kind_name; /**< As "maybe_write". */
    /** 0 for a system's own term. A deeper one is nested in the nearest shallower one before it. */
    uint32_t depth;
    bool in_condition;
    bool writes; /**< It may change its component, its cell or, with neither, its archetype. */
    cadre_archetype archetype; /**< Null if it is on none, as is the next. */
    cadre_component component;
    bool keyed;        /**< It is on one key of an isotope, and not on all of the system's. */
    uint32_t key;      /**< The key itself. */
    const char *field; /**< The path of the reference that it follows, either way; else NULL. */
    /** The index of its global, event queue or local state among the cells; else UINT32_MAX. */
    uint32_t cell;
    const cadre_type *type; /**< Of its component, cell or parameters; else NULL. */
} cadre_term_info;

/** Lists the terms of the system at `position`, then those of its condition. A MATCH is followed by
 * its filters, a MATCH_ACROSS by a MATCH for each archetype that fits, a SPAWNS by a COMMANDS for
 * each dependent archetype, and a term on a family by the same term on each member that it reaches.
 * Stores at most `capacity`, and returns how many there are; 0, with an error, past the last
 * system. */
CADRE_API uint32_t cadre_system_terms(cadre_world *world, uint32_t position, cadre_term_info *terms,
    uint32_t capacity);

/** How many threads may share a tick, the calling one included: cadre_world_desc::threads, or what
 * its 0 stood for. It is 1 in a build without threads. */
CADRE_API uint32_t cadre_thread_count(const cadre_world *world);

/** One thread's unbroken work on one system. A system that is split has several in a tick. */
typedef struct cadre_span {
    const char *name; /**< The system's; good for the world's life. */
    uint32_t position;
    uint32_t thread; /**< Below cadre_thread_count; 0 is the one that ticks. */
} cadre_span;

/** What watches a world's systems. None of it affects a result. */
typedef struct cadre_profiler {
    bool timings CADRE_IMPL_ZERO; /**< Keeps the timings of cadre_system_info. */
    /** Optional, as is `end`. Called on the span's thread, so concurrently, and under the rules for
     * systems: they may not use the world. */
    void (*begin)(void *context, const cadre_span *span) CADRE_IMPL_ZERO;
    void (*end)(void *context, const cadre_span *span) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_profiler;

/** Replaces the world's profiler with a copy of `profiler`; with NULL, removes it. */
CADRE_API cadre_status cadre_set_profiler(cadre_world *world, const cadre_profiler *profiler);

/** Starts a new timeline: a record of each tick and span. It takes the memory for `max_spans` at
 * once (0 is 65,536), and counts those that do not fit. */
CADRE_API cadre_status cadre_timeline_start(cadre_world *world, uint32_t max_spans);

/** Stops recording, and frees the timeline if there is one. */
CADRE_API cadre_status cadre_timeline_stop(cadre_world *world);

/** Writes the timeline so far as a Chrome trace: JSON that Perfetto opens. */
CADRE_API cadre_status cadre_timeline_save_to(cadre_world *world, const cadre_writer *writer);

/** The same to a file, which is replaced whole or not at all. `path` is UTF-8. */
CADRE_API cadre_status cadre_timeline_save(cadre_world *world, const char *path);

/** Writes the plan for Graphviz: which system waits for which, and why. */
CADRE_API cadre_status cadre_plan_save_to(cadre_world *world, const cadre_writer *writer);

/** The same to a file, which is replaced whole or not at all. `path` is UTF-8. */
CADRE_API cadre_status cadre_plan_save(cadre_world *world, const char *path);

#endif
