/* A prefab lives in a world of its own, and is copied with all its parts. */
#include <cadre/cadre.h>

CADRE_REFS(Part);
CADRE_ARCHETYPE(Part, CADRE_OPTIONAL(PartRef, parent, .on_delete = CADRE_CASCADE));

static PartRef instantiate(cadre_world *world, cadre_world *prefabs, PartRef prefab)
{
    const cadre_entity root = {CADRE_ARCHETYPE_OF(prefabs, Part), prefab.slot};
    PartRef copy = {0};
    cadre_copy_entities(world, prefabs, &root, 1, &copy.slot, NULL);
    return copy;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Part);
    const cadre_world_desc desc = {.threads = 1};
    cadre_world *const prefabs = cadre_world_create(schema, &desc, NULL);
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);

    const PartRef hull = CADRE_CREATE(prefabs, Part);
    const PartRef turret = CADRE_CREATE(prefabs, Part, .parent = CADRE_SOME(hull));
    CADRE_CREATE(prefabs, Part, .parent = CADRE_SOME(turret));

    instantiate(world, prefabs, hull);
    const PartRef second = instantiate(world, prefabs, hull);
    const bool right =
        CADRE_COUNT(world, Part) == 6 && CADRE_GET_HOLDERS(world, Part, parent, second).count == 1;
    cadre_world_destroy(prefabs);
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
