/* Deltas: writing what differs between two stores, and giving that to a third. A *step* is a delta
 * without the frame that names its schema and its base. */
#ifndef CDR_DELTA_H
#define CDR_DELTA_H

#include "refs/refs.h"
#include "state/delta_format.h"
#include "state/snapshot.h"

typedef struct cdr_delta_request {
    cdr_store *world, *base; /* they have passed cdr_snapshot_check */
    cdr_snapshot_history history;
    bool framed;
    bool new_cell; /* set as for cadre_unstable_step_write */
} cdr_delta_request;

/* A lack of room in the sink is left there. */
cadre_status cdr_delta_write(cdr_delta_request *request, cdr_sink *sink, cadre_error *error);

/* Either may be NULL. */
cadre_status cdr_delta_sums(cdr_store *store, uint64_t *schema, uint64_t *state,
    cadre_error *error);

/* Checks a delta's frame, and gives the step in it and the sum of its base. */
cadre_status cdr_delta_unframe(cdr_store *store, cdr_span delta, cdr_span *step, uint64_t *base,
    cadre_error *error);

/* Applies any bytes as a step, whole or not at all. The store has no open rows. After a success,
 * cdr_refs_state_replaced must follow. */
cadre_status cdr_delta_apply(cdr_store *store, cdr_refs *refs, cdr_span step, cadre_error *error);

/* As cadre_unstable_step_list. */
cadre_status cdr_delta_list(cdr_store *store, cdr_span step, const cadre_unstable_subject *subject,
    bool (*visit)(void *context, const cadre_unstable_change *change), void *context,
    cadre_error *error);

/* As cadre_unstable_focus_on, cadre_unstable_steps_pass and cadre_unstable_step_translate. */
cadre_status cdr_delta_focus(cdr_store *store, const cadre_unstable_subject *subject,
    cadre_weak entity, cadre_unstable_focus *focus, cadre_error *error);
cadre_status cdr_delta_check_schemas(cdr_store *recorded, cdr_store *present, bool *same,
    cadre_error *error);
cadre_status cdr_delta_translate(cdr_store *from, cdr_store *to, cdr_span step, cdr_sink *sink,
    cadre_error *error);

#endif
