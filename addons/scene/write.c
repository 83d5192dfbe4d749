/* A world as a scene. Each component has its own line, and so has each item of a list, so that a
 * diff shows what changed and nothing else. */
#include "handle.h"
#include "write_common.h"
#include "write_roster.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

/* The most scalars that a struct or a fixed array has on one line. */
#define MOST_ON_A_LINE 16

typedef struct scene_writer {
    scene_roster roster;
    yaml_emitter_t emitter;
    byte_buffer bytes, digits; /* of one value */
    cadre_status status;       /* the first failure, which the world has heard of */
} scene_writer;

/* A step on the way to a value, with what applies from there inwards. */
typedef struct write_place {
    const struct write_place *outer;
    const char *name; /* NULL for the item `index` */
    uint32_t index;
    cadre_rule rule;
    bool owns;
    bool present;               /* a component, where `null` would mean that it is absent */
    const roster_entry *entity; /* NULL in a global */
} write_place;

static write_place place_within(const write_place *outer, const char *name, uint32_t index)
{
    return (write_place){outer, name, index, outer->rule, outer->owns, false, outer->entity};
}

static size_t print_place(const write_place *place, char *text, size_t size)
{
    const size_t at = place->outer ? print_place(place->outer, text, size) : 0;
    if (place->name)
        (void)snprintf(text + at, size - at, "%s%s", place->outer ? "." : "", place->name);
    else
        (void)snprintf(text + at, size - at, "[%" PRIu32 "]", place->index);
    return strlen(text);
}

CADRE_IMPL_PRINTF(4, 5)
static void refuse(scene_writer *writer, const write_place *place, cadre_status status,
    const char *format, ...)
{
    if (writer->status != CADRE_OK)
        return;
    char path[400], holder[CADRE_MAX_NAME + 24] = "", cause[400];
    (void)print_place(place, path, sizeof path);
    if (place->entity)
        (void)snprintf(holder, sizeof holder, " in %s %" PRIu32, place->entity->table->name,
            place->entity->slot);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    writer->status = cadre_unstable_fail(writer->roster.world, status,
        "cannot write the scene: %s%s %s", path, holder, cause);
}

/* ---- YAML ---- */

/* With text that has been checked and events in good order, libyaml fails only for memory. */
static void require_memory(scene_writer *writer, bool had)
{
    if (!had && writer->status == CADRE_OK)
        writer->status = fail_for_memory(writer->roster.world);
}

static void put_event(scene_writer *writer, int made, yaml_event_t *event)
{
    if (made && writer->status != CADRE_OK)
        yaml_event_delete(event);
    else
        require_memory(writer, made && yaml_emitter_emit(&writer->emitter, event));
}

static void put_scalar(scene_writer *writer, const char *text, size_t length, bool quoted)
{
    yaml_event_t event;
    put_event(writer,
        length <= INT32_MAX &&
            yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, (int)length, 1, 1,
                quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE),
        &event);
}

static void put_word(scene_writer *writer, const char *word)
{
    put_scalar(writer, word, strlen(word), false);
}

static void put_number(scene_writer *writer, uint32_t number)
{
    char digits[16];
    put_scalar(writer, digits, (size_t)snprintf(digits, sizeof digits, "%" PRIu32, number), false);
}

/* Editors and other tools guess types, so text goes bare only where none would take it for more. */
static bool needs_quotes(const char *text, size_t length)
{
    const unsigned first = length != 0 ? (unsigned char)text[0] : 0;
    if ((first | 0x20) - 'a' >= 26 && first != '_' && first < 0x80)
        return true;
    /* libyaml would spread these over several lines: controls, and Unicode's line breaks. */
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' || byte == 0xC2 || byte == 0xE2)
            return true;
    }
    return scene_is_guessed(text, length);
}

static void put_name(scene_writer *writer, const char *name)
{
    put_scalar(writer, name, strlen(name), needs_quotes(name, strlen(name)));
}

static void open_mapping(scene_writer *writer, bool on_a_line)
{
    yaml_event_t event;
    put_event(writer,
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1,
            on_a_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE),
        &event);
}

static void close_mapping(scene_writer *writer)
{
    yaml_event_t event;
    put_event(writer, yaml_mapping_end_event_initialize(&event), &event);
}

static void open_list(scene_writer *writer, bool on_a_line)
{
    yaml_event_t event;
    put_event(writer,
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
            on_a_line ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE),
        &event);
}

static void close_list(scene_writer *writer)
{
    yaml_event_t event;
    put_event(writer, yaml_sequence_end_event_initialize(&event), &event);
}

/* Starts `key:` and its mapping, the first time. One that would be empty is thus left out. */
static void open_once(scene_writer *writer, const char *key, bool *opened)
{
    if (*opened)
        return;
    put_name(writer, key);
    open_mapping(writer, false);
    *opened = true;
}

static void close_if(scene_writer *writer, bool opened)
{
    if (opened)
        close_mapping(writer);
}

/* ---- Values ---- */

static void put_entity(scene_writer *writer, const roster_entry *entry, bool with_archetype);
static void put_value(scene_writer *writer, const cadre_type *type, const unsigned char *value,
    const write_place *place);

static bool all_zero(const unsigned char *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Whether leaving it out gives the same. Only a save hook knows what it would make of zeroes. */
static bool is_zero(const scene_writer *writer, const cadre_type *type, const unsigned char *value)
{
    if (type->kind == CADRE_TYPE_STRING || type->kind == CADRE_TYPE_LIST)
        return list_at(value).count == 0;
    if (kind_is_reference(type->kind))
        return scene_roster_follow(&writer->roster, type, value).slot == 0;
    if (type->kind != CADRE_TYPE_STRUCT)
        return !type->save && all_zero(value, type->size);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        for (size_t j = 0; j == 0 || j < field->count; j++) {
            if (!is_zero(writer, field->type, value + field->offset + j * field->type->size))
                return false;
        }
    }
    return true;
}

/* How many scalars `count` values are; more than a line's worth if that varies. It goes by the type
 * alone, so that a changed value does not change the layout. */
static uint32_t width_of(const cadre_type *type, uint32_t count, bool owns)
{
    if (type->kind == CADRE_TYPE_CHAR)
        return 1;
    if (type->kind == CADRE_TYPE_LIST || count > MOST_ON_A_LINE ||
        (owns && kind_is_reference(type->kind)))
        return MOST_ON_A_LINE + 1;
    uint32_t width = type->kind != CADRE_TYPE_STRUCT;
    for (uint32_t i = 0; i < type->field_count && width <= MOST_ON_A_LINE; i++)
        width +=
            width_of(type->fields[i].type, type->fields[i].count, owns || type->fields[i].owns);
    width *= count ? count : 1;
    return width <= MOST_ON_A_LINE ? width : MOST_ON_A_LINE + 1;
}

/* Opens a mapping, with `$bytes` in it. */
static void open_bytes(scene_writer *writer, const unsigned char *bytes, size_t size)
{
    buffer_clear(&writer->digits);
    char *const digits = size <= SIZE_MAX / 2 ? buffer_extend(&writer->digits, 2 * size) : NULL;
    require_memory(writer, digits != NULL);
    if (!digits)
        return;
    for (size_t i = 0; i < 2 * size; i++)
        digits[i] = "0123456789ABCDEF"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    open_mapping(writer, true);
    put_word(writer, "$bytes");
    put_scalar(writer, digits, 2 * size, true);
}

static void put_text(scene_writer *writer, const void *bytes, size_t size)
{
    if (scene_is_utf8(bytes, size)) {
        put_scalar(writer, size != 0 ? bytes : "", size, needs_quotes(bytes, size));
    } else {
        open_bytes(writer, bytes, size);
        close_mapping(writer);
    }
}

static size_t without_trailing_zeroes(const unsigned char *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == 0)
        size--;
    return size;
}

static void put_prefab(scene_writer *writer, const unsigned char *value, const write_place *place)
{
    const size_t length = without_trailing_zeroes(value, sizeof(cadre_prefab));
    if (length > CADRE_MAX_NAME || !scene_is_utf8(value, length))
        refuse(writer, place, CADRE_ERROR_ARGUMENT,
            "names a prefab by what is not UTF-8 text of at most %d bytes", CADRE_MAX_NAME);
    put_text(writer, value, length);
}

static const char *enumerator_name(const cadre_type *type, const unsigned char *value)
{
    const uint64_t bits = load_little(value, type->size);
    const uint64_t sign = UINT64_C(1) << (type->size * 8 - 1);
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const cadre_enumerator *const known = &type->enumerators[i];
        if ((uint64_t)known->value == (known->value < 0 ? (bits ^ sign) - sign : bits))
            return scene_is_utf8(known->name, strlen(known->name)) ? known->name : NULL;
    }
    return NULL;
}

/* A bool, an integer, a float or an enum. */
static void put_printed(scene_writer *writer, const cadre_type *type, const unsigned char *value)
{
    const char *const name = enumerator_name(type, value);
    if (name) {
        put_name(writer, name);
        return;
    }
    cadre_type number = *type;
    if (type->kind == CADRE_TYPE_ENUM)
        number.kind = type_is_signed(type) ? CADRE_TYPE_INT : CADRE_TYPE_UINT;
    char text[64];
    (void)cadre_value_print(&number, value, "", text, sizeof text, NULL);
    put_word(writer, strcmp(text, "inf") == 0    ? ".inf"
                     : strcmp(text, "-inf") == 0 ? "-.inf"
                     : strcmp(text, "nan") == 0  ? ".nan"
                                                 : text);
}

/* Whether a reference that leads out of the scene may be written as null. It refuses if not. */
static bool may_clear(scene_writer *writer, roster_target target, bool weak,
    const write_place *place)
{
    if (weak || (place->rule == CADRE_CLEAR && !writer->roster.whole))
        return true;
    if (target.table && cadre_alive(writer->roster.world, target.table->archetype, target.slot))
        refuse(writer, place, CADRE_ERROR_REFERENCE,
            "refers to %s %" PRIu32 ", and its rule is not CADRE_CLEAR; add that to the selection",
            target.table->name, target.slot);
    else
        refuse(writer, place, CADRE_ERROR_REFERENCE,
            "refers to %s %" PRIu32 ", which is deleted; flush the world, or wait until that "
            "entity has been freed",
            target.table ? target.table->name : "slot", target.slot);
    return false;
}

static void put_reference(scene_writer *writer, const cadre_type *type, const unsigned char *value,
    const write_place *place)
{
    const roster_target target = scene_roster_follow(&writer->roster, type, value);
    if (target.entry && target.entry->name)
        put_name(writer, target.entry->name);
    else if (target.entry)
        put_entity(writer, target.entry, type->kind == CADRE_TYPE_FAMILY_REFERENCE);
    else if (target.slot == 0 || may_clear(writer, target, kind_is_weak(type->kind), place))
        put_word(writer, place->present ? "$null" : "null");
}

typedef struct write_trace {
    scene_writer *writer;
    const write_place *place;
    uint32_t count;
} write_trace;

/* The bytes need only tell null from set. With slots in them, a sort would change them. */
static void renumber_traced(void *context, const char *archetype, uint32_t *slot)
{
    write_trace *const trace = context;
    const roster_target target = scene_roster_find(&trace->writer->roster, archetype, *slot);
    const bool kept = target.entry || !may_clear(trace->writer, target, false, trace->place);
    *slot = kept ? ++trace->count : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a callback */
static void put_traced(void *context, const char *archetype, uint32_t *slot)
{
    write_trace *const trace = context;
    const roster_target target = scene_roster_find(&trace->writer->roster, archetype, *slot);
    if (!target.entry)
        return;
    if (trace->count++ == 0) {
        put_word(trace->writer, "$refs");
        open_list(trace->writer, true);
    }
    put_name(trace->writer, target.entry->name);
}

static void take_bytes(scene_writer *writer, const cadre_type *type, const void *value,
    const write_place *place)
{
    const cadre_writer to = buffer_writer(&writer->bytes);
    buffer_clear(&writer->bytes);
    const bool saved =
        type->save ? type->save(value, &to) : buffer_put(&writer->bytes, value, type->size);
    require_memory(writer, !writer->bytes.failed);
    if (!saved)
        refuse(writer, place, CADRE_ERROR_HOOK, "is a %s, whose save hook failed", type->name);
}

static void take_traced_bytes(scene_writer *writer, const cadre_type *type, const void *value,
    const write_place *place)
{
    const cadre_allocator *const allocator = &writer->roster.allocator;
    const size_t size = (size_t)type->size + type->alignment;
    unsigned char *const block = cadre_unstable_resize(allocator, NULL, 0, size);
    require_memory(writer, block != NULL);
    if (!block)
        return;
    void *const copy = block + ((size_t)(0 - (uintptr_t)block) & (type->alignment - 1));
    if (cadre_value_copy(type, copy, value) == CADRE_OK) {
        cadre_unstable_trace(type, copy, renumber_traced, &(write_trace){writer, place, 0});
        take_bytes(writer, type, copy, place);
        cadre_value_drop(type, copy);
    } else {
        refuse(writer, place, CADRE_ERROR_HOOK,
            "is a %s, which holds references and could not be copied", type->name);
    }
    cadre_unstable_release(allocator, block, size);
}

static void put_opaque(scene_writer *writer, const cadre_type *type, const unsigned char *value,
    const write_place *place)
{
    if (!type->save && (type->drop || type->copy || type->trace))
        refuse(writer, place, CADRE_ERROR_HOOK, "is a %s, which has hooks but not save and load",
            type->name);
    else if (type->trace)
        take_traced_bytes(writer, type, value, place);
    else
        take_bytes(writer, type, value, place);
    if (writer->status != CADRE_OK)
        return;
    open_bytes(writer, writer->bytes.data, writer->bytes.size);
    write_trace trace = {writer, place, 0};
    if (type->trace)
        cadre_unstable_trace(type, (void *)value, put_traced, &trace);
    if (trace.count != 0)
        close_list(writer);
    close_mapping(writer);
}

static void put_items(scene_writer *writer, const cadre_type *type, const unsigned char *items,
    uint32_t count, bool on_a_line, const write_place *place)
{
    if (type->kind == CADRE_TYPE_CHAR) {
        put_text(writer, items, count);
        return;
    }
    open_list(writer, on_a_line);
    for (uint32_t i = 0; i < count && writer->status == CADRE_OK; i++) {
        const write_place item = place_within(place, NULL, i);
        put_value(writer, type, items + (size_t)i * type->size, &item);
    }
    close_list(writer);
}

static void put_field(scene_writer *writer, const cadre_field *field, const unsigned char *value,
    const write_place *outer)
{
    write_place place = place_within(outer, field->name, 0);
    place.owns |= field->owns;
    if (field->on_delete != CADRE_INHERIT)
        place.rule = field->on_delete;
    put_name(writer, field->name);
    if (field->count == 0) {
        put_value(writer, field->type, value, &place);
        return;
    }
    const bool on_a_line = width_of(field->type, field->count, place.owns) <= MOST_ON_A_LINE;
    uint32_t count = field->count;
    while ((!on_a_line || field->type->kind == CADRE_TYPE_CHAR) && count > 0 &&
           is_zero(writer, field->type, value + (size_t)(count - 1) * field->type->size))
        count--;
    put_items(writer, field->type, value, count, on_a_line, &place);
}

static void put_struct(scene_writer *writer, const cadre_type *type, const unsigned char *value,
    const write_place *place)
{
    if (type->drop && !type->copy)
        refuse(writer, place, CADRE_ERROR_HOOK,
            "is a %s, which has a drop hook but no copy hook to make it with", type->name);
    /* A global is there to be tuned, so each of its fields has a line. */
    const bool global = !place->entity && !place->outer;
    open_mapping(writer, !global && width_of(type, 0, place->owns) <= MOST_ON_A_LINE);
    for (uint32_t i = 0; i < type->field_count; i++)
        put_field(writer, &type->fields[i], value + type->fields[i].offset, place);
    close_mapping(writer);
}

static void put_value(scene_writer *writer, const cadre_type *type, const unsigned char *value,
    const write_place *place)
{
    if (writer->status != CADRE_OK)
        return;
    if (kind_is_reference(type->kind))
        put_reference(writer, type, value, place);
    else if (type->kind == CADRE_TYPE_STRUCT)
        put_struct(writer, type, value, place);
    else if (type->kind == CADRE_TYPE_LIST)
        put_items(writer, type->element, list_at(value).items, list_at(value).count, false, place);
    else if (type->kind == CADRE_TYPE_STRING)
        put_text(writer, list_at(value).items, list_at(value).count);
    else if (type->kind == CADRE_TYPE_CHAR)
        put_text(writer, value, *value != 0);
    else if (type->kind == CADRE_TYPE_PREFAB)
        put_prefab(writer, value, place);
    else if (type->kind == CADRE_TYPE_OPAQUE)
        put_opaque(writer, type, value, place);
    else
        put_printed(writer, type, value);
}

/* ---- Entities ---- */

/* NULL unless it has one that a file can hold. */
static const char *key_name(const scene_writer *writer, cadre_component isotope, uint32_t key)
{
    const char *const name = cadre_key_name(writer->roster.world, isotope, key);
    return name && scene_is_utf8(name, strlen(name)) ? name : NULL;
}

static void put_key_name(scene_writer *writer, const char *name)
{
    if (!key_needs_dollar(name)) {
        put_name(writer, name);
        return;
    }
    buffer_clear(&writer->bytes);
    buffer_put(&writer->bytes, "$", 1);
    buffer_put_text(&writer->bytes, name);
    require_memory(writer, !writer->bytes.failed);
    if (!writer->bytes.failed)
        put_name(writer, (const char *)writer->bytes.data);
}

/* An optional that is only a reference goes when that is cleared, as it does on a deletion. */
static bool is_cleared_away(const scene_writer *writer, const cadre_component_desc *desc,
    const void *value)
{
    const bool optional =
        desc->kind == CADRE_COMPONENT_OPTIONAL || desc->kind == CADRE_COMPONENT_ISOTOPE;
    if (writer->roster.whole || !optional || desc->on_delete != CADRE_CLEAR ||
        !kind_is_reference(desc->type->kind) || kind_is_weak(desc->type->kind))
        return false;
    const roster_target target = scene_roster_follow(&writer->roster, desc->type, value);
    return target.slot != 0 && !target.entry;
}

static void put_isotope(scene_writer *writer, cadre_component isotope, const write_place *place)
{
    scene_roster *const roster = &writer->roster;
    const cadre_component_desc *const desc = cadre_component_describe(roster->world, isotope);
    /* An entity in place may list keys of its own meanwhile. */
    uint32_t count;
    const uint32_t *const listed = scene_roster_keys(roster, isotope, place->entity->slot, &count);
    byte_buffer keys = {.allocator = &roster->allocator};
    require_memory(writer,
        listed && (count == 0 || buffer_put(&keys, listed, count * sizeof *listed)));
    bool opened = false;
    for (uint32_t i = 0; keys.data && i < count && writer->status == CADRE_OK; i++) {
        const uint32_t key = ((const uint32_t *)(void *)keys.data)[i];
        const void *const value = cadre_get(roster->world, isotope, key, place->entity->slot);
        if (is_cleared_away(writer, desc, value))
            continue;
        open_once(writer, desc->name, &opened);
        write_place item = place_within(place, key_name(writer, isotope, key), key);
        item.present = true;
        if (item.name)
            put_key_name(writer, item.name);
        else
            put_number(writer, key);
        put_value(writer, desc->type, value, &item);
    }
    close_if(writer, opened);
    buffer_free(&keys);
}

static void put_component(scene_writer *writer, const roster_entry *entry,
    cadre_component component)
{
    cadre_world *const world = writer->roster.world;
    const cadre_component_desc *const desc = cadre_component_describe(world, component);
    const write_place place = {NULL, desc->name, 0, desc->on_delete, desc->owns,
        desc->kind != CADRE_COMPONENT_REQUIRED, entry};
    if (scene_is_isotope(desc)) {
        put_isotope(writer, component, &place);
    } else if (!desc->type) {
        if (cadre_has(world, component, 0, entry->slot)) {
            put_name(writer, desc->name);
            put_word(writer, "true");
        }
    } else {
        const void *const value = cadre_get(world, component, 0, entry->slot);
        if (!value || is_cleared_away(writer, desc, value) ||
            (desc->kind == CADRE_COMPONENT_REQUIRED && is_zero(writer, desc->type, value)))
            return;
        put_name(writer, desc->name);
        put_value(writer, desc->type, value, &place);
    }
}

static void put_entity(scene_writer *writer, const roster_entry *entry, bool with_archetype)
{
    const roster_table *const table = entry->table;
    open_mapping(writer, false);
    if (with_archetype) {
        put_word(writer, "$is");
        put_name(writer, table->name);
    }
    for (uint32_t i = 0; i < table->component_count; i++)
        put_component(writer, entry, cadre_component_at(writer->roster.world, table->archetype, i));
    if (entry->first_part) {
        put_word(writer, "$parts");
        open_mapping(writer, false);
        for (const roster_entry *part = entry->first_part; part; part = part->next_part) {
            put_name(writer, part->leaf);
            put_entity(writer, part, true);
        }
        close_mapping(writer);
    }
    close_mapping(writer);
}

/* ---- Sections ---- */

static void put_external(scene_writer *writer)
{
    const byte_buffer *const prefabs = &writer->roster.prefabs;
    if (prefabs->size == 0)
        return;
    put_word(writer, "external");
    open_list(writer, false);
    /* One that is no text is refused where it is used, which the message can name. */
    for (size_t at = 0; at < prefabs->size; at += sizeof(cadre_prefab))
        put_text(writer, prefabs->data + at,
            without_trailing_zeroes(prefabs->data + at, sizeof(cadre_prefab)));
    close_list(writer);
}

static void put_keys(scene_writer *writer)
{
    scene_roster *const roster = &writer->roster;
    bool in_section = false;
    for (const roster_table *table = roster->tables; table < roster->tables + roster->table_count;
         table++) {
        bool in_table = false;
        for (uint32_t i = 0; (roster->whole || table->entries) && i < table->component_count; i++) {
            const cadre_component isotope = cadre_component_at(roster->world, table->archetype, i);
            const cadre_component_desc *const desc =
                cadre_component_describe(roster->world, isotope);
            uint32_t count = 0;
            const uint32_t *const keys =
                scene_is_isotope(desc) ? scene_roster_keys(roster, isotope, 0, &count) : NULL;
            bool in_isotope = false;
            for (uint32_t j = 0; j < count; j++) {
                const char *const name = key_name(writer, isotope, keys[j]);
                if (!name)
                    continue;
                open_once(writer, "keys", &in_section);
                open_once(writer, table->name, &in_table);
                open_once(writer, desc->name, &in_isotope);
                put_key_name(writer, name);
                put_number(writer, keys[j]);
            }
            close_if(writer, in_isotope);
        }
        close_if(writer, in_table);
    }
    close_if(writer, in_section);
    require_memory(writer, !roster->keys.failed);
}

static void put_globals(scene_writer *writer)
{
    cadre_world *const world = writer->roster.world;
    bool opened = false;
    for (uint32_t i = 0; writer->roster.whole && cadre_global_at(world, i); i++) {
        const cadre_cell_info global = cadre_cell_describe(world, i);
        if (global.transient)
            continue;
        open_once(writer, "globals", &opened);
        put_name(writer, global.name);
        put_value(writer, global.type, global.values, &(write_place){.name = global.name});
    }
    close_if(writer, opened);
}

static void put_entities(scene_writer *writer)
{
    bool opened = false;
    for (size_t i = 0; i < roster_count(&writer->roster) && writer->status == CADRE_OK; i++) {
        const roster_entry *const entry = roster_at(&writer->roster, i);
        if (!entry->name || entry->leaf)
            continue;
        open_once(writer, "entities", &opened);
        put_name(writer, entry->name);
        put_entity(writer, entry, true);
    }
    close_if(writer, opened);
}

static int collect(void *text, unsigned char *bytes, size_t size)
{
    return buffer_put(text, bytes, size);
}

static void put_document(scene_writer *writer, const char *include, byte_buffer *text)
{
    yaml_emitter_set_output(&writer->emitter, collect, text);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    yaml_emitter_set_width(&writer->emitter, -1);
    yaml_event_t event;
    put_event(writer, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING), &event);
    put_event(writer, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1), &event);
    open_mapping(writer, false);
    put_word(writer, "version");
    put_number(writer, 1);
    if (include) {
        put_word(writer, "include");
        put_name(writer, include);
    }
    put_external(writer);
    put_keys(writer);
    put_globals(writer);
    put_entities(writer);
    close_mapping(writer);
    put_event(writer, yaml_document_end_event_initialize(&event, 1), &event);
    put_event(writer, yaml_stream_end_event_initialize(&event), &event);
}

/* It would not load. */
static cadre_status refuse_size(cadre_world *world, uint32_t most, const char *what)
{
    return cadre_unstable_fail(world, CADRE_ERROR_LIMIT,
        "cannot write the scene: a scene has at most %" PRIu32 " %s; write a selection, or a save",
        most, what);
}

static cadre_status compose_scene(cadre_world *world, const void *given, byte_buffer *text)
{
    static const cadre_scene_write_options defaults = {0};
    const cadre_scene_write_options *const options = given ? given : &defaults;
    if (options->include && !scene_is_utf8(options->include, strlen(options->include)))
        return cadre_unstable_fail(world, CADRE_ERROR_ARGUMENT,
            "cannot write the scene: the path to include is not UTF-8");
    if (options->names && options->names->world != world)
        return cadre_unstable_fail(world, CADRE_ERROR_ARGUMENT,
            "cannot write the scene: its names are to come from a scene of another world");
    scene_writer writer = {.bytes.allocator = text->allocator, .digits.allocator = text->allocator};
    writer.status = scene_roster_make(&writer.roster, world, options);
    if (writer.status == CADRE_OK && roster_count(&writer.roster) > SCENE_MAX_ENTITIES)
        writer.status = refuse_size(world, SCENE_MAX_ENTITIES, "entities");
    if (writer.status == CADRE_OK)
        require_memory(&writer, yaml_emitter_initialize(&writer.emitter));
    if (writer.status == CADRE_OK) {
        put_document(&writer, options->include, text);
        yaml_emitter_delete(&writer.emitter);
    }
    if (writer.status == CADRE_OK && text->size > SCENE_MAX_BYTES)
        writer.status = refuse_size(world, (uint32_t)SCENE_MAX_BYTES, "bytes");
    buffer_free(&writer.bytes);
    buffer_free(&writer.digits);
    scene_roster_free(&writer.roster);
    return writer.status;
}

cadre_status cadre_scene_write(cadre_world *world, const char *path,
    const cadre_scene_write_options *options)
{
    return scene_deliver(world, __func__, compose_scene, options, path, NULL);
}

cadre_status cadre_scene_write_to(cadre_world *world, const cadre_writer *writer,
    const cadre_scene_write_options *options)
{
    return scene_deliver(world, __func__, compose_scene, options, NULL, writer);
}
