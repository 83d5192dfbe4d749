/* A piece of a level is built in a world of its own, and copied into the game with all its parts.
 */
#include <cadre/cadre.h>

CADRE_REFS(Part);
CADRE_ARCHETYPE(Part, CADRE_OPTIONAL(PartRef, parent, .on_delete = CADRE_CASCADE));

static PartRef bring_in(cadre_world *world, cadre_world *level, PartRef building)
{
    const cadre_entity root = {CADRE_ARCHETYPE_OF(level, Part), building.slot};
    PartRef copy = {0};
    cadre_copy_entities(world, level, &root, 1, &copy.slot, NULL);
    return copy;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Part);
    const cadre_world_desc desc = {.threads = 1};
    cadre_world *const level = cadre_world_create(schema, &desc, NULL);
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);

    const PartRef castle = CADRE_CREATE(level, Part);
    const PartRef tower = CADRE_CREATE(level, Part, .parent = CADRE_SOME(castle));
    CADRE_CREATE(level, Part, .parent = CADRE_SOME(tower));

    const PartRef copy = bring_in(world, level, castle);
    const bool right =
        CADRE_COUNT(world, Part) == 3 && CADRE_GET_HOLDERS(world, Part, parent, copy).count == 1;
    cadre_world_destroy(level);
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
