/* The table of types, and values as those types describe them. */
#include "save/parse.h"

cadre_status cdr_parse_find_type(cdr_parser *parser, uint32_t index, const cdr_image_type **type)
{
    if (index >= parser->image->type_count)
        return CDR_PARSE_FAIL(parser, "type %u is used, but only %u come before it", index,
            parser->image->type_count);
    *type = &parser->image->types[index];
    return CADRE_OK;
}

/* A type can name only earlier ones, so none contains itself. */
static cadre_status parse_part(cdr_parser *parser, cdr_image_type *type,
    const cdr_image_type **part)
{
    uint32_t index;
    CDR_TRY(cdr_parse_number(parser, 4, "a type's index", &index));
    CDR_TRY(cdr_parse_find_type(parser, index, part));
    type->depth = CDR_MAX(type->depth, (*part)->depth + 1);
    type->bools |= (*part)->bools;
    if (type->depth > CADRE_MAX_DEPTH)
        return CDR_PARSE_FAIL(parser, "the type %.200s nests deeper than %d levels", type->name,
            CADRE_MAX_DEPTH);
    return CADRE_OK;
}

static cadre_status parse_struct(cdr_parser *parser, cdr_image_type *type)
{
    cadre_status status;
    cdr_image_field *const fields =
        cdr_parse_array(parser, 12, sizeof *fields, "fields", &type->field_count, &status);
    if (!fields)
        return status;
    type->fields = fields;
    if (type->field_count == 0)
        return CDR_PARSE_FAIL(parser, "the struct %.200s has no fields", type->name);

    uint64_t fixed = 0;
    bool varies = false;
    for (uint32_t i = 0; i < type->field_count; i++) {
        cdr_image_field *const field = &fields[i];
        CDR_TRY(cdr_parse_text(parser, "a field's name", &field->name));
        CDR_TRY(parse_part(parser, type, &field->type));
        CDR_TRY(cdr_parse_number(parser, 4, "an array's length", &field->count));
        field->length = CDR_MAX(field->count, 1);
        varies |= field->type->fixed == 0;
        fixed += (uint64_t)field->length * field->type->fixed;
        if (fixed > UINT32_MAX)
            return CDR_PARSE_FAIL(parser, "the type %.200s takes 4 GiB or more", type->name);
    }
    type->fixed = varies ? 0 : (uint32_t)fixed;
    return cdr_parse_check_unique(parser, fields, type->field_count, sizeof *fields, "fields");
}

static cadre_status parse_number_size(cdr_parser *parser, cdr_image_type *type)
{
    CDR_TRY(cdr_parse_number(parser, 4, "a type's size", &type->fixed));
    const uint32_t least = type->kind == CADRE_TYPE_FLOAT ? 4 : 1;
    if (type->fixed < least || type->fixed > 8 || (type->fixed & (type->fixed - 1)) != 0)
        return CDR_PARSE_FAIL(parser, "the type %.200s is a number of %u bytes", type->name,
            type->fixed);
    type->is_signed = type->kind == CADRE_TYPE_INT;
    return CADRE_OK;
}

static cadre_status parse_enum(cdr_parser *parser, cdr_image_type *type)
{
    CDR_TRY(parse_number_size(parser, type));
    cadre_status status;
    cadre_enumerator *const enumerators = cdr_parse_array(parser, 12, sizeof *enumerators,
        "enumerators", &type->enumerator_count, &status);
    if (!enumerators)
        return status;
    type->enumerators = enumerators;
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const unsigned char *value;
        CDR_TRY(cdr_parse_text(parser, "an enumerator's name", &enumerators[i].name));
        CDR_TRY(cdr_parse_bytes(parser, 8, "an enumerator's value", &value));
        enumerators[i].value = (int64_t)cdr_read_unsigned(value, 8);
        type->is_signed |= enumerators[i].value < 0;
    }
    return CADRE_OK;
}

static cadre_status parse_type(cdr_parser *parser, cdr_image_type *type)
{
    uint32_t kind;
    CDR_TRY(cdr_parse_text(parser, "a type's name", &type->name));
    CDR_TRY(cdr_parse_number(parser, 1, "a type's kind", &kind));
    if (kind > CADRE_TYPE_OPAQUE)
        return CDR_PARSE_FAIL(parser, "the type %.200s is of unknown kind %u", type->name, kind);
    type->kind = (cadre_type_kind)kind;
    type->depth = 1;
    switch (type->kind) {
    case CADRE_TYPE_STRUCT:
        return parse_struct(parser, type);
    case CADRE_TYPE_BOOL:
    case CADRE_TYPE_CHAR:
        type->fixed = 1;
        type->bools = type->kind == CADRE_TYPE_BOOL;
        break;
    case CADRE_TYPE_INT:
    case CADRE_TYPE_UINT:
    case CADRE_TYPE_FLOAT:
        return parse_number_size(parser, type);
    case CADRE_TYPE_ENUM:
        return parse_enum(parser, type);
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_WEAK:
        type->fixed = type->kind == CADRE_TYPE_WEAK ? 8 : 4;
        return cdr_parse_text(parser, "a reference's target", &type->target);
    case CADRE_TYPE_LIST:
        return parse_part(parser, type, &type->element);
    case CADRE_TYPE_OPAQUE:
        return cdr_parse_number(parser, 4, "a type's size", &type->fixed);
    case CADRE_TYPE_STRING:
        break;
    }
    return CADRE_OK;
}

cadre_status cdr_parse_types(cdr_parser *parser)
{
    cadre_status status;
    uint32_t count;
    cdr_image_type *const types =
        cdr_parse_array(parser, 5, sizeof *types, "types", &count, &status);
    if (!types)
        return status;
    parser->image->types = types;
    for (uint32_t i = 0; i < count; i++) {
        CDR_TRY(parse_type(parser, &types[i]));
        parser->image->type_count++;
    }
    return CADRE_OK;
}

/* Looks at `count` values of a fixed size, `stride` bytes apart, one field at a time. */
static bool parse_bools_are_valid(const cdr_image_type *type, const unsigned char *bytes,
    size_t count, size_t stride)
{
    if (type->kind == CADRE_TYPE_BOOL) {
        unsigned bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= bytes[i * stride];
        return bits <= 1;
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cdr_image_field *const field = &type->fields[i];
        for (uint32_t j = 0; field->type->bools && j < field->length; j++) {
            if (!parse_bools_are_valid(field->type, bytes + (size_t)j * field->type->fixed, count,
                    stride))
                return false;
        }
        bytes += (size_t)field->length * field->type->fixed;
    }
    return true;
}

/* Every value takes at least a byte, so the time follows the bytes and not `count`. */
static cadre_status parse_run(cdr_parser *parser, const cdr_image_type *type, uint32_t count)
{
    const unsigned char *bytes;
    if (type->fixed != 0) {
        CDR_TRY(cdr_parse_bytes(parser, (uint64_t)count * type->fixed, "some values", &bytes));
        if (type->bools && count != 0 && !parse_bools_are_valid(type, bytes, count, type->fixed))
            return CDR_PARSE_FAIL(parser, "a bool is neither 0 nor 1");
        return CADRE_OK;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (type->kind == CADRE_TYPE_STRUCT) {
            for (uint32_t j = 0; j < type->field_count; j++)
                CDR_TRY(parse_run(parser, type->fields[j].type, type->fields[j].length));
            continue;
        }
        uint32_t length;
        CDR_TRY(cdr_parse_number(parser, 4, "a value's length", &length));
        if (type->kind == CADRE_TYPE_LIST)
            CDR_TRY(parse_run(parser, type->element, length));
        else
            CDR_TRY(cdr_parse_bytes(parser, length, "a value", &bytes));
    }
    return CADRE_OK;
}

cadre_status cdr_parse_values(cdr_parser *parser, const cdr_image_type *type, uint32_t count,
    cdr_image_values *values)
{
    const unsigned char *length;
    CDR_TRY(cdr_parse_bytes(parser, 8, "a length", &length));
    CDR_TRY(cdr_parse_bytes(parser, cdr_read_unsigned(length, 8), "some values", &values->bytes));
    values->size = (size_t)(parser->at - values->bytes);

    cdr_parser inner = *parser;
    inner.at = values->bytes;
    inner.end = parser->at;
    if (type)
        CDR_TRY(parse_run(&inner, type, count));
    if (inner.at != inner.end)
        return CDR_PARSE_FAIL(&inner, "bytes are left over after %u values", count);
    return CADRE_OK;
}

const unsigned char *cdr_image_skip(const cdr_image_type *type, const unsigned char *bytes,
    size_t count)
{
    if (type->fixed != 0)
        return bytes + count * type->fixed;
    for (size_t i = 0; i < count; i++) {
        if (type->kind == CADRE_TYPE_STRUCT) {
            for (uint32_t j = 0; j < type->field_count; j++)
                bytes = cdr_image_skip(type->fields[j].type, bytes, type->fields[j].length);
            continue;
        }
        const size_t length = (size_t)cdr_read_unsigned(bytes, 4);
        bytes += 4;
        bytes = type->element ? cdr_image_skip(type->element, bytes, length) : bytes + length;
    }
    return bytes;
}
