/* Running the plan. Each thread takes a system that waits for nothing or, failing that, chunks of
 * one that another has started. Whoever finishes a system releases those that waited for it. Only
 * the calling thread ever waits; a helper that finds nothing leaves. So where a system's chunks
 * come in stages, the last thread to leave one stage opens the next. */
#include "base/clock.h"
#include "base/thread.h"
#include "index/spaces.h"
#include "schedule/schedule.h"

/* In nanoseconds: a system that is over before an invitation could be sent, and the work that is
 * worth a thread for which there is no core. */
#define EXECUTOR_BRIEF 1000U
#define EXECUTOR_CROWDED_WORTH 2000000U

/* One system in one tick. It has a cache line to itself, because threads race for `next`. */
typedef struct executor_task {
    _Alignas(CDR_CACHE_LINE) uint32_t next; /* atomic: the first chunk that nobody has taken */
    uint32_t stage_end, chunks;
    uint32_t waits;
    uint32_t crew;  /* threads that are running its chunks */
    uint32_t seats; /* its share of `spare_seats` */
    uint64_t work;  /* its share of `spare_work` */
    bool skipped;
} executor_task;

/* A set of positions. Finding its first does not cost the length of the plan. */
typedef struct executor_set {
    uint64_t *bits;
    uint32_t count;
    uint32_t lowest; /* none is below it */
} executor_set;

/* Work that a prepare shares out, as the rebuilding of an index. There is one at a time, under the
 * schedule's lock. Its owner waits only for tasks that are already running. */
typedef struct executor_errand {
    cdr_crew_task *task; /* NULL unless others may join */
    void *job;
    uint32_t count, next; /* the second is atomic */
    uint32_t lane;        /* of its owner */
    uint32_t helpers;
    cdr_condition done;
    executor_task *offer;
} executor_errand;

struct cdr_executor {
    cdr_schedule *schedule;
    uint32_t count, lanes, cores;
    /* The schedule's lock. It is not `lock`, so that a long repair keeps nobody from other work. */
    cdr_mutex preparing;
    /* Only the calling thread uses these: whether it is in cdr_executor_run, and its latest span.
     */
    bool running;
    cadre_span own_span;

    cdr_mutex lock; /* guards all that follows, and the samples' times */
    cdr_condition roused;
    executor_task *tasks;
    executor_errand errand;
    /* May start anywhere; may start on the calling thread; has chunks left. */
    executor_set ready, pinned, open;
    uint32_t unfinished;
    uint32_t busy;        /* threads that have a task */
    uint64_t spare_seats; /* how many more threads the ready and open systems could use */
    uint64_t spare_work;  /* and about how long they would take */
    uint32_t rousings;    /* atomic, for the calling thread to spin on */
    bool waiting;         /* the calling thread is, and has not been roused */
    bool single;          /* the run is of one system, which releases nobody */
};

static void executor_add(executor_set *set, uint32_t position)
{
    cdr_bits_set(set->bits, position);
    set->lowest = set->count++ == 0 ? position : CDR_MIN(set->lowest, position);
}

/* It may be absent. */
static void executor_remove(executor_set *set, uint32_t position)
{
    set->count -= cdr_bits_test(set->bits, position);
    cdr_bits_clear(set->bits, position);
}

/* Of a set that is not empty. */
static uint32_t executor_first(executor_set *set)
{
    uint32_t word = set->lowest / 64;
    while (set->bits[word] == 0)
        word++;
    return set->lowest = word * 64 + cdr_lowest_bit(set->bits[word]);
}

/* A span that has begun. */
typedef struct executor_span {
    cadre_span named;
    uint64_t start;
} executor_span;

static executor_span executor_begin(const cdr_schedule *schedule, uint32_t position, uint32_t lane)
{
    executor_span span = {{schedule->plan.steps[position].system->name, position, lane}, 0};
    if (lane == 0)
        schedule->executor->own_span = span.named;
    if (schedule->profiler.begin)
        schedule->profiler.begin(schedule->profiler.context, &span.named);
    span.start = cdr_nanoseconds();
    return span;
}

/* Ends the span, and takes the lock. */
static void executor_end(cdr_executor *executor, const executor_span *span)
{
    const cdr_schedule *const schedule = executor->schedule;
    const uint64_t end = cdr_nanoseconds();
    if (schedule->timeline)
        cdr_timeline_add(schedule->timeline, span->named.position, span->named.thread, span->start,
            end);
    if (schedule->profiler.end)
        schedule->profiler.end(schedule->profiler.context, &span->named);
    cdr_mutex_lock(&executor->lock);
    schedule->samples[span->named.position].nanoseconds += end - span->start;
}

static uint64_t executor_cost(const cdr_executor *executor, uint32_t position)
{
    const cdr_schedule *const schedule = executor->schedule;
    return schedule->always_parallel ? CDR_COST_UNKNOWN : schedule->costs[position];
}

/* Replaces what a task offers to other threads. */
static void executor_offer(cdr_executor *executor, executor_task *task, uint32_t seats,
    uint64_t work)
{
    executor->spare_seats = executor->spare_seats - task->seats + seats;
    executor->spare_work = executor->spare_work - task->work + work;
    task->seats = seats;
    task->work = work;
}

static void executor_make_ready(cdr_executor *executor, uint32_t position)
{
    executor_task *const task = &executor->tasks[position];
    if (!task->skipped && executor->lanes > 1 && executor->schedule->plan.steps[position].pinned) {
        executor_add(&executor->pinned, position);
        return;
    }
    executor_add(&executor->ready, position);
    if (!task->skipped)
        executor_offer(executor, task, 1, executor_cost(executor, position));
}

static void executor_release(cdr_executor *executor, uint32_t position)
{
    const cdr_plan *const plan = &executor->schedule->plan;
    for (uint32_t i = executor->single ? CDR_NONE : plan->steps[position].first_edge;
         i != CDR_NONE;) {
        const cdr_edge *const edge = &plan->edges.items[i];
        if (--executor->tasks[edge->to].waits == 0)
            executor_make_ready(executor, edge->to);
        i = edge->next;
    }
    executor->unfinished--;
}

/* Rouses the calling thread if it waits and there is a reason. Returns whether it will take a seat
 * that a helper could have had. */
static bool executor_rouse(cdr_executor *executor)
{
    if (!executor->waiting)
        return false;
    const bool pinned = executor->pinned.count != 0;
    if (!pinned && executor->unfinished > 0 && executor->spare_seats == 0)
        return false;
    executor->waiting = false;
    cdr_atomic_add32(&executor->rousings, 1);
    cdr_condition_signal(&executor->roused);
    return !pinned;
}

/* Drops the lock, and calls for the threads that the spare work is worth. */
static void executor_call_helpers(cdr_executor *executor, uint32_t lane, uint64_t own_cost)
{
    uint64_t count = 0;
    const bool roused = executor_rouse(executor);
    if (own_cost >= EXECUTOR_BRIEF && executor->spare_seats > 0) {
        const uint32_t idle_cores = executor->cores - CDR_MIN(executor->busy, executor->cores);
        count = CDR_MIN(executor->spare_work / CDR_HELPER_WORTH, idle_cores);
        count = CDR_MAX(count, executor->spare_work / EXECUTOR_CROWDED_WORTH);
        count = CDR_MIN(count, CDR_MIN(executor->spare_seats, executor->lanes - executor->busy));
        count -= roused && count > 0;
    }
    cdr_mutex_unlock(&executor->lock);
    cdr_workers_invite(executor->schedule->workers, lane, (uint32_t)count);
}

/* Runs tasks of the errand until none is left to take, and then closes it. Takes the lock. */
static void executor_run_errand(cdr_executor *executor, cdr_crew_task *task)
{
    executor_errand *const errand = &executor->errand;
    for (uint32_t i; (i = cdr_atomic_add32(&errand->next, 1)) < errand->count;)
        task(errand->job, i);
    cdr_mutex_lock(&executor->lock);
    errand->task = NULL;
    executor_offer(executor, errand->offer, 0, 0);
}

static void executor_send_errand(void *context, uint32_t count, cdr_crew_task *task, void *job)
{
    cdr_executor *const executor = context;
    executor_errand *const errand = &executor->errand;
    cdr_mutex_lock(&executor->lock);
    errand->task = task;
    errand->job = job;
    errand->count = count;
    errand->next = 0;
    executor_offer(executor, errand->offer, count - 1, (uint64_t)count * CDR_HELPER_WORTH);
    executor_call_helpers(executor, errand->lane, EXECUTOR_BRIEF);
    executor_run_errand(executor, task);
    while (errand->helpers > 0)
        cdr_condition_wait(&errand->done, &executor->lock);
    cdr_mutex_unlock(&executor->lock);
}

/* With the lock held. */
static void executor_join_errand(cdr_executor *executor)
{
    executor_errand *const errand = &executor->errand;
    cdr_crew_task *const task = errand->task;
    errand->helpers++;
    executor->busy++;
    cdr_mutex_unlock(&executor->lock);
    executor_run_errand(executor, task);
    executor->busy--;
    if (--errand->helpers == 0)
        cdr_condition_signal(&errand->done);
}

static uint32_t executor_prepare(cdr_executor *executor, cdr_runner *runner, uint32_t lane)
{
    cdr_mutex_lock(&executor->preparing);
    executor->errand.lane = lane;
    const uint32_t chunks = cdr_runner_prepare(runner);
    cdr_mutex_unlock(&executor->preparing);
    return chunks;
}

static bool executor_finish(cdr_executor *executor, uint32_t position, cdr_runner *runner)
{
    if (cdr_runner_finish(runner) == CADRE_OK)
        return true;
    executor->schedule->failures[position] = cdr_runner_error(runner);
    return false;
}

static bool executor_alone(cdr_executor *executor, uint32_t position, cdr_runner *runner,
    uint32_t chunks)
{
    for (uint32_t i = 0; i < chunks; i++)
        cdr_runner_chunk(runner, i, 0);
    return executor_finish(executor, position, runner);
}

/* Runs a prepared system from `chunk` on, in the runner's lane `seat`, up to a stage that is worth
 * sharing. It opens that one, with this thread as its crew. False if the chunks ran out first. */
static bool executor_open_stage(cdr_executor *executor, const executor_span *span, uint32_t chunk,
    uint32_t seat)
{
    const uint32_t position = span->named.position;
    executor_task *const task = &executor->tasks[position];
    cdr_runner *const runner = executor->schedule->turns[position].runner;
    while (chunk < task->chunks) {
        const cdr_stage stage = cdr_runner_stage(runner, chunk);
        const uint64_t cost =
            executor_cost(executor, position) * stage.rows / cdr_runner_rows(runner);
        if (stage.end - chunk > 1 && executor->lanes > 1 && cost >= CDR_HELPER_WORTH &&
            cdr_runner_splits(runner)) {
            cdr_mutex_lock(&executor->lock);
            task->next = chunk;
            task->stage_end = stage.end;
            task->crew = 1;
            executor_add(&executor->open, position);
            executor_offer(executor, task, stage.end - chunk - 1, cost);
            executor_call_helpers(executor, span->named.thread, cost);
            return true;
        }
        for (; chunk < stage.end; chunk++)
            cdr_runner_chunk(runner, chunk, seat);
    }
    return false;
}

/* Runs chunks of an open system as one of its crew. If the others have left, it goes on to the next
 * stage, or finishes. Like the next two, it returns with the lock held. */
static void executor_share(cdr_executor *executor, executor_span span)
{
    const uint32_t position = span.named.position, lane = span.named.thread;
    executor_task *const task = &executor->tasks[position];
    cdr_runner *const runner = executor->schedule->turns[position].runner;
    do {
        for (uint32_t i; (i = cdr_atomic_add32(&task->next, 1)) < task->stage_end;)
            cdr_runner_chunk(runner, i, lane);
        executor_end(executor, &span);
        executor_remove(&executor->open, position);
        executor_offer(executor, task, 0, 0);
        if (--task->crew > 0)
            return;
        cdr_mutex_unlock(&executor->lock);
        span = executor_begin(executor->schedule, position, lane);
    } while (executor_open_stage(executor, &span, task->stage_end, lane));
    executor_finish(executor, position, runner);
    executor_end(executor, &span);
    executor_release(executor, position);
}

static void executor_join(cdr_executor *executor, uint32_t position, uint32_t lane)
{
    executor_task *const task = &executor->tasks[position];
    task->crew++;
    executor_offer(executor, task, task->seats - (task->seats > 0),
        task->work - CDR_MIN(task->work, CDR_HELPER_WORTH));
    executor_call_helpers(executor, lane, executor_cost(executor, position));
    executor_share(executor, executor_begin(executor->schedule, position, lane));
}

static void executor_start(cdr_executor *executor, uint32_t position, uint32_t lane)
{
    cdr_schedule *const schedule = executor->schedule;
    executor_task *const task = &executor->tasks[position];
    cdr_runner *const runner = schedule->turns[position].runner;
    cdr_runner *const condition = cdr_runner_condition(runner);
    const uint64_t cost = executor_cost(executor, position);
    executor_offer(executor, task, 0, 0);
    executor_call_helpers(executor, lane, cost);

    const executor_span span = executor_begin(schedule, position, lane);
    if (!condition || (executor_alone(executor, position, condition,
                           executor_prepare(executor, condition, lane)) &&
                          cdr_runner_verdict(condition))) {
        const uint32_t chunks = executor_prepare(executor, runner, lane);
        schedule->samples[position].ran = true;
        schedule->samples[position].rows = chunks > 0 ? cdr_runner_rows(runner) : 0;
        task->chunks = chunks;
        if (executor_open_stage(executor, &span, 0, 0)) {
            executor_share(executor, span);
            return;
        }
        executor_finish(executor, position, runner);
    }
    executor_end(executor, &span);
    executor_release(executor, position);
}

/* With the lock held: does one piece of work, or returns false. */
static bool executor_take(cdr_executor *executor, uint32_t lane)
{
    /* First, since every other prepare waits for it. */
    if (CDR_UNLIKELY(executor->errand.task)) {
        executor_join_errand(executor);
        return true;
    }
    executor_set *set = &executor->pinned;
    if (lane != 0 || set->count == 0)
        set = executor->ready.count != 0 ? &executor->ready : &executor->open;
    if (set->count == 0)
        return false;
    const uint32_t position = executor_first(set);
    executor->busy++;
    if (set == &executor->open) {
        executor_join(executor, position, lane);
    } else {
        executor_remove(set, position);
        if (executor->tasks[position].skipped)
            executor_release(executor, position);
        else
            executor_start(executor, position, lane);
    }
    executor->busy--;
    return true;
}

static void executor_help(void *context, uint32_t lane)
{
    cdr_executor *const executor = context;
    cdr_mutex_lock(&executor->lock);
    while (executor_take(executor, lane)) {
    }
    executor_rouse(executor);
    cdr_mutex_unlock(&executor->lock);
}

/* With the lock held. Spins first, unless a helper needs the core. */
static void executor_wait(cdr_executor *executor)
{
    executor->waiting = true;
    if (executor->busy < executor->cores) {
        const uint32_t seen = cdr_atomic_load32(&executor->rousings);
        cdr_mutex_unlock(&executor->lock);
        cdr_spin_while(&executor->rousings, seen);
        cdr_mutex_lock(&executor->lock);
    }
    while (executor->waiting)
        cdr_condition_wait(&executor->roused, &executor->lock);
}

/* Lends the spaces its threads, or takes them back. */
static void executor_lend(cdr_executor *executor, bool lends)
{
    const cdr_crew crew = {executor_send_errand, executor, lends ? executor->cores : 0};
    if (executor->schedule->parts.spaces)
        cdr_spaces_lend(executor->schedule->parts.spaces, crew);
}

/* Takes the lock. */
static void executor_open_run(cdr_executor *executor, bool single)
{
    executor->running = true;
    executor_lend(executor, true);
    cdr_workers_begin(executor->schedule->workers, executor_help, executor);
    cdr_mutex_lock(&executor->lock);
    executor->single = single;
    executor->unfinished = single ? 1 : executor->count;
}

/* Works until every system has finished, and drops the lock. */
static void executor_complete_run(cdr_executor *executor)
{
    while (executor->unfinished > 0)
        if (!executor_take(executor, 0))
            executor_wait(executor);
    cdr_mutex_unlock(&executor->lock);
    cdr_workers_end(executor->schedule->workers);
    executor_lend(executor, false);
    executor->running = false;
}

void cdr_executor_run(cdr_executor *executor, const bool *chosen)
{
    cdr_schedule *const schedule = executor->schedule;
    executor_open_run(executor, false);
    for (uint32_t i = 0; i < executor->count; i++) {
        schedule->samples[i] = (cdr_sample){0};
        /* A skipped system still passes through, since edges that it implies were left out. */
        executor->tasks[i] = (executor_task){.waits = schedule->plan.steps[i].waits,
            .skipped = *schedule->turns[i].disabled || (chosen && !chosen[i])};
        if (executor->tasks[i].waits == 0)
            executor_make_ready(executor, i);
    }
    executor_complete_run(executor);
}

void cdr_executor_run_one(cdr_executor *executor, uint32_t position)
{
    executor_open_run(executor, true);
    executor->schedule->samples[position] = (cdr_sample){0};
    executor->tasks[position] = (executor_task){0};
    /* As if pinned: there is no other system for the calling thread to start. */
    executor_add(&executor->pinned, position);
    executor_complete_run(executor);
}

uint32_t cdr_executor_cut_short(cdr_executor *executor)
{
    if (!executor->running)
        return 0;
    const cdr_schedule *const schedule = executor->schedule;
    /* The system that was left releases nobody, so the helpers run out of work. */
    cdr_workers_end(schedule->workers);
    if (schedule->profiler.end)
        schedule->profiler.end(schedule->profiler.context, &executor->own_span);
    for (uint32_t i = 0; i < executor->count; i++) {
        executor_remove(&executor->ready, i);
        executor_remove(&executor->pinned, i);
        executor_remove(&executor->open, i);
    }
    executor->busy = 0;
    executor->spare_seats = executor->spare_work = 0;
    executor_lend(executor, false);
    executor->running = false;
    const executor_task *const task = &executor->tasks[executor->own_span.position];
    return CDR_MIN(task->next, task->stage_end);
}

cadre_status cdr_executor_create(cdr_schedule *schedule, cadre_error *error)
{
    cdr_arena *const arena = &schedule->plan.arena;
    const uint32_t count = schedule->plan.count;
    const size_t words = cdr_word_count(count);
    cdr_executor *const executor = CDR_ARENA_NEW(arena, cdr_executor, 1);
    uint64_t *const sets = CDR_ARENA_NEW(arena, uint64_t, 3 * words);
    executor_task *const tasks =
        cdr_arena_allocate(arena, cdr_bytes((size_t)count + 1, sizeof *tasks), CDR_CACHE_LINE);
    if (!executor || !sets || !tasks)
        return CDR_NO_MEMORY(error, "planning the schedule");
    *executor = (cdr_executor){.schedule = schedule,
        .count = count,
        .lanes = cdr_workers_count(schedule->workers),
        .cores = cdr_workers_cores(schedule->workers),
        .tasks = tasks,
        .errand.offer = tasks + count,
        .ready = {.bits = sets},
        .pinned = {.bits = sets + words},
        .open = {.bits = sets + 2 * words}};
    schedule->executor = executor;
    CDR_TRY(cdr_mutex_create(&executor->preparing, error));
    CDR_TRY(cdr_mutex_create(&executor->lock, error));
    CDR_TRY(cdr_condition_create(&executor->errand.done, error));
    return cdr_condition_create(&executor->roused, error);
}

void cdr_executor_destroy(cdr_executor *executor)
{
    if (!executor)
        return;
    cdr_condition_destroy(&executor->roused);
    cdr_condition_destroy(&executor->errand.done);
    cdr_mutex_destroy(&executor->lock);
    cdr_mutex_destroy(&executor->preparing);
}
