/* What C11 does not offer everywhere. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdbool.h>

/* Seconds on a clock that never goes back. */
double platform_seconds(void);

bool platform_stderr_is_terminal(void);

#endif
