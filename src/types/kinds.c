/* What each kind of type is, how its values are written as text, and the built-in types. */
#include "types/kinds.h"

#include "types/walk.h"

#include <stdio.h>
#include <stdlib.h>

bool cdr_type_is_signed(const cadre_type *type)
{
    const cdr_type_kind *const kind = cdr_kind_of(type);
    for (uint32_t i = 0; kind->has_enumerators && i < type->enumerator_count; i++) {
        if (type->enumerators[i].value < 0)
            return true;
    }
    return kind->number == CDR_NUMBER_SIGNED;
}

int64_t cdr_value_integer(const cadre_type *type, const void *value)
{
    uint64_t bits = 0;
    memcpy(&bits, value, CDR_MIN(type->size, sizeof bits));
    if (type->size < sizeof bits && cdr_type_is_signed(type)) {
        const uint64_t sign = UINT64_C(1) << (type->size * 8 - 1);
        bits = (bits ^ sign) - sign;
    }
    return (int64_t)bits;
}

static void kind_print_bool(cdr_text *text, const cadre_type *type, const void *value)
{
    cdr_text_add(text, "%s", cdr_value_integer(type, value) ? "true" : "false");
}

static void kind_print_char(cdr_text *text, const cadre_type *type, const void *value)
{
    cdr_text_add_quoted(text, value, type->size);
}

static void kind_print_uint(cdr_text *text, const cadre_type *type, const void *value)
{
    cdr_text_add(text, "%llu", (unsigned long long)cdr_value_integer(type, value));
}

/* With the fewest digits, from six up, that read back as the same number. */
static void kind_print_float(cdr_text *text, const cadre_type *type, const void *value)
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

/* An integer, or an enum, which goes by its name if it has one. */
static void kind_print_int(cdr_text *text, const cadre_type *type, const void *value)
{
    const int64_t number = cdr_value_integer(type, value);
    for (uint32_t i = 0; cdr_kind_of(type)->has_enumerators && i < type->enumerator_count; i++) {
        if (type->enumerators[i].value == number) {
            cdr_text_add(text, "%s", type->enumerators[i].name);
            return;
        }
    }
    cdr_text_add(text, "%lld", (long long)number);
}

static void kind_print_reference(cdr_text *text, const cadre_type *type, const void *value)
{
    cadre_weak weak = {0};
    memcpy(&weak, value, type->size);
    if (weak.id == 0)
        cdr_text_add(text, "null");
    else if (cdr_kind_of(type)->weak)
        cdr_text_add(text, "weak %s %u:%u", type->target, weak.id, weak.generation);
    else
        cdr_text_add(text, "%s %u", type->target, weak.id);
}

static void kind_print_string(cdr_text *text, const cadre_type *type, const void *value)
{
    (void)type;
    cdr_text_add_quoted(text, cdr_list_head(value).items, cdr_list_head(value).count);
}

static void kind_print_opaque(cdr_text *text, const cadre_type *type, const void *value)
{
    (void)value;
    cdr_text_add(text, "<%s>", type->name);
}

#define KIND_BIT(kind) (1U << CADRE_TYPE_##kind)

/* clang-format off */
const cdr_type_kind cdr_type_kinds[] = {
    [CADRE_TYPE_STRUCT] = {.name = "struct", .has_fields = true, .named = true, .hooks = true},
    [CADRE_TYPE_BOOL] = {.name = "bool", .size = 1, .number = CDR_NUMBER_UNSIGNED,
        .print = kind_print_bool},
    [CADRE_TYPE_CHAR] = {.name = "char", .size = 1, .number = CDR_NUMBER_UNSIGNED,
        .print = kind_print_char},
    [CADRE_TYPE_INT] = {.name = "int", .sizes = 1 | 2 | 4 | 8, .number = CDR_NUMBER_SIGNED,
        .widens_to = KIND_BIT(INT) | KIND_BIT(FLOAT), .has_size = true,
        .print = kind_print_int},
    [CADRE_TYPE_UINT] = {.name = "uint", .sizes = 1 | 2 | 4 | 8, .number = CDR_NUMBER_UNSIGNED,
        .widens_to = KIND_BIT(UINT) | KIND_BIT(INT) | KIND_BIT(FLOAT), .has_size = true,
        .print = kind_print_uint},
    [CADRE_TYPE_FLOAT] = {.name = "float", .sizes = 4 | 8, .number = CDR_NUMBER_FLOAT,
        .widens_to = KIND_BIT(FLOAT), .has_size = true,
        .print = kind_print_float},
    [CADRE_TYPE_ENUM] = {.name = "enum", .sizes = 1 | 2 | 4 | 8, .number = CDR_NUMBER_UNSIGNED,
        .has_size = true, .has_enumerators = true, .named = true,
        .print = kind_print_int},
    [CADRE_TYPE_REFERENCE] = {.name = "reference", .size = sizeof(uint32_t),
        .alignment = _Alignof(uint32_t), .has_target = true, .strong = true,
        .print = kind_print_reference},
    [CADRE_TYPE_WEAK] = {.name = "weak", .size = sizeof(cadre_weak),
        .alignment = _Alignof(cadre_weak), .has_target = true, .weak = true,
        .print = kind_print_reference},
    [CADRE_TYPE_STRING] = {.name = "string", .size = sizeof(cadre_string),
        .alignment = _Alignof(cadre_string), .heap = true,
        .print = kind_print_string},
    [CADRE_TYPE_LIST] = {.name = "list", .size = sizeof(cadre_list),
        .alignment = _Alignof(cadre_list), .has_element = true, .named = true, .heap = true},
    [CADRE_TYPE_OPAQUE] = {.name = "opaque", .has_size = true, .named = true, .hooks = true,
        .opaque = true,
        .print = kind_print_opaque},
};
/* clang-format on */

const cdr_type_kind *cdr_kind_find(uint32_t kind)
{
    return kind < sizeof cdr_type_kinds / sizeof *cdr_type_kinds ? &cdr_type_kinds[kind] : NULL;
}

bool cdr_kind_allows_size(const cdr_type_kind *kind, uint32_t size)
{
    if (kind->size != 0)
        return size == kind->size;
    return kind->sizes == 0 || ((size & (size - 1)) == 0 && (size & kind->sizes) != 0);
}

#define BUILTIN(T, what)                                                        \
    {                                                                           \
        .name = #T, .kind = (what), .size = sizeof(T), .alignment = _Alignof(T) \
    }

static const cadre_type builtin_types[] = {
    BUILTIN(bool, CADRE_TYPE_BOOL),
    BUILTIN(char, CADRE_TYPE_CHAR),
    BUILTIN(int8_t, CADRE_TYPE_INT),
    BUILTIN(int16_t, CADRE_TYPE_INT),
    BUILTIN(int32_t, CADRE_TYPE_INT),
    BUILTIN(int64_t, CADRE_TYPE_INT),
    BUILTIN(uint8_t, CADRE_TYPE_UINT),
    BUILTIN(uint16_t, CADRE_TYPE_UINT),
    BUILTIN(uint32_t, CADRE_TYPE_UINT),
    BUILTIN(uint64_t, CADRE_TYPE_UINT),
    BUILTIN(float, CADRE_TYPE_FLOAT),
    BUILTIN(double, CADRE_TYPE_FLOAT),
    BUILTIN(cadre_string, CADRE_TYPE_STRING),
};

const cadre_type *cadre_builtin_type(const char *name)
{
    for (size_t i = 0; name && i < sizeof builtin_types / sizeof *builtin_types; i++) {
        if (strcmp(builtin_types[i].name, name) == 0)
            return &builtin_types[i];
    }
    return NULL;
}
