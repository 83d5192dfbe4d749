/* Growing, sorting and hashing a set of filters. */
#include "query/filters.h"

#include <stdlib.h>

cadre_status cdr_filters_grow(cdr_filters *filters, cadre_error *error)
{
    cdr_packed_filter *const items =
        filters->capacity > UINT32_MAX / 4
            ? NULL
            : CDR_NEW(&filters->store->allocator, cdr_packed_filter, (size_t)filters->capacity * 2);
    if (!items)
        return CDR_NO_MEMORY(error, "reading the filters of a query");
    memcpy(items, filters->items, filters->count * sizeof *items);
    cdr_filters_free(filters);
    filters->items = items;
    filters->capacity *= 2;
    return CADRE_OK;
}

static int filters_compare(const void *left, const void *right)
{
    const cdr_packed_filter a = *(const cdr_packed_filter *)left;
    const cdr_packed_filter b = *(const cdr_packed_filter *)right;
    return (a > b) - (a < b);
}

static void filters_sort(cdr_packed_filter *items, uint32_t count)
{
    if (count > CDR_FILTERS_LOCAL) {
        qsort(items, count, sizeof *items, filters_compare);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const cdr_packed_filter item = items[i];
        uint32_t at = i;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

uint64_t cdr_filters_finish(cdr_filters *filters)
{
    cdr_packed_filter *const items = filters->items;
    filters_sort(items, filters->count);
    uint64_t hash = filters->family ? filters->family->id : filters->archetype;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < filters->count; i++) {
        if (kept > 0 && items[kept - 1] == items[i])
            continue;
        items[kept++] = items[i];
        hash += cadre_impl_mix(items[i] >> 32, items[i] << 24);
    }
    filters->count = kept;
    return hash;
}
