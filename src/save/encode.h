/* Writing types and values in the form that saves hold them. */
#ifndef CDR_ENCODE_H
#define CDR_ENCODE_H

#include "base/kernels.h"
#include "save/output.h"
#include "save/slot_set.h"

/* Zeroed but for its first four members, it is empty. */
typedef struct cdr_encoder {
    cdr_output *output;
    const cadre_allocator *allocator;
    const cdr_kernels *kernels;
    uint32_t version;                /* of the format */
    cdr_type_list types;             /* the save's table of types */
    CDR_ARRAY(unsigned char) hooked; /* what a save hook is writing */
    bool hook_starved;               /* `hooked` could not grow */
} cdr_encoder;

void cdr_encoder_free(cdr_encoder *encoder);

/* Adds a type and its parts to the table, unless they are there. */
cadre_status cdr_encoder_add(cdr_encoder *encoder, const cdr_type *type, cadre_error *error);

/* The rest write to the output, and leave any failure there. */
void cdr_encode_types(cdr_encoder *encoder);

/* Writes the index of a type in the table; `type` is NULL for a tag. */
void cdr_encode_index(cdr_encoder *encoder, const cdr_type *type);

/* Writes `count` adjacent values. */
void cdr_encode(cdr_encoder *encoder, const cdr_type *type, const void *values, size_t count);

/* Writes the values of a dense column that a bitmap selects. */
void cdr_encode_rows(cdr_encoder *encoder, const cdr_type *type, const void *values,
    const cdr_slot_set *rows);

#endif
