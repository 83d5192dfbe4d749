/* A fast 64-bit hash of a stream of bytes, however the stream is cut up. Not cryptographic. */
#ifndef CDR_HASHER_H
#define CDR_HASHER_H

#include "base/compiler.h"

#include <cadre/type.h>

#define CDR_HASHER_LANES 8
#define CDR_HASHER_STRIPE 64

/* Zeroed, it has seen nothing. */
typedef struct cdr_hasher {
    uint64_t lanes[CDR_HASHER_LANES];
    uint64_t length;
    unsigned char pending[CDR_HASHER_STRIPE];
} cdr_hasher;

void cdr_hasher_add(cdr_hasher *hasher, const void *bytes, size_t size);
void cdr_hasher_add_number(cdr_hasher *hasher, uint64_t number);
void cdr_hasher_add_text(cdr_hasher *hasher, const char *text);
uint64_t cdr_hasher_result(const cdr_hasher *hasher);

static inline uint64_t cdr_hash_text(const char *text)
{
    cdr_hasher hasher = {0};
    cdr_hasher_add_text(&hasher, text);
    return cdr_hasher_result(&hasher);
}

/* A writer that feeds the hasher and never fails. */
cadre_writer cdr_hasher_writer(cdr_hasher *hasher);

#endif
