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
    size_t index_bytes;       /**< Reverse indexes of the references that it holds. */
} cadre_archetype_info;

/** How many archetypes there are. */
CADRE_API uint32_t cadre_archetype_count(const cadre_world *world);

/** The archetype at `index` in order of declaration; null past the end. */
CADRE_API cadre_archetype cadre_archetype_at(const cadre_world *world, uint32_t index);

/** The archetype of that name; null, with no error, if there is none. */
CADRE_API cadre_archetype cadre_archetype_find(const cadre_world *world, const char *name);

/** Describes an archetype; all zero, with an error, for a bad handle. */
CADRE_API cadre_archetype_info cadre_archetype_describe(cadre_world *world,
    cadre_archetype archetype);

/** The archetype's component at `index`; null past the end. */
CADRE_API cadre_component cadre_component_at(const cadre_world *world, cadre_archetype archetype,
    uint32_t index);

/** The archetype's component of that name; null, with no error, if there is none. */
CADRE_API cadre_component cadre_component_find(const cadre_world *world, cadre_archetype archetype,
    const char *name);

/** A component's description, and through it its type and fields; NULL for a bad handle. */
CADRE_API const cadre_component_desc *cadre_component_describe(const cadre_world *world,
    cadre_component component);

/** The archetype that a component belongs to; null for a bad handle. */
CADRE_API cadre_archetype cadre_component_archetype(const cadre_world *world,
    cadre_component component);

/** The type of the global at `index` in order of declaration; NULL past the end. */
CADRE_API const cadre_type *cadre_global_at(const cadre_world *world, uint32_t index);

/** Prints an entity on one line, as `Tank 3 {position: {x: 1, y: 0}, level: 2.5}`. Like snprintf,
 * it stores at most `size` bytes and returns the full length; 0 on an error. */
CADRE_API size_t cadre_print_entity(cadre_world *world, cadre_archetype archetype, uint32_t slot,
    char *text, size_t size);

#endif
