/* Creating the entities of a prefab. */
#ifndef CDR_SPAWN_H
#define CDR_SPAWN_H

#include "store/prefab.h"

/* All or none. Gives the root's slot, or 0 with an error. The parts take the lowest free slots,
 * in their order. It touches only the tables of their archetypes.
 *
 * `id` is the root's, from which those of the other parts follow; with 0 they are the host's. */
uint32_t cdr_spawn(cdr_store *store, const cdr_prefab *prefab, cadre_id id, cadre_error *error);

#endif
