/* What a run reads of families. Each member's views, matches and changes are kept as for any
 * archetype, and this puts them behind one argument. */
#ifndef CDR_FAMILY_INPUTS_H
#define CDR_FAMILY_INPUTS_H

#include "query/cache.h"
#include "system/lane.h"
#include "system/tracking.h"

typedef struct cdr_member_views {
    cadre_impl_member *members;
    uint32_t count;
} cdr_member_views;

/* One member's share of a merged list: the matches of a query, or what a tracker found. */
typedef struct cdr_merged_source {
    uint32_t member;
    const cdr_query *query;
    const cadre_slots *list;
    uint64_t revision; /* of the query, when its matches were last copied */
    cdr_tracker *tracker;
} cdr_merged_source;

typedef struct cdr_merged {
    union {
        cadre_family_refs matches;
        cadre_family_changes changes;
    } shown;
    cdr_merged_source *sources;
    uint32_t count;
    uint32_t current;  /* how many sources, from the first, `bytes` may still hold */
    size_t value_size; /* of removed values; 0 for a tag */
    cdr_buffer bytes;
    cdr_slack slack;
} cdr_merged;

typedef struct cdr_family_inputs {
    const cadre_allocator *allocator;
    CDR_ARRAY(cdr_member_views) views;
    CDR_ARRAY(cdr_merged *) matches;
    CDR_ARRAY(cdr_merged *) changes;
} cdr_family_inputs;

/* Once the members' lists are up to date: merges the matches, and makes room for the changes. */
cadre_status cdr_family_inputs_refresh(const cdr_family_inputs *inputs, cadre_error *error);

/* Just before the first call, when the trackers have committed and the journals have started. */
void cdr_family_inputs_show(const cdr_family_inputs *inputs);

/* Between ticks, now and then: frees lists that are far too long. */
void cdr_family_inputs_relax(const cdr_family_inputs *inputs);

/* Frees what is not the arena's. */
void cdr_family_inputs_free(const cdr_family_inputs *inputs);

/* Writes a reference for each of a member's slots, of which 0 gives null. Returns their end. */
static inline cadre_family_ref *cdr_widen_slots(cadre_family_ref *refs, cadre_slots slots,
    uint32_t member)
{
    for (uint32_t i = 0; i < slots.count; i++)
        refs[i] = (cadre_family_ref){slots.items[i], slots.items[i] != 0 ? member : 0};
    return refs + slots.count;
}

#endif
