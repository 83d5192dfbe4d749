/* Threads, locks and condition variables, over POSIX, Win32 or nothing. */
#ifndef CDR_THREAD_H
#define CDR_THREAD_H

#include "base/error.h"

#if defined(CADRE_NO_THREADS) || (defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__))
#define CDR_THREADS_NONE
typedef char cdr_os_thread, cdr_os_mutex, cdr_os_condition;
#elif defined(_WIN32)
#define CDR_THREADS_WIN32
/* A HANDLE, an SRWLOCK and a CONDITION_VARIABLE are each one pointer. */
typedef void *cdr_os_thread, *cdr_os_mutex, *cdr_os_condition;
#else
#define CDR_THREADS_POSIX
#include <pthread.h>
typedef pthread_t cdr_os_thread;
typedef pthread_mutex_t cdr_os_mutex;
typedef pthread_cond_t cdr_os_condition;
#endif

/* None of these three may move while in use. Destroying a zeroed one does nothing. */
typedef struct cdr_mutex {
    cdr_os_mutex os;
    bool made;
} cdr_mutex;

typedef struct cdr_condition {
    cdr_os_condition os;
    bool made;
} cdr_condition;

typedef struct cdr_thread {
    cdr_os_thread os;
    void (*run)(void *argument);
    void *argument;
    bool made;
} cdr_thread;

cadre_status cdr_mutex_create(cdr_mutex *mutex, cadre_error *error);
void cdr_mutex_destroy(cdr_mutex *mutex);
bool cdr_mutex_try(cdr_mutex *mutex);
void cdr_mutex_wait(cdr_mutex *mutex);
void cdr_mutex_unlock(cdr_mutex *mutex);

cadre_status cdr_condition_create(cdr_condition *condition, cadre_error *error);
void cdr_condition_destroy(cdr_condition *condition);

/* May return without a signal. */
void cdr_condition_wait(cdr_condition *condition, cdr_mutex *mutex);
void cdr_condition_signal(cdr_condition *condition);

/* Calls `thread->run` on a new thread, which takes none of the signals that are sent to the
 * process. Returns 0, or the system's error number. */
int cdr_thread_start(cdr_thread *thread);
void cdr_thread_join(cdr_thread *thread);

/* Differs between a process and the child that it forks. */
uint64_t cdr_process_id(void);

/* Takes a mutex, trying for a moment before it sleeps: sections are far shorter than a sleep. */
void cdr_mutex_lock(cdr_mutex *mutex);

/* Watches an atomic counter for about as long as sleeping and being woken would take. Returns
 * whether it moved on from `seen`. */
bool cdr_spin_while(const uint32_t *counter, uint32_t seen);

#endif
