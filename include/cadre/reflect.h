/** @file
 * Asking a world what it is made of. Names and descriptions are good for the world's life. */
#ifndef CADRE_REFLECT_H
#define CADRE_REFLECT_H

#include "component.h"

/** An archetype, and the bytes that it has allocated. What values own is not counted. */
typedef struct cadre_archetype_info {
    const char *name;
    uint32_t component_count; /**< Declared ones, then extensions; `deleting` is not counted. */
    uint32_t count;           /**< Entities that have not been deleted. */
    uint32_t deleting;        /**< Entities that wait to be freed. */
    uint32_t capacity;        /**< Entities that fit before columns move. */
    size_t value_bytes;       /**< Component values. */
    size_t bookkeeping_bytes; /**< Presence, stamps, weak identities and shadow copies. */
    size_t query_bytes;       /**< Cached query results. */
    /** Value indexes, reverse indexes of the references that it holds, its entities' owners, and
     * what systems keep to follow its references or to visit it parents first. */
    size_t index_bytes;
} cadre_archetype_info;

/** How many archetypes there are. */
CADRE_API uint32_t cadre_archetype_count(const cadre_world *world);

/** The archetype at `index` in order of declaration; null past the end. */
CADRE_API cadre_archetype cadre_archetype_at(const cadre_world *world, uint32_t index);

/** The archetype or family of that name; null, with no error, if there is none. */
CADRE_API cadre_archetype cadre_archetype_find(const cadre_world *world, const char *name);

/** Describes an archetype; all zero, with an error, for a bad handle. A family has the counts of
 * its members together, and no capacity or bytes but those of its queries' lists. */
CADRE_API cadre_archetype_info cadre_archetype_describe(cadre_world *world,
    cadre_archetype archetype);

/** The archetype's component at `index`; null past the end. */
CADRE_API cadre_component cadre_component_at(const cadre_world *world, cadre_archetype archetype,
    uint32_t index);

/** The archetype's component of that name; null, with no error, if there is none. */
CADRE_API cadre_component cadre_component_find(const cadre_world *world, cadre_archetype archetype,
    const char *name);

/** The component at `index` among those that change tracking hides in the archetype, under the
 * names that a save gives them; null past the end. It can be described, and read through
 * cadre_column_get and cadre_column_copy. Other calls refuse it. */
CADRE_API cadre_component cadre_hidden_component_at(const cadre_world *world,
    cadre_archetype archetype, uint32_t index);

/** A component's description, and through it its type and fields; NULL for a bad handle. */
CADRE_API const cadre_component_desc *cadre_component_describe(const cadre_world *world,
    cadre_component component);

/** The archetype that a component belongs to; null for a bad handle. */
CADRE_API cadre_archetype cadre_component_archetype(const cadre_world *world,
    cadre_component component);

/** The type of the global at `index` in order of declaration; NULL past the end. */
CADRE_API const cadre_type *cadre_global_at(const cadre_world *world, uint32_t index);

/** What a cell holds, and what it is named after. The numbers are those of the save format. */
typedef enum cadre_cell_kind {
    CADRE_CELL_GLOBAL = 0,   /**< A global, by its type. */
    CADRE_CELL_LOCAL = 1,    /**< Local state, as "SYSTEM" or "CONDITION@SYSTEM". */
    CADRE_CELL_DISABLED = 2, /**< A bool, by system: whether it is disabled. */
    CADRE_CELL_CURSOR = 3,   /**< A uint32_t, as "EVENT@SYSTEM": the queued events it has seen. */
    CADRE_CELL_EVENTS = 4,   /**< A queue of events, oldest first, by their type. */
    CADRE_CELL_REMOVED = 5,  /**< A queue of change tracking's, about entities that were freed. */
    CADRE_CELL_PARAMS = 6, /**< By system: the parameters that cadre_set_params gave it, if any. */
    /** The uint64_t "seed", the double "step", or the uint64_t "ids": how many the host has made.
     */
    CADRE_CELL_SIMULATION = 7,
    CADRE_CELL_RUNS = 8 /**< A uint64_t, named as local state is: how often the system has run. */
} cadre_cell_kind;

/** A cell: something that a world holds outside its archetypes. Kind and name identify it. */
typedef struct cadre_cell_info {
    cadre_cell_kind kind;
    const char *name;
    const cadre_type *type;
    /** A queue's are NULL if it is empty, and good until the next emit, tick, flush, load, restore
     * or rearrangement. Any other cell's value stays in place for the world's life. */
    const void *values;
    uint32_t count; /**< 1 unless it is a queue, or parameters that are as they were added. */
    bool transient; /**< No part of hashes, snapshots or saves. */
} cadre_cell_info;

/** How many cells there are. That never changes, and the globals come first. */
CADRE_API uint32_t cadre_cell_count(const cadre_world *world);

/** Describes the cell at `index`; all zero, with an error, past the end. To write, pass its type to
 * cadre_get_global or cadre_emit. */
CADRE_API cadre_cell_info cadre_cell_describe(cadre_world *world, uint32_t index);

/** The isotope's keys that have names, whether or not they have values, ascending. Stores at most
 * `capacity`, and returns how many there are. */
CADRE_API uint32_t cadre_named_keys(cadre_world *world, cadre_component component, uint32_t *keys,
    uint32_t capacity);

/** Like cadre_make_weak, but a deleting entity gives the weak reference that it had. */
CADRE_API cadre_weak cadre_identity(cadre_world *world, cadre_archetype archetype, uint32_t slot);

/** Prints an entity on one line, as `Tank 3 {position: {x: 1, y: 0}, level: 2.5}`. Like snprintf,
 * it stores at most `size` bytes and returns the full length; 0 on an error.
 *
 * A debugger may call it while the threads are stopped inside systems. That never fails the tick:
 * the text then holds the message of any error. */
CADRE_API size_t cadre_print_entity(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    char *text, size_t size);

#endif
