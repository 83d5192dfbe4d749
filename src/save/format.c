/* The rule that the writer and the parser share: a saved bool is 0 or 1. A save must never succeed
 * that cannot be loaded, so the writer settles any other byte that memory holds. */
#include "save/format.h"

/* It takes one field at a time through all the values, so that the inner loops are tight. */
bool cdr_saved_bools(const cdr_type *type, unsigned char *saved, size_t count, size_t stride,
    bool settle)
{
    if (type->desc.kind == CADRE_TYPE_BOOL) {
        unsigned bits = 0;
        for (size_t i = 0; settle && i < count; i++)
            saved[i * stride] = saved[i * stride] != 0;
        for (size_t i = 0; !settle && i < count; i++)
            bits |= saved[i * stride];
        return bits <= 1;
    }
    for (uint32_t i = 0; i < type->desc.field_count; i++) {
        const cdr_type *const part = cdr_type_of(type->desc.fields[i].type);
        const size_t length = cdr_field_length(&type->desc.fields[i]);
        for (size_t j = 0; part->bools && j < length; j++) {
            if (!cdr_saved_bools(part, saved + j * part->saved_size, count, stride, settle))
                return false;
        }
        saved += length * part->saved_size;
    }
    return true;
}
