/* Copying types into a schema, and working out what follows from each. */
#include "types/type.h"

#include "base/error.h"

#include <cadre/direct.h>

#define TYPE_NO_MEMORY(error) CDR_NO_MEMORY(error, "copying a type")

uint64_t cdr_name_fingerprint(const char *name)
{
    char padded[CADRE_MAX_NAME + 9] = {0};
    const size_t length = strlen(name);
    memcpy(padded, name, CDR_MIN(length, CADRE_MAX_NAME + 1));
    return cadre_impl_hash_name(padded, length);
}

cdr_type *cdr_type_find(const cdr_type_set *set, const char *name)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (strcmp(set->items[i]->desc.name, name) == 0)
            return set->items[i];
    }
    return NULL;
}

static void type_include(cdr_type *type, const cdr_type *part)
{
    type->depth = CDR_MAX(type->depth, part->depth + 1);
    type->owned |= part->owned;
    type->references |= part->references;
    type->packed &= part->packed;
    type->bare &= part->bare;
    type->copyable &= part->copyable;
    type->saveable &= part->saveable;
}

static void type_include_fields(cdr_type *type)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < type->desc.field_count; i++) {
        const cadre_field *const field = &type->desc.fields[i];
        const cdr_type *const part = cdr_type_of(field->type);
        type_include(type, part);
        type->packed &= field->offset == end;
        end = field->offset + part->desc.size * cdr_field_length(field);
        type->fingerprint = cadre_impl_hash_field(type->fingerprint,
            cdr_name_fingerprint(field->name), part->fingerprint, field->offset, field->count);
    }
    type->packed &= end == type->desc.size;
}

static uint64_t type_identity(const cadre_type *desc)
{
    switch (desc->kind) {
    case CADRE_TYPE_STRUCT:
    case CADRE_TYPE_ENUM:
    case CADRE_TYPE_LIST:
    case CADRE_TYPE_OPAQUE:
        return cdr_name_fingerprint(desc->name);
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_WEAK:
        return cdr_name_fingerprint(desc->target);
    default:
        return 0;
    }
}

static void type_derive(cdr_type *type)
{
    const cadre_type *const desc = &type->desc;
    const bool heap = desc->kind == CADRE_TYPE_STRING || desc->kind == CADRE_TYPE_LIST;
    const bool hooked =
        desc->kind == CADRE_TYPE_OPAQUE && (desc->drop || desc->copy || desc->trace || desc->save);
    type->fingerprint = cadre_impl_hash_type(type_identity(desc), (uint32_t)desc->kind, desc->size);
    type->depth = 1;
    type->owned = heap || desc->drop || desc->copy;
    type->references = desc->kind == CADRE_TYPE_REFERENCE || desc->trace;
    type->packed = !heap && !hooked;
    type->bare = !type->owned && !type->references && !hooked;
    type->copyable = true;
    type->saveable = !hooked || desc->save;
    if (desc->kind == CADRE_TYPE_STRUCT) {
        type_include_fields(type);
    } else if (desc->kind == CADRE_TYPE_LIST) {
        const cdr_type *const element = cdr_type_of(desc->element);
        type_include(type, element);
        type->fingerprint = cadre_impl_mix(type->fingerprint, element->fingerprint);
    }
    if (desc->drop || desc->copy)
        type->copyable = desc->copy != NULL;
}

static cadre_status type_add(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error);

static cadre_status type_keep_fields(cdr_type_set *set, cdr_arena *arena, cadre_type *desc,
    cadre_error *error)
{
    cadre_field *const fields = CDR_ARENA_NEW(arena, cadre_field, desc->field_count);
    if (!fields)
        return TYPE_NO_MEMORY(error);
    for (uint32_t i = 0; i < desc->field_count; i++) {
        cadre_field *const field = &fields[i];
        const cdr_type *part;
        *field = desc->fields[i];
        if (!cdr_arena_keep(arena, &field->name) || !cdr_arena_keep(arena, &field->alias))
            return TYPE_NO_MEMORY(error);
        CDR_TRY(type_add(set, arena, field->type, &part, error));
        field->type = &part->desc;
        if (field->on_delete != CADRE_INHERIT && !part->references)
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "%s.%s has an on_delete rule, but holds no reference", desc->name, field->name);
        const uint32_t alignment = part->desc.alignment;
        if (!part->bare && (field->offset % alignment != 0 || desc->alignment < alignment))
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "%s.%s is misaligned, but holds a reference, owns memory or has hooks", desc->name,
                field->name);
    }
    desc->fields = fields;
    return CADRE_OK;
}

static bool type_keep_enumerators(cdr_arena *arena, cadre_type *desc)
{
    cadre_enumerator *const kept = CDR_ARENA_NEW(arena, cadre_enumerator, desc->enumerator_count);
    if (!kept)
        return false;
    for (uint32_t i = 0; i < desc->enumerator_count; i++) {
        kept[i] = desc->enumerators[i];
        if (!cdr_arena_keep(arena, &kept[i].name))
            return false;
    }
    desc->enumerators = kept;
    return true;
}

/* Makes a description independent of the user's memory. */
static cadre_status type_keep(cdr_type_set *set, cdr_arena *arena, cadre_type *desc,
    cadre_error *error)
{
    if (desc->kind != CADRE_TYPE_STRUCT)
        desc->field_count = 0;
    if (desc->kind != CADRE_TYPE_ENUM)
        desc->enumerator_count = 0;
    if (!cdr_arena_keep(arena, &desc->name) || !cdr_arena_keep(arena, &desc->target) ||
        !cdr_arena_keep(arena, &desc->alias) || !type_keep_enumerators(arena, desc))
        return TYPE_NO_MEMORY(error);
    const cdr_type *element = NULL;
    if (desc->kind == CADRE_TYPE_LIST)
        CDR_TRY(type_add(set, arena, desc->element, &element, error));
    desc->element = element ? &element->desc : NULL;
    return type_keep_fields(set, arena, desc, error);
}

static cadre_status type_add(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error)
{
    *type = cdr_type_find(set, desc->name);
    if (*type)
        return cdr_type_check_declaration(*type, desc, error);
    cdr_type *const fresh = CDR_ARENA_NEW(arena, cdr_type, 1);
    if (!fresh)
        return TYPE_NO_MEMORY(error);
    fresh->desc = *desc;
    CDR_TRY(type_keep(set, arena, &fresh->desc, error));
    if (cdr_type_find(set, desc->name))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "type '%s' contains another of its name",
            desc->name);
    type_derive(fresh);
    if (!CDR_PUSH(arena->allocator, set, fresh))
        return TYPE_NO_MEMORY(error);
    *type = fresh;
    return CADRE_OK;
}

cadre_status cdr_type_intern(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error)
{
    CDR_TRY(cdr_type_validate(desc, error));
    return type_add(set, arena, desc, type, error);
}

cadre_status cdr_type_intern_alone(cdr_arena *arena, const cadre_type *desc, const cdr_type **type,
    cadre_error *error)
{
    cdr_type_set own = {0};
    const cadre_status status = cdr_type_intern(&own, arena, desc, type, error);
    CDR_ARRAY_FREE(arena->allocator, &own);
    return status;
}
