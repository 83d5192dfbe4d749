#include "schedule/schedule.h"

#include "base/clock.h"

/* What going through the plan adds to each system, in nanoseconds, with a margin. */
#define SCHEDULE_OVERHEAD 400U

static cadre_status schedule_fill(cdr_schedule *schedule, cadre_error *error)
{
    cdr_store *const store = schedule->parts.store;
    cdr_plan *const plan = &schedule->plan;
    CDR_TRY(cdr_plan_build(plan, store->model, &store->allocator, error));
    schedule->turns = CDR_ARENA_NEW(&plan->arena, cdr_turn, plan->count);
    schedule->failures = CDR_ARENA_NEW(&plan->arena, const cadre_error *, plan->count);
    schedule->chosen = CDR_ARENA_NEW(&plan->arena, bool, plan->count);
    schedule->skippers = CDR_ARENA_NEW(&plan->arena, uint32_t, plan->count);
    schedule->samples = CDR_ARENA_NEW(&plan->arena, cdr_sample, plan->count);
    schedule->costs = CDR_ARENA_NEW(&plan->arena, uint64_t, plan->count);
    schedule->timings = CDR_ARENA_NEW(&plan->arena, cdr_timing, plan->count);
    if (!schedule->turns || !schedule->failures || !schedule->chosen || !schedule->samples ||
        !schedule->skippers || !schedule->costs || !schedule->timings)
        return CDR_NO_MEMORY(error, "planning the schedule");

    const uint32_t lanes = cdr_workers_count(schedule->workers);
    for (uint32_t i = 0; i < plan->count; i++) {
        cdr_turn *const turn = &schedule->turns[i];
        CDR_TRY(cdr_runner_create(&schedule->parts, plan->order.systems[i],
            plan->steps[i].pinned ? 0 : lanes, &turn->runner, error));
        turn->disabled = store->cells[plan->steps[i].system->disabled].values;
        schedule->costs[i] = CDR_COST_UNKNOWN;
        if (plan->steps[i].system->options->skips_events)
            schedule->skippers[schedule->skipper_count++] = i;
    }
    return cdr_executor_create(schedule, error);
}

cadre_status cdr_schedule_create(const cdr_parts *parts, cdr_workers *workers, bool always_parallel,
    cdr_schedule **schedule, cadre_error *error)
{
    *schedule = NULL;
    cdr_schedule *const made = CDR_NEW(&parts->store->allocator, cdr_schedule, 1);
    if (!made)
        return CDR_NO_MEMORY(error, "planning the schedule");
    made->parts = *parts;
    made->workers = workers;
    made->always_parallel = always_parallel;
    const cadre_status status = schedule_fill(made, error);
    if (status == CADRE_OK)
        *schedule = made;
    else
        cdr_schedule_destroy(made);
    return status;
}

void cdr_schedule_destroy(cdr_schedule *schedule)
{
    if (!schedule)
        return;
    cdr_timeline_destroy(schedule->timeline);
    cdr_executor_destroy(schedule->executor);
    for (uint32_t i = 0; schedule->turns && i < schedule->plan.count; i++)
        cdr_runner_destroy(schedule->turns[i].runner);
    cdr_plan_free(&schedule->plan);
    CDR_DELETE(&schedule->parts.store->allocator, schedule, 1);
}

void cdr_schedule_watch(cdr_schedule *schedule, cadre_profiler profiler, cdr_timeline *timeline)
{
    if (profiler.timings && !schedule->profiler.timings)
        memset(schedule->timings, 0, schedule->plan.count * sizeof *schedule->timings);
    if (timeline != schedule->timeline)
        cdr_timeline_destroy(schedule->timeline);
    schedule->profiler = profiler;
    schedule->timeline = timeline;
    schedule->watched = profiler.timings || profiler.begin || profiler.end || timeline;
    schedule->plain_ticks = 0;
}

CDR_INLINE bool schedule_loop(cdr_schedule *schedule, const bool *chosen)
{
    const cdr_turn *const turns = schedule->turns;
    const uint32_t count = schedule->plan.count;
    bool sound = true;
    for (uint32_t i = 0; i < count; i++) {
        if (CDR_UNLIKELY(*turns[i].disabled) || (chosen && !chosen[i]))
            continue;
        if (CDR_UNLIKELY(cdr_runner_run(turns[i].runner) != CADRE_OK)) {
            schedule->failures[i] = cdr_runner_error(turns[i].runner);
            sound = false;
        }
    }
    return sound;
}

static bool schedule_is_small(const cdr_schedule *schedule, uint64_t work)
{
    return work < CDR_HELPER_WORTH + (uint64_t)schedule->plan.count * SCHEDULE_OVERHEAD;
}

/* The gap to the next timed loop varies, so that work which comes every nth tick is found too. */
static bool schedule_timed_loop(cdr_schedule *schedule, const bool *chosen)
{
    const uint64_t start = cdr_nanoseconds();
    const bool sound = schedule_loop(schedule, chosen);
    schedule->small = schedule_is_small(schedule, cdr_nanoseconds() - start);
    schedule->jitter = schedule->jitter * 1664525U + 1013904223U;
    schedule->plain_ticks = schedule->small ? 4 + (schedule->jitter >> 29) : 0;
    return sound;
}

static void schedule_time(cdr_timing *timing, const cdr_sample *sample)
{
    timing->total += sample->nanoseconds;
    if (!sample->ran)
        return;
    timing->runs++;
    timing->rows = sample->rows;
    timing->last = sample->nanoseconds;
    timing->longest = CDR_MAX(timing->longest, sample->nanoseconds);
}

static bool schedule_follow_plan(cdr_schedule *schedule, const bool *chosen)
{
    cdr_executor_run(schedule->executor, chosen);
    uint64_t work = 0;
    bool sound = true;
    for (uint32_t i = 0; i < schedule->plan.count; i++) {
        const cdr_sample *const sample = &schedule->samples[i];
        uint64_t cost = schedule->costs[i];
        /* A system that was left out keeps its cost, since the next tick may choose it. */
        if (!*schedule->turns[i].disabled && (!chosen || chosen[i])) {
            cost = cost == CDR_COST_UNKNOWN ? 0 : cost - cost / 4;
            cost = CDR_MIN(CDR_MAX(cost, sample->nanoseconds), CDR_COST_UNKNOWN - 1);
            schedule->costs[i] = cost;
        }
        if (!*schedule->turns[i].disabled && cost != CDR_COST_UNKNOWN)
            work += cost;
        if (schedule->profiler.timings)
            schedule_time(&schedule->timings[i], sample);
        sound = sound && !schedule->failures[i];
    }
    schedule->small = schedule_is_small(schedule, work);
    return sound;
}

bool cdr_schedule_run(cdr_schedule *schedule, const bool *chosen)
{
    if (CDR_UNLIKELY(schedule->plain_ticks == 0)) {
        if (schedule->watched)
            return schedule_follow_plan(schedule, chosen);
        if (cdr_workers_count(schedule->workers) > 1)
            return schedule->small && !schedule->always_parallel
                       ? schedule_timed_loop(schedule, chosen)
                       : schedule_follow_plan(schedule, chosen);
        schedule->plain_ticks = UINT32_MAX;
    }
    schedule->plain_ticks--;
    return chosen ? schedule_loop(schedule, chosen) : schedule_loop(schedule, NULL);
}

/* Drops the events that every reader has seen. */
static void schedule_trim_queue(cdr_store *store, uint32_t queue)
{
    const cdr_model *const model = store->model;
    uint32_t seen = store->cells[queue].count;
    for (uint32_t i = model->global_count; i < model->cell_count; i++) {
        if (model->cells[i].kind == CDR_CELL_CURSOR && model->cells[i].queue == queue)
            seen = CDR_MIN(seen, *(const uint32_t *)store->cells[i].values);
    }
    if (seen != 0)
        cdr_cell_erase(store, &store->cells[queue], 0, seen);
}

void cdr_schedule_trim_events(cdr_schedule *schedule)
{
    cdr_store *const store = schedule->parts.store;
    const cdr_model *const model = store->model;
    for (uint32_t i = 0; i < schedule->skipper_count; i++) {
        const cdr_turn *const turn = &schedule->turns[schedule->skippers[i]];
        if (*turn->disabled)
            cdr_runner_skip_events(turn->runner);
    }
    for (uint32_t i = model->global_count;
         i < model->cell_count && model->cells[i].kind == CDR_CELL_EVENTS; i++) {
        if (store->cells[i].count != 0)
            schedule_trim_queue(store, i);
    }
}
