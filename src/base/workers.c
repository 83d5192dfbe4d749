/* Helpers take invitations from one counter, whether they are our threads or the host's jobs. */
#include "base/workers.h"

#include "base/atomic.h"
#include "base/cores.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "base/thread.h"

typedef struct cdr_helper {
    cdr_workers *workers;
    uint32_t lane;
    cdr_thread thread;
    /* With the host's jobs. Only the calling thread uses the first two. */
    void *ticket;
    bool has_ticket;
    bool out; /* its job was enqueued and may yet take an invitation */
} cdr_helper;

struct cdr_workers {
    const cadre_allocator *allocator;
    cadre_jobs jobs;
    cdr_helper *helpers;
    uint32_t helper_count;
    uint32_t present; /* the helpers that can come: all, unless a thread could not start */
    uint32_t cores;   /* how many of the world's threads can run at once */
    cdr_cores machine;
    uint64_t process; /* the one that has the threads */

    cdr_mutex lock; /* guards all that follows, and each helper's `out` */
    cdr_condition invited, deserted;
    void (*help)(void *context, uint32_t lane);
    void *context;
    cdr_float_mode float_mode; /* of the calling thread */
    uint32_t invitations;
    uint32_t helping;  /* inside `help` */
    uint32_t coming;   /* spinning, woken or enqueued: each will look for an invitation */
    uint32_t sleeping; /* and not yet chosen to wake */
    uint32_t wakes;    /* signals that no sleeper has acted on */
    uint32_t news;     /* atomic, for those who spin: counts invitations and the order to stop */
    uint32_t exits;    /* likewise: counts the times that `helping` fell to 0 */
    bool stopping;
};

/* With the lock held, which it drops while helping. */
static void workers_serve(cdr_workers *workers, uint32_t lane)
{
    while (workers->invitations > 0) {
        workers->invitations--;
        workers->helping++;
        cdr_mutex_unlock(&workers->lock);
        const cdr_float_mode own = cdr_float_mode_swap(workers->float_mode);
        workers->help(workers->context, lane);
        (void)cdr_float_mode_swap(own);
        cdr_mutex_lock(&workers->lock);
        if (--workers->helping == 0) {
            cdr_atomic_add32(&workers->exits, 1);
            cdr_condition_signal(&workers->deserted);
        }
    }
}

/* With the lock held. Spins only on a core that no other thread of the world needs. */
static void workers_idle(cdr_workers *workers)
{
    bool spin = true;
    while (spin && 1 + workers->helping + workers->coming < workers->cores) {
        const uint32_t seen = cdr_atomic_load32(&workers->news);
        workers->coming++;
        cdr_mutex_unlock(&workers->lock);
        spin = cdr_spin_while(&workers->news, seen);
        cdr_mutex_lock(&workers->lock);
        workers->coming--;
        if (workers->invitations > 0 || workers->stopping)
            return;
    }
    workers->sleeping++;
    while (workers->wakes == 0)
        cdr_condition_wait(&workers->invited, &workers->lock);
    workers->wakes--;
    workers->coming--;
}

static void workers_thread(void *argument)
{
    const cdr_helper *const helper = argument;
    cdr_workers *const workers = helper->workers;
    /* A host that left room for the whole world has chosen its place. */
    if (workers->cores > workers->machine.inherited)
        cdr_cores_spread(&workers->machine, helper->lane);
    cdr_mutex_lock(&workers->lock);
    for (workers_serve(workers, helper->lane); !workers->stopping;
         workers_serve(workers, helper->lane))
        workers_idle(workers);
    cdr_mutex_unlock(&workers->lock);
}

static void workers_job(void *argument)
{
    cdr_helper *const helper = argument;
    cdr_workers *const workers = helper->workers;
    cdr_mutex_lock(&workers->lock);
    workers->coming--;
    workers_serve(workers, helper->lane);
    helper->out = false;
    cdr_mutex_unlock(&workers->lock);
}

/* Takes over the lock and drops it, so that those who wake do not run into it. */
static void workers_wake(cdr_workers *workers, uint32_t wanted)
{
    const uint32_t lacking = wanted > workers->coming ? wanted - workers->coming : 0;
    const uint32_t count = CDR_MIN(lacking, workers->sleeping);
    workers->sleeping -= count;
    workers->coming += count;
    workers->wakes += count;
    cdr_atomic_add32(&workers->news, 1);
    cdr_mutex_unlock(&workers->lock);
    for (uint32_t i = 0; i < count; i++)
        cdr_condition_signal(&workers->invited);
}

static void workers_finish_job(const cdr_workers *workers, cdr_helper *helper)
{
    if (helper->has_ticket)
        workers->jobs.finish(workers->jobs.context, helper->ticket);
    helper->has_ticket = false;
}

/* With the lock held, which it drops around the host's callbacks: they may run any job. */
static void workers_enqueue(cdr_workers *workers)
{
    for (uint32_t i = 0; i < workers->helper_count && workers->invitations > workers->coming; i++) {
        cdr_helper *const helper = &workers->helpers[i];
        if (helper->out)
            continue;
        helper->out = true;
        workers->coming++;
        cdr_mutex_unlock(&workers->lock);
        workers_finish_job(workers, helper);
        helper->ticket = workers->jobs.enqueue(workers->jobs.context, workers_job, helper);
        helper->has_ticket = true;
        cdr_mutex_lock(&workers->lock);
    }
}

/* Makes anew all that helpers share, and starts their threads. */
static cadre_status workers_start(cdr_workers *workers, cadre_error *error)
{
    *workers = (cdr_workers){.allocator = workers->allocator,
        .jobs = workers->jobs,
        .helpers = workers->helpers,
        .helper_count = workers->helper_count,
        .cores = workers->cores,
        .machine = workers->machine,
        .process = cdr_process_id()};
    CDR_TRY(cdr_mutex_create(&workers->lock, error));
    CDR_TRY(cdr_condition_create(&workers->invited, error));
    CDR_TRY(cdr_condition_create(&workers->deserted, error));
    for (uint32_t i = 0; i < workers->helper_count; i++) {
        cdr_helper *const helper = &workers->helpers[i];
        *helper = (cdr_helper){.workers = workers,
            .lane = i + 1,
            .thread = {.run = workers_thread, .argument = helper}};
        const int code = workers->jobs.enqueue ? 0 : cdr_thread_start(&helper->thread);
        if (code != 0)
            return CDR_FAIL(error, CADRE_ERROR_THREAD,
                "cannot start thread %u of %u: system error %d", (unsigned)i + 2,
                (unsigned)workers->helper_count + 1, code);
        workers->present++;
    }
    return CADRE_OK;
}

/* A forked child has none of the threads, and they may have left the lock held and a condition
 * waited on: it must not use or even destroy those. The host's jobs had all finished. */
static bool workers_were_forked(const cdr_workers *workers)
{
    return workers->helper_count > 0 && !workers->jobs.enqueue &&
           workers->process != cdr_process_id();
}

void cdr_workers_begin(cdr_workers *workers, void (*help)(void *context, uint32_t lane),
    void *context)
{
    /* Failure costs only time: the calling thread does whatever no helper takes. */
    if (CDR_UNLIKELY(workers_were_forked(workers)))
        (void)workers_start(workers, NULL);
    /* No helper reads these before an invitation, which takes the lock. */
    workers->float_mode = cdr_float_mode_get();
    workers->help = help;
    workers->context = context;
}

void cdr_workers_invite(cdr_workers *workers, uint32_t lane, uint32_t count)
{
    count = CDR_MIN(count, workers->present);
    if (count == 0)
        return;
    cdr_mutex_lock(&workers->lock);
    workers->invitations = CDR_MAX(workers->invitations, count);
    if (!workers->jobs.enqueue) {
        workers_wake(workers, workers->invitations);
        return;
    }
    if (lane == 0)
        workers_enqueue(workers);
    cdr_mutex_unlock(&workers->lock);
}

void cdr_workers_end(cdr_workers *workers)
{
    if (workers->present == 0)
        return;
    cdr_mutex_lock(&workers->lock);
    workers->invitations = 0;
    if (workers->helping > 0 && workers->helping < workers->cores) {
        const uint32_t seen = cdr_atomic_load32(&workers->exits);
        cdr_mutex_unlock(&workers->lock);
        cdr_spin_while(&workers->exits, seen);
        cdr_mutex_lock(&workers->lock);
    }
    while (workers->helping > 0)
        cdr_condition_wait(&workers->deserted, &workers->lock);
    /* One who was still helping may have invited others. */
    workers->invitations = 0;
    cdr_mutex_unlock(&workers->lock);
    for (uint32_t i = 0; workers->jobs.enqueue && i < workers->helper_count; i++)
        workers_finish_job(workers, &workers->helpers[i]);
}

typedef struct workers_loop {
    void (*task)(void *context, uint32_t index);
    void *context;
    uint32_t count, next;
} workers_loop;

static void workers_run_loop(void *context, uint32_t lane)
{
    workers_loop *const loop = context;
    (void)lane;
    for (uint32_t i; (i = cdr_atomic_add32(&loop->next, 1)) < loop->count;)
        loop->task(loop->context, i);
}

void cdr_workers_for(cdr_workers *workers, uint32_t count,
    void (*task)(void *context, uint32_t index), void *context)
{
    workers_loop loop = {task, context, count, 0};
    if (count < 2) {
        workers_run_loop(&loop, 0);
        return;
    }
    cdr_workers_begin(workers, workers_run_loop, &loop);
    cdr_workers_invite(workers, 0, count - 1);
    workers_run_loop(&loop, 0);
    cdr_workers_end(workers);
}

static uint32_t workers_choose_count(uint32_t wanted, const cdr_cores *machine)
{
#ifdef CDR_THREADS_NONE
    wanted = 1;
#endif
    if (wanted != 0)
        return wanted;
    const uint32_t quota = cdr_cores_quota();
    return CDR_MIN(CDR_MIN(machine->count, quota), CADRE_MAX_THREADS);
}

static cadre_status workers_hire(cdr_workers *workers, uint32_t count, cadre_error *error)
{
    workers->helpers = CDR_NEW(workers->allocator, cdr_helper, count);
    if (!workers->helpers)
        return CDR_NO_MEMORY(error, "starting threads");
    workers->helper_count = count;
    return workers_start(workers, error);
}

cadre_status cdr_workers_create(const cadre_allocator *allocator, const cadre_world_desc *desc,
    cdr_workers **workers, cadre_error *error)
{
    *workers = NULL;
    if (desc->threads > CADRE_MAX_THREADS)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "a world has at most %d threads, not %u",
            CADRE_MAX_THREADS, (unsigned)desc->threads);
    if (!desc->jobs.enqueue != !desc->jobs.finish)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "a job system needs both enqueue and finish");
    cdr_workers *const made = CDR_NEW(allocator, cdr_workers, 1);
    if (!made)
        return CDR_NO_MEMORY(error, "starting threads");
    made->allocator = allocator;
    made->jobs = desc->jobs;
    made->machine = desc->threads == 1 ? (cdr_cores){.count = 1} : cdr_cores_find();
    const uint32_t count = workers_choose_count(desc->threads, &made->machine);
    made->cores = CDR_MIN(made->machine.count, count);
    const cadre_status status = count > 1 ? workers_hire(made, count - 1, error) : CADRE_OK;
    if (status == CADRE_OK)
        *workers = made;
    else
        cdr_workers_destroy(made);
    return status;
}

static void workers_stop(cdr_workers *workers)
{
    if (workers->present > 0) {
        cdr_mutex_lock(&workers->lock);
        workers->stopping = true;
        workers_wake(workers, workers->present);
    }
    for (uint32_t i = 0; i < workers->present; i++)
        cdr_thread_join(&workers->helpers[i].thread);
    cdr_condition_destroy(&workers->deserted);
    cdr_condition_destroy(&workers->invited);
    cdr_mutex_destroy(&workers->lock);
}

void cdr_workers_destroy(cdr_workers *workers)
{
    if (!workers)
        return;
    if (!workers_were_forked(workers))
        workers_stop(workers);
    CDR_DELETE(workers->allocator, workers->helpers, workers->helper_count);
    CDR_DELETE(workers->allocator, workers, 1);
}

uint32_t cdr_workers_count(const cdr_workers *workers)
{
    return workers->helper_count + 1;
}

uint32_t cdr_workers_cores(const cdr_workers *workers)
{
    return workers->cores;
}
