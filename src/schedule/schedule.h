/* The schedule: a plan made once, and the running of it. */
#ifndef CDR_SCHEDULE_H
#define CDR_SCHEDULE_H

#include "system/runner.h"

typedef struct cdr_schedule cdr_schedule;

cadre_status cdr_schedule_create(const cdr_parts *parts, cdr_schedule **schedule,
    cadre_error *error);
void cdr_schedule_destroy(cdr_schedule *schedule);

#endif
