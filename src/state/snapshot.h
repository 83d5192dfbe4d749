/* Snapshots: making one store's state equal another's. One of the two is a world's, whose stamps
 * say where they can differ. All that can fail is done first, so the target changes whole or not at
 * all. */
#ifndef CDR_SNAPSHOT_H
#define CDR_SNAPSHOT_H

#include "store/store.h"

/* What a world's table had counted when the two stores were last equal. */
typedef struct cdr_snapshot_mark {
    uint32_t replacements, epochs;
} cdr_snapshot_mark;

typedef struct cdr_snapshot_history {
    const cdr_store *world; /* the target or the source */
    uint64_t since;
    const cdr_snapshot_mark *marks; /* one for each table; NULL if they were never equal */
} cdr_snapshot_history;

/* Whether two models lay their state out alike, in the same order. */
cadre_status cdr_snapshot_check(const cdr_model *a, const cdr_model *b, cadre_error *error);

/* The target has no open rows, and the source's have been checked. Copied blocks are stamped. */
cadre_status cdr_snapshot_copy(cdr_store *to, const cdr_store *from,
    const cdr_snapshot_history *history, cadre_error *error);

#endif
