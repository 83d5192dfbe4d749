/* Whether a user's description of a type is well formed. */
#include "base/error.h"
#include "base/names.h"
#include "types/type.h"

#define TYPE_MAX_ALIGNMENT 4096U

#define TYPE_REFUSE(error, type, ...)                       \
    (cdr_error_set(error, CADRE_ERROR_SCHEMA, __VA_ARGS__), \
        cdr_error_prefix(error, "type '%s' ", (type)->name), CADRE_ERROR_SCHEMA)

static uint64_t type_field_end(const cadre_field *field)
{
    return field->offset + (uint64_t)field->type->size * cdr_field_length(field);
}

/* Whether aligning `end` to something from `least` to `most` gives `offset`. */
static bool type_is_padding(uint64_t end, uint64_t offset, uint32_t least, uint32_t most)
{
    for (uint64_t alignment = least; alignment <= most; alignment *= 2) {
        if (((end + alignment - 1) & ~(alignment - 1)) == offset)
            return true;
    }
    return end == offset;
}

/* Each byte of a struct must be a field's, or padding that an alignment explains: a member that the
 * description left out would be neither hashed nor saved. */
static cadre_status type_validate_coverage(const cadre_type *type, cadre_error *error)
{
    uint32_t natural = 1;
    uint64_t last_end = 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        natural = CDR_MAX(natural, type->fields[i].type->alignment);
        last_end = CDR_MAX(last_end, type_field_end(&type->fields[i]));
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        uint64_t previous_end = 0;
        for (uint32_t j = 0; j < type->field_count; j++) {
            const cadre_field *const other = &type->fields[j];
            if (j == i || other->offset > field->offset)
                continue;
            if (type_field_end(other) > field->offset)
                return TYPE_REFUSE(error, type, "has fields '%s' and '%s' that overlap",
                    other->name, field->name);
            previous_end = CDR_MAX(previous_end, type_field_end(other));
        }
        /* Only a struct that is more aligned than its fields' types can hide an alignas. */
        const uint32_t least = CDR_MIN(field->type->alignment, type->alignment);
        const uint32_t most = type->alignment > natural ? type->alignment : least;
        if (!type_is_padding(previous_end, field->offset, least, most))
            return TYPE_REFUSE(error, type, "leaves out a field: %u bytes before '%s' have none",
                (unsigned)(field->offset - previous_end), field->name);
    }
    if (!type_is_padding(last_end, type->size, type->alignment, type->alignment))
        return TYPE_REFUSE(error, type, "leaves out a field: its last %u bytes have none",
            (unsigned)(type->size - last_end));
    return CADRE_OK;
}

static cadre_status type_validate_at(const cadre_type *type, uint32_t depth, cadre_error *error);

static cadre_status type_validate_fields(const cadre_type *type, uint32_t depth, cadre_error *error)
{
    if (!type->fields || type->field_count == 0)
        return TYPE_REFUSE(error, type, "is a struct with no fields");
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        if (!cdr_is_identifier(field->name))
            return TYPE_REFUSE(error, type,
                "has a field whose name, '%s', is not an identifier of at most %d bytes",
                field->name ? field->name : "", CADRE_MAX_NAME);
        for (uint32_t j = 0; j < i; j++) {
            if (strcmp(type->fields[j].name, field->name) == 0)
                return TYPE_REFUSE(error, type, "has two fields named '%s'", field->name);
        }
        if (!field->type)
            return TYPE_REFUSE(error, type, "has no type for its field '%s'", field->name);
        CDR_TRY(type_validate_at(field->type, depth + 1, error));
        if ((uint32_t)field->on_delete > CADRE_CASCADE)
            return TYPE_REFUSE(error, type, "has an unknown rule on its field '%s'", field->name);
        if (type_field_end(field) > type->size)
            return TYPE_REFUSE(error, type, "ends before its field '%s' does", field->name);
    }
    return type_validate_coverage(type, error);
}

static cadre_status type_validate_enumerators(const cadre_type *type, cadre_error *error)
{
    if (type->enumerator_count > 0 && !type->enumerators)
        return TYPE_REFUSE(error, type, "counts enumerators but has none");
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const char *const name = type->enumerators[i].name;
        if (!name || !name[0])
            return TYPE_REFUSE(error, type, "has an enumerator with no name");
        for (uint32_t j = 0; j < i; j++) {
            if (strcmp(type->enumerators[j].name, name) == 0)
                return TYPE_REFUSE(error, type, "has two enumerators named '%s'", name);
        }
    }
    return CADRE_OK;
}

static cadre_status type_validate_hooks(const cadre_type *type, cadre_error *error)
{
    if ((type->drop || type->copy) && !cdr_kind_of(type)->hooks)
        return TYPE_REFUSE(error, type, "has a drop or copy hook, but is no struct or opaque type");
    if ((type->trace || type->save || type->load) && !cdr_kind_of(type)->opaque)
        return TYPE_REFUSE(error, type, "has a trace, save or load hook, but is not opaque");
    if (!type->save != !type->load)
        return TYPE_REFUSE(error, type, "has only one of the hooks save and load");
    const char *rest = type->target;
    cdr_name target;
    if (type->trace && !cdr_names_next(&rest, &target))
        return TYPE_REFUSE(error, type, "has a trace hook, but names no target archetype");
    return CADRE_OK;
}

cadre_status cdr_members_validate(const cadre_type *desc, cadre_error *error)
{
    cdr_name members[CADRE_MAX_MEMBERS];
    uint32_t count = 0;
    cdr_name member;
    for (const char *rest = desc->target; cdr_names_next(&rest, &member);
         members[count++] = member) {
        if (count == CADRE_MAX_MEMBERS)
            return CDR_FAIL(error, CADRE_ERROR_LIMIT, "type '%.200s' has more than %d members",
                desc->name, CADRE_MAX_MEMBERS);
        char name[CADRE_MAX_NAME + 2] = {0};
        if (!cdr_is_identifier(memcpy(name, member.text,
                CDR_MIN(member.length, CADRE_MAX_NAME + 1))))
            return TYPE_REFUSE(error, desc,
                "has a member whose name, '%s', is not an identifier of at most %d bytes", name,
                CADRE_MAX_NAME);
        for (uint32_t i = 0; i < count; i++) {
            if (members[i].length == member.length &&
                memcmp(members[i].text, member.text, member.length) == 0)
                return TYPE_REFUSE(error, desc, "has the member '%s' twice", name);
        }
    }
    return count != 0 ? CADRE_OK
                      : TYPE_REFUSE(error, desc, "is a family reference, but names no member");
}

static cadre_status type_validate_at(const cadre_type *type, uint32_t depth, cadre_error *error)
{
    if (!cdr_is_identifier(type->name))
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
            "the name of type '%s' is not an identifier of at most %d bytes",
            type->name ? type->name : "", CADRE_MAX_NAME);
    if (depth > CADRE_MAX_DEPTH)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT,
            "type '%s' contains itself, or is nested more than %d levels deep", type->name,
            CADRE_MAX_DEPTH);
    const uint32_t alignment = type->alignment;
    if (alignment == 0 || (alignment & (alignment - 1)) != 0 || alignment > TYPE_MAX_ALIGNMENT)
        return TYPE_REFUSE(error, type, "has alignment %u, which is no power of two up to %u",
            alignment, TYPE_MAX_ALIGNMENT);
    const cdr_type_kind *const kind = cdr_kind_find((uint32_t)type->kind);
    if (!kind || type->size == 0 || type->size % alignment != 0 ||
        !cdr_kind_allows_size(kind, type->size) || alignment < kind->alignment)
        return TYPE_REFUSE(error, type, "has size %u and alignment %u, which do not suit its kind",
            type->size, alignment);
    CDR_TRY(type_validate_hooks(type, error));
    if (kind->family)
        return cdr_members_validate(type, error);
    if (kind->has_target && !cdr_is_identifier(type->target))
        return TYPE_REFUSE(error, type, "is a reference, but names no target archetype");
    if (kind->has_element && !type->element)
        return TYPE_REFUSE(error, type, "is a list with no element type");
    if (kind->has_element)
        return type_validate_at(type->element, depth + 1, error);
    if (kind->has_enumerators)
        return type_validate_enumerators(type, error);
    return kind->has_fields ? type_validate_fields(type, depth, error) : CADRE_OK;
}

cadre_status cdr_type_validate(const cadre_type *desc, cadre_error *error)
{
    if (!desc)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the type is null");
    return type_validate_at(desc, 1, error);
}
