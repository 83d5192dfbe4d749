/* What each kind of type is, how its values are printed and parsed, and the built-in types. */
#include "types/kinds.h"

#include "types/walk.h"

#include <cadre/prefab.h>
#include <cadre/sum.h>
#include <cadre/value.h>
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

static void kind_print_bool(cdr_printer *printer, const cadre_type *type, const void *value)
{
    cdr_text_add(printer->text, "%s", cdr_value_integer(type, value) ? "true" : "false");
}

static cadre_status kind_parse_bool(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    (void)type;
    if (cdr_scan_keyword(scanner, "true"))
        *(unsigned char *)value = 1;
    else if (!cdr_scan_keyword(scanner, "false"))
        return CDR_SCAN_EXPECTED(scanner, "true or false");
    return CADRE_OK;
}

static void kind_print_char(cdr_printer *printer, const cadre_type *type, const void *value)
{
    cdr_text_add_quoted(printer->text, value, type->size);
}

static cadre_status kind_parse_char(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    size_t length;
    return cdr_scan_quoted(scanner, value, type->size, &length);
}

static void kind_print_string(cdr_printer *printer, const cadre_type *type, const void *value)
{
    (void)type;
    cdr_text_add_quoted(printer->text, cdr_list_head(value).items, cdr_list_head(value).count);
}

static cadre_status kind_parse_string(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    (void)type;
    cadre_string *const string = value;
    cdr_scanner ahead = *scanner;
    size_t length;
    CDR_TRY(cdr_scan_quoted(&ahead, NULL, UINT32_MAX - 1, &length));
    if (length != 0) {
        if (cadre_string_reserve(string, (uint32_t)length, scanner->allocator) != CADRE_OK)
            return CDR_NO_MEMORY(scanner->error, "parsing a string");
        string->text[length] = '\0';
        string->length = (uint32_t)length;
    }
    return cdr_scan_quoted(scanner, string->text, length, &length);
}

static void kind_print_prefab(cdr_printer *printer, const cadre_type *type, const void *value)
{
    size_t length = type->size;
    while (length > 0 && ((const char *)value)[length - 1] == '\0')
        length--;
    cdr_text_add_quoted(printer->text, value, length);
}

static cadre_status kind_parse_prefab(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    size_t length;
    return cdr_scan_quoted(scanner, value, type->size - 1, &length);
}

static void kind_print_int(cdr_printer *printer, const cadre_type *type, const void *value)
{
    cdr_text_add(printer->text, "%lld", (long long)cdr_value_integer(type, value));
}

static void kind_print_uint(cdr_printer *printer, const cadre_type *type, const void *value)
{
    cdr_text_add(printer->text, "%llu", (unsigned long long)cdr_value_integer(type, value));
}

static cadre_status kind_parse_integer(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    const uint64_t all = UINT64_MAX >> (64 - 8 * type->size);
    const bool is_signed = cdr_type_is_signed(type);
    /* An enum is printed as an int64_t, so one of 8 bytes may be negative even without a sign. */
    const bool negatives = is_signed || (cdr_kind_of(type)->has_enumerators && all == UINT64_MAX);
    uint64_t bits;
    CDR_TRY(cdr_scan_integer(scanner, negatives ? all / 2 + 1 : 0, is_signed ? all / 2 : all,
        &bits));
    memcpy(value, &bits, type->size);
    return CADRE_OK;
}

/* An enumerator's name may be any text. One that is no word is quoted, to be read back. */
static void kind_print_enum(cdr_printer *printer, const cadre_type *type, const void *value)
{
    const int64_t number = cdr_value_integer(type, value);
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const char *const name = type->enumerators[i].name;
        if (type->enumerators[i].value != number)
            continue;
        if (printer->exact && cdr_word_length(name) != strlen(name))
            cdr_text_add_quoted(printer->text, name, strlen(name));
        else
            cdr_text_add(printer->text, "%s", name);
        return;
    }
    kind_print_int(printer, type, value);
}

static cadre_status kind_set_enumerator(const cdr_scanner *scanner, const cadre_type *type,
    void *value, cdr_name name)
{
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const cadre_enumerator *const enumerator = &type->enumerators[i];
        if (!cdr_name_is(name, enumerator->name))
            continue;
        memcpy(value, &enumerator->value, type->size);
        if (cdr_value_integer(type, value) == enumerator->value)
            return CADRE_OK;
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_LIMIT, "%s is %lld, which does not fit %s",
            enumerator->name, (long long)enumerator->value, type->name);
    }
    cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
    for (uint32_t i = 0; i < type->enumerator_count; i++)
        cdr_nearest_offer(&nearest, type->enumerators[i].name);
    return CDR_SCAN_UNKNOWN(scanner, type->name, "enumerator", &nearest);
}

static cadre_status kind_parse_enum(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    const cdr_name word = cdr_scan_word(scanner);
    if (word.length != 0)
        return kind_set_enumerator(scanner, type, value, word);
    const char next = cdr_scan_peek(scanner);
    if (next == '-' || next == '+' || cdr_digit_value(next) < 10)
        return kind_parse_integer(scanner, type, value);
    if (next != '"')
        return CDR_SCAN_EXPECTED(scanner, "an enumerator or an integer");
    cadre_string name = {0};
    cadre_status status = kind_parse_string(scanner, NULL, &name);
    if (status == CADRE_OK)
        status = kind_set_enumerator(scanner, type, value,
            (cdr_name){cadre_string_text(&name), name.length});
    cadre_string_drop(&name);
    return status;
}

/* The bits of an IEEE 754 number. A NaN is handled as these alone, since loading it as a number
 * may change it. */
typedef struct kind_float_masks {
    uint64_t sign, exponent, fraction;
    uint64_t quiet; /* the fraction of the usual NaN */
} kind_float_masks;

static kind_float_masks kind_masks_of(const cadre_type *type)
{
    const uint64_t sign = UINT64_C(1) << (type->size * 8 - 1);
    const uint64_t unit = UINT64_C(1) << (type->size == sizeof(float) ? 23 : 52);
    return (kind_float_masks){sign, sign - unit, unit - 1, unit / 2};
}

/* With the fewest digits, from six up, that read back as the same number. */
static void kind_print_decimal(cdr_text *text, const cadre_type *type, const void *value)
{
    const bool single = type->size == sizeof(float);
    float narrow = 0;
    double number = 0;
    memcpy(single ? (void *)&narrow : (void *)&number, value, type->size);
    if (single)
        number = (double)narrow;
    char digits[64];
    for (int precision = 6; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (single ? strtof(digits, NULL) == narrow : strtod(digits, NULL) == number)
            break;
    }
    /* The locale's point is whatever lies between two digits and starts no exponent. */
    const size_t point = strspn(digits, "-0123456789");
    const char *const fraction = digits + point + strcspn(digits + point, "0123456789");
    if (digits[point] == 'e' || *fraction == '\0')
        cdr_text_add(text, "%s", digits);
    else
        cdr_text_add(text, "%.*s.%s", (int)point, digits, fraction);
}

static void kind_print_float(cdr_printer *printer, const cadre_type *type, const void *value)
{
    const kind_float_masks masks = kind_masks_of(type);
    uint64_t bits = 0;
    memcpy(&bits, value, type->size);
    if (!printer->exact || (bits & masks.exponent) != masks.exponent) {
        kind_print_decimal(printer->text, type, value);
        return;
    }
    const uint64_t fraction = bits & masks.fraction;
    cdr_text_add(printer->text, "%s%s", bits & masks.sign ? "-" : "",
        fraction != 0 ? "nan" : "inf");
    if (fraction != 0 && fraction != masks.quiet)
        cdr_text_add(printer->text, "(0x%llX)", (unsigned long long)fraction);
}

/* Takes what may follow `nan`. */
static cadre_status kind_parse_nan(cdr_scanner *scanner, kind_float_masks masks, uint64_t *fraction)
{
    *fraction = masks.quiet;
    if (!cdr_scan_mark(scanner, '('))
        return CADRE_OK;
    CDR_TRY(cdr_scan_integer(scanner, 0, masks.fraction, fraction));
    if (*fraction == 0)
        return CDR_SCAN_EXPECTED(scanner, "the fraction of a NaN, which is not zero");
    return cdr_scan_mark(scanner, ')') ? CADRE_OK : CDR_SCAN_EXPECTED(scanner, "')'");
}

static cadre_status kind_parse_float(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    const kind_float_masks masks = kind_masks_of(type);
    const char sign = cdr_scan_peek(scanner);
    const char *const start = scanner->at;
    scanner->at += sign == '-' || sign == '+';
    uint64_t bits = masks.exponent | (sign == '-' ? masks.sign : 0), fraction = 0;
    if (cdr_scan_keyword(scanner, "nan")) {
        CDR_TRY(kind_parse_nan(scanner, masks, &fraction));
    } else if (!cdr_scan_keyword(scanner, "inf")) {
        scanner->at = start;
        CDR_TRY(cdr_scan_decimal(scanner, type->size, &bits));
    }
    memcpy(value, &(uint64_t){bits | fraction}, type->size);
    return CADRE_OK;
}

/* A reference is its archetype and its numbers, in a family too. A plain one's target is a list of
 * one. A member that is out of range has no name, and is written as '#' and its number. */
static void kind_print_reference(cdr_printer *printer, const cadre_type *type, const void *value)
{
    const bool weak = cdr_kind_of(type)->weak;
    const cadre_family_weak read = cdr_reference_read(cdr_kind_of(type), value);
    if (read.id == 0 && (read.generation == 0 || !printer->exact)) {
        cdr_text_add(printer->text, "null");
        return;
    }
    const cdr_name name = cdr_names_at(type->target, read.member);
    cdr_text_add(printer->text, "%s%.*s", weak ? "weak " : "", (int)name.length, name.text);
    if (name.length == 0)
        cdr_text_add(printer->text, "#%u", read.member);
    cdr_text_add(printer->text, " %u", read.id);
    if (weak)
        cdr_text_add(printer->text, ":%u", read.generation);
}

/* Takes what comes before a reference's numbers. */
static cadre_status kind_parse_member(cdr_scanner *scanner, const cadre_type *type,
    uint64_t *member)
{
    const cdr_type_kind *const kind = cdr_kind_of(type);
    const bool begun = !kind->weak || cdr_scan_keyword(scanner, "weak");
    if (begun && kind->family && cdr_scan_mark(scanner, '#'))
        return cdr_scan_integer(scanner, 0, UINT32_MAX, member);
    const cdr_name word = begun ? cdr_scan_word(scanner) : (cdr_name){"", 0};
    *member = cdr_names_position(type->target, word);
    if (*member != CDR_NONE)
        return CADRE_OK;
    char wanted[2 * CADRE_MAX_NAME + 80];
    cdr_text text = {wanted, sizeof wanted, 0};
    cdr_text_add(&text, "null or '%s%s %s'", kind->weak ? "weak " : "",
        kind->family ? "MEMBER" : type->target, kind->weak ? "ID:GENERATION" : "SLOT");
    if (kind->family)
        cdr_text_add(&text, " with one of %.120s%s", type->target,
            strlen(type->target) > 120 ? "..." : "");
    return CDR_SCAN_EXPECTED(scanner, wanted);
}

static cadre_status kind_parse_reference(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    const bool weak = cdr_kind_of(type)->weak;
    /* An archetype may be named `null`, but is followed by a number. */
    cdr_scanner ahead = *scanner;
    if (cdr_scan_keyword(&ahead, "null") && cdr_digit_value(cdr_scan_peek(&ahead)) >= 10) {
        *scanner = ahead;
        return CADRE_OK;
    }
    uint64_t member, id, generation = 0;
    CDR_TRY(kind_parse_member(scanner, type, &member));
    CDR_TRY(cdr_scan_integer(scanner, 0, UINT32_MAX, &id));
    if (weak && !cdr_scan_mark(scanner, ':'))
        return CDR_SCAN_EXPECTED(scanner, "':' and a generation");
    if (weak)
        CDR_TRY(cdr_scan_integer(scanner, 0, UINT32_MAX, &generation));
    cdr_reference_write(cdr_kind_of(type), value,
        (cadre_family_weak){(uint32_t)id, (uint32_t)generation, (uint32_t)member});
    return CADRE_OK;
}

static cadre_status kind_check_portable(const cadre_type *type, cadre_error *error)
{
    if (cdr_type_is_hooked(type) && !type->save)
        return CDR_FAIL(error, CADRE_ERROR_HOOK,
            "the type %s has no text: it has hooks, but not save and load", type->name);
    return CADRE_OK;
}

static bool kind_write_hex(void *text, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        cdr_text_add(text, "%02X", ((const unsigned char *)bytes)[i]);
    return true;
}

static void kind_print_opaque(cdr_printer *printer, const cadre_type *type, const void *value)
{
    cdr_text_add(printer->text, "<%s%s", type->name, printer->exact ? ": " : "");
    if (printer->exact && !type->save) {
        printer->status = kind_check_portable(type, printer->error);
        (void)kind_write_hex(printer->text, value, type->size);
    } else if (printer->exact &&
               !type->save(value, &(cadre_writer){kind_write_hex, printer->text})) {
        printer->status =
            CDR_FAIL(printer->error, CADRE_ERROR_HOOK, "the save hook of %s failed", type->name);
    }
    cdr_text_add(printer->text, ">");
}

/* Takes bytes from an even number of hexadecimal digits. */
static size_t kind_read_hex(void *context, void *bytes, size_t size)
{
    cdr_name *const rest = context;
    size_t given = 0;
    for (; given < size && rest->length != 0; rest->text += 2, rest->length -= 2)
        ((unsigned char *)bytes)[given++] =
            (unsigned char)(cdr_digit_value(rest->text[0]) << 4 | cdr_digit_value(rest->text[1]));
    return given;
}

static cadre_status kind_parse_opaque(cdr_scanner *scanner, const cadre_type *type, void *value)
{
    CDR_TRY(kind_check_portable(type, scanner->error));
    if (!cdr_scan_mark(scanner, '<') || !cdr_scan_keyword(scanner, type->name) ||
        !cdr_scan_mark(scanner, ':')) {
        char wanted[CADRE_MAX_NAME + 16];
        (void)snprintf(wanted, sizeof wanted, "'<%s: HEX>'", type->name);
        return CDR_SCAN_EXPECTED(scanner, wanted);
    }
    (void)cdr_scan_peek(scanner);
    cdr_name rest = {scanner->at, strspn(scanner->at, "0123456789ABCDEFabcdef")};
    if (rest.length % 2 != 0)
        return CDR_SCAN_EXPECTED(scanner, "pairs of hexadecimal digits");
    scanner->at += rest.length;
    if (!cdr_scan_mark(scanner, '>'))
        return CDR_SCAN_EXPECTED(scanner, "'>'");

    scanner->token = rest.text;
    const unsigned long long size = rest.length / 2;
    if (!type->load && size != type->size)
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_SYNTAX,
            "expected the %u bytes of %s, but found %llu", type->size, type->name, size);
    if (!type->load) {
        (void)kind_read_hex(&rest, value, type->size);
    } else if (!type->load(value, &(cadre_reader){kind_read_hex, &rest})) {
        memset(value, 0, type->size); /* it owns nothing, but may hold what the hook has freed */
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_HOOK, "the load hook of %s refused these bytes",
            type->name);
    }
    if (rest.length != 0)
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_HOOK,
            "the load hook of %s left %llu of these %llu bytes unread", type->name,
            (unsigned long long)rest.length / 2, size);
    return CADRE_OK;
}

#define KIND_BIT(kind) (1U << CADRE_TYPE_##kind)

/* clang-format off */
const cdr_type_kind cdr_type_kinds[] = {
    [CADRE_TYPE_STRUCT] = {.name = "struct", .has_fields = true, .named = true, .hooks = true},
    [CADRE_TYPE_BOOL] = {.name = "bool", .size = 1, .number = CDR_NUMBER_UNSIGNED,
        .print = kind_print_bool, .parse = kind_parse_bool},
    [CADRE_TYPE_CHAR] = {.name = "char", .size = 1, .number = CDR_NUMBER_UNSIGNED,
        .print = kind_print_char, .parse = kind_parse_char},
    [CADRE_TYPE_INT] = {.name = "int", .sizes = 1 | 2 | 4 | 8, .number = CDR_NUMBER_SIGNED,
        .widens_to = KIND_BIT(INT) | KIND_BIT(FLOAT), .has_size = true,
        .print = kind_print_int, .parse = kind_parse_integer},
    [CADRE_TYPE_UINT] = {.name = "uint", .sizes = 1 | 2 | 4 | 8, .number = CDR_NUMBER_UNSIGNED,
        .widens_to = KIND_BIT(UINT) | KIND_BIT(INT) | KIND_BIT(FLOAT), .has_size = true,
        .print = kind_print_uint, .parse = kind_parse_integer},
    [CADRE_TYPE_FLOAT] = {.name = "float", .sizes = 4 | 8, .number = CDR_NUMBER_FLOAT,
        .widens_to = KIND_BIT(FLOAT), .has_size = true,
        .print = kind_print_float, .parse = kind_parse_float},
    [CADRE_TYPE_ENUM] = {.name = "enum", .sizes = 1 | 2 | 4 | 8, .number = CDR_NUMBER_UNSIGNED,
        .has_size = true, .has_enumerators = true, .named = true,
        .print = kind_print_enum, .parse = kind_parse_enum},
    [CADRE_TYPE_REFERENCE] = {.name = "reference", .size = sizeof(uint32_t),
        .alignment = _Alignof(uint32_t), .has_target = true, .strong = true,
        .print = kind_print_reference, .parse = kind_parse_reference},
    [CADRE_TYPE_WEAK] = {.name = "weak", .size = sizeof(cadre_weak),
        .alignment = _Alignof(cadre_weak), .has_target = true, .weak = true,
        .print = kind_print_reference, .parse = kind_parse_reference},
    [CADRE_TYPE_FAMILY_REFERENCE] = {.name = "family_reference", .size = sizeof(cadre_family_ref),
        .alignment = _Alignof(cadre_family_ref), .has_target = true, .strong = true, .family = true,
        .print = kind_print_reference, .parse = kind_parse_reference},
    [CADRE_TYPE_FAMILY_WEAK] = {.name = "family_weak", .size = sizeof(cadre_family_weak),
        .alignment = _Alignof(cadre_family_weak), .has_target = true, .weak = true, .family = true,
        .print = kind_print_reference, .parse = kind_parse_reference},
    [CADRE_TYPE_STRING] = {.name = "string", .size = sizeof(cadre_string),
        .alignment = _Alignof(cadre_string), .heap = true,
        .print = kind_print_string, .parse = kind_parse_string},
    [CADRE_TYPE_LIST] = {.name = "list", .size = sizeof(cadre_list),
        .alignment = _Alignof(cadre_list), .has_element = true, .named = true, .heap = true},
    [CADRE_TYPE_OPAQUE] = {.name = "opaque", .has_size = true, .named = true, .hooks = true,
        .opaque = true,
        .print = kind_print_opaque, .parse = kind_parse_opaque},
    [CADRE_TYPE_PREFAB] = {.name = "prefab", .size = sizeof(cadre_prefab),
        .print = kind_print_prefab, .parse = kind_parse_prefab},
};
/* clang-format on */

const cdr_type_kind *cdr_kind_find(uint32_t kind)
{
    const bool listed = kind < sizeof cdr_type_kinds / sizeof *cdr_type_kinds;
    return listed && cdr_type_kinds[kind].name ? &cdr_type_kinds[kind] : NULL;
}

const char *cadre_type_kind_name(cadre_type_kind kind)
{
    const cdr_type_kind *const row = cdr_kind_find((uint32_t)kind);
    return row ? row->name : NULL;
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

static const cadre_type builtin_digit = BUILTIN(int64_t, CADRE_TYPE_INT);
static const cadre_field builtin_digits = {
    "digits", &builtin_digit, .count = sizeof(cadre_sum) / sizeof(int64_t)};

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
    BUILTIN(cadre_prefab, CADRE_TYPE_PREFAB),
    {"cadre_sum", CADRE_TYPE_STRUCT, sizeof(cadre_sum), _Alignof(cadre_sum), &builtin_digits,
        .field_count = 1},
};

const cadre_type *cadre_builtin_type(const char *name)
{
    for (size_t i = 0; name && i < sizeof builtin_types / sizeof *builtin_types; i++) {
        if (strcmp(builtin_types[i].name, name) == 0)
            return &builtin_types[i];
    }
    return NULL;
}
