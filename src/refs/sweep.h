/* Finding the holders of deleting entities through one link: from its index, or by reading the
 * whole column where that costs less. Both ways find the same holders. */
#ifndef CDR_SWEEP_H
#define CDR_SWEEP_H

#include "refs/internal.h"

/* Hears of a reference to a deleting entity, perhaps more than once. `column` is NULL where the
 * key of an isotope is not known. It may delete the holder or change its value. */
typedef struct cdr_sweep_visitor {
    void (*visit)(void *context, cdr_column *column, uint32_t holder, uint32_t target);
    void *context;
} cdr_sweep_visitor;

/* Sets `link->indexed`, and then updates the index. `targets` is how many entities the sweep is
 * about, and `fresh` how many of those the last reaping did not see. */
cadre_status cdr_sweep_prepare(cdr_refs *refs, cdr_link_state *link, uint32_t targets,
    uint32_t fresh, cadre_error *error);

/* The same for a sweep about every deleting entity of the link's target. */
cadre_status cdr_sweep_prepare_all(cdr_refs *refs, cdr_link_state *link, cadre_error *error);

/* Visits the holders that are alive, of every deleting entity. `blocks` must be up to date. */
void cdr_sweep_all(const cdr_refs *refs, cdr_link_state *link, const cdr_sweep_visitor *visitor);

/* The same for these entities at least. */
void cdr_sweep_some(cdr_link_state *link, cadre_slots targets, const cdr_sweep_visitor *visitor);

/* Visits the holders among the rows of a block that `rows` selects. */
void cdr_sweep_block(const cdr_link_state *link, uint32_t block,
    const uint64_t rows[CDR_BLOCK_WORDS], const cdr_sweep_visitor *visitor);

#endif
