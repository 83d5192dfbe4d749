/* The check of who owns what, for the rows that are open (store/owners.h).
 *
 * It judges them together, so that an entity may have gone from any of them to any other. First all
 * let go of what they no longer hold, and then they claim what is new: by component, key and slot.
 * A claim that is refused goes back to its previous value. If another has just claimed that, it
 * goes back in turn, and so on. */
#ifndef CDR_OWNERSHIP_H
#define CDR_OWNERSHIP_H

#include "store/owners.h"

/* Whose writes are checked. */
typedef struct cdr_writer {
    const char *system;   /* NULL for the host */
    const bool *commands; /* by archetype: whether it may remove a component; or NULL */
    bool preview;         /* the rows stay open */
} cdr_writer;

/* Checks and closes the estate's open rows, whose references are sound. It needs no memory. */
cadre_status cdr_ownership_check(cdr_store *store, cdr_estate *estate, const cdr_writer *writer,
    cadre_error *error);

/* Checks the records against the rows that are closed. */
cadre_status cdr_ownership_validate(const cdr_store *store, cadre_error *error);

#endif
