/* What the files that bind a runner share. */
#ifndef CDR_RUNNER_BIND_H
#define CDR_RUNNER_BIND_H

#include "system/runner_state.h"

#define CDR_BIND_DOING "binding a system"

/* Adds to one of the runner's arrays, or returns from the calling function. */
#define CDR_BIND_PUSH(runner, array, value, error)                   \
    do {                                                             \
        if (!CDR_PUSH((runner)->allocator, &(runner)->array, value)) \
            return CDR_NO_MEMORY(error, CDR_BIND_DOING);             \
    } while (0)

static inline cdr_component *cdr_bind_component(const cdr_runner *runner,
    const cdr_term_model *term)
{
    return &runner->parts.store->components[term->component];
}

/* The column of a component, or of one key of an isotope, which then lasts as the runner does. */
cadre_status cdr_bind_column(cdr_runner *runner, cdr_component *component, uint32_t key,
    cdr_column **column, cadre_error *error);

/* For MAYBE_READ, MAYBE_WRITE, LOOKUP, UPDATE, and a READ or WRITE under MATCH_ACROSS. */
cadre_status cdr_bind_view(cdr_runner *runner, const cdr_term_model *term, cdr_view **result,
    cadre_error *error);

/* For the READ or WRITE at `position`. */
cadre_status cdr_bind_own_row(cdr_runner *runner, uint32_t position, cadre_error *error);

/* For ENTITIES and HOLDERS. */
cadre_status cdr_bind_entities(cdr_runner *runner, const cdr_term_model *term, void **arg,
    cadre_error *error);

/* The terms of a system on one column share a tracker. */
cadre_status cdr_bind_tracker(cdr_runner *runner, const cdr_term_model *term, cdr_tracker **tracker,
    cadre_error *error);

/* A NULL `list` is taken for a lack of memory. */
cadre_status cdr_bind_match(cdr_runner *runner, const cdr_term_model *match, cadre_slots *list,
    cadre_error *error);

cadre_status cdr_bind_match_across(cdr_runner *runner, const cdr_term_model *term, void **arg,
    cadre_error *error);

/* The rows come from a tracker if an ADDED or a CHANGED narrows them, else from a query. */
cadre_status cdr_bind_rows(cdr_runner *runner, cadre_error *error);

#endif
