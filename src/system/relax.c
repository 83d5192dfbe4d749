#include "system/relax.h"

#include "system/descent.h"
#include "system/members.h"
#include "system/shuffled.h"

#define RELAX_BYTES(array, count) ((size_t)(count) * sizeof *(array).items)

static void relax_commands(cdr_provisional *provisional, const cdr_lanes *lanes,
    const cadre_allocator *allocator)
{
    for (uint32_t i = 0; i < lanes->count; i++) {
        cdr_lane *const lane = lanes->items[i];
        if (cdr_slack_is_due(&lane->slack, lane->log.capacity))
            cdr_buffer_free(&lane->log, allocator);
        cdr_gathered_relax(lane->gathered);
    }
    if (cdr_slack_is_due(&provisional->slack,
            RELAX_BYTES(provisional->births, provisional->births.capacity)))
        CDR_ARRAY_FREE(allocator, &provisional->births);
}

/* The buffers that prepare fills. So that a run need note nothing, the last one stands for all: if
 * it was unusually small, they grow again and are then spared for longer. */
static bool relax_prepared_is_due(cdr_bound *bound, cdr_slack *slack)
{
    const cdr_chunks *const chunks = &bound->chunks;
    size_t capacity = RELAX_BYTES(chunks->tested, chunks->tested.capacity) +
                      RELAX_BYTES(bound->commands.spans, bound->commands.spans.capacity);
    size_t needed =
        RELAX_BYTES(chunks->tested, CDR_MIN(chunks->matches.count, chunks->tested.capacity)) +
        RELAX_BYTES(bound->commands.spans, CDR_MIN(chunks->count, bound->commands.spans.capacity));
    for (uint32_t i = 0; i < bound->reductions.count; i++) {
        const cdr_reduction *const reduction = &bound->reductions.items[i];
        capacity += reduction->parts.capacity;
        needed += chunks->count * reduction->stride;
    }
    for (uint32_t i = 0; i < bound->inputs.readers.count; i++) {
        cdr_buffer *const joined = &bound->inputs.readers.items[i].joined;
        capacity += joined->capacity;
        needed += joined->used;
        joined->used = 0;
    }
    cdr_slack_note(slack, needed);
    return cdr_slack_is_due(slack, capacity);
}

bool cdr_bound_relax(cdr_bound *bound, const cdr_lanes *lanes, cdr_slack *slack)
{
    const cadre_allocator *const allocator = &bound->writes.store->allocator;
    relax_commands(&bound->commands.provisional, lanes, allocator);
    for (uint32_t i = 0; i < bound->inputs.trackers.count; i++)
        cdr_tracker_relax(bound->inputs.trackers.items[i]);
    if (bound->chunks.members)
        cdr_members_relax(bound->chunks.members, allocator);
    if (bound->inputs.families)
        cdr_family_inputs_relax(bound->inputs.families);
    if (bound->contention)
        cdr_contention_release(bound->contention, false);
    if (bound->chunks.descent)
        cdr_descent_relax(bound->chunks.descent);
    if (bound->chunks.shuffled)
        cdr_shuffled_relax(bound->chunks.shuffled);
    if (bound->commands.bodies)
        cdr_bodies_relax(bound->commands.bodies, lanes);
    if (!relax_prepared_is_due(bound, slack))
        return false;
    CDR_ARRAY_FREE(allocator, &bound->chunks.tested);
    CDR_ARRAY_FREE(allocator, &bound->commands.spans);
    for (uint32_t i = 0; i < bound->reductions.count; i++)
        cdr_buffer_free(&bound->reductions.items[i].parts, allocator);
    for (uint32_t i = 0; i < bound->inputs.readers.count; i++)
        cdr_buffer_free(&bound->inputs.readers.items[i].joined, allocator);
    return true;
}
