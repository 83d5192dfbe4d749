#include "record/place.h"

#include "record/error.h"

#include <cadre/cadre.h>

typedef struct place_marker {
    cadre_world *world;
    byte_buffer *mark;
} place_marker;

/* `names` is a type's `target`. By name, so that a mark outlasts a migration. */
static void place_mark_target(const place_marker *marker, const char *names, uint32_t member,
    uint32_t slot)
{
    for (; names && member > 0; member--)
        names = (names = strchr(names, ',')) != NULL ? names + 1 : NULL;
    char name[CADRE_MAX_NAME + 1] = "";
    if (slot != 0 && names) {
        names += strspn(names, " ");
        const size_t length = strcspn(names, ", ");
        memcpy(name, names, length < sizeof name ? length : sizeof name - 1);
    }
    const cadre_archetype archetype = cadre_archetype_find(marker->world, name);
    const cadre_weak weak =
        archetype.id != 0 ? cadre_identity(marker->world, archetype, slot) : (cadre_weak){0, 0};
    buffer_put_text(marker->mark, name);
    buffer_put(marker->mark, &weak, sizeof weak);
}

static void place_mark(const place_marker *marker, const cadre_type *type,
    const unsigned char *value, uint32_t count);

static void place_mark_one(const place_marker *marker, const cadre_type *type,
    const unsigned char *value)
{
    union {
        cadre_list list;
        cadre_string string;
        cadre_family_ref ref;
        cadre_family_weak weak;
    } head = {0};
    memcpy(&head, value, type->size < sizeof head ? type->size : sizeof head);
    switch (type->kind) {
    case CADRE_TYPE_STRUCT:
        for (const cadre_field *field = type->fields; field < type->fields + type->field_count;
             field++)
            place_mark(marker, field->type, value + field->offset, field->count ? field->count : 1);
        break;
    case CADRE_TYPE_LIST:
        buffer_put_varint(marker->mark, head.list.count);
        place_mark(marker, type->element, head.list.items, head.list.count);
        break;
    case CADRE_TYPE_STRING:
        buffer_put_varint(marker->mark, head.string.length);
        buffer_put(marker->mark, head.string.text, head.string.length);
        break;
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_FAMILY_REFERENCE:
        place_mark_target(marker, type->target, head.ref.member, head.ref.slot);
        break;
    case CADRE_TYPE_FAMILY_WEAK:
        head.weak.member = head.weak.id != 0 ? head.weak.member : 0;
        buffer_put(marker->mark, &head.weak, sizeof head.weak);
        break;
    default:
        if (type->save) {
            const cadre_writer writer = buffer_writer(marker->mark);
            (void)type->save(value, &writer);
            buffer_put_varint(marker->mark, marker->mark->size);
        } else {
            buffer_put(marker->mark, value, type->size);
        }
    }
}

static void place_mark(const place_marker *marker, const cadre_type *type,
    const unsigned char *value, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        place_mark_one(marker, type, value + (size_t)i * type->size);
}

/* Whether a path can lead anywhere in some value of the type: a list may grow. */
static cadre_status place_check_path(const cadre_type *type, const char *path,
    const cadre_allocator *allocator, cadre_error *error)
{
    byte_buffer room = {.allocator = allocator};
    cadre_status status = CADRE_OK;
    while (type && path && status == CADRE_OK) {
        /* A zeroed value stands in, up to each index in turn. */
        buffer_clear(&room);
        if (!buffer_extend(&room, type->size) || !buffer_put(&room, path, strlen(path) + 1)) {
            status = REC_NO_MEMORY(error, "checking a path");
            break;
        }
        memset(room.data, 0, type->size);
        char *const copy = (char *)room.data + type->size;
        const cadre_type *element = NULL;
        cadre_part part;
        for (char *open = strchr(copy, '['); open && !element; open = strchr(open + 1, '[')) {
            const size_t digits = strspn(open + 1, "0123456789");
            *open = '\0';
            if (digits != 0 && open[digits + 1] == ']' &&
                cadre_value_find(type, room.data, copy, &part, NULL) == CADRE_OK &&
                part.count == 0 && part.type->kind == CADRE_TYPE_LIST) {
                element = part.type->element;
                path += (size_t)(open - copy) + digits + 2;
                path += *path == '.';
            }
            *open = '[';
        }
        if (!element)
            status = cadre_value_find(type, room.data, copy, &part, error);
        type = element;
    }
    buffer_free(&room);
    return status;
}

static cadre_status place_find_global(cadre_world *world, const char *name, cadre_value *whole,
    cadre_error *error)
{
    for (uint32_t i = 0; (whole->type = cadre_global_at(world, i)) != NULL; i++) {
        if (strcmp(whole->type->name, name) == 0) {
            whole->data = cadre_cell_describe(world, i).values;
            return CADRE_OK;
        }
    }
    return REC_FAIL(error, CADRE_ERROR_UNKNOWN, "there is no global '%s'", name);
}

static cadre_status place_find_component(cadre_world *world, const cadre_place *place,
    cadre_unstable_reading *reading, cadre_value *whole, cadre_error *error)
{
    const cadre_archetype archetype = cadre_archetype_find(world, place->archetype);
    if (archetype.id == 0 || cadre_member_at(world, archetype, 0).id != 0)
        return REC_FAIL(error, CADRE_ERROR_UNKNOWN, "there is no archetype '%s'", place->archetype);
    reading->archetype = archetype;
    reading->slot = cadre_unstable_locate(world, archetype, place->entity);
    reading->alive = cadre_alive(world, archetype, reading->slot);
    if (!place->component)
        return CADRE_OK;
    reading->component = cadre_component_find(world, archetype, place->component);
    const cadre_component_desc *const desc = cadre_component_describe(world, reading->component);
    if (!desc)
        return REC_FAIL(error, CADRE_ERROR_UNKNOWN, "%s has no component '%s'", place->archetype,
            place->component);
    if (!desc->type && place->path && *place->path)
        return REC_FAIL(error, CADRE_ERROR_ARGUMENT, "%s.%s is a tag, and has no '%s'",
            place->archetype, place->component, place->path);
    /* A default comes from an initializer, which a world that was opened from a save lacks. */
    const bool unknown = desc->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE &&
                         cadre_save_describe(world) &&
                         !cadre_column_get(world, reading->component, place->key).present;
    whole->type = desc->type;
    whole->data = unknown ? NULL : cadre_get(world, reading->component, place->key, reading->slot);
    return CADRE_OK;
}

cadre_status cadre_unstable_read_place(cadre_world *world, const cadre_place *place,
    cadre_unstable_reading *reading, cadre_error *error)
{
    *reading = (cadre_unstable_reading){.mark = reading->mark};
    buffer_clear(&reading->mark);
    cadre_value whole = {0};
    REC_TRY(place->global ? place_find_global(world, place->global, &whole, error)
                          : place_find_component(world, place, reading, &whole, error));
    reading->present =
        whole.data && (!whole.type || cadre_value_find(whole.type, whole.data, place->path,
                                          &reading->value, NULL) == CADRE_OK);
    if (!reading->present)
        return place_check_path(whole.type, place->path, reading->mark.allocator, error);
    buffer_put_varint(&reading->mark, 1);
    if (whole.type)
        place_mark(&(place_marker){world, &reading->mark}, reading->value.type, reading->value.data,
            reading->value.count ? reading->value.count : 1);
    return reading->mark.failed ? REC_NO_MEMORY(error, "reading a value") : CADRE_OK;
}

bool cadre_unstable_copy_place(cadre_place *to, const cadre_place *from, byte_buffer *texts)
{
    *to = *from;
    const char **const names[] = {&to->archetype, &to->component, &to->global, &to->path};
    size_t offsets[4];
    for (size_t i = 0; i < 4; i++) {
        offsets[i] = texts->size;
        buffer_put_text(texts, *names[i]);
    }
    for (size_t i = 0; i < 4 && !texts->failed; i++)
        *names[i] = *names[i] ? (const char *)texts->data + offsets[i] : NULL;
    return !texts->failed;
}
