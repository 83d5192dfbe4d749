/* A stable sort by 64-bit keys, for ids: they may be a count, hashes, or a mix of both. */
#ifndef CDR_KEYED_SORT_H
#define CDR_KEYED_SORT_H

#include "base/memory.h"

/* What `group` and `index` mean is the caller's. */
typedef struct cdr_keyed {
    uint64_t key;
    uint32_t group, index;
} cdr_keyed;

typedef CDR_ARRAY(cdr_keyed) cdr_keyed_array;

/* Sorts ascending. `spare` has room for `count` items too. */
void cdr_sort_keyed(cdr_keyed *items, cdr_keyed *spare, uint32_t count);

#endif
