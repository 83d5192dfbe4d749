/* The requests about one entity or place: `entity`, `get` and `holders`. */
#include "requests.h"

#include <stdio.h>

enum {
    MOST_KEYS = 256,
    ENTITY_BUDGET = 8192, /* shared by its components */
    VALUE_BUDGET = 4096,
    MOST_TEXT = 32 << 10,
    MOST_HOLDER_OFFSET = 100000
};

static json_t *item_json(cadre_world *world, cadre_component component, uint32_t key, uint32_t slot,
    size_t budget)
{
    const cadre_component_desc *const desc = cadre_component_describe(world, component);
    char field[CADRE_MAX_NAME + 16];
    (void)snprintf(field, sizeof field, cdr_has_keys(desc) ? "%s[%u]" : "%s", desc->name,
        (unsigned)key);
    json_t *const item = json_pack("{s:o, s:o, s:o}", "name", cdr_json_name(desc->name), "field",
        cdr_json_name(field), "value", cdr_component_json(world, component, key, slot, budget));
    return cdr_has_keys(desc) ? cdr_with_key_name(cdr_json_with(item, "key", json_integer(key)),
                                    "key_name", world, component, key)
                              : item;
}

json_t *cdr_answer_entity(cdr_request *request)
{
    cadre_world *const world = request->world;
    cadre_entity entity;
    if (!cdr_take_entity(request, "entity", &entity))
        return NULL;
    const uint32_t count = cdr_component_count(world, entity.archetype);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        const cadre_component component = cadre_component_at(world, entity.archetype, i);
        uint32_t keys[MOST_KEYS] = {0};
        const uint32_t held = cdr_has_keys(cadre_component_describe(world, component))
                                  ? cdr_first_keys(world, component, entity.slot, keys, MOST_KEYS)
                                  : cadre_has(world, component, 0, entity.slot);
        for (uint32_t j = 0; j < held; j++)
            list = cdr_json_push(list, item_json(world, component, keys[j], entity.slot,
                                           ENTITY_BUDGET / count / held + 8));
    }
    json_t *json = cdr_link(world, entity.archetype, entity.slot);
    json = cdr_json_with(json, "archetype",
        cdr_json_name(cadre_unstable_name(world, entity.archetype)));
    json = cdr_json_with(json, "deleting", json_boolean(cdr_is_deleting(world, entity)));
    return cdr_json_with(json, "components", list);
}

/* Takes from `*budget` for each value in a part, until that is gone. */
static void weigh(const cadre_type *type, const unsigned char *values, size_t count, size_t *budget)
{
    for (size_t i = 0; i < count && *budget != 0; i++) {
        const unsigned char *const value = values + i * type->size;
        const size_t weight = type->kind == CADRE_TYPE_STRING
                                  ? ((const cadre_string *)(const void *)value)->length
                              : type->kind == CADRE_TYPE_OPAQUE ? type->size
                                                                : 1;
        *budget -= weight < *budget ? weight : *budget;
        if (type->kind == CADRE_TYPE_LIST) {
            const cadre_list *const list = (const void *)value;
            weigh(type->element, list->items, list->count, budget);
        }
        for (const cadre_field *field = type->fields;
             field && field < type->fields + type->field_count; field++)
            weigh(field->type, value + field->offset, field->count ? field->count : 1, budget);
    }
}

static json_t *with_text(cdr_request *request, json_t *reply, const cdr_spot *spot,
    const cadre_part *part)
{
    /* Printing costs what the whole text would, however little of it is kept. */
    size_t budget = MOST_TEXT / 2;
    weigh(part->type, part->data, part->count ? part->count : 1, &budget);
    if (budget == 0)
        return reply;
    char *const text = cdr_request_allocate(request, MOST_TEXT);
    if (!text) {
        json_decref(reply);
        return NULL;
    }
    const size_t length =
        cadre_value_print(spot->type, spot->value, spot->field.path, text, MOST_TEXT, NULL);
    if (length != 0 && length < MOST_TEXT)
        reply = cdr_json_with(reply, "text", cdr_json_text(text, length));
    cadre_unstable_release(&request->inspector->allocator, text, MOST_TEXT);
    return reply;
}

json_t *cdr_answer_get(cdr_request *request)
{
    cdr_spot spot;
    if (!cdr_take_spot(request, &spot))
        return NULL;
    if (!spot.type) {
        const bool has = cadre_has(request->world, spot.field.component, 0, spot.entity.slot);
        return json_pack("{s:b, s:s}", "value", has, "text", has ? "true" : "false");
    }
    if (!spot.value)
        return json_object();
    cadre_part part;
    if (cadre_value_find(spot.type, spot.value, spot.field.path, &part, &request->error) !=
        CADRE_OK)
        return NULL;
    return with_text(request,
        json_pack("{s:o}", "value", cdr_part_json(request->world, &part, VALUE_BUDGET)), &spot,
        &part);
}

static json_t *holder_json(const cdr_request *request, const cadre_holder *holder)
{
    static const char *const kinds[] = {"entity", "global", "local", "event", "root"};
    static const char *const rules[] = {"", "restrict", "clear", "cascade"};
    cadre_world *const world = request->world;
    /* Saves and recordings keep no deletion rules, so their worlds have stand-ins. */
    const bool has_rules = !request->past && strcmp(request->inspector->source, "program") == 0;
    const cadre_component_desc *const desc = cadre_component_describe(world, holder->component);
    char key[16] = "", field[512];
    if (desc && cdr_has_keys(desc))
        (void)snprintf(key, sizeof key, "[%u]", (unsigned)holder->key);
    (void)snprintf(field, sizeof field, "%s%s%s%s", desc ? desc->name : "", key,
        desc && holder->field[0] != '\0' ? "." : "", holder->field);
    json_t *const json = json_pack("{s:s, s:o, s:o, s:s*, s:b}", "kind", kinds[holder->kind],
        "name", cdr_json_name(holder->name), "field", cdr_json_name(field), "rule",
        has_rules ? rules[holder->rule] : NULL, "owns", holder->owns);
    return desc ? cdr_json_with(json, "link",
                      cdr_link(world, cadre_component_archetype(world, holder->component),
                          holder->slot))
                : json;
}

json_t *cdr_answer_holders(cdr_request *request)
{
    cadre_entity entity;
    cdr_window page;
    /* The library lists them from the first, so a page costs what lies before it. */
    if (!cdr_take_entity(request, "entity", &entity) || !cdr_take_window(request, &page) ||
        !cdr_take_count(request, "offset", MOST_HOLDER_OFFSET, &page.offset))
        return NULL;
    const uint32_t end = (uint32_t)(page.offset + page.limit);
    const size_t size = ((size_t)end + 1) * sizeof(cadre_holder);
    cadre_holder *const holders = cdr_request_allocate(request, size);
    if (!holders)
        return NULL;
    uint32_t total;
    json_t *list = cadre_list_holders(request->world, entity.archetype, entity.slot, holders, end,
                       &total) == CADRE_OK
                       ? json_array()
                       : cdr_refuse_as_world(request);
    for (uint32_t i = (uint32_t)page.offset; list && i < end && i < total; i++)
        list = cdr_json_push(list, holder_json(request, &holders[i]));
    cadre_unstable_release(&request->inspector->allocator, holders, size);
    return cdr_page_reply(&page, total, "holders", list);
}
