/* Sorting points along the Z curve. Keys from a grid that fits the points do most of it, by radix;
 * the exact comparison settles what the keys cannot. */
#include "arrange/spatial.h"

#define SPATIAL_SIGN (UINT64_C(1) << 63)
#define SPATIAL_FRACTION_BITS 52
#define SPATIAL_UNIT (UINT64_C(1) << SPATIAL_FRACTION_BITS)
#define SPATIAL_INFINITE 0x7FFU
/* Fewer entities than this in one cell are compared, not given finer keys. */
#define SPATIAL_CROWD 64U

/* The bits of a finite double for each axis; never minus zero. Only integer arithmetic follows,
 * so that every platform gives the same order. */
typedef struct spatial_point {
    uint64_t axes[CDR_MAX_AXES];
} spatial_point;

/* How points become keys: the 32 bits from `shift` of their cell's place on the curve, in a grid
 * that covers every magnitude of at most `exponent`. */
typedef struct spatial_grid {
    uint32_t axis_count, exponent, shift;
} spatial_grid;

typedef struct spatial_job {
    const cdr_ranking *ranking;
    spatial_grid grid;
    const uint32_t *slots;
    uint64_t *items;
    uint32_t count;
} spatial_job;

static uint32_t spatial_highest_bit(uint64_t word)
{
    uint32_t position = 0;
    for (uint32_t step = 32; step != 0; step /= 2)
        position += word >> (position + step) != 0 ? step : 0;
    return position;
}

/* The biased exponent, at which the significand's units are those of a subnormal's when it is 1. */
static uint32_t spatial_exponent(uint64_t bits)
{
    return CDR_MAX((uint32_t)(bits >> SPATIAL_FRACTION_BITS) & SPATIAL_INFINITE, 1U);
}

static uint64_t spatial_significand(uint64_t bits)
{
    const uint64_t magnitude = bits & ~SPATIAL_SIGN;
    return magnitude < SPATIAL_UNIT ? magnitude : (magnitude & (SPATIAL_UNIT - 1)) | SPATIAL_UNIT;
}

CDR_INLINE uint64_t spatial_read(const cdr_order_number *axis, const unsigned char *value)
{
    const unsigned char *const number = value + axis->offset;
    double wide;
    if (CDR_LIKELY(axis->form == CDR_NUMBER_FLOAT && axis->size == sizeof(float))) {
        uint32_t bits;
        float narrow;
        memcpy(&bits, number, sizeof bits);
        memcpy(&narrow, number, sizeof narrow);
        /* Some processor modes read a subnormal as zero, so all do here. */
        wide = (bits & 0x7F800000U) != 0 ? (double)narrow : 0.0;
    } else if (axis->form == CDR_NUMBER_FLOAT) {
        memcpy(&wide, number, sizeof wide);
    } else if (axis->form == CDR_NUMBER_UNSIGNED) {
        wide = (double)(uint64_t)cdr_value_integer(axis->type, number);
    } else {
        wide = (double)cdr_value_integer(axis->type, number);
    }
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    return bits == SPATIAL_SIGN ? 0 : bits;
}

/* False for an entity that comes last. */
CDR_INLINE bool spatial_locate(const cdr_ranking *ranking, uint32_t slot, spatial_point *point)
{
    const cdr_order *const order = ranking->order;
    const unsigned char *const value = cdr_ranking_value(ranking, slot);
    *point = (spatial_point){{0}};
    if (!value)
        return false;
    const cdr_order_number *const numbers = order->numbers;
    const uint64_t x = spatial_read(&numbers[0], value);
    const uint64_t y = spatial_read(&numbers[1], value);
    const uint64_t z = order->number_count == 3 ? spatial_read(&numbers[2], value) : 0;
    *point = (spatial_point){{x, y, z}};
    return spatial_exponent(x) != SPATIAL_INFINITE && spatial_exponent(y) != SPATIAL_INFINITE &&
           spatial_exponent(z) != SPATIAL_INFINITE;
}

/* Ascends with the coordinate. */
static uint64_t spatial_rank(uint64_t bits)
{
    return bits ^ ((0 - (bits >> 63)) | SPATIAL_SIGN);
}

static uint64_t spatial_unrank(uint64_t rank)
{
    return rank & SPATIAL_SIGN ? rank ^ SPATIAL_SIGN : ~rank;
}

/* How high in the tree two coordinates part; 0 if they are equal. */
static uint32_t spatial_parting(uint64_t a, uint64_t b)
{
    if (a == b)
        return 0;
    if ((a ^ b) & SPATIAL_SIGN)
        return UINT32_MAX;
    const uint32_t exponent = CDR_MAX(spatial_exponent(a), spatial_exponent(b));
    return exponent + ((a ^ b) < SPATIAL_UNIT ? spatial_highest_bit(a ^ b) : SPATIAL_FRACTION_BITS);
}

bool cdr_spatial_precedes(const void *context, uint32_t a, uint32_t b)
{
    spatial_point first;
    spatial_point second;
    if (!spatial_locate(context, a, &first))
        return false;
    if (!spatial_locate(context, b, &second))
        return true;
    uint32_t deciding = 0;
    uint32_t highest = 0;
    for (uint32_t axis = 0; axis < CDR_MAX_AXES; axis++) {
        const uint32_t level = spatial_parting(first.axes[axis], second.axes[axis]);
        if (level >= highest) {
            highest = level;
            deciding = axis;
        }
    }
    return spatial_rank(first.axes[deciding]) < spatial_rank(second.axes[deciding]);
}

/* Which of 2^bits cells a coordinate lies in. */
static uint64_t spatial_cell(uint64_t coordinate, uint32_t exponent, uint32_t bits)
{
    const uint32_t shift =
        exponent - spatial_exponent(coordinate) + SPATIAL_FRACTION_BITS + 2 - bits;
    const uint64_t steps = spatial_significand(coordinate) >> CDR_MIN(shift, 63U);
    return (UINT64_C(1) << (bits - 1)) + (steps ^ (0 - (coordinate >> 63)));
}

/* Puts a zero between each two of 32 bits. */
static uint64_t spatial_spread2(uint64_t bits)
{
    bits = (bits | bits << 16) & UINT64_C(0x0000FFFF0000FFFF);
    bits = (bits | bits << 8) & UINT64_C(0x00FF00FF00FF00FF);
    bits = (bits | bits << 4) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    bits = (bits | bits << 2) & UINT64_C(0x3333333333333333);
    return (bits | bits << 1) & UINT64_C(0x5555555555555555);
}

/* Puts two zeroes between each two of 21 bits. */
static uint64_t spatial_spread3(uint64_t bits)
{
    bits = (bits | bits << 32) & UINT64_C(0x001F00000000FFFF);
    bits = (bits | bits << 16) & UINT64_C(0x001F0000FF0000FF);
    bits = (bits | bits << 8) & UINT64_C(0x100F00F00F00F00F);
    bits = (bits | bits << 4) & UINT64_C(0x10C30C30C30C30C3);
    return (bits | bits << 2) & UINT64_C(0x1249249249249249);
}

CDR_INLINE uint64_t spatial_code(const spatial_grid *grid, const spatial_point *point)
{
    if (grid->axis_count == 2)
        return spatial_spread2(spatial_cell(point->axes[0], grid->exponent, 32)) |
               spatial_spread2(spatial_cell(point->axes[1], grid->exponent, 32)) << 1;
    return spatial_spread3(spatial_cell(point->axes[0], grid->exponent, 21)) |
           spatial_spread3(spatial_cell(point->axes[1], grid->exponent, 21)) << 1 |
           spatial_spread3(spatial_cell(point->axes[2], grid->exponent, 21)) << 2;
}

/* Moves the entities without a point to the end, and fits the job's grid to the rest, whose number
 * becomes its count. False if the grid cannot tell them apart. */
static bool spatial_survey(spatial_job *job, uint32_t *slots, uint32_t *spare)
{
    spatial_point least = {{UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    spatial_point most = {{0}};
    uint32_t placed = 0;
    uint32_t lost = 0;
    for (uint32_t i = 0; i < job->count; i++) {
        spatial_point point;
        if (!spatial_locate(job->ranking, slots[i], &point)) {
            spare[lost++] = slots[i];
            continue;
        }
        slots[placed++] = slots[i];
        for (uint32_t axis = 0; axis < CDR_MAX_AXES; axis++) {
            const uint64_t rank = spatial_rank(point.axes[axis]);
            least.axes[axis] = CDR_MIN(least.axes[axis], rank);
            most.axes[axis] = CDR_MAX(most.axes[axis], rank);
        }
    }
    memcpy(slots + placed, spare, lost * sizeof *slots);
    job->count = placed;
    if (placed == 0)
        return false;

    spatial_grid *const grid = &job->grid;
    *grid = (spatial_grid){.axis_count = job->ranking->order->number_count};
    for (uint32_t axis = 0; axis < CDR_MAX_AXES; axis++) {
        least.axes[axis] = spatial_unrank(least.axes[axis]);
        most.axes[axis] = spatial_unrank(most.axes[axis]);
        grid->exponent = CDR_MAX(grid->exponent, spatial_exponent(least.axes[axis]));
        grid->exponent = CDR_MAX(grid->exponent, spatial_exponent(most.axes[axis]));
    }
    /* What the two corners' codes begin with, every code does. */
    const uint64_t differing = spatial_code(grid, &least) ^ spatial_code(grid, &most);
    grid->shift = CDR_MAX(spatial_highest_bit(differing), 31U) - 31;
    return differing != 0;
}

static void spatial_make_items(void *context, uint32_t piece)
{
    const spatial_job job = *(const spatial_job *)context;
    const uint32_t first = piece * CDR_SORT_GRAIN;
    const uint32_t end = cdr_grain_end(first, job.count);
    for (uint32_t i = first; i < end; i++) {
        spatial_point point;
        (void)spatial_locate(job.ranking, job.slots[i], &point);
        job.items[i] = cdr_sort_item((uint32_t)(spatial_code(&job.grid, &point) >> job.grid.shift),
            job.slots[i]);
    }
}

/* Sorts by key, and then the entities that share each key. Past `rounds` of that it compares. */
/* NOLINTNEXTLINE(misc-no-recursion): at most `rounds` deep */
static void spatial_sort_range(const cdr_ranking *ranking, cdr_sorter *sorter, uint32_t *all_slots,
    uint32_t first, uint32_t count, uint32_t rounds)
{
    uint32_t *const slots = all_slots + first;
    uint32_t *const spare = (uint32_t *)(sorter->spare + first);
    spatial_job job = {
        .ranking = ranking, .slots = slots, .items = sorter->items + first, .count = count};
    if (count < SPATIAL_CROWD || rounds == 0 || !spatial_survey(&job, slots, spare)) {
        cdr_merge_sort(slots, spare, job.count, cdr_spatial_precedes, ranking);
        return;
    }
    cdr_workers_for(sorter->workers, cdr_grain_count(job.count), spatial_make_items, &job);
    cdr_sorter_run(sorter, first, job.count);
    for (uint32_t start = 0, end = 0; start < job.count; start = end) {
        for (; end < job.count && job.items[end] >> 32 == job.items[start] >> 32; end++)
            slots[end] = (uint32_t)job.items[end];
        if (end - start > 1)
            spatial_sort_range(ranking, sorter, all_slots, first + start, end - start, rounds - 1);
    }
}

void cdr_spatial_sort(const cdr_ranking *ranking, cdr_sorter *sorter, uint32_t *slots,
    uint32_t count)
{
    spatial_sort_range(ranking, sorter, slots, 0, count, 4);
}
