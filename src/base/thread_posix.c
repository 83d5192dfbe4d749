/* Threads on POSIX systems. */
#if (defined(__linux__) || defined(__EMSCRIPTEN__)) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE /* NOLINT(*reserved*,cert-dcl*): for signal masks */
#endif

#include "base/thread.h"

#ifdef CDR_THREADS_POSIX

#include <signal.h>
#include <unistd.h>

/* A system may run on any thread, and some C libraries give new ones as little as 128 KiB. */
#define THREAD_LEAST_STACK ((size_t)1 << 20)

cadre_status cdr_mutex_create(cdr_mutex *mutex, cadre_error *error)
{
    const int code = pthread_mutex_init(&mutex->os, NULL);
    mutex->made = code == 0;
    if (code != 0)
        return CDR_FAIL(error, CADRE_ERROR_THREAD, "cannot make a mutex: system error %d", code);
    return CADRE_OK;
}

void cdr_mutex_destroy(cdr_mutex *mutex)
{
    if (mutex->made)
        pthread_mutex_destroy(&mutex->os);
}

bool cdr_mutex_try(cdr_mutex *mutex)
{
    return pthread_mutex_trylock(&mutex->os) == 0;
}

void cdr_mutex_wait(cdr_mutex *mutex)
{
    pthread_mutex_lock(&mutex->os);
}

void cdr_mutex_unlock(cdr_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->os);
}

cadre_status cdr_condition_create(cdr_condition *condition, cadre_error *error)
{
    const int code = pthread_cond_init(&condition->os, NULL);
    condition->made = code == 0;
    if (code != 0)
        return CDR_FAIL(error, CADRE_ERROR_THREAD,
            "cannot make a condition variable: system error %d", code);
    return CADRE_OK;
}

void cdr_condition_destroy(cdr_condition *condition)
{
    if (condition->made)
        pthread_cond_destroy(&condition->os);
}

void cdr_condition_wait(cdr_condition *condition, cdr_mutex *mutex)
{
    pthread_cond_wait(&condition->os, &mutex->os); /* NOLINT(*spuriously*,cert-con*) */
}

void cdr_condition_signal(cdr_condition *condition)
{
    pthread_cond_signal(&condition->os);
}

static void *thread_posix_main(void *argument)
{
    const cdr_thread *const thread = argument;
    thread->run(thread->argument);
    return NULL;
}

/* A thread is born with its maker's signal mask, so there is no moment at which it takes one. */
static int thread_posix_create(cdr_thread *thread, const pthread_attr_t *attributes)
{
    /* Crash handlers, debuggers and profilers need these on the thread that caused them. */
    static const int own_signals[] = {
        SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP, SIGVTALRM};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof own_signals / sizeof *own_signals; i++)
        sigdelset(&blocked, own_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const int code = pthread_create(&thread->os, attributes, thread_posix_main, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

int cdr_thread_start(cdr_thread *thread)
{
    pthread_attr_t attributes;
    int code = pthread_attr_init(&attributes);
    if (code != 0)
        return code;
    size_t stack = 0;
    if (pthread_attr_getstacksize(&attributes, &stack) == 0 && stack < THREAD_LEAST_STACK)
        code = pthread_attr_setstacksize(&attributes, THREAD_LEAST_STACK);
    if (code == 0)
        code = thread_posix_create(thread, &attributes);
    pthread_attr_destroy(&attributes);
    thread->made = code == 0;
    return code;
}

void cdr_thread_join(cdr_thread *thread)
{
    if (thread->made)
        pthread_join(thread->os, NULL);
}

uint64_t cdr_process_id(void)
{
    return (uint64_t)getpid();
}

#endif
