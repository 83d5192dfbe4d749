/** @file
 * Random streams. Every draw has the same bits on every platform.
 *
 * A stream is used by one thread at a time. None of this is fit for secrets. */
#ifndef CADRE_RANDOM_H
#define CADRE_RANDOM_H

#include "base.h"

/** A stream of 32-bit words, and a place in it. It is a plain value: a copy gives the same draws,
 * and a zeroed one is cadre_random_make(0).
 *
 * Words 4i to 4i + 3 are Philox 4x32-10 of the counter `stream << 64 | i` under `key`. Straight
 * after cadre_random_make, `stream` may be set to choose among independent streams of one seed. */
typedef struct cadre_random {
    uint64_t key;
    uint64_t stream;
    uint64_t position; /**< How many words have been drawn. */
    uint64_t ready;    /**< How many of the next ones have been worked out. */
    uint32_t rest[4];  /**< Those words. */
} cadre_random;

/** The stream whose key is `seed`. Any two seeds give independent streams. */
CADRE_API cadre_random cadre_random_make(uint64_t seed);

/** The next word: 32 random bits. */
CADRE_API uint32_t cadre_random_u32(cadre_random *random);

/** An integer below `n`, each exactly as likely; 0 if `n` is 0. It takes one word. */
CADRE_API uint32_t cadre_random_below(cadre_random *random, uint32_t n);

/** A multiple of 2^-24 in [0, 1). It takes one word. */
CADRE_API float cadre_random_float(cadre_random *random);

/** A multiple of 2^-53 in [0, 1). It takes two words. */
CADRE_API double cadre_random_double(cadre_random *random);

/** An integer from `low` to `high`, both included, each exactly as likely; `low` if that is the
 * greater. */
CADRE_API int64_t cadre_random_between(cadre_random *random, int64_t low, int64_t high);

/** Uniform in [low, high). It is `low` unless that is below `high`, and NaN unless both are finite.
 * It takes two words. */
CADRE_API double cadre_random_uniform(cadre_random *random, double low, double high);

/** cadre_random_uniform for floats. It takes one word. */
CADRE_API float cadre_random_uniformf(cadre_random *random, float low, float high);

/** Normal. It is NaN if `deviation` is negative, or unless both are finite. */
CADRE_API double cadre_random_normal(cadre_random *random, double mean, double deviation);

/** Exponential, with the mean 1 / `rate`. It is infinity if `rate` is zero, and NaN if that is
 * negative or NaN. It takes two words. */
CADRE_API double cadre_random_exponential(cadre_random *random, double rate);

/** Poisson, in a time that does not grow with `mean`. It is 0 unless `mean` is positive, and a mean
 * above 2^62 counts as that. */
CADRE_API uint64_t cadre_random_poisson(cadre_random *random, double mean);

/** An index below `count`, as likely as its share of the weights; or `count` if none is positive.
 * A weight that is negative or NaN counts as zero, and infinite ones share all the chance. It takes
 * two words, and time in proportion to `count`. */
CADRE_API uint32_t cadre_random_choice(cadre_random *random, const double *weights, uint32_t count);

/** Puts `count` items of `size` bytes in a random order, each exactly as likely. It takes a word
 * for each item but one. */
CADRE_API void cadre_random_shuffle(cadre_random *random, void *items, uint32_t count, size_t size);

/** @cond */

/* In a system `ready` is then a constant, so each of the first four draws is one load.
 * Without an optimiser, a call keeps the program small. */
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(__clang__))
#define CADRE_IMPL_DRAW CADRE_IMPL_INLINE
#else
#define CADRE_IMPL_DRAW CADRE_IMPL_UNUSED static inline
#endif

#define CADRE_IMPL_PHILOX_FIRST UINT32_C(0xD2511F53)
#define CADRE_IMPL_PHILOX_SECOND UINT32_C(0xCD9E8D57)

/* 128 bits, least significant first. */
typedef struct cadre_impl_words {
    uint32_t a, b, c, d;
} cadre_impl_words;

CADRE_IMPL_DRAW cadre_impl_words cadre_impl_philox_round(cadre_impl_words in, uint64_t key,
    uint32_t round)
{
    const uint64_t first = (uint64_t)in.a * CADRE_IMPL_PHILOX_FIRST;
    const uint64_t second = (uint64_t)in.c * CADRE_IMPL_PHILOX_SECOND;
    const uint32_t key_low = (uint32_t)key + round * UINT32_C(0x9E3779B9);
    const uint32_t key_high = (uint32_t)(key >> 32) + round * UINT32_C(0xBB67AE85);
    const cadre_impl_words out = {(uint32_t)(second >> 32) ^ in.b ^ key_low, (uint32_t)second,
        (uint32_t)(first >> 32) ^ in.d ^ key_high, (uint32_t)first};
    return out;
}

/* Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) of the counter `high << 64 | low`. The
 * rounds are written out, since -O2 would not unroll them. */
CADRE_IMPL_DRAW cadre_impl_words cadre_impl_philox(uint64_t key, uint64_t low, uint64_t high)
{
    cadre_impl_words words = {
        (uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)};
    words = cadre_impl_philox_round(words, key, 0);
    words = cadre_impl_philox_round(words, key, 1);
    words = cadre_impl_philox_round(words, key, 2);
    words = cadre_impl_philox_round(words, key, 3);
    words = cadre_impl_philox_round(words, key, 4);
    words = cadre_impl_philox_round(words, key, 5);
    words = cadre_impl_philox_round(words, key, 6);
    words = cadre_impl_philox_round(words, key, 7);
    words = cadre_impl_philox_round(words, key, 8);
    return cadre_impl_philox_round(words, key, 9);
}

CADRE_IMPL_DRAW cadre_random cadre_impl_random_make(uint64_t key, uint64_t stream)
{
    const cadre_random random = {key, stream, 0, 0, {0, 0, 0, 0}};
    return random;
}

/* cadre_impl_philox, as a call. */
CADRE_API CADRE_IMPL_PURE cadre_impl_words cadre_impl_random_words(uint64_t key, uint64_t low,
    uint64_t high);

/* The words move up and are never indexed, so that a stream can live in registers. */
CADRE_IMPL_DRAW uint32_t cadre_impl_random_u32(cadre_random *random)
{
    cadre_impl_words words = {random->rest[0], random->rest[1], random->rest[2], random->rest[3]};
    if (random->ready == 0) {
        words = cadre_impl_random_words(random->key, random->position / 4, random->stream);
        random->ready = 4;
    }
    random->ready--;
    random->position++;
    random->rest[0] = words.b;
    random->rest[1] = words.c;
    random->rest[2] = words.d;
    random->rest[3] = 0;
    return words.a;
}

/* The rare end of cadre_random_below, where the word before `position` gave `product`. */
CADRE_API CADRE_IMPL_PURE uint32_t cadre_impl_random_settle(uint64_t key, uint64_t stream,
    uint64_t position, uint64_t product, uint32_t n);

/* Lemire's method: the high half of a product, unless the low half is among the few that would
 * bias it. */
CADRE_IMPL_DRAW uint32_t cadre_impl_random_below(cadre_random *random, uint32_t n)
{
    const uint64_t product = (uint64_t)cadre_impl_random_u32(random) * n;
    if (CADRE_IMPL_LIKELY((uint32_t)product >= n))
        return (uint32_t)(product >> 32);
    return cadre_impl_random_settle(random->key, random->stream, random->position, product, n);
}

/* Neither of these rounds, so the caller's flags cannot change them. */
CADRE_IMPL_DRAW float cadre_impl_random_float(cadre_random *random)
{
    return (float)(int32_t)(cadre_impl_random_u32(random) >> 8) * (1.0F / 16777216.0F);
}

CADRE_IMPL_DRAW double cadre_impl_random_double(cadre_random *random)
{
    const uint64_t high = cadre_impl_random_u32(random);
    const uint64_t bits = high << 32 | cadre_impl_random_u32(random);
    return (double)(int64_t)(bits >> 11) * (1.0 / 9007199254740992.0);
}

#define CADRE_IMPL_BATCH 64U

struct cadre_chunk;
struct cadre_run;

/* The streams of the next rows that a typed loop visits, and their first four words. */
typedef struct cadre_impl_batch {
    uint64_t streams[CADRE_IMPL_BATCH];
    uint32_t words[4][CADRE_IMPL_BATCH];
    const struct cadre_run *run; /* the one that has the next row, after `skipped` others */
    uint32_t skipped;
    uint32_t done; /* rows of the chunk; the caller zeroes this alone */
} cadre_impl_batch;

/* Moves the batch of a RANDOM term on to the chunk's next rows. */
CADRE_API void cadre_impl_batch_fill(const struct cadre_chunk *chunk, uint32_t term,
    cadre_impl_batch *batch);

/* The functions are there for bindings, and for their addresses. */
#define cadre_random_u32(random) cadre_impl_random_u32(random)
#define cadre_random_below(random, n) cadre_impl_random_below(random, n)
#define cadre_random_float(random) cadre_impl_random_float(random)
#define cadre_random_double(random) cadre_impl_random_double(random)

/** @endcond */

#endif
