/* Saved values as JSON. What a JSON number or string cannot hold exactly takes another form. */
#include "tool.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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

bool is_high_control(const unsigned char *character)
{
    return character[0] == 0x7F || (character[0] == 0xC2 && character[1] < 0xA0);
}

char *printable(const char *name)
{
    const size_t size = strlen(name);
    unsigned char *const copy = memcpy(allocate(size + 1, 1), name, size + 1);
    for (size_t at = 0; at < size;) {
        const size_t length = character_length(copy + at, size - at);
        if (length == 0 || copy[at] < 0x20 || is_high_control(copy + at))
            copy[at++] = '?';
        else
            at += length;
    }
    return (char *)copy;
}

void put(json_t *object, const char *name, json_t *value)
{
    char *const key = printable(name);
    json_object_set_new(object, key, value);
    free(key);
}

static json_t *hex_json(const unsigned char *bytes, size_t size)
{
    char *const digits = allocate(size, 2);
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
    json_t *json = json_stringn(size != 0 ? text : "", size);
    if (json)
        return json;
    static const char replacement[3] = {'\357', '\277', '\275'};
    const unsigned char *const bytes = text;
    char *const repaired = allocate(size, sizeof replacement);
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

json_t *integer_json(uint64_t bits, bool with_sign)
{
    if (!with_sign)
        return bits <= LARGEST_EXACT ? json_integer((json_int_t)bits)
                                     : json_sprintf("%" PRIu64, bits);
    const int64_t number = (int64_t)bits;
    const bool exact = number >= -LARGEST_EXACT && number <= LARGEST_EXACT;
    return exact ? json_integer(number) : json_sprintf("%" PRId64, number);
}

bool is_signed(const cadre_type *type)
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
            return text_json(enumerator->name, strlen(enumerator->name));
    }
    return is_signed(type) ? integer_json((bits ^ sign) - sign, true) : integer_json(bits, false);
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

/* Chars are text, which in a fixed array is followed by zeroes. */
static json_t *array_json(const cadre_type *type, const unsigned char *values, size_t count,
    bool padded)
{
    if (type->kind == CADRE_TYPE_CHAR) {
        while (padded && count != 0 && values[count - 1] == 0)
            count--;
        return text_json(values, count);
    }
    json_t *const array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, value_json(type, values + i * type->size));
    return array;
}

static json_t *struct_json(const cadre_type *type, const unsigned char *value)
{
    json_t *const object = json_object();
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        put(object, field->name,
            field->count != 0 ? array_json(field->type, value + field->offset, field->count, true)
                              : value_json(field->type, value + field->offset));
    }
    return object;
}

typedef struct collected {
    unsigned char *bytes;
    size_t size;
} collected;

static bool collect(void *context, const void *bytes, size_t size)
{
    collected *const all = context;
    all->bytes = resize(all->bytes, all->size + size, 1);
    if (size != 0)
        memcpy(all->bytes + all->size, bytes, size);
    all->size += size;
    return true;
}

static json_t *opaque_json(const cadre_type *type, const void *value)
{
    if (!type->save)
        return hex_json(value, type->size);
    collected all = {0};
    (void)type->save(value, &(cadre_writer){collect, &all});
    json_t *const json = hex_json(all.bytes, all.size);
    free(all.bytes);
    return json;
}

/* Gives a family reference's object its member: by name, so that a diff follows that. A weak
 * reference is not checked, so its number may have no name. */
static json_t *with_member(json_t *object, const cadre_type *type, uint32_t member)
{
    const char *name = type->target + strspn(type->target, ", \t");
    for (uint32_t i = 0; i < member && *name != '\0'; i++) {
        name += strcspn(name, ",");
        name += strspn(name, ", \t");
    }
    json_t *const json = json_object();
    put(json, "archetype",
        *name != '\0' ? text_json(name, strcspn(name, ", \t")) : json_integer(member));
    json_object_update_new(json, object);
    return json;
}

static json_t *family_json(const cadre_type *type, const void *value)
{
    const cadre_family_ref *const strong = value;
    const cadre_family_weak *const weak = value;
    if (type->kind == CADRE_TYPE_FAMILY_WEAK)
        return weak->id == 0 ? json_null()
                             : with_member(weak_json((cadre_weak){weak->id, weak->generation}),
                                   type, weak->member);
    return strong->slot == 0 ? json_null()
                             : with_member(json_pack("{s:I}", "slot", (json_int_t)strong->slot),
                                   type, strong->member);
}

json_t *value_json(const cadre_type *type, const void *value)
{
    uint64_t bits = 0;
    memcpy(&bits, value, type->size < sizeof bits ? type->size : sizeof bits);
    switch (type->kind) {
    case CADRE_TYPE_STRUCT:
        return struct_json(type, value);
    case CADRE_TYPE_LIST: {
        const cadre_list *const list = value;
        return array_json(type->element, list->items, list->count, false);
    }
    case CADRE_TYPE_OPAQUE:
        return opaque_json(type, value);
    case CADRE_TYPE_STRING:
        return text_json(cadre_string_text(value), ((const cadre_string *)value)->length);
    case CADRE_TYPE_CHAR:
        return text_json(value, 1);
    case CADRE_TYPE_PREFAB:
        return array_json(cadre_builtin_type("char"), value, type->size, true);
    case CADRE_TYPE_BOOL:
        return json_boolean(bits);
    case CADRE_TYPE_FLOAT:
        return float_json(type->size, bits);
    case CADRE_TYPE_REFERENCE:
        return bits != 0 ? json_integer((json_int_t)bits) : json_null();
    case CADRE_TYPE_WEAK:
        return weak_json(*(const cadre_weak *)value);
    case CADRE_TYPE_FAMILY_REFERENCE:
    case CADRE_TYPE_FAMILY_WEAK:
        return family_json(type, value);
    default:
        return number_json(type, bits);
    }
}
