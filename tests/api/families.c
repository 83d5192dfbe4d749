/* Families: declaring them, and their references. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Hero, Crate, Wolf);
CADRE_FAMILY_REFS(Target, Hero, Crate, Wolf);
CADRE_ARCHETYPE(Hero, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(int32_t, armor));
CADRE_ARCHETYPE(Crate, CADRE_REQUIRED(int32_t, health));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(int32_t, health));
CADRE_FAMILY(Target, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(int32_t, armor));

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Hero);
    CADRE_ADD_ARCHETYPE(schema, Crate);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CHECK_OK(CADRE_ADD_FAMILY(schema, Target));
    const cadre_family_desc living = {.name = "Living", .members = "Hero, Wolf"};
    CHECK_OK(cadre_schema_add_family(schema, &living));
    cadre_world *world = make_world(schema, 1, NULL);

    const WolfRef wolf = CADRE_CREATE(world, Wolf, .health = 6);
    const TargetRef target = CADRE_WIDEN(Target, Wolf, wolf);
    CHECK_EQ(target.member, CADRE_MEMBER(Target, Wolf));
    CHECK(target.member < CADRE_MAX_MEMBERS);
    CHECK(CADRE_SAME(Wolf, CADRE_NARROW(Target, Wolf, target), wolf));
    CHECK_EQ(CADRE_NARROW(Target, Hero, target).slot, 0);
    cadre_world_destroy(world);
    return 0;
}
