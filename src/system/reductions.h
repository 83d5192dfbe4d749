/* Reductions. Each chunk has a part of its own, not each thread, and the parts are folded into the
 * global in chunk order. So a sum of floats rounds the same way at any thread count. */
#ifndef CDR_REDUCTIONS_H
#define CDR_REDUCTIONS_H

#include "system/provisional.h"

typedef struct cdr_reduction {
    const cadre_term *term; /* its functions may be rebound */
    uint32_t position;      /* among the system's terms */
    cdr_cell *global;
    size_t stride;    /* whole cache lines, since threads write neighbouring parts */
    cdr_buffer parts; /* one for each chunk */
} cdr_reduction;

typedef CDR_ARRAY(cdr_reduction) cdr_reductions;

cadre_status cdr_reductions_reserve(const cdr_reductions *reductions, uint32_t chunks,
    const cadre_allocator *allocator, cadre_error *error);

/* Starts a chunk's parts, and points its arguments at them. */
void cdr_reductions_start(const cdr_reductions *reductions, uint32_t chunk, cdr_lane *lane);

/* For a run whose prepare succeeded, even with no chunks. `lane` is any of its, once drained. */
void cdr_reductions_merge(const cdr_reductions *reductions, uint32_t chunks,
    const cdr_provisional *provisional, cdr_lane *lane, cdr_failure *failure);

#endif
