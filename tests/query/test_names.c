/* Queries by name: the text form, and queries across archetypes. */
#include "query_world.h"

static void text_gives_the_query_of_its_filters(void)
{
    const units u = make_units(0, NULL);
    CHECK_OK(cadre_key_set_name(u.world, u.part[STOCK], 7, "iron"));
    CHECK_OK(cadre_key_set_name(u.world, u.part[ORE], UINT32_MAX, "fool's gold"));
    const cadre_filter filters[] = {{CADRE_TERM_WITH, u.part[A], 0},
        {CADRE_TERM_WITHOUT, u.part[STOCK], 7}, {CADRE_TERM_ANY, u.part[DELETING], 0},
        {CADRE_TERM_ANY, u.part[ORE], UINT32_MAX}};
    const cadre_query wanted = cadre_query_lookup(u.world, &(cadre_query_desc){u.unit, filters, 4});
    const char *const spellings[] = {
        "Unit: a, !stock[7], deleting | ore[4294967295]",
        "Unit:ore[\"fool's gold\"]|deleting,!stock[iron],a,a",
        "  Unit :\ta ,\r\n ! stock [ 'iron' ] ,\r\n deleting | ore[4294967295],\r\n",
        "\xEF\xBB\xBFUnit:\302\240a\302\240, !stock[007], deleting | ore[4294967295]\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        CHECK(same_query(query_of(&u, spellings[i]), wanted));
    CHECK(same_query(query_of(&u, "Unit"), query_of(&u, "Unit: ")));
    cadre_world_destroy(u.world);
}

static void errors_give_the_position_and_the_nearest_name(void)
{
    static const struct {
        const char *text;
        size_t position;
        cadre_status status;
        const char *message;
    } cases[] = {
        {"", 0, CADRE_ERROR_SYNTAX,
            "column 1: expected the name of an archetype but found the end"},
        {" unit: a", 1, CADRE_ERROR_UNKNOWN, "no archetype 'unit'; did you mean 'Unit'?"},
        {"Unit: a, !postion", 10, CADRE_ERROR_UNKNOWN,
            "column 11: Unit has no component 'postion'; did you mean 'position'?"},
        {"Unit: a,\r\n  corps", 12, CADRE_ERROR_UNKNOWN, "line 2, column 3: "},
        {"Unit:\xC2\xA0r\xC3\xA4re", 7, CADRE_ERROR_UNKNOWN, "column 7: "},
        {"Unit: ra\xE2\x80\x8Bre", 6, CADRE_ERROR_UNKNOWN,
            "'ra\\xE2\\x80\\x8Bre'; did you mean 'rare'"},
        {"Unit: stock[irn]", 12, CADRE_ERROR_UNKNOWN, "no key named 'irn'; did you mean 'iron'?"},
        {"Unit: ore[iron]", 10, CADRE_ERROR_UNKNOWN, "Unit.ore has no key named 'iron'"},
        {"Unit a", 5, CADRE_ERROR_SYNTAX, "expected ':' but found 'a'"},
        {"Unit: a b", 8, CADRE_ERROR_SYNTAX, "expected ',' but found 'b'"},
        {"Unit: a; b", 7, CADRE_ERROR_SYNTAX, "expected ',' but found ';'"},
        {"Unit: a,, b", 8, CADRE_ERROR_SYNTAX, "name of a component but found ','"},
        {"Unit: !", 7, CADRE_ERROR_SYNTAX, "found the end"},
        {"Unit: a |", 9, CADRE_ERROR_SYNTAX, "found the end"},
        {"Unit: a | !b", 10, CADRE_ERROR_SYNTAX, "found '!'"},
        {"Unit: !a | b", 9, CADRE_ERROR_SYNTAX, "write '!a, !b'"},
        {"Unit: a | b, c | d", 15, CADRE_ERROR_SYNTAX, "only one group"},
        {"Unit: a[1]", 7, CADRE_ERROR_SYNTAX, "a is not an isotope"},
        {"Unit: stock", 11, CADRE_ERROR_SYNTAX, "needs a key"},
        {"Unit: stock[]", 12, CADRE_ERROR_SYNTAX, "number or name of a key"},
        {"Unit: stock[-1]", 12, CADRE_ERROR_SYNTAX, "found '-'"},
        {"Unit: stock[0x10]", 12, CADRE_ERROR_SYNTAX, "found '0x10'"},
        {"Unit: stock[4294967296]", 12, CADRE_ERROR_SYNTAX, "from 0 to 4294967295"},
        {"Unit: stock[1", 13, CADRE_ERROR_SYNTAX, "expected ']'"},
        {"Unit: stock[\"iron]", 12, CADRE_ERROR_SYNTAX, "never closed"},
    };
    const units u = make_units(0, NULL);
    CHECK_OK(cadre_key_set_name(u.world, u.part[STOCK], 7, "iron"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t position = SIZE_MAX;
        CHECK(!cadre_query_parse(u.world, cases[i].text, &position).id);
        CHECK_ERROR(u.world, cases[i].status, cases[i].message);
        CHECK_EQ(position, cases[i].position);
    }
    char long_name[5000] = "Unit: position";
    memset(long_name + 14, 'n', sizeof long_name - 15);
    CHECK(!cadre_query_parse(u.world, long_name, NULL).id);
    CHECK_ERROR(u.world, CADRE_ERROR_UNKNOWN, "nnn...'; did you mean 'position'?");
    CHECK(!cadre_query_parse(u.world, NULL, NULL).id);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "text is NULL");
    CHECK_EQ(cadre_get_query_stats(u.world).queries, 0);
    cadre_world_destroy(u.world);
}

/* Units 1 to 3, of which 2 has `a` and 3 has `c` and `d`; props 1 and 2, with `a` and `c`. */
static units make_units_and_props(test_heap *heap)
{
    const units u = make_units(3, heap);
    const cadre_archetype prop = cadre_archetype_find(u.world, "Prop");
    give(&u, A, 2);
    give(&u, C, 3);
    give(&u, D, 3);
    for (uint32_t i = 1; i <= 2; i++)
        CHECK_OK(cadre_add(u.world, cadre_component_at(u.world, prop, i), 0,
            cadre_create(u.world, prop, NULL)));
    return u;
}

#define ACROSS(world, matches, count, ...)                                                    \
    cadre_query_across(world, (const cadre_named_filter[]){__VA_ARGS__},                      \
        sizeof((cadre_named_filter[]){__VA_ARGS__}) / sizeof(cadre_named_filter), matches, 2, \
        count)

static void across_matches_by_name_and_type(void)
{
    const units u = make_units_and_props(NULL);
    const cadre_type *const real = cadre_builtin_type("float");
    cadre_matches found[2];
    uint32_t count;
    CHECK_OK(ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "a", NULL, 0}));
    CHECK(count == 2 && found[0].archetype.id == u.unit.id);
    CHECK_LIST(found[0].list, 2);
    CHECK_LIST(found[1].list, 1);
    CHECK(same_query(found[1].query, query_of(&u, "Prop: a")));

    CHECK_OK(ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "a", real, 0}));
    CHECK(count == 1 && found[0].archetype.id == cadre_archetype_find(u.world, "Prop").id);
    CHECK_EQ(cadre_query_describe(u.world, found[0].query).hits, 1);

    CHECK_OK(ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "position", NULL, 0},
        {CADRE_TERM_WITHOUT, "d", NULL, 0}, {CADRE_TERM_WITHOUT, "a", real, 0}));
    CHECK_EQ(count, 2);
    CHECK_LIST(found[0].list, 1, 2);
    CHECK_LIST(found[1].list, 2);

    CHECK_OK(ACROSS(u.world, found, &count, {CADRE_TERM_ANY, "d", NULL, 0},
        {CADRE_TERM_ANY, "stock", NULL, 4}));
    CHECK_EQ(count, 1);
    CHECK_LIST(found[0].list, 3);

    found[1].list.count = 99;
    CHECK_OK(cadre_query_across(u.world, NULL, 0, found, 1, &count));
    CHECK(count == 2 && found[0].list.count == 3 && found[1].list.count == 99);
    CHECK_VALID(u.world);
    cadre_world_destroy(u.world);
}

static void across_refuses_what_nothing_has(void)
{
    const units u = make_units(0, NULL);
    cadre_type wide = *cadre_builtin_type("double");
    cadre_matches found[2];
    uint32_t count = 9;
    CHECK_EQ(ACROSS(u.world, found, &count, {CADRE_TERM_WITHOUT, "posiiton", NULL, 0}),
        CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(u.world, CADRE_ERROR_UNKNOWN, "did you mean 'position'?");
    CHECK_EQ(count, 0);
    ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "a", &wide, 0});
    CHECK_ERROR(u.world, CADRE_ERROR_UNKNOWN, "'a' of type double; that of Unit is uint32_t");
    wide.name = "float";
    CHECK_EQ(ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "a", &wide, 0}), CADRE_ERROR_LAYOUT);
    CHECK_EQ(ACROSS(u.world, found, &count, {CADRE_TERM_READ, "a", NULL, 0}), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(ACROSS(u.world, found, &count, {CADRE_TERM_WITH, NULL, NULL, 0}),
        CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_query_across(u.world, NULL, 0, NULL, 2, &count), CADRE_ERROR_ARGUMENT);
    cadre_world_destroy(u.world);
}

static void across_survives_each_failed_allocation(void)
{
    cadre_status status = CADRE_ERROR_MEMORY;
    for (size_t failing = 1; status != CADRE_OK; failing++) {
        test_heap heap = {0};
        const units u = make_units_and_props(&heap);
        cadre_matches found[2];
        uint32_t count;
        heap.fail_at = heap.calls + failing;
        status = ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "c", NULL, 0});
        CHECK_EQ(status, heap.failures ? CADRE_ERROR_MEMORY : CADRE_OK);
        heap.fail_at = 0;
        CHECK_OK(ACROSS(u.world, found, &count, {CADRE_TERM_WITH, "c", NULL, 0}));
        CHECK_LIST(found[0].list, 3);
        CHECK_LIST(found[1].list, 2);
        cadre_world_destroy(u.world);
        CHECK_EQ(heap.bytes, 0);
    }
}

int main(void)
{
    RUN(text_gives_the_query_of_its_filters);
    RUN(errors_give_the_position_and_the_nearest_name);
    RUN(across_matches_by_name_and_type);
    RUN(across_refuses_what_nothing_has);
    RUN(across_survives_each_failed_allocation);
    return 0;
}
