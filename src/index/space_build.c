/* Rebuilding a space by a counting sort. With a crew it takes three steps, each of them shared:
 *
 * 1. Each *part*, a range of blocks, fills its mirror and lists its numbers with their cells.
 * 2. Each part deals its list out to the *bands*, which are ranges of cells.
 * 3. Each band sorts its own, and writes its piece of the grid and of the entries.
 *
 * Alone there is one part and one band, and no second step. The result is the same. Points outside
 * the box go to one more cell after the last, and from there to the strays. */
#include "index/space.h"

#include <stdlib.h>

#define GRID_SAMPLES 128U
#define GRID_SHARED_FROM 16384U /* points */
#define GRID_MAX_PARTS 64U
#define GRID_MAX_BANDS 128U

/* A grid may have this many cells for each point, and GRID_FREE_CELLS more. */
#define GRID_CELLS_EACH 16U
#define GRID_FREE_CELLS 4096U

typedef struct grid_item {
    uint32_t cell, number;
} grid_item;

typedef struct grid_part {
    uint32_t first, count;          /* of its items */
    uint32_t bands[GRID_MAX_BANDS]; /* how many each gets; then where the next goes */
} grid_part;

typedef struct grid_job {
    cadre_space *space;
    uint32_t most;  /* the points, if all are finite */
    uint32_t cells; /* of the box, and so the cell of what is outside */
    bool central;   /* the box starts within 2^30 cells of the origin */
    uint32_t part_count, band_count, band_shift;
    grid_part *parts;
    grid_item *listed, *dealt;
    uint32_t band_starts[GRID_MAX_BANDS + 1];
} grid_job;

static uint32_t grid_first_block(const grid_job *job, uint32_t part)
{
    return (uint32_t)((uint64_t)job->space->block_count * part / job->part_count);
}

/* Fills the mirror's bits with the entities that have a point, and counts them. */
static uint32_t grid_take_census(cadre_space *space)
{
    uint32_t count = 0;
    for (uint32_t block = 0; block < space->block_count; block++) {
        uint64_t *const words = space->present + (size_t)block * CDR_BLOCK_WORDS;
        cdr_space_list_block(space, block, words);
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
            count += cdr_count_bits(words[i]);
    }
    return count;
}

/* The cells of points from all over the numbers, by axis. Gives how many. */
static uint32_t grid_sample(const cadre_space *space, uint32_t most,
    int64_t samples[3][GRID_SAMPLES])
{
    const uint32_t gap = most / GRID_SAMPLES + 1;
    uint32_t count = 0, skip = 0;
    for (uint32_t word = 0; word < space->block_count * CDR_BLOCK_WORDS; word++) {
        uint64_t bits = space->present[word];
        for (; count < GRID_SAMPLES && skip < cdr_count_bits(bits); bits &= bits - 1) {
            cdr_point points[64];
            for (; skip > 0; skip--)
                bits &= bits - 1;
            const uint32_t row = cdr_lowest_bit(bits);
            /* Uneven, since an even stride through a curve's order meets only its corners. */
            skip = gap - 1 + ((word * 64 + row) * UINT32_C(2654435761) >> 16) % (gap / 8 + 1);
            if (cdr_space_load(space, word, cdr_bit(row), points, NULL) == 0)
                continue;
            for (uint32_t axis = 0; axis < space->axes; axis++)
                samples[axis][count] = cdr_space_cell(space,
                    cdr_coordinate(points, row * space->axes + axis, space->form));
            count++;
        }
        skip -= CDR_MIN(skip, cdr_count_bits(bits));
    }
    return count;
}

/* Makes the box the cells from `low` to `high` and a margin, if they are few enough. */
static bool grid_try_box(grid_job *job, const cdr_site *low, const cdr_site *high)
{
    cadre_space *const space = job->space;
    const uint64_t allowed =
        CDR_MIN((uint64_t)job->most * GRID_CELLS_EACH + GRID_FREE_CELLS, UINT32_MAX / 8);
    uint64_t cells = 1;
    space->extent[2] = 1;
    for (uint32_t axis = 0; axis < space->axes; axis++) {
        const int64_t margin = (high->at[axis] - low->at[axis]) / 8 + 1;
        int64_t first = low->at[axis] - margin, last = high->at[axis] + margin;
        if (space->periods[axis] != 0) {
            first = CDR_MAX(first, 0);
            last = CDR_MIN(last, cdr_space_cell(space, space->periods[axis]));
        }
        const uint64_t extent = (uint64_t)(last - first) + 1;
        if (extent > allowed / cells)
            return false;
        cells *= extent;
        space->origin.at[axis] = first;
        space->extent[axis] = (uint32_t)extent;
    }
    job->cells = (uint32_t)cells;
    job->central = CDR_MAX(space->origin.at[0], space->origin.at[1]) < 1 << 30 &&
                   CDR_MIN(space->origin.at[0], space->origin.at[1]) > -(1 << 30);
    return true;
}

static int grid_compare_cells(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* The whole of a torus; else what a sample spans; else that without its extremes; else no box. */
static void grid_choose_box(grid_job *job)
{
    cadre_space *const space = job->space;
    cdr_site low = {{0}}, high = {{0}};
    bool closed = true;
    for (uint32_t axis = 0; axis < space->axes; axis++) {
        closed &= space->periods[axis] != 0;
        high.at[axis] = cdr_space_cell(space, space->periods[axis]);
    }
    if (closed && grid_try_box(job, &low, &high))
        return;
    int64_t samples[3][GRID_SAMPLES];
    const uint32_t count = grid_sample(space, job->most, samples);
    for (uint32_t axis = 0; count != 0 && axis < space->axes; axis++) {
        low.at[axis] = high.at[axis] = samples[axis][0];
        for (uint32_t i = 1; i < count; i++) {
            low.at[axis] = CDR_MIN(low.at[axis], samples[axis][i]);
            high.at[axis] = CDR_MAX(high.at[axis], samples[axis][i]);
        }
    }
    if (count != 0 && grid_try_box(job, &low, &high))
        return;
    for (uint32_t axis = 0; count != 0 && axis < space->axes; axis++) {
        qsort(samples[axis], count, sizeof **samples, grid_compare_cells);
        low.at[axis] = samples[axis][count / 24];
        high.at[axis] = samples[axis][count - 1 - count / 24];
    }
    if (count == 0 || !grid_try_box(job, &low, &high))
        space->extent[0] = space->extent[1] = space->extent[2] = job->cells = 0;
}

/* The cells of 64 points of floats, if all lie in the box at no negative coordinate. Truncation is
 * then the floor, and the loop vectorises. */
CDR_INLINE bool grid_list_floats(const cadre_space *space, uint32_t first,
    grid_item *restrict items, bool divides)
{
    const float *const points = (const float *)(const void *)space->points + (size_t)first * 2;
    const double cell = space->cell, inverse = space->inverse;
    const uint32_t left = (uint32_t)space->origin.at[0], width = space->extent[0];
    const uint32_t bottom = (uint32_t)space->origin.at[1], height = space->extent[1];
    uint32_t bits[128], highest = 0, outside = 0;
    memcpy(bits, points, sizeof bits);
    for (size_t i = 0; i < 128; i++)
        highest = CDR_MAX(highest, bits[i]);
    float largest;
    memcpy(&largest, &highest, sizeof largest);
    if (highest > INT32_MAX || !(largest < cell * 0x1p30))
        return false;
    for (size_t i = 0; i < 64; i++) {
        const double x = points[2 * i], y = points[2 * i + 1];
        const uint32_t column = (uint32_t)(int32_t)(divides ? x / cell : x * inverse) - left;
        const uint32_t row = (uint32_t)(int32_t)(divides ? y / cell : y * inverse) - bottom;
        outside |= (column >= width) | (row >= height);
        items[i] = (grid_item){row * width + column, first + (uint32_t)i};
    }
    return outside == 0;
}

CDR_INLINE uint32_t grid_list_word(const grid_job *job, uint32_t word, grid_item *restrict items,
    cdr_space_form form, uint32_t axes)
{
    const cadre_space *const space = job->space;
    const uint32_t outside = job->cells;
    uint32_t count = 0;
    if (form == CDR_SPACE_FLOAT && axes == 2 && job->central &&
        space->present[word] == UINT64_MAX &&
        (space->inverse != 0 ? grid_list_floats(space, word * 64, items, false)
                             : grid_list_floats(space, word * 64, items, true)))
        return 64;
    for (uint64_t bits = space->present[word]; bits != 0; bits &= bits - 1) {
        const uint32_t number = word * 64 + cdr_lowest_bit(bits);
        uint32_t cell = 0;
        bool inside = true;
        for (uint32_t axis = axes; axis-- > 0;) {
            const double x = cdr_coordinate(space->points, (size_t)number * axes + axis, form);
            const uint64_t at = (uint64_t)(cdr_space_cell(space, x) - space->origin.at[axis]);
            inside &= at < space->extent[axis];
            cell = cell * space->extent[axis] + (uint32_t)at;
        }
        items[count++] = (grid_item){inside ? cell : outside, number};
    }
    return count;
}

static void grid_list(void *context, uint32_t index)
{
    const grid_job *const job = context;
    cadre_space *const space = job->space;
    grid_part *const part = &job->parts[index];
    grid_item *const items = job->listed + part->first;
    const uint32_t end = grid_first_block(job, index + 1) * CDR_BLOCK_WORDS;
    uint32_t count = 0;
    memset(part->bands, 0, job->band_count * sizeof *part->bands);
    for (uint32_t word = grid_first_block(job, index) * CDR_BLOCK_WORDS; word < end; word++) {
        const size_t first = (size_t)word * 64;
        space->present[word] = cdr_space_load(space, word, space->present[word],
            space->points + first * cdr_space_stride(space),
            space->ids ? space->ids + first : NULL);
        const uint32_t more = CDR_BY_SHAPE(space, grid_list_word, job, word, items + count);
        for (uint32_t i = 0; job->part_count > 1 && i < more; i++)
            part->bands[items[count + i].cell >> job->band_shift]++;
        count += more;
    }
    part->count = count;
}

static void grid_deal(void *context, uint32_t index)
{
    const grid_job *const job = context;
    grid_part *const part = &job->parts[index];
    const grid_item *const items = job->listed + part->first;
    const uint32_t count = part->count, shift = job->band_shift;
    for (uint32_t i = 0; i < count; i++)
        job->dealt[part->bands[items[i].cell >> shift]++] = items[i];
}

CDR_INLINE void grid_gather(const cadre_space *space, uint32_t first, uint32_t end,
    cdr_space_form form, uint32_t axes)
{
    const size_t width = cdr_form_width(form);
    const cdr_entries entries = space->entries;
    const unsigned char *const points = space->points;
    for (size_t i = first; i < end; i++) {
        const unsigned char *const point = points + entries.numbers[i] * width * axes;
        for (uint32_t axis = 0; axis < axes; axis++)
            memcpy((unsigned char *)entries.axes[axis] + i * width, point + axis * width, width);
    }
}

static void grid_sort_band(void *context, uint32_t band)
{
    const grid_job *const job = context;
    const cadre_space *const space = job->space;
    uint32_t *const starts = space->starts, *const numbers = space->entries.numbers;
    grid_item *const items = job->dealt;
    const bool by_id = space->ids != NULL;
    const uint32_t first = job->band_starts[band], end = job->band_starts[band + 1];
    const uint32_t first_cell = band << job->band_shift;
    const uint32_t end_cell = CDR_MIN((band + 1) << job->band_shift, job->cells + 1);
    memset(starts + first_cell, 0, (end_cell - first_cell) * sizeof *starts);
    /* Each item's rank in its cell waits in the band's own entries, so that placing it only reads.
     */
    unsigned char *const ranks =
        (unsigned char *)space->entries.axes[0] + (size_t)first * cdr_form_width(space->form);
    for (size_t i = first; i < end; i++) {
        const uint32_t rank = starts[items[i].cell]++;
        memcpy(ranks + (i - first) * sizeof rank, &rank, sizeof rank);
    }
    uint32_t sum = first;
    for (size_t cell = first_cell; cell < end_cell; cell++) {
        const uint32_t count = starts[cell];
        starts[cell] = sum;
        sum += count;
    }
    /* The cells with several points are listed over the ranks already used. A walk over all cells
     * would mispredict at each of them. */
    size_t crowded = 0;
    for (size_t i = first; i < end; i++) {
        const grid_item item = items[i];
        uint32_t rank;
        memcpy(&rank, ranks + (i - first) * sizeof rank, sizeof rank);
        numbers[starts[item.cell] + rank] = item.number;
        if (by_id) {
            memcpy(ranks + crowded * sizeof item.cell, &item.cell, sizeof item.cell);
            crowded += rank == 1;
        }
    }
    for (size_t i = 0; i < crowded; i++) {
        uint32_t cell;
        memcpy(&cell, ranks + i * sizeof cell, sizeof cell);
        const uint32_t count = (cell + 1 < end_cell ? starts[cell + 1] : end) - starts[cell];
        if (cell != job->cells)
            cdr_space_sort_cell(space, numbers + starts[cell], count, &items[first].cell);
    }
    CDR_BY_SHAPE(space, grid_gather, space, first, end);
}

/* At least twice as many as there are points, and fewer than four times. */
static size_t grid_head_count(uint32_t points)
{
    size_t count = 1;
    while (count / 2 < points && count < SIZE_MAX / 2)
        count *= 2;
    return count;
}

/* Six heads take the room of a site. */
static size_t grid_site_bytes(uint32_t points)
{
    return cdr_bytes((size_t)points + grid_head_count(points) / 6 + 1, sizeof(cdr_site));
}

static bool grid_make_room(grid_job *job)
{
    cadre_space *const space = job->space;
    const size_t padded = cdr_round_up((size_t)job->most + CDR_SCAN_WIDTH, 16);
    const size_t width = cdr_form_width(space->form), bit_words = cdr_word_count(job->cells);
    const size_t part_bytes = job->part_count * sizeof *job->parts;
    const size_t item_bytes = cdr_bytes(job->most, sizeof(grid_item) << (job->part_count > 1));
    if (item_bytes > SIZE_MAX - part_bytes ||
        !cdr_space_fit(space, &space->work_room, part_bytes + item_bytes) ||
        !cdr_space_fit(space, &space->entry_room,
            cdr_bytes(padded, cdr_space_stride(space) + sizeof(uint32_t))))
        return false;
    /* Without a box the room is about to hold sites, and should not shrink first. */
    const size_t grid_bytes = bit_words * sizeof(uint64_t) + (job->cells + 1) * sizeof(uint32_t);
    if (!cdr_space_fit(space, &space->directory_room,
            job->cells != 0 ? grid_bytes : grid_site_bytes(job->most)))
        return false;
    job->parts = space->work_room.bytes;
    job->listed = (grid_item *)(void *)(job->parts + job->part_count);
    job->dealt = job->part_count > 1 ? job->listed + job->most : job->listed;
    unsigned char *const entries = space->entry_room.bytes;
    for (uint32_t axis = 0; axis < space->axes; axis++)
        space->entries.axes[axis] = entries + axis * padded * width;
    space->entries.numbers = (uint32_t *)(void *)(entries + space->axes * padded * width);
    space->disturbed = memset(space->directory_room.bytes, 0, bit_words * sizeof(uint64_t));
    space->starts = (uint32_t *)(void *)(space->disturbed + bit_words);
    return true;
}

static void grid_sort(grid_job *job)
{
    cadre_space *const space = job->space;
    const uint32_t bands = CDR_MIN(job->part_count > 1 ? job->part_count * 4 : 1, GRID_MAX_BANDS);
    while (job->cells >> job->band_shift >= bands)
        job->band_shift++;
    job->band_count = (job->cells >> job->band_shift) + 1;
    job->parts[0].first = 0;
    for (uint32_t part = 1, word = 0, count = 0; part < job->part_count; part++) {
        for (const uint32_t end = grid_first_block(job, part) * CDR_BLOCK_WORDS; word < end; word++)
            count += cdr_count_bits(space->present[word]);
        job->parts[part].first = count;
    }
    cdr_crew_for(&space->crew, job->part_count, grid_list, job);
    if (job->part_count == 1)
        job->parts[0].bands[0] = job->parts[0].count;
    uint32_t sum = 0;
    for (uint32_t band = 0; band < job->band_count; band++) {
        job->band_starts[band] = sum;
        for (grid_part *part = job->parts; part < job->parts + job->part_count; part++) {
            const uint32_t count = part->bands[band];
            part->bands[band] = sum;
            sum += count;
        }
    }
    space->count = job->band_starts[job->band_count] = sum;
    if (job->part_count > 1)
        cdr_crew_for(&space->crew, job->part_count, grid_deal, job);
    cdr_crew_for(&space->crew, job->band_count, grid_sort_band, job);
}

static void grid_find_shortcut(cadre_space *space)
{
    cdr_shortcut *const shortcut = &space->shortcut;
    const bool integers = space->form >= CDR_SPACE_INT32;
    const double cell = space->cell, scale = 1 / cell;
    *shortcut = (cdr_shortcut){0};
    if (space->axes != 2 || space->form == CDR_SPACE_INT64 || cell < 0x1p-500 || cell > 0x1p30 ||
        (integers && cell != (double)(int32_t)cell))
        return;
    shortcut->scale = scale;
    for (uint32_t axis = 0; axis < 2; axis++) {
        const double origin = (double)space->origin.at[axis], extent = space->extent[axis];
        const double period = space->periods[axis], margin = integers ? 0 : period * 0x1p-21;
        const double error = ((origin < 0 ? -origin : origin) + extent) * 0x1p-48;
        /* A quarter more takes no integer across the edge of a cell, but clear of it. */
        shortcut->below[axis] = (integers ? scale / 4 : -error) - origin;
        shortcut->above[axis] = (integers ? scale / 4 : error) - origin;
        shortcut->first[axis] = period != 0 ? CDR_MAX(margin * scale - origin, 0) : 0;
        shortcut->end[axis] =
            period != 0 ? CDR_MIN((period - margin) * scale - origin, extent) : extent;
    }
}

/* Gives up the grid, for points that lie too far apart. */
static bool grid_list_sites(cadre_space *space)
{
    uint32_t *const numbers = space->entries.numbers;
    space->starts = NULL;
    space->shortcut = (cdr_shortcut){0};
    space->entry_count = 0;
    for (uint32_t word = 0; word < space->block_count * CDR_BLOCK_WORDS; word++) {
        for (uint64_t bits = space->present[word]; bits != 0; bits &= bits - 1)
            numbers[space->entry_count++] = word * 64 + cdr_lowest_bit(bits);
    }
    if (!cdr_space_fit(space, &space->directory_room, grid_site_bytes(space->count)) ||
        !cdr_space_sort(space, numbers, space->count))
        return false;
    space->sites = space->directory_room.bytes;
    space->head_mask = grid_head_count(space->count) - 1;
    space->heads =
        memset(space->sites + space->count, 0xFF, (space->head_mask + 1) * sizeof *space->heads);
    for (uint32_t i = 0; i < space->count; i++) {
        space->sites[i] = cdr_space_key_of(space, numbers[i]).site;
        if (i == 0 || !cdr_site_equal(&space->sites[i], &space->sites[i - 1]))
            *cdr_space_head(space, &space->sites[i]) = i;
    }
    CDR_BY_SHAPE(space, grid_gather, space, 0, space->count);
    return true;
}

cadre_status cdr_space_rebuild(cadre_space *space, cadre_error *error)
{
    CDR_TRY(cdr_space_lay_out(space, error));
    grid_job job = {space, grid_take_census(space), .part_count = 1};
    if (space->crew.size > 1 && job.most >= GRID_SHARED_FROM)
        job.part_count = CDR_MIN(space->crew.size * 4, GRID_MAX_PARTS);
    grid_choose_box(&job);
    if (!grid_make_room(&job))
        return CDR_NO_MEMORY(error, "sorting its points");
    grid_sort(&job);
    grid_find_shortcut(space);
    space->entry_count = space->starts[job.cells];
    const uint32_t outside = space->count - space->entry_count;
    if (space->strays.capacity / 4 > outside + 64)
        CDR_ARRAY_FREE(&space->store->allocator, &space->strays);
    space->strays.count = 0;
    /* Past this, strays cost searches more than a rebuild would. */
    space->patience = 16 + space->count / 128;
    const bool done =
        job.cells != 0 && outside <= space->count / 4
            ? cdr_space_add_strays(space, space->entries.numbers + space->entry_count, outside)
            : grid_list_sites(space);
    /* A scan reads past the last entry, and uses none of it; but junk may be slow to compute with.
     */
    const size_t width = cdr_form_width(space->form);
    for (uint32_t axis = 0; axis < space->axes; axis++)
        memset((unsigned char *)space->entries.axes[axis] + space->count * width, 0,
            CDR_SCAN_WIDTH * width);
    memset(space->entries.numbers + space->count, 0, CDR_SCAN_WIDTH * sizeof(uint32_t));
    return done ? CADRE_OK : CDR_NO_MEMORY(error, "sorting its points");
}
