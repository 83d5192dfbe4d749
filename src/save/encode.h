/* Writing types and values in the form that saves hold them. */
#ifndef CDR_ENCODE_H
#define CDR_ENCODE_H

#include "save/output.h"
#include "save/slot_set.h"

/* How one type is written. */
typedef struct cdr_encoding {
    const cdr_type *type;
    const struct cdr_encoding **parts; /* one for each field, or a list's element */
    uint32_t index;                    /* in the save's table of types */
    uint32_t fixed;                    /* bytes that each value takes; 0 if that varies */
    bool verbatim;                     /* they are the first `fixed` bytes of the value */
    bool bools; /* it holds some, outside lists; any byte but 0 in one is written as 1 */
} cdr_encoding;

/* Zeroed but for `output` and the arena's allocator, it is empty. */
typedef struct cdr_encoder {
    cdr_output *output;
    cdr_arena arena;
    CDR_ARRAY(cdr_encoding *) encodings; /* each after its parts */
    CDR_ARRAY(unsigned char) hooked;     /* what a save hook is writing */
    bool hook_starved;                   /* `hooked` could not grow */
} cdr_encoder;

void cdr_encoder_free(cdr_encoder *encoder);

/* Adds a type and its parts to the table, unless they are there. */
cadre_status cdr_encoder_add(cdr_encoder *encoder, const cdr_type *type,
    const cdr_encoding **result, cadre_error *error);

/* These write to the output, and leave any failure there. */
void cdr_encode_types(cdr_encoder *encoder);
void cdr_encode_parts(cdr_encoder *encoder, const cdr_encoding *encoding, const void *value);

/* Writes the values of a dense column that a bitmap selects. */
void cdr_encode_rows(cdr_encoder *encoder, const cdr_encoding *encoding, const void *values,
    const cdr_slot_set *rows);

/* Writes `count` adjacent values. */
CDR_INLINE void cdr_encode(cdr_encoder *encoder, const cdr_encoding *encoding, const void *values,
    size_t count)
{
    const size_t size = encoding->type->desc.size;
    const bool copied = encoding->verbatim && !encoding->bools;
    if (copied && encoding->fixed == size && count != 0) {
        cdr_output_put(encoder->output, values, count * size);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const unsigned char *const value = (const unsigned char *)values + i * size;
        if (copied)
            cdr_output_put(encoder->output, value, encoding->fixed);
        else
            cdr_encode_parts(encoder, encoding, value);
    }
}

#endif
