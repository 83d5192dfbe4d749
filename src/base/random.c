/* The exported forms of the draws that <cadre/random.h> inlines. */
#include <cadre/random.h>

/* No stream reaches a counter with this bit. */
#define RANDOM_ASIDE (UINT64_C(1) << 63)

cadre_random cadre_random_make(uint64_t seed)
{
    return cadre_impl_random_make(seed, 0);
}

cadre_impl_words cadre_impl_random_words(uint64_t key, uint64_t low, uint64_t high)
{
    return cadre_impl_philox(key, low, high);
}

uint32_t(cadre_random_u32)(cadre_random *random)
{
    return cadre_random_u32(random);
}

uint32_t(cadre_random_below)(cadre_random *random, uint32_t n)
{
    return cadre_random_below(random, n);
}

float(cadre_random_float)(cadre_random *random)
{
    return cadre_random_float(random);
}

double(cadre_random_double)(cadre_random *random)
{
    return cadre_random_double(random);
}

/* A rejected word is replaced from a stream of its own. So the caller's always moves by one word,
 * and its position stays known to the compiler. */
uint32_t cadre_impl_random_settle(uint64_t key, uint64_t stream, uint64_t position,
    uint64_t product, uint32_t n)
{
    const uint32_t biased = n != 0 ? (0U - n) % n : 0;
    if ((uint32_t)product < biased) {
        const cadre_impl_words words =
            cadre_impl_random_words(key, position | RANDOM_ASIDE, stream);
        cadre_random aside = cadre_impl_random_make((uint64_t)words.b << 32 | words.a,
            (uint64_t)words.d << 32 | words.c);
        while ((uint32_t)product < biased)
            product = (uint64_t)cadre_random_u32(&aside) * n;
    }
    return (uint32_t)(product >> 32);
}
