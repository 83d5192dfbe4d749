#ifndef CADRE_NO_THREADS
#include "common/threads.h"
#endif

#include "record/error.h"
#include "record/worker.h"

#ifndef CADRE_NO_THREADS

struct rec_worker {
    const cadre_allocator *allocator;
    void (*work)(void *context);
    void *context;
    worker_thread thread;
    thread_monitor monitor; /* guards the rest */
    uint32_t waiting;       /* calls that were posted and have not returned */
    bool stopping;
};

static void run(void *argument)
{
    rec_worker *const worker = argument;
    monitor_enter(&worker->monitor);
    while (worker->waiting != 0 || !worker->stopping) {
        if (worker->waiting == 0) {
            monitor_wait(&worker->monitor);
            continue;
        }
        monitor_leave(&worker->monitor);
        worker->work(worker->context);
        monitor_enter(&worker->monitor);
        worker->waiting--;
        monitor_wake(&worker->monitor);
    }
    monitor_leave(&worker->monitor);
}

cadre_status rec_worker_create(const cadre_allocator *allocator, void (*work)(void *context),
    void *context, rec_worker **worker, cadre_error *error)
{
    rec_worker *const made = cadre_unstable_resize(allocator, NULL, 0, sizeof *made);
    if (!made)
        return REC_NO_MEMORY(error, "starting a recorder");
    *made = (rec_worker){.allocator = allocator, .work = work, .context = context};
    if (monitor_create(&made->monitor)) {
        if (worker_start(&made->thread, run, made)) {
            *worker = made;
            return CADRE_OK;
        }
        monitor_destroy(&made->monitor);
    }
    cadre_unstable_release(allocator, made, sizeof *made);
    return REC_FAIL(error, CADRE_ERROR_THREAD,
        "cannot start the recorder's thread; one that is synchronous needs none");
}

void rec_worker_post(rec_worker *worker)
{
    monitor_enter(&worker->monitor);
    worker->waiting++;
    monitor_leave(&worker->monitor);
    monitor_wake(&worker->monitor);
}

uint32_t rec_worker_wait(rec_worker *worker, uint32_t most)
{
    monitor_enter(&worker->monitor);
    while (worker->waiting > most)
        monitor_wait(&worker->monitor);
    const uint32_t waiting = worker->waiting;
    monitor_leave(&worker->monitor);
    return waiting;
}

void rec_worker_destroy(rec_worker *worker, bool forked)
{
    if (!worker)
        return;
    if (!forked) {
        monitor_enter(&worker->monitor);
        worker->stopping = true;
        monitor_wake(&worker->monitor);
        monitor_leave(&worker->monitor);
        worker_join(&worker->thread);
        monitor_destroy(&worker->monitor);
    }
    cadre_unstable_release(worker->allocator, worker, sizeof *worker);
}

#else

cadre_status rec_worker_create(const cadre_allocator *allocator, void (*work)(void *context),
    void *context, rec_worker **worker, cadre_error *error)
{
    (void)allocator, (void)work, (void)context, (void)error;
    *worker = NULL;
    return CADRE_OK;
}

void rec_worker_post(rec_worker *worker)
{
    (void)worker;
}

uint32_t rec_worker_wait(rec_worker *worker, uint32_t most)
{
    (void)worker, (void)most;
    return 0;
}

void rec_worker_destroy(rec_worker *worker, bool forked)
{
    (void)worker, (void)forked;
}

#endif
