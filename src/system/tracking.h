/* Change tracking: one system's comparison of one column with its shadow.
 *
 * A run is collect, then either cancel or commit, then release. Only collect can fail, so a system
 * that does not get to run misses nothing. What it finds follows from the two columns and the
 * removed queues alone; stamps and notes only say where to look. */
#ifndef CDR_TRACKING_H
#define CDR_TRACKING_H

#include "base/slack.h"
#include "store/store.h"
#include "system/buffer.h"

#include <cadre/chunk.h>

typedef struct cdr_tracker {
    cadre_changes changes;                  /* filled by commit, good until release */
    cdr_slot_array added, changed, removed; /* filled by collect */
    const cdr_tracker_model *model;
    cdr_store *store;
    const cdr_component *component;
    cdr_column *source, *shadow, *stale;
    cdr_cell *removed_weak, *removed_values;
    cdr_buffer copies; /* of owned values that were added or changed, in slot order */
    cdr_notes notes;   /* of `source`; with a `since` of 0, every block is compared */
    cdr_slack slack;   /* of the lists and copies */
    uint32_t replacements;
} cdr_tracker;

/* `source` is the tracked column, which must outlive the tracker. */
void cdr_tracker_init(cdr_tracker *tracker, cdr_store *store, uint32_t index, cdr_column *source);
void cdr_tracker_free(cdr_tracker *tracker);

/* Lists the differences and makes every allocation. Follow it with cancel if it fails. */
cadre_status cdr_tracker_collect(cdr_tracker *tracker, cadre_error *error);

/* Undoes collect. Harmless if there was none. */
void cdr_tracker_cancel(cdr_tracker *tracker);

/* Brings the shadow up to date. It observes the clock. */
void cdr_tracker_commit(cdr_tracker *tracker);

/* Drops the removed values that commit handed out, and forgets the lists. */
void cdr_tracker_release(cdr_tracker *tracker);

/* Now and then, between runs: frees lists that are far too long. Even a calm world has had a burst,
 * as the first run lists every entity. */
void cdr_tracker_relax(cdr_tracker *tracker);

#endif
