/* Which entity's body wrote each stretch of the logs. Two things follow from that: the ids of what
 * it creates, and the order in which the logs are applied, which is that of the visited ids.
 *
 * No record says who wrote it, so inlined code and broods are the same with ids and without. The
 * loop notes whom it visits, and calls in only after a body that lengthened the log. A creation's
 * number in its body is a count of the provisional references that the body has taken. */
#ifndef CDR_BODIES_H
#define CDR_BODIES_H

#include "base/keyed_sort.h"
#include "system/log.h"
#include "system/provisional.h"
#include "system/timing.h"

typedef struct cdr_bodies {
    const cdr_timing *timing; /* NULL unless it makes ids */
    bool ordered;             /* it visits entities that have ids */
    /* One body may hand a provisional reference to a later one, whose id may be lower. So all
     * creations come first, in the order of the visits. */
    bool creates_first;
    uint64_t key;            /* of the ids of the prepared run */
    CDR_ARRAY(cadre_id) ids; /* by provisional number */
    cdr_keyed_array line, spare;
    CDR_ARRAY(cdr_log_span) spans;
    cdr_slack slack;
} cdr_bodies;

/* Makes the ids for the provisional numbers that the running body has taken so far. */
void cdr_body_make_ids(cdr_lane *lane);

/* Ends the lane's body, if that wrote anything. */
static inline void cdr_body_end(cdr_lane *lane)
{
    if (lane->log.used != lane->issuer.body_begin)
        cadre_impl_end_body(&lane->chunk);
}

/* Makes the call that the lane holds, in which the callback visits entities of that archetype. */
void cdr_bodies_call(cdr_lane *lane, const cadre_system_desc *desc, uint64_t archetype);

/* Once no chunk runs, every body has ended and the births are blank: gives `provisional` its ids.
 * Without memory it gives false, and takes the births away. */
bool cdr_bodies_hand_ids(cdr_bodies *bodies, const cdr_lanes *lanes, cdr_provisional *provisional);

/* Then fills `spans` with the bodies of the chunks' spans, by id and among equals in the order of a
 * serial run. It stays empty if they lie in that order already, or if this gives false for lack of
 * memory. */
bool cdr_bodies_order(cdr_bodies *bodies, const cdr_lanes *lanes, const cdr_log_span *chunks,
    uint32_t count);

/* Once the logs are empty. */
void cdr_bodies_reset(cdr_bodies *bodies, const cdr_lanes *lanes);

/* Between ticks, now and then: frees what is far too large. */
void cdr_bodies_relax(cdr_bodies *bodies, const cdr_lanes *lanes);

/* Frees all but the lanes' share. It may be used again. */
void cdr_bodies_free(cdr_bodies *bodies, const cadre_allocator *allocator);

#endif
