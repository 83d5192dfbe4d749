/* The schedule: a plan made once, and the running of it. */
#ifndef CDR_SCHEDULE_H
#define CDR_SCHEDULE_H

#include "base/workers.h"
#include "query/queries.h"
#include "refs/refs.h"

typedef struct cdr_schedule cdr_schedule;

/* What systems work with. All of it outlives the schedule. */
typedef struct cdr_parts {
    cdr_store *store;
    cdr_queries *queries;
    cdr_refs *refs;
    cdr_workers *workers;
    bool always_parallel;
} cdr_parts;

cadre_status cdr_schedule_create(const cdr_parts *parts, cdr_schedule **schedule,
    cadre_error *error);
void cdr_schedule_destroy(cdr_schedule *schedule);

#endif
