/* The digest: a hash of the globals and the living entities, which is blind to slots. */
#ifndef CDR_DIGEST_H
#define CDR_DIGEST_H

#include "store/store.h"

cadre_status cdr_store_digest(const cdr_store *store, uint64_t *digest, cadre_error *error);

#endif
