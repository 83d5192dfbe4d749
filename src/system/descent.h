/* The order of a system that visits parents first: by depth, then by member, then by slot.
 *
 * That follows from the state alone, so keeping it between runs decides nothing. The copies of the
 * parents say which changed, the forest whose depths those changed, and just those are moved in the
 * list. Depths count every ancestor, visited or not.
 *
 * Entities of one depth do not wait for one another. So a wide level is cut into chunks, which make
 * one *stage*, and narrow levels in a row are one chunk and one stage. */
#ifndef CDR_DESCENT_H
#define CDR_DESCENT_H

#include "query/query.h"
#include "system/levels.h"
#include "system/targets.h"

typedef struct cdr_descent_member {
    cdr_targets parents;
    /* What the run visits, and a number that changes when that may; NULL if it never visits any. */
    const cdr_matches *matches;
    const uint64_t *revision;
    uint64_t seen_revision;
    uint32_t visited; /* its number among the members of a family that can match */
} cdr_descent_member;

/* A stretch of the list, of one member. */
typedef struct cdr_descent_call {
    uint32_t member, start, count;
    /* Its slots are consecutive, and of one depth: so no row that it writes is a parent of another,
     * and a loop may take its arguments as `restrict`. */
    bool run;
} cdr_descent_call;

typedef struct cdr_descent_chunk {
    uint32_t first_call, end_call;
    uint32_t stage_end, stage_rows; /* the chunk after its stage, and the entities in that stage */
} cdr_descent_chunk;

typedef struct cdr_descent {
    cdr_descent_member *members;
    const cdr_kernels *kernels;
    uint32_t grain;
    cdr_levels levels; /* it has the allocator, and the count of members */
    cdr_forest forest;
    uint64_t *listed, *wanted; /* a bit for each node that is in the list; scratch like it */
    CDR_ARRAY(cdr_descent_call) calls;
    CDR_ARRAY(cdr_descent_chunk) chunks;
    cdr_slot_array changed; /* scratch */
    cdr_slack slack;        /* of all the scratch */
} cdr_descent;

/* Brings the list and its chunks up to date with the parents and the matches. CADRE_ERROR_CYCLE if
 * a match is its own ancestor, or has one that is. After a failure the next update starts over. */
cadre_status cdr_descent_update(cdr_descent *descent, cadre_error *error);

/* Between ticks, now and then: returns the scratch that updates have long not needed. */
void cdr_descent_relax(cdr_descent *descent);

bool cdr_descent_is_sound(const cdr_descent *descent);

/* Frees what updates allocated. */
void cdr_descent_clear(cdr_descent *descent);

#endif
