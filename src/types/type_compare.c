/* Whether a description has the layout of a type that a schema knows. */
#include "base/error.h"
#include "types/type.h"

#define TYPE_DIFFERS(error, known, ...)                                                \
    (cdr_error_set(error, CADRE_ERROR_LAYOUT, __VA_ARGS__),                            \
        cdr_error_prefix(error, "type '%s' has another layout here: ", (known)->name), \
        CADRE_ERROR_LAYOUT)

static bool type_same_text(const char *known, const char *given)
{
    return known && given ? strcmp(known, given) == 0 : known == given;
}

/* Scalars and references are known by what they are, so that `int` is `int32_t`. */
static bool type_is_known_by_name(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_STRUCT || type->kind == CADRE_TYPE_ENUM ||
           type->kind == CADRE_TYPE_LIST || type->kind == CADRE_TYPE_OPAQUE;
}

static bool type_same_hooks(const cadre_type *known, const cadre_type *given)
{
    return !known->drop == !given->drop && !known->copy == !given->copy &&
           !known->trace == !given->trace && !known->save == !given->save;
}

static bool type_same_enumerators(const cadre_type *known, const cadre_type *given)
{
    if (known->enumerator_count != given->enumerator_count)
        return false;
    for (uint32_t i = 0; i < known->enumerator_count; i++) {
        if (!given->enumerators || known->enumerators[i].value != given->enumerators[i].value ||
            !type_same_text(known->enumerators[i].name, given->enumerators[i].name))
            return false;
    }
    return true;
}

static cadre_status type_compare(const cadre_type *known, const cadre_type *given, bool declaration,
    cadre_error *error);

static cadre_status type_compare_fields(const cadre_type *known, const cadre_type *given,
    bool declaration, cadre_error *error)
{
    if (known->field_count != given->field_count || !given->fields)
        return TYPE_DIFFERS(error, known, "%u fields, not %u", given->field_count,
            known->field_count);
    for (uint32_t i = 0; i < known->field_count; i++) {
        const cadre_field *const field = &known->fields[i];
        const cadre_field *const other = &given->fields[i];
        if (!type_same_text(field->name, other->name))
            return TYPE_DIFFERS(error, known, "field '%s' in place of '%s'",
                other->name ? other->name : "", field->name);
        if (field->offset != other->offset || field->count != other->count)
            return TYPE_DIFFERS(error, known, "field '%s' has another offset or length",
                field->name);
        if (declaration && field->on_delete != other->on_delete)
            return TYPE_DIFFERS(error, known, "field '%s' has another rule", field->name);
        if (type_compare(field->type, other->type, declaration, error) != CADRE_OK) {
            cdr_error_append(error, ", in %s.%s", known->name, field->name);
            return CADRE_ERROR_LAYOUT;
        }
    }
    return CADRE_OK;
}

static cadre_status type_compare(const cadre_type *known, const cadre_type *given, bool declaration,
    cadre_error *error)
{
    if (known == given)
        return CADRE_OK;
    if (!given || !given->name)
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "no type stands in place of '%s'", known->name);
    const bool refers = known->kind == CADRE_TYPE_REFERENCE || known->kind == CADRE_TYPE_WEAK;
    const bool shape = known->kind == given->kind && known->size == given->size &&
                       known->alignment == given->alignment;
    const bool target = !(refers || known->trace) || type_same_text(known->target, given->target);
    if (strcmp(known->name, given->name) != 0 &&
        (!shape || !target || type_is_known_by_name(known)))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "type '%s' stands in place of '%s'", given->name,
            known->name);
    if (known->kind != given->kind)
        return TYPE_DIFFERS(error, known, "it is another kind of type");
    if (!target)
        return TYPE_DIFFERS(error, known, "it refers to another archetype than %s", known->target);
    if (known->kind == CADRE_TYPE_STRUCT)
        CDR_TRY(type_compare_fields(known, given, declaration, error));
    if (!shape)
        return TYPE_DIFFERS(error, known, "size %u and alignment %u, not %u and %u", given->size,
            given->alignment, known->size, known->alignment);
    if (declaration && !type_same_hooks(known, given))
        return TYPE_DIFFERS(error, known, "it has other hooks");
    if (declaration && known->kind == CADRE_TYPE_ENUM && !type_same_enumerators(known, given))
        return TYPE_DIFFERS(error, known, "it has other enumerators");
    if (known->kind == CADRE_TYPE_LIST)
        return type_compare(known->element, given->element, declaration, error);
    return CADRE_OK;
}

cadre_status cdr_type_check(const cdr_type *type, const cadre_type *desc, cadre_error *error)
{
    return type_compare(&type->desc, desc, false, error);
}

cadre_status cdr_type_check_declaration(const cdr_type *type, const cadre_type *desc,
    cadre_error *error)
{
    return type_compare(&type->desc, desc, true, error);
}
