/* The core's portable plumbing, for add-ons: its checksum, files and threads. */
#include "base/file.h"
#include "base/memory.h"
#include "base/thread.h"
#include "save/checksum.h"

#include <cadre/unstable.h>

uint64_t cadre_unstable_checksum(const void *bytes, size_t size)
{
    return cdr_checksum_of(bytes, size);
}

uint64_t cadre_unstable_process(void)
{
    return cdr_process_id();
}

cadre_status cadre_unstable_replace_file(const cadre_allocator *allocator, const char *path,
    cadre_status (*fill)(void *context, const cadre_writer *writer, cadre_error *error),
    void *context, cadre_error *error)
{
    cdr_file *file;
    CDR_TRY(cdr_file_create(allocator, path, &file, error));
    const cadre_writer writer = cdr_file_writer(file);
    return cdr_file_finish(file, fill(context, &writer, error), error);
}

struct cadre_unstable_worker {
    cadre_allocator allocator;
    void (*work)(void *context);
    void *context;
    uint64_t process;
    cdr_thread thread;
    cdr_mutex mutex; /* guards the rest */
    cdr_condition posted, done;
    uint32_t waiting; /* calls that were posted and have not returned */
    bool stopping;
};

static void addon_worker_run(void *argument)
{
    cadre_unstable_worker *const worker = argument;
    cdr_mutex_lock(&worker->mutex);
    while (worker->waiting != 0 || !worker->stopping) {
        if (worker->waiting == 0) {
            cdr_condition_wait(&worker->posted, &worker->mutex);
            continue;
        }
        cdr_mutex_unlock(&worker->mutex);
        worker->work(worker->context);
        cdr_mutex_lock(&worker->mutex);
        worker->waiting--;
        cdr_condition_signal(&worker->done);
    }
    cdr_mutex_unlock(&worker->mutex);
}

static cadre_status addon_worker_start(cadre_unstable_worker *worker, cadre_error *error)
{
    CDR_TRY(cdr_mutex_create(&worker->mutex, error));
    CDR_TRY(cdr_condition_create(&worker->posted, error));
    CDR_TRY(cdr_condition_create(&worker->done, error));
    worker->thread.run = addon_worker_run;
    worker->thread.argument = worker;
    const int code = cdr_thread_start(&worker->thread);
    if (code != 0)
        return CDR_FAIL(error, CADRE_ERROR_THREAD, "cannot start a thread: system error %d", code);
    return CADRE_OK;
}

cadre_status cadre_unstable_worker_create(const cadre_allocator *allocator,
    void (*work)(void *context), void *context, cadre_unstable_worker **worker, cadre_error *error)
{
    *worker = NULL;
    cadre_unstable_worker *const made = CDR_NEW(allocator, cadre_unstable_worker, 1);
    if (!made)
        return CDR_NO_MEMORY(error, "starting a thread");
    made->allocator = *allocator;
    made->work = work;
    made->context = context;
    made->process = cdr_process_id();
    const cadre_status status = addon_worker_start(made, error);
    if (status == CADRE_OK)
        *worker = made;
    else
        cadre_unstable_worker_destroy(made);
    return status;
}

void cadre_unstable_worker_post(cadre_unstable_worker *worker)
{
    cdr_mutex_lock(&worker->mutex);
    worker->waiting++;
    cdr_mutex_unlock(&worker->mutex);
    cdr_condition_signal(&worker->posted);
}

uint32_t cadre_unstable_worker_wait(cadre_unstable_worker *worker, uint32_t most)
{
    cdr_mutex_lock(&worker->mutex);
    while (worker->waiting > most)
        cdr_condition_wait(&worker->done, &worker->mutex);
    const uint32_t waiting = worker->waiting;
    cdr_mutex_unlock(&worker->mutex);
    return waiting;
}

void cadre_unstable_worker_destroy(cadre_unstable_worker *worker)
{
    if (!worker)
        return;
    /* A forked child has no such thread, which may have held the mutex. */
    if (worker->process == cdr_process_id()) {
        if (worker->thread.made) {
            cdr_mutex_lock(&worker->mutex);
            worker->stopping = true;
            cdr_mutex_unlock(&worker->mutex);
            cdr_condition_signal(&worker->posted);
            cdr_thread_join(&worker->thread);
        }
        cdr_condition_destroy(&worker->done);
        cdr_condition_destroy(&worker->posted);
        cdr_mutex_destroy(&worker->mutex);
    }
    const cadre_allocator allocator = worker->allocator;
    CDR_DELETE(&allocator, worker, 1);
}
