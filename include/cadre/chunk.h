/** @file
 * What a running system can do: views, commands and events.
 *
 * Each function is called from the system's callback, with the chunk that it was given. A failure
 * is also what the tick returns. `site` is NULL or the caller's "file:line"; it, and a handle's,
 * must last until the system returns. `key` is an isotope's key; other components ignore it, and so
 * does the view of a term that names one key. Values are moved in, and dropped if the call fails
 * (unless a handle, a term or a row's list of components is bad, which leaves their type unknown).
 */
#ifndef CADRE_CHUNK_H
#define CADRE_CHUNK_H

#include "direct.h"
#include "random.h"
#include "system.h"

/** A system's access to one component, or to the entities of one archetype. */
typedef struct cadre_view {
    /** Never NULL. For ENTITIES its presence is the live set. For LOOKUP and UPDATE of an isotope,
     * and for HOLDERS, nothing can be read through it directly. */
    const cadre_impl_column *column;
} cadre_view;

/** The events that a system has not seen, in the order of a serial run. */
typedef struct cadre_events {
    const void *items;
    uint32_t count;
} cadre_events;

/** How a tracked component differs from when the system last ran. Deleting counts as removing. */
typedef struct cadre_changes {
    cadre_slots added;
    cadre_slots changed;            /**< Present then and now, with another value. */
    cadre_slots removed;            /**< A slot is 0 where the entity has been freed. */
    const cadre_weak *removed_weak; /**< For each removed: the weak reference that it had. */
    const void *removed_values;     /**< For each removed: the value that the system last saw. */
} cadre_changes;

/** cadre_changes for a family. Each list goes member after member, and a freed entity is null. */
typedef struct cadre_family_changes {
    cadre_family_refs added;
    cadre_family_refs changed;
    cadre_family_refs removed;
    const cadre_family_weak *removed_weak;
    const void *removed_values;
} cadre_family_changes;

/** The matches of a CADRE_TERM_MATCH_ACROSS in one archetype. */
typedef struct cadre_table {
    cadre_archetype archetype;
    cadre_slots matches;
    const cadre_view *const *views; /**< One for each nested term; NULL for a filter. */
} cadre_table;

/** Every archetype that fits a CADRE_TERM_MATCH_ACROSS, in order of declaration. */
typedef struct cadre_tables {
    const cadre_table *tables;
    uint32_t count;
} cadre_tables;

/** A term on a family gives a view for this function, cadre_view_count, and cadre_view_keys with
 * slot 0. This gives the view of one member, for all the others. Where the member lacks the
 * component, no entity has a value, removing one does nothing, and setting one fails. A view of an
 * archetype is its own member 0, and any other number gives a view without entities. */
CADRE_API CADRE_IMPL_PURE const cadre_view *cadre_view_member(const cadre_view *view,
    uint32_t member);

/** An entity's value, or NULL if it has none or the slot is null, free or provisional. For a
 * tag, and for ENTITIES, a pointer that only tells presence. A MAYBE_WRITE term may write the
 * visited entity's value through it. A key that the system did not claim is absent. */
CADRE_API CADRE_IMPL_PURE const void *cadre_view_get(const cadre_view *view, uint32_t key,
    uint32_t slot);

/** Like cadre_view_get, for writing through an UPDATE view (or a WRITE under MATCH_ACROSS). */
CADRE_API void *cadre_view_edit(const cadre_chunk *chunk, const cadre_view *view, uint32_t key,
    uint32_t slot, const char *site);

/** Sets a value through an UPDATE view, at once. NULL is cadre_add's "without a value". */
CADRE_API cadre_status cadre_view_set(const cadre_chunk *chunk, const cadre_view *view,
    uint32_t key, uint32_t slot, const void *value, const char *site);

/** Removes a value through an UPDATE view, at once. An absent one is no error. */
CADRE_API cadre_status cadre_view_remove(const cadre_chunk *chunk, const cadre_view *view,
    uint32_t key, uint32_t slot, const char *site);

/** The isotope's keys that the view reaches and that `slot` holds (with slot 0: that any entity
 * holds), ascending. Stores at most `capacity`, and returns how many there are. */
CADRE_API uint32_t cadre_view_keys(const cadre_view *view, uint32_t slot, uint32_t *keys,
    uint32_t capacity);

/** Whether `slot` is an entity of the view's archetype that has not been deleted. */
CADRE_API CADRE_IMPL_PURE bool cadre_view_alive(const cadre_view *view, uint32_t slot);

/** How many entities of the view's archetype or family have not been deleted. */
CADRE_API CADRE_IMPL_PURE uint32_t cadre_view_count(const cadre_view *view);

/** A weak reference to an entity of the view's archetype; null unless it is alive. */
CADRE_API CADRE_IMPL_PURE cadre_weak cadre_view_weak(const cadre_view *view, uint32_t slot);

/** The slot of a weak reference's entity, or 0 once it has been deleted. */
CADRE_API CADRE_IMPL_PURE uint32_t cadre_view_upgrade(const cadre_view *view, cadre_weak weak);

/** Through a HOLDERS view: the entities that referred to `target` when the system started,
 * ascending, without deleting ones. */
CADRE_API CADRE_IMPL_PURE cadre_slots cadre_view_holders(const cadre_view *view, uint32_t target);

/** The same where the term's reference is to a family. */
CADRE_API CADRE_IMPL_PURE cadre_slots cadre_view_family_holders(const cadre_view *view,
    cadre_family_ref target);

/** Reports that a null, free or provisional slot was looked up; the check behind CADRE_AT. */
CADRE_API void cadre_view_report(const cadre_chunk *chunk, const cadre_view *view, uint32_t slot,
    const char *site);

/** Creates an entity when the system returns. Gives a provisional reference, or 0 on failure. */
CADRE_API uint32_t cadre_defer_create(const cadre_chunk *chunk, cadre_archetype archetype,
    const cadre_row *row);

/** Deletes an entity when the system returns. Here and below `slot` may be provisional. */
CADRE_API cadre_status cadre_defer_delete(const cadre_chunk *chunk, cadre_archetype archetype,
    uint32_t slot);

/** Does cadre_set when the system returns. */
CADRE_API cadre_status cadre_defer_set(const cadre_chunk *chunk, cadre_component component,
    uint32_t key, uint32_t slot, const void *value);

/** Does cadre_add when the system returns. */
CADRE_API cadre_status cadre_defer_add(const cadre_chunk *chunk, cadre_component component,
    uint32_t key, uint32_t slot);

/** Does cadre_remove when the system returns. */
CADRE_API cadre_status cadre_defer_remove(const cadre_chunk *chunk, cadre_component component,
    uint32_t key, uint32_t slot);

/** Queues an event when the system returns. `term` is the position of a CADRE_TERM_EMITS. */
CADRE_API cadre_status cadre_defer_emit(const cadre_chunk *chunk, uint32_t term, const void *event,
    const char *site);

/** The start of a visited entity's random stream for this run. `term` is the position of a
 * CADRE_TERM_RANDOM; a system without an archetype has one stream, and `slot` is ignored.
 *
 * The stream follows from the seed, the system's name and run count, the archetype's name, and the
 * entity's id or, without one, its slot. A second such term gives other streams. */
CADRE_API cadre_random cadre_chunk_random(const cadre_chunk *chunk, uint32_t term, uint32_t slot);

/** cadre_resolve_archetype for use inside a system. */
CADRE_API cadre_archetype cadre_chunk_resolve_archetype(const cadre_chunk *chunk, const char *name,
    const char *site);

/** cadre_resolve_component for use inside a system. */
CADRE_API cadre_component cadre_chunk_resolve_component(const cadre_chunk *chunk,
    const char *archetype, const cadre_component_desc *declared, const char *site);

/** @cond */

/* Fails the run for the typed layer. With CADRE_ERROR_HOOK, `text` is what an exception said. */
CADRE_API void cadre_impl_fail(const cadre_chunk *chunk, cadre_status status, const char *text,
    const char *site);

/* The column of a family's view has as its `values` an array of `readable` of these. Each is a copy
 * for one run, so that a lookup loads no more than it would from an array of columns. */
typedef struct cadre_impl_member {
    void *values;
    const uint64_t *present;
    uint32_t readable, writable;
    const cadre_view *view;
} cadre_impl_member;

/* The holders of `target` in each member of a HOLDERS view of a family, as one list of
 * cadre_family_ref that lasts until the system returns. Without memory the run fails. */
CADRE_API cadre_slots cadre_impl_gather_holders(const cadre_chunk *chunk, const cadre_view *view,
    cadre_family_ref target);

/* The argument of a RANDOM term. */
typedef struct cadre_impl_dice {
    const uint64_t *run_key;
    const uint64_t *salts; /* by member */
} cadre_impl_dice;

CADRE_IMPL_INLINE uint64_t cadre_impl_dice_key(const cadre_chunk *chunk, uint32_t term)
{
    const cadre_impl_dice *const dice = (const cadre_impl_dice *)chunk->args[term];
    return *dice->run_key ^ dice->salts[chunk->member];
}

/* Inlined code writes the usual commands and events to the log itself. It does so only where the
 * library would neither refuse them nor allocate. */

/* Growable bytes. The capacity is a multiple of the alignment. */
typedef struct cadre_impl_buffer {
    unsigned char *bytes;
    size_t used, capacity;
    size_t alignment;
} cadre_impl_buffer;

typedef struct cadre_impl_issuer {
    /* The latest record of events: its term (UINT32_MAX if no event may join it), its site, and the
     * offset at which it ends. */
    uint32_t batch_term;
    const char *batch_site;
    size_t batch_end;
    uint32_t next_number, end_number; /* provisional references that may still be issued */
    /* Where ids need it, the library hears which entity's body wrote each stretch of the log. */
    bool by_body;
    uint32_t visited;  /* the slot whose body runs */
    size_t body_begin; /* the length of the log when that began */
} cadre_impl_issuer;

/* Notes that the log from `body_begin` on is the work of `visited`. */
CADRE_API void cadre_impl_end_body(const cadre_chunk *chunk);

/* How a lane begins. */
typedef struct cadre_impl_lane {
    cadre_chunk chunk;
    cadre_impl_directory directory; /* a copy, whose address leads from any chunk to its lane */
    cadre_impl_buffer log;
    cadre_impl_issuer issuer;
} cadre_impl_lane;

/* A record is a head and what its kind puts after it. Heads lie at multiples of the unit. */
#define CADRE_IMPL_LOG_UNIT 8U
#define CADRE_IMPL_LOG_HEAD 16U
#define CADRE_IMPL_LOG_ROUND(size) \
    (((size) + (CADRE_IMPL_LOG_UNIT - 1)) & ~(size_t)(CADRE_IMPL_LOG_UNIT - 1))

/* The kinds that inlined code writes. None is about an isotope. */
#define CADRE_IMPL_LOG_DELETE 0U
#define CADRE_IMPL_LOG_ADD 1U
#define CADRE_IMPL_LOG_REMOVE 2U
#define CADRE_IMPL_LOG_PUT 3U /* the value follows */
/* A uint64_t follows, with a bit for each component that is given. Then come the values of those
 * that have one, each at a multiple of the unit. */
#define CADRE_IMPL_LOG_ROW 4U
#define CADRE_IMPL_LOG_KIND_BITS 4

typedef struct cadre_impl_command {
    const char *site;
    uint32_t slot; /* for a creation, the number of its provisional reference */
    uint32_t what; /* its kind, under the model's index of an archetype, a component or a queue */
} cadre_impl_command;

/** @endcond */

#endif
