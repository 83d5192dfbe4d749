/* Random values of random types: parsing what was printed gives the same bits, and a damaged text
 * is taken or refused without harm. */
#include "check.h"

#include <cadre/value.h>

#define MAX_TYPES 400
#define MAX_FIELDS 4

typedef struct maker {
    rng random;
    uint32_t count;
    cadre_type types[MAX_TYPES];
    cadre_field fields[MAX_TYPES][MAX_FIELDS];
} maker;

static uint32_t length_of(const cadre_field *field)
{
    return field->count ? field->count : 1;
}

static uint32_t round_up(uint32_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static const cadre_type *make_type(maker *make, uint32_t depth)
{
    static const char *const builtins[] = {"bool", "char", "char", "int8_t", "int16_t", "int32_t",
        "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "float", "float", "double",
        "double", "cadre_string"};
    static const char *const names[] = {"null", "weak", "nan", "\xC3\xA9_1"};
    static const cadre_enumerator enumerators[] = {{"on foot", 0}, {"2", 1}, {"null", 3},
        {"same", 3}, {"\"},\n\xFF", 127}, {"wide", 256}, {"-", -1}};
    rng *const random = &make->random;
    const uint32_t choice = depth == 0 ? rng_below(random, 8) : rng_below(random, 20);
    if (choice < 4)
        return cadre_builtin_type(builtins[rng_below(random, LENGTH(builtins))]);
    CHECK(make->count < MAX_TYPES);
    cadre_field *const fields = make->fields[make->count];
    cadre_type *const type = &make->types[make->count++];
    *type = (cadre_type){.name = names[rng_below(random, 4)], .alignment = 1};
    if (choice == 4) {
        type->kind = CADRE_TYPE_ENUM;
        type->size = type->alignment = 1U << rng_below(random, 4);
        type->enumerators = enumerators;
        type->enumerator_count = LENGTH(enumerators) - rng_below(random, 2);
    } else if (choice == 5 || choice == 6) {
        type->kind = choice == 5 ? CADRE_TYPE_REFERENCE : CADRE_TYPE_WEAK;
        type->size = choice == 5 ? 4 : 8;
        type->alignment = 4;
        type->target = names[rng_below(random, 4)];
    } else if (choice == 7) {
        type->kind = CADRE_TYPE_OPAQUE;
        type->size = 1 + rng_below(random, 9);
    } else if (choice < 12) {
        type->kind = CADRE_TYPE_LIST;
        type->size = sizeof(cadre_list);
        type->alignment = _Alignof(cadre_list);
        type->element = make_type(make, depth - 1);
    } else {
        type->fields = fields;
        type->field_count = 1 + rng_below(random, MAX_FIELDS);
        for (uint32_t i = 0; i < type->field_count; i++) {
            const cadre_type *const part = make_type(make, depth - 1);
            const uint32_t count = rng_below(random, 3) == 0 ? rng_below(random, 4) : 0;
            fields[i] = (cadre_field){.name = names[i],
                .type = part,
                .offset = round_up(type->size, part->alignment),
                .count = count};
            type->size = fields[i].offset + part->size * length_of(&fields[i]);
            if (part->alignment > type->alignment)
                type->alignment = part->alignment;
        }
        type->size = round_up(type->size, type->alignment);
    }
    return type;
}

/* Mostly the bytes that make extremes, infinities, NaNs, denormals, names and escapes. */
static void fill_bytes(rng *random, unsigned char *bytes, size_t size)
{
    static const unsigned char edges[] = {
        0, 0, 0, 0, 0xFF, 0xFF, 0x7F, 0x80, 0xF0, 0xF8, 1, 3, '"', '\\'};
    const uint32_t style = rng_below(random, 4);
    for (size_t i = 0; i < size; i++) {
        bytes[i] =
            style == 0 ? (unsigned char)rng_next(random) : edges[rng_below(random, LENGTH(edges))];
        if ((style == 1 && i > 0) || (style == 2 && i + 2 < size))
            bytes[i] = 0;
    }
}

static void fill(rng *random, const cadre_type *type, unsigned char *value)
{
    if (type->kind == CADRE_TYPE_STRUCT) {
        for (const cadre_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            for (uint32_t i = 0; i < length_of(field); i++)
                fill(random, field->type, value + field->offset + i * field->type->size);
        }
    } else if (type->kind == CADRE_TYPE_LIST) {
        for (uint32_t left = rng_below(random, 4); left > 0; left--) {
            unsigned char *const item = calloc(1, type->element->size);
            CHECK(item);
            fill(random, type->element, item);
            CHECK_OK(cadre_list_push(type, value, item));
            free(item);
        }
    } else if (type->kind == CADRE_TYPE_STRING) {
        cadre_string *const string = (void *)value;
        const uint32_t length = rng_below(random, 6);
        CHECK_OK(cadre_string_reserve(string, length, NULL));
        fill_bytes(random, (unsigned char *)string->text, length);
        string->text[string->length = length] = '\0';
    } else if (type->kind == CADRE_TYPE_BOOL) {
        *value = (unsigned char)rng_below(random, 2);
    } else {
        fill_bytes(random, value, type->size);
    }
}

static void check_same(const cadre_type *type, const unsigned char *a, const unsigned char *b,
    uint32_t count)
{
    for (; count > 0; count--, a += type->size, b += type->size) {
        if (type->kind == CADRE_TYPE_STRUCT) {
            for (const cadre_field *field = type->fields; field < type->fields + type->field_count;
                 field++)
                check_same(field->type, a + field->offset, b + field->offset, length_of(field));
        } else if (type->kind == CADRE_TYPE_LIST || type->kind == CADRE_TYPE_STRING) {
            cadre_list first, second;
            memcpy(&first, a, sizeof first);
            memcpy(&second, b, sizeof second);
            CHECK_EQ(first.count, second.count);
            check_same(type->element ? type->element : cadre_builtin_type("char"), first.items,
                second.items, first.count);
        } else {
            CHECK(memcmp(a, b, type->size) == 0);
        }
    }
}

static void round_trip(uint32_t seed, uint32_t outcomes[2])
{
    static maker make;
    make.random = (rng){seed};
    make.count = 0;
    rng *const random = &make.random;
    const cadre_type *const type = make_type(&make, seed % 4);
    unsigned char *const value = calloc(2, type->size);
    CHECK(value);
    unsigned char *const parsed = value + type->size;
    fill(random, type, value);
    fill(random, type, parsed);

    const size_t length = cadre_value_print(type, value, "", NULL, 0, NULL);
    char *const text = malloc(length + 1);
    CHECK(text && length > 0);
    CHECK_EQ(cadre_value_print(type, value, "", text, length + 1, NULL), length);
    test_heap heap = {0};
    const cadre_allocator allocator = test_allocator(&heap);
    cadre_error error;
    if (cadre_value_parse(type, parsed, "", text, &allocator, &error) != CADRE_OK)
        check_failed(__FILE__, __LINE__, "seed %u: %s in %s", seed, error.message, text);
    check_same(type, value, parsed, 1);

    static const char damage[] = "{}[]<>(),:\"\\ -.ex09\xFF"; /* and the zero that cuts it short */
    const uint32_t at = rng_below(random, (uint32_t)length);
    text[at] = damage[rng_below(random, sizeof damage)];
    const bool taken = cadre_value_parse(type, parsed, "", text, &allocator, &error) == CADRE_OK;
    outcomes[taken]++;
    if (!taken) {
        CHECK_CONTAINS(error.message, "column ");
        check_same(type, value, parsed, 1);
    }
    cadre_value_drop(type, value);
    cadre_value_drop(type, parsed);
    CHECK_EQ(heap.blocks, 0);
    free(text);
    free(value);
}

static void printing_and_parsing_agree(void)
{
    uint32_t outcomes[2] = {0, 0};
    for (uint32_t seed = 1; seed <= 20000; seed++)
        round_trip(seed, outcomes);
    CHECK(outcomes[0] > 1000 && outcomes[1] > 1000);
}

int main(void)
{
    RUN(printing_and_parsing_agree);
    return 0;
}
