/* A path is read and followed in one pass, since a list's length lies in the value. */
#include "types/path.h"

#include "types/walk.h"

cadre_status cdr_scan_field(cdr_scanner *scanner, const cadre_type *type, const cadre_field **field)
{
    const cdr_name name = cdr_scan_word(scanner);
    if (name.length == 0)
        return CDR_SCAN_EXPECTED(scanner, "a field's name");
    const uint32_t count = cdr_kind_of(type)->has_fields ? type->field_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        *field = &type->fields[i];
        if (cdr_name_is(name, (*field)->name))
            return CADRE_OK;
    }
    cdr_nearest nearest = cdr_nearest_to(name.text, name.length);
    for (uint32_t i = 0; i < count; i++)
        cdr_nearest_offer(&nearest, type->fields[i].name);
    return CDR_SCAN_UNKNOWN(scanner, type->name, "field", &nearest);
}

static cadre_status path_take_field(cdr_scanner *scanner, cadre_part *part, cadre_part *hooked)
{
    if (part->count != 0 || cdr_kind_of(part->type)->has_element)
        return CDR_SCAN_EXPECTED(scanner, "an index in brackets");
    const cadre_field *field;
    CDR_TRY(cdr_scan_field(scanner, part->type, &field));
    if (!hooked->type && (part->type->drop || part->type->copy))
        *hooked = *part;
    *part = (cadre_part){
        field->type, cdr_part_field(field, part->data, part->data).value, field->count};
    return CADRE_OK;
}

static cadre_status path_take_index(cdr_scanner *scanner, cadre_part *part)
{
    if (part->count == 0 && !cdr_kind_of(part->type)->has_element)
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_ARGUMENT, "%s is no array or list",
            part->type->name);
    const cdr_part items = part->count != 0 ? cdr_part_of(part->type, part->data, part->count)
                                            : cdr_part_items(part->type, part->data, part->data);
    uint64_t index;
    CDR_TRY(cdr_scan_integer(scanner, 0, UINT64_MAX, &index));
    if (index >= items.count)
        return CDR_SCAN_FAIL(scanner, CADRE_ERROR_ARGUMENT,
            "the index %llu is out of range: the length is %u", (unsigned long long)index,
            (unsigned)items.count);
    if (!cdr_scan_mark(scanner, ']'))
        return CDR_SCAN_EXPECTED(scanner, "']'");
    *part = (cadre_part){items.type, items.value + (size_t)index * items.type->size, 0};
    return CADRE_OK;
}

static cadre_status path_follow(cdr_scanner *scanner, cadre_part *part, cadre_part *hooked)
{
    for (bool first = true; cdr_scan_peek(scanner) != '\0'; first = false) {
        if (cdr_scan_mark(scanner, '['))
            CDR_TRY(path_take_index(scanner, part));
        else if (first || cdr_scan_mark(scanner, '.'))
            CDR_TRY(path_take_field(scanner, part, hooked));
        else
            return CDR_SCAN_EXPECTED(scanner, "'.', '[' or the end");
    }
    return CADRE_OK;
}

cadre_status cdr_path_find(const cadre_type *type, const void *value, const char *path,
    cadre_part *part, cadre_part *hooked, cadre_error *error)
{
    if (!type || !value)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the type or the value is null");
    cdr_scanner scanner = {.start = path ? path : "", .error = error};
    scanner.at = scanner.start;
    cadre_part found = {type, (void *)value, 0};
    *hooked = (cadre_part){0};
    const cadre_status status = path_follow(&scanner, &found, hooked);
    if (status == CADRE_OK)
        *part = found;
    else
        cdr_error_prefix(error, "in the path, ");
    return status;
}

cadre_status cadre_value_find(const cadre_type *type, const void *value, const char *path,
    cadre_part *part, cadre_error *error)
{
    if (!part)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the place for the part is null");
    cadre_part hooked;
    *part = (cadre_part){0};
    return cdr_path_find(type, value, path, part, &hooked, error);
}
