/* What a store keeps once deltas are used on it: its state in an order that no declaration affects,
 * and a checksum of each block, which the stamps keep up to date. None of it is state. */
#ifndef CDR_DELTA_LAYOUT_H
#define CDR_DELTA_LAYOUT_H

#include "refs/relocate.h"
#include "state/delta_values.h"
#include "store/component.h"

/* The sum of the blocks under one leaf of a column's stamps, and when it was taken; 0 for never. */
typedef struct cdr_leaf_sum {
    uint64_t sum, at;
} cdr_leaf_sum;

typedef struct cdr_column_sums {
    uint32_t key;
    uint64_t total;
    uint64_t since; /* when every leaf was last up to date; 0 for never */
    CDR_ARRAY(cdr_leaf_sum) leaves;
} cdr_column_sums;

/* A *tag* is a checksum of names. Each of these three is numbered in the order of its tags. */
typedef struct cdr_delta_table {
    cdr_table *table;
    uint64_t tag;
    uint32_t first_component, end_component;
    uint32_t replacements, epochs; /* as the sums know them */
    cdr_column_sums slots;
} cdr_delta_table;

typedef struct cdr_delta_component {
    cdr_component *component;
    const cdr_delta_table *table;
    uint64_t tag, shape; /* the second is a checksum of its type */
    cdr_form form;
    CDR_ARRAY(cdr_column_sums) sums; /* for each of its columns */
} cdr_delta_component;

typedef struct cdr_delta_cell {
    cdr_cell *cell;
    uint64_t tag, shape; /* the first covers the second */
    cdr_form form;
    cdr_leaf_sum sum;
} cdr_delta_cell;

typedef struct cdr_delta_layout {
    cdr_store *store;
    cdr_delta_table *tables;
    CDR_ARRAY(cdr_delta_component) components; /* table after table */
    uint32_t *numbers;                         /* of the components, by the model's indexes */
    /* Those from `numbered_cells` on are *named*: a system has them though it keeps no state, so
     * they are no part of the schema's sum, and a delta gives their tags. */
    CDR_ARRAY(cdr_delta_cell) cells;
    uint32_t numbered_cells;
    uint64_t schema;
    uint64_t summed_at; /* the clock at the latest cdr_sums_begin */
    uint32_t rebinds;
    cdr_sink scratch[3];
    cdr_relocation holders; /* finds those of freed entities */
    cdr_delta_kernels kernels;
} cdr_delta_layout;

/* The store's, made if it has none. It refuses a type that cannot be saved. */
cadre_status cdr_delta_layout_of(cdr_store *store, cdr_delta_layout **layout, cadre_error *error);

uint64_t cdr_delta_cell_tag(const cdr_delta_layout *layout, cdr_cell_kind kind, const char *name,
    uint64_t shape);

/* The named cell with that tag, or NULL. */
const cdr_delta_cell *cdr_delta_named_cell(const cdr_delta_layout *layout, uint64_t tag);

/* Frees the scratch that a large value left. */
void cdr_delta_layout_relax(cdr_delta_layout *layout);

/* The checksum of the state is taken between these two, with no change to it meanwhile. The first
 * has systems stamp what they write from then on. */
cadre_status cdr_sums_begin(cdr_delta_layout *layout, cadre_error *error);
cadre_status cdr_sums_end(cdr_delta_layout *layout, uint64_t *sum, cadre_error *error);

/* Does the part of the second that concerns a block, for a caller that has it in the cache. */
cadre_status cdr_sums_refresh(cdr_delta_layout *layout, const cdr_delta_component *component,
    uint32_t position, uint32_t block, cdr_ahead ahead, cadre_error *error);

/* The generations and the kept identities of a block's slots, in place or in the scratch. */
const uint32_t *cdr_block_generations(const cdr_identities *identities, uint32_t block,
    uint32_t scratch[CDR_BLOCK_SLOTS]);
const cadre_weak *cdr_block_kept(const cdr_identities *identities, uint32_t block,
    cadre_weak scratch[CDR_BLOCK_SLOTS]);

/* Like cdr_column_block, for any block of a column that may be NULL. */
static inline const uint64_t *cdr_table_rows(const cdr_table *table, const cdr_column *column,
    uint32_t block, uint64_t scratch[CDR_BLOCK_WORDS])
{
    if (column && block < cdr_table_blocks(table))
        return cdr_column_block(column, block, scratch);
    return memset(scratch, 0, CDR_BLOCK_WORDS * sizeof *scratch);
}

#endif
