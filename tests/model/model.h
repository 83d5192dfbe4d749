/* What the manual says of a world, as plain arrays and brute force. It holds no pointer, so an
 * assignment is its snapshot. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "columns.h"

enum {
    SLOTS = 1600,
    SYSTEMS = 10,
    MAX_EVENTS = 4096,
    MAX_FILTERS = 4,
    ROOTS = 4,
    MEMORIES = 8
};

typedef struct entity {
    bool live, deleting;
    uint32_t serial;   /* unique within one history */
    uint32_t freed_in; /* of a free slot: the round */
    cell cells[COLUMNS];
    cell seen[SYSTEMS]; /* by each system that tracks a column of its archetype */
} entity;

typedef struct table {
    entity at[SLOTS];
    uint32_t top;    /* the highest slot used since the last rearrangement */
    uint32_t rounds; /* flushes that have freed any of its entities */
} table;

typedef struct ping {
    uint32_t number;
    uint32_t who; /* a Unit */
} ping;

/* A hash of a sequence that does not depend on where the sequence is cut into chunks. */
typedef struct digest {
    uint32_t hash, length;
} digest;

typedef struct system_state {
    bool disabled;
    uint32_t asked;    /* the local state of its condition */
    uint32_t received; /* how many of the queued events it has seen */
    cell freed[SLOTS]; /* what it last saw of entities that have been freed since */
    uint32_t freed_count;
    digest observed;
} system_state;

/* A weak reference that the host keeps. */
typedef struct memory {
    uint32_t archetype, serial;
    cadre_weak weak;
} memory;

typedef struct model {
    table tables[ARCHETYPES];
    uint32_t serials;
    uint32_t focus; /* a global reference to a Unit */
    ping events[MAX_EVENTS];
    uint32_t event_count;
    system_state systems[SYSTEMS];
    memory memories[MEMORIES];
    uint32_t roots[ROOTS]; /* Units; unlike the rest, they outlast a rollback */
} model;

typedef struct filters {
    uint32_t archetype, count;
    struct {
        cadre_term_kind kind;
        uint32_t column;
    } at[MAX_FILTERS];
} filters;

typedef enum job {
    WRITE,
    COMMAND,
    UPDATE,
    CENSUS,
    NOTICE,
    NOTICE_ADDED,
    LISTEN,
    WATCH,
    JOBS
} job;

typedef struct system_plan {
    job job;
    uint32_t column;
    filters visits;
    bool conditional;
    bool maybe;         /* a WRITE also visits entities that lack its column */
    uint32_t looked_up; /* what else a WRITE reads */
} system_plan;

/* What one seed's schema differs in. */
typedef struct variant {
    cadre_rule focus_rule, event_rule, root_rule;
    bool append_only; /* of Items */
    uint32_t quarantine;
    bool packed[ARCHETYPES];
    uint32_t group_count[ARCHETYPES]; /* how many of the archetype's `grouped` columns it uses */
    system_plan systems[SYSTEMS];
    bool burns, stokes; /* the typed systems, which run last */
} variant;

extern variant setup;
extern const uint32_t grouped[ARCHETYPES][2];

/* A column that is not present in `row` is not given. */
uint32_t model_create(model *m, uint32_t archetype, const cell row[COLUMNS]);
cell *model_cell(model *m, uint32_t c, uint32_t slot);
void model_add(model *m, uint32_t c, uint32_t slot);
void model_emit(model *m, ping event);
void model_drop_event(model *m, uint32_t index);
cadre_status model_flush(model *m);
void model_move(model *m, uint32_t archetype, const uint32_t new_slots[SLOTS]);

/* An entity's group under `group_by`, in the order in which they lie. */
uint32_t model_group(const model *m, uint32_t archetype, uint32_t slot);
void model_pack(model *m, uint32_t archetype);

bool model_alive(const model *m, uint32_t archetype, uint32_t slot);
uint32_t model_upgrade(const model *m, uint32_t archetype, uint32_t serial);
bool refers_to(const cell *value, uint32_t target);

/* These fill `slots`, and return a view of it. `model_live` includes deleting entities. */
cadre_slots model_live(const model *m, uint32_t archetype, uint32_t slots[SLOTS]);
cadre_slots model_query(const model *m, const filters *query, uint32_t slots[SLOTS]);
cadre_slots model_holders(const model *m, uint32_t c, uint32_t target, uint32_t slots[SLOTS]);

/* Up to `most` filters on different columns, none of them `avoid`. */
filters random_filters(rng *random, uint32_t archetype, uint32_t most, uint32_t avoid);

#endif
