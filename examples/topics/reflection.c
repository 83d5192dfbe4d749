/* A program makes a world and saves it. The rest of the code knows none of its types. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Plant);
CADRE_ARCHETYPE(Plant, CADRE_REQUIRED(float, height), CADRE_OPTIONAL(float, water),
    CADRE_OPTIONAL(float, blight, .sparse = true));
CADRE_STRUCT(Weather, CADRE_FIELD(float, rain));

CADRE_EACH(grow, Plant, CADRE_WRITE(height), CADRE_READ(water))
{
    *height += *water;
}

static void list_components(cadre_world *world)
{
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++) {
        const cadre_archetype archetype = cadre_archetype_at(world, i);
        const cadre_archetype_info info = cadre_archetype_describe(world, archetype);
        for (uint32_t j = 0; j < info.component_count; j++) {
            const cadre_component component = cadre_component_at(world, archetype, j);
            printf("%s.%s\n", info.name, cadre_component_describe(world, component)->name);
        }
    }
}

static void list_globals(cadre_world *world)
{
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        if (cell.kind == CADRE_CELL_GLOBAL)
            printf("%s has %u fields\n", cell.name, cell.type->field_count);
    }
}

static void list_writers(cadre_world *world)
{
    for (uint32_t i = 0; i < cadre_system_count(world); i++) {
        cadre_term_info terms[64];
        const uint32_t count = cadre_system_terms(world, i, terms, 64);
        for (uint32_t j = 0; j < count && j < 64; j++) {
            if (terms[j].writes && terms[j].component.id != 0)
                printf("%s writes %s\n", cadre_system_describe(world, i).name,
                    cadre_component_describe(world, terms[j].component)->name);
        }
    }
}

static float sum(cadre_world *world, cadre_component component)
{
    const cadre_column column = cadre_column_get(world, component, 0);
    const float *const values = column.values;
    float total = 0;
    for (uint32_t slot = 1; slot < column.end; slot++) {
        if (column.present[slot / 64] >> slot % 64 & 1)
            total += values[slot];
    }
    return total;
}

static void fill(cadre_world *world, cadre_component component, float value)
{
    float *const values = cadre_column_edit(world, component, 0);
    const uint32_t end = cadre_column_get(world, component, 0).end;
    for (uint32_t slot = 1; values && slot < end; slot++)
        values[slot] = value; /* absent rows stay absent */
}

static cadre_status halve_some(cadre_world *world, cadre_component component)
{
    uint32_t slots[100];
    float values[100];
    uint32_t count = cadre_column_copy(world, component, 0, slots, values, 100);
    count = count < 100 ? count : 100;
    for (uint32_t i = 0; i < count; i++)
        values[i] /= 2;
    return cadre_column_set(world, component, 0, slots, values, count);
}

static bool print_first_plant(void)
{
    cadre_world *const save = cadre_world_open("garden.cadre", NULL, NULL);
    if (!save)
        return false; /* the cause has been logged */
    char text[200];
    const size_t length =
        cadre_print_entity(save, cadre_archetype_find(save, "Plant"), 1, text, sizeof text);
    puts(text); /* Plant 1 {height: 2, water: 3, blight: 4} */
    cadre_world_destroy(save);
    return length == sizeof "Plant 1 {height: 2, water: 3, blight: 4}" - 1;
}

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Plant);
    CADRE_ADD_GLOBAL(schema, Weather);
    CADRE_ADD_SYSTEM(schema, grow);
    cadre_world *const world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;
    const PlantRef first = CADRE_CREATE(world, Plant, .height = 2, .water = CADRE_SOME(1.0f),
        .blight = CADRE_SOME(8.0f));
    CADRE_CREATE(world, Plant, .height = 5);

    list_components(world);
    list_globals(world);
    list_writers(world);
    const cadre_archetype plant = cadre_archetype_find(world, "Plant");
    const cadre_component water = cadre_component_find(world, plant, "water");
    fill(world, water, 3);
    const bool right =
        sum(world, water) == 3 &&
        halve_some(world, cadre_component_find(world, plant, "blight")) == CADRE_OK &&
        *CADRE_GET(world, Plant, blight, first) == 4 &&
        cadre_save(world, "garden.cadre") == CADRE_OK && print_first_plant();
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
