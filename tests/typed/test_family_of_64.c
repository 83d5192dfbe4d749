/* The longest family that a macro can list. */
#include "check.h"

#define EIGHT(a) M##a##0, M##a##1, M##a##2, M##a##3, M##a##4, M##a##5, M##a##6, M##a##7
#define MEMBERS EIGHT(0), EIGHT(1), EIGHT(2), EIGHT(3), EIGHT(4), EIGHT(5), EIGHT(6), EIGHT(7)

CADRE_REFS(MEMBERS);
CADRE_FAMILY_REFS(Any, MEMBERS);
CADRE_FAMILY(Any, CADRE_REQUIRED(uint32_t, number), CADRE_OPTIONAL(AnyRef, parent), CADRE_TAG(odd));

CADRE_EACH(double_numbers, Any, CADRE_WRITE(number))
{
    *number += self.member;
}

/* The members are declared as the program runs, which spares the compiler 64 archetypes. */
static cadre_world *make_members(void)
{
    static const cadre_component_desc number = {.name = "number", .type = CADRE_TYPE(uint32_t)};
    static const cadre_component_desc parent = {.name = "parent",
        .type = CADRE_TYPE(AnyRef),
        .kind = CADRE_COMPONENT_OPTIONAL,
        .on_delete = CADRE_CASCADE};
    static const cadre_component_desc odd = {.name = "odd", .kind = CADRE_COMPONENT_TAG};
    const cadre_component_desc *const components[] = {&number, &parent, &odd};
    cadre_schema *schema = cadre_schema_create();
    for (uint32_t i = 64; i-- > 0;) {
        const char name[] = {'M', (char)('0' + i / 8), (char)('0' + i % 8), 0};
        const cadre_archetype_desc desc = {name, components, 2 + i % 2};
        cadre_schema_add_archetype(schema, &desc, NULL);
    }
    CADRE_ADD_FAMILY(schema, Any);
    CADRE_ADD_SYSTEM(schema, double_numbers);
    return make_world(schema, 1, NULL);
}

int main(void)
{
    cadre_world *world = make_members();
    /* A chain from the last member down to the first. */
    AnyRef above = {0, 0};
    for (uint32_t i = 64; i-- > 0;) {
        const AnyRef ref = {
            cadre_create(world, cadre_member_at(world, CADRE_ARCHETYPE_OF(world, Any), i), NULL),
            i};
        CHECK_OK(CADRE_SET(world, Any, number, ref, i));
        if (above.slot)
            CHECK_OK(CADRE_SET(world, Any, parent, ref, above));
        CHECK_EQ(CADRE_ADD(world, Any, odd, ref), i % 2 ? CADRE_OK : CADRE_ERROR_UNKNOWN);
        above = ref;
    }
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "its member M00 has no component 'odd'");
    CHECK_OK(cadre_tick(world));

    const AnyList odd = CADRE_QUERY(world, Any, CADRE_WITH(odd));
    const AnyList order = CADRE_PARENTS_FIRST(world, Any, parent);
    CHECK(odd.count == 32 && order.count == 64);
    for (uint32_t i = 0; i < 64; i++) {
        CHECK(order.refs[i].member == 63 - i && odd.refs[i / 2].member == (i | 1));
        CHECK_EQ(*CADRE_GET(world, Any, number, order.refs[i]), 2 * (63 - i));
    }
    const AnyRef top = order.refs[0];
    CHECK(CADRE_MEMBER(Any, M77) == 63 && CADRE_NARROW(Any, M77, top).slot == 1);
    CHECK_EQ(CADRE_GET_HOLDERS(world, Any, parent, top).refs[0].member, 62);
    CHECK_OK(CADRE_DELETE(world, Any, order.refs[10]));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Any), 10);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    return 0;
}
