/** @file
 * Systems: what they declare, and the chunks that they are called with. */
#ifndef CADRE_SYSTEM_H
#define CADRE_SYSTEM_H

#include "component.h"

/** What a term asks for. Each comment ends with what the term's entry of cadre_chunk::args
 * points to; for a filter it is NULL. The first nine are about the visited entity's own row.
 *
 * A term may name a family in place of an archetype. Its cadre_view then has one for each member
 * (cadre_view_member), and it gets cadre_family_refs and cadre_family_changes in place of
 * cadre_slots and cadre_changes. An own-row term gets what it would in the chunk's member alone. */
typedef enum cadre_term_kind {
    CADRE_TERM_READ = 1,          /**< Must have it. The value of row 0, const. */
    CADRE_TERM_WRITE = 2,         /**< Must have it. The value of row 0. */
    CADRE_TERM_MAYBE_READ = 3,    /**< May have it. A cadre_view. */
    CADRE_TERM_MAYBE_WRITE = 4,   /**< May have it. A cadre_view. */
    CADRE_TERM_WITH = 5,          /**< Filter: has it. */
    CADRE_TERM_WITHOUT = 6,       /**< Filter: lacks it. */
    CADRE_TERM_ANY = 7,           /**< Filter: has at least one of the ANY terms. */
    CADRE_TERM_ADDED = 8,         /**< Filter: gained it since the system last ran. */
    CADRE_TERM_CHANGED = 9,       /**< Filter: gained it, or its value differs, since then. */
    CADRE_TERM_LOOKUP = 10,       /**< Reads any entity's component. A cadre_view. */
    CADRE_TERM_UPDATE = 11,       /**< Writes, inserts and removes. A cadre_view. */
    CADRE_TERM_MATCH = 12,        /**< A query of `terms`. cadre_slots. */
    CADRE_TERM_MATCH_ACROSS = 13, /**< `terms` in every archetype that fits. cadre_tables. */
    CADRE_TERM_ENTITIES = 14,     /**< Liveness and weak references. A cadre_view. */
    CADRE_TERM_HOLDERS = 15,      /**< Who refers to whom through `field`. A cadre_view. */
    CADRE_TERM_CHANGES = 16,      /**< What happened since the last run. cadre_changes. */
    CADRE_TERM_COMMANDS = 17,     /**< May call cadre_defer_* on `archetype`. NULL. */
    CADRE_TERM_READ_GLOBAL = 18,  /**< The global `type`, const. */
    CADRE_TERM_WRITE_GLOBAL = 19, /**< The global `type`. */
    CADRE_TERM_REDUCE = 20,       /**< This chunk's part of the global `type`. */
    CADRE_TERM_LOCAL = 21,        /**< The system's own state, of `type`. */
    CADRE_TERM_PARAMS = 22,       /**< The system's parameters, of `type`, const. */
    CADRE_TERM_EMITS = 23,        /**< May call cadre_defer_emit with this term. NULL. */
    CADRE_TERM_RECEIVES = 24,     /**< The events of `type` not yet seen. cadre_events. */
    CADRE_TERM_READ_VIA = 25,     /**< Reads what its reference leads to; see via.h. cadre_via. */
    CADRE_TERM_WRITE_VIA = 26,    /**< Writes that, through a reference that owns. cadre_via. */
    CADRE_TERM_FROM_PARENT = 27,  /**< Visits parents first, and reads the parent's. cadre_via. */
    /** COMMANDS on `archetype`, and on each one that its prefabs can have in them. NULL. */
    CADRE_TERM_SPAWNS = 28,
    CADRE_TERM_TIME = 29,     /**< The system's run count and the time step. cadre_time, const. */
    CADRE_TERM_RANDOM = 30,   /**< May call cadre_chunk_random with this term. Nothing public. */
    CADRE_TERM_NEAR = 31,     /**< The component's space, as of the start. A cadre_space. */
    CADRE_TERM_FIND = 32,     /**< The component's index, as of the start. A cadre_index. */
    CADRE_TERM_AT_START = 33, /**< LOOKUP, as of the system's start. A cadre_view. */
    CADRE_TERM_SUM_INTO = 34, /**< May call cadre_defer_send, which adds. Nothing public. */
    CADRE_TERM_MIN_INTO = 35, /**< Likewise, but it keeps the least. */
    CADRE_TERM_MAX_INTO = 36, /**< Likewise, but it keeps the greatest. */
    CADRE_TERM_CLAIMS = 37    /**< May call cadre_defer_claim. Nothing public. */
} cadre_term_kind;

/** One thing that a system declares. Members that its kind does not use stay zero. */
typedef struct cadre_term {
    cadre_term_kind kind CADRE_IMPL_ZERO;
    const char *archetype CADRE_IMPL_ZERO; /**< Own-row and nested terms take their parent's. */
    const char *component CADRE_IMPL_ZERO;
    /** If given, the world's component must have this kind and type. */
    const cadre_component_desc *declared CADRE_IMPL_ZERO;
    /** Of a global, an event, local state or parameters; under MATCH_ACROSS, of the component. On a
     * family it may be the type of its references, whose members the world's must then be.
     * Under HOLDERS with a `field`, it may be the type of the targets that will be asked about:
     * that of one member of the field's family has cadre_view_holders take that member's slots. */
    const cadre_type *type CADRE_IMPL_ZERO;
    /** On an isotope: a position in cadre_system_options::keys. LOOKUP and UPDATE ignore it: they
     * reach all of the system's keys or, if it has none, every key. */
    uint32_t key CADRE_IMPL_ZERO;
    /** For HOLDERS and the terms of via.h: the path of a reference in the component, as "a.b"; NULL
     * if it has only one. */
    const char *field CADRE_IMPL_ZERO;
    /** WITH, WITHOUT and ANY; under MATCH_ACROSS also READ and WRITE, which give views.
     * A term of via.h has one READ or WRITE. */
    const struct cadre_term *terms CADRE_IMPL_ZERO;
    uint32_t term_count CADRE_IMPL_ZERO;
    /** For REDUCE: prepares a zeroed part. Optional. */
    void (*start)(void *part) CADRE_IMPL_ZERO;
    /** For REDUCE: folds a part into the global. Called in chunk order. */
    void (*merge)(void *total, const void *part) CADRE_IMPL_ZERO;
    /** For REDUCE, in place of those two: CADRE_TERM_SUM_INTO, MIN_INTO or MAX_INTO. The parts then
     * start at zero, or at the far end of each number's range, and are combined as sends are. */
    cadre_term_kind combine CADRE_IMPL_ZERO;
    /** For REDUCE: in each run, even of no entities, the global starts again as a part does. */
    bool afresh CADRE_IMPL_ZERO;
    /** For REDUCE: promises that the result is the same for any order and grouping of entities. */
    bool order_free CADRE_IMPL_ZERO;
} cadre_term;

struct cadre_impl_directory;
struct cadre_run;

/** One call's share of a system's work. It and all that it points to are good during the call.
 *
 * The call visits `count` rows: `rows[0]`, `rows[1]`, ... or, where `rows` is NULL, 0, 1, ...
 * Row r is the entity in slot `first + r`, and its value for a READ or WRITE term is element r of
 * that term's argument. Where `rows` is NULL, no view or other argument overlaps a written row. */
typedef struct cadre_chunk {
    uint32_t first;
    uint32_t count; /**< 0 for a system without an archetype, which is called once. */
    const uint32_t *rows;
    void *const *args; /**< One for each term. */
    void *context;     /**< cadre_system_desc::context. */
    bool *verdict;     /**< Where a run condition stores its answer; NULL in a system. */
    const struct cadre_impl_directory *directory; /**< For the typed layer, as are the next two. */
    /** Under CADRE_IMPL_TAKES_RUNS, where `rows` is NULL: the rows are the slots of these runs,
     * from number `impl_skipped` of the first one on. */
    const struct cadre_run *impl_runs;
    uint32_t impl_skipped;
    uint32_t member; /**< In a system over a family, whose entities these are; else 0. */
    /** The ids of the visited archetype, by slot and not by row; NULL if it has none. */
    const cadre_id *ids;
} cadre_chunk;

/** A system, or a run condition: one without an archetype that writes only its local state. */
typedef struct cadre_system_desc {
    const char *name CADRE_IMPL_ZERO;
    const char *archetype CADRE_IMPL_ZERO; /**< Or family, to visit; NULL to run once. */
    const cadre_term *terms CADRE_IMPL_ZERO;
    uint32_t term_count CADRE_IMPL_ZERO;
    void (*run)(const cadre_chunk *chunk) CADRE_IMPL_ZERO;
    void *context CADRE_IMPL_ZERO;
} cadre_system_desc;

/** @cond */

/* The `context` of a typed system, which needs none. No object has this address. It says that `run`
 * takes many runs in one call, and cannot tell where a call ends. */
#define CADRE_IMPL_TAKES_RUNS ((void *)(UINTPTR_MAX - 60))

/** @endcond */

/** How one schema uses a system. */
typedef struct cadre_system_options {
    /** Any text. By default the system's own name, then "name#2" and so on. */
    const char *name CADRE_IMPL_ZERO;
    const char *partition CADRE_IMPL_ZERO; /**< The partition that it belongs to. */
    /** Partitions or systems that it precedes, comma-separated. A partition's name comes first. */
    const char *before CADRE_IMPL_ZERO;
    const char *after CADRE_IMPL_ZERO; /**< Those that it follows. */
    /** Asked before each run. It shares the system's keys and parameters. */
    const cadre_system_desc *condition CADRE_IMPL_ZERO;
    cadre_value params CADRE_IMPL_ZERO;   /**< Copied. Holds no reference. */
    cadre_value local CADRE_IMPL_ZERO;    /**< The first local state, if not zero. Likewise. */
    const uint32_t *keys CADRE_IMPL_ZERO; /**< The isotope keys that it uses. */
    uint32_t key_count CADRE_IMPL_ZERO;
    /** Entities in a chunk. By default it follows from the number of matches. */
    uint32_t grain CADRE_IMPL_ZERO;
    bool pinned CADRE_IMPL_ZERO;    /**< Runs whole on the thread that ticks. */
    bool disabled CADRE_IMPL_ZERO;  /**< Starts disabled. */
    bool transient CADRE_IMPL_ZERO; /**< Local state is left out of hashes, snapshots and saves. */
    bool skips_events CADRE_IMPL_ZERO; /**< While it is disabled, events do not wait for it. */
    const char *alias CADRE_IMPL_ZERO; /**< Former names, comma-separated, for loading saves. */
    /** When its condition says no, the events that it would have seen do not wait for it. */
    bool condition_skips_events CADRE_IMPL_ZERO;
    /** It writes only its local state and transient globals, and nothing of it is state: the hash,
     * snapshots and saves are those of a world without it, though it reads changes and events. */
    bool observer CADRE_IMPL_ZERO;
    /** It visits its entities on one thread, in a new random order in each run. The order follows
     * from the seed, its name, its run count and the order of their ids, or else of their slots. */
    bool shuffled CADRE_IMPL_ZERO;
    /** Its callback calls cadre_chunk_visit. Without this, one that has to say which entity issues
     * each command and event is called with one row at a time. A typed system needs neither. */
    bool names_visits CADRE_IMPL_ZERO;
} cadre_system_options;

#endif
