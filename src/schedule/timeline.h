/* A record of which thread ran which system when, and its export as a Chrome trace. */
#ifndef CDR_TIMELINE_H
#define CDR_TIMELINE_H

#include "schedule/plan.h"

typedef struct cdr_timeline cdr_timeline;

/* Room for `capacity` spans, or NULL. */
cdr_timeline *cdr_timeline_create(const cadre_allocator *allocator, uint32_t capacity);

/* A copy for another plan, or NULL. Spans go by their systems' names, or count as dropped. */
cdr_timeline *cdr_timeline_inherit(const cdr_timeline *former, const cdr_plan *former_plan,
    const cdr_plan *plan, const cadre_allocator *allocator);

/* NULL is accepted. */
void cdr_timeline_destroy(cdr_timeline *timeline);

/* From any thread, during a tick. The times are from cdr_nanoseconds. */
void cdr_timeline_add(cdr_timeline *timeline, uint32_t position, uint32_t lane, uint64_t start,
    uint64_t end);

/* Adds the span of a whole tick, once no other thread is adding. */
void cdr_timeline_add_tick(cdr_timeline *timeline, uint64_t start, uint64_t end);

/* False if the writer failed. */
bool cdr_timeline_export(const cdr_timeline *timeline, const cdr_plan *plan, uint32_t lanes,
    const cadre_writer *writer);

#endif
