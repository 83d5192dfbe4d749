/* The one table of term kinds. Checking a term, working out what it claims, binding it and drawing
 * the plan all go by the term's row, so none of them knows one kind from another. */
#ifndef CDR_TERM_KINDS_H
#define CDR_TERM_KINDS_H

#include <cadre/system.h>

/* What a term names. */
typedef enum cdr_subject {
    CDR_ON_OWN_ROW = 1,    /* a component of the visited entity; if nested, of the matched one */
    CDR_ON_COMPONENT,      /* a component of any entity */
    CDR_ON_ARCHETYPE,      /* its entities */
    CDR_ON_MATCHES,        /* those of one archetype that pass the nested terms */
    CDR_ON_MATCHES_ACROSS, /* the same in each archetype that fits */
    CDR_ON_GLOBAL,         /* this and the rest go by the term's type */
    CDR_ON_EVENTS,
    CDR_ON_LOCAL,
    CDR_ON_PARAMS,
    CDR_ON_RUN /* nothing in the world, and it has no type */
} cdr_subject;

/* The parts of its subject that a term reads or writes. Two systems keep their order if one writes
 * what the other reads or writes. Reaching any value also reads where it is present. */
enum {
    CDR_VALUES = 1,   /* of a component, a global or a queue */
    CDR_PRESENCE = 2, /* which entities have a component */
    CDR_ENTITIES = 4  /* which entities exist; changing that may move every column */
};

/* Whether the body gets a pointer to the subject itself. A body's pointers are `restrict`, so one
 * that is exclusive must be the only one. */
typedef enum cdr_hold {
    CDR_HOLD_NONE,
    CDR_HOLD_SHARED,
    CDR_HOLD_EXCLUSIVE
} cdr_hold;

/* Which differences since the system last ran a term is about. Any of them needs a tracker. */
enum {
    CDR_SEES_ADDED = 1,
    CDR_SEES_CHANGED = 2,
    CDR_SEES_REMOVED = 4
};

/* Where else than among a system's own terms a kind may stand. */
enum {
    CDR_IN_MATCH = 1, /* also in a query of the host's */
    CDR_IN_ACROSS = 2
};

/* What the term's entry of cadre_chunk::args points to; system/bind.c has a case for each. */
typedef enum cdr_binding {
    CDR_BIND_NOTHING,
    CDR_BIND_ROW,      /* the value of row 0 */
    CDR_BIND_VIEW,     /* a view of a component */
    CDR_BIND_VIA,      /* cadre_via, for the one nested term */
    CDR_BIND_ENTITIES, /* a view of the live set */
    CDR_BIND_HOLDERS,  /* a view of the reverse index of the reference at the term's `field` */
    CDR_BIND_SPACE,    /* cadre_space */
    CDR_BIND_INDEX,    /* cadre_index */
    CDR_BIND_MATCHES,  /* cadre_slots */
    CDR_BIND_TABLES,   /* cadre_tables */
    CDR_BIND_CHANGES,  /* cadre_changes */
    CDR_BIND_COMMANDS, /* nothing, but the log takes commands */
    CDR_BIND_CELL,     /* the cell's value */
    CDR_BIND_PART,     /* this chunk's part of a global, which the term's `merge` folds in */
    CDR_BIND_PARAMS,   /* the system's parameters */
    CDR_BIND_TIME,     /* cadre_time */
    CDR_BIND_RANDOM,   /* cadre_impl_dice */
    CDR_BIND_SENDS,    /* the lane's ports; see system/sends.h */
    CDR_BIND_CLAIMS,   /* the lane's bids; see system/contests.h */
    CDR_BIND_EMITTER,  /* nothing, but the log takes events */
    CDR_BIND_EVENTS    /* cadre_events, from a cursor of the term's own */
} cdr_binding;

/* When a term lets the order of slots show; schema/hazards.c has a case for each. */
typedef enum cdr_hazard {
    CDR_HAZARD_NONE,
    CDR_HAZARD_LIST,        /* always */
    CDR_HAZARD_SHARED,      /* where entities are visited by slot */
    CDR_HAZARD_OVERLAP,     /* there, if another term reaches its column, and one of them writes */
    CDR_HAZARD_COMBINING,   /* there, if it rounds, or its merge makes no promise */
    CDR_HAZARD_VISITED_IDS, /* where a visited entity has no id */
    CDR_HAZARD_FOUND_IDS    /* where one that it can find has none */
} cdr_hazard;

typedef struct cdr_term_kind {
    const char *name;
    const char *use; /* what messages and the plan call its access; NULL if it has none to name */
    cdr_subject subject;
    cdr_binding binding;
    uint8_t reads, writes;  /* CDR_VALUES and so on; writing includes reading */
    cadre_term_kind filter; /* WITH, WITHOUT or ANY if it narrows the entities; else 0 */
    cdr_hold hold;
    uint8_t sees;    /* CDR_SEES_ADDED and so on */
    uint8_t nests;   /* CDR_IN_MATCH and so on */
    bool serial;     /* chunks would share what it writes, so the system is not split */
    bool valued;     /* a tag will not do */
    bool all_keys;   /* of an isotope it reaches all the system's keys, not the one that it names */
    bool dependents; /* it nests a COMMANDS for each other archetype that can go with its own */
    bool seeded;     /* it depends on the seed and the run count; see system/timing.h */
    bool at_start;   /* its view does not show what the system writes */
    bool descends;   /* the system visits parents first */
    cadre_term_kind reaches; /* READ or WRITE: the kind of the term that CDR_BIND_VIA nests */
    cdr_hazard hazard;
    const char *peril; /* completes "its term ...", and says what to use unless that is an id */
} cdr_term_kind;

/* The row of a kind, or NULL for a number that is none. */
static inline const cdr_term_kind *cdr_term_kind_of(cadre_term_kind kind)
{
    /* clang-format off */
    static const cdr_term_kind rows[] = {
        [CADRE_TERM_READ] = {"read", "read", CDR_ON_OWN_ROW, CDR_BIND_ROW,
            .reads = CDR_VALUES, .filter = CADRE_TERM_WITH, .hold = CDR_HOLD_SHARED,
            .nests = CDR_IN_ACROSS, .valued = true},
        [CADRE_TERM_WRITE] = {"write", "write", CDR_ON_OWN_ROW, CDR_BIND_ROW,
            .writes = CDR_VALUES, .filter = CADRE_TERM_WITH, .hold = CDR_HOLD_EXCLUSIVE,
            .nests = CDR_IN_ACROSS, .valued = true},
        [CADRE_TERM_MAYBE_READ] = {"maybe_read", "read", CDR_ON_OWN_ROW, CDR_BIND_VIEW,
            .reads = CDR_VALUES, .hold = CDR_HOLD_SHARED},
        [CADRE_TERM_MAYBE_WRITE] = {"maybe_write", "write", CDR_ON_OWN_ROW, CDR_BIND_VIEW,
            .writes = CDR_VALUES, .hold = CDR_HOLD_EXCLUSIVE, .valued = true},
        [CADRE_TERM_WITH] = {"with", "filter", CDR_ON_OWN_ROW, CDR_BIND_NOTHING,
            .reads = CDR_PRESENCE, .filter = CADRE_TERM_WITH,
            .nests = CDR_IN_MATCH | CDR_IN_ACROSS},
        [CADRE_TERM_WITHOUT] = {"without", "filter", CDR_ON_OWN_ROW, CDR_BIND_NOTHING,
            .reads = CDR_PRESENCE, .filter = CADRE_TERM_WITHOUT,
            .nests = CDR_IN_MATCH | CDR_IN_ACROSS},
        [CADRE_TERM_ANY] = {"any", "filter", CDR_ON_OWN_ROW, CDR_BIND_NOTHING,
            .reads = CDR_PRESENCE, .filter = CADRE_TERM_ANY, .nests = CDR_IN_MATCH | CDR_IN_ACROSS},
        [CADRE_TERM_ADDED] = {"added", "tracking", CDR_ON_OWN_ROW, CDR_BIND_NOTHING,
            .reads = CDR_VALUES, .sees = CDR_SEES_ADDED},
        [CADRE_TERM_CHANGED] = {"changed", "tracking", CDR_ON_OWN_ROW, CDR_BIND_NOTHING,
            .reads = CDR_VALUES, .sees = CDR_SEES_ADDED | CDR_SEES_CHANGED},
        [CADRE_TERM_LOOKUP] = {"lookup", "lookup", CDR_ON_COMPONENT, CDR_BIND_VIEW,
            .reads = CDR_VALUES, .all_keys = true, .hazard = CDR_HAZARD_OVERLAP,
            .peril = "sees what the system has written so far; use CADRE_AT_START"},
        [CADRE_TERM_UPDATE] = {"update", "update", CDR_ON_COMPONENT, CDR_BIND_VIEW,
            .writes = CDR_VALUES | CDR_PRESENCE, .serial = true, .all_keys = true,
            .hazard = CDR_HAZARD_SHARED,
            .peril = "shows each entity what earlier ones wrote; use CADRE_SUM_INTO or its like,"
                     " CADRE_CLAIMS, or commands"},
        [CADRE_TERM_MATCH] = {"match", NULL, CDR_ON_MATCHES, CDR_BIND_MATCHES,
            .reads = CDR_ENTITIES, .hazard = CDR_HAZARD_LIST,
            .peril = "lists by slot; use a CADRE_EACH with a reduction, or CADRE_FINDS"},
        [CADRE_TERM_MATCH_ACROSS] = {"match_across", NULL, CDR_ON_MATCHES_ACROSS, CDR_BIND_TABLES,
            .reads = CDR_ENTITIES, .hazard = CDR_HAZARD_LIST,
            .peril = "lists by slot; use a CADRE_EACH on a family"},
        [CADRE_TERM_ENTITIES] = {"entities", NULL, CDR_ON_ARCHETYPE, CDR_BIND_ENTITIES,
            .reads = CDR_ENTITIES},
        [CADRE_TERM_HOLDERS] = {"holders", "holders", CDR_ON_COMPONENT, CDR_BIND_HOLDERS,
            .reads = CDR_VALUES, .hazard = CDR_HAZARD_LIST,
            .peril = "lists by slot; have the holders send, with CADRE_SUM_INTO or its like"},
        [CADRE_TERM_NEAR] = {"near", "near", CDR_ON_COMPONENT, CDR_BIND_SPACE,
            .reads = CDR_VALUES, .hazard = CDR_HAZARD_FOUND_IDS,
            .peril = "gives neighbours by slot"},
        [CADRE_TERM_FIND] = {"find", "find", CDR_ON_COMPONENT, CDR_BIND_INDEX,
            .reads = CDR_VALUES, .hazard = CDR_HAZARD_FOUND_IDS,
            .peril = "gives equals by slot"},
        [CADRE_TERM_CHANGES] = {"changes", "tracking", CDR_ON_COMPONENT, CDR_BIND_CHANGES,
            .reads = CDR_VALUES, .sees = CDR_SEES_ADDED | CDR_SEES_CHANGED | CDR_SEES_REMOVED,
            .hazard = CDR_HAZARD_LIST,
            .peril = "lists by slot; use a CADRE_EACH with CADRE_ADDED or CADRE_CHANGED, or "
                     "events"},
        [CADRE_TERM_COMMANDS] = {"commands", "commands", CDR_ON_ARCHETYPE, CDR_BIND_COMMANDS,
            .writes = CDR_ENTITIES, .hazard = CDR_HAZARD_VISITED_IDS,
            .peril = "is applied by slot"},
        [CADRE_TERM_READ_GLOBAL] = {"read_global", "read", CDR_ON_GLOBAL, CDR_BIND_CELL,
            .reads = CDR_VALUES, .hold = CDR_HOLD_SHARED},
        [CADRE_TERM_WRITE_GLOBAL] = {"write_global", "write", CDR_ON_GLOBAL, CDR_BIND_CELL,
            .writes = CDR_VALUES, .hold = CDR_HOLD_EXCLUSIVE, .serial = true,
            .hazard = CDR_HAZARD_SHARED,
            .peril = "shows each entity what earlier ones wrote; use CADRE_SUM_GLOBAL or its "
                     "like, or events"},
        [CADRE_TERM_REDUCE] = {"reduce", "reduce", CDR_ON_GLOBAL, CDR_BIND_PART,
            .writes = CDR_VALUES, .hazard = CDR_HAZARD_COMBINING,
            .peril = "rounds in the order of slots; sum a cadre_sum or integers"},
        [CADRE_TERM_LOCAL] = {"local", "write", CDR_ON_LOCAL, CDR_BIND_CELL,
            .writes = CDR_VALUES, .hold = CDR_HOLD_EXCLUSIVE, .serial = true,
            .hazard = CDR_HAZARD_SHARED,
            .peril = "shows each entity what earlier ones wrote; use CADRE_TIME, CADRE_RANDOM, "
                     "or a reduction"},
        [CADRE_TERM_PARAMS] = {"params", NULL, CDR_ON_PARAMS, CDR_BIND_PARAMS,
            .reads = CDR_VALUES},
        [CADRE_TERM_EMITS] = {"emits", "emit", CDR_ON_EVENTS, CDR_BIND_EMITTER,
            .writes = CDR_VALUES, .hazard = CDR_HAZARD_VISITED_IDS,
            .peril = "queues events by slot"},
        /* Exclusive, since two would give one cursor's name to two cells. */
        [CADRE_TERM_RECEIVES] = {"receives", "receive", CDR_ON_EVENTS, CDR_BIND_EVENTS,
            .reads = CDR_VALUES, .hold = CDR_HOLD_EXCLUSIVE},
        /* These three read the reference. What they do with its target, their nested term says. */
        [CADRE_TERM_READ_VIA] = {"read_via", "via", CDR_ON_OWN_ROW, CDR_BIND_VIA,
            .reads = CDR_VALUES, .filter = CADRE_TERM_WITH, .reaches = CADRE_TERM_READ,
            .hazard = CDR_HAZARD_OVERLAP,
            .peril = "sees what the system has written so far; use CADRE_AT_START"},
        [CADRE_TERM_WRITE_VIA] = {"write_via", "via", CDR_ON_OWN_ROW, CDR_BIND_VIA,
            .reads = CDR_VALUES, .filter = CADRE_TERM_WITH, .reaches = CADRE_TERM_WRITE,
            .hazard = CDR_HAZARD_OVERLAP,
            .peril = "writes rows that the system also visits; use two systems"},
        [CADRE_TERM_FROM_PARENT] = {"from_parent", "parent", CDR_ON_OWN_ROW, CDR_BIND_VIA,
            .reads = CDR_VALUES, .descends = true, .reaches = CADRE_TERM_READ,
            .hazard = CDR_HAZARD_OVERLAP,
            .peril = "sees what is written through another reference; use two systems"},
        [CADRE_TERM_SPAWNS] = {"spawns", "commands", CDR_ON_ARCHETYPE, CDR_BIND_COMMANDS,
            .writes = CDR_ENTITIES, .dependents = true, .hazard = CDR_HAZARD_VISITED_IDS,
            .peril = "is applied by slot"},
        [CADRE_TERM_TIME] = {"time", NULL, CDR_ON_RUN, CDR_BIND_TIME, .reads = CDR_VALUES},
        [CADRE_TERM_RANDOM] = {"random", NULL, CDR_ON_RUN, CDR_BIND_RANDOM, .reads = CDR_VALUES,
            .seeded = true, .hazard = CDR_HAZARD_VISITED_IDS,
            .peril = "has a stream for each slot"},
        [CADRE_TERM_AT_START] = {"at_start", "at start", CDR_ON_COMPONENT, CDR_BIND_VIEW,
            .reads = CDR_VALUES, .at_start = true},
        [CADRE_TERM_SUM_INTO] = {"sum_into", "sum", CDR_ON_COMPONENT, CDR_BIND_SENDS,
            .writes = CDR_VALUES | CDR_PRESENCE, .valued = true, .hazard = CDR_HAZARD_COMBINING,
            .peril = "rounds in the order of slots; send integers or a cadre_sum"},
        [CADRE_TERM_MIN_INTO] = {"min_into", "min", CDR_ON_COMPONENT, CDR_BIND_SENDS,
            .writes = CDR_VALUES | CDR_PRESENCE, .valued = true},
        [CADRE_TERM_MAX_INTO] = {"max_into", "max", CDR_ON_COMPONENT, CDR_BIND_SENDS,
            .writes = CDR_VALUES | CDR_PRESENCE, .valued = true},
        [CADRE_TERM_CLAIMS] = {"claims", "claims", CDR_ON_COMPONENT, CDR_BIND_CLAIMS,
            .writes = CDR_VALUES | CDR_PRESENCE, .valued = true, .hazard = CDR_HAZARD_VISITED_IDS,
            .peril = "settles ties by slot"},
    };
    /* clang-format on */
    return (size_t)kind < sizeof rows / sizeof *rows && rows[kind].subject ? &rows[kind] : NULL;
}

/* Whether a query can have a term of this kind. Any number may be asked about. */
static inline bool cdr_is_filter_kind(cadre_term_kind kind)
{
    const cdr_term_kind *const row = cdr_term_kind_of(kind);
    return row && (row->nests & CDR_IN_MATCH);
}

#endif
