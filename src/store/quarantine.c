#include "store/quarantine.h"

#include "store/table.h"

uint32_t cdr_quarantine_next(cdr_table *table, uint32_t from)
{
    cdr_quarantine *const quarantine = &table->quarantine;
    const cdr_identities *const identities = &table->identities;
    const uint64_t *const live = table->live->head.present;
    const bool in_full = quarantine->wait == quarantine->rounds;
    const uint32_t first = CDR_MAX(in_full ? quarantine->first_ripe : 0, 1);
    uint32_t slot = CDR_MAX(from, first);
    while (slot < table->end) {
        slot = cdr_bits_find(live, slot, table->end, false);
        if (slot == table->end ||
            identities->top - cdr_identity_age(identities, slot) >= quarantine->wait)
            break;
        slot++;
    }
    if (in_full && from <= first)
        quarantine->first_ripe = slot;
    return slot;
}

static uint64_t quarantine_highest(cdr_table *table, uint32_t count)
{
    uint32_t slot = cdr_quarantine_next(table, 1);
    for (; count > 1 && slot < table->end; count--)
        slot = cdr_quarantine_next(table, slot + 1);
    return (uint64_t)slot + count - 1;
}

uint64_t cdr_quarantine_plan(cdr_table *table, uint32_t count)
{
    cdr_quarantine *const quarantine = &table->quarantine;
    for (quarantine->wait = quarantine->rounds;; quarantine->wait /= 2) {
        const uint64_t highest = quarantine_highest(table, count);
        if (highest <= table->model->options.max_slots || quarantine->wait == 0)
            return highest;
    }
}
