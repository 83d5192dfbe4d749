/* What cadre.hpp offers. */
#include "check.h"

#include <cadre/cadre.hpp>
#include <unordered_set>

namespace flat
{
struct point {
    float x, y;
};
} // namespace flat

CADRE_REFS(Ship);
CADRE_QUALIFIED(flat, point, CADRE_DESCRIBE(point, CADRE_FIELD(float, x), CADRE_FIELD(float, y)));
CADRE_BOX(Name, std::string);
CADRE_VECTOR_BOX(Wake, flat::point);
CADRE_ARCHETYPE(Ship, CADRE_REQUIRED(Name, name), CADRE_REQUIRED(Wake, wake),
    CADRE_REQUIRED(std::uint8_t, masts));

int main()
{
    cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_EVENT(schema, flat::point, .for_host = true);
    cadre::world world;
    cadre_error error;
    world = cadre::world(schema, {.threads = 1}, &error);
    cadre_schema_destroy(schema.release());
    CHECK(world && !schema);

    const ShipRef ship =
        CADRE_CREATE(world, Ship, .name = Name("Ann"), .wake = Wake{{1, 2}, {3, 4}});
    const cadre::snapshot snapshot(world);
    const cadre::world clone(cadre_world_clone(world, nullptr));
    const cadre::box<std::string> &name = *CADRE_GET(clone, Ship, name, ship);
    CHECK(*name == "Ann" && (*CADRE_EDIT(clone, Ship, wake, ship))->size() == 2);

    std::unordered_set<ShipWeak> seen;
    for (const ShipRef each : CADRE_QUERY(world, Ship)) {
        CHECK(each == ship && each > ShipRef{});
        seen.insert(CADRE_WEAK(world, Ship, each));
    }
    CHECK_EQ(seen.size(), 1);

    CHECK_OK(CADRE_EMIT(world, flat::point, flat::point{5, 6}));
    const std::span<const flat::point> events = CADRE_TAKE_EVENT_SPAN(world, flat::point);
    CHECK(events.size() == 1 && events[0].y == 6);
    return 0;
}
