/* What the files of this folder share. Apart from the roots, all of it is derived: it can be
 * rebuilt from the store, and never affects a result. */
#ifndef CDR_REFS_INTERNAL_H
#define CDR_REFS_INTERNAL_H

#include "base/kernels.h"
#include "refs/index.h"
#include "store/table.h"

/* One link of one component. */
typedef struct cdr_link_state {
    cdr_index index;
    uint64_t looked; /* when reaping last chose between the index and a scan */
    uint64_t round;  /* of reaping, for which the next three hold */
    uint32_t scans;
    bool indexed;
    cdr_bits_lookup *lookup;
    /* The parents-first order last given to the host. */
    cdr_slot_array order;
    uint64_t order_since; /* 0 if there is none */
    uint32_t order_replacements;
} cdr_link_state;

/* What reaping knows of one table. */
typedef struct cdr_table_state {
    cdr_table *table;
    cdr_slot_array finalizers; /* positions of components */
    cdr_slot_array keepers;    /* positions of those with a link that keeps its target */
    bool cascades;             /* a component refers to it under CADRE_CASCADE */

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

struct cdr_refs {
    cdr_store *store;
    cdr_table_state *tables;
    cdr_link_state *links;
    uint32_t link_count;
    uint32_t *first_link;   /* by component, into `links` */
    cdr_slot_array holding; /* the user's components that have links */

    /* What holds references outside columns: `store_cells` cells of the store, then roots. */
    CDR_ARRAY(cdr_cell *) cells;
    uint32_t store_cells;
    cdr_arena root_arena; /* the types of roots, and their links */
    cdr_type_set root_types;
    CDR_ARRAY(struct cdr_root_shape) root_shapes;

    uint64_t round;
    cdr_bits_lookup *lookup; /* NULL until a column is long enough to gain from the choice */
    bool lent;               /* some index is */
    cdr_slot_array batch;
    CDR_ARRAY(cdr_entity) stack;
};

static inline cdr_link_state *cdr_refs_link(const cdr_refs *refs, cdr_link_place place)
{
    return &refs->links[refs->first_link[place.component] + place.link];
}

/* `slot` is below the capacity, as every checked reference is. */
static inline bool cdr_is_deleting(const cdr_table *table, uint32_t slot)
{
    return cdr_bits_test(table->deleting->head.present, slot);
}

/* Brings `blocks` up to date, at the cost of the blocks that had or have a deleting slot. */
cadre_status cdr_refs_find_deleting(cdr_table_state *state, cadre_error *error);

#endif
