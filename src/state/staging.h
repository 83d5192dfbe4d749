/* Deep copies that wait until nothing more can fail, and then move into place in their order. */
#ifndef CDR_STAGING_H
#define CDR_STAGING_H

#include "types/type.h"

/* Zeroed but for its arena's allocator, it is empty. */
typedef struct cdr_staging {
    cdr_arena arena;
    CDR_ARRAY(cadre_value) values;
    uint32_t taken;
} cdr_staging;

cadre_status cdr_staging_add(cdr_staging *staging, const cdr_type *type, const void *value,
    void **copy, cadre_error *error);

/* Moves the next copy to `place`; with NULL, drops it. */
void cdr_staging_take(cdr_staging *staging, void *place);

/* Drops the copies that were not taken. */
void cdr_staging_free(cdr_staging *staging);

#endif
