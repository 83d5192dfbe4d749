/* Searches. A walk turns the cells that a probe can reach into runs of entries, a few at a time,
 * and a scanner fills the batch from them. The nearest are picked from walks of growing radius. */
#include "index/space.h"

#include <float.h>
#include <math.h>

#define SEARCH_RUNS 20U

/* Without a grid, a search that is no more cells across than this looks each up. */
#define SEARCH_HASHED_SIDE 8U

/* A square with no more entries than this is not scanned. At most CDR_SCAN_WIDTH. */
#define SEARCH_SQUARE_HITS 4U

/* The cells of one axis from `low` to `high` or, if `low` is greater, all but those between. */
typedef struct search_range {
    int64_t low, high;
} search_range;

/* That range within the grid: from `first` up to `gap`, and from `resume` up to `end`. */
typedef struct search_span {
    uint32_t first, gap, resume, end;
} search_span;

/* What lies in cadre_search::impl_state. */
typedef struct search_state {
    const cadre_space *space;
    cdr_probe probe;
    search_range ranges[3];
    search_span spans[3];
    uint32_t y, z;  /* the next row of the grid */
    uint32_t entry; /* without a grid: where to go on seeking */
    uint32_t stray; /* the next that is in range, or CDR_NONE */
    bool planned;   /* no more runs will come */
    uint32_t run, run_count;
    cdr_entry_run runs[SEARCH_RUNS];
    /* The hits that lie beyond the end of a full batch, and whether the walk ended with them. */
    uint32_t surplus;
    bool walked;
    /* The last hit of a batch that is not the last, and the space's version then. */
    cdr_space_key last;
    double last_distance;
    uint32_t version;
    /* Only for the nearest: how many are still wanted, and who is not. */
    uint32_t wanted;
    cadre_family_ref except;
} search_state;

_Static_assert(sizeof(search_state) <= sizeof((cadre_search *)0)->impl_state, "it must fit");

static search_state *search_state_of(cadre_search *search)
{
    return (search_state *)(void *)search->impl_state;
}

CDR_INLINE uint32_t search_clip(int64_t cell, int64_t origin, uint32_t extent)
{
    return (uint32_t)CDR_MIN(CDR_MAX(cell - origin, 0), (int64_t)extent);
}

/* Finds the cells that the probe can reach, with a margin for the rounding of offsets. */
CDR_INLINE void search_aim(search_state *state, cdr_space_form form, uint32_t axes)
{
    const cadre_space *const space = state->space;
    state->probe.folds = false;
    state->ranges[2] = (search_range){0, 0};
    state->spans[2] = (search_span){0, 1, 1, 1};
    for (uint32_t axis = 0; axis < axes; axis++) {
        const double centre = cdr_coordinate(&state->probe.centre, axis, form);
        const double period = space->periods[axis];
        double reach = state->probe.reach[axis];
        if (form == CDR_SPACE_INT64) {
            const double error = ((centre < 0 ? -centre : centre) + reach + period) * 0x1p-50;
            reach += error >= 1 ? error : 0;
        } else if (form != CDR_SPACE_INT32) {
            reach += (reach + period) * (form == CDR_SPACE_FLOAT ? 0x1p-22 : 0x1p-50);
        }
        const double low = centre - reach, high = centre + reach;
        const bool folds = period != 0 && (low < 0 || high >= period);
        search_range range = {cdr_space_cell(space, folds && low < 0 ? low + period : low),
            cdr_space_cell(space, folds && low >= 0 ? high - period : high)};
        if (folds && (reach * 2 >= period || range.low <= range.high))
            range = (search_range){0, CDR_FARTHEST_CELL};
        state->probe.folds |= folds;
        state->ranges[axis] = range;
        const uint32_t extent = space->extent[axis];
        const uint32_t first = search_clip(range.low, space->origin.at[axis], extent);
        const uint32_t end = search_clip(range.high + 1, space->origin.at[axis], extent);
        state->spans[axis] = range.low <= range.high ? (search_span){first, end, end, end}
                                                     : (search_span){0, end, first, extent};
    }
}

CDR_INLINE uint32_t search_enter(const search_span *span, uint32_t at)
{
    return at == span->gap ? span->resume : at;
}

CDR_INLINE void search_plan_rows(search_state *state)
{
    const cadre_space *const space = state->space;
    const search_span *const xs = &state->spans[0], *const ys = xs + 1, *const zs = xs + 2;
    uint32_t count = 0, y = state->y;
    for (uint32_t z = state->z; z < zs->end; z = search_enter(zs, z + 1)) {
        for (; y < ys->end; y = search_enter(ys, y + 1)) {
            if (CDR_UNLIKELY(count + 2 > SEARCH_RUNS)) {
                state->y = y;
                state->z = z;
                state->run_count = count;
                return;
            }
            const uint32_t *const row =
                space->starts + ((size_t)z * space->extent[1] + y) * space->extent[0];
            state->runs[count] = (cdr_entry_run){row[xs->first], row[xs->gap]};
            count += row[xs->first] != row[xs->gap];
            if (xs->resume != xs->end) {
                state->runs[count] = (cdr_entry_run){row[xs->resume], row[xs->end]};
                count += row[xs->resume] != row[xs->end];
            }
        }
        y = search_enter(ys, ys->first);
    }
    state->run_count = count;
    state->planned = true;
}

/* The first of a sorted list of sites, from `index` on, that is in range; or `count`. It leaps
 * over each stretch that is not, so its cost follows the sites, however many cells are in range. */
static uint32_t search_seek(const search_state *state, const void *sites, size_t stride,
    uint32_t index, uint32_t count)
{
    while (index < count) {
        cdr_site target = *(const cdr_site *)(const void *)((const char *)sites + index * stride);
        uint32_t axis = 3;
        bool inside = true;
        while (inside && axis-- > 0) {
            const search_range range = state->ranges[axis];
            const bool above = target.at[axis] > range.high, below = target.at[axis] < range.low;
            inside = range.low <= range.high ? !above && !below : !above || !below;
        }
        if (inside)
            return index;
        if (target.at[axis] < state->ranges[axis].low)
            target.at[axis] = state->ranges[axis].low;
        else if (++axis < 3 && axis < state->space->axes)
            target.at[axis]++;
        else
            break;
        while (axis-- > 0) {
            const search_range range = state->ranges[axis];
            target.at[axis] = range.low <= range.high ? range.low : 0;
        }
        index = cdr_sites_seek(sites, stride, index, count, &target);
    }
    return count;
}

/* Plans a whole search by the heads of its cells. False if it wraps, or has too many. */
static bool search_plan_heads(search_state *state)
{
    const cadre_space *const space = state->space;
    const search_range *const ranges = state->ranges;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if ((uint64_t)(ranges[axis].high - ranges[axis].low) >= SEARCH_HASHED_SIDE)
            return false;
    }
    if ((ranges[1].high - ranges[1].low + 1) * (ranges[2].high - ranges[2].low + 1) > SEARCH_RUNS)
        return false;
    state->run_count = 0;
    for (int64_t z = ranges[2].low; z <= ranges[2].high; z++) {
        for (int64_t y = ranges[1].low; y <= ranges[1].high; y++) {
            cdr_site site = {{ranges[0].low, y, z}};
            uint32_t first = CDR_NONE;
            for (; first == CDR_NONE && site.at[0] <= ranges[0].high; site.at[0]++)
                first = *cdr_space_head(space, &site);
            if (first == CDR_NONE)
                continue;
            /* The scan reads each of these entries anyway, so seeking would save little. */
            uint32_t end = first + 1;
            for (const cdr_site *next = &space->sites[end];
                 end < space->entry_count && next->at[0] <= ranges[0].high && next->at[1] == y &&
                 next->at[2] == z;
                 next++)
                end++;
            state->runs[state->run_count++] = (cdr_entry_run){first, end};
        }
    }
    return true;
}

static void search_plan_sites(search_state *state)
{
    const cadre_space *const space = state->space;
    const search_range xs = state->ranges[0];
    state->planned = search_plan_heads(state);
    if (state->planned)
        return;
    for (state->run_count = 0; state->run_count < SEARCH_RUNS; state->run_count++) {
        const uint32_t first =
            search_seek(state, space->sites, sizeof(cdr_site), state->entry, space->entry_count);
        state->planned = first == space->entry_count;
        if (state->planned)
            return;
        cdr_site beyond = space->sites[first];
        beyond.at[0] = (beyond.at[0] <= xs.high ? xs.high : CDR_FARTHEST_CELL) + 1;
        state->entry =
            cdr_sites_seek(space->sites, sizeof beyond, first + 1, space->entry_count, &beyond);
        state->runs[state->run_count] = (cdr_entry_run){first, state->entry};
    }
}

static uint32_t search_next_stray(const search_state *state, uint32_t from)
{
    const cadre_space *const space = state->space;
    const uint32_t next =
        search_seek(state, space->strays.items, sizeof(cdr_stray), from, space->strays.count);
    return next < space->strays.count ? next : CDR_NONE;
}

/* Whether the range is within the grid, and no stray has been in its cells. */
static bool search_is_undisturbed(const search_state *state)
{
    const cadre_space *const space = state->space;
    const search_span *const spans = state->spans;
    for (uint32_t axis = 0; axis < space->axes; axis++) {
        const search_range range = state->ranges[axis];
        if (!space->starts || range.low > range.high ||
            range.high - range.low + 1 != spans[axis].end - spans[axis].first)
            return false;
    }
    for (uint32_t z = spans[2].first; z < spans[2].end; z++) {
        for (uint32_t y = spans[1].first; y < spans[1].end; y++) {
            const uint32_t row = (z * space->extent[1] + y) * space->extent[0];
            const uint32_t end = row + spans[0].end;
            if (cdr_bits_find(space->disturbed, row + spans[0].first, end, true) != end)
                return false;
        }
    }
    return true;
}

/* Scans the entries before `cut`. False if the batch fills first. */
static bool search_scan_up_to(cadre_search *search, uint32_t cut)
{
    search_state *const state = search_state_of(search);
    const cadre_space *const space = state->space;
    while (search->count < CDR_FULL_BATCH) {
        if (state->run == state->run_count) {
            if (state->planned)
                return true;
            state->run = 0;
            if (space->starts)
                search_plan_rows(state);
            else
                search_plan_sites(state);
            continue;
        }
        cdr_entry_run *const runs = state->runs + state->run;
        uint32_t whole = 0;
        while (state->run + whole < state->run_count && runs[whole].end <= cut)
            whole++;
        if (whole != 0) {
            state->run +=
                space->scanner(space, &space->entries, &state->probe, runs, whole, search);
            continue;
        }
        cdr_entry_run part = {runs->first, cut};
        if (part.first >= cut)
            return true;
        const bool done = space->scanner(space, &space->entries, &state->probe, &part, 1, search);
        runs->first = done ? cut : part.first;
    }
    return false;
}

/* Adds to the batch until it is full or the walk is over. */
CDR_NOINLINE static void search_walk(cadre_search *search)
{
    search_state *const state = search_state_of(search);
    const cadre_space *const space = state->space;
    search->more = true;
    while (state->stray != CDR_NONE) {
        cdr_stray stray = space->strays.items[state->stray];
        if (!search_scan_up_to(search, stray.place))
            return;
        unsigned char *const point = (unsigned char *)&stray.point;
        const size_t width = cdr_form_width(space->form);
        const cdr_entries alone = {{point, point + width, point + 2 * width}, &stray.key.number};
        cdr_entry_run run = {0, 1};
        (void)cdr_space_scan(space, &alone, &state->probe, &run, 1, search);
        state->stray = search_next_stray(state, state->stray + 1);
    }
    search->more = !search_scan_up_to(search, CDR_NONE);
}

CDR_INLINE void search_set_out(cadre_search *search, cdr_space_form form, uint32_t axes)
{
    search_state *const state = search_state_of(search);
    const cadre_space *const space = state->space;
    search_aim(state, form, axes);
    state->y = search_enter(&state->spans[1], state->spans[1].first);
    state->z = search_enter(&state->spans[2], state->spans[2].first);
    state->entry = state->run = state->run_count = 0;
    state->planned = false;
    state->stray = CDR_LIKELY(space->strays.count == 0) || search_is_undisturbed(state)
                       ? CDR_NONE
                       : search_next_stray(state, 0);
    if (CDR_LIKELY(space->starts && state->stray == CDR_NONE)) {
        search_plan_rows(state);
        state->run = space->scanner(space, &space->entries, &state->probe, state->runs,
            state->run_count, search);
        if (CDR_LIKELY(state->planned && state->run == state->run_count))
            return;
    }
    search_walk(search);
}

CDR_NOINLINE static void search_go_the_long_way(cadre_search *search)
{
    CDR_BY_SHAPE(search_state_of(search)->space, search_set_out, search);
}

/* Starts the walk of the state's probe. The batch gets numbers in place of slots. Most searches
 * take the shortcut, which lists a few rows and needs no more state than that. `reaches` are the
 * probe's before rounding to a float: a search is one chain of latencies, which that would
 * lengthen. */
CDR_INLINE void search_start(cadre_search *search, const cadre_space *space,
    const double reaches[2], cdr_space_form form, uint32_t axes)
{
    search_state *const state = search_state_of(search);
    const cdr_shortcut *const shortcut = &space->shortcut;
    double low[2] = {0, 0}, high[2] = {0, 0};
    bool inside = axes == 2;
    search->count = 0;
    search->more = false;
    for (uint32_t axis = 0; axes == 2 && axis < 2; axis++) {
        const double centre = cdr_coordinate(&state->probe.centre, axis, form);
        const double reach = form >= CDR_SPACE_INT32 ? state->probe.reach[axis]
                                                     : reaches[axis] * (1 + 0x1p-21) + 0x1p-126;
        low[axis] = (centre - reach) * shortcut->scale + shortcut->below[axis];
        high[axis] = (centre + reach) * shortcut->scale + shortcut->above[axis];
        inside = inside && low[axis] >= shortcut->first[axis] && high[axis] < shortcut->end[axis];
    }
    if (CDR_UNLIKELY(!inside || (int32_t)high[1] - (int32_t)low[1] >= (int32_t)SEARCH_RUNS / 2)) {
        search_go_the_long_way(search);
        return;
    }
    const size_t width = space->extent[0], left = (size_t)(int32_t)low[0];
    const size_t right = (size_t)(int32_t)high[0] + 1;
    const uint32_t *row = space->starts + (size_t)(int32_t)low[1] * width;
    uint32_t count = 0, end = 0, stride = 0;
    for (int32_t y = (int32_t)low[1]; y <= (int32_t)high[1]; y++, row += width) {
        const uint32_t first = row[left];
        stride = row[right] - end;
        end = row[right];
        /* As two runs, so that whether a row takes a second step of the scan is no branch. */
        const uint32_t middle = CDR_MIN(first + CDR_SCAN_WIDTH, end);
        state->runs[count] = (cdr_entry_run){first, middle};
        count += first != end;
        state->runs[count] = (cdr_entry_run){middle, end};
        count += middle != end;
    }
    /* Searches that follow a curve through the space come here soon, and no stride tells that. */
    const size_t ahead = CDR_MIN((size_t)end + 2 * (size_t)stride + 16, space->entry_count);
    CDR_PREFETCH((const char *)space->entries.axes[0] + ahead * cdr_form_width(form));
    CDR_PREFETCH((const char *)space->entries.axes[1] + ahead * cdr_form_width(form));
    CDR_PREFETCH(space->entries.numbers + ahead);
    CDR_PREFETCH(space->starts + CDR_MIN((size_t)(row - space->starts) + 2 * width + right + 8,
                                     width * space->extent[1]));
    state->probe.folds = false;
    const uint32_t done =
        space->scanner(space, &space->entries, &state->probe, state->runs, count, search);
    if (CDR_LIKELY(done == count))
        return;
    state->run = done;
    state->run_count = count;
    state->stray = CDR_NONE;
    state->planned = search->more = true;
}

static void search_start_walk(cadre_search *search)
{
    const cadre_space *const space = search_state_of(search)->space;
    CDR_BY_SHAPE(space, search_start, search, space, search_state_of(search)->probe.reach);
}

CDR_NOINLINE static void search_finish_batch(cadre_search *search)
{
    search_state *const state = search_state_of(search);
    const cadre_space *const space = state->space;
    if (search->more) {
        state->last = cdr_space_key_of(space, search->items[search->count - 1]);
        state->last_distance = search->distances_squared[search->count - 1];
        state->version = space->version;
    }
    for (uint32_t i = 0; space->homes && i < search->count; i++) {
        search->members[i] = space->homes[search->items[i] >> CDR_BLOCK_SHIFT];
        search->items[i] -= space->members[search->members[i]].first_block << CDR_BLOCK_SHIFT;
    }
}

/* Where a scan stops depends on the processor and on the strays, and a host that changes the space
 * sees where a batch ends. So each but the last is cut to one size, and the last is shorter. */
CDR_INLINE uint32_t search_deliver(cadre_search *search, const cadre_space *space)
{
    if (CDR_UNLIKELY(search->count >= CDR_FULL_BATCH)) {
        search_state_of(search)->surplus = search->count - CDR_FULL_BATCH;
        search_state_of(search)->walked = !search->more;
        search->count = CDR_FULL_BATCH;
        search->more = true;
        search_finish_batch(search);
    } else if (CDR_UNLIKELY(space->homes)) {
        search_finish_batch(search);
    }
    return search->count;
}

/* Empties the search, and says whether it could find anything. */
CDR_INLINE bool search_open(cadre_search *search, const cadre_space *space, const void *centre)
{
    if (CDR_UNLIKELY(!search))
        return false;
    search->count = 0;
    search->more = false;
    search_state_of(search)->space = space;
    search_state_of(search)->wanted = 0;
    return space && centre && space->count != 0;
}

/* Rounds as the scanners will, so that comparing in their types and in doubles is the same. */
CDR_INLINE void search_set_radius(cdr_probe *probe, double radius, cdr_space_form form)
{
    double reach = radius, limit = radius * radius;
    if (form == CDR_SPACE_FLOAT) {
        const float narrow = radius <= FLT_MAX ? (float)radius : INFINITY;
        const float square = narrow * narrow;
        reach = narrow;
        limit = square;
    } else if (form != CDR_SPACE_DOUBLE) {
        reach = reach < 0x1p53 ? (double)(int64_t)reach : reach;
        limit = limit < 0x1p53 ? (double)(int64_t)limit : limit;
    }
    probe->reach[0] = probe->reach[1] = probe->reach[2] = reach;
    probe->limit = limit;
}

CDR_INLINE uint32_t search_near(cadre_search *search, const cadre_space *space, const void *centre,
    double radius, cdr_space_form form, uint32_t axes)
{
    cdr_probe *const probe = &search_state_of(search)->probe;
    if (CDR_UNLIKELY(!cdr_space_read(space, centre, &probe->centre, form, axes)))
        return 0;
    const double reaches[2] = {radius, radius};
    search_set_radius(probe, radius, form);
    search_start(search, space, reaches, form, axes);
    return search_deliver(search, space);
}

uint32_t cadre_search_near(cadre_search *search, const cadre_space *space, const void *centre,
    double radius)
{
    if (CDR_UNLIKELY(!search_open(search, space, centre) || !(radius >= 0)))
        return 0;
    return CDR_BY_SHAPE(space, search_near, search, space, centre, radius);
}

/* Answers "who is on this square" for two int32_t in cells of 1, where each entry of one cell
 * is a hit. No step branches on how many there are. False if a scan is needed after all. */
CDR_NOINLINE static bool search_one_square(cadre_search *search, const cadre_space *space,
    const int32_t at[2])
{
    const uint64_t x = (uint64_t)(at[0] - space->origin.at[0]);
    const uint64_t y = (uint64_t)(at[1] - space->origin.at[1]);
    if (space->cell != 1 || space->size != 2 * sizeof *at || !space->starts ||
        x >= space->extent[0] || y >= space->extent[1])
        return false;
    const uint32_t cell = (uint32_t)(y * space->extent[0] + x);
    const uint32_t first = space->starts[cell], count = space->starts[cell + 1] - first;
    if (count > SEARCH_SQUARE_HITS || cdr_bits_test(space->disturbed, cell))
        return false;
    uint32_t numbers[SEARCH_SQUARE_HITS], dead = 0;
    memcpy(numbers, space->entries.numbers + first, sizeof numbers);
    for (uint32_t i = 0; i < SEARCH_SQUARE_HITS; i++)
        dead |= (uint32_t)(numbers[i] == 0) << i;
    if ((dead & ((1U << count) - 1)) != 0)
        return false;
    memcpy(search->items, numbers, sizeof numbers);
    memset(search->distances_squared, 0, sizeof(double) * SEARCH_SQUARE_HITS);
    memset(search->offsets, 0, sizeof *at * 2 * SEARCH_SQUARE_HITS);
    search->count = count;
    return true;
}

CDR_INLINE uint32_t search_box(cadre_search *search, const cadre_space *space, const void *centre,
    const unsigned char *reach, cdr_space_form form, uint32_t axes)
{
    cdr_probe *const probe = &search_state_of(search)->probe;
    if (CDR_UNLIKELY(!cdr_space_read(space, centre, &probe->centre, form, axes)))
        return 0;
    if (form == CDR_SPACE_INT32 && axes == 2 && space->scalar_size == sizeof(int32_t) &&
        cdr_space_integer(reach, sizeof(int64_t)) == 0 &&
        search_one_square(search, space, probe->centre.ints))
        return search_deliver(search, space);
    for (size_t axis = 0; axis < axes; axis++) {
        const unsigned char *const bytes = reach + axis * space->scalar_size;
        cdr_point one;
        if (form >= CDR_SPACE_INT32)
            probe->reach[axis] = (double)cdr_space_integer(bytes, space->scalar_size);
        else
            probe->reach[axis] = cdr_coordinate(memcpy(&one, bytes, cdr_form_width(form)), 0, form);
        if (CDR_UNLIKELY(!(probe->reach[axis] >= 0)))
            return 0;
    }
    probe->limit = INFINITY;
    search_start(search, space, probe->reach, form, axes);
    return search_deliver(search, space);
}

uint32_t cadre_search_box(cadre_search *search, const cadre_space *space, const void *centre,
    const void *reach)
{
    if (CDR_UNLIKELY(!search_open(search, space, centre) || !reach))
        return 0;
    return CDR_BY_SHAPE(space, search_box, search, space, centre, reach);
}

static void search_copy_hit(cadre_search *to, uint32_t at, const cadre_search *from, uint32_t hit,
    size_t size)
{
    to->items[at] = from->items[hit];
    to->distances_squared[at] = from->distances_squared[hit];
    cdr_move(to->offsets + at * size, from->offsets + hit * size, size);
}

/* Whether a hit at this distance goes before the batch's hit `other`. */
CDR_INLINE bool search_is_nearer(const cadre_space *space, double distance, uint32_t number,
    const cadre_search *best, uint32_t other)
{
    return distance != best->distances_squared[other]
               ? distance < best->distances_squared[other]
               : cdr_space_is_senior(space, number, best->items[other]);
}

/* Whether an earlier batch of the nearest had this hit. */
static bool search_was_given(const search_state *state, double distance, uint32_t number)
{
    const uint64_t id = cdr_space_id(state->space, number);
    if (distance != state->last_distance)
        return distance < state->last_distance;
    return id != state->last.id ? id < state->last.id : number <= state->last.number;
}

/* Keeps, in order, the `room` nearest of `best` and of a walk's batch. */
static void search_keep_nearest(cadre_search *best, uint32_t room, const cadre_search *walk,
    uint32_t except)
{
    const search_state *const state = search_state_of(best);
    const cadre_space *const space = state->space;
    for (uint32_t hit = 0; hit < walk->count; hit++) {
        const double distance = walk->distances_squared[hit];
        const uint32_t number = walk->items[hit];
        if ((best->count == room && !search_is_nearer(space, distance, number, best, room - 1)) ||
            number == except ||
            (distance <= state->last_distance && search_was_given(state, distance, number)))
            continue;
        best->count += best->count < room;
        uint32_t at = best->count - 1;
        for (; at > 0 && search_is_nearer(space, distance, number, best, at - 1); at--)
            search_copy_hit(best, at, best, at - 1, space->size);
        search_copy_hit(best, at, walk, hit, space->size);
    }
}

static uint32_t search_number_of(const cadre_space *space, cadre_family_ref who)
{
    const uint32_t position = space->homes ? who.member : 0;
    if (position >= space->model->member_count ||
        who.slot >> CDR_BLOCK_SHIFT >= space->members[position].blocks)
        return 0;
    return (space->members[position].first_block << CDR_BLOCK_SHIFT) + who.slot;
}

/* Fills the batch with the next of the nearest. */
static uint32_t search_pick_nearest(cadre_search *search)
{
    search_state *const state = search_state_of(search);
    const cadre_space *const space = state->space;
    const uint32_t room = CDR_MIN(state->wanted, CADRE_SEARCH_BATCH);
    const uint32_t except = search_number_of(space, state->except);
    cadre_search walk;
    cdr_probe *const probe = &search_state_of(&walk)->probe;
    search_state_of(&walk)->space = space;
    double radius = space->cell;
    for (uint32_t round = 0;; round++) {
        *probe = state->probe;
        const bool last = radius * 1.5 >= state->probe.reach[0];
        if (!last) {
            /* The limit alone must decide, also where a square rounds down or underflows. */
            search_set_radius(probe, radius, space->form);
            probe->limit = CDR_MIN(probe->limit, state->probe.limit);
            probe->reach[0] = probe->reach[1] = probe->reach[2] = CDR_MIN(state->probe.reach[0],
                probe->limit > DBL_MAX
                    ? probe->limit
                    : probe->reach[0] * 1.0001 + (space->form == CDR_SPACE_FLOAT ? 1e-18 : 1e-150));
        }
        uint32_t seen = search->count = 0;
        for (search_start_walk(&walk);; search_walk(&walk)) {
            search_keep_nearest(search, room, &walk, except);
            seen += walk.count;
            if (!walk.more)
                break;
            walk.count = 0;
        }
        if (last || search->count == room || seen == space->count)
            break;
        radius *= round < 8 ? 2 : 16;
    }
    state->wanted -= search->count;
    search->more = search->count == room && state->wanted != 0;
    if (search->more || space->homes)
        search_finish_batch(search);
    return search->count;
}

uint32_t cadre_search_nearest(cadre_search *search, const cadre_space *space, const void *centre,
    double radius, uint32_t k, cadre_family_ref except)
{
    if (!search_open(search, space, centre) || !(radius >= 0) || k == 0)
        return 0;
    search_state *const state = search_state_of(search);
    if (!CDR_BY_SHAPE(space, cdr_space_read, space, centre, &state->probe.centre))
        return 0;
    search_set_radius(&state->probe, radius, space->form);
    state->wanted = k;
    state->except = except;
    state->last_distance = -1;
    return search_pick_nearest(search);
}

/* After the space changed: walks again from the start, and drops all up to the last hit given. */
CDR_COLD static void search_catch_up(cadre_search *search)
{
    const search_state *const state = search_state_of(search);
    uint32_t kept = 0;
    for (search_start_walk(search);; search_walk(search)) {
        const uint32_t count = search->count;
        search->count = kept;
        for (uint32_t hit = kept; hit < count; hit++) {
            const cdr_space_key key = cdr_space_key_of(state->space, search->items[hit]);
            if (!cdr_space_key_precedes(&state->last, &key))
                continue;
            if (search->count != hit)
                search_copy_hit(search, search->count, search, hit, state->space->size);
            search->count++;
        }
        kept = search->count;
        if (kept >= CDR_FULL_BATCH || !search->more)
            return;
    }
}

static void search_go_on(cadre_search *search)
{
    const search_state *const state = search_state_of(search);
    for (uint32_t hit = 0; hit < state->surplus; hit++)
        search_copy_hit(search, hit, search, CDR_FULL_BATCH + hit, state->space->size);
    search->count = state->surplus;
    search->more = false;
    if (!state->walked)
        search_walk(search);
}

uint32_t cadre_search_next(cadre_search *search)
{
    if (!search)
        return 0;
    const search_state *const state = search_state_of(search);
    search->count = 0;
    search->more = search->more && state->space->count != 0;
    if (!search->more)
        return 0;
    if (state->wanted != 0)
        return search_pick_nearest(search);
    if (state->version != state->space->version)
        search_catch_up(search);
    else
        search_go_on(search);
    return search_deliver(search, state->space);
}
