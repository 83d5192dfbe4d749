/* Entities as text: each kind of value, keys, and short buffers. */
#include "check.h"

typedef enum Mood {
    CALM,
    ANGRY
} Mood;

typedef struct Handle {
    uint32_t number;
} Handle;

CADRE_REFS(Unit);
CADRE_ENUM(Mood, CALM, ANGRY);
CADRE_OPAQUE(Handle);
CADRE_OWNED_LIST(Flags, bool);
CADRE_STRUCT(Label, CADRE_ARRAY(char, text, 6));
CADRE_STRUCT(Extremes, CADRE_FIELD(uint64_t, u64), CADRE_FIELD(int64_t, i64),
    CADRE_FIELD(uint32_t, u32), CADRE_FIELD(uint16_t, u16), CADRE_FIELD(uint8_t, u8),
    CADRE_FIELD(int8_t, i8));

CADRE_ARCHETYPE(Unit,
    CADRE_OPTIONAL(bool, awake),
    CADRE_OPTIONAL(Extremes, extremes),
    CADRE_OPTIONAL(char, letter),
    CADRE_OPTIONAL(Label, label),
    CADRE_OPTIONAL(Mood, mood),
    CADRE_OPTIONAL(Flags, flags),
    CADRE_OPTIONAL(Handle, handle),
    CADRE_OPTIONAL(UnitWeak, rival),
    CADRE_ISOTOPE(int32_t, stock),
    CADRE_TAG(elite));

static const UnitRef first = {1};

static cadre_world *one_unit(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_EQ(CADRE_CREATE(world, Unit).slot, first.slot);
    return world;
}

static void check_printed(cadre_world *world, const char *wanted)
{
    char text[256];
    const size_t length =
        cadre_print_entity(world, CADRE_ARCHETYPE_OF(world, Unit), first.slot, text, sizeof text);
    CHECK_CONTAINS(text, wanted);
    CHECK_EQ(strlen(text), strlen(wanted));
    CHECK_EQ(length, strlen(wanted));
}

/* Checks the text of the first unit while this is its only component. */
#define CHECK_PRINTS(world, component, wanted, ...)                      \
    do {                                                                 \
        CHECK_OK(CADRE_SET(world, Unit, component, first, __VA_ARGS__)); \
        check_printed(world, "Unit 1 {" #component ": " wanted "}");     \
        CHECK_OK(CADRE_REMOVE(world, Unit, component, first));           \
    } while (0)

static void each_kind_of_value_has_its_form(void)
{
    cadre_world *const world = one_unit();
    check_printed(world, "Unit 1 {}");
    CHECK_PRINTS(world, awake, "true", true);
    CHECK_PRINTS(world, awake, "false", false);
    CHECK_PRINTS(world, extremes,
        "{u64: 18446744073709551615, i64: -9223372036854775808, u32: 4294967295, u16: 65535, "
        "u8: 255, i8: -128}",
        (Extremes){UINT64_MAX, INT64_MIN, UINT32_MAX, UINT16_MAX, UINT8_MAX, INT8_MIN});
    CHECK_PRINTS(world, mood, "ANGRY", ANGRY);
    CHECK_PRINTS(world, mood, "7", (Mood)7);
    CHECK_PRINTS(world, handle, "<Handle>", (Handle){5});
    Flags flags = {0};
    CADRE_PUSH(Flags, &flags, true);
    CADRE_PUSH(Flags, &flags, false);
    CHECK_PRINTS(world, flags, "[true, false]", flags);
    CHECK_PRINTS(world, flags, "[]", (Flags){0});
    cadre_world_destroy(world);
}

static void characters_are_quoted_without_trailing_zeroes(void)
{
    cadre_world *const world = one_unit();
    CHECK_PRINTS(world, letter, "\"x\"", 'x');
    CHECK_PRINTS(world, label, "{text: \"\"}", (Label){{0}});
    CHECK_PRINTS(world, label, "{text: \"oak\"}", (Label){"oak"});
    CHECK_PRINTS(world, label, "{text: \"abcdef\"}", (Label){{'a', 'b', 'c', 'd', 'e', 'f'}});
    CHECK_PRINTS(world, label, "{text: \"\\\"\\\\\\n\\x00\\x7F\"}",
        (Label){{'"', '\\', '\n', 0, 0x7F}});
    cadre_world_destroy(world);
}

static void a_weak_reference_shows_its_generation(void)
{
    cadre_world *const world = one_unit();
    CHECK_PRINTS(world, rival, "null", (UnitWeak){0});
    for (uint32_t life = 0; life < 2; life++) {
        const UnitRef other = CADRE_CREATE(world, Unit);
        const UnitWeak rival = CADRE_WEAK(world, Unit, other);
        cadre_weak weak;
        memcpy(&weak, &rival, sizeof weak);
        char wanted[64];
        (void)snprintf(wanted, sizeof wanted, "Unit 1 {rival: weak Unit %u:%u}", (unsigned)weak.id,
            (unsigned)weak.generation);
        CHECK_OK(CADRE_SET(world, Unit, rival, first, rival));
        check_printed(world, wanted);
        CHECK_OK(CADRE_DELETE(world, Unit, other));
        CHECK_OK(cadre_flush(world));
        check_printed(world, wanted);
    }
    cadre_world_destroy(world);
}

static void keys_go_by_name_where_they_have_one(void)
{
    cadre_world *const world = one_unit();
    CHECK_OK(cadre_key_set_name(world, CADRE_COMPONENT_OF(world, Unit, stock), 9, "\"red\" oak"));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, stock, 9, first, 3));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, stock, 4, first, -2));
    CHECK_OK(CADRE_ADD(world, Unit, elite, first));
    check_printed(world, "Unit 1 {stock[4]: -2, stock[\"\\\"red\\\" oak\"]: 3, elite}");
    cadre_world_destroy(world);
}

static void a_short_buffer_gets_the_start(void)
{
    static const char whole[] = "Unit 1 {awake: true, elite}";
    cadre_world *const world = one_unit();
    CHECK_OK(CADRE_SET(world, Unit, awake, first, true));
    CHECK_OK(CADRE_ADD(world, Unit, elite, first));
    const cadre_archetype unit = CADRE_ARCHETYPE_OF(world, Unit);
    for (size_t size = 0; size <= sizeof whole; size++) {
        char text[sizeof whole + 1];
        memset(text, '#', sizeof text);
        CHECK_EQ(cadre_print_entity(world, unit, first.slot, text, size), sizeof whole - 1);
        CHECK_EQ(text[size], '#');
        CHECK(size == 0 || (text[size - 1] == '\0' && memcmp(text, whole, size - 1) == 0));
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(each_kind_of_value_has_its_form);
    RUN(characters_are_quoted_without_trailing_zeroes);
    RUN(a_weak_reference_shows_its_generation);
    RUN(keys_go_by_name_where_they_have_one);
    RUN(a_short_buffer_gets_the_start);
    return 0;
}
