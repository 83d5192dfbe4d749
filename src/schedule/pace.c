#include "schedule/pace.h"

#define PACE_OVERHEAD 400U /* for each system */

/* A trial times the present way, lets the other warm the caches and wake the helpers, and times
 * that. The longest tick of each is left out, since it may have been interrupted. */
#define PACE_TIMED 7U
#define PACE_WARMING 3U

/* The next trial waits until what this one lost is no more than one part in PACE_THRIFT. One that
 * changed the way is checked soon, since it may have been misled. */
#define PACE_THRIFT 200U
#define PACE_MIN_WAIT 64U
#define PACE_MAX_WAIT 4096U

/* A tick with more work is shared, since running it alone would be a hitch. But moving data between
 * cores can multiply a shared tick's work, so up to PACE_DOUBT times as much is still tried. */
#define PACE_LARGE UINT64_C(2000000)
#define PACE_DOUBT 4U

/* Each trial that is given up makes the next wait this many times as long. */
#define PACE_BACKOFF 8U

/* So that work which is large only in every few ticks finds the helpers ready. */
#define PACE_CALM 32U

cdr_pace cdr_pace_start(uint32_t systems)
{
    return (cdr_pace){.overhead = (uint64_t)systems * PACE_OVERHEAD};
}

static uint64_t pace_mean(const cdr_pace *pace, bool alone)
{
    return (pace->sums[alone] - pace->longest[alone]) / (PACE_TIMED - 1);
}

static void pace_decide(cdr_pace *pace)
{
    const bool challenger = pace->alone;
    const uint64_t alone = pace_mean(pace, true), shared = pace_mean(pace, false);
    /* Sharing must win clearly: it takes another core, and the host pays later to fetch the data.
     */
    pace->alone = shared + shared / 8 >= alone;
    pace->recent = pace->tried = pace->alone ? alone : shared;
    const uint64_t lost =
        (CDR_MAX(alone, shared) - pace->tried + CDR_HELPER_WORTH / 4) * (PACE_TIMED + PACE_WARMING);
    const uint64_t wait = pace->alone == challenger ? 0 : lost * PACE_THRIFT / (pace->tried + 1);
    pace->wait = (uint32_t)CDR_MIN(PACE_MIN_WAIT + wait, PACE_MAX_WAIT);
    pace->step = pace->patience = 0;
}

static void pace_try(cdr_pace *pace, uint64_t elapsed)
{
    const uint32_t step = pace->step++;
    if (step <= PACE_TIMED || step > PACE_TIMED + PACE_WARMING) {
        pace->sums[pace->alone] += elapsed;
        pace->longest[pace->alone] = CDR_MAX(pace->longest[pace->alone], elapsed);
    }
    if (step == PACE_TIMED)
        pace->alone = !pace->alone;
    else if (step == 2 * PACE_TIMED + PACE_WARMING)
        pace_decide(pace);
}

static bool pace_trial_is_due(const cdr_pace *pace)
{
    return pace->calm == 0 &&
           (pace->wait == 0 || pace->recent / 2 > pace->tried || pace->recent < pace->tried / 2);
}

static bool pace_is_challenging(const cdr_pace *pace)
{
    return pace->step > PACE_TIMED;
}

static bool pace_is_large(const cdr_pace *pace, uint64_t elapsed, uint64_t work)
{
    if (work <= PACE_LARGE + pace->overhead)
        return false;
    if (pace->alone)
        return elapsed > (pace_is_challenging(pace) ? pace_mean(pace, false) : 2 * pace->tried);
    /* A challenger's rival has just been timed, which says more than its own work does. */
    return !pace_is_challenging(pace) &&
           (work > PACE_DOUBT * CDR_MIN(PACE_LARGE + pace->overhead, elapsed) ||
               elapsed > 2 * pace->recent);
}

static void pace_share_large(cdr_pace *pace)
{
    if (pace_is_challenging(pace)) {
        const uint64_t longer = CDR_MAX((uint64_t)pace->patience * PACE_BACKOFF, PACE_MIN_WAIT);
        pace->wait = pace->patience = (uint32_t)CDR_MIN(longer, UINT32_MAX);
        pace->recent = pace->tried = pace_mean(pace, false);
    } else if (pace->alone) {
        pace->wait = 0;
    }
    pace->alone = false;
    pace->calm = PACE_CALM;
    pace->step = 0;
}

uint32_t cdr_pace_note(cdr_pace *pace, uint64_t elapsed, uint64_t work)
{
    pace->recent = pace->recent - pace->recent / 8 + elapsed / 8;
    if (pace_is_large(pace, elapsed, work)) {
        pace_share_large(pace);
    } else if (work < CDR_HELPER_WORTH + pace->overhead && (pace->alone || pace->step == 0)) {
        pace->alone = true;
        pace->tried = elapsed;
        pace->step = pace->calm = 0;
    } else if (pace->step != 0) {
        pace_try(pace, elapsed);
    } else if (pace_trial_is_due(pace)) {
        pace->step = 1;
        pace->sums[0] = pace->sums[1] = pace->longest[0] = pace->longest[1] = 0;
    }
    /* The gap to the next timed tick varies, so that work which comes every nth tick is found. */
    pace->jitter = pace->jitter * 1664525U + 1013904223U;
    const uint32_t untimed = pace->alone && pace->step == 0 ? 4 + (pace->jitter >> 29) : 0;
    pace->wait -= CDR_MIN(pace->wait, untimed + 1);
    pace->calm -= pace->calm != 0;
    return untimed;
}
