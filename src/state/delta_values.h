/* Values as deltas hold them, which is as saves do. A save streams whole columns, and a load fits
 * one schema to another. A delta does neither: it takes a few rows at a time, between equal types.
 */
#ifndef CDR_DELTA_VALUES_H
#define CDR_DELTA_VALUES_H

#include "base/error.h"
#include "state/delta_format.h"

#define CDR_FORM_PARTS 8U

/* Adjacent bytes of a value: where they lie in it, and in its saved form. */
typedef struct cdr_form_part {
    uint32_t offset, saved_offset, length;
    bool family; /* of a mark */
} cdr_form_part;

/* How the values of one type become bytes. */
typedef struct cdr_form {
    const cdr_type *type; /* NULL for a tag */
    uint32_t size, saved_size;
    bool whole; /* a delta holds it whole, and not as a patch */
    bool flat;  /* it owns nothing, and is saved by copying its pieces and tidying its marks */
    bool plain; /* that is one copy of all its bytes */
    uint32_t piece_count, mark_count;
    cdr_form_part pieces[CDR_FORM_PARTS];
    cdr_form_part marks[CDR_FORM_PARTS]; /* bools and family references */
    cdr_reshape pack, unpack; /* all of that at once, for small values without family references */
    const cdr_delta_kernels *kernels;
} cdr_form;

cdr_form cdr_form_of(const cdr_type *type, const cdr_delta_kernels *kernels);

/* Fills the mask of a flat form whose size is at most CDR_MASK_BYTES. */
void cdr_form_mask(const cdr_form *form, unsigned char mask[CDR_MASK_BYTES]);

/* Of 64 flat rows, those of `rows` that hold a null family reference, whose member means nothing.
 */
uint64_t cdr_form_null_members(const cdr_form *form, const void *values, uint64_t rows);

/* Writes `count` adjacent values. A lack of room is left in the sink. */
cadre_status cdr_form_write(const cdr_form *form, const void *values, size_t count, cdr_sink *sink,
    cadre_error *error);

/* The same for the rows of a block that `words` selects. */
cadre_status cdr_form_write_rows(const cdr_form *form, const cdr_column *column, uint32_t block,
    const uint64_t *words, cdr_sink *sink, cadre_error *error);

/* The bytes of `count` adjacent values: in place if they lie so, and else in `scratch`. */
cadre_status cdr_form_view(const cdr_form *form, const void *values, size_t count,
    cdr_sink *scratch, cdr_span *view, cadre_error *error);

/* Whether any bytes are just `count` values. */
bool cdr_form_fits(const cdr_form *form, cdr_span bytes, size_t count);

/* Fills `count` zeroed values from bytes that fit. On failure they own nothing. */
cadre_status cdr_form_read(const cdr_form *form, cdr_span bytes, void *values, size_t count,
    const cadre_allocator *allocator, cadre_error *error);

#endif
