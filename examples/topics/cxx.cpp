/* The snippets of docs/cxx.md. */
#include <cadre/cadre.hpp>
#include <cstdio>
#include <unordered_map>

namespace glm
{ /* stands for the library of that name */
struct vec2 {
    float x, y;
};
} // namespace glm

CADRE_REFS(Town, Trader);

CADRE_QUALIFIED(glm, vec2, CADRE_DESCRIBE(vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y)));
CADRE_STRUCT(Arrived, CADRE_FIELD(TownWeak, town), CADRE_FIELD(glm::vec2, at));

CADRE_BOX(Name, std::string);
CADRE_BOX(Route, std::vector<TownRef>);
CADRE_VECTOR_BOX(Trail, glm::vec2);

CADRE_ARCHETYPE(Town, CADRE_REQUIRED(Name, name), CADRE_REQUIRED(glm::vec2, at));
CADRE_ARCHETYPE(Trader, CADRE_REQUIRED(Route, route), CADRE_REQUIRED(Trail, trail));

CADRE_EACH(travel, Trader, CADRE_READ(route), CADRE_WRITE(trail), CADRE_LOOKUP(Town, at, places),
    CADRE_ENTITIES(Town, towns), CADRE_EMITS(Arrived, arrivals))
{
    const TownRef next = (**route)[(*trail)->size() % (*route)->size()];
    (*trail)->push_back(CADRE_AT(places, next));
    CADRE_EMIT(arrivals, Arrived, Arrived{CADRE_WEAK(towns, Town, next), (*trail)->back()});
}

int main()
{
    const cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Trader);
    CADRE_ADD_SPACE(schema, Town, at, .cell = 10);
    CADRE_ADD_EVENT(schema, Arrived, .for_host = true);
    CADRE_ADD_SYSTEM(schema, travel);
    const cadre::world world(schema, {.threads = 2});
    if (!world)
        return 1;

    const TownRef ash = CADRE_CREATE(world, Town, .name = Name("Ash"), .at = {0, 0});
    const TownRef elm = CADRE_CREATE(world, Town, .name = Name("Elm"), .at = {3, 4});
    CADRE_CREATE(world, Trader, .route = Route{ash, elm});
    **CADRE_EDIT(world, Town, name, elm) += "wood";

    const cadre::snapshot start(world);
    for (int i = 0; i < 3; i++)
        cadre_tick(world);

    std::unordered_map<TownRef, int> visits;
    for (const Arrived &arrived : CADRE_TAKE_EVENT_SPAN(world, Arrived))
        visits[CADRE_UPGRADE(world, Town, arrived.town)]++;
    for (const TownRef town : CADRE_QUERY(world, Town))
        std::printf("%s: %d\n", (*CADRE_GET(world, Town, name, town))->c_str(), visits[town]);

    for (const auto hit : CADRE_HITS_NEAR(Town, at, world, glm::vec2{}, 10))
        std::printf("a town %g to the east\n", hit.offset.x);

    return visits[ash] != 2 || **CADRE_GET(world, Town, name, elm) != "Elmwood" ||
           cadre_snapshot_restore(world, start) != CADRE_OK;
}
