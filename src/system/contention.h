/* The part of a system with which many entities reach one: its originals, senders and contests. */
#ifndef CDR_CONTENTION_H
#define CDR_CONTENTION_H

#include "system/lane.h"

typedef struct cdr_contention cdr_contention;
struct cdr_bound;

/* Once the rest is bound and the lanes are made. It sets `bound->contention`, even after a failure,
 * unless the system's runs need none. */
cadre_status cdr_contention_bind(struct cdr_bound *bound, const cdr_lanes *lanes, cdr_arena *arena,
    cadre_error *error);

/* The steps of a run, as in runner.h. */
cadre_status cdr_contention_prepare(const cdr_contention *contention, uint32_t chunks,
    cadre_error *error);
void cdr_contention_start(const cdr_contention *contention, uint32_t chunk, uint32_t lane);
void cdr_contention_finish(const cdr_contention *contention, cdr_failure *failure);

/* After a run that failed, once owners have been checked: see cdr_contest_withdraw. */
void cdr_contention_withdraw(const cdr_contention *contention);

/* The first component whose original is out of date, or NULL. */
const cdr_component *cdr_contention_unsound(const cdr_contention *contention);

/* Between ticks: frees what is not the arena's, if that is `for_good` or was mostly unused. */
void cdr_contention_release(const cdr_contention *contention, bool for_good);

#endif
