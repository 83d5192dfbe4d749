/* `cadre info`. */
#include "tool.h"

#include <inttypes.h>
#include <stdlib.h>

void print_name(const char *before, const char *name, int width)
{
    char *const text = printable(name);
    printf("%s%-*s", before, width, text);
    free(text);
}

static void print_row(const char *name, const char *kind, const cadre_type *type, uint64_t values,
    uint64_t bytes)
{
    print_name("  ", name, 24);
    print_name(" ", kind, 22);
    print_name(" ", type ? type->name : "-", 16);
    printf(" %10" PRIu64 " %12" PRIu64, values, bytes);
}

static void print_heading(void)
{
    printf("  %-24s %-22s %-16s %10s %12s\n", "name", "kind", "type", "values", "bytes");
}

static void print_component(cadre_world *world, cadre_component component, bool hidden)
{
    const cadre_component_desc *const desc = cadre_component_describe(world, component);
    uint32_t key_count;
    uint32_t *const keys = column_keys(world, component, &key_count);
    uint64_t values = 0;
    for (uint32_t i = 0; i < key_count; i++)
        values += cadre_column_copy(world, component, keys[i], NULL, NULL, 0);
    free(keys);
    print_row(desc->name, hidden ? "change tracking" : component_kind_name(desc->kind), desc->type,
        values, cadre_save_component_bytes(world, component));
    if (is_isotope(desc))
        printf("  keys: %u, names: %u", key_count, cadre_named_keys(world, component, NULL, 0));
    printf("\n");
}

static void print_table(const saved_table *table)
{
    const cadre_archetype_info *const info = &table->info;
    print_name("\narchetype ", info->name, 0);
    printf(": %u alive, %u deleting, %u free slots\n", info->count, info->deleting,
        table->end - 1 - info->count - info->deleting);
    print_heading();
    cadre_component component;
    for (uint32_t i = 0; (component = table_component(table, i)).id != 0; i++) {
        if (i != info->component_count)
            print_component(table->world, component, i > info->component_count);
    }
}

static void print_type(const cadre_type *type)
{
    if (type->kind != CADRE_TYPE_STRUCT && type->kind != CADRE_TYPE_ENUM)
        return;
    print_name(type->kind == CADRE_TYPE_STRUCT ? "struct " : "enum ", type->name, 0);
    printf(" {");
    for (uint32_t i = 0; i < type->field_count; i++) {
        print_name(i != 0 ? "; " : "", type->fields[i].type->name, 0);
        print_name(" ", type->fields[i].name, 0);
        if (type->fields[i].count != 0)
            printf("[%u]", type->fields[i].count);
    }
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        print_name(i != 0 ? ", " : "", type->enumerators[i].name, 0);
        printf(" = %" PRId64, type->enumerators[i].value);
    }
    printf("}\n");
}

int run_info(cadre_world *world)
{
    static const char *const cell_kinds[] = {"global", "local state", "disabled flag",
        "event cursor", "events", "change tracking", "parameters", "simulation", "run count"};
    const cadre_save_info *const save = cadre_save_describe(world);
    printf("format version %u, %zu bytes, checksum %016" PRIx64 "\n\n", save->version, save->size,
        save->checksum);
    for (uint32_t i = 0; i < save->type_count; i++)
        print_type(save->types[i]);
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++) {
        const saved_table table = table_of(world, cadre_archetype_at(world, i));
        print_table(&table);
    }
    if (cadre_cell_count(world) != 0) {
        printf("\nother state\n");
        print_heading();
    }
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        print_row(cell.name, cell_kinds[cell.kind], cell.type, cell.count, save->cell_bytes[i]);
        printf("\n");
    }
    return EXIT_SUCCESS;
}
