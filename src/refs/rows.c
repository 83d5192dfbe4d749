#include "refs/rows.h"

#define ROWS_INSERTION_LIMIT 32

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

static void rows_sift(uint32_t *slots, size_t at, size_t count)
{
    const uint32_t slot = slots[at];
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && slots[child + 1] > slots[child];
        if (slots[child] <= slot)
            break;
        slots[at] = slots[child];
        at = child;
    }
    slots[at] = slot;
}

void cdr_rows_sort(uint32_t *slots, uint32_t count)
{
    uint32_t sorted = 1;
    while (sorted < count && slots[sorted - 1] <= slots[sorted])
        sorted++;
    if (sorted >= count)
        return;
    if (count <= ROWS_INSERTION_LIMIT) {
        for (; sorted < count; sorted++) {
            const uint32_t slot = slots[sorted];
            uint32_t at = sorted;
            for (; at > 0 && slots[at - 1] > slot; at--)
                slots[at] = slots[at - 1];
            slots[at] = slot;
        }
        return;
    }
    for (uint32_t at = count / 2; at-- > 0;)
        rows_sift(slots, at, count);
    while (--count > 0) {
        const uint32_t greatest = slots[0];
        slots[0] = slots[count];
        slots[count] = greatest;
        rows_sift(slots, 0, count);
    }
}
