/* The kernels that reaping scans with, against the definition. */
#include "base/kernels.h"
#include "check.h"

int main(void)
{
    cdr_bits_lookup *const kernels[] = {cdr_bits_lookup_portable, cdr_kernels_best().lookup};
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
    /* AVX2 alone has a kernel of its own. */
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
    CHECK_EQ(kernels[1] != kernels[0], avx2);
#endif
    rng random = {1};
    uint64_t bits[16];
    for (uint32_t i = 0; i < 16; i++) {
        bits[i] = rng_next(&random);
        bits[i] = bits[i] << 32 | rng_next(&random);
    }
    for (uint32_t round = 0; round < 650; round++) {
        uint32_t indexes[64];
        uint64_t rows = 0;
        uint64_t wanted = 0;
        for (uint32_t row = 0; row < 64; row++) {
            const bool chosen = rng_below(&random, 64) < round % 65;
            indexes[row] = chosen ? rng_below(&random, 16 * 64) : rng_next(&random);
            rows |= (uint64_t)chosen << row;
            wanted |= (uint64_t)(chosen && cdr_bits_test(bits, indexes[row])) << row;
        }
        for (uint32_t i = 0; i < 2; i++)
            CHECK(kernels[i](bits, indexes, rows) == wanted);
    }
    return 0;
}
