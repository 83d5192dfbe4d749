/* Ways of writing declarations that C and C++ allow elsewhere. Also built as C++20, where the
 * headers and the declarations lie inside `extern "C"`. */
#ifdef __cplusplus
extern "C" {
#endif
#include <cadre/cadre.h>

/* Names that end a list or an option may also be those of macros that take arguments. */
#define MOST(a, b) ((a) > (b) ? (a) : (b))
typedef enum Choice {
    LEAST,
    MOST
} Choice;

typedef struct Pair {
    int32_t first, second;
} Pair;
typedef uint32_t Handle;

// clang-format off
CADRE_REFS(Unit, Empty, Wide, );
CADRE_ENUM(Choice, LEAST, MOST);
typedef enum Side { LEFT, RIGHT } Side;
CADRE_ENUM(Side, LEFT, RIGHT, CADRE_OPTIONS(.alias = "Hand", ), );
CADRE_DESCRIBE(Pair, CADRE_FIELD(int32_t, first, ), CADRE_FIELD(int32_t, second, .alias = "b", ), );
CADRE_STRUCT(Grid, CADRE_ARRAY(uint8_t, cells, (2 * 35), .alias = "old", ), );
CADRE_OPAQUE(Handle, .alias = "Id", );

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(int32_t, place, .tracked = true, ),
    CADRE_REQUIRED(int32_t, self),
    CADRE_OPTIONAL(int32_t, twice, ),
    CADRE_OPTIONAL(Grid, grid),
    CADRE_TAG(awake, .alias = "up", ),
);
CADRE_ARCHETYPE(Empty, );
CADRE_EXTENSION(Sided, Unit, CADRE_OPTIONAL(Side, side), );

#define EIGHT(p) CADRE_TAG(p##0), CADRE_TAG(p##1), CADRE_TAG(p##2), CADRE_TAG(p##3), \
    CADRE_TAG(p##4), CADRE_TAG(p##5), CADRE_TAG(p##6), CADRE_TAG(p##7),
CADRE_ARCHETYPE(Wide, EIGHT(a) EIGHT(b) EIGHT(c) EIGHT(d) EIGHT(e) EIGHT(f) EIGHT(g) EIGHT(h));

CADRE_INITIALIZER(double_place, Unit, CADRE_WRITE(twice), CADRE_READ(place), )
{
    *twice = 2 * *place;
}

CADRE_CONDITION(wanted, CADRE_READ_GLOBAL(Pair, pair), )
{
    return pair->first == 0;
}

CADRE_EACH(walk, Unit, CADRE_WRITE(place), CADRE_WITH(awake), )
{
    *place += (int32_t)self.slot;
}

CADRE_SYSTEM(tally, CADRE_WRITE_GLOBAL(Pair, pair), CADRE_MATCH(Unit, risen, CADRE_WITH(awake), ),
    CADRE_MATCH_ACROSS(placed, CADRE_READ_AS(int32_t, place), ), )
{
    pair->first = (int32_t)risen.count;
    pair->second = CADRE_TABLE_AT(placed, place, 0, 0);
}

static void add_up(int32_t *total, const int32_t *part)
{
    *total += *part;
}

CADRE_SYSTEM(count_ticks, CADRE_REDUCE(int32_t, ticks, add_up, ))
{
    *ticks = 1;
}
// clang-format on

CADRE_EACH(own, Unit, CADRE_READ(place), CADRE_WRITE(self))
{
    *self += *place;
}

CADRE_EACH(maybe, Unit, CADRE_MAYBE_WRITE(self))
{
    *self *= 2;
}

CADRE_EACH(shared, Unit, CADRE_WRITE(place), CADRE_PARAMS(int32_t, self))
{
    *place = *self;
}

CADRE_EACH(held, Unit, CADRE_ENTITIES(Unit, self), CADRE_WRITE(place))
{
    *place += (int32_t)CADRE_COUNT(self, Unit);
}

CADRE_EACH(filtered, Unit, CADRE_WITH(self), CADRE_WRITE(place))
{
    *place += 100 * (int32_t)self.slot;
}

#ifdef __cplusplus
}
#endif

#include "check.h"

static void tables_end_before_a_last_comma(void)
{
    CHECK_EQ(CADRE_TYPE(Choice)->enumerator_count, 2);
    CHECK_EQ(CADRE_TYPE(Side)->enumerator_count, 2);
    CHECK_CONTAINS(CADRE_TYPE(Side)->alias, "Hand");
    CHECK_EQ(CADRE_TYPE(Pair)->field_count, 2);
    CHECK_CONTAINS(CADRE_TYPE(Pair)->fields[1].alias, "b");
    CHECK_EQ(CADRE_TYPE(Grid)->fields[0].count, 70);
    CHECK_CONTAINS(CADRE_TYPE(Handle)->alias, "Id");
}

// clang-format off
static void lists_may_end_in_a_comma(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .max_slots = 9, );
    CADRE_ADD_ARCHETYPE(schema, Empty);
    CADRE_ADD_ARCHETYPE(schema, Wide);
    CADRE_ADD_EXTENSION(schema, Sided);
    CADRE_ADD_INITIALIZER(schema, double_place);
    CADRE_ADD_GLOBAL(schema, Pair);
    CADRE_ADD_SYSTEM(schema, walk, .condition = CADRE_IF(wanted), );
    CADRE_ADD_SYSTEM(schema, tally);
    CADRE_ADD_GLOBAL(schema, int32_t, );
    CADRE_ADD_SYSTEM(schema, count_ticks, );
    cadre_world *world = make_world(schema, 1, NULL);

    const int32_t places[] = {30, 20};
    UnitRef first = CADRE_CREATE(world, Unit, .place = 40, .awake = true, );
    CHECK_OK(CADRE_CREATE_MANY(world, Unit, 2, NULL, .place = places, ));
    CHECK_EQ(CADRE_CREATE(world, Empty, ).slot, 1);
    CHECK(CADRE_HAS(world, Wide, h7, CADRE_CREATE(world, Wide, .h7 = true)));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Pair)->first, 1);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Pair)->second, 41);
    CHECK_EQ(*CADRE_GET_GLOBAL(world, int32_t), 2);
    CHECK_OK(CADRE_ADD(world, Unit, twice, first));
    CHECK_EQ(*CADRE_GET(world, Unit, twice, first), 82);

    CHECK_EQ(CADRE_QUERY_COUNT(world, Unit, ), 3);
    CHECK_EQ(CADRE_QUERY(world, Unit, CADRE_WITHOUT(awake), ).count, 2);
    CHECK(CADRE_QUERY_TEST(world, Unit, first, CADRE_WITH(awake), ));
    uint32_t tables = 0;
    cadre_matches found[2];
    CHECK_OK(CADRE_QUERY_ACROSS(world, found, 2, &tables, CADRE_READ_AS(int32_t, place), ));
    CHECK_EQ(tables, 1);
    cadre_mask mask;
    CHECK_OK(CADRE_MASK_BUILD(world, Unit, &mask, awake, side, ));
    CHECK_OK(CADRE_MASK_SET(world, Unit, first, &mask));
    CHECK(CADRE_HAS(world, Unit, side, first) && !CADRE_HAS(world, Unit, twice, first));

    CHECK_OK(CADRE_ROOT_ADD(world, UnitRef, &first, .name = "first", ));
    CHECK_OK(CADRE_SORT(world, Unit, CADRE_BY_VALUE(place, )));
    CHECK_EQ(first.slot, 3);
    CHECK_OK(CADRE_SORT(world, Unit, CADRE_BY_VALUE(place, .descending = true, )));
    CHECK_EQ(first.slot, 1);
    CHECK_OK(CADRE_SORT(world, Unit, CADRE_BY_PRESENCE(awake, side, )));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}
// clang-format on

#define TEN 1, 2, 3, 4, 5, 6, 7, 8, 9, 10

static void initialisers_may_hold_any_number_of_commas(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    cadre_world *world = make_world(schema, 1, NULL);
    const UnitRef unit = CADRE_CREATE(world, Unit, .place = MOST,
        .grid = CADRE_SOME({{TEN, TEN, TEN, TEN, TEN, TEN, TEN}}));
    CHECK_EQ(*CADRE_GET(world, Unit, place, unit), 1);
    CHECK_EQ(CADRE_GET(world, Unit, grid, unit)->cells[69], 10);
    cadre_world_destroy(world);
}

static void a_variable_may_be_called_self(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit);
    CADRE_ADD_SYSTEM(schema, own);
    CADRE_ADD_SYSTEM(schema, maybe);
    CADRE_ADD_SYSTEM(schema, shared, .params = CADRE_VALUE(int32_t, 20));
    CADRE_ADD_SYSTEM(schema, held);
    CADRE_ADD_SYSTEM(schema, filtered);
    cadre_world *world = make_world(schema, 1, NULL);
    const UnitRef unit = CADRE_CREATE(world, Unit, .place = 3, .self = 7);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Unit, self, unit), 20);
    CHECK_EQ(*CADRE_GET(world, Unit, place, unit), 121);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(tables_end_before_a_last_comma);
    RUN(lists_may_end_in_a_comma);
    RUN(initialisers_may_hold_any_number_of_commas);
    RUN(a_variable_may_be_called_self);
    return 0;
}
