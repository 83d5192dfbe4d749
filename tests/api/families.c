/* Families: declaring them, their references, and what the host does with them. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Hero, Crate, Wolf);
CADRE_FAMILY_REFS(Target, Hero, Crate, Wolf);
CADRE_ARCHETYPE(Hero, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(int32_t, armor));
CADRE_ARCHETYPE(Crate, CADRE_REQUIRED(int32_t, health));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(TargetRef, prey, .on_delete = CADRE_CLEAR));
CADRE_FAMILY(Target, CADRE_REQUIRED(int32_t, health), CADRE_OPTIONAL(int32_t, armor),
    CADRE_OPTIONAL(TargetRef, prey));

static void use_macros(cadre_world *world, TargetRef wolf, TargetRef crate)
{
    CHECK_OK(CADRE_SET(world, Target, prey, wolf, crate));
    *CADRE_EDIT(world, Target, health, crate) += 1;
    CHECK(*CADRE_GET(world, Target, health, crate) == 4 && !CADRE_HAS(world, Target, armor, crate));
    CHECK_OK(CADRE_REMOVE(world, Target, armor, crate));
    CHECK_EQ(CADRE_ADD(world, Target, armor, crate), CADRE_ERROR_UNKNOWN);
    const CADRE_VIEW_TYPE(Target, health) healths = CADRE_VIEW(world, Target, health);
    CHECK_EQ(CADRE_VIEW_AT(healths, Target, health, wolf), 6);

    const TargetRef cub = CADRE_CLONE(world, Target, wolf);
    const TargetWeak weak = CADRE_WEAK(world, Target, cub);
    CHECK(CADRE_SAME(Target, CADRE_UPGRADE(world, Target, weak), cub));
    CHECK_OK(CADRE_DELETE(world, Target, cub));
    CHECK(!CADRE_ALIVE(world, Target, cub) && CADRE_COUNT(world, Target) == 2);

    const TargetList hunters = CADRE_QUERY(world, Target, CADRE_WITH(prey));
    CHECK(hunters.count == 1 && CADRE_SAME(Target, hunters.refs[0], wolf));
    CHECK_EQ(CADRE_GET_HOLDERS(world, Target, prey, crate).count, 1);
    CHECK(CADRE_SAME(Target, CADRE_PARENTS_FIRST(world, Target, prey).refs[0], crate));
}

static void use_functions(cadre_world *world)
{
    const cadre_archetype family = cadre_family_at(world, 0);
    const cadre_archetype wolves = cadre_member_at(world, family, 2);
    CHECK(cadre_archetype_find(world, "Target").id == family.id && cadre_count(world, family) == 2);
    const cadre_component prey = cadre_component_find(world, family, "prey");
    const cadre_filter filter = {CADRE_TERM_WITHOUT, prey, 0};
    const cadre_query_desc desc = {family, &filter, 1};
    const cadre_query query = cadre_query_lookup(world, &desc);
    const cadre_family_refs idle = cadre_query_list_refs(world, family, query);
    CHECK(idle.count == 1 && idle.items[0].slot == 1 && idle.items[0].member == 1);
    cadre_family_ref crate;
    CHECK_EQ(cadre_query_copy_refs(world, query, &crate, 1), 1);
    CHECK_EQ(cadre_query_scan_refs(world, &desc, &crate, 1), 1);
    CHECK(cadre_query_test_ref(world, query, crate));

    CHECK_EQ(cadre_get_holders_of(world, cadre_component_find(world, wolves, "prey"), NULL, family,
                 crate)
                 .count,
        1);
    CHECK_EQ(cadre_get_holder_refs(world, prey, NULL, family, crate).items[0].member, 2);
    CHECK_EQ(cadre_parents_first_refs(world, prey, NULL).count, 2);
}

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
    use_macros(world, target, CADRE_WIDEN(Target, Crate, CADRE_CREATE(world, Crate, .health = 3)));
    use_functions(world);
    cadre_world_destroy(world);
    return 0;
}
