#include "system/members.h"

#include "base/sorted.h"

cadre_status cdr_members_cut(cdr_chunks *whole, cadre_error *error)
{
    const cdr_members *const members = whole->members;
    uint64_t rows = 0;
    whole->count = 0;
    for (cdr_member *member = members->items; member < members->items + members->count; member++) {
        CDR_TRY(cdr_chunks_cut(&member->chunks, error));
        member->first_chunk = whole->count;
        whole->count += member->chunks.count;
        rows += member->chunks.matches.count;
    }
    /* Threads count on past the last chunk. */
    if (rows > CADRE_MAX_SLOTS)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT,
            "more entities of its family match than the limit of %lu",
            (unsigned long)CADRE_MAX_SLOTS);
    whole->matches.count = (uint32_t)rows;
    return CADRE_OK;
}

uint32_t cdr_members_join(cdr_chunks *whole)
{
    const cdr_members *const members = whole->members;
    whole->count = 0;
    for (cdr_member *member = members->items; member < members->items + members->count; member++) {
        member->first_chunk = whole->count;
        whole->count += cdr_chunks_join(&member->chunks);
    }
    return whole->count;
}

static uint64_t members_first_chunk(const void *members, uint32_t index)
{
    return ((const cdr_member *)members)[index].first_chunk;
}

void cdr_members_run(const cdr_members *members, uint32_t chunk, cdr_lane *lane)
{
    /* The last that starts at or before it; one without matches starts where the next does. */
    const uint32_t index =
        cdr_search(members->items, members->count, chunk + 1ULL, members_first_chunk) - 1;
    cdr_chunks_run(cdr_members_enter(members, index, lane),
        chunk - members->items[index].first_chunk, lane);
}

void cdr_members_relax(const cdr_members *members, const cadre_allocator *allocator)
{
    for (cdr_member *member = members->items; member < members->items + members->count; member++) {
        cdr_slot_array *const tested = &member->chunks.tested;
        cdr_slack_note(&member->slack, member->chunks.matches.count * sizeof *tested->items);
        if (cdr_slack_is_due(&member->slack, tested->capacity * sizeof *tested->items))
            CDR_ARRAY_FREE(allocator, tested);
    }
}
