/* Roots: the host's own values, whose references the world keeps like its own. */
#ifndef CDR_ROOTS_H
#define CDR_ROOTS_H

#include "refs/refs.h"
#include "schema/succession.h"

#include <cadre/reference.h>

cadre_status cdr_root_add(cdr_refs *refs, const cadre_root_desc *desc, cadre_error *error);
cadre_status cdr_root_remove(cdr_refs *refs, const void *values, cadre_error *error);

/* In a migration: registers the former world's roots with one that has none, and writes to none.
 * Once nothing can fail, the second rewrites their values. cdr_refs_state_replaced must follow. */
cadre_status cdr_roots_inherit(cdr_refs *refs, const cdr_refs *former,
    const cdr_succession *succession, cadre_error *error);
void cdr_roots_follow(const cdr_refs *refs, const cdr_refs *former,
    const cdr_succession *succession);

/* Forgets every root, without touching the host's memory. */
void cdr_roots_destroy(cdr_refs *refs);

#endif
