/* Sparse storage: a map from slots to values whose memory follows the values present.
 *
 * Slots are divided into pages, each a sorted array of the slots present. Values lie in a pool and
 * never move. */
#ifndef CDR_SPARSE_H
#define CDR_SPARSE_H

#include "base/memory.h"

typedef struct cdr_sparse cdr_sparse;

cdr_sparse *cdr_sparse_create(const cadre_allocator *allocator, uint32_t size, uint32_t alignment);
void cdr_sparse_destroy(cdr_sparse *sparse);

/* The value, or NULL. Any slot may be asked about. */
void *cdr_sparse_find(const cdr_sparse *sparse, uint32_t slot);

/* The slot's value, made if absent and then not initialised; NULL without memory. */
void *cdr_sparse_insert(cdr_sparse *sparse, uint32_t slot);

/* Removes a present slot. Its memory serves the next insertion. */
void cdr_sparse_erase(cdr_sparse *sparse, uint32_t slot);

/* Makes room to hold just what `other` holds, so that those insertions cannot fail once all other
 * slots have been erased. */
bool cdr_sparse_reserve_like(cdr_sparse *sparse, const cdr_sparse *other);

/* The first present slot at or after `slot`, or CDR_NONE. */
uint32_t cdr_sparse_next(const cdr_sparse *sparse, uint32_t slot);

/* Fills the 8 presence words of a block. */
void cdr_sparse_block(const cdr_sparse *sparse, uint32_t block, uint64_t *words);

/* Adds the bytes allocated to the two sums. */
void cdr_sparse_bytes(const cdr_sparse *sparse, size_t *values, size_t *bookkeeping);

#endif
