/** @file
 * Schemas: the archetypes, globals, events and systems that a world is made from.
 *
 * A schema copies what it is given and matches it by name: adding the same declaration twice is
 * harmless, and two layouts under one name are refused. The order of the calls matters only among
 * systems. The first error is kept and comes out of cadre_world_create, so the statuses below may
 * be ignored, and a NULL schema is accepted everywhere. */
#ifndef CADRE_SCHEMA_H
#define CADRE_SCHEMA_H

#include "system.h"

/** An archetype, or more components for one. */
typedef struct cadre_archetype_desc {
    const char *name CADRE_IMPL_ZERO;
    const cadre_component_desc *const *components CADRE_IMPL_ZERO;
    uint32_t component_count CADRE_IMPL_ZERO;
} cadre_archetype_desc;

/** How one schema uses an archetype. */
typedef struct cadre_archetype_options {
    uint32_t max_slots CADRE_IMPL_ZERO; /**< The highest slot to use; 0 is CADRE_MAX_SLOTS. */
    /** Never reuse a slot until the archetype is rearranged: slot order is creation order. */
    bool append_only CADRE_IMPL_ZERO;
    const char *alias CADRE_IMPL_ZERO; /**< Former names, comma-separated, for loading saves. */
} cadre_archetype_options;

/** How one schema uses a global. */
typedef struct cadre_global_options {
    cadre_value initial CADRE_IMPL_ZERO; /**< Its first value, if not zero. Holds no reference. */
    bool pinned CADRE_IMPL_ZERO;         /**< Systems that name it run on the thread that ticks. */
    bool transient CADRE_IMPL_ZERO;      /**< Left out of hashes, snapshots and saves. */
} cadre_global_options;

/** Computes a component that was not given: a CADRE_COMPONENT_COMPUTED at creation, an optional
 * added without a value, or the default of an isotope. */
typedef struct cadre_initializer_desc {
    const char *name CADRE_IMPL_ZERO;
    const char *archetype CADRE_IMPL_ZERO;
    /** A CADRE_TERM_WRITE for the component, then any CADRE_TERM_READ (of a required component)
     * and CADRE_TERM_MAYBE_READ. Initializers run after those whose components they read. */
    const cadre_term *terms CADRE_IMPL_ZERO;
    uint32_t term_count CADRE_IMPL_ZERO;
    /** Receives a pointer for each term, NULL where absent. The first points to zeroes. */
    void (*run)(void *context, void *const *values) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_initializer_desc;

/** A named group of systems. `before` and `after` name other partitions, comma-separated. */
typedef struct cadre_partition_desc {
    const char *name CADRE_IMPL_ZERO;
    const char *before CADRE_IMPL_ZERO;
    const char *after CADRE_IMPL_ZERO;
} cadre_partition_desc;

/** A module's share of a schema. */
typedef struct cadre_bundle {
    const char *name CADRE_IMPL_ZERO;
    /** Adds the module's declarations, and the bundles that it depends on. Called at once. */
    void (*declare)(void *context, cadre_schema *schema) CADRE_IMPL_ZERO;
    /** Fills each new world, after the bundles that `declare` added. */
    cadre_status (*populate)(void *context, cadre_world *world) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_bundle;

/** An empty schema on the C heap, or NULL without memory. */
CADRE_API cadre_schema *cadre_schema_create(void);

/** An empty schema that takes its memory from `allocator`, or NULL without memory. */
CADRE_API cadre_schema *cadre_schema_create_with(const cadre_allocator *allocator);

/** Frees a schema. Worlds made from it live on. */
CADRE_API void cadre_schema_destroy(cadre_schema *schema);

/** Adds an archetype. `options` may be NULL, here and below. */
CADRE_API cadre_status cadre_schema_add_archetype(cadre_schema *schema,
    const cadre_archetype_desc *desc, const cadre_archetype_options *options);

/** Adds components to the archetype `desc->name`, which another module declares. */
CADRE_API cadre_status cadre_schema_add_extension(cadre_schema *schema,
    const cadre_archetype_desc *desc);

/** Adds one value of `type` to each world, under the type's name. */
CADRE_API cadre_status cadre_schema_add_global(cadre_schema *schema, const cadre_type *type,
    const cadre_global_options *options);

/** Adds a queue of events of `type`, under the type's name. */
CADRE_API cadre_status cadre_schema_add_event(cadre_schema *schema, const cadre_type *type);

/** Adds a system to the end of the schedule. */
CADRE_API cadre_status cadre_schema_add_system(cadre_schema *schema, const cadre_system_desc *desc,
    const cadre_system_options *options);

/** Adds an initializer. A component has at most one. */
CADRE_API cadre_status cadre_schema_add_initializer(cadre_schema *schema,
    const cadre_initializer_desc *desc);

/** Declares a partition, or adds constraints to one. A system's `partition` declares it too. */
CADRE_API cadre_status cadre_schema_add_partition(cadre_schema *schema,
    const cadre_partition_desc *desc);

/** Adds a bundle, unless one of that name was added before. */
CADRE_API cadre_status cadre_schema_add_bundle(cadre_schema *schema, const cadre_bundle *bundle);

#endif
