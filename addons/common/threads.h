/* A thread of an add-on's own, and a lock with a condition. Include this first: it chooses what the
 * system's headers declare. */
#ifndef CADRE_COMMON_THREADS_H
#define CADRE_COMMON_THREADS_H

#if !defined(_WIN32) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE /* NOLINT: the C library's name */
#endif

#include <stdbool.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <pthread.h>
#include <signal.h>
#endif

/* It may not move while it runs. A zeroed one can be joined. */
typedef struct worker_thread {
#ifdef _WIN32
    HANDLE os;
#else
    pthread_t os;
#endif
    void (*run)(void *argument);
    void *argument;
    bool running;
} worker_thread;

#ifdef _WIN32

typedef struct thread_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
} thread_monitor;

static inline DWORD WINAPI worker_main(void *argument)
{
    const worker_thread *const thread = argument;
    thread->run(thread->argument);
    return 0;
}

static inline bool worker_start(worker_thread *thread, void (*run)(void *), void *argument)
{
    *thread = (worker_thread){.run = run, .argument = argument};
    thread->os = CreateThread(NULL, 0, worker_main, thread, 0, NULL);
    return thread->running = thread->os != NULL;
}

static inline void worker_join(worker_thread *thread)
{
    if (thread->running) {
        WaitForSingleObject(thread->os, INFINITE);
        CloseHandle(thread->os);
    }
    thread->running = false;
}

static inline bool monitor_create(thread_monitor *monitor)
{
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->condition);
    return true;
}

static inline void monitor_destroy(thread_monitor *monitor)
{
    (void)monitor;
}

static inline void monitor_enter(thread_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

static inline void monitor_leave(thread_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

static inline void monitor_wait(thread_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

static inline void monitor_wake(thread_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->condition);
}

#else

typedef struct thread_monitor {
    pthread_mutex_t lock;
    pthread_cond_t condition;
} thread_monitor;

static inline void *worker_main(void *argument)
{
    const worker_thread *const thread = argument;
    thread->run(thread->argument);
    return NULL;
}

/* The thread takes none of the signals that are sent to the process. */
static inline bool worker_start(worker_thread *thread, void (*run)(void *), void *argument)
{
    *thread = (worker_thread){.run = run, .argument = argument};
    sigset_t all, own;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &own);
    thread->running = pthread_create(&thread->os, NULL, worker_main, thread) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &own, NULL);
    return thread->running;
}

static inline void worker_join(worker_thread *thread)
{
    if (thread->running)
        (void)pthread_join(thread->os, NULL);
    thread->running = false;
}

static inline bool monitor_create(thread_monitor *monitor)
{
    if (pthread_mutex_init(&monitor->lock, NULL) != 0)
        return false;
    if (pthread_cond_init(&monitor->condition, NULL) == 0)
        return true;
    (void)pthread_mutex_destroy(&monitor->lock);
    return false;
}

static inline void monitor_destroy(thread_monitor *monitor)
{
    (void)pthread_cond_destroy(&monitor->condition);
    (void)pthread_mutex_destroy(&monitor->lock);
}

static inline void monitor_enter(thread_monitor *monitor)
{
    (void)pthread_mutex_lock(&monitor->lock);
}

static inline void monitor_leave(thread_monitor *monitor)
{
    (void)pthread_mutex_unlock(&monitor->lock);
}

/* May return without a wake. */
static inline void monitor_wait(thread_monitor *monitor)
{
    (void)pthread_cond_wait(&monitor->condition, &monitor->lock);
}

static inline void monitor_wake(thread_monitor *monitor)
{
    (void)pthread_cond_broadcast(&monitor->condition);
}

#endif

#endif
