/* The half of a reverse index that is looked up by target. */
#include "refs/index.h"
#include "refs/rows.h"

/* What cdr_index_list::capacity can hold. */
#define LISTS_MAX_POOL 0x7FFFFFFFU

static const cadre_allocator *lists_allocator(const cdr_index *index)
{
    return &index->target->store->allocator;
}

/* Makes room for `wanted` entries. A pool that is lent is copied, and stays where it is. */
static bool lists_reserve_pool(cdr_index *index, uint64_t wanted)
{
    const cadre_allocator *const allocator = lists_allocator(index);
    if (wanted > LISTS_MAX_POOL)
        return false;
    if (!index->lent || wanted <= index->pool.capacity)
        return CDR_RESERVE(allocator, &index->pool, wanted);
    cdr_slot_array larger = {NULL, index->pool.count, 0};
    if (!CDR_RESERVE(allocator, &larger, wanted + wanted / 2))
        return false;
    if (!CDR_PUSH(allocator, &index->retired, index->pool)) {
        CDR_ARRAY_FREE(allocator, &larger);
        return false;
    }
    CDR_ASSERT(larger.items);
    if (larger.count != 0)
        memcpy(larger.items, index->pool.items, larger.count * sizeof *larger.items);
    index->pool = larger;
    index->lent = false;
    return true;
}

static bool lists_cover(cdr_index *index, uint32_t count)
{
    if (!CDR_RESERVE(lists_allocator(index), &index->lists, count))
        return false;
    memset(index->lists.items + index->lists.count, 0,
        (count - index->lists.count) * sizeof *index->lists.items);
    index->lists.count = count;
    return true;
}

static void lists_touch(cdr_index *index, uint32_t target)
{
    cdr_index_list *const list = &index->lists.items[target];
    list->untidy = 1;
    if (list->next == 0) {
        list->next = index->touched;
        index->touched = target;
    }
}

bool cdr_index_add(cdr_index *index, uint32_t holder, uint32_t target)
{
    if (target >= index->lists.count && !lists_cover(index, target + 1))
        return false;
    cdr_index_list *const list = &index->lists.items[target];
    if (list->count == list->capacity) {
        const uint32_t capacity = list->count + list->count / 2 + 2;
        if (!lists_reserve_pool(index, (uint64_t)index->pool.count + capacity))
            return false;
        memcpy(index->pool.items + index->pool.count, index->pool.items + list->first,
            list->count * sizeof *index->pool.items);
        list->first = index->pool.count;
        list->capacity = capacity & LISTS_MAX_POOL;
        index->pool.count += capacity;
    }
    uint32_t *const end = index->pool.items + list->first + list->count;
    if (list->count != 0 && end[-1] >= holder)
        lists_touch(index, target);
    *end = holder;
    list->count++;
    index->entries++;
    index->changes++;
    return true;
}

void cdr_index_remove(cdr_index *index, uint32_t target)
{
    lists_touch(index, target);
    index->entries--;
    index->changes++;
}

/* A counting sort of the copy, which leaves each list ascending. */
bool cdr_index_fill(cdr_index *index)
{
    if (index->lent) {
        if (!CDR_PUSH(lists_allocator(index), &index->retired, index->pool))
            return false;
        index->pool = (cdr_slot_array){0};
        index->lent = false;
    }
    index->lists.count = 0;
    index->touched = CDR_NONE;
    if (!lists_cover(index, CDR_MAX(index->target->end, 1)))
        return false;

    cdr_index_list *const lists = index->lists.items;
    const uint32_t rows = cdr_index_rows(index);
    index->entries = 0;
    for (uint32_t holder = 1; holder < rows; holder++) {
        const cadre_slots targets = cdr_index_copied(index, holder);
        for (uint32_t i = 0; i < targets.count; i++)
            lists[targets.items[i]].count++;
        index->entries += targets.count;
    }
    if (!lists_reserve_pool(index, index->entries + 1))
        return false;

    index->pool.count = 0;
    for (uint32_t target = 1; target < index->lists.count; target++) {
        index->pool.count += lists[target].count;
        lists[target].first = index->pool.count;
        lists[target].capacity = lists[target].count & LISTS_MAX_POOL;
    }
    uint32_t *const pool = index->pool.items;
    for (uint32_t holder = rows; holder-- > 1;) {
        const cadre_slots targets = cdr_index_copied(index, holder);
        for (uint32_t i = 0; i < targets.count; i++)
            pool[--lists[targets.items[i]].first] = holder;
    }
    return true;
}

bool cdr_index_has(const cdr_index *index, uint32_t holder, uint32_t target)
{
    if (index->single)
        return index->seen.items[holder] == target;
    const cadre_slots targets = cdr_index_copied(index, holder);
    return cdr_sorted_contain(targets.items, targets.count, target);
}

cadre_slots cdr_index_holders(const cdr_index *index, uint32_t target)
{
    if (target >= index->lists.count)
        return (cadre_slots){index->pool.items, 0};
    const cdr_index_list *const list = &index->lists.items[target];
    return (cadre_slots){index->pool.items + list->first, list->count};
}

static void lists_drop_former(cdr_index *index, uint32_t target)
{
    cdr_index_list *const list = &index->lists.items[target];
    uint32_t *const holders = index->pool.items + list->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        holders[kept] = holders[i];
        kept += cdr_index_has(index, holders[i], target);
    }
    list->count = kept;
    list->untidy = kept > 1;
}

cadre_slots cdr_index_unordered(cdr_index *index, uint32_t target)
{
    if (target < index->lists.count && index->lists.items[target].untidy)
        lists_drop_former(index, target);
    return cdr_index_holders(index, target);
}

/* Sorts what was appended since the list was last in order, and merges it in. */
static bool lists_merge_tail(cdr_index *index, uint32_t *holders, uint32_t sorted, uint32_t count)
{
    uint32_t left = count - sorted;
    if (!CDR_RESERVE(lists_allocator(index), &index->scratch, left))
        return false;
    uint32_t *const tail = index->scratch.items;
    memcpy(tail, holders + sorted, left * sizeof *tail);
    cdr_sort_numbers(tail, left);
    while (left != 0) {
        const bool from_head = sorted != 0 && holders[sorted - 1] > tail[left - 1];
        holders[--count] = from_head ? holders[--sorted] : tail[--left];
    }
    return true;
}

cadre_status cdr_index_tidy(cdr_index *index, uint32_t target, cadre_error *error)
{
    if (target >= index->lists.count || !index->lists.items[target].untidy)
        return CADRE_OK;
    lists_drop_former(index, target);
    cdr_index_list *const list = &index->lists.items[target];
    uint32_t *const holders = index->pool.items + list->first;
    uint32_t sorted = 1;
    while (sorted < list->count && holders[sorted - 1] < holders[sorted])
        sorted++;
    if (sorted < list->count) {
        if (!lists_merge_tail(index, holders, sorted, list->count))
            return CDR_NO_MEMORY(error, "listing holders");
        list->count = cdr_sorted_unique(holders, list->count);
    }
    list->untidy = 0;
    return CADRE_OK;
}

cadre_status cdr_index_tidy_all(cdr_index *index, cadre_error *error)
{
    while (index->touched != CDR_NONE) {
        CDR_TRY(cdr_index_tidy(index, index->touched, error));
        cdr_index_list *const list = &index->lists.items[index->touched];
        index->touched = list->next;
        list->next = 0;
    }
    return CADRE_OK;
}

void cdr_index_recall(cdr_index *index)
{
    const cadre_allocator *const allocator = lists_allocator(index);
    for (uint32_t i = 0; i < index->retired.count; i++)
        CDR_ARRAY_FREE(allocator, &index->retired.items[i]);
    CDR_ARRAY_FREE(allocator, &index->retired);
    index->lent = false;
}
