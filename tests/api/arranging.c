/* Every order that an archetype can be put in, and keeping it there. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Star, Lane);

CADRE_STRUCT(Point, CADRE_FIELD(float, x), CADRE_FIELD(float, y));

CADRE_ARCHETYPE(Star,
    CADRE_REQUIRED(int32_t, number),
    CADRE_REQUIRED(Point, place),
    CADRE_OPTIONAL(StarRef, orbits),
    CADRE_TAG(bright),
    CADRE_ISOTOPE(int32_t, glow));

CADRE_ARCHETYPE(Lane, CADRE_REQUIRED(StarRef, from), CADRE_REQUIRED(StarRef, to));

static const StarRef one = {1}, two = {2}, three = {3}, four = {4};

/* Stars 1 to 4, each further to the left than the last. The odd ones are bright. */
static cadre_world *make_sky(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Star);
    CADRE_ADD_ARCHETYPE(schema, Lane);
    cadre_world *world = make_world(schema, 1, NULL);
    for (int32_t i = 1; i <= 4; i++)
        CADRE_CREATE(world, Star, .number = i, .place = {(float)-i, 0}, .bright = i % 2 == 1);
    return world;
}

/* The stars' numbers in slot order, as decimal digits. */
static int32_t digits(cadre_world *world)
{
    const StarList stars = CADRE_QUERY(world, Star);
    int32_t all = 0;
    for (uint32_t i = 0; i < stars.count; i++)
        all = all * 10 + *CADRE_GET(world, Star, number, stars.refs[i]);
    return all;
}

static uint64_t remainder_of(void *context, uint32_t slot, const void *value)
{
    (void)slot;
    return (uint64_t)(*(const int32_t *)value % *(const int32_t *)context);
}

static int smaller_first(void *context, uint32_t a, const void *a_value, uint32_t b,
    const void *b_value)
{
    (void)context, (void)a, (void)b;
    return *(const int32_t *)a_value - *(const int32_t *)b_value;
}

static void by_values(void)
{
    cadre_world *world = make_sky();
    int32_t divisor = 3;
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_VALUE(place, .field = "x")));
    CHECK_EQ(digits(world), 4321);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_RANK(number, remainder_of, .context = &divisor)));
    CHECK_EQ(digits(world), 3412);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_COMPARISON(number, smaller_first)));
    CHECK_EQ(digits(world), 1234);

    CADRE_SET_ISOTOPE(world, Star, glow, 5, two, 1);
    CADRE_SET_ISOTOPE(world, Star, glow, 5, three, 2);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_VALUE(glow, .key = 5, .descending = true)));
    CHECK_EQ(digits(world), 3214);
    CHECK_OK(CADRE_SORT_SPATIAL(world, Star, place));
    CHECK_EQ(digits(world), 4321);

    CHECK(CADRE_LIST_SCATTER(Star, CADRE_QUERY(world, Star, CADRE_WITH(bright))) > 0);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_PRESENCE(bright)));
    const StarList bright = CADRE_QUERY(world, Star, CADRE_WITH(bright));
    CHECK(CADRE_LIST_SCATTER(Star, bright) == 0);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_LIST(bright)));
    CHECK_EQ(digits(world), 3142);
    cadre_world_destroy(world);
}

static void by_references(void)
{
    cadre_world *world = make_sky();
    const LaneRef lane = CADRE_CREATE(world, Lane, .from = four, .to = two);
    CADRE_CREATE(world, Lane, .from = one, .to = four);
    CADRE_CREATE(world, Lane, .from = two, .to = three);
    CHECK_OK(CADRE_SORT_BY_REF(world, Lane, from));
    CHECK_EQ(CADRE_GET(world, Lane, from, lane)->slot, 1);
    CHECK_OK(CADRE_SORT(world, Lane, CADRE_BY_REF(to)));
    CHECK_EQ(CADRE_GET(world, Lane, to, lane)->slot, 2);

    CADRE_SET(world, Star, orbits, one, three);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_PARENT(orbits)));
    CHECK_EQ(digits(world), 2314);
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_NEIGHBOURS(Lane, from, to)));
    double scatter = 1;
    CHECK_OK(CADRE_MEASURE_SCATTER(world, Star, CADRE_BY_NEIGHBOURS(Lane, from, to), &scatter));
    CHECK(scatter == 0 && digits(world) != 2314);
    cadre_world_destroy(world);
}

static void upkeep(void)
{
    cadre_world *world = make_sky();
    double scatter = 0;
    CADRE_DELETE(world, Star, two);
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_MEASURE_SCATTER(world, Star, CADRE_BY_SLOT(), &scatter));
    CHECK_OK(CADRE_COMPACT(world, Star));
    CHECK(scatter > 0 && CADRE_ALIVE(world, Star, two) && digits(world) == 134);

    CHECK_OK(CADRE_UPKEEP_START(world, Star, CADRE_BY_SPACE(place), 0));
    CHECK_OK(CADRE_SORT(world, Star, CADRE_BY_VALUE(number)));
    CHECK_OK(CADRE_UPKEEP_STOP(world, Star));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(digits(world), 134);
    cadre_world_destroy(world);
}

static void follow(void *context, const uint32_t *new_slots, uint32_t count)
{
    uint32_t *slot = (uint32_t *)context;
    *slot = *slot < count ? new_slots[*slot] : 0;
}

static void functions(void)
{
    cadre_world *world = make_sky();
    const cadre_archetype star = CADRE_ARCHETYPE_OF(world, Star);
    const cadre_component glow = CADRE_COMPONENT_OF(world, Star, glow);
    const uint32_t wanted[] = {2, 4}, key = 5;
    const cadre_order listed = {.kind = CADRE_ORDER_LIST, .list = {wanted, 2}};
    const cadre_order grouped = {
        .kind = CADRE_ORDER_PRESENCE, .components = &glow, .component_count = 1, .keys = &key};
    const cadre_order rising = {
        .kind = CADRE_ORDER_VALUE, .component = CADRE_COMPONENT_OF(world, Star, number)};
    cadre_move_listener *const listener = follow;
    uint32_t followed = 1;
    CHECK(cadre_slots_scatter(listed.list) == 1);
    CHECK_OK(cadre_set_move_listener(world, star, listener, &followed));
    CHECK_OK(cadre_sort(world, star, &listed));
    CHECK(digits(world) == 2413 && followed == 3);
    CADRE_SET_ISOTOPE(world, Star, glow, key, four, 1);
    CHECK_OK(cadre_sort(world, star, &grouped));
    CHECK_EQ(digits(world), 3241);

    double scatter = 0;
    CHECK_OK(cadre_measure_scatter(world, star, &rising, &scatter));
    CHECK_OK(cadre_upkeep_start(world, star, &rising, scatter / 2));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_upkeep_stop(world, star));
    CHECK(digits(world) == 1234 && followed == 1);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(by_values);
    RUN(by_references);
    RUN(upkeep);
    RUN(functions);
    return 0;
}
