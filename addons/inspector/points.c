/* The request `points`: positions and colours for a map. */
#include "scan.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_POINTS = 131072,
    MOST_BINS = 262144,
    HASHED_BYTES = 64
};

/* As it is sent. */
typedef struct point {
    float x, y, color;
    uint32_t entities, member;
    cadre_weak weak;
} point;

_Static_assert(sizeof(point) == 28, "the protocol's point");

typedef struct interval {
    double least, most;
} interval;

typedef struct chart {
    const char *query, *fields[3]; /* x, y and the colour */
    uint64_t limit, width, height;
    bool surveying; /* bins need bounds, so a first pass finds those */
    bool binned;
    bool bounded; /* `bounds` were given, or have been found */
    interval bounds[2];
    interval seen[3]; /* of each field, over all matches */
    cdr_scan scan;
    point *points; /* from malloc, for the reply. If `binned`, one for each bin. */
    size_t count;
    uint64_t total;
    /* For one turn. */
    cadre_archetype archetype;
    uint32_t member;
    cdr_gauge gauges[3];
} chart;

static void widen(interval *range, double number)
{
    range->least = number < range->least ? number : range->least;
    range->most = number > range->most ? number : range->most;
}

/* A point holds floats, so a larger number counts as none. */
static bool fits(double number)
{
    return number >= -(double)FLT_MAX && number <= (double)FLT_MAX;
}

static inline double coordinate(const cdr_gauge *gauge, uint32_t slot)
{
    const cdr_reading reading = cdr_gauge_read(gauge, slot);
    return reading.type && cdr_is_number(reading.type, reading.count) ? cdr_reading_number(&reading)
                                                                      : (double)NAN;
}

static double colour(const cdr_gauge *gauge, uint32_t slot)
{
    const cdr_reading reading = gauge->field.desc ? cdr_gauge_read(gauge, slot) : (cdr_reading){0};
    const cadre_type *const type = reading.type;
    if (!type)
        return (double)NAN;
    if (cdr_is_number(type, reading.count) ||
        (reading.count == 0 && (cdr_is_strong(type) || cdr_is_weak(type))))
        return cdr_reading_number(&reading);
    if (!cdr_is_text(type) || (reading.count != 0 && type->kind != CADRE_TYPE_CHAR))
        return 1;
    const char *text;
    const size_t length = cdr_reading_text(&reading, HASHED_BYTES, &text);
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    return (hash ^ hash >> 24) & 0xFFFFFF;
}

static bool enter(cdr_request *request, void *context, cadre_archetype archetype, uint32_t member)
{
    chart *const map = context;
    map->archetype = archetype;
    map->member = member;
    for (size_t i = 0; i < 3; i++) {
        if (map->fields[i] && !cdr_gauge_open(request, archetype, map->fields[i], &map->gauges[i]))
            return false;
    }
    return true;
}

static bool survey(cdr_request *request, void *context, const uint32_t *slots, uint32_t count)
{
    (void)request;
    chart *const map = context;
    for (uint32_t i = 0; i < count; i++) {
        const double x = coordinate(&map->gauges[0], slots[i]);
        const double y = coordinate(&map->gauges[1], slots[i]);
        if (fits(x) && fits(y)) {
            widen(&map->bounds[0], x);
            widen(&map->bounds[1], y);
        }
    }
    return true;
}

static bool within(const interval *range, double number)
{
    return number >= range->least && number <= range->most;
}

static inline size_t bin_of(const interval *range, double number, uint64_t bins)
{
    const double place = (number - range->least) / (range->most - range->least) * (double)bins;
    return (size_t)(place < (double)bins ? (int32_t)place : (int32_t)bins - 1);
}

/* Turns the points so far into bins, once there are too many. */
static bool start_binning(chart *map)
{
    const size_t count = (size_t)(map->width * map->height);
    point *const bins = calloc(count, sizeof *bins);
    if (!bins)
        return false;
    for (const point *at = map->points; at < map->points + map->count; at++) {
        /* A float may have been rounded to just outside. */
        const double x =
            (double)at->x < map->bounds[0].least ? map->bounds[0].least : (double)at->x;
        const double y =
            (double)at->y < map->bounds[1].least ? map->bounds[1].least : (double)at->y;
        point *const bin = &bins[bin_of(&map->bounds[1], y, map->height) * (size_t)map->width +
                                 bin_of(&map->bounds[0], x, map->width)];
        if (bin->entities++ == 0)
            *bin = *at;
    }
    free(map->points);
    map->points = bins;
    map->count = count;
    map->binned = true;
    return true;
}

static bool plot(cdr_request *request, void *context, const uint32_t *slots, uint32_t count)
{
    chart *const map = context;
    for (uint32_t i = 0; i < count; i++) {
        const double x = coordinate(&map->gauges[0], slots[i]);
        const double y = coordinate(&map->gauges[1], slots[i]);
        if (!fits(x) || !fits(y))
            continue;
        const double shade = colour(&map->gauges[2], slots[i]);
        widen(&map->seen[0], x);
        widen(&map->seen[1], y);
        if (fits(shade))
            widen(&map->seen[2], shade);
        if (map->bounded && !(within(&map->bounds[0], x) && within(&map->bounds[1], y)))
            continue;
        if (!map->binned && map->count == map->limit) {
            if (!map->bounded)
                continue; /* the world has grown since it was counted */
            if (!start_binning(map))
                return false;
        }
        map->total++;
        point *const at = &map->points[map->binned ? bin_of(&map->bounds[1], y, map->height) *
                                                             (size_t)map->width +
                                                         bin_of(&map->bounds[0], x, map->width)
                                                   : map->count++];
        if (at->entities++ == 0)
            *at = (point){(float)x, (float)y, fits(shade) ? (float)shade : NAN, 1, map->member,
                cadre_identity(request->world, map->archetype, slots[i])};
    }
    return true;
}

static bool take_bounds(cdr_request *request, chart *map)
{
    const json_t *const json = json_object_get(request->arguments, "bounds");
    map->bounded = json && !json_is_null(json);
    bool good = json_array_size(json) == 4;
    for (size_t i = 0; good && i < 2; i++) {
        const json_t *const least = json_array_get(json, i), *const most =
                                                                 json_array_get(json, i + 2);
        map->bounds[i] = (interval){json_number_value(least), json_number_value(most)};
        good = json_is_number(least) && json_is_number(most) && fits(map->bounds[i].least) &&
               fits(map->bounds[i].most) && map->bounds[i].least <= map->bounds[i].most;
    }
    if (map->bounded && !good)
        cdr_refuse(request, CADRE_ERROR_ARGUMENT,
            "'bounds' must be [x0, y0, x1, y1], the lesser numbers first");
    return good || !map->bounded;
}

static bool take_fields(cdr_request *request, cadre_archetype subject, chart *map)
{
    static const char *const names[] = {"x", "y", "color"};
    for (size_t i = 0; i < 3; i++) {
        cdr_gauge gauge = {0};
        if (!cdr_take_text(request, names[i], i < 2, &map->fields[i]) ||
            (map->fields[i] && !cdr_gauge_open_any(request, subject, map->fields[i], &gauge)))
            return false;
        if (i < 2 && gauge.type && !cdr_is_number(gauge.type, gauge.count)) {
            cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'%s' must name a number, and %.200s is none",
                names[i], map->fields[i]);
            return false;
        }
    }
    return true;
}

static void end_chart(cadre_inspector *inspector, void *job)
{
    free(((chart *)job)->points);
    cadre_unstable_release(&inspector->allocator, job, sizeof(chart));
}

static bool start_chart(cdr_request *request)
{
    chart *const map = cdr_request_allocate(request, sizeof *map);
    if (!map)
        return false;
    const interval none = {HUGE_VAL, -HUGE_VAL};
    *map = (chart){.limit = 20000,
        .width = 256,
        .height = 256,
        .bounds = {none, none},
        .seen = {none, none, none}};
    request->job = map;
    request->end_job = end_chart;
    cadre_archetype subject;
    uint64_t count;
    if (!cdr_take_text(request, "query", true, &map->query) ||
        !cdr_query_subject(request, map->query, &subject) || !take_fields(request, subject, map) ||
        !take_bounds(request, map) || !cdr_take_count(request, "limit", MOST_POINTS, &map->limit) ||
        !cdr_take_count(request, "width", MOST_BINS, &map->width) ||
        !cdr_take_count(request, "height", MOST_BINS, &map->height) ||
        !cdr_count_matches(request, map->query, subject, &count))
        return false;
    if (map->width * map->height == 0 || map->width * map->height > MOST_BINS) {
        cdr_refuse(request, CADRE_ERROR_LIMIT, "a map has from 1 to %d bins", MOST_BINS);
        return false;
    }
    map->surveying = !map->bounded && count > map->limit;
    map->points = calloc((size_t)map->limit + 1, sizeof *map->points);
    return map->points != NULL;
}

static json_t *box_json(const interval sides[2])
{
    return sides[0].least > sides[0].most
               ? json_null()
               : json_pack("[ffff]", sides[0].least, sides[1].least, sides[0].most, sides[1].most);
}

static json_t *reply(cdr_request *request, chart *map)
{
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (map->points[i].entities != 0)
            map->points[count++] = map->points[i];
    }
    cadre_archetype subject, member;
    if (!cdr_query_subject(request, map->query, &subject))
        return NULL;
    json_t *names = json_array();
    for (uint32_t i = 0; (member = cdr_subject_member(request, subject, i)).id != 0; i++)
        names = cdr_json_push(names, cdr_json_name(cadre_unstable_name(request->world, member)));
    request->bytes = map->points;
    request->byte_count = count * sizeof *map->points;
    map->points = NULL;
    const interval range = map->seen[2];
    return json_pack("{s:I, s:I, s:b, s:o, s:o, s:o, s:o}", "count", (json_int_t)count, "total",
        (json_int_t)map->total, "binned", map->binned, "bounds",
        box_json(map->bounded ? map->bounds : map->seen), "extent", box_json(map->seen), "range",
        range.least > range.most ? json_null() : json_pack("[ff]", range.least, range.most),
        "archetypes", names);
}

json_t *cdr_answer_points(cdr_request *request)
{
    if (!request->job && !start_chart(request))
        return NULL;
    chart *const map = request->job;
    if (map->surveying) {
        if (!cdr_scan_on(request, &map->scan, map->query, &(cdr_scan_visitor){enter, survey, map}))
            return NULL;
        map->surveying = false;
        map->bounded = true;
        map->scan = (cdr_scan){0};
    }
    return cdr_scan_on(request, &map->scan, map->query, &(cdr_scan_visitor){enter, plot, map})
               ? reply(request, map)
               : NULL;
}
