/* `cadre json`. Entities are written one at a time, each on a line, so a large save needs no more
 * memory than its own size. */
#include "tool.h"

#include <stdlib.h>

static json_t *name_json(const char *name)
{
    return text_json(name, strlen(name));
}

static json_t *type_json(const cdr_image_type *type)
{
    static const char *const kinds[] = {"struct", "bool", "char", "int", "uint", "float", "enum",
        "reference", "weak", "string", "list", "opaque"};
    json_t *const json = json_pack("{s:s}", "kind", kinds[type->kind]);
    if (type->fixed != 0)
        put(json, "bytes", json_integer(type->fixed));
    if (type->target)
        put(json, "target", name_json(type->target));
    if (type->element)
        put(json, "element", name_json(type->element->name));
    if (type->kind != CADRE_TYPE_STRUCT && type->kind != CADRE_TYPE_ENUM)
        return json;

    json_t *const members = json_object();
    put(json, type->kind == CADRE_TYPE_STRUCT ? "fields" : "enumerators", members);
    for (uint32_t i = 0; i < type->field_count; i++) {
        json_t *const field = json_pack("{s:o}", "type", name_json(type->fields[i].type->name));
        if (type->fields[i].count != 0)
            put(field, "count", json_integer(type->fields[i].count));
        put(members, type->fields[i].name, field);
    }
    const cdr_image_type number = {
        .kind = CADRE_TYPE_INT, .fixed = 8, .is_signed = type->is_signed};
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const unsigned char *value = (const unsigned char *)&type->enumerators[i].value;
        put(members, type->enumerators[i].name, value_json(&number, &value));
    }
    return json;
}

json_t *types_json(const cdr_image *image)
{
    json_t *const types = json_object();
    for (uint32_t i = 0; i < image->type_count; i++)
        put(types, image->types[i].name, type_json(&image->types[i]));
    return types;
}

static json_t *component_json(const cdr_image_component *component)
{
    json_t *const json = json_pack("{s:s}", "kind", cdr_component_kind_name(component->kind));
    if (component->type)
        put(json, "type", name_json(component->type->name));
    if (component->key_count == 0)
        return json;
    json_t *const names = json_object();
    put(json, "names", names);
    for (uint32_t i = 0; i < component->key_count; i++) {
        char number[16];
        (void)snprintf(number, sizeof number, "#%u", component->keys[i].key);
        put(names, number, name_json(component->keys[i].name));
    }
    return json;
}

json_t *table_json(const cdr_image_table *table)
{
    json_t *const components = json_object();
    for (uint32_t i = 0; i < table->component_count; i++) {
        const cdr_image_component *const component = &table->components[i];
        if (component != table->deleting && !cdr_image_is_hidden(component))
            put(components, component->name, component_json(component));
    }
    return json_pack("{s:I, s:o}", "end", (json_int_t)table->live.end, "components", components);
}

json_t *cells_json(const cdr_image *image)
{
    static const char *const groups[] = {
        "globals", "local_state", "disabled", "cursors", "events", "removed"};
    json_t *const json = json_object();
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        put(json, groups[i], json_object());
    for (uint32_t i = 0; i < image->cell_count; i++) {
        const cdr_image_cell *const cell = &image->cells[i];
        const bool queue = cell->kind == CDR_CELL_EVENTS || cell->kind == CDR_CELL_REMOVED;
        const unsigned char *at = cell->values.bytes;
        json_t *const value = queue ? json_array() : value_json(cell->type, &at);
        for (uint32_t j = 0; queue && j < cell->count; j++)
            json_array_append_new(value, value_json(cell->type, &at));
        put(json_object_get(json, groups[cell->kind]), cell->name, value);
    }
    return json;
}

static void print_key(const char *name)
{
    char *const key = printable(name);
    json_t *const json = json_string(key);
    print_json(json);
    printf(": ");
    json_decref(json);
    free(key);
}

/* Prints the members of an object, each followed by a comma, and releases it. */
static void print_members(json_t *object, const char *indent)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        printf("%s", indent);
        print_key(json_object_iter_key(at));
        print_json(json_object_iter_value(at));
        printf(",\n");
    }
    json_decref(object);
}

static void print_table(const cdr_image_table *table)
{
    printf("    ");
    print_key(table->name);
    printf("{\n");
    print_members(table_json(table), "      ");
    printf("      \"entities\": [");
    entity_walk *const walk = entity_walk_start(table);
    const char *separator = "";
    uint32_t slot;
    for (json_t *entity; !ferror(stdout) && (entity = entity_walk_next(walk, &slot));) {
        printf("%s\n        ", separator);
        print_json(entity);
        json_decref(entity);
        separator = ",";
    }
    entity_walk_end(walk);
    printf("\n      ]\n    }");
}

int run_json(const cdr_image *image)
{
    printf("{\n");
    print_members(json_pack("{s:I, s:o}", "version", (json_int_t)image->version, "types",
                      types_json(image)),
        "  ");
    print_members(cells_json(image), "  ");
    printf("  \"archetypes\": {");
    for (uint32_t i = 0; i < image->table_count; i++) {
        printf("%s\n", i != 0 ? "," : "");
        print_table(&image->tables[i]);
    }
    printf("\n  }\n}\n");
    return EXIT_SUCCESS;
}
