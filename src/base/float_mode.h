/* A thread's floating-point mode: its rounding, flushing to zero and traps, without the flags that
 * record what has happened. On a processor that float_mode.c does not know, it is always 0. */
#ifndef CDR_FLOAT_MODE_H
#define CDR_FLOAT_MODE_H

#include "base/compiler.h"

typedef uint64_t cdr_float_mode;

cdr_float_mode cdr_float_mode_get(void);

/* Puts the calling thread in a mode that any thread has got. Returns the mode that it had. */
cdr_float_mode cdr_float_mode_swap(cdr_float_mode mode);

#endif
