/* Threads on Windows. */
#include "base/thread.h"

#ifdef CDR_THREADS_WIN32

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <errno.h>
#include <process.h>
#include <windows.h>

cadre_status cdr_mutex_create(cdr_mutex *mutex, cadre_error *error)
{
    (void)error;
    InitializeSRWLock((SRWLOCK *)&mutex->os);
    return CADRE_OK;
}

void cdr_mutex_destroy(cdr_mutex *mutex)
{
    (void)mutex;
}

bool cdr_mutex_try(cdr_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)&mutex->os) != 0;
}

void cdr_mutex_wait(cdr_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)&mutex->os);
}

void cdr_mutex_unlock(cdr_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&mutex->os);
}

cadre_status cdr_condition_create(cdr_condition *condition, cadre_error *error)
{
    (void)error;
    InitializeConditionVariable((CONDITION_VARIABLE *)&condition->os);
    return CADRE_OK;
}

void cdr_condition_destroy(cdr_condition *condition)
{
    (void)condition;
}

void cdr_condition_wait(cdr_condition *condition, cdr_mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&condition->os, (SRWLOCK *)&mutex->os, INFINITE,
        0);
}

void cdr_condition_signal(cdr_condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)&condition->os);
}

static unsigned __stdcall thread_win32_main(void *argument)
{
    const cdr_thread *const thread = argument;
    thread->run(thread->argument);
    return 0;
}

int cdr_thread_start(cdr_thread *thread)
{
    thread->os = (HANDLE)_beginthreadex(NULL, 0, thread_win32_main, thread, 0, NULL);
    thread->made = thread->os != NULL;
    if (thread->made)
        return 0;
    return errno != 0 ? errno : EAGAIN;
}

void cdr_thread_join(cdr_thread *thread)
{
    if (!thread->made)
        return;
    WaitForSingleObject(thread->os, INFINITE);
    CloseHandle(thread->os);
}

uint64_t cdr_process_id(void)
{
    return GetCurrentProcessId();
}

#endif
