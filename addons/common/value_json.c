#include "value_json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Many readers keep every number in a double. */
#define LARGEST_EXACT ((INT64_C(1) << 53) - 1)

/* The length of the UTF-8 character that `size` bytes start with, or 0 if there is none. */
static size_t character_length(const unsigned char *bytes, size_t size)
{
    if (bytes[0] < 0x80)
        return 1;
    const size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    json_t *const valid = length <= size ? json_stringn((const char *)bytes, length) : NULL;
    const size_t result = valid ? length : 0;
    json_decref(valid);
    return result;
}

bool cdr_is_high_control(const unsigned char *character)
{
    return character[0] == 0x7F || (character[0] == 0xC2 && character[1] < 0xA0);
}

void cdr_json_make_printable(char *name)
{
    unsigned char *const bytes = (unsigned char *)name;
    const size_t size = strlen(name);
    for (size_t at = 0; at < size;) {
        const size_t length = character_length(bytes + at, size - at);
        if (length == 0 || bytes[at] < 0x20 || cdr_is_high_control(bytes + at))
            bytes[at++] = '?';
        else
            at += length;
    }
}

static char *printable_copy(const char *name)
{
    const size_t size = strlen(name) + 1;
    char *const copy = malloc(size);
    if (copy)
        cdr_json_make_printable(memcpy(copy, name, size));
    return copy;
}

json_t *cdr_json_name(const char *name)
{
    char *const copy = printable_copy(name);
    json_t *const json = json_string(copy);
    free(copy);
    return json;
}

json_t *cdr_json_push(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *cdr_json_with(json_t *object, const char *name, json_t *item)
{
    char *const key = printable_copy(name);
    const int failed = json_object_set_new(object, key, item);
    free(key);
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *hex_json(const unsigned char *bytes, size_t size)
{
    char *const digits = calloc(size + 1, 2);
    if (!digits)
        return NULL;
    for (size_t i = 0; i < size; i++) {
        digits[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        digits[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    json_t *const json = json_pack("{s:s%}", "hex", digits, 2 * size);
    free(digits);
    return json;
}

json_t *cdr_json_text(const void *text, size_t size)
{
    json_t *json = json_stringn(size != 0 ? text : "", size);
    if (json)
        return json;
    static const char replacement[3] = {'\357', '\277', '\275'};
    const unsigned char *const bytes = text;
    char *const repaired = calloc(size + 1, sizeof replacement);
    if (!repaired)
        return NULL;
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        const size_t good = character_length(bytes + at, size - at);
        if (good != 0)
            memcpy(repaired + length, bytes + at, good);
        else
            memcpy(repaired + length, replacement, sizeof replacement);
        length += good != 0 ? good : sizeof replacement;
        at += good != 0 ? good : 1;
    }
    json = cdr_json_with(hex_json(bytes, size), "text", json_stringn(repaired, length));
    free(repaired);
    return json;
}

json_t *cdr_json_integer(uint64_t bits, bool with_sign)
{
    if (!with_sign)
        return bits <= LARGEST_EXACT ? json_integer((json_int_t)bits)
                                     : json_sprintf("%" PRIu64, bits);
    const int64_t number = (int64_t)bits;
    const bool exact = number >= -LARGEST_EXACT && number <= LARGEST_EXACT;
    return exact ? json_integer(number) : json_sprintf("%" PRId64, number);
}

bool cdr_is_signed(const cadre_type *type)
{
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        if (type->enumerators[i].value < 0)
            return true;
    }
    return type->kind == CADRE_TYPE_INT;
}

/* An integer or an enum, whose bytes are the low ones of `bits`. */
static json_t *number_json(const cadre_type *type, uint64_t bits)
{
    const uint64_t sign = UINT64_C(1) << (8 * type->size - 1);
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const cadre_enumerator *const enumerator = &type->enumerators[i];
        if (((uint64_t)enumerator->value & (2 * sign - 1)) == bits)
            return cdr_json_text(enumerator->name, strlen(enumerator->name));
    }
    return cdr_is_signed(type) ? cdr_json_integer((bits ^ sign) - sign, true)
                               : cdr_json_integer(bits, false);
}

/* The double of the shortest decimal that reads back as `number`: 0.1f gives 0.1. */
static double shorten(float number)
{
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        char text[32];
        (void)snprintf(text, sizeof text, "%.*g", digits, (double)number);
        const double decimal = strtod(text, NULL);
        if (strtof(text, NULL) == number && (float)decimal == number)
            return decimal;
    }
    return number;
}

static json_t *float_json(uint32_t size, uint64_t bits)
{
    float narrow;
    double number;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&number, &bits, sizeof number);
    if (size == sizeof narrow)
        number = isfinite(narrow) ? shorten(narrow) : narrow;
    if (isfinite(number))
        return json_real(number);
    if (isinf(number))
        return json_string(number > 0 ? "Infinity" : "-Infinity");
    const uint64_t usual = size == sizeof narrow ? 0x7FC00000 : UINT64_C(0x7FF8000000000000);
    return bits == usual ? json_string("NaN") : json_sprintf("NaN(0x%" PRIx64 ")", bits);
}

const char *cdr_json_component_kind(cadre_component_kind kind)
{
    static const char *const names[] = {"required", "computed", "optional", "tag", "finalizer",
        "isotope", "default isotope", "given", "id"};
    return (size_t)kind < sizeof names / sizeof *names ? names[kind] : "unknown";
}

const char *cdr_target_at(const cadre_type *type, uint32_t index, size_t *length)
{
    const char *name = type->target ? type->target + strspn(type->target, ", \t") : "";
    for (uint32_t i = 0; i < index && *name != '\0'; i++) {
        name += strcspn(name, ",");
        name += strspn(name, ", \t");
    }
    *length = strcspn(name, ", \t");
    return *name != '\0' ? name : NULL;
}

static json_t *omitted_json(size_t count)
{
    return json_pack("{s:I}", "omitted", (json_int_t)count);
}

static bool affords_bytes(cdr_json_style *style, size_t size)
{
    if (size / 16 > style->budget)
        return false;
    style->budget -= size / 16;
    return true;
}

/* Chars are text, which in a fixed array is followed by zeroes. */
static json_t *array_json(cdr_json_style *style, const cadre_type *type,
    const unsigned char *values, size_t count, bool padded)
{
    if (type->kind == CADRE_TYPE_CHAR) {
        while (padded && count != 0 && values[count - 1] == 0)
            count--;
        return affords_bytes(style, count) ? cdr_json_text(values, count) : omitted_json(count);
    }
    json_t *array = json_array();
    for (size_t i = 0; array && i < count; i++) {
        if (style->budget == 0)
            return cdr_json_push(array, omitted_json(count - i));
        array = cdr_json_push(array, cdr_json_value(style, type, values + i * type->size, 0));
    }
    return array;
}

static json_t *struct_json(cdr_json_style *style, const cadre_type *type,
    const unsigned char *value)
{
    json_t *object = json_object();
    for (uint32_t i = 0; object && i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        object = cdr_json_with(object, field->name,
            cdr_json_value(style, field->type, value + field->offset, field->count));
    }
    return object;
}

typedef struct collected {
    unsigned char *bytes;
    size_t size;
    bool failed;
} collected;

static bool collect(void *context, const void *bytes, size_t size)
{
    collected *const all = context;
    unsigned char *const grown = realloc(all->bytes, all->size + size + 1);
    all->failed |= !grown;
    if (!grown)
        return false;
    all->bytes = grown;
    if (size != 0)
        memcpy(all->bytes + all->size, bytes, size);
    all->size += size;
    return true;
}

static json_t *bytes_json(cdr_json_style *style, const void *bytes, size_t size)
{
    return affords_bytes(style, size) ? hex_json(bytes, size) : omitted_json(size);
}

static json_t *opaque_json(cdr_json_style *style, const cadre_type *type, const void *value)
{
    if (!type->save)
        return bytes_json(style, value, type->size);
    collected all = {0};
    (void)type->save(value, &(cadre_writer){collect, &all});
    json_t *const json = all.failed ? NULL : bytes_json(style, all.bytes, all.size);
    free(all.bytes);
    return json;
}

json_t *cdr_json_value(cdr_json_style *style, const cadre_type *type, const void *value,
    uint32_t count)
{
    if (count != 0)
        return array_json(style, type, value, count, true);
    /* Arrays stop at the budget, but structs of structs can be vast too. */
    if (style->budget == 0 && type->kind == CADRE_TYPE_STRUCT && type->size > 256)
        return omitted_json(type->size);
    style->budget -= style->budget != 0;
    uint64_t bits = 0;
    memcpy(&bits, value, type->size < sizeof bits ? type->size : sizeof bits);
    switch (type->kind) {
    case CADRE_TYPE_STRUCT:
        return struct_json(style, type, value);
    case CADRE_TYPE_LIST: {
        const cadre_list *const list = value;
        return array_json(style, type->element, list->items, list->count, false);
    }
    case CADRE_TYPE_OPAQUE:
        return opaque_json(style, type, value);
    case CADRE_TYPE_STRING:
        return array_json(style, cadre_builtin_type("char"),
            (const unsigned char *)cadre_string_text(value), ((const cadre_string *)value)->length,
            false);
    case CADRE_TYPE_CHAR:
        return cdr_json_text(value, 1);
    case CADRE_TYPE_PREFAB:
        return array_json(style, cadre_builtin_type("char"), value, type->size, true);
    case CADRE_TYPE_BOOL:
        return json_boolean(bits);
    case CADRE_TYPE_FLOAT:
        return float_json(type->size, bits);
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_WEAK:
    case CADRE_TYPE_FAMILY_REFERENCE:
    case CADRE_TYPE_FAMILY_WEAK:
        return style->reference(style->context, type, value);
    default:
        return number_json(type, bits);
    }
}
