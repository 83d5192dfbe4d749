/* The order of a space's hits: sorting numbers into it, and finding a place in it. */
#include "index/space.h"

/* Up to this many in a cell, counting for each how many go before it beats a sort that branches. */
#define SITES_FEW 24U
#define SITES_DIGIT_BITS 8U
#define SITES_DIGITS (1U << SITES_DIGIT_BITS)

typedef struct sites_item {
    uint64_t key;
    uint32_t number;
} sites_item;

cdr_space_key cdr_space_key_of(const cadre_space *space, uint32_t number)
{
    cdr_space_key key = {.id = cdr_space_id(space, number), .number = number};
    for (uint32_t axis = 0; axis < space->axes; axis++)
        key.site.at[axis] = cdr_space_cell(space,
            cdr_coordinate(space->points, (size_t)number * space->axes + axis, space->form));
    return key;
}

static void sites_rank_few(const uint64_t *all_ids, uint32_t *numbers, uint32_t count)
{
    uint64_t ids[SITES_FEW];
    uint32_t given[SITES_FEW], ranks[SITES_FEW];
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t id = ids[i] = all_ids[given[i] = numbers[i]];
        uint32_t rank = i;
        for (uint32_t j = 0; j < i; j++) {
            const uint32_t passed = id < ids[j];
            ranks[j] += passed;
            rank -= passed;
        }
        ranks[i] = rank;
    }
    for (uint32_t i = 0; i < count; i++)
        numbers[ranks[i]] = given[i];
}

void cdr_space_sort_cell(const cadre_space *space, uint32_t *numbers, uint32_t count,
    uint32_t *spare)
{
    const uint64_t *const ids = space->ids;
    if (count <= SITES_FEW) {
        sites_rank_few(ids, numbers, count);
        return;
    }
    const uint32_t half = count / 2;
    cdr_space_sort_cell(space, numbers, half, spare);
    cdr_space_sort_cell(space, numbers + half, count - half, spare);
    if (ids[numbers[half - 1]] <= ids[numbers[half]])
        return;
    memcpy(spare, numbers, half * sizeof *spare);
    uint32_t left = 0, right = half, done = 0;
    while (left < half && right < count) {
        const bool later = ids[numbers[right]] < ids[spare[left]];
        numbers[done++] = later ? numbers[right] : spare[left];
        right += later;
        left += !later;
    }
    memcpy(numbers + done, spare + left, (half - left) * sizeof *spare);
}

/* A stable radix sort by the cell on one axis, over just the digits that vary. It leaves the items
 * in `halves[0]`. */
static void sites_sort_axis(const cadre_space *space, sites_item *halves[2], uint32_t count,
    uint32_t axis)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (sites_item *item = halves[0]; item < halves[0] + count; item++) {
        const size_t index = (size_t)item->number * space->axes + axis;
        item->key =
            (uint64_t)(CDR_FARTHEST_CELL +
                       cdr_space_cell(space, cdr_coordinate(space->points, index, space->form)));
        lowest = CDR_MIN(lowest, item->key);
        highest = CDR_MAX(highest, item->key);
    }
    for (uint32_t shift = 0; shift < 64 && (highest - lowest) >> shift != 0;
         shift += SITES_DIGIT_BITS) {
        sites_item *const from = halves[0], *const to = halves[1];
        uint32_t starts[SITES_DIGITS + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[((from[i].key - lowest) >> shift) % SITES_DIGITS + 1]++;
        if (starts[((from[0].key - lowest) >> shift) % SITES_DIGITS + 1] == count)
            continue;
        for (uint32_t digit = 1; digit < SITES_DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            to[starts[((from[i].key - lowest) >> shift) % SITES_DIGITS]++] = from[i];
        halves[0] = to;
        halves[1] = from;
    }
}

bool cdr_space_sort(const cadre_space *space, uint32_t *numbers, uint32_t count)
{
    if (count < 2)
        return true;
    const size_t bytes = cdr_bytes(count, 2 * sizeof(sites_item));
    sites_item *const items = cdr_allocate(&space->store->allocator, bytes, CDR_ALIGNMENT);
    if (!items)
        return false;
    sites_item *halves[2] = {items, items + count};
    for (uint32_t i = 0; i < count; i++)
        items[i].number = numbers[i];
    for (uint32_t axis = 0; axis < space->axes; axis++)
        sites_sort_axis(space, halves, count, axis);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = halves[0][i].number;
    cdr_site site = cdr_space_key_of(space, numbers[0]).site;
    for (uint32_t first = 0, end = 1; space->ids && first < count; end++) {
        const cdr_site next = end < count ? cdr_space_key_of(space, numbers[end]).site : site;
        if (end < count && cdr_site_equal(&next, &site))
            continue;
        cdr_space_sort_cell(space, numbers + first, end - first, (uint32_t *)(void *)items);
        first = end;
        site = next;
    }
    cdr_release(&space->store->allocator, items, bytes, CDR_ALIGNMENT);
    return true;
}

static bool sites_before(const void *sites, size_t stride, uint32_t index, const cdr_site *site)
{
    return cdr_site_precedes((const void *)((const unsigned char *)sites + index * stride), site);
}

/* From the front it bisects at once. From elsewhere the answer is likely near, so it gallops. */
uint32_t cdr_sites_seek(const void *sites, size_t stride, uint32_t first, uint32_t count,
    const cdr_site *site)
{
    uint32_t end = count;
    for (uint64_t step = 1; first != 0 && step <= end - first; step *= 4) {
        const uint32_t probe = first + (uint32_t)step - 1;
        if (sites_before(sites, stride, probe, site))
            first = probe + 1;
        else
            end = probe;
    }
    while (first < end) {
        const uint32_t middle = first + (end - first) / 2;
        if (sites_before(sites, stride, middle, site))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* The entries of a cell; outside the grid, an empty run where they would be. */
static cdr_entry_run sites_run(const cadre_space *space, cdr_site site)
{
    if (!space->starts) {
        const uint32_t first =
            cdr_sites_seek(space->sites, sizeof site, 0, space->entry_count, &site);
        site.at[0]++;
        return (cdr_entry_run){
            first, cdr_sites_seek(space->sites, sizeof site, first, space->entry_count, &site)};
    }
    uint32_t cell = 0;
    bool inside = true;
    for (uint32_t axis = 3; axis-- > 0;) {
        const int64_t at = site.at[axis] - space->origin.at[axis], extent = space->extent[axis];
        cell =
            cell * space->extent[axis] + (inside ? (uint32_t)CDR_MIN(CDR_MAX(at, 0), extent) : 0);
        inside &= at >= 0 && at < extent;
    }
    return (cdr_entry_run){space->starts[cell], space->starts[cell + inside]};
}

uint32_t cdr_space_place(const cadre_space *space, const cdr_space_key *key)
{
    const uint32_t *const numbers = space->entries.numbers;
    cdr_entry_run run = sites_run(space, key->site);
    while (run.first < run.end) {
        const uint32_t middle = run.first + (run.end - run.first) / 2;
        uint32_t live = middle;
        while (live < run.end && numbers[live] == 0)
            live++;
        if (live < run.end && cdr_space_is_senior(space, numbers[live], key->number))
            run.first = live + 1;
        else
            run.end = middle;
    }
    return run.first;
}
