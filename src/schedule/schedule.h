/* The schedule: a plan made once, and the running of it. A tick is either a plain loop over the
 * systems (schedule.c) or goes through the plan on several threads (executor.c). Timings choose
 * between the two (pace.h), which is safe because both give the same result. */
#ifndef CDR_SCHEDULE_H
#define CDR_SCHEDULE_H

#include "base/workers.h"
#include "schedule/inbox.h"
#include "schedule/pace.h"
#include "schedule/timeline.h"
#include "system/runner.h"
#include "system/watch.h"

#include <cadre/schedule.h>

/* The cost of a system that has never been measured. */
#define CDR_COST_UNKNOWN UINT64_C(1000000000)

/* All that a tick on one thread reads of a system. */
typedef struct cdr_turn {
    cdr_runner *runner;
    bool *disabled; /* its cell */
} cdr_turn;

/* What one tick through the plan measured of a system. */
typedef struct cdr_sample {
    uint64_t nanoseconds;
    uint32_t rows;
    bool ran;
} cdr_sample;

typedef struct cdr_run_times {
    uint64_t runs, last, longest, total;
    uint32_t rows;
} cdr_run_times;

typedef struct cdr_executor cdr_executor;

/* Its arrays are by position, and lie in the plan's arena. */
typedef struct cdr_schedule {
    cdr_turn *turns;
    const cadre_error **failures; /* of the latest tick, until they are taken; else NULL */
    /* Ticks that may run as a plain loop before one is timed. 0 if that is not the way. */
    uint32_t plain_ticks;
    bool watched; /* there is a profiler or a timeline, or it is inspected */
    bool inspected;

    cdr_parts parts;
    cdr_workers *workers;
    bool always_parallel;
    cdr_pace pace;
    cdr_plan plan;
    cdr_executor *executor;
    bool *chosen;       /* room for cdr_plan_choose */
    uint32_t *skippers; /* the positions of the systems with `skips_events` */
    uint32_t skipper_count;
    cdr_sample *samples;
    uint64_t *costs; /* recent work in nanoseconds: rises at once, and decays */

    /* What the host hears: an inbox for each event up to the last that is for it, and the model's
     * watches.
     */
    cdr_inbox *inboxes;
    uint32_t inbox_count;
    cdr_watch **watches;

    cadre_profiler profiler;
    cdr_run_times *timings;
    cdr_timeline *timeline;
} cdr_schedule;

cadre_status cdr_schedule_create(const cdr_parts *parts, cdr_workers *workers, bool always_parallel,
    cdr_schedule **schedule, cadre_error *error);
void cdr_schedule_destroy(cdr_schedule *schedule);

/* Checks what its systems keep between runs. */
cadre_status cdr_schedule_validate(const cdr_schedule *schedule, cadre_error *error);

/* Drops the values that are kept for the host. */
void cdr_schedule_drop_values(cdr_schedule *schedule);

/* The inbox of an event that is for the host, by the index of its cell. */
static inline cdr_inbox *cdr_schedule_inbox(const cdr_schedule *schedule, uint32_t queue)
{
    return &schedule->inboxes[queue - schedule->parts.store->model->global_count];
}

/* Runs each enabled system; unless `chosen` is NULL, only those. Returns false if any failed. */
bool cdr_schedule_run(cdr_schedule *schedule, const bool *chosen);

/* Runs one system, on as many threads as it is worth, and fills its sample and its failure. */
void cdr_schedule_run_one(cdr_schedule *schedule, uint32_t position);

/* Ends a cdr_schedule_run or cdr_schedule_run_one that the calling thread left from inside a
 * system. That system finishes with what it had done, and those that no helper has run are left
 * out. It fills `failures`. False if it was a hook or an initializer that was left. */
bool cdr_schedule_cut_short(cdr_schedule *schedule);

/* After a run: hands the host its events, and drops those that no reader is waiting for. */
cadre_status cdr_schedule_trim_events(cdr_schedule *schedule, cadre_error *error);

/* Copies the profiler, and takes over the timeline, which may be the present one or NULL. */
void cdr_schedule_watch(cdr_schedule *schedule, cadre_profiler profiler, cdr_timeline *timeline);

/* Times the systems for an add-on. That and the program's profiler do not end each other. */
void cdr_schedule_inspect(cdr_schedule *schedule, bool inspected);

/* Sets `schedule->executor`. cdr_executor_destroy follows, even after a failure. */
cadre_status cdr_executor_create(cdr_schedule *schedule, cadre_error *error);
void cdr_executor_destroy(cdr_executor *executor);

/* Runs the systems as the plan allows, on as many threads as their costs are worth. It fills
 * `samples` and `failures`. */
void cdr_executor_run(cdr_executor *executor, const bool *chosen);
void cdr_executor_run_one(cdr_executor *executor, uint32_t position);

/* If the calling thread left a run from inside a system, waits for the helpers and forgets the
 * rest. Returns how many of that system's chunks were handed out, if they were shared; else 0. */
uint32_t cdr_executor_cut_short(cdr_executor *executor);

#endif
