/* What the files of this folder share. Apart from the roots, all of it is derived: it can be
 * rebuilt from the store, and never affects a result. */
#ifndef CDR_REFS_INTERNAL_H
#define CDR_REFS_INTERNAL_H

#include "base/kernels.h"
#include "refs/index.h"
#include "store/table.h"

/* How a link's deleting holders are read (waiting.h). */
typedef struct cdr_waiting {
    cdr_index index;
    uint64_t work; /* of reading them in place, since reaping was last called */
    uint32_t call; /* that call */
    bool indexed;
} cdr_waiting;

/* One field of one component: a link, or all those of a family reference. */
typedef struct cdr_link_state {
    cdr_index index;
    cdr_waiting waiting;
    uint64_t references; /* that the last scan met, unless the link is single */
    bool scanning;       /* the last choice was a scan */
    uint64_t looked;     /* when reaping last chose between the index and a scan */
    uint64_t round;      /* of reaping, for which the next two hold */
    uint32_t scans;
    bool indexed;
    bool excused; /* while one link of its component is rewritten */
    cdr_bits_lookup *lookup;
    uint64_t step;             /* of reaping, that last took it */
    struct cdr_roster *roster; /* NULL unless it refers to a family */
    /* The parents-first order last given to the host. */
    cdr_slot_array order;
    uint64_t order_since; /* 0 if there is none */
    uint32_t order_replacements;
    cdr_slack order_slack;
} cdr_link_state;

/* What reaping knows of one table. */
typedef struct cdr_table_state {
    cdr_table *table;
    cdr_slot_array finalizers; /* positions of components */
    cdr_slot_array keepers;    /* positions in `links` of its own that keep their targets */
    bool cascades;             /* it owns, or a component refers to it under CADRE_CASCADE */

    /* The blocks that had a deleting slot at `since`, ascending. */
    cdr_slot_array blocks, spare_blocks;
    uint64_t since;
    uint32_t replacements;
    uint32_t waiting; /* how many entities the last reaping left */

    /* The rest is for the round under way. */
    cdr_slot_array fallen; /* deleted by a cascade, and their own holders not yet */
    bool queued;           /* it is in the chain of tables that have such entities */
    struct cdr_table_state *next_queued;
    CDR_ARRAY(uint64_t) kept; /* a bit for each deleting slot that stays */
    uint32_t kept_count;
} cdr_table_state;

typedef struct cdr_entity {
    uint32_t archetype, slot;
} cdr_entity;

typedef struct cdr_value_place {
    cdr_column *column;
    uint32_t holder;
} cdr_value_place;

struct cdr_refs {
    cdr_store *store;
    cdr_table_state *tables;
    cdr_link_state *links;
    uint32_t link_count;
    uint32_t *first_link;       /* by component, into `states` */
    cdr_slot_array states;      /* for each link of each component, its position in `links` */
    struct cdr_roster *rosters; /* a list */
    cdr_slot_array holding;     /* the user's components that have links */

    /* What holds references outside columns: `store_cells` cells of the store, then roots. */
    CDR_ARRAY(cdr_cell *) cells;
    uint32_t store_cells;
    cdr_arena root_arena; /* the types of roots, and their links */
    cdr_type_set root_types;
    CDR_ARRAY(struct cdr_root_shape) root_shapes;

    uint64_t round;
    uint64_t survey;            /* counts those of bereft.h */
    CDR_ARRAY(uint64_t) bereft; /* by owning component: the last that found such an owner */
    uint64_t step;              /* counts the passes over tables and their inbound links */
    cdr_bits_lookup *lookup;    /* NULL until a column is long enough to gain from the choice */
    bool lent;                  /* some index is */
    bool finalizes;             /* some table has a finalizer */
    struct cdr_family_lists *families; /* NULL until the host asks for one */
    cdr_slot_array batch;
    CDR_ARRAY(cdr_entity) stack;
    cdr_slack slack; /* of those two and each table's `fallen`, together */
    uint32_t calls;  /* of cdr_refs_reap, which is the clock for returning memory */

    /* For each link into a table whose entities move: a head, which has no column and in place of a
     * holder the number of values to rewrite, and then those values. */
    CDR_ARRAY(cdr_value_place) relocated;
    cdr_slack relocated_slack;
};

static inline cdr_link_state *cdr_refs_link(const cdr_refs *refs, cdr_link_place place)
{
    return &refs->links[refs->states.items[refs->first_link[place.component] + place.link]];
}

/* The link itself. The index of its state has the lead. */
static inline const cdr_link *cdr_refs_member(const cdr_refs *refs, cdr_link_place place)
{
    return &refs->store->model->components[place.component].links.items[place.link];
}

/* A pass meets a family's field in the table of each member, and one sweep serves them all. So this
 * is true only the first time since `refs->step` was raised. */
static inline bool cdr_refs_take(const cdr_refs *refs, cdr_link_state *link)
{
    const bool fresh = link->step != refs->step;
    link->step = refs->step;
    return fresh;
}

/* `slot` is below the capacity, as every checked reference is. */
static inline bool cdr_is_deleting(const cdr_table *table, uint32_t slot)
{
    return cdr_bits_test(table->deleting->head.present, slot);
}

static inline bool cdr_is_kept(const cdr_table_state *state, uint32_t slot)
{
    return state->kept_count != 0 && cdr_bits_test(state->kept.items, slot);
}

/* How many of a table's entities the round will free, as far as is known. */
static inline uint32_t cdr_doomed_count(const cdr_table_state *state)
{
    return state->table->deleting_count - state->kept_count;
}

/* How many of its deleting entities the last reaping did not see. */
static inline uint32_t cdr_fresh_count(const cdr_table_state *state)
{
    return state->table->deleting_count - CDR_MIN(state->table->deleting_count, state->waiting);
}

/* Reaping calls this once in so many times, which is well before an emptied key is shed. */
#define CDR_REFS_TEND_PERIOD 16U

/* Keeps indexes in touch with isotopes, and now and then frees what a burst has left. No list may
 * be lent. */
void cdr_refs_tend(cdr_refs *refs);

/* Brings `blocks` up to date, at the cost of the blocks that had or have a deleting slot. */
cadre_status cdr_refs_find_deleting(cdr_table_state *state, cadre_error *error);

#endif
