#include "refs/roster.h"

static size_t roster_size(uint32_t mask)
{
    return sizeof(cdr_roster) + ((size_t)mask + 1) * sizeof(const uint64_t *);
}

static bool roster_has_members_of(const cdr_roster *roster, const cdr_link *lead)
{
    bool same = roster->lead->members == lead->members;
    for (uint32_t i = 0; same && i < lead->members; i++)
        same = roster->lead[i].target == lead[i].target;
    return same;
}

cdr_roster *cdr_roster_of(cdr_refs *refs, const cdr_link *lead)
{
    for (cdr_roster *known = refs->rosters; known; known = known->next) {
        if (roster_has_members_of(known, lead))
            return known;
    }
    uint32_t mask = 0;
    while (mask < lead->members - 1)
        mask = 2 * mask + 1;
    cdr_roster *const roster =
        cdr_allocate_zeroed(&refs->store->allocator, roster_size(mask), CDR_ALIGNMENT);
    if (!roster)
        return NULL;
    roster->lead = lead;
    roster->mask = mask;
    roster->next = refs->rosters;
    return refs->rosters = roster;
}

void cdr_rosters_free(cdr_refs *refs)
{
    while (refs->rosters) {
        cdr_roster *const roster = refs->rosters;
        refs->rosters = roster->next;
        cdr_release(&refs->store->allocator, roster, roster_size(roster->mask), CDR_ALIGNMENT);
    }
}

const cdr_roster *cdr_roster_call(const cdr_refs *refs, cdr_roster *roster)
{
    static const uint64_t nobody = 0;
    if (roster->step == refs->step)
        return roster;
    roster->step = refs->step;
    roster->targets = roster->fresh = roster->dying_count = 0;
    for (uint32_t i = 0; i <= roster->mask; i++) {
        roster->deleting[i] = &nobody;
        if (i >= roster->lead->members)
            continue;
        const cdr_table_state *const state = &refs->tables[roster->lead[i].target];
        if (state->table->capacity != 0)
            roster->deleting[i] = state->table->deleting->head.present;
        roster->targets += state->table->deleting_count;
        roster->fresh += cdr_fresh_count(state);
        if (state->blocks.count != 0)
            roster->dying[roster->dying_count++] = (uint16_t)i;
    }
    return roster;
}
