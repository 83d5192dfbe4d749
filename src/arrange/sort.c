/* A least-significant-digit radix sort that skips the bits in which no keys differ, and a merge
 * sort. */
#include "arrange/sort.h"

#include "base/bits.h"

#define SORT_DIGIT_BITS 11U /* so that the counts and the lines being filled stay in cache */
#define SORT_BUCKETS (1U << SORT_DIGIT_BITS)
#define SORT_MAX_LANES 32U /* each has its own counts, which one thread sums */

/* One digit's pass. Each lane counts and then places one stretch of the items, after those of
 * earlier lanes. That makes it stable, and a stable sort has one result however it is divided. */
typedef struct sort_pass {
    uint64_t *from, *to;
    uint32_t *counts;
    uint32_t count, lanes, shift, mask;
} sort_pass;

bool cdr_sorter_init(cdr_sorter *sorter, const cadre_allocator *allocator, cdr_workers *workers,
    uint32_t capacity)
{
    const uint32_t threads = CDR_MIN(cdr_workers_count(workers), SORT_MAX_LANES);
    const size_t bytes = cdr_bytes(capacity, sizeof(uint64_t));
    *sorter = (cdr_sorter){.allocator = allocator, .workers = workers, .capacity = capacity};
    sorter->lanes = CDR_MIN(threads, capacity / CDR_SORT_GRAIN + 1);
    sorter->items = cdr_allocate(allocator, bytes, CDR_ALIGNMENT);
    sorter->spare = cdr_allocate(allocator, bytes, CDR_ALIGNMENT);
    sorter->counts = CDR_NEW(allocator, uint32_t, (size_t)sorter->lanes * SORT_BUCKETS);
    if (sorter->items && sorter->spare && sorter->counts)
        return true;
    cdr_sorter_free(sorter);
    return false;
}

void cdr_sorter_free(cdr_sorter *sorter)
{
    CDR_DELETE(sorter->allocator, sorter->counts, (size_t)sorter->lanes * SORT_BUCKETS);
    CDR_DELETE(sorter->allocator, sorter->spare, sorter->capacity);
    CDR_DELETE(sorter->allocator, sorter->items, sorter->capacity);
}

static uint32_t sort_lane_start(const sort_pass *pass, uint32_t lane)
{
    return (uint32_t)((uint64_t)pass->count * lane / pass->lanes);
}

static void sort_count_lane(void *context, uint32_t lane)
{
    const sort_pass pass = *(const sort_pass *)context;
    uint32_t *const counts = pass.counts + (size_t)lane * SORT_BUCKETS;
    memset(counts, 0, ((size_t)pass.mask + 1) * sizeof *counts);
    const uint32_t end = sort_lane_start(&pass, lane + 1);
    for (uint32_t i = sort_lane_start(&pass, lane); i < end; i++)
        counts[(pass.from[i] >> pass.shift) & pass.mask]++;
}

static void sort_place_lane(void *context, uint32_t lane)
{
    const sort_pass pass = *(const sort_pass *)context;
    uint32_t *const places = pass.counts + (size_t)lane * SORT_BUCKETS;
    const uint32_t end = sort_lane_start(&pass, lane + 1);
    for (uint32_t i = sort_lane_start(&pass, lane); i < end; i++) {
        const uint64_t item = pass.from[i];
        pass.to[places[(item >> pass.shift) & pass.mask]++] = item;
    }
}

static void sort_digit(cdr_workers *workers, sort_pass *pass)
{
    cdr_workers_for(workers, pass->lanes, sort_count_lane, pass);
    uint32_t place = 0;
    for (uint32_t digit = 0; digit <= pass->mask; digit++) {
        for (uint32_t lane = 0; lane < pass->lanes; lane++) {
            uint32_t *const entry = &pass->counts[lane * SORT_BUCKETS + digit];
            const uint32_t count = *entry;
            *entry = place;
            place += count;
        }
    }
    cdr_workers_for(workers, pass->lanes, sort_place_lane, pass);
}

/* The bits in which keys differ; 0 if the items are in order already. */
static uint32_t sort_varying_bits(const uint64_t *items, uint32_t count)
{
    uint32_t varying = 0;
    uint32_t descents = 0;
    for (size_t i = 1; i < count; i++) {
        const uint32_t before = (uint32_t)(items[i - 1] >> 32);
        const uint32_t key = (uint32_t)(items[i] >> 32);
        varying |= before ^ key;
        descents |= key < before;
    }
    return descents ? varying : 0;
}

/* Returns where the sorted items are: in `items` or in `spare`. */
static const uint64_t *sort_items(cdr_sorter *sorter, uint32_t first, uint32_t count)
{
    sort_pass pass = {.from = sorter->items + first,
        .to = sorter->spare + first,
        .counts = sorter->counts,
        .count = count,
        .lanes = CDR_MIN(sorter->lanes, count / CDR_SORT_GRAIN + 1)};
    const uint32_t varying = sort_varying_bits(pass.from, count);
    if (varying == 0)
        return pass.from;

    const uint32_t lowest = cdr_lowest_bit(varying);
    uint32_t bits = 32 - lowest;
    while (varying >> (lowest + bits - 1) == 0)
        bits--;
    const uint32_t digits = (bits + SORT_DIGIT_BITS - 1) / SORT_DIGIT_BITS;
    const uint32_t width = (bits + digits - 1) / digits;
    pass.mask = (1U << width) - 1;
    for (uint32_t digit = 0; digit < digits; digit++) {
        pass.shift = 32 + lowest + digit * width;
        sort_digit(sorter->workers, &pass);
        uint64_t *const sorted = pass.to;
        pass.to = pass.from;
        pass.from = sorted;
    }
    return pass.from;
}

void cdr_sorter_run(cdr_sorter *sorter, uint32_t first, uint32_t count)
{
    const uint64_t *const sorted = sort_items(sorter, first, count);
    if (sorted != sorter->items + first)
        memcpy(sorter->items + first, sorted, count * sizeof *sorted);
}

void cdr_sorter_finish(cdr_sorter *sorter, uint32_t *payloads, uint32_t count)
{
    const uint64_t *const sorted = sort_items(sorter, 0, count);
    for (uint32_t i = 0; i < count; i++)
        payloads[i] = (uint32_t)sorted[i];
}

bool cdr_sorter_run_wide(cdr_sorter *sorter, uint32_t *slots, uint32_t count)
{
    uint64_t *const items = sorter->items;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = CDR_MIN(least, items[i]);
        most = CDR_MAX(most, items[i]);
    }
    if (most - least <= UINT32_MAX) {
        for (uint32_t i = 0; i < count; i++)
            items[i] = cdr_sort_item((uint32_t)(items[i] - least), slots[i]);
        cdr_sorter_finish(sorter, slots, count);
        return true;
    }

    /* By the low halves of the keys, and then by the high halves. */
    uint32_t *const high = CDR_NEW(sorter->allocator, uint32_t, count);
    if (!high)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        high[i] = (uint32_t)(items[i] >> 32);
        items[i] = cdr_sort_item((uint32_t)items[i], i);
    }
    const uint64_t *const sorted = sort_items(sorter, 0, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = (uint32_t)sorted[i];
        items[i] = cdr_sort_item(high[index], slots[index]);
    }
    CDR_DELETE(sorter->allocator, high, count);
    cdr_sorter_finish(sorter, slots, count);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the count */
void cdr_merge_sort(uint32_t *slots, uint32_t *spare, uint32_t count, cdr_precedes *precedes,
    const void *context)
{
    if (count <= CDR_SHORT_SORT) {
        for (uint32_t i = 1; i < count; i++) {
            const uint32_t slot = slots[i];
            uint32_t place = i;
            for (; place > 0 && precedes(context, slot, slots[place - 1]); place--)
                slots[place] = slots[place - 1];
            slots[place] = slot;
        }
        return;
    }
    const uint32_t half = count / 2;
    cdr_merge_sort(slots, spare, half, precedes, context);
    cdr_merge_sort(slots + half, spare, count - half, precedes, context);
    if (!precedes(context, slots[half], slots[half - 1]))
        return;

    memcpy(spare, slots, half * sizeof *slots);
    uint32_t right = half;
    for (uint32_t left = 0, place = 0; left < half; place++) {
        if (right < count && precedes(context, slots[right], spare[left]))
            slots[place] = slots[right++];
        else
            slots[place] = spare[left++];
    }
}
