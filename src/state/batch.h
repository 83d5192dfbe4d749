/* Creating, changing and deleting many entities together, all or none. See cadre_unstable_batch. */
#ifndef CDR_BATCH_H
#define CDR_BATCH_H

#include "store/store.h"

#include <cadre/unstable.h>

cadre_status cdr_batch_place(cdr_store *store, cadre_unstable_batch *batch, cadre_error *error);

/* No row of the store is open. `prefabs` is the store of `batch->prefabs`, or NULL. */
cadre_status cdr_batch_commit(cdr_store *store, cadre_unstable_batch *batch,
    const cdr_store *prefabs, cadre_error *error);

#endif
