#include "system/provisional.h"

#include "system/bodies.h"

cadre_status cdr_provisional_take(cdr_provisional *provisional, cdr_lane *lane, const char *site)
{
    const uint32_t taken = cdr_atomic_load32(&provisional->taken);
    if (taken >= CDR_MAX_PROVISIONAL)
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_LIMIT,
            "too many creations in one run of a system");
    const uint32_t batch =
        CDR_MIN(CDR_MAX(taken / 2, CDR_PROVISIONAL_BATCH), CDR_PROVISIONAL_MAX_BATCH);
    if (lane->issuer.by_body)
        cdr_body_make_ids(lane);
    lane->author.number = lane->issuer.next_number = cdr_atomic_add32(&provisional->taken, batch);
    lane->issuer.end_number = lane->issuer.next_number + batch;
    return CADRE_OK;
}

bool cdr_provisional_close(cdr_provisional *provisional, const cdr_lanes *lanes,
    const cadre_allocator *allocator)
{
    uint32_t count = provisional->taken;
    for (uint32_t i = 0; i < lanes->count; i++) {
        cadre_impl_issuer *const issuer = &lanes->items[i]->issuer;
        if (issuer->end_number == provisional->taken)
            count = issuer->next_number;
        issuer->next_number = issuer->end_number = 0;
    }
    /* The next run's first batch, so that a small run need not leave inlined code for it. */
    lanes->items[0]->issuer.end_number = provisional->taken = CDR_PROVISIONAL_BATCH;
    if (count == 0)
        return true;
    if (!CDR_RESERVE(allocator, &provisional->births, count))
        return false;
    cdr_slack_note(&provisional->slack, count * sizeof *provisional->births.items);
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
    if (!cdr_is_provisional(*slot) || *slot == CDR_STRANGER)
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
