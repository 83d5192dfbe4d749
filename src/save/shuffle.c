#include "save/shuffle.h"

#ifdef CDR_KERNELS_AVX2

#include "base/avx2.h"
#include "base/kernels_table.h"

#define SHUFFLE_VECTOR 32U

_Static_assert(SHUFFLE_VECTOR <= CDR_OUTPUT_SLACK, "a store may keep none of its bytes");
_Static_assert(SHUFFLE_VECTOR == CDR_CHECKSUM_STRIPE, "one stripe is summed for each vector");

/* Hardware prefetchers stop at each page's end. A prefetch never faults, and the address is formed
 * as an integer since it may lie past the array. */
#define SHUFFLE_FETCH_AHEAD(bytes)                                                               \
    CDR_PREFETCH((const void *)((uintptr_t)(bytes) + 2048)) /* NOLINT(performance-no-int-to-ptr) \
                                                             */

#define SHUFFLE_LOAD_HALF(bytes) _mm_loadu_si128((const __m128i *)(const void *)(bytes))

/* A loan, with the lanes where they can stay in registers. */
typedef struct shuffle_sum {
    cdr_loan loan;
    uint64_t a, b, c, d;
} shuffle_sum;

CDR_INLINE shuffle_sum shuffle_sum_start(cdr_loan loan)
{
    return (shuffle_sum){loan, loan.lanes[0], loan.lanes[1], loan.lanes[2], loan.lanes[3]};
}

CDR_AVX2 CDR_INLINE void shuffle_sum_stripe(shuffle_sum *sum)
{
    const unsigned char *const from = sum->loan.from;
    sum->a = cdr_checksum_round(sum->a, cdr_read_unsigned(from, 8));
    sum->b = cdr_checksum_round(sum->b, cdr_read_unsigned(from + 8, 8));
    sum->c = cdr_checksum_round(sum->c, cdr_read_unsigned(from + 16, 8));
    sum->d = cdr_checksum_round(sum->d, cdr_read_unsigned(from + 24, 8));
    SHUFFLE_FETCH_AHEAD(sum->loan.to);
    CDR_AVX2_STORE(sum->loan.to, CDR_AVX2_LOAD(from));
    sum->loan.from += CDR_CHECKSUM_STRIPE;
    sum->loan.to += CDR_CHECKSUM_STRIPE;
}

CDR_INLINE void shuffle_sum_end(const shuffle_sum *sum)
{
    sum->loan.lanes[0] = sum->a;
    sum->loan.lanes[1] = sum->b;
    sum->loan.lanes[2] = sum->c;
    sum->loan.lanes[3] = sum->d;
}

/* Eight values are `vectors` vectors. `sum` may be NULL. */
CDR_AVX2 CDR_INLINE void shuffle_vectors(const cdr_shuffle *shuffle, const unsigned char *from,
    uint64_t word, unsigned char *to, shuffle_sum *sum, size_t vectors)
{
    for (const unsigned char *const end = from + 8 * vectors * SHUFFLE_VECTOR; from != end;
         word >>= 8) {
        uint64_t lanes = shuffle->lanes[word & 0xFF];
        for (size_t i = 0; i < vectors; i++, lanes >>= 8, from += SHUFFLE_VECTOR) {
            const __m128i kept = _mm_cvtsi64_si128((long long)cdr_bit_indexes[lanes & 0xFF]);
            SHUFFLE_FETCH_AHEAD(from);
            CDR_AVX2_STORE(to,
                _mm256_permutevar8x32_epi32(CDR_AVX2_LOAD(from), _mm256_cvtepu8_epi32(kept)));
            to += (size_t)_mm_popcnt_u32((uint32_t)lanes & 0xFF) * 4;
            if (sum)
                shuffle_sum_stripe(sum);
        }
    }
}

/* There are two loops, since one that asks whether to sum runs out of registers. */
CDR_AVX2 CDR_INLINE void shuffle_word(const cdr_shuffle *shuffle, const unsigned char *from,
    uint64_t word, unsigned char *to, cdr_output *output, size_t vectors)
{
    const cdr_loan loan = cdr_output_lend(output, to, 8 * vectors * SHUFFLE_VECTOR);
    if (!loan.lanes) {
        shuffle_vectors(shuffle, from, word, to, NULL, vectors);
        return;
    }
    shuffle_sum sum = shuffle_sum_start(loan);
    shuffle_vectors(shuffle, from, word, to, &sum, vectors);
    shuffle_sum_end(&sum);
}

CDR_AVX2 static void shuffle_lanes(const cdr_shuffle *shuffle, const unsigned char *from,
    uint64_t word, unsigned char *to, cdr_output *output)
{
    if (shuffle->stride == 4)
        shuffle_word(shuffle, from, word, to, output, 1);
    else if (shuffle->stride == 12)
        shuffle_word(shuffle, from, word, to, output, 3);
    else
        shuffle_word(shuffle, from, word, to, output, shuffle->stride / 4);
}

/* One vector takes `step` rows. */
CDR_AVX2 CDR_INLINE void shuffle_steps(const cdr_shuffle *shuffle, const unsigned char *from,
    uint64_t word, unsigned char *to, cdr_output *output, uint32_t step)
{
    const size_t advance = (size_t)step * shuffle->stride;
    const __m128i ceilings = SHUFFLE_LOAD_HALF(shuffle->bytes.ceilings);
    const cdr_loan loan = cdr_output_lend(output, to, (size_t)8 * SHUFFLE_VECTOR);
    shuffle_sum sum = loan.lanes ? shuffle_sum_start(loan) : (shuffle_sum){0};
    for (uint32_t row = 0; row < 64; row += 8) {
        SHUFFLE_FETCH_AHEAD(from);
        for (uint32_t i = 0; i < 8; i += step, word >>= step, from += advance) {
            const size_t rows = (size_t)(word & ((1U << step) - 1));
            const __m128i kept = _mm_shuffle_epi8(SHUFFLE_LOAD_HALF(from),
                SHUFFLE_LOAD_HALF(shuffle->bytes.offsets[rows]));
            _mm_storeu_si128((__m128i *)(void *)to, _mm_min_epu8(kept, ceilings));
            to += shuffle->bytes.counts[rows];
        }
        if (loan.lanes)
            shuffle_sum_stripe(&sum);
    }
    if (loan.lanes)
        shuffle_sum_end(&sum);
}

CDR_AVX2 static void shuffle_bytes(const cdr_shuffle *shuffle, const unsigned char *from,
    uint64_t word, unsigned char *to, cdr_output *output)
{
    if (shuffle->bytes.rows == 4)
        shuffle_steps(shuffle, from, word, to, output, 4);
    else if (shuffle->bytes.rows == 2)
        shuffle_steps(shuffle, from, word, to, output, 2);
    else
        shuffle_steps(shuffle, from, word, to, output, 1);
}

/* False unless the pieces are whole lanes, in the order that they have in a value. */
static bool shuffle_plan_lanes(cdr_shuffle *shuffle, const cdr_pieces *pieces)
{
    if (shuffle->stride % 4 != 0 || shuffle->stride > SHUFFLE_VECTOR)
        return false;
    uint64_t row = 0;
    for (const cdr_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        if (piece->in_value % 4 != 0 || piece->size % 4 != 0 || row >> piece->in_value / 4 != 0)
            return false;
        row |= (cdr_bit(piece->size / 4) - 1) << piece->in_value / 4;
    }
    shuffle->run = shuffle_lanes;
    shuffle->settles = false;
    shuffle->lanes[0] = 0;
    for (uint32_t rows = 1; rows < 256; rows++)
        shuffle->lanes[rows] =
            shuffle->lanes[rows & (rows - 1)] | row << cdr_lowest_bit(rows) * (shuffle->stride / 4);
    return true;
}

/* The tables are what gathering and settling make of values whose bytes are their own offsets. */
static void shuffle_plan_bytes(cdr_shuffle *shuffle, const cdr_type *type, const cdr_pieces *pieces)
{
    static const unsigned char offsets[CDR_SHUFFLE_BYTES] = {
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint32_t step = 4;
    while (step * shuffle->stride > CDR_SHUFFLE_BYTES)
        step /= 2;
    shuffle->run = shuffle_bytes;
    shuffle->settles = true;
    memset(&shuffle->bytes, 0, sizeof shuffle->bytes);
    shuffle->bytes.rows = step;
    for (uint32_t rows = 1; rows < 1U << step; rows++) {
        cdr_pieces_gather(pieces, offsets, rows, shuffle->bytes.offsets[rows]);
        shuffle->bytes.counts[rows] = (uint8_t)(cdr_count_bits(rows) * pieces->saved_size);
    }
    memset(shuffle->bytes.ceilings, 0xFF, CDR_SHUFFLE_BYTES);
    if (type->bools)
        (void)cdr_saved_bools(type, shuffle->bytes.ceilings, step, pieces->saved_size, true);
}

bool cdr_shuffle_plan(cdr_shuffle *shuffle, const cdr_kernels *kernels, const cdr_type *type,
    const cdr_pieces *pieces)
{
    const bool narrow = pieces->value_size <= CDR_SHUFFLE_BYTES;
    shuffle->stride = pieces->value_size;
    if (!kernels->avx2)
        return false;
    if (!(narrow && type->bools) && shuffle_plan_lanes(shuffle, pieces))
        return true;
    if (narrow)
        shuffle_plan_bytes(shuffle, type, pieces);
    return narrow;
}

#else

bool cdr_shuffle_plan(cdr_shuffle *shuffle, const cdr_kernels *kernels, const cdr_type *type,
    const cdr_pieces *pieces)
{
    (void)shuffle, (void)kernels, (void)type, (void)pieces;
    return false;
}

#endif
