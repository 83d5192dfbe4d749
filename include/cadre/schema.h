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
    /** After each tick and flush the entities fill slots 1 to n: a few move, and the references to
     * them are rewritten. A plain reference outside the world lasts until the next tick or flush.
     */
    bool packed CADRE_IMPL_ZERO;
    /** With `packed`: one or two optionals or tags, comma-separated. The entities that have one of
     * them then lie in one run. */
    const char *group_by CADRE_IMPL_ZERO;
} cadre_archetype_options;

/** A family: a closed list of archetypes, and the components that they share.
 *
 * Every member has a required, computed or given component of the family as one of those three
 * kinds, and a default isotope as that. A component of any other kind is in at least one member,
 * and reads as absent in those that lack it. Only names, kinds and types count here: each member
 * keeps its own options. Every family also shares `deleting`. */
typedef struct cadre_family_desc {
    const char *name CADRE_IMPL_ZERO;    /**< Not that of an archetype. */
    const char *members CADRE_IMPL_ZERO; /**< Archetypes, in order and comma-separated. */
    const cadre_component_desc *const *components CADRE_IMPL_ZERO;
    uint32_t component_count CADRE_IMPL_ZERO;
} cadre_family_desc;

/** How one schema uses a global. */
typedef struct cadre_global_options {
    cadre_value initial CADRE_IMPL_ZERO; /**< Its first value, if not zero. Holds no reference. */
    bool pinned CADRE_IMPL_ZERO;         /**< Systems that name it run on the thread that ticks. */
    bool transient CADRE_IMPL_ZERO;      /**< Left out of hashes, snapshots and saves. */
} cadre_global_options;

/** How one schema uses an event. */
typedef struct cadre_event_options {
    /** The host gets each one from cadre_take_events. The type may hold only weak references. */
    bool for_host CADRE_IMPL_ZERO;
    /** Once this many wait for the host, those of later ticks are lost to it, with a message. 0 is
     * 1,048,576. */
    uint32_t max_waiting CADRE_IMPL_ZERO;
} cadre_event_options;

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

/** A named group of systems. `before` and `after` name partitions or systems, comma-separated. */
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

/** Adds a family. Its members may be added before or after it. A family is no part of the state. */
CADRE_API cadre_status cadre_schema_add_family(cadre_schema *schema, const cadre_family_desc *desc);

/** Adds one value of `type` to each world, under the type's name. */
CADRE_API cadre_status cadre_schema_add_global(cadre_schema *schema, const cadre_type *type,
    const cadre_global_options *options);

/** Adds a queue of events of `type`, under the type's name. */
CADRE_API cadre_status cadre_schema_add_event(cadre_schema *schema, const cadre_type *type);

/** The same with options. If any addition of the type is for the host, the queue is. */
CADRE_API cadre_status cadre_schema_add_event_with(cadre_schema *schema, const cadre_type *type,
    const cadre_event_options *options);

/** Lets the host call cadre_take_changes on a tracked component of an archetype or a family. `key`
 * is 0 unless it is an isotope. */
CADRE_API cadre_status cadre_schema_add_changes(cadre_schema *schema, const char *archetype,
    const char *component, uint32_t key);

/** Adds a system to the end of the schedule. Two different functions may have one default name,
 * unless a save could not tell their state apart and they come from the same bundle, or from none.
 */
CADRE_API cadre_status cadre_schema_add_system(cadre_schema *schema, const cadre_system_desc *desc,
    const cadre_system_options *options);

/** The same, for a system that is defined at `origin`, as "file:line"; NULL if that is not known.
 * Functions with one name, file name and line are one system, as a header's is in each file that
 * includes it. */
CADRE_API cadre_status cadre_schema_add_system_from(cadre_schema *schema,
    const cadre_system_desc *desc, const cadre_system_options *options, const char *origin);

/** Adds an initializer. A component has at most one. */
CADRE_API cadre_status cadre_schema_add_initializer(cadre_schema *schema,
    const cadre_initializer_desc *desc);

/** Declares a partition, or adds constraints to one. A system's `partition` declares it too. */
CADRE_API cadre_status cadre_schema_add_partition(cadre_schema *schema,
    const cadre_partition_desc *desc);

/** Adds a bundle, unless one of that name was added before. */
CADRE_API cadre_status cadre_schema_add_bundle(cadre_schema *schema, const cadre_bundle *bundle);

/** Takes the functions of systems, conditions, initializers and hooks from `schema`, by name, and
 * keeps all state: for use after a shared library was reloaded. `schema` may hold only that
 * library's part. A changed layout or list of terms, a condition that came or went, and a system
 * that could be either of two are refused, and then nothing is rebound. Clones and snapshots of the
 * world share its functions, so none of them may be in use during the call. */
CADRE_API cadre_status cadre_rebind(cadre_world *world, const cadre_schema *schema);

/** What a rebind can leave as it was. */
typedef enum cadre_unbound_kind {
    CADRE_UNBOUND_SYSTEM = 1,      /**< With the functions of its reductions. It has no place. */
    CADRE_UNBOUND_CONDITION = 2,   /**< Its place is its system. */
    CADRE_UNBOUND_INITIALIZER = 3, /**< Its place is its component, as "Unit.shield". */
    CADRE_UNBOUND_HOOKS = 4        /**< Of a type, in one component, global, event or system. */
} cadre_unbound_kind;

/** Functions that a rebind does not replace. The text is good during the callback. */
typedef struct cadre_unbound {
    cadre_unbound_kind kind;
    const char *name;    /**< Of the system, condition, initializer or type. */
    const char *place;   /**< What uses it, or "". */
    const char *message; /**< All of this, for people. */
} cadre_unbound;

/** How to rebind. */
typedef struct cadre_rebind_options {
    /** Hears of each function that the world would keep, before anything changes. False refuses the
     * rebind, with CADRE_ERROR_INCOMPATIBLE. */
    bool (*report)(void *context, const cadre_unbound *unbound) CADRE_IMPL_ZERO;
    void *report_context CADRE_IMPL_ZERO;
} cadre_rebind_options;

/** cadre_rebind with options, which may be NULL. */
CADRE_API cadre_status cadre_rebind_with(cadre_world *world, const cadre_schema *schema,
    const cadre_rebind_options *options);

#endif
