/* Gathering the rows of one word with vectors, where the processor has AVX2.
 *
 * Row by row, the save of a worn table is bound by its stores, and then again by the latency of the
 * checksum. A shuffle takes several rows with one store, and sums earlier bytes in the same loop,
 * so the two together take little longer than the checksum alone. */
#ifndef CDR_SHUFFLE_H
#define CDR_SHUFFLE_H

#include "base/kernels.h"
#include "save/output.h"
#include "save/pieces.h"

#define CDR_SHUFFLE_BYTES 16U

typedef struct cdr_shuffle {
    /* Writes the values that `word` selects of 64 at `from` to `to`, which was just claimed from
     * `output`. It may read CDR_SHUFFLE_BYTES past them. */
    void (*run)(const struct cdr_shuffle *shuffle, const unsigned char *from, uint64_t word,
        unsigned char *to, cdr_output *output);
    uint32_t stride; /* of the values */
    bool settles;    /* it makes each bool 0 or 1 */
    union {
        /* For each set of 8 rows, a bit for each 4 bytes of their values that are saved. */
        uint64_t lanes[256];
        /* For each set of the 1, 2 or 4 rows that fit a vector, the bytes that are saved. */
        struct {
            uint32_t rows;
            uint8_t counts[16];
            uint8_t offsets[16][CDR_SHUFFLE_BYTES];
            uint8_t ceilings[CDR_SHUFFLE_BYTES]; /* 1 where the result has a bool */
        } bytes;
    };
} cdr_shuffle;

/* False if the processor or the type does not suit. */
bool cdr_shuffle_plan(cdr_shuffle *shuffle, const cdr_kernels *kernels, const cdr_type *type,
    const cdr_pieces *pieces);

#endif
