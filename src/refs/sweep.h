/* Finding the holders of some entities through one field: from its index, or by reading the whole
 * column where that costs less. Both ways find the same holders. */
#ifndef CDR_SWEEP_H
#define CDR_SWEEP_H

#include "refs/internal.h"

/* Hears of a reference to one of its targets, perhaps more than once. `column` is NULL where the
 * key of an isotope is not known. It may delete the holder or change its value. */
typedef struct cdr_sweep_visitor {
    const uint64_t *targets; /* a bit for each slot of their table's capacity */
    /* The one of the field's links that leads to that table. NULL for every link of a family, whose
     * targets are then the deleting entities of all its members. */
    const cdr_link *link;
    void (*visit)(void *context, cdr_column *column, uint32_t holder, const cdr_link *link,
        uint32_t target);
    void *context;
} cdr_sweep_visitor;

/* The visitor whose targets are all the deleting entities that the field may refer to. It is good
 * for the present step of reaping. */
cdr_sweep_visitor cdr_sweep_deleting(const cdr_refs *refs, const cdr_link_state *link,
    void (*visit)(void *, cdr_column *, uint32_t, const cdr_link *, uint32_t), void *context);

/* Sets `link->indexed`, and then updates the index. `targets` is how many entities the sweep is
 * about, and `fresh` how many of those the last reaping did not see. */
cadre_status cdr_sweep_prepare(cdr_refs *refs, cdr_link_state *link, uint32_t targets,
    uint32_t fresh, cadre_error *error);

/* The same for a sweep about every deleting entity that the field may refer to. */
cadre_status cdr_sweep_prepare_all(cdr_refs *refs, cdr_link_state *link, cadre_error *error);

/* Visits the holders that are alive, of every deleting entity. Those are the visitor's targets, and
 * their tables' `blocks` must be up to date. */
void cdr_sweep_all(const cdr_refs *refs, cdr_link_state *link, const cdr_sweep_visitor *visitor);

/* The same for these of the targets of the visitor's link at least. */
void cdr_sweep_some(cdr_link_state *link, cadre_slots targets, const cdr_sweep_visitor *visitor);

/* Visits the holders among the rows of a block that `rows` selects. */
void cdr_sweep_block(const cdr_link_state *link, uint32_t block,
    const uint64_t rows[CDR_BLOCK_WORDS], const cdr_sweep_visitor *visitor);

/* Visits a holder that an isotope's index gave, once for each of its keys that holds a target. */
void cdr_sweep_keys(const cdr_link_state *link, uint32_t holder, const cdr_sweep_visitor *visitor);

/* These two enclose the rewriting of a swept link, so that its stamps send no index through whole
 * blocks. If the first gives an index, that must be told each row that changes. */
cdr_index *cdr_sweep_begin_writes(const cdr_refs *refs, cdr_link_state *link);
void cdr_sweep_end_writes(const cdr_refs *refs, const cdr_link_state *link);

#endif
