/* Making values from a save's bytes, which an image has checked. */
#ifndef CDR_DECODE_H
#define CDR_DECODE_H

#include "load/fit.h"

typedef struct cdr_decoder {
    const unsigned char *at, *end; /* the next value, and the end of the last */
    const cadre_allocator *allocator;
    cadre_error *error;
} cdr_decoder;

static inline cdr_decoder cdr_decoder_start(cdr_image_values values,
    const cadre_allocator *allocator, cadre_error *error)
{
    return (cdr_decoder){values.bytes, values.bytes + values.size, allocator, error};
}

/* cdr_decode for what is more than a copy. */
cadre_status cdr_decode_each(cdr_decoder *decoder, const cdr_fit *fit, void *values, size_t count,
    const void *defaults, size_t default_stride);

/* Fills the rows of a dense column as cdr_decode does. Those below `*stop` have been filled, also
 * after a failure. */
cadre_status cdr_decode_rows(cdr_decoder *decoder, const cdr_fit *fit, void *values,
    const cdr_slot_set *rows, const void *defaults, uint32_t *stop);

/* Fills `count` adjacent values, whatever their bytes were. Fields that the save lacks are copied
 * from the one value `defaults`, or are zero if that is NULL. On failure the values own nothing. */
CDR_INLINE cadre_status cdr_decode(cdr_decoder *decoder, const cdr_fit *fit, void *values,
    size_t count, const void *defaults)
{
    const size_t size = fit->to->desc.size;
    if (fit->kind != CDR_FIT_COPY || fit->from->saved_size != size)
        return cdr_decode_each(decoder, fit, values, count, defaults, 0);
    cdr_move(values, decoder->at, count * size);
    decoder->at += count * size;
    return CADRE_OK;
}

#endif
