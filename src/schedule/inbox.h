/* The events of one type that wait for the host.
 *
 * They are copies, made before the queue drops its own, so the queue is what it would be without
 * them. The host is handed an array that nothing else touches, and so may do anything to the world
 * while it goes through it. */
#ifndef CDR_INBOX_H
#define CDR_INBOX_H

#include "store/store.h"

#include <cadre/chunk.h>

typedef struct cdr_inbox {
    const cdr_cell *queue;   /* NULL if the event is not for the host */
    cdr_cell waiting, taken; /* outside the store */
    uint32_t seen;           /* events at the front of `queue` that have been copied, or lost */
    uint64_t lost;           /* since the host last took any */
    bool unreported;         /* it has begun to lose some, and no tick has said so */
} cdr_inbox;

void cdr_inbox_init(cdr_inbox *inbox, const cdr_cell *queue);

/* Drops and frees all that it holds. It stays usable. */
void cdr_inbox_free(cdr_inbox *inbox, const cadre_allocator *allocator);

/* Copies the queue's new events, or counts them as lost if too many wait. After a failure the queue
 * must keep those that were not copied. */
cadre_status cdr_inbox_collect(cdr_inbox *inbox, const cadre_allocator *allocator,
    cadre_error *error);

/* As cadre_take_events. */
cadre_status cdr_inbox_take(cdr_inbox *inbox, const cadre_allocator *allocator,
    cadre_events *events, cadre_error *error);

/* Writes and gives the CADRE_ERROR_LIMIT for the events that were lost. */
cadre_status cdr_inbox_describe_loss(const cdr_inbox *inbox, cadre_error *error);

/* After a restore or a load: drops what waits, and counts the new queue's events as seen. */
void cdr_inbox_reset(cdr_inbox *inbox);

#endif
