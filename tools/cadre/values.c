/* Saved values as JSON. What a JSON number or string cannot hold exactly takes another form. */
#include "base/text.h"
#include "tool.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Many readers keep every number in a double. */
#define LARGEST_EXACT ((INT64_C(1) << 53) - 1)

char *printable(const char *name)
{
    const size_t size = strlen(name) + 1;
    char *const copy = memcpy(allocate(size), name, size);
    cdr_make_printable(copy);
    return copy;
}

void put(json_t *object, const char *name, json_t *value)
{
    char *const key = printable(name);
    json_object_set_new(object, key, value);
    free(key);
}

static json_t *hex_json(const unsigned char *bytes, size_t size)
{
    char *const digits = allocate(cdr_bytes(size, 2));
    for (size_t i = 0; i < size; i++) {
        digits[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        digits[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    json_t *const json = json_pack("{s:s%}", "hex", digits, 2 * size);
    free(digits);
    return json;
}

json_t *text_json(const void *text, size_t size)
{
    json_t *json = json_stringn(text, size);
    if (json)
        return json;
    static const char replacement[3] = {'\357', '\277', '\275'};
    const unsigned char *const bytes = text;
    char *const repaired = allocate(cdr_bytes(size, sizeof replacement));
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        const size_t good = cdr_utf8_length(bytes + at, size - at);
        if (good != 0)
            memcpy(repaired + length, bytes + at, good);
        else
            memcpy(repaired + length, replacement, sizeof replacement);
        length += good != 0 ? good : sizeof replacement;
        at += good != 0 ? good : 1;
    }
    json = hex_json(bytes, size);
    put(json, "text", json_stringn(repaired, length));
    free(repaired);
    return json;
}

json_t *weak_json(cadre_weak weak)
{
    if (weak.id == 0 && weak.generation == 0)
        return json_null();
    return json_pack("{s:I, s:I}", "id", (json_int_t)weak.id, "generation",
        (json_int_t)weak.generation);
}

static json_t *integer_json(const cdr_image_type *type, uint64_t bits)
{
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const cadre_enumerator *const enumerator = &type->enumerators[i];
        if (cdr_low_bytes((uint64_t)enumerator->value, type->fixed) == bits)
            return text_json(enumerator->name, strlen(enumerator->name));
    }
    if (!type->is_signed)
        return bits <= LARGEST_EXACT ? json_integer((json_int_t)bits)
                                     : json_sprintf("%" PRIu64, bits);
    const int64_t number = cdr_extend_sign(bits, type->fixed);
    const bool exact = number >= -LARGEST_EXACT && number <= LARGEST_EXACT;
    return exact ? json_integer(number) : json_sprintf("%" PRId64, number);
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

static const unsigned char *take(const unsigned char **at, size_t size)
{
    *at += size;
    return *at - size;
}

static size_t take_length(const unsigned char **at)
{
    return (size_t)cdr_read_unsigned(take(at, 4), 4);
}

/* Chars are text, which in a fixed array is followed by zeroes. */
static json_t *array_json(const cdr_image_type *type, const unsigned char **at, size_t count,
    bool padded)
{
    if (type->kind == CADRE_TYPE_CHAR) {
        const unsigned char *const text = take(at, count);
        while (padded && count != 0 && text[count - 1] == 0)
            count--;
        return text_json(text, count);
    }
    json_t *const array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, value_json(type, at));
    return array;
}

static json_t *struct_json(const cdr_image_type *type, const unsigned char **at)
{
    json_t *const object = json_object();
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cdr_image_field *const field = &type->fields[i];
        put(object, field->name,
            field->count != 0 ? array_json(field->type, at, field->count, true)
                              : value_json(field->type, at));
    }
    return object;
}

json_t *value_json(const cdr_image_type *type, const unsigned char **at)
{
    if (type->kind == CADRE_TYPE_STRUCT)
        return struct_json(type, at);
    const size_t size = type->fixed != 0 ? type->fixed : take_length(at);
    if (type->kind == CADRE_TYPE_LIST)
        return array_json(type->element, at, size, false);
    const unsigned char *const bytes = take(at, size);
    if (type->kind == CADRE_TYPE_OPAQUE)
        return hex_json(bytes, size);
    if (type->kind == CADRE_TYPE_STRING || type->kind == CADRE_TYPE_CHAR)
        return text_json(bytes, size);

    const uint64_t bits = cdr_read_unsigned(bytes, size);
    switch (type->kind) {
    case CADRE_TYPE_BOOL:
        return json_boolean(bits);
    case CADRE_TYPE_FLOAT:
        return float_json(type->fixed, bits);
    case CADRE_TYPE_REFERENCE:
        return bits != 0 ? json_integer((json_int_t)bits) : json_null();
    case CADRE_TYPE_WEAK:
        return weak_json((cadre_weak){(uint32_t)bits, (uint32_t)(bits >> 32)});
    default:
        return integer_json(type, bits);
    }
}

static bool survives_rounding(const json_t *json)
{
    if (json_is_real(json)) {
        char text[32];
        (void)snprintf(text, sizeof text, "%.*g", DBL_DIG, json_real_value(json));
        return strtod(text, NULL) == json_real_value(json);
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!survives_rounding(json_array_get(json, i)))
            return false;
    }
    json_t *const object = (json_t *)json; /* Jansson has no const iterator */
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (!survives_rounding(json_object_iter_value(at)))
            return false;
    }
    return true;
}

/* Jansson leaves DEL and the C1 controls as they are, and a terminal would obey them. */
static void print_escaped(const unsigned char *text)
{
    const unsigned char *start = text;
    for (; *text != 0; text++) {
        const bool c1 = text[0] == 0xC2 && text[1] < 0xA0;
        if (!c1 && *text != 0x7F)
            continue;
        (void)fwrite(start, 1, (size_t)(text - start), stdout);
        text += c1;
        printf("\\u%04X", *text);
        start = text + 1;
    }
    (void)fwrite(start, 1, (size_t)(text - start), stdout);
}

void print_json(const json_t *json)
{
    const size_t digits = survives_rounding(json) ? DBL_DIG : DBL_DECIMAL_DIG;
    char *const text = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
    if (text)
        print_escaped((const unsigned char *)text);
    free(text);
}
