#include "refs/rows.h"

typedef struct rows_tally {
    uint32_t target, count;
} rows_tally;

static void rows_tally_slot(void *context, uint32_t *slot) /* NOLINT(*non-const*) */
{
    rows_tally *const tally = context;
    tally->count += *slot == tally->target;
}

uint32_t cdr_link_count(const cdr_link *link, void *value, uint32_t target)
{
    rows_tally tally = {target, 0};
    cdr_link_visit(link, value, rows_tally_slot, &tally);
    return tally.count;
}

static uint32_t rows_earlier(uint32_t found, const cdr_stamps *stamps, uint64_t since,
    uint32_t block)
{
    if (found == block || stamps->latest <= since)
        return found;
    const uint32_t next = cdr_stamps_next(stamps, since, block);
    return CDR_MIN(found, next);
}

uint32_t cdr_rows_next_changed(const cdr_component *component, uint64_t since, uint32_t block)
{
    const cdr_table *const table = component->table;
    uint32_t found = rows_earlier(CDR_NONE, &table->deleting->presence, since, block);
    found = rows_earlier(found, &table->live->presence, since, block);
    for (uint32_t i = 0; i < component->columns.count && found != block; i++)
        found = rows_earlier(found, &component->columns.items[i]->writes, since, block);
    return found < table->capacity >> CDR_BLOCK_SHIFT ? found : CDR_NONE;
}

bool cdr_rows_changed(const cdr_component *component, uint64_t since)
{
    const cdr_table *const table = component->table;
    bool changed = table->deleting->presence.latest > since || table->live->presence.latest > since;
    for (uint32_t i = 0; i < component->columns.count && !changed; i++)
        changed = component->columns.items[i]->writes.latest > since;
    return changed;
}
