/* The searches of a space as ranges. */
#include "check.h"

#include <cadre/cadre.hpp>

CADRE_REFS(Tree);
CADRE_STRUCT(Plot, CADRE_FIELD(int16_t, x), CADRE_FIELD(int16_t, y));
CADRE_ARCHETYPE(Tree, CADRE_REQUIRED(Plot, plot));

static int add_up(cadre::hits<TreeRef, Plot> hits)
{
    int sum = 0;
    for (const cadre::hit<TreeRef, Plot> hit : hits)
        sum += hit.offset.x;
    return sum;
}

int main()
{
    const cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Tree);
    CADRE_ADD_SPACE(schema, Tree, plot, .cell = 1);
    const cadre::world world(schema);
    const TreeRef oak = CADRE_CREATE(world, Tree, .plot = {1, 1});
    CADRE_CREATE(world, Tree, .plot = {2, 2});
    CHECK_EQ(add_up(CADRE_HITS_NEAR(Tree, plot, world, Plot{}, 2)), 1);
    CHECK_EQ(add_up(CADRE_HITS_IN_BOX(Tree, plot, world, Plot{}, {2, 2})), 3);
    CHECK_EQ(add_up(CADRE_HITS_NEAREST(Tree, plot, world, Plot{}, 9, 1, oak)), 2);
    return 0;
}
