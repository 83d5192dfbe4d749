/* Time, for profiles and for choosing who runs what. No result depends on it. */
#ifndef CDR_CLOCK_H
#define CDR_CLOCK_H

#include "base/compiler.h"

/* Nanoseconds from an arbitrary start. It never goes back. */
uint64_t cdr_nanoseconds(void);

#endif
