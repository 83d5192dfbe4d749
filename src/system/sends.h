/* Sending: values that chunks combine into other entities' rows, without sharing a row.
 *
 * The result is always that of combining them one by one in the order of a serial run. Each lane
 * has an *outbox* for each target column, and a send goes one of three ways:
 *
 * - In place. If no other term reaches the column, the lane that has chunk 0 may write it. A sum of
 *   floats must keep its order, so there the lane stops at the first chunk that another took.
 * - Into the lane's *mirror* of the column, which it gets once it has sent much. A block of that is
 *   *opened* after a few sends, and only open ones are combined into the column when the run ends.
 *   A sum of floats has none.
 * - Into the log, which is replayed when the run ends, in chunk order. So few sends cost few.
 *
 * A lane that writes a watched column in place opens its blocks too, by stamping them.
 *
 * Asking whether a block is open doubles the cost of a send. But a chunk mostly sends where it did
 * in the last run, so that range, its *window*, is opened beforehand and needs no question. */
#ifndef CDR_SENDS_H
#define CDR_SENDS_H

#include "system/lane.h"

/* One term that sends. */
typedef struct cdr_sender cdr_sender;

/* Makes it in `arena`, and points the lanes' arguments at it. NULL without memory. */
cdr_sender *cdr_sender_create(const cdr_system_model *system, uint32_t position,
    const cdr_lanes *lanes, cdr_arena *arena);

/* Before a run of so many chunks. It needs no memory to succeed. */
void cdr_sender_prepare(const cdr_sender *sender, uint32_t chunks);

/* Before a chunk, on the thread that runs it. `lane` is a position among the lanes. */
void cdr_sender_start(const cdr_sender *sender, uint32_t chunk, uint32_t lane);

/* Once no chunk runs: applies and stamps what waits. */
void cdr_sender_finish(const cdr_sender *sender, cdr_failure *failure);

/* Between ticks: frees what is not the arena's, if that is `for_good` or was mostly unused. */
void cdr_sender_release(const cdr_sender *sender, bool for_good);

/* For a send or a claim, as `action` says: checks that `term` has this binding, and that it can
 * reach the target. Gives the target's component, or NULL if there is nothing to do. */
cadre_status cdr_contention_aim(cdr_lane *lane, uint32_t term, cdr_binding binding,
    cadre_family_ref target, const char *site, cdr_component **component);

#endif
