/* The JSON Schema of a world's scenes, in draft 7, which editors support best.
 *
 * It never refuses what a load accepts. An editor guesses the type of each scalar and the reader
 * does not, so a string may arrive as any scalar, and a number as a string. An entity whose `$is`
 * names a prefab could be of any archetype, and may have the components of any. */
#include "write_common.h"

#include <cadre/scene.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* A reference may be an entity in place only where it owns, so a type may be defined twice. */
typedef struct schema_type {
    const cadre_type *type;
    bool owns;
} schema_type;

typedef struct schema_writer {
    cadre_world *world;
    byte_buffer *text;
    byte_buffer types;   /* of schema_type: those referred to so far, numbered from 0 */
    byte_buffer scratch; /* of uint32_t: keys */
} schema_writer;

/* JSON, but with ' for ", which spares the escapes. No argument holds either. */
static void add(schema_writer *writer, const char *json)
{
    for (; *json; json++)
        buffer_put(writer->text, *json == '\'' ? "\"" : json, 1);
}

CADRE_IMPL_PRINTF(2, 3)
static void addf(schema_writer *writer, const char *format, ...)
{
    char json[1024]; /* the arguments are numbers and a few identifiers */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(json, sizeof json, format, arguments);
    va_end(arguments);
    add(writer, json);
}

/* Any UTF-8, with a comma before it unless it is the first of an array. */
static void add_string(schema_writer *writer, const char *prefix, const char *text)
{
    const byte_buffer *const json = writer->text;
    const bool first = json->size == 0 || json->data[json->size - 1] == '[';
    addf(writer, "%s'%s", first ? "" : ", ", prefix);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            addf(writer, "\\u%04X", (unsigned)*text);
        else
            buffer_put(writer->text, text, 1);
    }
    add(writer, "'");
}

/* ---- Values ---- */

#define ANY_SCALAR "'string', 'number', 'boolean', 'null'"
#define NAME "'string', 'number', 'boolean'"

static void add_type(schema_writer *writer, const cadre_type *type, bool owns)
{
    owns = owns && !kind_is_plain(type->kind) && !kind_is_weak(type->kind);
    const schema_type *const known = (void *)writer->types.data;
    const size_t count = writer->types.size / sizeof *known;
    size_t index = 0;
    while (index < count && (known[index].type != type || known[index].owns != owns))
        index++;
    if (index == count)
        buffer_put(&writer->types, &(schema_type){type, owns}, sizeof *known);
    addf(writer, "{'$ref': '#/definitions/%s.%lu'}", type->name, (unsigned long)index);
}

/* A fixed array or, with a `most` of 0, a list. */
static void add_items(schema_writer *writer, const cadre_type *type, uint32_t most, bool owns)
{
    if (type->kind == CADRE_TYPE_CHAR) {
        add(writer, "{'allOf': [{'$ref': '#/definitions/text'}]");
        if (most != 0)
            addf(writer, ", 'maxLength': %" PRIu32, most);
        add(writer, "}");
        return;
    }
    add(writer, "{'type': 'array', ");
    if (most != 0)
        addf(writer, "'maxItems': %" PRIu32 ", ", most);
    add(writer, "'items': ");
    add_type(writer, type, owns);
    add(writer, "}");
}

static void add_field(schema_writer *writer, const cadre_field *field, bool owns)
{
    if (field->count != 0)
        add_items(writer, field->type, field->count, owns || field->owns);
    else
        add_type(writer, field->type, owns || field->owns);
}

static void add_struct(schema_writer *writer, const cadre_type *type, bool owns)
{
    if (type->field_count == 1) {
        add(writer, "{'if': {'type': [" ANY_SCALAR "]}, 'then': ");
        add_field(writer, type->fields, owns);
        add(writer, ", 'else': ");
    }
    add(writer, "{'type': ['object', 'array'], 'additionalProperties': false, 'properties': {");
    for (uint32_t i = 0; i < type->field_count; i++) {
        addf(writer, "%s\n      '%s': ", i ? "," : "", type->fields[i].name);
        add_field(writer, &type->fields[i], owns);
    }
    addf(writer, "},\n      'minItems': %" PRIu32 ", 'maxItems': %" PRIu32 ", 'items': [",
        type->field_count, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        add(writer, i ? ", " : "");
        add_field(writer, &type->fields[i], owns);
    }
    add(writer, type->field_count == 1 ? "]}}" : "]}");
}

static void add_integer(schema_writer *writer, const cadre_type *type)
{
    const uint64_t all = UINT64_MAX >> (64 - 8 * type->size);
    const bool negatives = type_is_signed(type);
    addf(writer,
        "{'type': ['integer', 'string'], 'pattern': '^[-+]?([0-9]+|0[xX][0-9a-fA-F]+)$', "
        "'minimum': %s%" PRIu64 ", 'maximum': %" PRIu64 "}",
        negatives ? "-" : "", negatives ? all / 2 + 1 : 0, negatives ? all / 2 : all);
}

static void add_enum(schema_writer *writer, const cadre_type *type)
{
    add(writer, "{'anyOf': [{'enum': [");
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const char *const name = type->enumerators[i].name;
        if (scene_is_utf8(name, strlen(name)))
            add_string(writer, "", name);
    }
    add(writer, "]}, ");
    /* An editor takes the enumerators TRUE and NULL for something else. */
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        if (scene_is_guessed(type->enumerators[i].name, strlen(type->enumerators[i].name))) {
            add(writer, "{'type': ['boolean', 'null']}, ");
            break;
        }
    }
    add_integer(writer, type);
    add(writer, "]}");
}

static void add_reference(schema_writer *writer, const cadre_type *type, bool owns)
{
    if (!owns) {
        add(writer, "{'type': [" ANY_SCALAR "]}");
    } else if (type->kind == CADRE_TYPE_FAMILY_REFERENCE) {
        add(writer, "{'if': {'type': 'object'}, 'then': {'$ref': '#/definitions/entity'}, "
                    "'else': {'type': [" ANY_SCALAR "]}}");
    } else {
        addf(writer,
            "{'if': {'type': 'object'}, 'then': {'$ref': '#/definitions/%s.in-place'}, "
            "'else': {'type': [" ANY_SCALAR "]}}",
            type->target);
    }
}

static void add_definition(schema_writer *writer, const cadre_type *type, bool owns)
{
    if (kind_is_reference(type->kind)) {
        add_reference(writer, type, owns);
    } else if (type->kind == CADRE_TYPE_STRUCT) {
        add_struct(writer, type, owns);
    } else if (type->kind == CADRE_TYPE_LIST) {
        add_items(writer, type->element, 0, owns);
    } else if (type->kind == CADRE_TYPE_STRING || type->kind == CADRE_TYPE_CHAR) {
        add_items(writer, cadre_builtin_type("char"), type->kind == CADRE_TYPE_CHAR, false);
    } else if (type->kind == CADRE_TYPE_ENUM) {
        add_enum(writer, type);
    } else if (type->kind == CADRE_TYPE_BOOL) {
        add(writer, "{'$ref': '#/definitions/bool'}");
    } else if (type->kind == CADRE_TYPE_FLOAT) {
        add(writer, "{'$ref': '#/definitions/float'}");
    } else if (type->kind == CADRE_TYPE_PREFAB) {
        addf(writer, "{'type': [" ANY_SCALAR "], 'maxLength': %d}", CADRE_MAX_NAME);
    } else if (type->kind == CADRE_TYPE_OPAQUE) {
        add(writer, "{'$ref': '#/definitions/opaque'}");
    } else {
        add_integer(writer, type);
    }
}

/* ---- Entities ---- */

static void add_or_null(schema_writer *writer, const cadre_component_desc *desc, bool nullable)
{
    add(writer, nullable ? "{'if': {'type': 'null'}, 'else': " : "");
    if (desc->type)
        add_type(writer, desc->type, desc->owns);
    else
        add(writer, "{'$ref': '#/definitions/bool'}");
    add(writer, nullable ? "}" : "");
}

/* The keys that have names now are offered, but a scene may name others. */
static void add_isotope(schema_writer *writer, cadre_component isotope,
    const cadre_component_desc *desc)
{
    add(writer,
        "'type': ['object', 'null'], 'properties': {'$without': {'$ref': '#/definitions/names'}},\n"
        "        'additionalProperties': ");
    add_or_null(writer, desc, true);
    const uint32_t count = cadre_named_keys(writer->world, isotope, NULL, 0);
    writer->scratch.size = 0;
    uint32_t *const keys = buffer_extend(&writer->scratch, count * sizeof *keys);
    if (!keys || count == 0)
        return;
    (void)cadre_named_keys(writer->world, isotope, keys, count);
    add(writer, ", 'propertyNames': {'anyOf': [{'enum': [");
    for (uint32_t i = 0; i < count; i++) {
        const char *const name = cadre_key_name(writer->world, isotope, keys[i]);
        if (scene_is_utf8(name, strlen(name)))
            add_string(writer, key_needs_dollar(name) ? "$" : "", name);
    }
    add(writer, "]}, {}]}");
}

static void add_component(schema_writer *writer, cadre_component component)
{
    static const char *const kinds[] = {
        [CADRE_COMPONENT_REQUIRED] = "zero if left out",
        [CADRE_COMPONENT_COMPUTED] = "computed if left out",
        [CADRE_COMPONENT_OPTIONAL] = "optional",
        [CADRE_COMPONENT_TAG] = "a tag",
        [CADRE_COMPONENT_FINALIZER] = "a finalizer",
        [CADRE_COMPONENT_ISOTOPE] = "optional under each key",
        [CADRE_COMPONENT_DEFAULT_ISOTOPE] = "with a default under each key",
        [CADRE_COMPONENT_GIVEN] = "must be given",
        [CADRE_COMPONENT_ID] = "made if left out",
    };
    const cadre_component_desc *const desc = cadre_component_describe(writer->world, component);
    addf(writer, ",\n      '%s': {'description': '%s, %s', ", desc->name,
        desc->type ? desc->type->name : "true or false", kinds[desc->kind]);
    if (scene_is_isotope(desc)) {
        add_isotope(writer, component, desc);
    } else {
        add(writer, "'allOf': [");
        add_or_null(writer, desc,
            desc->kind == CADRE_COMPONENT_OPTIONAL || desc->kind == CADRE_COMPONENT_FINALIZER ||
                desc->kind == CADRE_COMPONENT_TAG);
        add(writer, "]");
    }
    add(writer, "}");
}

#define ENTITY_START                                                              \
    "{'type': 'object', 'additionalProperties': false, 'properties': {\n"         \
    "      '$is': {'$ref': '#/definitions/is'}, '$name': {'type': [" NAME "]},\n" \
    "      '$parts': {'$ref': '#/definitions/parts'}, '$abstract': {'$ref': "     \
    "'#/definitions/bool'},\n"                                                    \
    "      '$without': {'$ref': '#/definitions/names'}"

static const char *archetype_name(const schema_writer *writer, uint32_t index)
{
    return cadre_archetype_describe(writer->world, cadre_archetype_at(writer->world, index)).name;
}

/* NULL past the last. */
static const cadre_component_desc *component_of(const schema_writer *writer, uint32_t archetype,
    uint32_t index)
{
    return cadre_component_describe(writer->world,
        cadre_component_at(writer->world, cadre_archetype_at(writer->world, archetype), index));
}

static void add_archetype(schema_writer *writer, uint32_t index)
{
    const char *const name = archetype_name(writer, index);
    addf(writer, ",\n    '%s.components': ", name);
    add(writer, ENTITY_START);
    for (uint32_t i = 0; component_of(writer, index, i); i++)
        add_component(writer,
            cadre_component_at(writer->world, cadre_archetype_at(writer->world, index), i));
    add(writer, "}}");

    /* With the archetype itself as `$is`, nothing is inherited. */
    addf(writer,
        ",\n    '%s.given': {'if': {'required': ['$is'], 'properties': {'$is': {'const': '%s'}, "
        "'$abstract': {'enum': [false, 'false']}}}, 'then': {'required': [",
        name, name);
    const cadre_component_desc *desc;
    for (uint32_t i = 0; (desc = component_of(writer, index, i)) != NULL; i++) {
        if (desc->kind == CADRE_COMPONENT_GIVEN)
            add_string(writer, "", desc->name);
    }
    addf(writer,
        "]}},\n    '%s.in-place': {'allOf': [{'$ref': '#/definitions/%s.components'}, "
        "{'$ref': '#/definitions/%s.given'}]}",
        name, name, name);
}

/* Whether one of the archetypes from `first` to before `end` has a component of that name. */
static bool is_shared(const schema_writer *writer, const char *name, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (cadre_component_find(writer->world, cadre_archetype_at(writer->world, i), name).id != 0)
            return true;
    }
    return false;
}

static void add_any_archetype(schema_writer *writer)
{
    const uint32_t count = cadre_archetype_count(writer->world);
    add(writer, ",\n    'any-archetype': " ENTITY_START);
    for (uint32_t i = 0; i < count; i++) {
        const cadre_component_desc *desc;
        for (uint32_t j = 0; (desc = component_of(writer, i, j)) != NULL; j++) {
            if (is_shared(writer, desc->name, 0, i))
                continue;
            addf(writer, ",\n      '%s': {'anyOf': [", desc->name);
            for (uint32_t k = i; k < count; k++) {
                if (is_shared(writer, desc->name, k, k + 1))
                    addf(writer, "%s{'$ref': '#/definitions/%s.components/properties/%s'}",
                        k == i ? "" : ", ", archetype_name(writer, k), desc->name);
            }
            add(writer, "]}");
        }
    }
    add(writer, "}}");
}

static void add_entities(schema_writer *writer)
{
    const uint32_t count = cadre_archetype_count(writer->world);
    add(writer, ",\n    'archetype': {'enum': [");
    for (uint32_t i = 0; i < count; i++)
        add_string(writer, "", archetype_name(writer, i));
    add(writer, "]},\n    'entity': {'type': ['object', " NAME "], 'allOf': [\n"
                "      {'if': {'type': 'object'}, 'else': {'$ref': '#/definitions/is'}},\n"
                "      {'if': {'required': ['$is'], 'properties': {'$is': {'$ref': "
                "'#/definitions/archetype'}}},\n"
                "        'else': {'$ref': '#/definitions/any-archetype'}}");
    for (uint32_t i = 0; i < count; i++) {
        const char *const name = archetype_name(writer, i);
        addf(writer,
            ",\n      {'if': {'type': 'object', 'required': ['$is'], 'properties': {'$is': "
            "{'const': '%s'}}}, "
            "'then': {'$ref': '#/definitions/%s.in-place'}}",
            name, name);
    }
    add(writer, "]}");
    add_any_archetype(writer);
    for (uint32_t i = 0; i < count; i++)
        add_archetype(writer, i);
}

/* ---- The file ---- */

static void add_globals(schema_writer *writer)
{
    add(writer, "    'globals': {'type': ['object', 'null'], 'additionalProperties': false, "
                "'properties': {");
    const cadre_type *type;
    for (uint32_t i = 0; (type = cadre_global_at(writer->world, i)) != NULL; i++) {
        addf(writer, "%s\n      '%s': ", i ? "," : "", type->name);
        add_type(writer, type, false);
    }
    add(writer, "}},\n");
}

static void add_keys(schema_writer *writer)
{
    add(writer,
        "    'keys': {'type': ['object', 'null'], 'additionalProperties': false, 'properties': {");
    for (uint32_t i = 0; i < cadre_archetype_count(writer->world); i++) {
        addf(writer,
            "%s\n      '%s': {'type': 'object', 'additionalProperties': false, 'properties': {",
            i ? "," : "", archetype_name(writer, i));
        const char *comma = "";
        const cadre_component_desc *desc;
        for (uint32_t j = 0; (desc = component_of(writer, i, j)) != NULL; j++) {
            if (!scene_is_isotope(desc))
                continue;
            addf(writer, "%s'%s': {'type': 'object', 'additionalProperties': ", comma, desc->name);
            add_type(writer, cadre_builtin_type("uint32_t"), false);
            add(writer, "}");
            comma = ", ";
        }
        add(writer, "}}");
    }
    add(writer, "}}\n");
}

static const char sections[] =
    "{\n"
    "  '$schema': 'http://json-schema.org/draft-07/schema#',\n"
    "  'title': 'A cadre scene',\n"
    "  'type': 'object',\n"
    "  'additionalProperties': false,\n"
    "  'properties': {\n"
    "    '$schema': {},\n"
    "    'version': {'enum': [1, '1']},\n"
    "    'define': {'description': 'A place for anchors'},\n"
    "    'include': {'description': 'Paths relative to this file', 'type': [" ANY_SCALAR
    ", 'array'],\n"
    "      'items': {'type': [" NAME "]}},\n"
    "    'external': {'description': 'Prefabs that the program or another scene makes',\n"
    "      'allOf': [{'$ref': '#/definitions/names'}]},\n"
    "    'prefabs': {'type': ['object', 'null'],\n"
    "      'additionalProperties': {'$ref': '#/definitions/whole-entity'}},\n"
    "    'entities': {'type': ['object', 'array', 'null'], 'propertyNames': {'$ref': "
    "'#/definitions/name'},\n"
    "      'items': {'$ref': '#/definitions/whole-entity'},\n"
    "      'additionalProperties': {'if': {'type': 'array'},\n"
    "        'then': {'items': {'$ref': '#/definitions/whole-entity'}},\n"
    "        'else': {'$ref': '#/definitions/whole-entity'}}},\n";

static const char basics[] =
    "  },\n"
    "  'definitions': {\n"
    "    'name': {'pattern': '^[^$/][^/]*$'},\n"
    "    'names': {'type': ['array', " ANY_SCALAR "], 'items': {'type': [" ANY_SCALAR "]}},\n"
    "    'bool': {'enum': [true, false, 'true', 'false']},\n"
    "    'float': {'type': ['number', 'string'], 'pattern':\n"
    "      "
    "'^[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?|[.]?(inf|Inf|INF|Infinity|nan|NaN|NAN)("
    "[(].*[)])"
    "?)$'},\n"
    "    'bytes': {'type': [" ANY_SCALAR "], 'pattern': '^([0-9a-fA-F]{2})*$'},\n"
    "    'text': {'type': [" ANY_SCALAR ", 'object'], 'additionalProperties': false,\n"
    "      'required': ['$bytes'], 'properties': {'$bytes': {'$ref': '#/definitions/bytes'}}},\n"
    "    'opaque': {'type': 'object', 'additionalProperties': false, 'properties': {\n"
    "      '$bytes': {'$ref': '#/definitions/bytes'}, '$refs': {'$ref': '#/definitions/names'}}},\n"
    "    'is': {'description': 'An archetype or a prefab',\n"
    "      'anyOf': [{'$ref': '#/definitions/archetype'}, {'type': [" NAME "]}]},\n"
    "    'parts': {'type': ['object', 'null'], 'propertyNames': {'$ref': '#/definitions/name'},\n"
    "      'additionalProperties': {'if': {'type': 'null'}, 'else': {'$ref': "
    "'#/definitions/entity'}}},\n"
    "    'whole-entity': {'required': ['$is'], 'allOf': [{'$ref': '#/definitions/entity'}]}";

static cadre_status compose_schema(cadre_world *world, const void *options, byte_buffer *text)
{
    (void)options;
    const byte_buffer empty = {.allocator = text->allocator};
    schema_writer writer = {world, text, empty, empty};
    add(&writer, sections);
    add_globals(&writer);
    add_keys(&writer);
    add(&writer, basics);
    add_entities(&writer);
    /* A definition may refer to more types, which join the end. */
    for (size_t i = 0; i < writer.types.size / sizeof(schema_type); i++) {
        const schema_type next = ((const schema_type *)(void *)writer.types.data)[i];
        addf(&writer, ",\n    '%s.%lu': ", next.type->name, (unsigned long)i);
        add_definition(&writer, next.type, next.owns);
    }
    add(&writer, "\n  }\n}\n");
    text->failed |= writer.types.failed || writer.scratch.failed;
    buffer_free(&writer.types);
    buffer_free(&writer.scratch);
    return CADRE_OK;
}

cadre_status cadre_scene_write_schema(cadre_world *world, const char *path)
{
    return scene_deliver(world, __func__, compose_schema, NULL, path, NULL);
}

cadre_status cadre_scene_write_schema_to(cadre_world *world, const cadre_writer *writer)
{
    return scene_deliver(world, __func__, compose_schema, NULL, NULL, writer);
}
