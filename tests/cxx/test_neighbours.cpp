/* Searches as ranges, on a qualified type and a family, from a system and from the host. */
#include "check.h"

#include <cadre/cadre.hpp>
#include <vector>

namespace geo
{
struct point {
    double x, y, z;
};
} // namespace geo

CADRE_QUALIFIED(geo, point,
    CADRE_DESCRIBE(point, CADRE_FIELD(double, x), CADRE_FIELD(double, y), CADRE_FIELD(double, z)));
CADRE_REFS(Star, Comet);
CADRE_FAMILY_REFS(Body, Star, Comet);
CADRE_ARCHETYPE(Star, CADRE_REQUIRED(geo::point, at), CADRE_REQUIRED(double, pull));
CADRE_ARCHETYPE(Comet, CADRE_REQUIRED(geo::point, at));
CADRE_FAMILY(Body, CADRE_REQUIRED(geo::point, at));

#ifdef __cpp_lib_ranges
static_assert(std::ranges::input_range<cadre::hits<StarRef, geo::point>>);
#endif

CADRE_EACH(attract, Star, CADRE_READ(at), CADRE_WRITE(pull), CADRE_NEAR(Body, at, bodies))
{
    for (const auto [ref, offset, distance_squared] : CADRE_HITS_NEAR(Body, at, bodies, *at, 200))
        *pull += ref.member * (offset.z + distance_squared);
    *pull += CADRE_NEAREST(bodies, *at, 9, CADRE_WIDEN(Body, Star, self)).slot;
}

int main()
{
    const cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Star);
    CADRE_ADD_ARCHETYPE(schema, Comet);
    CADRE_ADD_FAMILY(schema, Body);
    CADRE_ADD_SPACE(schema, Body, at, .cell = 16);
    CADRE_ADD_SYSTEM(schema, attract);
    const cadre::world world(schema);
    const StarRef sun = CADRE_CREATE(world, Star, .at = {0, 0, 0});
    double wanted = 1;
    for (int i = 1; i <= 300; i++) {
        CADRE_CREATE(world, Comet, .at = {0, 0, static_cast<double>(i)});
        wanted += i <= 200 ? i + i * i : 0;
    }
    CHECK_OK(cadre_tick(world));
    CHECK(*CADRE_GET(world, Star, pull, sun) == wanted);

    const geo::point centre = {0, 0, 10.25};
    std::vector<uint32_t> slots;
    for (const auto hit : CADRE_HITS_NEAREST(Body, at, world, centre, 99, 3, BodyRef{}))
        slots.push_back(hit.ref.slot);
    for (const auto hit : CADRE_HITS_IN_BOX(Body, at, world, centre, {0, 0, 1}))
        slots.push_back(hit.ref.slot);
    CHECK((slots == std::vector<uint32_t>{10, 11, 9, 10, 11}));
    return 0;
}
