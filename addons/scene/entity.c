/* Entities and prefabs: their names, what they start from, their parts, and which layers speak of
 * which component. */
#include "plan.h"

#include <stdio.h>

const char *const scene_entity_keys[] = {"$is", "$name", "$parts", "$without", "$abstract", NULL};

/* One layer of one component or part, in a list that leads to the earlier ones. */
typedef struct pick {
    scene_layer layer;
    uint32_t earlier;
} pick;

uint32_t scene_add_entity(scene_plan *plan, scene_node *node, uint32_t parent)
{
    const uint32_t index = scene_entity_count(plan);
    if (!scene_check_limits(plan, node))
        return SCENE_NONE;
    cadre_unstable_entity *const state = scene_append(plan, &plan->states, sizeof *state);
    scene_entity *const entity = state ? scene_append(plan, &plan->entities, sizeof *entity) : NULL;
    if (!entity)
        return SCENE_NONE;
    *state = (cadre_unstable_entity){.archetype = SCENE_NONE};
    *entity =
        (scene_entity){.node = node, .parent = parent, .owner = SCENE_NONE, .prefab = SCENE_NONE};
    if (parent != SCENE_NONE) {
        entity->prefab = scene_entity_at(plan, parent)->prefab;
        entity->depth = (uint8_t)(scene_entity_at(plan, parent)->depth + 1);
    }
    return index;
}

static const char *enter_name(scene_plan *plan, uint32_t entity, uint32_t space, const char *text,
    size_t length, scene_node *where)
{
    const char *const copy = scene_arena_text(&plan->name_arena, text, length);
    scene_entry *const entry = copy ? scene_table_put(&plan->names, space, copy, length) : NULL;
    plan->cost += length;
    if (!entry) {
        scene_starve(plan->errors);
        return NULL;
    }
    if (entry->value == SCENE_NONE || entry->value == entity) {
        entry->value = entity;
        return copy;
    }
    const scene_node *const first = scene_entity_at(plan, entry->value)->node;
    const scene_node shown = {.text = copy, .count = (uint32_t)length};
    scene_fail(plan->errors, where, CADRE_ERROR_DUPLICATE,
        "the name %s is given twice; the other is at %s:%u", scene_show(&shown).text,
        scene_file_at(plan->files, first->file)->path, first->line);
    return NULL;
}

const char *scene_name_entity(scene_plan *plan, uint32_t entity, uint32_t space, scene_node *name)
{
    const bool of_entity = space != SCENE_SPACE_PREFABS && space != SCENE_SPACE_EXTERNAL;
    if (of_entity && (name->kind != SCENE_SCALAR || name->count == 0 || name->text[0] == '$' ||
                         name->flags & SCENE_HAS_NUL || memchr(name->text, '/', name->count))) {
        scene_expected(plan->errors, name, "a name that has no '/' and does not begin with '$'");
        return NULL;
    }
    if (space < scene_entity_count(plan)) {
        scene_entity_at(plan, space)->has_named = true;
        scene_entity_at(plan, entity)->named = true;
    }
    return enter_name(plan, entity, space, name->text, name->count, name);
}

/* A part's `$name` is known where it was written. Without `key`, it is its key too. */
static uint32_t add_part(scene_plan *plan, scene_node *key, const scene_layer *layers,
    uint32_t count)
{
    const uint32_t parent = plan->entity;
    scene_node *const node = layers[count - 1].node;
    if (scene_entity_at(plan, parent)->depth == SCENE_MAX_PARTS) {
        scene_fail(plan->errors, node, CADRE_ERROR_LIMIT,
            "entities lie within each other more than %u levels deep", SCENE_MAX_PARTS);
        return SCENE_NONE;
    }
    scene_layer *const kept = scene_zeroed(plan, count * sizeof *kept, _Alignof(scene_layer));
    const uint32_t index = kept ? scene_add_entity(plan, node, parent) : SCENE_NONE;
    if (index == SCENE_NONE)
        return SCENE_NONE;
    scene_entity *const part = scene_entity_at(plan, index);
    part->layers = memcpy(kept, layers, count * sizeof *kept);
    part->layer_count = (uint8_t)count;
    scene_node *name = NULL;
    while (count != 0 && !name)
        name = scene_member(layers[--count].node, "$name");
    if (name && layers[count].local)
        scene_name_entity(plan, index, layers[count].scope, name);
    else if (name)
        part->name = scene_name_entity(plan, index, SCENE_SPACE_ENTITIES, name);
    if (key || name) {
        part->key = scene_name_entity(plan, index, parent, key ? key : name);
    } else {
        const char *const path = scene_spell_path(plan);
        part->key = enter_name(plan, index, parent, path, strlen(path), node);
    }
    return index;
}

uint32_t scene_add_in_place(scene_plan *plan, const cadre_type *reference,
    const scene_layer *layers, uint32_t count)
{
    const uint32_t index = add_part(plan, NULL, layers, count);
    if (index != SCENE_NONE)
        scene_state_at(plan, index)->archetype =
            scene_find_archetype(plan, reference->target, strlen(reference->target));
    return index;
}

static scene_node *is_of(scene_node *node)
{
    return node->kind == SCENE_SCALAR ? node : scene_member(node, "$is");
}

static uint32_t prefab_named(const scene_plan *plan, const scene_node *is)
{
    return is && is->kind == SCENE_SCALAR
               ? scene_table_get(&plan->names, SCENE_SPACE_PREFABS, is->text, is->count)
               : SCENE_NONE;
}

uint32_t scene_prefab_of(const scene_plan *plan, scene_node *node)
{
    return prefab_named(plan, is_of(node));
}

static void refuse_is(const scene_plan *plan, scene_node *is)
{
    const cadre_prefab name = cadre_prefab_named(is->text);
    const bool cut = plan->former && scene_table_get(plan->former, SCENE_SPACE_PREFABS, is->text,
                                         is->count) != SCENE_NONE;
    if (cadre_archetype_find(plan->world, is->text).id != 0 && !(is->flags & SCENE_HAS_NUL)) {
        scene_fail(plan->errors, is, CADRE_ERROR_ARGUMENT,
            "%s is a family; expected one of its members, or a prefab", scene_show(is).text);
    } else if (!cut && cadre_prefab_describe(plan->world, &name).count != 0) {
        scene_fail(plan->errors, is, CADRE_ERROR_UNKNOWN,
            "the world has a prefab %s, but '$is' takes only those of this scene's files; include "
            "its file, or define it here if the program makes it",
            scene_show(is).text);
    } else {
        scene_nearest nearest = scene_nearest_to(plan->errors, is);
        for (uint32_t i = 0;
             i < plan->archetype_count && scene_offer(&nearest, plan->archetypes[i].name);)
            i++;
        for (uint32_t i = 0;
             i < scene_prefab_count(plan) && scene_offer(&nearest, scene_prefab_at(plan, i)->name);)
            i++;
        scene_fail(plan->errors, is, CADRE_ERROR_UNKNOWN, "there is no archetype or prefab %s%s",
            scene_show(is).text, scene_suggest(&nearest).text);
    }
}

/* The archetype that `$is` names; or SCENE_NONE, with the prefab that it names or an error. */
static uint32_t read_is(const scene_plan *plan, scene_node *node, scene_node *is, uint32_t *prefab)
{
    *prefab = SCENE_NONE;
    if (node->kind == SCENE_LIST || scene_is_blank(node)) {
        scene_expected(plan->errors, node, "an entity");
    } else if (!is) {
        scene_fail(plan->errors, node, CADRE_ERROR_SYNTAX,
            "expected '$is' here, with an archetype or a prefab");
    } else if (is->kind != SCENE_SCALAR || is->count == 0) {
        scene_expected(plan->errors, is, "an archetype or a prefab");
    } else {
        const uint32_t archetype = scene_find_archetype(plan, is->text, is->count);
        if (archetype == SCENE_NONE && (*prefab = prefab_named(plan, is)) == SCENE_NONE)
            refuse_is(plan, is);
        return archetype;
    }
    return SCENE_NONE;
}

static void refuse_variant_circle(const scene_plan *plan, uint32_t first)
{
    char way[800] = "";
    size_t length = 0;
    uint32_t at = first;
    do {
        length += (size_t)snprintf(way + length, sizeof way - length, "%s -> ",
            scene_prefab_at(plan, at)->name);
        at = scene_prefab_at(plan, at)->base;
    } while (at != first && length < sizeof way - 80);
    scene_fail(plan->errors, is_of(scene_entity_at(plan, first)->node), CADRE_ERROR_CYCLE,
        "a circle of variants: %s%s", way,
        at == first ? scene_prefab_at(plan, first)->name : "...");
}

/* A chain may be of any length, so it is walked twice: down to what is known, and again to tell
 * each prefab on the way. */
void scene_resolve_prefab(scene_plan *plan, uint32_t index)
{
    uint32_t archetype = SCENE_NONE, length = 0, at = index;
    for (; at != SCENE_NONE && scene_prefab_at(plan, at)->progress == SCENE_UNSEEN; length++) {
        scene_prefab *const prefab = scene_prefab_at(plan, at);
        scene_node *const node = scene_entity_at(plan, at)->node;
        prefab->progress = SCENE_OPEN;
        archetype = read_is(plan, node, is_of(node), &prefab->base);
        at = prefab->base;
    }
    if (at != SCENE_NONE && scene_prefab_at(plan, at)->progress == SCENE_OPEN) {
        refuse_variant_circle(plan, at);
    } else if (at != SCENE_NONE) {
        archetype = scene_prefab_at(plan, at)->archetype;
        length += scene_prefab_at(plan, at)->length;
    }
    for (at = index; at != SCENE_NONE && scene_prefab_at(plan, at)->progress == SCENE_OPEN;
         length--) {
        scene_prefab *const prefab = scene_prefab_at(plan, at);
        if (length == SCENE_MAX_VARIANTS + 1 && archetype != SCENE_NONE)
            scene_fail(plan->errors, is_of(scene_entity_at(plan, at)->node), CADRE_ERROR_LIMIT,
                "a chain of variants is limited to %u prefabs", SCENE_MAX_VARIANTS);
        prefab->progress = SCENE_DONE;
        prefab->length = length;
        prefab->archetype = length <= SCENE_MAX_VARIANTS ? archetype : SCENE_NONE;
        at = prefab->base;
    }
}

/* An entity that comes from the same text as one around it would do so for ever. */
static bool contains_itself(const scene_plan *plan, const scene_entity *entity, scene_node *is)
{
    for (uint32_t at = entity->parent; at != SCENE_NONE; at = scene_entity_at(plan, at)->parent) {
        if (scene_entity_at(plan, at)->is == is && scene_entity_at(plan, at)->node == entity->node)
            return !scene_fail(plan->errors, is, CADRE_ERROR_CYCLE,
                "a circle of parts: the prefab %s contains itself", scene_show(is).text);
    }
    return false;
}

/* Settles the entity's archetype, and lists its layers. 0 after an error. */
static uint32_t stack_layers(scene_plan *plan, uint32_t index, scene_layer *layers)
{
    scene_entity *const entity = scene_entity_at(plan, index);
    uint32_t *const archetype = &scene_state_at(plan, index)->archetype;
    const scene_layer alone = {entity->node, index, entity->prefab != SCENE_NONE};
    const scene_layer *const own = entity->layers ? entity->layers : &alone;
    const uint32_t own_count = entity->layers ? entity->layer_count : 1;
    uint32_t first = own_count, prefab = SCENE_NONE;
    scene_node *is = NULL;
    while (first != 0 && !is)
        is = is_of(own[--first].node);
    if (is || *archetype == SCENE_NONE)
        *archetype = read_is(plan, own[first].node, is, &prefab);
    entity->is = is;
    if (is)
        scene_count_name(plan, is);
    if (index < scene_prefab_count(plan) && scene_prefab_at(plan, index)->archetype == SCENE_NONE)
        return 0;
    uint32_t count = 0;
    if (prefab != SCENE_NONE) {
        if (contains_itself(plan, entity, is))
            return 0;
        *archetype = scene_prefab_at(plan, prefab)->archetype;
        count = scene_prefab_at(plan, prefab)->length;
    }
    if (*archetype == SCENE_NONE)
        return 0;
    if (count + own_count - first > SCENE_MAX_LAYERS)
        return scene_fail(plan->errors, entity->node, CADRE_ERROR_LIMIT,
            "more than %u variants speak of this entity", SCENE_MAX_LAYERS);
    for (uint32_t i = count; i-- > 0; prefab = scene_prefab_at(plan, prefab)->base)
        layers[i] = (scene_layer){scene_entity_at(plan, prefab)->node, index, true};
    while (first < own_count)
        layers[count++] = own[first++];
    return count;
}

/* Puts a layer at the head of a list. One without a node cuts off those before it. */
static void add_pick(scene_plan *plan, uint32_t *last, scene_layer layer)
{
    pick *const added = layer.node ? scene_append(plan, &plan->picks, sizeof *added) : NULL;
    if (added)
        *added = (pick){layer, *last};
    *last = added ? SCENE_COUNT(pick, plan->picks) - 1 : SCENE_NONE;
}

/* Gives the first of a list's layers, which end at the end of `room`. */
static const scene_layer *unroll(const scene_plan *plan, uint32_t last,
    scene_layer room[SCENE_MAX_LAYERS], uint32_t *count)
{
    const pick *const picks = SCENE_ITEMS(pick, plan->picks);
    for (*count = 0; last != SCENE_NONE && *count < SCENE_MAX_LAYERS; last = picks[last].earlier)
        room[SCENE_MAX_LAYERS - ++*count] = picks[last].layer;
    return room + SCENE_MAX_LAYERS - *count;
}

static uint32_t find_again(scene_plan *plan, uint32_t archetype, scene_node *name)
{
    const size_t at = (uintptr_t)name / (2 * sizeof *name) % SCENE_RECENT;
    if (plan->recent[at].name != name || plan->recent[at].archetype != archetype) {
        plan->recent[at].name = name;
        plan->recent[at].archetype = archetype;
        plan->recent[at].position = scene_find_component(plan, archetype, name);
    }
    return plan->recent[at].position;
}

static void pick_component(scene_plan *plan, uint32_t archetype, scene_node *name,
    scene_layer layer)
{
    scene_count_name(plan, name);
    const uint32_t position = layer.local ? find_again(plan, archetype, name)
                                          : scene_find_component(plan, archetype, name);
    if (position == SCENE_NONE)
        return;
    scene_component *const component = &plan->archetypes[archetype].components[position];
    const cadre_component_desc *const desc = component->desc;
    if (!layer.node && !scene_is_optional(desc) && !scene_is_isotope(desc)) {
        scene_fail(plan->errors, name, CADRE_ERROR_ARGUMENT,
            "%s.%s is always present, so it cannot be left out", plan->subject, desc->name);
        return;
    }
    if (component->visitor != plan->entity + 1) {
        component->visitor = plan->entity + 1;
        component->last_pick = SCENE_NONE;
        if (!buffer_put(&plan->touched, &position, sizeof position))
            scene_starve(plan->errors);
    }
    add_pick(plan, &component->last_pick, layer);
}

/* Returns whether the key is `$parts`. */
static bool read_format_key(scene_plan *plan, uint32_t archetype, scene_layer layer, uint32_t at)
{
    scene_node *const key = scene_key_at(layer.node, at), *const value = key + 1;
    const uint32_t index = plan->entity;
    const bool is_prefab = index < scene_prefab_count(plan);
    const bool inherited = layer.scope == index && layer.node != scene_entity_at(plan, index)->node;
    if (scene_is(key, "$is"))
        return false;
    if (scene_is(key, "$without")) {
        for (uint32_t i = 0;
             i < scene_item_count(value) && scene_spend(plan, value, 32 + 8ULL * layer.node->count);
             i++) {
            scene_node *const name = scene_item_at(value, i);
            if (name->kind == SCENE_SCALAR && scene_member(layer.node, name->text))
                scene_fail(plan->errors, name, CADRE_ERROR_DUPLICATE,
                    "%s is both given and left out", scene_show(name).text);
            pick_component(plan, archetype, name, (scene_layer){0});
        }
    } else if (scene_is(key, "$name")) {
        if (is_prefab)
            scene_fail(plan->errors, key, CADRE_ERROR_SYNTAX,
                "the root of a prefab has no '$name'; it is '$root'");
    } else if (scene_is(key, "$abstract")) {
        if (!is_prefab && !inherited)
            scene_fail(plan->errors, key, CADRE_ERROR_SYNTAX, "only a prefab can be '$abstract'");
    } else if (!scene_is(key, "$parts")) {
        scene_unknown_key(plan->errors, key, scene_entity_keys);
    } else if (value->kind == SCENE_MAPPING) {
        return true;
    } else if (!scene_is_blank(value)) {
        scene_expected(plan->errors, value, "a mapping from names to parts");
    }
    return false;
}

typedef struct part_picks {
    scene_node *key;
    uint32_t last;
} part_picks;

static void pick_part(scene_plan *plan, scene_table *places, scene_node *key, scene_layer layer)
{
    scene_count_name(plan, key);
    scene_entry *const entry = scene_table_put(places, 0, key->text, key->count);
    const bool fresh = entry && entry->value == SCENE_NONE;
    if (!entry ||
        (fresh && !buffer_put(&plan->keyed, &(part_picks){key, SCENE_NONE}, sizeof(part_picks)))) {
        scene_starve(plan->errors);
        return;
    }
    if (fresh)
        entry->value = SCENE_COUNT(part_picks, plan->keyed) - 1;
    if (scene_is_null(layer.node)) {
        if (fresh)
            scene_fail(plan->errors, key, CADRE_ERROR_UNKNOWN, "there is no part %s to leave out",
                scene_show(key).text);
        layer.node = NULL;
    } else if (layer.node->kind == SCENE_LIST) {
        scene_expected(plan->errors, layer.node, "an entity");
        return;
    }
    add_pick(plan, &SCENE_ITEMS(part_picks, plan->keyed)[entry->value].last, layer);
}

static void read_parts(scene_plan *plan, const scene_layer *layers, uint32_t count)
{
    scene_table places = {.allocator = plan->allocator};
    plan->keyed.size = 0;
    for (uint32_t i = 0; i < count; i++) {
        scene_node *const parts = scene_member(layers[i].node, "$parts");
        if (!parts || parts->kind != SCENE_MAPPING ||
            !scene_spend(plan, parts, 32ULL * parts->count))
            continue;
        for (uint32_t j = 0; j < parts->count && !plan->errors->stopped; j++)
            pick_part(plan, &places, scene_key_at(parts, j),
                (scene_layer){scene_value_at(parts, j), layers[i].scope, layers[i].local});
    }
    scene_table_free(&places);
    for (uint32_t i = 0; i < SCENE_COUNT(part_picks, plan->keyed); i++) {
        const part_picks part = SCENE_ITEMS(part_picks, plan->keyed)[i];
        scene_layer room[SCENE_MAX_LAYERS];
        const scene_layer *const first = unroll(plan, part.last, room, &count);
        if (count != 0)
            add_part(plan, part.key, first, count);
    }
}

static void supply_missing(scene_plan *plan, const scene_archetype *archetype)
{
    const scene_entity *const entity = scene_entity_at(plan, plan->entity);
    const bool abstract =
        entity->prefab != SCENE_NONE && scene_prefab_at(plan, entity->prefab)->abstract;
    char missing[600];
    size_t length = 0;
    for (uint32_t i = 0; i < archetype->demanded_count && !abstract; i++) {
        const scene_component *const component = &archetype->components[archetype->demanded[i]];
        if (component->visitor == plan->entity + 1)
            continue;
        if (component->desc->kind == CADRE_COMPONENT_COMPUTED) {
            cadre_unstable_row *const row =
                scene_add_row(plan, archetype->demanded[i], NULL, entity->node);
            if (row)
                row->action = CADRE_UNSTABLE_COMPUTE;
        } else if (length < sizeof missing - 80) {
            length += (size_t)snprintf(missing + length, sizeof missing - length, "%s'%s'",
                length != 0 ? ", " : "", component->desc->name);
        }
    }
    /* A copy of a prefab that lacks it would only repeat that prefab's error. */
    const uint32_t from = length != 0 ? prefab_named(plan, entity->is) : SCENE_NONE;
    if (length != 0 && (from == SCENE_NONE || scene_prefab_at(plan, from)->abstract))
        scene_fail(plan->errors, entity->node, CADRE_ERROR_ARGUMENT, "a %s must be given %s",
            archetype->name, missing);
}

void scene_read_entity(scene_plan *plan, uint32_t index)
{
    scene_layer layers[SCENE_MAX_LAYERS], room[SCENE_MAX_LAYERS];
    plan->entity = index;
    const uint32_t count = stack_layers(plan, index, layers);
    if (count == 0)
        return;
    const uint32_t position = scene_state_at(plan, index)->archetype;
    const scene_archetype *const archetype = &plan->archetypes[position];
    const uint32_t first_row = scene_row_count(plan);
    bool has_parts = false;
    plan->subject = archetype->name;
    plan->picks.size = plan->touched.size = 0;
    for (uint32_t i = 0; i < count; i++) {
        scene_node *const node = layers[i].node;
        if (node->kind != SCENE_MAPPING || !scene_spend(plan, node, 32ULL * node->count))
            continue;
        for (uint32_t j = 0; j < node->count; j++) {
            if (scene_key_at(node, j)->text[0] == '$')
                has_parts |= read_format_key(plan, position, layers[i], j);
            else
                pick_component(plan, position, scene_key_at(node, j),
                    (scene_layer){scene_value_at(node, j), layers[i].scope, layers[i].local});
        }
    }
    for (uint32_t i = 0; i < SCENE_COUNT(uint32_t, plan->touched) && !plan->errors->stopped; i++) {
        const uint32_t component = SCENE_ITEMS(uint32_t, plan->touched)[i];
        uint32_t picked;
        const scene_layer *const first =
            unroll(plan, archetype->components[component].last_pick, room, &picked);
        if (picked != 0)
            scene_read_component(plan, component, first, picked);
    }
    supply_missing(plan, archetype);
    scene_entity_at(plan, index)->first_row = first_row;
    scene_entity_at(plan, index)->row_count = scene_row_count(plan) - first_row;
    if (has_parts)
        read_parts(plan, layers, count);
}
