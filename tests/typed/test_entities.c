/* The macros that act on a world: inlined paths, paths by name, and refusals. Also built as
 * C++20. */
#include "check.h"

CADRE_REFS(Unit, Absent);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Clock, CADRE_FIELD(float, dt));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(Vec2, position),
    CADRE_COMPUTED(int, health),
    CADRE_OPTIONAL(int, armor),
    CADRE_OPTIONAL(UnitRef, target, .on_delete = CADRE_CLEAR),
    CADRE_FINALIZER(int, handle),
    CADRE_TAG(asleep),
    CADRE_ISOTOPE(int, goods),
    CADRE_DEFAULT_ISOTOPE(int, skill));
CADRE_ARCHETYPE(Absent, CADRE_REQUIRED(int, value));
CADRE_EXTENSION(Magic, Unit, CADRE_REQUIRED(float, mana), CADRE_TAG(cursed));

CADRE_INITIALIZER(first_health, Unit, CADRE_WRITE(health), CADRE_READ(position),
    CADRE_MAYBE_READ(armor))
{
    *health = (int)position->x + (armor ? *armor : 100);
}

CADRE_INITIALIZER(first_skill, Unit, CADRE_WRITE(skill))
{
    *skill = 3;
}

static cadre_world *make(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .max_slots = 2000);
    CADRE_ADD_EXTENSION(schema, Magic);
    CADRE_ADD_INITIALIZER(schema, first_health);
    CADRE_ADD_INITIALIZER(schema, first_skill);
    CADRE_ADD_GLOBAL(schema, Clock, .initial = CADRE_VALUE(Clock, .dt = 0.5f));
    return make_world(schema, 1, NULL);
}

static void create_takes_every_kind(void)
{
    cadre_world *world = make();
    const UnitRef bare = CADRE_CREATE(world, Unit);
    CHECK_EQ(*CADRE_GET(world, Unit, health, bare), 100);
    CHECK(!CADRE_GET(world, Unit, armor, bare) && !CADRE_HAS(world, Unit, asleep, bare));

    const uint32_t keys[] = {4, 9};
    const int amounts[] = {40, 90};
    const UnitRef full = CADRE_CREATE(world, Unit, .position = {1, 2}, .armor = CADRE_SOME(7),
        .target = CADRE_SOME(bare), .handle = {0}, .asleep = true, .goods = {keys, amounts, 2});
    CHECK(CADRE_GET(world, Unit, position, full)->y == 2);
    CHECK_EQ(*CADRE_GET(world, Unit, health, full), 8);
    CHECK_EQ(CADRE_GET(world, Unit, target, full)->slot, bare.slot);
    CHECK(CADRE_HAS(world, Unit, asleep, full) && !CADRE_HAS(world, Unit, handle, full));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 9, full), 90);

    const UnitRef zero = CADRE_CREATE(world, Unit, .health = CADRE_SOME(0));
    CHECK_EQ(*CADRE_GET(world, Unit, health, zero), 0);

    CHECK_OK(CADRE_SET(world, Unit, mana, full, 2.5f));
    CHECK_OK(CADRE_ADD(world, Unit, cursed, full));
    const UnitRef twin = CADRE_CLONE(world, Unit, full);
    CHECK(*CADRE_GET(world, Unit, mana, twin) == 2.5f && CADRE_HAS(world, Unit, cursed, twin));
    CHECK(CADRE_GET_GLOBAL(world, Clock)->dt == 0.5f);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void create_many_takes_arrays(void)
{
    cadre_world *world = make();
    const Vec2 positions[] = {{1, 0}, {2, 0}, {3, 0}};
    const bool asleep[] = {false, true, false};
    UnitRef refs[3];
    CHECK_OK(CADRE_RESERVE(world, Unit, 1500));
    CHECK(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Unit)).capacity >= 1500);
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 3, refs, .position = positions, .asleep = asleep));
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 2, NULL));
    CHECK_EQ(CADRE_COUNT(world, Unit), 5);
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(*CADRE_GET(world, Unit, health, refs[i]), 101 + i);
        CHECK_EQ(CADRE_HAS(world, Unit, asleep, refs[i]), asleep[i]);
    }
    CHECK_EQ(CADRE_CREATE_MANY(world, Unit, 1996, NULL), CADRE_ERROR_LIMIT);
    CHECK_OK(CADRE_DELETE_ALL(world, Unit));
    CHECK_EQ(CADRE_COUNT(world, Unit), 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void isotopes_take_a_key(void)
{
    cadre_world *world = make();
    const UnitRef unit = CADRE_CREATE(world, Unit);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, goods, 5, unit, 50));
    CHECK_OK(CADRE_ADD_ISOTOPE(world, Unit, goods, 6, unit));
    *CADRE_EDIT_ISOTOPE(world, Unit, goods, 5, unit) += 1;
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, goods, 5, unit), 51);
    CHECK_OK(CADRE_REMOVE_ISOTOPE(world, Unit, goods, 5, unit));
    CHECK(!CADRE_HAS_ISOTOPE(world, Unit, goods, 5, unit));
    CHECK(CADRE_HAS_ISOTOPE(world, Unit, goods, 6, unit));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, skill, 77, unit), 3);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void deleting_shows_until_the_flush(void)
{
    cadre_world *world = make();
    const UnitRef unit = CADRE_CREATE(world, Unit, .handle = CADRE_SOME(1));
    const UnitWeak weak = CADRE_WEAK(world, Unit, unit);
    CHECK_EQ(CADRE_UPGRADE(world, Unit, weak).slot, CADRE_SLOT_OF(Unit, unit));
    CHECK(CADRE_ALIVE(world, Unit, unit) && !CADRE_HAS(world, Unit, deleting, unit));
    CHECK_OK(CADRE_DELETE(world, Unit, unit));
    CHECK_OK(cadre_flush(world));
    CHECK(!CADRE_ALIVE(world, Unit, unit) && CADRE_HAS(world, Unit, deleting, unit));
    CHECK_EQ(CADRE_UPGRADE(world, Unit, weak).slot, 0);
    CHECK_OK(CADRE_REMOVE(world, Unit, handle, unit));
    CHECK_OK(cadre_flush(world));
    CHECK(!CADRE_GET(world, Unit, position, unit));
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "typed/test_entities.c");
    cadre_world_destroy(world);
}

/* The live neighbour's writes open the inlined path for the whole block. */
static void inlined_writes_refuse_dead_references(void)
{
    cadre_world *world = make();
    const UnitRef live = CADRE_CREATE(world, Unit), freed = CADRE_CREATE(world, Unit);
    CHECK_OK(CADRE_DELETE(world, Unit, freed));
    CHECK_OK(cadre_flush(world));
    const UnitRef bad[] = {{0}, freed, {3}, {100000}, {UINT32_MAX}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK_OK(CADRE_SET(world, Unit, health, live, 1));
        CHECK_OK(CADRE_SET(world, Unit, armor, live, 1));
        CHECK_OK(CADRE_ADD(world, Unit, asleep, live));
        CHECK_EQ(CADRE_SET(world, Unit, health, bad[i], 2), CADRE_ERROR_REFERENCE);
        CHECK_EQ(CADRE_SET(world, Unit, armor, bad[i], 2), CADRE_ERROR_REFERENCE);
        CHECK_EQ(CADRE_ADD(world, Unit, asleep, bad[i]), CADRE_ERROR_REFERENCE);
        CHECK_EQ(CADRE_REMOVE(world, Unit, armor, bad[i]), CADRE_ERROR_REFERENCE);
        CHECK(!CADRE_EDIT(world, Unit, health, bad[i]) && !CADRE_GET(world, Unit, health, bad[i]));
        CHECK(!CADRE_HAS(world, Unit, health, bad[i]));
        CHECK_VALID(world);
    }
    cadre_world_destroy(world);
}

/* One world is driven by macros and one by functions. Queries and revisions move their clocks. */
static void inlined_writes_equal_the_function_api(void)
{
    enum {
        COUNT = 1200
    };
    cadre_world *typed = make(), *plain = make();
    CHECK_OK(CADRE_CREATE_MANY(typed, Unit, COUNT, NULL));
    CHECK_OK(CADRE_CREATE_MANY(plain, Unit, COUNT, NULL));
    const cadre_component armor = CADRE_COMPONENT_OF(plain, Unit, armor);
    const cadre_component health = CADRE_COMPONENT_OF(plain, Unit, health);
    const cadre_component asleep = CADRE_COMPONENT_OF(plain, Unit, asleep);
    rng random = {1};
    for (int step = 0; step < 6000; step++) {
        const UnitRef unit = {1 + rng_below(&random, COUNT)};
        switch (rng_below(&random, 6)) {
        case 0:
            CHECK_OK(CADRE_SET(typed, Unit, armor, unit, step));
            CHECK_OK(cadre_set(plain, armor, 0, unit.slot, &step));
            break;
        case 1:
            CHECK_OK(CADRE_REMOVE(typed, Unit, armor, unit));
            CHECK_OK(cadre_remove(plain, armor, 0, unit.slot));
            break;
        case 2:
            CHECK_OK(CADRE_ADD(typed, Unit, asleep, unit));
            CHECK_OK(cadre_add(plain, asleep, 0, unit.slot));
            break;
        case 3:
            CHECK_OK(CADRE_REMOVE(typed, Unit, asleep, unit));
            CHECK_OK(cadre_remove(plain, asleep, 0, unit.slot));
            break;
        case 4:
            *CADRE_EDIT(typed, Unit, health, unit) = step;
            CHECK_OK(cadre_set(plain, health, 0, unit.slot, &step));
            break;
        default:
            CHECK_EQ(!CADRE_EDIT(typed, Unit, armor, unit), !cadre_get(plain, armor, 0, unit.slot));
        }
        if (step % 40 == 0)
            CHECK(CADRE_QUERY(typed, Unit, CADRE_WITH(armor), CADRE_WITHOUT(asleep)).count ==
                  CADRE_QUERY(plain, Unit, CADRE_WITH(armor), CADRE_WITHOUT(asleep)).count);
    }
    CHECK(cadre_hash(typed) == cadre_hash(plain));
    CHECK_VALID(typed);
    cadre_world_destroy(typed);
    cadre_world_destroy(plain);
}

static void unknown_names_are_reported(void)
{
    cadre_world *world = make();
    const AbsentRef absent = {1};
    CHECK_EQ(CADRE_CREATE(world, Absent, .value = 1).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Absent");
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "typed/test_entities.c");
    CHECK_EQ(CADRE_CREATE_MANY(world, Absent, 1, NULL), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(CADRE_SET(world, Absent, value, absent, 1), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(CADRE_DELETE(world, Absent, absent), CADRE_ERROR_UNKNOWN);
    CHECK(!CADRE_GET(world, Absent, value, absent) && !CADRE_GET_GLOBAL(world, Vec2));
    cadre_world_destroy(world);

    cadre_world *none = NULL;
    CHECK_EQ(CADRE_CREATE(none, Absent).slot, 0);
    CHECK_EQ(CADRE_SET(none, Absent, value, absent, 1), CADRE_ERROR_ARGUMENT);
    CHECK(!CADRE_GET(none, Absent, value, absent));
}

CADRE_SYSTEM(spawn, CADRE_COMMANDS(Unit, units))
{
    CADRE_CREATE(units, Unit, .position = {5, 6}, .health = CADRE_SOME(1));
}

/* A host that declares Unit backwards, and if `clash` is set its `armor` as a float. */
static cadre_world *make_foreign(bool clash)
{
    cadre_world *model = make();
    cadre_component_desc components[8];
    const cadre_component_desc *backwards[8];
    for (uint32_t i = 0; i < 8; i++) {
        components[i] = *cadre_component_describe(model,
            cadre_component_at(model, CADRE_ARCHETYPE_OF(model, Unit), i));
        if (clash && strcmp(components[i].name, "armor") == 0)
            components[i].type = CADRE_TYPE(float);
        if (strcmp(components[i].name, "health") == 0 && clash)
            components[i].kind = CADRE_COMPONENT_REQUIRED;
        backwards[7 - i] = &components[i];
    }
    const cadre_archetype_desc desc = {"Unit", backwards, 8};
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &desc, NULL));
    cadre_world_destroy(model);
    if (!clash) {
        CADRE_ADD_INITIALIZER(schema, first_health);
        CADRE_ADD_SYSTEM(schema, spawn);
    }
    return make_world(schema, 1, NULL);
}

static void another_order_is_matched_by_name(void)
{
    cadre_world *world = make_foreign(false);
    const Vec2 position = {3, 4};
    UnitRef units[3] = {
        CADRE_CREATE(world, Unit, .position = {1, 2}, .armor = CADRE_SOME(9)), {0}, {3}};
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 1, &units[1], .position = &position));
    CHECK_OK(cadre_tick(world));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(CADRE_GET(world, Unit, position, units[i])->y, 2 * i + 2);
    CHECK_EQ(*CADRE_GET(world, Unit, armor, units[0]), 9);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void another_layout_is_refused(void)
{
    cadre_world *world = make_foreign(true);
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "health");
    const UnitRef unit = {cadre_create(world, CADRE_ARCHETYPE_OF(world, Unit), NULL)};
    CHECK(CADRE_GET(world, Unit, position, unit));
    CHECK_EQ(CADRE_SET(world, Unit, armor, unit, 1), CADRE_ERROR_LAYOUT);
    CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "armor");
    cadre_world_destroy(world);
}

static int evaluations;

static void count_evaluation(void)
{
    evaluations++;
}

#define ONCE(argument) (count_evaluation(), argument)

static void arguments_are_evaluated_once(void)
{
    cadre_world *world = make();
    UnitRef unit = CADRE_CREATE(ONCE(world), Unit, .armor = CADRE_SOME(ONCE(1)));
    CHECK_EQ(evaluations, 2);
    CHECK_OK(CADRE_SET_ISOTOPE(ONCE(world), Unit, goods, ONCE(1U), ONCE(unit), ONCE(2)));
    CHECK_EQ(evaluations, 6);
    CHECK(CADRE_GET(ONCE(world), Unit, armor, ONCE(unit)));
    CHECK_OK(CADRE_REMOVE(ONCE(world), Unit, armor, ONCE(unit)));
    CHECK_EQ(evaluations, 10);
    CHECK(CADRE_UPGRADE(ONCE(world), Unit, CADRE_WEAK(ONCE(world), Unit, ONCE(unit))).slot);
    CHECK_OK(CADRE_CREATE_MANY(ONCE(world), Unit, ONCE(1U), ONCE(&unit)));
    CHECK_OK(CADRE_DELETE(ONCE(world), Unit, CADRE_CLONE(ONCE(world), Unit, ONCE(unit))));
    CHECK_EQ(evaluations, 19);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(create_takes_every_kind);
    RUN(create_many_takes_arrays);
    RUN(isotopes_take_a_key);
    RUN(deleting_shows_until_the_flush);
    RUN(inlined_writes_refuse_dead_references);
    RUN(inlined_writes_equal_the_function_api);
    RUN(unknown_names_are_reported);
    RUN(another_order_is_matched_by_name);
    RUN(another_layout_is_refused);
    RUN(arguments_are_evaluated_once);
    return 0;
}
