/* The host's views, and its globals and events by their constants. */
#include "check.h"

CADRE_REFS(Unit);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(Vec2, goal),
    CADRE_OPTIONAL(int32_t, curse, .sparse = true));
CADRE_EXTENSION(Missing, Unit, CADRE_OPTIONAL(int32_t, missing));

typedef struct views {
    CADRE_VIEW_TYPE(Unit, health) health;
    CADRE_VIEW_TYPE(Unit, goal) goal;
    CADRE_VIEW_TYPE(Unit, curse) curse;
} views;

static views take_views(cadre_world *world)
{
    const views all = {CADRE_VIEW(world, Unit, health), CADRE_VIEW(world, Unit, goal),
        CADRE_VIEW(world, Unit, curse)};
    return all;
}

static void check_views(cadre_world *world, views all)
{
    for (UnitRef unit = {0}; unit.slot < 3000; unit.slot++) {
        const int32_t *const health = CADRE_GET(world, Unit, health, unit);
        CHECK(CADRE_VIEW_GET(all.health, Unit, health, unit) == health);
        CHECK(!health || &CADRE_VIEW_AT(all.health, Unit, health, unit) == health);
        CHECK(CADRE_VIEW_GET(all.goal, Unit, goal, unit) ==
              (health ? CADRE_GET(world, Unit, goal, unit) : NULL));
        CHECK(CADRE_VIEW_GET(all.curse, Unit, curse, unit) ==
              (health ? CADRE_GET(world, Unit, curse, unit) : NULL));
    }
    CHECK(!CADRE_VIEW_GET(all.health, Unit, health, (UnitRef){UINT32_MAX}));
    CHECK(!CADRE_VIEW_GET(all.curse, Unit, curse, (UnitRef){UINT32_MAX}));
}

static cadre_world *make_units(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    return make_world(schema, 1, NULL);
}

static void a_view_lasts_for_the_worlds_life(void)
{
    cadre_world *world = make_units();
    const views all = take_views(world);
    cadre_snapshot *empty = cadre_snapshot_create(world);
    check_views(world, all);
    CHECK_EQ(CADRE_VIEW_AT(all.health, Unit, health, (UnitRef){0}), 0);
    for (int32_t i = 0; i < 2000; i++) {
        CADRE_CREATE(world, Unit, .health = i, .goal = CADRE_SOME_IF(i % 3 == 0, {1, 2}),
            .curse = CADRE_SOME_IF(i % 7 == 0, i));
    }
    check_views(world, all);
    for (uint32_t slot = 1; slot < 2000; slot += 2)
        CHECK_OK(CADRE_DELETE(world, Unit, (UnitRef){slot}));
    check_views(world, all);
    CHECK_OK(cadre_flush(world));
    check_views(world, all);
    const int32_t *const beyond = &CADRE_VIEW_AT(all.health, Unit, health, (UnitRef){UINT32_MAX});
    CHECK(beyond - &CADRE_VIEW_AT(all.health, Unit, health, (UnitRef){0}) < 4096);

    size_t size = 0;
    void *const save = malloc(1 << 20);
    CHECK_OK(cadre_save_memory(world, save, 1 << 20, &size));
    CHECK_OK(CADRE_COMPACT(world, Unit));
    check_views(world, all);
    CHECK_OK(cadre_snapshot_restore(world, empty));
    check_views(world, all);
    CHECK_OK(cadre_load_memory(world, save, size, NULL));
    CHECK_EQ(CADRE_VIEW_AT(all.health, Unit, health, (UnitRef){2000}), 1999);
    check_views(world, all);

    cadre_world *opened = cadre_world_open_memory(save, size, NULL, NULL);
    CHECK(opened);
    CHECK_EQ(CADRE_VIEW_AT(CADRE_VIEW(opened, Unit, health), Unit, health, (UnitRef){2}), 1);
    cadre_world_destroy(opened);
    free(save);
    cadre_snapshot_destroy(empty);
    cadre_world_destroy(world);
}

static void a_view_shows_entities_where_packing_has_moved_them(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .packed = true, .group_by = "goal");
    cadre_world *world = make_world(schema, 1, NULL);
    const views all = take_views(world);
    UnitWeak units[300];
    for (int32_t i = 0; i < 300; i++) {
        units[i] = CADRE_WEAK(world, Unit,
            CADRE_CREATE(world, Unit, .health = i, .goal = CADRE_SOME_IF(i % 3 == 0, {1, 2})));
    }
    for (int32_t gone = 0; gone < 20; gone++) {
        CHECK_OK(CADRE_DELETE(world, Unit, CADRE_UPGRADE(world, Unit, units[gone])));
        CHECK_OK(cadre_flush(world));
        for (int32_t i = gone + 1; i < 300; i++) {
            const UnitRef unit = CADRE_UPGRADE(world, Unit, units[i]);
            CHECK_EQ(CADRE_VIEW_AT(all.health, Unit, health, unit), i);
            CHECK_EQ(CADRE_VIEW_GET(all.goal, Unit, goal, unit) != NULL, i % 3 == 0);
        }
    }
    check_views(world, all);
    cadre_world_destroy(world);
}

static void a_refused_view_is_empty(void)
{
    cadre_world *world = make_units();
    const UnitRef unit = CADRE_CREATE(world, Unit, .health = 1);
    CHECK(!CADRE_VIEW_GET(CADRE_VIEW(world, Unit, missing), Unit, missing, unit));
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "no component 'missing'");
    CHECK(!CADRE_VIEW_GET(CADRE_VIEW(NULL, Unit, health), Unit, health, unit));
    cadre_world_destroy(world);
}

#define IS_LISTED(world, T, is_event) \
    (cadre_impl_search_cell(world, CADRE_TYPE(T), CADRE_IMPL_LAYOUT(T), is_event) != NULL)

/* A miss would still work, by name, so only this test notices one. */
static void globals_and_events_are_in_the_directory(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_GLOBAL(schema, Vec2, .initial = CADRE_VALUE(Vec2, 1, 2));
    CADRE_ADD_GLOBAL(schema, int);
    CADRE_ADD_GLOBAL(schema, bool);
    CADRE_ADD_GLOBAL(schema, UnitWeak);
    CADRE_ADD_EVENT(schema, Vec2);
    CADRE_ADD_EVENT(schema, UnitRef);
    CADRE_ADD_EVENT(schema, double);
    cadre_world *world = make_world(schema, 1, NULL);
    CHECK(IS_LISTED(world, Vec2, false));
    CHECK(IS_LISTED(world, int32_t, false));
    CHECK(IS_LISTED(world, bool, false));
    CHECK(IS_LISTED(world, UnitWeak, false));
    CHECK(IS_LISTED(world, Vec2, true));
    CHECK(IS_LISTED(world, UnitRef, true));
    CHECK(IS_LISTED(world, double, true));
    CHECK(!IS_LISTED(world, double, false));
    CHECK(!IS_LISTED(world, int, true));

    CHECK(CADRE_GET_GLOBAL(world, Vec2) == cadre_get_global(world, CADRE_TYPE(Vec2), NULL));
    const UnitRef nobody = {7};
    CHECK_EQ(CADRE_EMIT(world, UnitRef, nobody), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "test_host.c");
    CHECK_OK(CADRE_EMIT(world, Vec2, (Vec2){3, 4}));
    CHECK(CADRE_GET_GLOBAL(world, Vec2)->y == 2);
    cadre_world_destroy(world);
}

static cadre_world *make_with_global(const cadre_type *type)
{
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_global(schema, type, NULL));
    return make_world(schema, 1, NULL);
}

static void a_global_that_only_looks_alike_is_refused(void)
{
    cadre_type type = *CADRE_TYPE(int32_t);
    type.name = "Score";
    cadre_world *world = make_with_global(&type);
    CHECK(!CADRE_GET_GLOBAL(world, int32_t));
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "no global 'int32_t'");
    cadre_world_destroy(world);

    /* The same fields listed in another order; with their names swapped; and further aligned. */
    for (uint32_t change = 0; change < 3; change++) {
        type = *CADRE_TYPE(Vec2);
        cadre_field fields[2] = {type.fields[change != 2], type.fields[change == 2]};
        if (change != 0) {
            fields[0].offset = 0;
            fields[1].offset = 4;
        }
        type.fields = fields;
        type.alignment = change == 2 ? 8 : 4;
        world = make_with_global(&type);
        CHECK(!CADRE_GET_GLOBAL(world, Vec2));
        CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "Vec2");
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(a_view_lasts_for_the_worlds_life);
    RUN(a_view_shows_entities_where_packing_has_moved_them);
    RUN(a_refused_view_is_empty);
    RUN(globals_and_events_are_in_the_directory);
    RUN(a_global_that_only_looks_alike_is_refused);
    return 0;
}
