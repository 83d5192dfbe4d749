/* Loading into a schema other than the one that saved. Two versions of a program cannot share
 * names in one file, so archetypes here are made through the function API. */
#include "check.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

/* Adds an archetype of the components, which are cadre_component_descs. */
#define ADD(schema, name, alias, ...)                                         \
    add_archetype(schema, name, alias, (cadre_component_desc[]){__VA_ARGS__}, \
        COUNT(((cadre_component_desc[]){__VA_ARGS__})))

/* A world of the one archetype Unit. */
#define UNITS(...) make_world(ADD(cadre_schema_create(), "Unit", NULL, __VA_ARGS__), 1, NULL)

static cadre_schema *add_archetype(cadre_schema *schema, const char *name, const char *alias,
    const cadre_component_desc *components, uint32_t count)
{
    const cadre_component_desc *pointers[8];
    for (uint32_t i = 0; i < count; i++)
        pointers[i] = &components[i];
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){name, pointers, count},
        &(cadre_archetype_options){.alias = alias});
    return schema;
}

static cadre_type renamed(const cadre_type *type, const char *name)
{
    cadre_type copy = *type;
    copy.name = name;
    return copy;
}

static cadre_component part(cadre_world *world, const char *name)
{
    return cadre_component_find(world, cadre_archetype_at(world, 0), name);
}

/* Creates an entity of the first archetype, and gives its first component. */
static uint32_t create(cadre_world *world, const void *value)
{
    const uint32_t slot = cadre_create(world, cadre_archetype_at(world, 0),
        &(cadre_row){.values = &value, .count = 1});
    CHECK(slot != 0);
    return slot;
}

static const void *get(cadre_world *world, const char *name, uint32_t key, uint32_t slot)
{
    return cadre_get(world, part(world, name), key, slot);
}

#define GET(T, world, name, slot) (*(const T *)get(world, name, 0, slot))

/* The last load's differences, each as a letter for its kind and its path: "+Unit.armor ". */
static char report[2048];

static bool note(void *context, const cadre_difference *difference)
{
    const size_t length = strlen(report);
    CHECK_CONTAINS(difference->message, difference->path);
    (void)snprintf(report + length, sizeof report - length, "%c%s ", "?+-NOW#KC"[difference->kind],
        difference -> path);
    return !context || difference->kind != *(cadre_difference_kind *)context;
}

#define CHECK_REPORT(wanted) \
    (CHECK_CONTAINS(report, wanted), CHECK_EQ(strlen(report), strlen(wanted)))

/* Saves one world and loads it into another. A failure must leave that as it was. */
static cadre_status carry_with(cadre_world *from, cadre_world *to, cadre_load_options options)
{
    static unsigned char bytes[16384];
    size_t size;
    CHECK_OK(cadre_save_memory(from, bytes, sizeof bytes, &size));
    report[0] = '\0';
    options.report = note;
    const uint64_t hash = cadre_hash(to);
    const cadre_status status = cadre_load_memory(to, bytes, size, &options);
    CHECK(status == CADRE_OK || cadre_hash(to) == hash);
    CHECK_VALID(to);
    return status;
}

static cadre_status carry(cadre_world *from, cadre_world *to)
{
    return carry_with(from, to, (cadre_load_options){0});
}

static void check_refusal(cadre_world *from, cadre_world *to, const char *message)
{
    CHECK_EQ(carry(from, to), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(to, CADRE_ERROR_INCOMPATIBLE, message);
    cadre_world_destroy(to);
}

static void finish(cadre_world *a, cadre_world *b)
{
    cadre_world_destroy(a);
    cadre_world_destroy(b);
}

CADRE_STRUCT(Bare, CADRE_FIELD(int32_t, hp));
CADRE_STRUCT(Armored, CADRE_FIELD(int32_t, armor), CADRE_FIELD(int32_t, hp));

static void added_and_removed_field(void)
{
    const cadre_type before = renamed(CADRE_TYPE(Bare), "Stats");
    const cadre_type after = renamed(CADRE_TYPE(Armored), "Stats");
    cadre_world *const old = UNITS({.name = "stats", .type = &before});
    cadre_world *const world = UNITS({.name = "stats", .type = &after});
    create(old, &(Bare){80});
    create(world, &(Armored){5, 6});
    CHECK_OK(carry(old, world));
    CHECK_REPORT("+Unit.stats.armor ");
    CHECK(GET(Armored, world, "stats", 1).hp == 80 && GET(Armored, world, "stats", 1).armor == 0);

    create(world, &(Armored){5, 6});
    cadre_difference_kind unwanted = CADRE_DIFFERENCE_REMOVED;
    CHECK_EQ(carry_with(world, old, (cadre_load_options){.report_context = &unwanted}),
        CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(old, CADRE_ERROR_INCOMPATIBLE, "Unit.stats.armor is a saved field");
    CHECK_OK(carry(world, old));
    CHECK_REPORT("-Unit.stats.armor ");
    CHECK_EQ(GET(Bare, old, "stats", 2).hp, 6);
    finish(old, world);
}

CADRE_OWNED_LIST(Bares, Bare);
CADRE_OWNED_LIST(Armoreds, Armored);
CADRE_STRUCT(PackV1, CADRE_FIELD(cadre_string, gone), CADRE_FIELD(int8_t, a), CADRE_FIELD(float, b),
    CADRE_ARRAY(char, code, 3), CADRE_FIELD(Bares, squad), CADRE_ARRAY(uint8_t, slots, 2),
    CADRE_FIELD(cadre_string, title));
CADRE_STRUCT(PackV2, CADRE_FIELD(cadre_string, label, .alias = "caption, title"),
    CADRE_FIELD(int8_t, a), CADRE_FIELD(int8_t, b, .alias = "a"),
    CADRE_FIELD(double, c, .alias = "b"), CADRE_ARRAY(char, code, 8), CADRE_FIELD(Armoreds, squad),
    CADRE_ARRAY(int16_t, slots, 3));

static PackV1 make_pack(void)
{
    PackV1 pack = {.a = -3, .b = 0.1f, .code = {'x', 'y', 'z'}, .slots = {255, 7}};
    CHECK_OK(cadre_string_set(&pack.gone, "forgotten"));
    CHECK_OK(cadre_string_set(&pack.title, "captain"));
    CHECK_OK(CADRE_PUSH(Bares, &pack.squad, (Bare){1}));
    CHECK_OK(CADRE_PUSH(Bares, &pack.squad, (Bare){2}));
    return pack;
}

static void many_changes_at_once(void)
{
    cadre_world *const old = UNITS({.name = "pack", .type = CADRE_TYPE(PackV1)});
    for (int i = 0; i < 2; i++) {
        const PackV1 pack = make_pack();
        create(old, &pack);
    }
    cadre_world *const world = UNITS({.name = "pack", .type = CADRE_TYPE(PackV2)});
    CHECK_OK(carry(old, world));
    CHECK_REPORT("NUnit.pack.label +Unit.pack.a NUnit.pack.b NUnit.pack.c -Unit.pack.gone "
                 "OUnit.pack "
                 "WUnit.pack.c WUnit.pack.code +Unit.pack.squad.armor NUnit.pack.squad "
                 "WUnit.pack.slots WUnit.pack.slots NUnit.pack ");
    const PackV2 *const pack = get(world, "pack", 0, 2);
    CHECK(strcmp(pack->label.text, "captain") == 0 && strcmp(pack->code, "xyz") == 0);
    CHECK(pack->a == 0 && pack->b == -3 && pack->c == (double)0.1f);
    CHECK(pack->squad.count == 2 && pack->squad.items[1].hp == 2 &&
          pack->squad.items[1].armor == 0);
    CHECK(pack->slots[0] == 255 && pack->slots[1] == 7 && pack->slots[2] == 0);

    /* Once saved under the new names, the aliases have nothing to take. */
    const uint64_t hash = cadre_hash(world);
    CHECK_OK(carry(world, world));
    CHECK_REPORT("");
    CHECK(cadre_hash(world) == hash);
    finish(old, world);
}

CADRE_STRUCT(SquadV1, CADRE_FIELD(int8_t, gone), CADRE_ARRAY(Armored, members, 2),
    CADRE_FIELD(int16_t, size));
CADRE_STRUCT(SquadV2, CADRE_FIELD(int16_t, size), CADRE_FIELD(double, fresh),
    CADRE_ARRAY(Bare, members, 3));

/* Changes that only move bytes take a faster way, by words of 64 slots. */
static void plain_changes_to_many_entities(void)
{
    cadre_world *const old =
        UNITS({.name = "squad", .type = CADRE_TYPE(SquadV1), .kind = CADRE_COMPONENT_OPTIONAL});
    for (int16_t i = 1; i < 200; i++)
        create(old, i > 130 && i % 3 == 0 ? NULL : &(SquadV1){7, {{8, i * 2}, {9, i * 3}}, i});
    test_heap heap = {0};
    cadre_world *const world = make_world(ADD(cadre_schema_create(), "Unit", NULL,
                                              {.name = "squad", .type = CADRE_TYPE(SquadV2)}),
        1, &heap);
    CHECK_OK(carry(old, world));
    for (uint32_t slot = 1; slot < 200; slot++) {
        const SquadV2 squad = GET(SquadV2, world, "squad", slot);
        const int32_t i = slot > 130 && slot % 3 == 0 ? 0 : (int32_t)slot;
        CHECK(squad.size == i && squad.members[0].hp == i * 2 && squad.members[1].hp == i * 3);
        CHECK(squad.fresh == 0 && squad.members[2].hp == 0);
    }
    finish(old, world);
}

typedef union number {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} number;

static double read_number(uint32_t type, const void *value, size_t size)
{
    number n = {.u64 = 0};
    memcpy(&n, value, size);
    const double readings[] = {
        n.i8, n.i16, n.i32, (double)n.i64, n.u8, n.u16, n.u32, (double)n.u64, n.f32, n.f64};
    return readings[type];
}

static void every_pair_of_numbers(void)
{
    static const char *const names[] = {"int8_t", "int16_t", "int32_t", "int64_t", "uint8_t",
        "uint16_t", "uint32_t", "uint64_t", "float", "double", "bool", "char"};
    static const char *const loads_as[] = {"yyyy....yy..", ".yyy....yy..", "..yy.....y..",
        "...y........", ".yyyyyyyyy..", "..yy.yyyyy..", "...y..yy.y..", ".......y....",
        "........yy..", ".........y..", "..........y.", "...........y"};
    const number extremes[] = {{.i8 = INT8_MIN}, {.i16 = INT16_MIN}, {.i32 = INT32_MIN + 1},
        {.i64 = INT64_MIN}, {.u8 = UINT8_MAX}, {.u16 = UINT16_MAX}, {.u32 = UINT32_MAX},
        {.u64 = UINT64_MAX}, {.f32 = -1e-40f}, {.f64 = 1e300}, {.u8 = 1}, {.u8 = 'x'}};
    for (uint32_t from = 0; from < COUNT(names); from++) {
        const cadre_type *const before = cadre_builtin_type(names[from]);
        cadre_world *const old = UNITS({.name = "n", .type = before});
        create(old, &extremes[from]);
        for (uint32_t to = 0; to < COUNT(names); to++) {
            const cadre_type *const after = cadre_builtin_type(names[to]);
            cadre_world *const world = UNITS({.name = "n", .type = after});
            if (loads_as[from][to] != 'y') {
                check_refusal(old, world, "Unit.n was saved as");
                continue;
            }
            CHECK_OK(carry(old, world));
            CHECK_REPORT(from == to ? "" : "WUnit.n ");
            CHECK(to >= 10 || read_number(to, get(world, "n", 0, 1), after->size) ==
                                  read_number(from, &extremes[from], before->size));
            cadre_world_destroy(world);
        }
        cadre_world_destroy(old);
    }
}

#define ENUM_WORLD(bytes, ...)                                \
    UNITS({.name = "mood",                                    \
        .type = &(cadre_type){.name = "Mood",                 \
            .kind = CADRE_TYPE_ENUM,                          \
            .size = bytes,                                    \
            .alignment = 1,                                   \
            .enumerators = (cadre_enumerator[]){__VA_ARGS__}, \
            .enumerator_count = COUNT(((cadre_enumerator[]){__VA_ARGS__}))}})

static void enums_follow_their_names(void)
{
    cadre_world *const old = ENUM_WORLD(1, {"SAD", 1}, {"GLAD", 2}, {"MAD", 128});
    create(old, &(uint8_t){1});
    create(old, &(uint8_t){128});
    create(old, &(uint8_t){0});
    cadre_world *world = ENUM_WORLD(4, {"MAD", -1}, {"BAD", 1}, {"SAD", 2});
    CHECK_OK(carry(old, world));
    CHECK_REPORT("+Unit.mood.BAD -Unit.mood.GLAD #Unit.mood WUnit.mood ");
    CHECK(GET(int32_t, world, "mood", 1) == 2 && GET(int32_t, world, "mood", 2) == -1);
    CHECK_EQ(GET(int32_t, world, "mood", 3), 0);
    cadre_world_destroy(world);

    check_refusal(old, ENUM_WORLD(1, {"SAD", 1}, {"ANGRY", 128}),
        "Unit.mood holds the enumerator MAD");
    check_refusal(old, ENUM_WORLD(1, {"SAD", 0}, {"MAD", 1}),
        "Unit.mood holds 0, which has no name");

    /* Flags stand while the names keep their values. */
    create(old, &(uint8_t){128 + 2});
    world = ENUM_WORLD(2, {"SAD", 1}, {"GLAD", 2}, {"MAD", 128}, {"BAD", 256});
    CHECK_OK(carry(old, world));
    CHECK_EQ(GET(uint16_t, world, "mood", 4), 130);
    check_refusal(old, ENUM_WORLD(1, {"SAD", 1}, {"GLAD", 4}, {"MAD", 128}), "holds 130");
    cadre_world_destroy(world);
    world = ENUM_WORLD(2, {"SAD", 1});
    create(world, &(uint16_t){257});
    check_refusal(world, ENUM_WORLD(1, {"SAD", 1}), "holds 257");
    finish(old, world);
}

CADRE_STRUCT(Triple, CADRE_ARRAY(float, v, 3));
CADRE_STRUCT(Couple, CADRE_ARRAY(float, v, 2));
typedef uint32_t Token;
CADRE_OPAQUE(Token);
CADRE_REFS(Unit, Town, Hero);

static void refusals_name_the_place(void)
{
    cadre_world *old = UNITS({.name = "x", .type = CADRE_TYPE(Triple)});
    check_refusal(old, UNITS({.name = "x", .type = CADRE_TYPE(Couple)}),
        "Unit.x.v was saved with 3");
    check_refusal(old, UNITS({.name = "x", .type = CADRE_TYPE(Bare)}),
        "Unit.x was saved as Triple");
    check_refusal(old, UNITS({.name = "x", .type = CADRE_TYPE(float)}), "cannot become float");
    check_refusal(old, UNITS({.name = "x", .kind = CADRE_COMPONENT_TAG}),
        "Unit.x was saved with the kind");
    check_refusal(old,
        UNITS({.name = "x", .type = CADRE_TYPE(Triple), .kind = CADRE_COMPONENT_ISOTOPE}),
        "cannot become 'isotope'");
    cadre_world_destroy(old);

    old = UNITS({.name = "x", .type = CADRE_TYPE(Token)});
    cadre_type other = renamed(CADRE_TYPE(Token), "Coin");
    check_refusal(old, UNITS({.name = "x", .type = &other}), "Unit.x was saved as Token");
    other.alias = "Token";
    cadre_world *const world = UNITS({.name = "x", .type = &other});
    CHECK_OK(carry(old, world));
    other.size = 8;
    check_refusal(old, UNITS({.name = "x", .type = &other}), "Unit.x was saved as Token");

    create(old, NULL);
    create(old, NULL);
    cadre_schema *const schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){.name = "Unit"},
        &(cadre_archetype_options){.max_slots = 1});
    check_refusal(old, make_world(schema, 1, NULL), "Unit was saved with 2 slots");
    finish(old, world);
}

static void references_keep_their_targets(void)
{
    cadre_world *const old =
        UNITS({.name = "boss", .type = CADRE_TYPE(UnitRef), .on_delete = CADRE_CLEAR});
    create(old, NULL);
    create(old, &(UnitRef){1});

    cadre_schema *schema = cadre_schema_create();
    ADD(schema, "Hero", "Unit",
        {.name = "boss", .type = CADRE_TYPE(HeroRef), .on_delete = CADRE_CLEAR});
    ADD(schema, "Unit", NULL, {.name = "n", .type = CADRE_TYPE(float)});
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(carry(old, world));
    CHECK_REPORT("NHero +Unit ");
    CHECK_EQ(GET(HeroRef, world, "boss", 2).slot, 1);

    /* The name Unit now stands for another archetype. */
    schema = cadre_schema_create();
    ADD(schema, "Hero", "Unit",
        {.name = "boss", .type = CADRE_TYPE(UnitRef), .on_delete = CADRE_CLEAR});
    ADD(schema, "Unit", NULL, {.name = "n", .type = CADRE_TYPE(float)});
    check_refusal(old, make_world(schema, 1, NULL),
        "Hero.boss referred to the saved archetype Unit");

    check_refusal(old, UNITS({.name = "boss", .type = CADRE_TYPE(UnitWeak)}),
        "Unit.boss was saved as");
    check_refusal(old, UNITS({.name = "boss", .type = CADRE_TYPE(uint32_t)}),
        "Unit.boss was saved as");
    check_refusal(old, UNITS({.name = "boss", .type = CADRE_TYPE(UnitRef)}),
        "Unit.boss may not be null");
    check_refusal(old, UNITS({.name = "mate", .type = CADRE_TYPE(UnitRef)}),
        "Unit.mate may not be null");
    finish(old, world);
}

static void plus_one(void *context, void *const *values)
{
    (void)context;
    *(int32_t *)values[0] = values[1] ? *(const int32_t *)values[1] + 1 : -1;
}

static void add_plus_one(cadre_schema *schema, const char *computed, const char *read)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_WRITE, .component = computed},
        {.kind = CADRE_TERM_MAYBE_READ, .component = read}};
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){computed, "Unit", terms, 2, plus_one, NULL});
}

static void components_change(void)
{
    const cadre_type *const i32 = CADRE_TYPE(int32_t);
    cadre_schema *schema = cadre_schema_create();
    ADD(schema, "Unit", NULL, {.name = "hp", .type = i32, .kind = CADRE_COMPONENT_OPTIONAL},
        {.name = "mana", .type = i32, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true},
        {.name = "age", .type = i32}, {.name = "gone", .type = CADRE_TYPE(cadre_string)});
    ADD(schema, "Town", NULL, {.name = "n", .type = i32});
    cadre_world *const old = make_world(schema, 1, NULL);
    create(old, &(int32_t){50});
    create(old, NULL);
    CHECK_OK(cadre_set(old, part(old, "mana"), 0, 2, &(int32_t){9}));
    CHECK_OK(cadre_set(old, part(old, "age"), 0, 2, &(int32_t){33}));

    schema = cadre_schema_create();
    ADD(schema, "Unit", NULL, {.name = "rank", .type = i32, .kind = CADRE_COMPONENT_COMPUTED},
        {.name = "mana", .type = i32, .kind = CADRE_COMPONENT_COMPUTED},
        {.name = "health",
            .type = i32,
            .kind = CADRE_COMPONENT_OPTIONAL,
            .sparse = true,
            .alias = "hp"},
        {.name = "age", .type = i32, .kind = CADRE_COMPONENT_OPTIONAL},
        {.name = "name", .type = CADRE_TYPE(cadre_string)},
        {.name = "new", .kind = CADRE_COMPONENT_TAG});
    add_plus_one(schema, "rank", "mana");
    add_plus_one(schema, "mana", "health");
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(carry(old, world));
    CHECK_REPORT("-Town +Unit.rank NUnit.health +Unit.name +Unit.new -Unit.gone OUnit KUnit.mana "
                 "KUnit.age ");
    CHECK(GET(int32_t, world, "health", 1) == 50 && !get(world, "health", 0, 2));
    CHECK(GET(int32_t, world, "mana", 1) == 51 && GET(int32_t, world, "mana", 2) == 9);
    CHECK(GET(int32_t, world, "rank", 1) == 52 && GET(int32_t, world, "rank", 2) == 10);
    CHECK_EQ(GET(int32_t, world, "age", 2), 33);
    CHECK(GET(cadre_string, world, "name", 2).length == 0 && !get(world, "new", 0, 1));
    finish(old, world);
}

static cadre_world *stock_world(cadre_component_kind kind, bool sparse)
{
    return UNITS({.name = "stock", .type = CADRE_TYPE(int32_t), .kind = kind, .sparse = sparse});
}

static void give(cadre_world *world, uint32_t key, const char *name, int32_t amount)
{
    if (name)
        CHECK_OK(cadre_key_set_name(world, part(world, "stock"), key, name));
    if (amount != 0)
        CHECK_OK(cadre_set(world, part(world, "stock"), key, 1, &amount));
}

static int32_t stock_of(cadre_world *world, const char *name, uint32_t wanted_key)
{
    uint32_t key = wanted_key;
    CHECK(!name || cadre_key_find(world, part(world, "stock"), name, &key));
    CHECK_EQ(key, wanted_key);
    const int32_t *const amount = get(world, "stock", key, 1);
    return amount ? *amount : -1;
}

static void keys_follow_their_names(void)
{
    cadre_world *const old = stock_world(CADRE_COMPONENT_ISOTOPE, true);
    create(old, NULL);
    create(old, NULL);
    give(old, 0, "iron", 10);
    give(old, 1, "wood", 11);
    give(old, 2, "silk", 12);
    give(old, 3, NULL, 13);
    give(old, 4, "salt", 14);

    for (int with_default = 0; with_default <= 1; with_default++) {
        cadre_world *const world =
            stock_world(with_default ? CADRE_COMPONENT_DEFAULT_ISOTOPE : CADRE_COMPONENT_ISOTOPE,
                false);
        give(world, 0, "wood", 0);
        give(world, 1, "iron", 0);
        give(world, 2, "gold", 0);
        CHECK_OK(carry(old, world));
        CHECK_CONTAINS(report, "#Unit.stock #Unit.stock #Unit.stock ");
        CHECK(stock_of(world, "iron", 1) == 10 && stock_of(world, "wood", 0) == 11);
        CHECK(stock_of(world, "silk", 5) == 12 && stock_of(world, "salt", 4) == 14);
        CHECK_EQ(stock_of(world, NULL, 3), 13);
        CHECK_EQ(stock_of(world, "gold", 2), with_default ? 0 : -1);
        CHECK_EQ(get(world, "stock", 1, 2) != NULL, with_default);
        cadre_world_destroy(world);
    }

    cadre_world *const world = stock_world(CADRE_COMPONENT_ISOTOPE, false);
    give(world, 3, "iron", 0);
    CHECK_EQ(carry(old, world), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "'iron' and for the unnamed key 3");
    CHECK(!cadre_key_name(world, part(world, "stock"), 1));
    finish(old, world);
}

CADRE_STRUCT(Wide, CADRE_FIELD(double, hp), CADRE_FIELD(cadre_string, note),
    CADRE_FIELD(double, mp));
CADRE_STRUCT(Narrow, CADRE_FIELD(int32_t, hp), CADRE_FIELD(cadre_string, note),
    CADRE_FIELD(int32_t, mp));

static bool scale(void *factor, void *to, const void *from)
{
    const double value = *(const double *)from;
    *(int32_t *)to = (int32_t)(value * *(const double *)factor);
    return value >= 0;
}

static bool parse(void *context, void *to, const void *from)
{
    (void)context;
    ((Bare *)to)->hp = (int32_t)strtol(cadre_string_text(&((const Wide *)from)->note), NULL, 10);
    return true;
}

static void create_wide(cadre_world *world, double hp, double mp)
{
    Wide wide = {.hp = hp, .mp = mp};
    CHECK_OK(cadre_string_set(&wide.note, "77"));
    create(world, &wide);
}

static void conversions(void)
{
    cadre_world *const old = UNITS({.name = "x", .type = CADRE_TYPE(Wide)});
    create_wide(old, 1.5, 2.5);
    cadre_world *const world = UNITS({.name = "x", .type = CADRE_TYPE(Narrow)});
    double ten = 10, hundred = 100;
    cadre_conversion list[] = {{CADRE_TYPE(float), CADRE_TYPE(int32_t), scale, NULL, NULL},
        {CADRE_TYPE(double), CADRE_TYPE(int32_t), scale, &ten, "Narrow.hp"},
        {CADRE_TYPE(double), CADRE_TYPE(int32_t), scale, &hundred, "Unit.x.mp"}};
    cadre_load_options options = {.conversions = list, .conversion_count = 2};
    CHECK_EQ(carry_with(old, world, options), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "Unit.x.mp was saved as double");
    options.conversion_count = 3;
    CHECK_OK(carry_with(old, world, options));
    CHECK_REPORT("CUnit.x.hp CUnit.x.mp NUnit.x ");
    CHECK(GET(Narrow, world, "x", 1).hp == 15 && GET(Narrow, world, "x", 1).mp == 250);

    /* A newer save has not the former shape, so the same options leave it alone. */
    CHECK_OK(carry_with(world, world, options));
    CHECK_REPORT("");

    create_wide(old, 1, -1);
    CHECK_EQ(carry_with(old, world, options), CADRE_ERROR_HOOK);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "the conversion of Unit.x.mp");

    cadre_world *const bare = UNITS({.name = "x", .type = CADRE_TYPE(Bare)});
    const cadre_type former = renamed(CADRE_TYPE(Wide), "Bare");
    list[0] = (cadre_conversion){&former, CADRE_TYPE(Bare), parse, NULL, NULL};
    options.conversion_count = 1;
    CHECK_OK(carry_with(old, bare, options));
    CHECK_EQ(GET(Bare, bare, "x", 2).hp, 77);

    CHECK_EQ(carry_with(old, world, options), CADRE_ERROR_UNKNOWN);
    const cadre_type impostor = renamed(CADRE_TYPE(Armored), "Bare");
    list[0].to = &impostor;
    CHECK_EQ(carry_with(old, bare, options), CADRE_ERROR_LAYOUT);
    list[0].convert = NULL;
    CHECK_EQ(carry_with(old, bare, options), CADRE_ERROR_ARGUMENT);
    finish(old, world);
    cadre_world_destroy(bare);
}

CADRE_STRUCT(Rules, CADRE_FIELD(int32_t, hp), CADRE_FIELD(int32_t, armor),
    CADRE_FIELD(cadre_string, motto), CADRE_OPTIONS(.alias = "Bare"));

static void globals_keep_their_initial_fields(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Bare, .initial = CADRE_VALUE(Bare, 4));
    CADRE_ADD_GLOBAL(schema, Triple);
    cadre_world *const old = make_world(schema, 1, NULL);

    Rules rules = {.hp = 1, .armor = 2};
    CHECK_OK(cadre_string_set(&rules.motto, "onward"));
    schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Rules, .initial = {CADRE_TYPE(Rules), &rules});
    CADRE_ADD_GLOBAL(schema, Armored, .initial = CADRE_VALUE(Armored, 8, 9));
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_string_drop(&rules.motto);
    CADRE_GET_GLOBAL(world, Rules)->armor = 100;
    CADRE_GET_GLOBAL(world, Armored)->hp = 100;

    CHECK_OK(carry(old, world));
    CHECK_REPORT("NRules +Armored -Triple +Rules.armor +Rules.motto NRules ");
    const Rules *const loaded = CADRE_GET_GLOBAL(world, Rules);
    CHECK(loaded->hp == 4 && loaded->armor == 2 && strcmp(loaded->motto.text, "onward") == 0);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Armored)->hp, 9);
    finish(old, world);
}

typedef struct sightings {
    uint32_t events, added, changed, removed;
} sightings;

static void watch(const cadre_chunk *chunk)
{
    const cadre_changes *const changes = chunk->args[1];
    *(sightings *)chunk->context = (sightings){((const cadre_events *)chunk->args[0])->count,
        changes->added.count, changes->changed.count, changes->removed.count};
}

static cadre_world *watched_world(const char *archetype, cadre_component_desc component,
    const cadre_type *event, sightings *seen)
{
    cadre_schema *const schema =
        add_archetype(cadre_schema_create(), archetype, "Unit", &component, 1);
    const cadre_term terms[] = {{.kind = CADRE_TERM_RECEIVES, .type = event},
        {.kind = CADRE_TERM_CHANGES, .archetype = archetype, .component = component.name}};
    const cadre_system_desc system = {"watch", NULL, terms, 2, watch, seen};
    cadre_schema_add_event(schema, event);
    cadre_schema_add_system(schema, &system, NULL);
    /* A reader that never runs keeps events in their queue. */
    cadre_schema_add_system(schema, &system,
        &(cadre_system_options){.name = "idle", .disabled = true});
    return make_world(schema, 1, NULL);
}

static void readers_follow_a_renaming(void)
{
    sightings seen;
    cadre_world *const old = watched_world("Unit",
        (cadre_component_desc){.name = "hp", .type = CADRE_TYPE(int16_t), .tracked = true},
        CADRE_TYPE(Bare), &seen);
    for (int16_t i = 0; i < 5; i++)
        create(old, &i);
    CHECK_OK(CADRE_EMIT(old, Bare, (Bare){1}));
    CHECK_OK(cadre_tick(old));
    CHECK_OK(CADRE_EMIT(old, Bare, (Bare){2}));
    CHECK_OK(cadre_set(old, part(old, "hp"), 0, 2, &(int16_t){99}));
    CHECK_OK(cadre_delete(old, cadre_archetype_at(old, 0), 3));
    CHECK_OK(cadre_flush(old));

    cadre_world *const world = watched_world("Hero",
        (cadre_component_desc){
            .name = "health", .type = CADRE_TYPE(int64_t), .tracked = true, .alias = "hp"},
        CADRE_TYPE(Rules), &seen);
    CHECK_OK(carry(old, world));
    CHECK_OK(cadre_tick(world));
    CHECK(seen.events == 1 && seen.added == 0 && seen.changed == 1 && seen.removed == 1);
    finish(old, world);
}

typedef struct diary {
    sightings seen;
    uint32_t runs, asked;
} diary;

static void keep_diary(const cadre_chunk *chunk)
{
    watch(chunk);
    ((diary *)chunk->context)->runs = ++*(uint32_t *)chunk->args[2];
}

static void ask(const cadre_chunk *chunk)
{
    ((diary *)chunk->context)->asked = ++*(uint32_t *)chunk->args[0];
    *chunk->verdict = true;
}

/* Two systems that keep all that a system can, and a third that holds their events back. */
static cadre_world *diary_world(const cadre_system_options names[3], diary diaries[3])
{
    cadre_schema *const schema = ADD(cadre_schema_create(), "Unit", NULL,
        {.name = "hp", .type = CADRE_TYPE(int16_t), .tracked = true});
    const cadre_term terms[] = {{.kind = CADRE_TERM_RECEIVES, .type = CADRE_TYPE(Bare)},
        {.kind = CADRE_TERM_CHANGES, .archetype = "Unit", .component = "hp"},
        {.kind = CADRE_TERM_LOCAL, .type = CADRE_TYPE(uint32_t)}};
    cadre_schema_add_event(schema, CADRE_TYPE(Bare));
    for (int i = 0; i < 3; i++) {
        const cadre_system_desc system = {"diary", NULL, terms, 3, keep_diary, &diaries[i]};
        const cadre_system_desc condition = {"ask", NULL, &terms[2], 1, ask, &diaries[i]};
        cadre_system_options options = names[i];
        options.condition = &condition;
        cadre_schema_add_system(schema, &system, &options);
    }
    return make_world(schema, 1, NULL);
}

static cadre_world *old_diaries(diary diaries[3])
{
    cadre_world *const old = diary_world((cadre_system_options[]){{.name = "a"}, {.name = "b"},
                                             {.name = "c", .disabled = true}},
        diaries);
    for (int16_t i = 0; i < 5; i++)
        create(old, &i);
    CHECK_OK(CADRE_EMIT(old, Bare, (Bare){1}));
    CHECK_OK(cadre_tick(old));
    CHECK_OK(CADRE_EMIT(old, Bare, (Bare){2}));
    CHECK_OK(cadre_set(old, part(old, "hp"), 0, 2, &(int16_t){99}));
    CHECK_OK(cadre_delete(old, cadre_archetype_at(old, 0), 3));
    CHECK_OK(cadre_flush(old));
    return old;
}

static void systems_follow_their_aliases(void)
{
    diary before[3], diaries[3] = {{.runs = 0}};
    cadre_world *const old = old_diaries(before);
    char alias[] = "older, a"; /* the schema must copy it */
    cadre_world *const world =
        diary_world((cadre_system_options[]){{.name = "first", .alias = alias}, {.name = "a"},
                        {.name = "third", .alias = "c"}},
            diaries);
    memset(alias, 0, sizeof alias);
    CHECK_OK(carry(old, world));
    CHECK_CONTAINS(report, "Nfirst +a Nthird -b ");
    CHECK_CONTAINS(report, "Nask@first ");
    CHECK_OK(cadre_tick(world));
    const diary renamed = diaries[0], fresh = diaries[1];
    CHECK(renamed.runs == 2 && renamed.asked == 2 && renamed.seen.events == 1);
    CHECK(renamed.seen.added == 0 && renamed.seen.changed == 1 && renamed.seen.removed == 1);
    /* It has the former name of the first, and none of its state. */
    CHECK(fresh.runs == 1 && fresh.asked == 1 && fresh.seen.events == 2);
    CHECK(fresh.seen.added == 4 && fresh.seen.changed == 0 && fresh.seen.removed == 0);
    CHECK_EQ(diaries[2].runs, 0);
    finish(old, world);
}

static bool add_ten(void *context, void *to, const void *from)
{
    (void)context;
    *(uint32_t *)to = *(const uint32_t *)from + 10;
    return true;
}

/* A reader's place in its queue is a uint32_t too, but not one of the user's. */
static void conversions_spare_cursors(void)
{
    diary diaries[3];
    cadre_world *const world = old_diaries(diaries);
    const cadre_conversion conversion = {
        .from = CADRE_TYPE(uint32_t), .to = CADRE_TYPE(uint32_t), .convert = add_ten};
    CHECK_OK(carry_with(world, world,
        (cadre_load_options){.conversions = &conversion, .conversion_count = 1}));
    CHECK_OK(cadre_tick(world));
    CHECK(diaries[0].runs == 12 && diaries[0].seen.events == 1);
    cadre_world_destroy(world);
}

static void failing_allocations(void)
{
    cadre_world *const old =
        UNITS({.name = "pack", .type = CADRE_TYPE(PackV1), .kind = CADRE_COMPONENT_OPTIONAL});
    for (int i = 0; i < 5; i++) {
        const PackV1 pack = i == 2 ? (PackV1){.a = 0} : make_pack();
        create(old, i == 2 ? NULL : &pack);
    }
    test_heap heap = {0};
    cadre_world *const world = make_world(ADD(cadre_schema_create(), "Unit", NULL,
                                              {.name = "pack", .type = CADRE_TYPE(PackV2)}),
        1, &heap);
    const size_t bytes = heap.bytes;
    unsigned char save[2048];
    size_t size, step = 1;
    CHECK_OK(cadre_save_memory(old, save, sizeof save, &size));
    for (;; step++) {
        heap.fail_at = heap.calls + step;
        const cadre_status status = cadre_load_memory(world, save, size, NULL);
        heap.fail_at = 0;
        if (status == CADRE_OK)
            break;
        CHECK_EQ(status, CADRE_ERROR_MEMORY);
        CHECK_EQ(heap.bytes, bytes);
    }
    CHECK(step > 10 && GET(PackV2, world, "pack", 5).b == -3 &&
          GET(PackV2, world, "pack", 3).b == 0);
    finish(old, world);
    CHECK_EQ(heap.bytes, 0);
}

int main(void)
{
    RUN(added_and_removed_field);
    RUN(many_changes_at_once);
    RUN(plain_changes_to_many_entities);
    RUN(every_pair_of_numbers);
    RUN(enums_follow_their_names);
    RUN(refusals_name_the_place);
    RUN(references_keep_their_targets);
    RUN(components_change);
    RUN(keys_follow_their_names);
    RUN(conversions);
    RUN(globals_keep_their_initial_fields);
    RUN(readers_follow_a_renaming);
    RUN(systems_follow_their_aliases);
    RUN(conversions_spare_cursors);
    RUN(failing_allocations);
    return 0;
}
