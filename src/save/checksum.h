/* The checksum of saves: XXH64 with seed 0, so that other readers can take it from a library. */
#ifndef CDR_CHECKSUM_H
#define CDR_CHECKSUM_H

#include "base/compiler.h"

#define CDR_CHECKSUM_STRIPE 32U

typedef struct cdr_checksum {
    uint64_t lanes[4];
    uint64_t length;
    unsigned char pending[CDR_CHECKSUM_STRIPE]; /* the bytes after the last whole stripe */
} cdr_checksum;

void cdr_checksum_start(cdr_checksum *sum);
void cdr_checksum_add(cdr_checksum *sum, const void *bytes, size_t size);

/* Adds bytes and copies them to `to`, in one pass over memory. */
void cdr_checksum_copy(cdr_checksum *sum, void *to, const void *bytes, size_t size);

uint64_t cdr_checksum_result(const cdr_checksum *sum);
uint64_t cdr_checksum_of(const void *bytes, size_t size);

#endif
