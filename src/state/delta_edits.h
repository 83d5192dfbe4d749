/* A step that has been read against a store: the new slots and values, made but not yet in place.
 * Reading takes any bytes and changes nothing. It checks all but references. */
#ifndef CDR_DELTA_EDITS_H
#define CDR_DELTA_EDITS_H

#include "state/delta_turnover.h"

typedef struct cdr_block_edit {
    uint32_t block;
    uint32_t made; /* how many of the values own something yet */
    /* One for each written row. They lie in the step itself, unaligned, if they are plain bytes
     * without references and are not for listing. */
    const unsigned char *values;
    uint64_t written[CDR_BLOCK_WORDS]; /* also by an entity that moved here; see `listing` */
    uint64_t fresh[CDR_BLOCK_WORDS];   /* those of them whose slots had no value */
    uint64_t gone[CDR_BLOCK_WORDS];    /* slots that lose their values */
    uint64_t removed[CDR_BLOCK_WORDS]; /* new slots of the entities that lose theirs */
} cdr_block_edit;

typedef struct cdr_column_edit {
    const cdr_delta_component *entry;
    uint32_t number, key;
    cdr_column *column; /* NULL for a new key */
    uint32_t first_block, end_block;
    bool lost; /* the key of a default isotope goes */
} cdr_column_edit;

typedef struct cdr_cell_edit {
    const cdr_delta_cell *entry;
    void *values;
    uint32_t count;
} cdr_cell_edit;

/* Set the first four members, and zero the rest. */
typedef struct cdr_edits {
    cdr_delta_layout *layout;
    cadre_error *error;
    /* Moving then writes no value, but one is written that keeps its bytes while a slot that it
     * refers to gets another entity. */
    bool listing;
    /* If not NULL, only that column or cell is read. The second may be for neither. */
    const struct cdr_edits_filter {
        const cdr_delta_component *component;
        uint32_t key;
        const cdr_delta_cell *cell;
    } * only;
    cdr_turnover *turnovers;            /* by the model's indexes */
    CDR_ARRAY(cdr_column_edit) columns; /* by number and key */
    CDR_ARRAY(cdr_block_edit) blocks;
    CDR_ARRAY(cdr_cell_edit) cells;
    cdr_arena arena;
    bool taken; /* the store has the values */
} cdr_edits;

/* The step must outlive the edits, which are freed whether or not this fails. */
cadre_status cdr_edits_read(cdr_edits *edits, cdr_span step);
void cdr_edits_free(cdr_edits *edits);

/* Whether a reference of these links can keep its bytes and yet change its target. */
bool cdr_edits_retarget(const cdr_edits *edits, const cdr_links *links);

/* The cell that a section is for, or NULL. It moves the section's list on to the count. */
const cdr_delta_cell *cdr_edits_cell_of(const cdr_delta_layout *layout,
    cadre_unstable_section *section);

#endif
