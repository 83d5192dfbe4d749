/* The hash runs eight independent lanes, so that their multiplications overlap. */
#include "base/hasher.h"

#include <string.h>

/* Odd, so each step below is a bijection: a change to one word always changes its lane. */
#define HASHER_SPREAD UINT64_C(0x9E3779B97F4A7C15)
#define HASHER_STIR UINT64_C(0xB7E151628AED2A6B)

CDR_INLINE uint64_t hasher_step(uint64_t lane, const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    lane += word * HASHER_SPREAD;
    lane = (lane << 27 | lane >> 37) * HASHER_STIR;
#if defined(__GNUC__) && defined(__x86_64__)
    __asm__("" : "+r"(lane)); /* emulated vector multiplies are slower than scalar ones */
#endif
    return lane;
}

static void hasher_absorb(cdr_hasher *hasher, const unsigned char *bytes, size_t stripes)
{
    uint64_t lanes[CDR_HASHER_LANES];
    memcpy(lanes, hasher->lanes, sizeof lanes);
    for (; stripes > 0; stripes--, bytes += CDR_HASHER_STRIPE) {
        lanes[0] = hasher_step(lanes[0], bytes);
        lanes[1] = hasher_step(lanes[1], bytes + 8);
        lanes[2] = hasher_step(lanes[2], bytes + 16);
        lanes[3] = hasher_step(lanes[3], bytes + 24);
        lanes[4] = hasher_step(lanes[4], bytes + 32);
        lanes[5] = hasher_step(lanes[5], bytes + 40);
        lanes[6] = hasher_step(lanes[6], bytes + 48);
        lanes[7] = hasher_step(lanes[7], bytes + 56);
    }
    memcpy(hasher->lanes, lanes, sizeof lanes);
}

void cdr_hasher_add(cdr_hasher *hasher, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    const unsigned char *next = bytes;
    const size_t held = (size_t)(hasher->length % CDR_HASHER_STRIPE);
    hasher->length += size;
    if (held + size < CDR_HASHER_STRIPE) {
        memcpy(hasher->pending + held, next, size);
        return;
    }
    if (held > 0) {
        const size_t taken = CDR_HASHER_STRIPE - held;
        memcpy(hasher->pending + held, next, taken);
        hasher_absorb(hasher, hasher->pending, 1);
        next += taken;
        size -= taken;
    }
    const size_t rest = size % CDR_HASHER_STRIPE;
    hasher_absorb(hasher, next, size / CDR_HASHER_STRIPE);
    memcpy(hasher->pending, next + (size - rest), rest);
}

void cdr_hasher_add_number(cdr_hasher *hasher, uint64_t number)
{
    cdr_hasher_add(hasher, &number, sizeof number);
}

void cdr_hasher_add_text(cdr_hasher *hasher, const char *text)
{
    cdr_hasher_add(hasher, text, strlen(text) + 1);
}

uint64_t cdr_hasher_result(const cdr_hasher *hasher)
{
    cdr_hasher last = *hasher;
    const size_t held = (size_t)(last.length % CDR_HASHER_STRIPE);
    memset(last.pending + held, 0, CDR_HASHER_STRIPE - held);
    hasher_absorb(&last, last.pending, 1);
    uint64_t result = last.length + HASHER_SPREAD;
    for (size_t i = 0; i < CDR_HASHER_LANES; i++) {
        result = (result ^ last.lanes[i]) * HASHER_SPREAD;
        result = (result ^ result >> 32) * HASHER_STIR;
        result ^= result >> 29;
    }
    return result;
}

static bool hasher_write(void *context, const void *bytes, size_t size)
{
    cdr_hasher_add(context, bytes, size);
    return true;
}

cadre_writer cdr_hasher_writer(cdr_hasher *hasher)
{
    return (cadre_writer){hasher_write, hasher};
}
