/* Roots: the host's own values, whose references the world keeps like its own. */
#ifndef CDR_ROOTS_H
#define CDR_ROOTS_H

#include "refs/refs.h"

#include <cadre/reference.h>

cadre_status cdr_root_add(cdr_refs *refs, const cadre_root_desc *desc, cadre_error *error);
cadre_status cdr_root_remove(cdr_refs *refs, const void *values, cadre_error *error);

/* Forgets every root, without touching the host's memory. */
void cdr_roots_destroy(cdr_refs *refs);

#endif
