/* Spaces of every shape against brute force, while the world changes in every way. */
#include "check.h"

#include <math.h>

#define MOST 4096

typedef struct shape {
    const char *scalar;
    uint32_t width, axes, size;
    bool floating;
} shape;

typedef struct point {
    _Alignas(16) unsigned char bytes[32];
} point;

typedef struct found {
    int64_t cell[3];
    double offset[3], distance;
    uint64_t id;
    cadre_family_ref who;
} found;

typedef struct query {
    uint32_t kind; /* near, box, nearest */
    point centre, reach;
    double radius;
    uint32_t k;
    cadre_family_ref except;
} query;

typedef struct trial {
    rng random;
    shape shape;
    cadre_space_options options;
    double spread, lowest;
    uint32_t members, wild; /* one point in `wild` is odd */
    bool has_ids[2], optional;
    cadre_world *world;
    cadre_archetype archetypes[2];
    cadre_component places[2], ids[2], indexed;
    query asked;
    point newest; /* where the latest change put a point, or took one from */
    found expected[MOST];
    uint32_t expected_count, runs;
} trial;

static uint64_t total_hits;

static double get(const shape *of, const void *value, size_t axis)
{
    union {
        float f;
        double d;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } u;
    memcpy(&u, (const unsigned char *)value + axis * of->width, of->width);
    if (of->floating)
        return of->width == 4 ? u.f : u.d;
    return of->width == 1 ? u.i8 : of->width == 2 ? u.i16 : of->width == 4 ? u.i32 : (double)u.i64;
}

static double fit(const shape *of, double x)
{
    const double most = (double)(UINT64_C(1) << (of->width == 8 ? 51 : of->width * 8 - 1));
    return x >= most ? most - 1 : x < -most ? -most : floor(x);
}

static void put(const shape *of, point *value, size_t axis, double x)
{
    const float narrow = (float)x;
    const int64_t whole = of->floating ? 0 : (int64_t)fit(of, x);
    const int32_t i32 = (int32_t)whole;
    const int16_t i16 = (int16_t)whole;
    const int8_t i8 = (int8_t)whole;
    const void *const integers[] = {&i8, &i16, &i32, NULL, &whole};
    const void *const real = of->width == 4 ? (const void *)&narrow : &x;
    memcpy(value->bytes + axis * of->width, of->floating ? real : integers[of->width / 2],
        of->width);
}

static double rounded(const trial *t, double x)
{
    return t->shape.floating && t->shape.width == 4 ? (float)x : x;
}

static double wrapped(const trial *t, double x, uint32_t axis)
{
    const double period = rounded(t, t->options.period[axis]);
    if (period == 0)
        return x;
    x = fmod(x, period);
    x = x < 0 ? rounded(t, x + period) : x;
    return x == period ? 0 : x;
}

static point random_point(trial *t)
{
    static const double odd[] = {1e6, -1e6, 3e9, -1e15, 1e30, -1e-30, INFINITY, NAN};
    point value = {{0}};
    for (uint32_t axis = 0; axis < t->shape.axes; axis++) {
        double x = (rng_below(&t->random, 1 << 20) / 1048576.0 + t->lowest) * t->spread;
        if (rng_below(&t->random, 3) == 0)
            x = floor(x); /* for ties, and the edges of cells */
        if (rng_below(&t->random, t->wild) == 0)
            x = odd[rng_below(&t->random, t->shape.floating ? 8 : 6)];
        put(&t->shape, &value, axis, x);
    }
    return value;
}

static bool measure(const trial *t, const void *value, found *hit)
{
    const query *const q = &t->asked;
    const double radius = rounded(t, q->radius);
    for (uint32_t axis = 0; axis < t->shape.axes; axis++) {
        const double period = rounded(t, t->options.period[axis]);
        const double at = get(&t->shape, value, axis), centre = get(&t->shape, &q->centre, axis);
        if (!isfinite(at) || !isfinite(centre))
            return false;
        double offset = rounded(t, wrapped(t, at, axis) - wrapped(t, centre, axis));
        if (period != 0 && fabs(offset) > period / 2)
            offset = rounded(t, offset > 0 ? offset - period : offset + period);
        if (!(fabs(offset) <= (q->kind == 1 ? get(&t->shape, &q->reach, axis) : radius)))
            return false;
        hit->distance = rounded(t, hit->distance + rounded(t, offset * offset));
        hit->offset[axis] =
            t->shape.floating || t->shape.width == 8 ? offset : fit(&t->shape, offset);
        const double cell = floor(wrapped(t, at, axis) / t->options.cell);
        hit->cell[axis] = (int64_t)fmax(fmin(cell, 0x1p61), -0x1p61);
    }
    if (q->kind == 2)
        memset(hit->cell, 0, sizeof hit->cell);
    return q->kind == 1 || hit->distance <= rounded(t, radius * radius);
}

static int by_cell(const void *left, const void *right)
{
    const found *const a = left, *const b = right;
    for (int axis = 2; axis >= 0; axis--) {
        if (a->cell[axis] != b->cell[axis])
            return a->cell[axis] < b->cell[axis] ? -1 : 1;
    }
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->who.member != b->who.member)
        return a->who.member < b->who.member ? -1 : 1;
    return (a->who.slot > b->who.slot) - (a->who.slot < b->who.slot);
}

static int by_distance(const void *left, const void *right)
{
    const found *const a = left, *const b = right;
    return a->distance != b->distance ? (a->distance < b->distance ? -1 : 1) : by_cell(a, b);
}

static void ask(trial *t)
{
    static const double odd[] = {0, -1, NAN, INFINITY, 1e25, 5000};
    query *const q = &t->asked;
    *q = (query){rng_below(&t->random, 3), random_point(t), .k = 1};
    q->radius = rng_below(&t->random, 8) == 0
                    ? odd[rng_below(&t->random, LENGTH(odd))]
                    : rng_below(&t->random, 16) * (rng_below(&t->random, 3) ? t->spread / 64 : 0.5);
    for (uint32_t axis = 0; axis < t->shape.axes; axis++)
        put(&t->shape, &q->reach, axis,
            isnan(q->radius) && !t->shape.floating ? -1 : q->radius + axis);
    if (rng_below(&t->random, 3) == 0) { /* who is on this very spot */
        memset(&q->reach, 0, sizeof q->reach);
        if (rng_below(&t->random, 4))
            q->centre = t->newest;
    }
    if (rng_below(&t->random, 2))
        q->k = rng_below(&t->random, rng_below(&t->random, 4) ? 8 : 300);
    q->except = (cadre_family_ref){rng_below(&t->random, 40), rng_below(&t->random, t->members)};
    t->expected_count = 0;
    for (uint32_t member = 0; member < t->members; member++) {
        for (uint32_t slot = 1; slot < MOST / 2; slot++) {
            if (!cadre_alive(t->world, t->archetypes[member], slot) ||
                (q->kind == 2 && slot == q->except.slot && member == q->except.member))
                continue;
            const void *const value = cadre_get(t->world, t->places[member], 0, slot);
            found hit = {.who = {slot, member}};
            if (t->has_ids[member])
                hit.id = *(const cadre_id *)cadre_get(t->world, t->ids[member], 0, slot);
            if (value && measure(t, value, &hit))
                t->expected[t->expected_count++] = hit;
        }
    }
    qsort(t->expected, t->expected_count, sizeof(found), q->kind == 2 ? by_distance : by_cell);
    if (q->kind == 2 && t->expected_count > q->k)
        t->expected_count = q->k;
}

static void answer(const trial *t, const cadre_space *space)
{
    const query *const q = &t->asked;
    cadre_search search;
    uint32_t seen = 0;
    uint32_t count = q->kind == 0   ? cadre_search_near(&search, space, &q->centre, q->radius)
                     : q->kind == 1 ? cadre_search_box(&search, space, &q->centre, &q->reach)
                                    : cadre_search_nearest(&search, space, &q->centre, q->radius,
                                          q->k, q->except);
    for (; count != 0; count = cadre_search_next(&search)) {
        for (size_t i = 0; i < count; i++) {
            CHECK(seen < t->expected_count);
            const found *const wanted = &t->expected[seen++];
            CHECK_EQ(search.items[i], wanted->who.slot);
            CHECK_EQ(t->members > 1 ? search.members[i] : 0, wanted->who.member);
            CHECK(search.distances_squared[i] == wanted->distance);
            for (uint32_t axis = 0; axis < t->shape.axes; axis++)
                CHECK(get(&t->shape, search.offsets + i * t->shape.size, axis) ==
                      wanted->offset[axis]);
        }
    }
    CHECK_EQ(seen, t->expected_count);
    total_hits += seen;
}

static void answer_in_system(const cadre_chunk *chunk)
{
    trial *const t = chunk->context;
    answer(t, chunk->args[0]);
    t->runs++;
}

static void begin(trial *t, uint32_t seed)
{
    static const shape shapes[] = {{"float", 4, 2, 8, true}, {"float", 4, 3, 12, true},
        {"float", 4, 3, 16, true}, {"double", 8, 2, 16, true}, {"double", 8, 3, 24, true},
        {"int32_t", 4, 2, 8, false}, {"int32_t", 4, 3, 12, false}, {"int16_t", 2, 3, 6, false},
        {"int8_t", 1, 2, 2, false}, {"int64_t", 8, 2, 16, false}, {"float", 4, 2, 16, true}};
    static const double cells[] = {1, 4, 0.7, 3, 1000, 0.01}, spreads[] = {3, 40, 40, 200, 1e5};
    static const double periods[] = {0, 0, 20, 31, 100.5, 2};
    static const char *const names[] = {"A", "B"};
    rng *const random = &t->random;
    *t = (trial){{seed}, .shape = shapes[seed % LENGTH(shapes)]};
    t->options.cell = cells[rng_below(random, LENGTH(cells))];
    t->spread = spreads[rng_below(random, LENGTH(spreads))];
    for (uint32_t axis = 0; axis < t->shape.axes; axis++) {
        const double period = periods[rng_below(random, LENGTH(periods))];
        t->options.period[axis] = t->shape.floating ? period : floor(period);
    }
    if (seed % 3 == 0) { /* the usual case, in which most searches are well inside a grid */
        t->options = (cadre_space_options){cells[rng_below(random, 4)], {seed % 2 * 40, 0}};
        t->spread = 40;
    }
    if (seed % (2 * LENGTH(shapes)) == 5) { /* a board of squares, with several on some */
        t->options.cell = 1;
        t->spread = 12;
    }
    t->members = 1 + rng_below(random, 2);
    t->wild = 10U << 3 * rng_below(random, 4);
    t->optional = rng_below(random, 2);
    t->lowest = rng_below(random, 2) * -0.3;
    const cadre_field field = {"at", cadre_builtin_type(t->shape.scalar), .count = t->shape.axes};
    const cadre_type type = {"Point", CADRE_TYPE_STRUCT, t->shape.size,
        t->shape.size == 16 ? 16 : t->shape.width, &field, .field_count = 1};
    const cadre_component_desc id = {
        .name = "id", .kind = CADRE_COMPONENT_ID, .type = CADRE_TYPE(cadre_id)};
    cadre_component_desc place = {.name = "place",
        .type = &type,
        .kind = t->optional ? CADRE_COMPONENT_OPTIONAL : CADRE_COMPONENT_REQUIRED};
    const cadre_component_desc *const components[] = {&place, &id};
    cadre_schema *schema = cadre_schema_create();
    for (uint32_t i = 0; i < t->members; i++) {
        t->has_ids[i] = rng_below(random, 3) != 0;
        place.sparse = t->optional && rng_below(random, 2);
        cadre_schema_add_archetype(schema,
            &(cadre_archetype_desc){names[i], components, 1U + t->has_ids[i]},
            &(cadre_archetype_options){.packed = rng_below(random, 4) == 0});
    }
    place.sparse = false;
    const char *const subject = t->members > 1 ? "F" : "A";
    if (t->members > 1)
        cadre_schema_add_family(schema, &(cadre_family_desc){"F", "A,B", components, 1});
    cadre_schema_add_space(schema, subject, "place", &t->options);
    const cadre_term term = {CADRE_TERM_NEAR, subject, .component = "place"};
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"answer", NULL, &term, 1, answer_in_system, t}, NULL);
    t->world = make_world(schema, 1, NULL);
    t->indexed = cadre_component_find(t->world, cadre_archetype_find(t->world, subject), "place");
    for (uint32_t i = 0; i < t->members; i++) {
        t->archetypes[i] = cadre_archetype_find(t->world, names[i]);
        t->places[i] = cadre_component_find(t->world, t->archetypes[i], "place");
        if (t->has_ids[i])
            t->ids[i] = cadre_component_find(t->world, t->archetypes[i], "id");
    }
}

static void change(trial *t, uint32_t range)
{
    const uint32_t member = rng_below(&t->random, t->members), what = rng_below(&t->random, 8);
    const uint32_t slot = 1 + rng_below(&t->random, range);
    const point value = t->newest = random_point(t);
    if (what < 4 && cadre_alive(t->world, t->archetypes[member], slot)) {
        const void *const before = cadre_get(t->world, t->places[member], 0, slot);
        if (before)
            memcpy(&t->newest, before, t->shape.size);
    }
    if (!cadre_alive(t->world, t->archetypes[member], slot)) {
        const cadre_id id = 1 + rng_below(&t->random, 5000);
        const void *const values[] = {&value, &id};
        CHECK(cadre_create(t->world, t->archetypes[member],
            &(cadre_row){values, .count = 1U + t->has_ids[member]}));
    } else if (what == 0) {
        CHECK_OK(cadre_delete(t->world, t->archetypes[member], slot));
    } else if (what == 1 && t->optional) {
        CHECK_OK(cadre_remove(t->world, t->places[member], 0, slot));
    } else {
        CHECK_OK(cadre_set(t->world, t->places[member], 0, slot, &value));
    }
}

static void run_trial(trial *t, uint32_t seed)
{
    static unsigned char save[1 << 18];
    size_t saved = 0;
    begin(t, seed);
    const uint32_t range = rng_below(&t->random, 2) ? 150 : 900;
    cadre_snapshot *const snapshot = cadre_snapshot_create(t->world);
    for (uint32_t step = 0; step < 40; step++) {
        const uint32_t what = step == 0 ? 0 : rng_below(&t->random, 16);
        for (uint32_t i = what == 0 ? range : rng_below(&t->random, 5); i > 0; i--)
            change(t, range);
        if (what == 1 || step == 0)
            CHECK_OK(cadre_snapshot_take(t->world, snapshot));
        else if (what == 2)
            CHECK_OK(cadre_snapshot_restore(t->world, snapshot));
        else if (what == 3)
            CHECK_OK(cadre_save_memory(t->world, save, sizeof save, &saved));
        else if (what == 4 && saved != 0)
            CHECK_OK(cadre_load_memory(t->world, save, saved, NULL));
        else if (what == 5)
            CHECK_OK(cadre_sort(t->world, t->archetypes[0],
                &(cadre_order){CADRE_ORDER_SPACE, .component = t->places[0]}));
        if (what > 10) {
            CHECK_OK(cadre_flush(t->world));
            ask(t);
            CHECK_OK(cadre_tick(t->world));
        }
        for (uint32_t i = rng_below(&t->random, 4); i > 0; i--) {
            ask(t);
            answer(t, cadre_get_space(t->world, t->indexed));
        }
        CHECK_VALID(t->world);
    }
    CHECK(t->runs > 0);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(t->world);
}

/* Usage: [COUNT [FIRST SEED]]. With arguments it prints each seed. */
int main(int argc, char **argv)
{
    static trial t;
    const uint32_t count = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 110;
    const uint32_t first = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    for (uint32_t seed = first; seed < first + count; seed++) {
        if (argc > 1)
            (void)fprintf(stderr, "seed %u\n", (unsigned)seed);
        run_trial(&t, seed);
    }
    CHECK(argc > 1 || total_hits > 100000);
    return 0;
}
