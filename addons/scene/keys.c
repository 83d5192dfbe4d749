/* The keys of isotopes. A name that the world lacks gets its number only when the plan is applied,
 * and then none that the files use as a number. */
#include "plan.h"

/* In `key_names` the space is the isotope's handle. Numbers are kept there too, as their bytes
 * after a zero, which no name begins with; and under the empty name, the last number chosen. */
typedef struct number_name {
    char text[1 + sizeof(uint32_t)];
} number_name;

static number_name name_of_number(uint32_t number)
{
    number_name name = {{0}};
    memcpy(name.text + 1, &number, sizeof number);
    return name;
}

static bool is_noted(const scene_plan *plan, cadre_component isotope, uint32_t number)
{
    const number_name name = name_of_number(number);
    return scene_table_get(&plan->key_names, isotope.id, name.text, sizeof name) != SCENE_NONE;
}

/* Returns whether the files have used the number before. */
static bool note_number(scene_plan *plan, cadre_component isotope, uint32_t number)
{
    if (is_noted(plan, isotope, number))
        return true;
    const number_name name = name_of_number(number);
    const char *const copy = scene_arena_text(&plan->arena, name.text, sizeof name);
    scene_entry *const entry =
        copy ? scene_table_put(&plan->key_names, isotope.id, copy, sizeof name) : NULL;
    if (!entry)
        return scene_starve(plan->errors);
    entry->value = 0;
    return false;
}

static bool is_number(const scene_node *node)
{
    return node->count != 0 && strspn(node->text, "0123456789") == node->count;
}

static bool read_number(scene_plan *plan, scene_node *node, uint32_t *number)
{
    uint64_t value = 0;
    const bool digits = node->kind == SCENE_SCALAR && is_number(node);
    for (uint32_t i = 0; digits && i < node->count && value <= UINT32_MAX; i++)
        value = value * 10 + (uint64_t)(node->text[i] - '0');
    *number = (uint32_t)value;
    return (digits && value <= UINT32_MAX) ||
           scene_wanted(plan, node, "a key from 0 to 4294967295");
}

/* NULL after an error. */
static const char *read_name(scene_plan *plan, scene_node *node)
{
    static const char *const known[] = {"$without", NULL};
    if (node->kind != SCENE_SCALAR || node->count == 0 || node->flags & SCENE_HAS_NUL)
        scene_wanted(plan, node, "the name or the number of a key");
    else if (node->text[0] != '$')
        return node->text;
    else if (node->text[1] == '$' || (node->text[1] >= '0' && node->text[1] <= '9'))
        return node->text + 1;
    else
        scene_unknown_key(plan->errors, node, known);
    return NULL;
}

/* The plan's entry for a name that the world lacks, or SCENE_NONE. */
static uint32_t enter_key(scene_plan *plan, cadre_component isotope, scene_node *node,
    const char *name)
{
    scene_entry *const entry = scene_table_put(&plan->key_names, isotope.id, name, strlen(name));
    if (entry && entry->value != SCENE_NONE)
        return entry->value;
    const scene_key key = {.isotope = isotope, .node = node, .name = name};
    if (entry && buffer_put(&plan->keys, &key, sizeof key))
        return entry->value = SCENE_COUNT(scene_key, plan->keys) - 1;
    scene_starve(plan->errors);
    return SCENE_NONE;
}

bool scene_read_key(scene_plan *plan, cadre_component isotope, scene_node *node, uint64_t *key)
{
    uint32_t number;
    if (node->kind == SCENE_SCALAR && is_number(node)) {
        if (!read_number(plan, node, &number))
            return false;
        note_number(plan, isotope, number);
        *key = number;
        return true;
    }
    const char *const name = read_name(plan, node);
    if (name && cadre_key_find(plan->world, isotope, name, &number)) {
        *key = number;
        return true;
    }
    const uint32_t index =
        name && !plan->errors->quiet ? enter_key(plan, isotope, node, name) : SCENE_NONE;
    if (index == SCENE_NONE)
        return false;
    const scene_key *const entry = &SCENE_ITEMS(scene_key, plan->keys)[index];
    *key = entry->pinned ? entry->number : SCENE_KEY_UNNUMBERED | index;
    return true;
}

static void pin_key(scene_plan *plan, cadre_component isotope, scene_node *key, scene_node *value)
{
    const char *const name = read_name(plan, key);
    uint32_t number, other;
    if (!read_number(plan, value, &number) || !name ||
        cadre_key_find(plan->world, isotope, name, &other))
        return;
    const uint32_t index = enter_key(plan, isotope, key, name);
    if (index == SCENE_NONE || cadre_key_name(plan->world, isotope, number))
        return;
    scene_key *const entry = &SCENE_ITEMS(scene_key, plan->keys)[index];
    if (entry->pinned && entry->number == number)
        return;
    if (entry->pinned || note_number(plan, isotope, number)) {
        scene_refuse(plan, key, CADRE_ERROR_DUPLICATE,
            "the name %s or the number %u is given twice", scene_show(key).text, number);
        return;
    }
    entry->pinned = true;
    entry->number = number;
}

static void pin_isotope(scene_plan *plan, uint32_t archetype, scene_node *name, scene_node *keys)
{
    const uint32_t position = scene_find_component(plan, archetype, name);
    if (position == SCENE_NONE)
        return;
    const scene_component *const component = &plan->archetypes[archetype].components[position];
    plan->subject = plan->archetypes[archetype].name;
    plan->path[0] = (scene_step){.name = component->desc->name};
    plan->path_length = 1;
    if (!scene_is_isotope(component->desc))
        scene_refuse(plan, name, CADRE_ERROR_ARGUMENT, "this is no isotope, so it has no keys");
    else if (keys->kind != SCENE_MAPPING)
        scene_wanted(plan, keys, "a mapping from names to numbers");
    else
        for (uint32_t i = 0; i < keys->count; i++)
            pin_key(plan, component->handle, scene_key_at(keys, i), scene_value_at(keys, i));
    plan->path_length = 0;
}

void scene_read_keys(scene_plan *plan, scene_node *section)
{
    for (uint32_t i = 0; section && i < section->count; i++) {
        scene_node *const name = scene_key_at(section, i), *const isotopes = name + 1;
        const uint32_t archetype = scene_find_archetype(plan, name->text, name->count);
        scene_nearest nearest = scene_nearest_to(plan->errors, name);
        for (uint32_t j = 0; archetype == SCENE_NONE && j < plan->archetype_count; j++)
            scene_offer(&nearest, plan->archetypes[j].name);
        if (archetype == SCENE_NONE)
            scene_fail(plan->errors, name, CADRE_ERROR_UNKNOWN, "there is no archetype %s%s",
                scene_show(name).text, scene_suggest(&nearest).text);
        else if (isotopes->kind != SCENE_MAPPING)
            scene_expected(plan->errors, isotopes, "a mapping from isotopes to their keys");
        else
            for (uint32_t j = 0; j < isotopes->count; j++)
                pin_isotope(plan, archetype, scene_key_at(isotopes, j),
                    scene_value_at(isotopes, j));
    }
}

/* `from` spares the search of what an earlier key of this isotope has passed. */
static uint32_t choose_number(scene_plan *plan, cadre_component isotope, uint32_t from)
{
    for (;; from++) {
        from = cadre_unstable_unused_key(plan->world, isotope, from);
        if (!is_noted(plan, isotope, from))
            return from;
    }
}

bool scene_name_keys(scene_plan *plan)
{
    scene_key *const keys = SCENE_ITEMS(scene_key, plan->keys);
    for (uint32_t i = 0; i < SCENE_COUNT(scene_key, plan->keys); i++) {
        scene_key *const key = &keys[i];
        scene_entry *const next = scene_table_put(&plan->key_names, key->isotope.id, "", 0);
        if (!next)
            return scene_starve(plan->errors);
        if (!key->pinned)
            next->value = key->number =
                choose_number(plan, key->isotope, next->value == SCENE_NONE ? 0 : next->value);
        key->named =
            cadre_key_set_name(plan->world, key->isotope, key->number, key->name) == CADRE_OK;
        if (!key->named)
            return scene_pass_on(plan->errors, key->node, cadre_last_error(plan->world));
    }
    for (uint32_t i = 0; i < SCENE_COUNT(scene_keyed_row, plan->keyed_rows); i++) {
        cadre_unstable_row *const row =
            scene_row_at(plan, SCENE_ITEMS(scene_keyed_row, plan->keyed_rows)[i]);
        row->key = keys[row->key].number;
    }
    return true;
}

void scene_forget_keys(scene_plan *plan)
{
    for (uint32_t i = SCENE_COUNT(scene_key, plan->keys); i-- > 0;) {
        const scene_key *const key = &SCENE_ITEMS(scene_key, plan->keys)[i];
        if (key->named)
            cadre_unstable_forget_key(plan->world, key->isotope, key->number);
    }
}
