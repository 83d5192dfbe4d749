/* Values that no two entities may share. The world would only say so at each later tick. */
#include "plan.h"

/* One id, or one unique index of an archetype or a family. */
typedef struct constraint {
    cadre_archetype subject;
    cadre_component handle;
    const cadre_component_desc *desc;
    bool indexed, on_family;
    uint32_t *positions; /* the component in each archetype, plus 1; or 0 */
} constraint;

typedef void constraint_check(scene_plan *plan, const constraint *rule);

static void enter_member(const scene_plan *plan, const constraint *rule, cadre_archetype member)
{
    for (uint32_t i = 0; i < plan->archetype_count; i++) {
        const scene_archetype *const archetype = &plan->archetypes[i];
        for (uint32_t j = 0; archetype->handle.id == member.id && j < archetype->component_count;
             j++) {
            if (strcmp(archetype->components[j].desc->name, rule->desc->name) == 0)
                rule->positions[i] = j + 1;
        }
    }
}

static void each_in_subject(scene_plan *plan, cadre_archetype subject, bool family,
    constraint_check *check)
{
    for (uint32_t i = 0; !plan->errors->stopped; i++) {
        const cadre_component handle = cadre_component_at(plan->world, subject, i);
        if (handle.id == 0)
            return;
        const cadre_index_options *const index = cadre_index_describe(plan->world, handle);
        constraint rule = {subject, handle, cadre_component_describe(plan->world, handle),
            index && index->unique, family, NULL};
        if (!rule.indexed && (family || rule.desc->kind != CADRE_COMPONENT_ID))
            continue;
        rule.positions = scene_zeroed(plan, plan->archetype_count * sizeof(uint32_t), 4);
        if (!rule.positions)
            return;
        if (!family)
            enter_member(plan, &rule, subject);
        for (uint32_t j = 0; family && cadre_member_at(plan->world, subject, j).id != 0; j++)
            enter_member(plan, &rule, cadre_member_at(plan->world, subject, j));
        check(plan, &rule);
    }
}

static void each_constraint(scene_plan *plan, constraint_check *check)
{
    for (uint32_t i = 0; i < plan->archetype_count; i++)
        each_in_subject(plan, plan->archetypes[i].handle, false, check);
    for (uint32_t i = 0; cadre_family_at(plan->world, i).id != 0; i++)
        each_in_subject(plan, cadre_family_at(plan->world, i), true, check);
}

/* The value that an entity of the scene gets from it, or NULL. `zero` serves a required one. */
static const void *value_of(const scene_plan *plan, const constraint *rule, uint32_t index,
    const void *zero, scene_node **where)
{
    const scene_entity *const entity = scene_entity_at(plan, index);
    const uint32_t archetype = scene_state_at(plan, index)->archetype;
    if (archetype == SCENE_NONE || entity->prefab != SCENE_NONE || rule->positions[archetype] == 0)
        return NULL;
    const uint32_t position = rule->positions[archetype] - 1;
    const cadre_component_kind kind = plan->archetypes[archetype].components[position].desc->kind;
    *where = entity->node;
    for (uint32_t i = 0; i < entity->row_count; i++) {
        const cadre_unstable_row *const row = scene_row_at(plan, entity->first_row + i);
        if (row->component != position)
            continue;
        if (row->action != CADRE_UNSTABLE_SET ||
            ((const scene_node *)row->origin)->flags & SCENE_BLAMED)
            return NULL;
        return kind != CADRE_COMPONENT_ID || load_little(row->value, 8) != 0 ? row->value : NULL;
    }
    return kind == CADRE_COMPONENT_REQUIRED ? zero : NULL;
}

/* Bytes that are equal just when the values are; NULL without memory. */
static const char *key_of(scene_plan *plan, const cadre_type *type, const void *value, size_t *size)
{
    if (type->kind == CADRE_TYPE_STRING) {
        *size = ((const cadre_string *)value)->length;
        return cadre_string_text(value);
    }
    *size = type->size;
    if (type->kind != CADRE_TYPE_STRUCT && type->kind != CADRE_TYPE_LIST)
        return value;
    *size = cadre_value_print(type, value, NULL, NULL, 0, NULL);
    char *const text = scene_zeroed(plan, *size + 1, 1);
    if (text)
        (void)cadre_value_print(type, value, NULL, text, *size + 1, NULL);
    return text;
}

static scene_words spell(const constraint *rule, const void *value)
{
    char text[72];
    const size_t length = cadre_value_print(rule->desc->type, value, NULL, text, sizeof text, NULL);
    return scene_show(&(scene_node){.text = text, .count = (uint32_t)length});
}

static void check_among_themselves(scene_plan *plan, const constraint *rule)
{
    const cadre_type *const type = rule->desc->type;
    const void *const zero = scene_zeroed(plan, type->size, type->alignment);
    scene_table seen = {.allocator = plan->allocator};
    for (uint32_t i = 0; i < scene_entity_count(plan) && !plan->errors->stopped; i++) {
        scene_node *where;
        size_t size;
        const void *const value = value_of(plan, rule, i, zero, &where);
        const char *const key = value ? key_of(plan, type, value, &size) : NULL;
        scene_entry *const entry = key ? scene_table_put(&seen, 0, key, size) : NULL;
        if (entry && entry->value == SCENE_NONE) {
            entry->value = i;
        } else if (entry) {
            const scene_node *const other = scene_entity_at(plan, entry->value)->node;
            scene_fail(plan->errors, where, CADRE_ERROR_DUPLICATE,
                "'%s' must be unique, but the entity at %s:%u also has %s", rule->desc->name,
                scene_file_at(plan->files, other->file)->path, other->line,
                spell(rule, value).text);
        } else if (key) {
            scene_starve(plan->errors);
        }
    }
    scene_table_free(&seen);
}

void scene_check_unique(scene_plan *plan)
{
    each_constraint(plan, check_among_themselves);
}

/* Lists the entities that will have lost their present value: the space is the archetype's handle,
 * and the name the slot. */
static void list_leaving(scene_plan *plan, const constraint *rule, scene_table *leaving)
{
    const uint32_t entities = SCENE_COUNT(cadre_unstable_entity, plan->states);
    for (uint32_t i = 0; i < entities + scene_row_count(plan); i++) {
        const cadre_unstable_row *const row =
            i >= entities ? scene_row_at(plan, i - entities) : NULL;
        if (row && (row->entity == CADRE_UNSTABLE_GLOBAL || row->action == CADRE_UNSTABLE_SKIP))
            continue;
        const cadre_unstable_entity *const state = scene_state_at(plan, row ? row->entity : i);
        if (state->fate != (row ? CADRE_UNSTABLE_KEPT : CADRE_UNSTABLE_DELETED) ||
            (row && rule->positions[state->archetype] != row->component + 1))
            continue;
        scene_entry *const entry = scene_table_put(leaving,
            plan->archetypes[state->archetype].handle.id, (const char *)&state->slot, 4);
        if (entry)
            entry->value = 0;
        else
            scene_starve(plan->errors);
    }
}

static bool is_taken(const scene_plan *plan, const constraint *rule, const void *value,
    const scene_table *leaving)
{
    const cadre_family_refs refs = rule->on_family
                                       ? cadre_find_refs(plan->world, rule->handle, value)
                                       : (cadre_family_refs){0};
    const cadre_slots found =
        rule->on_family ? (cadre_slots){0} : cadre_find(plan->world, rule->handle, value);
    for (uint32_t i = 0; i < refs.count + found.count; i++) {
        const cadre_archetype archetype =
            rule->on_family ? cadre_member_at(plan->world, rule->subject, refs.items[i].member)
                            : rule->subject;
        const uint32_t slot = rule->on_family ? refs.items[i].slot : found.items[i];
        if (scene_table_get(leaving, archetype.id, (const char *)&slot, sizeof slot) == SCENE_NONE)
            return true;
    }
    return false;
}

static void check_against_world(scene_plan *plan, const constraint *rule)
{
    if (!rule->indexed || cadre_count(plan->world, rule->subject) == 0)
        return;
    const void *const zero =
        scene_zeroed(plan, rule->desc->type->size, rule->desc->type->alignment);
    scene_table leaving = {.allocator = plan->allocator};
    list_leaving(plan, rule, &leaving);
    for (uint32_t i = 0; i < scene_entity_count(plan) && !plan->errors->stopped; i++) {
        const cadre_unstable_fate fate = scene_state_at(plan, i)->fate;
        scene_node *where;
        const void *const value =
            fate == CADRE_UNSTABLE_IGNORED
                ? NULL
                : value_of(plan, rule, i, fate == CADRE_UNSTABLE_CREATED ? zero : NULL, &where);
        if (value && is_taken(plan, rule, value, &leaving))
            scene_fail(plan->errors, where, CADRE_ERROR_DUPLICATE,
                "'%s' must be unique, but another entity of the world has %s", rule->desc->name,
                spell(rule, value).text);
    }
    scene_table_free(&leaving);
}

void scene_check_unique_in_world(scene_plan *plan)
{
    each_constraint(plan, check_against_world);
}
