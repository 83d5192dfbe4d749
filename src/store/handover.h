/* Approving owning references as they enter the store, all or none.
 *
 * The host may have taken an entity out of an open row, which its record does not know yet. So
 * before such a record refuses anything, the row is read, and the record dropped if it is out of
 * date. A system's commands are not approved one by one, since a later one may let go of what an
 * earlier one takes: while an estate is `deferring`, their rows are left open instead. */
#ifndef CDR_HANDOVER_H
#define CDR_HANDOVER_H

#include "store/owners.h"

/* Some rows getting new values together. Only the host begins one, and one at a time. */
typedef struct cdr_handover {
    cdr_owning_row row; /* in hand */
    bool several;       /* more than one row may claim */
    cadre_status status;
    cadre_error *error;
} cdr_handover;

static inline cdr_handover cdr_handover_begin(cdr_store *store, bool several, cadre_error *error)
{
    return (cdr_handover){{.store = store}, several, CADRE_OK, error};
}

/* First each row that has a value lets go of it. `column` may be NULL. */
void cdr_handover_let_go(cdr_handover *handover, const cdr_component *component,
    const cdr_column *column, uint32_t slot);

/* Then each claims what its new value holds, whose references are sound. The entities may be new,
 * if their tables have room for them. */
void cdr_handover_claim(cdr_handover *handover, const cdr_component *component, uint32_t key,
    uint32_t slot, const void *value);

/* Then this says whether the values may be stored. */
cadre_status cdr_handover_verdict(cdr_handover *handover);

/* Last, the records become those of the new values, or go back. */
void cdr_handover_end(cdr_handover *handover, bool stored);

/* Approves the rows of an owner that is about to become live, which can close no circle. After a
 * failure, cdr_owners_release_entity must follow. */
cadre_status cdr_handover_to_new(const cdr_table *table, uint32_t slot, cadre_error *error);

/* Gives a store that has been filled its records, and refuses what they cannot hold. */
cadre_status cdr_handover_all(cdr_store *store, cadre_error *error);

#endif
