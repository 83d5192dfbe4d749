/* When to return a buffer that is empty between runs, but keeps its room for the next.
 *
 * Its owner notes what each run needs, and asks now and then. A buffer that stayed under a quarter
 * full since it last asked is freed. If the need then comes back, the next wait is twice as long,
 * so that work with any period soon keeps its room. */
#ifndef CDR_SLACK_H
#define CDR_SLACK_H

#include "base/compiler.h"

/* No smaller buffer is freed. */
#define CDR_SLACK_KEPT_BYTES 4096U

/* The most times that a buffer is spared. */
#define CDR_SLACK_MAX_PATIENCE 63U

/* It starts zeroed. */
typedef struct cdr_slack {
    size_t peak;     /* the most bytes needed since the last question */
    size_t returned; /* the capacity when it was last freed, until it grows that large again */
    uint32_t calm;   /* how many times in a row it was spared */
    uint32_t patience;
} cdr_slack;

static inline void cdr_slack_note(cdr_slack *slack, size_t bytes)
{
    slack->peak = CDR_MAX(slack->peak, bytes);
}

/* Whether the owner should now free its `capacity` bytes. */
static inline bool cdr_slack_is_due(cdr_slack *slack, size_t capacity)
{
    const size_t needed = slack->peak;
    slack->peak = 0;
    if (slack->returned != 0 && capacity > slack->returned / 4) {
        slack->patience = CDR_MIN(slack->patience * 2 + 1, CDR_SLACK_MAX_PATIENCE);
        slack->returned = 0;
    }
    if (capacity <= CDR_SLACK_KEPT_BYTES || needed > capacity / 4) {
        slack->calm = 0;
        return false;
    }
    if (slack->calm++ < slack->patience)
        return false;
    slack->calm = 0;
    slack->returned = capacity;
    return true;
}

#endif
