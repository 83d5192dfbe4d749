/* Loading a save after a type has changed. */
#include "two_versions.h"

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
    for (uint32_t from = 0; from < LENGTH(names); from++) {
        const cadre_type *const before = cadre_builtin_type(names[from]);
        cadre_world *const old = UNITS({.name = "n", .type = before});
        create(old, &extremes[from]);
        for (uint32_t to = 0; to < LENGTH(names); to++) {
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
            .enumerator_count = LENGTH(((cadre_enumerator[]){__VA_ARGS__}))}})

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

CADRE_STRUCT(Couple, CADRE_ARRAY(float, v, 2));
typedef uint32_t Token;
CADRE_OPAQUE(Token);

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
    RUN(failing_allocations);
    return 0;
}
