/* Value indexes, and the check for order-free models. */
#include "check.h"

CADRE_REFS(Town, Port);
CADRE_FAMILY_REFS(Place, Town, Port);

CADRE_STRUCT(Tile, CADRE_FIELD(int16_t, x), CADRE_FIELD(int16_t, y));

CADRE_ARCHETYPE(Town,
    CADRE_ID(id),
    CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(Tile, tile),
    CADRE_REQUIRED(uint32_t, sharing));

CADRE_ARCHETYPE(Port,
    CADRE_REQUIRED(Tile, tile));

CADRE_FAMILY(Place, CADRE_REQUIRED(Tile, tile));

CADRE_EACH(survey, Town, CADRE_READ(tile), CADRE_READ(name), CADRE_WRITE(sharing),
    CADRE_FINDS(Place, tile, places), CADRE_FINDS(Town, name, names))
{
    *sharing = CADRE_FIND(places, Place, tile, *tile).count;
    CHECK_EQ(cadre_index_find_refs(places.index, tile).count, *sharing);
    const cadre_index *index = names.index;
    CHECK_EQ(CADRE_FIND_TEXT(index, Town, name, "Ely").refs[0].slot, self.slot);
    CHECK_EQ(cadre_index_find(index, name).items[0], self.slot);
}

int main(void)
{
    CHECK(CADRE_TERM_FIND == 32 && CADRE_ERROR_DUPLICATE == 20);
    CHECK(CADRE_HAZARD_SHARED == 1 && CADRE_HAZARD_LIST == 2 && CADRE_HAZARD_NO_ID == 3);
    CHECK(CADRE_HAZARD_ROUNDING == 4 && CADRE_HAZARD_MERGE == 5 && CADRE_NO_TERM == UINT32_MAX);
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_ARCHETYPE(schema, Port);
    CADRE_ADD_FAMILY(schema, Place);
    CADRE_ADD_INDEX(schema, Town, name, .unique = true);
    CADRE_ADD_INDEX(schema, Place, tile);
    const cadre_index_options options = {.unique = false};
    CHECK_OK(cadre_schema_add_index(schema, "Town", "id", &options));
    CADRE_ADD_SYSTEM(schema, survey);
    cadre_world *world = make_world(schema, 1, NULL);

    cadre_string name = {0};
    CHECK_OK(cadre_string_set(&name, "Ely"));
    const Tile tile = {3, 4};
    const cadre_id id = 7;
    const TownRef town = CADRE_CREATE(world, Town, .id = id, .name = name, .tile = tile);
    CADRE_CREATE(world, Port, .tile = tile);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(*CADRE_GET(world, Town, sharing, town), 2);
    CHECK_EQ(CADRE_FIND(world, Town, id, 7).refs[0].slot, town.slot);
    CHECK_EQ(CADRE_FIND_TEXT(world, Town, name, "Elm").count, 0);
    const PlaceList here = CADRE_FIND(world, Place, tile, tile);
    CHECK(here.count == 2 && here.refs[0].member == CADRE_MEMBER(Place, Port));

    const cadre_component ids = CADRE_COMPONENT_OF(world, Town, id);
    CHECK(cadre_index_describe(world, ids)->unique);
    CHECK(!cadre_index_describe(world, CADRE_COMPONENT_OF(world, Town, tile)));
    CHECK_EQ(cadre_find(world, ids, &id).count, 1);
    CHECK_EQ(cadre_find_refs(world, CADRE_COMPONENT_OF(world, Place, tile), &tile).count, 2);

    cadre_hazard hazard;
    uint32_t count;
    CHECK_OK(cadre_check_order_free(world, &hazard, 1, &count));
    const cadre_hazard_kind kind = hazard.kind;
    CHECK(count == 1 && kind == CADRE_HAZARD_NO_ID && hazard.term == 3);
    CHECK_CONTAINS(hazard.system, "survey");
    CHECK_CONTAINS(hazard.message, "give Port a CADRE_ID");
    cadre_world_destroy(world);
    return 0;
}
