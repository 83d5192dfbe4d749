/* One seed's run: a world and its model, and what the files of this test do to the pair. */
#ifndef MODEL_TRIAL_H
#define MODEL_TRIAL_H

#include "model.h"

enum {
    RING = 3,
    QUERIES = 6
};

/* A global that seeds the systems. Only entities in every `stride`-th slot act. */
typedef struct dice {
    uint32_t seed, stride, may_create, may_emit;
} dice;

typedef struct moment {
    cadre_snapshot *snapshot;
    uint64_t hash; /* 0 if it was not taken */
    model state;
} moment;

/* A revision, and a hash of what it covered then. */
typedef struct revision {
    uint64_t number;
    uint32_t covered;
} revision;

typedef struct trial {
    rng random;
    uint32_t threads, size;
    bool detours; /* it is the second run of a seed, which takes them */
    test_heap heap;
    cadre_schema *schema;
    cadre_world *world;
    model state;
    pools live;
    uint32_t live_slots[ARCHETYPES][SLOTS];
    uint32_t roots[ROOTS];
    moment ring[RING], undo, present;
    struct {
        void *bytes;
        size_t size;
        uint64_t hash;
        model state;
    } save;
    struct {
        filters filters;
        cadre_query handle;
        revision revision;
    } queries[QUERIES];
    revision of_entities[ARCHETYPES], of_presence[COLUMNS], of_values[COLUMNS];
    bool moved; /* the listener has filled `new_slots` */
    uint32_t new_slots[SLOTS];
} trial;

/* schema.c. The handles are those of the latest world, and equal in all of one schema. */
extern cadre_archetype archetypes[ARCHETYPES];
extern cadre_component components[COLUMNS];
extern cadre_type dice_type, focus_type, ping_type, digest_types[SYSTEMS];
cadre_schema *random_schema(rng *random);
cadre_world *new_world(trial *t);

/* targets.c. Changes go to whichever members are set, and the world must accept them. */
typedef struct target {
    model *model;
    cadre_world *world;
    const cadre_chunk *chunk; /* its commands */
} target;
uint32_t do_create(target to, uint32_t archetype, const cell row[COLUMNS]);
void do_create_many(target to, uint32_t archetype, uint32_t count, const cell *cells);
void do_delete(target to, uint32_t archetype, uint32_t slot);
void do_set(target to, uint32_t c, uint32_t slot, cell value);
/* Sets, adds or removes one component. */
void do_random_change(target to, rng *random, uint32_t archetype, uint32_t slot,
    const pools *targets);

/* plans.c */
void add_random_system(cadre_schema *schema, rng *random, uint32_t index);
const char *system_name(uint32_t index);

/* systems.c */
/* Where a system's terms are. The first two are common to all jobs. */
enum {
    DICE,
    OBSERVED,
    SUBJECT,
    MATCHES,
    LOOKUP = MATCHES + ARCHETYPES,
    EMITS = SUBJECT,
    RIVALS,
    ENTITIES
};

void run_in_world(const cadre_chunk *chunk);
void merge_digests(void *total, const void *part);
cadre_status model_tick(model *m, const dice *roll);

/* typed.c. The columns are a Spark's. */
void add_typed_systems(cadre_schema *schema);
void model_typed_systems(model *m);
uint32_t typed_create(cadre_world *world, const cell row[COLUMNS]);
cadre_status typed_set(cadre_world *world, uint32_t c, uint32_t slot, cell value);
void *typed_edit(cadre_world *world, uint32_t c, uint32_t slot);
const void *typed_get(cadre_world *world, uint32_t c, uint32_t slot);

/* steps.c */
void step_create(trial *t);
void step_create_many(trial *t);
void step_clone(trial *t);
void step_copy(trial *t);
void step_change(trial *t);
void step_edit(trial *t);
void step_write_column(trial *t);
void step_mask(trial *t);
void step_point(trial *t);
void step_bad_reference(trial *t);
void step_delete(trial *t);
void step_delete_many(trial *t);
void step_let_go(trial *t);
void step_flush(trial *t);
void step_retire_key(trial *t);
void step_emit(trial *t);
void step_enable(trial *t);
void step_tick(trial *t);

/* history.c */
void adopt_world(trial *t, cadre_world *world);
void follow_upkeep(trial *t);
void roll_back(trial *t, const model *past, uint64_t hash);
void take_moment(trial *t, moment *m);
void restore_moment(trial *t, const moment *m);
void step_sort(trial *t);
void step_upkeep(trial *t);
void step_take(trial *t);
void step_restore(trial *t);
void step_save(trial *t);
void step_load(trial *t);
void step_change_worlds(trial *t);
void step_migrate(trial *t);

/* deltas.c */
void step_delta(trial *t);

/* detours.c */
extern uint32_t detours_taken, detours_told_apart;
void lower_key_limits(cadre_world *world);
void step_stray_key(trial *t);
void step_detour(trial *t);

/* observers.c */
void add_observers(cadre_schema *schema, uint32_t seed);
void reset_observers(void);

/* compare.c */
void compare_state(trial *t);
void starve(trial *t);
bool must_retry(trial *t, cadre_status status);
/* Makes a call that must succeed, at times after a first try in which one allocation fails. The
 * model must not have changed yet, since a failure has to leave the world as it was. */
#define ATTEMPT(t, call) for (starve(t); must_retry(t, call);)
void step_query(trial *t);
void step_holders(trial *t);
void step_hierarchy(trial *t);
void step_revisions(trial *t);

#endif
