/* `cadre info`. */
#include "tool.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_name(const char *before, const char *name, int width)
{
    char *const text = printable(name);
    printf("%s%-*s", before, width, text);
    free(text);
}

static void print_row(const char *name, const char *kind, const cdr_image_type *type,
    uint64_t values, uint64_t bytes)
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

static void print_table(const cdr_image_table *table)
{
    const uint32_t deleting = table->deleting->columns[0].rows.count;
    print_name("\narchetype ", table->name, 0);
    printf(": %u alive, %u deleting, %u free slots\n", table->live.count - deleting, deleting,
        table->live.end - 1 - table->live.count);
    print_heading();
    for (uint32_t i = 0; i < table->component_count; i++) {
        const cdr_image_component *const component = &table->components[i];
        if (component == table->deleting)
            continue;
        uint64_t values = 0, bytes = 0;
        for (uint32_t j = 0; j < component->column_count; j++) {
            values += component->columns[j].rows.count;
            bytes += component->columns[j].values.size;
        }
        const bool hidden = cdr_image_is_hidden(component);
        print_row(component->name,
            hidden ? "change tracking" : cdr_component_kind_name(component->kind), component->type,
            values, bytes);
        if (component->isotope)
            printf("  keys: %u, names: %u", component->column_count, component->key_count);
        printf("\n");
    }
}

static void print_type(const cdr_image_type *type)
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

int run_info(const cdr_image *image)
{
    static const char *const cell_kinds[] = {
        "global", "local state", "disabled flag", "event cursor", "events", "change tracking"};
    printf("format version %u, %zu bytes, checksum %016" PRIx64 "\n\n", image->version, image->size,
        image->checksum);
    for (uint32_t i = 0; i < image->type_count; i++)
        print_type(&image->types[i]);
    for (uint32_t i = 0; i < image->table_count; i++)
        print_table(&image->tables[i]);
    if (image->cell_count != 0) {
        printf("\nother state\n");
        print_heading();
    }
    for (uint32_t i = 0; i < image->cell_count; i++) {
        const cdr_image_cell *const cell = &image->cells[i];
        print_row(cell->name, cell_kinds[cell->kind], cell->type, cell->count, cell->values.size);
        printf("\n");
    }
    return EXIT_SUCCESS;
}
