/* The inside of a space.
 *
 * Each slot of each member has a *number*, which on an archetype is the slot. The *mirror* has, by
 * number, the wrapped point and the id as last seen. The *entries* are those points again, in the
 * order of hits, with an array for each axis, so that the cells of a row are one run for vectors.
 *
 * A run is found through the *grid*: a table of where each cell starts, over a box that holds most
 * points. Where no box of a fair size does, each entry has its cell instead: a small search finds
 * those by hashing, and a large one by bisection.
 *
 * *Strays* are a short sorted list beside the entries: the points outside the box, and those that
 * changed since the last rebuild, whose old entries have the number 0. Each stray knows its place
 * among the entries, so a search merges the two without comparing. */
#ifndef CDR_SPACE_H
#define CDR_SPACE_H

#include "index/spaces.h"
#include "schema/spaces.h"
#include "store/table.h"

/* Cells further out count as this one, so that no difference of two overflows. */
#define CDR_FARTHEST_CELL (INT64_C(1) << 61)

/* A scan reads and writes this many entries at a time, so arrays have as many to spare. */
#define CDR_SCAN_WIDTH 8U

/* A scan stops once a batch has this many hits. */
#define CDR_FULL_BATCH (CADRE_SEARCH_BATCH - CDR_SCAN_WIDTH)

/* Calls `function(arguments..., form, axes)` with the last two as constants. */
#define CDR_BY_SHAPE(space, function, ...)                                                         \
    ((space)->form == CDR_SPACE_FLOAT ? CDR_BY_AXES(space, function, __VA_ARGS__, CDR_SPACE_FLOAT) \
        : (space)->form == CDR_SPACE_INT32                                                         \
            ? CDR_BY_AXES(space, function, __VA_ARGS__, CDR_SPACE_INT32)                           \
        : (space)->form == CDR_SPACE_DOUBLE                                                        \
            ? CDR_BY_AXES(space, function, __VA_ARGS__, CDR_SPACE_DOUBLE)                          \
            : CDR_BY_AXES(space, function, __VA_ARGS__, CDR_SPACE_INT64))
#define CDR_BY_AXES(space, function, ...) \
    ((space)->axes == 2 ? function(__VA_ARGS__, 2) : function(__VA_ARGS__, 3))

/* Coordinates in the space's form. The mirror packs just those that there are. */
typedef union cdr_point {
    float floats[3];
    double doubles[3];
    int32_t ints[3];
    int64_t longs[3];
} cdr_point;

/* A cell of the lattice; x, y and z. */
typedef struct cdr_site {
    int64_t at[3];
} cdr_site;

/* All that decides the order of hits. */
typedef struct cdr_space_key {
    cdr_site site;
    uint64_t id;
    uint32_t number;
} cdr_space_key;

typedef struct cdr_stray {
    cdr_space_key key;
    cdr_point point;
    uint32_t place; /* the entries from here on follow it */
    bool gone;      /* only during a patch */
} cdr_stray;

typedef struct cdr_entries {
    void *axes[3];
    uint32_t *numbers;
} cdr_entries;

typedef struct cdr_entry_run {
    uint32_t first, end;
} cdr_entry_run;

/* What a hit must meet: no offset is beyond `reach`, nor the sum of their squares above `limit`. */
typedef struct cdr_probe {
    cdr_point centre;
    double reach[3], limit;
    bool folds; /* a hit may lie across the end of a period */
} cdr_probe;

/* Adds the hits in some runs to the batch, with numbers in place of slots. Gives the count of runs
 * that it finished; if the batch fills first, the next run's `first` says how far it came. */
typedef uint32_t cdr_space_scanner(const cadre_space *space, const cdr_entries *entries,
    const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch);

typedef struct cdr_space_member {
    const cdr_table *table; /* NULL if it lacks the component */
    const cdr_column *column, *ids;
    uint32_t first_block, blocks; /* of its numbers */
    uint32_t replacements;
} cdr_space_member;

/* An allocation whose contents a rebuild replaces. */
typedef struct cdr_space_room {
    void *bytes;
    size_t size;
} cdr_space_room;

/* For searches well inside a flat grid. A coordinate times `scale`, plus `below` or `above`, is no
 * more or no less than its column or row. From `first` up to `end` nothing wraps, and no stray
 * lies. Zeroed, it serves no search. */
typedef struct cdr_shortcut {
    double scale, below[2], above[2], first[2], end[2];
} cdr_shortcut;

struct cadre_space {
    cdr_space_form form;
    uint32_t axes;
    uint32_t size, scalar_size; /* as in the model */
    double cell;
    double inverse; /* of `cell`, if multiplying by it is exact; else 0 */
    double periods[3];
    cdr_point period, half; /* in the form; an unbounded axis has 0 and a half beyond any offset */
    cdr_space_scanner *scanner;

    cdr_shortcut shortcut;
    cdr_entries entries;
    uint32_t entry_count;
    uint32_t *starts; /* the grid, with one more than its cells; NULL if `sites` serves */
    cdr_site origin;
    uint32_t extent[3];
    cdr_site *sites;
    uint32_t *heads; /* with those: by cdr_space_head, the first entry of each cell, or CDR_NONE */
    size_t head_mask;
    CDR_ARRAY(cdr_stray) strays;
    uint64_t *disturbed; /* a bit for each cell of the grid that has had a stray */
    uint32_t count;      /* of points */
    uint32_t version;    /* counts changes, for searches that are under way */

    uint32_t block_count; /* of all numbers */
    uint64_t *present;    /* the mirror is this and the next two */
    unsigned char *points;
    uint64_t *ids;     /* NULL if no member has any; 0 in one that has none */
    uint8_t *homes;    /* the member of each block; NULL on an archetype */
    uint32_t patience; /* how many more changes are worth patching in */
    uint64_t since;    /* 0 unless it is built */
    cdr_space_member *members;
    const cdr_space_model *model;
    cdr_store *store;
    cdr_crew crew;
    cdr_space_room mirror_room, entry_room, directory_room, work_room;
};

CDR_INLINE uint32_t cdr_form_width(cdr_space_form form)
{
    return form == CDR_SPACE_FLOAT || form == CDR_SPACE_INT32 ? 4 : 8;
}

static inline size_t cdr_space_stride(const cadre_space *space)
{
    return (size_t)cdr_form_width(space->form) * space->axes;
}

/* One of an array of coordinates. Only an int64_t can be rounded. */
CDR_INLINE double cdr_coordinate(const void *coordinates, size_t index, cdr_space_form form)
{
    return form == CDR_SPACE_FLOAT    ? (double)((const float *)coordinates)[index]
           : form == CDR_SPACE_DOUBLE ? ((const double *)coordinates)[index]
           : form == CDR_SPACE_INT32  ? (double)((const int32_t *)coordinates)[index]
                                      : (double)((const int64_t *)coordinates)[index];
}

/* The cell of a coordinate that is no NaN. It never falls as the coordinate rises. */
CDR_INLINE int64_t cdr_space_cell(const cadre_space *space, double coordinate)
{
    const double farthest = (double)CDR_FARTHEST_CELL;
    const double cells =
        space->inverse != 0 ? coordinate * space->inverse : coordinate / space->cell;
    if (CDR_LIKELY(cells >= 0 && cells < farthest))
        return (int64_t)cells;
    if (!(cells > -farthest && cells < 0))
        return cells < 0 ? -CDR_FARTHEST_CELL : CDR_FARTHEST_CELL;
    const int64_t whole = (int64_t)cells;
    return whole - (cells < (double)whole);
}

/* Takes a finite coordinate into [0, period), rounding only where a negative one is added to it. */
double cdr_space_wrap(double coordinate, double period);

CDR_INLINE int64_t cdr_space_integer(const unsigned char *bytes, uint32_t size)
{
    int64_t wide;
    int32_t word;
    int16_t half;
    if (CDR_LIKELY(size == sizeof word))
        return memcpy(&word, bytes, sizeof word), word;
    if (size == sizeof wide)
        return memcpy(&wide, bytes, sizeof wide), wide;
    if (size == sizeof half)
        return memcpy(&half, bytes, sizeof half), half;
    return (int64_t)(*bytes ^ 0x80) - 0x80;
}

/* Converts a user's value to wrapped coordinates. False if one is not finite. */
CDR_INLINE bool cdr_space_read(const cadre_space *space, const void *value, void *point,
    cdr_space_form form, uint32_t axes)
{
    const unsigned char *const bytes = value;
    for (size_t axis = 0; axis < axes; axis++) {
        if (form == CDR_SPACE_FLOAT) {
            const float period = space->period.floats[axis];
            float x;
            memcpy(&x, bytes + axis * sizeof x, sizeof x);
            if (!(x >= 0 && x < period)) {
                if (CDR_UNLIKELY(x * 0 != 0))
                    return false;
                if (period != 0) {
                    x = (float)cdr_space_wrap(x, period);
                    x = x < period ? x : 0;
                }
            }
            ((float *)point)[axis] = x;
        } else if (form == CDR_SPACE_DOUBLE) {
            const double period = space->periods[axis];
            double x;
            memcpy(&x, bytes + axis * sizeof x, sizeof x);
            if (CDR_UNLIKELY(x * 0 != 0))
                return false;
            ((double *)point)[axis] =
                period == 0 || (x >= 0 && x < period) ? x : cdr_space_wrap(x, period);
        } else {
            const int64_t period =
                form == CDR_SPACE_INT32 ? space->period.ints[axis] : space->period.longs[axis];
            int64_t x = cdr_space_integer(bytes + axis * space->scalar_size, space->scalar_size);
            if (period != 0 && (x < 0 || x >= period))
                x = (x % period + period) % period;
            if (form == CDR_SPACE_INT32)
                ((int32_t *)point)[axis] = (int32_t)x;
            else
                ((int64_t *)point)[axis] = x;
        }
    }
    return true;
}

static inline uint64_t cdr_space_id(const cadre_space *space, uint32_t number)
{
    return space->ids ? space->ids[number] : 0;
}

/* Whether one number goes before another in a cell. */
static inline bool cdr_space_is_senior(const cadre_space *space, uint32_t a, uint32_t b)
{
    const uint64_t first = cdr_space_id(space, a), second = cdr_space_id(space, b);
    return first != second ? first < second : a < b;
}

static inline bool cdr_site_precedes(const cdr_site *a, const cdr_site *b)
{
    const uint32_t axis = a->at[2] != b->at[2] ? 2 : a->at[1] != b->at[1];
    return a->at[axis] < b->at[axis];
}

static inline bool cdr_site_equal(const cdr_site *a, const cdr_site *b)
{
    return a->at[0] == b->at[0] && a->at[1] == b->at[1] && a->at[2] == b->at[2];
}

static inline bool cdr_space_key_precedes(const cdr_space_key *a, const cdr_space_key *b)
{
    if (!cdr_site_equal(&a->site, &b->site))
        return cdr_site_precedes(&a->site, &b->site);
    return a->id != b->id ? a->id < b->id : a->number < b->number;
}

/* Where `heads` has a cell, or would. Cells of a row go in eights, which share a cache line. */
static inline uint32_t *cdr_space_head(const cadre_space *space, const cdr_site *site)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15), x = (uint64_t)site->at[0];
    uint64_t hash = (((uint64_t)site->at[2] * odd + (uint64_t)site->at[1]) * odd + (x >> 3)) * odd;
    hash = ((hash ^ hash >> 32) * odd >> 32) + (x & 7);
    for (;; hash += 9) {
        uint32_t *const head = &space->heads[hash & space->head_mask];
        if (*head == CDR_NONE || cdr_site_equal(&space->sites[*head], site))
            return head;
    }
}

/* space_mirror.c */

/* Makes the room at least `size` bytes, and not far more. Its contents may be lost. */
bool cdr_space_fit(const cadre_space *space, cdr_space_room *room, size_t size);

/* Numbers the members' slots, and makes room for a mirror of them. */
cadre_status cdr_space_lay_out(cadre_space *space, cadre_error *error);

static inline const cdr_space_member *cdr_space_home(const cadre_space *space, uint32_t block)
{
    return &space->members[space->homes ? space->homes[block] : 0];
}

/* The numbers of a block whose entities are alive and have the component. */
void cdr_space_list_block(const cadre_space *space, uint32_t block,
    uint64_t words[CDR_BLOCK_WORDS]);

/* Reads the entities of one word of numbers into arrays of 64, and gives those that are finite.
 * `ids` may be NULL. */
uint64_t cdr_space_load(const cadre_space *space, uint32_t word, uint64_t bits, void *points,
    uint64_t *ids);

/* The numbers of that word in which what was loaded is not what the mirror has. */
uint64_t cdr_space_differences(const cadre_space *space, uint32_t word, uint64_t bits,
    const void *points, const uint64_t *ids);

/* The first block of the member's, from `block` on, that may differ from the mirror; or CDR_NONE.
 */
uint32_t cdr_space_next_stamped(const cadre_space *space, const cdr_space_member *member,
    uint32_t block);

/* Whether the mirror's numbers still mean the members' slots, and cover them. */
bool cdr_space_still_fits(const cadre_space *space);

/* space_order.c */

/* By the mirror. */
cdr_space_key cdr_space_key_of(const cadre_space *space, uint32_t number);

/* Orders the ascending numbers of one cell by id. `spare` has room for as many. */
void cdr_space_sort_cell(const cadre_space *space, uint32_t *numbers, uint32_t count,
    uint32_t *spare);

/* Puts ascending numbers in the order of hits. False without memory. */
bool cdr_space_sort(const cadre_space *space, uint32_t *numbers, uint32_t count);

/* The first of `count` sites, `stride` bytes apart, from `first` on that is not before `site`. */
uint32_t cdr_sites_seek(const void *sites, size_t stride, uint32_t first, uint32_t count,
    const cdr_site *site);

/* The first entry from which no live one precedes the key. */
uint32_t cdr_space_place(const cadre_space *space, const cdr_space_key *key);

/* space_build.c and space_patch.c */

cadre_status cdr_space_rebuild(cadre_space *space, cadre_error *error);

/* Follows the stamps. False if a rebuild must follow, for too many changes or too little memory. */
bool cdr_space_patch(cadre_space *space);

/* Makes strays of ascending numbers that the mirror has. False without memory. */
bool cdr_space_add_strays(cadre_space *space, uint32_t *numbers, uint32_t count);

/* space_scan.c and space_scan_avx2.c */

cdr_space_scanner cdr_space_scan;

/* One for this processor and shape that reads CDR_SCAN_WIDTH entries at a time, or else that one.
 */
cdr_space_scanner *cdr_space_choose_scanner(const cadre_space *space);

#endif
