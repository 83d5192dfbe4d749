/* Values as text for people. */
#include "types/value.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void cdr_text_add(cdr_text *text, const char *format, ...)
{
    const size_t room = text->length < text->size ? text->size - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int length =
        vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (length > 0)
        text->length += (size_t)length;
}

void cdr_text_add_quoted(cdr_text *text, const char *bytes, size_t length)
{
    cdr_text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        if (byte == '"' || byte == '\\')
            cdr_text_add(text, "\\%c", byte);
        else if (byte == '\n')
            cdr_text_add(text, "\\n");
        else if (byte < 0x20 || byte == 0x7F)
            cdr_text_add(text, "\\x%02X", byte);
        else
            cdr_text_add(text, "%c", byte);
    }
    cdr_text_add(text, "\"");
}

/* With the fewest digits, from six up, that read back as the same number. */
static void print_float(const cadre_type *type, const void *value, cdr_text *text)
{
    const bool single = type->size == sizeof(float);
    float narrow = 0;
    double number = 0;
    memcpy(single ? (void *)&narrow : (void *)&number, value, type->size);
    if (single)
        number = (double)narrow;
    char digits[40];
    for (int precision = 6; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (single ? strtof(digits, NULL) == narrow : strtod(digits, NULL) == number)
            break;
    }
    char *const comma = strchr(digits, ','); /* from the locale */
    if (comma)
        *comma = '.';
    cdr_text_add(text, "%s", digits);
}

static void print_enum(const cadre_type *type, const void *value, cdr_text *text)
{
    const int64_t number = cdr_value_integer(type, value);
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        if (type->enumerators[i].value == number) {
            cdr_text_add(text, "%s", type->enumerators[i].name);
            return;
        }
    }
    cdr_text_add(text, "%lld", (long long)number);
}

static void print_array(const cadre_type *type, const char *values, size_t count, cdr_text *text)
{
    if (type->kind == CADRE_TYPE_CHAR) {
        while (count > 0 && values[count - 1] == '\0')
            count--;
        cdr_text_add_quoted(text, values, count);
        return;
    }
    cdr_text_add(text, "[");
    for (size_t i = 0; i < count; i++) {
        cdr_text_add(text, "%s", i ? ", " : "");
        cdr_value_print(cdr_type_of(type), values + i * type->size, text);
    }
    cdr_text_add(text, "]");
}

static void print_struct(const cadre_type *type, const char *value, cdr_text *text)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        cdr_text_add(text, "%s%s: ", i ? ", " : "{", field->name);
        if (field->count)
            print_array(field->type, value + field->offset, field->count, text);
        else
            cdr_value_print(cdr_type_of(field->type), value + field->offset, text);
    }
    cdr_text_add(text, "}");
}

static void print_reference(const cadre_type *type, const void *value, cdr_text *text)
{
    cadre_weak weak = {0};
    memcpy(&weak, value, type->size);
    if (weak.id == 0)
        cdr_text_add(text, "null");
    else if (type->kind == CADRE_TYPE_WEAK)
        cdr_text_add(text, "weak %s %u:%u", type->target, weak.id, weak.generation);
    else
        cdr_text_add(text, "%s %u", type->target, weak.id);
}

void cdr_value_print(const cdr_type *type, const void *value, cdr_text *text)
{
    const cadre_type *const desc = &type->desc;
    switch (desc->kind) {
    case CADRE_TYPE_STRUCT:
        print_struct(desc, value, text);
        break;
    case CADRE_TYPE_BOOL:
        cdr_text_add(text, "%s", cdr_value_integer(desc, value) ? "true" : "false");
        break;
    case CADRE_TYPE_CHAR:
        cdr_text_add_quoted(text, value, 1);
        break;
    case CADRE_TYPE_INT:
        cdr_text_add(text, "%lld", (long long)cdr_value_integer(desc, value));
        break;
    case CADRE_TYPE_UINT:
        cdr_text_add(text, "%llu", (unsigned long long)cdr_value_integer(desc, value));
        break;
    case CADRE_TYPE_FLOAT:
        print_float(desc, value, text);
        break;
    case CADRE_TYPE_ENUM:
        print_enum(desc, value, text);
        break;
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_WEAK:
        print_reference(desc, value, text);
        break;
    case CADRE_TYPE_STRING:
        cdr_text_add_quoted(text, cdr_list_head(value).items, cdr_list_head(value).count);
        break;
    case CADRE_TYPE_LIST:
        print_array(desc->element, cdr_list_head(value).items, cdr_list_head(value).count, text);
        break;
    case CADRE_TYPE_OPAQUE:
        cdr_text_add(text, "<%s>", desc->name);
        break;
    }
}
