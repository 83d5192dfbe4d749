/* The requests that change the world. A new value is parsed into a draft outside the world, and
 * goes in through the functions that a program would call, so the library makes every check. */
#include "requests.h"

#include <stdio.h>

/* Values of one type, under keys if they are for an isotope. It owns them until they are given. */
typedef struct draft {
    const cadre_type *type;
    void *block;
    size_t size;
    unsigned char *values;
    uint32_t *keys;
    uint32_t count;
} draft;

static bool draft_start(cdr_request *request, draft *made, const cadre_type *type, size_t capacity)
{
    const size_t head = capacity * sizeof(uint32_t);
    *made = (draft){.type = type, .size = head + type->alignment + capacity * type->size};
    if ((uint64_t)capacity * type->size < SIZE_MAX / 2)
        made->block = cdr_request_allocate(request, made->size);
    if (!made->block)
        return false;
    made->keys = made->block;
    unsigned char *const after = (unsigned char *)made->block + head;
    made->values = after + (0 - (uintptr_t)after) % type->alignment;
    return true;
}

/* The value under `key`, which is empty if it is new. */
static void *draft_value(draft *made, uint32_t key)
{
    uint32_t at = 0;
    while (at < made->count && made->keys[at] != key)
        at++;
    made->keys[at] = key;
    made->count += at == made->count;
    return made->values + (size_t)at * made->type->size;
}

static void draft_end(cdr_request *request, draft *made, bool given)
{
    if (!given && made->count != 0)
        cadre_value_discard(made->type, made->values, made->count);
    cadre_unstable_release(&request->inspector->allocator, made->block, made->size);
}

static json_t *done(cdr_request *request, cadre_status status)
{
    return status == CADRE_OK ? json_object() : cdr_refuse_as_world(request);
}

static json_t *made_json(cdr_request *request, cadre_archetype archetype, uint32_t slot)
{
    return slot != 0 ? cdr_link(request->world, archetype, slot) : cdr_refuse_as_world(request);
}

static bool parse(cdr_request *request, const cadre_type *type, void *value, const char *path,
    const char *text)
{
    return cadre_value_parse(type, value, path, text, &request->inspector->allocator,
               &request->error) == CADRE_OK;
}

/* ---- `set` ---- */

/* The text form names an entity by its slot, which may have changed since the client saw it. */
static bool parse_target(cdr_request *request, const cdr_spot *spot, void *value)
{
    cadre_part part;
    if (cadre_value_find(spot->type, value, spot->field.path, &part, &request->error) != CADRE_OK)
        return false;
    if (part.count != 0 || !(cdr_is_strong(part.type) || cdr_is_weak(part.type))) {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT, "only a reference takes a 'target'");
        return false;
    }
    char text[CADRE_MAX_NAME + 32] = "null";
    cadre_entity target;
    if (!json_is_null(json_object_get(request->arguments, "target"))) {
        if (!cdr_take_entity(request, "target", &target))
            return false;
        const char *const name = cadre_unstable_name(request->world, target.archetype);
        const cadre_weak weak = cadre_identity(request->world, target.archetype, target.slot);
        if (cdr_is_weak(part.type))
            (void)snprintf(text, sizeof text, "weak %s %u:%u", name, (unsigned)weak.id,
                (unsigned)weak.generation);
        else
            (void)snprintf(text, sizeof text, "%s %u", name, (unsigned)target.slot);
    }
    return parse(request, spot->type, value, spot->field.path, text);
}

static bool fill_draft(cdr_request *request, const cdr_spot *spot, void *value)
{
    if (spot->value) {
        const cadre_status status = cadre_value_copy(spot->type, value, spot->value);
        if (status != CADRE_OK) {
            cdr_refuse(request, status, "cannot copy a %s in order to edit it: %s",
                spot->type->name, cadre_status_text(status));
            return false;
        }
    } else if (*spot->field.path != '\0') {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT,
            "the entity has no %s; add it, or set it as a whole", spot->field.desc->name);
        return false;
    }
    if (json_object_get(request->arguments, "target"))
        return parse_target(request, spot, value);
    const char *text = "";
    return cdr_take_text(request, "text", true, &text) &&
           parse(request, spot->type, value, spot->field.path, text);
}

/* The world checks a global's references only in the next tick, which a bad one would fail. */
static bool references_hold(cdr_request *request, const cadre_type *type,
    const unsigned char *values, size_t count)
{
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        const unsigned char *const value = values + i * type->size;
        if (cdr_is_strong(type)) {
            const uint32_t slot = (uint32_t)load_little(value, sizeof slot);
            const cadre_entity target = cdr_referent(request->world, type, value);
            sound = slot == 0 || target.slot != 0;
            if (!sound)
                cdr_refuse(request, CADRE_ERROR_REFERENCE, "there is no %s %u",
                    cadre_unstable_name(request->world, target.archetype), (unsigned)slot);
        } else if (type->kind == CADRE_TYPE_LIST) {
            const cadre_list *const list = (const void *)value;
            sound = references_hold(request, type->element, list->items, list->count);
        }
        for (uint32_t j = 0; sound && j < type->field_count; j++) {
            const cadre_field *const field = &type->fields[j];
            sound = references_hold(request, field->type, value + field->offset,
                field->count ? field->count : 1);
        }
    }
    return sound;
}

static json_t *set_global(cdr_request *request, const cadre_type *type, const void *value)
{
    void *const global = cadre_get_global(request->world, type, NULL);
    if (!global) {
        cadre_value_discard(type, value, 1);
        return cdr_refuse_as_world(request);
    }
    cadre_value_drop(type, global);
    memcpy(global, value, type->size);
    return json_object();
}

static json_t *set_tag(cdr_request *request, const cdr_spot *spot)
{
    const char *text = "";
    bool wanted = false;
    if (!cdr_take_text(request, "text", true, &text) ||
        !parse(request, cadre_builtin_type("bool"), &wanted, "", text))
        return NULL;
    return done(request, (wanted ? cadre_add : cadre_remove)(request->world, spot->field.component,
                             0, spot->entity.slot));
}

json_t *cdr_answer_set(cdr_request *request)
{
    cdr_spot spot;
    draft made;
    if (!cdr_take_spot(request, &spot))
        return NULL;
    if (!spot.type)
        return set_tag(request, &spot);
    if (!draft_start(request, &made, spot.type, 1))
        return NULL;
    void *const value = draft_value(&made, 0);
    const bool ready = fill_draft(request, &spot, value) &&
                       (spot.entity.slot != 0 || references_hold(request, spot.type, value, 1));
    json_t *const reply = !ready ? NULL
                          : spot.entity.slot == 0
                              ? set_global(request, spot.type, value)
                              : done(request, cadre_set(request->world, spot.field.component,
                                                  spot.field.key, spot.entity.slot, value));
    draft_end(request, &made, ready);
    return reply;
}

/* ---- `create` ---- */

/* What one component of the new entity is given. */
typedef struct gift {
    cadre_component component;
    draft made;
    cadre_isotope_values keyed;
} gift;

/* `gifts` has room for each member of `values`. */
static bool parse_gifts(cdr_request *request, cadre_archetype archetype, json_t *values,
    gift *gifts, uint32_t *count)
{
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        const char *const name = json_object_iter_key(at);
        const char *const text = json_string_value(json_object_iter_value(at));
        cdr_field field;
        if (!text)
            cdr_refuse(request, CADRE_ERROR_ARGUMENT,
                "the value of '%.200s' must be a string, in the text form", name);
        if (!text || !cdr_find_field(request, archetype, name, &field))
            return false;
        gift *own = gifts;
        while (own < gifts + *count && own->component.id != field.component.id)
            own++;
        const cadre_type *const type =
            field.desc->type ? field.desc->type : cadre_builtin_type("bool");
        if (own == gifts + *count) {
            if (!draft_start(request, &own->made, type,
                    cdr_has_keys(field.desc) ? json_object_size(values) : 1))
                return false;
            own->component = field.component;
            ++*count;
        }
        if (!parse(request, type, draft_value(&own->made, field.key), field.path, text)) {
            const cadre_error cause = request->error;
            cdr_refuse(request, cause.status, "%.200s: %.800s", name, cause.message);
            return false;
        }
    }
    return true;
}

#define MOST_GIFTS 256

static json_t *create_with(cdr_request *request, cadre_archetype archetype, gift *gifts,
    uint32_t count)
{
    cadre_component components[MOST_GIFTS];
    const void *values[MOST_GIFTS];
    for (uint32_t i = 0; i < count; i++) {
        const draft *const made = &gifts[i].made;
        gifts[i].keyed = (cadre_isotope_values){made->keys, made->values, made->count};
        components[i] = gifts[i].component;
        values[i] = cdr_has_keys(cadre_component_describe(request->world, components[i]))
                        ? (const void *)&gifts[i].keyed
                        : made->values;
    }
    const cadre_row row = {values, count, components};
    return made_json(request, archetype,
        cadre_create(request->world, archetype, count != 0 ? &row : NULL));
}

json_t *cdr_answer_create(cdr_request *request)
{
    const char *name = "";
    if (!cdr_take_text(request, "archetype", true, &name))
        return NULL;
    const cadre_archetype archetype = cadre_resolve_archetype(request->world, name, NULL);
    if (archetype.id == 0)
        return cdr_refuse_as_world(request);
    if (cadre_member_at(request->world, archetype, 0).id != 0)
        return cdr_refuse(request, CADRE_ERROR_ARGUMENT, "%s is a family; name one of its members",
            name);
    json_t *const values = json_object_get(request->arguments, "values");
    if ((values && !json_is_object(values) && !json_is_null(values)) ||
        json_object_size(values) > MOST_GIFTS)
        return cdr_refuse(request, CADRE_ERROR_ARGUMENT,
            "'values' must be an object of at most %d fields", MOST_GIFTS);
    const size_t size = (json_object_size(values) + 1) * sizeof(gift);
    gift *const gifts = cdr_request_allocate(request, size);
    uint32_t count = 0;
    const bool ready = gifts && parse_gifts(request, archetype, values, gifts, &count);
    json_t *const reply = ready ? create_with(request, archetype, gifts, count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        draft_end(request, &gifts[i].made, ready);
    cadre_unstable_release(&request->inspector->allocator, gifts, size);
    return reply;
}

/* ---- The rest are one call each ---- */

static json_t *change_presence(cdr_request *request, bool wanted)
{
    cdr_spot spot;
    if (!cdr_take_spot(request, &spot))
        return NULL;
    if (spot.entity.slot == 0 || *spot.field.path != '\0')
        return cdr_refuse(request, CADRE_ERROR_ARGUMENT,
            "only a whole component of an entity can be added or removed");
    return done(request, (wanted ? cadre_add : cadre_remove)(request->world, spot.field.component,
                             spot.field.key, spot.entity.slot));
}

json_t *cdr_answer_add(cdr_request *request)
{
    return change_presence(request, true);
}

json_t *cdr_answer_remove(cdr_request *request)
{
    return change_presence(request, false);
}

json_t *cdr_answer_clone(cdr_request *request)
{
    cadre_entity entity;
    return cdr_take_entity(request, "entity", &entity)
               ? made_json(request, entity.archetype,
                     cadre_clone(request->world, entity.archetype, entity.slot))
               : NULL;
}

json_t *cdr_answer_spawn(cdr_request *request)
{
    const char *name = "";
    if (!cdr_take_text(request, "prefab", true, &name))
        return NULL;
    const cadre_prefab prefab = cadre_prefab_named(name);
    const cadre_archetype archetype = cadre_prefab_describe(request->world, &prefab).archetype;
    if (archetype.id == 0)
        return cdr_refuse(request, CADRE_ERROR_UNKNOWN, "there is no prefab '%.64s'", name);
    return made_json(request, archetype, cadre_spawn(request->world, archetype, &prefab).slot);
}

json_t *cdr_answer_delete(cdr_request *request)
{
    cadre_entity entity;
    return cdr_take_entity(request, "entity", &entity)
               ? done(request, cadre_delete(request->world, entity.archetype, entity.slot))
               : NULL;
}

json_t *cdr_answer_enable(cdr_request *request)
{
    const char *name = "";
    bool enabled = true;
    return cdr_take_text(request, "system", true, &name) &&
                   cdr_take_flag(request, "enabled", &enabled)
               ? done(request, cadre_enable_system(request->world, name, enabled))
               : NULL;
}
