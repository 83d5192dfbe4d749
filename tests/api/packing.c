/* Packed and grouped archetypes. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Bee);
CADRE_ARCHETYPE(Bee, CADRE_REQUIRED(int32_t, number), CADRE_TAG(queen), CADRE_TAG(away));

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Bee, .packed = true, .group_by = "queen, away");
    cadre_world *world = make_world(schema, 1, NULL);
    const BeeRef first = CADRE_CREATE(world, Bee, .number = 1);
    CHECK_EQ(CADRE_CREATE(world, Bee, .number = 2, .away = true).slot, 2);
    const BeeWeak queen =
        CADRE_WEAK(world, Bee, CADRE_CREATE(world, Bee, .number = 3, .queen = true));
    CHECK_OK(CADRE_DELETE(world, Bee, first));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_UPGRADE(world, Bee, queen).slot, 1);
    CHECK_EQ(*CADRE_GET(world, Bee, number, first), 3);
    cadre_world_destroy(world);
    return 0;
}
