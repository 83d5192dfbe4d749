/* Provisional references: what a creation gives while its system still runs.
 *
 * The entity's slot cannot be known then. It depends on how many creations come before it in chunk
 * order, and earlier chunks may not have run yet. So the creation gets a number above every slot,
 * which no lookup finds. When the logs are applied, each number's slot is noted as its birth, and
 * the number is replaced wherever the system could have put it: in commands, events and the parts
 * of reductions by cdr_provisional_settle, and in rows and cells by their check.
 *
 * Which creation gets which number depends on how chunks fell to lanes. So a number never reaches
 * the world's state or a message, and is good for one run only. */
#ifndef CDR_PROVISIONAL_H
#define CDR_PROVISIONAL_H

#include "refs/check.h"
#include "system/lane.h"

/* Lanes take numbers in batches, so that they rarely meet or leave inlined code. A number that
 * goes unused costs memory, so the batches grow with the run. */
#define CDR_PROVISIONAL_BATCH 64U
#define CDR_PROVISIONAL_MAX_BATCH 1024U

/* Leaves room for every lane to overshoot by one batch. */
#define CDR_MAX_PROVISIONAL (CADRE_MAX_SLOTS - 2 * CADRE_MAX_THREADS * CDR_PROVISIONAL_MAX_BATCH)

/* Those of one run. */
typedef struct cdr_provisional {
    uint32_t taken;                     /* atomic while chunks run */
    CDR_ARRAY(struct cdr_birth) births; /* by number, from when the logs are applied */
    const cadre_id *ids;                /* likewise, if the system makes ids */
    cdr_slack slack;                    /* of those */
} cdr_provisional;

static inline cdr_births cdr_provisional_births(const cdr_provisional *provisional)
{
    return (cdr_births){provisional->births.items, provisional->births.count};
}

/* Gives a lane that has used up its numbers another batch. */
cadre_status cdr_provisional_take(cdr_provisional *provisional, cdr_lane *lane, const char *site);

/* Once no chunk runs: makes a blank birth for each number taken, or none if it gives false.
 * The lanes' numbers start again. */
bool cdr_provisional_close(cdr_provisional *provisional, const cdr_lanes *lanes,
    const cadre_allocator *allocator);

/* Replaces the provisional references in a value by the slots that they became, or by null.
 * Returns false if any became null. */
bool cdr_provisional_settle(const cdr_provisional *provisional, const cdr_links *links,
    void *value);

#endif
