#include "schedule/schedule.h"

#include "base/clock.h"
#include "schedule/events.h"

/* Binds the observers, or the other systems. */
static cadre_status schedule_bind(cdr_schedule *schedule, bool observers, cadre_error *error)
{
    const cdr_plan *const plan = &schedule->plan;
    const uint32_t lanes = cdr_workers_count(schedule->workers);
    for (uint32_t i = 0; i < plan->count; i++) {
        if (plan->steps[i].system->options->observer == observers)
            CDR_TRY(cdr_runner_create(&schedule->parts, plan->order.systems[i],
                plan->steps[i].pinned ? 0 : lanes, &schedule->turns[i].runner, error));
    }
    return CADRE_OK;
}

static cadre_status schedule_add_inboxes(cdr_schedule *schedule, cadre_error *error)
{
    const cdr_store *const store = schedule->parts.store;
    const cdr_cell *const queues = store->cells + store->model->global_count;
    uint32_t count = 0;
    for (uint32_t i = 0; i < store->model->cell_count - store->model->global_count; i++)
        count = queues[i].model->max_waiting != 0 ? i + 1 : count;
    if (count == 0)
        return CADRE_OK;
    schedule->inboxes = CDR_ARENA_NEW(&schedule->plan.arena, cdr_inbox, count);
    if (!schedule->inboxes)
        return CDR_NO_MEMORY(error, "planning the schedule");
    schedule->inbox_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (queues[i].model->max_waiting != 0)
            cdr_inbox_init(&schedule->inboxes[i], &queues[i]);
    }
    return CADRE_OK;
}

static cadre_status schedule_add_watches(cdr_schedule *schedule, cadre_error *error)
{
    cdr_store *const store = schedule->parts.store;
    const uint32_t count = store->model->watch_count;
    if (count != 0 &&
        !(schedule->watches = CDR_ARENA_NEW(&schedule->plan.arena, cdr_watch *, count)))
        return CDR_NO_MEMORY(error, "planning the schedule");
    for (uint32_t i = 0; i < count; i++)
        CDR_TRY(cdr_watch_create(store, i, &schedule->watches[i], error));
    return CADRE_OK;
}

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
    schedule->timings = CDR_ARENA_NEW(&plan->arena, cdr_run_times, plan->count);
    if (!schedule->turns || !schedule->failures || !schedule->chosen || !schedule->samples ||
        !schedule->skippers || !schedule->costs || !schedule->timings)
        return CDR_NO_MEMORY(error, "planning the schedule");

    CDR_TRY(schedule_bind(schedule, false, error));
    CDR_TRY(schedule_bind(schedule, true, error));
    CDR_TRY(schedule_add_watches(schedule, error));
    CDR_TRY(schedule_add_inboxes(schedule, error));
    for (uint32_t i = 0; i < plan->count; i++) {
        schedule->turns[i].disabled = store->cells[plan->steps[i].system->disabled].values;
        schedule->costs[i] = CDR_COST_UNKNOWN;
        if (plan->steps[i].system->options->skips_events)
            schedule->skippers[schedule->skipper_count++] = i;
    }
    schedule->pace = cdr_pace_start(plan->count);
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

void cdr_schedule_drop_values(cdr_schedule *schedule)
{
    const cdr_store *const store = schedule->parts.store;
    for (uint32_t i = 0; i < schedule->inbox_count; i++)
        cdr_inbox_free(&schedule->inboxes[i], &store->allocator);
    for (uint32_t i = 0; schedule->watches && i < store->model->watch_count; i++)
        cdr_watch_release(schedule->watches[i]);
}

void cdr_schedule_destroy(cdr_schedule *schedule)
{
    if (!schedule)
        return;
    cdr_schedule_drop_values(schedule);
    for (uint32_t i = 0; schedule->watches && i < schedule->parts.store->model->watch_count; i++)
        cdr_watch_destroy(schedule->watches[i]);
    cdr_timeline_destroy(schedule->timeline);
    cdr_executor_destroy(schedule->executor);
    for (uint32_t i = 0; schedule->turns && i < schedule->plan.count; i++)
        cdr_runner_destroy(schedule->turns[i].runner);
    cdr_plan_free(&schedule->plan);
    CDR_DELETE(&schedule->parts.store->allocator, schedule, 1);
}

cadre_status cdr_schedule_validate(const cdr_schedule *schedule, cadre_error *error)
{
    for (uint32_t i = 0; i < schedule->plan.count; i++)
        CDR_TRY(cdr_runner_validate(schedule->turns[i].runner, error));
    return CADRE_OK;
}

static void schedule_clear_timings(cdr_schedule *schedule)
{
    memset(schedule->timings, 0, schedule->plan.count * sizeof *schedule->timings);
}

void cdr_schedule_watch(cdr_schedule *schedule, cadre_profiler profiler, cdr_timeline *timeline)
{
    if (profiler.timings && !schedule->profiler.timings)
        schedule_clear_timings(schedule);
    if (timeline != schedule->timeline)
        cdr_timeline_destroy(schedule->timeline);
    schedule->profiler = profiler;
    schedule->timeline = timeline;
    schedule->watched =
        schedule->inspected || profiler.timings || profiler.begin || profiler.end || timeline;
    schedule->plain_ticks = 0;
}

void cdr_schedule_inspect(cdr_schedule *schedule, bool inspected)
{
    if (inspected && !schedule->inspected && !schedule->profiler.timings)
        schedule_clear_timings(schedule);
    schedule->inspected = inspected;
    cdr_schedule_watch(schedule, schedule->profiler, schedule->timeline);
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

static void schedule_time(cdr_run_times *timing, const cdr_sample *sample)
{
    timing->total += sample->nanoseconds;
    if (!sample->ran)
        return;
    timing->runs++;
    timing->rows = sample->rows;
    timing->last = sample->nanoseconds;
    timing->longest = CDR_MAX(timing->longest, sample->nanoseconds);
}

/* Takes the sample of a system that had its turn. */
static void schedule_learn(cdr_schedule *schedule, uint32_t position)
{
    const cdr_sample *const sample = &schedule->samples[position];
    uint64_t cost = schedule->costs[position];
    cost = cost == CDR_COST_UNKNOWN ? 0 : cost - cost / 4;
    schedule->costs[position] = CDR_MIN(CDR_MAX(cost, sample->nanoseconds), CDR_COST_UNKNOWN - 1);
    if (schedule->profiler.timings || schedule->inspected)
        schedule_time(&schedule->timings[position], sample);
}

void cdr_schedule_run_one(cdr_schedule *schedule, uint32_t position)
{
    cdr_executor_run_one(schedule->executor, position);
    schedule_learn(schedule, position);
}

/* `work` receives the sum of the enabled systems' costs. */
static bool schedule_follow_plan(cdr_schedule *schedule, const bool *chosen, uint64_t *work)
{
    cdr_executor_run(schedule->executor, chosen);
    *work = 0;
    bool sound = true;
    for (uint32_t i = 0; i < schedule->plan.count; i++) {
        /* A system that was left out keeps its cost, since the next tick may choose it. */
        if (!*schedule->turns[i].disabled && (!chosen || chosen[i]))
            schedule_learn(schedule, i);
        if (!*schedule->turns[i].disabled && schedule->costs[i] != CDR_COST_UNKNOWN)
            *work += schedule->costs[i];
        sound = sound && !schedule->failures[i];
    }
    return sound;
}

/* A tick that is not simply a plain loop. */
CDR_NOINLINE static bool schedule_run_measured(cdr_schedule *schedule, const bool *chosen)
{
    uint64_t work = 0;
    if (schedule->watched || schedule->always_parallel)
        return schedule_follow_plan(schedule, chosen, &work);
    const bool alone = schedule->pace.alone;
    const uint64_t start = cdr_nanoseconds();
    const bool sound =
        alone ? schedule_loop(schedule, chosen) : schedule_follow_plan(schedule, chosen, &work);
    const uint64_t elapsed = cdr_nanoseconds() - start;
    schedule->plain_ticks = cdr_pace_note(&schedule->pace, elapsed, alone ? elapsed : work);
    return sound;
}

bool cdr_schedule_run(cdr_schedule *schedule, const bool *chosen)
{
    if (CDR_UNLIKELY(schedule->plain_ticks == 0)) {
        if (schedule->watched || cdr_workers_count(schedule->workers) > 1)
            return schedule_run_measured(schedule, chosen);
        schedule->plain_ticks = UINT32_MAX;
    }
    schedule->plain_ticks--;
    return chosen ? schedule_loop(schedule, chosen) : schedule_loop(schedule, NULL);
}

bool cdr_schedule_cut_short(cdr_schedule *schedule)
{
    const uint32_t taken = cdr_executor_cut_short(schedule->executor);
    for (uint32_t i = 0; i < schedule->plan.count; i++) {
        if (cdr_runner_is_torn(schedule->turns[i].runner))
            return false;
    }
    for (uint32_t i = 0; i < schedule->plan.count; i++) {
        if (cdr_runner_cut_short(schedule->turns[i].runner, taken) != CADRE_OK)
            schedule->failures[i] = cdr_runner_error(schedule->turns[i].runner);
    }
    return true;
}

static cadre_status schedule_trim_queue(cdr_schedule *schedule, uint32_t queue, cadre_error *error)
{
    cdr_store *const store = schedule->parts.store;
    if (store->cells[queue].model->max_waiting == 0)
        return cdr_events_trim(store, queue, error);
    cdr_inbox *const inbox = cdr_schedule_inbox(schedule, queue);
    CDR_TRY(cdr_inbox_collect(inbox, &store->allocator, error));
    const cadre_status status = cdr_events_trim(store, queue, error);
    inbox->seen = store->cells[queue].count;
    return status;
}

cadre_status cdr_schedule_trim_events(cdr_schedule *schedule, cadre_error *error)
{
    cdr_store *const store = schedule->parts.store;
    const cdr_model *const model = store->model;
    for (uint32_t i = 0; i < schedule->skipper_count; i++) {
        const cdr_turn *const turn = &schedule->turns[schedule->skippers[i]];
        if (*turn->disabled)
            cdr_runner_skip_events(turn->runner);
    }
    cadre_status status = CADRE_OK;
    for (uint32_t i = model->global_count;
         i < model->cell_count && model->cells[i].kind == CDR_CELL_EVENTS; i++) {
        if ((store->cells[i].count != 0 || model->cells[i].backlog != 0) &&
            schedule_trim_queue(schedule, i, error) != CADRE_OK)
            status = error->status;
    }
    return status;
}
