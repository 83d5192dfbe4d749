/* Each order puts entities where it says, and bad orders are refused. */
#include "check.h"

#include <math.h>

CADRE_REFS(Item, Link);

CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Vec3, CADRE_ARRAY(float, axes, 3));
CADRE_STRUCT(Tile, CADRE_FIELD(uint32_t, x), CADRE_FIELD(uint64_t, y));
CADRE_STRUCT(Cell, CADRE_FIELD(int32_t, x), CADRE_FIELD(int16_t, y), CADRE_FIELD(int64_t, z));
CADRE_STRUCT(Body, CADRE_FIELD(uint8_t, kind), CADRE_ARRAY(double, centre, 2));
CADRE_STRUCT(Actor, CADRE_FIELD(double, mass), CADRE_FIELD(Body, body));
CADRE_STRUCT(Corners, CADRE_ARRAY(ItemRef, at, 3));

CADRE_ARCHETYPE(Item,
    CADRE_REQUIRED(uint32_t, id),
    CADRE_OPTIONAL(int64_t, number),
    CADRE_OPTIONAL(float, real),
    CADRE_OPTIONAL(Vec2, place),
    CADRE_OPTIONAL(Vec3, point),
    CADRE_OPTIONAL(Tile, tile),
    CADRE_OPTIONAL(Cell, cell),
    CADRE_OPTIONAL(Actor, actor),
    CADRE_OPTIONAL(ItemRef, parent, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(uint8_t, rare, .sparse = true),
    CADRE_ISOTOPE(uint16_t, stock),
    CADRE_TAG(red),
    CADRE_TAG(blue));

CADRE_ARCHETYPE(Link,
    CADRE_REQUIRED(uint32_t, id),
    CADRE_REQUIRED(ItemRef, from, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(ItemRef, to, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Corners, corners, .on_delete = CADRE_CLEAR));

/* Each item's id is its first slot. */
static cadre_world *make_items(uint32_t count, uint32_t threads)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Item);
    CADRE_ADD_ARCHETYPE(schema, Link);
    cadre_world *world = make_world(schema, threads, NULL);
    for (uint32_t id = 1; id <= count; id++)
        CHECK_EQ(CADRE_CREATE(world, Item, .id = id).slot, id);
    return world;
}

static ItemRef item(uint32_t slot)
{
    return (ItemRef){slot};
}

static uint32_t id_at(cadre_world *world, uint32_t slot)
{
    return *CADRE_GET(world, Item, id, item(slot));
}

/* `wanted` has the items' ids as digits, in slot order. */
static void check_ids(cadre_world *world, const char *wanted)
{
    char got[10] = "";
    for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Item); slot++)
        got[slot - 1] = (char)('0' + id_at(world, slot));
    CHECK_CONTAINS(got, wanted);
    CHECK_EQ(strlen(got), strlen(wanted));
    CHECK_VALID(world);
}

static uint64_t rank_of_number(void *context, uint32_t slot, const void *value)
{
    (void)slot;
    ++*(uint32_t *)context;
    return value ? (uint64_t) * (const int64_t *)value : 0;
}

static int compare_numbers(void *context, uint32_t a, const void *x, uint32_t b, const void *y)
{
    /* A callback may read the world. */
    CHECK(CADRE_GET((cadre_world *)context, Item, number, item(a)) == x);
    CHECK(CADRE_GET((cadre_world *)context, Item, number, item(b)) == y);
    return *(const int64_t *)x < *(const int64_t *)y ? -1 : 0;
}

static void equal_keys_keep_their_order(void)
{
    for (int way = 0; way < 4; way++) {
        cadre_world *world = make_items(4, 1);
        uint32_t calls = 0;
        for (uint32_t slot = 1; slot <= 4; slot++)
            CHECK_OK(CADRE_SET(world, Item, number, item(slot), slot % 2));
        if (way == 0)
            CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(number)));
        if (way == 1)
            CHECK_OK(CADRE_SORT(world, Item,
                CADRE_BY_RANK(number, rank_of_number, .context = &calls)));
        if (way == 2)
            CHECK_OK(CADRE_SORT(world, Item,
                CADRE_BY_COMPARISON(number, compare_numbers, .context = world)));
        if (way == 3)
            CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(number, .descending = true)));
        check_ids(world, way == 3 ? "1324" : "2413");
        CHECK_EQ(calls, way == 1 ? 4 : 0);
        cadre_world_destroy(world);
    }
}

static void floats_sort_as_numbers(void)
{
    const float reals[] = {NAN, 0.0F, INFINITY, -0.0F, -INFINITY, 1e-42F, -2.5F, -NAN};
    cadre_world *world = make_items(9, 1);
    for (uint32_t i = 0; i < 8; i++)
        CHECK_OK(CADRE_SET(world, Item, real, item(i + 2), reals[i]));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(real)));
    check_ids(world, "683574129");
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(real, .descending = true)));
    check_ids(world, "473586129");
    cadre_world_destroy(world);
}

static void fields_and_isotopes_are_keys(void)
{
    cadre_world *world = make_items(3, 1);
    for (uint32_t slot = 1; slot <= 3; slot++) {
        const Actor actor = {.mass = slot == 2 ? -1e300 : slot, .body.kind = (uint8_t)(100 * slot)};
        CHECK_OK(CADRE_SET(world, Item, actor, item(slot), actor));
        CHECK_OK(CADRE_SET_ISOTOPE(world, Item, stock, 7, item(slot), (uint16_t)(9 - slot)));
    }
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(actor, .field = "mass")));
    check_ids(world, "213");
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(actor, .field = "body.kind")));
    check_ids(world, "312");
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(stock, .key = 8)));
    check_ids(world, "312");
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(stock, .key = 7)));
    check_ids(world, "321");
    cadre_world_destroy(world);
}

/* Enough entities for several lanes, with keys that need from one digit to all 64 bits. */
static void large_sorts_are_stable(void)
{
    const uint32_t count = 70000;
    const uint64_t masks[] = {0x70, 0xFFFF0F0F, UINT64_C(0x8001000000010003)};
    cadre_world *world = make_items(count, 3);
    rng random = {1};
    for (size_t round = 0; round < 3; round++) {
        for (uint32_t slot = 1; slot <= count; slot++) {
            const uint64_t high = rng_next(&random);
            const uint64_t bits = (high << 32 | rng_next(&random)) & masks[round];
            CADRE_SET(world, Item, number, item(slot), (int64_t)bits);
            CADRE_SET(world, Item, id, item(slot), slot);
        }
        CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(number)));
        int64_t before = INT64_MIN;
        uint32_t id_before = 0;
        for (uint32_t slot = 1; slot <= count; slot++) {
            const int64_t number = *CADRE_GET(world, Item, number, item(slot));
            const uint32_t id = id_at(world, slot);
            CHECK(number > before || (number == before && id > id_before));
            before = number;
            id_before = id;
        }
    }
    cadre_world_destroy(world);
}

static void *run_job_now(void *context, void (*job)(void *argument), void *argument)
{
    ++*(uint32_t *)context;
    job(argument);
    return NULL;
}

static void finish_job(void *context, void *ticket)
{
    (void)context, (void)ticket;
}

/* Counts the jobs that the host is given to reverse the items. */
static uint32_t jobs_to_reverse(uint32_t count, bool by_list)
{
    uint32_t jobs = 0;
    const cadre_world_desc desc = {.threads = 2, .jobs = {run_job_now, finish_job, &jobs}};
    cadre_world *plain = make_items(count, 1);
    cadre_world *world = cadre_world_clone(plain, &desc);
    ItemRef *refs = malloc(count * sizeof *refs);
    CHECK(world && refs);
    for (uint32_t i = 0; i < count; i++)
        refs[i] = item(count - i);
    const ItemList list = {refs, count};
    jobs = 0;
    if (by_list)
        CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_LIST(list)));
    else
        CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(id, .descending = true)));
    for (uint32_t slot = 1; slot <= count; slot++)
        CHECK_EQ(id_at(world, slot), count + 1 - slot);
    free(refs);
    cadre_world_destroy(world);
    cadre_world_destroy(plain);
    return jobs;
}

/* A list needs only the moves, so the further jobs are those of the sort itself. */
static void large_sorts_use_the_threads(void)
{
    const uint32_t moving = jobs_to_reverse(34000, true);
    const uint32_t sorting = jobs_to_reverse(34000, false);
#ifdef CADRE_NO_THREADS
    CHECK(moving == 0 && sorting == 0);
#else
    CHECK(moving > 0 && sorting > moving);
#endif
    CHECK_EQ(jobs_to_reverse(1000, false), 0);
}

static int compare_at_random(void *context, uint32_t a, const void *x, uint32_t b, const void *y)
{
    (void)a, (void)b;
    CHECK(!x && !y);
    return (int)rng_below(context, 3) - 1;
}

static void a_contradictory_comparison_loses_nothing(void)
{
    cadre_world *world = make_items(500, 1);
    rng random = {2};
    const cadre_order order = {
        .kind = CADRE_ORDER_COMPARISON, .compare = compare_at_random, .context = &random};
    CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Item), &order));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(id)));
    for (uint32_t slot = 1; slot <= 500; slot++)
        CHECK_EQ(id_at(world, slot), slot);
    cadre_world_destroy(world);
}

static void a_list_leads_and_the_rest_follow(void)
{
    cadre_world *world = make_items(5, 1);
    const ItemRef refs[] = {{4}, {2}, {4}, {6}};
    ItemList list = {refs, 3};
    CHECK(CADRE_SORT(world, Item, CADRE_BY_LIST(list)) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "entries 0 and 2 of the list are both slot 4");
    list = (ItemList){refs + 2, 2};
    CHECK(CADRE_SORT(world, Item, CADRE_BY_LIST(list)) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "entry 1 of the list is slot 6");
    list = (ItemList){refs, 2};
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_LIST(list)));
    check_ids(world, "42135");
    cadre_world_destroy(world);
}

static void space_is_divided_into_quadrants(void)
{
    const Vec2 places[] = {
        {NAN, 0}, {1, 1}, {2, -0.0F}, {0, INFINITY}, {0, 1}, {-1, 5}, {1, 0}, {9, -1}};
    cadre_world *world = make_items(9, 1);
    for (uint32_t i = 0; i < 8; i++)
        CHECK_OK(CADRE_SET(world, Item, place, item(i + 2), places[i]));
    CHECK_OK(CADRE_SORT_SPATIAL(world, Item, place));
    check_ids(world, "978634125");
    cadre_world_destroy(world);
}

/* One axis of the point at `index` on the curve. */
static uint32_t curve_axis(uint32_t index, uint32_t axis, uint32_t axis_count)
{
    uint32_t coordinate = 0;
    for (uint32_t bit = 0; bit * axis_count + axis < 32; bit++)
        coordinate |= (index >> (bit * axis_count + axis) & 1) << bit;
    return coordinate;
}

static void shuffle_items(cadre_world *world, uint64_t seed)
{
    rng random = {seed};
    for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Item); slot++)
        CADRE_SET(world, Item, number, item(slot), rng_next(&random));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(number)));
}

static void check_first_order(cadre_world *world)
{
    for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Item); slot++)
        CHECK_EQ(id_at(world, slot), slot);
}

/* A grid is laid along the curve, at any scale and place, and must come back after a shuffle. */
static void grids_follow_the_curve(void)
{
    const struct {
        double step, origin, last;
    } grids[] = {{1, 0, 1e3}, {1, -31.5, 1e3}, {0x1p-30, 4096, 5e3}, {0x1p-1070, 0, 1e300},
        {0x1p1000, 0, INFINITY}, {1, 0x1p52, 0x1p53}, {0.25, -0x1p40 + 0.125, NAN}};
    const uint32_t count = 4096;
    cadre_world *world = make_items(count + 1, 2);
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++) {
        for (uint32_t index = 0; index <= count; index++) {
            Actor actor = {0};
            for (uint32_t axis = 0; axis < 2; axis++)
                actor.body.centre[axis] =
                    index < count ? grids[i].origin + grids[i].step * curve_axis(index, axis, 2)
                                  : grids[i].last;
            CADRE_SET(world, Item, actor, item(index + 1), actor);
        }
        shuffle_items(world, i);
        CHECK_OK(CADRE_SORT_SPATIAL(world, Item, actor, .field = "body.centre"));
        check_first_order(world);
    }

    for (uint32_t index = 0; index < count; index++) {
        const Cell cell = {(int32_t)curve_axis(index, 0, 3), (int16_t)curve_axis(index, 1, 3),
            (int64_t)curve_axis(index, 2, 3) - (INT64_C(1) << 40) + 1};
        CADRE_SET(world, Item, cell, item(index + 1), cell);
    }
    shuffle_items(world, 9);
    CHECK_OK(CADRE_SORT_SPATIAL(world, Item, cell));
    check_first_order(world);
    cadre_world_destroy(world);
}

static void three_floats_follow_the_curve(void)
{
    const uint32_t count = 512;
    cadre_world *world = make_items(count, 1);
    for (uint32_t index = 0; index < count; index++) {
        Vec3 point;
        for (uint32_t axis = 0; axis < 3; axis++)
            point.axes[axis] = 0.25F * (float)curve_axis(index, axis, 3) - 0.875F;
        CHECK_OK(CADRE_SET(world, Item, point, item(index + 1), point));
    }
    shuffle_items(world, 10);
    CHECK_OK(CADRE_SORT_SPATIAL(world, Item, point));
    check_first_order(world);
    cadre_world_destroy(world);
}

/* Half the points have the top bit set, and would come first if it were read as a sign. */
static void unsigned_coordinates_have_no_sign(void)
{
    const uint32_t count = 256;
    cadre_world *world = make_items(count, 1);
    for (uint32_t axis = 0; axis < 2; axis++) {
        for (uint32_t i = 0; i < count; i++) {
            const Tile tile = axis == 0 ? (Tile){i << 24, 7} : (Tile){7, (uint64_t)i << 56};
            CHECK_OK(CADRE_SET(world, Item, tile, item(i + 1), tile));
        }
        shuffle_items(world, axis);
        CHECK_OK(CADRE_SORT_SPATIAL(world, Item, tile));
        check_first_order(world);
    }
    cadre_world_destroy(world);
}

static void points_in_one_place_keep_their_order(void)
{
    cadre_world *world = make_items(300, 1);
    for (uint32_t slot = 1; slot <= 300; slot++) {
        const Vec2 place = {slot % 2 ? 7.5F : -7.5F, 3};
        CADRE_SET(world, Item, place, item(slot), place);
    }
    CHECK_OK(CADRE_SORT_SPATIAL(world, Item, place));
    for (uint32_t slot = 1; slot <= 300; slot++)
        CHECK_EQ(id_at(world, slot), slot <= 150 ? 2 * slot : 2 * (slot - 150) - 1);
    cadre_world_destroy(world);
}

static void add_link(cadre_world *world, uint32_t from, uint32_t to)
{
    const uint32_t id = CADRE_COUNT(world, Link) + 1;
    CHECK_EQ(CADRE_CREATE(world, Link, .id = id, .from = item(from), .to = item(to)).slot, id);
}

static void edges_follow_their_nodes(void)
{
    const uint32_t sources[] = {3, 0, 1, 3, 2};
    const uint32_t wanted[] = {3, 5, 1, 4, 2};
    cadre_world *world = make_items(3, 1);
    for (uint32_t i = 0; i < 5; i++)
        add_link(world, sources[i], 1);
    CHECK_OK(CADRE_SORT_BY_REF(world, Link, from));
    for (uint32_t i = 0; i < 5; i++)
        CHECK_EQ(*CADRE_GET(world, Link, id, (LinkRef){i + 1}), wanted[i]);

    const Corners corners = {{{0}, {2}, {1}}};
    CHECK_OK(CADRE_SET(world, Link, corners, (LinkRef){5}, corners));
    CHECK_OK(CADRE_SORT_BY_REF(world, Link, corners));
    CHECK_EQ(*CADRE_GET(world, Link, id, (LinkRef){1}), 2);
    cadre_world_destroy(world);
}

static void neighbours_come_breadth_first(void)
{
    cadre_world *world = make_items(8, 1);
    const uint32_t ends[][2] = {{7, 1}, {1, 5}, {5, 1}, {3, 7}, {8, 5}, {2, 2}, {2, 6}, {0, 4}};
    for (uint32_t i = 0; i < 8; i++)
        add_link(world, ends[i][0], ends[i][1]);
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_NEIGHBOURS(Link, from, to)));
    check_ids(world, "15783264");
    const uint64_t hash = cadre_hash(world);
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_NEIGHBOURS(Link, to, from)));
    CHECK(cadre_hash(world) == hash);

    const Corners corners = {{{8}, {1}, {6}}};
    CHECK_OK(CADRE_SET(world, Link, corners, (LinkRef){1}, corners));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_NEIGHBOURS(Link, corners)));
    check_ids(world, "14257836");
    CHECK_OK(CADRE_SET(world, Item, parent, item(8), item(1)));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_NEIGHBOURS(Item, parent)));
    check_ids(world, "16425783");
    cadre_world_destroy(world);
}

static void a_hub_keeps_its_neighbours_in_order(void)
{
    cadre_world *world = make_items(100, 1);
    for (uint32_t i = 0; i < 99; i++)
        add_link(world, 1, 2 + i * 37 % 99);
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_NEIGHBOURS(Link, from, to)));
    check_first_order(world);
    cadre_world_destroy(world);
}

static void parents_come_first(void)
{
    const uint32_t parents[] = {4, 6, 0, 6, 3, 0};
    cadre_world *world = make_items(6, 1);
    for (uint32_t i = 0; i < 6; i++)
        CHECK_OK(CADRE_SET(world, Item, parent, item(i + 1), item(parents[i])));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_PARENT(parent)));
    check_ids(world, "356241");
    CHECK_OK(CADRE_SET(world, Item, parent, item(3), item(6)));
    CHECK_EQ(CADRE_SORT(world, Item, CADRE_BY_PARENT(parent)), CADRE_ERROR_CYCLE);
    check_ids(world, "356241");
    cadre_world_destroy(world);
}

static void levels_follow_their_parents(void)
{
    const uint32_t parents[] = {4, 6, 0, 6, 3, 0, 2, 3};
    cadre_world *world = make_items(8, 1);
    for (uint32_t i = 0; i < 8; i++)
        CHECK_OK(CADRE_SET(world, Item, parent, item(i + 1), item(parents[i])));
    for (int again = 0; again < 2; again++) {
        CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_DEPTH(parent)));
        check_ids(world, "36582471");
    }
    CHECK_OK(CADRE_SET(world, Item, parent, item(1), item(3)));
    CHECK_EQ(CADRE_SORT(world, Item, CADRE_BY_DEPTH(parent)), CADRE_ERROR_CYCLE);
    check_ids(world, "36582471");
    cadre_world_destroy(world);
}

static uint32_t count_runs(ItemList list)
{
    uint32_t runs = 0;
    for (uint32_t i = 0; i < list.count; i++)
        runs += i == 0 || list.refs[i].slot != list.refs[i - 1].slot + 1;
    return runs;
}

static void grouping_makes_runs(void)
{
    cadre_world *world = make_items(3000, 1);
    rng random = {3};
    for (uint32_t slot = 1; slot <= 3000; slot++) {
        if (rng_below(&random, 2) == 0)
            CADRE_ADD(world, Item, red, item(slot));
        if (rng_below(&random, 10) == 0)
            CADRE_SET(world, Item, rare, item(slot), 1);
        if (rng_below(&random, 3) == 0)
            CADRE_ADD(world, Item, blue, item(slot));
    }
    double scatter;
    CHECK_OK(CADRE_MEASURE_SCATTER(world, Item, CADRE_BY_PRESENCE(red, rare, blue), &scatter));
    CHECK(scatter > 0.8);
    CHECK(CADRE_LIST_SCATTER(Item, CADRE_QUERY(world, Item, CADRE_WITH(rare))) > 0.8);

    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_PRESENCE(red, rare, blue)));
    CHECK_EQ(count_runs(CADRE_QUERY(world, Item, CADRE_WITH(red))), 1);
    CHECK_EQ(count_runs(CADRE_QUERY(world, Item, CADRE_WITH(rare))), 1);
    CHECK_EQ(count_runs(CADRE_QUERY(world, Item, CADRE_WITH(red), CADRE_WITH(rare))), 1);
    CHECK_EQ(count_runs(CADRE_QUERY(world, Item, CADRE_WITH(blue))), 2);
    CHECK(CADRE_HAS(world, Item, red, item(1)));
    CHECK_OK(CADRE_MEASURE_SCATTER(world, Item, CADRE_BY_PRESENCE(red, rare, blue), &scatter));
    CHECK(scatter == 0);
    CHECK(CADRE_LIST_SCATTER(Item, CADRE_QUERY(world, Item, CADRE_WITH(rare))) == 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void check_bad_order(cadre_world *world, cadre_order order, cadre_status status,
    const char *part)
{
    CHECK_EQ(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Item), &order), status);
    CHECK_ERROR(world, status, part);
    CHECK_ERROR(world, status, "cannot rearrange Item");
}

static uint64_t rank_and_meddle(void *context, uint32_t slot, const void *value)
{
    (void)value;
    CHECK_EQ(CADRE_DELETE((cadre_world *)context, Item, item(slot)), CADRE_ERROR_BUSY);
    CHECK_EQ(CADRE_COMPACT((cadre_world *)context, Item), CADRE_ERROR_BUSY);
    return slot;
}

static void bad_orders_are_refused(void)
{
    cadre_world *world = make_items(3, 1);
    const uint64_t hash = cadre_hash(world);
    const cadre_status bad = CADRE_ERROR_ARGUMENT;
    const cadre_component from = CADRE_COMPONENT_OF(world, Link, from);
    const cadre_component id = CADRE_COMPONENT_OF(world, Item, id);
    const cadre_component actor = CADRE_COMPONENT_OF(world, Item, actor);
    const cadre_component mixed[] = {from, CADRE_COMPONENT_OF(world, Item, parent)};
    const struct {
        cadre_order order;
        const char *part;
    } cases[] = {
        {{.kind = (cadre_order_kind)15}, "15 is no kind of order"},
        {{.kind = CADRE_ORDER_VALUE}, "component is null"},
        {{.kind = CADRE_ORDER_VALUE, .component = {999, NULL}}, "not of this world"},
        {{.kind = CADRE_ORDER_REF, .component = from}, "Link.from belongs to another"},
        {{.kind = CADRE_ORDER_VALUE, .component = actor}, "Item.actor is not one number"},
        {{.kind = CADRE_ORDER_VALUE, .component = mixed[1]}, "is not one number"},
        {{.kind = CADRE_ORDER_SPACE, .component = actor}, "is not 2 or 3 numbers"},
        {{.kind = CADRE_ORDER_SPACE, .component = id}, "is not 2 or 3 numbers"},
        {{.kind = CADRE_ORDER_VALUE, .component = CADRE_COMPONENT_OF(world, Item, red)}, "a tag"},
        {{.kind = CADRE_ORDER_RANK}, "`rank` is NULL"},
        {{.kind = CADRE_ORDER_COMPARISON}, "`compare` is NULL"},
        {{.kind = CADRE_ORDER_LIST, .list = {NULL, 1}}, "list is NULL"},
        {{.kind = CADRE_ORDER_PRESENCE}, "names no components"},
        {{.kind = CADRE_ORDER_NEIGHBOURS, .components = &from, .component_count = 1}, "one end"},
        {{.kind = CADRE_ORDER_NEIGHBOURS, .components = &id, .component_count = 1}, "no reference"},
        {{.kind = CADRE_ORDER_NEIGHBOURS, .components = mixed, .component_count = 2},
            "Item.parent is not in the archetype"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_bad_order(world, cases[i].order, bad, cases[i].part);
    check_bad_order(world,
        (cadre_order){.kind = CADRE_ORDER_PRESENCE, .components = &id, .component_count = 33},
        CADRE_ERROR_LIMIT, "33 components");
    check_bad_order(world,
        (cadre_order){.kind = CADRE_ORDER_VALUE, .component = actor, .field = "body.kin"},
        CADRE_ERROR_UNKNOWN, "no field \"body.kin\"");

    CHECK(CADRE_SORT_BY_REF(world, Item, id) != CADRE_OK);
    CHECK_CONTAINS(cadre_last_error(world)->message, "arrange/test_orders.c:");
    CHECK_EQ(CADRE_SORT(world, Link, CADRE_BY_PARENT(from)), bad);
    CHECK_ERROR(world, bad, "not one reference to its own archetype");
    CHECK_EQ(cadre_sort(world, (cadre_archetype){9, NULL}, NULL), bad);
    CHECK_EQ(cadre_sort(NULL, (cadre_archetype){1, NULL}, NULL), bad);
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_RANK(id, rank_and_meddle, .context = world)));
    CHECK(cadre_hash(world) == hash);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(equal_keys_keep_their_order);
    RUN(floats_sort_as_numbers);
    RUN(fields_and_isotopes_are_keys);
    RUN(large_sorts_are_stable);
    RUN(large_sorts_use_the_threads);
    RUN(a_contradictory_comparison_loses_nothing);
    RUN(a_list_leads_and_the_rest_follow);
    RUN(space_is_divided_into_quadrants);
    RUN(grids_follow_the_curve);
    RUN(three_floats_follow_the_curve);
    RUN(unsigned_coordinates_have_no_sign);
    RUN(points_in_one_place_keep_their_order);
    RUN(edges_follow_their_nodes);
    RUN(neighbours_come_breadth_first);
    RUN(a_hub_keeps_its_neighbours_in_order);
    RUN(parents_come_first);
    RUN(levels_follow_their_parents);
    RUN(grouping_makes_runs);
    RUN(bad_orders_are_refused);
    return 0;
}
