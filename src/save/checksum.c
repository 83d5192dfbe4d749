#include "save/checksum.h"

#include "save/format.h"

/* Hardware prefetchers stop at each page's end; this distance carries the stream across. */
#define CHECKSUM_AHEAD 2048U

/* `size` is a multiple of the stripe. */
CDR_INLINE void checksum_stripes(uint64_t lanes[4], unsigned char *to, const unsigned char *bytes,
    size_t size)
{
    uint64_t a = lanes[0], b = lanes[1], c = lanes[2], d = lanes[3];
    for (size_t at = 0; at < size; at += CDR_CHECKSUM_STRIPE) {
        if (size - at > CHECKSUM_AHEAD) {
            CDR_PREFETCH(bytes + at + CHECKSUM_AHEAD);
            if (to)
                CDR_PREFETCH(to + at + CHECKSUM_AHEAD);
        }
        a = cdr_checksum_round(a, cdr_read_unsigned(bytes + at, 8));
        b = cdr_checksum_round(b, cdr_read_unsigned(bytes + at + 8, 8));
        c = cdr_checksum_round(c, cdr_read_unsigned(bytes + at + 16, 8));
        d = cdr_checksum_round(d, cdr_read_unsigned(bytes + at + 24, 8));
        if (to)
            memcpy(to + at, bytes + at, CDR_CHECKSUM_STRIPE);
    }
    lanes[0] = a;
    lanes[1] = b;
    lanes[2] = c;
    lanes[3] = d;
}

/* `to` may be NULL. */
static void checksum_take(cdr_checksum *sum, unsigned char *to, const unsigned char *bytes,
    size_t size)
{
    const size_t held = (size_t)(sum->length % CDR_CHECKSUM_STRIPE);
    const size_t head = held ? CDR_MIN(size, CDR_CHECKSUM_STRIPE - held) : 0;
    const size_t tail = (size - head) % CDR_CHECKSUM_STRIPE;
    sum->length += size;

    memcpy(sum->pending + held, bytes, head);
    if (held + head == CDR_CHECKSUM_STRIPE)
        checksum_stripes(sum->lanes, NULL, sum->pending, CDR_CHECKSUM_STRIPE);
    if (to) {
        memcpy(to, bytes, head);
        checksum_stripes(sum->lanes, to + head, bytes + head, size - head - tail);
        memcpy(to + size - tail, bytes + size - tail, tail);
    } else {
        checksum_stripes(sum->lanes, NULL, bytes + head, size - head - tail);
    }
    memcpy(sum->pending, bytes + size - tail, tail);
}

void cdr_checksum_start(cdr_checksum *sum)
{
    *sum = (cdr_checksum){
        .lanes = {CDR_CHECKSUM_P1 + CDR_CHECKSUM_P2, CDR_CHECKSUM_P2, 0, 0 - CDR_CHECKSUM_P1}};
}

void cdr_checksum_add(cdr_checksum *sum, const void *bytes, size_t size)
{
    checksum_take(sum, NULL, bytes, size);
}

void cdr_checksum_copy(cdr_checksum *sum, void *to, const void *bytes, size_t size)
{
    checksum_take(sum, to, bytes, size);
}

uint64_t cdr_checksum_result(const cdr_checksum *sum)
{
    uint64_t hash = CDR_CHECKSUM_P5;
    if (sum->length >= CDR_CHECKSUM_STRIPE) {
        hash = cdr_checksum_rotate(sum->lanes[0], 1) + cdr_checksum_rotate(sum->lanes[1], 7) +
               cdr_checksum_rotate(sum->lanes[2], 12) + cdr_checksum_rotate(sum->lanes[3], 18);
        for (int i = 0; i < 4; i++)
            hash =
                (hash ^ cdr_checksum_round(0, sum->lanes[i])) * CDR_CHECKSUM_P1 + CDR_CHECKSUM_P4;
    }
    hash += sum->length;

    const size_t held = (size_t)(sum->length % CDR_CHECKSUM_STRIPE);
    size_t at = 0;
    for (; at + 8 <= held; at += 8) {
        hash ^= cdr_checksum_round(0, cdr_read_unsigned(sum->pending + at, 8));
        hash = cdr_checksum_rotate(hash, 27) * CDR_CHECKSUM_P1 + CDR_CHECKSUM_P4;
    }
    if (at + 4 <= held) {
        hash ^= cdr_read_unsigned(sum->pending + at, 4) * CDR_CHECKSUM_P1;
        hash = cdr_checksum_rotate(hash, 23) * CDR_CHECKSUM_P2 + CDR_CHECKSUM_P3;
        at += 4;
    }
    for (; at < held; at++)
        hash =
            cdr_checksum_rotate(hash ^ (sum->pending[at] * CDR_CHECKSUM_P5), 11) * CDR_CHECKSUM_P1;

    hash = (hash ^ (hash >> 33)) * CDR_CHECKSUM_P2;
    hash = (hash ^ (hash >> 29)) * CDR_CHECKSUM_P3;
    return hash ^ (hash >> 32);
}

uint64_t cdr_checksum_of(const void *bytes, size_t size)
{
    cdr_checksum sum;
    cdr_checksum_start(&sum);
    cdr_checksum_add(&sum, bytes, size);
    return cdr_checksum_result(&sum);
}
