/* Sparks that come and go in every tick, and stay in one run of slots, the glowing ones first. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Spark);
CADRE_ARCHETYPE(Spark, CADRE_REQUIRED(uint32_t, life), CADRE_OPTIONAL(float, glow));

CADRE_EACH(age, Spark, CADRE_WRITE(life), CADRE_COMMANDS(Spark, sparks))
{
    if (--*life == 0)
        CADRE_DELETE(sparks, Spark, self);
    else if (*life == 10)
        CADRE_SET(sparks, Spark, glow, self, 1.0F);
}

CADRE_EACH(fade, Spark, CADRE_WRITE(glow))
{
    *glow *= 0.5F;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Spark, .packed = true, .group_by = "glow");
    CADRE_ADD_SYSTEM(schema, age);
    CADRE_ADD_SYSTEM(schema, fade);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const SparkWeak first = CADRE_WEAK(world, Spark, CADRE_CREATE(world, Spark, .life = 1000));
    for (uint32_t tick = 0; tick < 100; tick++) {
        for (uint32_t i = 0; i < 20; i++)
            CADRE_CREATE(world, Spark, .life = 11 + (tick + i * 7) % 30);
        cadre_tick(world);
    }

    const SparkList all = CADRE_QUERY(world, Spark);
    const SparkList glowing = CADRE_QUERY(world, Spark, CADRE_WITH(glow));
    const SparkRef moved = CADRE_UPGRADE(world, Spark, first);
    printf("%u sparks end at slot %u, and the %u that glow at slot %u; the first is now in %u\n",
        all.count, all.refs[all.count - 1].slot, glowing.count,
        glowing.refs[glowing.count - 1].slot, moved.slot);
    const bool right = all.refs[all.count - 1].slot == all.count &&
                       glowing.refs[glowing.count - 1].slot == glowing.count &&
                       *CADRE_GET(world, Spark, life, moved) == 900 &&
                       cadre_last_error(world)->status == CADRE_OK;
    cadre_world_destroy(world);
    return !right;
}
