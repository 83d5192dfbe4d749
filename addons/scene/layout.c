/* The world's schema, as a plan looks it up. */
#include "plan.h"

/* An archetype's index is the space of its components. */
#define SPACE_ARCHETYPES (UINT32_MAX - 1)
#define SPACE_GLOBALS (UINT32_MAX - 2)

bool scene_next_name(const char **list, const char **name, size_t *length)
{
    if (!*list)
        return false;
    *name = *list + strspn(*list, ", ");
    *length = strcspn(*name, ", ");
    *list = *name + *length;
    return *length != 0;
}

uint32_t scene_position(const char *list, const char *name)
{
    if (list && strcmp(list, name) == 0)
        return 0;
    const size_t wanted = strlen(name);
    const char *item;
    size_t length;
    for (uint32_t position = 0; scene_next_name(&list, &item, &length); position++) {
        if (length == wanted && memcmp(item, name, length) == 0)
            return position;
    }
    return SCENE_NONE;
}

/* Files that were written for an earlier schema may use former names, where those are free. */
static bool enter(scene_plan *plan, uint32_t space, const char *name, const char *alias,
    uint32_t index)
{
    scene_entry *entry = scene_table_put(&plan->schema, space, name, strlen(name));
    if (entry)
        entry->value = index;
    for (size_t length; entry && plan->errors->quiet && scene_next_name(&alias, &name, &length);) {
        entry = scene_table_put(&plan->schema, space, name, length);
        if (entry && entry->value == SCENE_NONE)
            entry->value = index;
    }
    return entry || scene_starve(plan->errors);
}

static bool read_archetype(scene_plan *plan, uint32_t index)
{
    scene_archetype *const archetype = &plan->archetypes[index];
    archetype->handle = cadre_archetype_at(plan->world, index);
    const cadre_archetype_info info = cadre_archetype_describe(plan->world, archetype->handle);
    archetype->name = info.name;
    archetype->component_count = info.component_count;
    archetype->components = scene_zeroed(plan, info.component_count * sizeof(scene_component),
        _Alignof(scene_component));
    archetype->demanded = scene_zeroed(plan, info.component_count * sizeof(uint32_t), 4);
    if (!archetype->components || !archetype->demanded)
        return false;
    for (uint32_t i = 0; i < info.component_count; i++) {
        const cadre_component handle = cadre_component_at(plan->world, archetype->handle, i);
        const cadre_component_desc *const desc = cadre_component_describe(plan->world, handle);
        archetype->components[i] = (scene_component){.desc = desc, .handle = handle};
        if (desc->kind == CADRE_COMPONENT_GIVEN || desc->kind == CADRE_COMPONENT_COMPUTED ||
            scene_is_never_null(desc))
            archetype->demanded[archetype->demanded_count++] = i;
        if (!enter(plan, index, desc->name, desc->alias, i))
            return false;
    }
    return enter(plan, SPACE_ARCHETYPES, info.name, cadre_unstable_alias(plan->world, index),
        index);
}

bool scene_layout_read(scene_plan *plan)
{
    plan->archetype_count = cadre_archetype_count(plan->world);
    plan->archetypes = scene_zeroed(plan, plan->archetype_count * sizeof(scene_archetype),
        _Alignof(scene_archetype));
    for (uint32_t i = 0; i < plan->archetype_count; i++) {
        if (!plan->archetypes || !read_archetype(plan, i))
            return false;
    }
    for (const cadre_type *type; (type = cadre_global_at(plan->world, plan->global_count));) {
        if (!enter(plan, SPACE_GLOBALS, type->name, type->alias, plan->global_count++))
            return false;
    }
    plan->given = scene_zeroed(plan, plan->global_count * sizeof *plan->given, sizeof(void *));
    return plan->archetypes && plan->given;
}

uint32_t scene_find_archetype(const scene_plan *plan, const char *name, size_t length)
{
    return scene_table_get(&plan->schema, SPACE_ARCHETYPES, name, length);
}

uint32_t scene_find_component(const scene_plan *plan, uint32_t archetype, scene_node *name)
{
    if (name->kind != SCENE_SCALAR) {
        scene_expected(plan->errors, name, "the name of a component");
        return SCENE_NONE;
    }
    const uint32_t found = scene_table_get(&plan->schema, archetype, name->text, name->count);
    if (found != SCENE_NONE)
        return found;
    const scene_archetype *const of = &plan->archetypes[archetype];
    if (strchr(name->text, ':')) {
        scene_fail(plan->errors, name, CADRE_ERROR_UNKNOWN,
            "%s has no component %s; put a space after the colon", of->name, scene_show(name).text);
        return SCENE_NONE;
    }
    scene_nearest nearest = scene_nearest_to(plan->errors, name);
    for (const char *const *key = scene_entity_keys; *key; key++) {
        if (scene_is(name, *key + 1))
            scene_offer(&nearest, *key);
    }
    for (uint32_t i = 0;
         i < of->component_count && scene_offer(&nearest, of->components[i].desc->name);)
        i++;
    scene_fail(plan->errors, name, CADRE_ERROR_UNKNOWN, "%s has no component %s%s", of->name,
        scene_show(name).text, scene_suggest(&nearest).text);
    return SCENE_NONE;
}

uint32_t scene_find_global(const scene_plan *plan, scene_node *name)
{
    const uint32_t found = scene_table_get(&plan->schema, SPACE_GLOBALS, name->text, name->count);
    if (found != SCENE_NONE)
        return found;
    scene_nearest nearest = scene_nearest_to(plan->errors, name);
    for (uint32_t i = 0;
         i < plan->global_count && scene_offer(&nearest, cadre_global_at(plan->world, i)->name);)
        i++;
    scene_fail(plan->errors, name, CADRE_ERROR_UNKNOWN, "there is no global %s%s",
        scene_show(name).text, scene_suggest(&nearest).text);
    return SCENE_NONE;
}

const scene_component *scene_row_component(const scene_plan *plan, const cadre_unstable_row *row)
{
    if (row->entity == CADRE_UNSTABLE_GLOBAL)
        return NULL;
    return &plan->archetypes[scene_state_at(plan, row->entity)->archetype]
                .components[row->component];
}

const cadre_type *scene_row_type(const scene_plan *plan, const cadre_unstable_row *row)
{
    const scene_component *const component = scene_row_component(plan, row);
    return component ? component->desc->type : cadre_global_at(plan->world, row->component);
}
