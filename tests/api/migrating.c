/* A running world takes a new schema. */
#include "check.h"

CADRE_REFS(Pup, Hound);
CADRE_ARCHETYPE(Pup, CADRE_REQUIRED(int16_t, age));
CADRE_ARCHETYPE(Hound, CADRE_TAG(trained), CADRE_REQUIRED(int32_t, years, .alias = "age"));

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Pup);
    cadre_world *const world = make_world(schema, 1, NULL);
    const PupRef pup = CADRE_CREATE(world, Pup, .age = 3);

    schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hound, .alias = "Pup");
    CHECK_OK(cadre_migrate(world, schema, NULL));
    cadre_schema_destroy(schema);

    const HoundRef hound = {pup.slot};
    CHECK_EQ(*CADRE_GET(world, Hound, years, hound), 3);
    CHECK(!CADRE_HAS(world, Hound, trained, hound));
    cadre_world_destroy(world);
    return 0;
}
