/* Keeping packed archetypes in shape, at a cost that follows what changed. */
#ifndef CDR_PACK_H
#define CDR_PACK_H

#include "arrange/upkeep.h"

typedef struct cdr_packer cdr_packer;

cadre_status cdr_packer_create(cdr_store *store, cdr_refs *refs, cdr_packer **result,
    cadre_error *error);

/* NULL is accepted. */
void cdr_packer_destroy(cdr_packer *packer);

/* Follows each reaping, when no row is open. `upkeep`, which may be NULL, has the listeners. A
 * table that lacks memory stays as it is until the next time, and does not stop the others. */
cadre_status cdr_packer_run(cdr_packer *packer, const cdr_upkeep *upkeep, cadre_error *error);

#endif
