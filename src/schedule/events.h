/* What becomes of events at the end of a tick. */
#ifndef CDR_EVENTS_H
#define CDR_EVENTS_H

#include "store/store.h"

/* Drops the events of a queue that every reader has seen, and moves to its backlog those that only
 * observers have not (store/observers.h). Without memory for that, they stay in the queue. */
cadre_status cdr_events_trim(cdr_store *store, uint32_t queue, cadre_error *error);

#endif
