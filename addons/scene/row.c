/* From the layers of one component to its rows: none if it ends up absent, and one for each key of
 * an isotope. */
#include "plan.h"

#include <stdlib.h>

cadre_unstable_row *scene_add_row(scene_plan *plan, uint32_t component, const cadre_type *type,
    scene_node *origin)
{
    if (!scene_spend(plan, origin, type ? type->size : 0))
        return NULL;
    void *const value = type ? scene_zeroed(plan, type->size, type->alignment) : NULL;
    cadre_unstable_row *const row =
        value || !type ? scene_append(plan, &plan->rows, sizeof *row) : NULL;
    if (row)
        *row = (cadre_unstable_row){plan->entity, component, .action = CADRE_UNSTABLE_SET,
            .value = value, .origin = origin};
    return row;
}

/* Leaves the layers after the last `null`, which takes away all before it. */
static uint32_t skip_to_last_null(const scene_layer **layers, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;) {
        if (scene_is_null((*layers)[i].node)) {
            *layers += i + 1;
            return count - i - 1;
        }
    }
    return count;
}

static void read_row(scene_plan *plan, const cadre_component_desc *desc, uint32_t position,
    uint64_t key, const scene_layer *layers, uint32_t count)
{
    if ((scene_is_optional(desc) || scene_is_isotope(desc)) && !scene_is_text(desc->type))
        count = skip_to_last_null(&layers, count);
    if (count == 0)
        return;
    scene_node *const last = layers[count - 1].node;
    cadre_unstable_row *const row = scene_add_row(plan, position, desc->type, last);
    if (!row)
        return;
    row->key = (uint32_t)key;
    const scene_keyed_row index = scene_row_count(plan) - 1;
    if (key & SCENE_KEY_UNNUMBERED && !buffer_put(&plan->keyed_rows, &index, sizeof index))
        scene_starve(plan->errors);
    if (scene_is_never_null(desc) && scene_is_nobody(last))
        scene_refuse(plan, last, CADRE_ERROR_REFERENCE, "this reference cannot be null");
    else
        scene_read_value(plan, desc->type, row->value, layers, count,
            (scene_rules){desc->on_delete, desc->owns, true});
}

/* What one layer says under one key. Without a node, it leaves the key out. */
typedef struct keyed_layer {
    uint64_t key;
    uint32_t from, order;
    scene_node *name;
    scene_layer layer;
} keyed_layer;

static int by_key(const void *first, const void *second)
{
    const keyed_layer *const a = first, *const b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void list_key(scene_plan *plan, cadre_component isotope, uint32_t from, scene_node *name,
    scene_layer layer)
{
    keyed_layer item = {0, from, SCENE_COUNT(keyed_layer, plan->keyed), name, layer};
    scene_count_name(plan, name);
    if (scene_spend(plan, name, 32) && scene_read_key(plan, isotope, name, &item.key) &&
        !buffer_put(&plan->keyed, &item, sizeof item))
        scene_starve(plan->errors);
}

static void list_keys(scene_plan *plan, cadre_component isotope, uint32_t from, scene_layer layer)
{
    scene_node *const node = layer.node;
    if (node->kind != SCENE_MAPPING)
        scene_wanted(plan, node, "a mapping from keys to values");
    for (uint32_t i = 0; node->kind == SCENE_MAPPING && i < node->count; i++) {
        layer.node = scene_value_at(node, i);
        if (!scene_is(scene_key_at(node, i), "$without")) {
            list_key(plan, isotope, from, scene_key_at(node, i), layer);
            continue;
        }
        for (uint32_t j = 0; j < scene_item_count(layer.node); j++)
            list_key(plan, isotope, from, scene_item_at(layer.node, j), (scene_layer){0});
    }
}

static void read_isotope(scene_plan *plan, const scene_component *component, uint32_t position,
    const scene_layer *layers, uint32_t count)
{
    count = skip_to_last_null(&layers, count);
    plan->keyed.size = 0;
    for (uint32_t i = 0; i < count; i++)
        list_keys(plan, component->handle, i, layers[i]);
    keyed_layer *const items = SCENE_ITEMS(keyed_layer, plan->keyed);
    const uint32_t total = SCENE_COUNT(keyed_layer, plan->keyed);
    if (total > 1)
        qsort(items, total, sizeof *items, by_key);
    for (uint32_t first = 0, end = 0; first < total; first = end) {
        scene_layer own[SCENE_MAX_LAYERS];
        for (count = 0; end < total && items[end].key == items[first].key; end++) {
            if (end != first && items[end].from == items[end - 1].from)
                scene_refuse(plan, items[end].name, CADRE_ERROR_DUPLICATE,
                    "the key %s is given twice, also as %s", scene_show(items[end].name).text,
                    scene_show(items[end - 1].name).text);
            else if (items[end].layer.node)
                own[count++] = items[end].layer;
            else
                count = 0;
        }
        plan->path[plan->path_length++] = (scene_step){items[first].name->text, 0, true};
        read_row(plan, component->desc, position, items[first].key, own, count);
        plan->path_length--;
    }
}

void scene_read_component(scene_plan *plan, uint32_t position, const scene_layer *layers,
    uint32_t count)
{
    const scene_component *const component =
        &plan->archetypes[scene_state_at(plan, plan->entity)->archetype].components[position];
    const cadre_component_desc *const desc = component->desc;
    scene_node *const last = layers[count - 1].node;
    bool present = false;
    plan->path[0] = (scene_step){.name = desc->name};
    plan->path_length = 1;
    if (scene_is_isotope(desc))
        read_isotope(plan, component, position, layers, count);
    else if (desc->kind == CADRE_COMPONENT_ID && layers[count - 1].local)
        scene_refuse(plan, last, CADRE_ERROR_ARGUMENT,
            "a prefab cannot give an id, since each copy has its own");
    else if (desc->type)
        read_row(plan, desc, position, 0, layers, count);
    else if (!scene_is_null(last) && scene_read_bool(plan, last, &present) && present)
        scene_add_row(plan, position, NULL, last);
    plan->path_length = 0;
}
