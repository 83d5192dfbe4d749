/** @file
 * Saves: a world's whole state as bytes that outlast changes to the program.
 *
 * A load matches what was saved to the world's schema by name, and replaces the world's state
 * whole or not at all. With an unchanged schema, the hash and every later tick equal the saved
 * world's. A load ends the life of pointers to components and of query results; pointers to
 * globals and handles stay good. Callbacks may read the world, but not change it. */
#ifndef CADRE_SAVE_H
#define CADRE_SAVE_H

#include "world.h"

/** The format version that this library writes. It reads this one and all earlier ones. */
#define CADRE_SAVE_VERSION 2

/** How a save differs from the schema that loads it. */
typedef enum cadre_difference_kind {
    CADRE_DIFFERENCE_ADDED = 1,      /**< Not in the save; it takes its default. */
    CADRE_DIFFERENCE_REMOVED = 2,    /**< Not in the schema; its data is left out. */
    CADRE_DIFFERENCE_RENAMED = 3,    /**< Found under a former name. */
    CADRE_DIFFERENCE_REORDERED = 4,  /**< Its fields or components are in another order. */
    CADRE_DIFFERENCE_WIDENED = 5,    /**< A number with more range, or a longer array. */
    CADRE_DIFFERENCE_RENUMBERED = 6, /**< An enum's values, or a named isotope key, changed. */
    CADRE_DIFFERENCE_KIND = 7,       /**< A component changed kind, as optional to required. */
    CADRE_DIFFERENCE_CONVERTED = 8   /**< One of the caller's conversions applies. */
} cadre_difference_kind;

/** One difference. Its text is good during the callback that receives it. */
typedef struct cadre_difference {
    cadre_difference_kind kind;
    const char *path;    /**< As "Unit.stats.armor", in the schema's names where it has them. */
    const char *message; /**< A sentence for people, which includes the path. */
} cadre_difference;

/** Turns values of a former type into a present one.
 *
 * It applies wherever the schema has `to` and the save has the shape of `from`: the same kinds,
 * sizes, fields and enumerators. `from` may have any name, unless it is opaque. */
typedef struct cadre_conversion {
    const cadre_type *from CADRE_IMPL_ZERO;
    const cadre_type *to CADRE_IMPL_ZERO;
    /** Fills the zeroed `to`; `from` is dropped afterwards. False fails the load, and `to` must
     * then own nothing. */
    bool (*convert)(void *context, void *to, const void *from) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
    /** Limits it to one place: a path, as "Unit.stats.hp", or a struct's field, as "Stats.hp". */
    const char *only CADRE_IMPL_ZERO;
} cadre_conversion;

/** How to load. */
typedef struct cadre_load_options {
    const cadre_conversion *conversions CADRE_IMPL_ZERO; /**< The first that applies is used. */
    uint32_t conversion_count CADRE_IMPL_ZERO;
    /** Hears each difference, before the world changes. False refuses the load. */
    bool (*report)(void *context, const cadre_difference *difference) CADRE_IMPL_ZERO;
    void *report_context CADRE_IMPL_ZERO;
    /** Refuses, with CADRE_ERROR_LIMIT and before they are allocated, tables that would take more
     * than about this. Free slots count, and what values own does not. 0 is no limit. */
    uint64_t max_table_bytes CADRE_IMPL_ZERO;
} cadre_load_options;

/** Saves to the file at the UTF-8 `path`. If that fails, or the program dies meanwhile, the old
 * file stands. One that the user may not write is refused, and so on POSIX systems is one whose
 * owner could not be kept. The bytes follow from the schema, the state and the names of keys alone.
 */
CADRE_API cadre_status cadre_save(cadre_world *world, const char *path);

/** Saves through `writer`, which is not called again once it has failed. */
CADRE_API cadre_status cadre_save_to(cadre_world *world, const cadre_writer *writer);

/** Saves into `buffer`, and stores the save's size. With a NULL buffer it only stores the size.
 * If the save exceeds `capacity`, it stores the size, writes nothing and fails with
 * CADRE_ERROR_LIMIT. */
CADRE_API cadre_status cadre_save_memory(cadre_world *world, void *buffer, size_t capacity,
    size_t *size);

/** Loads the file at the UTF-8 `path`.
 *
 * Fails with CADRE_ERROR_CORRUPT for a damaged file, CADRE_ERROR_VERSION for a newer format or a
 * feature of a later release, and CADRE_ERROR_INCOMPATIBLE where the schema would lose or misread
 * saved data. */
CADRE_API cadre_status cadre_load(cadre_world *world, const char *path);

/** Like cadre_load. `options` may be NULL, here and below. */
CADRE_API cadre_status cadre_load_with(cadre_world *world, const char *path,
    const cadre_load_options *options);

/** Loads through `reader`, and reads nothing past the end of the save. */
CADRE_API cadre_status cadre_load_from(cadre_world *world, const cadre_reader *reader,
    const cadre_load_options *options);

/** Loads a save of exactly `size` bytes, which need no alignment. */
CADRE_API cadre_status cadre_load_memory(cadre_world *world, const void *bytes, size_t size,
    const cadre_load_options *options);

/** Gives the world a new schema, whole or not at all. Its state becomes what a save of it would
 * load as, with the same `options` and report. Slots, weak references, roots, prefabs, transient
 * values, upkeep, query handles and all that the host has yet to take follow it. A value with a
 * drop hook and no save hook is moved, and its old hook then drops an empty one. No bundle
 * populates.
 *
 * The old schema's hooks run during the call, and none of its functions afterwards. Clones and
 * snapshots keep that schema. All that was good for the world's life ends, but for the addresses of
 * globals and parameters that keep their names and layouts. A handle of an archetype or a component
 * is refused unless it still means the same. */
CADRE_API cadre_status cadre_migrate(cadre_world *world, const cadre_schema *schema,
    const cadre_load_options *options);

/** Opens the save at the UTF-8 `path` without its program, as a world made from the save's own
 * types. `desc` and `error` are as for cadre_world_create, and cadre_world_destroy ends it.
 *
 * The world has no systems and is read-only, as are its clones: a call that would change its state
 * fails with CADRE_ERROR_READ_ONLY, and its globals must not be written. It has the saved world's
 * hash, and saves as the same bytes. An opaque value that a hook wrote holds those bytes, in a type
 * of cadre's own whose `save` hook gives them. */
CADRE_API cadre_world *cadre_world_open(const char *path, const cadre_world_desc *desc,
    cadre_error *error);

/** The same for a save of exactly `size` bytes, which need not outlive the call. */
CADRE_API cadre_world *cadre_world_open_memory(const void *bytes, size_t size,
    const cadre_world_desc *desc, cadre_error *error);

/** The save that a world was opened from. Later versions may add members at the end. */
typedef struct cadre_save_info {
    uint32_t version;
    size_t size;
    uint64_t checksum;
    const cadre_type *const *types; /**< Each after those that it contains. Names may repeat. */
    uint32_t type_count;
    const uint32_t *type_bytes; /**< What one value of each type takes; 0 if that varies. */
    const size_t *cell_bytes;   /**< What a cell's values take, at its index. */
} cadre_save_info;

/** Good for the world's life. NULL, with no error, unless the world is read-only. */
CADRE_API const cadre_save_info *cadre_save_describe(const cadre_world *world);

/** What a component's values take in the save that the world was opened from; else 0. */
CADRE_API size_t cadre_save_component_bytes(const cadre_world *world, cadre_component component);

#endif
