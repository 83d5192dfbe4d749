/* Dropping and copying values. The walks use descriptions alone, so that they also serve values
 * outside any world. */
#include "types/value.h"

#include "base/error.h"

static bool value_owns(const cadre_type *type)
{
    if (type->drop || type->copy || type->kind == CADRE_TYPE_STRING ||
        type->kind == CADRE_TYPE_LIST)
        return true;
    for (uint32_t i = 0; type->kind == CADRE_TYPE_STRUCT && i < type->field_count; i++) {
        if (value_owns(type->fields[i].type))
            return true;
    }
    return false;
}

#define VALUE_STACK_BYTES 512
#define VALUE_STACK_ALIGNMENT 64

/* A drop hook may write to its value, so it gets a copy of one that is the caller's. */
static CDR_NOINLINE void value_drop_aside(const cadre_type *type, unsigned char *value)
{
    _Alignas(VALUE_STACK_ALIGNMENT) unsigned char room[VALUE_STACK_BYTES];
    if (type->size <= sizeof room && type->alignment <= VALUE_STACK_ALIGNMENT) {
        type->drop(memcpy(room, value, type->size));
        return;
    }
    void *const copy = cdr_allocate(NULL, type->size, type->alignment);
    type->drop(copy ? memcpy(copy, value, type->size) : value);
    cdr_release(NULL, copy, type->size, type->alignment);
}

static void value_drop(const cadre_type *type, unsigned char *values, size_t count, bool aside);

/* `type` owns something. Unless it is the caller's (`aside`), each part is zeroed as it goes, so
 * that a hook which reads the world finds nothing freed. `kept` is NULL or a value that lives on.
 */
static void value_drop_one(const cadre_type *type, unsigned char *value, const unsigned char *kept,
    bool aside)
{
    if (type->drop && aside) {
        value_drop_aside(type, value);
    } else if (type->drop) {
        type->drop(value);
        memset(value, 0, type->size);
    } else if (type->kind == CADRE_TYPE_STRING || type->kind == CADRE_TYPE_LIST) {
        const cadre_list head = cdr_list_head(value);
        if (!head.items || (kept && cdr_list_head(kept).items == head.items))
            return;
        if (!aside)
            memset(value, 0, sizeof head);
        if (type->kind == CADRE_TYPE_LIST && value_owns(type->element))
            value_drop(type->element, head.items, head.count, false);
        cdr_owned_release(head.items);
    } else if (type->kind == CADRE_TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            const cadre_field *const field = &type->fields[i];
            const size_t count = value_owns(field->type) ? cdr_field_length(field) : 0;
            for (size_t j = 0; j < count; j++) {
                const size_t at = field->offset + j * field->type->size;
                value_drop_one(field->type, value + at, kept ? kept + at : NULL, aside);
            }
        }
    }
}

static void value_drop(const cadre_type *type, unsigned char *values, size_t count, bool aside)
{
    for (; count > 0; count--, values += type->size)
        value_drop_one(type, values, NULL, aside);
}

void cdr_value_drop(const cdr_type *type, void *values, size_t count)
{
    if (type && type->owned)
        value_drop(&type->desc, values, count, false);
}

void cdr_value_discard(const cdr_type *type, const void *values, size_t count)
{
    if (type && type->owned && values)
        value_drop(&type->desc, (unsigned char *)values, count, true);
}

void cdr_value_drop_except(const cdr_type *type, void *value, const void *kept)
{
    if (type->owned)
        value_drop_one(&type->desc, value, kept, false);
}

void cdr_value_discard_except(const cdr_type *type, const void *value, const void *kept)
{
    if (type->owned && value != kept)
        value_drop_one(&type->desc, (unsigned char *)value, kept, true);
}

void cadre_value_discard(const cadre_type *type, const void *values, size_t count)
{
    if (type && values && value_owns(type))
        value_drop(type, (unsigned char *)values, count, true);
}

void cadre_value_drop(const cadre_type *type, void *value)
{
    if (!type || !value)
        return;
    if (value_owns(type))
        value_drop(type, value, 1, false);
    memset(value, 0, type->size);
}

/* Each function below fills zeroed memory. When it fails, that memory owns nothing, and no drop
 * hook has seen a value that was never made. */
typedef struct value_copying {
    const cadre_allocator *allocator;
    cadre_error *error;
} value_copying;

static cadre_status value_copy(const value_copying *copying, const cadre_type *type,
    unsigned char *to, const unsigned char *from, size_t count);

static cadre_status value_copy_string(const value_copying *copying, void *to, const void *from)
{
    const cadre_string *const source = from;
    cadre_string *const target = to;
    if (source->length == 0)
        return CADRE_OK;
    if (cadre_string_reserve(target, source->length, copying->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(copying->error, "copying a string");
    memcpy(target->text, source->text, (size_t)source->length + 1);
    target->length = source->length;
    return CADRE_OK;
}

static cadre_status value_copy_list(const value_copying *copying, const cadre_type *type, void *to,
    const void *from)
{
    const cadre_list source = cdr_list_head(from);
    cadre_list target = {0};
    if (source.count == 0)
        return CADRE_OK;
    if (cadre_list_reserve(type, &target, source.count, copying->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(copying->error, "copying a list");
    memset(target.items, 0, (size_t)source.count * type->element->size);
    const cadre_status status =
        value_copy(copying, type->element, target.items, source.items, source.count);
    if (status != CADRE_OK) {
        cdr_owned_release(target.items);
        return status;
    }
    target.count = source.count;
    memcpy(to, &target, sizeof target);
    return CADRE_OK;
}

static cadre_status value_copy_fields(const value_copying *copying, const cadre_type *type,
    unsigned char *to, const unsigned char *from)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *field = &type->fields[i];
        const cadre_status status = value_copy(copying, field->type, to + field->offset,
            from + field->offset, cdr_field_length(field));
        if (status == CADRE_OK)
            continue;
        while (field != type->fields) {
            field--;
            if (value_owns(field->type))
                value_drop(field->type, to + field->offset, cdr_field_length(field), false);
        }
        return status;
    }
    return CADRE_OK;
}

static cadre_status value_copy_one(const value_copying *copying, const cadre_type *type,
    unsigned char *to, const unsigned char *from)
{
    if (type->copy && !type->copy(to, from))
        return CDR_FAIL(copying->error, CADRE_ERROR_HOOK, "the copy hook of type '%s' failed",
            type->name);
    if (type->copy)
        return CADRE_OK;
    if (type->drop)
        return CDR_FAIL(copying->error, CADRE_ERROR_HOOK,
            "type '%s' cannot be copied: it has a drop hook but no copy hook", type->name);
    if (type->kind == CADRE_TYPE_STRING)
        return value_copy_string(copying, to, from);
    if (type->kind == CADRE_TYPE_LIST)
        return value_copy_list(copying, type, to, from);
    return value_copy_fields(copying, type, to, from);
}

static cadre_status value_copy(const value_copying *copying, const cadre_type *type,
    unsigned char *to, const unsigned char *from, size_t count)
{
    if (!value_owns(type)) {
        memcpy(to, from, count * type->size);
        return CADRE_OK;
    }
    for (size_t i = 0; i < count; i++) {
        const cadre_status status =
            value_copy_one(copying, type, to + i * type->size, from + i * type->size);
        if (status != CADRE_OK) {
            value_drop(type, to, i, false);
            return status;
        }
    }
    return CADRE_OK;
}

static cadre_status value_copy_whole(const value_copying *copying, const cadre_type *type, void *to,
    const void *from)
{
    const cadre_status status = value_copy(copying, type, memset(to, 0, type->size), from, 1);
    if (status != CADRE_OK)
        memset(to, 0, type->size);
    return status;
}

cadre_status cdr_value_copy(const cdr_type *type, void *to, const void *from,
    const cadre_allocator *allocator, cadre_error *error)
{
    if (!type->owned) {
        cdr_move(to, from, type->desc.size);
        return CADRE_OK;
    }
    const value_copying copying = {allocator, error};
    return value_copy_whole(&copying, &type->desc, to, from);
}

cadre_status cadre_value_copy(const cadre_type *type, void *to, const void *from)
{
    if (!type || !to || !from || to == from)
        return CADRE_ERROR_ARGUMENT;
    const value_copying copying = {NULL, NULL};
    return value_copy_whole(&copying, type, to, from);
}
