/* Hooks for cadre's own add-ons and tool. UNSTABLE: this header is not installed, and any release
 * may change it. An add-on runs only with the library of its own release. */
#ifndef CADRE_UNSTABLE_H
#define CADRE_UNSTABLE_H

#include "reflect.h"
#include "snapshot.h"
#include "world.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define CADRE_IMPL_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define CADRE_IMPL_PRINTF(text, first)
#endif

/* ---- Migration ---- */

/* How often cadre_migrate has given the world a new schema. When it has changed, so may every
 * handle, index, name, type and pointer that the world gave. Slots and weak identities stand. */
CADRE_API uint32_t cadre_unstable_migrations(const cadre_world *world);

/* ---- Errors and memory ---- */

/* Makes this the world's last error, logs it, and returns `status`. In a tick it is refused like
 * any other call. */
CADRE_API cadre_status cadre_unstable_fail(cadre_world *world, cadre_status status,
    const char *format, ...) CADRE_IMPL_PRINTF(3, 4);

/* The world's allocator. A copy of it may outlive the world. */
CADRE_API const cadre_allocator *cadre_unstable_allocator(const cadre_world *world);

/* Like realloc, with an alignment of 16. `block` may be NULL, and so may `allocator`. */
CADRE_API void *cadre_unstable_resize(const cadre_allocator *allocator, void *block,
    size_t old_size, size_t new_size);

/* Frees what cadre_unstable_resize gave. NULL is accepted. */
CADRE_API void cadre_unstable_release(const cadre_allocator *allocator, void *block, size_t size);

/* ---- The core's portable plumbing ---- */

/* XXH64 with seed 0, as in saves. */
CADRE_API uint64_t cadre_unstable_checksum(const void *bytes, size_t size);

/* Differs between a process and the child that it forks, in a build with threads. */
CADRE_API uint64_t cadre_unstable_process(void);

/* Replaces the file at the UTF-8 `path` with what `fill` writes, whole or not at all, as cadre_save
 * does. A failure of the writer is kept, so `fill` may ignore it. */
CADRE_API cadre_status cadre_unstable_replace_file(const cadre_allocator *allocator,
    const char *path,
    cadre_status (*fill)(void *context, const cadre_writer *writer, cadre_error *error),
    void *context, cadre_error *error);

/* ---- Inspection ---- */

/* How many ticks the world has run. It is not state. */
CADRE_API uint64_t cadre_unstable_ticks(const cadre_world *world);

/* The monotonic clock by which systems are timed. */
CADRE_API uint64_t cadre_unstable_nanoseconds(void);

/* The name of an archetype or a family, without the cost of describing it; "" for a bad handle. */
CADRE_API const char *cadre_unstable_name(const cadre_world *world, cadre_archetype archetype);

/* Like cadre_upgrade, but it also finds an entity that is deleting. 0, with no error, for any other
 * identity or a bad handle. */
CADRE_API uint32_t cadre_unstable_locate(const cadre_world *world, cadre_archetype archetype,
    cadre_weak identity);

/* Between these two, failures are the caller's own: they are not logged, and the second puts back
 * the last error that the first kept. */
CADRE_API void cadre_unstable_hush(cadre_world *world, cadre_error *kept);
CADRE_API void cadre_unstable_unhush(cadre_world *world, const cadre_error *kept);

/* Has systems timed as by cadre_profiler::timings, whatever the program's profiler says. */
CADRE_API void cadre_unstable_time_systems(cadre_world *world, bool timings);

/* Reads a query's text as cadre_query_parse does, but caches nothing and makes no handle. Stores
 * the name of its archetype or family. Unless `words` is NULL, it receives the matches in that
 * archetype, or in that member of the family, as a set of bits of a cadre_column. The text is read
 * in `home`: `world`, or one that has the families that `world` lacks. */
CADRE_API cadre_status cadre_unstable_match(cadre_world *world, const cadre_world *home,
    const char *text, uint32_t member, uint64_t *words, const char **subject, size_t *position);

/* ---- Scenes ---- */

/* The guard of an add-on's function `call`, which changes the world if it `writes`. */
CADRE_API cadre_status cadre_unstable_admit(cadre_world *world, const char *call, bool writes);

/* The halves of cadre_unstable_fail, for a call that has been admitted. Repeats are logged too. */
CADRE_API void cadre_unstable_log(cadre_world *world, const cadre_error *error);
CADRE_API void cadre_unstable_set_error(cadre_world *world, const cadre_error *error);

/* The measure by which the library suggests names. */
CADRE_API size_t cadre_unstable_distance(const char *wanted, const char *candidate);

/* Equality as cadre_compare has it. `type` is one that a world gave. */
CADRE_API bool cadre_unstable_equal(const cadre_type *type, const void *a, const void *b);

/* Visits the references of an opaque value that are not null: archetype after archetype of its
 * `target`, in the order of tracing. `type` is one that a world gave. */
CADRE_API void cadre_unstable_trace(const cadre_type *type, void *value,
    void (*visit)(void *context, const char *archetype, uint32_t *slot), void *context);

/* The former names of the archetype at `index`, comma-separated; or NULL. */
CADRE_API const char *cadre_unstable_alias(const cadre_world *world, uint32_t index);

/* The first value of the global at `index`; NULL for zero. */
CADRE_API const void *cadre_unstable_initial(const cadre_world *world, uint32_t index);

/* An isotope's lowest key from `from` on that has no name and no values. */
CADRE_API uint32_t cadre_unstable_unused_key(const cadre_world *world, cadre_component isotope,
    uint32_t from);

/* Undoes the naming of a key. */
CADRE_API void cadre_unstable_forget_key(cadre_world *world, cadre_component isotope, uint32_t key);

/* An empty world with this one's model and allocator, which logs nothing; or NULL. */
CADRE_API cadre_world *cadre_unstable_blank(const cadre_world *world, cadre_error *error);

/* What the add-on keeps for one world. */
typedef struct cadre_unstable_tenant {
    void (*replaced)(struct cadre_unstable_tenant *tenant); /* after a restore, a load or a delta */
    /* A load of the save that was just written will bring `origin`. */
    void (*saved)(struct cadre_unstable_tenant *tenant, uint64_t origin);
    void (*evicted)(struct cadre_unstable_tenant *tenant); /* before the world is destroyed */
} cadre_unstable_tenant;

typedef struct cadre_unstable_lease {
    cadre_unstable_tenant *tenant; /* NULL at first, and in a clone */
    /* Where the state comes from. It is 0 in a new world, and the tenant may set it. Snapshots and
     * clones carry it along; a load or a delta brings some other number. It is not state. */
    uint64_t origin;
    uint64_t copies; /* counts the snapshots, clones and saves that were made */
} cadre_unstable_lease;

CADRE_API cadre_unstable_lease *cadre_unstable_tenancy(cadre_world *world);

typedef enum cadre_unstable_fate {
    CADRE_UNSTABLE_IGNORED, /* and so are its rows */
    CADRE_UNSTABLE_CREATED,
    CADRE_UNSTABLE_KEPT,
    CADRE_UNSTABLE_DELETED
} cadre_unstable_fate;

typedef struct cadre_unstable_entity {
    cadre_unstable_fate fate;
    uint32_t archetype; /* an index */
    uint32_t slot;
    cadre_weak weak;
} cadre_unstable_entity;

typedef enum cadre_unstable_action {
    CADRE_UNSTABLE_SKIP,
    CADRE_UNSTABLE_SET,    /* also adds a tag */
    CADRE_UNSTABLE_REMOVE, /* of an entity that is kept */
    CADRE_UNSTABLE_COMPUTE /* of one that is created, whose rows are adjacent */
} cadre_unstable_action;

#define CADRE_UNSTABLE_GLOBAL UINT32_MAX

/* No two rows of a batch concern one value. */
typedef struct cadre_unstable_row {
    uint32_t entity;    /* in the batch, or CADRE_UNSTABLE_GLOBAL */
    uint32_t component; /* the index in its archetype, or among the globals */
    uint32_t key;
    uint8_t action; /* a cadre_unstable_action */
    bool placed;    /* the library's; false */
    /* It is the caller's until the batch succeeds. It then holds the value that it replaced, for
     * the caller to drop, or has become NULL. */
    void *value;
    const void *origin; /* the caller's */
} cadre_unstable_row;

/* Changes that are made together. New entities may refer to each other in any way. */
typedef struct cadre_unstable_batch {
    cadre_unstable_entity *entities;
    cadre_unstable_row *rows;
    uint32_t entity_count, row_count;
    const cadre_world *prefabs; /* NULL, or a blank world whose prefabs this one takes too */
    const uint32_t *removed;    /* other prefabs, by their indexes for cadre_prefab_at */
    uint32_t removed_count;
    const cadre_unstable_row *culprit; /* after a failure, the row that was refused; or NULL */
} cadre_unstable_batch;

/* Checks what the host wrote in place, and gives each entity that will be created its slot and its
 * weak reference. Those hold if no entity is created or freed before the commit. This and the next
 * write a failure to `error` alone. */
CADRE_API cadre_status cadre_unstable_place(cadre_world *world, cadre_unstable_batch *batch,
    cadre_error *error);

/* Makes all of the changes or none. A required component without a row is zero, or a new id. */
CADRE_API cadre_status cadre_unstable_commit(cadre_world *world, cadre_unstable_batch *batch,
    cadre_error *error);

/* ---- Changes, step by step ---- */

/* A *step* is the body of a delta (docs/delta-format.md), of the version CADRE_DELTA_VERSION. It
 * has no checksum and does not name its base or its schema. Its bytes follow from the two states
 * alone, so two runs agree in a step exactly if its bytes are equal. Equal states give no bytes. */

/* `data` is a block of cadre_unstable_resize with that allocator, or NULL. */
typedef struct cadre_unstable_buffer {
    const cadre_allocator *allocator;
    unsigned char *data;
    size_t size, capacity;
} cadre_unstable_buffer;

/* Appends the step from the shadow's state to the world's, and has the shadow take that state. Taps
 * may call it. On failure the shadow and the buffer's size stand, though its block may have moved.
 *
 * `new_cell` may be NULL. It is set if a system's parameters were changed from their first ones: a
 * world that was opened from an earlier save has no place for them, and passes them over. */
CADRE_API cadre_status cadre_unstable_step_write(cadre_world *world, cadre_snapshot *shadow,
    cadre_unstable_buffer *buffer, bool *new_cell);

/* Applies a step as cadre_delta_apply does, also to a world that was opened from a save. In a world
 * that is not in the step's first state, it writes what the step wrote or fails. */
CADRE_API cadre_status cadre_unstable_step_apply(cadre_world *world, const void *bytes,
    size_t size);

/* Either may be NULL. Steps pass between worlds with equal sums of their schemas. That of the state
 * tells as much as cadre_hash, and costs what was written since it was last asked for. */
CADRE_API cadre_status cadre_unstable_sums(cadre_world *world, uint64_t *schema, uint64_t *state);

typedef enum cadre_unstable_change_kind {
    CADRE_UNSTABLE_BORN,  /* its values are changes of their own */
    CADRE_UNSTABLE_FREED, /* its values are not. Deleting it was gaining the tag `deleting`. */
    CADRE_UNSTABLE_MOVED,
    CADRE_UNSTABLE_VALUE, /* a component was added, removed or written */
    CADRE_UNSTABLE_CELL
} cadre_unstable_change_kind;

/* All that it points to is good during the visit. References in `before` are slots of the world,
 * and those in `after` are slots once the step is applied. */
typedef struct cadre_unstable_change {
    cadre_unstable_change_kind kind;
    cadre_archetype archetype;
    cadre_weak entity;
    uint32_t old_slot, slot;   /* 0 where it does not exist */
    cadre_component component; /* null for a hidden one of change tracking's, whose name has an @ */
    uint32_t key;
    cadre_cell_kind cell_kind;
    const char *name;                   /* of the component or the cell */
    const cadre_type *type;             /* NULL for a tag */
    const void *before, *after;         /* NULL for a tag, or where the count is 0 */
    uint32_t before_count, after_count; /* of a component: 1 if present, else 0 */
    uint32_t same_count; /* values at the front of a queue that stand; the rest of `after` is new */
} cadre_unstable_change;

/* A part of the state: the cell of that kind and name or, if the name is NULL, the archetype's
 * slots together with one key of the component, unless that is null. */
typedef struct cadre_unstable_subject {
    cadre_archetype archetype;
    cadre_component component;
    uint32_t key;
    cadre_cell_kind cell_kind;
    const char *cell_name;
} cadre_unstable_subject;

/* Lists what a step would change in a world that is in its first state: entities, then components,
 * then cells, in an order that the schema fixes and then by slot. With a `subject` it decodes and
 * lists only that, and costs next to nothing if the step leaves it alone. A value that only moves
 * with its entity, or whose references only follow their targets, is no change; one that keeps its
 * bytes while another entity takes its target's slot is one. `visit` may read the world, and ends
 * the list by giving false. */
CADRE_API cadre_status cadre_unstable_step_list(cadre_world *world, const void *bytes, size_t size,
    const cadre_unstable_subject *subject,
    bool (*visit)(void *context, const cadre_unstable_change *change), void *context);

typedef enum cadre_unstable_section_kind {
    CADRE_UNSTABLE_SLOTS,     /* of an archetype; it has no values */
    CADRE_UNSTABLE_ROWS,      /* of a column: the written values, packed, all of one size */
    CADRE_UNSTABLE_PATCHES,   /* the same for values that are large or vary in size */
    CADRE_UNSTABLE_LOST_KEY,  /* of an isotope with a default */
    CADRE_UNSTABLE_CELL_PART, /* a patch to a cell */
    CADRE_UNSTABLE_NAMED_CELL /* the same for one that the schema's sum leaves out */
} cadre_unstable_section_kind;

/* A step is the values of all its sections, and then a directory of them. */
typedef struct cadre_unstable_section {
    cadre_unstable_section_kind kind;
    uint32_t number, key; /* the first is the same in every step of one schema */
    size_t offset, size;  /* of its values in the step */
    const unsigned char *list, *list_end;
    bool damaged; /* why a walk ended */
    /* Of the walk through its blocks. The slots are 512 * block + 64 * word + bit. */
    uint32_t block, next_block;
    uint64_t written[8], removed[8];
} cadre_unstable_section;

/* Walks from a zeroed section through all; false at the end. It reads only the directory, needs no
 * world, and takes any bytes. */
CADRE_API bool cadre_unstable_next_section(const void *bytes, size_t size,
    cadre_unstable_section *section);

/* Likewise through the blocks of a section of rows or patches. */
CADRE_API bool cadre_unstable_next_block(cadre_unstable_section *section);

/* Where a subject lies in the steps of one schema, for one entity. */
typedef struct cadre_unstable_focus {
    uint32_t table, deleting, column, cell; /* numbers of sections; UINT32_MAX for none */
    uint32_t key, slot;
    cadre_weak entity;
    bool refers; /* the value may hold references */
} cadre_unstable_focus;

/* For the steps that go on from the world's state. What the world lacks concerns no step. */
CADRE_API cadre_status cadre_unstable_focus_on(cadre_world *world,
    const cadre_unstable_subject *subject, cadre_weak entity, cadre_unstable_focus *focus);

/* Whether the step writes the cell or the entity's value; creates, deletes or frees the entity; or
 * is damaged. If not, the focus follows the entity's move. It reads only the directory.
 *
 * The host may both rewrite a reference and move its new target to the old one's slot, which leaves
 * the bytes as they were. So any move `by_host` concerns a value that refers. */
CADRE_API bool cadre_unstable_step_concerns(const void *bytes, size_t size, bool by_host,
    cadre_unstable_focus *focus);

/* Refuses two worlds unless they differ only in systems, and in globals and events that one lacks.
 * Stores whether their schemas have one sum. This and the next write a failure to `error` alone. */
CADRE_API cadre_status cadre_unstable_steps_pass(cadre_world *recorded, cadre_world *present,
    bool *same, cadre_error *error);

/* For two such worlds: appends a step of `from` as one of `to`, without what that has no place for.
 * Systems are matched by name or alias. After a failure the buffer's size stands. */
CADRE_API cadre_status cadre_unstable_step_translate(cadre_world *from, cadre_world *to,
    const void *bytes, size_t size, cadre_unstable_buffer *buffer, cadre_error *error);

/* ---- Watching a tick ---- */

/* What has just happened. A tick goes
 *
 *     BEGAN  REAPED [PACKED]  SYSTEM...  TRIMMED  REAPED [PACKED] [SORTED]  ENDED
 *
 * and a flush BEGAN REAPED [PACKED] ENDED. Those between BEGAN and ENDED are the *steps*. */
typedef enum cadre_unstable_moment {
    CADRE_UNSTABLE_BEGAN,     /* all that the host changed since the last ENDED has been checked */
    CADRE_UNSTABLE_REAPED,    /* the deletion rules ran, and slots were freed */
    CADRE_UNSTABLE_PACKED,    /* only in a world with a packed archetype */
    CADRE_UNSTABLE_SYSTEM,    /* one that is enabled and chosen had its turn */
    CADRE_UNSTABLE_TRIMMED,   /* events that no reader waits for were dropped */
    CADRE_UNSTABLE_SORTED,    /* only in a world with upkeep, whether or not that sorted */
    CADRE_UNSTABLE_ENDED,     /* nothing has changed since the last step */
    CADRE_UNSTABLE_MIGRATING, /* the world still has its old schema */
    CADRE_UNSTABLE_MIGRATED,  /* it has the new one */
    CADRE_UNSTABLE_DESTROYING /* it is still whole; the tap has been removed, and may be freed */
} cadre_unstable_moment;

typedef struct cadre_unstable_step {
    cadre_unstable_moment moment;
    /* From BEGAN to ENDED: */
    bool flush;             /* it is a cadre_flush, and no tick */
    bool replaced;          /* a restore or a load came before it */
    bool closing;           /* the systems have had their turns */
    const char *partitions; /* as the host named them; NULL for all systems, and in a recovery */
    /* For SYSTEM. A condition that says no may still change state, such as its own. */
    uint32_t position;
    bool ran, failed;
    uint32_t rows;
    uint64_t nanoseconds; /* summed over threads */
    /* For ENDED: the first failure so far of the call that runs the tick. */
    cadre_status status;
} cadre_unstable_step;

/* `call` runs on the thread that ticks, while nothing else does. To it the world is at rest and
 * read-only: it may query it, save it and take snapshots, and all that was written is stamped. It
 * must return, and what fails in it is logged, but is the world's last error only until it returns.
 */
typedef struct cadre_unstable_tap {
    void (*call)(void *context, cadre_world *world, const cadre_unstable_step *step);
    void *context;
    /* Whether it hears the steps too, which is read as each tick begins. While any tap does,
     * systems run one at a time in the schedule's order. Each still splits. */
    bool steps;
    /* It hears of no tick or flush, and costs them nothing. Change this only while it is removed.
     */
    bool asleep;
    /* Unless it is NULL, it hears nothing of a tick whose partitions are this text. */
    const char *ignores;
    bool hushed; /* what fails in its callback is not logged */

    /* The library's. */
    struct cadre_unstable_tap *next;
    bool hears_tick, hears_steps;
} cadre_unstable_tap;

/* The world keeps the pointer until the tap is removed or the world is destroyed; clones have no
 * taps. Taps are called in the order of adding, from the next tick or flush on. */
CADRE_API cadre_status cadre_unstable_tap_add(cadre_world *world, cadre_unstable_tap *tap);

/* A tap that is not there is accepted. A callback may remove any tap, and then free it. */
CADRE_API cadre_status cadre_unstable_tap_remove(cadre_world *world, cadre_unstable_tap *tap);

/* While a world is muted, no tap hears of its ticks and flushes. Not for callbacks. */
CADRE_API void cadre_unstable_taps_mute(cadre_world *world, bool muted);

/* From a callback: if cadre_advance is running this tick, it is the last of that call. The others
 * that were due are dropped, and the stepper's `ticks` counts those that ran. */
CADRE_API void cadre_unstable_halt(cadre_world *world);

/* `to` waits for `from`. Both are positions, and no edge is implied by others. */
typedef struct cadre_unstable_edge {
    uint32_t from, to;
    char thing[1020];              /* what both touch, as "Bullet.position" or "entities of Ship" */
    const char *from_use, *to_use; /* what each does with it, in a word or two; static */
} cadre_unstable_edge;

/* The plan's edge at `index`, as cadre_plan_save draws it. False past the last. */
CADRE_API bool cadre_unstable_plan_edge(const cadre_world *world, uint32_t index,
    cadre_unstable_edge *edge);

#endif
