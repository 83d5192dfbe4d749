#include "types/numbers.h"

#include "base/error.h"

/* Numbers that are combined at a time. At -O2, gcc makes vectors only of a constant count. */
#define NUMBERS_STEP 64U

static bool numbers_is_one(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_INT || type->kind == CADRE_TYPE_UINT ||
           type->kind == CADRE_TYPE_FLOAT;
}

cadre_status cdr_numbers_check(const cdr_type *type, cadre_term_kind how, cadre_error *error)
{
    const cadre_type *const desc = &type->desc;
    if (numbers_is_one(desc))
        return CADRE_OK;
    if (desc->kind != CADRE_TYPE_STRUCT || desc->field_count == 0)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "%s is not a number", desc->name);
    if (desc->drop || desc->copy)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "%s has hooks, so it is not just numbers",
            desc->name);
    if (how != CADRE_TERM_SUM_INTO && strcmp(desc->name, "cadre_sum") == 0)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "cadre_sum can only be added");
    for (uint32_t i = 0; i < desc->field_count; i++) {
        if (cdr_numbers_check(cdr_type_of(desc->fields[i].type), how, error) == CADRE_OK)
            continue;
        cdr_error_append(error, ", in %s.%s", desc->name, desc->fields[i].name);
        return CADRE_ERROR_SCHEMA;
    }
    return CADRE_OK;
}

bool cdr_type_has_floats(const cdr_type *type)
{
    for (uint32_t i = 0; type->desc.kind == CADRE_TYPE_STRUCT && i < type->desc.field_count; i++) {
        if (cdr_type_has_floats(cdr_type_of(type->desc.fields[i].type)))
            return true;
    }
    return type->desc.kind == CADRE_TYPE_FLOAT;
}

static bool numbers_all_are(const cadre_type *type, const cadre_type *number)
{
    if (type->kind != CADRE_TYPE_STRUCT)
        return type->kind == number->kind && type->size == number->size;
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!numbers_all_are(type->fields[i].type, number))
            return false;
    }
    return true;
}

const cadre_type *cdr_numbers_uniform(const cdr_type *type)
{
    const cadre_type *const first = cadre_impl_first_number(&type->desc);
    return type->packed && numbers_all_are(&type->desc, first) ? first : NULL;
}

CDR_INLINE void numbers_run(cadre_term_kind how, cadre_type_kind kind, uint32_t width,
    unsigned char *restrict to, const unsigned char *restrict from, size_t count)
{
    const size_t step = (size_t)NUMBERS_STEP * width;
    for (; count >= NUMBERS_STEP; count -= NUMBERS_STEP, to += step, from += step) {
        for (size_t i = 0; i < NUMBERS_STEP; i++)
            cadre_impl_combine(how, kind, width, to + i * width, from + i * width);
    }
    for (size_t i = 0; i < count; i++)
        cadre_impl_combine(how, kind, width, to + i * width, from + i * width);
}

/* A loop for each operation on the usual numbers. Never inlined: gcc may forget `restrict` then. */
#define NUMBERS_LOOPS(name, kind, width)                                           \
    CDR_NOINLINE static void name(cadre_term_kind how, unsigned char *restrict to, \
        const unsigned char *restrict from, size_t count)                          \
    {                                                                              \
        if (how == CADRE_TERM_SUM_INTO)                                            \
            numbers_run(CADRE_TERM_SUM_INTO, kind, width, to, from, count);        \
        else if (how == CADRE_TERM_MIN_INTO)                                       \
            numbers_run(CADRE_TERM_MIN_INTO, kind, width, to, from, count);        \
        else                                                                       \
            numbers_run(CADRE_TERM_MAX_INTO, kind, width, to, from, count);        \
    }
NUMBERS_LOOPS(numbers_int32, CADRE_TYPE_INT, 4)
NUMBERS_LOOPS(numbers_uint32, CADRE_TYPE_UINT, 4)
NUMBERS_LOOPS(numbers_float, CADRE_TYPE_FLOAT, 4)
NUMBERS_LOOPS(numbers_int64, CADRE_TYPE_INT, 8)
NUMBERS_LOOPS(numbers_uint64, CADRE_TYPE_UINT, 8)
NUMBERS_LOOPS(numbers_double, CADRE_TYPE_FLOAT, 8)

static void numbers_combine_alike(const cadre_type *number, cadre_term_kind how, unsigned char *to,
    const unsigned char *from, size_t count)
{
    const uint32_t width = number->size;
    if (width < 4) {
        for (size_t at = 0; at < count * width; at += width)
            cadre_impl_combine(how, number->kind, width, to + at, from + at);
    } else if (number->kind == CADRE_TYPE_INT) {
        (width == 4 ? numbers_int32 : numbers_int64)(how, to, from, count);
    } else if (number->kind == CADRE_TYPE_UINT) {
        (width == 4 ? numbers_uint32 : numbers_uint64)(how, to, from, count);
    } else {
        (width == 4 ? numbers_float : numbers_double)(how, to, from, count);
    }
}

void cdr_numbers_combine(const cdr_type *type, cadre_term_kind how, void *to, const void *from,
    size_t count)
{
    const cadre_type *const desc = &type->desc;
    if (desc->kind != CADRE_TYPE_STRUCT) {
        numbers_combine_alike(desc, how, to, from, count);
        return;
    }
    const cadre_type *const number = count > 1 ? cdr_numbers_uniform(type) : NULL;
    if (number) {
        numbers_combine_alike(number, how, to, from, count * (desc->size / number->size));
        return;
    }
    for (size_t start = 0; start < count * desc->size; start += desc->size) {
        for (uint32_t i = 0; i < desc->field_count; i++) {
            const cadre_field *const field = &desc->fields[i];
            const size_t at = start + field->offset;
            cdr_numbers_combine(cdr_type_of(field->type), how, (unsigned char *)to + at,
                (const unsigned char *)from + at, cdr_field_length(field));
        }
    }
}

/* The bits of the number that loses to every other. */
static uint64_t numbers_loser(const cadre_type *number, bool minimum, cdr_float_start floats)
{
    const uint64_t sign = UINT64_C(1) << (number->size * 8 - 1);
    if (number->kind == CADRE_TYPE_UINT)
        return minimum ? UINT64_MAX : 0;
    if (number->kind == CADRE_TYPE_INT)
        return minimum ? sign - 1 : sign;
    if (floats == CDR_FROM_NAN)
        return CADRE_IMPL_NAN(number->size);
    return CADRE_IMPL_INFINITY(number->size) | (minimum ? 0 : sign);
}

void cdr_numbers_start(const cdr_type *type, cadre_term_kind how, cdr_float_start floats,
    void *values, size_t count)
{
    const cadre_type *const desc = &type->desc;
    unsigned char *const bytes = values;
    const size_t total = count * desc->size;
    memset(bytes, 0, how == CADRE_TERM_SUM_INTO ? total : desc->size);
    if (how == CADRE_TERM_SUM_INTO)
        return;
    if (desc->kind != CADRE_TYPE_STRUCT)
        cadre_impl_store_number(bytes, desc->size,
            numbers_loser(desc, how == CADRE_TERM_MIN_INTO, floats));
    for (uint32_t i = 0; desc->kind == CADRE_TYPE_STRUCT && i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        cdr_numbers_start(cdr_type_of(field->type), how, floats, bytes + field->offset,
            cdr_field_length(field));
    }
    for (size_t done = desc->size; done < total; done *= 2)
        memcpy(bytes + done, bytes, CDR_MIN(done, total - done));
}
