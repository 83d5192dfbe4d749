/* Saying where a system is defined, and hearing what a rebind leaves. */
#include "check.h"

static void add_one(const cadre_chunk *chunk)
{
    *(int *)chunk->context += 1;
}

static void add_ten(const cadre_chunk *chunk)
{
    *(int *)chunk->context += 10;
}

static void add_hundred(const cadre_chunk *chunk)
{
    *(int *)chunk->context += 100;
}

static void add_update(cadre_schema *schema, void (*run)(const cadre_chunk *), int *sum,
    const char *origin)
{
    const cadre_system_desc desc = {.name = "update", .run = run, .context = sum};
    CHECK_OK(cadre_schema_add_system_from(schema, &desc, NULL, origin));
}

static bool count_unbound(void *context, const cadre_unbound *unbound)
{
    CHECK(unbound->kind == CADRE_UNBOUND_SYSTEM && strcmp(unbound->name, "update") == 0);
    CHECK_EQ(strlen(unbound->place), 0);
    CHECK_CONTAINS(unbound->message, "update");
    ++*(int *)context;
    return true;
}

int main(void)
{
    CHECK(CADRE_UNBOUND_SYSTEM == 1 && CADRE_UNBOUND_CONDITION == 2);
    CHECK(CADRE_UNBOUND_INITIALIZER == 3 && CADRE_UNBOUND_HOOKS == 4);
    int sum = 0, unbound = 0;
    cadre_schema *schema = cadre_schema_create();
    add_update(schema, add_one, &sum, "air.c:1");
    add_update(schema, add_ten, &sum, "sea.c:1");
    cadre_world *world = make_world(schema, 1, NULL);

    schema = cadre_schema_create();
    add_update(schema, add_hundred, &sum, "sea.c:2");
    const cadre_rebind_options options = {.report = count_unbound, .report_context = &unbound};
    CHECK_OK(cadre_rebind_with(world, schema, &options));
    CHECK_OK(cadre_rebind_with(world, schema, NULL));
    cadre_schema_destroy(schema);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(sum, 101);
    CHECK_EQ(unbound, 1);
    cadre_world_destroy(world);
    return 0;
}
