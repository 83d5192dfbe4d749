/* Values as what they mean, without padding or addresses: flattening and comparing them. */
#include "base/hasher.h"
#include "types/value.h"

static bool flatten_many(const cdr_type *type, const unsigned char *values, size_t count,
    const cadre_writer *writer)
{
    if (type->packed)
        return count == 0 || writer->write(writer->context, values, count * type->desc.size);
    for (size_t i = 0; i < count; i++) {
        if (!cdr_value_flatten(type, values + i * type->desc.size, writer))
            return false;
    }
    return true;
}

bool cdr_value_flatten(const cdr_type *type, const void *value, const cadre_writer *writer)
{
    const cadre_type *const desc = &type->desc;
    if (type->packed)
        return writer->write(writer->context, value, desc->size);
    if (desc->kind == CADRE_TYPE_OPAQUE)
        return !desc->save || desc->save(value, writer);
    if (desc->kind != CADRE_TYPE_STRUCT) {
        const cadre_list head = cdr_list_head(value);
        if (!writer->write(writer->context, &head.count, sizeof head.count))
            return false;
        if (desc->kind == CADRE_TYPE_LIST)
            return flatten_many(cdr_type_of(desc->element), head.items, head.count, writer);
        return head.count == 0 || writer->write(writer->context, head.items, head.count);
    }
    for (uint32_t i = 0; i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        if (!flatten_many(cdr_type_of(field->type), (const unsigned char *)value + field->offset,
                cdr_field_length(field), writer))
            return false;
    }
    return true;
}

static bool equal_many(const cdr_type *type, const unsigned char *a, const unsigned char *b,
    size_t count)
{
    const size_t size = type->desc.size;
    if (type->packed)
        return count == 0 || memcmp(a, b, count * size) == 0;
    for (size_t i = 0; i < count; i++) {
        if (!cdr_value_equal(type, a + i * size, b + i * size))
            return false;
    }
    return true;
}

/* Comparing hashes of the saved form needs no memory, and so cannot fail. */
static uint64_t equal_saved_hash(const cadre_type *type, const void *value)
{
    cdr_hasher hasher = {0};
    const cadre_writer writer = cdr_hasher_writer(&hasher);
    cdr_hasher_add_number(&hasher, type->save(value, &writer));
    return cdr_hasher_result(&hasher);
}

bool cdr_value_equal(const cdr_type *type, const void *a, const void *b)
{
    const cadre_type *const desc = &type->desc;
    if (type->packed)
        return memcmp(a, b, desc->size) == 0;
    if (desc->kind == CADRE_TYPE_OPAQUE)
        return !desc->save || equal_saved_hash(desc, a) == equal_saved_hash(desc, b);
    if (desc->kind != CADRE_TYPE_STRUCT) {
        const cadre_list first = cdr_list_head(a);
        const cadre_list second = cdr_list_head(b);
        if (first.count != second.count)
            return false;
        if (desc->kind == CADRE_TYPE_LIST)
            return equal_many(cdr_type_of(desc->element), first.items, second.items, first.count);
        return first.count == 0 || memcmp(first.items, second.items, first.count) == 0;
    }
    for (uint32_t i = 0; i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        if (!equal_many(cdr_type_of(field->type), (const unsigned char *)a + field->offset,
                (const unsigned char *)b + field->offset, cdr_field_length(field)))
            return false;
    }
    return true;
}

/* An enum is signed if one of its enumerators is negative. */
static bool integer_is_signed(const cadre_type *type)
{
    for (uint32_t i = 0; type->kind == CADRE_TYPE_ENUM && i < type->enumerator_count; i++) {
        if (type->enumerators[i].value < 0)
            return true;
    }
    return type->kind == CADRE_TYPE_INT;
}

int64_t cdr_value_integer(const cadre_type *type, const void *value)
{
    uint64_t bits = 0;
    memcpy(&bits, value, CDR_MIN(type->size, sizeof bits));
    if (type->size < sizeof bits && integer_is_signed(type)) {
        const uint64_t sign = UINT64_C(1) << (type->size * 8 - 1);
        bits = (bits ^ sign) - sign;
    }
    return (int64_t)bits;
}
