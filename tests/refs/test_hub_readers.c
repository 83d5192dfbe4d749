/* Chunks on several threads ask for a hub's holders, and the first to ask brings its array up to
 * date. */
#include "check.h"

#define CHILDREN 20000

CADRE_REFS(Node);
CADRE_ARCHETYPE(Node,
    CADRE_REQUIRED(uint32_t, sibling),
    CADRE_OPTIONAL(NodeRef, parent, .on_delete = CADRE_CASCADE));

CADRE_EACH(find_middle_sibling, Node, CADRE_WRITE(sibling), CADRE_READ(parent),
    CADRE_HOLDERS(Node, parent, children))
{
    const NodeList siblings = CADRE_HOLDERS_OF(children, *parent);
    *sibling = siblings.refs[siblings.count / 2].slot;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node);
    CADRE_ADD_SYSTEM(schema, find_middle_sibling);
    cadre_world *const world = make_world(schema, 4, NULL);
    const NodeRef root = CADRE_CREATE(world, Node, .sibling = 0);
    for (uint32_t i = 0; i < CHILDREN; i++)
        CADRE_CREATE(world, Node, .parent = CADRE_SOME(root));
    for (uint32_t gone = 1; gone <= 30; gone++) {
        CHECK_OK(CADRE_DELETE(world, Node, (NodeRef){2 + 100 * gone}));
        CHECK_OK(cadre_tick(world));
        for (uint32_t slot = 3; slot <= CHILDREN; slot += 100)
            CHECK_EQ(*CADRE_GET(world, Node, sibling, (NodeRef){slot}),
                2 + gone + (CHILDREN - gone) / 2);
    }
    CHECK_VALID(world);
    cadre_world_destroy(world);
    return 0;
}
