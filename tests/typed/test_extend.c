/* Components that must be given, and creation with those of extensions. */
#include "check.h"

static int dropped;

static void drop_token(void *value)
{
    dropped += *(int32_t *)value != 0;
}

CADRE_REFS(Unit, Rock);
CADRE_STRUCT(Token, CADRE_FIELD(int32_t, number), CADRE_OPTIONS(.drop = drop_token));
CADRE_ARCHETYPE(Unit, CADRE_REQUIRED(int32_t, level), CADRE_OPTIONAL(Token, token));
CADRE_ARCHETYPE(Rock, CADRE_REQUIRED(int32_t, age), CADRE_GIVEN(int32_t, weight));
CADRE_EXTENSION(Magic, Unit, CADRE_GIVEN(int32_t, mana), CADRE_OPTIONAL(Token, wand),
    CADRE_TAG(cursed), CADRE_ISOTOPE(int32_t, spells), CADRE_COMPUTED(int32_t, power));
CADRE_EXTENSION(Trade, Unit, CADRE_REQUIRED(int32_t, gold));

CADRE_INITIALIZER(weigh_power, Unit, CADRE_WRITE(power), CADRE_READ(mana), CADRE_READ(level))
{
    *power = *mana * *level;
}

/* What the system creates. */
static enum {
    NOTHING,
    ROCKS,
    MAGE,
    PLAIN_UNIT,
    MERCHANT
} wanted;

CADRE_SYSTEM(make, CADRE_COMMANDS(Unit, units), CADRE_COMMANDS(Rock, rocks))
{
    for (int32_t i = 0; wanted == ROCKS && i < 200; i++)
        CADRE_CREATE(rocks, Rock, .weight = CADRE_SOME_IF(i % 100 < 90, i));
    if (wanted == MAGE)
        CADRE_CREATE(units, Unit, .level = 2,
            CADRE_EXTEND(Magic, .mana = CADRE_SOME(4), .cursed = true,
                .spells = {(uint32_t[]){9}, (int32_t[]){90}, 1}));
    for (int i = 0; wanted == PLAIN_UNIT && i < 3; i++)
        CADRE_CREATE(units, Unit, .level = 1);
    if (wanted == MERCHANT)
        CADRE_CREATE(units, Unit, .token = CADRE_SOME({1}), CADRE_EXTEND(Trade, .gold = 1));
}

/* With `reordered`, the world declares Unit otherwise than this file does. */
static cadre_world *open_world(bool trade, bool reordered)
{
    cadre_schema *const schema = cadre_schema_create();
    const cadre_archetype_desc *const unit = &CADRE_IMPL_OF(archetype, Unit);
    const cadre_component_desc *const swapped[] = {unit->components[1], unit->components[0]};
    cadre_schema_add_archetype(schema,
        reordered ? &(cadre_archetype_desc){"Unit", swapped, 2} : unit, NULL);
    CADRE_ADD_ARCHETYPE(schema, Rock);
    if (trade)
        CADRE_ADD_EXTENSION(schema, Trade);
    CADRE_ADD_EXTENSION(schema, Magic);
    CADRE_ADD_INITIALIZER(schema, weigh_power);
    CADRE_ADD_SYSTEM(schema, make);
    wanted = NOTHING;
    dropped = 0;
    return make_world(schema, 1, NULL);
}

static void test_given_is_refused_by_name(void)
{
    cadre_world *const world = open_world(true, false);
    /* All but the first of these are made in line. */
    for (int32_t i = 1; i <= 600; i++) {
        CHECK_EQ(CADRE_CREATE(world, Rock, .weight = CADRE_SOME(i)).slot, i);
        CHECK_EQ(CADRE_CREATE(world, Rock, .age = 1).slot, 0);
        CHECK_EQ(*CADRE_GET(world, Rock, weight, (RockRef){(uint32_t)i}), i);
    }
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "a new Rock must be given 'weight'");
    CHECK_EQ(CADRE_CREATE_MANY(world, Rock, 2, NULL, .age = (int32_t[]){1, 2}),
        CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_create(world, CADRE_ARCHETYPE_OF(world, Rock), NULL), 0);
    CHECK_EQ(*CADRE_GET(world, Rock, weight, CADRE_CLONE(world, Rock, (RockRef){7})), 7);

    wanted = ROCKS;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "system make: a new Rock must be given 'weight'");
    CHECK_EQ(CADRE_COUNT(world, Rock), 601 + 180);

    CHECK_EQ(CADRE_CREATE(world, Unit, .token = CADRE_SOME({1})).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "a new Unit must be given 'mana'");
    CHECK_EQ(dropped, 1);
    wanted = PLAIN_UNIT;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(CADRE_COUNT(world, Unit), 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void check_extensions(bool reordered)
{
    cadre_world *const world = open_world(true, reordered);
    const UnitRef first = CADRE_CREATE(world, Unit, .level = 3,
        CADRE_EXTEND(Magic, .mana = CADRE_SOME(5), .wand = CADRE_SOME({8}),
            CADRE_EXTEND(Trade, .gold = 70)));
    CHECK_EQ(*CADRE_GET(world, Unit, power, first), 15);
    CHECK_EQ(*CADRE_GET(world, Unit, gold, first), 70);
    CHECK_EQ(CADRE_GET(world, Unit, wand, first)->number, 8);
    CHECK(!CADRE_HAS(world, Unit, cursed, first) && !CADRE_HAS(world, Unit, token, first));

    wanted = MAGE;
    CHECK_OK(cadre_tick(world));
    const UnitRef mage = {2};
    CHECK_EQ(*CADRE_GET(world, Unit, power, mage), 8);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Unit, spells, 9, mage), 90);
    CHECK(CADRE_HAS(world, Unit, cursed, mage) && *CADRE_GET(world, Unit, gold, mage) == 0);

    UnitRef made[2];
    const int32_t numbers[] = {6, 7};
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 2, made, .level = numbers,
        CADRE_EXTEND_MANY(Trade, .gold = numbers, CADRE_EXTEND_MANY(Magic, .mana = numbers))));
    CHECK_EQ(*CADRE_GET(world, Unit, power, made[1]), 49);
    CHECK_EQ(*CADRE_GET(world, Unit, gold, made[0]), 6);
    CHECK_EQ(dropped, 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void test_extensions(void)
{
    check_extensions(false);
    check_extensions(true);
}

static void test_refusals_drop_each_value_once(void)
{
    cadre_world *const world = open_world(false, false);
    CHECK(!CADRE_CREATE(world, Unit, .token = CADRE_SOME({1}),
        CADRE_EXTEND(Magic, .mana = CADRE_SOME(1), .wand = CADRE_SOME({2}), CADRE_EXTEND(Trade)))
               .slot);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "gold");
    CHECK_EQ(dropped, 2);

    CHECK(!CADRE_CREATE(world, Unit,
        CADRE_EXTEND(Magic, .wand = CADRE_SOME({1}), CADRE_EXTEND(Magic, .wand = CADRE_SOME({2}))))
               .slot);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "given 'wand' twice");
    CHECK_EQ(dropped, 4);

    const Token tokens[] = {{1}, {2}};
    CHECK_EQ(CADRE_CREATE_MANY(world, Unit, 2, NULL, CADRE_EXTEND_MANY(Magic, .wand = tokens)),
        CADRE_ERROR_ARGUMENT);
    CHECK_EQ(CADRE_CREATE_MANY(world, Unit, 2, NULL, .token = tokens, CADRE_EXTEND_MANY(Trade)),
        CADRE_ERROR_UNKNOWN);
    CHECK_EQ(dropped, 8);

    wanted = MERCHANT;
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(dropped, 9);
    CHECK_EQ(CADRE_COUNT(world, Unit), 0);
    cadre_world_destroy(world);
}

static cadre_world *rocks_with(const char *name, cadre_component_kind kind)
{
    cadre_schema *const schema = cadre_schema_create();
    const cadre_component_desc weight = {.name = name, .type = CADRE_TYPE(int32_t), .kind = kind};
    const cadre_component_desc *const components[] = {&weight};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Rock", components, 1}, NULL);
    return make_world(schema, 1, NULL);
}

static bool refuse_any(void *context, const cadre_difference *difference)
{
    (void)context, (void)difference;
    return false;
}

/* Saves `given` rocks with a value and `bare` without, and loads them where it is of kind `to`. */
static void check_load(const char *name, cadre_component_kind from, uint32_t given, uint32_t bare,
    cadre_component_kind to, const cadre_load_options *options, const char *refusal)
{
    cadre_world *const saver = rocks_with(name, from), *const loader = rocks_with("weight", to);
    const cadre_row row = {(const void *[]){&(int32_t){5}}, 1, NULL};
    for (uint32_t i = 0; i < given + bare; i++)
        CHECK(cadre_create(saver, cadre_archetype_at(saver, 0), i < given ? &row : NULL));
    unsigned char bytes[1024];
    size_t size;
    CHECK_OK(cadre_save_memory(saver, bytes, sizeof bytes, &size));
    const cadre_status status = cadre_load_memory(loader, bytes, size, options);
    if (refusal)
        CHECK_ERROR(loader, CADRE_ERROR_INCOMPATIBLE, refusal);
    CHECK_EQ(status == CADRE_OK, !refusal);
    CHECK_EQ(cadre_count(loader, cadre_archetype_at(loader, 0)), refusal ? 0 : given);
    cadre_world_destroy(saver);
    cadre_world_destroy(loader);
}

static void test_loading(void)
{
    const cadre_load_options strict = {.report = refuse_any};
    check_load("weight", CADRE_COMPONENT_REQUIRED, 2, 0, CADRE_COMPONENT_GIVEN, &strict, NULL);
    check_load("weight", CADRE_COMPONENT_GIVEN, 2, 0, CADRE_COMPONENT_REQUIRED, &strict, NULL);
    check_load("weight", CADRE_COMPONENT_OPTIONAL, 2, 0, CADRE_COMPONENT_GIVEN, NULL, NULL);
    check_load("weight", CADRE_COMPONENT_OPTIONAL, 2, 1, CADRE_COMPONENT_GIVEN, NULL,
        "Rock.weight must be given, but the save lacks it for 1 of 3 entities");
    check_load("other", CADRE_COMPONENT_REQUIRED, 2, 0, CADRE_COMPONENT_GIVEN, NULL, "2 of 2");
    check_load("other", CADRE_COMPONENT_REQUIRED, 0, 0, CADRE_COMPONENT_GIVEN, NULL, NULL);
}

CADRE_INITIALIZER(guess_weight, Rock, CADRE_WRITE(weight))
{
    *weight = 1;
}

static void test_given_has_no_initializer(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Rock);
    CADRE_ADD_INITIALIZER(schema, guess_weight);
    check_refused(schema, CADRE_ERROR_SCHEMA, "declare it as computed");
}

int main(void)
{
    RUN(test_given_is_refused_by_name);
    RUN(test_extensions);
    RUN(test_refusals_drop_each_value_once);
    RUN(test_loading);
    RUN(test_given_has_no_initializer);
    return 0;
}
