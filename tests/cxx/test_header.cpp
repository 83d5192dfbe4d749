/* cadre.hpp: owners, ranges, comparison and qualified names. */
#include "check.h"

#include <algorithm>
#include <cadre/cadre.hpp>
#include <map>
#include <ranges>
#include <unordered_set>

namespace maths::flat
{
struct vec2 {
    float x, y;
};
} // namespace maths::flat

struct Rules {
    enum class Pace : uint8_t {
        walk,
        ride
    };
};

CADRE_QUALIFIED(maths::flat, vec2,
    CADRE_DESCRIBE(vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y)));
CADRE_QUALIFIED(Rules, Pace, using enum Rules::Pace; CADRE_ENUM(Pace, walk, ride));

CADRE_REFS(Town, Rider);
CADRE_FAMILY_REFS(Place, Town, Rider);
CADRE_OWNED_LIST(Trail, maths::flat::vec2);
CADRE_STRUCT(Arrived, CADRE_FIELD(maths::flat::vec2, at), CADRE_FIELD(std::uint16_t, count));
CADRE_ARCHETYPE(Town, CADRE_REQUIRED(maths::flat::vec2, at), CADRE_REQUIRED(std::int32_t, guests));
CADRE_ARCHETYPE(Rider, CADRE_REQUIRED(maths::flat::vec2, at), CADRE_OPTIONAL(Rules::Pace, pace),
    CADRE_OPTIONAL(TownRef, goal), CADRE_REQUIRED(Trail, trail));

namespace game
{
CADRE_REFS(Ghost);
}

CADRE_EACH(ride, Rider, CADRE_WRITE(at), CADRE_READ(goal), CADRE_WRITE(trail),
    CADRE_LOOKUP(Town, at, places), CADRE_EMITS(maths::flat::vec2, steps))
{
    CADRE_PUSH(Trail, trail, *at);
    *at = CADRE_AT(places, *goal);
    CADRE_EMIT(steps, maths::flat::vec2, *at);
}

CADRE_EACH(greet, Town, CADRE_WRITE(guests), CADRE_HOLDERS(Rider, goal, coming))
{
    for (const RiderRef rider : CADRE_HOLDERS_OF(coming, self))
        *guests += static_cast<int32_t>(rider.slot);
}

CADRE_SYSTEM(announce, CADRE_RECEIVES(maths::flat::vec2, steps), CADRE_EMITS(Arrived, arrivals),
    CADRE_WRITE_GLOBAL(maths::flat::vec2, latest),
    CADRE_MATCH_ACROSS(all, CADRE_READ_AS(maths::flat::vec2, at)))
{
    for (const maths::flat::vec2 &step : steps) {
        *latest = step;
        CADRE_EMIT(arrivals, Arrived, Arrived{step, static_cast<uint16_t>(all.count)});
    }
}

static cadre::world make()
{
    const cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Rider);
    CADRE_ADD_GLOBAL(schema, maths::flat::vec2);
    CADRE_ADD_EVENT(schema, maths::flat::vec2);
    CADRE_ADD_EVENT(schema, Arrived, .for_host = true);
    CADRE_ADD_SYSTEM(schema, ride);
    CADRE_ADD_SYSTEM(schema, greet);
    CADRE_ADD_SYSTEM(schema, announce);
    return cadre::world(schema, {.threads = 1});
}

static void qualified_types_serve_everywhere_and_lists_are_ranges()
{
    const cadre::world world = make();
    CHECK(world);
    const TownRef town = CADRE_CREATE(world, Town, .at = {3, 4});
    const RiderRef first = CADRE_CREATE(world, Rider, .goal = CADRE_SOME(town));
    const RiderRef second = CADRE_CREATE(world, Rider, .goal = CADRE_SOME(town));
    CHECK_OK(CADRE_SET(world, Rider, at, second, maths::flat::vec2{1, 2}));
    CHECK_OK(CADRE_SET(world, Rider, pace, second, Rules::Pace::ride));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Town, guests, town), 3);
    CHECK(CADRE_GET_GLOBAL(world, maths::flat::vec2)->y == 4);
    CHECK_OK(CADRE_EMIT(world, maths::flat::vec2, maths::flat::vec2{9, 9}));

    char text[128];
    cadre_print_entity(world, CADRE_ARCHETYPE_OF(world, Rider), second.slot, text, sizeof text);
    CHECK_CONTAINS(text, "pace: ride, goal: Town 1, trail: [{x: 1, y: 2}]");
    CHECK_CONTAINS(CADRE_TYPE(maths::flat::vec2)->name, "vec2");

    uint32_t arrivals = 0;
    for (const Arrived &arrived : CADRE_TAKE_EVENT_SPAN(world, Arrived))
        arrivals += arrived.at.x == 3 && arrived.count == 2;
    CHECK_EQ(arrivals, 2);
    CHECK(CADRE_TAKE_EVENT_SPAN(world, Arrived).empty());

    const RiderList riders = CADRE_QUERY(world, Rider, CADRE_WITH(goal));
    CHECK(std::vector(riders.begin(), riders.end()) == std::vector({first, second}));
    for (maths::flat::vec2 &point : *CADRE_EDIT(world, Rider, trail, second))
        point.x = 7;
    CHECK(CADRE_GET(world, Rider, trail, second)->begin()->x == 7);
#ifdef __cpp_lib_ranges
    static_assert(std::is_same_v<std::ranges::range_reference_t<const Trail>,
        const maths::flat::vec2 &>);
    static_assert(std::ranges::contiguous_range<PlaceList> &&
                  std::ranges::sized_range<cadre_slots>);
    CHECK_EQ(std::ranges::distance(RiderList{}), 0);
#endif
}

template <class World>
concept can_be_destroyed = requires(World world)
{
    cadre_world_destroy(world);
};

static void owners_free_what_they_hold_once()
{
    static_assert(can_be_destroyed<cadre_world *> && !can_be_destroyed<cadre::world>);
    static_assert(!std::is_copy_constructible_v<cadre::world>);
    static size_t blocks;
    const cadre_allocator counting = {
        [](void *, size_t size, size_t alignment) {
            return blocks++, operator new (size, std::align_val_t{alignment});
        },
        [](void *, void *block, size_t, size_t alignment) {
            blocks--, operator delete (block, std::align_val_t{alignment});
        }};
    {
        cadre::world world(cadre_world_clone(make(), nullptr));
        cadre::schema schema;
        CADRE_ADD_ARCHETYPE(schema, Town);
        world = cadre::world(schema, {.threads = 1, .allocator = counting});
        CHECK(blocks != 0);
        const cadre::snapshot empty(world);
        CADRE_CREATE(world, Town);
        const cadre::world moved = std::move(world);
        CHECK(!world); // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
        CHECK_OK(cadre_snapshot_restore(moved, empty));
        CHECK_EQ(CADRE_COUNT(moved, Town), 0);

        CADRE_ADD_SYSTEM(schema, ride);
        cadre_error error;
        CHECK(!cadre::world(schema, {}, &error));
        CHECK_CONTAINS(error.message, "Rider");
    }
    CHECK_EQ(blocks, 0);
}

static void references_compare_and_hash()
{
    static_assert(TownRef{1} == TownRef{1} && TownRef{1} != TownRef{2} && TownRef{1} < TownRef{2});
    static_assert(TownWeak{1, 0} != TownWeak{1, 1} && TownWeak{0, 5} == TownWeak{});
    static_assert(PlaceRef{1, 0} != PlaceRef{1, 1} && PlaceRef{0, 1} == PlaceRef{});
    static_assert(PlaceWeak{1, 2, 0} != PlaceWeak{1, 2, 1});
    static_assert(!std::equality_comparable_with<TownRef, RiderRef>);
    CHECK_EQ((std::unordered_set<PlaceRef>{{1, 0}, {1, 1}, {0, 0}, {0, 1}, {1, 1}}.size()), 3);
    CHECK_EQ((std::unordered_set<game::GhostRef>{{1}, {2}, {1}}.size()), 2);
    CHECK_EQ((std::map<game::GhostWeak, int>{{{1, 1}, 0}, {{1, 2}, 0}, {{1, 1}, 0}}.size()), 2);

    std::unordered_set<size_t> hashes;
    for (uint32_t i = 0; i < 4096; i++)
        hashes.insert(std::hash<PlaceWeak>{}({1 + i % 16, i / 16 % 16, i / 256}));
    CHECK_EQ(hashes.size(), 4096);
}

namespace expressions
{
/* As a library of expression templates may have. */
template <class Left, class Right> int operator->*(Left &&, Right &&)
{
    return -1;
}

static void a_programs_own_operator_changes_no_macro()
{
    const cadre::world world = make();
    CHECK_EQ(CADRE_CREATE(world, Town).slot, 1);
    CHECK_EQ(CADRE_COUNT(world, Town), 1);
}
} // namespace expressions

int main()
{
    RUN(qualified_types_serve_everywhere_and_lists_are_ranges);
    RUN(owners_free_what_they_hold_once);
    RUN(references_compare_and_hash);
    RUN(expressions::a_programs_own_operator_changes_no_macro);
    return 0;
}
