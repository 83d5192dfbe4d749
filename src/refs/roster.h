/* What reaping knows of the members of a family. Fields with the same members share it, and it is
 * worked out once in a step, so a sweep does not pay for the size of its family. */
#ifndef CDR_ROSTER_H
#define CDR_ROSTER_H

#include "refs/internal.h"

typedef struct cdr_roster {
    const cdr_link *lead; /* of the first such field */
    struct cdr_roster *next;
    uint64_t step;           /* of reaping, for which the rest holds */
    uint64_t targets, fresh; /* as cdr_sweep_prepare takes them, for all the deleting entities */
    uint32_t dying_count;
    uint16_t dying[CADRE_MAX_MEMBERS]; /* the members whose `blocks` are not empty */
    /* By member, the deleting slots. A null reference is looked up too, and its member may be any
     * number. So there are `mask` + 1, a power of two, and each has a bit for slot 0. */
    uint32_t mask;
    const uint64_t *deleting[];
} cdr_roster;

/* Finds or makes the roster of a field of family references. NULL without memory. */
cdr_roster *cdr_roster_of(cdr_refs *refs, const cdr_link *lead);
void cdr_rosters_free(cdr_refs *refs);

/* Brings it up to date for the present step, in which no table grows. */
const cdr_roster *cdr_roster_call(const cdr_refs *refs, cdr_roster *roster);

#endif
