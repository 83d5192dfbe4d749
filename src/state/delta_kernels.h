/* The loops in which deltas spend their time: comparing rows, packing them, and checksums. Every
 * processor gives the same results. */
#ifndef CDR_DELTA_KERNELS_H
#define CDR_DELTA_KERNELS_H

#include "base/bits.h"

#define CDR_FOLD_LANES 8U
#define CDR_FOLD_STRIPES 16U

/* A mask is the bytes that count, repeated for as many rows as fit. */
#define CDR_MASK_BYTES 256U

typedef struct cdr_delta_kernels {
    uint64_t keys[CDR_FOLD_STRIPES * CDR_FOLD_LANES];
    unsigned char every_byte[CDR_MASK_BYTES];
    bool avx2;
} cdr_delta_kernels;

void cdr_delta_kernels_start(cdr_delta_kernels *kernels);

/* The checksum of docs/delta-format.md. A delta sums all that it reads and writes, so this must be
 * several times as fast as memory, which the hashes of saves and of the state are not. */
uint64_t cdr_fold(const cdr_delta_kernels *kernels, uint64_t seed, const void *bytes, size_t size);

/* Two places that the caller is about to read or write. Either may be NULL. */
typedef struct cdr_ahead {
    const void *some, *others;
} cdr_ahead;

/* The same. Summing what is in the cache leaves memory idle, so it meanwhile fetches `size` bytes
 * of each place. They need not be there. */
uint64_t cdr_fold_ahead(const cdr_delta_kernels *kernels, uint64_t seed, const void *bytes,
    size_t size, cdr_ahead ahead);

/* A bit for each of 64 rows that differs in a byte of the mask. `size` is at most CDR_MASK_BYTES.
 */
uint64_t cdr_rows_differ(const cdr_delta_kernels *kernels, const void *some, const void *others,
    uint32_t size, const unsigned char *mask);

/* Copies `length` bytes from each of 64 rows that `chosen` selects to adjacent packed rows, and the
 * other way round. Each side has its stride. */
void cdr_rows_gather(void *packed, size_t packed_stride, const void *rows, size_t stride,
    size_t length, uint64_t chosen);
void cdr_rows_scatter(void *rows, size_t stride, const void *packed, size_t packed_stride,
    size_t length, uint64_t chosen);

/* The next two move whole vectors, so they may read this far past their 64 rows, and write this far
 * past the last packed one. They give false, having done nothing, where they would be no faster. */
#define CDR_ROWS_SLACK 32U

/* cdr_rows_gather of whole rows. */
bool cdr_rows_squeeze(const cdr_delta_kernels *kernels, void *packed, const void *rows,
    uint32_t size, uint64_t chosen);

#define CDR_RESHAPE_BYTES 16U
#define CDR_RESHAPE_ZERO 0x80U

/* Gives `rows` adjacent rows another form: byte i is the old byte `order[i]`, but at most
 * `most[i]`; or zero. Without rows it is of no use. */
typedef struct cdr_reshape {
    uint32_t rows, from_size, to_size;
    unsigned char order[CDR_RESHAPE_BYTES], most[CDR_RESHAPE_BYTES];
} cdr_reshape;

/* Packs the new forms of the chosen rows. */
bool cdr_rows_reshape(const cdr_delta_kernels *kernels, const cdr_reshape *reshape, void *packed,
    const void *rows, uint64_t chosen);

#endif
