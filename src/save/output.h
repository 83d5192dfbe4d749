/* Where the bytes of a save go. A save is made twice: first into nothing, to learn its size, and
 * then into a writer or memory. */
#ifndef CDR_OUTPUT_H
#define CDR_OUTPUT_H

#include "base/error.h"
#include "base/kernels.h"
#include "save/checksum.h"
#include "save/format.h"

#define CDR_OUTPUT_BUFFER 16384U

/* How far past its room the caller of cdr_output_claim may write, to no effect. */
#define CDR_OUTPUT_SLACK 32U

/* Bytes that were stored piecemeal a moment ago are slow to load, so they are not lent. */
#define CDR_OUTPUT_LAG 256U

typedef struct cdr_output {
    const cadre_writer *writer; /* at most one of these two */
    unsigned char *memory;
    uint64_t limit;   /* the size that was measured; no byte past it is passed on */
    uint64_t flushed; /* bytes that came before the buffer's */
    size_t buffered;
    size_t summed;       /* the first of those, which are in the checksum and in `memory` already */
    cadre_status status; /* the first failure; later bytes are discarded */
    cadre_error *error;
    cdr_checksum sum;
    uint64_t trailer; /* the checksum that was appended */
    unsigned char buffer[CDR_OUTPUT_BUFFER + CDR_OUTPUT_SLACK];
} cdr_output;

/* With neither `writer` nor `memory`, the output only measures. */
void cdr_output_start(cdr_output *output, const cadre_writer *writer, void *memory, uint64_t limit,
    cadre_error *error);

/* Appends the checksum and passes on what is buffered. */
cadre_status cdr_output_finish(cdr_output *output);

/* Fails the output, unless it has failed, because the two passes disagree. */
void cdr_output_refuse_size(cdr_output *output);

/* cdr_output_put for bytes that do not fit the buffer. */
void cdr_output_spill(cdr_output *output, const void *bytes, size_t size);

/* Room for the next `size` bytes, at most CDR_OUTPUT_BUFFER, which the caller fills at once. */
void *cdr_output_claim(cdr_output *output, size_t size);

/* Sums buffered bytes up to the start of the checksum's next stripe. They must be there. */
void cdr_output_sum_to_stripe(cdr_output *output);

/* Whole stripes of the buffer. Who borrows them must put each through the checksum's lanes and copy
 * it to `to`, which may be `from`, before the output is used again. */
typedef struct cdr_loan {
    uint64_t *lanes; /* NULL: nothing is lent */
    const unsigned char *from;
    unsigned char *to;
} cdr_loan;

/* A length and that many bytes. */
void cdr_output_text(cdr_output *output, const char *text);

static inline bool cdr_output_measures(const cdr_output *output)
{
    return !output->writer && !output->memory;
}

static inline uint64_t cdr_output_size(const cdr_output *output)
{
    return output->flushed + output->buffered;
}

#ifdef CDR_KERNELS_AVX2
/* Lends the next `size` bytes that await the checksum, if so many lie well before `claimed`, which
 * cdr_output_claim has just returned. */
static inline cdr_loan cdr_output_lend(cdr_output *output, const unsigned char *claimed,
    size_t size)
{
    if (output->summed + size + CDR_OUTPUT_LAG > (size_t)(claimed - output->buffer) ||
        output->status != CADRE_OK || cdr_output_size(output) > output->limit)
        return (cdr_loan){0};
    if (CDR_UNLIKELY(output->sum.length % CDR_CHECKSUM_STRIPE != 0))
        cdr_output_sum_to_stripe(output);
    const size_t at = output->summed;
    output->summed += size;
    output->sum.length += size;
    return (cdr_loan){output->sum.lanes, output->buffer + at,
        (output->memory ? output->memory + (size_t)output->flushed : output->buffer) + at};
}
#endif

/* `bytes` is not NULL. */
CDR_INLINE void cdr_output_put(cdr_output *output, const void *bytes, size_t size)
{
    if (CDR_UNLIKELY(size > CDR_OUTPUT_BUFFER - output->buffered)) {
        cdr_output_spill(output, bytes, size);
        return;
    }
    cdr_move(output->buffer + output->buffered, bytes, size);
    output->buffered += size;
}

/* The low `size` bytes of an integer. */
CDR_INLINE void cdr_output_number(cdr_output *output, uint64_t number, size_t size)
{
    cdr_output_put(output, &number, size);
}

#endif
