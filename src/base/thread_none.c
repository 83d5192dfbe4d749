/* A platform without threads: one core, and locks that nobody contends for. */
#include "base/thread.h"

#ifdef CDR_THREADS_NONE

#include "base/cores.h"

#include <errno.h>

cadre_status cdr_mutex_create(cdr_mutex *mutex, cadre_error *error)
{
    (void)mutex;
    (void)error;
    return CADRE_OK;
}

void cdr_mutex_destroy(cdr_mutex *mutex)
{
    (void)mutex;
}

bool cdr_mutex_try(cdr_mutex *mutex)
{
    (void)mutex;
    return true;
}

void cdr_mutex_wait(cdr_mutex *mutex)
{
    (void)mutex;
}

void cdr_mutex_unlock(cdr_mutex *mutex)
{
    (void)mutex;
}

cadre_status cdr_condition_create(cdr_condition *condition, cadre_error *error)
{
    (void)condition;
    (void)error;
    return CADRE_OK;
}

void cdr_condition_destroy(cdr_condition *condition)
{
    (void)condition;
}

void cdr_condition_wait(cdr_condition *condition, cdr_mutex *mutex)
{
    (void)condition;
    (void)mutex;
}

void cdr_condition_signal(cdr_condition *condition)
{
    (void)condition;
}

int cdr_thread_start(cdr_thread *thread)
{
    (void)thread;
    return ENOSYS;
}

void cdr_thread_join(cdr_thread *thread)
{
    (void)thread;
}

uint64_t cdr_process_id(void)
{
    return 0;
}

cdr_cores cdr_cores_find(void)
{
    return (cdr_cores){.count = 1, .inherited = 1};
}

#endif
