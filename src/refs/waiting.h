/* The references that deleting entities hold, which a link's index leaves out.
 *
 * They are usually few, and are read where they lie. But that asks each key of an isotope about
 * each entity, and walks each list again for each question. So once it has cost as much, between
 * two reapings, as an index of just these holders would, the link gets one. */
#ifndef CDR_WAITING_H
#define CDR_WAITING_H

#include "refs/chain.h"

/* Whether a deleting holder that stays keeps the link's targets. An owner does, so that what
 * finalizes it may still read its parts; unless the part is its finalizer, and so must go first. */
static inline bool cdr_link_keeps(const cdr_component_model *model, const cdr_link *link)
{
    return link->rule != CADRE_CLEAR || (link->owns && !cdr_finalizer_clears(model));
}

/* Before reading every deleting holder of a link: sets `link->waiting.indexed`, and then brings
 * that index up to date. A reader adds the references that it meets in place to
 * `link->waiting.work`. */
cadre_status cdr_waiting_prepare(const cdr_refs *refs, cdr_link_state *link, cadre_error *error);

/* Readies cdr_waiting_each_held for the rest of a round's keeping. */
cadre_status cdr_waiting_prepare_held(const cdr_refs *refs, cadre_error *error);

/* Visits the references by which a deleting entity keeps others, at least into tables where some
 * entity is not yet kept. The visitor only reads. */
void cdr_waiting_each_held(const cdr_refs *refs, cdr_entity holder, cdr_link_visitor *visit,
    void *context);

#endif
