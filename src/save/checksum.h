/* The checksum of saves: XXH64 with seed 0, so that other readers can take it from a library. */
#ifndef CDR_CHECKSUM_H
#define CDR_CHECKSUM_H

#include "base/compiler.h"

#define CDR_CHECKSUM_STRIPE 32U

#define CDR_CHECKSUM_P1 UINT64_C(0x9E3779B185EBCA87)
#define CDR_CHECKSUM_P2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define CDR_CHECKSUM_P3 UINT64_C(0x165667B19E3779F9)
#define CDR_CHECKSUM_P4 UINT64_C(0x85EBCA77C2B2AE63)
#define CDR_CHECKSUM_P5 UINT64_C(0x27D4EB2F165667C5)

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

CDR_INLINE uint64_t cdr_checksum_rotate(uint64_t word, unsigned bits)
{
    return (word << bits) | (word >> (64 - bits));
}

/* What a stripe's word does to its lane, for loops that sum while they do something else. */
CDR_INLINE uint64_t cdr_checksum_round(uint64_t lane, uint64_t word)
{
    lane = cdr_checksum_rotate(lane + word * CDR_CHECKSUM_P2, 31) * CDR_CHECKSUM_P1;
#if defined(__GNUC__) && defined(__x86_64__)
    __asm__("" : "+r"(lane)); /* not to be vectorised: AVX2 has no 64-bit multiplication */
#endif
    return lane;
}

#endif
