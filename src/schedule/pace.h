/* Whether a world with threads runs its next tick alone, as a plain loop, or shares it.
 *
 * What sharing costs depends on the machine, on whether the helpers slept, and above all on how
 * much data moves between cores, which no count predicts. So only very small and very large ticks
 * go by rule. For those between, a *trial* now and then times a few ticks each way. */
#ifndef CDR_PACE_H
#define CDR_PACE_H

#include "base/compiler.h"

/* About what it costs to wake a thread and move its data, in nanoseconds. Less work than this is
 * not worth a helper. */
#define CDR_HELPER_WORTH 20000U

/* All times are in nanoseconds. */
typedef struct cdr_pace {
    bool alone;        /* the way of the next tick */
    uint32_t step;     /* the timed ticks of the present trial, plus 1; 0 if there is none */
    uint32_t wait;     /* ticks until the next */
    uint32_t calm;     /* ticks for which none may begin, since one was large */
    uint32_t patience; /* the wait after the latest trial, if that was given up; else 0 */
    uint32_t jitter;   /* a random state */
    uint64_t overhead; /* what going through the plan adds to a tick, with a margin */
    uint64_t recent;   /* a running mean of ticks */
    uint64_t tried;    /* the mean of the way that won the last trial */
    uint64_t sums[2], longest[2]; /* of the trial, by `alone` */
} cdr_pace;

/* The first tick is shared. */
cdr_pace cdr_pace_start(uint32_t systems);

/* Takes the time of a tick that went the way of `alone`, and the `work` in it: what one thread
 * would need, at most. Returns how many ticks may run alone and untimed before the next that is
 * timed. */
uint32_t cdr_pace_note(cdr_pace *pace, uint64_t elapsed, uint64_t work);

#endif
