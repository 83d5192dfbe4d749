/* Listing a system's terms. */
#include "check.h"

CADRE_REFS(Ship);
CADRE_ARCHETYPE(Ship, CADRE_REQUIRED(float, x), CADRE_OPTIONAL(float, speed));

CADRE_EACH(sail, Ship, CADRE_WRITE(x), CADRE_READ(speed))
{
    *x += *speed;
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_SYSTEM(schema, sail, .grain = 7);
    cadre_world *world = make_world(schema, 1, NULL);

    const cadre_system_info system = cadre_system_describe(world, 0);
    CHECK_EQ(system.archetype.id, cadre_archetype_find(world, "Ship").id);
    CHECK_EQ(system.options->grain, 7);

    cadre_term_info terms[2];
    CHECK_EQ(cadre_system_terms(world, 0, terms, 2), 2);
    const cadre_term_info x = terms[0];
    CHECK(x.kind == CADRE_TERM_WRITE && strcmp(x.kind_name, "write") == 0 && x.writes);
    CHECK(x.depth == 0 && !x.in_condition && !x.keyed && x.key == 0 && !x.field);
    CHECK(x.archetype.id == system.archetype.id && x.cell == UINT32_MAX);
    CHECK_EQ(x.component.id, cadre_component_find(world, x.archetype, "x").id);
    CHECK_EQ(x.type->kind, CADRE_TYPE_FLOAT);
    CHECK(!terms[1].writes);
    cadre_world_destroy(world);
    return 0;
}
