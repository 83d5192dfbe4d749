/* The world owns every part, and its functions are the public face of each. */
#ifndef CDR_WORLD_H
#define CDR_WORLD_H

#include "base/thread.h"
#include "base/workers.h"
#include "store/table.h"
#include "world/taps.h"

#include <cadre/world.h>

typedef enum cdr_activity {
    CDR_IDLE,
    CDR_READ_ONLY, /* in place of CDR_IDLE, in a world that was opened from a save, or for a tap */
    CDR_IN_CALL,   /* hooks and callbacks may be running: they may read the world */
    CDR_IN_TICK    /* systems are running: every call is refused */
} cdr_activity;

/* The seed and the time step, for a later schema that uses them where the present one does not. */
typedef struct cdr_settings {
    uint64_t seed;
    double step;
} cdr_settings;

#define CDR_LOGGED_CAUSES 256

struct cadre_world {
    cadre_impl_directory directory; /* first, for inlined code */
    cdr_activity activity;
    /* What `activity` and the directory's mask return to after a call. A read-only world keeps its
     * mask at 0, so that every macro misses and meets a guard. */
    cdr_activity resting;
    uint64_t resting_mask;
    uint32_t migrations; /* how many times the parts below were replaced */
    cdr_store *store;
    struct cdr_queries *queries;
    struct cdr_refs *refs;
    struct cdr_schedule *schedule;
    struct cdr_upkeep *upkeep;         /* NULL until asked for */
    struct cdr_spaces *spaces;         /* NULL unless the model has some */
    struct cdr_value_indexes *indexes; /* likewise */
    struct cdr_packer *packer;         /* NULL unless an archetype is packed */
    cadre_unstable_lease lease;
    cdr_workers *workers;
    cdr_taps taps;
    cadre_world_desc desc;
    cdr_settings settings;
    uintptr_t tick_frame; /* the systems of the latest tick ran deeper in the stack than this */
    uint64_t ticks;       /* that it has run, whatever was restored meanwhile */
    cdr_mutex refusing;   /* guards the next two while systems run */
    const char *refused_call, *refused_site; /* of those refused in this tick; NULL if none was */
    cadre_error scratch;                     /* what inner functions write to */
    cadre_error interrupted;                 /* `scratch` as a call made from a hook found it */
    cadre_error error;
    uint64_t logged[CDR_LOGGED_CAUSES];
    uint32_t logged_count;
    bool hushed; /* errors are not the program's, so they are not logged */
};

/* Where the calling function is on the stack, which grows downwards. */
#if defined(__GNUC__) || defined(__clang__)
#define CDR_FRAME() ((uintptr_t)__builtin_frame_address(0))
#else
#include <intrin.h>
#define CDR_FRAME() ((uintptr_t)_AddressOfReturnAddress())
#endif

/* Whether the world seems to be in a tick, but a function at `frame` shows that it is not: it lies
 * where the tick's own frames were. Further up may be the stack of another thread or a fiber. */
static inline bool cdr_world_was_left(const cadre_world *world, uintptr_t frame)
{
    return world && CDR_UNLIKELY(world->activity == CDR_IN_TICK) &&
           frame - world->tick_frame < 4096;
}

cadre_status cdr_world_check_desc(const cadre_world_desc *desc, cadre_error *error);

/* A world of an existing model, which no bundle populates. */
cadre_status cdr_world_create(cdr_model *model, const cadre_world_desc *desc, cadre_world **world,
    cadre_error *error);

/* The two halves of that, for a world that borrows its threads. */
cadre_status cdr_world_create_unscheduled(cdr_model *model, const cadre_world_desc *desc,
    cadre_world **world, cadre_error *error);
cadre_status cdr_world_schedule(cadre_world *world, cdr_workers *workers, cadre_error *error);

/* Exchanges all that follows from the model. `world` has been entered, and `other` can then only be
 * destroyed. */
void cdr_world_exchange_parts(cadre_world *world, cadre_world *other);

/* Ends a public function that makes a world, which may be NULL. Unless `status` is CADRE_OK it
 * frees the world, and hands `cause` to `error` or, if that is NULL, to the log. */
cadre_world *cdr_world_deliver(cadre_world *world, const cadre_world_desc *desc,
    cadre_status status, const cadre_error *cause, cadre_error *error);

/* After a load, a restore or a copy into a clone: fits what the world derives to the new state. */
void cdr_world_state_replaced(cadre_world *world, uint64_t origin);

/* The global or the queue of a user's type. A failure is written to `scratch`. */
cadre_status cdr_world_resolve_cell(cadre_world *world, cdr_cell_kind kind, const cadre_type *type,
    cdr_cell **cell);

/* Hands an error to the log callback, or to stderr. */
void cdr_world_log(const cadre_world_desc *desc, const cadre_error *error);

/* Makes `world->scratch`, with `site` appended, the last error; logs it; returns its status.
 * `scratch` then holds `interrupted` again. */
CDR_COLD cadre_status cdr_world_report(cadre_world *world, const char *site);

/* Writes, reports and gives an error. */
#define CDR_WORLD_FAIL(world, site, status, ...) \
    (cdr_error_set(&(world)->scratch, status, __VA_ARGS__), cdr_world_report(world, site), (status))

/* Reports, safely from any thread, that `call` came at a bad time. `world` may be NULL. */
CDR_COLD void cdr_world_refuse(cadre_world *world, const char *call, const char *site);

/* What a public function returns when one of the guards below gave false or NULL. */
CDR_COLD cadre_status cdr_world_refusal(const cadre_world *world);

/* A call that runs a hook may have written its error already, and the hook's calls may fail too.
 * So each of those does this before it can write to `scratch`. */
static inline void cdr_world_interrupt(cadre_world *world)
{
    if (CDR_UNLIKELY(world->activity == CDR_IN_CALL) &&
        (world->scratch.status != CADRE_OK || world->interrupted.status != CADRE_OK))
        world->interrupted = world->scratch;
}

/* The guard of a public function that only reads. `call` is its name. */
static inline bool cdr_world_readable(cadre_world *world, const char *call, const char *site)
{
    if (CDR_LIKELY(world && world->activity != CDR_IN_TICK)) {
        cdr_world_interrupt(world);
        return true;
    }
    cdr_world_refuse(world, call, site);
    return false;
}

static inline bool cdr_activity_is_rest(cdr_activity activity)
{
    return activity <= CDR_READ_ONLY;
}

/* The guard of one that changes no state, but changes what is derived from it, such as a cache. */
static inline bool cdr_world_at_rest(cadre_world *world, const char *call, const char *site)
{
    if (CDR_LIKELY(world && cdr_activity_is_rest(world->activity)))
        return true;
    cdr_world_refuse(world, call, site);
    return false;
}

/* The same for one that may run hooks or callbacks. If true, cdr_world_leave must follow. */
static inline bool cdr_world_enter_to_read(cadre_world *world, const char *call, const char *site)
{
    if (!cdr_world_at_rest(world, call, site))
        return false;
    world->activity = CDR_IN_CALL;
    world->directory.mask = 0;
    return true;
}

/* Whether the next two guards pass. A call that they will refuse drops the values that it was
 * given first, so that the refusal is the last error whatever the drop hooks do. */
static inline bool cdr_world_idle(const cadre_world *world)
{
    return CDR_LIKELY(world && world->activity == CDR_IDLE);
}

/* The guard of one that changes the state but runs no hook or callback. */
static inline bool cdr_world_writable(cadre_world *world, const char *call, const char *site)
{
    if (cdr_world_idle(world))
        return true;
    cdr_world_refuse(world, call, site);
    return false;
}

/* The same for one that may run hooks or callbacks. If true, cdr_world_leave must follow. */
static inline bool cdr_world_enter(cadre_world *world, const char *call, const char *site)
{
    return cdr_world_writable(world, call, site) && cdr_world_enter_to_read(world, call, site);
}

/* Reports `world->scratch` unless `status` is CADRE_OK. Returns `status`. */
static inline cadre_status cdr_world_leave(cadre_world *world, cadre_status status,
    const char *site)
{
    if (CDR_UNLIKELY(status != CADRE_OK))
        cdr_world_report(world, site);
    world->activity = world->resting;
    world->directory.mask = world->resting_mask;
    return status;
}

/* Reports a bad handle. A null one with a site comes from a macro that has reported why. */
CDR_COLD void cdr_world_refuse_handle(cadre_world *world, const char *what, uint32_t id,
    const char *site);

/* What a handle names, or NULL. They report nothing and need no guard, and `world` may be NULL. */
static inline const cdr_archetype_model *cdr_world_archetype_model(const cadre_world *world,
    cadre_archetype archetype)
{
    const uint32_t index =
        world ? cdr_archetype_index(world->store->model, archetype.id) : CDR_NONE;
    return index == CDR_NONE ? NULL : &world->store->model->archetypes[index];
}

static inline const cdr_component_model *cdr_world_component_model(const cadre_world *world,
    cadre_component component)
{
    const uint32_t index =
        world ? cdr_component_index(world->store->model, component.id) : CDR_NONE;
    return index == CDR_NONE ? NULL : &world->store->model->components[index];
}

/* What a handle names, or NULL with an error reported. Use them after a guard. */
static inline cdr_table *cdr_world_table(cadre_world *world, cadre_archetype archetype)
{
    const uint32_t index = cdr_archetype_index(world->store->model, archetype.id);
    if (CDR_LIKELY(index != CDR_NONE))
        return &world->store->tables[index];
    cdr_world_refuse_handle(world, "archetype", archetype.id, archetype.site);
    return NULL;
}

static inline cdr_component *cdr_world_component(cadre_world *world, cadre_component component)
{
    const uint32_t index = cdr_visible_component_index(world->store->model, component.id);
    if (CDR_LIKELY(index != CDR_NONE))
        return &world->store->components[index];
    cdr_world_refuse_handle(world, "component", component.id, component.site);
    return NULL;
}

/* A guard and then the table: NULL if either refuses. */
static inline const cdr_table *cdr_world_table_to_read(cadre_world *world, const char *call,
    cadre_archetype archetype)
{
    return cdr_world_readable(world, call, archetype.site) ? cdr_world_table(world, archetype)
                                                           : NULL;
}

static inline cdr_table *cdr_world_table_at_rest(cadre_world *world, const char *call,
    cadre_archetype archetype)
{
    return cdr_world_at_rest(world, call, archetype.site) ? cdr_world_table(world, archetype)
                                                          : NULL;
}

static inline cdr_table *cdr_world_table_to_write(cadre_world *world, const char *call,
    cadre_archetype archetype)
{
    return cdr_world_writable(world, call, archetype.site) ? cdr_world_table(world, archetype)
                                                           : NULL;
}

/* The component, with the world entered; or NULL. */
CDR_INLINE cdr_component *cdr_world_enter_component(cadre_world *world, const char *call,
    cadre_component handle)
{
    if (!cdr_world_enter(world, call, handle.site))
        return NULL;
    cdr_component *const component = cdr_world_component(world, handle);
    if (!component)
        (void)cdr_world_leave(world, CADRE_OK, NULL);
    return component;
}

/* Drops the values that a refused call was to put in `slots`, which may be NULL, but spares what
 * they share with the values there. In a tick it reads only what never changes, so that any thread
 * may call it, and spares nothing. */
CDR_COLD void cdr_world_discard(const cadre_world *world, cadre_component handle, uint32_t key,
    const uint32_t *slots, const void *values, uint32_t count);

#endif
