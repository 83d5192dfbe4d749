/* A hash that ignores slots. */
#include "check.h"

CADRE_REFS(Coin);

CADRE_ARCHETYPE(Coin,
    CADRE_REQUIRED(uint32_t, worth));

static cadre_world *purse(uint32_t first, uint32_t second)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Coin);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Coin, .worth = first);
    CADRE_CREATE(world, Coin, .worth = second);
    return world;
}

int main(void)
{
    cadre_world *one = purse(1, 5), *same = purse(5, 1), *other = purse(2, 4);
    CHECK(cadre_hash(one) != cadre_hash(same));
    CHECK(cadre_digest(one) == cadre_digest(same));
    CHECK(cadre_digest(one) != cadre_digest(other));
    cadre_world_destroy(one);
    cadre_world_destroy(same);
    cadre_world_destroy(other);
    return 0;
}
