/* space_scan.c for floats and 32-bit integers, eight entries at a time, and for pairs of doubles,
 * four at a time. It gives the same bits. */
#include "base/avx2.h"
#include "index/space.h"

#ifdef CDR_KERNELS_AVX2

#include "base/kernels_table.h"

/* Integers go through floats, in which squares of up to this add up exactly. */
#define WIDE_LONGEST_REACH 2048.0

/* With larger cells, the difference of two integers in neighbouring ones could overflow. */
#define WIDE_LARGEST_CELL 268435456.0

/* Stores eight points of three coordinates, `size` bytes apart. Each store spills into the next. */
#define WIDE_STORE_TRIPLES(to, size, x, y, z)                                                     \
    do {                                                                                          \
        const __m256 low = _mm256_unpacklo_ps(x, y), high = _mm256_unpackhi_ps(x, y);             \
        const __m256 rows[4] = {_mm256_shuffle_ps(low, z, 0x04), _mm256_shuffle_ps(low, z, 0x5E), \
            _mm256_shuffle_ps(high, z, 0xA4), _mm256_shuffle_ps(high, z, 0xFE)};                  \
        for (size_t i = 0; i < 4; i++)                                                            \
            _mm_storeu_ps((float *)(void *)((to) + i * (size)), _mm256_castps256_ps128(rows[i])); \
        for (size_t i = 0; i < 4; i++)                                                            \
            _mm_storeu_ps((float *)(void *)((to) + (i + 4) * (size)),                             \
                _mm256_extractf128_ps(rows[i], 1));                                               \
    } while (0)

/* `integers`, `axes` and `folds` are constants. Offsets travel as the bits of floats. */
CDR_AVX2 CDR_INLINE uint32_t wide_scan(const cadre_space *space, const cdr_entries *entries,
    const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch, bool integers,
    uint32_t axes, bool folds)
{
    const __m256 sign = _mm256_set1_ps(-0.0F), limit = _mm256_set1_ps((float)probe->limit);
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const cdr_entries from = *entries;
    const size_t size = axes == 2 ? 8 : space->size;
    __m256 centre[3], reach[3], offsets[3];
    for (uint32_t axis = 0; axis < axes; axis++) {
        centre[axis] = _mm256_castsi256_ps(_mm256_set1_epi32(probe->centre.ints[axis]));
        reach[axis] = _mm256_set1_ps((float)probe->reach[axis]);
    }
    size_t hits = batch->count;
    for (uint32_t run = 0; run < count; run++) {
        const uint32_t end = runs[run].end;
        uint32_t entry = runs[run].first;
        do {
            if (CDR_UNLIKELY(hits >= CDR_FULL_BATCH)) {
                runs[run].first = entry;
                batch->count = (uint32_t)hits;
                return run;
            }
            const __m256i numbers = CDR_AVX2_LOAD(from.numbers + entry);
            const __m256i left = _mm256_set1_epi32((int)CDR_MIN(end - entry, CDR_SCAN_WIDTH));
            __m256 hit = _mm256_castsi256_ps(_mm256_andnot_si256(_mm256_cmpeq_epi32(numbers,
                                                                     _mm256_setzero_si256()),
                _mm256_cmpgt_epi32(left, lanes)));
            __m256 sum = _mm256_setzero_ps();
            for (uint32_t axis = 0; axis < axes; axis++) {
                const __m256i at = CDR_AVX2_LOAD((const uint32_t *)from.axes[axis] + entry);
                const __m256i period = _mm256_set1_epi32(space->period.ints[axis]);
                const __m256i half = _mm256_set1_epi32(space->half.ints[axis]);
                __m256 offset;
                if (integers) {
                    __m256i whole = _mm256_sub_epi32(at, _mm256_castps_si256(centre[axis]));
                    if (folds)
                        whole = _mm256_sub_epi32(whole,
                            _mm256_and_si256(_mm256_cmpgt_epi32(_mm256_abs_epi32(whole), half),
                                _mm256_sign_epi32(period, whole)));
                    offsets[axis] = _mm256_castsi256_ps(whole);
                    offset = _mm256_cvtepi32_ps(whole);
                } else {
                    offset = _mm256_sub_ps(_mm256_castsi256_ps(at), centre[axis]);
                    if (folds)
                        offset = _mm256_sub_ps(offset,
                            _mm256_and_ps(_mm256_cmp_ps(_mm256_andnot_ps(sign, offset),
                                              _mm256_castsi256_ps(half), _CMP_GT_OQ),
                                _mm256_or_ps(_mm256_castsi256_ps(period),
                                    _mm256_and_ps(sign, offset))));
                    offsets[axis] = offset;
                }
                const __m256 square = _mm256_mul_ps(offset, offset);
                sum = axis == 0 ? square : _mm256_add_ps(sum, square);
                hit = _mm256_and_ps(hit,
                    _mm256_cmp_ps(_mm256_andnot_ps(sign, offset), reach[axis], _CMP_LE_OQ));
            }
            const uint32_t mask = (uint32_t)_mm256_movemask_ps(_mm256_and_ps(hit,
                _mm256_cmp_ps(sum, limit, _CMP_LE_OQ)));
            const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(const void
                    *)&cdr_bit_indexes[mask]));
            CDR_AVX2_STORE(batch->items + hits, _mm256_permutevar8x32_epi32(numbers, order));
            sum = _mm256_permutevar8x32_ps(sum, order);
            _mm256_storeu_pd(batch->distances_squared + hits,
                _mm256_cvtps_pd(_mm256_castps256_ps128(sum)));
            _mm256_storeu_pd(batch->distances_squared + hits + 4,
                _mm256_cvtps_pd(_mm256_extractf128_ps(sum, 1)));
            unsigned char *const to = batch->offsets + hits * size;
            const __m256 x = _mm256_permutevar8x32_ps(offsets[0], order);
            const __m256 y = _mm256_permutevar8x32_ps(offsets[1], order);
            if (axes == 2) {
                const __m256 low = _mm256_unpacklo_ps(x, y), high = _mm256_unpackhi_ps(x, y);
                _mm256_storeu_ps((float *)(void *)to, _mm256_permute2f128_ps(low, high, 0x20));
                _mm256_storeu_ps((float *)(void *)(to + 32),
                    _mm256_permute2f128_ps(low, high, 0x31));
            } else {
                const __m256 z = _mm256_permutevar8x32_ps(offsets[2], order);
                WIDE_STORE_TRIPLES(to, size, x, y, z);
            }
            hits += (uint32_t)_mm_popcnt_u32(mask);
            entry += CDR_SCAN_WIDTH;
        } while (entry < end);
    }
    batch->count = (uint32_t)hits;
    return count;
}

#define WIDE_SCANNER(name, integers, axes)                                                        \
    CDR_AVX2 static uint32_t name(const cadre_space *space, const cdr_entries *entries,           \
        const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch)         \
    {                                                                                             \
        if ((integers) && CDR_UNLIKELY(probe->reach[0] > WIDE_LONGEST_REACH ||                    \
                                       probe->reach[1] > WIDE_LONGEST_REACH ||                    \
                                       probe->reach[(axes)-1] > WIDE_LONGEST_REACH))              \
            return cdr_space_scan(space, entries, probe, runs, count, batch);                     \
        return probe->folds                                                                       \
                   ? wide_scan(space, entries, probe, runs, count, batch, integers, axes, true)   \
                   : wide_scan(space, entries, probe, runs, count, batch, integers, axes, false); \
    }

WIDE_SCANNER(wide_scan_floats_2, false, 2)
WIDE_SCANNER(wide_scan_floats_3, false, 3)
WIDE_SCANNER(wide_scan_integers_2, true, 2)
WIDE_SCANNER(wide_scan_integers_3, true, 3)

/* Four bits, with each one twice. */
static const uint8_t wide_doubled_bits[16] = {
    0x00, 0x03, 0x0C, 0x0F, 0x30, 0x33, 0x3C, 0x3F, 0xC0, 0xC3, 0xCC, 0xCF, 0xF0, 0xF3, 0xFC, 0xFF};

/* Moves the doubles that are hits to the front. `order` has the indexes of their halves. */
#define WIDE_KEEP_DOUBLES(values, order) \
    _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(values), order))

CDR_AVX2 CDR_INLINE uint32_t wide_scan_doubles(const cadre_space *space, const cdr_entries *entries,
    const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch, bool folds)
{
    const __m256d sign = _mm256_set1_pd(-0.0), limit = _mm256_set1_pd(probe->limit);
    const cdr_entries from = *entries;
    size_t hits = batch->count;
    for (uint32_t run = 0; run < count; run++) {
        for (uint32_t entry = runs[run].first, end = runs[run].end; entry < end; entry += 4) {
            if (CDR_UNLIKELY(hits >= CDR_FULL_BATCH)) {
                runs[run].first = entry;
                batch->count = (uint32_t)hits;
                return run;
            }
            const __m128i numbers =
                _mm_loadu_si128((const __m128i *)(const void *)(from.numbers + entry));
            uint32_t mask = ((1U << CDR_MIN(end - entry, 4U)) - 1) &
                            ~(uint32_t)_mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(numbers,
                                _mm_setzero_si128())));
            __m256d offsets[2];
            CDR_UNROLLED
            for (uint32_t axis = 0; axis < 2; axis++) {
                __m256d offset =
                    _mm256_sub_pd(_mm256_loadu_pd((const double *)from.axes[axis] + entry),
                        _mm256_set1_pd(probe->centre.doubles[axis]));
                if (folds)
                    offset = _mm256_sub_pd(offset,
                        _mm256_and_pd(_mm256_cmp_pd(_mm256_andnot_pd(sign, offset),
                                          _mm256_set1_pd(space->half.doubles[axis]), _CMP_GT_OQ),
                            _mm256_or_pd(_mm256_set1_pd(space->period.doubles[axis]),
                                _mm256_and_pd(sign, offset))));
                offsets[axis] = offset;
                mask &= (uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(_mm256_andnot_pd(sign, offset),
                    _mm256_set1_pd(probe->reach[axis]), _CMP_LE_OQ));
            }
            const __m256d sum = _mm256_add_pd(_mm256_mul_pd(offsets[0], offsets[0]),
                _mm256_mul_pd(offsets[1], offsets[1]));
            mask &= (uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(sum, limit, _CMP_LE_OQ));

            const __m128i lanes =
                _mm_cvtepu8_epi32(_mm_cvtsi32_si128((int)(uint32_t)cdr_bit_indexes[mask]));
            const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(const void
                    *)&cdr_bit_indexes[wide_doubled_bits[mask]]));
            _mm_storeu_ps((float *)(void *)(batch->items + hits),
                _mm_permutevar_ps(_mm_castsi128_ps(numbers), lanes));
            _mm256_storeu_pd(batch->distances_squared + hits, WIDE_KEEP_DOUBLES(sum, order));
            const __m256d x = WIDE_KEEP_DOUBLES(offsets[0], order),
                          y = WIDE_KEEP_DOUBLES(offsets[1], order);
            const __m256d even = _mm256_unpacklo_pd(x, y), odd = _mm256_unpackhi_pd(x, y);
            double *const to = (double *)(void *)batch->offsets + 2 * hits;
            _mm256_storeu_pd(to, _mm256_permute2f128_pd(even, odd, 0x20));
            _mm256_storeu_pd(to + 4, _mm256_permute2f128_pd(even, odd, 0x31));
            hits += (uint32_t)_mm_popcnt_u32(mask);
        }
    }
    batch->count = (uint32_t)hits;
    return count;
}

CDR_AVX2 static uint32_t wide_scan_doubles_2(const cadre_space *space, const cdr_entries *entries,
    const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch)
{
    return probe->folds ? wide_scan_doubles(space, entries, probe, runs, count, batch, true)
                        : wide_scan_doubles(space, entries, probe, runs, count, batch, false);
}

#endif

cdr_space_scanner *cdr_space_choose_scanner(const cadre_space *space)
{
#ifdef CDR_KERNELS_AVX2
    if (space->form == CDR_SPACE_DOUBLE && space->axes == 2 && space->size == 16)
        return cdr_kernels_have_avx2() ? wide_scan_doubles_2 : cdr_space_scan;
    if (space->scalar_size != 4 || (space->axes == 2 && space->size != 8) ||
        !cdr_kernels_have_avx2())
        return cdr_space_scan;
    if (space->form == CDR_SPACE_FLOAT)
        return space->axes == 2 ? wide_scan_floats_2 : wide_scan_floats_3;
    if (space->cell <= WIDE_LARGEST_CELL && space->cell >= 1 / WIDE_LARGEST_CELL)
        return space->axes == 2 ? wide_scan_integers_2 : wide_scan_integers_3;
#endif
    (void)space;
    return cdr_space_scan;
}
