#include "query/family.h"

#include "query/cache.h"

static const cadre_allocator *kindred_allocator(const cdr_query *query)
{
    return &query->matcher.table->store->allocator;
}

static size_t kindred_size(const cdr_family_model *model)
{
    return sizeof(cdr_family_query) + model->member_count * sizeof(cdr_member_query);
}

cadre_status cdr_filters_narrow(const cdr_filters *filters, uint32_t member, cdr_filters *own,
    cadre_error *error)
{
    cdr_filters_start(own, filters->store, filters->family->members[member]);
    for (uint32_t i = 0; i < filters->count; i++) {
        cdr_filter filter = cdr_filter_unpack(filters->items[i]);
        filter.component = filters->store->model->shared[filter.component].components[member];
        /* Leaving this one out lets it share the result of a query on the member alone. */
        if (filter.component != CDR_NONE || filter.kind != CADRE_TERM_WITHOUT)
            CDR_TRY(cdr_filters_add(own, filter, error));
    }
    return CADRE_OK;
}

bool cdr_family_query_create(cdr_query *query, const cdr_filters *filters)
{
    cdr_family_query *const family =
        cdr_allocate_zeroed(kindred_allocator(query), kindred_size(filters->family), CDR_ALIGNMENT);
    if (!family)
        return false;
    family->model = filters->family;
    query->family = family;
    for (uint32_t i = 0; i < family->model->member_count; i++) {
        cdr_filters own;
        if (cdr_filters_narrow(filters, i, &own, NULL) == CADRE_OK)
            family->members[i].query = cdr_queries_hold(query->cache, &own);
        cdr_filters_free(&own);
        if (!family->members[i].query) {
            cdr_family_query_destroy(query, true);
            return false;
        }
    }
    return true;
}

void cdr_family_query_destroy(cdr_query *query, bool releases)
{
    cdr_family_query *const family = query->family;
    for (uint32_t i = 0; releases && i < family->model->member_count; i++)
        cdr_query_release(family->members[i].query);
    CDR_ARRAY_FREE(kindred_allocator(query), &family->list);
    cdr_release(kindred_allocator(query), family, kindred_size(family->model), CDR_ALIGNMENT);
    query->family = NULL;
}

static void kindred_widen(cadre_family_ref *refs, const uint32_t *slots, size_t count,
    uint32_t member)
{
    for (size_t i = 0; i < count; i++)
        refs[i] = (cadre_family_ref){slots[i], member};
}

/* Backwards and by pieces, so that no slot is overwritten before it is read. */
void cdr_widen_in_place(cadre_family_ref *refs, uint32_t count, uint32_t member)
{
    while (count > 0) {
        uint32_t slots[CDR_BLOCK_SLOTS];
        const uint32_t length = CDR_MIN(count, CDR_BLOCK_SLOTS);
        count -= length;
        memcpy(slots, (const uint32_t *)refs + count, length * sizeof *slots);
        kindred_widen(refs + count, slots, length, member);
    }
}

static void kindred_expand(const cdr_query *query, uint32_t member, cadre_family_ref *refs)
{
    cdr_result_cursor cursor = {0};
    for (; cdr_result_next(&query->result, &cursor); refs += cursor.count) {
        uint32_t slots[CDR_BLOCK_SLOTS + CDR_EXPAND_SLACK];
        query->matcher.kernels->expand(cursor.words, cursor.count, cursor.block << CDR_BLOCK_SHIFT,
            slots);
        kindred_widen(refs, slots, cursor.count, member);
    }
}

cadre_status cdr_family_query_list(cdr_query *query, cadre_family_refs *list, cadre_error *error)
{
    cdr_family_query *const family = query->family;
    const uint32_t member_count = family->model->member_count;
    uint64_t count = 0;
    for (uint32_t i = 0; i < member_count; i++) {
        CDR_TRY(cdr_query_run(family->members[i].query, error));
        count += family->members[i].query->result.count;
    }
    if (!CDR_RESERVE(kindred_allocator(query), &family->list, CDR_MAX(count, 1)))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while running a query on %s",
            family->model->name);
    /* A member whose matches stand, and lie where they did, is left alone. */
    uint32_t first = 0;
    for (uint32_t i = 0; i < member_count; i++) {
        cdr_member_query *const member = &family->members[i];
        if (member->listed != member->query->revision || member->first != first)
            kindred_expand(member->query, i, family->list.items + first);
        member->listed = member->query->revision;
        member->first = first;
        first += member->query->result.count;
    }
    family->list.count = first;
    cdr_slack_note(&family->slack, first * sizeof(cadre_family_ref));
    *list = (cadre_family_refs){family->list.items, first};
    return CADRE_OK;
}

cadre_status cdr_family_query_revision(const cdr_query *query, uint64_t *revision,
    cadre_error *error)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < query->family->model->member_count; i++) {
        CDR_TRY(cdr_query_run(query->family->members[i].query, error));
        sum += query->family->members[i].query->revision;
    }
    *revision = sum;
    return CADRE_OK;
}

uint32_t cdr_family_query_copy(const cdr_query *query, cadre_family_ref *refs, uint32_t capacity)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < query->family->model->member_count; i++) {
        cdr_query *const own = query->family->members[i].query;
        const uint32_t room = capacity - CDR_MIN(total, capacity);
        cadre_family_ref *const rest = room ? refs + total : NULL;
        const uint32_t count = cdr_query_copy(own, (uint32_t *)rest, room);
        cdr_widen_in_place(rest, CDR_MIN(count, room), i);
        total += CDR_MIN(count, UINT32_MAX - total);
    }
    return total;
}

void cdr_family_query_relax(cdr_query *query)
{
    cdr_family_query *const family = query->family;
    if (!cdr_slack_is_due(&family->slack, family->list.capacity * sizeof(cadre_family_ref)))
        return;
    CDR_ARRAY_FREE(kindred_allocator(query), &family->list);
    for (uint32_t i = 0; i < family->model->member_count; i++)
        family->members[i].listed = 0;
}

size_t cdr_family_query_bytes(const cdr_query *query)
{
    return kindred_size(query->family->model) +
           query->family->list.capacity * sizeof(cadre_family_ref);
}

bool cdr_family_query_is_sound(const cdr_query *query)
{
    const cdr_family_query *const family = query->family;
    for (uint32_t i = 0; i < family->model->member_count; i++) {
        const cdr_member_query *const member = &family->members[i];
        if (!cdr_query_is_current(member->query) || member->listed != member->query->revision)
            continue;
        const uint32_t count = member->query->result.count;
        if ((uint64_t)member->first + count > family->list.count)
            return false;
        const cadre_family_ref *const refs = family->list.items + member->first;
        for (uint32_t j = 0; j < count; j++) {
            if (refs[j].member != i || (j > 0 && refs[j].slot <= refs[j - 1].slot) ||
                !cdr_matcher_test(&member->query->matcher, refs[j].slot))
                return false;
        }
    }
    return true;
}
