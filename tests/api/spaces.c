/* Spaces, with and without macros. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Ant, Bee);
CADRE_FAMILY_REFS(Bug, Ant, Bee);
CADRE_STRUCT(Spot, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y));
CADRE_ARCHETYPE(Ant, CADRE_REQUIRED(Spot, spot), CADRE_REQUIRED(int32_t, seen));
CADRE_ARCHETYPE(Bee, CADRE_REQUIRED(Spot, spot));
CADRE_FAMILY(Bug, CADRE_REQUIRED(Spot, spot));

static int32_t count_around(const cadre_space *bugs, Spot centre)
{
    const Spot reach = {1, 1};
    int32_t count = 0;
    CADRE_FOR_BOX(hit, Bug, spot, bugs, centre, reach) {
        count++;
    }
    return count;
}

CADRE_EACH(look, Ant, CADRE_READ(spot), CADRE_WRITE(seen), CADRE_NEAR(Bug, spot, bugs),
    CADRE_NEAR(Ant, spot, ants))
{
    *seen = count_around(bugs.space, *spot);
    CADRE_FOR_NEAR(first, Bug, spot, bugs, *spot, 3) {
        if (first.distance_squared == 0)
            continue;
        CADRE_FOR_NEAREST(second, Ant, spot, ants, *spot, 100, 5, self) {
            *seen += 10 * second.offset.x;
            break;
        }
    }
    *seen += 1000 * (int32_t)CADRE_NEAREST(bugs, *spot, 2, CADRE_WIDEN(Bug, Ant, self)).member;
}

static void count_all(const cadre_chunk *chunk)
{
    const Spot origin = {0, 0};
    cadre_search search;
    uint32_t count = cadre_search_near(&search, (const cadre_space *)chunk->args[0], &origin, 99);
    for (; count != 0; count = cadre_search_next(&search))
        *(uint32_t *)chunk->context += count;
}

int main(void)
{
    uint32_t counted = 0;
    const cadre_space_options options = {.cell = 2, .period = {10, 0}};
    const cadre_term near_term = {.kind = CADRE_TERM_NEAR, .archetype = "Bug", .component = "spot"};
    const cadre_system_desc counter = {.name = "count",
        .terms = &near_term,
        .term_count = 1,
        .run = count_all,
        .context = &counted};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_FAMILY(schema, Bug);
    CADRE_ADD_SPACE(schema, Ant, spot, .cell = 1);
    CHECK_OK(cadre_schema_add_space(schema, "Bug", "spot", &options));
    CADRE_ADD_SYSTEM(schema, look);
    cadre_schema_add_system(schema, &counter, NULL);
    cadre_world *world = make_world(schema, 1, NULL);
    const AntRef ant = CADRE_CREATE(world, Ant, .spot = {0, 0});
    const AntRef other = CADRE_CREATE(world, Ant, .spot = {5, 0});
    const BeeRef bee = CADRE_CREATE(world, Bee, .spot = {9, 1});
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Ant, seen, ant), 1052);
    CHECK_EQ(counted, 3);

    const Spot origin = {0, 0}, reach = {1, 1};
    CHECK_EQ(CADRE_GET_NEAREST(world, Ant, spot, origin, 5, ant).slot, other.slot);
    const cadre_component spot = CADRE_COMPONENT_OF(world, Bug, spot);
    CHECK(cadre_space_describe(world, spot)->period[0] == 10);
    CHECK(!cadre_space_describe(world, CADRE_COMPONENT_OF(world, Bee, spot)));
    const cadre_space *space = cadre_get_space(world, spot);
    const cadre_family_ref except = {ant.slot, 0};
    cadre_search search;
    CHECK_EQ(cadre_search_box(&search, space, &origin, &reach), 2);
    CHECK_EQ(cadre_search_nearest(&search, space, &origin, 9, 1, except), 1);
    Spot offset;
    memcpy(&offset, search.offsets, sizeof offset);
    CHECK(search.items[0] == bee.slot && search.members[0] == 1 && offset.x == -1);
    CHECK(search.distances_squared[0] == 2 && !search.more && search.count <= CADRE_SEARCH_BATCH);
    cadre_world_destroy(world);
    return 0;
}
