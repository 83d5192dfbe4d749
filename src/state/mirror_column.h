/* The two steps of mirroring, for one column. */
#ifndef CDR_MIRROR_COLUMN_H
#define CDR_MIRROR_COLUMN_H

#include "state/staging.h"
#include "store/store.h"

typedef struct cdr_column_pair {
    const cdr_type *type; /* NULL for presence alone */
    cdr_column *to;
    const cdr_column *from;      /* NULL for a key that the source lacks */
    const cdr_table *source;     /* the table of `from` */
    uint32_t blocks;             /* that either table uses */
    const cdr_stamps *stamps[2]; /* where they differ; the first is NULL for everywhere */
    uint64_t since;
} cdr_column_pair;

/* Adjacent blocks in which a pair may differ. Steps a zeroed one through all of them. */
typedef struct cdr_block_run {
    uint32_t first, end;
} cdr_block_run;

bool cdr_pair_next(const cdr_column_pair *pair, cdr_block_run *run);

cadre_status cdr_pair_prepare(const cdr_column_pair *pair, cdr_staging *staging,
    cadre_error *error);

/* The target's live set must still be its old one. */
void cdr_pair_commit(const cdr_column_pair *pair, cdr_staging *staging);

#endif
