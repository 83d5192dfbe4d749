/* Values of several MiB, on a thread whose stack is smaller than any of them. Also built as C++20,
 * and with and without optimisation. */
#define _POSIX_C_SOURCE 200809L
#include "check.h"

#if defined(__linux__) && !defined(CADRE_NO_THREADS)
#include <pthread.h>
#define HAS_PTHREADS 1
#endif

#define LAST ((4 << 20) - 1)
#define PLAN_CELLS (2 << 20)

typedef struct Plan {
#ifdef __cplusplus
    alignas(256) uint8_t cells[PLAN_CELLS];
#else
    _Alignas(256) uint8_t cells[PLAN_CELLS];
#endif
} Plan;

CADRE_REFS(Region, City);
CADRE_DESCRIBE(Plan, CADRE_ARRAY(uint8_t, cells, PLAN_CELLS));
CADRE_STRUCT(Terrain, CADRE_ARRAY(uint8_t, cells, LAST + 1));
CADRE_STRUCT(Survey, CADRE_FIELD(RegionRef, region, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(cadre_string, title), CADRE_FIELD(Terrain, terrain));

CADRE_ARCHETYPE(Region,
    CADRE_REQUIRED(int32_t, id),
    CADRE_OPTIONAL(RegionRef, parent, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(Terrain, terrain, .tracked = true, .sparse = true),
    CADRE_OPTIONAL(Survey, survey, .sparse = true),
    CADRE_ISOTOPE(int32_t, goods));
CADRE_ARCHETYPE(City, CADRE_REQUIRED(int32_t, id), CADRE_REQUIRED(Plan, plan));

static Terrain hills;

CADRE_INITIALIZER(raise_land, Region, CADRE_WRITE(terrain), CADRE_READ(id))
{
    terrain->cells[LAST] = (uint8_t)*id;
}

static void add_terrain(Terrain *total, const Terrain *part)
{
    total->cells[LAST] = (uint8_t)(total->cells[LAST] + part->cells[LAST]);
}

CADRE_EACH(erode, Region, CADRE_WRITE(terrain), CADRE_MAYBE_WRITE(survey),
    CADRE_REDUCE(Terrain, total, add_terrain))
{
    terrain->cells[0]++;
    total->cells[LAST] = (uint8_t)(total->cells[LAST] + terrain->cells[LAST]);
    if (survey)
        survey->region = self;
}

CADRE_EACH(build, City, CADRE_UPDATE(City, plan, plans), CADRE_UPDATE(Region, survey, surveys),
    CADRE_COMMANDS(Region, regions), CADRE_LOCAL(Terrain, memory))
{
    const RegionRef first = {1};
    CADRE_AT(plans, self).cells[1] = ++memory->cells[LAST];
    CHECK_OK(CADRE_MARK(surveys, first));
    CADRE_TRY(surveys, first)->terrain.cells[LAST] = 6;
    CHECK_OK(CADRE_ADD(regions, Region, terrain, CADRE_CREATE(regions, Region, .id = 9)));
}

CADRE_SYSTEM(watch, CADRE_RECEIVES(Terrain, news), CADRE_CHANGES(Region, terrain, changes),
    CADRE_MATCH_ACROSS(planned, CADRE_READ_AS(Plan, plan)), CADRE_WRITE_GLOBAL(int32_t, seen))
{
    *seen = (news.count ? news.items[0].cells[LAST] : 0) + 10 * (int32_t)changes.added.count +
            100 * CADRE_TABLE_AT(planned, plan, 0, 0).cells[1];
}

static cadre_world *make_land(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Region);
    CADRE_ADD_ARCHETYPE(schema, City);
    CADRE_ADD_INITIALIZER(schema, raise_land);
    CADRE_ADD_GLOBAL(schema, Terrain);
    CADRE_ADD_GLOBAL(schema, int32_t);
    CADRE_ADD_EVENT(schema, Terrain);
    CADRE_ADD_SYSTEM(schema, erode);
    CADRE_ADD_SYSTEM(schema, build);
    CADRE_ADD_SYSTEM(schema, watch);
    return make_world(schema, 1, NULL);
}

static void creating_takes_no_stack_for_what_is_not_given(void)
{
    cadre_world *world = make_land();
    int32_t evaluated = 0;
    const uint32_t key = 5;
    const RegionRef child = CADRE_CREATE(world, Region, .id = ++evaluated,
        .parent = CADRE_SOME(CADRE_CREATE(world, Region, .id = 7)),
        .goods = {&key, (const int32_t *)CADRE_VALUE(int32_t, 8).data, 1});
    CHECK_EQ(evaluated, 1);
    CHECK_EQ(*CADRE_GET(world, Region, id, *CADRE_GET(world, Region, parent, child)), 7);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Region, goods, key, child), 8);
    CHECK(!CADRE_HAS(world, Region, terrain, child));
    /* The first goes through the library, and the second is inlined. */
    for (int32_t id = 1; id <= 2; id++) {
        const CityRef city = CADRE_CREATE(world, City, .id = id);
        CHECK_EQ(*CADRE_GET(world, City, id, city), id);
        CHECK_EQ(CADRE_GET(world, City, plan, city)->cells[PLAN_CELLS - 1], 0);
    }
    CHECK_OK(CADRE_CREATE_MANY(world, Region, 1, NULL, .terrain = &hills));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void systems_and_the_library_take_none(void)
{
    cadre_world *world = make_land();
    const RegionRef region = CADRE_CREATE(world, Region, .id = 3);
    const CityRef city = CADRE_CREATE(world, City);
    CHECK_OK(CADRE_ADD(world, Region, terrain, region));
    CADRE_EDIT(world, Region, terrain, region)->cells[0] = 1;
    hills.cells[LAST] = 4;
    CHECK_OK(cadre_emit(world, CADRE_TYPE(Terrain), &hills, NULL));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), 124);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Terrain)->cells[LAST], 3 + 3 + 9);
    CHECK_EQ(CADRE_GET(world, City, plan, city)->cells[1], 2);
    CHECK_EQ(CADRE_GET(world, Region, survey, region)->terrain.cells[LAST], 6);

    const uint64_t hash = cadre_hash(world);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    CHECK(CADRE_CLONE(world, Region, region).slot);
    CHECK_OK(CADRE_DELETE(world, Region, region));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_SORT(world, Region, CADRE_BY_VALUE(id)));
    CHECK_OK(cadre_snapshot_restore(world, snapshot));
    CHECK(cadre_hash(world) == hash);
    cadre_snapshot_destroy(snapshot);

    const size_t capacity = (size_t)96 << 20;
    void *bytes = malloc(capacity);
    size_t size = 0;
    CHECK_OK(cadre_save_memory(world, bytes, capacity, &size));
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    CHECK(cadre_hash(world) == hash);
    CHECK_VALID(world);
    free(bytes);
    cadre_world_destroy(world);
}

static void *on_a_small_stack(void *unused)
{
    RUN(creating_takes_no_stack_for_what_is_not_given);
    RUN(systems_and_the_library_take_none);
    return unused;
}

CADRE_REFS(Page);
CADRE_STRUCT(Sheet, CADRE_ARRAY(uint8_t, cells, 270000));
CADRE_ARCHETYPE(Page, CADRE_REQUIRED(Sheet, front), CADRE_OPTIONAL(Sheet, back));

/* Large enough for the heap, and small enough for the main thread's stack. */
static void a_value_may_be_given_from_a_column_that_then_moves(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Page);
    cadre_world *world = make_world(schema, 1, NULL);
    PageRef page = {cadre_create(world, CADRE_ARCHETYPE_OF(world, Page), NULL)};
    CADRE_EDIT(world, Page, front, page)->cells[1] = 2;
    for (int i = 0; i < 20; i++)
        page = CADRE_CREATE(world, Page, .front = *CADRE_GET(world, Page, front, page),
            .back = CADRE_SOME(*CADRE_GET(world, Page, front, page)));
    CHECK_OK(CADRE_SET(world, Page, front, page, *CADRE_GET(world, Page, back, page)));
    CHECK_EQ(page.slot, 21);
    CHECK_EQ(CADRE_GET(world, Page, front, page)->cells[1], 2);
    cadre_world_destroy(world);
}

/* The C heap cannot be made to fail here, so these two do what CADRE_CREATE does when it has. */
CADRE_SYSTEM(starve, CADRE_COMMANDS(Page, pages))
{
    CHECK(!cadre_impl_create_large_of_Page(CADRE_IMPL_TO(Page, pages), NULL, "book.c:2").slot);
}

static void a_row_without_room_is_an_error(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Page);
    CADRE_ADD_SYSTEM(schema, starve);
    cadre_world *world = make_world(schema, 1, NULL);
    CHECK(!cadre_impl_take_room(SIZE_MAX, 8).row);
    CHECK(!cadre_impl_create_large_of_Page(CADRE_IMPL_TO(Page, world), NULL, "book.c:1").slot);
    CHECK_ERROR(world, CADRE_ERROR_MEMORY, "gathering a new entity's values");
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_MEMORY);
    CHECK_ERROR(world, CADRE_ERROR_MEMORY, "book.c:2");
    cadre_world_destroy(world);
}

#ifndef __cplusplus
typedef const int32_t *Palette;
CADRE_OPAQUE(Palette);
CADRE_REFS(Sprite);
CADRE_ARCHETYPE(Sprite, CADRE_REQUIRED(Palette, palette));

static void a_literal_in_a_small_row_lasts_for_its_block(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Sprite);
    cadre_world *world = make_world(schema, 1, NULL);
    const SpriteRef red = CADRE_CREATE(world, Sprite, .palette = (int32_t[16]){1});
    const SpriteRef blue = CADRE_CREATE(world, Sprite, .palette = (int32_t[16]){2});
    CHECK_EQ(**CADRE_GET(world, Sprite, palette, red), 1);
    CHECK_EQ(**CADRE_GET(world, Sprite, palette, blue), 2);
    cadre_world_destroy(world);
}
#endif

int main(void)
{
#if defined(_MSC_VER) && !defined(__clang__) && !defined(__cplusplus)
    return 77; /* its C has no way to keep a row off the stack */
#endif
#ifdef HAS_PTHREADS
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK_EQ(pthread_attr_init(&attributes), 0);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, 1 << 20), 0);
    /* So that a large frame cannot reach past it. */
    CHECK_EQ(pthread_attr_setguardsize(&attributes, 64 << 20), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, on_a_small_stack, NULL), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_EQ(pthread_attr_destroy(&attributes), 0);
#else
    on_a_small_stack(NULL);
#endif
    RUN(a_value_may_be_given_from_a_column_that_then_moves);
    RUN(a_row_without_room_is_an_error);
#ifndef __cplusplus
    RUN(a_literal_in_a_small_row_lasts_for_its_block);
#endif
    return 0;
}
