#include "system/provisional.h"

cadre_status cdr_provisional_take(cdr_provisional *provisional, cdr_lane *lane, const char *site)
{
    if (cdr_atomic_load32(&provisional->taken) >= CDR_MAX_PROVISIONAL)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_LIMIT,
            "too many creations in one run of a system");
    lane->next_number = cdr_atomic_add32(&provisional->taken, CDR_PROVISIONAL_BATCH);
    lane->end_number = lane->next_number + CDR_PROVISIONAL_BATCH;
    return CADRE_OK;
}

bool cdr_provisional_close(cdr_provisional *provisional, const cadre_allocator *allocator)
{
    const uint32_t count = provisional->taken;
    provisional->taken = 0;
    if (count == 0)
        return true;
    if (!CDR_RESERVE(allocator, &provisional->births, count))
        return false;
    memset(provisional->births.items, 0, count * sizeof *provisional->births.items);
    provisional->births.count = count;
    return true;
}

typedef struct provisional_settling {
    cdr_births births;
    bool complete;
} provisional_settling;

static void provisional_settle_one(void *context, const cdr_link *link, uint32_t *slot)
{
    provisional_settling *const settling = context;
    if (!cdr_is_provisional(*slot))
        return;
    *slot = cdr_births_resolve(&settling->births, link->target, *slot);
    if (*slot == 0)
        settling->complete = false;
}

bool cdr_provisional_settle(const cdr_provisional *provisional, const cdr_links *links, void *value)
{
    provisional_settling settling = {cdr_provisional_births(provisional), true};
    /* A trace hook that misreports fails the check that follows. */
    (void)cdr_links_each(links, value, provisional_settle_one, &settling);
    return settling.complete;
}
