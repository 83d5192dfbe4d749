/* A model is a schema with every name resolved to an index. It is immutable (but for the functions
 * and defaults that cadre_rebind replaces) and shared by a world, its clones and its snapshots.
 *
 * All of a world's state lies in the columns of the model's components and in its cells. What
 * systems need beyond the user's declarations is added here as hidden ones, so that hashing,
 * snapshots, saves and rearrangement need no knowledge of systems. */
#ifndef CDR_MODEL_H
#define CDR_MODEL_H

#include "base/name_index.h"
#include "schema/term_kinds.h"
#include "types/link.h"

#include <cadre/direct.h>
#include <cadre/schema.h>

typedef struct cdr_initializer {
    cadre_initializer_desc *desc;
    const uint32_t *components; /* one for each term; the first is the one that it computes */
} cdr_initializer;

/* The most terms of an initializer. */
#define CDR_MAX_INITIALIZER_TERMS 64

typedef enum cdr_role {
    CDR_ROLE_USER,
    CDR_ROLE_DELETING,
    CDR_ROLE_SHADOW, /* hidden: a tracked component as one system last saw it */
    CDR_ROLE_STALE   /* hidden tag: reaping cleared a reference in that shadow value */
} cdr_role;

/* Whether every entity has one value. These kinds differ only in how an entity is created. */
static inline bool cdr_kind_is_plain(cadre_component_kind kind)
{
    return kind == CADRE_COMPONENT_REQUIRED || kind == CADRE_COMPONENT_COMPUTED ||
           kind == CADRE_COMPONENT_GIVEN || kind == CADRE_COMPONENT_ID;
}

/* Whether a type, which may be NULL, is that of ids and of counts. */
static inline bool cdr_is_uint64(const cadre_type *type)
{
    return type && type->kind == CADRE_TYPE_UINT && type->size == sizeof(uint64_t);
}

typedef struct cdr_component_model {
    cadre_component_desc desc; /* hidden names contain '@' and last across builds */
    const cdr_type *type;      /* NULL for a tag */
    uint32_t index;            /* in the model */
    uint32_t id;               /* of its handle */
    uint32_t archetype;
    uint32_t position; /* in the archetype */
    cdr_role role;
    uint32_t tracker; /* for the two hidden roles */
    bool required;    /* present wherever the entity is: a plain kind, or DEFAULT_ISOTOPE */
    bool isotope;
    bool indexed;    /* a value index follows it */
    bool never_null; /* a required reference whose rule is not CADRE_CLEAR */
    /* An opened save holds a component of any kind sparse if its arrays would be out of proportion
     * to the save. This has it saved as a dense one all the same. */
    bool saved_dense;
    size_t saved_bytes; /* what its values take in an opened save */
    cdr_links links;
    const cdr_initializer *initializer;
    /* The default of a default isotope. It is here so that a rebind reaches every store. */
    void *fallback;
    uint64_t fingerprint;
} cdr_component_model;

/* One link of one component. */
typedef struct cdr_link_place {
    uint32_t component, link;
} cdr_link_place;

#define CDR_MAX_GROUPS 2

typedef struct cdr_archetype_model {
    const char *name;
    cadre_archetype_options options; /* max_slots is never 0 */
    uint32_t index;
    uint32_t id; /* of its handle */
    /* Its components are adjacent in the model: the declared ones, extensions up to `user_count`,
     * `deleting` at that position, then hidden ones. Those from `state_count` on are observers'. */
    uint32_t first_component, declared_count, user_count, state_count, component_count;
    const uint32_t *initialized; /* positions of components with initializers, dependencies first */
    uint32_t initialized_count;
    const cdr_link_place *inbound; /* the components' links that point here */
    uint32_t inbound_count;
    uint32_t groups[CDR_MAX_GROUPS], group_count; /* the positions that `group_by` names */
    uint64_t fingerprint, row_fingerprint;
    bool owns, ownable;    /* an owning link starts here; one ends here */
    uint32_t estate;       /* see estates.h; CDR_NONE if neither */
    uint32_t id_component; /* its CADRE_COMPONENT_ID, as an index in the model; or CDR_NONE */
} cdr_archetype_model;

/* A component that the members of a family share. */
typedef struct cdr_shared_model {
    cadre_component_desc desc;  /* the family's, whose options mean nothing */
    const uint32_t *components; /* for each member; CDR_NONE where it lacks the component */
    uint32_t sample;            /* the first of those that there is */
    uint32_t family;
    uint32_t id; /* of its handle */
    uint64_t fingerprint;
} cdr_shared_model;

/* A family holds no state: it is another way to name its members and their components. */
typedef struct cdr_family_model {
    const char *name;
    const char *roster;      /* the members' names, comma-separated */
    const uint32_t *members; /* archetypes */
    uint32_t member_count;
    /* Its shared components are adjacent in the model: the declared ones, then `deleting`. */
    uint32_t first_shared, declared_count;
    uint32_t index;
    uint32_t id; /* of its handle */
    uint64_t fingerprint;
    size_t first_entry; /* see store/members.h */
} cdr_family_model;

static inline size_t cdr_family_entry_count(const cdr_family_model *family)
{
    return ((size_t)family->declared_count + 2) * family->member_count;
}

typedef enum cdr_cell_kind {
    CDR_CELL_GLOBAL,
    CDR_CELL_LOCAL,    /* named after its system */
    CDR_CELL_DISABLED, /* a bool for each system */
    CDR_CELL_CURSOR,   /* a uint32_t: how many events at the front of `queue` one reader has seen */
    CDR_CELL_EVENTS,   /* a queue: any number of values */
    CDR_CELL_REMOVED,  /* a queue of a tracker's: what it last saw of entities since freed */
    /* A system's parameters. Its count is 0 while they are `initial`, so that they are no state. It
     * then has a bitwise copy of that, which it does not own, for the system to read. */
    CDR_CELL_PARAMS,
    CDR_CELL_SIMULATION, /* the seed, the time step, or the count of the ids that the host made */
    CDR_CELL_RUNS        /* a uint64_t: how often a system has run */
} cdr_cell_kind;

/* State outside columns. Kind and name together identify it, also across builds. */
typedef struct cdr_cell_model {
    cdr_cell_kind kind;
    const char *name;
    const cdr_type *type;
    const void *initial; /* NULL for zero */
    cdr_links links;
    uint32_t queue;   /* for a cursor */
    uint32_t tracker; /* for a queue of removed entities */
    /* Of a queue, its first cursor; of a cursor, the next into the same queue. Else CDR_NONE. */
    uint32_t next_cursor;
    /* Of a queue that observers read, its backlog; of an observer's cursor into such a queue, the
     * one into the backlog. Else 0. */
    uint32_t backlog;
    uint32_t system; /* for a system's local state, disabled flag, cursor, parameters or runs */
    uint32_t max_waiting; /* of a queue of events; 0 unless they are for the host */
    bool pinned, transient;
} cdr_cell_model;

static inline bool cdr_cell_is_queue(const cdr_cell_model *cell)
{
    return cell->kind == CDR_CELL_EVENTS || cell->kind == CDR_CELL_REMOVED;
}

/* One system's knowledge of one tracked column. References in the shadow and in the removed
 * values all have the rule CADRE_CLEAR, and clearing one removes nothing. */
typedef struct cdr_tracker_model {
    uint32_t system, component, key;       /* the first is CDR_NONE for the host */
    uint32_t shadow, stale;                /* components; the shadow of a tag is a tag */
    uint32_t removed_weak, removed_values; /* cells of equal length; no values for a tag */
} cdr_tracker_model;

/* The host's watch on a component. It has one tracker or, for a family, one in each member that has
 * the component. */
typedef struct cdr_watch_model {
    uint32_t shared; /* CDR_NONE for an archetype */
    uint32_t key;
    uint32_t first_tracker, tracker_count;
} cdr_watch_model;

/* A term with its names resolved. Indexes that its kind does not use are CDR_NONE. */
typedef struct cdr_term_model {
    const cdr_term_kind *kind;
    const cadre_term *desc;
    uint32_t archetype, component;
    uint32_t family;        /* in place of those two; `terms` then has the term for each member */
    uint32_t shared;        /* the family's component, here and in the term for each member */
    uint32_t key;           /* the key itself, for a term on one key of an isotope; else 0 */
    uint32_t link;          /* among the component's links, for its holders */
    uint32_t target_member; /* whose slots they are asked by, if that link is to a family */
    uint32_t cell;          /* a global, local state, or an event queue */
    uint32_t cursor;        /* the cell that counts the events that it has received */
    uint32_t tracker;       /* if its kind sees changes */
    /* MATCH: its filters. MATCH_ACROSS: a MATCH for each archetype that fits, whose terms are in
     * the declared order; a WITHOUT or ANY that the archetype lacks has no component. Nor has
     * a member of a family that lacks it, and one that cannot match has no archetype either. */
    const struct cdr_term_model *terms;
    uint32_t term_count;
} cdr_term_model;

typedef struct cdr_system_model {
    const char *name;     /* unique in the model */
    const char *numbered; /* cdr_system_entry::numbered */
    cadre_system_desc *desc;
    const cadre_system_options *options; /* a condition shares its system's */
    uint32_t archetype, family;          /* what it visits; both CDR_NONE if it runs once */
    const uint32_t *visited;             /* by member: its archetype, unless it cannot match */
    const cdr_term_model *terms;         /* desc->term_count of them */
    uint32_t condition;                  /* a system, or CDR_NONE */
    uint32_t disabled;                   /* a cell; CDR_NONE for a condition */
    uint32_t params;    /* a cell, shared with its condition; CDR_NONE if it has none */
    uint32_t runs;      /* a cell; CDR_NONE unless something that it does depends on the count */
    uint64_t name_hash; /* where it has that cell; the same in every build */
    bool makes_ids;     /* it may create an entity that has one */
    uint32_t first_tracker; /* its trackers are adjacent */
    uint64_t outline;       /* see namesakes.h; 0 for a condition */
    bool namesake;          /* it and a different system have one default name */
} cdr_system_model;

typedef struct cdr_model {
    cadre_allocator allocator;
    uint32_t users;
    uint32_t stores;      /* how many have been made of it; atomic */
    uint32_t rebinds;     /* how many times its functions were replaced */
    cadre_schema *schema; /* a private copy, whose arena holds all that is below */
    /* NULL unless the model was made from a save. Its worlds are then read-only. It has no systems,
     * initializers or trackers, though it has the hidden components and cells that they left. */
    const struct cadre_save_info *save;
    cdr_archetype_model *archetypes;
    cdr_component_model *components;
    cdr_family_model *families;
    cdr_shared_model *shared;
    cdr_cell_model *cells;           /* globals first, then event queues */
    struct cdr_space_model *spaces;  /* see spaces.h */
    struct cdr_index_model *indexes; /* see indexes.h */
    cdr_tracker_model *trackers;
    cdr_watch_model *watches;
    cdr_system_model *systems; /* in order of registration; after `system_count` come conditions */
    const cadre_partition_desc *partitions; /* as added: a name may repeat, or be only a system's */
    /* Archetypes in the space CDR_NONE, and components in that of their archetype's index. */
    cdr_name_index layout_names;
    cdr_name_index family_names; /* likewise for families and their shared components */
    cdr_name_index cell_names;   /* a space for each kind */
    uint32_t archetype_count, component_count, cell_count, global_count, tracker_count;
    uint32_t family_count, shared_count, estate_count, space_count, index_count;
    uint32_t system_count, condition_count, partition_count, watch_count;
    /* Cells, or CDR_NONE where nothing uses them, as in an opened save. */
    uint32_t seed, step, made_ids;
    bool observed; /* a system is an observer, or the host watches changes */
    bool owns;     /* a link does */
    bool packs;    /* an archetype is packed */
} cdr_model;

/* The new model has one user. */
cadre_status cdr_model_create(const cadre_schema *schema, const cadre_allocator *allocator,
    cdr_model **model, cadre_error *error);
cdr_model *cdr_model_retain(cdr_model *model);
void cdr_model_release(cdr_model *model);

/* Replaces function pointers with those of `schema`, all or none. `options` may be NULL. */
cadre_status cdr_model_rebind(cdr_model *model, const cadre_schema *schema,
    const cadre_rebind_options *options, cadre_error *error);

/* These give an index in the model, or CDR_NONE and (unless `error` is NULL) CADRE_ERROR_UNKNOWN
 * with the nearest name. Hidden components are not found. */
uint32_t cdr_model_find_archetype(const cdr_model *model, const char *name, cadre_error *error);
uint32_t cdr_model_find_component(const cdr_model *model, uint32_t archetype, const char *name,
    cadre_error *error);
uint32_t cdr_model_find_cell(const cdr_model *model, cdr_cell_kind kind, const char *name,
    cadre_error *error);

/* The link at `field` (NULL: the only one) among the component's; CDR_NONE with an error. Of a
 * family reference it is the lead, which those of the other members follow. */
uint32_t cdr_model_find_link(const cdr_model *model, uint32_t component, const char *field,
    cadre_error *error);

/* Finds a component and checks it against a user's description. */
cadre_status cdr_model_resolve_component(const cdr_model *model, const char *archetype,
    const cadre_component_desc *declared, uint32_t *component, cadre_error *error);

/* "required", "optional", "tag" and so on. */
const char *cdr_component_kind_name(cadre_component_kind kind);

/* "global", "local state of system", "event" and so on: what precedes a cell's name. */
const char *cdr_cell_kind_name(cdr_cell_kind kind);

#endif
