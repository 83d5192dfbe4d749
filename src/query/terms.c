#include "query/terms.h"

#include <stdlib.h>

cadre_status cdr_terms_grow(cdr_terms *terms, cadre_error *error)
{
    cdr_packed_filter *const items =
        terms->capacity > UINT32_MAX / 4
            ? NULL
            : CDR_NEW(&terms->store->allocator, cdr_packed_filter, (size_t)terms->capacity * 2);
    if (!items)
        return CDR_NO_MEMORY(error, "reading the filters of a query");
    memcpy(items, terms->items, terms->count * sizeof *items);
    cdr_terms_free(terms);
    terms->items = items;
    terms->capacity *= 2;
    return CADRE_OK;
}

static int terms_compare(const void *left, const void *right)
{
    const cdr_packed_filter a = *(const cdr_packed_filter *)left;
    const cdr_packed_filter b = *(const cdr_packed_filter *)right;
    return (a > b) - (a < b);
}

static void terms_sort(cdr_packed_filter *items, uint32_t count)
{
    if (count > CDR_TERMS_LOCAL) {
        qsort(items, count, sizeof *items, terms_compare);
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

uint64_t cdr_terms_finish(cdr_terms *terms)
{
    cdr_packed_filter *const items = terms->items;
    terms_sort(items, terms->count);
    uint64_t hash = terms->archetype;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < terms->count; i++) {
        if (kept > 0 && items[kept - 1] == items[i])
            continue;
        items[kept++] = items[i];
        hash += cadre_impl_mix(items[i] >> 32, items[i] << 24);
    }
    terms->count = kept;
    return hash;
}
