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

/* Whether the world's stamps say where a table can differ. They tell nothing of one that was
 * replaced or began an epoch since the two were equal. */
static inline bool cdr_snapshot_knows(const cdr_snapshot_history *history, uint32_t archetype)
{
    const cdr_table *const table = &history->world->tables[archetype];
    return history->marks && history->marks[archetype].replacements == table->replacements &&
           history->marks[archetype].epochs == table->epochs;
}

/* Whether a cell may have changed after a store's clock was observed. */
bool cdr_cell_written_since(const cdr_store *store, cdr_cell *cell, uint64_t since);

/* Whether two models lay their state out alike, in the same order. */
cadre_status cdr_snapshot_check(const cdr_model *a, const cdr_model *b, cadre_error *error);

/* Parameters that were changed are state, and so must have a place in `to`. */
cadre_status cdr_snapshot_check_params(const cdr_store *to, const cdr_store *from,
    cadre_error *error);

/* The target has no open rows, and the source's have been checked. Copied blocks are stamped. */
cadre_status cdr_snapshot_copy(cdr_store *to, const cdr_store *from,
    const cdr_snapshot_history *history, cadre_error *error);

#endif
