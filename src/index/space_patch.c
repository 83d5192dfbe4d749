/* Following a few changes without a rebuild: the old entry is struck out, and a stray is added. */
#include "index/space.h"

typedef struct patch_job {
    cadre_space *space;
    uint32_t *arrivals; /* in the room that a rebuild works in */
    uint32_t arrival_count;
    uint32_t first_gone; /* among the strays */
} patch_job;

/* The first of the `count` leading strays that does not precede the key. */
static uint32_t patch_seek_stray(const cadre_space *space, uint32_t count, const cdr_space_key *key)
{
    uint32_t first = 0;
    while (first < count) {
        const uint32_t middle = first + (count - first) / 2;
        if (cdr_space_key_precedes(&space->strays.items[middle].key, key))
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

static void patch_disturb(cadre_space *space, const cdr_site *site)
{
    uint32_t cell = 0;
    for (uint32_t axis = 3; axis-- > 0;) {
        const int64_t at = site->at[axis] - space->origin.at[axis];
        if (at < 0 || at >= space->extent[axis])
            return;
        cell = cell * space->extent[axis] + (uint32_t)at;
    }
    cdr_bits_set(space->disturbed, cell);
    space->shortcut.end[0] = 0;
}

bool cdr_space_add_strays(cadre_space *space, uint32_t *numbers, uint32_t count)
{
    const size_t stride = cdr_space_stride(space);
    uint32_t kept = space->strays.count;
    if (!CDR_RESERVE(&space->store->allocator, &space->strays, (uint64_t)kept + count) ||
        !cdr_space_sort(space, numbers, count))
        return false;
    cdr_stray *const strays = space->strays.items;
    space->strays.count += count;
    while (count-- > 0) {
        cdr_stray stray = {.key = cdr_space_key_of(space, numbers[count])};
        stray.place = cdr_space_place(space, &stray.key);
        memcpy(&stray.point, space->points + numbers[count] * stride, stride);
        const uint32_t at = patch_seek_stray(space, kept, &stray.key);
        memmove(strays + at + count + 1, strays + at, (kept - at) * sizeof *strays);
        strays[at + count] = stray;
        kept = at;
        if (space->starts)
            patch_disturb(space, &stray.key.site);
    }
    return true;
}

/* While the mirror still has its old point and id. */
static void patch_strike(patch_job *job, uint32_t number)
{
    cadre_space *const space = job->space;
    const cdr_space_key key = cdr_space_key_of(space, number);
    const uint32_t stray = patch_seek_stray(space, space->strays.count, &key);
    space->count--;
    if (stray < space->strays.count && space->strays.items[stray].key.number == number) {
        space->strays.items[stray].gone = true;
        job->first_gone = CDR_MIN(job->first_gone, stray);
        return;
    }
    uint32_t entry = cdr_space_place(space, &key);
    while (space->entries.numbers[entry] == 0)
        entry++;
    CDR_ASSERT(space->entries.numbers[entry] == number);
    space->entries.numbers[entry] = 0;
}

static bool patch_word(patch_job *job, uint32_t word, uint64_t bits)
{
    cadre_space *const space = job->space;
    const size_t stride = cdr_space_stride(space);
    cdr_point points[64];
    uint64_t ids[64];
    bits = cdr_space_load(space, word, bits, points, ids);
    uint64_t changed = cdr_space_differences(space, word, bits, points, ids);
    if (cdr_count_bits(changed) > space->patience)
        return false;
    space->patience -= cdr_count_bits(changed);
    for (; changed != 0; changed &= changed - 1) {
        const uint32_t row = cdr_lowest_bit(changed), number = word * 64 + row;
        if (cdr_bits_test(space->present, number))
            patch_strike(job, number);
        if (!(bits & cdr_bit(row)))
            continue;
        memcpy(space->points + number * stride, (unsigned char *)points + row * stride, stride);
        if (space->ids)
            space->ids[number] = ids[row];
        job->arrivals[job->arrival_count++] = number;
        space->count++;
    }
    space->present[word] = bits;
    return true;
}

static bool patch_member(patch_job *job, const cdr_space_member *member)
{
    for (uint32_t own = 0; (own = cdr_space_next_stamped(job->space, member, own)) != CDR_NONE;
         own++) {
        const uint32_t block = member->first_block + own;
        uint64_t words[CDR_BLOCK_WORDS];
        cdr_space_list_block(job->space, block, words);
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
            if (!patch_word(job, block * CDR_BLOCK_WORDS + i, words[i]))
                return false;
        }
    }
    return true;
}

bool cdr_space_patch(cadre_space *space)
{
    patch_job job = {space, space->work_room.bytes, 0, space->strays.count};
    CDR_ASSERT(space->patience * sizeof *job.arrivals <= space->work_room.size);
    for (uint32_t i = 0; i < space->model->member_count; i++) {
        if (space->members[i].table && !patch_member(&job, &space->members[i]))
            return false;
    }
    uint32_t kept = job.first_gone;
    for (uint32_t i = kept; i < space->strays.count; i++) {
        if (!space->strays.items[i].gone)
            space->strays.items[kept++] = space->strays.items[i];
    }
    space->strays.count = kept;
    return cdr_space_add_strays(space, job.arrivals, job.arrival_count);
}
