/* Ids that systems make, and shuffled systems, with and without macros. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Cell);
CADRE_ARCHETYPE(Cell, CADRE_ID(id), CADRE_REQUIRED(cadre_id, child));

CADRE_EACH(divide, Cell, CADRE_WRITE(child), CADRE_COMMANDS(Cell, cells))
{
    CADRE_CREATE(cells, Cell, .child = 0);
    *child = CADRE_CREATED_ID(cells);
}

static void bud(const cadre_chunk *chunk)
{
    const cadre_archetype cell = cadre_chunk_resolve_archetype(chunk, "Cell", NULL);
    for (uint32_t i = 0; i < chunk->count; i++) {
        CHECK(chunk->ids[chunk->first + (chunk->rows ? chunk->rows[i] : i)] != 0);
        CHECK_OK(cadre_chunk_visit(chunk, i));
        CHECK(cadre_defer_create(chunk, cell, NULL) != 0);
        CHECK(cadre_defer_created_id(chunk) >> 63 == 1);
    }
}

int main(void)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_COMMANDS, .archetype = "Cell"}};
    const cadre_system_desc budding = {
        .name = "bud", .archetype = "Cell", .terms = terms, .term_count = 1, .run = bud};
    const cadre_system_options whole_calls = {.names_visits = true};
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cell);
    CADRE_ADD_SYSTEM(schema, divide, .shuffled = true);
    cadre_schema_add_system(schema, &budding, &whole_calls);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_world *other = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);

    const CellRef mother = CADRE_CREATE(world, Cell, .id = 1), daughter = {2};
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Cell), 4);
    CHECK(*CADRE_GET(world, Cell, child, mother) == *CADRE_GET(world, Cell, id, daughter));

    const cadre_entity migrant = {cadre_resolve_archetype(world, "Cell", NULL), mother.slot};
    const cadre_copy_options moving = {.keep_ids = true};
    CellRef arrived;
    CHECK_OK(cadre_copy_entities(other, world, &migrant, 1, &arrived.slot, &moving));
    CHECK_EQ(*CADRE_GET(other, Cell, id, arrived), 1);
    cadre_world_destroy(other);
    cadre_world_destroy(world);
    return 0;
}
