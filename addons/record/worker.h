/* A thread that calls a function once for each post. One other thread posts and waits. */
#ifndef CADRE_RECORD_WORKER_H
#define CADRE_RECORD_WORKER_H

#include <cadre/base.h>

typedef struct rec_worker rec_worker;

/* `allocator` outlives it. In a build without threads it gives NULL, and succeeds. */
cadre_status rec_worker_create(const cadre_allocator *allocator, void (*work)(void *context),
    void *context, rec_worker **worker, cadre_error *error);

void rec_worker_post(rec_worker *worker);

/* Waits until at most `most` calls have yet to return, and gives how many that is. */
uint32_t rec_worker_wait(rec_worker *worker, uint32_t most);

/* Waits for all calls, unless it is `forked`: a child has no such thread. NULL is accepted. */
void rec_worker_destroy(rec_worker *worker, bool forked);

#endif
