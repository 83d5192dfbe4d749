/* The hash of a store's state. */
#ifndef CDR_HASH_H
#define CDR_HASH_H

#include "store/store.h"

uint64_t cdr_store_hash(const cdr_store *store);

/* Whether a cell says nothing: it is transient, an empty queue, or a system's bookkeeping at
 * rest. So a system that only reads, as a renderer does, leaves the hash alone. */
bool cdr_cell_is_silent(const cdr_cell *cell);

#endif
