#ifndef _WIN32
#define _POSIX_C_SOURCE 200809L /* NOLINT(*reserved-identifier,cert-dcl*) */
#endif

#include "platform.h"

#ifdef _WIN32

#include <io.h>
#include <windows.h>

double platform_seconds(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

bool platform_stderr_is_terminal(void)
{
    return _isatty(2) != 0;
}

#else

#include <time.h>
#include <unistd.h>

double platform_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool platform_stderr_is_terminal(void)
{
    return isatty(STDERR_FILENO) != 0;
}

#endif
