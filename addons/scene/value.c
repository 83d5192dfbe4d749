/* Values that have parts, and references. The schema's type leads the way. */
#include "plan.h"

#include <stdarg.h>
#include <stdio.h>

const char *scene_spell_path(scene_plan *plan)
{
    buffer_clear(&plan->text);
    for (uint32_t i = 0; i < plan->path_length; i++) {
        const scene_step *const step = &plan->path[i];
        char index[16];
        if (!step->name)
            (void)snprintf(index, sizeof index, "%u", step->index);
        const char *const name = step->name ? step->name : index;
        buffer_put(&plan->text, step->bracketed ? "[" : ".", i != 0);
        buffer_put(&plan->text, name, strlen(name));
        buffer_put(&plan->text, "]", step->bracketed);
    }
    if (buffer_put(&plan->text, "", 1))
        return (const char *)plan->text.data;
    scene_starve(plan->errors);
    return "";
}

bool scene_refuse(scene_plan *plan, scene_node *where, cadre_status status, const char *format, ...)
{
    if (plan->errors->quiet || where->flags & SCENE_BLAMED)
        return false;
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (plan->path_length == 0)
        return scene_fail(plan->errors, where, status, "%s", text);
    return scene_fail(plan->errors, where, status, "%s%s%s: %s", plan->subject ? plan->subject : "",
        plan->subject ? "." : "", scene_spell_path(plan), text);
}

bool scene_wanted(scene_plan *plan, scene_node *found, const char *wanted)
{
    return scene_refuse(plan, found, CADRE_ERROR_SYNTAX, "expected %s, but found %s", wanted,
        scene_show(found).text);
}

bool scene_is_text(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_STRING || type->kind == CADRE_TYPE_CHAR ||
           (type->kind == CADRE_TYPE_LIST && type->element->kind == CADRE_TYPE_CHAR);
}

/* Notes which bytes of a global the files give. */
static void mark_given(const scene_plan *plan, const void *value, size_t size)
{
    const uintptr_t offset = (uintptr_t)value - (uintptr_t)plan->global;
    if (offset < plan->global_size)
        memset(plan->global_given + offset, 1, size);
}

static void read_items(scene_plan *plan, const cadre_type *type, unsigned char *items,
    scene_layer layer, scene_rules rules)
{
    scene_node *const list = layer.node;
    scene_step *const step = &plan->path[plan->path_length++];
    rules.bare = false;
    for (uint32_t i = 0; i < list->count && !plan->errors->stopped; i++) {
        *step = (scene_step){NULL, i, true};
        layer.node = &list->items[i];
        scene_read_value(plan, type, items + (size_t)i * type->size, &layer, 1, rules);
    }
    plan->path_length--;
}

static void read_array(scene_plan *plan, const cadre_field *field, unsigned char *value,
    scene_layer layer, scene_rules rules)
{
    mark_given(plan, value, (size_t)field->count * field->type->size);
    if (field->type->kind == CADRE_TYPE_CHAR)
        scene_read_text(plan, field->type, field->count, layer.node, value);
    else if (layer.node->kind != SCENE_LIST)
        scene_wanted(plan, layer.node, "a list");
    else if (layer.node->count > field->count)
        scene_refuse(plan, layer.node, CADRE_ERROR_LIMIT, "expected at most %u items, but found %u",
            field->count, layer.node->count);
    else if (scene_spend(plan, layer.node, 16ULL * layer.node->count))
        read_items(plan, field->type, value, layer, rules);
}

static void read_list(scene_plan *plan, const cadre_type *type, cadre_list *list, scene_layer layer,
    scene_rules rules)
{
    const uint32_t count = layer.node->count;
    if (layer.node->kind != SCENE_LIST) {
        scene_wanted(plan, layer.node, "a list");
        return;
    }
    if (count == 0 || !scene_spend(plan, layer.node, (16ULL + type->element->size) * count))
        return;
    if (cadre_list_reserve(type, list, count, plan->allocator) != CADRE_OK) {
        scene_starve(plan->errors);
        return;
    }
    list->count = count;
    read_items(plan, type->element, memset(list->items, 0, (size_t)count * type->element->size),
        layer, rules);
}

static bool names_field(const scene_plan *plan, const scene_node *key, const cadre_field *field)
{
    return scene_is(key, field->name) ||
           (plan->errors->quiet && scene_position(field->alias, key->text) != SCENE_NONE);
}

/* What a node that has a struct's form gives for one field, or NULL. */
static scene_node *field_in(const scene_plan *plan, scene_node *node, const cadre_type *type,
    uint32_t index)
{
    if (node->kind != SCENE_MAPPING)
        return scene_item_at(node, index);
    /* Fields are mostly written in their order. */
    for (uint32_t i = 0, at = index < node->count ? index : 0; i < node->count; i++) {
        if (names_field(plan, scene_key_at(node, at), &type->fields[index]))
            return scene_value_at(node, at);
        at = at + 1 == node->count ? 0 : at + 1;
    }
    return NULL;
}

static bool has_struct_form(scene_plan *plan, const cadre_type *type, scene_node *node)
{
    if (node->kind == SCENE_MAPPING)
        return scene_spend(plan, node, (32ULL + type->field_count / 4) * node->count);
    if (node->kind == SCENE_LIST ? node->count == type->field_count : type->field_count == 1)
        return scene_spend(plan, node, 16ULL * type->field_count);
    char fields[200] = "";
    for (size_t i = 0, length = 0; i < type->field_count && length < 120; i++)
        length += (size_t)snprintf(fields + length, sizeof fields - length, "%s%s",
            i != 0 ? ", " : "", type->fields[i].name);
    return scene_refuse(plan, node, CADRE_ERROR_SYNTAX,
        "expected the fields of %s (%s), as a mapping or a list of %u, but found %s", type->name,
        fields, type->field_count, scene_show(node).text);
}

static void refuse_unknown_fields(scene_plan *plan, const cadre_type *type, const scene_node *node)
{
    for (uint32_t i = 0; i < node->count && !plan->errors->stopped; i++) {
        scene_node *const key = scene_key_at(node, i);
        uint32_t field = 0;
        while (field < type->field_count && !names_field(plan, key, &type->fields[field]))
            field++;
        if (field < type->field_count)
            continue;
        scene_nearest nearest = scene_nearest_to(plan->errors, key);
        for (field = 0;
             field < type->field_count && scene_offer(&nearest, type->fields[field].name);)
            field++;
        scene_refuse(plan, key, CADRE_ERROR_UNKNOWN, "%s has no field %s%s", type->name,
            scene_show(key).text, scene_suggest(&nearest).text);
    }
}

static void read_fields(scene_plan *plan, const cadre_type *type, unsigned char *value,
    const scene_layer *layers, uint32_t count, scene_rules rules)
{
    uint32_t unused[SCENE_MAX_LAYERS]; /* of each layer's keys; SCENE_NONE if it has a wrong form */
    for (uint32_t i = 0; i < count; i++)
        unused[i] =
            has_struct_form(plan, type, layers[i].node) ? layers[i].node->count : SCENE_NONE;
    for (uint32_t index = 0; index < type->field_count; index++) {
        scene_layer own[SCENE_MAX_LAYERS];
        uint32_t found = 0;
        for (uint32_t i = 0; i < count; i++) {
            own[found] = layers[i];
            own[found].node =
                unused[i] != SCENE_NONE ? field_in(plan, layers[i].node, type, index) : NULL;
            if (own[found].node) {
                unused[i] -= unused[i] != 0;
                found++;
            }
        }
        if (found == 0)
            continue;
        const cadre_field *const field = &type->fields[index];
        const scene_rules inner = {
            field->on_delete != CADRE_INHERIT ? field->on_delete : rules.on_delete,
            rules.owns || field->owns, false};
        plan->path[plan->path_length++] = (scene_step){.name = field->name};
        if (field->count != 0)
            read_array(plan, field, value + field->offset, own[found - 1], inner);
        else
            scene_read_value(plan, field->type, value + field->offset, own, found, inner);
        plan->path_length--;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (layers[i].node->kind == SCENE_MAPPING && unused[i] != 0 && unused[i] != SCENE_NONE)
            refuse_unknown_fields(plan, type, layers[i].node);
    }
}

void scene_drop_draft(scene_finish *finish)
{
    for (uint32_t i = 0; finish->draft && i < finish->type->field_count; i++) {
        const cadre_field *const field = &finish->type->fields[i];
        cadre_value_discard(field->type, (unsigned char *)finish->draft + field->offset,
            field->count != 0 ? field->count : 1);
    }
    finish->draft = NULL;
}

/* A field of such a struct may be a handle, which a text cannot acquire. So the fields make only a
 * draft, which the drop hook never sees, and the copy hook makes the value. */
static void read_hooked(scene_plan *plan, const cadre_type *type, void *value,
    const scene_layer *layers, uint32_t count, scene_rules rules)
{
    scene_finish finish = {
        type, value, .row = scene_row_count(plan) - 1, .node = layers[count - 1].node};
    if (!type->copy) {
        scene_refuse(plan, finish.node, CADRE_ERROR_HOOK,
            "%s has a drop hook but no copy hook, so a scene cannot make one", type->name);
        return;
    }
    finish.draft = scene_zeroed(plan, type->size, type->alignment);
    if (!finish.draft)
        return;
    read_fields(plan, type, finish.draft, layers, count, rules);
    if (buffer_put(&plan->finishes, &finish, sizeof finish))
        return;
    /* The drafts inside it have only their own memory to drop, so they do not mind this. */
    scene_drop_draft(&finish);
    scene_starve(plan->errors);
}

static void read_reference(scene_plan *plan, const cadre_type *type, void *value,
    const scene_layer *layers, uint32_t count, scene_rules rules)
{
    const scene_layer last = layers[count - 1];
    rules.owns = rules.owns && scene_is_strong(type);
    if (scene_is_nobody(last.node))
        return;
    if (last.node->kind == SCENE_SCALAR && last.node->count != 0) {
        scene_add_patch(plan, type, value, last, rules);
        return;
    }
    if (last.node->kind != SCENE_MAPPING || !rules.owns) {
        scene_wanted(plan, last.node,
            rules.owns                         ? "an entity, its name, or null"
            : last.node->kind == SCENE_MAPPING ? "a name (only what is owned may be in place)"
                                               : "the name of an entity, or null");
        return;
    }
    uint32_t first = count - 1;
    while (first != 0 && layers[first - 1].node->kind == SCENE_MAPPING)
        first--;
    const uint32_t part = scene_add_in_place(plan, type, layers + first, count - first);
    scene_patch *const patch =
        part != SCENE_NONE ? scene_add_patch(plan, type, value, last, rules) : NULL;
    if (patch)
        patch->target = part;
}

void scene_read_value(scene_plan *plan, const cadre_type *type, void *value,
    const scene_layer *layers, uint32_t count, scene_rules rules)
{
    const scene_layer last = layers[count - 1];
    bool truth;
    if (type->kind == CADRE_TYPE_STRUCT && !type->drop && !type->copy) {
        read_fields(plan, type, value, layers, count, rules);
        return;
    }
    mark_given(plan, value, type->size);
    if (last.node->kind == SCENE_SCALAR)
        plan->cost += last.node->count;
    switch (type->kind) {
    case CADRE_TYPE_STRUCT:
        read_hooked(plan, type, value, layers, count, rules);
        break;
    case CADRE_TYPE_BOOL:
        if (scene_read_bool(plan, last.node, &truth))
            *(unsigned char *)value = truth;
        break;
    case CADRE_TYPE_INT:
    case CADRE_TYPE_UINT:
    case CADRE_TYPE_FLOAT:
        scene_read_number(plan, type, last.node, value);
        break;
    case CADRE_TYPE_ENUM:
        scene_read_enum(plan, type, last.node, value);
        break;
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_WEAK:
    case CADRE_TYPE_FAMILY_REFERENCE:
    case CADRE_TYPE_FAMILY_WEAK:
        read_reference(plan, type, value, layers, count, rules);
        break;
    case CADRE_TYPE_OPAQUE:
        scene_read_opaque(plan, type, last, value, rules);
        break;
    case CADRE_TYPE_LIST:
    case CADRE_TYPE_CHAR:
    case CADRE_TYPE_STRING:
    case CADRE_TYPE_PREFAB:
        if (type->kind == CADRE_TYPE_LIST && !scene_is_text(type))
            read_list(plan, type, value, last, rules);
        else
            scene_read_text(plan, type, 0, last.node, value);
        break;
    }
}
