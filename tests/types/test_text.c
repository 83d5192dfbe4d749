/* Values by path and as text: the forms, what is refused, failures, hooks and locales. */
#include "crate.h"

#include <locale.h>

#define FULL                                                                                  \
    "{open: true, letter: \"q\", code: \"a\\x00b\", sides: [-128, 0, 127], "                  \
    "weight: 18446744073709551615, grade: POOR, ship: Ship 3, last: weak Ship 0:5, "          \
    "mark: <Mark: 0AFF>, at: {x: 0.1, y: -0}, name: \"say \\\"\\\\\\n\", "                    \
    "route: [{x: inf, y: -nan}, {x: nan(0x1), y: 4.94066e-324}], note: \"z\\x00\", "          \
    "seal: <Seal: 07>, leases: [{handle: 2, holder: \"Ann\"}, {handle: 5, holder: \"Bo\"}], " \
    "aboard: Barge 2, bound: weak #7 4:1}"

static cadre_error error;

static cadre_status parse(Crate *crate, const char *path, const char *text)
{
    error = (cadre_error){0};
    return cadre_value_parse(CADRE_TYPE(Crate), crate, path, text, NULL, &error);
}

static void check_prints(const Crate *crate, const char *path, const char *wanted)
{
    char text[512];
    CHECK_EQ(cadre_value_print(CADRE_TYPE(Crate), crate, path, text, sizeof text, NULL),
        strlen(wanted));
    CHECK_CONTAINS(text, wanted);
    CHECK_EQ(strlen(text), strlen(wanted));
}

static Crate full_crate(void)
{
    Crate crate = {0};
    CHECK_OK(parse(&crate, "", FULL));
    return crate;
}

static void drop_crate(Crate *crate)
{
    cadre_value_drop(CADRE_TYPE(Crate), crate);
    CHECK_EQ(crate_held, 0);
}

static void each_kind_has_its_form(void)
{
    Crate crate = full_crate();
    CHECK(crate.open && crate.letter == 'q' && memcmp(crate.code, "a\0b", 4) == 0);
    CHECK(crate.sides[0] == -128 && crate.weight == UINT64_MAX && crate.grade == POOR);
    CHECK(crate.ship.slot == 3 && crate.mark.bytes[0] == 10 && crate.at.x == 0.1F);
    CHECK(strcmp(crate.name.text, "say \"\\\n") == 0 && crate.note.count == 2);
    CHECK(*crate.seal.byte == 7 && crate.leases.items[1].handle == 5);
    CHECK(memcmp(&crate.route.items[1].x, &(uint32_t){0x7F800001}, 4) == 0);
    CHECK(memcmp(&crate.route.items[1].y, &(uint64_t){1}, 8) == 0);
    CHECK(memcmp(&crate.route.items[0].y, &(uint64_t){UINT64_C(0xFFF8) << 48}, 8) == 0);
    check_prints(&crate, NULL, FULL);
    drop_crate(&crate);

    CHECK(strcmp(cadre_type_kind_name(CADRE_TYPE_STRUCT), "struct") == 0);
    CHECK(strcmp(cadre_type_kind_name(CADRE_TYPE_OPAQUE), "opaque") == 0);
    CHECK(!cadre_type_kind_name((cadre_type_kind)99));
}

static void what_people_type_is_taken(void)
{
    static const char *const cases[][3] = {
        {"at", " {\r\n\ty : +.5e1 ,\n x:3. , } ", "{x: 3, y: 5}"},
        {"at", "{y: 1}", "{x: 0, y: 1}"},
        {"at", "{}", "{x: 0, y: 0}"},
        {"at.x", "16777217.0000000001", "16777218"}, /* through a double it is 16777216 */
        {"at.x", "-0e99999999999999999999999", "-0"},
        {"at.y", "00.0012500E+2", "0.125"},
        {"at.y", "-inf", "-inf"},
        {"sides", "[0x10,-0,]", "[16, 0, 0]"},
        {"code", "\"abcd\"", "\"abcd\""},
        {"code[1]", "\"\"", "\"\\x00\""},
        {"name", "\"\\t\\r\\x41\n\"", "\"\\x09\\x0DA\\n\""},
        {"grade", "1", "FINE"},
        {"grade", "-7", "-7"},
        {"grade", "\"FAIR\"", "FAIR"},
        {"ship", "Ship 0", "null"},
        {"last", "null", "null"},
        {"mark", "< Mark : beef >", "<Mark: BEEF>"},
        {"seal", "<Seal:>", "<Seal: >"},
        {" route [ 1 ] . x ", "2", "2"},
        {"route", "[ ]", "[]"},
        {"note", "\"\"", "\"\""},
    };
    Crate crate = full_crate();
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        CHECK_OK(parse(&crate, cases[i][0], cases[i][1]));
        check_prints(&crate, cases[i][0], cases[i][2]);
    }
    drop_crate(&crate);
}

/* Halfway between two doubles, the last of any number of digits decides. */
static void long_numbers_round_to_the_nearest(void)
{
    char text[3000] = "9007199254740993.";
    memset(text + strlen(text), '0', 2000);
    Crate crate = {0};
    CHECK_OK(parse(&crate, "at.y", text));
    CHECK(crate.at.y == 9007199254740992.0);
    text[strlen(text)] = '1';
    CHECK_OK(parse(&crate, "at.y", text));
    CHECK(crate.at.y == 9007199254740994.0);
}

typedef struct refusal {
    const char *path, *text;
    cadre_status status;
    const char *message;
} refusal;

static void bad_text_changes_nothing(void)
{
    static const refusal cases[] = {
        {"", "", CADRE_ERROR_SYNTAX, "column 1: expected '{', but found the end"},
        {"", "{name: \"x\", wieght: 1}", CADRE_ERROR_UNKNOWN,
            "column 13: Crate has no field 'wieght'; did you mean 'weight'?"},
        {"at", "{x: 1,\n y: 2, x: 3}", CADRE_ERROR_SYNTAX,
            "line 2, column 8: the field 'x' of Spot is given twice"},
        {"at", "{x 1}", CADRE_ERROR_SYNTAX, "column 4: expected ':', but found '1'"},
        {"at", "{x: 1 y: 2}", CADRE_ERROR_SYNTAX, "column 7: expected ',' or '}', but found 'y'"},
        {"at", "{,}", CADRE_ERROR_SYNTAX, "expected a field's name, but found ','"},
        {"at.x", "0,5", CADRE_ERROR_SYNTAX, "column 2: expected the end, but found ','"},
        {"at.x", "1e39", CADRE_ERROR_LIMIT, "1e39 does not fit: it is too large for a float"},
        {"at.y", "1e-400", CADRE_ERROR_LIMIT, "too near zero for a double"},
        {"at.y", "1e", CADRE_ERROR_SYNTAX, "expected a number, but found '1e'"},
        {"at.y", "-.", CADRE_ERROR_SYNTAX, "expected a number"},
        {"at.y", "1.2.3", CADRE_ERROR_SYNTAX, "expected a number"},
        {"at.x", "nan(0)", CADRE_ERROR_SYNTAX, "not zero"},
        {"at.x", "nan(0x800000)", CADRE_ERROR_LIMIT, "from 0 to 8388607"},
        {"sides", "[1, 128]", CADRE_ERROR_LIMIT,
            "column 5: 128 does not fit: expected an integer from -128 to 127"},
        {"sides", "[-129]", CADRE_ERROR_LIMIT, "-129 does not fit"},
        {"sides", "[1.5]", CADRE_ERROR_SYNTAX, "expected an integer, but found '1.5'"},
        {"sides", "[1, 2, 3, 4]", CADRE_ERROR_LIMIT,
            "column 11: too many items: expected at most 3"},
        {"sides", "[1, 2, 3,", CADRE_ERROR_SYNTAX, "expected ']', but found the end"},
        {"weight", "18446744073709551616", CADRE_ERROR_LIMIT, "does not fit"},
        {"weight", "-1", CADRE_ERROR_LIMIT, "from 0 to 18446744073709551615"},
        {"weight", "0x", CADRE_ERROR_SYNTAX, "expected an integer"},
        {"open", "1", CADRE_ERROR_SYNTAX, "expected true or false"},
        {"open", "\xFF\x1B", CADRE_ERROR_SYNTAX, "but found '?\?'"},
        {"letter", "\"ab\"", CADRE_ERROR_LIMIT, "at most 1 byte"},
        {"code", "\"abcde\"", CADRE_ERROR_LIMIT, "at most 4 bytes"},
        {"name", " \"abc", CADRE_ERROR_SYNTAX, "column 2: this text has no closing quote"},
        {"name", "\"\xC3\xA9\\x4\"", CADRE_ERROR_SYNTAX, "column 3: expected one of"},
        {"name", "\"\\", CADRE_ERROR_SYNTAX, "expected one of"},
        {"grade", "FIME", CADRE_ERROR_UNKNOWN,
            "Grade has no enumerator 'FIME'; did you mean 'FINE'?"},
        {"grade", "[]", CADRE_ERROR_SYNTAX, "expected an enumerator or an integer"},
        {"ship", "Boat 3", CADRE_ERROR_SYNTAX, "expected null or 'Ship SLOT', but found 'Boat'"},
        {"ship", "Ship 4294967296", CADRE_ERROR_LIMIT, "does not fit"},
        {"last", "weak Ship 3", CADRE_ERROR_SYNTAX, "expected ':' and a generation"},
        {"mark", "<Mark>", CADRE_ERROR_SYNTAX, "expected '<Mark: HEX>'"},
        {"mark", "<Mark: 012>", CADRE_ERROR_SYNTAX, "pairs of hexadecimal digits"},
        {"mark", "<Mark: 01>", CADRE_ERROR_SYNTAX,
            "column 8: expected the 2 bytes of Mark, but found 1"},
        {"seal", "<Seal: 0102>", CADRE_ERROR_HOOK, "left 1 of these 2 bytes unread"},
        {"leases", "[{handle: 1}, {handle: 9, holder: \"x\", ", CADRE_ERROR_SYNTAX, "the end"},
        {"name", NULL, CADRE_ERROR_ARGUMENT, "the text is null"},
    };
    Crate crate = full_crate();
    const int held = crate_held;
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        const cadre_status status = parse(&crate, cases[i].path, cases[i].text);
        CHECK_CONTAINS(error.message, cases[i].message);
        CHECK(status == cases[i].status && error.status == status && crate_held == held);
        check_prints(&crate, "", FULL);
    }
    drop_crate(&crate);
}

static void paths_lead_to_parts(void)
{
    Crate crate = full_crate();
    cadre_part part;
    CHECK_OK(cadre_value_find(CADRE_TYPE(Crate), &crate, "route[1].y", &part, NULL));
    CHECK(part.data == &crate.route.items[1].y && part.count == 0 && part.type->size == 8);
    CHECK_OK(cadre_value_find(CADRE_TYPE(Crate), &crate, "sides", &part, NULL));
    CHECK(part.data == crate.sides && part.count == 3 && part.type->kind == CADRE_TYPE_INT);
    CHECK_OK(cadre_value_find(CADRE_TYPE(Spots), &crate.route, "[1].x", &part, NULL));
    CHECK(part.data == &crate.route.items[1].x);

    static const refusal cases[] = {
        {"rout[0]", NULL, CADRE_ERROR_UNKNOWN,
            "in the path, column 1: Crate has no field 'rout'; did you mean 'route'?"},
        {"route[2].x", NULL, CADRE_ERROR_ARGUMENT,
            "column 7: the index 2 is out of range: the length is 2"},
        {"sides[4294967296]", NULL, CADRE_ERROR_ARGUMENT, "the length is 3"},
        {"sides[-1]", NULL, CADRE_ERROR_LIMIT, "-1 does not fit"},
        {"sides[1", NULL, CADRE_ERROR_SYNTAX, "column 8: expected ']', but found the end"},
        {"route.x", NULL, CADRE_ERROR_SYNTAX, "expected an index in brackets, but found '.x'"},
        {"name[0]", NULL, CADRE_ERROR_ARGUMENT, "cadre_string is no array or list"},
        {"at.x.y", NULL, CADRE_ERROR_UNKNOWN, "float has no field 'y'"},
        {"at.", NULL, CADRE_ERROR_SYNTAX, "column 4: expected a field's name"},
        {"at x", NULL, CADRE_ERROR_SYNTAX, "column 4: expected '.', '[' or the end"},
    };
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        char text[8] = "junk";
        CHECK_EQ(cadre_value_find(CADRE_TYPE(Crate), &crate, cases[i].path, &part, &error),
            cases[i].status);
        CHECK_CONTAINS(error.message, cases[i].message);
        CHECK(!part.type && !part.data);
        CHECK_EQ(parse(&crate, cases[i].path, "0"), cases[i].status);
        CHECK_EQ(cadre_value_print(CADRE_TYPE(Crate), &crate, cases[i].path, text, sizeof text,
                     NULL),
            0);
        CHECK_EQ(text[0], 0);
    }
    CHECK_EQ(cadre_value_find(NULL, &crate, "", &part, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_value_find(CADRE_TYPE(Crate), NULL, "", &part, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_value_find(CADRE_TYPE(Crate), &crate, "", NULL, NULL), CADRE_ERROR_ARGUMENT);
    drop_crate(&crate);
}

static void a_short_buffer_gets_the_start(void)
{
    Crate crate = full_crate();
    for (size_t size = 0; size <= sizeof FULL; size++) {
        char text[sizeof FULL + 1];
        memset(text, '#', sizeof text);
        CHECK_EQ(cadre_value_print(CADRE_TYPE(Crate), &crate, "", text, size, NULL),
            sizeof FULL - 1);
        CHECK_EQ(text[size], '#');
        CHECK(size == 0 || (text[size - 1] == '\0' && memcmp(text, FULL, size - 1) == 0));
    }
    drop_crate(&crate);
}

static void hooks_stand_for_their_fields(void)
{
    Crate crate = full_crate();
    CHECK_EQ(crate_held, 1 + 2 + 5);
    CHECK_OK(parse(&crate, "leases[1].handle", "40"));
    CHECK_EQ(crate_held, 1 + 2 + 40);
    check_prints(&crate, "leases[1]", "{handle: 40, holder: \"Bo\"}");
    CHECK_OK(parse(&crate, "leases[0].holder", "\"\\\"Cy\\\"\""));
    CHECK_OK(parse(&crate, "leases[0].holder", crate.leases.items[0].holder.text));
    check_prints(&crate, "leases[0]", "{handle: 2, holder: \"Cy\"}");

    cadre_type type = *CADRE_TYPE(Lease);
    type.copy = NULL;
    Lease *const lease = &crate.leases.items[0];
    CHECK_EQ(cadre_value_parse(&type, lease, "", "{handle: 1}", NULL, &error), CADRE_ERROR_HOOK);
    CHECK_EQ(cadre_value_parse(&type, lease, "handle", "1", NULL, &error), CADRE_ERROR_HOOK);
    CHECK_CONTAINS(error.message, "'Lease' cannot be copied");
    CHECK_EQ(lease->handle, 2);

    char text[32];
    crate_fail_in = 1;
    CHECK_EQ(cadre_value_print(CADRE_TYPE(Crate), &crate, "", text, sizeof text, &error), 0);
    CHECK_CONTAINS(error.message, "the save hook of Seal failed");
    CHECK_EQ(text[0], 0);

    type = *CADRE_TYPE(Seal);
    type.save = NULL;
    type.load = NULL;
    CHECK_EQ(cadre_value_print(&type, &crate.seal, "", text, sizeof text, &error), 0);
    CHECK_CONTAINS(error.message, "the type Seal has no text");
    CHECK_EQ(cadre_value_parse(&type, &crate.seal, "", "<Seal: 01>", NULL, NULL), CADRE_ERROR_HOOK);
    drop_crate(&crate);
}

/* Fails each allocation, or each call of a hook, in turn. */
static void check_failures(const char *path, const char *text, bool hooks)
{
    test_heap heap = {0};
    const cadre_allocator allocator = test_allocator(&heap);
    Crate crate = full_crate();
    const int held = crate_held;
    int failing = 1;
    for (;; failing++) {
        heap = (test_heap){.fail_at = hooks ? 0 : (size_t)failing};
        crate_fail_in = hooks ? failing : 0;
        const cadre_status status =
            cadre_value_parse(CADRE_TYPE(Crate), &crate, path, text, &allocator, &error);
        crate_fail_in = 0;
        if (status == CADRE_OK)
            break;
        CHECK_EQ(status, hooks ? CADRE_ERROR_HOOK : CADRE_ERROR_MEMORY);
        CHECK(error.status == status && heap.blocks == 0 && crate_held == held);
        check_prints(&crate, "", FULL);
    }
    CHECK(failing > 1 && heap.failures == 0);
    check_prints(&crate, path, text);
    drop_crate(&crate);
    CHECK_EQ(heap.blocks, 0);
}

static void a_failure_loses_nothing(void)
{
    for (int hooks = 0; hooks < 2; hooks++) {
        check_failures("", FULL, hooks);
        check_failures("leases[1].holder", "\"Dee\"", hooks);
    }
}

static void nesting_has_a_limit(void)
{
    static const cadre_type nest = {.name = "Nest",
        .kind = CADRE_TYPE_LIST,
        .size = sizeof(cadre_list),
        .alignment = _Alignof(cadre_list),
        .element = &nest};
    static char text[1000000];
    memset(text, '[', sizeof text - 1);
    cadre_list list = {0};
    CHECK_EQ(cadre_value_parse(&nest, &list, "", text, NULL, &error), CADRE_ERROR_LIMIT);
    CHECK_CONTAINS(error.message, "nested more than 32 levels");
}

/* The first is on every machine. Then come decimal commas, and a point of two bytes. */
static void the_locale_changes_nothing(void)
{
    static const char *const locales[] = {
        "C", "de_DE.UTF-8", "fr_FR.UTF-8", "German_Germany.1252", "ps_AF.UTF-8"};
    for (uint32_t i = 0; i < LENGTH(locales); i++) {
        if (!setlocale(LC_ALL, locales[i]))
            continue;
        printf("  in %s, a half is %.1f\n", locales[i], 0.5);
        each_kind_has_its_form();
        what_people_type_is_taken();
        bad_text_changes_nothing();
    }
    CHECK(setlocale(LC_ALL, "C"));
}

int main(void)
{
    RUN(each_kind_has_its_form);
    RUN(what_people_type_is_taken);
    RUN(long_numbers_round_to_the_nearest);
    RUN(bad_text_changes_nothing);
    RUN(paths_lead_to_parts);
    RUN(a_short_buffer_gets_the_start);
    RUN(hooks_stand_for_their_fields);
    RUN(a_failure_loses_nothing);
    RUN(nesting_has_a_limit);
    RUN(the_locale_changes_nothing);
    return 0;
}
