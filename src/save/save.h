/* Writing a store as a save. Its references must have been checked. */
#ifndef CDR_SAVE_H
#define CDR_SAVE_H

#include "base/kernels.h"
#include "store/store.h"

/* This and the next store the checksum that ends the save, if they write one. */
cadre_status cdr_save_to(const cdr_store *store, const cdr_kernels *kernels,
    const cadre_writer *writer, uint64_t *checksum, cadre_error *error);

/* As cadre_save_memory does. */
cadre_status cdr_save_memory(const cdr_store *store, const cdr_kernels *kernels, void *buffer,
    size_t capacity, size_t *size, uint64_t *checksum, cadre_error *error);

/* A save for a migration, which never leaves the process: a value that has hooks but no save hook
 * goes as its bytes. Without `cells` it has only the tables. The caller releases `*bytes`, with the
 * store's allocator and CDR_ALIGNMENT, even after a failure. */
cadre_status cdr_save_for_transfer(const cdr_store *store, bool cells, void **bytes, size_t *size,
    cadre_error *error);

#endif
