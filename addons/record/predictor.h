/* Predicts a column's new values from the earlier ticks of a span: each 32-bit word is expected to
 * change as it did when the same writer last wrote it. Steady motion, even in floats, and counters
 * then leave nothing to store. Writer and reader keep the same history, from the values alone. */
#ifndef CADRE_RECORD_PREDICTOR_H
#define CADRE_RECORD_PREDICTOR_H

#include "common/bytes.h"

/* A tick's bytes are kept apart by what they are, which lets each stream have its own statistics.
 */
typedef enum rec_stream {
    REC_OUTLINE, /* all but values */
    REC_LITERALS,
    REC_GAPS,   /* between the words that were mispredicted */
    REC_MISSES, /* by how much */
    REC_STREAMS
} rec_stream;

/* Set the allocator of `tracks`, and `limit`. */
typedef struct rec_predictor {
    byte_buffer tracks;
    size_t bytes, limit; /* of history */
    bool skims;          /* it only passes over values, and leaves their place unset */
} rec_predictor;

/* Forgets and frees all history. */
void rec_predictor_reset(rec_predictor *predictor);

/* Adds the values of a section of a step to the streams. `writer` tells who took the step. */
cadre_status rec_predictor_encode(rec_predictor *predictor, uint32_t writer,
    const cadre_unstable_section *section, const unsigned char *values,
    byte_buffer streams[REC_STREAMS]);

/* The reverse. Neither has a message: they fail for lack of memory, and this also on damage and at
 * the limit. After a failure the history is of no use. */
cadre_status rec_predictor_decode(rec_predictor *predictor, uint32_t writer,
    const cadre_unstable_section *section, unsigned char *values, byte_cursor streams[REC_STREAMS]);

/* Puts the first bytes of all records of `width` bytes together, then the second, and so on, with
 * any remainder last; and undoes that. The high bytes of numbers then compress. */
void rec_split_planes(unsigned char *restrict to, const unsigned char *restrict from, size_t size,
    size_t width);
void rec_join_planes(unsigned char *restrict to, const unsigned char *restrict from, size_t size,
    size_t width);

#endif
