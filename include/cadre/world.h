/** @file
 * Worlds: making them, ticking them, and hearing of their errors.
 *
 * One thread uses a world at a time, and never from inside its systems. A hook or an initializer
 * that runs outside a tick may read the world, but not change it. A call that fails changes
 * nothing, and leaves its message in cadre_last_error. */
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

/** How a world runs. None of it affects a result. */
typedef struct cadre_world_desc {
    /** Threads that share a tick, the calling one included. 0 is the machine's cores. */
    uint32_t threads CADRE_IMPL_ZERO;
    /** Uses the threads even for work that has proved too small to gain from them. */
    bool always_parallel CADRE_IMPL_ZERO;
    cadre_allocator allocator CADRE_IMPL_ZERO;
    cadre_jobs jobs CADRE_IMPL_ZERO;
    /** Hears each error once per cause, on the thread that uses the world. By default: stderr. */
    void (*log)(void *context, const cadre_error *error) CADRE_IMPL_ZERO;
    void *log_context CADRE_IMPL_ZERO;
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

/** Checks the references that were written in place, applies the deletion rules, and frees each
 * deleting entity that has no finalizer and no holder. */
CADRE_API cadre_status cadre_flush(cadre_world *world);

/** The latest failure, never NULL. Success does not reset it. Good until the next failure. */
CADRE_API const cadre_error *cadre_last_error(const cadre_world *world);

/** Checks all of the world's invariants, in time proportional to its size. */
CADRE_API cadre_status cadre_validate(cadre_world *world);

/** Takes the functions of systems, initializers and hooks from `schema`, by name, and keeps all
 * state: for use after a shared library was reloaded. `schema` may hold only that library's part.
 * A changed layout or list of terms is refused, and then nothing is rebound. Clones and snapshots
 * of the world share its functions, so none of them may be in use during the call. */
CADRE_API cadre_status cadre_rebind(cadre_world *world, const cadre_schema *schema);

/** The archetype of that name, or null with an error. */
CADRE_API cadre_archetype cadre_resolve_archetype(cadre_world *world, const char *name,
    const char *site);

/** The component that `declared` describes, or null with an error if the archetype lacks it or
 * has it with another kind or layout. */
CADRE_API cadre_component cadre_resolve_component(cadre_world *world, const char *archetype,
    const cadre_component_desc *declared, const char *site);

/** The global of that type, or NULL with an error. The pointer is good for the world's life;
 * references written through it are checked at the next tick or flush. */
CADRE_API void *cadre_get_global(cadre_world *world, const cadre_type *type, const char *site);

/** Moves an event into its queue; it is dropped if the call fails. */
CADRE_API cadre_status cadre_emit(cadre_world *world, const cadre_type *type, const void *event,
    const char *site);

#endif
