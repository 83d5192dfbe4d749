/* What a run reads that is worked out for it beforehand: matches, holders, changes and events.
 *
 * Changes and events are used up by being seen. So all that can fail comes first, in collect and
 * refresh, and only commit moves a shadow or a cursor: a run that cannot start misses nothing. */
#ifndef CDR_INPUTS_H
#define CDR_INPUTS_H

#include "index/spaces.h"
#include "query/cache.h"
#include "system/family_inputs.h"
#include "system/tracking.h"
#include "system/view.h"

/* A query, and the list that the system reads. */
typedef struct cdr_match_term {
    cdr_query *query;
    cadre_slots *list;
    /* The views of a table of MATCH_ACROSS, if inlined code may treat all of them as arrays. */
    cdr_view **arrays;
    uint32_t array_count;
} cdr_match_term;

typedef struct cdr_event_source {
    const cdr_cell *queue;
    uint32_t *cursor; /* how many events at the queue's front it has seen */
} cdr_event_source;

typedef struct cdr_event_reader {
    cdr_event_source main;
    cdr_event_source backlog; /* an observer's older events; else zero */
    cdr_buffer joined;        /* the bytes of both, which go on owning the values */
    cadre_events *events;
} cdr_event_reader;

typedef struct cdr_inputs {
    cdr_refs *refs;
    const cadre_allocator *allocator;
    CDR_ARRAY(cdr_match_term) matches;
    CDR_ARRAY(cdr_view *) holders;
    CDR_ARRAY(cadre_space *) spaces;
    CDR_ARRAY(struct cadre_index *) indexes;
    CDR_ARRAY(cdr_tracker *) trackers;
    CDR_ARRAY(cdr_event_reader) readers;
    cdr_family_inputs *families; /* NULL unless a term needs it */
} cdr_inputs;

static inline bool cdr_inputs_any(const cdr_inputs *inputs)
{
    return inputs->matches.count || inputs->holders.count || inputs->trackers.count ||
           inputs->readers.count || inputs->spaces.count || inputs->indexes.count;
}

/* Lists the events, and the changes, which may decide whether there is anything to visit. */
cadre_status cdr_inputs_collect(const cdr_inputs *inputs, cadre_error *error);

/* Brings matches, spaces, indexes and holders up to date, for a run that visits something. */
cadre_status cdr_inputs_refresh(const cdr_inputs *inputs, cadre_error *error);

/* One of these two follows collect. The second marks the changes and events as seen. */
void cdr_inputs_cancel(const cdr_inputs *inputs);
void cdr_inputs_commit(const cdr_inputs *inputs);

/* Marks all waiting events as seen. */
void cdr_inputs_skip_events(const cdr_inputs *inputs);

/* After the run: drops what it was shown of removed values, and the holders that it gathered. */
void cdr_inputs_release(const cdr_inputs *inputs, const cdr_lanes *lanes);

#endif
