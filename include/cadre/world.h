/** @file
 * Worlds: making them, ticking them, and hearing of their errors.
 *
 * One thread uses a world at a time, and never from inside its systems. A hook or an initializer
 * that runs outside a tick may read the world, but not change it. A call that fails changes
 * nothing, and leaves its message in cadre_last_error. A child that is forked between calls may go
 * on using a world. What is good "for the world's life" lasts until cadre_migrate, which says more.
 */
#ifndef CADRE_WORLD_H
#define CADRE_WORLD_H

#include "schema.h"

/** The host's own job system, used in place of the world's threads. */
typedef struct cadre_jobs {
    /** Arranges for `job(argument)` to run once: now, later, or on any thread. What it returns
     * goes to `finish`. */
    void *(*enqueue)(void *context, void (*job)(void *argument), void *argument)CADRE_IMPL_ZERO;
    /** Returns once that job has run. Called once for each job, by the thread that enqueued it. */
    void (*finish)(void *context, void *ticket) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_jobs;

/** How a world runs. Only `quarantine` affects a result. */
typedef struct cadre_world_desc {
    /** Threads that share a tick, the calling one included. 0 is the process's cores, within a
     * container's CPU quota. */
    uint32_t threads CADRE_IMPL_ZERO;
    /** Uses the threads even for work that has proved too small to gain from them. */
    bool always_parallel CADRE_IMPL_ZERO;
    cadre_allocator allocator CADRE_IMPL_ZERO;
    cadre_jobs jobs CADRE_IMPL_ZERO;
    /** Hears each error once per cause, on the thread that uses the world. By default: stderr. */
    void (*log)(void *context, const cadre_error *error) CADRE_IMPL_ZERO;
    void *log_context CADRE_IMPL_ZERO;
    /** For development: a freed slot is not reused until this many later flushes have freed others
     * of its archetype, so that a stale reference is an error and not another entity. This changes
     * slot numbers, and so the order of visits and the hash. It does not apply to a packed
     * archetype. */
    uint32_t quarantine CADRE_IMPL_ZERO;
} cadre_world_desc;

/** Makes a world and lets the schema's bundles populate it. `desc` may be NULL. On failure it
 * returns NULL, and the cause goes to `error` or, if that is NULL, to the log. */
CADRE_API cadre_world *cadre_world_create(const cadre_schema *schema, const cadre_world_desc *desc,
    cadre_error *error);

/** Drops every value, globals last, and frees the world. NULL is accepted. */
CADRE_API void cadre_world_destroy(cadre_world *world);

/** Flushes, runs every enabled system, and flushes again. An error does not cut the tick short;
 * the first one in schedule order is returned. */
CADRE_API cadre_status cadre_tick(cadre_world *world);

/** Ends a tick that a system left by longjmp, or by an exception that the typed layer did not
 * catch; until then the world refuses every call. The system keeps what it had done, and its
 * commands and events apply. Other threads may go on with the systems that do not wait for it,
 * until this returns; the rest do not run. Returns what the tick would have, or CADRE_OK if none
 * was cut short. Never call it from a system.
 *
 * The next tick, flush or cadre_world_destroy does this first, if the function that began the tick
 * calls it. */
CADRE_API cadre_status cadre_recover(cadre_world *world);

/** Checks the references that were written in place, applies the deletion rules, and frees each
 * deleting entity that has no finalizer and no holder. */
CADRE_API cadre_status cadre_flush(cadre_world *world);

/** The latest failure, never NULL. Success does not reset it. Good until the next failure. */
CADRE_API const cadre_error *cadre_last_error(const cadre_world *world);

/** Checks all of the world's invariants, in time proportional to its size. */
CADRE_API cadre_status cadre_validate(cadre_world *world);

/** The archetype of that name, or null with an error. */
CADRE_API cadre_archetype cadre_resolve_archetype(cadre_world *world, const char *name,
    const char *site);

/** The component that `declared` describes, or null with an error if the archetype lacks it or
 * has it with another kind or layout. */
CADRE_API cadre_component cadre_resolve_component(cadre_world *world, const char *archetype,
    const cadre_component_desc *declared, const char *site);

/** The global of that type, or NULL with an error. The pointer is good for the world's life;
 * references written through it are checked at the next tick or flush. From then on every snapshot
 * and restore copies this global, since the host may have written to it. */
CADRE_API void *cadre_get_global(cadre_world *world, const cadre_type *type, const char *site);

/** Moves an event into its queue; it is dropped if the call fails. */
CADRE_API cadre_status cadre_emit(cadre_world *world, const cadre_type *type, const void *event,
    const char *site);

#endif
