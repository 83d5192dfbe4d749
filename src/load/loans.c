#include "load/loans.h"

#include "types/value.h"

void cdr_value_disown(const cdr_type *type, void *value)
{
    for (uint32_t i = 0; i < type->desc.field_count; i++) {
        const cadre_field *const field = &type->desc.fields[i];
        cdr_value_drop(cdr_type_of(field->type), (unsigned char *)value + field->offset,
            cdr_field_length(field));
    }
    memset(value, 0, type->desc.size);
}

void cdr_loans_recall(cdr_loans *loans, uint32_t kept)
{
    if (!loans || loans->count <= kept)
        return;
    for (uint32_t i = kept; i < loans->count; i++)
        cdr_value_disown(loans->items[i].type, loans->items[i].value);
    loans->count = kept;
}

void cdr_loans_follow(cdr_loans *loans, uint32_t settled, const void *from, void *to, size_t size)
{
    for (uint32_t i = settled; loans && i < loans->count; i++) {
        const uintptr_t offset = (uintptr_t)loans->items[i].value - (uintptr_t)from;
        if (offset < size)
            loans->items[i].value = (unsigned char *)to + offset;
    }
}

static void loans_bequeath_one(const cdr_fit *fit, const cdr_type *type, unsigned char *value)
{
    if (fit->kind == CDR_FIT_LENT) {
        loans_bequeath_one(fit->inner, type, value);
        cdr_value_disown(type, value);
    } else if (fit->kind == CDR_FIT_LIST) {
        const cadre_list list = cdr_list_head(value);
        cdr_fit_bequeath(fit->inner, cdr_type_of(type->desc.element), list.items, list.count);
    }
    for (uint32_t i = 0; fit->kind == CDR_FIT_STRUCT && i < fit->step_count; i++) {
        const cdr_fit_step *const step = &fit->steps[i];
        if (step->kind != CDR_FIELD_DECODE)
            continue;
        const cadre_field *const field = &type->desc.fields[step->saved_field];
        cdr_fit_bequeath(step->fit, cdr_type_of(field->type), value + field->offset, step->count);
    }
}

void cdr_fit_bequeath(const cdr_fit *fit, const cdr_type *type, void *values, size_t count)
{
    for (size_t i = 0; fit->to->hooked && type->owned && i < count; i++)
        loans_bequeath_one(fit, type, (unsigned char *)values + i * type->desc.size);
}
