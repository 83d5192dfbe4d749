/* Cells, columns, and saves opened without their program. */
#include "check.h"
#include <cadre/cadre.h>

CADRE_REFS(Well);

CADRE_ARCHETYPE(Well,
    CADRE_REQUIRED(int32_t, depth, .tracked = true),
    CADRE_ISOTOPE(int32_t, mineral, .sparse = true));
CADRE_STRUCT(Season, CADRE_FIELD(int32_t, day));

CADRE_SYSTEM(survey, CADRE_CHANGES(Well, depth, changes))
{
    (void)changes;
}

static cadre_world *dig(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Well);
    CADRE_ADD_GLOBAL(schema, Season);
    CADRE_ADD_SYSTEM(schema, survey);
    cadre_world *world = make_world(schema, 1, NULL);
    CADRE_CREATE(world, Well, .depth = 10);
    CADRE_CREATE(world, Well, .depth = 20);
    CADRE_GET_GLOBAL(world, Season)->day = 7;
    return world;
}

static void numbers(void)
{
    const int kinds[] = {CADRE_CELL_GLOBAL, CADRE_CELL_LOCAL, CADRE_CELL_DISABLED,
        CADRE_CELL_CURSOR, CADRE_CELL_EVENTS, CADRE_CELL_REMOVED};
    for (uint32_t i = 0; i < LENGTH(kinds); i++)
        CHECK_EQ(kinds[i], i);
    CHECK_EQ(CADRE_ERROR_READ_ONLY, 19);
}

static void cells(void)
{
    cadre_world *world = dig();
    CHECK(cadre_cell_count(world) >= 2);
    const cadre_cell_info cell = cadre_cell_describe(world, 0);
    const cadre_cell_kind kind = cell.kind;
    CHECK(kind == CADRE_CELL_GLOBAL && strcmp(cell.name, "Season") == 0);
    CHECK(cell.count == 1 && !cell.transient && ((const Season *)cell.values)->day == 7);
    CHECK(cadre_get_global(world, cell.type, NULL) == cell.values);
    cadre_world_destroy(world);
}

static void columns(void)
{
    cadre_world *world = dig();
    const cadre_component depth = CADRE_COMPONENT_OF(world, Well, depth);
    ((int32_t *)cadre_column_edit(world, depth, 0))[2] = 25;
    const cadre_column column = cadre_column_get(world, depth, 0);
    CHECK(column.end == 3 && column.live[0] == 6 && column.present[0] == 6);
    CHECK_EQ(((const int32_t *)column.values)[2], 25);

    const cadre_component mineral = CADRE_COMPONENT_OF(world, Well, mineral);
    uint32_t slot = 2, key = 0;
    int32_t value = 5;
    CHECK_OK(cadre_column_set(world, mineral, 9, &slot, &value, 1));
    slot = 0;
    value = 0;
    CHECK_EQ(cadre_column_copy(world, mineral, 9, &slot, &value, 1), 1);
    CHECK(slot == 2 && value == 5);
    CHECK_OK(cadre_key_set_name(world, mineral, 4, "salt"));
    CHECK(cadre_named_keys(world, mineral, &key, 1) == 1 && key == 4);

    const cadre_archetype well = CADRE_ARCHETYPE_OF(world, Well);
    const cadre_component shadow = cadre_hidden_component_at(world, well, 0);
    CHECK(strcmp(cadre_component_describe(world, shadow)->name, "depth@survey") == 0);
    const cadre_weak weak = cadre_make_weak(world, well, 1);
    CHECK_OK(cadre_delete(world, well, 1));
    CHECK_EQ(cadre_identity(world, well, 1).id, weak.id);
    cadre_world_destroy(world);
}

static void opening(void)
{
    cadre_world *world = dig();
    unsigned char bytes[2000];
    size_t size = 0;
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    CHECK_OK(cadre_save(world, "wells.cadre"));
    cadre_error error;
    cadre_world *from_file = cadre_world_open("wells.cadre", NULL, &error);
    cadre_world *from_memory = cadre_world_open_memory(bytes, size, NULL, NULL);
    CHECK(from_file && from_memory && error.status == CADRE_OK);
    CHECK(cadre_hash(from_file) == cadre_hash(world));
    const WellRef second = {2};
    CHECK_EQ(*CADRE_GET(from_memory, Well, depth, second), 20);
    CHECK_EQ(CADRE_SET(from_memory, Well, depth, second, 1), CADRE_ERROR_READ_ONLY);

    const cadre_save_info *save = cadre_save_describe(from_file);
    CHECK(save->version == CADRE_SAVE_VERSION && save->size == size && !cadre_save_describe(world));
    CHECK(save->checksum == cadre_save_describe(from_memory)->checksum);
    CHECK(save->type_count > 0 && save->types[0]->kind == CADRE_TYPE_INT);
    CHECK(save->type_bytes[0] == 4 && save->cell_bytes[0] == 4);
    CHECK_EQ(cadre_save_component_bytes(from_file, CADRE_COMPONENT_OF(from_file, Well, depth)), 8);
    cadre_world_destroy(from_file);
    cadre_world_destroy(from_memory);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(numbers);
    RUN(cells);
    RUN(columns);
    RUN(opening);
    return 0;
}
