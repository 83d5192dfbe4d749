/* `cadre json`. Entities are written one at a time, each on a line, so the document is never
 * whole in memory. */
#include "tool.h"

#include <stdlib.h>

static json_t *name_json(const char *name)
{
    return text_json(name, strlen(name));
}

static json_t *type_json(const cadre_type *type, uint32_t saved_bytes)
{
    json_t *const json = json_pack("{s:s}", "kind", cadre_type_kind_name(type->kind));
    if (saved_bytes != 0)
        put(json, "bytes", json_integer(saved_bytes));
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
        if (type->fields[i].owns)
            put(field, "owns", json_true());
        put(members, type->fields[i].name, field);
    }
    const bool with_sign = is_signed(type);
    for (uint32_t i = 0; i < type->enumerator_count; i++)
        put(members, type->enumerators[i].name,
            integer_json((uint64_t)type->enumerators[i].value, with_sign));
    return json;
}

json_t *types_json(cadre_world *world)
{
    const cadre_save_info *const save = cadre_save_describe(world);
    json_t *const types = json_object();
    for (uint32_t i = 0; i < save->type_count; i++)
        put(types, save->types[i]->name, type_json(save->types[i], save->type_bytes[i]));
    return types;
}

static json_t *component_json(cadre_world *world, cadre_component component)
{
    const cadre_component_desc *const desc = cadre_component_describe(world, component);
    json_t *const json = json_pack("{s:s}", "kind", component_kind_name(desc->kind));
    if (desc->type)
        put(json, "type", name_json(desc->type->name));
    if (desc->owns)
        put(json, "owns", json_true());
    const uint32_t count = is_isotope(desc) ? cadre_named_keys(world, component, NULL, 0) : 0;
    if (count == 0)
        return json;
    uint32_t *const keys = allocate(count, sizeof *keys);
    (void)cadre_named_keys(world, component, keys, count);
    json_t *const names = json_object();
    put(json, "names", names);
    for (uint32_t i = 0; i < count; i++) {
        char number[16];
        (void)snprintf(number, sizeof number, "#%u", keys[i]);
        put(names, number, name_json(cadre_key_name(world, component, keys[i])));
    }
    free(keys);
    return json;
}

json_t *table_json(const saved_table *table)
{
    json_t *const components = json_object();
    for (uint32_t i = 0; i < table->info.component_count; i++) {
        const cadre_component component = table_component(table, i);
        put(components, cadre_component_describe(table->world, component)->name,
            component_json(table->world, component));
    }
    return json_pack("{s:I, s:o}", "end", (json_int_t)table->end, "components", components);
}

json_t *cells_json(cadre_world *world)
{
    static const char *const groups[] = {"globals", "local_state", "disabled", "cursors", "events",
        "removed", "params", "simulation", "runs"};
    json_t *const json = json_object();
    /* The later groups appear only where the save has such a cell. */
    for (size_t i = 0; i <= CADRE_CELL_PARAMS; i++)
        put(json, groups[i], json_object());
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        const bool queue = cell.kind == CADRE_CELL_EVENTS || cell.kind == CADRE_CELL_REMOVED;
        const unsigned char *const values = cell.values;
        json_t *const value = queue ? json_array() : value_json(cell.type, values);
        for (size_t j = 0; queue && j < cell.count; j++)
            json_array_append_new(value, value_json(cell.type, values + j * cell.type->size));
        if (!json_object_get(json, groups[cell.kind]))
            put(json, groups[cell.kind], json_object());
        put(json_object_get(json, groups[cell.kind]), cell.name, value);
    }
    return json;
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

static void print_table(const saved_table *table)
{
    printf("    ");
    print_key(table->info.name);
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

int run_json(cadre_world *world)
{
    printf("{\n");
    print_members(json_pack("{s:I, s:o}", "version",
                      (json_int_t)cadre_save_describe(world)->version, "types", types_json(world)),
        "  ");
    print_members(cells_json(world), "  ");
    printf("  \"archetypes\": {");
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++) {
        printf("%s\n", i != 0 ? "," : "");
        const saved_table table = table_of(world, cadre_archetype_at(world, i));
        print_table(&table);
    }
    printf("\n  }\n}\n");
    return EXIT_SUCCESS;
}
