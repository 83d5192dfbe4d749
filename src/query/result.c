/* The pool of blocks behind a result, and expanding it into slots or runs. */
#include "query/result.h"

#include "base/sorted.h"

static bool result_grow_pool(cdr_result *result, const cadre_allocator *allocator, uint32_t wanted)
{
    const uint32_t capacity = CDR_MAX(wanted, result->pool_capacity + result->pool_capacity / 2);
    uint64_t *const pool =
        cdr_resize(allocator, result->pool, result->pool_capacity * CDR_RESULT_BLOCK_BYTES,
            capacity * CDR_RESULT_BLOCK_BYTES, CDR_CACHE_LINE);
    if (!pool)
        return false;
    if (!result->pool) {
        memset(pool, 0, CDR_RESULT_BLOCK_BYTES);
        result->pool_used = 1;
    }
    result->pool = pool;
    result->pool_capacity = capacity;
    return true;
}

cdr_result_group *cdr_result_make_room(cdr_result *result, const cadre_allocator *allocator,
    uint32_t group, uint32_t blocks)
{
    const uint32_t wanted = 1 + result->filled_blocks + blocks;
    if (wanted > result->pool_capacity && !result_grow_pool(result, allocator, wanted))
        return NULL;
    if (!CDR_EXTEND(allocator, &result->groups, group + 1))
        return NULL;
    if (!result->groups.items[group])
        result->groups.items[group] = CDR_NEW(allocator, cdr_result_group, 1);
    return result->groups.items[group];
}

static uint32_t result_take_place(cdr_result *result)
{
    const uint32_t place = result->spare;
    result->filled_blocks++;
    if (!place)
        return result->pool_used++;
    result->spare = (uint32_t)cdr_result_words(result, place)[0];
    return place;
}

void cdr_result_put(cdr_result *result, cdr_result_group *group, uint32_t index,
    const uint64_t *words, cdr_census census)
{
    result->count = result->count - group->census[index].bits + census.bits;
    group->count = group->count - group->census[index].bits + census.bits;
    result->pieces = result->pieces - group->census[index].runs + census.runs;
    group->census[index] = census;
    if (!group->places[index]) {
        group->places[index] = result_take_place(result);
        group->filled |= UINT32_C(1) << index;
    }
    uint64_t *const kept = result->pool + (size_t)group->places[index] * CDR_BLOCK_WORDS;
    if (census.bits) {
        memcpy(kept, words, CDR_RESULT_BLOCK_BYTES);
        return;
    }
    kept[0] = result->spare;
    result->spare = group->places[index];
    result->filled_blocks--;
    group->places[index] = 0;
    group->filled &= ~(UINT32_C(1) << index);
}

void cdr_result_copy(const cdr_result *result, const cdr_kernels *kernels, uint32_t *slots,
    uint32_t capacity)
{
    const uint32_t end = CDR_MIN(capacity, result->count);
    cdr_result_cursor cursor = {0};
    for (uint32_t at = 0; at < end && cdr_result_next(result, &cursor); at += cursor.count) {
        /* The kernel writes past its last entry, which near the end would be outside the array. */
        if (end - at >= cursor.count + CDR_EXPAND_SLACK)
            kernels->expand(cursor.words, cursor.count, cursor.block << CDR_BLOCK_SHIFT,
                slots + at);
        else
            cdr_expand_exactly(kernels, cursor.words, cursor.count, cursor.block, slots, at, end);
    }
}

static void runs_append(cdr_run_array *runs, uint32_t first, uint32_t count)
{
    uint32_t before = 0;
    if (runs->count) {
        cdr_run *const last = &runs->items[runs->count - 1];
        if (last->first + last->count == first) {
            last->count += count;
            return;
        }
        before = last->before + last->count;
    }
    runs->items[runs->count++] = (cdr_run){first, count, before};
}

/* The n-th bit that starts a run pairs with the n-th that ends one. */
static void runs_append_word(cdr_run_array *runs, uint32_t base, uint64_t word)
{
    uint64_t firsts = word & ~(word << 1);
    uint64_t lasts = word & ~(word >> 1);
    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        const uint32_t first = cdr_lowest_bit(firsts);
        runs_append(runs, base + first, cdr_lowest_bit(lasts) - first + 1);
    }
}

static uint64_t runs_first_slot(const void *runs, uint32_t index)
{
    return ((const cdr_run *)runs)[index].first;
}

static void runs_cut_at(cdr_run_array *runs, uint32_t slot)
{
    runs->count = cdr_search(runs->items, runs->count, slot, runs_first_slot);
    if (runs->count != 0) {
        cdr_run *const last = &runs->items[runs->count - 1];
        last->count = CDR_MIN(last->count, slot - last->first);
    }
}

/* A cursor that stands before the first block from `first` on. */
static cdr_result_cursor result_cursor_at(const cdr_result *result, uint32_t first)
{
    const cdr_result_group *const group = cdr_result_find(result, first / CDR_FAN);
    return (cdr_result_cursor){.next_group = CDR_MIN(first / CDR_FAN + 1, result->groups.count),
        .blocks_left = group ? group->filled & UINT32_MAX << first % CDR_FAN : 0};
}

bool cdr_result_runs(const cdr_result *result, const cadre_allocator *allocator,
    cdr_run_array *runs, uint32_t first)
{
    if (!CDR_RESERVE(allocator, runs, (uint64_t)result->pieces + 1))
        return false;
    runs_cut_at(runs, first << CDR_BLOCK_SHIFT);
    cdr_result_cursor cursor = result_cursor_at(result, first);
    while (cdr_result_next(result, &cursor)) {
        const uint32_t base = cursor.block << CDR_BLOCK_SHIFT;
        if (cursor.count == CDR_BLOCK_SLOTS) {
            runs_append(runs, base, CDR_BLOCK_SLOTS);
            continue;
        }
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
            runs_append_word(runs, base + i * 64, cursor.words[i]);
    }
    return true;
}

void cdr_result_shrink(cdr_result *result, const cadre_allocator *allocator)
{
    cdr_result fresh = {0};
    if (!result_grow_pool(&fresh, allocator, 1 + result->filled_blocks))
        return;
    for (uint32_t i = 0; i < result->groups.count; i++) {
        cdr_result_group *const group = result->groups.items[i];
        if (!group || !group->filled) {
            CDR_DELETE(allocator, group, 1);
            result->groups.items[i] = NULL;
            continue;
        }
        for (uint32_t left = group->filled; left; left &= left - 1) {
            uint32_t *const place = &group->places[cdr_lowest_bit(left)];
            memcpy(fresh.pool + (size_t)fresh.pool_used * CDR_BLOCK_WORDS,
                cdr_result_words(result, *place), CDR_RESULT_BLOCK_BYTES);
            *place = fresh.pool_used++;
        }
    }
    cdr_release(allocator, result->pool, result->pool_capacity * CDR_RESULT_BLOCK_BYTES,
        CDR_CACHE_LINE);
    result->pool = fresh.pool;
    result->pool_used = result->pool_capacity = fresh.pool_used;
    result->spare = 0;
}

void cdr_result_clear(cdr_result *result)
{
    for (uint32_t i = 0; i < result->groups.count; i++) {
        if (result->groups.items[i])
            memset(result->groups.items[i], 0, sizeof(cdr_result_group));
    }
    result->count = result->pieces = result->filled_blocks = result->spare = 0;
    result->pool_used = result->pool ? 1 : 0;
}

void cdr_result_free(cdr_result *result, const cadre_allocator *allocator)
{
    for (uint32_t i = 0; i < result->groups.count; i++)
        CDR_DELETE(allocator, result->groups.items[i], 1);
    CDR_ARRAY_FREE(allocator, &result->groups);
    cdr_release(allocator, result->pool, result->pool_capacity * CDR_RESULT_BLOCK_BYTES,
        CDR_CACHE_LINE);
    *result = (cdr_result){0};
}

size_t cdr_result_bytes(const cdr_result *result)
{
    size_t bytes = result->pool_capacity * CDR_RESULT_BLOCK_BYTES +
                   result->groups.capacity * sizeof(cdr_result_group *);
    for (uint32_t i = 0; i < result->groups.count; i++)
        bytes += result->groups.items[i] ? sizeof(cdr_result_group) : 0;
    return bytes;
}
