/* The threads that an index may borrow while it is rebuilt. During a tick the executor lends them,
 * and between ticks the world's workers do. */
#ifndef CDR_CREW_H
#define CDR_CREW_H

#include "base/compiler.h"

typedef void cdr_crew_task(void *job, uint32_t index);

/* Zeroed, it is the calling thread alone. */
typedef struct cdr_crew {
    void (*share)(void *context, uint32_t count, cdr_crew_task *task, void *job);
    void *context;
    uint32_t size; /* how many threads can run at once */
} cdr_crew;

/* Calls `task` once for each index below `count`, and returns when all have finished. */
static inline void cdr_crew_for(const cdr_crew *crew, uint32_t count, cdr_crew_task *task,
    void *job)
{
    if (crew->size > 1 && count > 1) {
        crew->share(crew->context, count, task, job);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        task(job, i);
}

#endif
