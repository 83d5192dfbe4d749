#include "state/delta_kernels.h"

#include "base/avx2.h"
#include "base/kernels_table.h"
#include "store/ids.h"

#define FOLD_STRIPE 64U
#define FOLD_STIR UINT64_C(0x9E3779B1)

void cdr_delta_kernels_start(cdr_delta_kernels *kernels)
{
    for (uint32_t i = 0; i < CDR_FOLD_STRIPES * CDR_FOLD_LANES; i++)
        kernels->keys[i] = cdr_derive(0, i);
    memset(kernels->every_byte, 0xFF, sizeof kernels->every_byte);
    kernels->avx2 = cdr_kernels_best().avx2;
}

CDR_INLINE uint64_t fold_load(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* Takes the stripes numbered from `first` up to `end`. The keys repeat, so the lanes are stirred
 * each time that they run out. */
static void fold_stripes(uint64_t *lanes, const uint64_t *keys, const unsigned char *bytes,
    size_t first, size_t end)
{
    for (size_t stripe = first; stripe < end; stripe++, bytes += FOLD_STRIPE) {
        const uint64_t *const own = keys + stripe % CDR_FOLD_STRIPES * CDR_FOLD_LANES;
        CDR_UNROLLED
        for (size_t i = 0; i < CDR_FOLD_LANES; i++) {
            const uint64_t word = fold_load(bytes + 8 * i, 8), keyed = word ^ own[i];
            lanes[i] += word + (keyed & UINT32_MAX) * (keyed >> 32);
        }
        for (size_t i = 0; (stripe + 1) % CDR_FOLD_STRIPES == 0 && i < CDR_FOLD_LANES; i++)
            lanes[i] = (lanes[i] ^ lanes[i] >> 29) * FOLD_STIR;
    }
}

#ifdef CDR_KERNELS_AVX2

#define FOLD_TAKE(lanes, bytes, keys)                                                       \
    do {                                                                                    \
        const __m256i words = CDR_AVX2_LOAD(bytes);                                         \
        const __m256i keyed = _mm256_xor_si256(words, CDR_AVX2_LOAD(keys));                 \
        const __m256i product = _mm256_mul_epu32(keyed, _mm256_shuffle_epi32(keyed, 0xB1)); \
        (lanes) = _mm256_add_epi64(lanes, _mm256_add_epi64(words, product));                \
    } while (0)

#define FOLD_STIR_LANES(lanes)                                                                     \
    do {                                                                                           \
        const __m256i factor = _mm256_set1_epi64x((long long)FOLD_STIR);                           \
        const __m256i mixed = _mm256_xor_si256(lanes, _mm256_srli_epi64(lanes, 29));               \
        const __m256i upper = _mm256_mul_epu32(_mm256_srli_epi64(mixed, 32), factor);              \
        (lanes) = _mm256_add_epi64(_mm256_mul_epu32(mixed, factor), _mm256_slli_epi64(upper, 32)); \
    } while (0)

/* fold_stripes from the start, into lanes that are zero. */
static CDR_AVX2 void fold_stripes_avx2(uint64_t *lanes, const uint64_t *keys,
    const unsigned char *bytes, size_t count, cdr_ahead ahead)
{
    uintptr_t some = (uintptr_t)(ahead.some ? ahead.some : bytes);
    uintptr_t others = (uintptr_t)(ahead.others ? ahead.others : bytes);
    __m256i low = _mm256_setzero_si256(), high = low;
    while (count != 0) {
        const size_t round = CDR_MIN(count, CDR_FOLD_STRIPES);
        for (size_t at = 0; at < round * FOLD_STRIPE; at += FOLD_STRIPE) {
            /* NOLINTBEGIN(performance-no-int-to-ptr): they may lie past their arrays */
            CDR_PREFETCH((const void *)(some + at));
            CDR_PREFETCH((const void *)(others + at));
            /* NOLINTEND(performance-no-int-to-ptr) */
            FOLD_TAKE(low, bytes + at, (const unsigned char *)keys + at);
            FOLD_TAKE(high, bytes + at + 32, (const unsigned char *)keys + at + 32);
        }
        if (round < CDR_FOLD_STRIPES)
            break;
        FOLD_STIR_LANES(low);
        FOLD_STIR_LANES(high);
        count -= round;
        bytes += round * FOLD_STRIPE;
        some += round * FOLD_STRIPE;
        others += round * FOLD_STRIPE;
    }
    CDR_AVX2_STORE(lanes, low);
    CDR_AVX2_STORE(lanes + 4, high);
}

/* `count` bits in each `stride`, for eight rows of `words` bits. */
CDR_INLINE uint64_t differ_comb(uint32_t count, uint32_t stride, uint32_t words)
{
    uint64_t comb = 0;
    CDR_UNROLLED
    for (uint32_t at = 0; at < 8 * words; at += stride)
        comb |= ((UINT64_C(1) << count) - 1) << at;
    return comb;
}

/* Turns a bit for each word of eight rows into one for each row. */
CDR_INLINE uint64_t differ_narrow(uint64_t bits, uint32_t words)
{
    if (words == 1)
        return bits;
    uint64_t rows = bits;
    CDR_UNROLLED
    for (uint32_t i = 1; i < words; i++)
        rows |= bits >> i;
    rows &= differ_comb(1, words, words);
    rows = (rows | rows >> (words - 1)) & differ_comb(2, 2 * words, words);
    rows = (rows | rows >> 2 * (words - 1)) & differ_comb(4, 4 * words, words);
    return (rows | rows >> 4 * (words - 1)) & 0xFF;
}

/* For rows of `words` times four bytes, so that eight of them are `words` vectors. */
CDR_INLINE CDR_AVX2 uint64_t differ_words(const unsigned char *some, const unsigned char *others,
    const unsigned char *mask, uint32_t words)
{
    uint64_t rows = 0;
    for (uint32_t row = 0; row < 64; row += 8) {
        uint64_t differing = 0;
        CDR_UNROLLED
        for (size_t i = 0; i < words; i++, some += 32, others += 32) {
            const __m256i bits =
                _mm256_and_si256(_mm256_xor_si256(CDR_AVX2_LOAD(some), CDR_AVX2_LOAD(others)),
                    CDR_AVX2_LOAD(mask + 32 * i));
            const __m256i equal = _mm256_cmpeq_epi32(bits, _mm256_setzero_si256());
            differing |= (uint64_t)(_mm256_movemask_ps(_mm256_castsi256_ps(equal)) ^ 0xFF) << 8 * i;
        }
        rows |= differ_narrow(differing, words) << row;
    }
    return rows;
}

static CDR_AVX2 uint64_t differ_avx2(const unsigned char *some, const unsigned char *others,
    const unsigned char *mask, uint32_t words)
{
    switch (words) {
    case 1:
        return differ_words(some, others, mask, 1);
    case 2:
        return differ_words(some, others, mask, 2);
    case 3:
        return differ_words(some, others, mask, 3);
    case 4:
        return differ_words(some, others, mask, 4);
    case 5:
        return differ_words(some, others, mask, 5);
    case 6:
        return differ_words(some, others, mask, 6);
    case 7:
        return differ_words(some, others, mask, 7);
    default:
        return differ_words(some, others, mask, 8);
    }
}

/* Eight rows are `words` vectors, and each of those is closed up by one permutation. */
CDR_INLINE CDR_AVX2 void squeeze_words(unsigned char *packed, const unsigned char *rows,
    uint64_t chosen, int words)
{
    for (uint32_t row = 0; row < 64; row += 8) {
        const __m256i bits = _mm256_set1_epi32((int)(chosen >> row & 0xFF));
        CDR_UNROLLED
        for (int at = 0; at < 8 * words; at += 8, rows += 32) {
            const __m256i to_sign = _mm256_setr_epi32(31 - at / words, 31 - (at + 1) / words,
                31 - (at + 2) / words, 31 - (at + 3) / words, 31 - (at + 4) / words,
                31 - (at + 5) / words, 31 - (at + 6) / words, 31 - (at + 7) / words);
            const unsigned taken =
                (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sllv_epi32(bits, to_sign)));
            const __m256i order =
                _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)cdr_bit_indexes[taken]));
            CDR_AVX2_STORE(packed, _mm256_permutevar8x32_epi32(CDR_AVX2_LOAD(rows), order));
            packed += (size_t)_mm_popcnt_u32(taken) * 4;
        }
    }
}

static CDR_AVX2 void squeeze_avx2(unsigned char *packed, const unsigned char *rows, uint64_t chosen,
    uint32_t words)
{
    if (words == 1)
        squeeze_words(packed, rows, chosen, 1);
    else if (words == 2)
        squeeze_words(packed, rows, chosen, 2);
    else if (words == 3)
        squeeze_words(packed, rows, chosen, 3);
    else
        squeeze_words(packed, rows, chosen, 4);
}

#define RESHAPE_LOAD(bytes) _mm_loadu_si128((const __m128i *)(const void *)(bytes))
#define RESHAPE_MOVE(to, from)                \
    _mm_storeu_si128((__m128i *)(void *)(to), \
        _mm_min_epu8(_mm_shuffle_epi8(RESHAPE_LOAD(from), order), most))

static CDR_AVX2 void reshape_avx2(const cdr_reshape *reshape, unsigned char *packed,
    const unsigned char *rows, uint64_t chosen)
{
    const __m128i order = RESHAPE_LOAD(reshape->order), most = RESHAPE_LOAD(reshape->most);
    const size_t from_size = reshape->from_size, to_size = reshape->to_size;
    if (chosen != UINT64_MAX) {
        for (; chosen != 0; chosen &= chosen - 1, packed += to_size)
            RESHAPE_MOVE(packed, rows + cdr_lowest_bit(chosen) * from_size);
        return;
    }
    const size_t from_step = reshape->rows * from_size, to_step = reshape->rows * to_size;
    for (const unsigned char *const end = rows + 64 * from_size; rows != end;) {
        CDR_UNROLLED
        for (int i = 0; i < 4; i++, rows += from_step, packed += to_step)
            RESHAPE_MOVE(packed, rows);
    }
}

#endif

uint64_t cdr_fold(const cdr_delta_kernels *kernels, uint64_t seed, const void *bytes, size_t size)
{
    return cdr_fold_ahead(kernels, seed, bytes, size, (cdr_ahead){NULL, NULL});
}

uint64_t cdr_fold_ahead(const cdr_delta_kernels *kernels, uint64_t seed, const void *bytes,
    size_t size, cdr_ahead ahead)
{
    (void)ahead;
    uint64_t lanes[CDR_FOLD_LANES] = {0};
    const size_t whole = size / FOLD_STRIPE;
#ifdef CDR_KERNELS_AVX2
    if (kernels->avx2)
        fold_stripes_avx2(lanes, kernels->keys, bytes, whole, ahead);
    else
#endif
        fold_stripes(lanes, kernels->keys, bytes, 0, whole);
    if (size % FOLD_STRIPE != 0) {
        unsigned char last[FOLD_STRIPE] = {0};
        memcpy(last, (const unsigned char *)bytes + whole * FOLD_STRIPE, size % FOLD_STRIPE);
        fold_stripes(lanes, kernels->keys, last, whole, whole + 1);
    }
    uint64_t sum = cdr_scramble(seed) + size;
    CDR_UNROLLED
    for (size_t i = 0; i < CDR_FOLD_LANES; i++)
        sum += cdr_scramble(lanes[i] + kernels->keys[i]);
    return cdr_scramble(sum);
}

/* In loads of `step` bytes, the last of which may overlap the one before. */
CDR_INLINE uint64_t differ_by_row(const unsigned char *some, const unsigned char *others,
    size_t size, const unsigned char *mask, size_t step)
{
    const size_t last = size - step;
    uint64_t rows = 0;
    for (uint32_t row = 0; row < 64; row++, some += size, others += size) {
        uint64_t bits = (fold_load(some + last, step) ^ fold_load(others + last, step)) &
                        fold_load(mask + last, step);
        for (size_t at = 0; at < last; at += step)
            bits |= (fold_load(some + at, step) ^ fold_load(others + at, step)) &
                    fold_load(mask + at, step);
        rows |= (uint64_t)(bits != 0) << row;
    }
    return rows;
}

uint64_t cdr_rows_differ(const cdr_delta_kernels *kernels, const void *some, const void *others,
    uint32_t size, const unsigned char *mask)
{
#ifdef CDR_KERNELS_AVX2
    if (kernels->avx2 && size % 4 == 0 && size <= CDR_MASK_BYTES / 8)
        return differ_avx2(some, others, mask, size / 4);
#endif
    (void)kernels;
    if (memcmp(some, others, (size_t)64 * size) == 0)
        return 0;
    if (size == 1)
        return differ_by_row(some, others, 1, mask, 1);
    if (size == 4)
        return differ_by_row(some, others, 4, mask, 4);
    if (size < 8)
        return differ_by_row(some, others, size, mask, 2);
    return differ_by_row(some, others, size, mask, 8);
}

typedef struct rows_copy {
    unsigned char *to;
    const unsigned char *from;
    size_t to_stride, from_stride;
} rows_copy;

/* A row takes one move of `step` bytes or, if it is longer, two that overlap. */
CDR_INLINE void rows_copy_each(rows_copy copy, size_t length, size_t step, uint64_t chosen,
    bool gathers)
{
    for (size_t i = 0; chosen != 0; chosen &= chosen - 1, i++) {
        const size_t row = cdr_lowest_bit(chosen);
        unsigned char *const to = copy.to + (gathers ? i : row) * copy.to_stride;
        const unsigned char *const from = copy.from + (gathers ? row : i) * copy.from_stride;
        memcpy(to, from, step);
        if (length != step)
            memcpy(to + length - step, from + length - step, step);
    }
}

CDR_INLINE void rows_copy_chosen(rows_copy copy, size_t length, uint64_t chosen, bool gathers)
{
    if (chosen == UINT64_MAX && length == copy.to_stride && length == copy.from_stride)
        memcpy(copy.to, copy.from, 64 * length);
    else if (length == 4)
        rows_copy_each(copy, 4, 4, chosen, gathers);
    else if (length == 8)
        rows_copy_each(copy, 8, 8, chosen, gathers);
    else if (length == 1)
        rows_copy_each(copy, 1, 1, chosen, gathers);
    else if (length < 4)
        rows_copy_each(copy, length, 2, chosen, gathers);
    else if (length < 8)
        rows_copy_each(copy, length, 4, chosen, gathers);
    else if (length < 16)
        rows_copy_each(copy, length, 8, chosen, gathers);
    else if (length <= 32)
        rows_copy_each(copy, length, 16, chosen, gathers);
    else
        rows_copy_each(copy, length, length, chosen, gathers);
}

/* Gathers all rows but the last with one move each, of `step` bytes. That is at most two rows, so
 * what it takes too much is in the source, and the next row overwrites it. Gives the rest. */
CDR_INLINE uint64_t rows_gather_loosely(rows_copy *copy, size_t step, uint64_t chosen)
{
    unsigned char *to = copy->to;
    const unsigned char *const from = copy->from;
    const size_t to_stride = copy->to_stride, from_stride = copy->from_stride;
    if (chosen == UINT64_MAX) {
        CDR_UNROLLED
        for (size_t row = 0; row < 63; row++, to += to_stride)
            memcpy(to, from + row * from_stride, step);
        chosen = cdr_bit(63);
    }
    for (uint64_t rest; (rest = chosen & (chosen - 1)) != 0; chosen = rest, to += to_stride)
        memcpy(to, from + cdr_lowest_bit(chosen) * from_stride, step);
    copy->to = to;
    return chosen;
}

void cdr_rows_gather(void *packed, size_t packed_stride, const void *rows, size_t stride,
    size_t length, uint64_t chosen)
{
    rows_copy copy = {packed, rows, packed_stride, stride};
    if (length == packed_stride && (length != stride || chosen != UINT64_MAX)) {
        if (length >= 4 && length <= 8)
            chosen = rows_gather_loosely(&copy, 8, chosen);
        else if (length > 8 && length <= 16)
            chosen = rows_gather_loosely(&copy, 16, chosen);
    }
    rows_copy_chosen(copy, length, chosen, true);
}

bool cdr_rows_squeeze(const cdr_delta_kernels *kernels, void *packed, const void *rows,
    uint32_t size, uint64_t chosen)
{
#ifdef CDR_KERNELS_AVX2
    /* It costs the same for any choice, and a vector about as much as three single rows. */
    if (kernels->avx2 && size % 4 == 0 && size <= 16 && chosen != UINT64_MAX &&
        cdr_count_bits(chosen) >= 3 * size) {
        squeeze_avx2(packed, rows, chosen, size / 4);
        return true;
    }
#endif
    (void)kernels, (void)packed, (void)rows, (void)size, (void)chosen;
    return false;
}

bool cdr_rows_reshape(const cdr_delta_kernels *kernels, const cdr_reshape *reshape, void *packed,
    const void *rows, uint64_t chosen)
{
#ifdef CDR_KERNELS_AVX2
    if (kernels->avx2 && reshape->rows != 0) {
        reshape_avx2(reshape, packed, rows, chosen);
        return true;
    }
#endif
    (void)kernels, (void)reshape, (void)packed, (void)rows, (void)chosen;
    return false;
}

void cdr_rows_scatter(void *rows, size_t stride, const void *packed, size_t packed_stride,
    size_t length, uint64_t chosen)
{
    rows_copy_chosen((rows_copy){rows, packed, stride, packed_stride}, length, chosen, false);
}
