/* The typed forms of queries, and queries shared with systems. */
#include "check.h"

CADRE_REFS(Unit, Prop, Ghost);
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(float, x),
    CADRE_OPTIONAL(int32_t, b),
    CADRE_TAG(c),
    CADRE_ISOTOPE(float, stock));
CADRE_ARCHETYPE(Prop, CADRE_REQUIRED(float, x), CADRE_OPTIONAL(float, b));
CADRE_ARCHETYPE(Ghost, CADRE_TAG(c));

CADRE_STRUCT(Seen, CADRE_FIELD(uint32_t, count), CADRE_FIELD(int32_t, sum));

CADRE_EACH(reset_b, Unit, CADRE_WITH(b), CADRE_COMMANDS(Unit, units))
{
    CADRE_REMOVE(units, Unit, b, self);
    CADRE_SET(units, Unit, b, self, 7);
}

CADRE_SYSTEM(watch_b, CADRE_MATCH(Unit, holders, CADRE_WITH(b)), CADRE_LOOKUP(Unit, b, values),
    CADRE_WRITE_GLOBAL(Seen, seen))
{
    *seen = (Seen){holders.count, 0};
    for (uint32_t i = 0; i < holders.count; i++)
        seen->sum += *CADRE_TRY(values, holders.refs[i]);
}

/* Units 1 to 6: the even ones have `b`, and those above 3 have `c`. */
static cadre_world *make_units(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_ARCHETYPE(schema, Prop);
    CADRE_ADD_GLOBAL(schema, Seen);
    CADRE_ADD_SYSTEM(schema, reset_b);
    CADRE_ADD_SYSTEM(schema, watch_b);
    cadre_world *const world = make_world(schema, 2, NULL);
    for (int32_t i = 1; i <= 6; i++) {
        const UnitRef unit = CADRE_CREATE(world, Unit, .c = i > 3);
        if (i % 2 == 0)
            CHECK_OK(CADRE_SET(world, Unit, b, unit, i));
    }
    return world;
}

static void every_form_gives_the_same_matches(void)
{
    cadre_world *const world = make_units();
    const UnitList list = CADRE_QUERY(world, Unit, CADRE_WITH(b), CADRE_WITH(c));
    CHECK(list.count == 2 && list.refs[0].slot == 4 && list.refs[1].slot == 6);
    CHECK(CADRE_QUERY(world, Unit, CADRE_WITH(c), CADRE_WITH(b)).refs == list.refs);
    const cadre_query_stats stats =
        cadre_query_describe(world, CADRE_QUERY_LOOKUP(world, Unit, CADRE_WITH(b), CADRE_WITH(c)));
    CHECK(stats.hits == 1 && stats.rebuilds == 1);

    UnitRef refs[6] = {{0}};
    CHECK_EQ(CADRE_QUERY(world, Unit).count, 6);
    CHECK_EQ(CADRE_QUERY_COUNT(world, Unit, CADRE_ANY(b), CADRE_ANY(c)), 4);
    CHECK_EQ(CADRE_QUERY_RUNS(world, Unit, CADRE_ANY(b), CADRE_ANY(c)).runs[1].count, 3);
    CHECK_EQ(CADRE_QUERY_COPY(world, Unit, refs, 2, CADRE_WITHOUT(b)), 3);
    CHECK(refs[0].slot == 1 && refs[1].slot == 3 && refs[2].slot == 0);
    CHECK_EQ(CADRE_QUERY_SCAN(world, Unit, refs, 6), 6);
    CHECK_OK(CADRE_DELETE(world, Unit, refs[5]));
    CHECK(CADRE_QUERY_TEST(world, Unit, refs[4]) && !CADRE_QUERY_TEST(world, Unit, refs[5]));
    CHECK(CADRE_QUERY_TEST(world, Unit, refs[5], CADRE_WITH(deleting)));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void arguments_are_evaluated_once(void)
{
    cadre_world *const world = make_units();
    cadre_world *const *next = &world;
    uint32_t key = 40;
    CHECK_OK(CADRE_SET_ISOTOPE(world, Unit, stock, 40, (UnitRef){5}, 1.0f));
    const UnitList list = CADRE_QUERY(*next++, Unit, CADRE_WITH_ISOTOPE(stock, key++));
    CHECK(list.count == 1 && list.refs[0].slot == 5 && key == 41 && next == &world + 1);
    CHECK_EQ(CADRE_QUERY_COUNT(world, Unit, CADRE_WITHOUT_ISOTOPE(stock, key)), 6);
    cadre_world_destroy(world);
}

/* Writes in line skip the library while their block's stamp is the clock's. */
static void writes_in_line_are_seen(void)
{
    cadre_world *const world = make_units();
    const cadre_query query = CADRE_QUERY_PREPARE(world, Unit, CADRE_WITH(b), CADRE_WITHOUT(c));
    for (int round = 0; round < 3; round++) {
        CHECK_OK(CADRE_SET(world, Unit, b, (UnitRef){2}, round));
        CHECK_EQ(CADRE_QUERY_LIST(world, Unit, query).count, 1);
        CHECK_OK(CADRE_SET(world, Unit, b, (UnitRef){2}, round));
        CHECK_OK(CADRE_SET(world, Unit, b, (UnitRef){1}, round));
        CHECK_EQ(CADRE_QUERY_LIST(world, Unit, query).count, 2);
        *CADRE_EDIT(world, Unit, b, (UnitRef){1}) = 9;
        CHECK_OK(CADRE_REMOVE(world, Unit, b, (UnitRef){1}));
        CHECK_OK(CADRE_ADD(world, Unit, c, (UnitRef){2}));
        CHECK_EQ(CADRE_QUERY_LIST(world, Unit, query).count, 0);
        CHECK_OK(CADRE_REMOVE(world, Unit, c, (UnitRef){2}));
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void mistakes_name_their_line(void)
{
    cadre_world *const world = make_units();
    const cadre_query units = CADRE_QUERY_PREPARE(world, Unit);
    CHECK_EQ(cadre_query_archetype(world, units).id, CADRE_ARCHETYPE_OF(world, Unit).id);
    CHECK(!CADRE_QUERY_LIST(world, Prop, units).refs);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "is on Unit, not on Prop (at ");
    CHECK(!CADRE_QUERY(world, Ghost, CADRE_WITH(c)).refs);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "query/test_typed.c");
    cadre_mask mask;
    CHECK_EQ(CADRE_MASK_BUILD(world, Ghost, &mask, c), CADRE_ERROR_UNKNOWN);
    cadre_world_destroy(world);
}

static void across_takes_names_and_types(void)
{
    cadre_world *const world = make_units();
    CHECK(CADRE_CREATE(world, Prop, .b = CADRE_SOME(1.0f)).slot);
    cadre_matches found[2];
    uint32_t count;
    CHECK_OK(CADRE_QUERY_ACROSS(world, found, 2, &count, CADRE_READ_AS(float, x),
        CADRE_WITHOUT(c)));
    CHECK(count == 2 && found[0].list.count == 3 && found[1].list.count == 1);
    CHECK_OK(CADRE_QUERY_ACROSS(world, found, 2, &count, CADRE_READ_AS(float, b)));
    CHECK(count == 1 && CADRE_QUERY_LIST(world, Prop, found[0].query).refs[0].slot == 1);
    cadre_world_destroy(world);
}

static void a_value_removed_and_set_again_matches_once(void)
{
    cadre_world *const world = make_units();
    const cadre_query query = CADRE_QUERY_LOOKUP(world, Unit, CADRE_WITH(b));
    CHECK_EQ(CADRE_QUERY_LIST(world, Unit, query).count, 3);
    CHECK_OK(cadre_tick(world));
    const Seen seen = *CADRE_GET_GLOBAL(world, Seen);
    CHECK(seen.count == 3 && seen.sum == 21);
    CHECK_EQ(CADRE_QUERY_LIST(world, Unit, query).count, 3);

    /* Both systems share this query without counting hits, and keep it when the host lets go. */
    const cadre_query_stats stats = cadre_query_describe(world, query);
    CHECK(stats.hits == 1 && stats.misses == 1);
    CHECK_OK(cadre_query_release(world, query));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_get_query_stats(world).rebuilds, 1);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(every_form_gives_the_same_matches);
    RUN(arguments_are_evaluated_once);
    RUN(writes_in_line_are_seen);
    RUN(mistakes_name_their_line);
    RUN(across_takes_names_and_types);
    RUN(a_value_removed_and_set_again_matches_once);
    return 0;
}
