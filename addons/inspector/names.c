/* How clients name entities, fields and places, and how replies name them back. */
#include "requests.h"

#include <stdio.h>
#include <stdlib.h>

#define LABEL_BYTES 60

/* ---- Entities ---- */

/* Reads decimal digits that end with `stop`, and goes past that. */
static bool read_number(const char **text, char stop, uint32_t *number)
{
    const size_t digits = strspn(*text, "0123456789");
    const unsigned long long value = strtoull(*text, NULL, 10);
    if (digits == 0 || (*text)[digits] != stop || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *text += digits + 1;
    return true;
}

bool cdr_take_identity(cdr_request *request, const char *name, cdr_identity *identity)
{
    const char *text = "";
    if (!cdr_take_text(request, name, true, &text))
        return false;
    *identity = (cdr_identity){0};
    const size_t length = strcspn(text, ":");
    const char *rest = text + length + 1;
    if (length <= CADRE_MAX_NAME && text[length] == ':' &&
        read_number(&rest, ':', &identity->weak.id) &&
        read_number(&rest, '\0', &identity->weak.generation)) {
        memcpy(identity->archetype, text, length);
        return true;
    }
    cdr_refuse(request, CADRE_ERROR_SYNTAX, "'%s' must name an entity, as \"Unit:3:1\"", name);
    return false;
}

static cadre_component deleting_of(const cadre_world *world, cadre_archetype archetype)
{
    return cadre_component_find(world, archetype, "deleting");
}

bool cdr_is_deleting(cadre_world *world, cadre_entity entity)
{
    return !cadre_alive(world, entity.archetype, entity.slot);
}

uint32_t cdr_identity_slot(cadre_world *world, const cdr_identity *identity)
{
    return cadre_unstable_locate(world, cadre_archetype_find(world, identity->archetype),
        identity->weak);
}

bool cdr_take_entity(cdr_request *request, const char *name, cadre_entity *entity)
{
    cdr_identity identity;
    if (!cdr_take_identity(request, name, &identity))
        return false;
    entity->archetype = cadre_archetype_find(request->world, identity.archetype);
    entity->slot = cdr_identity_slot(request->world, &identity);
    if (entity->slot == 0)
        cdr_refuse(request, CADRE_ERROR_REFERENCE, "%s:%u:%u does not exist %s", identity.archetype,
            (unsigned)identity.weak.id, (unsigned)identity.weak.generation,
            request->past ? "at that tick" : "now");
    return entity->slot != 0;
}

json_t *cdr_entity_name(const char *archetype, cadre_weak weak)
{
    char name[CADRE_MAX_NAME + 24];
    (void)snprintf(name, sizeof name, "%s:%u:%u", archetype, (unsigned)weak.id,
        (unsigned)weak.generation);
    return cdr_json_name(name);
}

static bool holds_string(const cadre_component_desc *desc)
{
    return desc && desc->type && desc->type->kind == CADRE_TYPE_STRING && !cdr_has_keys(desc);
}

static json_t *with_label(json_t *link, cadre_world *world, cadre_entity entity)
{
    cadre_component component = cadre_component_find(world, entity.archetype, "name");
    for (uint32_t i = 0; !holds_string(cadre_component_describe(world, component)); i++) {
        component = cadre_component_at(world, entity.archetype, i);
        if (component.id == 0)
            return link;
    }
    const cadre_string *const string = cadre_get(world, component, 0, entity.slot);
    if (!string || string->length == 0)
        return link;
    const char *const text = cadre_string_text(string);
    size_t length = string->length < LABEL_BYTES ? string->length : LABEL_BYTES;
    while (length > LABEL_BYTES - 4 && ((unsigned char)text[length] & 0xC0) == 0x80)
        length--; /* not into the middle of a character */
    char label[LABEL_BYTES + 1] = "";
    return cdr_json_with(link, "label", cdr_json_name(memcpy(label, text, length)));
}

json_t *cdr_link(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    const cadre_weak weak = cadre_identity(world, archetype, slot);
    return with_label(json_pack("{s:o, s:I}", "entity",
                          cdr_entity_name(cadre_unstable_name(world, archetype), weak), "slot",
                          (json_int_t)slot),
        world, (cadre_entity){archetype, slot});
}

/* ---- References ---- */

cadre_archetype cdr_target_archetype(const cadre_world *world, const cadre_type *type,
    uint32_t member)
{
    size_t length;
    const char *const start = cdr_target_at(type, member, &length);
    char name[CADRE_MAX_NAME + 1] = "";
    if (!start || length > CADRE_MAX_NAME)
        return (cadre_archetype){0};
    return cadre_archetype_find(world, memcpy(name, start, length));
}

/* Any kind of reference in one form. A strong one has its slot in `id`. */
static cadre_family_weak read_reference(const cadre_type *type, const void *value)
{
    cadre_family_weak read = {0};
    memcpy(&read, value, type->size);
    if (type->kind == CADRE_TYPE_FAMILY_REFERENCE)
        read.member = read.generation;
    return read;
}

cadre_entity cdr_referent(cadre_world *world, const cadre_type *type, const void *value)
{
    const cadre_family_weak read = read_reference(type, value);
    const cadre_archetype archetype =
        read.id != 0 ? cdr_target_archetype(world, type, read.member) : (cadre_archetype){0};
    if (archetype.id == 0)
        return (cadre_entity){archetype, 0};
    if (cdr_is_weak(type))
        return (cadre_entity){
            archetype, cadre_upgrade(world, archetype, (cadre_weak){read.id, read.generation})};
    if (cadre_alive(world, archetype, read.id))
        return (cadre_entity){archetype, read.id};
    const cadre_column column = cadre_column_get(world, deleting_of(world, archetype), 0);
    const bool live = read.id < column.end && (column.live[read.id / 64] >> read.id % 64 & 1);
    return (cadre_entity){archetype, live ? read.id : 0};
}

static json_t *reference_json(void *context, const cadre_type *type, const void *value)
{
    cadre_world *const world = context;
    const cadre_entity target = cdr_referent(world, type, value);
    if (target.slot != 0)
        return cdr_link(world, target.archetype, target.slot);
    if (target.archetype.id == 0)
        return json_null();
    const cadre_family_weak read = read_reference(type, value);
    const cadre_weak weak =
        cdr_is_weak(type) ? (cadre_weak){read.id, read.generation} : (cadre_weak){0, 0};
    return json_pack("{s:o, s:i}", "entity",
        cdr_entity_name(cadre_unstable_name(world, target.archetype), weak), "slot", 0);
}

json_t *cdr_part_json(cadre_world *world, const cadre_part *part, size_t budget)
{
    cdr_json_style style = {reference_json, world, budget};
    return cdr_json_value(&style, part->type, part->data, part->count);
}

json_t *cdr_whole_json(cadre_world *world, const cadre_type *type, const void *value, size_t budget)
{
    cdr_json_style style = {reference_json, world, budget};
    return cdr_json_value(&style, type, value, 0);
}

json_t *cdr_component_json(cadre_world *world, cadre_component component, uint32_t key,
    uint32_t slot, size_t budget)
{
    const cadre_type *const type = cadre_component_describe(world, component)->type;
    return type ? cdr_whole_json(world, type, cadre_get(world, component, key, slot), budget)
                : json_true();
}

/* ---- Fields ---- */

uint32_t cdr_component_count(const cadre_world *world, cadre_archetype archetype)
{
    uint32_t count = 0;
    while (cadre_component_at(world, archetype, count).id != 0)
        count++;
    return count;
}

uint32_t cdr_first_keys(cadre_world *world, cadre_component component, uint32_t slot,
    uint32_t *keys, uint32_t capacity)
{
    const uint32_t count = cadre_keys(world, component, slot, keys, capacity);
    return count < capacity ? count : capacity;
}

json_t *cdr_with_key_name(json_t *object, const char *member, cadre_world *world,
    cadre_component component, uint32_t key)
{
    const char *const name = cadre_key_name(world, component, key);
    return name ? cdr_json_with(object, member, cdr_json_name(name)) : object;
}

/* Reads `[7]`, `[iron]` or `["pig iron"]` at the start of the field's path. */
static bool read_key(cdr_request *request, cdr_field *field)
{
    const char *const component = field->desc->name;
    const char *start = field->path + (*field->path == '[');
    const char *rest = start;
    if (start != field->path && read_number(&rest, ']', &field->key)) {
        field->path = rest;
        return true;
    }
    const bool quoted = *start == '"';
    const char *const end = strstr(start += quoted, quoted ? "\"]" : "]");
    char name[256] = "";
    if (*field->path != '[' || !end || (size_t)(end - start) >= sizeof name) {
        cdr_refuse(request, CADRE_ERROR_SYNTAX, "%s is an isotope, and needs a key, as %s[7]",
            component, component);
        return false;
    }
    memcpy(name, start, (size_t)(end - start));
    field->path = end + 1 + quoted;
    if (cadre_key_find(request->world, field->component, name, &field->key))
        return true;
    cdr_refuse(request, CADRE_ERROR_UNKNOWN, "%s has no key named '%s'", component, name);
    return false;
}

bool cdr_find_field(cdr_request *request, cadre_archetype archetype, const char *text,
    cdr_field *field)
{
    const size_t length = strcspn(text, ".[");
    char name[CADRE_MAX_NAME + 2] = "";
    memcpy(name, text, length < sizeof name ? length : sizeof name - 1);
    const cadre_component component = cadre_component_find(request->world, archetype, name);
    *field = (cdr_field){
        component, cadre_component_describe(request->world, component), 0, text + length};
    if (!field->desc) {
        cdr_refuse(request, CADRE_ERROR_UNKNOWN, "%s has no component '%s'",
            cadre_unstable_name(request->world, archetype), name);
        return false;
    }
    if (cdr_has_keys(field->desc) && !read_key(request, field))
        return false;
    field->path += *field->path == '.';
    if (field->desc->type || *field->path == '\0')
        return true;
    cdr_refuse(request, CADRE_ERROR_ARGUMENT, "%s is a tag, and has no parts", name);
    return false;
}

bool cdr_take_spot(cdr_request *request, cdr_spot *spot)
{
    cadre_world *const world = request->world;
    const char *global = NULL, *text = "";
    *spot = (cdr_spot){0};
    if (!cdr_take_text(request, "global", false, &global) ||
        !cdr_take_text(request, "field", !global, &text))
        return false;
    if (!global) {
        if (!cdr_take_entity(request, "entity", &spot->entity) ||
            !cdr_find_field(request, spot->entity.archetype, text, &spot->field))
            return false;
        spot->type = spot->field.desc->type;
        if (spot->type)
            spot->value =
                cadre_get(world, spot->field.component, spot->field.key, spot->entity.slot);
        return true;
    }
    for (uint32_t i = 0; cadre_global_at(world, i); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        if (strcmp(cell.name, global) == 0) {
            *spot = (cdr_spot){.field.path = text, .type = cell.type, .value = cell.values};
            return true;
        }
    }
    cdr_refuse(request, CADRE_ERROR_UNKNOWN, "there is no global '%.64s'", global);
    return false;
}
