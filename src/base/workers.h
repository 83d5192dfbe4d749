/* The threads of a world: its own persistent pool, or the host's job system. */
#ifndef CDR_WORKERS_H
#define CDR_WORKERS_H

#include "base/compiler.h"

#include <cadre/world.h>

typedef struct cdr_workers cdr_workers;

/* Uses `threads` and `jobs` of `desc`. `allocator` outlives the workers. */
cadre_status cdr_workers_create(const cadre_allocator *allocator, const cadre_world_desc *desc,
    cdr_workers **workers, cadre_error *error);
void cdr_workers_destroy(cdr_workers *workers);

/* At least 1: the calling thread counts. */
uint32_t cdr_workers_count(const cdr_workers *workers);

/* How many of them can run at once. */
uint32_t cdr_workers_cores(const cdr_workers *workers);

/* Opens a shift, in which each helper that is invited calls `help` with its lane: a number from 1
 * below cdr_workers_count that no other thread is using. Lane 0 is the calling thread.
 *
 * A helper may come late or never, or run inside the invitation. So `help` returns when it finds
 * nothing to do and never waits, and the calling thread must be able to do all the work.
 *
 * Helpers compute in the floating-point mode that the calling thread has now. In a forked child,
 * the first shift starts new threads. */
void cdr_workers_begin(cdr_workers *workers, void (*help)(void *context, uint32_t lane),
    void *context);

/* Says, from `lane` and with no lock held, that there is work for `count` more helpers. */
void cdr_workers_invite(cdr_workers *workers, uint32_t lane, uint32_t count);

/* Withdraws the invitations, and returns when every helper has left. */
void cdr_workers_end(cdr_workers *workers);

/* Calls `task` once for each index below `count`, on any of the threads, and returns when all
 * have finished. It cannot fail. Not for use during a tick. */
void cdr_workers_for(cdr_workers *workers, uint32_t count,
    void (*task)(void *context, uint32_t index), void *context);

#endif
