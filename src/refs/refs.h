/* Reaping, roots and the reverse index, as the rest of the library sees them. */
#ifndef CDR_REFS_H
#define CDR_REFS_H

#include "store/store.h"

typedef struct cdr_refs cdr_refs;
typedef struct cdr_index cdr_index;

cadre_status cdr_refs_create(cdr_store *store, cdr_refs **refs, cadre_error *error);
void cdr_refs_destroy(cdr_refs *refs);

/* Checks all that the host may have written in place: open rows, globals and roots. It comes first
 * in a flush, and before anything else that follows references. */
cadre_status cdr_refs_check_host(cdr_refs *refs, cadre_error *error);

/* The same, for a call after which the host's pointers are still good: the rows stay open, so that
 * the next check sees what is written later. */
cadre_status cdr_refs_preview_host(cdr_refs *refs, cadre_error *error);

/* Applies the rules and frees what can be freed. Without memory, it frees nothing. */
cadre_status cdr_refs_reap(cdr_refs *refs, cadre_error *error);

/* Brings the holders through the field of a link up to date, so that cdr_index_holders only reads.
 * During a tick, callers hold the schedule's lock. */
cadre_status cdr_refs_prepare_holders(cdr_refs *refs, uint32_t component, uint32_t link,
    const cdr_index **index, cadre_error *error);

/* Ascending, each once, without deleting ones. `member` is 0 for a plain reference. Any member and
 * slot may be asked about. */
cadre_slots cdr_index_holders(const cdr_index *index, uint32_t member, uint32_t slot);

/* Replaces each reference into `archetype` in cells and roots by `new_slots[reference]`. */
void cdr_refs_remap_outside(cdr_refs *refs, uint32_t archetype, const uint32_t *new_slots);

/* After a load or a restore: nulls each root that names a free slot, and makes the next reaping
 * look at every deleting entity. */
void cdr_refs_state_replaced(cdr_refs *refs);

/* What the indexes of one archetype's references have allocated. */
size_t cdr_refs_bytes(const cdr_refs *refs, uint32_t archetype);

/* Checks that no reference in the store's columns (open rows aside) and queues names a free slot;
 * with `cells`, also in its globals and local state. */
cadre_status cdr_validate_references(const cdr_store *store, bool cells, cadre_error *error);

/* Checks the indexes that claim to be current against their columns. */
cadre_status cdr_refs_validate(const cdr_refs *refs, cadre_error *error);

#endif
