/* Testing entries against a probe, one at a time. This is the definition of an offset and a
 * distance, which space_scan_avx2.c repeats. No step branches on whether an entry is a hit. */
#include "index/space.h"

CDR_INLINE void scan_store_integer(unsigned char *to, uint32_t size, uint64_t length, bool negative)
{
    const uint64_t longest = (UINT64_C(1) << (size * 8 - 1)) - !negative;
    const uint64_t wide = negative ? 0 - CDR_MIN(length, longest) : CDR_MIN(length, longest);
    const uint32_t word = (uint32_t)wide;
    const uint16_t half = (uint16_t)wide;
    if (size == sizeof word)
        memcpy(to, &word, sizeof word);
    else if (size == sizeof wide)
        memcpy(to, &wide, sizeof wide);
    else if (size == sizeof half)
        memcpy(to, &half, sizeof half);
    else
        *to = (unsigned char)wide;
}

/* Stores the offset of an entry on one axis, and gives its length. */
CDR_INLINE double scan_offset(const cadre_space *space, const void *coordinates, size_t entry,
    const cdr_point *centre, size_t axis, unsigned char *offset, cdr_space_form form)
{
    if (form == CDR_SPACE_FLOAT) {
        const float period = space->period.floats[axis], half = space->half.floats[axis];
        const float direct = ((const float *)coordinates)[entry] - centre->floats[axis];
        const float folded = direct - (direct > half ? period : direct < -half ? -period : 0);
        memcpy(offset + axis * sizeof folded, &folded, sizeof folded);
        return folded < 0 ? -folded : folded;
    }
    if (form == CDR_SPACE_DOUBLE) {
        const double period = space->period.doubles[axis], half = space->half.doubles[axis];
        const double direct = ((const double *)coordinates)[entry] - centre->doubles[axis];
        const double folded = direct - (direct > half ? period : direct < -half ? -period : 0);
        memcpy(offset + axis * sizeof folded, &folded, sizeof folded);
        return folded < 0 ? -folded : folded;
    }
    const bool wide = form == CDR_SPACE_INT64;
    const int64_t to =
        wide ? ((const int64_t *)coordinates)[entry] : ((const int32_t *)coordinates)[entry];
    const int64_t from = wide ? centre->longs[axis] : centre->ints[axis];
    const uint64_t period = (uint64_t)(wide ? space->period.longs[axis] : space->period.ints[axis]);
    const uint64_t direct =
        to < from ? (uint64_t)from - (uint64_t)to : (uint64_t)to - (uint64_t)from;
    const bool folds = period != 0 && direct > period / 2;
    const uint64_t length = folds ? period - direct : direct;
    const uint32_t size = wide ? sizeof to : space->scalar_size;
    scan_store_integer(offset + axis * size, size, length, (to < from) != folds);
    return wide ? (double)length : (double)(int64_t)length;
}

CDR_INLINE uint32_t scan_runs(const cadre_space *space, const cdr_entries *entries,
    const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch,
    cdr_space_form form, uint32_t axes)
{
    uint32_t hits = batch->count;
    for (uint32_t run = 0; run < count; run++) {
        for (uint32_t entry = runs[run].first, end = runs[run].end; entry < end; entry++) {
            if (CDR_UNLIKELY(hits >= CDR_FULL_BATCH)) {
                runs[run].first = entry;
                batch->count = hits;
                return run;
            }
            bool hit = (batch->items[hits] = entries->numbers[entry]) != 0;
            float narrow = 0;
            double sum = 0;
            for (uint32_t axis = 0; axis < axes; axis++) {
                const double length = scan_offset(space, entries->axes[axis], entry, &probe->centre,
                    axis, batch->offsets + (size_t)hits * space->size, form);
                const float narrow_square =
                    form == CDR_SPACE_FLOAT ? (float)length * (float)length : 0;
                const double square = length * length;
                hit &= length <= probe->reach[axis];
                narrow += narrow_square;
                sum += square;
            }
            sum = form == CDR_SPACE_FLOAT ? narrow : sum;
            batch->distances_squared[hits] = sum;
            hits += hit & (sum <= probe->limit);
        }
    }
    batch->count = hits;
    return count;
}

uint32_t cdr_space_scan(const cadre_space *space, const cdr_entries *entries,
    const cdr_probe *probe, cdr_entry_run *runs, uint32_t count, cadre_search *batch)
{
    return CDR_BY_SHAPE(space, scan_runs, space, entries, probe, runs, count, batch);
}
