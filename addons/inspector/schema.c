/* The request `schema`: types, archetypes, families and prefabs. */
#include "requests.h"

#define MOST_KEYS 256

static json_t *with_flag(json_t *object, const char *name, bool flag)
{
    return flag ? cdr_json_with(object, name, json_true()) : object;
}

static json_t *members_json(const cadre_type *type)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        json_t *item = json_pack("{s:o, s:o}", "name", cdr_json_name(field->name), "type",
            cdr_json_name(field->type->name));
        if (field->count != 0)
            item = cdr_json_with(item, "count", json_integer(field->count));
        list = cdr_json_push(list, with_flag(item, "owns", field->owns));
    }
    const bool with_sign = cdr_is_signed(type);
    for (uint32_t i = 0; i < type->enumerator_count; i++)
        list = cdr_json_push(list,
            json_pack("{s:o, s:o}", "name", cdr_json_name(type->enumerators[i].name), "value",
                cdr_json_integer((uint64_t)type->enumerators[i].value, with_sign)));
    return list;
}

/* Adds a type, and those in it. */
static json_t *with_type(json_t *types, const cadre_type *type)
{
    if (!types || !type || json_object_get(types, type->name))
        return types;
    json_t *json = json_pack("{s:s, s:I}", "kind", cadre_type_kind_name(type->kind), "size",
        (json_int_t)type->size);
    if (type->kind == CADRE_TYPE_STRUCT || type->kind == CADRE_TYPE_ENUM)
        json = cdr_json_with(json, type->kind == CADRE_TYPE_STRUCT ? "fields" : "enumerators",
            members_json(type));
    if (type->element)
        json = cdr_json_with(json, "element", cdr_json_name(type->element->name));
    if (cdr_is_strong(type) || cdr_is_weak(type)) {
        json_t *targets = json_array();
        const char *name;
        size_t length;
        for (uint32_t i = 0; (name = cdr_target_at(type, i, &length)) != NULL; i++)
            targets = cdr_json_push(targets, cdr_json_text(name, length));
        json = cdr_json_with(json, "targets", targets);
    }
    types = with_type(cdr_json_with(types, type->name, json), type->element);
    for (uint32_t i = 0; i < type->field_count; i++)
        types = with_type(types, type->fields[i].type);
    return types;
}

static json_t *keys_json(cadre_world *world, cadre_component component)
{
    uint32_t keys[MOST_KEYS];
    const uint32_t count = cdr_first_keys(world, component, 0, keys, MOST_KEYS);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        list = cdr_json_push(list, cdr_with_key_name(json_pack("{s:I}", "key", (json_int_t)keys[i]),
                                       "name", world, component, keys[i]));
    return list;
}

/* Of an archetype or a family. */
static json_t *table_json(cadre_world *world, cadre_archetype archetype, json_t **types)
{
    json_t *components = json_array(), *members = json_array();
    cadre_archetype member;
    for (uint32_t i = 0; (member = cadre_member_at(world, archetype, i)).id != 0; i++)
        members = cdr_json_push(members, cdr_json_name(cadre_unstable_name(world, member)));
    const bool family = cadre_member_at(world, archetype, 0).id != 0;
    cadre_component component;
    for (uint32_t i = 0; (component = cadre_component_at(world, archetype, i)).id != 0; i++) {
        const cadre_component_desc *const desc = cadre_component_describe(world, component);
        json_t *item = json_pack("{s:o, s:s}", "name", cdr_json_name(desc->name), "kind",
            cdr_json_component_kind(desc->kind));
        if (desc->type)
            item = cdr_json_with(item, "type", cdr_json_name(desc->type->name));
        if (cdr_has_keys(desc) && !family)
            item = cdr_json_with(item, "keys", keys_json(world, component));
        item = with_flag(with_flag(item, "owns", desc->owns), "sparse", desc->sparse);
        components = cdr_json_push(components, with_flag(item, "tracked", desc->tracked));
        *types = with_type(*types, desc->type);
    }
    json_t *const json = json_pack("{s:o, s:o}", "name",
        cdr_json_name(cadre_unstable_name(world, archetype)), "components", components);
    if (family)
        return cdr_json_with(json, "members", members);
    json_decref(members);
    return json;
}

static json_t *prefabs_json(cadre_world *world)
{
    json_t *list = json_array();
    cadre_prefab prefab;
    for (uint32_t i = 0; (prefab = cadre_prefab_at(world, i)).name[0] != '\0'; i++) {
        const cadre_prefab_info info = cadre_prefab_describe(world, &prefab);
        if (info.archetype.id != 0)
            list = cdr_json_push(list,
                json_pack("{s:o, s:o, s:I}", "name", cdr_json_name(prefab.name), "archetype",
                    cdr_json_name(cadre_unstable_name(world, info.archetype)), "count",
                    (json_int_t)info.count));
    }
    return list;
}

json_t *cdr_answer_schema(cdr_request *request)
{
    cadre_world *const world = request->world;
    json_t *types = json_object(), *archetypes = json_array(), *families = json_array();
    cadre_archetype at;
    for (uint32_t i = 0; (at = cadre_archetype_at(world, i)).id != 0; i++)
        archetypes = cdr_json_push(archetypes, table_json(world, at, &types));
    /* A recording keeps none, but its queries may name those of the present. */
    cadre_world *const present = request->inspector->world;
    for (uint32_t i = 0; present && (at = cadre_family_at(present, i)).id != 0; i++)
        families = cdr_json_push(families, table_json(present, at, &types));
    for (uint32_t i = 0; i < cadre_cell_count(world); i++)
        types = with_type(types, cadre_cell_describe(world, i).type);
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "types", types, "archetypes", archetypes,
        "families", families, "hierarchies", cdr_hierarchies_json(world), "prefabs",
        prefabs_json(world));
}
