/* A contest is one term's claims. Each lane lists its bids, and when the run ends the best for each
 * target is found by a rule that knows no order, so the lists are simply joined. */
#ifndef CDR_CONTESTS_H
#define CDR_CONTESTS_H

#include "system/lane.h"

typedef struct cdr_contest cdr_contest;

/* Makes it in `arena`, and points the lanes' arguments at it. NULL without memory. */
cdr_contest *cdr_contest_create(const cdr_system_model *system, uint32_t position,
    const cdr_lanes *lanes, cdr_arena *arena);

/* Once no chunk runs: gives each target to its winner. Rows that own are left open for the check of
 * owners, which must have been deferred. */
void cdr_contest_finish(cdr_contest *contest, cdr_failure *failure);

/* After that check: removes the references that it made null, so that their targets are free. */
void cdr_contest_withdraw(const cdr_contest *contest);

/* Between ticks: frees what is not the arena's, if that is `for_good` or was mostly unused. */
void cdr_contest_release(const cdr_contest *contest, bool for_good);

#endif
