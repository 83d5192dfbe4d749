/* What observers remember, where it meets the state.
 *
 * An observer's shadows, queues and cursors are like any reader's, but transient. Its shadows come
 * after the `state_count` components of a table. Events that only observers still wait for leave
 * their queue, which is state, for its *backlog*.
 *
 * None of this is replaced with the state, so it must be made to fit the new one. A shadow row
 * whose slot gets another entity goes to the queue of removed ones. If the entity is alive
 * elsewhere, its tracker takes the row back on its next run. */
#ifndef CDR_OBSERVERS_H
#define CDR_OBSERVERS_H

#include "store/store.h"

/* A store that is about to take the state of `next`. */
typedef struct cdr_replacement {
    cdr_store *store;
    const cdr_store *next;
    uint64_t since; /* slots differ only where the live sets were stamped later; 0 for anywhere */
    bool whole;     /* the columns themselves are replaced, so no shadow keeps a row */
    /* Stands in for a `next` that is NULL: where the entity in a live slot will be, or 0. */
    uint32_t (*next_slot)(const void *context, uint32_t archetype, uint32_t slot);
    const void *context;
} cdr_replacement;

/* Makes the room that cdr_observers_let_go needs. False without memory. */
bool cdr_observers_prepare(const cdr_replacement *replacement);

/* Just before the state is replaced. */
void cdr_observers_let_go(const cdr_replacement *replacement);

/* Just after: counts every event as seen. */
void cdr_observers_skip_events(cdr_store *store);

#endif
